"""Decides which paragraphs are not in their tiles. Each is given every chance to be, as honest grids must pass."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..boxes import grown, union, window
from .hues import OUTLINE, STRONG, chromas, of_hues
from .lettering import Setting
from .passages import Block
from .seeking import ALONE, CLOSE, MARGIN, Fit, Reading, Sought, pooled, study
from .tiles import Tile

_OTHER_WORDS, _OTHER_DIGITS = 0.8, 0.89  # correlations that other labels hardly reach
_SMALLEST_DIGITS = 4.9  # pixels: type in which they differ enough
_OVER_ARTWORK = 90  # shades of grey that text must stand out by, where its ground is uneven
_TOGETHER = 4  # the weight of labels that can be judged
_FEW, _RETRIED = 6, 60  # labels that are studied first, and cases that are tried again at a time
_SCALES = tuple(0.95**step for step in (*range(1, 23), *range(-1, -16, -1)))

Case = list[Sought]  # a paragraph, or labels that are too short to judge alone


def missing(group: list[Sought], usual: Setting, others: list[Setting], readings: dict[Block, Reading]) -> list[Block]:
    """Study what a glance did not find, where that can lead to a verdict. What is found is entered in `readings`."""
    alone = [[one] for one in group if not readings[one.block].found and readings[one.block].weight >= ALONE]
    labels = list(_labels(group, readings))
    fits = _studied([*alone, *(case[:: math.ceil(len(case) / _FEW)] for case in labels)], usual, readings)
    unsure = zip(labels, fits[len(alone) :], strict=True)
    labels = [case for case, fit in unsure if not fit.convincing and fit.score < _OTHER_DIGITS]
    judged = zip([*alone, *labels], [*fits[: len(alone)], *_studied(labels, usual, readings)], strict=True)
    cases = [case for case, fit in judged if _absent(case, fit) and 2 * sum(map(_would_show, case)) > len(case)]
    lost: list[Case] = []
    while cases and len(lost) < _RETRIED / 2:  # with so many lost, the rest would not save the grid
        lost += _retried(cases[:_RETRIED], usual, others, readings)
        del cases[:_RETRIED]
    return [one.block for case in (*lost, *cases) for one in case]


def _labels(group: list[Sought], readings: dict[Block, Reading]) -> Iterator[Case]:
    """A slide's short words or its numbers, in cells or not, unless more of their kind were found."""
    labels: dict[tuple[Tile, bool, bool], Case] = defaultdict(list)
    found: dict[tuple[Tile, bool, bool], float] = defaultdict(float)
    for one in group:
        reading, number = readings[one.block], _is_number(one.block)
        found[kind := (one.tile, one.passage.cell, number)] += reading.weight * reading.found
        legible = not number or one.block.size * one.tile.sharpness**2 >= _SMALLEST_DIGITS
        if legible and one.block.regularity == 1 and 0.5 <= reading.weight <= ALONE and not reading.found:
            labels[kind].append(one)
    for kind, case in labels.items():
        if sum(readings[one.block].weight for one in case) >= max(_TOGETHER, found[kind]):
            yield case


def _is_number(block: Block) -> bool:
    return not any(map(str.isalpha, block.text))


def _studied(cases: list[Case], setting: Setting, readings: dict[Block, Reading]) -> list[Fit]:
    each = study([one for case in cases for one in case], setting)
    fits = [pooled(islice(each, len(case))) for case in cases]
    for case, fit in zip(cases, fits, strict=True):
        readings |= {one.block: readings[one.block]._replace(found=True) for one in case if fit.convincing}
    return fits


def _retried(cases: list[Case], usual: Setting, others: list[Setting], readings: dict[Block, Reading]) -> list[Case]:
    """Those that no setting finds. Programs differ in how they shrink and wrap text, and in which font it inherits."""
    chances = [(usual._replace(tight=True), 1.0)]
    chances += [(usual._replace(scale=usual.scale * scale), scale) for scale in _SCALES]
    chances += [(usual._replace(measure=share), 1) for share in (0.94, 1.06, 0.85, 10**6)]
    chances += [(other, 1) for other in others]
    for setting, scale in chances:
        _studied([case for case in cases if case[0].passage.may_be(scale)], setting, readings)
        cases = [case for case in cases if not all(readings[one.block].found for one in case)]
    return cases


def _absent(case: Case, fit: Fit) -> bool:
    if len(case) > 1 and _is_number(case[0].block):
        return fit.margin < MARGIN / 2 and fit.score < _OTHER_DIGITS
    if len(case) > 1:
        return fit.margin < (MARGIN if fit.score < CLOSE else MARGIN / 2) and fit.score < _OTHER_WORDS
    return fit.weight >= ALONE and fit.margin < MARGIN and fit.score < min(0.3 + 0.13 * fit.weight, CLOSE)


def _would_show(one: Sought) -> bool:
    """It is on the tile however its lines are spaced, no outline runs through it, and it stands out from its ground."""
    block, (_, top, _, bottom) = one.block, one.passage.extent
    drift = 0.1 * (bottom - top)
    if block.lines[0][1] < drift - block.size or block.lines[-1][3] + drift > one.tile.grey.height:
        return False
    seen = chromas(one.tile.pixels[window(grown(block.lines[0], 0, 2))])
    framed = of_hues(seen, [OUTLINE]) & (abs(seen) > 2 * STRONG)
    if not seen.size or (block.size < 7 and framed.mean(1).max() > 0.6):
        return False
    behind = float(np.median(np.asarray(one.tile.grey)[window(grown(union(block.lines[0], block.lines[-1]), 2))]))
    return block.contrast(behind, behind) > max(block.least_contrast, 0 if block.clear else _OVER_ARTWORK)
