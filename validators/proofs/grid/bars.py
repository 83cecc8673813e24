"""Measures the bars of a chart in a tile."""

from itertools import pairwise

import numpy as np

_NARROWEST, _SHORTEST, _LABEL = 2, 3, 16  # pixels
_SLACK, _SHARE = 2, 0.04  # how far a bar's end may be off: pixels, and a share of the longest bar


def other_lengths(paints: np.ndarray, values: np.ndarray, either_way: bool) -> bool:
    """Whether upright bars are plainly out of proportion to `values`. `paints` numbers their colours, from 1."""
    seen = _measured(paints)
    if len(values) < 3 or len(seen) != len(values) or (paints[:, [2, -3]] > 0).mean() > 0.1:  # as is the ground
        return False
    return not any(_fits(lengths, values) for order in (seen, seen[::-1])[: 1 + either_way] for lengths in order.T)


def _measured(paints: np.ndarray) -> np.ndarray:
    """The bars that stand on one line, from left to right. Labels get in the way, so each has three heights."""
    marked = paints > 0
    solid = np.logical_and.reduce([marked[step : len(marked) + 1 - _SHORTEST + step] for step in range(_SHORTEST)])
    widths = solid.sum(1)
    base = len(widths) - 1 - int(np.argmax(widths[::-1] >= 0.9 * widths.max()))
    edges = [0, *(np.flatnonzero(np.diff(paints[base] * solid[base])) + 1).tolist(), solid.shape[1]]
    heights = []
    for left, right in pairwise(edges):
        if right - left >= _NARROWEST and solid[base, left]:
            across = (paints[base::-1, left:right] == paints[base, left]).mean(1)
            whole = marked[base::-1, left:right].mean(1) > 0.5  # with what is stacked on it
            heights.append([_reach(whole, 2), _reach(across > 0, 2), _reach(whole, _LABEL)])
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
