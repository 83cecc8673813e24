import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from slideproof.base.errors import InputError
from slideproof.documents.deck import Deck, apply_edits, new_deck, read_deck
from support.edits import SAMPLE, animated, edited, opened, parts, patched, png, runs, shape, update

TABLE = {"slide": 4, "id": 3}


def body(data):
    return opened(data).slides[1].shapes[1].text_frame


def titles(data):
    return [slide.shapes.title.text for slide in opened(data).slides]


@pytest.mark.parametrize(
    ("op", "message"),
    [
        ({"op": "remove"}, 'op: "remove" is not allowed. Use one of: update, add,'),
        ({"op": "move_slide", "slide": 1}, "(move_slide): to: is required"),
        ({"op": "delete_slide", "slide": "two"}, 'slide: "two" is not allowed. Give int|[int]'),
        (update(2, 2, colour="red"), 'shapes[0]: there is no field "colour". Use: font, size, color'),
        (update(2, 2, align="middle"), 'shapes[0].align: "middle" is not allowed. Use one of: left, center'),
        (update(2, 2, color="reddish"), 'shapes[0].color: "reddish" is not allowed. Use one of: #RRGGBB, accent1'),
        (update(2, 9, text="x"), 'no shape 9. Use one of: 2 (title "Acme plan"), 3 (body'),
        (update(2, 2, rows=[["a"]]), "rows: cannot be set on this text"),
        (update(2, 2, box=[300, 300, 100, 50]), "not a width and a height"),
        (update(2, 2, link="javascript:x"), "start with https://"),
        (update(2, 2, spans=[{"match": "zzz", "bold": True}]), 'spans[0].match: "zzz" is not in the text'),
        (update(4, 3, rows=[["only", "one", "row"]]), "use delete_rows first"),
        (update(4, 3, cells=[{"row": 3, "col": 1, "text": "x"}]), "hidden by a merged cell"),
        ({"op": "add", "slide": 1, "shapes": [{"type": "circle", "box": [0, 0, 9, 9]}]}, "ellipse"),
        ({"op": "add", "slide": 1, "shapes": [{"image": b"text"}]}, "image: this is not a whole PNG"),
        ({"op": "add_slide", "layout": "Nope"}, 'Use one of: "Title Slide", "Title and Content"'),
        ({"op": "group", "slide": 2, "ids": [2, 3]}, "cannot group"),
        ({"op": "merge_cells", **TABLE, "row": [1, 2], "col": 1}, "Split it first"),
        ({"op": "replace_text", "find": "(", "replace": "", "regex": True}, "not a regular expression"),
    ],
)
def test_an_error_names_the_operation_the_field_and_the_way_out(op, message):
    with pytest.raises(InputError, match=r"^operation 1.*" + re.escape(message)):
        edited(SAMPLE, op)


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({"find": "Acme"}, 6),
        ({"find": "acme"}, 0),
        ({"find": "acme", "ignore_case": True, "notes": False}, 5),
        ({"find": "A.me"}, 0),
        ({"find": "A.me", "regex": True, "slide": 3, "ids": ["pair"]}, 2),
        ({"find": "Acm", "whole_word": True}, 0),
    ],
)
def test_replacing_reaches_groups_tables_and_notes(options, count):
    deck = Deck(SAMPLE)
    assert apply_edits(deck, [{"op": "replace_text", "replace": r"Zed\\", **options}])[0]["replaced"] == count
    assert sum(data.count(b"Zed\\") for data in parts(deck.to_bytes()).values()) == count


def test_a_number_in_quotes_is_a_number():
    assert titles(edited(SAMPLE, update("2", "2", text="7")))[1] == "7"


def test_a_pattern_has_groups_and_cannot_stall():
    swap = {"op": "replace_text", "regex": True, "find": r"(\pL+) (plan)", "replace": r"\2 é \1"}
    assert titles(edited(SAMPLE, update(2, 2, text="Zoë plan"), swap))[1] == "plan é Zoë"
    assert (
        titles(edited(SAMPLE, update(2, 2, text="a" * 60 + "!"), {**swap, "find": "(a+)+$", "slide": 2, "ids": [2]}))[1]
        == "a" * 60 + "!"
    )


def test_fonts_and_colours_are_replaced_wherever_they_come_from():
    swap = {"op": "replace_style", "font": ["calibri", "Georgia"], "color": ["#4F81BD", "#102030"]}
    result = edited(SAMPLE, update(3, "b", fill="#4F81BD"), swap)
    assert (shape(result, 2, 2)["font"], shape(result, 3, "b")["fill"]) == ("Georgia", "#102030")
    assert shape(result, 4, 3)["cells"][0]["fill"] == "#102030"


WORDS = st.lists(st.sampled_from(["Sales", "Acme", "fast", "Europe", " ", " ", "\n", "\v", "é", "成", "&"])).map(
    "".join
)


@given(WORDS, WORDS)
def test_any_text_is_what_other_readers_then_see(first, second):
    deck = Deck(SAMPLE)
    apply_edits(deck, [update(2, 3, text=first), update(2, 3, text=second)])
    assert body(deck.to_bytes()).text == second


@given(st.integers(0, 30), st.integers(1, 12), WORDS)
def test_replacing_agrees_with_strings(start, length, text):
    before, text, deck = body(SAMPLE).text, text.replace("\n", ""), Deck(SAMPLE)
    find = before.split("\n")[0][start : start + length]
    apply_edits(deck, [{"op": "replace_text", "find": find, "replace": text}])
    assert body(deck.to_bytes()).text == before.replace(find, text)


def test_paragraphs_keep_their_look_and_animation_when_others_come_and_go():
    target = '<p:spTgt spid="3"><p:txEl><p:pRg st="{0}" end="{0}"/></p:txEl></p:spTgt>'
    deck = animated(SAMPLE, 2, target.format(1), target.format(2))
    result = edited(
        deck, update(2, 3, text="First\nSales at Acme grew fast this year\nEurope"), update(2, 3, append="Asia")
    )
    assert [paragraph.level for paragraph in body(result).paragraphs] == [0, 0, 1, 1]
    assert ("fast", True) in runs(body(result))[1]
    assert re.findall(rb'pRg st="(\d)"', parts(result)["ppt/slides/slide2.xml"]) == [b"2"]


def test_structured_text_bullets_and_links():
    text = [
        {"runs": ["See ", {"text": "this", "bold": True, "link": "https://example.org/a b"}]},
        {"text": "One", "bullet": "number"},
    ]
    result = edited(SAMPLE, update(3, "a", text=text))
    first, second = opened(result).slides[2].shapes[1].text_frame.paragraphs
    assert (first.runs[1].font.bold, first.runs[1].hyperlink.address) == (True, "https://example.org/a%20b")
    assert second._p.xpath("a:pPr[@indent<0]/a:buAutoNum")
    assert b"example.org" not in parts(edited(result, update(3, "a", link=None)))["ppt/slides/_rels/slide3.xml.rels"]


def test_a_size_that_most_text_has_still_applies_to_the_rest():
    assert {run.font.size.pt for p in body(edited(SAMPLE, update(2, 3, size=32))).paragraphs for run in p.runs} == {32}


def test_a_style_holds_when_the_level_changes_with_it():
    assert shape(edited(SAMPLE, update(2, 3, text="One"), update(2, 3, level=2, size=32)), 2, 3)["size"] == 32


def test_text_that_shrinks_is_fitted_again():
    crowded = edited(SAMPLE, update(2, 3, text="\n".join(["A line"] * 12)))
    assert 0.5 < shape(crowded, 2, 3)["shrunk"] < 1 and "shrunk" not in shape(
        edited(crowded, update(2, 3, text="A")), 2, 3
    )


def test_arranging():
    def boxes(op, **fields):
        result = edited(SAMPLE, {"op": op, "slide": 3, "ids": ["a", "b", "c"], **fields})
        return [shape(result, 3, name)["box"] for name in "abc"]

    assert [box[3] for box in boxes("align", edge="bottom")] == [230] * 3
    assert [box[0] for box in boxes("align", edge="center", to="slide")] == [310, 330, 310]
    assert [box[0] for box in boxes("distribute", direction="horizontal")] == [50, 295, 500]
    for to, names in {"front": "c pair photo a b", "forward": "c a b pair photo"}.items():
        result = edited(SAMPLE, {"op": "order", "slide": 3, "ids": ["b", "a"], "to": to})
        assert [one.name for one in opened(result).slides[2].shapes][1:] == names.split()


def test_groups_fit_their_members_and_ungrouping_moves_nothing():
    result = edited(SAMPLE, update(3, "pair", width=600), update(3, "left", y=200))
    assert [shape(result, 3, name)["box"] for name in ("pair", "right")] == [[100, 200, 700, 340], [500, 300, 700, 340]]
    turned = edited(result, update(3, "pair", rotation=90))
    loose = edited(turned, {"op": "ungroup", "slide": 3, "ids": ["pair"]})
    assert {**shape(loose, 3, "right"), "group": 6} == shape(turned, 3, "right")
    assert (
        b"grpSp>"
        not in parts(edited(SAMPLE, {"op": "delete", "slide": 3, "ids": ["left", "right"]}))["ppt/slides/slide3.xml"]
    )


def test_a_connector_follows_its_shapes():
    result = edited(
        SAMPLE, {"op": "add", "slide": 3, "shapes": [{"connect": ["a", "c"], "name": "link"}]}, update(3, "c", y=60)
    )
    line = opened(result).slides[2].shapes[-1]
    assert [end.pt for end in (line.begin_x, line.begin_y, line.end_x, line.end_y)] == [150, 175, 500, 80]


def test_pictures_are_never_stretched_unasked():
    square = png(30, 30, "blue")
    result = edited(SAMPLE, update(3, "photo", image=square))
    assert shape(result, 3, "photo")["box"] == [500, 350, 600, 450] and png() not in parts(result).values()
    covered = shape(edited(SAMPLE, update(3, "photo", image=square, fit="cover")), 3, "photo")
    assert (covered["box"], covered["crop"]) == ([450, 350, 650, 450], [0, 0.25, 0, 0.25])
    assert shape(edited(SAMPLE, update(3, "photo", crop=[0.25, 0, 0, 0])), 3, "photo")["box"] == [500, 350, 650, 450]
    assert shape(edited(SAMPLE, update(3, "photo", width=100)), 3, "photo")["box"] == [450, 350, 550, 400]


def test_a_photo_is_turned_as_its_camera_says():
    data, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (40, 20)).save(data, "JPEG", exif=exif)
    assert opened(edited(SAMPLE, update(3, "photo", image=data.getvalue()))).slides[2].shapes[-1].image.size == (20, 40)


def test_slides_are_added_moved_hidden_and_deleted():
    added = {"op": "add_slide", "at": 2, "title": "New", "body": ["a", "b"], "shapes": [{"id": "footer", "text": "F"}]}
    ops = [{"op": "move_slide", "slide": [5, 6], "to": 1}, {"op": "delete_slide", "slide": [3, 6]}]
    result = edited(SAMPLE, added, *ops, {"op": "update", "slide": 3, "hidden": True})
    assert titles(result) == ["Table", "Chart", "New", "Acme plan"]
    slide = opened(result).slides[2]
    assert ([one.text for one in slide.placeholders], slide.element.get("show")) == (["New", "a\nb", "F"], "0")


def test_a_new_layout_keeps_the_content():
    assert shape(edited(SAMPLE, {"op": "update", "slide": 2, "layout": "Two Content"}), 2, 3)["box"][2] == 354
    orphan = shape(edited(SAMPLE, {"op": "update", "slide": 2, "layout": "Title Only"}), 2, 3)
    assert (orphan["text"], orphan["box"]) == (shape(SAMPLE, 2, 3)["text"], shape(SAMPLE, 2, 3)["box"])


def test_slides_come_from_another_deck_with_all_that_they_own(tmp_path):
    source = edited(
        SAMPLE, {"op": "set_deck", "heading_font": "Georgia"}, update(2, 2, link=5), update(3, "a", click=1)
    )
    (path := tmp_path / "other.pptx").write_bytes(source)
    copy = {"op": "copy_slide", "source": str(path), "slide": [2, 3, 5]}
    result = edited(new_deck((720, 540)).to_bytes(), copy)
    deck = opened(result)
    assert len(deck.slide_masters) == 1 and deck.slides[0].notes_slide.notes_text_frame.text == "Thank Acme"
    assert (
        deck.slides[1].shapes[-1].image.blob == png() and deck.slides[2].shapes[1].chart.part.chart_workbook.xlsx_part
    )
    assert shape(result, 1, 2)["link"] == 3 and "click" not in shape(result, 2, "a")
    kept = edited(SAMPLE, *[{**copy, "keep_design": True}] * 2)
    assert len(opened(kept).slide_masters) == 2 and [shape(kept, n, 2)["font"] for n in (2, 9)] == [
        "Calibri",
        "Georgia",
    ]


def test_a_copied_placeholder_looks_the_same_anywhere():
    result = edited(SAMPLE, {"op": "copy_shapes", "slide": 2, "ids": ["body"], "to": 4})
    copy, original = read_deck(Deck(result), [4])["slides"][0]["shapes"][-1], shape(SAMPLE, 2, 3)
    assert all(copy[key] == original[key] for key in ("box", "text", "size", "bullet", "spans"))


def test_rows_look_like_their_neighbours_and_merged_text_survives():
    result = edited(
        SAMPLE,
        {"op": "insert_rows", **TABLE, "rows": [["West", "Dial", 4.5]]},
        {"op": "delete_rows", **TABLE, "rows": 2},
    )
    table = opened(result).slides[3].shapes[1].table
    assert [[cell.text for cell in row.cells] for row in table.rows][1::2] == [
        ["North", "Bolt", "2"],
        ["West", "Dial", "4.5"],
    ]
    assert table.cell(3, 2).text_frame.paragraphs[0].runs[0].font.italic and not table.cell(1, 0).is_merge_origin


@given(
    st.lists(
        st.tuples(st.sampled_from(["insert", "delete", "merge"]), st.booleans(), *[st.integers(1, 4)] * 2), max_size=8
    )
)
def test_a_table_stays_a_grid_of_whole_merges(steps):
    deck = Deck(SAMPLE)
    for verb, across, first, second in steps:
        name = "columns" if across else "rows"
        op = {
            "insert": {"op": f"insert_{name}", "at": first},
            "delete": {"op": f"delete_{name}", name: [first, second]},
            "merge": {"op": "merge_cells", "row": [first, second], "col": [second, second + across]},
        }[verb]
        try:
            apply_edits(deck, [{**op, **TABLE}])
        except InputError:
            continue
    table = opened(deck.to_bytes()).slides[3].shapes[1].table
    assert {len(row.cells) for row in table.rows} == {len(table.columns)}
    cells = {(y, x): cell for y, row in enumerate(table.rows) for x, cell in enumerate(row.cells)}
    spans = [(y, x, cell.span_height, cell.span_width) for (y, x), cell in cells.items() if not cell.is_spanned]
    assert sorted((y + i, x + j) for y, x, down, across in spans for i in range(down) for j in range(across)) == sorted(
        cells
    )


def test_a_short_row_is_filled_in():
    deck = patched(SAMPLE, "ppt/slides/slide4.xml", "</a:tblGrid>", '<a:gridCol w="9"/></a:tblGrid>')
    assert shape(edited(deck, update(4, 3, cells=[{"row": 1, "col": 4, "text": "x"}])), 4, 3)["rows"][0][3] == "x"


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ({"operations": [update(2, 2, text="x")]}, update(2, 2, text="x")),
        ({"op": "update", "slide": 2, "id": 2, "text": "x", "hidden": True}, update(2, 2, text="x", hidden=True)),
        ({"op": "update", "slide": 2, "shapes": {"id": 2, "text": 2025}}, update(2, 2, text="2025")),
        (update(2, 2, size="24.5pt", bold="true", align="Right"), update(2, 2, size=24.5, bold=True, align="right")),
        ({"op": "delete_slide", "slides": "[2, 3]"}, {"op": "delete_slide", "slide": [2, 3]}),
        ({"op": "delete", "slide": 3, "id": "photo"}, {"op": "delete", "slide": 3, "ids": ["photo"]}),
        (
            {"op": "add", "slide": 1, "shapes": [{"type": "Rectangle", "box": ["0", "0", "90", "90"]}]},
            {"op": "add", "slide": 1, "shapes": [{"type": "rect", "box": [0, 0, 90, 90]}]},
        ),
    ],
)
def test_a_slip_with_one_meaning_is_understood(slip, meant):
    deck = Deck(SAMPLE)
    apply_edits(deck, slip)
    assert parts(deck.to_bytes()) == parts(edited(SAMPLE, meant)) != parts(SAMPLE)


@pytest.mark.parametrize(
    ("op", "message"),
    [
        ({"action": "delete_slide", "slide": 2}, 'such as {"op": NAME'),
        ({"op": "insert_rows", **TABLE, "rows": ["a", "b", "c"]}, 'rows[0]: "a" is not allowed'),
        (update(2, 2, size="2in"), '"2in" is not allowed'),
        (update(2, 2, text=1.10), "1.1 is not allowed"),
    ],
)
def test_a_slip_with_several_meanings_is_not_guessed_at(op, message):
    with pytest.raises(InputError, match=re.escape(message)):
        edited(SAMPLE, op)


def test_an_accent_is_found_however_it_was_typed():
    ops = update(2, 2, text="Cafe\u0301 or Caf\u00e9"), {"op": "replace_text", "find": "Caf\u00e9", "replace": "Bar"}
    assert titles(edited(SAMPLE, *ops))[1] == "Bar or Bar"


def test_a_paragraph_after_a_link_does_not_look_like_one():
    link = {"para": 3, "link": "https://example.org", "underline": True, "color": "#0000FF", "size": 20}
    (run,) = body(edited(SAMPLE, update(2, 3, spans=[link]), update(2, 3, append="More"))).paragraphs[3].runs
    assert (run.hyperlink.address, run.font.underline, run.font.color.type, run.font.size.pt) == (None, None, None, 20)


def test_a_chart_takes_the_place_of_its_template_unless_a_title_is_there():
    add = {"op": "add", "slide": 3, "shapes": [{"name": "new", "chart": {"template": {"slide": 5}}}]}
    assert shape(edited(SAMPLE, add), 3, "new")["box"] == shape(SAMPLE, 5, 3)["box"]
    assert shape(edited(SAMPLE, update(5, 3, y=40), add), 3, "new")["box"][1] >= shape(SAMPLE, 3, 2)["box"][3]


def test_an_edit_whose_slides_cannot_be_written_is_not_made(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("SLIDEPROOF_CACHE", str(tmp_path / "cache"))
    (deck := tmp_path / "deck.pptx").write_bytes(SAMPLE)
    done = cli("deck", "edit", deck, "--in-place", "--ops", '{"op": "copy_slide", "slide": 2}', "--render", deck / "a")
    assert done.returncode == 2 and "Not a directory" in done.stderr
    assert deck.read_bytes() == SAMPLE


@pytest.mark.parametrize(
    ("key", "style", "typed", "stored"),
    [
        ("body", {}, "- Sales\n  * Europe\n• Costs", [("Sales", 0), ("Europe", 1), ("Costs", 0)]),
        ("body", {"bullet": "number"}, "1. One\n2) Two\n- 3", [("One", 0), ("Two", 0), ("- 3", 0)]),
        ("body", {}, "-5 degrees\n1. May", [("-5 degrees", 0), ("1. May", 0)]),
        ("body", {"bullet": False}, "- Sales", [("- Sales", 0)]),
        ("title", {}, "- Sales", [("- Sales", 0)]),
    ],
)
def test_a_typed_bullet_is_not_shown_beside_a_real_one(key, style, typed, stored):
    data = edited(SAMPLE, {"op": "add_slide", "at": 1, "title": "", "body": ""}, update(1, key, text=typed, **style))
    frame = opened(data).slides[0].placeholders[int(key == "body")].text_frame
    assert [(paragraph.text, paragraph.level) for paragraph in frame.paragraphs] == stored


def test_a_picture_that_is_cut_short_is_refused():
    with pytest.raises(InputError, match="not a whole PNG"):
        edited(SAMPLE, update(3, "photo", image=png()[:-20]))
