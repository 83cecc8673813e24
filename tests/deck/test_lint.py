import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pptx.dml.color import RGBColor
from pptx.enum.shapes import MSO_SHAPE
from slideproof.base.errors import InputError
from slideproof.documents.deck import apply_edits
from slideproof.documents.deck.deck import Deck
from slideproof.documents.deck.lint import apply_fixes, fix_deck, lint_deck, structural_faults
from support.slides import PROSE, Sheet


def filled():
    """A slide with enough on it, all in its upper half."""
    sheet = Sheet()
    sheet.text((40, 30, 640, 150), PROSE * 5)
    return sheet


def rules(deck):
    return [finding.rule for finding in lint_deck(deck)]


def two_runs(sheet, **second):
    sheet.write(sheet.text((40, 300, 400, 60), "plain "), "odd one", **second)


def dark_background(sheet):
    sheet.slide.background.fill.solid()
    sheet.slide.background.fill.fore_color.rgb = RGBColor(16, 16, 48)


def cell_of(sheet):
    return sheet.table((40, 300, 400, 60), [["a", "b"], ["c", ""]]).table.cell(1, 1)


DEFECTS = {
    "long text": ("text_overflow", lambda s: s.text((40, 250, 300, 40), PROSE * 2)),
    "long Chinese text": ("text_overflow", lambda s: s.text((40, 250, 200, 30), "注意力机制" * 10)),
    "long text at the foot": ("text_overflow", lambda s: s.text((40, 470, 300, 60), PROSE * 2)),
    "text that never wraps": ("text_overflow", lambda s: s.text((400, 300, 300, 80), PROSE, wrap=False)),
    "text past the right edge": ("off_slide", lambda s: s.text((600, 300, 300, 80), PROSE)),
    "picture past the foot": ("off_slide", lambda s: s.picture((40, 450, 200, 150))),
    "table that grows off": ("off_slide", lambda s: s.table((40, 440, 400, 40), [["a", PROSE], ["b", PROSE]])),
    "text on text": ("overlap", lambda s: s.text((100, 40, 300, 40), "Straight through it")),
    "card over text": ("overlap", lambda s: s.card((100, 40, 200, 100))),
    "picture on picture": ("overlap", lambda s: [s.picture((x, 300, 200, 150)) for x in (40, 140)]),
    "text half on a picture": (
        "overlap",
        lambda s: (s.picture((200, 300, 200, 150), color="pink"), s.text((100, 350, 300, 30), PROSE[:25])),
    ),
    "small text": ("tiny_text", lambda s: s.text((40, 300, 300, 40), "footnote", size=6)),
    "one small run": ("tiny_text", lambda s: two_runs(s, size=7)),
    "small chart labels": ("tiny_text", lambda s: setattr(s.chart((40, 220, 400, 300)).font, "size", 6 * 12700)),
    "small cell": ("tiny_text", lambda s: s.write(cell_of(s), "d", size=6)),
    "pale text": ("low_contrast", lambda s: s.text((40, 300, 300, 40), "faint", color="DDDDDD")),
    "one pale run": ("low_contrast", lambda s: two_runs(s, color="EEEEEE")),
    "pale cell": ("low_contrast", lambda s: s.write(cell_of(s), "d", color="FFFFFF")),
    "dark on a dark card": (
        "low_contrast",
        lambda s: (s.card((40, 300, 300, 99), "101040"), s.text((50, 310, 200, 40), "dim")),
    ),
    "dark on a dark picture": (
        "low_contrast",
        lambda s: (s.picture((40, 300, 200, 150), color="navy"), s.text((50, 310, 99, 40), "dim")),
    ),
    "dark background": ("low_contrast", dark_background),
    "wide picture": ("stretched_picture", lambda s: s.picture((40, 300, 400, 150))),
    "few pixels": ("blurry_picture", lambda s: s.picture((40, 250, 320, 240), pixels=(64, 48))),
    "wall of text": ("crowded", lambda s: s.text((40, 200, 640, 320), PROSE * 9, size=14)),
}
MEANT = {
    "text on a card": lambda s: (s.card((40, 300, 300, 150)), s.text((50, 310, 280, 130), PROSE)),
    "white on a dark card": lambda s: (
        s.card((40, 300, 300, 99), "101040"),
        s.text((50, 310, 200, 40), "lit", color="FFFFFF"),
    ),
    "label on a picture": lambda s: (
        s.picture((40, 300, 200, 150), color="navy"),
        s.text((50, 310, 99, 40), "lit", color="FFFFFF"),
    ),
    "picture on a card": lambda s: (s.card((30, 290, 220, 170)), s.picture((40, 300, 200, 150))),
    "inset picture": lambda s: (s.picture((40, 250, 320, 240)), s.picture((260, 410, 80, 60))),
    "badge on a corner": lambda s: (
        s.write(s.card((60, 300, 300, 150), "203060"), "Card"),
        s.write(s.card((40, 280, 40, 40), "600000", MSO_SHAPE.OVAL), "1"),
    ),
    "boxes that meet where there is no text": lambda s: s.text((40, 150, 300, 60), "Below it"),
    "clear picture over text": lambda s: s.picture((40, 30, 200, 150), color=(0, 0, 0, 0), mode="RGBA"),
    "band that bleeds": lambda s: s.card((-10, 500, 740, 50)),
    "one line in a shallow box": lambda s: s.text((40, 300, 300, 12), "Shallow"),
    "picture cropped to shape": lambda s: setattr(s.picture((40, 300, 400, 150)), "crop_bottom", 0.5),
    "turned label": lambda s: setattr(s.text((-70, 350, 200, 30), "Axis label"), "rotation", 270),
}


@pytest.mark.parametrize("name", DEFECTS)
def test_a_defect_is_found_alone_and_its_edit_cures_it(name):
    rule, plant = DEFECTS[name]
    plant(sheet := filled())
    (finding,) = lint_deck(deck := sheet.deck())
    assert (finding.slide, finding.rule) == (1, rule)
    apply_edits(deck, json.loads(json.dumps(finding.edit)))
    if rule != "crowded":  # which half goes where is the author's call
        assert finding.shape and rules(deck) == []


@pytest.mark.parametrize("name", MEANT)
def test_what_is_meant_is_no_finding(name):
    MEANT[name](sheet := filled())
    assert rules(sheet.deck()) == []


def test_placeholders_and_empty_slides():
    sheet = Sheet(0)
    sheet.shapes.title.text, sheet.slide.placeholders[1].text = "A title slide", "is meant to be spare"
    sheet.next(1).shapes.title.text = "Nothing below"
    sheet.next(6)
    found = [(finding.slide, finding.rule) for finding in lint_deck(sheet.deck())]
    assert found == [(2, "empty_placeholder"), (2, "mostly_empty"), (3, "mostly_empty")]
    assert [finding.slide for finding in lint_deck(sheet.deck(), [3])] == [3]
    with pytest.raises(InputError, match="no slide 4"):
        lint_deck(sheet.deck(), [4])


def test_an_inherited_size_overflows_an_inherited_box():
    sheet = Sheet(1)
    sheet.shapes.title.text, sheet.slide.placeholders[1].text = "Many points", "\n".join(["A point"] * 14)
    assert rules(sheet.deck()) == ["text_overflow"]


def test_fix_applies_the_safe_edits_and_leaves_the_rest(tmp_path):
    sheet = filled()
    sheet.text((40, 200, 300, 40), "footnote", size=6, color="EEEEEE")
    sheet.picture((500, 450, 160, 120), pixels=(40, 30))
    path = sheet.save(tmp_path / "deck.pptx")
    original = path.read_bytes()
    result = fix_deck(path, tmp_path / "fixed.pptx")
    assert {finding.rule for finding in result.fixed} == {"tiny_text", "low_contrast", "off_slide"}
    assert [finding.rule for finding in result.remaining] == rules(tmp_path / "fixed.pptx") == ["blurry_picture"]
    assert path.read_bytes() == original


def test_a_fix_that_would_make_a_new_defect_is_taken_back():
    sheet = filled()
    sheet.picture((600, -140, 200, 150))  # on the slide it would cover the text
    before = (deck := sheet.deck()).package.read(deck.slide(1).part)
    result = apply_fixes(deck)
    assert not result.fixed and [finding.safe for finding in result.remaining] == [True]
    assert deck.package.read(deck.slide(1).part) == before


def test_a_slide_past_the_limits_is_said_to_be_unchecked():
    (sheet := Sheet()).text((0, 0, 99, 99), PROSE * 3000)
    (finding,) = lint_deck(sheet.deck())
    assert (finding.rule, finding.severity) == ("unchecked", "high") and "200,000" in finding.message


BOXES = st.tuples(st.integers(-400, 900), st.integers(-400, 900), st.integers(0, 900), st.integers(0, 900))


@given(
    st.lists(
        st.tuples(BOXES, st.sampled_from(["", "x", PROSE]), st.integers(1, 90), st.sampled_from([0, 30, 90])),
        max_size=4,
    )
)
def test_on_any_layout_suggestions_are_accepted_and_fixes_keep_the_text(shapes):
    sheet = Sheet()
    for box, words, size, rotation in shapes:
        (sheet.text(box, words, size) if words else sheet.card(box)).rotation = rotation
    data = sheet.deck().to_bytes()
    findings = lint_deck(deck := Deck(data))
    for finding in findings:
        apply_edits(Deck(data), finding.edit)
    assert len(apply_fixes(deck).remaining) <= len(findings)
    assert [shape.text for shape in deck.slide(1).shapes()] == [words for _, words, *_ in shapes]


def test_real_decks_take_every_suggestion_and_are_no_worse_for_their_fixes(corpus):
    for path in sorted(corpus.glob("decks/*.pptx")):
        findings = lint_deck(deck := Deck.open(path))
        assert not [finding for finding in structural_faults(deck) if finding.severity == "high"], path.name
        for finding in {finding.rule: finding for finding in findings if finding.edit}.values():
            apply_edits(Deck.open(path), finding.edit)
        result = apply_fixes(deck)
        assert result.remaining == lint_deck(Deck(deck.to_bytes())), path.name
        assert len(result.remaining) <= len(findings) - len(result.fixed), path.name


def severities(sheet, rule):
    return [finding.severity for finding in lint_deck(sheet.deck()) if finding.rule == rule]


def test_a_slight_spill_from_an_unseen_box_matters_only_if_something_is_there():
    (sheet := Sheet()).text((40, 30, 600, 190), "\n".join("abcdefghij"))
    assert severities(sheet, "text_overflow") == ["low"]
    sheet.card((40, 225, 600, 100))
    assert severities(sheet, "text_overflow") == ["medium"]


def test_small_print_at_the_foot_and_a_pale_headline_matter_less():
    sheet = Sheet()
    for top, size in ((100, 18), (510, 40)):
        sheet.text((40, top, 300, 20), "Small print", size=6.5)
        sheet.text((400, top - 60, 300, 60), "Pale", size=size, color="94C600")
    assert severities(sheet, "tiny_text") == ["high", "low"]
    assert severities(sheet, "low_contrast") == ["medium", "low"]
