"""One contract for all three runtimes, on the real programs."""

import json
import os

import pytest
from slideproof.base.files import PRODUCT_ROOT
from slideproof.harness import ModelOptions, RunOptions, run_agent
from slideproof.harness.models import ScriptedServer, Status
from slideproof.validators.exchanges import read_exchanges
from support.runs import calling, kept_bytes, record_of

KEY = "made-up-key-0123456789abcdef"
KEY_VARIABLES = {"builtin": "OPENAI_API_KEY", "kimi": "KIMI_API_KEY", "claude": "ANTHROPIC_API_KEY"}


@pytest.fixture(scope="module", params=["builtin", "kimi", "claude"])
def runtime(request, need):
    need("bwrap", *{request.param} - {"builtin"})
    return request.param


@pytest.fixture(scope="module")
def rehearsed(runtime, tmp_path_factory):
    output = tmp_path_factory.mktemp("runs") / "é run"
    return run_agent(RunOptions(runtime, output=output, model=ModelOptions(rehearse=True)))


def test_a_rehearsal_passes_but_is_never_official(rehearsed):
    assert rehearsed.verdict.passed, rehearsed.verdict.failures
    assert (rehearsed.verdict.standing, rehearsed.verdict.official_complete) == ("rehearsal", False)
    assert rehearsed.deck.is_file() and rehearsed.report.is_file()


def test_the_record_has_the_version_and_the_usage(rehearsed):
    record = rehearsed.record
    assert (record.stop, record.sandbox, record.network) == ("completed", "bubblewrap", "gateway")
    assert record.runtime_version == {"builtin": "2", "kimi": "2.11.1", "claude": "2.1.358"}[record.runtime]
    assert record.usage.requests >= 5 and record.usage.input_tokens > record.usage.output_tokens > 0
    assert (rehearsed.folder / "kimi_wire.jsonl").exists() == (record.runtime == "kimi")


def test_the_model_first_sees_one_skill_and_none_of_its_body(rehearsed):
    first = next(exchange.request for exchange in read_exchanges(rehearsed.folder) if exchange.kind == "model")
    description = json.loads((rehearsed.folder / "official_skill_receipt.json").read_text())["description"]
    assert description[:60] in first.text
    assert "inspect_paper.py" not in first.text
    assert not [name for name in ("write-goal", "update-config", "plugin-authoring") if name in first.text]


def test_the_evidence_holds_no_path_of_this_machine(rehearsed):
    kept = kept_bytes(rehearsed.folder)
    assert not [path for path in (PRODUCT_ROOT, rehearsed.folder, os.environ["HOME"]) if os.fsencode(path) in kept]


def test_a_key_alone_is_enough_and_reaches_only_the_provider(runtime, cli, tmp_path):
    with ScriptedServer(calling(), key=KEY) as provider:
        flags = ["--runtime", runtime, "--base-url", provider.base_url, "-o", "run", "--json"]
        done = cli("run", *flags, env={KEY_VARIABLES[runtime]: KEY, "OPENAI_MODEL": "small"})
    assert json.loads(done.stdout)["standing"] == "custom"
    assert record_of(tmp_path / "run")["stop"] == "completed"
    assert provider.requests[0].model.startswith({"builtin": "small", "kimi": "k3", "claude": "claude-sonnet"}[runtime])
    assert KEY.encode() not in kept_bytes(tmp_path / "run")


def test_a_refused_key_stops_before_a_run_is_made(runtime, cli, tmp_path):
    with ScriptedServer(calling(), key="another-key") as provider:
        flags = ["--runtime", runtime, "--model", "m-1", "--base-url", provider.base_url, "-o", "run"]
        done = cli("run", *flags, env={KEY_VARIABLES[runtime]: KEY})
    assert done.returncode == 2 and KEY_VARIABLES[runtime] in done.stderr and KEY not in done.stderr
    assert not (tmp_path / "run").exists()


def test_a_key_refused_later_ends_the_run_with_no_retry(runtime, cli, tmp_path):
    with ScriptedServer(lambda _: Status(401, f"bad key {KEY}"), key=KEY) as provider:
        flags = ["--runtime", runtime, "--model", "m-1", "--base-url", provider.base_url, "-o", "run"]
        done = cli("run", *flags, env={KEY_VARIABLES[runtime]: KEY})
    record = record_of(tmp_path / "run")
    assert (done.returncode, record["stop"], record["cause"], len(provider.requests)) == (
        1,
        "key_refused",
        "provider",
        1,
    )
    assert KEY not in done.stdout + done.stderr and KEY.encode() not in kept_bytes(tmp_path / "run")
    assert cli("audit", "run").returncode == 0


def test_a_missing_key_or_program_says_what_to_do(cli, tmp_path, need):
    need("kimi")
    done = cli("run", "--runtime", "kimi")
    assert done.returncode == 2 and "KIMI_API_KEY or MOONSHOT_API_KEY" in done.stderr
    bare = {"PATH": str(tmp_path), "SLIDEPROOF_CACHE": str(tmp_path / "cache")}
    for command in (["run", "--runtime", "claude"], ["doctor", "--runtime", "claude"]):
        done = cli(*command, env=bare)
        assert done.returncode and "slideproof setup claude" in done.stdout + done.stderr
    assert not (tmp_path / "runs").exists()


def test_a_login_is_handed_over_alone(cli, tmp_path, need):
    need("claude", "bwrap")
    (tmp_path / ".claude").mkdir()
    login = {"accessToken": "made-up-access-token", "refreshToken": "made-up-refresh-token"}
    (tmp_path / ".claude/.credentials.json").write_text(json.dumps({"claudeAiOauth": login}))
    model = calling(("Bash", {"command": "env | grep -c made-up-[rk]; grep -rl made-up-[r] ~ | wc -l"}))
    with ScriptedServer(model, key=login["accessToken"]) as provider:
        flags = ["--auth-source", "claude-login", "--base-url", provider.url, "-o", "run"]
        cli("run", "--runtime", "claude", *flags, env={"HOME": str(tmp_path), "ANTHROPIC_API_KEY": KEY})
    record = record_of(tmp_path / "run")
    assert (record["stop"], record["auth_source"], record["key_held_back"]) == ("completed", "claude-login", False)
    assert model.results[0].text.split() == ["0", "0"]
    assert b"made-up-access" not in kept_bytes(tmp_path / "run")
