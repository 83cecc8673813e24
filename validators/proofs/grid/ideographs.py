"""Tells ideographs in a tile from the rows of empty boxes that a machine with no font for them draws."""

from collections.abc import Iterable

import numpy as np

from ..boxes import window
from ..pixels import correlation
from .lettering import is_ideograph
from .seeking import Sought

_LEAST_LINES, _MOST_LINES = 10, 60
_REPEATS = 0.62  # the correlation of a row of boxes with itself, some boxes further on
_INKED = 20  # shades between a pixel and the next, along a line of ideographs


def are_drawn(sought: Iterable[Sought]) -> bool:
    """Whether their lines have ink, and hardly any is one shape over and over."""
    pure = [one for one in sought if one.block.clear and is_pure(one.block.text)][:_MOST_LINES]
    lines = [np.diff(np.asarray(one.tile.grey)[window(one.block.lines[0])].astype(np.float32)) for one in pure]
    inked = [line for line in lines if line.shape[1] > 4 * len(line) > 0 and line.std() > _INKED]
    return len(inked) >= max(_LEAST_LINES, len(lines) / 2) and sum(map(_repeats, inked)) < len(inked) / 10


def is_pure(text: str) -> bool:
    """It has too few other letters to be found by them."""
    return sum(map(is_ideograph, text)) > 0.8 * len(text)


def _repeats(line: np.ndarray) -> bool:
    steps = range(2, min(3 * len(line), line.shape[1] // 2))
    return any(correlation(line[:, step:], line[:, :-step]) > _REPEATS for step in steps)
