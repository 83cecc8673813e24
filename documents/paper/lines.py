"""A page's text as lines and blocks, rebuilt from the fragments that the PDF holds."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

from .boxes import turned, union, x_overlap
from .labels import LABEL
from .marks import CJK, END, MATHS, RUN_IN, SUB, SUP, has_cjk, printed, unmarked
from .model import Box

_TURNS = {(1, 0): 0, (0, -1): 90, (-1, 0): 180, (0, 1): 270}
_BOLD = re.compile(r"bold|black|heavy|demi|medi(?!um)|cmbx|cmb\d|sfbx|hei|ºÚÌå|[-.]B$|TB$", re.I)
_MATHS_FONT = re.compile(
    r"cmmi|cmsy|cmex|cmbsy|msam|msbm|math|mtmi|mtsy|mtex|[tp]x(mi|sy|ex)|eu[fsr]m|rsfs|symbol", re.I
)
_LEADS_IN = re.compile(rf"(?:[\dA-Z]{{1,4}}(?:\.\d+)*\.?|[•◦▪–-]|{LABEL.pattern}[.:]?)\s*$")
_SPLIT_SCRIPT = re.compile(rf"([{SUP}{SUB}])([^{END}]*){END}(?:\1[^{END}]*{END})+")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "，；：？！（）"}
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_SPACES = dict.fromkeys([9, 10, 13, 0xA0, 0x202F, 0x3000, *range(0x2000, 0x200B)], " ")
_CHARACTERS = {**dict.fromkeys(range(32), "\ufffd"), **_FULL_WIDTH, **_LIGATURES, **_SPACES, 0xAD: "-", 0x200B: ""}


@dataclass(slots=True)
class _Span:
    text: str
    x0: float
    x1: float
    baseline: float
    size: float
    font: str
    bold: bool


@dataclass(eq=False)
class Line:
    """Its box is on the page turned by `turn`, where it reads from left to right."""

    box: Box
    turn: int
    baseline: float
    size: float
    font: str
    bold: bool
    """All of it."""
    first_font: str
    text: str
    marked: str
    """The text, with superscripts, subscripts and maths marked as `marks` describes."""

    @property
    def width(self) -> float:
        return self.box[2] - self.box[0]

    @cached_property
    def words(self) -> int:
        """Real words: not numbers or symbols. Two Chinese characters count as one."""
        word = rf"[^\W\d_{CJK}]{{2,}}|[{CJK}]{{2}}" if has_cjk(self.text) else r"[^\W\d_]{2,}"
        return len(re.findall(word, self.text))


@dataclass(slots=True, eq=False)
class Block:
    """Lines of one size that follow each other down the page."""

    lines: list[Line]

    @property
    def box(self) -> Box:
        return union(line.box for line in self.lines)


def read_lines(text: dict[str, Any], width: float, height: float) -> list[Line]:
    """The lines in pymupdf's `text`, in the order in which they were drawn. Slanted text is left out."""
    rows: list[tuple[int, list[_Span]]] = []
    for fragment in (line for block in text["blocks"] for line in block.get("lines", ())):
        dx, dy = fragment["dir"]
        turn = _TURNS.get((round(dx, 1), round(dy, 1)))
        if turn is None:
            continue
        spans = [_span(span, turn, width, height) for span in fragment["spans"]]
        if not any(span.text.strip() for span in spans):
            continue
        if rows and rows[-1][0] == turn and _same_line(rows[-1][1], spans):
            last = rows[-1][1][-1]
            if spans[0].x0 - last.x1 > 0.15 * last.size:
                last.text += " "
            rows[-1][1].extend(spans)
        else:
            rows.append((turn, spans))
    return [_line(spans, turn) for turn, spans in rows]


def _span(span: dict[str, Any], turn: int, width: float, height: float) -> _Span:
    box, (x, y) = span["bbox"], span["origin"]
    if turn:
        box, y = turned(box, turn, width, height), turned((x, y, x, y), turn, width, height)[1]
    bold = bool(span["flags"] & 16) or _is_bold(span["font"])
    text = span["text"] if "text" in span else _spaced(span["chars"], span["size"])
    if not (text.isascii() and text.isprintable()):
        text = text.translate(_CHARACTERS)
    return _Span(text, box[0], box[2], y, max(span["size"], 0.1), span["font"], bold)


@lru_cache(maxsize=256)
def _is_bold(font: str) -> bool:
    return bool(_BOLD.search(font))


@lru_cache(maxsize=256)
def _is_maths(font: str) -> bool:
    return bool(_MATHS_FONT.search(font))


def _spaced(characters: list[dict[str, Any]], size: float) -> str:
    """Tightly justified words stand closer than pymupdf's idea of a space."""
    text = characters[0]["c"] if characters else ""
    for before, this in pairwise(characters):
        apart = this["bbox"][0] - before["bbox"][2] > 0.075 * size and (before["c"] + this["c"]).isascii()
        text += " " * (apart and " " not in (before["c"], this["c"])) + this["c"]
    return text


def _same_line(row: list[_Span], spans: list[_Span]) -> bool:
    if (first := spans[0]).x0 < row[0].x0:
        return False
    anchor = max(row, key=lambda span: (round(span.size), len(span.text)))
    size = max(anchor.size, first.size)
    if abs(first.baseline - anchor.baseline) > 0.85 * size:
        return False
    gap = first.x0 - max(span.x1 for span in row)
    if gap > 0.6 * size and (LABEL.match(first.text) or abs(first.baseline - anchor.baseline) > 0.5 * size):
        return False
    return -4 * size < gap < 1.15 * size or (
        0 < gap < 3.2 * size and first.text[:1].isalpha() and bool(_LEADS_IN.match("".join(s.text for s in row)))
    )


def _line(spans: list[_Span], turn: int) -> Line:
    inked = [span for span in spans if span.text.strip()]
    if len(spans) == 1:  # most lines
        size, font, baseline, bold = round(spans[0].size, 1), spans[0].font, spans[0].baseline, spans[0].bold
        x0, x1, marked = spans[0].x0, spans[0].x1, _marked(spans[0], size, baseline)
    else:
        size, font, baseline, bold = _main_type(inked)
        x0, x1, marked = min(s.x0 for s in inked), max(s.x1 for s in inked), _joined(spans, size, baseline)
    box, marked = (x0, baseline - 0.8 * size, x1, baseline + 0.25 * size), " ".join(marked.split())
    return Line(box, turn, baseline, size, font, bold, inked[0].font, printed(marked), marked)


def _main_type(spans: list[_Span]) -> tuple[float, str, float, bool]:
    """The size, font and baseline of most of a line, and whether all of it is bold."""
    sizes: dict[float, int] = {}
    fonts: dict[str, int] = {}
    longest: dict[float, _Span] = {}
    for span in spans:
        size, length = round(span.size, 1), len(span.text)
        sizes[size] = sizes.get(size, 0) + length
        fonts[span.font] = fonts.get(span.font, 0) + length
        if size not in longest or length > len(longest[size].text):
            longest[size] = span
    size, largest = max(sizes, key=sizes.__getitem__), max(sizes)
    if size < largest < 1.6 * size and (sizes[largest] * 3 > sizes[size] or all(map(_capitals, spans))):
        size = largest  # small capitals, or more subscripts than text
    bold = any(span.bold for span in spans) and all(
        span.bold for span in spans if span.size > 0.85 * size and sum(map(str.isalpha, span.text)) > 1
    )
    return size, max(fonts, key=fonts.__getitem__), longest[size].baseline, bold


def _joined(spans: list[_Span], size: float, baseline: float) -> str:
    pieces = [_marked(span, size, baseline) for span in spans]
    plain = next((index for index, span in enumerate(spans) if not span.bold and span.text.strip(" .:")), 0)
    if plain and sum(len(span.text) for span in spans[:plain]) > 4:
        pieces[plain - 1] += RUN_IN
    return _SPLIT_SCRIPT.sub(_one_script, "".join(pieces))


def _capitals(span: _Span) -> bool:
    return span.text == span.text.upper()


def _marked(span: _Span, size: float, baseline: float) -> str:
    text = span.text.strip()
    rise = (baseline - span.baseline) / size
    if not text:
        return span.text
    if span.size < 0.88 * size and not -0.08 < rise < 0.18:
        return span.text.replace(text, f"{SUP if rise > 0 else SUB}{text}{END}")
    if _is_maths(span.font) and (abs(rise) > 0.3 and text not in "•·×−" or any(map(str.isalpha, text))):
        return span.text.replace(text, MATHS * (1 if abs(rise) <= 0.3 else 9) + text)
    return span.text


def _one_script(match: re.Match[str]) -> str:
    return match[1] + unmarked(match[0]) + END


def group_blocks(lines: list[Line], leading: float) -> list[Block]:
    """`leading` is the body text's distance between baselines, as a multiple of its size."""
    blocks: list[Block] = []
    for line in lines:
        block = next((block for block in blocks[:-4:-1] if follows(block.lines[-1], line, leading)), None)
        if block and block.lines[-1].bold == line.bold:
            block.lines.append(line)
        else:
            blocks.append(Block([line]))
    return blocks


def follows(above: Line, line: Line, leading: float) -> bool:
    """Whether `line` is set as the next line of the same text."""
    return (
        above.turn == line.turn
        and 0.7 * line.size < line.baseline - above.baseline < max(1.42, 1.15 * leading) * max(line.size, above.size)
        and abs(line.size - above.size) < 0.07 * line.size
        and x_overlap(above.box, line.box) > -line.size
    )
