"""Tells an edit from the ways in which two renderers, or two resolutions, draw the same page.

Renderers move a stroke by a pixel, and draw a hairline anywhere from faint to solid. So ink and colour need only lie
within an envelope around the page's own. That is too loose for one changed digit, so each glyph is also compared.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from PIL import Image

from .boxes import Box, area, grown, overlap, window
from .glyphs import Glyph, most_suspect
from .locate import resample
from .pixels import Pixels, block_means, floats, spread

_BLOCK = 4  # pixels
_ADDED, _ERASED, _COLOUR = 10.0, 10.0, 32.0  # levels of 255, in the mean of a block
_HAIRLINE_GAIN = 7


class Views(NamedTuple):
    colour: Image.Image
    grey: Image.Image


class Difference(NamedTuple):
    size: float
    """Above 1, it is an edit."""
    what: str
    x: float
    y: float


def difference(
    crop: Views, page: Views, part: Box, box: Box, glyphs: Iterable[Glyph], links: Iterable[Box]
) -> Difference:
    """The worst spot of `crop` against the pixels of `page` in `part`. `box` is that part in points, as all else is.

    Some renderers draw a frame around `links`, so those frames are left out.
    """
    factor = min((part[2] - part[0]) / crop.grey.width, 1)
    size = max(round(crop.grey.width * factor), 4 * _BLOCK), max(round(crop.grey.height * factor), 4 * _BLOCK)
    across, down = size[0] / (box[2] - box[0]), size[1] / (box[3] - box[1])

    def local(other: Box) -> Box:
        x0, y0, x1, y1 = other
        return (x0 - box[0]) * across, (y0 - box[1]) * down, (x1 - box[0]) * across, (y1 - box[1]) * down

    counted = np.zeros(size[::-1], bool)
    counted[2:-2, 2:-2] = True
    for frame in (local(link) for link in links if area(overlap(link, grown(box, 4)))):
        inner = counted[window(grown(frame, -2 - 2 * across))].copy()
        counted[window(grown(frame, 2 + 2 * across))] = False
        counted[window(grown(frame, -2 - 2 * across))] = inner
    ours = 255 - np.asarray(crop.grey.resize(size, Image.Resampling.HAMMING, reducing_gap=2))
    theirs = 255 - np.asarray(resample(page.grey, part, size, Image.Resampling.HAMMING))
    blocks = size[0] // _BLOCK, size[1] // _BLOCK
    whole = blocks[0] * _BLOCK / size[0], blocks[1] * _BLOCK / size[1]
    tints = _tints(crop.colour, (0, 0, *crop.colour.size), whole, blocks), _tints(page.colour, part, whole, blocks)
    worst = _judged(ours, theirs, tints, counted, [Glyph(g[0], g[1], local(g.box), *g[3:]) for g in glyphs])
    return worst._replace(x=box[0] + worst.x / across, y=box[1] + worst.y / down)


def _tints(image: Image.Image, part: Box, shares: tuple[float, float], size: tuple[int, int]) -> Pixels:
    """Red less green, and blue less green, in each block."""
    x0, y0, x1, y1 = part
    part = x0, y0, x0 + (x1 - x0) * shares[0], y0 + (y1 - y0) * shares[1]
    rgb = floats(resample(image, part, size, Image.Resampling.BOX))
    return np.dstack([rgb[..., 0] - rgb[..., 1], rgb[..., 2] - rgb[..., 1]])


def _judged(
    ours: np.ndarray, theirs: np.ndarray, tints: tuple[Pixels, Pixels], counted: np.ndarray, glyphs: list[Glyph]
) -> Difference:
    size, x, y = most_suspect(ours, theirs, counted, glyphs)
    return max(
        *_ink(ours, theirs, counted, glyphs),
        _colour(*tints, counted),
        Difference(size, "a character was changed", x, y),
    )


def _ink(
    ours: np.ndarray, theirs: np.ndarray, counted: np.ndarray, glyphs: list[Glyph]
) -> tuple[Difference, Difference]:
    ground = spread(spread(theirs, 2, np.minimum), 2)
    strokes = np.maximum(theirs, ground) - ground
    most = spread(theirs + strokes * np.int16(_HAIRLINE_GAIN), 2)
    for glyph in glyphs:
        if not glyph.embedded:
            most[window(grown(glyph.box, 2))] = 255
    gaps = spread(spread(theirs, 1), 1, np.minimum) - theirs
    least = theirs - gaps * np.int16(2) - (strokes >> 1)
    added = ours - most - 24
    nearby = spread(ours, 2)
    vanished = (strokes > 24) & (nearby < 4)  # however faint a stroke is, no renderer leaves it out
    erased = np.maximum(least - nearby - 16, vanished * np.int16(96))
    return (
        _worst(block_means(added.clip(0) * counted, _BLOCK), _ADDED, "something was added"),
        _worst(block_means(erased.clip(0) * counted, _BLOCK), _ERASED, "something was erased"),
    )


def _worst(blocks: Pixels, limit: float, what: str) -> Difference:
    squares = (blocks[:-1, :-1] + blocks[1:, :-1] + blocks[:-1, 1:] + blocks[1:, 1:]) / 4
    y, x = divmod(int(squares.argmax()), squares.shape[1])
    return Difference(float(squares[y, x]) / limit, what, (x + 1) * _BLOCK, (y + 1) * _BLOCK)


def _colour(ours: Pixels, theirs: Pixels, counted: np.ndarray) -> Difference:
    """A picture that is grey all over was drawn in grey."""
    clear = spread(block_means(counted, _BLOCK), 1, np.minimum) > 0.99
    change = np.zeros(clear.shape, np.float32)
    for a, b, gain in ((ours, theirs, _HAIRLINE_GAIN + 2), (theirs, ours, 4)) if abs(ours).max() > 2 else ():
        outside = np.maximum(a - gain * spread(b, 1).clip(0), gain * spread(b, 1, np.minimum).clip(None, 0) - a)
        change = np.maximum(change, np.maximum(outside[..., 0], outside[..., 1]))
    return _worst(change * clear, _COLOUR, "a colour was changed")
