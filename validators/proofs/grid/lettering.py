"""What a line of text looks like when its letters are a few pixels high.

The letters come from `letters.npz`, coarse pictures of open fonts, so this is the same on every machine.
"""

import io
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ....documents.deck.model import Run
from ..pixels import Pixels

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

ATLAS = Path(__file__).with_name("letters.npz")
_RANGES = (range(32, 127), range(0x391, 0x3CA), range(0x410, 0x450))  # ASCII, Greek and Cyrillic
ALPHABET = "".join(chr(code) for codes in _RANGES for code in codes) + "‘’“”–—−•·…×±°≈≤≥→ßøıіє"
SUBSTITUTES = ("DejaVu Sans", "DejaVu Serif", "Noto Sans", "Noto Serif")
"""What Linux draws in place of a font that it lacks."""

HEIGHT, WIDTH = 5, 24  # of a piece of a line, in pixels
_ROWS, _COLUMNS, _ABOVE, _BELOW = 12, 8, 0.9, 0.3  # of a glyph's picture, and the ems that it covers
GLYPH = np.dtype([("advance", np.float32), ("ink", np.uint8, (_COLUMNS, _ROWS))])
UNKNOWN = (-0.6, 0)  # a negative advance marks a letter that we have no picture of
_MIDDLE = 0.3  # ems above the baseline
_FINE, _MARGIN = 4, 2  # samples to a pixel; pixels that blur into a piece from each side
_BLUR = 0.75  # pixels
_GAP = 6  # spaces
_ACROSS, _DOWN = (-0.25, 0.25), (-0.6, 0, 0.6)  # where a piece may lie within a pixel


class Setting(NamedTuple):
    """How a program may have set text."""

    family: str
    scale: float = 1  # of its stated size
    measure: float = 1  # the share of its room that a line may fill
    apart: bool = False  # there is a space between ideographs and other letters
    tight: bool = False  # it is so close to other lines that they hide it, or show in its pieces


class Writing(NamedTuple):
    """Text to be set on one line."""

    runs: Sequence[Run]
    scale: float  # pixels to a point
    gap: float = 0  # pixels added to each space


class Pieces(NamedTuple):
    looks: Pixels
    """For each piece and each place within a pixel: flat, of length one, and less each row's mean."""
    lefts: list[float]
    """Where each starts, along all the paragraphs."""
    bounds: list[int]
    """The first of each paragraph, and the end of the last."""
    counts: list[int]
    """How many each paragraph has, even if only its ends were asked for."""
    whole: list[bool]
    """For each paragraph, that we have all its letters."""


def pieces(paragraphs: Sequence[Writing], setting: Setting, ends: bool = False) -> Pieces:
    """Cut the paragraphs into pieces, but for those with a letter that we lack, or with a wide gap.

    Their `ends` are the first two and the last, of those that have more than one.
    """
    runs = [(run, *paragraph[1:]) for paragraph in paragraphs for run in (*paragraph.runs, None)]
    texts = ["\n" if run is None else run.text.upper() if run.caps else run.text for run, _, _ in runs]
    lengths = list(map(len, texts))
    codes, letters = np.unique(np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32), return_inverse=True)
    styles = sorted({(run.bold, run.italic) for run, _, _ in runs if run})
    glyphs = np.concatenate([_glyphs(list(map(chr, codes.tolist())), setting.family, *style) for style in styles])
    settings = [
        (styles.index((run.bold, run.italic)), _size(run) * scale, run.spacing * scale, gap)
        if run
        else (0, 0, 2 * WIDTH, 0)
        for run, scale, gap in runs
    ]
    style, size, spacing, gap = np.repeat(settings, lengths, 0).T
    spaces = codes[letters] == ord(" ")
    spacing = spacing + gap * spaces
    letters = letters + style.astype(int) * len(codes)
    widths = abs(glyphs["advance"])[letters] * size
    stops = np.cumsum(np.maximum(widths + spacing, 0)) + WIDTH
    starts = np.concatenate([[WIDTH], stops[:-1]])

    # One long strip, with each letter's columns spread over its samples.
    counts = np.diff(np.rint(stops * _FINE).astype(int), prepend=0)
    origin, pitch, first = (
        np.repeat(values, counts)
        for values in (starts * _FINE, _COLUMNS / _FINE / np.maximum(widths, 0.01), letters * _COLUMNS + 1)
    )
    columns = np.floor((np.arange(len(origin)) + 0.5 - origin) * pitch).astype(int)
    strip = np.where((columns >= 0) & (columns < _COLUMNS), first + columns, 0)

    breaks = np.flatnonzero(size == 0)
    firsts = np.concatenate([[0], breaks[:-1] + 1])
    spans = starts[breaks] - starts[firsts]
    count = np.maximum(np.ceil(spans / WIDTH - 0.25), 1).astype(int)
    owners = np.repeat(np.arange(len(count)), count)
    nth = np.arange(len(owners)) - np.repeat(np.cumsum(count) - count, count)
    along = np.where(count[owners] > 1, nth / np.maximum(count[owners] - 1, 1), 0.5)
    lefts = starts[firsts][owners] + along * (spans[owners] - WIDTH)
    unknown = np.cumsum((glyphs["advance"][letters] < 0) | (np.convolve(spaces, [1] * _GAP)[: len(spaces)] == _GAP))
    known = unknown[np.searchsorted(stops, lefts + WIDTH)] == unknown[np.maximum(np.searchsorted(stops, lefts) - 1, 0)]
    lefts, owners = lefts[known], owners[known]
    kept = np.bincount(owners, minlength=len(count))
    if ends:
        nth = np.arange(len(owners)) - np.searchsorted(owners, owners)
        chosen = ((nth < 2) | (nth == kept[owners] - 1)) & (kept[owners] > 1)
        lefts, owners = lefts[chosen], owners[chosen]

    samples = np.arange((WIDTH + 2 * _MARGIN) * _FINE)
    ink = np.vstack([np.zeros(_ROWS), glyphs["ink"].reshape(-1, _ROWS)]).astype(np.float32)
    fine = ink.take(strip[np.rint((lefts - _MARGIN) * _FINE).astype(int) + samples[:, None]], 0)
    across = _blur(np.add.outer(_ACROSS, np.arange(WIDTH) + 0.5)[..., None] - ((samples + 0.5) / _FINE - _MARGIN))
    across -= across.mean(1, keepdims=True)
    heights = (np.arange(_ROWS) + 0.5) * (_ABOVE + _BELOW) / _ROWS - _ABOVE + _MIDDLE
    rows = np.add.outer(_DOWN, np.arange(HEIGHT) - HEIGHT // 2).reshape(-1, 1)
    down = _blur(rows - np.maximum.reduceat(size, firsts)[:, None, None] * heights)
    wide = across.reshape(-1, len(samples)) @ fine.reshape(len(samples), len(owners) * _ROWS)
    wide = wide.reshape(len(_ACROSS), WIDTH, len(owners), _ROWS).transpose(2, 0, 3, 1)
    looks = down[owners][:, None] @ np.ascontiguousarray(wide)
    looks = looks.reshape(len(owners), len(_ACROSS) * len(_DOWN), HEIGHT * WIDTH)
    looks /= np.sqrt(np.einsum("...i,...i", looks, looks))[..., None] + 1
    bounds = np.searchsorted(owners, np.arange(len(count) + 1))
    return Pieces(looks, lefts.tolist(), bounds.tolist(), kept.tolist(), (kept == count).tolist())


def wrapped(writing: Writing, family: str, width: float, justified: bool) -> Iterator[Writing]:
    """Its lines, in a column of `width` pixels."""
    runs = [replace(run, text=run.text.upper()) if run.caps else run for run in writing.runs]
    text, edges = "".join(run.text for run in runs), [0.0]
    for run in runs:
        advances = abs(_glyphs(list(run.text), family, run.bold, run.italic)["advance"]) * _size(run) + run.spacing
        edges += (edges[-1] + np.cumsum(advances) * writing.scale).tolist()
    starts, word = [0], 0
    for at in range(1, len(text)):
        if text[at - 1] in " -\v\t" or is_ideograph(text[at - 1]) or is_ideograph(text[at]):
            word = at if text[at] not in " ，。、；：！？）" else word
        if text[at - 1] == "\v" or (text[at] != " " and edges[at + 1] - edges[starts[-1]] > width):
            starts.append(word if word > starts[-1] else at)
    firsts = list(accumulate((len(run.text) for run in runs), initial=0))
    for start, end in pairwise([*starts, len(text)]):
        line = text[start:end].rstrip()
        stop, stretched = start + len(line), justified and end < len(text) and " " in line
        parts = ((run, run.text[max(start - at, 0) : max(stop - at, 0)]) for run, at in zip(runs, firsts, strict=False))
        gap = (width - edges[stop] + edges[start]) / line.count(" ") if stretched else 0
        if line:
            yield Writing([replace(run, text=part) for run, part in parts if part], writing.scale, gap)


def is_ideograph(character: str) -> bool:
    """Chinese, Japanese or Korean, punctuation included."""
    return "\u3001" <= character <= "\uff5e" and unicodedata.east_asian_width(character) in "WF"


def traced(font: "FreeTypeFont", character: str) -> tuple[float, np.ndarray]:
    """A `GLYPH`, in sixteen shades."""
    from PIL import Image, ImageDraw

    advance = font.getlength(character)
    canvas = Image.new("L", (max(round(advance), 1), round((_ABOVE + _BELOW) * font.size)))
    ImageDraw.Draw(canvas).text((0, _ABOVE * font.size), character, 15, font, "ls")
    return advance / font.size, np.asarray(canvas.resize((_COLUMNS, _ROWS), Image.Resampling.BOX)).T


def _size(run: Run) -> float:
    return max(run.size, 0.01) * (0.6 if run.baseline else 1)


def _blur(distances: np.ndarray) -> np.ndarray:
    return np.exp(-0.5 * np.square(distances / _BLUR, dtype=np.float32)) + 1e-9  # tiny floats are slow to multiply


def _glyphs(characters: list[str], family: str, bold: bool, italic: bool) -> np.ndarray:
    places = list(map(_place, characters))
    glyphs = _face(family, bold, italic)[places]
    for at in np.flatnonzero(np.less(places, 0)):
        korean = "가" <= characters[at] <= "힣"  # fonts differ on the width of its syllables
        glyphs[at] = _ideograph(characters[at]) if is_ideograph(characters[at]) and not korean else UNKNOWN
    return glyphs


@cache
def _place(character: str) -> int:
    return ALPHABET.find(" " if character.isspace() else unicodedata.normalize("NFD", character)[0])


@cache
def _face(family: str, bold: bool, italic: bool) -> np.ndarray:
    name, faces = family + " Bold" * bold + " Italic" * italic, _atlas()
    return faces[name] if name in faces else np.array([UNKNOWN] * len(ALPHABET), GLYPH)


@cache
def _atlas() -> Mapping[str, np.ndarray]:
    return np.load(io.BytesIO(ATLAS.read_bytes()))


@cache
def _ideograph(character: str) -> tuple[float, np.ndarray]:
    return traced(_ideographic_font(), character)


@cache
def _ideographic_font() -> "FreeTypeFont":
    import pymupdf
    from PIL import ImageFont

    return ImageFont.truetype(io.BytesIO(pymupdf.Font("cjk").buffer), 24, layout_engine=ImageFont.Layout.BASIC)
