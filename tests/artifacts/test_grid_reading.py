"""What the grid proof reads in a tile: text however it is set, tables, charts and hues."""

import io
import random

import pytest
from PIL import Image, ImageFilter
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_AUTO_SIZE, PP_ALIGN
from pptx.util import Pt
from slideproof.documents.deck.deck import Deck
from slideproof.documents.deck.render import render_deck
from slideproof.validators.proofs.grid import mismatches
from slideproof.validators.proofs.grid.lettering import Setting, Writing, pieces
from slideproof.validators.proofs.shown import visible_slides
from support.artifacts import TALK, encoded

WORDS = " ".join(body for _, body in TALK).split()
RUSSIAN = ["".join(random.Random(at).choices("системаделтрбуныйхз", k=2 + at % 7)) for at in range(200)]
CHINESE = [
    "".join(random.Random(at).choices("系统把工作分成相等的若干部空闲机器从繁忙节点领取任务", k=2 + at % 3))
    for at in range(200)
]


@pytest.fixture
def judge(tmp_path):
    """The faults of a deck in the tiles of another, or in its own."""

    def faults(deck, drawn=None, spoil=lambda tile: tile):
        (drawn or deck).save(tmp_path / "drawn.pptx")
        deck.save(tmp_path / "deck.pptx")
        slides = render_deck(tmp_path / "drawn.pptx", width=900, engine="embedded")
        images = (Image.open(io.BytesIO(slide.png)).convert("RGB") for slide in slides)
        tiles = [spoil(image.resize((300, 225), Image.Resampling.LANCZOS)) for image in images]
        found = mismatches(tiles, visible_slides(Deck.open(tmp_path / "deck.pptx")))
        return " ".join(f"{one.slide}: {'slight' if one.slight else one.reason}" for one in found)

    return faults


def blank():
    deck = Presentation()
    return deck, deck.slides.add_slide(deck.slide_layouts[6]).shapes


def prose(seeds, font="Arial", size=18, words=WORDS, joint=" ", style=lambda shapes, frame: None):
    """A slide of three paragraphs for each seed."""
    deck = Presentation()
    for seed in seeds:
        shapes, chance = deck.slides.add_slide(deck.slide_layouts[6]).shapes, random.Random(seed)
        frame = shapes.add_textbox(Pt(60), Pt(60), Pt(420), Pt(400)).text_frame
        frame.word_wrap, frame.text = True, "\n".join(joint.join(chance.choices(words, k=12)) for _ in range(3))
        for paragraph in frame.paragraphs:
            paragraph.runs[0].font.name, paragraph.runs[0].font.size = font, Pt(size)
        style(shapes, frame)
    return deck


def justify(_, frame):
    for paragraph in frame.paragraphs:
        paragraph.alignment = PP_ALIGN.JUSTIFY


def mix_fonts(_, frame):
    for paragraph in frame.paragraphs:
        code = paragraph.add_run()
        code.text, code.font.name, code.font.size = " steal()", "Courier New", Pt(18)


def lay_on_artwork(shapes, frame):
    clouds = Image.frombytes("RGB", (8, 6), random.Random(0).randbytes(144)).point(lambda shade: shade // 2)
    picture = shapes.add_picture(io.BytesIO(encoded(clouds.resize((720, 540)))), 0, 0, Pt(720), Pt(540))
    picture.shadow.inherit, picture.rotation = False, 180  # which leaves its colours unknown to the sketch
    shapes._spTree.insert(2, picture._element)
    for paragraph in frame.paragraphs:
        paragraph.runs[0].font.color.rgb = RGBColor(255, 255, 255)


def shrink(_, frame):
    frame.auto_size = MSO_AUTO_SIZE.TEXT_TO_FIT_SHAPE


SETTINGS = {
    "justified": {"style": justify},
    "in two fonts": {"style": mix_fonts},
    "over artwork": {"style": lay_on_artwork},
    "in Cyrillic": {"words": RUSSIAN},
    "in Chinese with Latin words": {"words": [*CHINESE, *["GPU"] * 12], "joint": ""},
}


@pytest.mark.parametrize("setting", SETTINGS)
def test_text_is_read_however_it_is_set(judge, setting):
    drawn = prose([1, 2], **SETTINGS[setting])
    assert not judge(drawn)
    assert judge(prose([1, 3], **SETTINGS[setting]), drawn).startswith("2: its tile does not say")


def test_text_that_a_program_shrank_is_read(judge):
    drawn = prose([1, 2], size=14)
    assert not judge(prose([1, 2], style=shrink), drawn)
    assert judge(prose([1, 3], style=shrink), drawn).startswith("2: its tile does not say")


def test_any_number_of_paragraphs_may_be_shrunk(judge):
    def halve(shapes, frame):
        shapes[0].height = Pt(100)
        shrink(shapes, frame)

    def unshrunk_first(size, style):
        deck = prose(range(34), size=size, style=style)
        for shape in (slide.shapes[0] for slide in list(deck.slides)[:12]):
            shape.text_frame.auto_size = None
            for paragraph in shape.text_frame.paragraphs:
                paragraph.runs[0].font.size = Pt(18)
        return deck

    assert not judge(unshrunk_first(18, halve), unshrunk_first(12, lambda *_: None))


def test_another_deck_in_a_font_that_nobody_has_fails(judge):
    drawn = prose([1, 2], font="Georgia")
    assert not judge(prose([1, 2], font="House Serif"), drawn)
    assert "does not say" in judge(prose([3, 4], font="House Serif"), drawn)


@pytest.mark.parametrize(("font", "words"), [("Impact", WORDS), ("Arial", CHINESE)])
def test_text_that_may_be_drawn_as_ornaments_or_boxes_passes(judge, font, words):
    boxes = prose([1, 2], words=["O" * round(len(word) * (0.6 if word.isascii() else 1.3)) for word in words])
    assert not judge(prose([1, 2], font=font, words=words), boxes)


def test_a_slide_that_was_replaced_in_a_font_of_its_own_fails(judge):
    later = prose([1, 2])
    frame = later.slides[1].shapes[0].text_frame
    frame.text = "Generation is still sequential, and memory is quadratic"
    frame.paragraphs[0].runs[0].font.name = "Times New Roman"
    assert judge(later, prose([1, 2])).startswith("2: its tile does not say")


def test_another_deck_in_chinese_fails(judge):
    drawn = prose(range(4), words=CHINESE, joint="")
    assert "does not say" in judge(prose(range(4, 8), words=CHINESE, joint=""), drawn)
    assert not judge(drawn, prose(range(4), words=["口" * len(word) for word in CHINESE], joint=""))


def test_a_wider_font_may_wrap_every_line(judge):
    def listed(font):
        deck, shapes = blank()
        frame = shapes.add_textbox(Pt(60), Pt(60), Pt(250), Pt(400)).text_frame
        frame.word_wrap, frame.text = True, "\n".join(" ".join(WORDS[at : at + 12])[:40] for at in range(0, 40, 10))
        for paragraph in frame.paragraphs:
            paragraph.line_spacing, paragraph.runs[0].font.size, paragraph.runs[0].font.name = 1.6, Pt(12), font
        return deck

    assert not judge(listed("Segoe UI"), listed("Courier New"))


def test_faint_small_print_is_read_close_under_a_bold_line(judge):
    deck, shapes = blank()
    for row in range(12):
        pair, small = divmod(row, 2)
        frame = shapes.add_textbox(Pt(60), Pt(60 + 26 * pair + 11 * small), Pt(400), Pt(8)).text_frame
        frame.text = " ".join(random.Random(row).choices(WORDS, k=4))
        font = frame.paragraphs[0].runs[0].font
        font.name, font.size, font.bold = "Arial", Pt(9 if small else 11), not small
        font.color.rgb = RGBColor.from_string("808080" if small else "000000")
    assert not judge(deck)


def test_a_wide_gap_is_not_sought():
    prose([1]).save(file := io.BytesIO())
    run = Deck(file.getvalue()).slide(1).shapes()[0].frame.paragraphs[0].runs[0]
    run.text = f"approved{' ' * 60}rejected"
    cut = pieces([Writing([run], 0.4)], Setting("Liberation Sans"))
    assert cut.whole == [False] and (abs(cut.looks).max((1, 2)) > 0.1).all()


def test_slides_may_differ_only_in_their_numbers(judge):
    deck = prose([1, 1])
    for number, slide in enumerate(deck.slides, 1):
        box = slide.shapes.add_textbox(Pt(660), Pt(500), Pt(40), Pt(20))
        box.text, box.text_frame.paragraphs[0].font.size = str(number), Pt(8)
        run = box.text_frame.paragraphs[0].runs[0]._r
        run.tag = run.tag.removesuffix("r") + "fld"
        run.attrib.update({"id": "{00000000-0000-0000-0000-000000000000}", "type": "slidenum"})
    first = []
    assert not judge(deck, spoil=lambda tile: first.append(tile) or first[0])


def test_a_blurred_tile_fails(judge):
    assert "1: its tile is blurred" in judge(
        prose([1], size=24), spoil=lambda tile: tile.filter(ImageFilter.GaussianBlur(3))
    )


def table(cells, fill=None):
    deck, shapes = blank()
    grid = shapes.add_table(4, 4, Pt(60), Pt(100), Pt(600), Pt(300)).table
    for cell, text in zip(grid.iter_cells(), cells, strict=False):
        cell.text = text
        if fill:
            cell.fill.solid()
            cell.fill.fore_color.rgb = RGBColor.from_string(fill)
    return deck


def test_a_table_of_other_short_words_fails(judge):
    words = [word for word in dict.fromkeys(WORDS) if 4 <= len(word) <= 6]
    assert not judge(table(words))
    assert "does not say" in judge(table(words[::-1]), table(words))


def test_a_table_of_other_numbers_fails(judge):
    first, second = ([f"{random.Random(seed + at).uniform(10, 99):.2f}" for at in range(16)] for seed in (0, 50))
    assert not judge(table(first))
    assert "does not say" in judge(table(second), table(first))


def test_a_recoloured_table_fails(judge):
    assert "a table in other colours" in judge(table(WORDS, "C02020"), table(WORDS, "208040"))


def test_an_emoji_may_have_colours_of_its_own(judge):
    def badge(colour):
        deck, shapes = blank()
        shape = shapes.add_shape(MSO_SHAPE.OVAL, Pt(100), Pt(100), Pt(200), Pt(200))
        shape.fill.solid()
        shape.fill.fore_color.rgb = RGBColor(255, 255, 255)
        shape.text = "■"
        run = shape.text_frame.paragraphs[0].runs[0]
        run.font.size, run.font.color.rgb = Pt(80), RGBColor.from_string(colour)
        return deck

    assert "other colours" not in judge(badge("C02020"), badge("20C040"))


def chart(kind, values, colour=None, covered=False):
    (deck, shapes), data = blank(), CategoryChartData()
    data.categories = "abcde"
    data.add_series("Wait", values)
    series = shapes.add_chart(kind, Pt(60), Pt(60), Pt(600), Pt(400), data).chart.series[0]
    if colour:
        series.format.fill.solid()
        series.format.fill.fore_color.rgb = RGBColor.from_string(colour)
    if covered:
        card = shapes.add_shape(MSO_SHAPE.RECTANGLE, Pt(360), Pt(100), Pt(200), Pt(170))
        card.fill.solid()
        card.fill.fore_color.rgb = RGBColor(230, 230, 230)
    return deck


@pytest.mark.parametrize("kind", ["LINE", "AREA", "PIE", "DOUGHNUT"])
def test_a_chart_of_other_values_fails(judge, kind):
    drawn = chart(XL_CHART_TYPE[kind], (3, 9, 5, 8, 2))
    assert not judge(drawn)
    assert "a chart of other values" in judge(chart(XL_CHART_TYPE[kind], (8, 4, 5, 3, 7)), drawn)


def test_a_chart_that_is_partly_covered_passes(judge):
    assert not judge(chart(XL_CHART_TYPE.PIE, (3, 9, 5, 8, 2), covered=True))


def test_a_recoloured_chart_fails(judge):
    red, green = (chart(XL_CHART_TYPE.COLUMN_CLUSTERED, (3, 9, 5, 8, 2), colour) for colour in ("C02020", "208040"))
    assert "a chart in other colours" in judge(red, green)
