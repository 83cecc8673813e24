"""Finds the lines of text in a tile, and pieces of text along them."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from ..boxes import Box
from ..pixels import Pixels
from .lettering import HEIGHT, WIDTH

_FAINT = 40  # the least that the shades along 16 pixels of a line of text change by, in all
_NOISE = 100  # of a piece's length, in the units that `Lines` blurs to
_SLACK = 8  # pixels that a short word may lie from the middle of its room
_DRIFT, _JUMP = 2, 0.3  # pixels that a piece may lie from where the last one ends, and the cost of lying further
_MEAN = np.full(WIDTH, 1 / WIDTH, np.float32)

Match = tuple[float, float, float]  # a correlation, and the x and y of the middle of a piece


class Lines:
    """A tile, shrunk by `reduction`. A place in it is the top left of a piece, in a margin of one piece all round."""

    def __init__(self, grey: Image.Image, reduction: float) -> None:
        self.reduction = reduction
        pixels = _padded(np.asarray(_shrunk(grey, reduction) if reduction > 1 else grey))
        busy = abs(pixels[:, 5:-4] - pixels[:, 4:-5]).view(np.uint16)
        for step in (1, 2, 4, 8):  # the middle 16 columns of a piece
            busy = busy[:, step:] + busy[:, :-step]
        for _ in range(HEIGHT - 1):  # and its rows, the middle ones most
            busy = busy[1:] + busy[:-1]
        self._ridges = np.zeros(busy.shape, bool)
        self._ridges[1:-1] = (busy[1:-1] >= busy[:-2]) & (busy[1:-1] > busy[2:]) & (busy[1:-1] > 16 * _FAINT)
        self._near = self._ridges
        if reduction > 1:  # in large type, the middle of a line is less clear
            self._near = self._ridges.copy()
            self._near[1:-1] |= self._ridges[2:] | self._ridges[:-2]
        pixels[1:-1] = pixels[:-2] + pixels[2:] + 4 * pixels[1:-1]
        pixels[:, 1:-1] = pixels[:, :-2] + pixels[:, 2:] + 2 * pixels[:, 1:-1]
        self._windows = sliding_window_view(pixels.astype(np.float32), (HEIGHT, WIDTH))

    def length(self, room: Box) -> float:
        """About how many pixels of lines there are in `room`."""
        return self.reduction * int(np.count_nonzero(self._ridges[self._places(room)]))

    def search(self, looks: Pixels, room: Box) -> list[Match]:
        """The best place in `room` for each piece."""
        seen, xs, ys = self._seen(room)
        if not len(seen):
            return [(0, 0, 0)] * len(looks)
        scores = _scores(looks, seen)
        best = scores.argmax(1)
        places = zip(scores.max(1).tolist(), xs[best].tolist(), ys[best].tolist(), strict=True)
        return [(score, (x - WIDTH / 2) * self.reduction, (y - HEIGHT / 2) * self.reduction) for score, x, y in places]

    def follow(self, texts: list[tuple[Pixels, list[float]]], room: Box, tight: bool) -> Iterator[float]:
        """The mean correlation of each text's pieces, along the path through `room` that makes it highest."""
        seen, xs, ys = self._seen(room, tight)
        if tight:
            seen, texts = _middle(seen), [(_unit(_middle(looks)), lefts) for looks, lefts in texts]
        stride = len(self._near[0]) + 2 * WIDTH
        places = (ys + 1) * stride + xs + 2 * WIDTH - _DRIFT
        around = np.add.outer((-stride, 0, stride), np.arange(-_DRIFT, _DRIFT + 1)).reshape(-1, 1) + places
        totals = np.zeros((len(self._near) + 2) * stride, np.float32)
        for looks, lefts in texts:
            if not (len(seen) and len(looks)):
                yield 0
                continue
            best, *others = _scores(looks, seen) if len(looks) > 1 else _scores(*_trimmed(looks, seen))
            for scores, step in zip(others, np.rint(np.diff(lefts)).astype(int).tolist(), strict=True):
                totals[places], anywhere = best, best.max()
                next_to = step < 1.5 * WIDTH  # else pieces between them were left out
                best = scores + (
                    np.maximum(totals.take(around - step).max(0), anywhere - _JUMP) if next_to else anywhere
                )
            yield float(best.max()) / len(looks)

    def _seen(self, room: Box, every_row: bool = False) -> tuple[Pixels, np.ndarray, np.ndarray]:
        """What lies at each place along a line in `room`, less each row's mean, and its x and y."""
        rows, columns = self._places(room)
        near = self._near[rows, columns] | every_row
        ys, xs = np.divmod(np.flatnonzero(near), max(near.shape[1], 1))
        seen = self._windows[rows, columns][ys, xs].reshape(-1, WIDTH)
        seen -= (seen @ _MEAN)[:, None]
        return seen.reshape(len(ys), HEIGHT * WIDTH), xs + columns.start, ys + rows.start

    def _places(self, room: Box) -> tuple[slice, slice]:
        x0, y0, x1, y1 = (edge / self.reduction for edge in room)
        middle = (x0 + x1 + WIDTH) / 2
        left, right = min(x0 + WIDTH - 2, middle - _SLACK), max(x1 + 2, middle + _SLACK)
        top, bottom, left, right = (max(round(at), 0) for at in (y0 + HEIGHT / 2, y1 + HEIGHT / 2, left, right))
        return slice(top, bottom), slice(left, right)


def _shrunk(grey: Image.Image, reduction: float) -> Image.Image:
    width, height = (max(int(side / reduction), 1) for side in grey.size)
    whole = 0, 0, min(width * reduction, grey.width), min(height * reduction, grey.height)
    return (
        grey.resize((width, height), Image.Resampling.BILINEAR, whole) if reduction % 1 else grey.reduce(int(reduction))
    )


def _padded(grey: np.ndarray) -> np.ndarray:
    """With its edges drawn out by one piece, in a fifth of the time that `np.pad` takes."""
    pixels = np.empty((len(grey) + 2 * HEIGHT, grey.shape[1] + 2 * WIDTH), np.int16)
    middle = pixels[HEIGHT:-HEIGHT]
    middle[:, :WIDTH], middle[:, WIDTH:-WIDTH], middle[:, -WIDTH:] = grey[:, :1], grey, grey[:, -1:]
    pixels[:HEIGHT], pixels[-HEIGHT:] = middle[0], middle[-1]
    return pixels


def _trimmed(looks: Pixels, seen: Pixels) -> tuple[Pixels, Pixels]:
    """Cut a short word's margins off both. With them any word of its length would fit, and a border would spoil it."""
    rows = looks[0, 0].reshape(HEIGHT, WIDTH)
    ink = (rows - rows.min(1, keepdims=True)).sum(0)
    first, last = np.flatnonzero(ink >= 0.3 * ink.max())[[0, -1]]
    cut = (each.reshape(*each.shape[:-1], HEIGHT, WIDTH)[..., max(first - 1, 0) : last + 2] for each in (looks, seen))
    looks, seen = ((each - each.mean(-1, keepdims=True)).reshape(*each.shape[:-2], -1) for each in cut)
    return _unit(looks), seen


def _middle(pieces: Pixels) -> Pixels:
    """With the top and bottom rows blank."""
    return pieces * np.repeat([0, *[1] * (HEIGHT - 2), 0], WIDTH).astype(np.float32)


def _unit(looks: Pixels) -> Pixels:
    return looks / (np.linalg.norm(looks, axis=-1, keepdims=True) + 1e-6)


def _scores(looks: Pixels, seen: Pixels) -> Pixels:
    """The correlation of each piece with each place, be it light or dark."""
    scores = abs(looks.reshape(-1, seen.shape[1]) @ seen.T).reshape(len(looks), -1, len(seen)).max(1)
    return scores / (np.sqrt(np.einsum("ij,ij->i", seen, seen)) + _NOISE)
