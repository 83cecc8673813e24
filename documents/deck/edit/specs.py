"""The JSON that edits take. These types are checked on the way in, and are what a model is shown."""

from typing import Annotated, Literal, Required, TypedDict

from .schema import Alias, Note, Prose, shared

Color = Annotated[str, Alias("Color", '"#RRGGBB"|"accent1".."accent6"|"tx1"|"tx2"|"bg1"|"bg2"')]
Paint = Annotated[str | list[str], Alias("Paint", 'Color|"none"|[Color] (gradient)')]
Id = Annotated[int | str, Alias("Id", 'a shape\'s id, name or placeholder ("title", "body", "footer", "number"...)')]
Ints = Annotated[int | list[int], Alias("Ints")]
Four = Annotated[tuple[float, float, float, float], Alias("Four", "[left,top,right,bottom]")]
Link = Annotated[str | int | None, Alias("Link", "URL|slide number|null")]
Anchor = Annotated[Literal["top", "middle", "bottom"], Alias("Anchor")]
ChartType = Annotated[str, Alias("ChartType", "column|bar|line|area|pie|doughnut|scatter|bubble|radar")]
Value = Prose | float | None
UNLISTED = Note(None)  # read gives it, so it is taken back, but it cannot be changed


@shared
class Font(TypedDict, total=False):
    font: str
    size: float
    color: Color
    bold: bool


@shared
class Style(Font, total=False):
    italic: bool
    underline: bool
    strike: bool
    baseline: Annotated[float, Note("30: superscript")]
    highlight: Color | None
    link: Link
    align: Literal["left", "center", "right", "justify"]
    bullet: Annotated[bool | str, Note('"number" or a character')]
    level: Annotated[int, Note("from 0")]
    line_spacing: Annotated[float, Note("lines")]
    space_before: float
    space_after: float


class Run(Style, total=False):
    text: Required[Prose]


class Paragraph(Style, total=False):
    text: Prose
    runs: list[Prose | Run]


Text = Annotated[Prose | list[Prose | Paragraph], Alias("Text")]


class Span(Style, total=False):
    para: Ints
    match: Prose
    chars: Annotated[tuple[int, int], Note("start from 0, end")]


class Cells(Style, total=False):
    row: Ints
    col: Ints
    text: Text | float
    fill: Paint
    border: Paint
    border_width: float
    anchor: Anchor
    insets: Four


class Labels(Font, total=False):
    show: list[Literal["value", "percent", "category", "series"]]
    position: Annotated[str, Note("center, inside_end, outside_end, above...")]
    format: str


class Axis(Font, total=False):
    title: Prose
    format: str
    min: float | None
    max: float | None
    step: float | None
    gridlines: bool
    visible: bool
    reverse: bool
    log: bool


class Series(TypedDict, total=False):
    name: str
    rename: str
    values: list[float | None]
    x: list[float | str | None]
    sizes: list[float | None]
    type: ChartType
    axis: Literal[1, 2]
    color: Color
    point_colors: list[Color | None]
    labels: Labels | bool
    markers: bool
    smooth: bool
    delete: bool


class Template(TypedDict, total=False):
    source: str
    slide: Required[int]
    id: Id


class Chart(Font, total=False):
    template: Annotated[Template, Note("a chart whose look to copy")]
    type: ChartType
    stacking: Literal["none", "stacked", "percent"]
    title: Prose
    categories: list[str | float | list[str]]
    series: Annotated[list[Series], Note("all of them")]
    edit_series: Annotated[list[Series], Note("change, add or delete some, by name")]
    labels: Labels | bool
    legend: Literal["none", "top", "bottom", "left", "right"]
    x_axis: Axis
    y_axis: Axis
    y2_axis: Axis
    gap: float
    embed: Annotated[bool, Note("replace a linked workbook")]
    linked: Annotated[str, UNLISTED]


class Shape(Style, total=False):
    id: Id
    type: Annotated[str, Note("text, line, or a preset: rect, roundRect, ellipse, rightArrow...")]
    name: str
    alt: str
    box: Four
    x: float
    y: float
    width: float
    height: float
    rotation: float
    opacity: float
    line_width: float
    fill: Paint
    line: Paint
    dash: Literal["solid", "dash", "dot"]
    arrow: Literal["none", "start", "end", "both"]
    connect: Annotated[tuple[Id, Id], Note("a line's ends")]
    adjust: dict[str, float]
    flip: Literal["none", "horizontal", "vertical", "both"]
    click: Link
    hidden: bool
    text: Text
    append: Text
    spans: Annotated[list[Span], Note("style parts of the text")]
    anchor: Anchor
    autofit: Literal["none", "shrink", "grow"]
    wrap: bool
    insets: Four
    image: Annotated[str | bytes, Note("path")]
    fit: Literal["contain", "cover", "stretch"]
    crop: Annotated[Four, Note("fractions")]
    rows: Annotated[list[list[Value]], Note("a whole table")]
    cells: Annotated[list[Cells], Note("no row or col: all")]
    widths: list[float]
    heights: list[float]
    header: bool
    banded: bool
    merged: Annotated[list[tuple[int, int, int, int]], UNLISTED]
    chart: Chart
    placeholder: Annotated[str, UNLISTED]
    group: Annotated[int, UNLISTED]
    animated: Annotated[bool, UNLISTED]
    shrunk: Annotated[float, UNLISTED]


STYLE_KEYS = tuple(Style.__annotations__)
