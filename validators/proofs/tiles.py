"""Cuts a grid into its tiles, by their frames. Sizes, columns and labels are free."""

import numpy as np
from PIL import Image

LEAST_WIDTH = 200  # pixels
_FRAME = 2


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
