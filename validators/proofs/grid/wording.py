"""Reads a deck's text in its tiles, and says which paragraphs are not there.

The tiles may have been drawn in any font, so the nearest of ours is found first. A paragraph that is there then fits
far better than a decoy does, even in a font that we lack, and one that is not there fits no better.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from ....documents.deck.measure import has_exact_metrics, nearest_family
from ..boxes import grown, union, window
from .hues import OUTLINE, STRONG, chromas, of_hues
from .lettering import SUBSTITUTES, Setting, is_ideograph
from .passages import LEAST_CONTRAST, Block, Passage
from .seeking import Fit, Reading, Sought, glance, study
from .tiles import Tile

_SMALLEST, _SMALLEST_DIGITS = 3, 4.9  # pixels: type that can be read, and in which digits differ enough
_MARGIN, _CHANCE = 0.08, 0.22  # what is not there has less of a margin, but one piece may have that much by luck
_CLOSE = 0.75  # the correlation of a paragraph in the right font
_FAIR, _GOOD = 0.8, 0.89  # and those that other short words, and other digits, hardly reach
_FEW = 6  # labels that are studied first
_ALONE, _TOGETHER = 2, 4  # the weight that it takes to miss a paragraph, and several short ones
_SAMPLE, _RETRIED = 12, 60  # paragraphs of a font that choose its setting, and that are always tried in every other
_SEVERAL = 3  # paragraphs
_STAPLES = ("Liberation Sans", "Liberation Serif", "Carlito", "Liberation Mono")
_SETTINGS = (
    *(Setting(family) for family in (*SUBSTITUTES, *_STAPLES)),
    *(Setting(family, scale) for family in _STAPLES[:2] for scale in (0.82, 0.9, 1.08, 1.16)),
)
_ORNATE = "ding|symbol|impact|copperplate|cooper|bauhaus|comic|script|chancery|zapf|hand|brush"
"""Fonts that have no plain letters, or whose substitutes may have none."""


def read(sought: Sequence[Sought]) -> tuple[dict[Block, Reading], set[Block]]:
    """The readings that can be believed, and the paragraphs that are not in their tiles."""
    by_font: dict[tuple[str, bool], list[Sought]] = defaultdict(list)
    for one in sought:
        if (block := one.block).regularity and block.size * one.passage.shrunk >= _SMALLEST / one.tile.sharpness:
            by_font[block.font, not block.text.isascii() and any(map(is_ideograph, set(block.text)))].append(one)
    letters = sum(len(one.block.text) for group in by_font.values() for one in group)
    believed, missed, as_laid_out = {}, [], all(has_exact_metrics(font) for font, _ in by_font)
    for (font, ideographic), group in by_font.items():
        settings = list(dict.fromkeys((Setting(nearest_family(font)[0]), *_SETTINGS)))
        settings += [setting._replace(apart=True) for setting in settings if ideographic and setting.scale == 1]
        setting, readings = _glance_in_best(group, settings)
        as_laid_out &= setting == settings[0] or len(group) < 4
        lost = _missed(group, setting, settings, readings)
        # Unless its other paragraphs vouch for a font, it may have been drawn as capitals, ornaments or empty boxes.
        vouched = sum(each.weight for block, each in readings.items() if each.found and _vouches(block, ideographic))
        main = 2 * sum(len(one.block.text) for one in group) > letters
        plain = has_exact_metrics(font) or (main and not re.search(_ORNATE, font.lower()))
        if (plain and not ideographic and len(lost) >= _SEVERAL) or vouched > max(
            _TOGETHER, sum(readings[one.block].weight for one in lost) / 3
        ):
            believed |= readings
            missed += lost
        else:
            believed |= {block: reading for block, reading in readings.items() if reading.found}
    return believed, {one.block for one in missed if as_laid_out or not one.block.crowded}


def _vouches(block: Block, ideographic: bool) -> bool:
    return not ideographic or sum(map(is_ideograph, block.text)) > 0.8 * len(block.text)


def _glance_in_best(group: list[Sought], settings: list[Setting]) -> tuple[Setting, dict[Block, Reading]]:
    """The first setting, if that will do."""
    setting, readings = settings[0], list(glance(group, settings[0]))
    if _found(readings) < 0.5:
        sample = sorted(group, key=lambda one: -min(len(one.block.text), 40) * one.block.regularity)[:_SAMPLE]
        if not _there(fit := _pooled(study(sample[::2], setting))) or fit.score < _CLOSE:
            likely = (other for other in settings[1:] if _found(list(glance(sample, other))) > 0.7)
            setting = next(likely, None) or _nearest(sample[::2], settings)
        readings = readings if setting == settings[0] else glance(group, setting)
    return setting, {one.block: reading for one, reading in zip(group, readings, strict=True)}


def _nearest(sample: list[Sought], settings: list[Setting]) -> Setting:
    fits = {setting: _pooled(study(sample, setting)) for setting in settings}
    return max(settings, key=lambda setting: fits[setting].margin * _there(fits[setting]))


def _missed(
    group: list[Sought], usual: Setting, settings: list[Setting], readings: dict[Block, Reading]
) -> list[Sought]:
    """Study what a glance did not find, where that can lead to a verdict, and bring `readings` up to date."""
    alone = [[one] for one in group if not readings[one.block].found and readings[one.block].weight >= _ALONE]
    labels = list(_labels(group, readings))
    samples = [together[:: math.ceil(len(together) / _FEW)] for together in labels]
    fits = _studied([*alone, *samples], usual, readings)
    cases = [case for case, fit in zip(alone, fits, strict=False) if _absent(case, fit)]
    labels = [
        case for case, fit in zip(labels, fits[len(alone) :], strict=True) if not _there(fit) and fit.score < _GOOD
    ]
    cases += [case for case, fit in zip(labels, _studied(labels, usual, readings), strict=True) if _absent(case, fit)]
    cases = [case for case in cases if 2 * sum(map(_would_show, case)) > len(case)]
    for other, allowed in _other_settings(usual, settings) if 0 < len(cases) <= max(_RETRIED, len(group) / 3) else ():
        _studied([case for case in cases if allowed(case[0].passage)], other, readings)
        cases = [case for case in cases if not all(readings[one.block].found for one in case)]
    return [one for case in cases for one in case]


def _labels(group: list[Sought], readings: dict[Block, Reading]) -> Iterator[list[Sought]]:
    """Paragraphs that are too short to judge alone: a slide's words or its numbers, in cells or not."""
    labels: dict[tuple[Tile, bool, bool], list[Sought]] = defaultdict(list)
    proof: dict[tuple[Tile, bool, bool], float] = defaultdict(float)
    for one in group:
        reading, number = readings[one.block], _is_number(one.block)
        proof[one.tile, one.passage.cell, number] += reading.weight * reading.found
        legible = one.block.regularity == 1 and (
            one.block.size * one.tile.sharpness**2 >= _SMALLEST_DIGITS or not number
        )
        if legible and 0 < reading.weight <= _ALONE and not reading.found:
            labels[one.tile, one.passage.cell, number].append(one)
    for kind, together in labels.items():
        if sum(readings[one.block].weight for one in together) >= max(_TOGETHER, proof[kind]):
            yield together


def _is_number(block: Block) -> bool:
    return not any(map(str.isalpha, block.text))


def _studied(cases: list[list[Sought]], setting: Setting, readings: dict[Block, Reading]) -> list[Fit]:
    """One fit for each case. Those that are found are entered in `readings`."""
    each = study([one for case in cases for one in case], setting)
    fits = [_pooled(islice(each, len(case))) for case in cases]
    for case, fit in zip(cases, fits, strict=True):
        readings |= {one.block: readings[one.block]._replace(found=True) for one in case if _there(fit)}
    return fits


def _pooled(fits: Iterable[Fit]) -> Fit:
    weights, scores, margins = np.array(list(fits)).T
    weight = weights.sum() + 1e-6
    return Fit(weight, weights @ scores / weight, weights @ margins / weight)


def _there(fit: Fit) -> bool:
    """By more than chance gives to the best of many settings."""
    likely = fit.weight > _ALONE and fit.score > _CLOSE and fit.margin > 1.4 * _MARGIN
    return likely or fit.margin > _MARGIN / 2 + _CHANCE / fit.weight**0.5


def _absent(case: list[Sought], fit: Fit) -> bool:
    if len(case) > 1:
        return fit.margin < _MARGIN / 2 and fit.score < (_GOOD if _is_number(case[0].block) else _FAIR)
    return fit.weight >= _ALONE and fit.margin < _MARGIN and fit.score < min(0.3 + 0.13 * fit.weight, _CLOSE)


def _found(readings: list[Reading]) -> float:
    """The share of the longer paragraphs."""
    longer = [each for each in readings if each.weight >= _ALONE]
    return sum(each.weight for each in longer if each.found) / sum(each.weight for each in longer) if longer else 0


def _would_show(one: Sought) -> bool:
    """It is on the tile however its lines are spaced, no outline runs through it, and it stands out from its ground."""
    block, (_, top, _, bottom) = one.block, one.passage.extent
    drift = 0.1 * (bottom - top)
    if block.lines[0][1] < drift - block.size or block.lines[-1][3] + drift > one.tile.grey.height:
        return False
    first = window(grown(block.lines[0], 0, 2))
    framed = of_hues(seen := chromas(one.tile.pixels[first]), [OUTLINE]) & (abs(seen) > 2 * STRONG)
    if not framed.size or (block.size < 7 and framed.mean(1).max() > 0.6):
        return False
    behind = float(np.median(np.asarray(one.tile.grey)[window(grown(union(block.lines[0], block.lines[-1]), 2))]))
    return block.contrast(behind, behind) > LEAST_CONTRAST * max(7 / block.size, 1 if block.clear else 2)


def _other_settings(usual: Setting, settings: list[Setting]) -> Iterator[tuple[Setting, Callable[[Passage], bool]]]:
    """Programs differ in how they shrink and wrap text, and even in which font it inherits."""
    for scale in (0.95**step for step in (*range(1, 23), *range(-1, -16, -1))):
        yield usual._replace(scale=usual.scale * scale), lambda p, scale=scale: p.scales[0] <= scale <= p.scales[1]
    for other in (*(usual._replace(measure=measure) for measure in (0.94, 1.06, 10**6)), *settings):
        yield other, lambda _: True
