"""Ways in which editing is known to break decks or lose formatting, one test each."""

import io
import re

import pptx
import pytest
import xlsxwriter
from slideproof.base.errors import InputError
from slideproof.documents.deck import Deck, apply_edits
from slideproof.documents.deck.lint import structural_faults
from support.edits import (
    SAMPLE,
    animated,
    chart_of,
    edited,
    opened,
    packed,
    parts,
    patched,
    runs,
    saved,
    shape,
    sheets,
    update,
)

PRESENTATION = "ppt/presentation.xml"
CHART = next(name for name in parts(SAMPLE) if re.fullmatch(r"ppt/charts/chart\d+\.xml", name))
CHART_LINKS = CHART.replace("charts/", "charts/_rels/") + ".rels"
WORKBOOK = next(name for name in parts(SAMPLE) if name.endswith(".xlsx"))


def test_a_label_position_must_suit_each_plot():
    with pytest.raises(InputError, match="outside_end.*center, inside_end, inside_base"):
        edited(SAMPLE, update(5, 3, chart={"stacking": "stacked", "labels": {"position": "outside_end"}}))
    combo = {"edit_series": [{"name": "Costs", "type": "line"}], "labels": {"position": "inside_end"}}
    with pytest.raises(InputError, match="center, left, right, above, below"):
        edited(SAMPLE, update(5, 3, chart=combo))
    outside = edited(SAMPLE, update(5, 3, chart={"labels": {"position": "outside_end"}}))
    assert b"outEnd" in parts(outside)[CHART]
    assert b"outEnd" not in parts(edited(outside, update(5, 3, chart={"stacking": "stacked"})))[CHART]


def test_adjust_values_belong_to_their_preset():
    with pytest.raises(InputError, match="a rect has no adjust values"):
        edited(SAMPLE, update(3, "a", adjust={"adj": 100}))
    with pytest.raises(InputError, match="adj1, adj2"):
        edited(SAMPLE, update(3, "a", type="rightArrow", adjust={"adj": 100}))
    rounded = edited(SAMPLE, update(3, "a", type="roundRect", adjust={"adj": 25000}))
    assert opened(rounded).slides[2].shapes[1].adjustments[0] == 0.25
    assert b"<a:gd " not in parts(edited(rounded, update(3, "a", type="rect")))["ppt/slides/slide3.xml"]


def test_a_deleted_shape_takes_its_animation_along():
    deck = animated(SAMPLE, 3, '<p:spTgt spid="3"/>', '<p:spTgt spid="7"/>')
    one_left = edited(deck, {"op": "delete", "slide": 3, "ids": ["pair"]})
    xml = parts(one_left)["ppt/slides/slide3.xml"].decode()
    assert re.findall(r'spid="(\d+)"', xml) == ["3", "3"] and xml.count("<p:par>") == 3
    assert b"timing" not in parts(edited(one_left, {"op": "delete", "slide": 3, "ids": [3]}))["ppt/slides/slide3.xml"]


def test_a_missing_value_is_a_gap():
    result = edited(SAMPLE, update(5, 3, chart={"edit_series": [{"name": "Sales", "values": [1, None, 3]}]}))
    assert chart_of(result).plots[0].series[0].values == (1, None, 3)
    assert "B3" not in sheets(chart_of(result))[0] and b"None" not in parts(result)[CHART]
    for value in ("None", float("nan"), True):
        with pytest.raises(InputError, match=r"values\[1\]"):
            edited(SAMPLE, update(5, 3, chart={"edit_series": [{"name": "Sales", "values": [1, value, 3]}]}))


def test_a_copied_slide_has_its_own_chart_and_workbook():
    change = update(6, 3, chart={"edit_series": [{"name": "Sales", "values": [7, 8, 9]}]})
    result = edited(SAMPLE, {"op": "copy_slide", "slide": 5}, change)
    assert [sheets(chart_of(result, n))[0]["B2"] for n in (5, 6)] == [10, 7]
    assert [chart_of(result, n).plots[0].series[0].values[0] for n in (5, 6)] == [10, 7]


def test_a_deleted_slide_leaves_no_reference():
    xml = parts(SAMPLE)[PRESENTATION].decode()
    ids = re.findall(r'<p:sldId id="(\d+)" r:id="(\w+)"', xml)
    show = (
        f'<p:custShowLst><p:custShow name="s" id="0"><p:sldLst><p:sld r:id="{ids[0][1]}"/><p:sld r:id="{ids[4][1]}"/>'
    )
    members = "".join(f'<p14:sldId id="{key}"/>' for key, _ in ids)
    sections = (
        '<p:extLst><p:ext uri="{521415D9-36F7-43E2-AB2F-B90AF26B5E84}"><p14:sectionLst xmlns:p14="http://schemas.'
        f'microsoft.com/office/powerpoint/2010/main"><p14:section name="All"><p14:sldIdLst>{members}</p14:sldIdLst>'
        "</p14:section></p14:sectionLst></p:ext>"
    )
    deck = patched(
        SAMPLE,
        PRESENTATION,
        "<p:defaultTextStyle",
        show + "</p:sldLst></p:custShow></p:custShowLst><p:defaultTextStyle",
    )
    deck = patched(deck, PRESENTATION, "</p:defaultTextStyle>", "</p:defaultTextStyle>" + sections + "</p:extLst>")
    deck = edited(deck, update(2, "title", link=5), update(3, "a", click=5))
    after = parts(edited(deck, {"op": "delete_slide", "slide": 5}))
    assert not {"ppt/slides/slide5.xml", CHART, WORKBOOK} & after.keys()
    assert not any(b"slide5.xml" in data or b"hlinksldjump" in data for data in after.values())
    assert f'"{ids[4][0]}"'.encode() not in after[PRESENTATION] and after[PRESENTATION].count(b"<p:sld ") == 1
    moved = parts(edited(deck, {"op": "move_slide", "slide": 5, "to": 1}, {"op": "copy_slide", "slide": 3}))[
        PRESENTATION
    ]
    assert re.findall(rb'p14:sldId id="(\d+)"', moved) == re.findall(rb'p:sldId id="(\d+)"', moved)


@pytest.mark.parametrize("taken", [261, 2**31 - 1])
def test_a_new_slide_gets_an_unused_id(taken):
    deck = patched(SAMPLE, PRESENTATION, 'id="257"', f'id="{taken}"')
    ids = [
        slide.slide_id for slide in opened(edited(deck, {"op": "add_slide"}, {"op": "copy_slide", "slide": 1})).slides
    ]
    assert len(set(ids)) == 7 and max(ids) < 2**31


def test_setting_text_keeps_formatting():
    text = "Sales at Acme shrank fast this year\nEurope\nCosts fell"
    result = opened(edited(SAMPLE, update(2, 3, text=text), update(4, 3, cells=[{"row": 4, "col": 3, "text": "9"}])))
    frame = result.slides[1].shapes[1].text_frame
    assert runs(frame)[0][2:4] == [(" shrank ", None), ("fast", True)] and frame.paragraphs[1].level == 1
    run = result.slides[3].shapes[1].table.cell(3, 2).text_frame.paragraphs[0].runs[0]
    assert (run.text, run.font.italic) == ("9", True)


def test_a_phrase_is_found_across_runs():
    deck = Deck(SAMPLE)
    (result,) = apply_edits(deck, [{"op": "replace_text", "find": "Acme grew fast", "replace": "Bolt grew faster"}])
    assert result["replaced"] == 1
    first = runs(opened(deck.to_bytes()).slides[1].shapes[1].text_frame)[0]
    assert first == [("Sales at Bolt", None), (" grew ", None), ("faster", True), (" this year", None)]


def test_new_data_keeps_formats_and_other_sheets():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        sheet = book.add_worksheet("Sheet1")
        rows = [["Q1", 10, 30], ["Q2", 20, 20], ["Q3", 30, 10]]
        sheet.add_table("A1:C4", {"data": rows, "columns": [{"header": name} for name in (" ", "Sales", "Costs")]})
        sheet.write("H1", "aside")
        book.add_worksheet("Workings").write("A1", "keep me")
    deck = packed(parts(SAMPLE) | {WORKBOOK: data.getvalue()})
    series = [{"name": name, "values": [1, 2, 3, 4]} for name in ("Sales", "Spend", "Tax")]
    result = edited(deck, update(5, 3, chart={"categories": ["Q1", "Q2", "Q3", "Q4"], "series": series}))
    first, second = sheets(chart_of(result))
    assert (first["A5"], first["C1"], first["D5"], first["H1"], second) == (
        "Q4",
        "Spend",
        4,
        "aside",
        {"A1": "keep me"},
    )
    assert parts(result)[CHART].count(b"#,##0.0") == 3
    table = parts(parts(result)[WORKBOOK])["xl/tables/table1.xml"].decode()
    assert 'ref="A1:D5"' in table and re.findall(r'Column id="\d" name="(.*?)"', table) == [
        " ",
        "Sales",
        "Spend",
        "Tax",
    ]


def test_a_linked_workbook_is_shown_and_never_followed(tmp_path):
    (book := tmp_path / "book.xlsx").write_bytes(b"untouched")
    deck = patched(SAMPLE, CHART_LINKS, f'"../{WORKBOOK[4:]}"', f'"{book.as_uri()}" TargetMode="External"')
    assert shape(deck, 5, 3)["chart"]["linked"] == book.as_uri()
    change = {"edit_series": [{"name": "Sales", "values": [7, 8, 9]}]}
    with pytest.raises(InputError, match='linked to.*"embed": true'):
        edited(deck, update(5, 3, chart=change))
    assert shape(edited(deck, update(5, 3, chart={"title": "Fine"})), 5, 3)["chart"]["linked"]
    result = edited(deck, update(5, 3, chart={**change, "embed": True}))
    assert sheets(chart_of(result))[0]["B4"] == 9 and book.read_bytes() == b"untouched"


def test_notes_come_with_a_wired_notes_master():
    plain = pptx.Presentation()
    plain.slides.add_slide(plain.slide_layouts[0])
    result = edited(saved(plain), {"op": "update", "slide": 1, "notes": "Hello"})
    deck, entries = opened(result), parts(result)
    assert deck.slides[0].notes_slide.notes_text_frame.text == "Hello"
    key = re.search(
        rb'<p:notesMasterIdLst><p:notesMasterId r:id="(\w+)"/></p:notesMasterIdLst><p:sldIdLst', entries[PRESENTATION]
    )
    assert deck.part.related_part(key[1].decode()) is deck.notes_master.part
    assert (
        b"theme2.xml" in entries["ppt/notesMasters/_rels/notesMaster1.xml.rels"] and "ppt/theme/theme2.xml" in entries
    )


def test_a_new_size_drops_the_old_type():
    assert b"screen4x3" in parts(SAMPLE)[PRESENTATION]
    result = edited(SAMPLE, {"op": "set_deck", "size": [960, 540]})
    assert b'<p:sldSz cx="12192000" cy="6858000"/>' in parts(result)[PRESENTATION]
    assert shape(result, 2, 2)["box"][::2] == [48, 912] and shape(result, 3, "photo")["box"] == [570, 350, 770, 450]


def test_coordinates_are_whole_and_in_range():
    result = edited(SAMPLE, update(3, "left", box=[1 / 3, 2 / 3, 100.00001, 77.7777], rotation=1 / 7))
    assert not re.search(rb' (c?[xy]|rot)="[^"]*[.e]', parts(result)["ppt/slides/slide3.xml"])
    with pytest.raises(InputError, match="box: 1e.30 is out of range"):
        edited(SAMPLE, update(3, "a", box=[0, 0, 1e30, 5]))


def test_markup_stays_text_and_control_characters_are_refused():
    text = 'R&D <b>"x"</b> ]]>'
    deck = opened(edited(SAMPLE, update(2, 2, text=text, alt=text), {"op": "set_deck", "title": text}))
    assert deck.slides[1].shapes[0].text == deck.core_properties.title == text
    for op in (update(2, 2, text="a\x00"), update(2, 2, alt="a\v"), {"op": "set_deck", "author": "\ud800"}):
        with pytest.raises(InputError, match=r"U\+[0-9A-F]{4}"):
            edited(SAMPLE, op)


def test_rows_and_columns_go_through_merges_with_fresh_ids():
    mark = (
        '<a:extLst><a:ext uri="{9D8B030D-6E8A-4147-A177-3AD203B41FA5}"><a16:colId xmlns:a16="http://schemas.'
        'microsoft.com/office/drawing/2014/main" val="10000"/></a:ext></a:extLst>'
    )
    deck = patched(
        SAMPLE, "ppt/slides/slide4.xml", '<a:gridCol w="2540000"/>', f'<a:gridCol w="2540000">{mark}</a:gridCol>'
    )
    place = {"slide": 4, "id": 3}
    result = edited(
        deck, {"op": "insert_rows", **place, "at": 3}, {"op": "insert_columns", **place, "at": 1, "columns": 2}
    )
    table = opened(result).slides[3].shapes[1].table
    assert [len(row.cells) for row in table.rows] == [5] * 5 and len(table.columns) == 5
    assert table.cell(1, 2).span_height == 3 and table.cell(2, 2).is_spanned and not table.cell(2, 1).is_spanned
    assert len(set(re.findall(rb'colId [^>]*val="(\d+)"', parts(result)["ppt/slides/slide4.xml"]))) == 3


def test_old_damage_is_tolerated_and_left_alone():
    links = "ppt/slides/_rels/slide3.xml.rels"
    deck = patched(SAMPLE, links, "../media/image1.png", "NULL")
    after = parts(edited(deck, update(3, "a", text="Hi"), {"op": "copy_slide", "slide": 3}))
    assert after[links] == parts(deck)[links] and b">Hi<" in after["ppt/slides/slide3.xml"]


@pytest.mark.parametrize(
    ("part", "old", "new"),
    [
        (
            "ppt/slides/slide3.xml",
            'prst="rect"><a:avLst/>',
            'prst="rect"><a:avLst><a:gd name="adj" fmla="val 1"/></a:avLst>',
        ),
        (CHART, "<c:v>20</c:v>", "<c:v>None</c:v>"),
        (CHART, "<c:cat>", '<c:dLbls><c:dLblPos val="bestFit"/></c:dLbls><c:cat>'),
    ],
)
def test_our_rules_catch_what_other_readers_accept(part, old, new):
    damaged = patched(SAMPLE, part, old, new)
    assert len(opened(damaged).slides) == 5
    assert len(structural_faults(damaged)) > len(structural_faults(SAMPLE))
