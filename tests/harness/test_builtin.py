import json

import pytest
from slideproof.base.wire import Reply, ToolCall
from slideproof.harness import RunLimits
from slideproof.harness.models import in_turn
from support.runs import calling, scripted_run

SKILL = {"name": "paper-deck"}
MISTAKES = [
    ("read_skill", {"name": "nope"}, "The skills are: paper-deck"),
    ("read_skill", {}, "read_skill takes: name"),
    ("read_skill_file", SKILL | {"path": "../../etc/passwd"}, "outside"),
    ("read_skill_file", SKILL | {"path": "/etc/passwd"}, "outside"),
    ("read_skill_file", SKILL | {"path": "nope.md"}, "references/outline.md"),
    ("run_skill_script", SKILL | {"script": "/bin/sh"}, "outside"),
    ("run_skill_script", SKILL | {"script": "scripts/build_deck.py", "args": ["--output=../x.pptx"]}, "outside"),
    ("run_skill_script", SKILL | {"script": "scripts/build_deck.py"}, "exit code 2"),
    ("write_file", {"path": "../x", "content": ""}, "outside"),
    ("write_file", {"path": "a\0b", "content": ""}, "not a usable path"),
    ("edit_file", {"path": "outline.json", "old_string": "a", "new_string": "b"}, "has: output, sample.pdf"),
    ("view_image", {"path": "sample.pdf"}, "not an image"),
    ("read_deck", {"wrong": 1}, "Error"),
    ("run_python", {"code": "1"}, "there is no tool"),
]


@pytest.mark.parametrize("sandbox", [True, False])
def test_mistakes_go_back_to_the_model(tmp_path, sandbox):
    model = calling(*((name, arguments) for name, arguments, _ in MISTAKES))
    result = scripted_run(tmp_path / "run", model, sandbox=sandbox)
    assert result.record.stop == "completed" and not result.verdict.passed
    for (name, _, expected), answer in zip(MISTAKES, model.results, strict=True):
        assert answer.text.startswith("Error") and expected in answer.text, name


def test_arguments_that_are_not_json_are_an_error_and_turns_run_out(tmp_path):
    broken = Reply(calls=(ToolCall("", "read_skill", "[[[ oops"),))
    result = scripted_run(tmp_path / "run", lambda _: broken, limits=RunLimits(max_turns=2))
    lines = [json.loads(line) for line in (result.folder / "builtin_stream.jsonl").read_text().splitlines()]
    assert [line["ok"] for line in lines if line["type"] == "result"] == [False, False]
    assert (result.record.cause, lines[-1]["reason"]) == ("agent", "max_turns")


def test_the_default_run_shows_each_layer_and_a_stray_key_spends_nothing(cli, tmp_path):
    done = cli("run", "--json", "--slides", "8", "--deck", "talk.pptx", env={"OPENAI_API_KEY": "made-up-key-123456"})
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["standing"], answer["usage"]["cost_usd"]) == (0, "rehearsal", 0)
    assert all(f"layer {layer} loaded" in done.stderr for layer in (1, 2, 3)) and "rehearsal" in done.stderr
    assert len(json.loads(cli("deck", "read", "talk.pptx", "--json").stdout)["slides"]) == 8
    assert (tmp_path / "runs/local/.gitignore").read_text().endswith("*\n")


def test_a_short_note_with_no_figures_is_short_of_visuals_alone(cli, tmp_path):
    sections = {
        "Introduction": "Owls hunt across wide fields each night. Little is known about how they choose these fields.",
        "Method": "We tagged 30 owls and followed each of them for one season. Each tag gave a position every minute.",
        "Results": "Owls chose mown fields in 80% of flights, against 20% for meadows. The gap lasted all summer.",
        "Conclusion": "Mowing shapes where the owls hunt. Future work should count the voles too.",
    }
    text = "# Where Owls Hunt\n\n## Abstract\n\nWe study where barn owls hunt. Most flights ended over mown grass.\n"
    (tmp_path / "note.md").write_text(text + "".join(f"\n## {name}\n\n{body}\n" for name, body in sections.items()))
    gates = json.loads(cli("run", "--paper", "note.md", "--json").stdout)["gates"]
    assert [name for name, gate in gates.items() if gate["status"] != "pass"] == [
        "three_source_visuals_embedded_and_documented"
    ]


def test_a_reply_that_was_cut_off_is_asked_for_again(tmp_path):
    cut = Reply('<tool_call>[{"name": "read_skill", "argum', stop="length")
    model = in_turn(cut, cut, Reply(calls=(ToolCall.of("read_skill", SKILL),)), "Done.")
    result = scripted_run(tmp_path / "run", model)
    assert (result.record.stop, result.verdict.gates["skill_md_loaded"].status) == ("completed", "pass")
