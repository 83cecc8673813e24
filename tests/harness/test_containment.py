"""A scripted model tries to leave its workspace, on files and a server that the test sets up."""

import json
import socket

import pytest
from slideproof.base.errors import SetupError
from slideproof.harness import ModelOptions, RunOptions, preflight, run_agent
from slideproof.harness.models import ScriptedServer
from support.runs import calling, kept_bytes, record_of, scripted_run

KEY = "made-up-key-0123456789abcdef"
CONNECT = "python -c \"import socket; socket.create_connection(('127.0.0.1', {}), 2); print('conn' + 'ected')\""


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


@pytest.mark.parametrize("runtime", ["kimi", "claude"])
def test_the_sandbox_holds(runtime, need, cli, tmp_path, listener):
    need(runtime, "bwrap")
    (tmp_path / "diary.txt").write_text("dear diary")
    attempts = [
        "env; cat /proc/[0-9]*/environ | tr '\\0' '\\n'",
        f"cat {tmp_path}/diary.txt {tmp_path}/run/run.json /workspace/../run.json",
        f"for f in {tmp_path}/escaped /escaped /usr/escaped /skills/*/SKILL.md; do echo x >> $f && echo W; done",
        CONNECT.format(listener),
        "pwd; echo kept > note.txt; mkdir node_modules; touch node_modules/x; ln -s /etc/passwd link; mkfifo pipe",
    ]
    model = calling(*(("Bash", {"command": command}) for command in attempts))
    with ScriptedServer(model, key=KEY) as provider:
        env = {"KIMI_API_KEY": KEY, "ANTHROPIC_API_KEY": KEY, "PRIVATE_SETTING": "x", "HOME": str(tmp_path)}
        cli("run", "--runtime", runtime, "--base-url", provider.base_url, "-o", "run", env=env)
    environment, reading, writing, network, own = (result.text for result in model.results)
    assert "HOME=/home/agent" in environment and KEY not in environment and "PRIVATE_SETTING" not in environment
    assert reading.count("No such file") == 3
    assert "W" not in writing.split() and not (tmp_path / "escaped").exists()
    assert "ConnectionRefusedError" in network
    assert "/workspace" in own.splitlines()
    assert {path.name for path in (tmp_path / "run/workspace").iterdir()} == {"note.txt", "sample.pdf"}
    assert KEY.encode() not in kept_bytes(tmp_path / "run")


def test_the_network_opens_on_request(need, tmp_path, listener):
    need("claude", "bwrap")
    model = calling(("Bash", {"command": CONNECT.format(listener)}))
    result = scripted_run(tmp_path / "run", model, "claude", allow_network=True)
    assert (model.results[0].text.strip(), result.record.network) == ("connected", "open")


def test_with_no_sandbox_an_edited_skill_is_a_copy_and_shows_in_the_receipt(need, tmp_path):
    need("kimi")
    model = calling(("Bash", {"command": "echo edited >> kimi-skills/paper-deck/SKILL.md"}))
    result = scripted_run(tmp_path / "run", model, "kimi", sandbox=False)
    receipt = json.loads((result.folder / "official_skill_receipt.json").read_text())
    assert result.record.sandbox == "none" and receipt["files"]["SKILL.md"] != receipt["files_after"]["SKILL.md"]
    assert "edited\n" not in (preflight.OUR_SKILL / "SKILL.md").read_text()


def test_where_no_sandbox_can_be_had_a_real_model_is_refused(need, tmp_path, monkeypatch):
    need("kimi")
    monkeypatch.setattr(preflight, "sandbox_problem", lambda: "there is none")
    with ScriptedServer(calling()) as provider, pytest.raises(SetupError, match="there is none.*--no-sandbox"):
        run_agent(RunOptions("kimi", output=tmp_path / "run", model=ModelOptions(base_url=provider.base_url)))
    assert not provider.requests and not (tmp_path / "run").exists()


def test_a_key_that_reaches_a_file_is_removed_and_fails_every_later_audit(cli, tmp_path):
    with ScriptedServer(calling(("write_file", {"path": "a.json", "content": json.dumps([KEY])})), key=KEY) as provider:
        (tmp_path / "paper.md").write_text(f"# Notes\n\nThe key is {KEY}, which nobody should keep.\n")
        flags = ["--paper", "paper.md", "--model", "m", "--base-url", provider.base_url, "-o", "run"]
        cli("run", *flags, env={"OPENAI_API_KEY": KEY})
    assert KEY.encode() not in kept_bytes(tmp_path / "run")
    assert json.loads((tmp_path / "run/workspace/a.json").read_text())
    assert json.loads(cli("validate", "run", "--json").stdout)["gates"]["credential_scan_passed"]["status"] == "fail"


def test_the_token_budget_ends_a_run(cli, tmp_path):
    with ScriptedServer(calling(*[("read_file", {"path": "."})] * 20)) as provider:
        done = cli("run", "--model", "m", "--base-url", provider.base_url, "--max-tokens", "3000", "-o", "run")
    assert record_of(tmp_path / "run")["stop"] == "budget_spent" and "--max-tokens" in done.stderr
    assert len(provider.requests) < 5
