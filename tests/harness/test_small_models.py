"""What the builtin runtime does for a model that stops early, repeats itself, cannot see, or has no tool calls."""

import json
from dataclasses import replace

import jsonschema
import pytest
from slideproof.base.wire import CODECS, Message, Reply, Tool, ToolCall, Usage, estimate_tokens
from slideproof.harness import RunOptions, Task, replay_run
from slideproof.harness.agent.loop import MOST_REMINDERS
from slideproof.harness.agent.menu import menu_for
from slideproof.harness.agent.tools import Toolbox
from slideproof.harness.models import Client, Raw, ScriptedServer, Status, in_turn
from slideproof.harness.models.prompted import reply_format
from slideproof.harness.skills import OUR_SKILL, read_skill
from support.runs import calling, scripted_run

SKILL = {"name": "paper-deck"}
LOAD = "read_skill", SKILL
READ = "read_skill_file", SKILL | {"path": "references/outline.md"}
INSPECT = "run_skill_script", SKILL | {"script": "scripts/inspect_paper.py"}
BUILD = "run_skill_script", SKILL | {"script": "scripts/build_deck.py", "args": ["--paper", "sample.pdf"]}
LOOK = "view_image", {"path": "output/full-deck-thumbnail.jpg"}
FINISH = "finish", {"reply": "Made."}


def llama_cpp(*calls):
    """Like llama.cpp with SmolLM2: it leaves tools out of the prompt, and refuses images."""

    def script(request):
        if request.images:
            return Status(500, "image input is not supported - hint: you may need to provide the mmproj")
        turn = sum(message.role == "assistant" for message in request.messages)
        said = dict(zip(("name", "arguments"), [*calls, FINISH][turn], strict=True))
        text = json.dumps(said) if "- read_skill(name)" in request.system else "Gladly!"
        usage = Usage(estimate_tokens(request.system + "".join(message.text for message in request.messages)), 9)
        return Raw(json.dumps(CODECS["chat"].write_reply(Reply(text, usage=usage), "1") | {"timings": {}}).encode())

    return script


def failing(result):
    return [name for name, gate in result.verdict.gates.items() if gate.status != "pass"]


def test_a_model_that_cannot_see_gets_its_deck_but_not_the_look_and_replays(tmp_path):
    result = scripted_run(tmp_path / "run", llama_cpp(LOAD, READ, INSPECT, BUILD, LOOK))
    assert (result.record.stop, failing(result)) == ("completed", ["thumbnail_visually_inspected"])
    assert json.loads((result.folder / "builtin_stream.jsonl").read_text().splitlines()[-1])["text"] == "Made."
    replayed = replay_run(result.folder, RunOptions(output=tmp_path / "again", report=False))
    assert (replayed.difference, replayed.deck_identical) == (None, True)
    assert failing(replayed.run) == failing(result)


def test_an_edited_draft_passes_the_text_only_protocol(tmp_path):
    edit = {"path": "draft-outline.json", "old_string": "The slideproof project", "new_string": "Ada Speaker"}
    model = llama_cpp(LOAD, READ, INSPECT, ("edit_file", edit), BUILD)
    result = scripted_run(tmp_path / "run", model, protocol="paper-deck-text-only")
    assert result.verdict.passed and "Ada Speaker" in (result.folder / "workspace/draft-outline.json").read_text()


@pytest.mark.parametrize(("task", "reminders"), [(Task(), MOST_REMINDERS), (Task("Say hello."), 0)])
def test_a_model_that_only_talks_is_reminded_of_the_protocols_deck_and_then_let_go(tmp_path, task, reminders):
    result = scripted_run(tmp_path / "run", model := calling(), task=task)
    told = [message.text for message in model.requests[-1].messages[1:] if message.role == "user"]
    assert len(told) == reminders and all("output/sample.pptx" in text for text in told)
    assert (result.record.stop, result.deck) == ("completed", None)


def test_a_repeated_mistake_is_pointed_out(tmp_path):
    scripted_run(tmp_path / "run", model := calling(*[("read_file", {"path": "references/outline.md"})] * 2))
    assert all("Use read_skill_file" in answer.text for answer in model.results)
    assert ["Do not repeat" in answer.text for answer in model.results] == [False, True]


def test_the_schema_admits_only_what_can_succeed(tmp_path):
    box = Toolbox(tmp_path, [read_skill(OUR_SKILL)])
    (tmp_path / "sample.pdf").touch()

    def admits(call, after=(), missing=("talk.pptx",)):
        turns = []
        for number, (name, arguments) in enumerate(after):
            turns.append(Message("assistant", calls=[ToolCall(str(number), name, json.dumps(arguments))]))
            turns.append(Message("tool", "Done.", call_id=str(number)))
        schema = reply_format(menu_for(box, turns, missing))["json_schema"]["schema"]
        return jsonschema.Draft202012Validator(schema).is_valid({"name": call[0], "arguments": call[1]})

    assert admits(LOAD) and not admits(("read_skill", {"type": "paper-deck"})) and not admits(READ)
    assert admits(READ, [LOAD]) and admits(BUILD, [LOAD]) and not admits(READ, [LOAD, READ])
    assert not admits(("run_skill_script", SKILL | {"script": "python build_deck.py"}), [LOAD])
    assert admits(("write_file", {"path": "anything.json", "content": "{}"}))
    assert admits(FINISH, missing=()) and not admits(FINISH) and not admits(LOOK)
    words = ["--slides", "8", "0.5", "talk.pptx", "output/talk.pptx", "paper.pdf"]
    scripts = [("run_skill_script", BUILD[1] | {"args": [word]}) for word in words]
    assert [admits(call, [LOAD]) for call in scripts] == [True] * 4 + [False] * 2
    (tmp_path / "output").mkdir()
    (tmp_path / LOOK[1]["path"]).touch()
    assert admits(scripts[4], [LOAD]) and admits(LOOK) and not admits(LOOK, [LOOK]) and admits(LOOK, [LOOK, BUILD])
    box.model_sees = False
    assert not admits(LOOK)


def test_only_an_unknown_servers_first_reply_is_kept_short_and_it_is_asked_for_again_if_cut():
    turns, tools = [Message("user", "Go.")], [Tool("look", "Looks.", {})]
    with ScriptedServer(in_turn(Reply("Let me th", stop="length"), "Hm.")) as server:
        with Client(server.endpoint()) as client:
            assert [client.complete(turns, tools).text for _ in range(2)] == ["Hm.", "Hm."]
        with Client(replace(server.endpoint(), provider="openai")) as client:
            client.complete(turns, tools)
    assert [bool(request.max_tokens) for request in server.requests] == [True, False, False, False]
