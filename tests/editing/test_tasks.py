"""The tasks, and the proof that the tools can do them."""

import re
import statistics
import subprocess
import sys
from pathlib import Path

import pytest
from slideproof.base.errors import InputError
from slideproof.documents.deck.tools import TOOLS
from slideproof.experiments import editing
from slideproof.experiments.editing import Selection, make_tasks, solve
from slideproof.experiments.editing.solvers import reference_calls
from support.near_misses import parts_of


def test_there_are_enough_tasks_and_the_hard_ones(tasks):
    kinds = {task.kind for task in tasks}
    assert len({task.id for task in tasks}) == len(tasks) >= 200 and len(kinds) >= 40
    hard = {
        "copy_slide",
        "add_table_rows",
        "second_value_axis",
        "replace_text",
        "chart_from_template",
        "percent_labels",
    }
    assert hard <= kinds
    assert any("other.pptx" in task.files for task in tasks)


def test_the_decks_are_sound_and_as_untidy_as_real_ones(tasks):
    for deck in {task.original for task in tasks}:
        parts = parts_of(deck.data)
        markup = b"".join(data for name, data in parts.items() if name.startswith("ppt/slides/"))
        assert all(mark in markup for mark in (b"<p:grpSp>", b"rowSpan", b"<p:timing", b"<p:ph ", b"notesSlide"))
        assert re.search(rb"\w</a:t></a:r><a:r><a:rPr[^>]*/><a:t>\w", markup)
        assert any(name.endswith(".xlsx") for name in parts)
        assert deck.faults == []


def test_the_tools_solve_every_task_in_two_calls(tasks):
    scores = solve(tasks, "reference")
    assert [score for score in scores.results if not score.passed] == []
    assert statistics.median(score.calls for score in scores.results) <= 2


def test_doing_nothing_passes_none(tasks):
    totals = solve(tasks, "noop").as_json()
    assert (totals["passed"], totals["corrupt"]) == (0, 0)


def test_a_reference_uses_only_ids_that_its_reads_show(tasks, tmp_path):
    for task in (task for task in tasks if task.id.endswith("-1")):
        for name, data in task.files.items():
            (tmp_path / name).write_bytes(data)
        *reads, _ = reference_calls(task)
        shown = "".join(TOOLS[name].call(tmp_path, arguments).text for name, arguments in reads)
        used = re.findall(r"\d+", " ".join(re.findall(r"'ids?': (\d+|\[.*?])", repr(task.ops))))
        assert set(used) <= set(re.findall(r'"id":(\d+)', shown)), task.id


def test_a_seed_gives_the_same_tasks_whatever_else_is_selected(tasks):
    sample, known = make_tasks(Selection(sample=9)), {task.id: task for task in tasks}
    assert len({task.kind for task in sample}) == 9
    assert all((one.instruction, one.files) == (known[one.id].instruction, known[one.id].files) for one in sample)
    other = make_tasks(Selection(seed=7, sample=12))
    assert all(task.files != known[task.id].files for task in other)
    assert solve(other, "reference").passed == 12


def test_an_unknown_kind_is_refused():
    with pytest.raises(InputError, match="no kind of task 'retitel'.*retitle"):
        make_tasks(Selection(kinds=("retitel",)))


def test_the_checkers_load_none_of_the_code_that_they_test():
    program = "import sys, slideproof.experiments.editing.suite; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert "editing.checks.outcome" in loaded and "slideproof.documents" not in loaded
    assert not any("documents" in path.read_text() for path in Path(editing.__file__).with_name("checks").glob("*.py"))


def test_tasks_from_real_decks(corpus):
    tasks = make_tasks(Selection(decks=corpus / "decks", kinds=("retitle", "copy_slide", "update_chart_value")))
    assert len(tasks) > 40
    assert [score for score in solve(tasks, "reference").results if not score.passed] == []
