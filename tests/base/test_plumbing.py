import os

import pytest
from slideproof.base import stats
from slideproof.base.errors import InputError
from slideproof.base.files import inside, read_json, read_text, write_atomic
from slideproof.base.plots import interval_plot, xy_plot
from slideproof.base.process import run
from support.runs import eventually, sleepers


def test_a_timeout_kills_the_tree_and_keeps_the_output():
    done = run(["sh", "-c", "echo so far; (setsid sleep 9101 &); sleep 9101"], env={"PATH": os.defpath}, timeout=1)
    assert (done.timed_out, done.text) == (True, "so far\n")
    eventually(lambda: not sleepers(9101), 5)


def test_a_sibling_with_a_longer_name_is_outside(tmp_path):
    (tmp_path / "skill").mkdir()
    (tmp_path / "skill/link").symlink_to(tmp_path)
    for path in ("../skill-two/file", "link/file", "/etc"):
        with pytest.raises(InputError, match="outside"):
            inside(tmp_path / "skill", path)


def test_files_as_windows_saves_them_and_past_the_limit(tmp_path):
    (tmp_path / "a").write_bytes('\ufeff["é",\r\n1]'.encode())
    assert (read_text(tmp_path / "a"), read_json(tmp_path / "a")) == ('["é",\n1]', ["é", 1])
    with pytest.raises(InputError, match="larger than the limit"):
        read_text(tmp_path / "a", limit=4)


def test_an_atomic_write_keeps_the_mode_and_the_link(tmp_path):
    (tmp_path / "file").touch(0o600)
    (tmp_path / "link").symlink_to("file")
    write_atomic(tmp_path / "link", "new")
    assert ((tmp_path / "file").read_text(), (tmp_path / "file").stat().st_mode & 0o777) == ("new", 0o600)


def test_intervals_match_worked_values():
    assert stats.rate(8, 10) == pytest.approx((0.8, 0.4902, 0.9433), abs=1e-4)
    assert stats.mean(range(1, 11)) == pytest.approx((5.5, 3.334, 7.666), abs=5e-3)
    assert stats.pass_at_k(1, 4, 2) == 0.5
    assert stats.paired_lift([(True, False)] * 20).low > 0.5 > 0 > stats.paired_lift([(True, True)] * 20).low


def test_a_plot_escapes_its_labels():
    for plot in (xy_plot({"<b>": [(1, 2)]}, "<b>", "<b>"), interval_plot({"<b>": stats.rate(1, 2)}, '"><b>')):
        assert "<b>" not in plot and "&lt;b&gt;" in plot


def test_reading_a_small_file_does_not_reserve_its_limit(tmp_path):
    (tmp_path / "small").write_text("text")
    assert read_text(tmp_path / "small", limit=2**50) == "text"
