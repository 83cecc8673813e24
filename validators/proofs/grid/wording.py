"""Reads a deck's text in its tiles: short pieces of each paragraph are sought by their look.

That is only sound in the font that the tiles were drawn in, which may be a substitute. The deck itself shows which
that is: a paragraph is held to its wording when the other paragraphs in its font were found.
"""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ....documents.deck.measure import has_exact_metrics, nearest_family
from ..boxes import Box
from .lettering import SUBSTITUTES, WIDTH, Writing, is_ideograph, pieces
from .passages import Block, Passage
from .tiles import Tile

_SMALLEST, _LARGEST = 3, 7.5  # pixels: type that can be read, and that a piece holds before the tile is shrunk
_SURE, _LIKELY = 0.78, 0.6  # correlations: of a piece alone, and of one that follows the piece before it
_UNLIKELY, _DOUBT = 0.7, 0.15  # the mean of those that were missed, and what their sum must be under that by
_LEAST_WITNESSES, _AGREEMENT = 10, 0.8  # pieces, and the share of them that was found
_LONG = 3  # pieces of a paragraph
_STRETCHES = (0.96, 0.92)  # kerning draws letters closer, and a program may shrink what nearly fits
_BULLET = 4  # ems before a paragraph
_BATCH = 100  # paragraphs whose pieces are held at once
_SAMPLE = 12  # paragraphs that a substitute is tried on
_STAPLES = ("Liberation Sans", "Liberation Serif", "Carlito", "Liberation Mono")
_MANY, _HARDLY = 15, 0.3  # pieces, and a share of them
_LATIN = re.compile("[A-Za-z0-9]")


class Sought(NamedTuple):
    block: Block
    passage: Passage
    tile: Tile

    @property
    def reduction(self) -> int:
        return math.ceil(self.block.size / _LARGEST)


class Match(NamedTuple):
    """The best place for a piece."""

    score: float
    x: float  # of its middle
    y: float
    linked: bool  # it lies next to the piece before or after it
    found: bool


class Reading:
    """Of one paragraph, piece by piece."""

    def __init__(self, sought: Sought, matches: list[Match], whole: bool) -> None:
        self.sought, self.matches = sought, matches
        self.whole = whole  # no piece was left out for a letter that we lack
        left, _, right, _ = sought.passage.box
        breaks = max(len(sought.block.lines) - 1, int(len(matches) * WIDTH * sought.reduction / max(right - left, 1)))
        missed = [match.score for match in matches if not match.found]
        self.hits = len(matches) - len(missed)
        self.misses = max(len(missed) - breaks, 0)  # a piece that spans the end of a line is never found
        self.tried = self.hits + self.misses
        # A short paragraph that is lost says little alone.
        self.lost = self.misses == self.tried > 0 and sum(missed) < _LIKELY * len(missed)
        mostly_missed = self.misses > max(2 * self.hits, 1) or self.misses > max(self.hits, breaks + 3)
        # Other words can fit each piece fairly well, but only in scattered places.
        scattered = self.misses >= max(_LONG, 1.5 * self.hits) and 3 * sum(m.linked for m in matches) <= len(matches)
        self.differs = scattered or (mostly_missed and sum(missed) < _UNLIKELY * len(missed) - _DOUBT)

    @property
    def area(self) -> Box | None:
        """Where in the tile the paragraph is, if its pieces show that."""
        linked = [match.linked for match in self.matches]
        if not self.whole or not any(linked):
            return None
        xs, ys = zip(*((match.x, match.y) for match in self.matches if match.linked), strict=True)
        size, reach = self.sought.block.size, self.sought.reduction * WIDTH / 2 + 2
        left, _, right, _ = self.sought.passage.room
        fills_line = max(xs) + reach + size > self.sought.passage.box[2]
        if all(linked) and max(ys) - min(ys) < size and not fills_line:
            return min(xs) - reach - _BULLET * size, min(ys) - size / 2, max(xs) + reach, max(ys) + size / 2
        above, below = linked.index(True), max(linked[::-1].index(True), fills_line)  # pieces, each perhaps on a line
        return left, min(ys) - size * (0.5 + 1.7 * above), right, max(ys) + size * (0.5 + 1.7 * below)


def read(sought: Sequence[Sought]) -> dict[Block, Reading]:
    """The readings that can be believed."""
    by_font: dict[tuple[str, bool], list[Sought]] = defaultdict(list)
    for one in sought:
        block = one.block
        fonts = {run.font for run in block.paragraph.runs if run.text.strip()}
        ideographic = not block.text.isascii() and any(map(is_ideograph, block.text))
        mixed = len(fonts) > 1 or (ideographic and _LATIN.search(block.text))  # programs space scripts apart
        if block.steady and block.clear and block.size >= _SMALLEST and fonts and not mixed:
            by_font[fonts.pop(), ideographic].append(one)
    believed, as_laid_out = [], all(has_exact_metrics(font) for font, _ in by_font)
    for (font, ideographic), found in by_font.items():
        own = nearest_family(font)[0]
        family, readings = _read_in_best(found, own)
        as_laid_out &= family == own or len(found) < 4
        believed += _believed(readings, staple=has_exact_metrics(font) and own in _STAPLES and not ideographic)
    unsure = (
        [] if as_laid_out else [one for one in believed if one.sought.passage.crowded and (one.differs or one.lost)]
    )
    return {one.sought.block: one for one in set(believed).difference(unsure)}


def _read_in_best(sought: list[Sought], own: str) -> tuple[str, list[Reading]]:
    """The family that most is found in, which is `own` if that will do."""
    others = dict.fromkeys((own, *SUBSTITUTES, *_STAPLES))
    family, readings = own, _read_in(sought, own)
    if sum(reading.tried for reading in readings) < _LEAST_WITNESSES / 2:
        return own, []
    if _share(readings) < _AGREEMENT:
        sample = sorted(sought, key=lambda one: -len(one.block.text) * min(one.block.size, 5))[:_SAMPLE]
        family = max(others, key=lambda other: _share(_read_in(sample, other)))
        readings = readings if family == own else _read_in(sought, family)
    # A paragraph that was missed gets other chances: programs don't always agree on which font it inherits.
    chances = [*((family, stretch) for stretch in _STRETCHES), *((other, 1) for other in others if other != family)]
    doubted = list(range(len(readings))) if _share(readings) > _HARDLY else []
    for chance in chances:
        doubted = [at for at in doubted if readings[at].differs]
        for at, again in zip(doubted, _read_in([sought[at] for at in doubted], *chance), strict=True):
            readings[at] = again if again.hits >= max(2, 0.75 * again.tried) else readings[at]
    return family, [reading for reading in readings if reading.matches]


def _believed(readings: list[Reading], staple: bool) -> list[Reading]:
    tried, found = sum(reading.tried for reading in readings), sum(reading.hits for reading in readings)
    # Paragraphs that are either found whole or not at all prove the font, even if most are not the grid's.
    agreeing = [reading for reading in readings if reading.tried >= _LONG and not reading.differs]
    proved = sum(one.hits for one in agreeing if not one.misses) >= _MANY and _share(agreeing) >= _AGREEMENT
    # Every system has a staple font or a substitute that was tried, so text that is in none of them is other text.
    if proved or (staple and tried >= _MANY and found < _HARDLY * tried):
        return readings
    return [
        reading
        for reading in readings
        if (witnesses := tried - reading.tried) >= _LEAST_WITNESSES and found - reading.hits >= _AGREEMENT * witnesses
    ]


def _share(readings: list[Reading]) -> float:
    return sum(reading.hits for reading in readings) / (sum(reading.tried for reading in readings) or 1)


def _read_in(sought: list[Sought], family: str, stretch: float = 1) -> list[Reading]:
    batches = (sought[start : start + _BATCH] for start in range(0, len(sought), _BATCH))
    return [reading for batch in batches for reading in _read_batch(batch, family, stretch)]


def _read_batch(sought: list[Sought], family: str, stretch: float) -> list[Reading]:
    writings = [Writing(one.block.paragraph.runs, stretch * one.passage.scale / one.reduction) for one in sought]
    cut = pieces(writings, family)
    bounds = np.searchsorted(cut.owners, np.arange(len(sought) + 1)).tolist()
    best, first = np.zeros((3, len(cut.owners))), 0
    for (passage, tile, reduction), group in groupby(sought, lambda one: (one.passage, one.tile, one.reduction)):
        start, stop = bounds[first], bounds[first := first + len(list(group))]
        if stop > start:
            best[:, start:stop] = tile.lines(reduction).search(cut.looks[start:stop], passage.room)
    scores, xs, ys = best
    reductions = np.array([one.reduction for one in sought])[cut.owners[1:]]
    follows = (abs(np.diff(xs) / reductions - np.diff(cut.lefts)) < 2.5) & (abs(np.diff(ys)) <= reductions)
    follows &= np.minimum(scores[1:], scores[:-1]) > _LIKELY
    apart = follows & (np.diff(cut.lefts) > WIDTH / 2)  # pieces that overlap more follow each other by chance
    linked, confirmed = (np.append(pairs, False) | np.append(False, pairs) for pairs in (follows, apart))
    columns = (column.tolist() for column in (scores, xs, ys, linked, confirmed | (scores >= _SURE)))
    matches = list(map(Match, *columns))
    return [Reading(one, matches[bounds[n] : bounds[n + 1]], bool(cut.whole[n])) for n, one in enumerate(sought)]
