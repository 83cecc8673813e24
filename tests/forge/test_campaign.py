"""Whole campaigns, of recorded runs: offline, and with a scripted server in each model's place."""

import json
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
from slideproof.base.wire import Reply
from slideproof.experiments.forge import Materials
from slideproof.experiments.forge.bench import Bench
from slideproof.experiments.forge.offline.executor import follow_skill
from slideproof.experiments.forge.offline.rules import write_rules
from slideproof.experiments.forge.style_files import RULES_FILE, write_skill
from slideproof.experiments.forge.workshop import CONSULTING, Workshop
from slideproof.harness.models import Budget, ScriptedServer
from slideproof.harness.options import ModelOptions, RunOptions
from slideproof.harness.run import run_agent
from slideproof.harness.skills import hash_skill
from slideproof.harness.trials import Attempt, Campaign, Schedule
from support.forge import BASELINE, HYDROGEN, few_tasks


def test_a_killed_campaign_goes_on_to_a_sealed_gain(cli, tmp_path):
    command = ["forge", "--offline", "--tasks", few_tasks(tmp_path / "tasks.json"), "--rounds", "1", "-o", "out"]
    out = tmp_path / "out"
    with subprocess.Popen([sys.executable, "-m", "slideproof.cli", *command], cwd=tmp_path) as first:
        while not (out / "proposals/1.json").exists() and first.poll() is None:
            time.sleep(0.05)
        first.kill()
    finished = {path: path.read_bytes() for path in out.glob("runs/*/*/manifest.json")}
    summary = json.loads(cli(*command, "--json").stdout)

    assert len(finished) >= 5 and all(path.read_bytes() == data for path, data in finished.items())
    assert not any((path.parent.parent / "2").exists() for path in finished)
    assert summary["mode"] == "offline" and summary["improved"] and summary["noise"] == 0
    assert summary["test"]["before"] + 20 < summary["test"]["after"] <= summary["test"]["after_interval"][1]
    assert all(result["run_passed"] for result in summary["test"]["results"]["after"])
    old, new = hash_skill(CONSULTING / "skill"), hash_skill(tmp_path / summary["skill"])
    assert old.keys() == new.keys() and [name for name in old if old[name] != new[name]] == [RULES_FILE]
    assert "+- Source line: yes" in (out / "versions/1/change.diff").read_text()
    assert (out / "report.html").read_text().count("<img") >= 8
    assert cli("audit", "out").returncode == 0
    refused = cli(*command, "--seed", "1")
    assert refused.returncode == 2 and "differs in: seed" in refused.stderr


class Models:
    """The judge's mark drifts between its first and second look at a task, so there is noise to measure."""

    def __init__(self):
        self.broken, self.looks, self.briefings = True, {}, []
        self.edits = [{"top margin": 36}, {"title wording": "message", "source line": True, "title rule": True}]
        self.edits[1] |= {"background colour": "#FFFFFF", "title font": "Georgia", "title alignment": "left"}

    def __call__(self, request):
        if request.model == "executor":
            return follow_skill("builtin", "house-slides", "output/slide.pptx", request)
        if request.model == "optimiser":
            self.briefings.append(request.text)
            rules = write_rules(BASELINE[RULES_FILE], self.edits[len(self.briefings) - 1])
            return Reply(json.dumps({"design_rules": rules}))
        if self.broken:
            return Reply('{"marks": {"typography": 99}}')
        assert len(request.images) >= 2
        self.looks[request.text] = self.looks.get(request.text, 0) + 1
        names = json.loads((CONSULTING / "rubric.json").read_text())
        marks = dict.fromkeys(names, 6 if self.looks[request.text] == 2 else 5)
        words = {"strengths": [], "weaknesses": ["<b>Too loud</b>"], "one_line_verdict": "Fair.", "total": 100}
        return Reply(json.dumps({"marks": marks, **words}))


def test_models_in_every_role(cli, tmp_path):
    with ScriptedServer(models := Models(), key="made-up-key-for-tests") as server:
        command = ["forge", "--tasks", few_tasks(tmp_path / "tasks.json"), "--rounds", "2", "-o", "out", "--json"]
        command += ["--model", "executor", "--judge-model", "judge", "--optimiser-model", "optimiser"]
        command += ["--base-url", server.base_url]
        env = {"OPENAI_API_KEY": "made-up-key-for-tests"}

        failed = cli(*command, env=env)
        assert failed.returncode == 1 and "no usable JSON" in failed.stderr
        assert not (tmp_path / "out/summary.json").exists()

        models.broken, asked = False, len(server.requests)
        poor = cli(*command, "--max-tokens", "100", env=env)
        assert poor.returncode == 1 and "--max-tokens" in poor.stderr and len(server.requests) == asked

        summary = json.loads(cli(*command, env=env).stdout)
        asked = len(server.requests)
        assert json.loads(cli(*command, env=env).stdout) == summary and len(server.requests) == asked

    base, small, large = summary["versions"]
    assert 0 < small["validation"] - base["validation"] < summary["noise"] and not small["kept"]
    assert large["kept"] and summary["best_version"] == 2 and summary["test"]["after"] < 90
    assert summary["mode"] == "model" and summary["usage"]["tokens"] > 0
    told = "".join(models.briefings)
    assert "Too loud" in told and "hydrogen" in told and "+- Top margin: 36 pt" in models.briefings[1]
    assert [word for word in ("pet food", "water utility", "airline", "#0B2545") if word in told] == []
    assert "&lt;b&gt;Too loud" in (tmp_path / "out/report.html").read_text()


def test_the_search_leaves_enough_budget_for_the_test(tmp_path):
    with Campaign(tmp_path, Schedule(budget=Budget(max_cost=3))) as campaign:
        for job in "ab":
            campaign.journal.write(Attempt(job, 1, "completed", "none", tokens=10, cost=0.5))
        bench = Bench(Workshop(Materials()), campaign)
        assert bench.affords(3) and not bench.affords(4)


@pytest.mark.parametrize("runtime", ["kimi", "claude"])
def test_both_real_clis_load_and_follow_an_edited_skill(need, tmp_path, runtime):
    need(runtime)
    workshop = Workshop(Materials(run=RunOptions(runtime, model=ModelOptions(rehearse=True))))
    files = BASELINE | {RULES_FILE: write_rules(BASELINE[RULES_FILE], {"source line": True})}
    options = workshop.attempt(write_skill(workshop.skill, files, tmp_path), HYDROGEN)
    result = run_agent(replace(options, output=tmp_path / "run"))
    assert result.verdict.passed and result.deck, result.verdict.failures
    strengths = workshop.evaluator.score(result.deck, HYDROGEN).as_json()["strengths"]
    assert "The source line matches the reference." in strengths


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--reference", "missing.pptx"], "cannot read"),
        (["--reference", "style/tasks.json"], "neither a PowerPoint deck"),
        (["--skill", "style"], "no SKILL.md"),
        (["--skill", "style/skill", "-o", "style/skill/out"], "inside the skill"),
        (["-o", "style"], "never overwritten"),
        (["--judge-model", "x"], "give --model"),
    ],
)
def test_bad_input_is_refused_before_any_run(cli, tmp_path, flags, message):
    assert cli("forge", "init", "style").returncode == 0
    done = cli("forge", "--offline", *flags)
    assert done.returncode == 2 and message in done.stderr
    assert not list(Path(tmp_path).rglob("run.json"))
