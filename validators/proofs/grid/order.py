"""Finds tiles that are repeated or in each other's places.

Most tiles are told apart by their words. Only the slides that are left over are drawn, and compared by their look.
"""

import io
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..boxes import grown, scaled, window
from ..pixels import Pixels, block_means, floats, smooth, spread
from .passages import Block
from .seeking import Reading
from .sketch import Sketch
from .tiles import Tile

_SAME = 8  # shades that two copies of a tile differ by, at most
_LEAST_PROOF = 3  # pieces of text that no other slide has
_CELL = 4  # pixels
_COLOURED = 56

Move = tuple[int, int]  # the places of a tile, and of the slide that it shows


class _Pair(NamedTuple):
    images: tuple[Image.Image, Image.Image]
    """A tile, and a drawing of its slide."""
    whole: bool
    """The drawing lacks nothing."""
    certain: np.ndarray
    """The cells that every program draws alike."""


def misplaced(
    tiles: Sequence[Tile], sketches: Sequence[Sketch], readings: dict[Block, Reading], doubted: Collection[int]
) -> Iterator[Move]:
    """`doubted` are the places of tiles that differ from their slides."""
    uses = Counter(text for drawn in sketches for text in {block.text for block in drawn.blocks})
    own = ([readings[b] for b in drawn.blocks if uses[b.text] == 1 and b in readings] for drawn in sketches)
    proofs = [sum(one.weight for one in found if one.found and one.weight >= 2) for found in own]
    copies = set(_copies(tiles))
    for at, other in copies:
        if _content(sketches[at]) != _content(sketches[other]):
            yield (at, other) if proofs[at] <= proofs[other] else (other, at)
    places = [at for at, proof in enumerate(proofs) if proof < _LEAST_PROOF or at in doubted]
    pairs = dict(_drawn(places, tiles, sketches)) if len(places) > 1 else {}
    if len(places := list(pairs)) > 1:
        repeated = np.array([[(max(a, b), min(a, b)) in copies for a in places] for b in places])
        wrong = _by_ink([*pairs.values()], repeated) | _by_colour([*pairs.values()], repeated)
        yield from ((places[tile], places[slide]) for tile, slide in zip(*wrong.nonzero(), strict=True))


def _copies(tiles: Sequence[Tile]) -> Iterator[tuple[int, int]]:
    """Each tile that is the same as an earlier one, and that one."""
    coarse = np.array([np.asarray(tile.grey.reduce(32)).ravel() for tile in tiles], np.int16)
    for at, tile in enumerate(tiles):
        for other in np.flatnonzero(abs(coarse[:at] - coarse[at]).max(1) < 3).tolist():
            if abs(tile.planes[1].astype(np.int16) - tiles[other].planes[1]).max() <= _SAME:
                yield at, other
                break


def _content(drawn: Sketch) -> tuple[list[str], list[bytes]]:
    """The words and the plotted values that a thumbnail shows, but for slide numbers and the like."""
    legible = (block for block in drawn.blocks if block.clear and block.regularity and block.size > 2.5)
    values = [series.values.tobytes() for chart in drawn.charts for series in chart.series]
    return sorted(word for block in legible for word in block.text.upper().split()), values


def _drawn(places: list[int], tiles: Sequence[Tile], sketches: Sequence[Sketch]) -> Iterator[tuple[int, _Pair]]:
    """By the embedded renderer, which carries its own fonts."""
    from ....documents.deck.render.embedded import Drawing
    from ....documents.deck.render.extract import Extractor

    extractor, size = Extractor(sketches[0].shown.slide.deck), tiles[0].image.size
    for at in places:
        png, missing = Drawing(extractor.extract(sketches[at].number), 2 * size[0]).result()
        certain = np.ones((size[1] // _CELL, size[0] // _CELL))
        for kind, box in sketches[at].exhibits:
            if missing or kind in ("chart", "media", "object"):
                certain[window(grown(scaled(box, 1 / _CELL), 2.5))] = 0
        if png:
            drawing = Image.open(io.BytesIO(png)).convert("RGB").resize(size, Image.Resampling.BOX)
            yield at, _Pair((tiles[at].image, drawing), not missing, certain)


def _by_ink(pairs: list[_Pair], repeated: np.ndarray) -> np.ndarray:
    """For each tile and each slide, whether the tile shows that slide in place of its own. It holds in any font."""
    inks = [np.array([_ink(pair.images[side]) for pair in pairs], float) for side in (0, 1)]
    certain = np.array([pair.certain for pair in pairs])
    seen, wanted, known = (maps.reshape(len(pairs), -1) for maps in (*(smooth(np.sqrt(ink)) for ink in inks), certain))
    across, own = _distances(seen, wanted, known), ((seen - wanted) ** 2 * known) @ known.T
    crossed, straight = across + across.T + 10, own + own.T
    # Another font moves words along their lines, but changes the ink on each line by a steady factor.
    rows = [(smooth(ink) * certain).sum(2) for ink in inks]
    lines = abs(rows[0][:, None] - rows[1] * rows[0].sum() / (rows[1].sum() + 1)).sum(2)
    by_lines = lines + lines.T < 0.7 * np.add.outer(lines.diagonal(), lines.diagonal())
    swapped = (crossed < 0.6 * straight) | ((crossed < 0.95 * straight) & by_lines)
    return (_distances(wanted, wanted, known) > 30) & ((swapped & (across < own)) | (repeated & (own >= own.T)))


def _by_colour(pairs: list[_Pair], repeated: np.ndarray) -> np.ndarray:
    """Programs draw a chart's axes and labels their own way, but its coloured marks are in about the same places."""
    seen, wanted = (np.array([_colourfulness(pair.images[side]) for pair in pairs], float) for side in (0, 1))
    across, apart = (_distances(maps, wanted, np.ones_like(seen)) for maps in (seen, wanted))
    own, coloured = across.diagonal(), (seen.max(1) > _COLOURED) & [pair.whole for pair in pairs]
    swapped = (across + across.T < 0.5 * np.add.outer(own, own)) & (across < own[:, None]) & (own > across.T)
    return (swapped | repeated) & (apart > 20 * seen.shape[1]) & np.outer(coloured, coloured) & (own[:, None] >= own)


def _distances(a: np.ndarray, b: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Between each row of `a` and each of `b`, over the cells that are known in both."""
    return (a * a * known) @ known.T + known @ (b * b * known).T - 2 * (a * known) @ (b * known).T


def _ink(image: Image.Image) -> Pixels:
    grey = np.asarray(image.convert("L"))
    return block_means(spread(grey, 1) - spread(grey, 1, np.minimum), _CELL)


def _colourfulness(image: Image.Image) -> Pixels:
    return smooth(smooth(np.ptp(floats(image.reduce(_CELL)), 2))).ravel()
