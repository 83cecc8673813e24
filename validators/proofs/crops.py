"""Proves that a picture was cut, unedited, from a labelled visual on a page of a PDF."""

from collections.abc import Iterator
from functools import cached_property
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
import pymupdf
from PIL import Image

from ...base.errors import InputError
from ...documents.paper.labels import labels_in, normalise_label
from ...documents.paper.model import Caption
from ...documents.paper.pdf import Page
from ...documents.paper.visuals import floats_on
from .boxes import Box, area, grown, overlap, scaled, share, union
from .edits import Glyph, difference
from .locate import Locator, Place, ink_box, upright
from .pixels import floats, open_image

LEAST_DPI = 48
_MOST_STRAY_LINES = 10
_LEAST_OF_FIGURE, _LEAST_OF_TABLE = 0.05, 0.12  # a figure may have many panels
_ZOOM, _LONGEST_SIDE = 2, 3000  # pixels a point, and pixels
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
        found = floats_on(page)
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
        for origin, problem in self._candidates(picture, guesses, near):
            problem = self._misplaced(origin.box, label, regions, captions) or problem
            if not problem:
                return origin
            refusal = refusal or problem
        raise Refuted(refusal or f"its pixels are not on page {self._number}")

    @cached_property
    def _drawing(self) -> pymupdf.DisplayList:
        return self._page.drawing

    @cached_property
    def _image(self) -> Image.Image:
        drawn = self._drawing.get_pixmap(matrix=pymupdf.Matrix(self._zoom, self._zoom), alpha=False)
        pymupdf.TOOLS.store_shrink(100)  # MuPDF would keep the decoded pictures of every page
        return Image.frombytes("RGB", (drawn.width, drawn.height), drawn.samples_mv)

    @cached_property
    def _grey(self) -> Image.Image:
        return self._image.convert("L")

    @cached_property
    def _locator(self) -> Locator:
        return Locator(self._grey, self._zoom)

    @cached_property
    def _upright_lines(self) -> list[dict[str, Any]]:
        text: dict[str, Any] = pymupdf.TextPage(self._drawing.get_textpage(pymupdf.TEXT_MEDIABOX_CLIP)).extractRAWDICT()
        return [line for block in text["blocks"] for line in block.get("lines", ()) if line["dir"][0] > 0.99]

    def _candidates(self, picture: Image.Image, guesses: list[Box], near: Box) -> Iterator[tuple[Origin, str]]:
        """Each place that `picture` resembles, and what is wrong with its pixels there."""
        grey = picture.convert("L")
        if not (ink := ink_box(grey)) or min(ink[2] - ink[0], ink[3] - ink[1]) < 16:
            raise Refuted("it is blank, or too small to show anything")
        trimmed, edited = picture.crop(ink), None
        rasters = self._rasters(picture)
        for place in self._locator.places(grey.crop(ink), guesses, near):
            if place.score < _ALIKE:
                yield from rasters
            elif problem := self._altered(trimmed, place):
                yield from rasters
                edited = max(edited or (0, None, ""), (place.score, place, problem), key=lambda found: found[0])
            else:
                yield Origin(place.box, place.rotation), ""
            if place.score > _SAME and share(place.box, near) > 0.5:  # elsewhere it may be a look-alike
                break
        yield from rasters
        if edited and edited[1]:
            yield Origin(edited[1].box, edited[1].rotation), edited[2]

    def _altered(self, picture: Image.Image, place: Place) -> str:
        picture, box = upright(picture, place.rotation), place.box
        across, down = picture.width / (box[2] - box[0]), picture.height / (box[3] - box[1])
        if 72 * across < LEAST_DPI:
            return f"at {72 * across:.0f} dpi it is too coarse to read: the least is {LEAST_DPI}"
        if not 0.8 < across / down < 1.25:
            return "it was stretched"
        links = [self._in_pixels(link["from"]) for link in self._page.source.get_links()]
        worst = difference(picture, self._image, self._grey, scaled(box, self._zoom), self._glyphs(box), links)
        where = f"({worst.x / self._zoom:.0f}, {worst.y / self._zoom:.0f})"
        return f"it was edited: {worst.what} at {where} on page {self._number}" if worst.size > 1 else ""

    def _in_pixels(self, box: pymupdf.Rect) -> Box:
        return scaled((box.x0, box.y0, box.x1, box.y1), self._zoom)

    def _glyphs(self, box: Box) -> list[Glyph]:
        """The upright letters, digits and decimal points, if any line lies in `box`."""
        if not any(not line.turn and share(line.box, box) > 0.5 for line in self._page.lines):
            return []
        fonts = self._page.source.get_fonts()
        absent = {name for _, file, kind, name, *_ in fonts if file == "n/a" and kind != "Type3"}
        spans = [span for line in self._upright_lines if share(line["bbox"], box) for span in line["spans"]]
        return [
            Glyph(
                char["c"],
                span["font"],
                scaled((x0, baseline - 0.7 * span["size"], x1, baseline), self._zoom),
                span["font"] not in absent,
            )
            for span in spans
            for char, following in zip_longest(span["chars"], span["chars"][1:], fillvalue={"c": ""})
            if char["c"].isalnum() or (char["c"] == "." and following["c"].isdigit())
            for x0, x1, baseline in [map(float, (char["bbox"][0], char["bbox"][2], char["origin"][1]))]
        ]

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
                    yield Origin(scaled(self._in_pixels(box * source.rotation_matrix), 1 / self._zoom), 0), ""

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


def open_crop(data: bytes, name: str) -> Image.Image:
    try:
        return open_image(data, name)
    except InputError as error:
        raise Refuted(str(error)) from error
