import json
import shutil

import pytest
from slideproof.base.wire import Reply, ToolCall
from slideproof.harness import Brief, ModelOptions, RunOptions, Task, replay_run, run_agent
from slideproof.harness.models import Status, in_turn
from slideproof.harness.skills import OUR_SKILL
from support.runs import calling, scripted_run


def rehearse(folder, runtime="builtin", **options):
    model = ModelOptions(rehearse=True)
    return run_agent(RunOptions(runtime, output=folder, model=model, brief=Brief(slides=10), report=False, **options))


@pytest.mark.parametrize(("runtime", "sandbox"), [("builtin", True), ("kimi", True), ("claude", True), ("kimi", False)])
def test_our_skill_gives_the_same_deck_byte_for_byte(runtime, sandbox, need, cli, tmp_path):
    need("bwrap", *{runtime} - {"builtin"})
    original = rehearse(tmp_path / "first", runtime, sandbox=sandbox)
    done = cli("replay", "first", "--output", "second", "--json")
    answer = json.loads(done.stdout)
    assert (answer["first_difference"], done.returncode) == (None, 0)
    assert (answer["passed"], answer["standing"], answer["deck_identical"]) == (True, "rehearsal", True)
    assert (tmp_path / "second/workspace/output/sample.pptx").read_bytes() == original.deck.read_bytes()


def test_the_first_difference_is_named(tmp_path):
    rehearse(tmp_path / "first")
    skill = shutil.copytree(OUR_SKILL, tmp_path / "paper-deck")
    guide = skill / "references/outline.md"
    guide.write_text(guide.read_text().replace("\n", "\nA new line.\n", 1))
    replayed = replay_run(tmp_path / "first", RunOptions(output=tmp_path / "second", skill=skill, report=False))
    assert replayed.difference.where == "tool call 2 (read_skill_file), line 2 of its result"
    assert (replayed.difference.replay, replayed.changed_skill_files) == ("A new line.", ["references/outline.md"])


def test_an_input_that_the_agent_changed_starts_as_it_did(tmp_path):
    (tmp_path / "a.txt").write_text("before")
    model = calling(("read_file", {"path": "a.txt"}), ("write_file", {"path": "a.txt", "content": "after"}))
    scripted_run(tmp_path / "first", model, task=Task("Change it.", {"a.txt": tmp_path / "a.txt"}))
    assert replay_run(tmp_path / "first", RunOptions(output=tmp_path / "second", report=False)).difference is None


def test_retried_faults_are_skipped_and_chance_shows(tmp_path):
    draw = Reply(calls=(ToolCall.of("run_python", {"code": "import os; print(os.urandom(8).hex())"}),))
    model = in_turn(Status(429, retry_after=0), draw, "Done.")
    scripted_run(tmp_path / "first", model, task=Task("Draw.", tools=("run_python",)))
    replayed = replay_run(tmp_path / "first", RunOptions(output=tmp_path / "second", report=False))
    assert replayed.difference.where.startswith("tool call 1 (run_python)") and replayed.deck_identical is None


def test_a_folder_with_no_record_is_refused(cli, tmp_path):
    done = cli("replay", tmp_path)
    assert done.returncode == 2 and "no recorded replies" in done.stderr
