"""The numbers that a slide states, and whether a paper contains them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from ...documents.deck.xml import A, C
from .shown import ShownSlide

_RAISED = re.compile("[⁻⁰¹²³⁴-⁹]+")
_NUMBER = re.compile(
    r"(?=[\d.])(?<![\d.])(?P<digits>\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|(?<!\w)\.\d+)"
    r"(?:(?:[eE]|\s?[×x·*∗]\s?10\s?\^?\s?)(?P<power>[-+]?\d{1,3})(?![\d.]\d)"
    r"|\s?(?P<unit>[kKMB]\b|thousand|million|billion|万|亿|%|percent|per cent))?"
)
_UNITS = {"k": 3, "thousand": 3, "万": 4, "m": 6, "million": 6, "亿": 8, "b": 9, "billion": 9}
_UNITS |= dict.fromkeys(("%", "percent", "per cent"), -2)
_SPELLED = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety", "hundred"]
_REFERENCES = re.compile(
    r"https?://\S+|arxiv:?\s*[\d.v]+|\bdoi:?\s*\S+|\[[\d,\s–-]+\]|第\s*[\d.]+\s*[页章节]"
    r"|(?:\b(?:pp?|pages?|slides?|fig(?:ure)?s?|tab(?:le)?s?|eq(?:uation)?s?|sec(?:tion)?s?|step|part)\b\.?|[§图表])"
    r"\s*[A-Z]?\.?\d+(?:\.\d+)*(?:\s*[–-]\s*\d+(?:\.\d+)*)?"
    r"|^\s*(?:0\d\b|\d{1,2}\s*[.)·|、](?!\d)|\d{1,3}\s*(?:/|of)\s*\d{1,3}\s*$)",
    re.I | re.M,
)


class Stated(NamedTuple):
    text: str
    value: Decimal
    """As its digits read."""
    scaled: Decimal
    """With its power of ten, or its unit."""


def unsupported_numbers(slides: Iterable[ShownSlide], paper: str | Iterator[str]) -> list[tuple[int, str]]:
    """Each slide's number, with each number on it that the paper's text lacks. Pages are taken only as needed."""
    pages = iter([paper]) if isinstance(paper, str) else paper
    sought = {(slide.number, n.scaled): n for slide in slides for text in _texts(slide) for n in claims_in(text)}
    while sought and (text := next(pages, None)) is not None:
        known = _paper_numbers(text)
        sought = {key: number for key, number in sought.items() if not known.contains(number)}
    return [(slide, number.text) for (slide, _), number in sought.items()]


def numbers_in(text: str) -> Iterator[Stated]:
    for match in _NUMBER.finditer(_normal(text)):
        if len(match["digits"]) <= 24:
            value = Decimal(match["digits"].replace(",", ""))
            power = int(match["power"]) if match["power"] else _UNITS.get((match["unit"] or "").lower(), 0)
            yield Stated(match[0], value, value.scaleb(power))


def claims_in(text: str) -> Iterator[Stated]:
    """The numbers in a slide's text, less those that only point: pages, labels, citations and list numbers."""
    return numbers_in(_REFERENCES.sub(" ", _normal(text)))


class PaperNumbers:
    """Every number in a paper, in each way that its flattened text can be read."""

    def __init__(self, text: str) -> None:
        text = _normal(text)
        self._values = {value for number in numbers_in(text) for value in number[1:]}
        self._values |= {Decimal(digits) for digits in re.findall(r"(?<![\d.])\d{1,24}(?:\.\d+)?", text)}
        self._values |= {Decimal(re.sub(r"\D", "", n)) for n in re.findall(r"\b\d{1,3}(?:, ?\d{3}| \d{3})+\b", text)}
        said = set(re.findall("[a-z]+", text.lower()))
        spelled = [*enumerate(_SPELLED), *zip(range(20, 101, 10), _TENS, strict=True)]
        self._values |= {Decimal(value) for value, word in spelled if word in said}

    def contains(self, number: Stated) -> bool:
        """As written, or in other units: 4.5M is 4.5 million and 4,500,000. A power of ten must match too."""
        has_power = bool(re.search(r"[eE][-+]?\d|[×x·*∗]", number.text))
        return number.scaled in self._values or (not has_power and number.value in self._values)


@lru_cache(maxsize=64)  # the runs of an audit mostly share a paper
def _paper_numbers(text: str) -> PaperNumbers:
    return PaperNumbers(text)


def _normal(text: str) -> str:
    if text.isascii():
        return text
    text = _RAISED.sub(lambda raised: "^" + raised[0], text)
    return unicodedata.normalize("NFKC", text).replace("−", "-")


def _texts(slide: ShownSlide) -> Iterator[str]:
    """Text, table cells, and what charts and SmartArt show. A shape that holds a small count alone is a marker."""
    for text in slide.texts:
        marker = text.text.isdecimal() and len(text.text) < 4 and int(text.text) <= max(slide.number, 9)
        if text.placeholder == "table" or not marker:
            yield text.text
    for shape in slide.exhibits:
        if shape.kind in ("chart", "smartart") and shape.part:
            for element in slide.slide.deck.package.xml(shape.part).iter(C + "v", A + "t"):
                try:
                    yield f"{float(element.text):.10f}".rstrip("0").rstrip(".")
                except (TypeError, ValueError):
                    yield element.text or ""
