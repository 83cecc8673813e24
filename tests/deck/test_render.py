import io
import os
import subprocess
import sys
import time

import psutil
import pytest
from PIL import Image, ImageChops
from pptx.chart.data import BubbleChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from slideproof.base import process
from slideproof.base.errors import InputError, SetupError
from slideproof.base.sandbox import Sandbox, sandbox_problem
from slideproof.documents.deck import Deck
from slideproof.documents.deck.render import cache, make_grid, render_deck
from slideproof.documents.deck.render.extract import Extractor
from slideproof.documents.deck.xml import MC, A, Element, etree, find, new
from support.edits import SAMPLE, edited, update
from support.slides import Sheet


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SLIDEPROOF_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def no_office(monkeypatch):
    monkeypatch.setenv("SLIDEPROOF_SOFFICE", "not-installed")


def pixels(slide):
    return Image.open(io.BytesIO(slide.png)).convert("RGB")


def ink(slide):
    return ImageChops.invert(pixels(slide)).getbbox()


def cards(*colors):
    sheet = Sheet()
    for index, color in enumerate(colors):
        (sheet.next() if index else sheet).card((0, 0, 360, 270), color)
    return sheet


def first_text(deck, number=1) -> Element:
    return next(deck.slide(number).root.iter(A + "p"))


def bubbles():
    """A chart that the embedded renderer refuses."""
    data = BubbleChartData()
    data.add_series("one").add_data_point(1, 2, 3)
    (sheet := Sheet()).shapes.add_chart(XL_CHART_TYPE.BUBBLE, 0, 0, 6000000, 5000000, data)
    return sheet


def test_each_slide_is_drawn_at_the_width_asked_for(tmp_path):
    path = cards("FF0000", "0000FF").save(tmp_path / "déjà vu.pptx")
    slides = render_deck(path, width=333)
    assert [pixels(slide).getpixel((50, 50)) for slide in slides] == [(255, 0, 0), (0, 0, 255)]
    assert {(slide.renderer, pixels(slide).size, slide.warning) for slide in slides} == {("embedded", (333, 250), None)}
    assert render_deck(path, [2], 333)[0].png == slides[1].png


def test_many_slides_drawn_at_once_come_back_in_order_and_as_when_drawn_alone(tmp_path, monkeypatch):
    colors = [f"{20 * n:02X}0000" for n in range(12)]
    (sheet := cards(*colors)).picture((400, 0, 700, 200), (3000, 2000), "blue")
    calls = []
    slides = render_deck(deck := sheet.deck(), range(12, 0, -1), 200, meanwhile=lambda: calls.append(1))
    assert [pixels(slide).getpixel((50, 40))[0] for slide in slides] == list(range(220, -1, -20)) and calls == [1]
    assert pixels(slides[0]).getpixel((150, 20)) == (0, 0, 255)
    monkeypatch.setenv("SLIDEPROOF_CACHE", str(tmp_path / "other"))
    assert render_deck(deck, [12], 200) == slides[:1]


def test_only_what_changed_is_drawn_again():
    deck = cards("FF0000", "00FF00", "0000FF").deck()

    def cached():
        return [slide.cached for slide in render_deck(deck, width=200)]

    assert (cached(), cached()) == ([False] * 3, [True] * 3)
    first_text(deck, 2).append(new("a:r", new("a:t", "edited")))
    assert cached() == [True, False, True]
    order = find(deck.root, "p:sldIdLst")
    order.append(order[0])
    deck.forget()
    assert cached() == [True] * 3
    next(deck.package.xml(deck.slide(1).design.theme.part).iter(A + "srgbClr")).set("val", "123456")
    assert cached() == [False] * 3


def test_a_slide_shows_its_own_number():
    deck = cards("000000", "000000").deck()
    for number in (1, 2):
        first_text(deck, number).append(new("a:fld", new("a:t", "#"), type="slidenum"))
    first, second = render_deck(deck)
    plain = cards("000000").deck()
    first_text(plain).append(new("a:r", new("a:t", "2")))
    assert first.png != second.png == render_deck(plain)[0].png


def test_a_damaged_or_unwritable_cache_only_costs_time(tmp_path, monkeypatch):
    deck = cards("FF0000").deck()
    (good,) = render_deck(deck)
    (entry,) = (tmp_path / "cache/renders").iterdir()
    entry.write_bytes(entry.read_bytes()[:-20])
    assert render_deck(deck) == [good]
    cache.trim(0)
    assert not entry.exists()
    (tmp_path / "file").touch()
    monkeypatch.setenv("SLIDEPROOF_CACHE", str(tmp_path / "file"))
    assert render_deck(deck) == [good]


@pytest.mark.parametrize("pair", ["注意", "한국", "ひら", "∈ℝ", "✓★", "😀🚀"])
def test_other_scripts_get_glyphs_and_not_identical_boxes(pair, no_office):
    sheet = Sheet()
    sheet.text((10, 10, 300, 90), pair[0], size=48)
    sheet.next().text((10, 10, 300, 90), pair[1], size=48)
    first, second = render_deck(sheet.deck())
    assert first.png != second.png and not first.missing + second.missing


def test_a_negative_crop_leaves_a_margin(no_office):
    (sheet := Sheet()).picture((0, 0, 360, 270), (40, 30), "black")
    sheet.shapes[-1].crop_left = -1
    assert ink(render_deck(sheet.deck(), width=200)[0]) == (50, 0, 100, 75)


def test_a_table_with_no_style_has_no_fill(no_office):
    (sheet := Sheet()).shapes.add_table(2, 2, 0, 0, 3000000, 2000000)
    deck = sheet.deck()
    assert ink(render_deck(deck)[0])
    next(deck.slide(1).root.iter(A + "tblPr")).clear()
    assert not ink(render_deck(deck)[0])


@pytest.mark.parametrize(("mode", "format"), [("RGB", "GIF"), ("CMYK", "JPEG"), ("L", "JPEG"), ("RGB", "TIFF")])
def test_less_common_bitmaps_are_drawn(mode, format, no_office):
    (sheet := Sheet()).picture((0, 0, 360, 270), (40, 30), (0, 0, 0, 255) if mode == "CMYK" else "black", mode, format)
    (slide,) = render_deck(sheet.deck(), width=200)
    assert not slide.missing and pixels(slide).getpixel((50, 40)) == (0, 0, 0)


def test_a_group_does_not_scale_its_members_lines():
    group = (sheet := Sheet()).shapes.add_group_shape()
    group.shapes.add_shape(1, 0, 0, 100, 100).shadow.inherit = False
    group.width = group.height = 1270000
    assert ink(render_deck(sheet.deck(), width=720)[0])[2] == pytest.approx(100, abs=3)


def test_an_equation_with_no_picture_is_spelt_out_and_said_to_be():
    (sheet := Sheet()).text((10, 10, 300, 0), "")
    deck = sheet.deck()
    shape, math = deck.slide(1).tree[-1], '<m xmlns="urn:a14"><oMath><r><t>E=mc</t></r></oMath></m>'
    first_text(deck).append(etree.fromstring(math))
    etree.SubElement(etree.SubElement(deck.slide(1).tree, MC + "AlternateContent"), MC + "Choice").append(shape)
    (slide,) = render_deck(deck)
    assert ink(slide) and "equation" in slide.warning


def test_a_renderer_is_given_no_link_to_follow():
    deck = cards("FF0000").deck()
    deck.package.relate(deck.slide(1).part, "image", "linked.png", external=True)
    package = Extractor(deck).extract(1).to_package()
    assert [link.kind for link in package.relationships(deck.slide(1).part).values()] == ["slideLayout"]


def test_without_libreoffice_a_placeholder_never_passes_for_the_slide(no_office):
    deck = bubbles().deck()
    for _ in range(2):
        (slide,) = render_deck(deck, width=400)
        assert slide.missing == ("chart",) and "LibreOffice" in slide.warning and not slide.cached
        assert pixels(slide).getpixel((1, 298)) == (0xB3, 0x26, 0x1E)
    with pytest.raises(SetupError, match="LibreOffice"):
        render_deck(deck, engine="libreoffice")


def test_libreoffice_stays_warm_and_is_replaced_if_it_dies(need):
    need("soffice")

    def draw_and_find_worker(width):
        (slide,) = render_deck(bubbles().deck(), width=width)
        assert (slide.renderer, slide.warning, pixels(slide).width) == ("libreoffice", None, width) and ink(slide)
        return [child for child in psutil.Process().children() if "office_worker" in " ".join(child.cmdline())]

    (worker,) = draw_and_find_worker(300)
    assert draw_and_find_worker(301) == [worker]
    worker.kill()
    draw_and_find_worker(302)
    assert draw_and_find_worker(303) not in ([], [worker])


def test_both_renderers_work_in_the_sandbox(tmp_path, need):
    need("soffice", "bwrap")
    if problem := sandbox_problem():
        pytest.skip(problem)
    (sheet := bubbles()).next().text((10, 10, 300, 90), "注意 attention")
    sheet.save(tmp_path / "deck.pptx")
    code = "import slideproof.documents.deck.render as r; print(*(s.renderer for s in r.render_deck('deck.pptx')))"
    command = Sandbox("/workspace", {"/workspace": tmp_path}).wrap([sys.executable, "-c", code])
    done = process.run(command, env={"HOME": "/tmp/home", "PATH": os.defpath}, timeout=120)
    assert done.text.split() == ["libreoffice", "embedded"], done.complaint


def test_the_grid_holds_every_slide_in_order_and_is_repeatable():
    slides = render_deck(cards("FF0000", "00FF00", "0000FF", "000000").deck(), width=480)
    grid = Image.open(io.BytesIO(make_grid(slides, columns=2)))
    corners = [(x, y) for y in (0, grid.height // 2) for x in (0, grid.width // 2)]
    assert [grid.getpixel((x + 99, y + 99)) for x, y in corners] == [(255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0)]
    assert make_grid(slides, format="JPEG") == make_grid(slides, format="JPEG")


@pytest.mark.parametrize(("options", "message"), [({"slides": [2]}, "no slide 2"), ({"width": 10**6}, "width")])
def test_bad_requests_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        render_deck(cards("FF0000").deck(), **options)


def test_real_decks_are_drawn_and_saved_smartart_needs_no_libreoffice(corpus, no_office):
    for path in corpus.glob("decks/*.pptx"):
        assert "the slide" not in render_deck(path, [1], 200)[0].missing, path.name
    assert not render_deck(corpus / "decks/tika-testppt-groups.pptx", [2], 200)[0].missing


def test_libreoffice_and_its_files_go_when_we_are_killed(tmp_path, need):
    need("soffice")
    path, scratch = bubbles().save(tmp_path / "deck.pptx"), tmp_path / "scratch é"
    scratch.mkdir()
    code = "import os, sys, slideproof.documents.deck as d; print(d.render_deck(sys.argv[1])[0].renderer, flush=True)"
    command = [sys.executable, "-c", code + "; os.kill(os.getpid(), 9)", path]
    done = subprocess.run(command, env={**os.environ, "TMPDIR": str(scratch)}, capture_output=True, text=True)
    assert done.stdout == "libreoffice\n"
    deadline = time.monotonic() + 10
    while list(scratch.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not list(scratch.iterdir())


def test_a_placeholder_takes_its_fill_from_the_layout_and_its_colour_from_the_masters_body():
    sheet = Sheet(7)  # its caption shares an index with the master's grey date
    fill = sheet.slide.slide_layout.placeholders[0].fill
    fill.solid()
    fill.fore_color.rgb = RGBColor(255, 0, 0)
    sheet.shapes.title.text, sheet.slide.placeholders[2].text = ".", "█████"
    image = pixels(render_deck(sheet.deck(), width=1440)[0])
    assert image.getpixel((400, 60)) == (255, 0, 0)
    assert image.crop((80, 230, 500, 300)).convert("L").getextrema()[0] < 20


def test_a_subscript_is_smaller():
    (sheet := Sheet()).text((0, 0, 700, 90), "MMMMMM", size=60)
    deck = sheet.deck()
    full = ink(render_deck(deck)[0])[2]
    next(deck.slide(1).root.iter(A + "rPr")).set("baseline", "-25000")
    assert ink(render_deck(deck)[0])[2] == pytest.approx(full * 2 / 3, rel=0.05)


def test_a_link_is_drawn_in_the_colour_of_links():
    linked = edited(SAMPLE, update(2, 2, link="https://example.org"))
    for data, blue in ((SAMPLE, False), (linked, True)):
        (slide,) = render_deck(Deck(data), [2], engine="embedded")
        assert ((0, 0, 255) in {color for _, color in pixels(slide).getcolors(2**20)}) == blue
