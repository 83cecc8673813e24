"""Numbered display equations."""

import re

from .boxes import rounded, union, x_overlap, y_overlap
from .ink import Ink
from .lines import Line
from .marks import MATHS
from .model import Box
from .pdf import Column, Page

NUMBER = re.compile(r"[(（]((?:[A-Z]\.?)?\d{1,3}(?:[.-]\d{1,3})?[a-z]?)[)）]$")
_RELATION = re.compile("[=<>≤≥≈∼∝≡←→∈⊆¼]|min|max")


def is_prose(line: Line) -> bool:
    """Whether it is made of words rather than of symbols."""
    letters = sum(map(len, re.findall(r"(?<![\w\x04])[^\W\d_]{2,}(?![\w(])", line.marked)))
    return letters > 0.5 * len(line.text.replace(" ", "")) and not (line.words < 5 and "=" in line.text)


def equation_numbers(page: Page, lines: list[Line]) -> list[tuple[Line, Column]]:
    """The lines that end in an equation's number at the right edge of a column."""
    found = []
    for line in lines:
        if not NUMBER.search(line.text) or line.size < 0.8 * page.pdf.style.size or (line.words > 3 and is_prose(line)):
            continue
        column = next((column for column in page.columns if abs(line.box[2] - column[1]) < line.size), None)
        if column:
            row = (column[0], line.box[1] - 2 * line.size, column[1], line.box[3] + line.size)
            near = [other for other in lines if x_overlap(other.box, row) > 0 and y_overlap(other.box, row) > 0]
            if any(MATHS in other.marked or _RELATION.search(other.text) for other in near):
                found.append((line, column))
    return found


def find_equations(page: Page, lines: list[Line], floats: list[Box]) -> list[tuple[str, Box, list[Line]]]:
    """The number, the box and the lines of each equation among `lines`."""
    numbers = equation_numbers(page, lines)
    if not numbers:
        return []
    em, found = page.pdf.style.size, []
    ink = Ink.of(page.drawing, 0).without([*floats, *(_number_box(line) for line, _ in numbers)], 0.5)
    for line, (left, right) in numbers:
        lane = [other for other in lines if x_overlap(other.box, (left, 0, right, 0)) > 0]
        text = [
            o.box for o in lane if o is not line and o.box[0] < left + 2.2 * em and (is_prose(o) or _is_text(o, left))
        ]
        top = max((box[3] for box in text if box[3] < line.box[1] + 2), default=page.pdf.text_extent[0] - 8)
        bottom = min((box[1] for box in text if box[1] > line.box[3] - 2), default=page.height)
        rivals = [other.box for other, column in numbers if column[0] == left and top < other.baseline < bottom]
        bands = ink.bands((left - 3, top - 2, right + 3, bottom + 2))
        whole = [
            band for band in bands if top - 1 < band[1] and band[3] < bottom + 1
        ]  # the others are cut, or are text
        bands = _nearest(whole, line.box, rivals, em)
        if bands and (box := union(bands))[2] - box[0] > 2 * em and y_overlap(box, line.box) > -em:
            inside = [other for other in lane if box[1] <= other.baseline - 0.3 * other.size <= box[3] or other is line]
            number = NUMBER.search(line.text)
            assert number
            found.append((number[1], rounded((box[0] - 1, box[1] - 1, box[2] + 1, box[3] + 1)), inside))
    return found


def _is_text(line: Line, left: float) -> bool:
    return line.box[0] < left + 1 and line.words > 0 and not NUMBER.search(line.text)


def _number_box(line: Line) -> Box:
    number = NUMBER.search(line.text)
    x0, y0, x1, y1 = line.box
    return max(x0, x1 - 0.5 * line.size * len(number[0] if number else "")), y0 - 1, x1, y1 + 1


def _nearest(bands: list[Box], number: Box, numbers: list[Box], em: float) -> list[Box]:
    """The unbroken run of bands around `number`, less those that are nearer to another number."""
    bands = [band for band in bands if max(numbers, key=lambda box: y_overlap(box, band), default=number) == number]
    kept = [max(bands, key=lambda band: y_overlap(band, number))] if bands else []
    for band in sorted(bands, key=lambda band: -y_overlap(band, number))[1:]:
        if y_overlap(union(kept), band) > -1.1 * em:
            kept.append(band)
    return kept
