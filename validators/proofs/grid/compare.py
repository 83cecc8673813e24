"""Proves that a grid's tiles are a deck's slides as they are now: each one, once, in order."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..boxes import Box, area, grown, scaled, share, union, window
from ..pixels import Pixels, correlation, floats, smooth, spread
from ..shown import ShownSlide, outline
from .canvas import ANY_COLOUR, COARSE, Canvas
from .charts import other_values
from .hues import STRONG, chroma, chromas, of_hues
from .lettering import WIDTH
from .order import misplaced
from .passages import Block, Passage
from .seeking import Reading, Sought
from .sketch import Sketch, allow_outlines, sketch
from .tiles import Tile, as_tiles
from .wording import Wording, read

_STRAY = np.array([56, 40, 64], np.int16).reshape(3, 1, 1)  # shades of red, green and blue outside a pixel's range
_LEAST_STRAYS = 30
_SHARP = 36  # shades between a pixel and the next
_MOST_TOUCHED, _LEAST_UNTOUCHED = 3, 4  # lines of a slide


class Mismatch(NamedTuple):
    slide: int
    reason: str
    slight: bool = False
    """The tile is of this slide, but a line or so was touched up since."""


def mismatches(images: Sequence[Image.Image], slides: Sequence[ShownSlide]) -> list[Mismatch]:
    """What shows that the images are not these slides, at most one for each."""
    tiles = as_tiles(images)
    sketches = [sketch(slide, tile.image.size) for slide, tile in zip(slides, tiles, strict=True)]
    pairs = list(zip(tiles, sketches, strict=True))
    wording = read([Sought(b, p, tile) for tile, drawn in pairs for p in drawn.passages for b in p.blocks])
    found = {at: mismatch for at, pair in enumerate(pairs) if (mismatch := _compare(*pair, wording))}
    for at, shown in misplaced(tiles, sketches, wording.readings, set(found)):
        found[at] = Mismatch(slides[at].number, f"its tile shows slide {slides[shown].number}")
    if len(found) > max(_MOST_TOUCHED, len(slides) / 2):  # that is another version of the deck
        return sorted(mismatch._replace(slight=False) for mismatch in found.values())
    return sorted(found.values())


def _compare(tile: Tile, drawn: Sketch, wording: Wording) -> Mismatch | None:
    if _is_blurred(tile, drawn):
        return Mismatch(drawn.number, "its tile is blurred or blank")
    changed, readings = dict(_changed_text(tile, drawn, wording)), wording.readings
    touched = sum(len(block.lines) for block in changed)
    untouched = sum(len(block.lines) for block in drawn.blocks) - touched
    reason = next(iter(changed.values()), "")
    read_blocks = [(block, readings[block]) for block in drawn.blocks if block in readings]
    recognised = sum(each.weight * (each.found - (block in changed)) for block, each in read_blocks) > 0
    if changed and (touched > _MOST_TOUCHED or untouched < max(_LEAST_UNTOUCHED, 2 * touched) or not recognised):
        return Mismatch(drawn.number, reason)
    canvas = drawn.canvas
    for passage in drawn.passages:
        for box in _text_areas(passage, readings, changed):
            canvas.allow(box, passage.colours)
    if other := _changed_picture(tile, drawn) or _changed_chart(tile, drawn) or _changed_hue(tile, drawn):
        return Mismatch(drawn.number, other)
    if np.count_nonzero(_strays(tile, canvas)) >= _LEAST_STRAYS:
        allow_outlines(drawn)
        if np.count_nonzero(strays := _strays(tile, canvas)) >= _LEAST_STRAYS:
            return Mismatch(drawn.number, _explained(strays, tile, drawn))
    return Mismatch(drawn.number, reason, slight=True) if changed else None


def _is_blurred(tile: Tile, drawn: Sketch) -> bool:
    """It has no sharp edge at all, though the slide has bold enough text."""
    if abs(np.diff(tile.planes[1].astype(np.int16))).max(initial=0) > COARSE * _SHARP:
        return False
    grey = np.asarray(tile.grey).astype(np.int16)
    ground = float(np.median(grey[::4, ::4]))
    stark = any(b.clear and b.size > 5 and len(b.text) > 3 and b.contrast(ground, ground) > 150 for b in drawn.blocks)
    return stark and abs(np.diff(grey)).max() < _SHARP


def _changed_text(tile: Tile, drawn: Sketch, wording: Wording) -> Iterator[tuple[Block, str]]:
    readings, missed = wording
    for passage in drawn.passages:
        for block in filter(missed.__contains__, passage.blocks):
            yield block, f'its tile does not say "{block.text[:60]}"'
        unfound = (block for block in passage.blocks if not (block in readings and readings[block].found))
        unread = [block for block in unfound if block.clear and block.size > 3]
        length = sum(x1 - x0 for block in unread for x0, _, x1, _ in block.lines)
        if length > WIDTH and tile.lines(1).length(grown(passage.room, WIDTH / 2, 0)) < 0.25 * length:
            yield from ((block, f'its tile lacks "{block.text[:60]}"') for block in unread)


def _text_areas(passage: Passage, readings: dict[Block, Reading], changed: dict[Block, str]) -> list[Box]:
    """Where the tile may have a passage's text: just where it was read, or else wherever it could have flowed."""
    if any(block in changed for block in passage.blocks):
        return [grown(passage.room, 1000, 0)]
    areas = [readings[block].area for block in passage.blocks if block in readings]
    if len(areas) < len(passage.blocks):
        return [union(passage.room, passage.box)]
    return [passage.extent, *filter(None, areas)] if all(areas) else [passage.room]


def _changed_picture(tile: Tile, drawn: Sketch) -> str:
    canvas = drawn.canvas
    for box in drawn.pictures:
        place = window(grown(scaled(box, 1 / COARSE), -1.5))
        low, high, seen = (planes[1][place].astype(np.float32) for planes in (*canvas.bounds, tile.planes))
        if (certain := ~spread(high - low > 16, 1)).sum() > 200:
            ours, theirs = smooth(seen), smooth(low)
            if (
                max(ours[certain].std() / 2, theirs[certain].std()) > 6
                and correlation(ours[certain], theirs[certain]) < 0.6
            ):
                if not _reframed(ours, theirs):
                    return "its tile shows another picture"
                canvas.allow(box, ANY_COLOUR)
    return ""


def _reframed(ours: Pixels, theirs: Pixels) -> bool:
    """Whether they are one picture with other margins."""
    trimmed = []
    for picture in (ours, theirs):
        box = Image.fromarray(abs(picture - picture[0, 0]) > 12).getbbox()
        trimmed.append(floats(Image.fromarray(picture).resize((16, 16), Image.Resampling.BILINEAR, box)))
    return correlation(*trimmed) > 0.8


def _changed_chart(tile: Tile, drawn: Sketch) -> str:
    for chart in drawn.charts:
        box = chart.box
        inside = tile.planes[:, *window(grown(scaled(box, 1 / COARSE), -4))]
        if area(box) > 2000 and inside.size and np.ptp(inside, (1, 2)).max() < 12:
            return "its tile lacks a chart that the slide has"
        if drawn.in_view(box) and other_values(tile.pixels[window(box)], chart):
            return "its tile shows a chart of other values"
    return ""


def _changed_hue(tile: Tile, drawn: Sketch) -> str:
    """A strong colour of the slide is gone from its place, and one that the slide lacks is there instead."""
    for box, colours, what in drawn.tints:
        if not (strong := {colour for colour in colours if abs(chroma(colour)) > STRONG}):
            continue
        seen = chromas(tile.pixels[window(box)][::2, ::2]).ravel()
        seen, least = seen[abs(seen) > STRONG * 0.6], 0.01 * len(seen) + 10
        if np.count_nonzero(of_hues(seen, strong)) > least / 2 or any(share(box, art) > 0.01 for art in drawn.artwork):
            continue
        named = [colour for colour in drawn.palette if abs(chroma(colour)) > STRONG / 2]
        if np.count_nonzero(~of_hues(seen, named)) > least:
            return f"its tile shows {what} in other colours"
    return ""


def _strays(tile: Tile, canvas: Canvas) -> np.ndarray:
    """Pixels whose colour nothing at or beside their place accounts for, but for the outermost two."""
    (low, least_high), (most_low, high) = (spread(canvas.bounds.T, 1, pick).T for pick in (np.minimum, np.maximum))
    # Fine detail may be drawn sharper than it is sketched, by as much again as its neighbours differ.
    darker = 2 * low.astype(np.int16) - most_low - tile.planes
    lighter = tile.planes + (least_high - 2 * high.astype(np.int16))
    beyond = (np.maximum(darker, lighter) > _STRAY).any(0)[1:-1, 1:-1]
    slanted = beyond[:-2, :-2] | beyond[:-2, 2:] | beyond[2:, :-2] | beyond[2:, 2:]
    return beyond[1:-1, 1:-1] & slanted  # not plain rules, which programs move or drop


def _explained(strays: np.ndarray, tile: Tile, drawn: Sketch) -> str:
    """What the tile has in the midst of them, and what the slide has there."""
    places = np.argwhere(strays) + 2
    y, x = places[abs(places - np.median(places, 0)).sum(1).argmin()].tolist()
    _, height, width = tile.planes.shape
    where = f"{('top', 'middle', 'bottom')[3 * y // height]} {('left', 'centre', 'right')[3 * x // width]}"
    spot = scaled((x, y, x + 1, y + 1), COARSE / drawn.scale)
    painted = (shape for shape in reversed(drawn.shown.layers) if shape.kind == "picture" or shape.fill.colors)
    shape = next((shape for shape in painted if not shape.hidden and share(spot, outline(shape)) > 0.5), None)
    seen, own = (planes[:, y, x].tobytes().hex().upper() for planes in (tile.planes, drawn.canvas.bounds[1]))
    what = f'the {"picture" if shape.kind == "picture" else "shape"} "{shape.name[:40]}"' if shape else "its background"
    return (
        f"its tile has #{seen} at the {where}, where the slide has {what} in about #{own}: "
        "text, a shape or a picture there was added, moved, removed or recoloured"
    )
