"""Where a shape's text may lie in a tile, in whatever font it was drawn. Boxes are in the tile's pixels."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby

from ....documents.deck.inherit import FURNITURE
from ....documents.deck.measure import has_exact_metrics
from ....documents.deck.model import Paragraph, Shape, Table, TextFrame
from ....documents.deck.text_layout import ANCHORED, cell_boxes, lay_out, text_box
from ....documents.deck.xml import A
from ..boxes import Box, grown, scaled, share, union
from ..shown import outline
from .canvas import ANY_COLOUR, brightness

_BOXES = (None, "rect", "roundRect")
_LEAST_CONTRAST, _EVEN = 45, 40  # shades of grey


@dataclass(eq=False, slots=True)
class Block:
    """A paragraph, as it falls in its own font."""

    paragraph: Paragraph
    lines: list[Box]
    size: float
    steady: bool
    """Every program sets it at that size, with even spaces."""
    clear: bool = True
    """It stands out from an even ground, and nothing lies over it."""

    @property
    def text(self) -> str:
        return self.paragraph.text.strip()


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
    ground: Collection[str] = ()
    """The colours of a cell."""
    crowded: bool = False
    """In a wider font it could run under something, off the slide or over its cell, or other text over it."""

    def set_on(self, darkest: float, lightest: float) -> None:
        """Say how bright the ground behind it is."""
        for block in self.blocks:
            shades = [brightness(run.color) for run in block.paragraph.runs if run.text.strip()]
            contrast = min((max(darkest - shade, shade - lightest) for shade in shades), default=0)
            block.clear = contrast > _LEAST_CONTRAST and lightest - darkest < max(_EVEN, contrast)

    def hide(self, cover: Box) -> None:
        """Something is drawn in front of it there."""
        if _touch(self.spill, cover):
            self.crowded = True
            for block in self.blocks:
                block.clear = block.clear and all(share(line, cover) < 0.1 for line in block.lines)

    def meet(self, other: "Passage") -> None:
        """Text that is written over other text cannot be read."""
        for one, over in ((self, other), (other, self)):
            if _touch(one.extent, over.spill):
                one.crowded = True
                for line in (line for block in over.blocks for line in block.lines):
                    one.hide(line)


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
    steady = not small_capitals and shape.placeholder not in FURNITURE and shape.geometry in _BOXES
    passage = _passage(frame, text_box(shape), shape.box, scale, steady)
    if passage and next(shape.element.iter(A + "hlinkClick"), None) is not None:
        passage.colours = ANY_COLOUR
    return [passage] if passage else [], None


def _touch(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def _cells(table: Table, frame: Box, scale: float) -> list[Passage]:
    found = []
    for _, _, cell, box in cell_boxes(table, *frame[:2]):
        if not cell.frame.vertical and (passage := _passage(cell.frame, box, box, scale, True)):
            x0, y0, x1, y1 = passage.room
            drift = y1 - scale * frame[1]  # programs disagree on the height of each row above it
            passage.room, passage.ground = (x0, y0 - 0.2 * drift, x1, y1 + 0.5 * drift), cell.fill.colors
            passage.crowded = passage.spill != passage.extent
            found.append(passage)
    return found


def _passage(frame: TextFrame, box: Box, outer: Box, scale: float, steady: bool) -> Passage | None:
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
    shrinks = frame.autofit == "shrink" and (layout.height > 0.92 * (box[3] - box[1]) or frame.font_scale < 1)
    blocks = []
    for _, group in groupby(layout.lines, lambda line: id(line.paragraph)):
        lines = list(group)
        paragraph, size = lines[0].paragraph, scale * max(line.size for line in lines)
        uneven = paragraph.align == "justify" or any(
            run.field or "\t" in run.text or 1.4 * run.size * frame.font_scale * scale < size for run in paragraph.runs
        )
        boxes = [scaled(line.box, scale) for line in lines]
        blocks.append(Block(paragraph, boxes, size, steady and not shrinks and not uneven))
    colours = {colour for run in runs for colour in (run.color, run.highlight) if colour}
    usable = box[2] - box[0] - frame.insets[0] - frame.insets[2]
    full = sum(block.lines[0][2] - block.lines[0][0] > 0.7 * usable * scale for block in blocks)
    more = frame.wrap * (full * 1.2 * blocks[0].size + 0.2 * (extent[3] - extent[1]) * bool(full))
    up = ANCHORED.get(frame.anchor, 0) * more
    spill = extent[0], extent[1] - up, extent[2], extent[3] + more - up
    return Passage(blocks, scaled(outer, scale), extent, spill, room, scale * frame.font_scale, colours)
