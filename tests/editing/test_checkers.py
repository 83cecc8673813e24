"""Any right way passes, near misses fail, and damage is called corrupt."""

import io
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pptx import Presentation
from pptx.util import Pt
from slideproof.experiments.editing.checks import check, read_snapshot
from slideproof.experiments.editing.checks.charts import show_number
from slideproof.experiments.editing.kinds import KINDS
from support import near_misses
from support.near_misses import edited, packed, parts_of, saved
from support.pptx_solutions import Solutions, solve_with_pptx


@pytest.mark.parametrize("kind", KINDS)
def test_a_solution_in_python_pptx_passes(kind, task_of):
    task = task_of(kind)
    assert task.check(solve_with_pptx(task)).problems == ()


def test_saving_again_is_no_change(tasks):
    for deck in {task.original for task in tasks}:
        assert check(saved(Presentation(io.BytesIO(deck.data))), deck.snapshot).passed


def test_a_picture_may_be_packed_anew(task_of):
    task = task_of("add_picture")
    Image.open(io.BytesIO(task.files["photo.png"])).save(loose := io.BytesIO(), "PNG", compress_level=0)
    assert task.check(solve_with_pptx(replace(task, files=task.files | {"photo.png": loose.getvalue()}))).passed


def test_formatting_counts_wherever_it_is_written(task_of):
    task = task_of("resize_titles")
    solution = Solutions(task.instruction, task.files)
    for slide in solution.all:
        slide.shapes.title.text_frame.paragraphs[0].font.size = Pt(solution.numbers[0])
    assert task.check(saved(solution.deck)).problems == ()


@pytest.mark.parametrize(
    ("spoil", "kinds", "complaint"),
    [
        (
            near_misses.wrong_slide,
            "retitle set_notes hide_slide copy_slide delete_slide add_slide import_slide",
            "slide",
        ),
        (near_misses.lost_formatting, "replace_text edit_cell add_table_rows edit_in_group", "size|bold|italic"),
        (near_misses.stale_workbook, "update_chart_value rename_chart_series new_chart copy_and_update", "stale"),
        (near_misses.half_done, "merge_decks add_total_row strip_notes change_footer split_slide", "should"),
        (near_misses.stray_move, "retitle second_value_axis", "picture box y"),
        (near_misses.lost_animations, "delete_animated_shape align_shapes", "animations"),
    ],
)
def test_near_misses_fail_for_the_right_reason(spoil, kinds, complaint, task_of):
    for task in map(task_of, kinds.split()):
        outcome = task.check(spoil(task, edited(task, task.ops)))
        assert not outcome.corrupt and re.search(complaint, " ".join(outcome.problems)), task.id


@pytest.mark.parametrize(
    ("part", "old", "new", "complaint"),
    [
        ("slideLayout2.xml", rb'<p:ph idx="1"/>', rb'<p:ph idx="1" sz="half"/>', "layout"),
        ("theme1.xml", rb'(<a:accent6><a:srgbClr val=")\w+', rb"\g<1>123456", "theme"),
        ("notesSlides/", rb"</a:t>", rb"x</a:t>", "note 1"),
        ("slides/_rels", rb"example.com/handbook", rb"example.com/other", "link"),
        ("slides/slide", rb' show="0"', b"", "hidden"),
        ("charts/chart", rb'<c:legendPos val="b"/>', rb'<c:legendPos val="t"/>', "legend"),
    ],
)
def test_a_change_elsewhere_fails(part, old, new, complaint, task_of):
    task = task_of("set_properties")
    outcome = task.check(spoiled(edited(task, task.ops), part, old, new))
    assert not outcome.corrupt and complaint in " ".join(outcome.problems)


@pytest.mark.parametrize(
    ("part", "old", "new", "complaint"),
    [
        ("slides/slide", rb"</p:sld>", b"", "cannot be read"),
        ("slides/slide", rb'<a:off x="(\d+)"', rb'<a:off x="\1.5"', "whole number"),
        ("slides/slide", rb'r:embed="\w+"', rb'r:embed="rId99"', "no relationship"),
        ("slides/slide", rb'<p:cNvPr id="3"', rb'<p:cNvPr id="2"', "same id"),
        ("slides/slide", rb'spid="\d+"', rb'spid="77"', "animation aims"),
        ("slides/slide", rb"<a:tc>((?!<a:tc>).)*</a:tc></a:tr>", rb"</a:tr>", "one cell for each"),
        ("slides/slide", rb'rowSpan="2"', rb'rowSpan="3"', "merged cells"),
        ("slides/slide", rb"(<a:rPr[^>]*/>)(<a:t>\w+</a:t>)", rb"\2\1", "out of order"),
        (
            "slides/slide",
            rb'"rect"><a:avLst/>',
            rb'"rect"><a:avLst><a:gd name="adj" fmla="val 1"/></a:avLst>',
            "adjust",
        ),
        ("slides/_rels", rb"media/image\d", rb"media/gone", "missing image"),
        ("slides/_rels", rb"charts/chart\d+", rb"charts/chart1", "share one chart|missing chart"),
        ("charts/chart", rb"(</c:formatCode>.*?<c:v>)\d+", rb"\1None", "not a number"),
        ("charts/chart", rb"<c:cat>", rb'<c:dLbls><c:dLblPos val="outEnd"/></c:dLbls><c:cat>', "position"),
        ("presentation.xml", rb'<p:sldId id="257"', rb'<p:sldId id="256"', "listed twice"),
    ],
)
def test_damage_is_corrupt(part, old, new, complaint, task_of):
    task = task_of("set_properties")
    outcome = task.check(spoiled(edited(task, task.ops), part, old, new))
    assert outcome.corrupt and not outcome.passed and re.search(complaint, " ".join(outcome.problems))


def test_what_is_no_deck_is_corrupt(task_of):
    task = task_of("retitle")
    assert all(task.check(data).corrupt for data in (b"", b"words", task.original.data[:-99], packed({"a": "b"})))


def test_a_fault_that_the_deck_came_with_is_not_held_against_a_result(task_of):
    worn = spoiled(task_of("retitle").original.data, "slides/slide", rb'spid="\d+"', rb'spid="77"')
    assert check(worn, read_snapshot(worn), ["an animation aims at a missing shape"]).passed


def test_percentages_that_powerpoint_would_not_draw_fail(task_of):
    task = task_of("percent_labels")
    solution = Solutions(task.instruction, task.files)
    solution.chart.plots[0].has_data_labels = True
    solution.chart.plots[0].data_labels.show_value = False
    solution.chart.plots[0].data_labels.show_percentage = True
    assert "label 1: is ''" in task.check(saved(solution.deck)).problems[0]


@pytest.mark.parametrize(
    ("number", "code", "shown"),
    [(0.425, "0%", "43%"), (42, '0"%"', "42%"), (1234.5, '"$"#,##0.00', "$1,234.50"), (7, "General", "7")],
)
def test_number_formats(number, code, shown):
    assert show_number(number, code) == shown


@given(st.floats(allow_nan=False, allow_infinity=False), st.text('0#.,%"\\;[]_*$x', max_size=8))
def test_any_number_shows_in_any_format(number, code):
    assert re.search(r"\d", show_number(number, code))


def spoiled(deck, part, old, new):
    parts = parts_of(deck)
    changed = {name: re.sub(old, new, data, count=1, flags=re.S) for name, data in parts.items() if part in name}
    assert parts | changed != parts
    return packed(parts | changed)
