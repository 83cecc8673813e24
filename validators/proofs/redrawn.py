"""A crop that MuPDF drew can be drawn again to the pixel, and then the least edit shows."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image, ImageChops

from .boxes import Box, Window, grown, overlap, scaled, whole, window
from .pixels import block_means, floats, smooth, spread

Draw = Callable[[float, Window], Image.Image]
"""A part of the page, in the pixels of a zoom."""

_PROBE = 24  # pixels
_DRIFT = 6  # levels of 255: an enlarged image depends a little on where its drawing starts
_MOSTLY = 0.9  # of the blocks with an edge in them must be the same
_CHANGED = 28  # levels. Less can come from how much of an embedded image was decoded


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


def changed_spot(
    picture: Image.Image, true: Image.Image, images: Iterable[Box], lines: Iterable[Box]
) -> tuple[int, int] | None:
    """Where `picture` differs from `true`, if it is nearly all the same. Embedded `images` may have `lines` on top."""
    change = ImageChops.difference(picture, true)
    if not (changed := change.point([level > _CHANGED for level in range(256)] * 3).getbbox()):
        return None
    part = whole(overlap(grown(changed, 4), (0, 0, *picture.size)))
    masks = _comparable(change.convert("L"), true.convert("L"), images, lines)
    exact, drifted = (np.pad(mask[window(grown(part, -2))], 2) for mask in masks)
    if not (exact | drifted).any():
        return None
    ours, theirs = (smooth(floats(image.crop(part)).transpose(2, 0, 1)) for image in (picture, true))
    if picture.getcolors(256):  # a palette, or grey, moves colours
        exact, drifted = (mask & (spread(np.ptp(theirs, axis=0), 1) < 8) for mask in (exact, drifted))
    sizes = abs(ours - theirs).max(0) * (exact | drifted)
    unexplained = np.full_like(ours, 255)
    for step in filter(any, product((-1, 0, 1), repeat=2)):  # a glyph, or an image's pixel, may round the other way
        if sizes.max() <= _CHANGED:
            return None
        moved = np.roll(theirs, step, (1, 2))
        outside = np.maximum(ours - np.maximum(theirs, moved), np.minimum(theirs, moved) - ours)
        unexplained = np.minimum(unexplained, outside)
        sizes = np.minimum(sizes, np.where(drifted, unexplained.max(0), spread(outside.max(0) * exact, 2)))
    y, x = divmod(int(sizes.argmax()), sizes.shape[1])
    return (part[0] + x, part[1] + y) if sizes[y, x] > _CHANGED else None


def _comparable(
    change: Image.Image, true: Image.Image, images: Iterable[Box], lines: Iterable[Box]
) -> tuple[np.ndarray, np.ndarray]:
    """The text and drawings, if most of their edges are exactly the same; and the images that have only drifted.

    They are judged apart, because another renderer may draw an image just as MuPDF does.
    """
    edged = np.asarray(ImageChops.difference(true, ImageChops.offset(true, 1)).reduce(8)) > 4
    same = np.asarray(change.point([0] + [255] * 255).reduce(8)) == 0
    close = np.asarray(change.reduce(8)) <= _DRIFT / 2
    drawn, drifted = np.ones((true.height, true.width), bool), np.zeros((true.height, true.width), bool)
    for image in images:
        blocks = window(scaled(image, 1 / 8))
        drawn[window(grown(image, 1))] = False
        drifted[window(image)] = close[blocks][edged[blocks]].sum() > _MOSTLY * edged[blocks].sum()
    for line in (window(grown(line, 3)) for line in lines):
        drawn[line], drifted[line] = True, False
    own = edged & drawn[::8, ::8]
    return drawn & (same[own].sum() > _MOSTLY * own.sum()), drifted
