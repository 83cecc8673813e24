"""A crop that MuPDF drew can be drawn again to the pixel, and then the least edit shows."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image, ImageChops

from .boxes import Box
from .pixels import block_means, smooth, spread

Window = tuple[int, int, int, int]
Draw = Callable[[float, Window], Image.Image]
"""A part of the page, in the pixels of a zoom."""

_PROBE = 24  # pixels
_MOSTLY = 0.7  # of the inked blocks must be the same
_CHANGED = 36  # levels of 255. Less can come from how much of an embedded image was decoded


def redrawn(picture: Image.Image, grey: Image.Image, box: Box, draw: Draw) -> Image.Image | None:
    """The page as `picture` should show it, if a small part of it is found exactly at a whole number of dpi."""
    zoom = (picture.width + picture.height) / (box[2] - box[0] + box[3] - box[1])
    doubt = 0.3 / max(box[2] - box[0], box[3] - box[1])
    dpis = range(round(72 * zoom * (1 - doubt)), round(72 * zoom * (1 + doubt)) + 1)
    reach = math.ceil(zoom) + 1
    for x, y in _busiest(grey):
        patch = np.asarray(picture.crop((x, y, x + _PROBE, y + _PROBE)))
        for dpi in sorted(dpis, key=lambda dpi: abs(dpi - 72 * zoom))[:4]:
            left = round((box[0] + x / picture.width * (box[2] - box[0])) * dpi / 72) - reach
            top = round((box[1] + y / picture.height * (box[3] - box[1])) * dpi / 72) - reach
            around = np.asarray(draw(dpi / 72, (left, top, left + _PROBE + 2 * reach, top + _PROBE + 2 * reach)))
            for dy, dx in np.ndindex(2 * reach + 1, 2 * reach + 1):
                if around[dy : dy + _PROBE, dx : dx + _PROBE].tobytes() == patch.tobytes():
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


def changed_spot(picture: Image.Image, true: Image.Image) -> tuple[int, int] | None:
    """Where `picture` differs from `true`, if it is the same nearly everywhere else."""
    change = ImageChops.difference(picture, true)
    if not (changed := change.getbbox()):
        return None
    inked = np.asarray(true.convert("L").reduce(8)) < 250
    same = ~np.asarray(change.convert("L").reduce(8)).astype(bool)
    if same[inked].sum() < _MOSTLY * inked.sum():
        return None
    ours, theirs = (np.asarray(image.crop(changed)).transpose(2, 0, 1).astype(np.int16) for image in (picture, true))
    size = abs(smooth((ours - theirs).astype(np.float32))).max(0)
    if picture.getcolors(256):  # a palette, or grey, moves colours
        size *= spread(np.ptp(theirs, axis=0), 1) < 8
    y, x = divmod(int(size.argmax()), size.shape[1])
    return (changed[0] + x, changed[1] + y) if size[y, x] > _CHANGED else None
