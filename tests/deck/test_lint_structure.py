import copy

import pytest
from slideproof.documents.deck.deck import Deck
from slideproof.documents.deck.lint import apply_fixes, lint_deck, structural_faults
from slideproof.documents.deck.package import TYPES
from slideproof.documents.deck.xml import R, drop, ensure, find, insert, new, qualified, remove
from support.slides import Sheet


@pytest.fixture(scope="module")
def sound():
    sheet = Sheet()
    sheet.card((10, 10, 50, 50))
    sheet.picture((100, 10, 80, 60))
    sheet.table((10, 100, 300, 60), [["a", "b"], ["c", "d"]])
    sheet.chart((10, 200, 300, 300))
    sheet.next().slide.notes_slide.notes_text_frame.text = "Notes"
    deck = sheet.deck()
    assert [fault.rule for fault in structural_faults(deck)] == ["notes_master"]  # python-pptx leaves it unlisted
    apply_fixes(deck)
    assert structural_faults(deck) == []
    return deck.to_bytes()


def on_slide(deck, tag):
    return list(deck.slide(1).root.iter(qualified(tag)))[-1]


def chart_part(deck):
    return deck.package.related(deck.slide(1).part, "chart")


def in_chart(deck, tag):
    return list(deck.package.xml(chart_part(deck)).iter(qualified(tag)))[-1]


def slide_ids(deck):
    return find(deck.root, "p:sldIdLst")


def unlist_linked_slide(deck):
    deck.package.relate(deck.slide(1).part, "slide", deck.slide(2).part)
    remove([slide_ids(deck)[1]])


def animate_nothing(deck):
    effect = new("p:cTn", new("p:spTgt", spid=77), presetClass="entr")
    deck.slide(1).root.append(new("p:timing", new("p:tnLst", new("p:par", effect))))


# The rule, whether --fix mends it, and how to plant it.
FAULTS = {
    "labels outside stacked bars": (
        "label_position",
        True,
        lambda d: insert(in_chart(d, "c:barChart"), new("c:dLbls", new("c:dLblPos", val="outEnd"))),
    ),
    "adjusted rectangle": (
        "adjust_value",
        True,
        lambda d: on_slide(d, "a:avLst").append(new("a:gd", name="adj", fmla="val 1")),
    ),
    "animation of a deleted shape": ("animation_target", True, animate_nothing),
    "None for a value": ("chart_data", True, lambda d: setattr(in_chart(d, "c:v"), "text", "None")),
    "missing axis": ("chart_data", False, lambda d: remove([in_chart(d, "c:valAx")])),
    "shared chart": ("shared_part", False, lambda d: d.package.relate(d.slide(2).part, "chart", chart_part(d))),
    "link to a removed slide": ("missing_slide", False, unlist_linked_slide),
    "section of a removed slide": (
        "missing_slide",
        True,
        lambda d: ensure(d.root, "p:extLst/p:ext/p14:sldId").set("id", "999"),
    ),
    "repeated slide id": ("duplicate_id", True, lambda d: slide_ids(d)[1].set("id", slide_ids(d)[0].get("id"))),
    "repeated shape id": ("duplicate_id", True, lambda d: d.slide(1).tree.append(copy.deepcopy(on_slide(d, "p:sp")))),
    "widened 4:3 deck": ("slide_size", True, lambda d: find(d.root, "p:sldSz").set("cx", "12192000")),
    "fractional coordinate": ("invalid_value", True, lambda d: on_slide(d, "a:off").set("x", "10.5")),
    "negative width": ("invalid_value", False, lambda d: on_slide(d, "a:ext").set("cx", "-5")),
    "colour with a hash": ("invalid_value", True, lambda d: on_slide(d, "a:srgbClr").set("val", "#FF0000")),
    "children out of order": ("element_order", True, lambda d: on_slide(d, "p:sp").insert(1, on_slide(d, "p:txBody"))),
    "body with no paragraph": ("empty_text_body", True, lambda d: drop(on_slide(d, "p:txBody"), "p")),
    "short row": ("table_grid", True, lambda d: remove([on_slide(d, "a:tc")])),
    "span past the table": ("table_grid", False, lambda d: on_slide(d, "a:tc").set("gridSpan", "3")),
    "dangling id": ("broken_relationship", False, lambda d: on_slide(d, "a:blip").set(R + "embed", "rId99")),
    "missing image": (
        "missing_part",
        False,
        lambda d: d.package.relate(d.slide(1).part, "image", "ppt/media/gone.png"),
    ),
    "no content type": (
        "content_type",
        False,
        lambda d: remove(e for e in d.package.xml(TYPES) if e.get("Extension") == "png"),
    ),
    "control character": ("damaged_part", False, lambda d: d.package.write(d.slide(2).part, b"<sld>\x01</sld>")),
    "unescaped property": ("damaged_part", False, lambda d: d.package.write("docProps/core.xml", b"<t>R&D</t>")),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_found_and_mended_if_it_can_be(name, sound):
    rule, mendable, plant = FAULTS[name]
    plant(deck := Deck(sound))
    deck = Deck(deck.to_bytes())
    faults = structural_faults(deck)
    assert {fault.rule for fault in faults} == {rule}
    assert all(fault in lint_deck(deck) and fault.suggestion and fault.safe == mendable for fault in faults)
    apply_fixes(deck)
    assert {fault.rule for fault in structural_faults(deck.to_bytes())} == (set() if mendable else {rule})
