"""Measures the bars of a chart in a tile."""

from itertools import pairwise

import numpy as np

_DISTINCT = 28  # shades between a bar and what is beside it
_NARROWEST, _SHORTEST, _LABEL = 2, 3, 16  # pixels
_SLACK, _SHARE = 2, 0.04  # how far a bar's end may be off: pixels, and a share of the longest bar


def other_lengths(pixels: np.ndarray, marked: np.ndarray, values: np.ndarray, either_way: bool) -> bool:
    """Whether the upright bars, whose RGB `pixels` are `marked`, are plainly out of proportion to `values`."""
    seen = _measured(pixels, marked)
    if len(values) < 3 or len(seen) != len(values) or marked[:, [2, -3]].mean() > 0.1:  # the ground is of their colour
        return False
    return not any(_fits(lengths, values) for order in (seen, seen[::-1])[: 1 + either_way] for lengths in order.T)


def _measured(pixels: np.ndarray, marked: np.ndarray) -> np.ndarray:
    """The bars that stand on one line, from left to right. Labels get in the way, so each has three heights."""
    solid = np.logical_and.reduce([marked[step : len(marked) + 1 - _SHORTEST + step] for step in range(_SHORTEST)])
    widths = solid.sum(1)
    base = len(widths) - 1 - int(np.argmax(widths[::-1] >= 0.9 * widths.max()))
    steps = abs(np.diff(pixels[base].astype(np.int16), axis=0)).max(1) > _DISTINCT
    edges = [0, *(np.flatnonzero(steps | np.diff(solid[base])) + 1).tolist(), solid.shape[1]]
    heights = []
    for left, right in pairwise(edges):
        if right - left >= _NARROWEST and solid[base, left]:
            across = marked[base::-1, left:right].mean(1)
            heights.append([_reach(across > 0.5, 2), _reach(across > 0, 2), _reach(across > 0.5, _LABEL)])
    return np.array(heights)


def _reach(filled: np.ndarray, gap: int) -> int:
    """How far a run goes from the start, over gaps of up to `gap`."""
    places = np.append(0, np.flatnonzero(filled))
    return int(places[np.argmax(np.diff(places, append=10**6) > gap + 1)])


def _fits(seen: np.ndarray, values: np.ndarray) -> bool:
    """An axis may start anywhere."""
    values, centred = values - values.mean(), seen - seen.mean()
    slope = max(values @ centred / (values @ values), 0) if values.any() else 0
    return bool(abs(centred - slope * values).max() < _SLACK + _SHARE * seen.max())
