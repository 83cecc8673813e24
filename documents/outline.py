"""What a deck says, with nothing about where it goes: short enough for a small model to write."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct

from ..base.errors import InputError
from ..base.files import read_json

Section = Literal["overview", "background", "method", "results", "discussion", "conclusion"]
ChartType = Literal["bar", "column", "line", "pie"]
SECTIONS: tuple[Section, ...] = get_args(Section)
EXHIBITS = ("figure", "equation", "table", "chart", "stats")
MAX_OUTLINE_BYTES = 2**20
MAX_SLIDES = 200
MOST = {"bullets": 6, "stats": 4, "rows": 12, "columns": 8, "categories": 24, "series": 6}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Part(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A piece of an outline. A misspelt field is an error, never content silently lost."""


class Series(Part):
    name: str
    values: list[float | None]


class Chart(Part):
    type: ChartType
    categories: list[str]
    series: list[Series]


class Stat(Part):
    value: str
    label: str


class Slide(Part):
    """A title that states the point, a few bullets, and at most one of `EXHIBITS`."""

    section: Section
    title: str
    bullets: list[str] = []
    figure: str = ""
    """The label of one of the paper's figures or tables, such as "Figure 1" or "Table 2"."""
    equation: str = ""
    """The label of one of the paper's equations, such as "Equation 1", or a short formula as plain text."""
    table: list[list[str]] = []
    """A native table. The first row is its header."""
    chart: Chart | None = None
    stats: list[Stat] = []
    pages: list[int] = []
    """The pages of the paper that the slide's claims come from."""
    notes: str = ""


class Outline(Part, kw_only=True):
    """`title`, `subtitle` and `authors` make the first slide, so a deck has `len(slides) + 1` slides."""

    title: str
    subtitle: str = ""
    authors: list[str] = []
    language: str = "en"
    notes: str = ""
    slides: list[Slide]

    def to_json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self), indent=1).decode() + "\n"


def read_outline(path: Path) -> Outline:
    return parse_outline(read_json(Path(path), MAX_OUTLINE_BYTES))


def parse_outline(data: Any) -> Outline:
    """An outline from decoded JSON. The `InputError` lists every slide's problem, so that one retry can fix all."""
    if not isinstance(data, dict) or not isinstance(data.get("slides"), list):
        raise InputError('an outline is a JSON object with "title" and a list of "slides"')
    if not 1 <= len(data["slides"]) < MAX_SLIDES:
        raise InputError(f'"slides" has {len(data["slides"])} entries; allowed: 1 to {MAX_SLIDES - 1}')
    problems: list[str] = []

    def convert(value: Any, kind: Any, place: str) -> Any:
        try:
            return msgspec.convert(_tidy(value), kind, strict=False)
        except msgspec.ValidationError as error:
            problems.append(f"{place}: {_explain(str(error), kind)}")
        except RecursionError:
            problems.append(f"{place}: is nested too deeply")
        return None

    outline = convert({**data, "slides": []}, Outline, "outline")
    if outline and not outline.title:
        problems.append('outline: "title" is empty')
    slides = []
    for index, entry in enumerate(data["slides"]):
        if slide := convert(entry, Slide, slide_name(index)):
            problems += [f"{slide_name(index)}: {problem}" for problem in _check(slide)]
            slides.append(slide)
    refuse(problems)
    outline.slides = slides
    return outline


def slide_name(index: int) -> str:
    """Both ways of counting, since the title slide is not in `slides`."""
    return f"slide {index + 2} (slides[{index}])"


def refuse(problems: list[str]) -> None:
    if problems:
        raise InputError("fix the outline:\n" + "\n".join(f"- {problem}" for problem in problems[:20]))


def _tidy(value: Any, field: str = "") -> Any:
    """Accept what can mean only one thing: null for an unused field, a number as text, one item for a list."""
    if isinstance(value, dict):
        return {
            _tidy(key): _tidy([item] if key in ("bullets", "authors", "pages") and _is_scalar(item) else item, key)
            for key, item in value.items()
            if item not in (None, [], {}) or key in ("slides", "categories", "series", "values")
        }
    if isinstance(value, list):
        return [_tidy(item, field) for item in value]
    if field in ("table", "categories", "value", "name") and (value is None or type(value) in (int, float)):
        return "" if value is None else str(value)
    if not isinstance(value, str):
        return value
    text = _NOT_XML.sub(" ", value).strip()
    if field != "notes":
        text = re.sub(r"[ \t\r\n]+", " ", text)
    return text.lower() if field in ("section", "type") else text


def _is_scalar(value: Any) -> bool:
    return isinstance(value, str | int) and value != ""


def _explain(message: str, kind: type[Part]) -> str:
    """msgspec's message, with the values or fields that would have been right."""
    problem, _, path = message.replace("`", '"').partition(' - at "$')
    field = path.strip('".')
    last = re.sub(r"\[\d+\]", "", field).rpartition(".")[2]
    owner = {"": kind, "chart": Chart, "series": Series, "stats": Stat}.get(last)
    if choices := {"section": SECTIONS, "type": get_args(ChartType)}.get(last):
        problem += f"; allowed: {', '.join(choices)}"
    elif 'required field "section"' in problem:
        problem += f"; allowed: {', '.join(SECTIONS)}"
    elif owner:
        problem += f"; the fields are: {', '.join(owner.__struct_fields__)}"
    elif last == "table":
        problem += '; write it as [["Model", "Score"], ["Ours", "9.1"]]'
    return f'"{field}": {problem}' if field else problem


def _check(slide: Slide) -> Iterator[str]:
    used = [name for name in EXHIBITS if getattr(slide, name)]
    if not slide.title:
        yield '"title" is empty'
    if len(used) > 1:
        yield f"has {' and '.join(used)}; allowed: one of {', '.join(EXHIBITS)} on a slide"
    if not used and not slide.bullets:
        yield f'has only a title; add "bullets" or one of {", ".join(EXHIBITS)}'
    if "" in slide.bullets:
        yield '"bullets" has an empty entry'
    if any(page < 1 for page in slide.pages):
        yield '"pages" count from 1'
    counts = {"bullets": len(slide.bullets), "stats": len(slide.stats), "rows": len(slide.table)}
    if slide.table:
        counts["columns"] = len(slide.table[0])
        if len(slide.table) < 2 or not slide.table[0] or any(len(row) != len(slide.table[0]) for row in slide.table):
            yield '"table" needs a header row and at least one more, all with the same number of cells'
    if slide.chart:
        counts |= {"categories": len(slide.chart.categories), "series": len(slide.chart.series)}
        yield from _check_chart(slide.chart)
    for name, count in counts.items():
        if count > MOST[name]:
            yield f"has {count} {name}; allowed: at most {MOST[name]}"


def _check_chart(chart: Chart) -> Iterator[str]:
    if not chart.categories or not chart.series:
        yield '"chart" needs "categories" and "series"'
    if chart.type == "pie" and len(chart.series) > 1:
        yield '"chart": a pie takes one series'
    for series in chart.series:
        if len(series.values) != len(chart.categories):
            yield f'"chart": "{series.name}" has {len(series.values)} values for {len(chart.categories)} categories'
        if not all(value is None or math.isfinite(value) for value in series.values):
            yield f'"chart": "{series.name}" has a value that is not a number; write null for a gap'
