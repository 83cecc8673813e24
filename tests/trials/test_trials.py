import csv
import json
import os
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from slideproof.base.errors import InputError
from slideproof.harness import RunOptions
from slideproof.harness.models import Budget, ScriptedServer, Status
from slideproof.harness.trials import Attempt, Job
from slideproof.harness.trials.journal import Journal
from slideproof.harness.trials.matrix import read_matrix
from slideproof.harness.trials.purse import Purse
from slideproof.harness.trials.tables import write_csv
from support.dask import dask_cluster
from support.runs import calling, eventually, kept_bytes

TRIALS = ["trials", "m.toml", "-o", "out", "--json"]
KEY = "made-up-key-0123456789abcdef"


def matrix(tmp_path, provider, repeats):
    (tmp_path / "m.toml").write_text(
        f'models = [{{name = "m", base_url = "{provider.base_url}"}}]\nrepeats = {repeats}'
    )


def journal(tmp_path):
    file = tmp_path / "out/journal.jsonl"
    return [json.loads(line) for line in file.read_text().split("\n")[:-1]] if file.exists() else []


def ended(tmp_path):
    return [entry for entry in journal(tmp_path) if "stop" in entry]


def start(tmp_path, *flags):
    command = [sys.executable, "-m", "slideproof.cli", *TRIALS, *flags]
    return subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def test_a_matrix_gives_rates_a_lift_and_sealed_runs(cli, tmp_path):
    (tmp_path / "m.toml").write_bytes('\ufeffskills = ["paper-deck", "none"]\r\nrepeats = 2\r\n'.encode())
    cli("keygen", "-o", "key")
    summary = json.loads(cli(*TRIALS, "--sign", "key").stdout)
    ours, baseline = summary["cells"]
    assert (ours["pass_rate"]["value"], baseline["pass_rate"]["value"], ours["pass_at_k"]["2"]) == (1, 0, 1)
    assert (
        ours["pass_rate"]["low"] == pytest.approx(0.342, abs=1e-3) and baseline["gates"]["pptx_reopens"]["value"] == 0
    )
    assert (summary["lifts"][0]["pairs"], summary["lifts"][0]["lift"]["value"], summary["rehearsed"]) == (2, 1, True)
    assert len((tmp_path / "out/trials.csv").read_text().splitlines()) == 5
    assert "<svg" in (tmp_path / "out/report.html").read_text()
    assert len(json.loads(cli("audit", "out", "--json").stdout)["runs"]) == 5
    assert cli("audit", "out", "--trust", "key.pub").returncode == 0
    assert json.loads(cli(*TRIALS).stdout)["attempts"] == 4


def test_after_kill_9_no_finished_trial_is_lost_or_repeated(cli, tmp_path):
    with ScriptedServer(calling()) as provider:
        matrix(tmp_path, provider, 6)
        for lines in (1, 5, 10):
            process = start(tmp_path)
            eventually(lambda lines=lines: len(journal(tmp_path)) >= lines, 120)
            process.kill()
            process.communicate()
        done = cli(*TRIALS)
    assert (done.returncode, json.loads(done.stdout)["failed"]) == (0, 6)
    records = [(path.parts[-3], json.loads(path.read_text())) for path in tmp_path.glob("out/runs/*/*/run.json")]
    assert sorted(Counter(job for job, record in records if record["stop"] == "completed").values()) == [1] * 6
    assert len(ended(tmp_path)) * 2 == len(journal(tmp_path)) and cli("audit", "out").returncode == 0


def test_a_providers_failure_is_retried_and_counted_apart(cli, tmp_path):
    with ScriptedServer(lambda _: Status(500, retry_after=0)) as provider:
        matrix(tmp_path, provider, 1)
        done = cli(*TRIALS, "--retries", "1")
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["provider_failure"], summary["failed"], summary["attempts"]) == (1, 1, 0, 2)
    assert summary["cells"][0]["pass_rate"] is None


def test_an_empty_account_stops_the_campaign(cli, tmp_path):
    with ScriptedServer(lambda _: Status(429, "no money", "insufficient_quota")) as provider:
        matrix(tmp_path, provider, 5)
        summary = json.loads(cli(*TRIALS, "--jobs", "1").stdout)
    assert (summary["not_run"], len(provider.requests)) == (5, 1) and summary["stopped"]


def test_the_budget_covers_the_whole_campaign_and_can_be_raised(cli, tmp_path):
    with ScriptedServer(calling()) as provider:
        matrix(tmp_path, provider, 4)
        first = json.loads(cli(*TRIALS, "--max-tokens", "12000", "--jobs", "1").stdout)
        again = json.loads(cli(*TRIALS, "--max-tokens", "12000").stdout)
        raised = json.loads(cli(*TRIALS, "--max-tokens", "500000").stdout)
    assert 0 < first["failed"] < 4 and "--max-tokens" in first["stopped"] and again["attempts"] == first["attempts"]
    assert (raised["failed"], raised["stopped"]) == (4, None)


@given(st.floats(1, 100), st.lists(st.floats(0, 30), max_size=6), st.integers(1, 8))
def test_shares_never_add_up_to_more_than_is_left(total, spent, slots):
    purse = Purse(Budget(total), [Attempt("a", 1, "completed", cost=cost) for cost in spent])
    running = []
    while len(running) < slots and (share := purse.share(Job("b", RunOptions()), slots - len(running), running)):
        running.append(Attempt("b", 1, max_cost=share.max_cost))
    assert sum(attempt.max_cost for attempt in running) <= max(0, total - sum(spent)) + 1e-9


def test_a_cluster_survives_a_killed_worker_and_a_killed_campaign(cli, tmp_path):
    with (
        ScriptedServer(calling(("read_file", {"path": "."})), key=KEY) as provider,
        dask_cluster(tmp_path, worker_env={"OPENAI_API_KEY": KEY}) as cluster,
    ):
        matrix(tmp_path, provider, 6)
        process = start(tmp_path, "--scheduler", cluster.address)
        eventually(lambda: len(provider.requests) >= 3, 120)
        os.kill(cluster.workers[0].process.pid, 9)
        eventually(lambda: len(ended(tmp_path)) >= 4, 120)
        process.kill()
        process.communicate()
        summary = json.loads(cli(*TRIALS, "--scheduler", cluster.address).stdout)
        audited = json.loads(cli("audit", "out", "--scheduler", cluster.address, "--json").stdout)
    assert (summary["failed"], summary["stops"]["completed"]) == (6, 6)
    assert sum(len(request.messages) == 1 for request in provider.requests) <= summary["attempts"]
    assert audited["ok"] and len(audited["runs"]) == 7 and KEY.encode() not in kept_bytes(tmp_path / "out")


def test_a_torn_last_line_of_the_journal_is_dropped(tmp_path):
    (tmp_path / "journal.jsonl").write_text('{"job":"a","number":1}\n{"job":"a","num')
    Journal(tmp_path).write(Attempt("b", 1))
    assert [attempt.job for attempt in Journal(tmp_path).all()] == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("repeat = 2", "unknown field `repeat`.*repeats"),
        ('runtimes = ["gpt"]', r"runtimes\[0\].*kimi"),
        ("repeats = 0", "repeats"),
        ("repeats = 1000000", "limit is 100,000"),
        ("papers = [", "not valid TOML"),
    ],
)
def test_a_mistake_in_a_matrix_is_named(tmp_path, text, cause):
    (tmp_path / "m.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_matrix(tmp_path / "m.toml")


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    write_csv(tmp_path / "t.csv", [{"message": "=1+1", "lift": -1}])
    assert list(csv.reader((tmp_path / "t.csv").read_text().splitlines()))[1] == ["'=1+1", "-1"]
