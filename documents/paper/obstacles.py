"""What a figure or table cannot extend into: body text, headings, equations and algorithms."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TypeVar

from .boxes import holds_centre, x_overlap, y_overlap
from .captions import PrintedCaption
from .equations import equation_numbers
from .headings import heading_of
from .ink import Ink
from .lines import Block, Line
from .model import Box
from .pdf import Page

T = TypeVar("T")
LISTING = re.compile(r"(?:Algorithm|ALGORITHM|Procedure|算法) ?\d+\b(?![,.] [a-z]| [a-z])")


def obstacles(page: Page, captions: list[PrintedCaption], ink: Ink) -> list[Box]:
    own = [caption.box for caption in captions]
    own += [box for caption in captions for box in _between_rules(caption.box, own, page, ink)]
    blocks = [
        Block(lines)
        for block in page.blocks
        if (lines := [x for x in block.lines if not x.turn and not any(holds_centre(c, x.box) for c in own)])
    ]
    lines = [line for block in blocks for line in block.lines]
    found = listings(page, ink)
    for block in blocks:
        if (_is_body(block, page, lines) or _is_heading(block, page, lines)) and not _is_framed(block.box, ink):
            found += [line.box for line in block.lines]
    return found + [(column[0], line.box[1], column[1], line.box[3]) for line, column in equation_numbers(page, lines)]


def listings(page: Page, ink: Ink) -> list[Box]:
    """Algorithms, each from its title to the rule that closes it."""
    found = []
    for line in (block.lines[0] for block in page.blocks):
        if not line.turn and LISTING.match(line.text):
            x0, top, _, bottom = line.box
            left, right = next((column for column in page.columns if column[1] > x0), page.columns[-1])
            rules = ink.rules((left - 5, top - line.size, right + 5, page.height), 0.7 * (right - left))
            closing = [y for y in rules if y > bottom + 3 * line.size]
            if closing and rules[0] < bottom + line.size:
                found.append((left, min(rules[0], top), right, closing[0] + 2))
    return found


def _between_rules(caption: Box, captions: list[Box], page: Page, ink: Ink) -> Iterator[Box]:
    """What is ruled off right beside a caption is its table, even if it reads like prose."""
    em = page.pdf.style.size
    columns = [column for column in page.columns if x_overlap(caption, (column[0], 0, column[1], 0)) > 0]
    left, right = (columns[0][0] - 8, columns[-1][1] + 8) if columns else (0, page.width)
    others = [box for box in captions if box != caption and x_overlap(box, (left, 0, right, 0)) > em]
    top = max((box[3] for box in others if box[3] < caption[1]), default=0)
    bottom = min((box[1] for box in others if box[1] > caption[3]), default=page.height)
    above = ink.rules((left, top, right, caption[1]), 0.4 * (right - left))[::-1]
    below = ink.rules((left, caption[3], right, bottom), 0.4 * (right - left))
    for edge, rules in ((caption[1], above), (caption[3], below)):
        for y0, y1 in map(sorted, pairwise(rules) if rules and abs(rules[0] - edge) < 2 * em else ()):
            content = ink.bounds((left, y0 + 2, right, y1 - 1))
            upper, lower = (ink.bounds((left, y, right, y + 1)) or caption for y in (y0, y1))
            unlike = abs(upper[0] - lower[0]) + abs(upper[2] - lower[2]) > 4
            if (
                unlike
                or (content and max(content[1] - y0, y1 - content[3]) > 1.1 * em)
                or _holds_paragraph(page, (left, y0, right, y1))
            ):
                break
            yield max(left, upper[0] - em), y0, min(right, upper[2] + em), y1  # text may wrap round it


def _holds_paragraph(page: Page, box: Box) -> bool:
    style = page.pdf.style
    return sum(holds_centre(box, x.box) and style.fills_column(x) and x.font == style.font for x in page.lines) > 2


def _is_body(block: Block, page: Page, lines: list[Line]) -> bool:
    style, box = page.pdf.style, block.box
    if not style.is_body_size(block.lines[0]) or all(map(style.is_code, block.lines)):
        return False
    wordy = [line for line in block.lines if line.words >= 3 and line.words * 14 > len(line.text)]
    flush = any(-3 < line.box[0] - left < 2.6 * style.size for line in wordy for left, _ in page.columns)
    if not wordy or not (flush or any(abs(box[2] - right) < 2 for _, right in page.columns)):
        return False
    if sum(line.width > 0.85 * style.column_width for line in wordy) >= min(2, max(len(block.lines) - 1, 1)):
        return wordy[0].font == style.font or len(wordy) > 1 or wordy[0].words > 6
    edge = _commonest(round(line.box[2]) for line in wordy)
    justified = [line for line in wordy if abs(line.box[2] - edge) < 0.3 * line.size or style.fills_column(line)]
    if len(wordy) >= 4 and len(justified) >= 0.7 * len(block.lines):  # narrow, because it wraps round a figure
        return _commonest(line.font for line in wordy) == style.font
    ends_sentence = block.lines[-1].text.endswith((".", ":", "。", "：", ","))
    return flush and ends_sentence and wordy[0].font == style.font and _is_alone(block, page, lines)


def _commonest(values: Iterable[T]) -> T:
    return Counter(values).most_common(1)[0][0]


def _is_heading(block: Block, page: Page, lines: list[Line]) -> bool:
    heading, box = heading_of(block.lines[:2], page), block.box
    if not heading or len(block.lines) > 3 or not _is_alone(block, page, lines):
        return False
    flush = any(abs(box[0] - left) < 2 for left, _ in page.columns)
    return heading.certain or (flush and block.lines[0].size >= 0.95 * page.pdf.style.size)


def _is_alone(block: Block, page: Page, lines: list[Line]) -> bool:
    """Whether nothing is written beside it in its column, as there would be in a table."""
    box = block.box
    left, right = max(page.columns, key=lambda column: x_overlap(box, (column[0], 0, column[1], 0)))
    row = (left, box[1], right, box[3])
    return not any(y_overlap(x.box, row) > 3 and x_overlap(x.box, row) > 0 and x not in block.lines for x in lines)


def _is_framed(box: Box, ink: Ink) -> bool:
    """Text in a frame or on a tint belongs to a figure, however much it reads like prose."""
    x0, y0, x1, y1 = box
    return ink.has_upright((x0 - 14, y0 - 1, x0 - 1, y1 + 1)) and ink.has_upright((x1 + 1, y0 - 1, x1 + 40, y1 + 1))
