"""Reads a tile's text by its look: short pieces of each line are sought near where the reference has them.

That is only sound where the tile was drawn in a font with the reference's metrics. The deck itself shows where
that is: a paragraph is held to its wording when the other paragraphs in its font were found.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .boxes import Box
from .pixels import Pixels
from .reference import Block

_HEIGHT, _WIDTH = 6, 26  # of a piece, in pixels
_NEAR, _FAR = 1, 16
_FAINT = 12
_FOUND, _MISSED = 0.72, 0.67  # correlations
_SMALLEST_TYPE, _CLEAR_TYPE = 3.4, 4.2  # pixels
_LEAST_WITNESSES, _AGREEMENT = 12, 0.85
_LONG_LINE, _LEAST_LINES, _RARELY = 4, 4, 0.55  # pieces, lines, and a share of pieces


@dataclass
class Reading:
    block: Block
    scores: list[float]
    """Of each piece, in reading order."""
    places: list[Box]
    """Where the pieces that were found lie in the tile."""

    @property
    def found(self) -> list[bool]:
        return [score >= _FOUND for score in self.scores]

    @property
    def differs(self) -> bool:
        missed, line = self.found.count(False), self.block.lines[0]
        if missed < 2 or sum(score for score in self.scores if score < _FOUND) / missed > _MISSED:
            return False
        if self.block.wraps or line[3] - line[1] < _CLEAR_TYPE:  # a line may break a word earlier or later
            return missed > max(len(self.scores) / 2, len(self.block.lines))
        return missed >= len(self.scores) / 2 or any(max(pair) < _MISSED for pair in pairwise(self.scores))


def read_tile(tile: Pixels, reference: Pixels, blocks: list[Block]) -> list[Reading]:
    readings = [Reading(block, [], []) for block in blocks]
    pieces = [(reading, x, y) for reading in readings for x, y in _pieces(reading.block, reference.shape)]
    if not pieces:
        return readings
    xs, ys = (np.array([piece[axis] for piece in pieces]) for axis in (1, 2))
    cells = sliding_window_view(reference, (_HEIGHT, _WIDTH + 1))[ys, xs]
    templates = np.stack(
        [_unit(cells[..., :-1], 40), _unit((cells[..., :-1] + cells[..., 1:]) / 2, 40)], 2
    )  # half a pixel apart
    padded = np.pad(tile, _FAR, "edge")
    windows = sliding_window_view(padded, (_HEIGHT, _WIDTH))
    near = np.arange(-_NEAR, _NEAR + 1) + _FAR
    candidates = _unit(windows[ys[:, None, None] + near[:, None], xs[:, None, None] + near])
    scores = (candidates.reshape(len(xs), -1, _HEIGHT * _WIDTH) @ templates).max(2)
    for (reading, x, y), template, close in zip(pieces, templates, scores, strict=True):
        if not template.any():
            continue
        dy, dx = divmod(int(close.argmax()), len(near))
        score, left, top = close.max(), x + dx - _NEAR, y + dy - _NEAR
        if score < _FOUND and reading.found.count(False) < 12:
            room = reading.block.room
            first, last = (int(room[0]), int(room[2]) - _WIDTH) if reading.block.drifts else (x, x)
            first, last = max(min(first, x - _FAR), 0), max(last, x + _FAR)
            wide = _scores(padded[y : y + 2 * _FAR + _HEIGHT, first + _FAR : last + _FAR + _WIDTH], template)
            dy, dx = divmod(int(wide.argmax()), wide.shape[1])
            score, left, top = wide.max() - 0.03, first + dx, y + dy - _FAR  # more tries find more by chance
        reading.scores.append(float(score))
        if score >= _FOUND:
            reading.places.append((left, top, left + _WIDTH, top + _HEIGHT))
    return readings


def trusted(readings: list[Reading]) -> list[bool]:
    """For each reading, whether enough other text in its font was found for it to be believed."""
    tried, found = Counter[str](), Counter[str]()
    for reading in readings:
        tried[reading.block.style] += len(reading.found)
        found[reading.block.style] += sum(reading.found)

    # Long lines that were found whole prove the font too, where most of the deck's wording is not the grid's.
    whole = Counter(r.block.fonts for r in readings if len(r.found) >= _LONG_LINE and all(r.found))

    def believed(reading: Reading) -> bool:
        style = reading.block.style
        if whole[reading.block.fonts] >= _LEAST_LINES and found[style] < _RARELY * tried[style] >= _LEAST_WITNESSES:
            return True
        others = tried[reading.block.style] - len(reading.found)
        return others >= _LEAST_WITNESSES and found[reading.block.style] - sum(reading.found) >= _AGREEMENT * others

    return [bool(reading.found) and believed(reading) for reading in readings]


def _pieces(block: Block, shape: tuple[int, ...]) -> list[tuple[int, int]]:
    pieces = []
    for x0, y0, x1, y1 in block.lines if block.style else ():
        if y1 - y0 >= _SMALLEST_TYPE and x1 - x0 >= _WIDTH:
            count = round((x1 - x0) / _WIDTH)
            step = (x1 - x0 - _WIDTH) / max(count - 1, 1)
            pieces += [(round(x0 + step * n), round((y0 + y1 - _HEIGHT) / 2)) for n in range(count)]
    return [(x, y) for x, y in pieces if 0 <= x < shape[1] - _WIDTH and 0 <= y <= shape[0] - _HEIGHT]


def _scores(area: Pixels, template: Pixels) -> Pixels:
    """The best of `_unit(window) @ template` for each window of `area`. Windows share rows, which are centred once."""
    rows = sliding_window_view(area, _WIDTH, axis=1)
    rows = rows - rows.mean(-1, keepdims=True)
    energy, count = np.einsum("...i,...i->...", rows, rows), len(rows) - _HEIGHT + 1
    parts = template.reshape(_HEIGHT, _WIDTH, -1)
    products = np.sum([rows[at : at + count] @ parts[at] for at in range(_HEIGHT)], 0)
    length = np.sqrt(np.sum([energy[at : at + count] for at in range(_HEIGHT)], 0))
    return np.maximum(products[..., 0], products[..., 1]) * ((length > _FAINT) / (length + 1))


def _unit(patches: np.ndarray, faint: float = _FAINT) -> Pixels:
    """Flat, of length one, and less each row's mean, which any line of text would share. A faint patch is zero."""
    flat = (patches - patches.mean(-1, keepdims=True)).reshape(*patches.shape[:-2], -1)
    length = np.sqrt(np.einsum("...i,...i->...", flat, flat))[..., None]
    return flat * ((length > faint) / (length + 1))
