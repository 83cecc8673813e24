"""Cuts a grid into its tiles, by their frames. Sizes, columns and labels are free."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from PIL import Image

from .canvas import COARSE
from .lines import Lines

LEAST_WIDTH = 200  # pixels
_FRAME, _WIDTH = 2, 300


class Tile:
    """A slide's picture, as it is measured."""

    def __init__(self, image: Image.Image) -> None:
        self.image, self.grey = image, image.convert("L")
        self.planes = np.ascontiguousarray(np.asarray(image.reduce(COARSE)).transpose(2, 0, 1))  # as a canvas has
        self.sharpness = min(image.width / _WIDTH, 1)  # a smaller tile was probably shrunk twice
        self._lines: dict[float, Lines] = {}

    @cached_property
    def pixels(self) -> np.ndarray:
        return np.asarray(self.image)

    def lines(self, reduction: float) -> Lines:
        if reduction not in self._lines:
            self._lines[reduction] = Lines(self.grey, reduction)
        return self._lines[reduction]


def as_tiles(images: Sequence[Image.Image]) -> list[Tile]:
    """All of one size, and not much over 300 pixels wide."""
    width, height = images[0].size
    size = (width, height) if width < 1.1 * _WIDTH else (_WIDTH, max(round(_WIDTH * height / width), 1))
    return [Tile(image if image.size == size else image.resize(size, Image.Resampling.LANCZOS)) for image in images]


def cut_tiles(grid: Image.Image) -> list[Image.Image]:
    """The framed tiles, row by row."""
    dark = np.asarray(grid.convert("L")) < 200
    busy = np.flatnonzero(dark.sum(1) >= LEAST_WIDTH)
    columns = next((found for y in busy[:200] if (found := _runs(dark[y], LEAST_WIDTH))), [])
    sides = [_runs(dark[:, left], LEAST_WIDTH // 4) for left, _ in columns]
    frames = sorted(
        (top, left, bottom, right) for (left, right), rows in zip(columns, sides, strict=True) for top, bottom in rows
    )
    return [
        grid.crop((left + _FRAME, top + _FRAME, right - _FRAME, bottom - _FRAME))
        for top, left, bottom, right in frames
        if dark[bottom - 1, left:right].mean() > 0.9 and dark[top:bottom, right - 1].mean() > 0.9
    ]


def _runs(dark: np.ndarray, shortest: int) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(dark, prepend=False, append=False)).reshape(-1, 2).tolist()
    return [(start, end) for start, end in edges if end - start >= shortest]
