"""Where each line of a text frame falls, and how tall a table's rows grow."""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

from .measure import LINE_HEIGHT, Font, has_exact_metrics, wrap_spans
from .model import Box, Cell, Paragraph, Run, Shape, Table, TextFrame

# How far in from each side, as a share of the shape, a preset keeps its text.
_TEXT_MARGINS = {"ellipse": 0.146, "flowChartConnector": 0.146, "diamond": 0.25, "flowChartDecision": 0.25}
_BENEFIT_OF_DOUBT = 0.95  # a font that is measured by a stand-in is taken to be this much narrower
_ALIGNED = {"center": 0.5, "right": 1.0}
ANCHORED = {"middle": 0.5, "bottom": 1.0}


class PlacedLine(NamedTuple):
    box: Box  # from the top of its capitals to the bottom of its descenders
    paragraph: Paragraph
    size: float


@dataclass(slots=True)
class Layout:
    lines: list[PlacedLine]  # those that show something
    height: float  # that the frame needs, with its insets


def lay_out(frame: TextFrame, box: Box) -> Layout:
    """Set `frame` in `box`. Text that does not fit spills out, on the sides that its anchor leaves free."""
    left, top, right, bottom = frame.insets
    columns = max(1, frame.columns)
    x0, y0, room = box[0] + left, box[1] + top, box[3] - box[1] - top - bottom
    width = max(1.0, (box[2] - box[0] - left - right) / columns)
    rows: list[tuple[float, float, float, float, float, Paragraph]] = []
    y = used = 0.0
    column = 0
    for index, paragraph in enumerate(frame.paragraphs):
        y += paragraph.space_before if index else 0
        spans = [(run.text.upper() if run.caps else run.text, _font(run, frame)) for run in paragraph.runs]
        first = max(paragraph.indent, 0 if paragraph.bullet else -paragraph.margin)
        available = width - paragraph.margin
        lines = wrap_spans(spans, max(1.0, available) if frame.wrap else math.inf, first)
        largest = max((run.size for run in paragraph.runs), default=paragraph.end.size) * frame.font_scale
        for line in lines:
            size = min(largest, line.size) if paragraph.runs else largest
            pitch = paragraph.line_height or size * LINE_HEIGHT * (paragraph.line_spacing - frame.spacing_reduction)
            if y and y + pitch > room and column + 1 < columns:
                column, y = column + 1, 0.0
            y += pitch
            if line.text:
                align = _ALIGNED.get(paragraph.align, 0.0)
                x = x0 + column * width + paragraph.margin + (available - line.width) * align
                rows.append((x + (first if line is lines[0] else 0), x + line.width, y, pitch, size, paragraph))
                used = max(used, y)
        y += paragraph.space_after
    total = max(used, y - frame.paragraphs[-1].space_after) if frame.paragraphs else 0
    y0 += (room - total) * ANCHORED.get(frame.anchor, 0.0)
    placed = [
        PlacedLine(
            (start, y0 + end - 0.2 * pitch - 0.75 * size, stop, y0 + end - 0.2 * pitch + 0.2 * size), owner, size
        )
        for start, stop, end, pitch, size, owner in rows
    ]
    return Layout(placed, total + top + bottom)


def text_box(shape: Shape) -> Box:
    """The box that a shape's text is set in. For vertical text it lies on its side, about the same centre."""
    x0, y0, x1, y1 = shape.box
    share = 0.5 - _TEXT_MARGINS.get(shape.geometry or "", 0.0)
    x, y, across, down = (x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0) * share, (y1 - y0) * share
    if shape.frame and shape.frame.vertical:
        across, down = down, across
    return x - across, y - down, x + across, y + down


def fitting_scale(frame: TextFrame, box: Box, smallest: float = 0.25) -> float | None:
    """The largest share of its font sizes, in steps of 2.5%, at which `frame` fits `box`. None if none does."""

    def overflows(step: int) -> bool:
        layout = lay_out(replace(frame, font_scale=step / 40, spacing_reduction=0), box)
        wide = any(line.box[2] - line.box[0] > box[2] - box[0] for line in layout.lines)
        return wide or layout.height > box[3] - box[1] + 0.01

    steps = range(math.ceil(smallest * 40), 41)
    fitting = bisect_left(steps, True, key=overflows)
    return steps[fitting - 1] / 40 if fitting else None


def cell_boxes(table: Table, x: float, y: float) -> list[tuple[int, int, Cell, Box]]:
    """Each visible cell's row, column and box, once the rows have grown to hold their text."""
    edges = list(accumulate(table.widths, initial=x))
    heights = list(table.heights)
    cells = [
        (row, column, cell, min(row + cell.rows, len(heights)), edges[min(column + cell.columns, len(edges) - 1)])
        for row, line in enumerate(table.cells)
        for column, cell in enumerate(line[: len(table.widths)])
        if not cell.covered
    ]
    for row, column, cell, end, right in sorted(cells, key=lambda entry: entry[3] - entry[0]):
        if end > row and cell.frame.text and not cell.frame.vertical:
            needed = lay_out(cell.frame, (edges[column], 0, right, 0)).height
            heights[end - 1] += max(0, needed - sum(heights[row:end]))
    tops = list(accumulate(heights, initial=y))
    return [
        (row, column, cell, (edges[column], tops[row], right, tops[end])) for row, column, cell, end, right in cells
    ]


def _font(run: Run, frame: TextFrame) -> Font:
    stretch = (1 if has_exact_metrics(run.font) else _BENEFIT_OF_DOUBT) * (2 / 3 if run.baseline else 1)
    return Font(run.font, run.size * frame.font_scale, run.bold, run.italic, run.spacing, stretch)
