"""Tells an edit from the ways in which two renderers, or two resolutions, draw the same page.

Renderers move a stroke by a pixel, and draw a hairline anywhere from faint to solid. So ink and colour need only lie
within an envelope around the page's own. That is too loose for one changed digit, so each glyph is also compared.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from .boxes import Box, grown, share, window
from .locate import resample
from .pixels import Pixels, block_means, floats, smooth, spread

_BLOCK = 4  # pixels
_ADDED, _ERASED, _COLOUR = 10.0, 10.0, 32.0  # levels of 255, in the mean of a block
_GLYPH, _GLYPH_TIMES_USUAL = 0.10, 5.0  # shares of a glyph's variance
_CROWDED = 3.0  # how many times worse a glyph may fit beside a rule or a curve, which each renderer draws its own way
_HAIRLINE_GAIN = 7
_RIVAL = 4.0
_SHORTEST_GLYPH, _CLEAR_GLYPH, _RIM = 6, 9, 3  # pixels


class Glyph(NamedTuple):
    character: str
    font: str
    box: Box
    """From its baseline to the height of a capital."""
    embedded: bool
    """If its font is not, each renderer draws it in a font of its own."""


class Difference(NamedTuple):
    size: float
    """Above 1, it is an edit."""
    what: str
    x: float
    y: float


def difference(
    picture: Image.Image, page: Image.Image, grey: Image.Image, box: Box, glyphs: Sequence[Glyph], links: Iterable[Box]
) -> Difference:
    """The worst spot of `picture` against `box` of `page`, of which `grey` is a copy. Places are in the page's pixels.

    Some renderers draw a frame around `links`, so those frames are left out.
    """
    factor = min((box[2] - box[0]) / picture.width, 1)
    size = max(round(picture.width * factor), 4 * _BLOCK), max(round(picture.height * factor), 4 * _BLOCK)
    across, down = size[0] / (box[2] - box[0]), size[1] / (box[3] - box[1])

    def local(part: Box) -> Box:
        return (
            (part[0] - box[0]) * across,
            (part[1] - box[1]) * down,
            (part[2] - box[0]) * across,
            (part[3] - box[1]) * down,
        )

    counted = np.zeros(size[::-1], bool)
    counted[2:-2, 2:-2] = True
    for frame in map(local, links):
        inner = counted[window(grown(frame, -2 - 2 * across))].copy()
        counted[window(grown(frame, 2 + 2 * across))] = False
        counted[window(grown(frame, -2 - 2 * across))] = inner
    ours = 255 - np.asarray(picture.convert("L").resize(size, Image.Resampling.HAMMING))
    theirs = 255 - np.asarray(resample(grey, box, size, Image.Resampling.HAMMING))
    inside = [glyph._replace(box=local(glyph.box)) for glyph in glyphs if share(glyph.box, box) > 0.99]
    worst = max(
        *_ink(ours, theirs, counted, inside),
        _colour(picture, page, box, counted),
        _glyphs(ours, theirs, counted, inside),
    )
    return worst._replace(x=box[0] + worst.x / across, y=box[1] + worst.y / down)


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


def _colour(picture: Image.Image, page: Image.Image, box: Box, counted: np.ndarray) -> Difference:
    """A picture that is grey all over was drawn in grey."""
    size = counted.shape[1] // _BLOCK, counted.shape[0] // _BLOCK
    views = picture.resize(size, Image.Resampling.BOX), resample(page, box, size, Image.Resampling.BOX)
    ours, theirs = (np.dstack([rgb[..., 0] - rgb[..., 1], rgb[..., 2] - rgb[..., 1]]) for rgb in map(floats, views))
    clear = spread(block_means(counted, _BLOCK), 1, np.minimum) > 0.99
    change = np.zeros(clear.shape, np.float32)
    for a, b, gain in ((ours, theirs, _HAIRLINE_GAIN + 2), (theirs, ours, 4)) if abs(ours).max() > 2 else ():
        outside = np.maximum(a - gain * spread(b, 1).clip(0), gain * spread(b, 1, np.minimum).clip(None, 0) - a)
        change = np.maximum(change, np.maximum(outside[..., 0], outside[..., 1]))
    return _worst(change * clear, _COLOUR, "a colour was changed")


def _glyphs(ours: np.ndarray, theirs: np.ndarray, counted: np.ndarray, glyphs: list[Glyph]) -> Difference:
    """The most suspect glyph. Each font is judged apart, since a renderer may have substituted it."""
    fonts = defaultdict(list)
    for glyph in glyphs:
        x0, y0, x1, y1 = map(round, glyph.box)
        height = round(glyph.box[3] - glyph.box[1])
        if height >= _SHORTEST_GLYPH and x1 - x0 > 2 and counted[y0:y1, x0:x1].all():
            fonts[glyph.font, glyph.embedded, height].append((x0, y0, x1 - x0, ord(glyph.character)))
    worst = Difference(0, "", 0, 0)
    for (_, embedded, height), cells in fonts.items():
        if len(cells) >= 4:
            x, y, widths, characters = np.array(cells).T
            shape = height + 2 * _RIM, int(widths.max()) + 2 * _RIM
            pad = [(_RIM, side) for side in shape]
            a, b = (sliding_window_view(np.pad(ink, pad), shape)[y, x].astype(np.float32) for ink in (ours, theirs))
            size, at = _suspect(a, b, np.arange(widths.max()) < widths[:, None], characters, embedded)
            worst = max(worst, Difference(size, "a character was changed", float(x[at]), float(y[at])))
    return worst


def _suspect(
    ours: Pixels, theirs: Pixels, columns: np.ndarray, characters: np.ndarray, embedded: bool
) -> tuple[float, int]:
    """A glyph was changed if it fits far worse than is usual in its font, or if another character fits it better."""
    ring = theirs[:, [0, 1, -2, -1], _RIM:-_RIM] * columns[:, None]
    allowance = np.where(ring.max((1, 2)) - theirs.min((1, 2)) < 24, 1, _CROWDED)
    clear = ours.shape[1] - 2 * _RIM >= _CLEAR_GLYPH  # a smaller one's shape depends on how it falls on the pixels
    ours, theirs = smooth(ours), smooth(theirs)
    misfit = _misfit(ours, theirs, columns)
    usual = float(np.sort(misfit)[len(misfit) // 2])
    sizes = misfit * clear / (allowance * max(_GLYPH, _GLYPH_TIMES_USUAL * usual))
    rivals = np.array(list({character: at for at, character in enumerate(characters.tolist())}.values()))
    for at in np.argsort(-misfit, kind="stable")[:8]:
        others = rivals[(characters[rivals] != characters[at]) & (abs(columns[rivals].sum(1) - columns[at].sum()) < 2)]
        if misfit[at] > 2 * usual and len(others):
            same = np.full(len(others), at)
            fits = _misfit(ours[same], theirs[others], columns[same])
            best = max(float(np.where(fits > 0, fits, 1).min()), usual, 0.01)
            sizes[at] = max(sizes[at], misfit[at] / (_RIVAL * best))
    if not embedded:  # another font's glyph fits badly each time that it occurs, and an edit does so once
        sizes *= [
            misfit[characters == character].min() < own / 3 for character, own in zip(characters, misfit, strict=True)
        ]
    return float(sizes.max()), int(sizes.argmax())


def _misfit(ours: Pixels, theirs: Pixels, columns: np.ndarray) -> Pixels:
    """The share of each glyph that is unexplained once it may move, and be bolder or softer."""
    count, height, width = len(ours), ours.shape[1] - 2 * _RIM, ours.shape[2] - 2 * _RIM
    mask = np.broadcast_to(columns[:, None], (count, height, width)).reshape(count, -1)

    def cell(values: Pixels, dy: int, dx: int) -> Pixels:
        flat = values[:, _RIM + dy : _RIM + dy + height, _RIM + dx : _RIM + dx + width].reshape(count, -1) * mask
        return flat - flat.sum(1, keepdims=True) / mask.sum(1, keepdims=True, dtype=np.float32) * mask

    basis = np.stack([cell(theirs, dy, dx) for dy, dx in ((0, 0), (0, 1), (0, -1), (1, 0), (-1, 0))], 2)
    targets = np.stack([cell(ours, dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)], 2)
    across = basis.transpose(0, 2, 1)
    gram = across @ basis
    gram += np.eye(5, dtype=np.float32) * (1 + 0.01 * gram[:, :1, :1])
    overlap = across @ targets
    explained = (np.linalg.solve(gram, overlap) * overlap).sum(1)
    misfit = (1 - explained / ((targets * targets).sum(1) + 1)).min(1)
    return misfit * (gram[:, 0, 0] > 100 * mask.sum(1))  # text that the page itself does not show proves nothing
