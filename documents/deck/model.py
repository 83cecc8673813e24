"""What a slide shows, with inheritance resolved. Lengths are in points, and colours are `#RRGGBB`."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .xml import Element

Box = tuple[float, float, float, float]  # x0, y0, x1, y1 from the top left of the slide
Kind = Literal["text", "shape", "line", "picture", "table", "chart", "group", "smartart", "media", "object"]


class Fill(NamedTuple):
    kind: Literal["none", "solid", "gradient", "pattern", "picture"] = "none"
    colors: tuple[str, ...] = ()  # one, a gradient's stops, or a pattern's two
    opacity: float = 1
    image: str | None = None  # a part


NO_FILL = Fill()


class Line(NamedTuple):
    color: str
    width: float


@dataclass(slots=True)
class Run:
    """Characters that share one style."""

    text: str  # a line break is "\v"
    font: str = "Arial"
    size: float = 18  # before the frame's `font_scale`
    color: str = "#000000"
    bold: bool = False
    italic: bool = False
    underline: bool = False
    strike: bool = False
    caps: bool = False
    baseline: float = 0  # per cent of the size: superscripts are above 0
    spacing: float = 0
    highlight: str | None = None
    link: str | int | None = None  # an address, or a slide's number
    field: str | None = None  # such as "slidenum"


@dataclass(slots=True)
class Paragraph:
    """Runs up to a paragraph's end, and how they are set."""

    runs: list[Run]
    end: Run  # has no text: the style of an empty paragraph
    level: int = 0
    align: str = "left"  # center, right or justify
    bullet: str | None = None  # a character, or "number"
    margin: float = 0
    indent: float = 0  # of the first line, from the margin
    line_spacing: float = 1  # in lines, unless `line_height` is given
    line_height: float | None = None
    space_before: float = 0
    space_after: float = 0

    @property
    def text(self) -> str:
        return "".join([run.text for run in self.runs])


@dataclass(slots=True)
class TextFrame:
    """The text of a shape or a cell, and how it sits in its box."""

    paragraphs: list[Paragraph]
    insets: Box = (7.2, 3.6, 7.2, 3.6)  # left, top, right, bottom
    anchor: str = "top"  # middle or bottom
    wrap: bool = True
    autofit: str = "none"  # "shrink" the text, or "grow" the shape
    font_scale: float = 1
    spacing_reduction: float = 0  # a fraction
    vertical: bool = False
    columns: int = 1

    @property
    def text(self) -> str:
        return "\n".join([paragraph.text for paragraph in self.paragraphs])


@dataclass(slots=True)
class Cell:
    """One place in a table's grid."""

    frame: TextFrame
    fill: Fill
    rows: int = 1  # spanned
    columns: int = 1
    covered: bool = False  # by a merged cell


@dataclass(slots=True)
class Table:
    """Its cells are listed row by row."""

    widths: list[float]
    heights: list[float]  # as stored: a row grows to hold its text
    cells: list[list[Cell]]


@dataclass(slots=True)
class Shape:
    """Anything on a slide, with the element that it was read from."""

    element: Element = field(repr=False)
    id: int
    name: str
    kind: Kind
    box: Box  # before its rotation about its centre
    rotation: float = 0  # degrees clockwise, with that of its groups
    placeholder: str | None = None  # title, subtitle, body, picture, chart, table, date, footer, number...
    geometry: str | None = None  # a preset such as "roundRect", or "custom"
    fill: Fill = NO_FILL
    line: Line | None = None
    frame: TextFrame | None = None
    alt: str = ""
    hidden: bool = False
    link: str | int | None = None
    group: "Shape | None" = field(default=None, repr=False)
    part: str | None = None  # that of its picture, chart or SmartArt data
    crop: Box = (0, 0, 0, 0)  # fractions cut from the left, top, right and bottom
    table: Table | None = None

    @property
    def text(self) -> str:
        return self.frame.text if self.frame else ""
