"""Tells an edit from the ways in which two renderers, or two resolutions, draw the same page.

Renderers move a stroke by a pixel, and draw a hairline anywhere from faint to solid. So ink and colour need only lie
within an envelope around the page's own, which narrows when the rest of the crop fits closely. That is too loose for
one changed digit, so each glyph is also compared.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from PIL import Image

from .boxes import Box, grown, mapped, touch, whole, window
from .glyphs import Glyph, most_suspect
from .locate import resample
from .pixels import Pixels, block_means, floats, smooth, spread

ADDED = "something was added"
_RECOLOURED = "a colour was changed"
_BLOCK = 4  # pixels
_ADDED, _ERASED, _COLOUR = 16.0, 10.0, 50.0  # levels of 255, in the mean of a square of four blocks
_UNUSUAL_INK, _UNUSUAL_COLOUR = 7.0, 9.0  # the same in a crop with no noise. They grow with its noise
_SAMPLED = 4.5  # how many times more may be missing from a crop that was shrunk by picking pixels
_HAIRLINE_GAIN = 7
_BLURRED, _ENLARGED = 0.08, 0.55  # of the page's grain: about what is left at 48 dpi, and at 72
_DARK_GROUND = 60  # levels of ink, over which fine detail is a texture more often than a hairline
_NEARLY_SOLID = 190  # levels of ink
_OPPOSITE = 16  # levels of tint on each side of grey
_STRONG, _MOST_OTHER_HUES = 24, 4.5  # levels of tint; half blocks in a square of sixteen blocks
_NEAR_HUES = np.array([sum(1 << (hue + step) % 12 for step in range(-2, 3)) for hue in range(12)])  # a bit for each


class Views(NamedTuple):
    colour: Image.Image
    grey: Image.Image

    @classmethod
    def of(cls, image: Image.Image) -> "Views":
        return cls(image, image.convert("L"))


class _Page(NamedTuple):
    ink: np.ndarray
    strokes: np.ndarray
    """The part of the ink that is under five pixels wide."""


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
    cut, size = (0, 0, *crop.grey.size), crop.grey.size
    if size[0] > part[2] - part[0]:  # the finer of the two is brought to the other's pixels
        grid = whole(grown(part, -0.5))
        cut, box, part = mapped(grid, part, cut), mapped(grid, part, box), grid
        size = grid[2] - grid[0], grid[3] - grid[1]
    size = max(size[0], 4 * _BLOCK), max(size[1], 4 * _BLOCK)
    pixels, point = (0, 0, *size), size[0] / (box[2] - box[0])
    counted = np.zeros(size[::-1], bool)
    counted[2:-2, 2:-2] = True
    for frame in (mapped(link, box, pixels) for link in links if touch(link, grown(box, 4))):
        inner = counted[window(grown(frame, -2 - 2 * point))].copy()
        counted[window(grown(frame, 2 + 2 * point))] = False
        counted[window(grown(frame, -2 - 2 * point))] = inner
    sides = (crop, cut), (page, part)
    ours, theirs = (255 - np.asarray(resample(views.grey, at, size, Image.Resampling.HAMMING)) for views, at in sides)

    if (sharpness := _grain(ours, point) / _grain(theirs, point)) < _BLURRED:
        return Difference(2, "it was blurred", (box[0] + box[2]) / 2, (box[1] + box[3]) / 2)
    if sharpness < _ENLARGED and point > 1.5 and min(size) > 8 * _BLOCK:  # so it is judged at its own resolution
        halved = resample(crop.colour, cut, (size[0] // 2, size[1] // 2), Image.Resampling.LANCZOS)
        return difference(Views.of(halved), page, part, box, glyphs, links)

    def tints(block: int) -> tuple[Pixels, Pixels]:
        blocks = size[0] // block, size[1] // block
        in_blocks = 0, 0, blocks[0] * block, blocks[1] * block
        a, b = (_tints(views.colour, mapped(in_blocks, pixels, at), blocks) for views, at in sides)
        return a, b

    placed = [
        Glyph(one.character, one.font, mapped(one.box, box, pixels), one.sideways, one.embedded) for one in glyphs
    ]
    coarse = tints(_BLOCK)
    worst = max(_inked(ours, theirs, counted, placed), _worst(_recoloured(*coarse, counted, point < 1.5), _RECOLOURED))
    if worst.size <= 1 and _opposed(*coarse):
        worst = max(worst, _other_hues(*tints(_BLOCK // 2), counted))
    return worst._replace(x=box[0] + worst.x / point, y=box[1] + worst.y / point)


def _grain(ink: np.ndarray, point: float) -> int:
    """How much detail it has at the size of small type. A `point` is in pixels."""
    step = max(round(1.5 * point), 1)
    return int(np.square(np.diff(ink[::step, ::step].astype(np.int32), 2)).sum()) + 1


def _tints(image: Image.Image, part: Box, size: tuple[int, int]) -> Pixels:
    """Red less green, and blue less green, in each block."""
    rgb = floats(resample(image, part, size, Image.Resampling.BOX))
    return np.dstack([rgb[..., 0] - rgb[..., 1], rgb[..., 2] - rgb[..., 1]])


def _inked(ours: np.ndarray, theirs: np.ndarray, counted: np.ndarray, glyphs: list[Glyph]) -> Difference:
    ground = spread(spread(theirs, 2, np.minimum), 2)
    page = _Page(theirs, np.maximum(theirs, ground) - ground)
    own_fonts = counted.copy()
    for glyph in glyphs:
        if not glyph.embedded:
            own_fonts[window(grown(glyph.box, 2))] = False
    size, x, y = most_suspect(ours, theirs, counted, glyphs)
    return max(
        _worst(_added(ours, page, own_fonts, glyphs), ADDED),
        _worst(_erased(ours, page, counted), "something was erased"),
        Difference(size, "a character was changed", x, y),
    )


def _added(ours: np.ndarray, page: _Page, counted: np.ndarray, glyphs: list[Glyph]) -> Pixels:
    """Any stroke may be far bolder than the page's, but only a faint one far bolder than is usual in this crop."""
    most = spread(page.ink + page.strokes * np.int16(_HAIRLINE_GAIN), 2)
    ever = _squares(np.maximum(ours - most - 24, 0) * counted) / _ADDED
    ours, theirs = smooth(ours), smooth(page.ink)
    high = spread(theirs, 1)
    contrast = _squares((high - spread(theirs, 1, np.minimum)) * counted)
    excess = _squares(np.maximum(ours - high, 0) * counted)
    limit = _UNUSUAL_INK * (1 + 0.01 * contrast + _noise(excess, contrast, 16) * (contrast + 30))
    if (excess > limit).any():
        hairlines = page.strokes * ((spread(page.strokes, 1) < 128) & (page.ink - page.strokes < _DARK_GROUND))
        most = spread(smooth(np.minimum(page.ink + hairlines * np.int16(5), 255)), 1)
        weights = np.ones(counted.shape, np.float32)
        for glyph in glyphs:  # beside images that fit closely, text may still be two pixels off
            weights[window(grown(glyph.box, 3))] = 0.4
        weights[most > _NEARLY_SOLID] = 0.4  # a fill made of many pieces has pale seams
        excess = _squares(np.maximum(ours - most, 0) * counted * weights)
    return np.maximum(ever, excess / limit)


def _erased(ours: np.ndarray, page: _Page, counted: np.ndarray) -> Pixels:
    gaps = spread(spread(page.ink, 1), 1, np.minimum) - page.ink
    least = page.ink - gaps * np.int16(2) - (page.strokes >> 1)
    nearby = spread(ours, 2)
    vanished = ((page.strokes > 24) & (nearby < 4)) * (np.minimum(page.strokes, 56) * np.int16(2) - 16)
    sizes = _squares(np.maximum(least - nearby - 16, vanished) * counted) / _ERASED
    return sizes / _SAMPLED if 1 < sizes.max() < _SAMPLED and _is_sampled(ours, page, sizes > 0.5) else sizes


def _is_sampled(ours: np.ndarray, page: _Page, suspect: np.ndarray) -> bool:
    """Whether it was shrunk by picking pixels, which drops strokes and doubles others, far from `suspect` too."""
    dropped = (page.strokes > 24) & (spread(ours, 1) < page.ink - (page.strokes >> 1))
    doubled = ours > spread(page.ink, 1) + np.int16(24)
    elsewhere = _squares(dropped & spread(doubled, 2)) * ~spread(suspect, 3)
    grain = [abs(np.diff(np.diff(ink.astype(np.int16)), axis=0)).sum() for ink in (ours, page.ink)]
    return bool(np.count_nonzero(block_means(elsewhere, 3)) > 6 or grain[0] > 1.8 * grain[1])


def _recoloured(ours: Pixels, theirs: Pixels, counted: np.ndarray, coarse: bool) -> Pixels:
    """A picture that is grey all over was drawn in grey."""
    clear = (spread(block_means(counted, _BLOCK), 1, np.minimum) > 0.99) & (abs(ours).max() > 2)
    if not clear.any():
        return np.zeros((1, 1), np.float32)
    our_range, their_range = ((spread(tint, 1, np.minimum), spread(tint, 1)) for tint in (ours, theirs))
    outside = np.maximum(_outside(ours, their_range, _HAIRLINE_GAIN + 2), _outside(theirs, our_range, 4))
    ours, theirs = _paired(ours), _paired(theirs)
    change = _largest(abs(ours - theirs)) * (_paired(clear.astype(np.float32)) == 1)
    contrast = _paired(_largest(their_range[1] - their_range[0]))
    limit = _UNUSUAL_COLOUR * (1 + 0.3 * _noise(change, contrast, 8) * (contrast + 30))
    printed = 0.25 * _largest(abs(theirs))  # each renderer has its own idea of printers' inks
    gross = _COLOUR * (2 if coarse else 1)  # a hairline one pixel wide may then hide another colour
    sizes = np.maximum(_paired(outside * clear) / gross, (change - printed) / limit)
    # A change of every colour passes for noise, but no renderer gives an even fill the opposite hue.
    even = change > contrast + _OPPOSITE
    sizes[even] += 2 * ((ours[even] * theirs[even]).sum(1) < -(_OPPOSITE**2))
    return sizes


def _opposed(ours: Pixels, theirs: Pixels) -> bool:
    """Whether hues are far apart in more than one block, which is worth a closer look."""
    products = ours * theirs
    return bool(np.count_nonzero(products[..., 0] + products[..., 1] < -16) > 1)


def _other_hues(ours: Pixels, theirs: Pixels, counted: np.ndarray) -> Difference:
    """Where each has strong hues that the other lacks close by, as when two thin lines have changed colours."""
    sides = []
    for red, blue in ours.transpose(2, 0, 1), theirs.transpose(2, 0, 1):
        across, up = red - blue / 2, blue * 0.866
        hue, strength = np.floor(np.arctan2(up, across) * 6 / np.pi).astype(int) % 12, np.hypot(across, up)
        sides.append((1 << hue, strength, spread(_NEAR_HUES[hue] * (strength > 4), 1, np.bitwise_or)))
    clear = block_means(counted, _BLOCK // 2) == 1
    lost = (
        _squares(clear & (strength > _STRONG) & (spread(other, 1) > _STRONG / 2) & (hue & nearby == 0))
        for (hue, strength, _), (_, other, nearby) in (sides, sides[::-1])
    )
    found = _worst(np.minimum(*lost) * (2 * _BLOCK) ** 2 / _MOST_OTHER_HUES, _RECOLOURED)
    return found._replace(x=2 * found.x, y=2 * found.y)


def _outside(tint: Pixels, within: tuple[Pixels, Pixels], gain: float) -> Pixels:
    return _largest(np.maximum(tint - gain * within[1].clip(0), gain * within[0].clip(None, 0) - tint))


def _noise(change: Pixels, contrast: Pixels, least: float) -> float:
    """What share of the contrast is changed, at most, in 95% of the squares that have `least` contrast."""
    shares = np.sort((change / np.maximum(contrast, least))[contrast > least])
    return float(shares[len(shares) * 95 // 100]) if len(shares) > 20 else 0.2


def _largest(tint: Pixels) -> Pixels:
    return np.maximum(tint[..., 0], tint[..., 1])


def _squares(values: np.ndarray) -> Pixels:
    return _paired(block_means(values, _BLOCK))


def _paired(blocks: Pixels) -> Pixels:
    """The mean of each square of four blocks. They overlap, so that no edit is split."""
    return (blocks[:-1, :-1] + blocks[1:, :-1] + blocks[:-1, 1:] + blocks[1:, 1:]) * np.float32(0.25)


def _worst(squares: np.ndarray, what: str) -> Difference:
    y, x = divmod(int(squares.argmax()), squares.shape[1])
    return Difference(float(squares[y, x]), what, (x + 1) * _BLOCK, (y + 1) * _BLOCK)
