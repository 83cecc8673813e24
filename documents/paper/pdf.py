"""Opening a PDF, and what its pages have in common: the body type, the columns and the running heads."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise, takewhile
from pathlib import Path

import pymupdf
from pymupdf.mupdf import FzErrorBase

from ...base.errors import InputError
from ...base.files import read_bytes
from .boxes import union, y_overlap
from .labels import LABEL
from .lines import Block, Line, follows, group_blocks, read_lines

MAX_PDF_BYTES = 256 * 2**20
MAX_PAGES = 2000
MAX_PAGE_POINTS = 5000
_SAMPLED_PAGES = 7
_KEPT_DRAWINGS = 24
_MARGIN = 0.15  # of the page's height: running heads and feet lie within it

_TYPEWRITER = re.compile(r"mono|cour|consol|cmtt|sftt|txtt|nimbusmon", re.I)
_RUN_TOGETHER = re.compile("[a-z]{18}")
_REFERENCES = re.compile(r"references|bibliography|literature cited|参考文献", re.I)

Column = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Style:
    """How the body text is set."""

    size: float
    font: str
    leading: float
    column_width: float

    def is_body_size(self, line: Line) -> bool:
        return abs(line.size - self.size) <= 0.06 * self.size

    def is_code(self, line: Line) -> bool:
        return line.font != self.font and bool(_TYPEWRITER.search(line.font))

    def fills_column(self, line: Line) -> bool:
        return self.is_body_size(line) and abs(line.width - self.column_width) < 0.06 * self.column_width


class Page:
    def __init__(self, pdf: "Pdf", number: int) -> None:
        self.pdf, self.number = pdf, number
        self.source = pdf.document[number - 1]
        self.width, self.height = self.source.rect.width, self.source.rect.height
        self.box = 0, 0, self.width, self.height
        if max(self.width, self.height) > MAX_PAGE_POINTS:
            raise InputError(f"page {number} of {pdf.path} is larger than the limit of {MAX_PAGE_POINTS} points a side")

    def size(self, turn: int) -> tuple[float, float]:
        return (self.height, self.width) if turn % 180 else (self.width, self.height)

    @property
    def drawing(self) -> pymupdf.DisplayList:
        return self.pdf.drawing(self.number)

    @cached_property
    def lines(self) -> list[Line]:
        text = pymupdf.TextPage(self.drawing.get_textpage(pymupdf.TEXT_MEDIABOX_CLIP))
        lines = read_lines(text.extractDICT(), self.width, self.height)
        tight = any(_RUN_TOGETHER.search(line.text) for line in lines)  # then measure the gaps between letters
        return read_lines(text.extractRAWDICT(), self.width, self.height) if tight else lines

    @cached_property
    def blocks(self) -> list[Block]:
        """All text but the furniture."""
        return group_blocks([line for line in self.lines if line not in self.furniture], self.pdf.style.leading)

    @cached_property
    def furniture(self) -> set[Line]:
        """Running heads and feet, page numbers and line numbers."""
        top, bottom = self.pdf.prose_extent if self.source.rect == self.pdf.sample[-1].source.rect else (0, 0)
        repeated = [
            line
            for line in self.outermost
            if (line.turn or not top < line.baseline - 0.4 * line.size < bottom)
            and not LABEL.match(line.text)
            and any(_repeats(line, other) for page in self._neighbours(-2, -1, 1, 2) for other in page.outermost)
        ]
        beside = {line for line in self.outermost if any(y_overlap(line.box, other.box) > 0 for other in repeated)}
        return beside | self._line_numbers()

    @cached_property
    def outermost(self) -> list[Line]:
        """The lines at the top and bottom edges that a gap sets apart from the rest."""
        found: list[Line] = []
        for turn in {0, -self.source.rotation % 360}:
            height = self.size(turn)[1]
            lines = sorted((line for line in self.lines if line.turn == turn), key=lambda line: line.baseline)
            for edge, ordered in ((0, lines), (height, lines[::-1])):
                for count, (line, after) in enumerate(pairwise([*ordered[:9], None]), 1):
                    assert line
                    if abs(line.baseline - edge) > height * (0.2 if line.text.isdigit() and count == 1 else _MARGIN):
                        break
                    if not after or abs(after.baseline - line.baseline) > 1.6 * line.size:
                        found += ordered[:count]
                        break
        return found

    @cached_property
    def columns(self) -> list[Column]:
        """From the left. A page with little text takes them from others on its side of the spread."""
        style = self.pdf.style
        columns: list[Column] = []
        for pages in ([self], self._neighbours(-2, 2), self.pdf.sample):
            if columns and (len(columns) + 1) * style.column_width > self.width:
                break
            starts = Counter(round(line.box[0]) for page in pages for line in page.lines if style.fills_column(line))
            for x, count in sorted(starts.items(), key=lambda start: (-start[1], start[0])):
                if count >= 3 and all(abs(x - other) > style.column_width for other, _ in columns):
                    columns.append((x, x + style.column_width))
        prose = (x for x in self.lines if style.is_body_size(x) and x.font == style.font and x.words >= 3)
        for x, count in Counter(round(line.box[0]) for line in prose).most_common() if len(columns) > 1 else ():
            if count >= 3 and max(columns)[1] < x < self.width - style.column_width:  # a last one, short and ragged
                columns.append((x, x + style.column_width))
        return sorted(columns) or [(min((line.box[0] for line in self.lines), default=0), self.width)]

    def _neighbours(self, *steps: int) -> Iterator["Page"]:
        return self.pdf.read_first(self.number + step for step in steps if 1 <= self.number + step <= self.pdf.pages)

    def _line_numbers(self) -> set[Line]:
        left, right = self.columns[0][0], self.columns[-1][1]
        numbers = {line for line in self.lines if line.text.isdigit() and not left < line.box[2] < right + line.width}
        return numbers if len(numbers) > 15 else set()


def _repeats(line: Line, other: Line) -> bool:
    return abs(line.baseline - other.baseline) < 2 and _gist(line) == _gist(other)


def _gist(line: Line) -> str:
    return re.sub(r"[\d\s]+|^[ivxl]+$", "", line.text)


class Pdf:
    """Pages are read when first asked for, so one page costs the same in a thesis as in a letter."""

    def __init__(self, path: Path, document: pymupdf.Document) -> None:
        self.path, self.document, self.pages = path, document, document.page_count
        self._read: dict[int, Page] = {}
        self.drawing = lru_cache(_KEPT_DRAWINGS)(lambda number: self.page(number).source.get_displaylist(annots=False))

    def __iter__(self) -> Iterator[Page]:
        return (self.page(number) for number in range(1, self.pages + 1))

    def page(self, number: int) -> Page:
        if not 1 <= number <= self.pages:
            raise InputError(f"{self.path} has no page {number}: it has {self.pages}")
        if number not in self._read:
            self._read[number] = Page(self, number)
        return self._read[number]

    def read_first(self, numbers: Iterable[int]) -> Iterator[Page]:
        """Those pages, the ones that are open already first: a search that stops at a hit may then need no other."""
        return map(self.page, sorted(numbers, key=lambda number: number not in self._read))

    @cached_property
    def sample(self) -> list[Page]:
        """Pages spread over the first part, where references and appendices do not yet prevail."""
        reach = min(self.pages, max(_SAMPLED_PAGES, 0.6 * self.pages))
        return [self.page(n) for n in sorted({1 + int(i * reach / _SAMPLED_PAGES) for i in range(_SAMPLED_PAGES)})]

    @cached_property
    def style(self) -> Style:
        lines = [line for page in self.sample for line in page.lines]
        main = [*takewhile(lambda line: not _REFERENCES.fullmatch(line.text), lines)]
        lines = [line for line in (main if len(main) > 60 else lines) if line.words >= 5] or lines
        if not lines:
            return Style(10, "", 1.2, 400)
        size = _commonest([line.size for line in lines], [len(line.text) for line in lines])
        body = [line for line in lines if abs(line.size - size) < 0.04 * size]
        steps = [round((b.baseline - a.baseline) / size, 1) for a, b in pairwise(body)]
        leading = Counter(step for step in steps if 0.9 < step < 3).most_common(1) or [(1.2, 0)]
        width = _commonest([line.width for line in body], [line.width for line in body])
        return Style(size, Counter(line.font for line in body).most_common(1)[0][0], leading[0][0], width)

    @cached_property
    def text_extent(self) -> tuple[float, float]:
        """The highest and lowest that text goes, furniture aside."""
        boxes = [
            line.box
            for page in self.sample
            for line in page.lines
            if not line.turn and (line not in page.outermost or self.style.fills_column(line))
        ]
        return min((box[1] for box in boxes), default=0), max((box[3] for box in boxes), default=MAX_PAGE_POINTS)

    @cached_property
    def prose_extent(self) -> tuple[float, float]:
        """How high and low paragraphs go on two pages or more. Furniture lies outside."""
        style = self.style
        prose = (
            [a.box for a, b in pairwise(page.lines) if style.fills_column(a) and follows(a, b, style.leading)]
            for page in self.sample
        )
        boxes = [union(lines) for lines in prose if lines]
        return (sorted(b[1] for b in boxes)[1], sorted(b[3] for b in boxes)[-2]) if len(boxes) > 2 else (0, 0)


def _commonest(values: list[float], weights: list[float]) -> float:
    """The value with most weight within 2% of it."""
    totals: dict[float, float] = {}
    for value, weight in zip(values, weights, strict=True):
        key = round(value, 1 if value < 50 else 0)
        totals[key] = totals.get(key, 0) + weight
    return max(totals, key=lambda v: totals[v] + sum(w for other, w in totals.items() if abs(other - v) <= 0.02 * v))


@contextmanager
def open_pdf(path: Path) -> Iterator[Pdf]:
    """The PDF at `path`. What goes wrong with it, now or while it is read, becomes an `InputError`."""
    data = read_bytes(path, MAX_PDF_BYTES)
    _check_is_pdf(path, data)
    pymupdf.TOOLS.mupdf_display_errors(False)  # they would go to stdout
    pymupdf.TOOLS.reset_mupdf_warnings()
    try:
        with pymupdf.open(stream=data, filetype="pdf") as document:
            if document.needs_pass:
                raise InputError(f"{path} is encrypted. Open it with its password and save a copy without one.")
            if not document.page_count or (document.is_repaired and b"%%EOF" not in data[-4096:]):
                raise InputError(f"{path} is damaged: it is cut short or has no pages. Download it again.")
            if document.page_count > MAX_PAGES:
                raise InputError(f"{path} has {document.page_count} pages, over the limit of {MAX_PAGES}")
            yield Pdf(path, document)
            _check_is_whole(path, document)
    except (RuntimeError, FzErrorBase) as error:
        raise InputError(f"{path} is damaged ({error}). Download it again.") from error


def _check_is_pdf(path: Path, data: bytes) -> None:
    head = data[:4096]
    if b"%PDF-" in head:
        return
    if not data:
        raise InputError(f"{path} is empty. Download it again.")
    if re.search(rb"<(!doctype html|html|head|body|script)\b", head, re.I):
        raise InputError(
            f"{path} is a web page (HTML), not a PDF: often a login or error page. Download the PDF itself."
        )
    raise InputError(f"{path} is not a PDF, or is damaged at its start. A paper is a PDF or a Markdown (.md) file.")


def _check_is_whole(path: Path, document: pymupdf.Document) -> None:
    """pymupdf reads on past a broken stream with only a warning, and the text then has holes."""
    signs = "zlib error|cannot load object" + "|premature end of data" * document.is_repaired
    if sign := re.search(signs, pymupdf.TOOLS.mupdf_warnings()):
        raise InputError(f"{path} is damaged: part of it cannot be read ({sign[0]}). Download it again.")


def check_has_text(pdf: Pdf) -> None:
    """Refuse a scan, and text that is not stored as the letters that it shows."""
    counts = [sum(len(line.text) for line in page.lines) for page in pdf.sample]
    _check_is_whole(pdf.path, pdf.document)
    bare = [page for page, count in zip(pdf.sample, counts, strict=True) if count < 200 and _is_picture(page)]
    if 2 * len(bare) > len(counts):
        raise InputError(f"{pdf.path} is a scan: its pages are images with no text. Run OCR on it (ocrmypdf) first.")
    if not any(counts):
        raise InputError(f"{pdf.path} has no text: its pages are blank, scanned or drawn as outlines. Run OCR on it.")
    text = "".join(line.text for page in pdf.sample for line in page.lines)
    if 3 * len(re.findall("[\ufffd\ue000-\uf8ff]", text)) > len(text):
        raise InputError(f"{pdf.path} has fonts that do not map to letters. Run OCR on it (ocrmypdf --force-ocr).")


def _is_picture(page: Page) -> bool:
    covered = sum(abs(pymupdf.Rect(image["bbox"])) for image in page.source.get_image_info())
    return covered > 0.5 * page.width * page.height
