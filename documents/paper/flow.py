"""The running text of a PDF: headings and paragraphs in reading order, joined across columns, pages and floats."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from .boxes import holds_centre, x_overlap
from .equations import NUMBER, find_equations, is_prose
from .headings import ABSTRACT, KEYWORDS, Heading, heading_of
from .ink import Ink
from .lines import Block, Line, follows
from .marks import DISPLAY, MATHS, SUP, unmarked
from .model import Box, Equation
from .obstacles import LISTING, listings
from .pdf import Column, Page
from .prose import BULLET

_CLOSED = re.compile(r"[.!?:。！？：][\"”’)]*(?:\x01[^\x03]*\x03)?$")


@dataclass(slots=True)
class Paragraph:
    size: float
    lines: list[tuple[str, int]] = field(default_factory=list)
    """Marked text, with its page."""
    equations: list[tuple[Equation, int]] = field(default_factory=list)
    """Each with the number of lines that come before it."""

    @property
    def is_open(self) -> bool:
        """Its last sentence has not ended."""
        return not _CLOSED.search(self.lines[-1][0])


@dataclass(frozen=True, slots=True)
class Title:
    heading: Heading
    page: int


class Flow:
    """Give it each page in turn, then take `items`."""

    def __init__(self) -> None:
        self.items: list[Title | Paragraph] = []
        self._last: Line | None = None
        self._in_front_matter = True
        self._in_list = False

    def add_page(self, page: Page, floats: list[Box]) -> None:
        if any(LISTING.match(block.lines[0].text) for block in page.blocks):
            floats = floats + listings(page, Ink.of(page.drawing, 0))
        blocks = [
            Block(lines)
            for block in page.blocks
            if (lines := [x for x in block.lines if not x.turn and not any(holds_centre(f, x.box) for f in floats)])
        ]
        equations: dict[Line, Equation] = {}
        for number, box, lines in find_equations(page, [line for block in blocks for line in block.lines], floats):
            text = NUMBER.sub("", " ".join(line.text for line in lines)).strip()
            equations |= dict.fromkeys(lines, Equation(f"Equation {number}", page.number, box, text))
        for block, column in _in_reading_order(blocks, page):
            at = 0
            while at < len(block.lines):
                line, taken = block.lines[at], 0
                if line in equations:
                    self._add_display(page, equations[line])
                elif not (taken := self._take_heading(block.lines, at, page)):
                    self._add_line(line, block, page, column)
                at += taken or 1

    def _take_heading(self, block: list[Line], at: int, page: Page) -> int:
        """Note the heading that starts at line `at` of `block`, if one does, and return how many lines it has."""
        first, rest = block[at], block[at + 1 : at + 4]
        after_title = bool(self.items) and isinstance(self.items[-1], Title)
        if at and not after_title and not (_CLOSED.search(block[at - 1].marked) and _starts_heading(first, page)):
            return 0
        count = 1 + len([*takewhile(lambda line: _goes_on(first, line, page), rest)])
        heading = heading_of(block[at : at + count], page) if count <= 3 else None
        if not heading:
            count, heading = 1, heading_of([first], page)
            if not heading or not heading.certain or first.width > 0.8 * page.pdf.style.column_width:
                return 0
        runs_on = any(line.text[0].islower() and line.words > 3 for line in block[at + count : at + count + 1])
        last = self._last
        mid_sentence = last and follows(last, first, page.pdf.style.leading) and not _CLOSED.search(last.marked)
        if runs_on or (not heading.certain and (self._in_front_matter or mid_sentence)):
            return 0
        if heading.certain:
            self._in_front_matter = bool(ABSTRACT.fullmatch(heading.title))
        self.items.append(Title(heading, page.number))
        return count

    def _add_display(self, page: Page, equation: Equation | None = None) -> None:
        if not self.items or not isinstance(self.items[-1], Paragraph):
            if not equation:
                return
            self.items.append(Paragraph(page.pdf.style.size, [(DISPLAY, page.number)]))
        paragraph = self.items[-1]
        assert isinstance(paragraph, Paragraph)
        if equation and all(equation != seen for seen, _ in paragraph.equations):
            paragraph.equations.append((equation, len(paragraph.lines)))
        if paragraph.lines[-1][0] != DISPLAY and (paragraph.is_open or paragraph.lines[-1][0].endswith(":")):
            paragraph.lines.append((DISPLAY, page.number))

    def _add_line(self, line: Line, block: Block, page: Page, column: Column) -> None:
        style = page.pdf.style
        self._in_front_matter &= page.number <= 2 or not style.fills_column(line)
        if not self._in_front_matter and not style.is_body_size(line):
            return None  # footnotes, and the text of what has no caption
        indent = (line.box[0] - column[0]) / line.size
        running = sum(x.width > 0.5 * style.column_width and x.words > 3 for x in block.lines) or indent < 0.5
        if not self._in_front_matter and not (running or is_prose(line) and (indent < 3.5 or line.words > 4)):
            return self._add_display(page) if MATHS in line.marked or "=" in line.text else None
        paragraph = self._continued(line, block)
        bullet = BULLET.match(line.marked) if not paragraph or line.text[0] in "•◦▪●" else None
        if not paragraph or bullet:
            self.items.append(paragraph := Paragraph(line.size))
            self._in_list = bool(bullet)
        text = line.marked[bullet.end() :] if bullet else line.marked
        paragraph.lines.append((text or " ", page.number))
        self._last = line
        return None

    def _continued(self, line: Line, block: Block) -> Paragraph | None:
        """The paragraph that `line` carries on."""
        paragraph, last = self.items[-1] if self.items else None, self._last
        if not isinstance(paragraph, Paragraph) or not last or abs(paragraph.size - line.size) > 0.08 * line.size:
            return None
        if self._in_front_matter and (ABSTRACT.match(line.text) and line.text[0] != "a" or KEYWORDS.match(line.text)):
            return paragraph if line.text[0].islower() and last in block.lines else None
        if paragraph.lines[-1][0] == DISPLAY:
            return None if unmarked(line.marked)[:1].isupper() else paragraph
        listed = BULLET.match(line.text) and re.search(r"[.:;；：。]$|; (?:and|or)$", last.text)
        if last in block.lines:
            short = last.box[2] < block.box[2] - 4 * line.size
            indented = line.box[0] > last.box[0] + 0.6 * line.size and not self._in_list
            return None if listed or not paragraph.is_open and (short or indented) else paragraph
        if listed or line.marked.startswith(SUP) and self._in_front_matter:
            return None
        if self._in_front_matter or last.bold != line.bold:
            return paragraph if paragraph.is_open and line.text[0].islower() else None
        stub = len(paragraph.lines) == 1 and last.words < 6 and line.text[0].isupper()
        return paragraph if paragraph.is_open and not stub else None


def _goes_on(first: Line, line: Line, page: Page) -> bool:
    """Whether `line` is more of the heading that `first` starts."""
    alike = line.font == first.font and (line.text.isupper() or not first.text.isupper())
    wraps = first.width > 0.5 * page.pdf.style.column_width or first.size > 1.08 * page.pdf.style.size
    return alike and wraps and not _starts_heading(line, page)


def _starts_heading(line: Line, page: Page) -> bool:
    heading = heading_of([line], page)
    return bool(heading and heading.number and heading.certain)


def _in_reading_order(blocks: list[Block], page: Page) -> Iterator[tuple[Block, Column]]:
    """Column by column between the blocks that span several. What stands in the margin is left out."""
    columns, em = page.columns, page.pdf.style.size
    placed = []
    for block in blocks:
        box = block.box
        touched = [
            column for column in columns if x_overlap(box, (column[0], 0, column[1], 0)) > min(em, box[2] - box[0]) / 2
        ]
        if touched:
            placed.append((block, box, touched))
    spanning = [box[1] for _, box, touched in placed if len(touched) > 1]
    if page.number == 1:  # authors stand in both columns, above the abstract
        spanning += [box[1] - 4 for block, box, _ in placed if ABSTRACT.match(block.lines[0].text)][:1]

    def position(item: tuple[Block, Box, list[Column]]) -> tuple[int, float, float, float]:
        _, box, touched = item
        return sum(top <= box[1] for top in spanning), touched[0][0] if len(touched) == 1 else -1, box[1] // 3, box[0]

    for block, _, touched in sorted(placed, key=position):
        yield block, (touched[0][0], touched[-1][1])
