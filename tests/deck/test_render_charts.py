import io
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from slideproof.documents.deck import apply_edits, new_deck, render_deck
from slideproof.documents.deck.deck import Deck
from slideproof.documents.deck.render.charts import Undrawable, chart_shapes
from slideproof.documents.deck.render.charts.numbers import formatted, round_scale
from slideproof.documents.deck.xml import A, C, insert, new, remove

BLANK = new_deck().to_bytes()
RED, BLUE = (255, 0, 0), (0, 0, 255)
TWO = [{"name": "Old", "values": [1, 2], "color": "#FF0000"}, {"name": "New", "values": [3, 6], "color": "#0000FF"}]


@pytest.fixture(autouse=True)
def no_office_and_no_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SLIDEPROOF_CACHE", str(tmp_path))
    monkeypatch.setenv("SLIDEPROOF_SOFFICE", "not-installed")


def with_chart(**chart):
    chart = {"categories": ["A", "B"], "series": TWO, "legend": "none", **chart}
    apply_edits(deck := Deck(BLANK), [{"op": "add_slide", "shapes": [{"box": [0, 0, 960, 540], "chart": chart}]}])
    return deck


def space_of(deck):
    return deck.package.xml(deck.slide(1).shapes()[-1].part)


def words(deck):
    shapes = chart_shapes(space_of(deck), deck.slide(1).design.theme, 960 + 540j)
    return [text.text for shape in shapes for text in shape.iter(A + "t")]


def areas(deck):
    """How many pixels each colour has."""
    (slide,) = render_deck(deck, width=960)
    assert (slide.renderer, slide.warning) == ("embedded", None)
    return {color: count for count, color in Image.open(io.BytesIO(slide.png)).convert("RGB").getcolors(2**20)}


@pytest.mark.parametrize("kind", ["column", "bar", "area"])
@pytest.mark.parametrize("stacking", ["stacked", "percent"])
def test_stacked_marks_cover_areas_in_proportion_to_their_values(kind, stacking):
    found = areas(with_chart(type=kind, stacking=stacking))
    assert found[BLUE] / found[RED] == pytest.approx(3, rel=0.03)


def test_columns_stand_on_their_axis_minimum_and_a_second_axis_has_its_own_scale():
    found = areas(with_chart(y_axis={"min": 0.5}))
    assert found[BLUE] / found[RED] == pytest.approx(8 / 2, rel=0.03)
    series = [{**TWO[0], "values": [1, 0]}, {**TWO[1], "values": [0, 500], "axis": 2}]
    found = areas(with_chart(series=series, y_axis={"max": 2}, y2_axis={"max": 2000}))
    assert found[BLUE] / found[RED] == pytest.approx(0.5, rel=0.03)


@pytest.mark.parametrize("kind", ["pie", "doughnut"])
def test_slices_are_in_proportion_and_labelled_with_their_shares(kind):
    series = [{"name": "Mix", "values": [1, 4], "point_colors": ["#FF0000", "#0000FF"]}]
    found = areas(with_chart(type=kind, series=series))
    assert found[BLUE] / found[RED] == pytest.approx(4, rel=0.03)
    assert words(with_chart(type=kind, series=series, labels={"show": ["percent"]})) == ["20%", "80%"]


def test_a_line_runs_through_its_values_and_breaks_at_a_gap():
    series = [{**TWO[0], "values": [5, 5, None, 5, 5], "markers": False}]
    deck = with_chart(type="line", categories=list("abcde"), series=series, y_axis={"min": 0, "max": 10})
    image = Image.open(io.BytesIO(render_deck(deck, width=960)[0].png)).convert("RGB")
    rows = {x: [y for y in range(540) if image.getpixel((x, y)) == RED] for x in (200, 490, 780)}
    assert rows[200] == rows[780] and abs(rows[200][0] - 260) < 8 and not rows[490]


def test_titles_legend_axes_and_labels_have_their_words():
    axis = {"title": "Euros", "format": '0.0"m"', "max": 8, "step": 4}
    found = words(with_chart(title="Sales", legend="top", y_axis=axis, labels={"format": "0.00"}))
    expected = "Sales Old New Euros A B 0.0m 4.0m 8.0m 1.00 2.00 3.00 6.00"
    assert sorted(found) == sorted(expected.split())
    assert words(with_chart(stacking="percent", labels={"show": ["percent"]}))[-4:] == ["25%", "25%", "75%", "75%"]


def test_a_charts_text_gets_the_glyphs_of_other_scripts():
    first, second = (render_deck(with_chart(title=title))[0] for title in "注意")
    assert first.png != second.png and not first.missing


@pytest.mark.parametrize(
    "chart", [{"type": "radar"}, {"y_axis": {"format": "yyyy"}}, {"type": "line", "y_axis": {"max": 4}}, "trendline"]
)
def test_what_is_not_known_is_never_left_out_in_silence(chart):
    deck = with_chart(**({} if chart == "trendline" else chart))
    if chart == "trendline":
        insert(next(space_of(deck).iter(C + "ser")), new("c:trendline", new("c:trendlineType", val="linear")))
    assert render_deck(deck, width=200)[0].missing == ("chart",)


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (1234.5, "#,##0", "1,235"),
        (0.125, "0%", "13%"),
        (-1234.5, "$#,##0.00_);($#,##0.00)", "($1,234.50)"),
        (-2, "0.0", "-2.0"),
        (-0.001, "0.0", "0.0"),
        (0, '0;-0;"nil"', "nil"),
        (0, "0;-0;;", ""),
        (2500000, '0.0,,"M"', "2.5M"),
        (0.5, "#.##", ".5"),
        (12, "#,##0\\ [$€-407]", "12 €"),
        (12345, "0.00E+00", "1.23E+04"),
        (0.1 + 0.2, "General", "0.3"),
        (12345678901, "General", "12345678901"),
    ],
)
def test_numbers_are_formatted_as_excel_does(value, code, text):
    assert formatted(value, code) == text


@pytest.mark.parametrize(
    ("least", "most", "scale"),
    [(1.8, 5, (0, 6, 1)), (25.8, 28.4, (24.5, 29, 0.5)), (-3, 9, (-4, 10, 2)), (-90, -10, (-100, 0, 10))],
)
def test_an_axis_ends_where_office_ends_it(least, most, scale):
    assert round_scale(least, most, (None, None, None), 20) == pytest.approx(scale)


NUMBERS = st.one_of(st.none(), st.integers(-9, 9), st.floats(-1e200, 1e200), st.floats(0, 1e-300))
AXES = st.fixed_dictionaries(
    {},
    optional={
        "min": st.floats(-9, 0),
        "max": st.floats(1e-9, 1e30),
        "log": st.booleans(),
        "format": st.text('0#,.%;"E+', max_size=6),
    },
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    kind=st.sampled_from(["column", "bar", "line", "area", "pie", "doughnut", "scatter"]),
    rows=st.lists(st.lists(NUMBERS, min_size=2, max_size=2), min_size=1, max_size=8),
    axis=AXES,
    stacking=st.sampled_from(["none", "stacked", "percent"]),
    damage=st.lists(
        st.tuples(st.integers(0, 999), st.sampled_from([None, "", "0", "-1", "1", "1e17", "x"])), max_size=6
    ),
    size=st.complex_numbers(max_magnitude=2000).map(lambda size: complex(abs(size.real), abs(size.imag)))
    | st.just(600 + 400j),
)
def test_any_chart_is_drawn_or_refused(kind, rows, axis, stacking, damage, size):
    chart = {"series": [{"name": f"s{n}", "values": row} for n, row in enumerate(rows)], "labels": True}
    chart |= {} if kind in ("pie", "doughnut") else {"y_axis": axis}
    chart |= {} if kind in ("pie", "doughnut", "scatter") else {"stacking": stacking}
    deck = with_chart(type=kind, legend="right", **chart)
    elements = list(space_of(deck).iter(C + "*"))[3:]
    for place, value in damage:
        element = elements[place % len(elements)]
        remove([element]) if value is None else element.set("val", value)
    try:
        shapes = chart_shapes(space_of(deck), deck.slide(1).design.theme, size)
    except Undrawable:
        return
    assert all(math.isfinite(int(place.get("x"))) for shape in shapes for place in shape.iter(A + "off"))
