"""A page's pixels, and whether a picture has the same ones."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np
import pymupdf
from PIL import Image
from pymupdf import mupdf

from ...documents.paper.boxes import turned
from ...documents.paper.ink import Ink
from ...documents.paper.pdf import Page
from .boxes import Box, Window, area, grown, mapped, moved, overlap, scaled, share, whole
from .edits import ADDED, Difference, Views, difference
from .glyphs import absent_fonts, glyphs_in, text_of
from .locate import Locator, Place, upright
from .pixels import floats, open_image
from .redrawn import changed_spot, is_same, redrawn

LEAST_DPI = 48
_ZOOM, _LONGEST_SIDE = 2, 3000  # pixels a point, and pixels
_KEPT_PARTS = 8
_MOST_REDRAWN = 12_000_000  # pixels
_SMALL_TYPE = 4.25  # points, from the baseline to the top of a capital


class DrawnPage:
    """Drawn once, for its layout and for all the crops that claim it: each new zoom would decode its images again."""

    _decoded: ClassVar[object] = None  # stands for the one whose images MuPDF has decoded

    def __init__(self, page: Page, thinnest: float = 0) -> None:
        """No line is drawn thinner than `thinnest` pixels."""
        self._drawn = partial(_drawn, page, thinnest)
        self._page, self._zoom = page, min(_ZOOM, _LONGEST_SIDE / max(page.width, page.height))
        self._parts: dict[tuple[float, Window], Image.Image] = {}
        self._window = _content(page, self._zoom)
        self._views = Views.of(self._whole())
        self._lines = [turned(line.box, -line.turn, *page.size(line.turn)) for line in page.lines]
        self.beyond_hairlines = False
        """A picture differed in a way that bolder hairlines would not account for."""
        self.locator = Locator(self._views.grey, self._window, (page.width, page.height), self._zoom)

    def ink(self) -> Ink:
        small = self.locator.at_one_pixel_a_point()
        return Ink.of_grey(small.tobytes(), small.width)

    def altered(self, picture: Image.Image, grey: Image.Image, place: Place) -> str:
        """What is wrong with the pixels of `picture`, of which `grey` is a copy, if it was cut from `place`."""
        picture, grey, box = upright(picture, place.rotation), upright(grey, place.rotation), place.box
        across, down = picture.width / (box[2] - box[0]), picture.height / (box[3] - box[1])
        if 72 * across < LEAST_DPI:
            return f"at {72 * across:.0f} dpi it is too coarse to read: the least is {LEAST_DPI}"
        if not 0.8 < across / down < 1.25:
            return "it was stretched"
        true = redrawn(picture, grey, box, self._draw) if picture.width * picture.height < _MOST_REDRAWN else None
        if true and is_same(picture, true):
            return ""
        worst = self._difference(Views(picture, grey), box)
        images, lines = (
            (mapped(one, box, (0, 0, *grey.size)) for one in kind) for kind in (self._images(), self._lines)
        )
        # On a page that is drawn turned, MuPDF rounds glyphs another way.
        if worst.size <= 1 and true and not place.rotation and (spot := changed_spot(picture, true, images, lines)):
            worst = Difference(2, "something was changed", box[0] + spot[0] / across, box[1] + spot[1] / down)
        self.beyond_hairlines |= worst.size > 1 and (bool(true) or worst.what != ADDED)
        where = f"({worst.x:.0f}, {worst.y:.0f})"
        return f"it was edited: {worst.what} at {where} on page {self._page.number}" if worst.size > 1 else ""

    def _whole(self) -> Image.Image:
        if DrawnPage._decoded:
            pymupdf.TOOLS.store_shrink(100)  # MuPDF would keep the decoded images of every page
        DrawnPage._decoded = self._drawn
        return self._drawn(self._zoom, self._window)

    def _draw(self, zoom: float, window: Window) -> Image.Image:
        """MuPDF's pixels depend on what it has decoded, so a part is always drawn after the whole."""
        if (zoom, window) not in self._parts:
            if DrawnPage._decoded is not self._drawn:
                self._whole()
            self._parts = dict([*self._parts.items()][-_KEPT_PARTS:])
            self._parts[zoom, window] = self._drawn(zoom, window)
        return self._parts[zoom, window]

    def _difference(self, crop: Views, box: Box) -> Difference:
        """Against the page as it is drawn already, or against a finer drawing if the crop shows small type."""
        written = any(share(line, box) > 0.5 for line in self._lines)
        glyphs = [*glyphs_in(box, self._text)] if written else []
        zoom, window, true = self._zoom, self._window, self._views
        small = sum(glyph.character.isdigit() and glyph.height < _SMALL_TYPE for glyph in glyphs)
        if small > 8 and crop.grey.width > zoom * (box[2] - box[0]):
            zoom *= 2
            true = Views.of(self._draw(zoom, window := whole(grown(scaled(box, zoom), 4))))
        part = moved(scaled(box, zoom), -window[0], -window[1])
        worst = difference(crop, true, part, box, glyphs, self._links)
        if worst.size > 1 and (absent := absent_fonts(self._page)):  # slow to list, and seldom needed
            glyphs = [glyph._replace(embedded=glyph.font not in absent) for glyph in glyphs]
            return difference(crop, true, part, box, glyphs, self._links)
        return worst

    def rasters(self, picture: Image.Image) -> Iterator[Box]:
        """The places of an embedded image that `picture` is a copy of. The page may clip it, or draw over it."""
        source = self._page.source
        for xref, mask, width, height, *_ in source.get_images():
            if (width, height) != picture.size:
                continue
            plain = pymupdf.Pixmap(pymupdf.csRGB, pymupdf.Pixmap(source.parent, xref))
            versions = [open_image(plain.tobytes(), "an embedded image")]
            if mask:
                alpha = open_image(pymupdf.Pixmap(source.parent, mask).tobytes(), "a mask").convert("L")
                white = Image.new("RGB", picture.size, "white")
                versions.append(Image.composite(versions[0], white, alpha.resize(picture.size)))
            if any(np.abs(floats(version.reduce(2)) - floats(picture.reduce(2))).max() < 32 for version in versions):
                for box in source.get_image_rects(xref):
                    yield _box(box * source.rotation_matrix)

    @cached_property
    def _text(self) -> list[dict[str, Any]]:
        return text_of(self._page)

    @cached_property
    def _links(self) -> list[Box]:
        """Those with a frame. `get_links` would also resolve where each one leads, which is slow."""
        link, boxes = self._page.source.first_link, []
        while link:
            if (link.border or {}).get("width") != 0:
                boxes.append(_box(link.rect))
            link = link.next
        return boxes

    def _images(self) -> Iterator[Box]:
        source = self._page.source
        yield from (_box(pymupdf.Rect(image["bbox"]) * source.rotation_matrix) for image in source.get_image_info())


def _box(rect: pymupdf.Rect) -> Box:
    return rect.x0, rect.y0, rect.x1, rect.y1


def _content(page: Page, zoom: float) -> Window:
    """The part of the page that anything is drawn on: about half of it."""
    device = mupdf.fz_new_bbox_device(marks := mupdf.FzRect())
    mupdf.fz_run_display_list(page.drawing.this, device, mupdf.FzMatrix(), mupdf.FzRect(*page.box), mupdf.FzCookie())
    mupdf.fz_close_device(device)
    box = overlap(grown((marks.x0, marks.y0, marks.x1, marks.y1), 4), page.box)
    return whole(scaled(box if area(box) else page.box, zoom))


def _drawn(page: Page, thinnest: float, zoom: float, window: Window) -> Image.Image:
    """A window of the page, in the pixels of `zoom`. It is white past the page's edge."""
    clip = pymupdf.Rect(window) / zoom
    pymupdf.TOOLS.set_graphics_min_line_width(thinnest)
    try:
        drawn = page.drawing.get_pixmap(pymupdf.Matrix(zoom, zoom), pymupdf.csRGB, alpha=False, clip=clip)
    finally:
        pymupdf.TOOLS.set_graphics_min_line_width(0)
    image = Image.frombytes("RGB", (drawn.width, drawn.height), drawn.samples_mv)
    if drawn.irect == window:
        return image
    padded = Image.new("RGB", (window[2] - window[0], window[3] - window[1]), "white")
    padded.paste(image, (drawn.x - window[0], drawn.y - window[1]))
    return padded
