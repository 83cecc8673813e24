import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from slideproof.base.errors import InputError
from slideproof.documents.outline import Slide, parse_outline, read_outline

GOOD = {"section": "method", "title": "It works", "bullets": ["Well"]}
CHART = {"type": "bar", "categories": ["a", "b"], "series": [{"name": "n", "values": [1, 2]}]}


def parse(*slides):
    return parse_outline({"title": "Talk", "slides": list(slides)})


def test_an_outline_survives_being_saved_by_a_windows_editor(every_kind, tmp_path):
    path = tmp_path / "my outline é.json"
    path.write_bytes(every_kind.to_json().replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_outline(path) == every_kind


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"section": "intro"}, ['"section"', "'intro'", "allowed: overview, background, method"]),
        ({"section": None}, ['"section"', "allowed: overview"]),
        ({"bulets": ["x"]}, ['"bulets"', "the fields are: section, title, bullets"]),
        ({"bullets": ["x"] * 7}, ["7 bullets", "at most 6"]),
        ({"bullets": []}, ["only a title"]),
        ({"title": " "}, ['"title" is empty']),
        ({"figure": "Figure 1", "chart": CHART}, ["figure and chart", "one of"]),
        ({"chart": CHART | {"type": "radar"}}, ['"chart.type"', "allowed: bar, column, line, pie"]),
        ({"chart": CHART | {"categories": ["a"]}}, ["2 values for 1 categories"]),
        ({"chart": CHART | {"series": [{"name": "n", "values": ["nan", 1]}]}}, ["not a number"]),
        ({"table": [["a", "b"], ["c"]]}, ["same number of cells"]),
        ({"table": {"rows": 1}}, ['"table"', '[["Model", "Score"]']),
        ({"stats": [{"value": "1"}]}, ['"stats[0]"', "the fields are: value, label"]),
        ({"pages": [0]}, ["count from 1"]),
    ],
)
def test_an_error_names_the_slide_the_field_and_what_is_allowed(change, words):
    with pytest.raises(InputError) as error:
        parse(GOOD, GOOD | change)
    assert [word for word in ("slide 3 (slides[1])", *words) if word not in str(error.value)] == []


def test_every_bad_slide_is_listed_at_once():
    with pytest.raises(InputError, match=r"(?s)slide 2 .*slide 4 "):
        parse({"title": "x"}, GOOD, 7)


def test_slips_that_can_mean_one_thing_are_accepted():
    loose = {"section": "Results", "title": " A\n b\x00", "bullets": "One", "pages": "3", "figure": None, "chart": {}}
    (slide,) = parse(loose | {"table": [["x", "y"], [1.5, None]]}).slides
    assert slide == Slide("results", "A b", ["One"], table=[["x", "y"], ["1.5", ""]], pages=[3])


def test_limits(tmp_path):
    with pytest.raises(InputError, match="allowed: 1 to 199"):
        parse(*[GOOD] * 200)
    (tmp_path / "big.json").write_text(json.dumps({"title": "x" * 2**20}))
    with pytest.raises(InputError, match="limit of 1 MiB"):
        read_outline(tmp_path / "big.json")


FIELDS = st.sampled_from([*Slide.__struct_fields__, "type", "categories", "series", "values", "value", "label"])
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner, max_size=3))


@given(st.dictionaries(FIELDS, VALUES, max_size=3))
def test_any_slide_is_refused_or_read_back_the_same(change):
    try:
        outline = parse(GOOD | change)
    except InputError as error:
        assert "slide 2" in str(error)
    else:
        assert parse_outline(json.loads(outline.to_json())) == outline
