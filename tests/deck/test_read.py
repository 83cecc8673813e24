import json

import pytest
from pptx.enum.dml import MSO_THEME_COLOR
from slideproof.documents.deck import Deck, apply_edits, outline_deck, read_deck
from support.edits import SAMPLE, edited, opened, patched, saved, shape, update


def test_a_placeholder_inherits_its_place_font_size_and_colour():
    title, body = read_deck(Deck(SAMPLE), [2])["slides"][0]["shapes"]
    assert title == {
        **{"id": 2, "placeholder": "title", "box": [36, 21.6, 684, 111.6], "text": "Acme plan"},
        **{"font": "Calibri", "size": 44, "color": "#000000", "align": "center"},
    }
    assert (body["size"], body["bullet"]) == (32, True)
    assert body["spans"] == [{"para": 2, "size": 28, "level": 1}, {"para": 1, "match": "fast", "bold": True}]


def test_the_layout_wins_over_the_master_and_the_colour_map_is_followed():
    assert (shape(SAMPLE, 1, 3)["box"], shape(SAMPLE, 1, 3)["color"]) == ([108, 306, 612, 444], "#898989")
    dark = patched(SAMPLE, "ppt/slideMasters/slideMaster1.xml", 'bg1="lt1" tx1="dk1"', 'bg1="dk2" tx1="lt1"')
    slide = read_deck(Deck(dark), [2])["slides"][0]
    assert (slide["background"], slide["shapes"][0]["color"]) == ("#1F497D", "#FFFFFF")


def test_a_lighter_theme_colour_is_the_one_in_the_palette():
    deck = opened(SAMPLE)
    fill = deck.slides[2].shapes[1].fill
    fill.solid()
    fill.fore_color.theme_color, fill.fore_color.brightness = MSO_THEME_COLOR.ACCENT_1, 0.4
    assert shape(saved(deck), 3, "a")["fill"] == "#95B3D7"


def test_members_of_a_scaled_and_turned_group_are_where_they_show():
    deck = opened(SAMPLE)
    group = deck.slides[2].shapes[4]
    group.width, group.rotation = group.width * 2, 180
    left = shape(saved(deck), 3, "left")
    assert (left["box"], left["rotation"], left["group"]) == ([500, 300, 700, 340], 180, group.shape_id)


def test_tables_charts_pictures_and_notes():
    table = shape(SAMPLE, 4, 3)
    assert table["rows"][1] == ["North", "Acme", "1"] and table["merged"] == [[2, 1, 3, 1]]
    assert {"row": 1, "color": "#FFFFFF", "bold": True, "fill": "#4F81BD"} in table["cells"]
    chart = shape(SAMPLE, 5, 3)["chart"]
    assert (chart["type"], chart["categories"]) == ("column", ["Q1", "Q2", "Q3"])
    assert chart["series"][1] == {"name": "Costs", "values": [30, 20, 10]}
    assert shape(SAMPLE, 3, "photo")["image"] == "image1.png"
    assert read_deck(Deck(SAMPLE), [2])["slides"][0]["notes"] == "Thank Acme"


def test_outline_and_find():
    outline = outline_deck(Deck(SAMPLE))
    assert outline["size"] == [720, 540] and outline["layouts"]["Two Content"] == "title body body"
    assert outline["slides"][4] == {"slide": 5, "layout": "Title Only", "title": "Chart", "charts": [3]}
    assert [slide["slide"] for slide in read_deck(Deck(SAMPLE), find="COSTS")["slides"]] == [2, 5]


def test_shapes_that_share_an_id_can_be_told_apart():
    deck = patched(SAMPLE, "ppt/slides/slide3.xml", 'id="4" name="b"', 'id="3" name="b"')
    assert shape(deck, 3, "b")["id"] == "3#2"
    assert shape(edited(deck, update(3, "3#2", text="Second")), 3, "b")["text"] == "Second"


def written_back(data, full):
    deck = Deck(data)
    apply_edits(deck, json.loads(json.dumps(read_deck(deck, full=full))))
    return deck.to_bytes()


@pytest.mark.parametrize("full", [False, True])
def test_writing_back_what_was_read_changes_nothing(full):
    assert written_back(SAMPLE, full) == SAMPLE


def test_writing_back_real_decks_changes_nothing(corpus):
    decks = sorted((corpus / "decks").glob("*.pptx"))
    assert decks and [path.name for path in decks if written_back(path.read_bytes(), True) != path.read_bytes()] == []


def test_one_change_in_what_was_read_changes_only_that():
    slides = read_deck(Deck(SAMPLE))["slides"]
    slides[1]["shapes"][1]["size"] = 20
    slides[3]["shapes"][1]["rows"][3][1] = "Dial"
    slides[4]["shapes"][1]["chart"]["series"][0]["name"] = "Income"
    assert read_deck(Deck(edited(SAMPLE, *slides)))["slides"] == slides
