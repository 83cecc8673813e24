"""The tools as agents and people reach them: called directly, on the command line, and over MCP."""

import asyncio
import json
import os
import sys

import pytest
from jsonschema import Draft202012Validator
from slideproof.base.errors import InputError
from slideproof.base.process import run
from slideproof.base.programs import installed
from slideproof.documents.deck import Deck, apply_edits, tools
from slideproof.documents.deck.edit import OPERATIONS
from slideproof.documents.deck.tools import TOOLS
from slideproof.harness.models import Reply, ScriptedServer, ToolCall
from support.edits import SAMPLE, opened, png, update

SERVER = [sys.executable, "-m", "slideproof.cli", "mcp"]
RETITLE = {"path": "deck.pptx", "ops": [update(2, "title", text="Changed")]}


@pytest.fixture
def root(tmp_path):
    (folder := tmp_path / "work").mkdir()
    for path in (folder / "deck.pptx", tmp_path / "outside.pptx"):
        path.write_bytes(SAMPLE)
    return folder


def test_schemas_are_valid_small_and_name_every_operation():
    for tool in TOOLS.values():
        Draft202012Validator.check_schema(tool.schema)
    Draft202012Validator(TOOLS["edit_deck"].schema).validate(RETITLE)
    text = json.dumps([[tool.name, tool.description, tool.schema] for tool in TOOLS.values()])
    assert len(text) < 3 * 3000 and all(f"\\n{name}{{" in text for name in OPERATIONS)


@pytest.mark.parametrize(
    "arguments",
    [
        {"path": "../outside.pptx"},
        {"path": "link.pptx"},
        {"output": "../new.pptx"},
        {"ops": [{"op": "copy_slide", "source": "../outside.pptx", "slide": 1}]},
        {"ops": [update(3, "photo", image="../outside.png")]},
        {"ops": [{"op": "add", "slide": 1, "shapes": [{"chart": {"template": {"source": "link.pptx", "slide": 5}}}]}]},
    ],
)
def test_no_path_leaves_the_root(root, arguments):
    (root / "link.pptx").symlink_to(root.parent / "outside.pptx")
    (root.parent / "outside.png").write_bytes(png())
    with pytest.raises(InputError, match="outside the folder"):
        TOOLS["edit_deck"].call(root, RETITLE | arguments)
    assert (root.parent / "outside.pptx").read_bytes() == (root / "deck.pptx").read_bytes() == SAMPLE


def test_an_edit_overwrites_nothing_but_a_deck(root):
    for arguments in ({"output": "notes.txt"}, {"new": True}):
        with pytest.raises(InputError, match=".pptx"):
            TOOLS["edit_deck"].call(root, RETITLE | arguments)
    TOOLS["edit_deck"].call(root, {"path": "fresh.pptx", "new": True, "ops": '[{"op": "add_slide", "title": "Hi"}]'})
    assert opened((root / "fresh.pptx").read_bytes()).slides[0].shapes.title.text == "Hi"


def test_an_edit_can_show_and_lint_the_slides_that_it_changed(root):
    ops = [update(3, "a", x=900), update(5, 3, chart={"title": "T"}), update(4, 2, text="Table")]
    result = TOOLS["edit_deck"].call(root, {"path": "deck.pptx", "ops": ops[::2], "check": True})
    answer = json.loads(result.text)
    assert (answer["shown"], len(result.images)) == ([3], 1) and "off_slide" in str(answer["findings"])
    apply_edits(deck := Deck(SAMPLE), ops)
    assert deck.changed_slides() == [3, 5]


def test_a_long_answer_is_cut_and_says_where_to_go_on(root, monkeypatch):
    monkeypatch.setattr(tools, "MAX_RESULT_CHARACTERS", 1000)
    answer = json.loads(TOOLS["read_deck"].call(root, {"path": "deck.pptx", "slides": [1, 2, 3, 4, 5]}).text)
    assert f"from {len(answer['slides']) + 1} on" in answer["cut"]


def test_the_command_line(cli, tmp_path):
    (tmp_path / "mön deck.pptx").write_bytes(SAMPLE)
    ops = [{"op": "replace_text", "find": "Acme", "replace": "Bolt"}, {"op": "copy_slide", "slide": 1}]
    (tmp_path / "ops.json").write_text("\ufeff" + json.dumps(ops, indent=1), newline="\r\n")
    done = cli("deck", "edit", "mön deck.pptx", "--ops", "ops.json", "-o", "out/new.pptx", "--json")
    assert json.loads(done.stdout)["results"][0]["replaced"] == 6
    read = cli("deck", "read", "out/new.pptx", "--slide", "3").stdout
    assert json.loads(read)["slides"][0]["shapes"][0]["text"] == "Bolt plan"
    assert cli("deck", "edit", "out/new.pptx", "--ops", "-", "-o", "same.pptx", input=read).returncode == 0
    assert (tmp_path / "same.pptx").read_bytes() == (tmp_path / "out/new.pptx").read_bytes()
    done = cli("deck", "lint", "same.pptx", "--fail-on", "medium", "--json")
    assert done.returncode == 1 and "empty_placeholder" in [one["rule"] for one in json.loads(done.stdout)["findings"]]
    assert json.loads(cli("deck", "lint", "same.pptx", "--fix", "-o", "fixed.pptx", "--json").stdout)["fixed"]
    assert cli("deck", "render", "same.pptx", "-o", "png", "--slide", "3-4", "--grid").returncode == 0
    assert sorted(path.name for path in (tmp_path / "png").iterdir()) == ["grid.png", "slide-003.png", "slide-004.png"]
    for bad in (
        ["read", "ops.json"],
        ["read", "same.pptx", "--slide", "9"],
        ["edit", "same.pptx", "--ops", "[{", "--in-place"],
    ):
        done = cli("deck", *bad, "--json")
        assert done.returncode == 2 and json.loads(done.stdout)["error"]


def test_composing_on_the_command_line(cli, tmp_path):
    outline = {"title": "Talk", "slides": [{"section": "method", "title": "How", "bullets": ["Like this"]}]}
    (tmp_path / "outline.json").write_text(json.dumps(outline))
    assert cli("deck", "compose", "outline.json", "-o", "talk.pptx").returncode == 0
    assert [slide.title for slide in Deck.open(tmp_path / "talk.pptx").slides] == ["Talk", "How"]


def test_a_real_mcp_client(root):
    from mcp import ClientSession, StdioServerParameters, stdio_client

    async def talk():
        server = StdioServerParameters(command=SERVER[0], args=[*SERVER[1:], str(root)], env=dict(os.environ))
        async with stdio_client(server, sys.__stderr__) as streams, ClientSession(*streams) as session:
            await session.initialize()
            listed = await session.list_tools()
            calls = [("edit_deck", RETITLE), ("read_deck", {"path": "../outside.pptx"})]
            calls += [
                (name, {"path": "deck.pptx", "slides": [2]}) for name in ("read_deck", "lint_deck", "render_deck")
            ]
            return listed.tools, [await session.call_tool(*call) for call in calls]

    listed, (edit, refused, read, lint, render) = asyncio.run(talk())
    assert {tool.name: tool.inputSchema for tool in listed} == {name: tool.schema for name, tool in TOOLS.items()}
    assert not edit.isError and refused.isError and "outside the folder" in refused.content[0].text
    assert "Changed" in read.content[0].text and "findings" in lint.content[0].text
    assert render.content[1].mimeType == "image/png"


@pytest.mark.parametrize("client", ["kimi", "claude"])
def test_inside_a_real_coding_agent(client, root, tmp_path):
    """A scripted model edits and looks at a slide, through the pinned client and our server."""
    if not (folder := installed(client)):
        pytest.skip(f"run `slideproof setup {client}`")
    steps = [("edit_deck", RETITLE), ("render_deck", {"path": "deck.pptx", "slides": [2]})]

    def script(request):
        done = sum(message.role == "tool" for message in request.messages)
        if done >= len(steps) or not request.tools:
            return "Done."
        return Reply(calls=(ToolCall.of(f"mcp__slideproof__{steps[done][0]}", steps[done][1]),))

    home = tmp_path / "home"
    (home / ".kimi-code").mkdir(parents=True)
    servers = {"slideproof": {"command": SERVER[0], "args": [*SERVER[1:], str(root)]}}
    (config := home / ".kimi-code/mcp.json").write_text(json.dumps({"mcpServers": servers}))
    with ScriptedServer(script) as model:
        env = {"HOME": str(home), "PATH": f"{folder}/bin:/usr/bin:/bin", "SLIDEPROOF_CACHE": str(tmp_path / "cache")}
        if client == "kimi":
            arguments = ["--prompt", "Retitle slide 2."]
            env |= {"KIMI_MODEL_NAME": "scripted", "KIMI_MODEL_API_KEY": "made-up", "KIMI_MODEL_PROVIDER_TYPE": "kimi"}
            env |= {
                "KIMI_MODEL_BASE_URL": model.base_url,
                "KIMI_DISABLE_TELEMETRY": "1",
                "KIMI_CODE_NO_AUTO_UPDATE": "1",
            }
        else:
            arguments = ["--print", "Retitle slide 2.", "--strict-mcp-config", "--mcp-config", config]
            arguments += ["--allowedTools", "mcp__slideproof", "--permission-mode", "dontAsk", "--tools", ""]
            env |= {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "made-up", "DISABLE_AUTOUPDATER": "1"}
            env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        done = run([folder / "node_modules/.bin" / client, *arguments], env=env, cwd=root, timeout=240)
    assert done.ok, done.stderr
    assert Deck.open(root / "deck.pptx").slide(2).title == "Changed"
    last = [request for request in model.requests if request.tools][-1]
    offered = next(tool for tool in last.tools if tool.name.endswith("edit_deck"))
    assert offered.parameters["properties"]["ops"] == TOOLS["edit_deck"].schema["properties"]["ops"]
    assert last.images


def test_the_server_ends_quietly_with_its_input(cli):
    pytest.importorskip("mcp")
    done = cli("mcp", input="")
    assert done.returncode == 0 and "Traceback" not in done.stderr
