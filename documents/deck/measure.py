"""How wide text is and where it wraps, in points, with the same answer on every machine.

Widths come from `font_widths.json`: the advances of open fonts that were drawn to the metrics of Calibri, Arial and
the other Office staples, and that the embedded renderer draws with. No system font is consulted. Kerning is left out,
which errs wide by about one part in a hundred.
"""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from pathlib import Path

LINE_HEIGHT = 1.2
"""Single spacing, as a multiple of the font size."""

_TAB = 72.0
_TWINS = {
    "Carlito": ("calibri", "calibri light", "carlito"),
    "Caladea": ("cambria", "cambria math", "caladea"),
    "Gelasio": ("georgia", "gelasio"),
    "Selawik": ("segoe ui", "selawik"),
    "Liberation Sans": ("arial", "helvetica", "arimo", "liberation sans", "arial unicode ms"),
    "Liberation Serif": ("times new roman", "times", "tinos", "liberation serif"),
    "Liberation Mono": ("courier new", "courier", "cousine", "liberation mono"),
}
# Other fonts borrow the nearest family, scaled to about their width. The first match wins.
_STAND_INS = (
    ("consolas", "Liberation Mono", 0.917),
    ("mono|code|menlo|monaco|console|typewriter", "Liberation Mono", 1.0),
    ("narrow|cond|impact|oswald|bebas|agency", "Liberation Sans", 0.82),
    ("arial black", "Liberation Sans", 1.24),
    ("verdana|dejavu sans|montserrat|lucida", "Liberation Sans", 1.12),
    ("century gothic|poppins|bookman", "Liberation Sans", 1.07),
    ("aptos|franklin|lato", "Carlito", 1.06),
    ("gill sans|corbel|candara|tw cen|source sans|myriad", "Carlito", 1.0),
    ("garamond|perpetua|baskerville|goudy", "Liberation Serif", 0.96),
    ("palatino|antiqua|constantia|century|(?<!sans.)serif", "Caladea", 1.04),
    ("", "Liberation Sans", 1.0),
)
_WIDE = "\u2e80-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uff60\U0001f300-\U0001faff\U00020000-\U0003ffff"
_OPENERS = "（「『【《〈〔［｛"
_CLOSERS = "）」』】》〉〕］｝、。，．！？：；ーぁぃぅぇぉっゃゅょァィゥェォッャュョ・"
_WORD = f"-*[^-–— \n\v\t\u200b{_WIDE}]+[-–—]*|[-–—]+"
# What is never broken: one ideograph with its punctuation, or a word up to a hyphen; each with the spaces after it.
_PIECE = f"[\n\v\t]|(?:[{_OPENERS}]*(?:[{_WIDE}]|{_WORD})[{_CLOSERS}]*|[ \u200b])[ \u200b]*"
_ASCII_PIECE = "[\n\v\t]|(?:-*[^- \n\v\t]+-*|-+| ) *"  # the same for ASCII, and far quicker to compile


@dataclass(frozen=True, slots=True)
class Font:
    family: str = "Calibri"
    size: float = 18.0
    bold: bool = False
    italic: bool = False
    spacing: float = 0.0
    """Extra points after each character."""
    stretch: float = 1.0
    """Scales widths alone, as for a superscript, which leaves its line as tall as it was."""


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    width: float
    size: float
    """The largest font size on the line."""


Span = tuple[str, Font]


def text_width(text: str, font: Font) -> float:
    """The width of `text` on one line."""
    advances = _advances(font.family, font.bold, font.italic)
    return sum(map(advances.__getitem__, text)) * font.size * font.stretch + font.spacing * len(text)


def wrap(text: str, font: Font, width: float) -> list[str]:
    """The lines of `text` in a column `width` wide. Take the box's insets and the bullet's indent off first."""
    return [line.text for line in wrap_spans([(text, font)], width)]


def text_height(text: str, font: Font, width: float, line_spacing: float = 1.0) -> float:
    """The height of `text` once wrapped."""
    return len(wrap(text, font, width)) * font.size * LINE_HEIGHT * line_spacing


def fit_size(
    text: str, font: Font, width: float, height: float, *, smallest: float = 10, line_spacing: float = 1.0
) -> float | None:
    """The largest size, from `font.size` down in whole points, at which `text` fits. None if `smallest` does not."""
    while font.size >= smallest:
        if text_height(text, font, width, line_spacing) <= height:
            return font.size
        font = replace(font, size=font.size - 1)
    return None


def wrap_spans(spans: Sequence[Span], width: float, first_indent: float = 0.0) -> list[Line]:
    """Wrap one paragraph of mixed fonts as PowerPoint does: greedily, and through a word only if it fills a line."""
    whole = "".join([text for text, _ in spans])
    if whole.isprintable() and whole and whole[-1] != " ":
        needed = first_indent + sum([text_width(text, font) for text, font in spans])
        if needed <= width:
            return [Line(whole, needed, max([font.size for text, font in spans if text]))]
    edges, sizes = [0.0], list[float]()  # before each character, were it all on one line; and of each
    for text, font in spans:
        advance, scale = _advances(font.family, font.bold, font.italic), font.size * font.stretch
        edges += accumulate([advance[c] * scale + font.spacing for c in text], initial=edges.pop())
        sizes += [font.size] * len(text)
    lines: list[Line] = []
    first, pen, inked = 0, first_indent, 0.0
    for start, ink_end, stop in _words(whole, edges, width):
        last = whole[stop - 1]
        if last in "\n\v":
            lines.append(Line(whole[first:start].rstrip(), inked, max(sizes[first:start], default=sizes[start])))
            first, pen, inked = stop, 0.0, 0.0
            continue
        advance = _TAB - pen % _TAB if last == "\t" else edges[stop] - edges[start]
        ink = advance - (edges[stop] - edges[ink_end])
        if start > first and pen + ink > width + 0.01:
            lines.append(Line(whole[first:start].rstrip(), inked, max(sizes[first:start])))
            first, pen, inked = start, 0.0, 0.0
        inked = inked if whole[start:stop].isspace() else pen + ink
        pen += advance
    size = max(sizes[first:], default=(spans[-1][1] if spans else Font()).size)
    return [*lines, Line(whole[first:].rstrip(), inked, size)]


@cache
def has_exact_metrics(family: str) -> bool:
    """False for a font that is measured by a stand-in, which may be off by a tenth."""
    return any(family.lower() in names for names in _TWINS.values())


@cache
def nearest_family(family: str) -> tuple[str, float]:
    """The open family that `family` is measured by, and how many times as wide as that it is."""
    name = family.lower()
    twins = ((twin, 1.0) for twin, names in _TWINS.items() if name in names)
    stand_ins = ((twin, scale) for pattern, twin, scale in _STAND_INS if re.search(pattern, name))
    return next(twins, None) or next(stand_ins)


@cache
def face_advances(name: str) -> dict[str, float]:
    """The characters of one of the table's faces, such as "Carlito Bold", and their advances in ems."""
    pairs = zip(_table()["characters"], _table()[name].split(), strict=True)
    return {character: int(advance) / 1000 for character, advance in pairs if advance != "0"}


def _words(text: str, edges: list[float], width: float) -> Iterator[tuple[int, int, int]]:
    """Where each unbreakable stretch starts, and ends without and with its spaces. One wider than `width` is split."""
    start = 0
    for piece in re.findall(_ASCII_PIECE if text.isascii() else _PIECE, text):
        ink_end, stop = start + len(piece.rstrip(" ")), start + len(piece)
        if edges[ink_end] - edges[start] > width + 0.01:
            yield from ((at, at + (at < ink_end), at + 1) for at in range(start, stop))
        else:
            yield start, ink_end, stop
        start = stop


class _Advances(dict[str, float]):
    """Advances in ems. A character outside the table is as wide as its base letter, or as its script usually is."""

    def __missing__(self, character: str) -> float:
        base = unicodedata.normalize("NFD", character)[0]
        if unicodedata.category(character) in ("Mn", "Me", "Cf", "Cc"):
            advance = 0.0
        elif unicodedata.east_asian_width(character) in "WF":
            advance = 1.0
        elif base in self:
            advance = self[base]
        else:
            advance = 0.75 if unicodedata.category(character).startswith("S") else 0.5
        self[character] = advance
        return advance


@cache
def _advances(family: str, bold: bool, italic: bool) -> _Advances:
    twin, scale = nearest_family(family)
    face = twin + " Bold" * bold + " Italic" * italic
    if face not in _table():  # Gelasio has no bold here, and Selawik no italic
        face, scale = (f"{twin} Bold", scale) if bold and f"{twin} Bold" in _table() else (twin, scale + 0.14 * bold)
    return _Advances(
        {key: value * scale for key, value in (face_advances("Liberation Sans") | face_advances(face)).items()}
    )


@cache
def _table() -> dict[str, str]:
    return json.loads(Path(__file__).with_name("font_widths.json").read_bytes())
