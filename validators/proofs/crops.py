"""Proves that a picture was cut, unedited, from a labelled visual on a page of a PDF."""

from collections.abc import Iterator
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
import pymupdf
from PIL import Image

from ...base.errors import InputError
from ...documents.paper.boxes import turned
from ...documents.paper.ink import Ink
from ...documents.paper.labels import labels_in, normalise_label
from ...documents.paper.model import Caption
from ...documents.paper.pdf import Page
from ...documents.paper.visuals import floats_on
from .boxes import Box, area, grown, holds, overlap, scaled, share, union
from .edits import Difference, Views, difference
from .glyphs import Glyph, glyphs_on
from .locate import Locator, Place, ink_box, upright
from .pixels import floats, open_image
from .redrawn import Window, changed_spot, is_same, redrawn

LEAST_DPI = 48
_MOST_STRAY_LINES = 10
_LEAST_OF_FIGURE, _LEAST_OF_TABLE = 0.05, 0.12  # a figure may have many panels
_ZOOM, _LONGEST_SIDE = 2, 3000  # pixels a point, and pixels
_KEPT_PARTS = 16
_SMALL_TYPE = 5  # points, from the baseline to the top of a capital
_ALIKE, _SAME = 0.7, 0.95  # correlations


class Refuted(Exception):
    """The picture is not what the manifest says. The message says why."""


class Origin(NamedTuple):
    box: Box
    rotation: int


class SourcePage:
    """A page of the paper, drawn once for all the crops that claim it."""

    def __init__(self, page: Page) -> None:
        self._page, self._number = page, page.number
        self._zoom = min(_ZOOM, _LONGEST_SIDE / max(page.width, page.height))
        self._draw = lru_cache(_KEPT_PARTS)(partial(_drawn, page))
        self._image = _drawn(page, self._zoom, (0, 0, round(page.width * self._zoom), round(page.height * self._zoom)))
        self._grey = self._image.convert("L")
        self._locator = Locator(self._grey, self._zoom)
        small = self._locator.at_one_pixel_a_point()
        found = floats_on(page, Ink.of_grey(small.tobytes(), small.width))
        self._captions = [item.caption(()) for item in found]
        self._regions = [(item.printed.label, item.displayed(item.region.box)) for item in found if item.region]

    def captions(self, label: str) -> list[Caption]:
        """The captions of `label`: a paper may give one in each of two languages."""
        found = [caption for caption in self._captions if caption.label == label]
        if not found:
            others = ", ".join(dict.fromkeys(caption.label for caption in self._captions))
            found = list(self._plain_captions(label))
            if not found:
                raise Refuted(f"page {self._number} has no {label}" + (f": it has {others}" if others else ""))
        return found

    def origin(self, picture: Image.Image, label: str, hint: Box | None = None) -> Origin:
        """Where `picture` was cut from. `hint` only says where to look first."""
        captions = [caption.box for caption in self.captions(label)]
        regions = [box for name, box in self._regions if name == label]
        both = [union(region, caption) for region in regions for caption in captions]
        guesses = [*filter(None, [hint]), *(grown(box, 1) for box in regions + both)]
        near = both[0] if both else grown(captions[0], 250)
        refusal = None
        try:
            for origin, problem in self._candidates(picture, guesses, near):
                problem = self._misplaced(origin.box, label, regions, captions) or problem
                if not problem:
                    return origin
                refusal = refusal or problem
        finally:
            pymupdf.TOOLS.store_shrink(100)  # MuPDF would keep the decoded pictures of every page
        raise Refuted(refusal or f"its pixels are not on page {self._number}")

    @cached_property
    def _glyphs(self) -> list[Glyph]:
        return glyphs_on(self._page)

    @cached_property
    def _links(self) -> list[Box]:
        link, boxes = self._page.source.first_link, []  # `get_links` would also resolve where each one leads
        while link:
            boxes.append(tuple(link.rect))
            link = link.next
        return boxes

    def _candidates(self, picture: Image.Image, guesses: list[Box], near: Box) -> Iterator[tuple[Origin, str]]:
        """Each place that `picture` resembles, and what is wrong with its pixels there."""
        grey = picture.convert("L")
        if not (ink := ink_box(grey)) or min(ink[2] - ink[0], ink[3] - ink[1]) < 16:
            raise Refuted("it is blank, or too small to show anything")
        trimmed, grey, edited = picture.crop(ink), grey.crop(ink), None
        rasters = self._rasters(picture)
        for place in self._locator.places(grey, guesses, near):
            if place.score < _ALIKE:
                yield from rasters
            elif problem := self._altered(trimmed, grey, place):
                yield from rasters
                edited = max(edited or (0, None, ""), (place.score, place, problem), key=lambda found: found[0])
            else:
                yield Origin(place.box, place.rotation), ""
            if place.score > _SAME and share(place.box, near) > 0.5:  # elsewhere it may be a look-alike
                break
        yield from rasters
        if edited and edited[1]:
            yield Origin(edited[1].box, edited[1].rotation), edited[2]

    def _altered(self, picture: Image.Image, grey: Image.Image, place: Place) -> str:
        picture, grey, box = upright(picture, place.rotation), upright(grey, place.rotation), place.box
        across, down = picture.width / (box[2] - box[0]), picture.height / (box[3] - box[1])
        if 72 * across < LEAST_DPI:
            return f"at {72 * across:.0f} dpi it is too coarse to read: the least is {LEAST_DPI}"
        if not 0.8 < across / down < 1.25:
            return "it was stretched"
        true = redrawn(picture, grey, box, self._draw)
        if true and is_same(picture, true):
            return ""
        worst = self._difference(picture, grey, box)
        comparable = not place.rotation  # a page that is drawn turned has its glyphs rounded another way
        if worst.size <= 1 and true and comparable and (spot := changed_spot(picture, true)):
            worst = Difference(2, "something was changed", box[0] + spot[0] / across, box[1] + spot[1] / down)
        where = f"({worst.x:.0f}, {worst.y:.0f})"
        return f"it was edited: {worst.what} at {where} on page {self._number}" if worst.size > 1 else ""

    def _difference(self, picture: Image.Image, grey: Image.Image, box: Box) -> Difference:
        """Against the page as it is drawn already, or against a finer drawing if the crop shows small type."""
        written = any(share(turned(x.box, -x.turn, *self._page.size(x.turn)), box) > 0.5 for x in self._page.lines)
        glyphs = [glyph for glyph in self._glyphs if holds(box, glyph.box)] if written else []
        zoom, true, true_grey, origin = self._zoom, self._image, self._grey, (0, 0)
        finer = min(picture.width / (box[2] - box[0]), 2 * zoom)
        if finer > zoom and sum(glyph.character.isdigit() and glyph.height < _SMALL_TYPE for glyph in glyphs) > 8:
            x0, y0, x1, y1 = map(round, grown(scaled(box, zoom := 2 * zoom), 4))
            true, origin = self._draw(zoom, (x0, y0, x1, y1)), (x0, y0)
            true_grey = true.convert("L")
        part = (
            box[0] * zoom - origin[0],
            box[1] * zoom - origin[1],
            box[2] * zoom - origin[0],
            box[3] * zoom - origin[1],
        )
        return difference(Views(picture, grey), Views(true, true_grey), part, box, glyphs, self._links)

    def _rasters(self, picture: Image.Image) -> Iterator[tuple[Origin, str]]:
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
                    yield Origin(tuple(box * source.rotation_matrix), 0), ""

    def _misplaced(self, box: Box, label: str, regions: list[Box], captions: list[Box]) -> str:
        """Why `box` is not a crop of the visual, or of one panel of it."""
        own = sum(area(overlap(box, region)) for region in regions)
        around = own + sum(area(overlap(box, caption)) for caption in captions)
        prose = [line.box for line in self._page.lines if not line.turn and line.words >= 6]
        stray = [
            line for line in prose if share(line, box) > 0.5 and not any(share(line, b) for b in regions + captions)
        ]
        if own and around >= 0.35 * area(box):
            if len(stray) > _MOST_STRAY_LINES:
                return f"it shows {len(stray)} lines of body text with {label}: crop it closer"
            whole = min(area(region) for region in regions)
            least = _LEAST_OF_TABLE if label.startswith("Table") else _LEAST_OF_FIGURE
            return "" if own >= least * whole else f"it shows only a sliver of {label}"
        for other, region in self._regions:
            if other != label and share(box, region) > 0.35:
                return f"it shows {other}, not {label}"
        # The visual's box is a guess, so graphics that touch its caption will do as well.
        lines = [line.box for line in self._page.lines if not line.turn and (line.words >= 6 or regions)]
        if sum(area(overlap(line, box)) for line in prose) > 0.25 * area(box):
            return f"it shows mostly body text, not {label}"
        if len(stray) > _MOST_STRAY_LINES // 2:
            return f"it shows body text and more, not just {label}"
        written = sum(area(overlap(line, box)) for line in lines) / area(box)
        beside = any(area(overlap(grown(caption, 36), box)) and share(box, caption) < 0.5 for caption in captions)
        return "" if beside and written < 0.25 else f"it is not at the caption of {label}"

    def _plain_captions(self, label: str) -> Iterator[Caption]:
        """Text that opens with `label` as a caption would, for one that the paper's reader passed over."""
        for block in self._page.blocks:
            first = block.lines[0]
            opens = not first.turn and normalise_label(first.text) == label and len(labels_in(first.text)) == 1
            if opens and not any(word.islower() for word in first.text.split()[2:3]):
                yield Caption(label, " ".join(line.text for line in block.lines), block.box)


def _drawn(page: Page, zoom: float, window: Window) -> Image.Image:
    """A window of the page, in the pixels of `zoom`. It is white past the page's edge."""
    clip = pymupdf.Rect(window) / zoom
    drawn = page.drawing.get_pixmap(pymupdf.Matrix(zoom, zoom), pymupdf.csRGB, alpha=False, clip=clip)
    image = Image.frombytes("RGB", (drawn.width, drawn.height), drawn.samples_mv)
    if drawn.irect == window:
        return image
    whole = Image.new("RGB", (window[2] - window[0], window[3] - window[1]), "white")
    whole.paste(image, (drawn.x - window[0], drawn.y - window[1]))
    return whole


def open_crop(data: bytes, name: str) -> Image.Image:
    try:
        return open_image(data, name)
    except InputError as error:
        raise Refuted(str(error)) from error
