"""What an audience would see of a deck: no hidden slide, and nothing hidden, covered, tiny or off the slide."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...documents.deck.deck import Deck, Slide
from ...documents.deck.geometry import Placement, transform_of
from ...documents.deck.inherit import FURNITURE
from ...documents.deck.model import Fill, Run, Shape, TextFrame
from ...documents.deck.xml import TRUE, A, number
from .boxes import Box, area, grown, overlap, share

READABLE_SHARE = 0.025  # of the slide's area
_SMALLEST_TYPE, _SMALL_TYPE = 5 / 405, 13 / 405  # of the slide's height
_EXHIBITS = ("picture", "table", "chart", "smartart", "media", "object")


class Text(NamedTuple):
    paragraphs: list[str]
    size: float
    """Of its first paragraph, in points."""
    box: Box
    placeholder: str | None

    @property
    def text(self) -> str:
        return "\n".join(self.paragraphs)


@dataclass
class ShownSlide:
    slide: Slide
    running: Collection[str] = ()
    """The letters of the deck's running heads and feet."""

    @property
    def number(self) -> int:
        return self.slide.number

    @cached_property
    def page(self) -> Box:
        return 0, 0, *self.slide.deck.size

    @cached_property
    def shapes(self) -> list[Shape]:
        return [shape for shape in self._own if not shape.hidden and shape.kind != "group"]

    @property
    def layers(self) -> list[Shape]:
        """Every shape from back to front, with the layout's artwork, groups and hidden shapes."""
        return self._artwork + self._own

    @cached_property
    def texts(self) -> list[Text]:
        """The legible text of shapes and table cells, but not dates, footers and slide numbers."""
        found = []
        for at, shape in enumerate(self.shapes):
            if not (shape.table or shape.text.strip()) or shape.placeholder in FURNITURE:
                continue
            box = grown(outline(shape), 1)
            if share(box, self.page) < 0.3 or self._covered(at) > 0.9:
                continue
            cells = [cell for row in shape.table.cells for cell in row if not cell.covered] if shape.table else [shape]
            for cell in cells:
                if cell.frame and (lines := self._legible(cell.frame, self._behind(at, cell.fill))):
                    role = "table" if shape.table else shape.placeholder
                    found.append(Text([text for text, _ in lines], lines[0][1], box, role))
        return found

    @cached_property
    def exhibits(self) -> list[Shape]:
        """Pictures, tables and charts that are large enough to be content, and are not the backdrop."""
        return [
            shape
            for at, shape in enumerate(self.shapes)
            if shape.kind in _EXHIBITS
            and area(overlap(outline(shape), self.page)) >= READABLE_SHARE * area(self.page)
            and (share(self.page, shape.box) < 0.95 or shape.kind != "picture" or len(self.shapes) == 1)
            and (not shape.table or any(cell.frame.text.strip() for row in shape.table.cells for cell in row))
            and self._covered(at) < 0.9
        ]

    @property
    def has_exhibit(self) -> bool:
        """It may decode a picture, so ask it last."""
        return not all(map(self._blank, self.exhibits))

    @property
    def empty(self) -> bool:
        return not any(any(map(str.isalpha, text.text)) for text in self.body_and_heading) and not self.has_exhibit

    @property
    def body_and_heading(self) -> list[Text]:
        """The text above the strip at the foot, where sources and page numbers go, but no running head or foot."""
        above = (text for text in self.texts if text.box[1] < 0.89 * self.page[3])
        return [text for text in above if self.marginal(text) not in self.running]

    def marginal(self, text: Text) -> str | None:
        """Its letters, if it is a line of small type near the top or the bottom."""
        height = self.page[3]
        outer = text.box[3] < 0.15 * height or text.box[1] > 0.8 * height
        small = len(text.paragraphs) == 1 and text.size < _SMALL_TYPE * height
        return re.sub(r"[\W\d]", "", text.text) if outer and small else None

    def obscured(self, at: int, aspect: float) -> str:
        """Why the picture `shapes[at]`, whose image is `aspect` times as wide as high, cannot be read, if it can't."""
        shape = self.shapes[at]
        box, (left, top, right, bottom) = outline(shape), shape.crop
        across, down = 1 - left - right, 1 - top - bottom
        kept = (1 - max(left, 0) - max(right, 0)) * (1 - max(top, 0) - max(bottom, 0))
        if kept < 0.5 or min(across, down) <= 0:
            return "is mostly cropped away"
        if share(box, self.page) < 0.8:
            return "lies off the slide"
        if (part := area(shape.box) * kept / (across * down) / area(self.page)) < READABLE_SHARE:
            return f"is too small to read ({part:.1%} of the slide; the least is {READABLE_SHARE:.1%})"
        if not 0.5 < (shape.box[2] - shape.box[0]) / (shape.box[3] - shape.box[1]) / (aspect * across / down) < 2:
            return "is stretched out of shape"
        flip_h, flip_v = flips(shape, "flipH") % 2, flips(shape, "flipV") % 2
        if flip_h != flip_v:
            return "is mirrored"
        if 135 < (shape.rotation + 180 * flip_v) % 360 < 225:
            return "is upside down"
        if _washed_out(shape):
            return "is transparent or washed out"
        return "is covered by other shapes" if self._covered(at) > 0.35 else ""

    def _covered(self, at: int) -> float:
        """The share of a shape that opaque shapes in front of it hide."""
        box = grown(outline(self.shapes[at]), 0.5)
        covers = [
            outline(shape) for shape in self.shapes[at + 1 :] if share(box, outline(shape)) and self._opaque(shape)
        ]
        if not covers:
            return 0
        steps = [(step + 0.5) / 12 for step in range(12)]
        points = [(box[0] + u * (box[2] - box[0]), box[1] + v * (box[3] - box[1])) for u in steps for v in steps]
        return sum(any(c[0] <= x <= c[2] and c[1] <= y <= c[3] for c in covers) for x, y in points) / len(points)

    def _blank(self, shape: Shape) -> bool:
        from .pixels import is_blank

        package = self.slide.deck.package
        return shape.kind == "picture" and (part := shape.part or "") in package and is_blank(package.read(part))

    def _opaque(self, shape: Shape) -> bool:
        if shape.kind == "picture" and shape.part and not _washed_out(shape):
            from .pixels import is_opaque

            return is_opaque(self.slide.deck.package.read(shape.part))
        solid = shape.geometry in (None, "rect", "roundRect", "ellipse") and not shape.rotation % 90
        return solid and shape.fill.kind != "none" and shape.fill.opacity > 0.8

    def _behind(self, at: int, own: Fill) -> Fill:
        if own.kind != "none":
            return own
        box = self.shapes[at].box
        for shape in reversed(self._artwork + self.shapes[:at]):
            if (shape.fill.kind != "none" or shape.kind in _EXHIBITS) and share(box, outline(shape)) > 0.05:
                return shape.fill if share(box, outline(shape)) > 0.95 else Fill("picture")
        return self.background

    @cached_property
    def _own(self) -> list[Shape]:
        return self.slide.shapes()

    @cached_property
    def _artwork(self) -> list[Shape]:
        return self.slide.inherited_shapes()

    @cached_property
    def background(self) -> Fill:
        return self.slide.background()

    def _legible(self, frame: TextFrame, behind: Fill) -> list[tuple[str, float]]:
        ground = behind.colors[0] if behind.kind == "solid" and behind.opacity > 0.9 and behind.colors else None
        lines = []
        for paragraph in frame.paragraphs:
            runs = [
                run
                for run in paragraph.runs
                if run.size * frame.font_scale >= _SMALLEST_TYPE * self.page[3] * 0.8
                and not run.field
                and (run.highlight or not ground or _distance(run.color, ground) > 12)
            ]
            if text := "".join(map(_spelled, runs)).replace("\v", " ").strip():
                lines.append((text, max(run.size for run in runs) * frame.font_scale))
        return lines


def visible_slides(deck: Deck) -> list[ShownSlide]:
    return [ShownSlide(slide) for slide in deck.slides if not slide.hidden]


def with_content(visible: list[ShownSlide]) -> list[ShownSlide]:
    """The slides that are not empty. One that is listed twice counts once."""
    slides = {shown.slide.part: shown for shown in reversed(visible)}
    uses = Counter(line for slide in slides.values() for line in set(map(slide.marginal, slide.texts)))
    running = {line for line, count in uses.items() if line and count > max(0.6 * len(slides), 2)}
    for slide in slides.values():
        slide.running = running
    return sorted((slide for slide in slides.values() if not slide.empty), key=lambda slide: slide.number)


def shown_slides(deck: Deck) -> list[ShownSlide]:
    """The slides that are neither hidden nor empty."""
    return with_content(visible_slides(deck))


def outline(shape: Shape) -> Box:
    """The upright box around a shape that may be turned."""
    if not shape.rotation:
        return shape.box
    x0, y0, x1, y1 = shape.box
    x, y, width, height, _ = Placement(x0, y0, x1 - x0, y1 - y0, shape.rotation).upright
    return x, y, x + width, y + height


def _spelled(run: Run) -> str:
    return f"^{run.text}" if run.baseline > 0 else f"_{run.text}" if run.baseline < 0 else run.text


def _distance(a: str, b: str) -> int:
    return max(abs(x - y) for x, y in zip(bytes.fromhex(a[1:]), bytes.fromhex(b[1:]), strict=True))


def flips(shape: Shape | None, way: str) -> int:
    """How many of a shape and its groups are flipped that way."""
    count = 0
    while shape:
        transform = transform_of(shape.element)
        count += transform is not None and transform.get(way) in TRUE
        shape = shape.group
    return count


def _washed_out(shape: Shape) -> bool:
    faint = any(number(effect.get("amt"), 1e5) < 5e4 for effect in shape.element.iter(A + "alphaModFix"))
    light = shape.element.iter(A + "lum")
    return faint or any(abs(number(e.get("bright"))) > 6e4 or number(e.get("contrast")) < -6e4 for e in light)
