"""Finds the lines of text in a tile, and pieces of text along them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from ..boxes import Box
from ..pixels import Pixels
from .lettering import HEIGHT, WIDTH

_FAINT = 40  # the least that the shades along 16 pixels of a line of text change by, in all
_NOISE = 100  # of a piece's length, in the units that `Lines` blurs to
_SLACK = 8  # pixels that a short word may lie from the middle of its room
_MEAN = np.full(WIDTH, 1 / WIDTH, np.float32)


class Lines:
    """A tile, shrunk by `reduction`. A place in it is the top left of a piece, in a margin of one piece all round."""

    def __init__(self, grey: Image.Image, reduction: int) -> None:
        self.reduction = reduction
        pixels = np.asarray(grey.reduce(reduction)).astype(np.int16)
        rows, columns = (np.arange(-pad, side + pad) for side, pad in zip(pixels.shape, (HEIGHT, WIDTH), strict=True))
        pixels = pixels.take(rows, 0, mode="clip").take(columns, 1, mode="clip")
        busy = abs(pixels[:, 5:-4] - pixels[:, 4:-5]).view(np.uint16)
        for step in (1, 2, 4, 8):  # the middle 16 columns of a piece
            busy = busy[:, step:] + busy[:, :-step]
        for _ in range(HEIGHT - 1):  # and its rows, the middle ones most
            busy = busy[1:] + busy[:-1]
        self._ridges = np.zeros(busy.shape, bool)
        self._ridges[1:-1] = (busy[1:-1] >= busy[:-2]) & (busy[1:-1] > busy[2:]) & (busy[1:-1] > 16 * _FAINT)
        self._near = self._ridges.copy()
        if reduction > 1:  # in large type, the middle of a line is less clear
            self._near[1:-1] |= self._ridges[2:] | self._ridges[:-2]
        pixels[1:-1] = pixels[:-2] + pixels[2:] + 4 * pixels[1:-1]
        pixels[:, 1:-1] = pixels[:, :-2] + pixels[:, 2:] + 2 * pixels[:, 1:-1]
        self._windows = sliding_window_view(pixels.astype(np.float32), (HEIGHT, WIDTH))

    def length(self, room: Box) -> int:
        """About how many pixels of lines there are in `room`."""
        return self.reduction * int(np.count_nonzero(self._ridges[self._places(room)]))

    def search(self, looks: Pixels, room: Box) -> np.ndarray:
        """For each piece, its best correlation in `room`, be it light or dark, and the x and y of its middle there."""
        found, (rows, columns) = np.zeros((3, len(looks))), self._places(room)
        ys, xs = self._near[rows, columns].nonzero()
        if len(ys):
            seen = self._windows[rows, columns][ys, xs].reshape(-1, WIDTH)
            seen -= (seen @ _MEAN)[:, None]
            seen = seen.reshape(len(ys), -1)
            scores = abs(looks.reshape(-1, HEIGHT * WIDTH) @ seen.T).reshape(len(looks), -1, len(ys)).max(1)
            scores /= np.sqrt(np.einsum("ij,ij->i", seen, seen)) + _NOISE
            best = scores.argmax(1)
            found[:] = scores.max(1), xs[best] + (columns.start - WIDTH / 2), ys[best] + (rows.start - HEIGHT / 2)
            found[1:] *= self.reduction
        return found

    def _places(self, room: Box) -> tuple[slice, slice]:
        x0, y0, x1, y1 = (edge / self.reduction for edge in room)
        middle = (x0 + x1 + WIDTH) / 2
        left, right = min(x0 + WIDTH - 2, middle - _SLACK), max(x1 + 2, middle + _SLACK)
        top, bottom, left, right = (max(round(at), 0) for at in (y0 + HEIGHT / 2, y1 + HEIGHT / 2, left, right))
        return slice(top, bottom), slice(left, right)
