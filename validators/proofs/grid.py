"""Proves that a grid's tiles are a deck's slides as they are now: each one, once, in order."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from .boxes import Box, area, grown, overlap, scaled, window
from .pixels import Pixels, block_means, correlation, floats, smooth, spread
from .reference import Block, Reference
from .wording import Reading, read_tile, trusted

_BLOCK = 4  # pixels
_INK, _TRACE = 40, 0.2  # contrast that is surely a mark; the share of it that counts as the same mark
_TEXTURE, _COLOUR = 6, 56
_LEAST_BLOCKS = 10
_MOST_TOUCHED, _LEAST_UNTOUCHED = 3, 4  # lines of a slide


class Mismatch(NamedTuple):
    slide: int
    reason: str
    slight: bool = False
    """The tile is of this slide, but a line or so was touched up since."""


class _Look:
    """A picture of a slide, measured in blocks."""

    def __init__(self, image: Image.Image) -> None:
        grey = np.asarray(image.convert("L"))
        self.grey = smooth(grey.astype(np.float32))
        self.ink = block_means(spread(grey, 1) - spread(grey, 1, np.minimum), _BLOCK)
        slopes = (block_means(abs(np.diff(grey.astype(np.int16), axis=axis, append=0)), _BLOCK) for axis in (0, 1))
        self.marks = (self.ink > _INK) & (
            np.minimum(*slopes) > _TEXTURE
        )  # not plain rules, which programs draw or drop
        self.colour = floats(image.reduce(_BLOCK))[: self.ink.shape[0], : self.ink.shape[1]]


def mismatches(tiles: Sequence[Image.Image], references: Sequence[Reference]) -> list[Mismatch]:
    """What shows that the tiles are not these slides. There is one tile for each reference."""
    seen = [_Look(t.resize(r.image.size, Image.Resampling.BICUBIC)) for t, r in zip(tiles, references, strict=True)]
    wanted = [_Look(reference.image) for reference in references]
    if found := [*_out_of_order(seen, wanted, references), *_charts_out_of_order(seen, wanted, references)]:
        return found
    readings = [read_tile(a.grey, b.grey, r.blocks) for a, b, r in zip(seen, wanted, references, strict=True)]
    believed = iter(trusted([reading for on_slide in readings for reading in on_slide]))
    for tile, look, reference, on_slide in zip(seen, wanted, references, readings, strict=True):
        sure = [reading for reading in on_slide if next(believed)]
        changed = list(_changed_text(tile, look, reference, sure))
        touched = [block for block, _ in changed]
        if changed and not _is_touch_up(touched, reference):
            found.append(Mismatch(reference.number, changed[0][1]))
        elif reason := _changed_picture(tile, look, reference, sure, touched):
            found.append(Mismatch(reference.number, reason))
        elif changed:
            found.append(Mismatch(reference.number, changed[0][1], slight=True))
    return found


def _mask(shape: tuple[int, ...], boxes: Iterable[Box]) -> np.ndarray:
    """The blocks that `boxes` touch."""
    mask = np.zeros(shape, bool)
    for box in boxes:
        mask[window(grown(scaled(box, 1 / _BLOCK), 0.5))] = True
    return mask


def _out_of_order(seen: list[_Look], wanted: list[_Look], references: Sequence[Reference]) -> Iterator[Mismatch]:
    """Tiles that are repeated or in each other's places. These tests hold in any font."""
    tiles, slides = (np.array([smooth(np.sqrt(look.ink)).ravel() for look in looks], float) for looks in (seen, wanted))
    known = np.array(
        [
            ~_mask(seen[0].ink.shape, (grown(box, 2 * _BLOCK) for box in reference.free)).ravel()
            for reference in references
        ],
        float,
    )

    def distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Between each row of `a` and each of `b`, over the blocks that are certain on both slides."""
        return (a * a * known) @ known.T + known @ (b * b * known).T - 2 * (a * known) @ (b * known).T

    across, own = distances(tiles, slides), ((tiles - slides) ** 2 * known) @ known.T
    apart, alike = distances(slides, slides), distances(tiles, tiles)
    crossed, straight = across + across.T + 10, own + own.T
    # Another font moves words along their lines, but changes the ink on each line by a steady factor.
    rows = [np.array([smooth(look.ink).sum(1) for look in looks], float) for looks in (seen, wanted)]
    lines = abs(rows[0][:, None] - rows[1] * rows[0].sum() / (rows[1].sum() + 1)).sum(2)
    by_lines = lines + lines.T < 0.7 * np.add.outer(lines.diagonal(), lines.diagonal())
    swapped = (crossed < 0.6 * straight) | ((crossed < 0.95 * straight) & by_lines)
    repeated = alike < 0.02 * apart
    for i, j in zip(*np.nonzero((apart > 30) & (swapped | repeated)), strict=True):
        if across[i, j] < own[i, j] or (repeated[i, j] and own[i, j] > own[j, i]):
            yield Mismatch(references[i].number, f"its tile shows slide {references[j].number}")


def _charts_out_of_order(seen: list[_Look], wanted: list[_Look], references: Sequence[Reference]) -> Iterator[Mismatch]:
    """Programs draw a chart's axes and labels their own way, but its coloured marks are in about the same places."""
    places = [at for at, reference in enumerate(references) if set(reference.free) & set(reference.filled)]
    if len(places) < 2:
        return
    tiles, slides = (
        np.array([smooth(smooth(np.ptp(looks[at].colour, 2))).ravel() for at in places], float)
        for looks in (seen, wanted)
    )
    across, apart, alike = (
        (a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * a @ b.T
        for a, b in ((tiles, slides), (slides, slides), (tiles, tiles))
    )
    own, coloured = across.diagonal(), tiles.max(1) > _COLOUR
    swapped = across + across.T < 0.5 * np.add.outer(own, own)
    wrong = (swapped | (alike < 0.002 * apart)) & (apart > 20 * tiles.shape[1]) & np.outer(coloured, coloured)
    for i, j in zip(*np.nonzero(wrong & (own[:, None] >= own)), strict=True):
        yield Mismatch(references[places[i]].number, f"its tile shows slide {references[places[j]].number}")


def _changed_text(tile: _Look, look: _Look, reference: Reference, sure: list[Reading]) -> Iterator[tuple[Block, str]]:
    reworded = {id(reading.block) for reading in sure if reading.differs}
    for block in reference.blocks:
        lines, room = _mask(look.ink.shape, block.lines), _mask(look.ink.shape, [block.room])
        expected = look.ink[lines].sum()
        if id(block) in reworded:
            yield block, f'its tile does not say "{block.text[:60]}"'
        elif expected > _LEAST_BLOCKS * _INK and tile.ink[room].sum() < 0.25 * expected:
            yield block, f'its tile lacks "{block.text[:60]}"'


def _is_touch_up(touched: list[Block], reference: Reference) -> bool:
    changed, lines = (sum(len(block.lines) for block in blocks) for blocks in (touched, reference.blocks))
    return changed <= _MOST_TOUCHED and lines - changed >= max(_LEAST_UNTOUCHED, 2 * changed)


def _changed_picture(tile: _Look, look: _Look, reference: Reference, sure: list[Reading], touched: list[Block]) -> str:
    shape = look.ink.shape
    uncertain = _mask(shape, (grown(box, _BLOCK) for box in reference.free + reference.loose))
    uncertain[[0, -1]] = uncertain[:, [0, -1]] = True
    for box in reference.pictures:
        inner = overlap(grown(box, -3), (0, 0, *reference.image.size))
        covers = reference.free + reference.loose + [line for block in reference.blocks for line in block.lines]
        if area(inner) > 900 and not any(area(overlap(inner, other)) for other in covers):
            ours, theirs = (smooth(smooth(picture.grey[window(inner)])) for picture in (tile, look))
            if theirs.std() > 6 and correlation(ours, theirs) < 0.6:
                if not _reframed(ours, theirs):
                    return "its tile shows another picture"
                uncertain |= _mask(shape, [box])
    rooms = _mask(shape, (block.room for block in reference.blocks))
    written = _mask(shape, [*_text_areas(reference, sure), *(grown(b.room, look.grey.shape[1], 0) for b in touched)])
    added = tile.marks & (spread(look.ink, 1) < _TRACE * tile.ink) & ~written & ~uncertain
    lost = look.marks & (spread(tile.ink, 1) < _TRACE * look.ink) & ~rooms & ~uncertain
    shift = np.maximum(_outside(tile.colour, look.colour), _outside(look.colour, tile.colour))
    recoloured = (shift > _COLOUR) & ~rooms & ~uncertain
    if not reference.known_background:
        lost = recoloured = np.zeros(shape, bool)
    for blocks, reason in (
        (added, "its tile shows something that the slide does not have"),
        (lost, "its tile lacks something that the slide has"),
        (recoloured, "its tile has other colours"),
    ):
        if blocks.sum() >= _LEAST_BLOCKS * (1 if blocks is not recoloured else 3):
            return reason
    for inner in (_mask(shape, [grown(box, -2 * _BLOCK)]) for box in reference.filled):
        if look.marks[inner].sum() > 3 * _LEAST_BLOCKS and tile.ink[inner].sum() < 0.1 * look.ink[inner].sum():
            return "its tile lacks a table or a chart that the slide has"
    return ""


def _reframed(ours: Pixels, theirs: Pixels) -> bool:
    """Whether they are one picture with other margins."""
    trimmed = []
    for picture in (ours, theirs):
        box = Image.fromarray(abs(picture - picture[0, 0]) > 12).getbbox()
        trimmed.append(floats(Image.fromarray(picture).resize((24, 24), Image.Resampling.BILINEAR, box)))
    return correlation(*trimmed) > 0.8


def _text_areas(reference: Reference, sure: list[Reading]) -> Iterator[Box]:
    """Where the tile may have text: just where it was read, if it all was, or else wherever it could have flowed."""
    whole = {id(reading.block): reading for reading in sure if all(reading.found)}
    for block in reference.blocks:
        reading = whole.get(id(block))
        for box in reading.places if reading else ():
            yield box[0] - 12, box[1] - 3, box[2] + 4, box[3] + 3
        if not reading:
            yield block.room
        elif block.wraps:
            last = reading.places[-1]
            yield (
                block.room[0],
                reading.places[0][1] - 2,
                block.room[2],
                last[3] + 2 + block.lines[0][3] - block.lines[0][1],
            )


def _outside(a: Pixels, b: Pixels) -> Pixels:
    """How far each block's colour in `a` is from all those around it in `b`."""
    return np.maximum(a - spread(b, 1), spread(b, 1, np.minimum) - a).max(2)
