"""Full disks, read-only places, signals between the stages, and agents that leave a mess."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from slideproof.base import errors, files, programs
from slideproof.base.errors import InputError, SetupError
from slideproof.base.files import cache_lock
from slideproof.harness import RunOptions, folder, records, run, run_agent
from slideproof.harness.trials import Attempt
from slideproof.harness.trials.worker import LostError, Worker, in_own_process
from slideproof.validators.kept import kept_files
from slideproof.validators.seal import check_seal
from support.runs import calling, fake_kimi, scripted_run

DEEP = "import os\nfor _ in range(1500): os.mkdir('dd'); os.chdir('dd')\nopen('f', 'w')"


def _free_space(monkeypatch, free):
    usage = shutil.disk_usage("/")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=free()))


def _fail_once(monkeypatch, module, name, error):
    real = getattr(module, name)

    def fail(*_, **__):
        monkeypatch.setattr(module, name, real)
        raise error

    monkeypatch.setattr(module, name, fail)


def test_a_full_disk_is_refused_before_a_folder_is_made(tmp_path, monkeypatch):
    _free_space(monkeypatch, lambda: 2**20)
    with pytest.raises(InputError, match="MiB free"):
        run_agent(RunOptions(output=tmp_path / "run"))
    assert not (tmp_path / "run").exists()


def test_a_disk_that_fills_is_not_held_against_the_agent(tmp_path, monkeypatch):
    model = calling()
    _free_space(monkeypatch, lambda: 2**20 if model.requests else 2**40)
    record = scripted_run(tmp_path / "run", model).record
    assert (record.stop, record.cause, check_seal(tmp_path / "run").state) == ("disk_full", "harness", "intact")
    assert not Attempt("job", 1, stop=record.stop).was_a_try


def test_a_trial_that_cannot_write_stops_the_campaign_and_is_not_lost(tmp_path):
    with pytest.raises(FileNotFoundError):
        in_own_process(os.mkdir, tmp_path / "no/such/parent")


def test_a_worker_serves_many_calls_and_a_crash_costs_one():
    with closing(Worker()) as worker:
        first = worker.call(os.getpid)
        assert worker.call(os.getpid) == first != os.getpid()
        with pytest.raises(LostError, match="code 1. ValueError"):
            worker.call(int, "x")
        assert worker.call(os.getpid) != first


def test_an_interrupt_before_the_agent_starts_leaves_nothing_in_the_way(tmp_path, monkeypatch):
    _fail_once(monkeypatch, records, "_receipt", KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        scripted_run(tmp_path / "run", calling())
    assert not (tmp_path / "run").exists()


def test_a_paper_that_the_planner_cannot_use_leaves_no_run(cli, tmp_path):
    (tmp_path / "note.md").write_text("# Bees\n\n## Results\n\nto do\n")
    (tmp_path / "run").mkdir()
    done = cli("run", "--paper", "note.md", "-o", "run")
    assert done.returncode == 2 and "note.md" in done.stderr and not list((tmp_path / "run").iterdir())


def test_an_interrupt_after_the_agent_has_ended_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "keep_own_record", lambda *_: signal.raise_signal(signal.SIGINT))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    assert scripted_run(tmp_path / "run", calling()).record.stop == "completed"
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    assert check_seal(tmp_path / "run").state == "intact"


def test_a_run_that_could_not_be_sealed_says_how_to_seal_it(tmp_path, monkeypatch, cli):
    _fail_once(monkeypatch, run, "finish_run", OSError(28, "No space left on device"))
    with pytest.raises(OSError) as failure:
        scripted_run(tmp_path / "my run", calling())
    cli(*shlex.split(failure.value.__notes__[0].partition("slideproof")[2]))
    assert check_seal(tmp_path / "my run").late


def test_nothing_is_written_into_a_sealed_run(tmp_path, cli):
    scripted_run(tmp_path / "run", calling())
    for done in (
        cli("run", "-o", "new", "--deck", "new/talk.pptx"),
        cli("run", "--deck", "run/talk.pptx"),
        cli("replay", ".", cwd=tmp_path / "run"),
    ):
        assert done.returncode == 2 and "seal" in done.stderr
    assert check_seal(tmp_path / "run").state == "intact"


def test_a_deck_that_cannot_be_written_is_refused_before_the_run(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="not a folder that you can write to"):
        run_agent(RunOptions(output=tmp_path / "run", deck=tmp_path / "file/talk.pptx"))
    assert not (tmp_path / "run").exists()


def test_a_deck_that_appears_during_the_run_is_not_overwritten(tmp_path):
    mine = tmp_path / "talk.pptx"
    result = run_agent(RunOptions(output=tmp_path / "run", deck=mine, report=False), lambda _: mine.write_text("mine"))
    assert mine.read_text() == "mine" and zipfile.is_zipfile(result.deck)


def test_deep_folders_and_odd_names_are_sealed(cli, tmp_path):
    names = r"""printf 1 > "$(printf 'a\377')"; printf 2 > "$(printf 'e\314\201')"; printf 3 > é"""
    deep = f"python -c {shlex.quote(DEEP)}"
    body = f"{names}; mkdir shut; printf 4 > shut/f; chmod 0 shut/f shut; {deep}; cd; {deep}"
    cli("run", "--runtime", "kimi", "--rehearse", "-o", "run", env=fake_kimi(tmp_path / "bin", body))
    kept = kept_files(tmp_path / "run/workspace")
    assert {path.read_text() for name, path in kept.items() if name != "sample.pdf"} == set("1234")
    assert "".join(kept).encode() and check_seal(tmp_path / "run").state == "intact"


def test_a_workspace_replaced_by_a_link_leaves_its_target_alone(tmp_path):
    (tmp_path / "mine/empty").mkdir(parents=True)
    (tmp_path / "workspace").symlink_to("mine")
    folder.tidy_workspace(tmp_path / "workspace")
    assert (tmp_path / "mine/empty").exists() and not (tmp_path / "workspace").exists()


def test_the_scratch_of_a_killed_run_is_removed_and_a_live_one_is_not():
    dies = f"import os, {files.__name__} as f\nwith f.scratch_folder() as s: (s / 'a').touch(); print(s); os._exit(0)"
    with files.scratch_folder() as live:
        (live / "a").touch()
        left = Path(subprocess.check_output([sys.executable, "-uc", dies], text=True).strip())
        with files.scratch_folder():
            assert (live / "a").exists() and not left.exists()


def test_bad_usage_gives_one_json_document(cli):
    done = cli("run", "--slides", "many", "--json")
    assert done.returncode == 2 and "--slides" in json.loads(done.stdout)["error"]


def test_a_cache_that_cannot_be_written_names_the_way_out(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SetupError, match="SLIDEPROOF_CACHE"), cache_lock(tmp_path / "file/a.lock"):
        pass


def test_a_failed_setup_leaves_nothing_behind(tmp_path, monkeypatch):
    (tmp_path / "npm").write_text("#!/bin/sh\necho no registry >&2; exit 1")
    (tmp_path / "npm").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("SLIDEPROOF_CACHE", str(tmp_path / "cache"))
    with pytest.raises(SetupError, match="no registry"):
        programs.install("kimi")
    assert not [path for path in programs.programs_dir().iterdir() if path.is_dir()]


def test_the_commands_that_errors_name_work_in_this_environment(tmp_path, monkeypatch):
    (tmp_path / "uv").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setitem(sys.modules, "pip", None)
    named = shlex.split(str(errors.missing_extra("cluster", "it")).partition("Run: ")[2])
    assert named == ["uv", "pip", "install", "--python", sys.executable, "distributed>=2025.1"]
    assert shutil.which(shlex.split(errors.setup_command("kimi"))[0])


def test_a_matrix_with_a_missing_key_stops_before_its_first_run(cli, tmp_path):
    (tmp_path / "m.toml").write_text('models = ["rehearsal", "gpt-5.1"]')
    done = cli("trials", "m.toml", "-o", "out")
    assert done.returncode == 2 and "OPENAI_API_KEY" in done.stderr and not (tmp_path / "out").exists()


def test_a_paper_with_no_figure_is_told_so_and_gets_its_deck(cli, tmp_path):
    sections = {
        "Introduction": "Honey bees navigate long routes between the hive and flowers each day.",
        "Method": "We tagged 120 bees and deprived half of them of sleep for one night.",
        "Results": "Rested bees returned in 82% of trials, against 58% for deprived bees.",
        "Conclusion": "Sleep supports the memory of routes in honey bees.",
    }
    text = "".join(f"## {name}\n\n{sentence}\n\n" for name, sentence in sections.items())
    (tmp_path / "note.md").write_text(f"# Sleep in bees\n\n{text}")
    done = cli("run", "--paper", "note.md", "--deck", "talk.pptx")
    assert "0 were found in the paper" in done.stderr and zipfile.is_zipfile(tmp_path / "talk.pptx")
