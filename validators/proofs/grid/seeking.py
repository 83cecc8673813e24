"""Two ways to seek paragraphs in their tiles: a quick glance at their ends, and a study of all their pieces.

A paragraph that is there fits far better than a decoy does, even in a font that we lack. Others fit no better.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from ..boxes import Box
from .lettering import WIDTH, Setting, Writing, is_ideograph, pieces, wrapped
from .lines import Match
from .passages import Block, Passage
from .tiles import Tile

ALONE = 2  # the weight of a paragraph that can be judged by itself
CLOSE = 0.75  # the correlation of a paragraph in the right font
MARGIN, _LUCK = 0.08, 0.22  # what is not there has less of a margin, though one piece may have that much by luck
_LARGEST = 7.5  # pixels: type that a piece holds before the tile is shrunk
_STRONG, _SURE, _PAIRED = 0.82, 0.78, 0.7  # correlations: of any two pieces, of a last one, and of neighbours
_ALIKE = 0.1  # how much better ideographs fit each other than letters do
_BULLET = 4  # ems before a paragraph
_BATCH = 100  # paragraphs whose pieces are held at once
_OTHER_DIGITS = str.maketrans("0123456789", "7401982356")


class Sought(NamedTuple):
    block: Block
    passage: Passage
    tile: Tile


class Reading(NamedTuple):
    """What a tile shows of a paragraph."""

    weight: float
    """About how many of its pieces would be found if it is there."""
    found: bool
    area: Box | None = None
    """Where it is, if that is known."""


class Fit(NamedTuple):
    weight: float
    score: float
    """The mean correlation of a paragraph's pieces."""
    margin: float
    """How much better that is than a decoy's: other letters with as much ink."""

    @property
    def convincing(self) -> bool:
        """More so than luck makes the best of many settings."""
        close = self.weight > ALONE and self.score > CLOSE and self.margin > 1.4 * MARGIN
        return close or self.margin > MARGIN / 2 + _LUCK / self.weight**0.5


def pooled(fits: Iterable[Fit]) -> Fit:
    """As of one long paragraph."""
    weights, scores, margins = np.array(list(fits)).T
    weight = weights.sum() + 1e-6
    return Fit(weight, weights @ scores / weight, weights @ margins / weight)


def glance(sought: Sequence[Sought], setting: Setting) -> Iterator[Reading]:
    """Seek the first two pieces of each paragraph, and the last. What this does not find may still be there."""
    for start in range(0, len(sought), _BATCH):
        batch = sought[start : start + _BATCH]
        reductions = [math.ceil(_reduction(one, setting)) for one in batch]  # whole ones are quicker
        writings = [_writing(one, setting, by) for one, by in zip(batch, reductions, strict=True)]
        cut, matches, first = pieces(writings, setting, ends=True), [], 0
        places = [(one.passage, one.tile, by) for one, by in zip(batch, reductions, strict=True)]
        for (passage, tile, reduction), group in groupby(places):
            looks = cut.looks[cut.bounds[first] : cut.bounds[first := first + len(list(group))]]
            matches += tile.lines(reduction).search(looks, passage.room) if len(looks) else ()
        for at, one in enumerate(batch):
            own, count = slice(*cut.bounds[at : at + 2]), cut.counts[at]
            found, placed = _recognised(matches[own], cut.lefts[own], reductions[at], count, one.block)
            area = _area(one, matches[own], cut.lefts[own], reductions[at]) if placed and cut.whole[at] else None
            yield Reading(_weight(one, count, len(one.block.lines)), found, area)


def study(sought: Sequence[Sought], setting: Setting) -> Iterator[Fit]:
    """Follow each paragraph along the lines of its tile, and a decoy too."""
    for start in range(0, len(sought), _BATCH):
        batch = sought[start : start + _BATCH]
        lines = [_lines(one, setting) for one in batch]
        cut, first = pieces([line for own in lines for line in (*own, *map(_decoy, own))], setting), 0
        for one, own in zip(batch, lines, strict=True):
            bounds = cut.bounds[first : (first := first + 2 * len(own)) + 1 : len(own)]
            texts = [(cut.looks[start:stop], cut.lefts[start:stop]) for start, stop in pairwise(bounds)]
            fit, chance = one.tile.lines(_reduction(one, setting)).follow(texts, one.passage.room, setting.tight)
            yield Fit(_weight(one, bounds[1] - bounds[0], len(own)), fit, fit - chance)


def _lines(one: Sought, setting: Setting) -> list[Writing]:
    block, reduction = one.block, _reduction(one, setting)
    writing, width = _writing(one, setting, reduction), block.width * setting.measure / reduction
    return list(wrapped(writing, setting.family, width, block.paragraph.align == "justify"))


def _reduction(one: Sought, setting: Setting) -> float:
    return max(math.ceil(2 * one.block.size * setting.scale / _LARGEST) / 2, 1)


def _writing(one: Sought, setting: Setting, reduction: float) -> Writing:
    runs = one.block.paragraph.runs
    if setting.apart:
        scripts = (("".join(part) for _, part in groupby(run.text, is_ideograph)) for run in runs)
        runs = [replace(run, text=" ".join(parts)) for run, parts in zip(runs, scripts, strict=True)]
    return Writing(runs, one.passage.scale * setting.scale / reduction)


def _decoy(writing: Writing) -> Writing:
    """Words are spelt backwards. A number keeps its form, as the one that it replaced would have."""
    step = -1 if any(character.isalpha() for run in writing.runs for character in run.text) else 1
    runs = [replace(run, text=run.text[::step].translate(_OTHER_DIGITS)) for run in writing.runs[::step]]
    return writing._replace(runs=runs)


def _weight(one: Sought, count: int, lines: int) -> float:
    """A piece may be spoilt by a tab, or by a line that ends elsewhere, and one of a few letters says little."""
    text = one.block.text
    letters = min((len(text.encode()) - 1) / 4, (len(set(text)) - 1) / 2)  # an ideograph takes three bytes
    return max(min(count - (lines - 1) / 2 - text.count("\t"), letters), 0) * one.block.regularity


def _recognised(
    matches: list[Match], lefts: list[float], reduction: int, count: int, block: Block
) -> tuple[bool, bool]:
    """Whether the paragraph is there, and whether both of its ends are where they were matched."""
    if count < 2:
        return False, False
    (first, x0, y0), (second, x1, y1), last = *matches[:2], matches[-1][0]
    first, second, last = (score - _ALIKE * block.ideographic for score in (first, second, last))
    paired = abs((x1 - x0) / reduction - lefts[1] + lefts[0]) < 2.5 and abs(y1 - y0) <= reduction
    overlap = lefts[1] - lefts[0] < WIDTH / 2  # such pieces follow each other by chance
    begins = paired and min(first, second) >= (_SURE if overlap else _PAIRED)
    return begins or (count > 3 and min(max(first, second), last) >= _STRONG), begins and last >= _SURE


def _area(one: Sought, matches: list[Match], lefts: list[float], reduction: int) -> Box | None:
    """None if its ends are too close, as when its last words were met earlier too."""
    (_, x0, y0), (_, x1, y1), size = matches[0], matches[-1], one.block.size
    reach, length = reduction * WIDTH / 2 + 2, reduction * (lefts[-1] - lefts[0])
    fills_line = x1 + reach + size > one.passage.box[2]  # so a short word may have gone to the next
    if abs(y1 - y0) < size / 2 and abs(x1 - x0 - length) < size and not fills_line:
        return x0 - reach - _BULLET * size, y0 - size / 2, x1 + reach, y1 + size / 2
    if y1 - y0 < 0.9 * size * (max(length // one.block.width, 1) - fills_line):
        return None
    return one.passage.room[0], y0 - size / 2, one.passage.room[2], y1 + size * (0.5 + 1.7 * fills_line)
