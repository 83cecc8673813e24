"""Reads a deck's text in its tiles, font by font. The tiles may have been drawn with any substitute for each."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ....documents.deck.measure import has_exact_metrics, nearest_family
from .ideographs import are_drawn, is_pure
from .lettering import SUBSTITUTES, Setting
from .missing import missing
from .passages import Block
from .seeking import ALONE, CLOSE, Reading, Sought, glance, pooled, study

_SMALLEST = 3  # pixels: type that can be read
_SAMPLE, _SEVERAL = 12, 3  # paragraphs: that choose a font's setting, and that no quirk of a program explains
_VOUCHED = 4  # the weight of found text that shows a font to be legible
_STAPLES = ("Liberation Sans", "Liberation Serif", "Carlito", "Liberation Mono")
_SETTINGS = (
    *(Setting(family) for family in (*SUBSTITUTES, *_STAPLES)),
    *(Setting(family, scale) for family in _STAPLES[:2] for scale in (0.82, 0.9, 1.08, 1.16)),
)
_ORNATE = "ding|symbol|impact|copperplate|cooper|bauhaus|comic|script|chancery|zapf|hand|brush"
"""Fonts that have no plain letters, or whose substitutes may have none."""


class Wording(NamedTuple):
    readings: dict[Block, Reading]
    """Those that can be believed."""
    missed: Collection[Block]
    """The paragraphs that are not in their tiles."""


def read(sought: Sequence[Sought]) -> Wording:
    by_font: dict[tuple[str, bool], list[Sought]] = defaultdict(list)
    for one in sought:
        block = one.block
        if block.text and block.regularity and block.size * one.passage.shrunk * one.tile.sharpness >= _SMALLEST:
            by_font[block.font, block.ideographic].append(one)
    letters = {key: sum(len(one.block.text) for one in group) for key, group in by_font.items()}
    believed, missed, as_laid_out = {}, [], all(has_exact_metrics(font) for font, _ in by_font)
    legible = False  # some font has been read in these tiles
    for (font, ideographic), group in sorted(by_font.items(), key=lambda item: -letters[item[0]]):
        settings = list(dict.fromkeys((Setting(nearest_family(font)[0]), *_SETTINGS)))
        settings += [setting._replace(apart=True) for setting in settings if ideographic and setting.scale == 1]
        setting, readings = _glance_in_best(group, settings)
        as_laid_out &= setting == settings[0] or len(group) < 4
        lost = missing(group, setting, settings, readings)
        main = 4 * letters[font, ideographic] > sum(letters.values())
        plain = not ideographic and (has_exact_metrics(font) or (main and not re.search(_ORNATE, font.lower())))
        enough = len(lost) >= (1 if legible and plain else _SEVERAL)
        if _vouched(readings, lost) or (enough and (plain or (ideographic and are_drawn(group)))):
            believed, legible = believed | readings, True
            missed += lost
        else:
            believed |= {block: reading for block, reading in readings.items() if reading.found}
    return Wording(believed, {block for block in missed if as_laid_out or not block.crowded})


def _vouched(readings: dict[Block, Reading], lost: list[Block]) -> bool:
    """Whether enough was found to show that the font was not drawn as capitals, ornaments or empty boxes."""
    telling = (reading for block, reading in readings.items() if not block.ideographic or is_pure(block.text))
    found = sum(reading.weight for reading in telling if reading.found)
    return found > max(_VOUCHED, sum(readings[block].weight for block in lost) / 3)


def _glance_in_best(group: list[Sought], settings: list[Setting]) -> tuple[Setting, dict[Block, Reading]]:
    """The first setting, if that will do."""
    readings = list(glance(group, settings[0]))
    setting = settings[0] if _found(readings) >= 0.5 else _nearest(group, settings)
    readings = readings if setting == settings[0] else glance(group, setting)
    return setting, {one.block: reading for one, reading in zip(group, readings, strict=True)}


def _nearest(group: list[Sought], settings: list[Setting]) -> Setting:
    sample = sorted(group, key=lambda one: -min(len(one.block.text), 40) * one.block.regularity)[:_SAMPLE]
    if (fit := pooled(study(sample[::2], settings[0]))).convincing and fit.score >= CLOSE:
        return settings[0]
    for setting in settings[1:]:
        if _found(list(glance(sample, setting))) > 0.7:
            return setting
    fits = {setting: pooled(study(sample[::2], setting)) for setting in settings}
    return max(settings, key=lambda setting: fits[setting].margin * fits[setting].convincing)


def _found(readings: list[Reading]) -> float:
    """The share of the longer paragraphs."""
    longer = [each for each in readings if each.weight >= ALONE]
    return sum(each.weight for each in longer if each.found) / sum(each.weight for each in longer) if longer else 0
