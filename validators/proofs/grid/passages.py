"""Where a shape's text may lie in a tile, in whatever font it was drawn. Boxes are in the tile's pixels."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby

from ....documents.deck.inherit import FURNITURE
from ....documents.deck.measure import has_exact_metrics
from ....documents.deck.model import Paragraph, Shape, Table, TextFrame
from ....documents.deck.text_layout import ANCHORED, PlacedLine, cell_boxes, fitting_scale, lay_out, text_box
from ....documents.deck.xml import A
from ..boxes import Box, grown, scaled, share, touch, union
from ..shown import outline
from .canvas import ANY_COLOUR, brightness
from .lettering import is_ideograph

_ENDLESS = 10**6
_BOXES = (None, "rect", "roundRect")
_LEAST_CONTRAST, _EVEN = 45, 40  # shades of grey
_THIN = 7  # pixels: type whose strokes are under one


@dataclass(eq=False, slots=True)
class Block:
    """A paragraph, as it falls in its own font."""

    paragraph: Paragraph
    lines: list[Box]
    size: float
    width: float
    """That its lines may fill."""
    text: str
    font: str
    """Of most of its letters."""
    ideographic: bool
    regularity: float
    """The share of it that every program sets in that font, with even spaces. None of a date, for one."""
    clear: bool = True
    """It stands out from an even ground, and nothing lies over it."""
    crowded: bool = False
    """In a wider font it could run under something or off the slide, or other text over it."""

    @property
    def least_contrast(self) -> float:
        """Thin strokes lose most of theirs in a tile."""
        return _LEAST_CONTRAST * max(_THIN / (self.size or 1), 1)

    def contrast(self, darkest: float, lightest: float) -> float:
        """Of its faintest letters, on a ground of those shades."""
        shades = [brightness(run.color) for run in self.paragraph.runs if run.text.strip()]
        return min([max(darkest - shade, shade - lightest) for shade in shades], default=0)


@dataclass(eq=False, slots=True)
class Passage:
    """The text of a shape or of a table's cell."""

    blocks: list[Block]
    box: Box
    extent: Box
    """Of its lines."""
    spill: Box
    """What it would take with a few more lines, as a wider font needs."""
    room: Box
    """Where its lines could be in any font."""
    scale: float
    """Pixels to a point of its type."""
    colours: Collection[str]
    shrunk: float
    """About the share of its size that it is drawn at."""
    scales: tuple[float, float]
    """The least and the most that this share may be."""
    cell: bool = False
    ground: Collection[str] = ()
    """The colours of a cell."""

    def may_be(self, share_of_size: float) -> bool:
        return self.scales[0] <= share_of_size <= self.scales[1]

    def set_on(self, darkest: float, lightest: float) -> None:
        """Say how bright the ground behind it is."""
        for block in self.blocks:
            contrast = block.contrast(darkest, lightest)
            block.clear = contrast > block.least_contrast and lightest - darkest < max(_EVEN, contrast)
            block.regularity *= 1 if block.clear else 0.6

    def hide(self, cover: Box) -> None:
        """Something is drawn in front of it there."""
        for block in self._near(cover):
            block.crowded = True
            if any(share(line, cover) >= 0.1 for line in block.lines):
                block.clear, block.regularity = False, 0

    def meet(self, other: "Passage") -> None:
        """Text that is written over other text cannot be read."""
        for one, over in ((self, other), (other, self)):
            if touch(one.extent, over.spill):
                for block in one._near(over.spill):
                    block.crowded = True
                for line in (line for block in over.blocks for line in block.lines):
                    one.hide(line)

    def _near(self, cover: Box) -> list[Block]:
        """The paragraphs that a few more lines could push there."""
        if not touch(self.spill, cover):
            return []
        up, down = self.extent[1] - self.spill[1], self.spill[3] - self.extent[3]
        return [
            block
            for at, block in enumerate(self.blocks)
            if cover[1] < max(block.lines[-1][3], block.lines[0][3] + down * bool(at))
            and block.lines[0][1] - up < cover[3]
        ]


def passages(shape: Shape, scale: float) -> tuple[list[Passage], Box | None]:
    """Its text, and the room taken by what cannot be foreseen: a table's rules, or turned or spread-out text."""
    box, frame = scaled(outline(shape), scale), shape.frame
    if not (shape.table or (frame and shape.text.strip())):
        return [], None
    if shape.table:
        found = _cells(shape.table, shape.box, scale)
        bottom = max([box[3] + 0.6 * (box[3] - box[1]), *(passage.room[3] for passage in found)])
        return found, grown((*box[:3], bottom + 4 * len(shape.table.heights)), 1)
    assert frame
    spread_out = any(run.spacing > run.size / 2 for paragraph in frame.paragraphs for run in paragraph.runs)
    if frame.vertical or shape.rotation or spread_out:
        return [], grown(box, 16, 16 if shape.rotation else 1000)
    small_capitals = any(run.get("cap") == "small" for run in shape.element.iter(A + "rPr"))
    regularity = 0 if small_capitals or shape.placeholder in FURNITURE else 1 if shape.geometry in _BOXES else 0.5
    passage = _passage(frame, text_box(shape), shape.box, scale, regularity)
    if passage and next(shape.element.iter(A + "hlinkClick"), None) is not None:
        passage.colours = ANY_COLOUR
    return [passage] if passage else [], None


def _cells(table: Table, frame: Box, scale: float) -> list[Passage]:
    found = []
    for _, _, cell, box in cell_boxes(table, *frame[:2]):
        if not cell.frame.vertical and (passage := _passage(cell.frame, box, box, scale, 1)):
            x0, y0, x1, y1 = passage.room
            drift = y1 - scale * frame[1]  # programs disagree on the height of each row above it
            passage.room, passage.ground = (x0, y0 - 0.2 * drift, x1, y1 + 0.5 * drift), cell.fill.colors
            passage.cell = True
            found.append(passage)
    return found


def _passage(frame: TextFrame, box: Box, outer: Box, scale: float, regularity: float) -> Passage | None:
    layout = lay_out(frame, box)
    if not layout.lines:
        return None
    x0, y0, x1, y1 = zip(*(line.box for line in layout.lines), strict=True)
    extent = scaled((min(x0), min(y0), max(x1), max(y1)), scale)
    runs = [run for paragraph in frame.paragraphs for run in paragraph.runs]
    known = all(has_exact_metrics(run.font) for run in runs)
    slack = (0.4 if known else 0.7) * (extent[3] - extent[1]) + 1.5 * scale * layout.lines[0].size
    room = grown(extent, (0.35 if known else 1) * (extent[2] - extent[0]) + 8, slack)
    left, _, right, _ = grown(union(scaled(outer, scale), extent), 2)
    if not frame.wrap:  # LibreOffice centres such text in its box
        room = min(room[0], left), room[1], max(room[2], right), room[3]
    elif len(layout.lines) > 1:
        room = left, room[1], right, room[3]
    else:
        room = max(room[0], left), room[1], min(room[2], right), room[3]
    shrunk, scales = 1, (0.9, 1)  # kerning draws letters closer, and a program may shrink what nearly fits
    if frame.autofit == "shrink":
        overflows = layout.height > box[3] - box[1]
        shrunk = (fitting_scale(frame, box) or 0.25) / frame.font_scale if overflows else 1
        scales = min(0.65 * shrunk, 0.9), max(1.03 / frame.font_scale, 1)
        room = union(room, scaled(box, scale)) if overflows else room
    usable = box[2] - box[0] - frame.insets[0] - frame.insets[2]
    groups = groupby(layout.lines, lambda line: id(line.paragraph))
    blocks = [_block(list(lines), frame, usable, scale, regularity) for _, lines in groups]
    colours = {colour for run in runs for colour in (run.color, run.highlight) if colour}
    full = sum(block.lines[0][2] - block.lines[0][0] > 0.7 * usable * scale for block in blocks)
    pitch = max(1.2 * blocks[0].size, (extent[3] - extent[1]) / max(len(layout.lines) - 0.4, 1))
    more = frame.wrap * (full * pitch + 0.2 * (extent[3] - extent[1]) * bool(full))
    up = ANCHORED.get(frame.anchor, 0) * more
    spill = extent[0], extent[1] - up, extent[2], extent[3] + more - up
    room = union(room, spill)
    return Passage(blocks, scaled(outer, scale), extent, spill, room, scale * frame.font_scale, colours, shrunk, scales)


def _block(lines: list[PlacedLine], frame: TextFrame, usable: float, scale: float, regularity: float) -> Block:
    paragraph, size = lines[0].paragraph, max([line.size for line in lines])
    letters: dict[str, int] = {}
    for run in paragraph.runs:
        steady = not (run.field or run.baseline) and 1.4 * run.size * frame.font_scale >= size
        letters[run.font] = letters.get(run.font, 0) + len(run.text) * steady
    font, text = max(letters, key=letters.__getitem__), paragraph.text
    regularity *= letters[font] / len(text) * (0.7 if paragraph.align == "justify" and len(lines) > 1 else 1)
    width = (usable / max(frame.columns, 1) - paragraph.margin) * scale if frame.wrap else _ENDLESS
    boxes = [scaled(line.box, scale) for line in lines]
    ideographic = not text.isascii() and any(map(is_ideograph, set(text)))
    return Block(paragraph, boxes, scale * size, width, text.strip(), font, ideographic, regularity)
