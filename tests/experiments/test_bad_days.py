"""Review, forge and the editing benchmark: full disks, signals, two at once, and their size limits."""

import errno
import json
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from PIL import Image
from slideproof.base.errors import InputError
from slideproof.base.files import held
from slideproof.documents.paper import SAMPLE_PAPER
from slideproof.documents.slidev.project import MAX_SOURCE_BYTES, read_project
from slideproof.experiments.editing import Selection, export_tasks, make_tasks, run_arms, suite
from slideproof.experiments.editing.decks import make_deck
from slideproof.experiments.forge import Materials, export_style, forge_skill
from slideproof.experiments.forge.serving.episode import Arena
from slideproof.experiments.forge.workshop import Workshop
from slideproof.experiments.review import ReviewSettings, Rules, run_review
from slideproof.harness.models import Hang, ScriptedServer
from slideproof.harness.options import ModelOptions, RunOptions
from slideproof.validators.audit import audit

ONE_TASK = Selection(sample=1)
CAMPAIGNS = {
    "review": lambda out: run_review(ReviewSettings(None, "pptx", "dual", 1, 1, Rules(2, 4), dry_run=True), out),
    "forge": lambda out: forge_skill(output=out),
    "editbench": lambda out: run_arms(RunOptions(model=ModelOptions(rehearse=True), output=out), ONE_TASK),
}
COPIES = {"init": export_style, "export": lambda out: export_tasks(out, ONE_TASK)}
COMMANDS = {
    "review": ["review", "--format", "pptx", "--paper", SAMPLE_PAPER],
    "forge": ["forge", "--jobs", "1"],
    "editbench": ["editbench", "--sample", "1", "--jobs", "1"],
}


def fill_disk_at(monkeypatch, is_last):
    """The write of the first file that `is_last`, and every later one, fails."""
    real, full = Path.replace, []

    def replace(path, target):
        if full or is_last(target):
            full.append(target)
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(path, target)

    monkeypatch.setattr(Path, "replace", replace)


def end(child, sign):
    """Its exit code and last words. Nothing that it started may outlive it."""
    family = psutil.Process(child.pid).children(recursive=True)
    child.send_signal(sign)
    said = child.communicate(timeout=60)[1]
    for member in psutil.wait_procs(family, 10)[1]:
        with suppress(psutil.NoSuchProcess):
            assert member.status() == psutil.STATUS_ZOMBIE, member
    assert "Traceback" not in said, said
    return child.returncode, said


def start(folder, *args):
    command = [sys.executable, "-m", "slideproof.cli", *map(str, args)]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


@pytest.fixture
def silent_model():
    """A model that never answers, and an event that is set once it is asked."""
    asked = threading.Event()
    with ScriptedServer(lambda _: asked.set() or Hang()) as server:
        yield ["--model", "m", "--base-url", server.base_url], asked


@pytest.mark.parametrize("name", [*CAMPAIGNS, "serve"])
def test_a_place_with_no_room_is_refused_before_any_work(name, tmp_path, monkeypatch):
    begin = CAMPAIGNS.get(name, lambda out: Arena(Workshop(Materials()), out))
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="not a folder that you can write to"):
        begin(tmp_path / "file/out")
    usage = shutil.disk_usage("/")._replace(free=2**20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(InputError, match="MiB free"):
        begin(tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", [*CAMPAIGNS, *COPIES])
def test_a_second_command_keeps_out_of_a_folder(name, tmp_path):
    with held(tmp_path), pytest.raises(InputError, match="still working"):
        (CAMPAIGNS | COPIES)[name](tmp_path)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_that_fills_the_disk_can_be_made_again(name, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        fill_disk_at(patch, lambda path: path.name == "tasks.json")
        COPIES[name](tmp_path)
    COPIES[name](tmp_path)
    assert (tmp_path / "tasks.json").is_file()


def test_a_review_that_fills_the_disk_keeps_its_rounds_and_fails_the_audit(tmp_path, monkeypatch):
    fill_disk_at(monkeypatch, lambda path: path.name == "deck.pptx" and any(tmp_path.glob("*_review.json")))
    with pytest.raises(OSError, match="No space"):
        CAMPAIGNS["review"](tmp_path)
    assert json.loads((tmp_path / "dual_round1_review.json").read_text())["overall_score"] > 0
    assert [result.ok for result in audit([tmp_path])] == [False]


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("name", COMMANDS)
def test_a_campaign_that_is_cut_short_is_never_taken_for_a_finished_one(name, sign, silent_model, need, tmp_path):
    need("bwrap")
    flags, asked = silent_model
    child = start(tmp_path, *COMMANDS[name], *flags, "-o", "out")
    assert asked.wait(120)
    code, said = end(child, sign)
    assert code == (130 if sign == signal.SIGINT else -9)
    if (name, sign) == ("review", signal.SIGINT):
        assert json.loads((tmp_path / "out/manifest.json").read_text())["status"] == "interrupted"
    else:
        assert [problem.rule for problem in audit([tmp_path / "out"], jobs=1)[0].problems] == ["unsealed"]
        assert sign == signal.SIGKILL or "again to go on" in said


def test_the_server_stops_at_ctrl_c_in_the_middle_of_a_step(silent_model, need, tmp_path):
    need("bwrap")
    pytest.importorskip("openenv")
    from websockets.sync.client import connect

    flags, asked = silent_model
    child = start(tmp_path, "forge", "serve", "--port", "0", "--json", *flags)
    with connect(json.loads(child.stdout.readline())["url"].replace("http", "ws") + "/ws") as socket:
        socket.send(json.dumps({"type": "reset", "data": {}}))
        assert asked.wait(120)
        assert end(child, signal.SIGINT)[0] == 0
    assert [result.ok for result in audit([tmp_path / "runs"], jobs=1)] == [True]


def test_the_forges_limits(tmp_path):
    style, pictures = export_style(tmp_path / "style"), [tmp_path / f"{number}.png" for number in range(7)]
    for path in pictures:
        Image.new("RGB", (8, 8)).save(path)
    with pytest.raises(InputError, match="7 reference images, and the limit is 6"):
        Workshop(Materials(references=pictures))
    with pictures[0].open("ab") as file:
        file.truncate(33 * 2**20)
    with pytest.raises(InputError, match="limit of 32 MiB"):
        Workshop(Materials(references=pictures[:1]))
    (style / "skill/EXAMPLES.md").write_text("x" * (2**15 + 1))
    with pytest.raises(InputError, match="limit of 32 KiB"):
        Workshop(Materials(style / "skill"))


@pytest.mark.parametrize("past", [{"max_rounds": 51}, {"repeats": 101}, {"rules": Rules(2, 101)}])
def test_the_reviews_limits(past):
    with pytest.raises(InputError, match=r"must be from \d to (50|100), not"):
        ReviewSettings(**past)


def test_a_slidev_source_past_its_limit_is_refused(tmp_path):
    (tmp_path / "slides.md").write_text("#" * (MAX_SOURCE_BYTES + 1))
    with pytest.raises(InputError, match="limit of 4 MiB"):
        read_project(tmp_path / "slides.md")


def test_own_decks_past_the_limits_are_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(suite, "MAX_OWN_SLIDES", 10)
    (tmp_path / "long.pptx").write_bytes(make_deck("long"))
    with (tmp_path / "heavy.pptx").open("wb") as file:
        file.truncate(257 * 2**20)
    with pytest.raises(InputError, match=r"no \.pptx file that can be used"):
        make_tasks(Selection(decks=tmp_path), (warnings := []).append)
    assert "limit of 256 MiB" in warnings[0] and "1 to 10 slides" in warnings[1]
