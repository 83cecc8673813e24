"""Captions, told apart from sentences that happen to start a line with "Figure 3"."""

import re
from dataclasses import dataclass
from itertools import pairwise

from .boxes import union, x_overlap, y_overlap
from .ink import Ink
from .labels import LABEL, label_of
from .lines import Line, follows
from .marks import has_cjk, printed
from .model import Box
from .pdf import Page

_SEPARATOR = re.compile(r"\s*(?:[:：.|—–]|-(?= )|$)[\s—–]*")
_OPENING = re.compile(r"\s+(?=[A-Z\d“\"]|\((?:[a-z]\)\s*[A-Z]|[A-Z]|[.… ]*cont)|a,? [A-Z])")
_CONTINUED = re.compile(r"[(（]?[.… ]*(?:continued|cont\b|续)", re.I)
_CONTENTS_ENTRY = re.compile(r"(?:\. ?){5}")


@dataclass(slots=True, eq=False)
class PrintedCaption:
    label: str
    lines: list[Line]
    box: Box
    separator: str
    """What follows the number."""

    @property
    def is_table(self) -> bool:
        return self.label.startswith("Table")

    @property
    def turn(self) -> int:
        return self.lines[0].turn

    @property
    def text_lines(self) -> list[str]:
        """Marked text, without the label."""
        first = self.lines[0].marked
        label = LABEL.match(first) or LABEL.match(first := printed(first))
        rest = first[label.end() if label else 0 :].lstrip(" :：.|—–-")
        return [text for text in (rest, *(line.marked for line in self.lines[1:])) if text]

    @property
    def continued(self) -> bool:
        text = " ".join(self.text_lines)
        return bool(_CONTINUED.match(text) or re.search(r"\((?:continued|cont\.?)\)\.?$", text, re.I))


def caption_starts(page: Page) -> list[PrintedCaption]:
    """The first line of each caption."""
    found = []
    for above, line in pairwise([None, *(line for line in page.lines if line not in page.furniture)]):
        assert line
        label = LABEL.match(line.text)
        if not label or _CONTENTS_ENTRY.search(line.text):
            continue
        rest = line.text[label.end() :]
        styled = line.first_font != line.font and line.first_font != page.pdf.style.font
        opening = r"\s" if has_cjk(rest.lstrip()[:1]) else _OPENING
        separator = _SEPARATOR.match(rest) or re.match(opening, rest)
        small = line.size < 0.94 * page.pdf.style.size
        if not separator and not (has_cjk(rest[0]) and small or rest[0] == " " and styled and line.bold):
            continue
        if (
            above
            and follows(above, line, page.pdf.style.leading)
            and _runs_on(above, line)
            and not (found and found[-1].lines[0] is above)
        ):
            continue
        found.append(PrintedCaption(label_of(label), [line], line.box, separator[0].strip() if separator else ""))
    return found


def _runs_on(above: Line, line: Line) -> bool:
    """Whether `line` only carries on the sentence above it."""
    return above.words >= 4 and abs(above.box[0] - line.box[0]) < 4 * line.size and not above.text.endswith((".", "。"))


def complete(starts: list[PrintedCaption], page: Page, ink: Ink) -> list[PrintedCaption]:
    """Give each caption the rest of its lines. One that is printed in two languages becomes one, Chinese first."""
    firsts = {caption.lines[0] for caption in starts}
    lines = [line for block in page.blocks for line in block.lines if line.turn == starts[0].turn]
    captions: list[PrintedCaption] = []
    for caption in sorted(starts, key=lambda caption: caption.box[1]):
        _extend(caption, lines, firsts, page, ink)
        if (line := _next_column(caption, lines, page)) and line not in firsts:
            rest = PrintedCaption(caption.label, [line], line.box, "")
            _extend(rest, lines, firsts, page, ink)
            caption.lines += rest.lines
            caption.box = union([caption.box, rest.box])
        caption.box = _with_tall_letters(caption.box, ink)
        twin = next((c for c in captions if c.label == caption.label and y_overlap(c.box, caption.box) > -15), None)
        if twin:
            twin.box = union([twin.box, caption.box])
            if has_cjk(caption.lines[0].text[0]):
                twin.lines = caption.lines
        else:
            captions.append(caption)
    return captions


def _extend(caption: PrintedCaption, lines: list[Line], firsts: set[Line], page: Page, ink: Ink) -> None:
    while (line := _next_line(caption, lines, page, ink)) and line not in firsts:
        caption.lines.append(line)
        caption.box = union([caption.box, line.box])


def _next_column(caption: PrintedCaption, lines: list[Line], page: Page) -> Line | None:
    """Some journals set a wide figure's caption in two columns."""
    first, last, style = caption.lines[0], caption.lines[-1], page.pdf.style
    if len(caption.lines) < 2 or style.is_body_size(last) or last.width < 0.8 * style.column_width:
        return None
    beside = [line for line in lines if 0 < line.box[0] - caption.box[2] < 5 * style.size and line.size == last.size]
    line = next((line for line in beside if abs(line.baseline - first.baseline) < 1.5 and line.words > 3), None)
    return line if line and not any(follows(above, line, style.leading) for above in beside) else None


def _has_neighbour(line: Line, lines: list[Line], page: Page) -> bool:
    """Whether more text stands well to its right in the same column."""
    edge = next((right for _, right in page.columns if right > line.box[0]), page.width)
    return any(abs(x.baseline - line.baseline) < 1 and line.box[2] + 2 * line.size < x.box[0] < edge for x in lines)


def _with_tall_letters(box: Box, ink: Ink) -> Box:
    """Some fonts stand taller than their size says."""
    x0, y0, x1, y1 = box
    tops = [band[1] for band in ink.bands((x0, y0 - 5, x1, y1)) if y0 - 4 < band[1] < y0 < band[3]]
    return x0, min([y0, *tops]), x1, y1


def _next_line(caption: PrintedCaption, lines: list[Line], page: Page, ink: Ink) -> Line | None:
    last, box, style = caption.lines[-1], caption.box, page.pdf.style
    bare = not caption.text_lines

    below = [line for line in lines if line.baseline > last.baseline + 0.6 * last.size and x_overlap(line.box, box) > 0]
    line = min(below, key=lambda line: line.baseline, default=None)
    if not line:
        return None
    row = sorted((other for other in below if y_overlap(other.box, line.box) > 0.4 * line.size), key=lambda o: o.box)
    line = max(row, key=lambda other: other.width, default=line)
    step = line.baseline - last.baseline
    if bare:
        close = step < 2.2 * max(line.size, last.size) * max(style.leading / 1.4, 1) and line.words > 0
        close = close and (caption.is_table or step < 1.6 * last.size or not style.is_body_size(line))
    elif len(caption.lines) > 2:
        close = (
            follows(last, line, style.leading) and step < last.baseline - caption.lines[-2].baseline + 0.3 * line.size
        )
    else:
        close = follows(last, line, style.leading) or (step < 1.4 * last.size and 0.78 < line.size / last.size < 1.1)
    between = (line.box[0], last.baseline + 0.2 * last.size, line.box[2], line.baseline - 0.6 * line.size)
    tinted = ink.has_upright((line.box[0] - 2, last.box[1], line.box[0] - 1, line.box[3]))
    if not close or (not tinted and ink.rules(between, max(0.9 * line.width, 2 * line.size))):
        return None
    centred = abs(line.box[0] + line.box[2] - box[0] - box[2]) < 2 * line.size
    flush = box[0] - 2.5 * line.size < row[0].box[0] < box[0] + (7 if len(caption.lines) == 1 else 1) * line.size
    flush = flush or abs(row[0].box[0] - last.box[0]) < 2
    cells = any(b.box[0] - a.box[2] > 2 * line.size for a, b in pairwise(row))
    ended = not bare and last.text.endswith((".", "。")) and last.box[2] < line.box[2] - 6 * line.size and not last.bold
    cells = cells or (caption.is_table and _has_neighbour(line, lines, page) and not _has_neighbour(last, lines, page))
    if not (centred or flush) or cells or (ended and (caption.is_table or style.is_body_size(line))):
        return None
    for fragment in row:  # a line that loose spacing or maths broke in pieces
        if fragment is not line:
            caption.box = union([caption.box, fragment.box])
    return line
