"""A crop that MuPDF drew can be drawn again to the pixel, and then the least edit shows."""

import math
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image, ImageChops

from .boxes import Box, grown, overlap
from .pixels import block_means, floats, smooth, spread

Window = tuple[int, int, int, int]
Draw = Callable[[float, Window], Image.Image]
"""A part of the page, in the pixels of a zoom."""

_PROBE = 24  # pixels
_DRIFT = 6  # levels of 255: an enlarged image depends a little on where its drawing starts
_MOSTLY = 0.9  # of the blocks with an edge in them must be the same
_CHANGED = 32  # levels. Less can come from how much of an embedded image was decoded


def redrawn(picture: Image.Image, grey: Image.Image, box: Box, draw: Draw) -> Image.Image | None:
    """The page as `picture` should show it, if a small part of it is found at a whole number of dpi."""
    zoom = (picture.width + picture.height) / (box[2] - box[0] + box[3] - box[1])
    doubt = 0.3 / max(box[2] - box[0], box[3] - box[1])
    dpis = range(round(72 * zoom * (1 - doubt)), round(72 * zoom * (1 + doubt)) + 1)
    reach = math.ceil(zoom) + 1
    for x, y in _busiest(grey):
        patch = np.asarray(grey.crop((x, y, x + _PROBE, y + _PROBE))).astype(np.int16)
        for dpi in sorted(dpis, key=lambda dpi: abs(dpi - 72 * zoom))[:4]:
            left = round((box[0] + x / picture.width * (box[2] - box[0])) * dpi / 72) - reach
            top = round((box[1] + y / picture.height * (box[3] - box[1])) * dpi / 72) - reach
            side = _PROBE + 2 * reach
            around = np.asarray(draw(dpi / 72, (left, top, left + side, top + side)).convert("L"))
            errors = abs(sliding_window_view(around, patch.shape) - patch).max((2, 3))
            if errors.min() <= _DRIFT:
                dy, dx = divmod(int(errors.argmin()), errors.shape[1])
                left, top = left + dx - x, top + dy - y
                return draw(dpi / 72, (left, top, left + picture.width, top + picture.height))
    return None


def _busiest(grey: Image.Image) -> Iterator[tuple[int, int]]:
    """In each half, the cell with most change both across and down: an edit may spoil one."""
    small = np.asarray(grey.reduce(4)).astype(np.int16)
    corners = abs(small[1:, 1:] + small[:-1, :-1] - small[1:, :-1] - small[:-1, 1:])
    if min(corners.shape) >= _PROBE // 2:
        cells = block_means(corners, _PROBE // 4)
        for half in np.array_split(np.arange(cells.size), 2):
            y, x = divmod(int(half[cells.flat[half].argmax()]), cells.shape[1])
            yield x * _PROBE, y * _PROBE


def is_same(picture: Image.Image, true: Image.Image) -> bool:
    return np.max(ImageChops.difference(picture, true).getextrema()) <= 2 * _DRIFT


def changed_spot(picture: Image.Image, true: Image.Image) -> tuple[int, int] | None:
    """Where `picture` differs from `true`, if it is the same nearly everywhere else."""
    change = ImageChops.difference(picture, true)
    if not (changed := change.point(lambda level: level > _CHANGED).getbbox()):
        return None
    grey = true.convert("L")
    edged = np.asarray(ImageChops.difference(grey, ImageChops.offset(grey, 1)).reduce(8)) > 4
    if (np.asarray(change.convert("L").reduce(8))[edged] <= _DRIFT / 2).sum() < _MOSTLY * edged.sum():
        return None
    x0, y0, x1, y1 = map(int, overlap(grown(changed, 4), (1, 1, picture.width - 1, picture.height - 1)))
    ours, theirs = (smooth(floats(image.crop((x0, y0, x1, y1))).transpose(2, 0, 1)) for image in (picture, true))
    counted = np.zeros(ours.shape[1:], bool)
    counted[2:-2, 2:-2] = True
    if picture.getcolors(256):  # a palette, or grey, moves colours
        counted &= spread(np.ptp(theirs, axis=0), 1) < 8
    if (abs(ours - theirs).max(0) * counted).max() <= _CHANGED:
        return None
    sizes = []
    for step in filter(any, product((-1, 0, 1), repeat=2)):  # a glyph, or a clipped image, may round the other way
        moved = np.roll(theirs, step, (1, 2))
        outside = np.maximum(ours - np.maximum(theirs, moved), np.minimum(theirs, moved) - ours)
        sizes.append(spread(outside.max(0) * counted, 2))
    size = np.min(sizes, 0)
    y, x = divmod(int(size.argmax()), size.shape[1])
    return (x0 + x, y0 + y) if size[y, x] > _CHANGED else None
