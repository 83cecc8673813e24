"""Finds a printed character that was changed, by how it fits its own glyph and those of the other characters."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pymupdf
from numpy.lib.stride_tricks import sliding_window_view

from ...documents.paper.pdf import Page
from .boxes import Box, holds, touch
from .pixels import Pixels, smooth

_GLYPH, _GLYPH_TIMES_USUAL = 0.10, 5.0  # shares of a glyph's variance
_CROWDED = 3.0  # how many times worse a glyph may fit beside a rule or a curve, which each renderer draws its own way
_RIVAL = 4.0
_DIGIT, _LETTER = 1.25, 2.0  # hinting reshapes small letters more than digits
_SHORTEST_GLYPH, _CLEAR_GLYPH, _RIM = 6, 9, 3  # pixels


class Glyph(NamedTuple):
    character: str
    font: str
    box: Box
    """From its baseline to the height of a capital."""
    sideways: bool
    embedded: bool = True
    """If its font is not, each renderer draws it in a font of its own."""

    @property
    def height(self) -> float:
        return self.box[2] - self.box[0] if self.sideways else self.box[3] - self.box[1]


def text_of(page: Page) -> list[dict[str, Any]]:
    """The lines that are upright or sideways, with each character's place."""
    text: dict[str, Any] = pymupdf.TextPage(page.drawing.get_textpage(pymupdf.TEXT_MEDIABOX_CLIP)).extractRAWDICT()
    lines = (line for block in text["blocks"] for line in block.get("lines", ()))
    return [line for line in lines if line["dir"][0] > 0.99 or abs(line["dir"][1]) > 0.99]


def glyphs_in(box: Box, text: list[dict[str, Any]]) -> Iterator[Glyph]:
    """The letters, digits and decimal points."""
    for line in (line for line in text if touch(line["bbox"], box)):
        down = round(line["dir"][1])
        for span in line["spans"]:
            cap, chars = 0.7 * span["size"], span["chars"]
            for at, char in enumerate(chars, 1):
                if char["c"].isalnum() or (char["c"] == "." and at < len(chars) and chars[at]["c"].isdigit()):
                    (x0, y0, x1, y1), (x, y) = char["bbox"], char["origin"]
                    own = (x - cap * (down < 0), y0, x + cap * (down > 0), y1) if down else (x0, y - cap, x1, y)
                    if holds(box, own):
                        yield Glyph(char["c"], span["font"], own, bool(down))


def absent_fonts(page: Page) -> set[str]:
    """Those that the PDF names but does not embed."""
    return {name for _, file, kind, name, *_ in page.source.get_fonts() if file == "n/a" and kind != "Type3"}


def most_suspect(
    ours: np.ndarray, theirs: np.ndarray, counted: np.ndarray, glyphs: Iterable[Glyph]
) -> tuple[float, float, float]:
    """How suspect, where 1 is the limit, and its place. Each font is judged apart: it may have been substituted."""
    fonts = defaultdict(list)
    for glyph in glyphs:
        x0, y0, x1, y1 = map(round, glyph.box)
        along, over, width = (y0, x0, y1 - y0) if glyph.sideways else (x0, y0, x1 - x0)
        if (height := round(glyph.height)) >= _SHORTEST_GLYPH and width > 2 and counted[y0:y1, x0:x1].all():
            fonts[glyph.font, glyph.sideways, glyph.embedded, height].append((along, over, width, ord(glyph.character)))
    worst = 0.0, 0.0, 0.0
    room = 2 * _RIM + max((max(key[3], *(cell[2] for cell in cells)) for key, cells in fonts.items()), default=0)
    inks = [np.pad(ink, (_RIM, room)) for ink in (ours, theirs)] if fonts else []
    for (_, sideways, embedded, height), cells in fonts.items():
        if len(cells) >= 4:
            x, y, widths, characters = np.array(cells).T
            shape = height + 2 * _RIM, int(widths.max()) + 2 * _RIM
            a, b = (sliding_window_view(ink.T if sideways else ink, shape)[y, x] for ink in inks)
            size, at = _suspect(a, b, np.arange(widths.max()) < widths[:, None], characters, embedded)
            worst = max(worst, (size, float((y if sideways else x)[at]), float((x if sideways else y)[at])))
    return worst


def _suspect(
    ours: np.ndarray, theirs: np.ndarray, columns: np.ndarray, characters: np.ndarray, embedded: bool
) -> tuple[float, int]:
    """A glyph was changed if it fits far worse than is usual in its font, or if another character fits it better."""
    ring = theirs[:, [0, 1, -2, -1], _RIM:-_RIM] * columns[:, None]
    allowance = np.where(ring.max((1, 2)) < theirs.min((1, 2)) + np.int16(24), 1, _CROWDED)
    clear = ours.shape[1] - 2 * _RIM >= _CLEAR_GLYPH  # a smaller one's shape depends on how it falls on the pixels
    ours, theirs = (smooth(ink[:, 1:-1, 1:-1].astype(np.float32))[:, 1:-1, 1:-1].copy() for ink in (ours, theirs))
    misfit = _misfit(ours, theirs, columns)
    ranked, count = np.sort(misfit), len(misfit)
    usual = float(max(ranked[count // 2], ranked[count * 4 // 5] / 2.5 if count >= 20 else 0))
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
        for at, character in enumerate(characters):
            fits = misfit[characters == character]
            lone_digit = len(fits) == 1 and character <= ord("9")  # digits differ little between fonts
            sizes[at] *= 0.5 if lone_digit else fits.min() < misfit[at] / 3
    sizes /= np.where(characters > ord("9"), _LETTER, _DIGIT)
    return float(sizes.max()), int(sizes.argmax())


def _misfit(ours: Pixels, theirs: Pixels, columns: np.ndarray) -> Pixels:
    """The share of each glyph that is unexplained once it may move into its rim of a pixel, and be bolder or softer."""
    count, height, width = ours.shape
    length = (height - 2) * width - 2  # its rows are taken as one, from its first pixel to its last
    mask = np.zeros((count, height - 2, width), np.float32)
    mask[..., :-2] = columns[:, None]
    mask = mask.reshape(count, 1, -1)[..., :length]
    pixels = mask.sum(2, keepdims=True)

    def moved(values: Pixels, moves: Iterable[tuple[int, int]]) -> Pixels:
        return np.stack([values.reshape(count, -1)[:, y * width + x :][:, :length] for y, x in moves], 1)

    basis = moved(theirs, [(1, 1), (1, 2), (1, 0), (2, 1), (0, 1)])
    basis -= basis @ mask.mT / pixels
    basis *= mask
    targets = moved(ours, product(range(3), range(3)))
    gram, overlap, sums = basis @ basis.mT, basis @ targets.mT, targets @ mask.mT
    gram += np.eye(5, dtype=np.float32) * (1 + 0.01 * gram[:, :1, :1])
    variance = (np.square(targets, out=targets) @ mask.mT - sums * sums / pixels)[..., 0]
    misfit = (1 - (np.linalg.inv(gram) @ overlap * overlap).sum(1) / (variance.clip(0) + 1)).min(1)
    return misfit * (gram[:, 0, 0] > 100 * pixels.ravel())  # text that the page itself does not show proves nothing
