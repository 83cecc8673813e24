"""Pieces of goals: text that keeps its look, and new things, of which only what was asked for is fixed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import fields
from typing import Any, TypeVar

from ..checks.charts import IN_STEP
from ..checks.compare import ANY, TOLERANCE, one_of, rule
from ..checks.snapshot import Box, Cell, Chart, Paragraph, Series, Shape, Slide, Snapshot, Style, Table, text_of
from .draft import Unfit

T = TypeVar("T", Shape, Series, Chart, Table, Cell)


def loose(kind: type[T], /, **fixed: Any) -> T:
    return kind(**{field.name: ANY for field in fields(kind) if field.compare} | fixed)


def new_shape(kind: str, box: Any, **fixed: Any) -> Shape:
    return loose(Shape, kind=kind, box=box, **{"members": [], "paragraphs": [], "hidden": False} | fixed)


def lines(*texts: str, **style: Any) -> list[Paragraph]:
    """In any formatting but for `style`."""
    wanted = rule(str(style), lambda found: all(found[key] == style[key] for key in style))
    return [Paragraph(text, [wanted] * len(text), ANY) for text in texts if text]


def style_like(styles: Sequence[Style]) -> Style:
    """The look of any of these characters."""
    choices = defaultdict(list)
    for style in styles:
        for key, value in style.items():
            choices[key].append(value)
    if any(choices.get("link", ())):
        choices["link"].append(None)  # new words need not lead where the old did
    return {key: one_of(*values) for key, values in choices.items()} or ANY


def like(text: str, *models: Paragraph) -> Paragraph:
    """New words, formatted as any of the models is."""
    style = style_like([style for model in models for style in model.styles])
    return Paragraph(text, [style] * len(text), one_of(*(model.format for model in models)))


def cell_like(text: str, *models: Cell) -> Cell:
    written = [paragraph for model in models for paragraph in model.paragraphs]
    paragraphs = [like(text, *written)] if written and text else lines(text)
    return Cell(paragraphs, one_of(*(model.fill for model in models)), one_of(*(model.frame for model in models)))


def restyle(paragraph: Paragraph, start: int = 0, end: int | None = None, **changes: Any) -> None:
    paragraph.styles[start:end] = [style | changes for style in paragraph.styles[start:end]]


def replace_words(paragraph: Paragraph, old: str, new: str) -> None:
    for start in reversed([at for at in range(len(paragraph.text)) if paragraph.text.startswith(old, at)]):
        end = start + len(old)
        paragraph.styles[start:end] = [style_like(paragraph.styles[start:end])] * len(new)
        paragraph.text = paragraph.text[:start] + new + paragraph.text[end:]


def paragraphs_of(slide: Slide) -> Iterator[Paragraph]:
    for shape in slide.walk():
        yield from shape.paragraphs
        yield from (one for row in (shape.table.rows if shape.table else ()) for cell in row for one in cell.paragraphs)
    yield from slide.notes


def retitle(slide: Slide, text: str) -> None:
    if not slide.title or text_of(slide.title.paragraphs) == text:
        raise Unfit
    slide.title.paragraphs = [like(text, *slide.title.paragraphs)]


def on_slide(deck: Snapshot, clear_of: Sequence[Box] = ()) -> Any:
    """Any box of a useful size that stays on the slide, and covers none of `clear_of`."""
    width, height = deck.size

    def allows(box: Box) -> bool:
        inside = min(box.x, box.y, width - box.right, height - box.bottom) > -TOLERANCE
        clear = all(box.overlap(other) <= 0.25 * other.width * other.height for other in clear_of)
        return inside and clear and min(box.width, box.height) >= 20

    return rule("on the slide, and clear of what is there", allows)


def new_slide(deck: Snapshot, layout: str, title: str, *shapes: Shape) -> Slide:
    roles = sorted(deck.layouts.get(layout, ()))
    if roles != sorted(["title", *(shape.role for shape in shapes if isinstance(shape.role, str))]):
        raise Unfit
    heading = new_shape("shape", ANY, role="title", paragraphs=lines(title))
    return Slide(layout, [heading, *shapes], background=ANY, new=True)


def under_title(deck: Snapshot, layout: str) -> Any:
    """A place for the content of a new slide with this layout."""
    return on_slide(deck, [slide.title.box for slide in deck.slides if slide.layout == layout and slide.title][:1])


def bullet_list(*texts: str) -> Shape:
    return new_shape("shape", ANY, role="body", paragraphs=lines(*texts))


def new_table(rows: Sequence[Sequence[str]], box: Any) -> Shape:
    cells = [[loose(Cell, paragraphs=lines(text), span=(1, 1), covered=False) for text in row] for row in rows]
    return new_shape("table", box, table=loose(Table, rows=cells))


def new_chart(kind: str, categories: Sequence[str], data: dict[str, list[Any]], box: Any) -> Shape:
    series = [
        loose(Series, name=name, categories=list(categories), values=values, type=kind, stacking="none", axis=1)
        for name, values in data.items()
    ]
    return new_shape("chart", box, chart=loose(Chart, series=series, workbook=IN_STEP))


def set_values(series: Series, values: list[Any], categories: Sequence[str] | None = None) -> None:
    """A series that had labels has one on every point afterwards, and one that had none has none."""
    series.values, series.categories = values, list(categories or series.categories)
    series.labels = [rule("a label", bool) if any(series.labels) else ""] * len(values)


def duplicate(slide: Slide) -> Slide:
    """Notes come along, as in PowerPoint. Comments may."""
    twin = copy(slide)
    twin.comments = ANY
    return twin
