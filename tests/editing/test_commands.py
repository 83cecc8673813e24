"""Export and score, the user's own decks, and the two arms."""

import json
from functools import partial

import pytest
from slideproof.base.errors import InputError
from slideproof.experiments.editing import Selection, export_tasks, make_tasks, run_arms, score_folder, suite
from slideproof.experiments.editing.arms import play
from slideproof.experiments.editing.decks import make_deck
from slideproof.harness.models import Reply, ScriptedServer, ToolCall
from slideproof.harness.options import ModelOptions, RunOptions
from support.pptx_solutions import solve_with_pptx


def counts(done):
    totals = json.loads(done.stdout)
    return totals["tasks"], totals["passed"], totals["corrupt"]


@pytest.mark.parametrize(("solver", "passed"), [("reference", 4), ("noop", 0)])
def test_solvers(cli, solver, passed):
    assert counts(cli("editbench", "--solver", solver, "--sample", 4, "--json")) == (4, passed, 0)


def test_another_agent_takes_part(cli, tmp_path):
    folder = tmp_path / "tâches à faire"
    assert cli("editbench", "export", folder, "--sample", 5, "--seed", 3).returncode == 0
    index = json.loads((folder / "tasks.json").read_text())
    assert all(set(entry) == {"id", "kind", "instruction", "deck"} for entry in index["tasks"])
    assert {path.name for path in folder.glob("*/*")} <= {"deck.pptx", "instruction.txt", "other.pptx", "photo.png"}
    one, two, damaged, lost, _ = make_tasks(Selection(seed=3, sample=5))
    for task in (one, two):
        (folder / task.id / "deck.pptx").write_bytes(solve_with_pptx(task))
    (folder / damaged.id / "deck.pptx").write_text("oops")
    (folder / lost.id / "deck.pptx").unlink()
    (folder / "tasks.json").write_text(json.dumps(index, indent=1), encoding="utf-8-sig", newline="\r\n")
    assert counts(cli("editbench", "score", folder.rename(tmp_path / "moved"), "--json")) == (5, 2, 1)
    assert "not empty" in cli("editbench", "export", "moved").stderr


def test_hard_tasks_cannot_be_struck_from_the_list(tmp_path):
    export_tasks(tmp_path, Selection(sample=2))
    index = json.loads((tmp_path / "tasks.json").read_text())
    (tmp_path / "tasks.json").write_text(json.dumps(index | {"tasks": index["tasks"][:1]}))
    with pytest.raises(InputError, match="has changed"):
        score_folder(tmp_path)


def test_own_decks_add_tasks_that_can_be_scored_without_them(tmp_path):
    (own := tmp_path / "my decks").mkdir()
    (own / "Résumé 2025.PPTX").write_bytes(make_deck("mine"))
    (own / "~$Résumé 2025.pptx").write_text("lock")
    (own / "broken.pptx").write_text("not a deck")
    warnings, folder = [], tmp_path / "tasks"
    tasks = export_tasks(folder, Selection(decks=own, kinds=("retitle", "import_slide")), warnings.append)
    (theirs,) = [task for task in tasks if task.original.file]
    assert len(tasks) == 7 and len(warnings) == 1 and "broken.pptx" in warnings[0]
    (folder / theirs.id / "deck.pptx").write_bytes(solve_with_pptx(theirs))
    own.rename(tmp_path / "gone")
    assert [score.task for score in score_folder(folder).results if score.passed] == [theirs.id]


def test_too_many_decks_are_refused(tmp_path):
    for number in range(suite.MAX_OWN_DECKS + 1):
        (tmp_path / f"{number}.pptx").touch()
    with pytest.raises(InputError, match="the limit is 200"):
        make_tasks(Selection(decks=tmp_path))


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        ((), "give --model"),
        (("export",), "needs a folder"),
        (("score", "."), "no tasks.json"),
        (("--solver", "noop", "--model", "m"), "only one of"),
        (("--solver", "noop", "--decks", "."), "no .pptx file"),
    ],
)
def test_bad_usage(cli, args, complaint, tmp_path):
    done = cli("editbench", *args)
    assert done.returncode == 2 and complaint in done.stderr and not list(tmp_path.iterdir())


def test_both_arms_run_resume_and_leave_sealed_evidence(cli, need, tmp_path):
    need("bwrap")
    (task,) = make_tasks(Selection(kinds=("hide_slide",), sample=1))
    number = task.ops[0]["slide"]
    program = f"import pptx\nd = pptx.Presentation('deck.pptx')\nd.slides[{number - 1}].element.set('show', '0')\n"

    def model(request):
        """Right in code, and one slide off with the tools."""
        if request.messages[-1].role == "tool":
            return "Done <b>now</b>."
        if "run_python" in (tool.name for tool in request.tools):
            return Reply(calls=(ToolCall.of("run_python", {"code": program + "d.save('deck.pptx')"}),))
        ops = [task.ops[0] | {"slide": number % 13 + 1}]
        return Reply(calls=(ToolCall.of("edit_deck", {"path": "deck.pptx", "ops": ops}),))

    with ScriptedServer(model) as server:
        command = ["editbench", "--kinds", "hide_slide", "--sample", 1, "--base-url", server.base_url, "-o", "out"]
        summary = json.loads(cli(*command, "--model", "tiny", "--json").stdout)
        offered = {frozenset(tool.name for tool in request.tools) for request in server.requests}
        assert "tools minus code" in cli(*command, "--model", "tiny").stdout
        assert len(server.requests) == 4
        assert "differs in: model" in cli(*command, "--model", "other").stderr
    assert [(row["arm"], row["status"], row["turns"]) for row in summary["rows"]] == [
        ("tools", "failed", 2),
        ("code", "passed", 2),
    ]
    assert frozenset.intersection(*offered) == {"render_deck", "view_image"}
    assert summary["kinds"]["hide_slide"]["code"]["success"]["low"] < 0.25
    assert summary["tools_minus_code"]["success"]["value"] == -1 and not summary["rehearsed"]
    page = (tmp_path / "out/report.html").read_text()
    assert "tiny" in page and "Success against cost" in page and "<svg" in page
    assert cli("audit", "out").returncode == 0
    (tmp_path / "out" / summary["rows"][0]["run"] / "workspace/deck.pptx").write_bytes(solve_with_pptx(task))
    assert cli("audit", "out").returncode == 1
    assert "seal" in cli(*command, "--model", "tiny").stderr


def test_the_code_arm_may_not_use_our_editing_code(need, tmp_path):
    need("bwrap")
    selection = Selection(kinds=("hide_slide",), sample=1)
    program = f"from slideproof.documents.deck import edit_deck\nedit_deck('deck.pptx', {make_tasks(selection)[0].ops})"
    model = ModelOptions(script=partial(play, [("run_python", {"code": program})]))
    summary = run_arms(RunOptions(model=model, output=tmp_path / "out"), selection, arms=["code"])
    (row,) = summary["rows"]
    assert row["status"] == "failed" and "may not" in row["problems"][0] and "unchanged" in row["problems"][1]
    assert "says nothing about any model" in (tmp_path / "out/report.html").read_text()


def test_a_long_deadline_waits_as_long_for_one_reply(monkeypatch, tmp_path):
    from slideproof.cli.main import main
    from slideproof.harness import run
    from slideproof.harness.trials.worker import Worker

    waits, gateway = [], run.Gateway
    monkeypatch.setattr(run, "Gateway", lambda *args, timeout: waits.append(timeout) or gateway(*args, timeout=timeout))
    monkeypatch.setattr(Worker, "call", lambda _, function, *args, cancelled: function(*args))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    flags = ["--rehearse", "--sample", "1", "--arm", "tools", "--deadline", "5000", "-o", str(tmp_path / "out")]
    assert (main(["editbench", *flags]), waits) == (0, [5000])
