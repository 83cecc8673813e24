"""Each size limit refuses what is past it, and names itself."""

import io
import resource
from contextlib import closing

import pytest
from PIL import Image
from slideproof.base.errors import InputError
from slideproof.base.files import MAX_TEXT_BYTES
from slideproof.base.wire import ToolCall
from slideproof.harness import RunOptions, Task, papers, run_agent, skills, supervise
from slideproof.harness.agent import tools
from slideproof.harness.gateway import Gateway, relay
from slideproof.harness.models import Client, Message, ModelError, Raw, ScriptedServer, environment
from slideproof.harness.models.serving import LoopbackServer
from slideproof.harness.trials.matrix import read_matrix
from support.runs import calling, scripted_run


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)
    return path


@pytest.fixture
def file_limit():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    yield lambda size: resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_files_that_users_bring(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for read, name, limit in (
        (lambda _: environment(), ".env", MAX_TEXT_BYTES),
        (read_matrix, "matrix.toml", MAX_TEXT_BYTES),
        (lambda path: papers.get_paper(path, "0" * 64), "paper.pdf", papers.MAX_PAPER_BYTES),
        (lambda path: skills.skill_files(path.parent), "model.bin", skills.MAX_SKILL_BYTES),
    ):
        with pytest.raises(InputError, match=f"limit of {limit // 2**20} MiB"):
            read(sparse(tmp_path / name, limit + 1))


def test_what_a_tool_reads_and_prints(tmp_path):
    box = tools.Toolbox(tmp_path, [], ["read_file", "view_image", "run_python"])
    for tool, limit in (("read_file", tools.MAX_READ_BYTES), ("view_image", tools.MAX_IMAGE_BYTES)):
        with pytest.raises(InputError, match="larger than the limit"):
            box.call(ToolCall.of(tool, {"path": sparse(tmp_path / "large", limit + 1).name}))
    printed, _ = box.call(ToolCall.of("run_python", {"code": "print('first', 'x' * 10**6, 'last')"}))
    assert len(printed) < tools.MAX_PRINTED + 10 and printed.startswith("first") and printed.endswith("last")


def test_an_agent_that_prints_too_much(tmp_path, monkeypatch):
    monkeypatch.setattr(supervise, "MAX_OUTPUT_BYTES", 2000)
    record = scripted_run(tmp_path / "run", calling(*[("read_skill", {"name": "paper-deck"})] * 25)).record
    assert (record.stop, record.cause) == ("flooded", "agent")


def test_a_low_ulimit_is_refused_before_a_folder_is_made(tmp_path, file_limit):
    file_limit(2**23)
    with pytest.raises(InputError, match="ulimit -f"):
        run_agent(RunOptions(output=tmp_path / "run"))
    assert not (tmp_path / "run").exists()


def test_a_ulimit_that_is_reached_is_not_held_against_the_agent(tmp_path, file_limit):
    file_limit(2**25)
    model = calling(("run_python", {"code": "open('deck', 'wb').truncate(2**26)"}))
    record = scripted_run(tmp_path / "run", model, task=Task(tools=("run_python",))).record
    assert (record.stop, record.cause) == ("disk_full", "harness") and "ulimit -f" in record.message


def test_a_script_that_hangs_and_an_image_that_is_large(tmp_path, monkeypatch):
    monkeypatch.setattr(tools, "SCRIPT_SECONDS", 0.2)
    box = tools.Toolbox(tmp_path, [], ["view_image", "run_python"])
    with pytest.raises(InputError, match="timed out"):
        box.call(ToolCall.of("run_python", {"code": "import time; time.sleep(600)"}))
    Image.new("RGB", (4000, 100)).save(tmp_path / "wide.png")
    _, (shown,) = box.call(ToolCall.of("view_image", {"path": "wide.png"}))
    assert Image.open(io.BytesIO(shown)).size == (2000, 50)


def test_a_download_and_a_models_reply(tmp_path, monkeypatch):
    monkeypatch.setenv("SLIDEPROOF_CACHE", str(tmp_path))
    monkeypatch.setattr(papers, "MAX_PAPER_BYTES", 2**20)
    monkeypatch.setattr(relay, "MAX_FILE_BYTES", 2**20)
    large = b"%PDF-" + bytes(2**20)
    with (
        closing(LoopbackServer(lambda call: call.answer(200, large))) as site,
        pytest.raises(InputError, match="limit of 1 MiB"),
    ):
        papers.get_paper(f"http://127.0.0.1:{site.port}/paper.pdf")
    with (
        ScriptedServer(lambda _: Raw(large)) as provider,
        Gateway(provider.endpoint()) as gateway,
        Client(gateway.endpoint, retries=0) as client,
        pytest.raises(ModelError, match="limit of 1 MiB"),
    ):
        client.complete([Message("user", "Hi.")])
