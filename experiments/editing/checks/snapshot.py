"""What a deck shows and holds, with inheritance resolved and with no trace of how it was written.

A task's goal is a snapshot too, in which any value may be a `Rule`. Fields that are `_unchecked` help to word tasks.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

Style = dict[str, Any]
FURNITURE = ("ftr", "sldNum", "dt")


def _unchecked(default: Any) -> Any:
    return field(default=default, compare=False)


class Length(float):
    """Points. Two that differ by less than the eye can see are the same."""


@dataclass
class Box:
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def overlap(self, other: "Box") -> float:
        across = min(self.right, other.right) - max(self.x, other.x)
        down = min(self.bottom, other.bottom) - max(self.y, other.y)
        return across * down if across > 1 and down > 1 else 0


@dataclass
class Paragraph:
    text: str
    styles: list[Style]
    """One for each character, so that it does not matter where runs are split."""
    format: Style


@dataclass
class Cell:
    paragraphs: list[Paragraph]
    fill: str | None
    frame: Style
    span: tuple[int, int] = (1, 1)
    covered: bool = False

    @property
    def text(self) -> str:
        return text_of(self.paragraphs)


@dataclass
class Table:
    rows: list[list[Cell]]
    widths: list[float]
    heights: list[float]
    look: Style

    @property
    def merged(self) -> bool:
        return any(cell.covered for row in self.rows for cell in row)


@dataclass
class Series:
    name: str
    categories: list[str]
    values: list[float | None]
    type: str
    stacking: str
    axis: int
    color: str | None
    labels: list[str]
    """What each point's label reads."""
    label_look: Style
    look: Style


@dataclass
class Chart:
    title: list[Paragraph]
    series: list[Series]
    legend: str | None
    axes: dict[str, Style]
    look: Style
    workbook: str
    other_sheets: list[str]


@dataclass
class Shape:
    kind: str
    """shape, line, picture, table, chart, group or other."""
    box: Box
    paragraphs: list[Paragraph] = field(default_factory=list)
    role: str | None = None
    rotation: float = 0
    flip: tuple[bool, bool] = (False, False)
    geometry: str | None = None
    fill: str | None = None
    line: Style = field(default_factory=dict)
    effects: str | None = None
    frame: Style = field(default_factory=dict)
    alt: str = ""
    hidden: bool = False
    link: str | None = None
    image: str | None = None
    crop: list[float] = field(default_factory=list)
    table: Any = None
    chart: Any = None
    members: list["Shape"] = field(default_factory=list)
    animations: list[str | None] = field(default_factory=list)
    joins: list[str] = field(default_factory=list)
    """Which ends of a connector are glued to a shape."""
    content: str = ""
    """The words of SmartArt, equations and embedded objects."""
    id: int = _unchecked(0)
    glued: bool = _unchecked(False)

    @property
    def text(self) -> str:
        return text_of(self.paragraphs)


@dataclass
class Slide:
    layout: str
    shapes: list[Shape]
    notes: list[Paragraph] = field(default_factory=list)
    hidden: bool = False
    background: str | None = None
    transition: str | None = None
    comments: list[str] = field(default_factory=list)
    number: int = _unchecked(0)
    linked_to: bool = _unchecked(False)
    new: bool = _unchecked(False)
    """In a goal: the slide may have a footer, date and number, or not."""

    def walk(self) -> Iterator[Shape]:
        return walk(self.shapes)

    @property
    def title(self) -> Shape | None:
        return next((shape for shape in self.shapes if shape.role == "title"), None)


@dataclass
class Snapshot:
    size: tuple[float, float]
    slides: list[Slide]
    properties: dict[str, str]
    sections: list[str]
    designs: Any
    """Fingerprints of masters and layouts, by name. A result may have more."""
    themes: Any
    layouts: dict[str, list[str]] = _unchecked(None)
    """The roles of each layout's placeholders."""


def text_of(paragraphs: list[Paragraph]) -> str:
    return "\n".join(paragraph.text for paragraph in paragraphs)


def walk(shapes: list[Shape]) -> Iterator[Shape]:
    for shape in shapes:
        yield shape
        yield from walk(shape.members)


def bounds(shapes: list[Shape]) -> Box:
    boxes = [shape.box for shape in shapes] or [Box(0, 0, 0, 0)]
    x, y = min(box.x for box in boxes), min(box.y for box in boxes)
    return Box(x, y, max(box.right for box in boxes) - x, max(box.bottom for box in boxes) - y)
