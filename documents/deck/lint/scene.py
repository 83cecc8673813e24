"""A slide as the eye takes it in: what each shape covers, and where its text really falls."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ....base.errors import InputError
from ..deck import Slide
from ..inherit import FURNITURE
from ..model import Box, Fill, Run, Shape, TextFrame
from ..text_layout import Layout, cell_boxes, lay_out, text_box
from ..xml import A, P, find
from . import boxes
from .boxes import Point
from .finding import Finding, Operation, Severity

BLOCKS = ("picture", "table", "chart", "smartart", "media", "object")
MAX_SHAPES, MAX_CHARACTERS = 5000, 200_000  # on one slide
MOST_LINES = 200  # of one text, that are compared with other shapes; a slide shows far fewer
_BOXY = ("rect", "Rect", "Process", "Terminator", "plaque", "bevel", "foldedCorner", "homePlate", "Document")
_ROUND = ("ellipse", "flowChartConnector", "octagon", "hexagon", "wedgeEllipseCallout", "cloud")


@dataclass
class Text:
    """The text of a shape, or of one cell of a table."""

    item: "Item"
    frame: TextFrame
    box: Box
    fill: Fill
    cell: tuple[int, int] | None = None  # its row and column, from 1

    @cached_property
    def layout(self) -> Layout:
        return lay_out(self.frame, self.box)

    @cached_property
    def _turn(self) -> tuple[float, Point]:
        shape = self.item.shape
        if self.cell:
            return 0, (0, 0)
        body = find(shape.element, "p:txBody/a:bodyPr")
        upward = body is not None and body.get("vert") == "vert270"
        return shape.rotation + self.frame.vertical * (270 if upward else 90), boxes.centre(shape.box)

    @cached_property
    def ink(self) -> Box:
        """The upright box around its letters."""
        return boxes.bounds(boxes.union(line.box for line in self.layout.lines), *self._turn)

    @cached_property
    def points(self) -> list[Point]:
        """Spots spread over its letters."""
        return [point for line in self.layout.lines[:MOST_LINES] for point in self.points_of(line.box)]

    def points_of(self, line: Box, most: int = 40) -> list[Point]:
        width, height = line[2] - line[0], max(1.0, line[3] - line[1])
        count = max(2, min(most, round(width / height)))
        spots = ((line[0] + width * (n + 0.5) / count, line[1] + height * (0.3, 0.7)[n % 2]) for n in range(count))
        return [boxes.turn(spot, *self._turn) for spot in spots]

    def own_box(self, other: "Text", box: Box) -> Box | None:
        """A box of `other`'s layout in terms of this one's. None if they stand at an odd angle to each other."""
        if (other._turn[0] - self._turn[0]) % 90:
            return None
        corners = (
            boxes.turn(boxes.turn(corner, *other._turn), -self._turn[0], self._turn[1]) for corner in (box[:2], box[2:])
        )
        return boxes.union((x, y, x, y) for x, y in corners)

    def touches(self, point: Point) -> bool:
        point = boxes.turn(point, -self._turn[0], self._turn[1])
        return any(boxes.holds(line.box, point) for line in self.layout.lines)

    def runs(self) -> Iterator[tuple[int, Run]]:
        """The runs that show something, each with its paragraph's number."""
        for number, paragraph in enumerate(self.frame.paragraphs, 1):
            yield from ((number, run) for run in paragraph.runs if run.text.strip())

    def restyle(self, style_of: Callable[[Run], dict[str, Any] | None]) -> dict[str, Any]:
        """The change to its shape that gives each run its `style_of`."""
        styles = [(number, run, style_of(run)) for number, run in self.runs()]
        wanted = [(number, run, style) for number, run, style in styles if style]
        if all(style == wanted[0][2] for *_, style in styles):
            change = wanted[0][2]
        else:
            change = {"spans": [{"para": number, "match": run.text, **style} for number, run, style in wanted]}
        return {"cells": [{"row": self.cell[0], "col": self.cell[1], **change}]} if self.cell else change


class Item:
    """One shape that is not a group."""

    def __init__(self, shape: Shape, order: int) -> None:
        self.shape, self.order = shape, order
        self.texts: list[Text] = []
        self.cells: list[tuple[Box, Fill]] = []
        self.box = shape.box
        if shape.table:
            for row, column, cell, box in cell_boxes(shape.table, *shape.box[:2]):
                self.cells.append((box, cell.fill))
                if cell.frame.text.strip() and not cell.frame.vertical:
                    self.texts.append(Text(self, cell.frame, box, cell.fill, (row + 1, column + 1)))
            self.box = boxes.union([shape.box, *(box for box, _ in self.cells)])
        elif shape.frame and shape.text.strip():
            self.texts.append(Text(self, shape.frame, text_box(shape), shape.fill))
        self.texts = [text for text in self.texts if text.layout.lines]
        self.bounds = boxes.bounds(self.box, shape.rotation, boxes.centre(self.box))
        self.is_block = shape.kind in BLOCKS
        self.is_furniture = shape.placeholder in FURNITURE
        self.is_prompt = bool(shape.placeholder) and shape.kind == "text" and not (self.texts or shape.fill.image)
        """An empty placeholder, which shows only while editing."""
        self.is_filled = shape.fill.kind != "none" and shape.fill.opacity > 0.05 and shape.kind != "line"
        self.is_framed = self.is_filled or shape.line is not None

    @property
    def top(self) -> Shape:
        """The outermost group that it is in, or else its own shape."""
        shape = self.shape
        while shape.group:
            shape = shape.group
        return shape

    @property
    def label(self) -> str:
        words = " ".join(self.shape.text.split())
        return f'"{words[:30]}{"…" * (len(words) > 30)}"' if words else f"{self.shape.kind} {self.shape.id}"

    def place_of(self, point: Point) -> Point:
        """A point of the slide, as shares of its width and height."""
        x, y = boxes.turn(point, -self.shape.rotation, boxes.centre(self.box))
        x0, y0, x1, y1 = self.box
        return (x - x0) / (x1 - x0 or 1e-9), (y - y0) / (y1 - y0 or 1e-9)

    def covers(self, point: Point) -> bool | None:
        """Whether its outline holds `point`. None where its geometry leaves that open."""
        x, y = self.place_of(point)
        if not (0 <= x <= 1 and 0 <= y <= 1):
            return False
        geometry = self.shape.geometry or "rect"
        if geometry in _ROUND:
            return (x - 0.5) ** 2 + (y - 0.5) ** 2 <= 0.25
        return True if any(name in geometry for name in _BOXY) else None


class Scene:
    def __init__(self, slide: Slide) -> None:
        self.slide, self.package = slide, slide.deck.package
        self.page: Box = (0, 0, *slide.deck.size)
        self.shapes = slide.shapes()
        characters = sum(len(text.text or "") for text in slide.root.iter(A + "t"))
        if len(self.shapes) > MAX_SHAPES or characters > MAX_CHARACTERS:
            raise InputError(f"it is past the limit of {MAX_SHAPES:,} shapes or {MAX_CHARACTERS:,} characters")
        self.items = _items(self.shapes, 0)
        self.texts = [text for item in self.items for text in item.texts]
        self._animations = {
            (effect.get("presetClass"), target.get("spid"))
            for effect in slide.root.iter(P + "cTn")
            if effect.get("presetClass")
            for target in effect.iter(P + "spTgt")
        }

    @cached_property
    def artwork(self) -> list[Item]:
        """What the layout and master draw behind the slide's own shapes."""
        shapes = [shape for shape in self.slide.inherited_shapes() if shape.fill.kind != "none" or shape.kind in BLOCKS]
        return _items(shapes, -len(shapes))

    @cached_property
    def background(self) -> Fill:
        return self.slide.background()

    def is_animated(self, item: Item, *classes: str) -> bool:
        """Whether it enters (`entr`), leaves (`exit`) or moves (`path`) during the show."""
        return any((kind, str(shape.id)) in self._animations for kind in classes for shape in (item.shape, item.top))

    def update(self, shape: Shape, **changes: Any) -> list[Operation]:
        return [{"op": "update", "slide": self.slide.number, "shapes": [{"id": shape.id, **changes}]}]

    def finding(
        self,
        item: Item | None,
        rule: str,
        severity: Severity,
        message: str,
        suggestion: str,
        edit: list[Operation] | None = None,
        safe: bool = False,
    ) -> Finding:
        """An edit is never safe if its id could mean two shapes."""
        if safe and item:
            safe = all(sum(shape.id == own.id for shape in self.shapes) == 1 for own in (item.shape, item.top))
        return Finding(self.slide.number, rule, severity, message, item and item.shape.id, suggestion, edit or [], safe)


def merge(changes: list[dict[str, Any]]) -> dict[str, Any]:
    """The changes of one shape's texts as one: a table has one for each cell."""
    return {"cells": [cell for change in changes for cell in change["cells"]]} if "cells" in changes[0] else changes[0]


def _items(shapes: list[Shape], first: int) -> list[Item]:
    shown = (shape for shape in shapes if not shape.hidden and shape.kind != "group")
    return [Item(shape, order) for order, shape in enumerate(shown, first)]
