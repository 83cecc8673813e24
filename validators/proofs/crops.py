"""Proves that a picture was cut, unedited, from a labelled visual on a page of a PDF."""

from collections.abc import Iterator
from typing import NamedTuple

from PIL import Image

from ...base.errors import InputError
from ...documents.paper.labels import labels_in, normalise_label
from ...documents.paper.model import Caption
from ...documents.paper.pdf import Page
from ...documents.paper.visuals import floats_on
from .boxes import Box, area, grown, overlap, share, touch, union
from .drawn import DrawnPage
from .locate import ink_box
from .pixels import open_image

_MOST_STRAY_LINES = 10
_LEAST_OF_FIGURE, _LEAST_OF_TABLE = 0.05, 0.12  # a figure may have many panels
_ALIKE, _CLOSE, _SAME = 0.7, 0.85, 0.95  # correlations
_LOOK_ALIKES = 6  # places tried from the first that is the same but for an edit: panels may be near twins


class Refuted(Exception):
    """The picture is not what the manifest says. The message says why."""


class Origin(NamedTuple):
    box: Box
    rotation: int


class SourcePage:
    """A page of the paper, with its captions and the visuals that they name."""

    def __init__(self, page: Page) -> None:
        self._page, self._number = page, page.number
        self._drawn = DrawnPage(page)
        found = floats_on(page, self._drawn.ink())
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
        for drawn in self._drawings():
            for origin, problem in _candidates(drawn, picture, guesses, near):
                problem = self._misplaced(origin.box, label, regions, captions) or problem
                if not problem:
                    return origin
                refusal = refusal or problem
        raise Refuted(refusal or f"its pixels are not on page {self._number}")

    def _drawings(self) -> Iterator[DrawnPage]:
        """As MuPDF draws it, and then with its hairlines solid, as poppler does."""
        self._drawn.beyond_hairlines = False
        yield self._drawn
        if not self._drawn.beyond_hairlines:
            yield DrawnPage(self._page, thinnest=1.2)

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
        if own > 0.9 * min(map(area, regions), default=own) and len(stray) > _MOST_STRAY_LINES // 2:
            return f"it shows {len(stray)} lines of body text with {label}: crop it closer"
        # The visual's box is a guess, so graphics that touch its caption will do as well.
        lines = [line.box for line in self._page.lines if not line.turn and (line.words >= 6 or regions)]
        if sum(area(overlap(line, box)) for line in prose) > 0.25 * area(box):
            return f"it shows mostly body text, not {label}"
        if len(stray) > _MOST_STRAY_LINES // 2:
            return f"it shows body text and more, not just {label}"
        written = sum(area(overlap(line, box)) for line in lines) / area(box)
        beside = any(touch(grown(caption, 36), box) and share(box, caption) < 0.5 for caption in captions)
        return "" if beside and written < 0.25 else f"it is not at the caption of {label}"

    def _plain_captions(self, label: str) -> Iterator[Caption]:
        """Text that opens with `label` as a caption would, for one that the paper's reader passed over."""
        for block in self._page.blocks:
            first = block.lines[0]
            opens = not first.turn and normalise_label(first.text) == label and len(labels_in(first.text)) == 1
            if opens and not any(word.islower() for word in first.text.split()[2:3]):
                yield Caption(label, " ".join(line.text for line in block.lines), block.box)


def _candidates(drawn: DrawnPage, picture: Image.Image, guesses: list[Box], near: Box) -> Iterator[tuple[Origin, str]]:
    """Each place that `picture` resembles, and what is wrong with its pixels there."""
    grey = picture.convert("L")
    if not (ink := ink_box(grey)) or min(ink[2] - ink[0], ink[3] - ink[1]) < 16:
        raise Refuted("it is blank, or too small to show anything")
    trimmed, grey, edited, alike = picture.crop(ink), grey.crop(ink), None, 0
    rasters = ((Origin(box, 0), "") for box in drawn.rasters(picture))
    for place in drawn.locator.places(grey, guesses, near):
        # Once a close fit is refused, only a closer one may overrule it: a worse one would get more tolerance.
        if place.score < (edited[0] + 0.002 if edited and edited[0] > _CLOSE else _ALIKE):
            yield from rasters
        elif problem := drawn.altered(trimmed, grey, place):
            yield from rasters
            edited = max(edited or (0, None, ""), (place.score, place, problem), key=lambda found: found[0])
        else:
            yield Origin(place.box, place.rotation), ""
        alike += bool(alike or place.score > _SAME and share(place.box, near) > 0.5)
        if alike == _LOOK_ALIKES:
            break
    yield from rasters
    if edited and edited[1]:
        yield Origin(edited[1].box, edited[1].rotation), edited[2]


def open_crop(data: bytes, name: str) -> Image.Image:
    try:
        return open_image(data, name)
    except InputError as error:
        raise Refuted(str(error)) from error
