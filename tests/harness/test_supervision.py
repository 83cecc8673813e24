"""Stand-ins for a CLI that hangs, lingers, floods or is interrupted."""

import json
import os
import signal
import subprocess
import sys

import pytest
from support.runs import eventually, fake_kimi, record_of, sleepers

SAYS = """echo '{"role":"assistant","content":"hello"}'"""
ENDS = """echo '{"role":"meta","type":"session.resume_hint"}'"""
RUN = ["run", "--runtime", "kimi", "--rehearse", "-o", "run"]


@pytest.fixture(params=[[], ["--no-sandbox"]], ids=["sandbox", "no-sandbox"])
def confinement(request, need):
    need("bwrap")
    return request.param


def test_an_idle_agent_is_ended_with_all_that_it_started(cli, tmp_path, confinement):
    nap = 9001 + len(confinement)
    env = fake_kimi(tmp_path / "bin", f"{SAYS}; (setsid sleep {nap} &); sleep {nap}")
    done = cli(*RUN, "--idle", "2", *confinement, env=env)
    assert (done.returncode, record_of(tmp_path / "run")["stop"]) == (1, "idle")
    assert "hello" in (tmp_path / "run/kimi_stream.jsonl").read_text()
    eventually(lambda: not sleepers(nap), 5)
    assert cli("audit", "run").returncode == 0


def test_a_busy_agent_meets_the_deadline(cli, tmp_path):
    cli(*RUN, "--deadline", "1", env=fake_kimi(tmp_path / "bin", f"while :; do {SAYS}; sleep 0.1; done"))
    assert record_of(tmp_path / "run")["stop"] == "deadline"


def test_an_agent_that_lingers_after_its_result_has_succeeded(cli, tmp_path):
    done = cli(*RUN, "--json", env=fake_kimi(tmp_path / "bin", f"{SAYS}; {ENDS}; sleep 9003"))
    assert record_of(tmp_path / "run")["stop"] == "completed"
    assert json.loads((tmp_path / "run/kimi_exit.json").read_text())["lingered"]
    assert not json.loads(done.stdout)["passed"] and not sleepers(9003)


def test_a_very_long_line_is_kept_whole(cli, tmp_path):
    line = """printf '{"role":"assistant","content":"'; head -c 20000000 /dev/zero | tr '\\0' a; echo '"}'"""
    cli(*RUN, env=fake_kimi(tmp_path / "bin", f"{line}; {ENDS}"))
    with (tmp_path / "run/kimi_stream.jsonl").open() as stream:
        assert len(json.loads(stream.readline())["content"]) == 20_000_000


def _started(tmp_path, nap, flags):
    env = os.environ | fake_kimi(tmp_path / "bin", f"{SAYS}; sleep {nap}")
    process = subprocess.Popen([sys.executable, "-m", "slideproof.cli", *RUN, *flags], cwd=tmp_path, env=env)
    stream = tmp_path / "run/kimi_stream.jsonl"
    eventually(lambda: sleepers(nap) and stream.stat().st_size)
    return process


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_is_kept_and_sealed(cli, tmp_path, sent):
    process = _started(tmp_path, 9010 + sent, [])
    process.send_signal(sent)
    assert (process.wait(60), record_of(tmp_path / "run")["stop"]) == (130, "interrupted")
    assert cli("audit", "run").returncode == 0 and not sleepers(9010 + sent)


def test_after_kill_9_nothing_survives_and_the_run_can_be_sealed_late(cli, tmp_path, confinement):
    nap = 9030 + len(confinement)
    process = _started(tmp_path, nap, confinement)
    assert "still working" in cli("run", "--resume-validation", "-o", "run").stderr
    process.kill()
    process.wait()
    eventually(lambda: not sleepers(nap), 10)
    assert cli("audit", "run").returncode == 1
    assert cli("run", "--resume-validation", "-o", "run").returncode == 1
    assert record_of(tmp_path / "run")["stop"] == "killed" and cli("audit", "run").returncode == 0


def test_an_existing_run_or_deck_is_never_overwritten(cli, tmp_path):
    (tmp_path / "run").mkdir()
    for name in ("run/mine.txt", "talk.pptx"):
        (tmp_path / name).write_text("mine")
    assert cli("run", "-o", "run").returncode == cli("run", "--deck", "talk.pptx").returncode == 2
    assert len(list((tmp_path / "run").iterdir())) == 1 and (tmp_path / "talk.pptx").read_text() == "mine"
