"""Small edits on a busy figure, and the honest ways of drawing it that they must be told from."""

import io
import subprocess

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageDraw
from slideproof.documents.paper import crop_box
from slideproof.documents.paper.pdf import open_pdf
from slideproof.validators.proofs.crops import Refuted, SourcePage, open_crop
from support.artifacts import cut, encoded

BOX = (100, 100, 460, 260)
GHOSTSCRIPT = "gs -q -sDEVICE=ppmraw -dTextAlphaBits=4 -dGraphicsAlphaBits=4 -r{} -o -"


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    """A photograph with an unframed link, a bar in CMYK, a hairline, and numbers in small type and sideways."""
    grain = np.random.default_rng(0).integers(90, 230, (40, 40, 3), np.uint8)
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_font("body", fontbuffer=pymupdf.Font("tiro").buffer)
        page.insert_image((100, 100, 260, 260), stream=encoded(Image.fromarray(grain).resize((400, 400), 3)))
        page.draw_rect((440, 100, 460, 260), fill=(0, 1, 1, 0), color=None)
        page.draw_line((270, 255), (430, 250), width=0)
        for at in range(10):
            page.insert_text((270 + 16 * at, 130), f"{at}.{9 - at}7", fontname="body", fontsize=4)
            page.insert_text((278 + 16 * at, 220), f"{at}{9 - at}48", fontname="body", fontsize=11, rotate=90)
        page.insert_link(
            {"kind": pymupdf.LINK_URI, "from": pymupdf.Rect(118, 122, 142, 132), "uri": "https://example.org"}
        )
        page.insert_text((100, 280), "Figure 1: A little of everything.")
        document.save(path := tmp_path_factory.mktemp("paper") / "busy.pdf")
    return path


@pytest.fixture
def prove(paper):
    with open_pdf(paper) as pdf:
        yield lambda image: SourcePage(pdf.page(1)).origin(image, "Figure 1")


def drawn_by(command, dpi, paper):
    page = Image.open(io.BytesIO(subprocess.check_output([*command.format(dpi).split(), paper])))
    return page.convert("RGB").crop([round(edge * dpi / 72) for edge in BOX])


def copied(image, source, to):
    """Boxes are in points on the page."""
    scale = image.width / (BOX[2] - BOX[0])
    source, to = ([round((edge - 100) * scale) for edge in box] for box in (source, to))
    image.paste(image.crop(source), to)


EDITS = {
    "written on the photograph": lambda image: ImageDraw.Draw(image).text((90, 90), "99.9", "black", font_size=28),
    "a sideways number": lambda image: copied(image, (300, 195, 312, 222), (332, 195)),
    "a number in small type": lambda image: copied(image, (285, 125, 295, 132), (333, 125)),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("renderer", ["mupdf", "poppler"])
def test_a_small_edit_is_caught(paper, prove, need, renderer, edit):
    need("pdftoppm")
    image = cut(1, BOX, 288, paper) if renderer == "mupdf" else drawn_by("pdftoppm -r {}", 288, paper)
    prove(image)
    EDITS[edit](image)
    with pytest.raises(Refuted, match="edited"):
        prove(image)


def test_a_change_of_every_hue_is_not_taken_for_noise(tmp_path):
    with pymupdf.open() as document:
        page = document.new_page()
        for at in range(24):
            x, y = 105 + 59 * (at % 6), 104 + 39 * (at // 6)
            page.draw_rect((x, y, x + 30 + at, y + 16 + at % 5), fill=[(1, 0.9, 0.75), (0.76, 0.9, 0.97)][at % 2])
        page.insert_text((100, 280), "Figure 1: Pale boxes.")
        document.save(paper := tmp_path / "pale.pdf")
    image = cut(1, BOX, 200, paper).resize((830, 369))
    with open_pdf(paper) as pdf:
        SourcePage(pdf.page(1)).origin(image, "Figure 1")
        with pytest.raises(Refuted, match="a colour was changed"):
            SourcePage(pdf.page(1)).origin(Image.merge("RGB", image.split()[::-1]), "Figure 1")


def test_thin_lines_may_not_change_colours(tmp_path, need):
    need("pdftoppm")
    with pymupdf.open() as document:
        page = document.new_page()
        page.draw_rect(BOX, width=0.5)
        for at, colour in enumerate([(1, 0, 0), (0, 0, 1), (0.6, 0.2, 0), (0, 0.2, 1)]):
            curve = [(110 + 8 * step, 200 + 3 * at - 60 / (1 + step)) for step in range(12)]
            page.draw_polyline(curve, color=colour, width=0.5)
        page.insert_text((100, 280), "Figure 1: Four curves, close together.")
        document.save(paper := tmp_path / "curves.pdf")
    image, part = drawn_by("pdftoppm -r {}", 150, paper), (80, 150, 160, 240)
    with open_pdf(paper) as pdf:
        SourcePage(pdf.page(1)).origin(image, "Figure 1")
        image.paste(Image.merge("RGB", image.crop(part).split()[::-1]), part)
        with pytest.raises(Refuted, match="a colour was changed"):
            SourcePage(pdf.page(1)).origin(image, "Figure 1")


def test_our_own_crop_is_held_to_the_pixel(paper, prove):
    image = open_crop(crop_box(paper, 1, BOX), "it")
    prove(image)
    image.paste("black", (200, 200, 202, 202))
    with pytest.raises(Refuted, match="something was changed"):
        prove(image)


@pytest.mark.parametrize("dpi", [72, 110, 200])
@pytest.mark.parametrize("command", ["pdftoppm -r {}", GHOSTSCRIPT])
def test_other_renderers_pass(paper, prove, need, command, dpi):
    need(command.split()[0])
    assert prove(drawn_by(command, dpi, paper)).box == pytest.approx(BOX, abs=2)


@pytest.mark.parametrize("resampling", Image.Resampling)
def test_any_filter_passes(paper, prove, resampling):
    assert prove(cut(1, BOX, 300, paper).resize((603, 268), resampling)).box == pytest.approx(BOX, abs=2)
