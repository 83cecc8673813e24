"""What a slide shows besides its words. Each kind says how well it does in a box, and makes its shape there."""

from dataclasses import dataclass, replace
from typing import Protocol

from ..deck.measure import LINE_HEIGHT, Font, text_width, wrap
from ..outline import Chart
from .formula import draw
from .layouts import Box
from .text import SLACK, Spec, maths, plain
from .theme import SMALLEST

_PADDING = (10, 4)
_LARGEST_CELL, _LARGEST_FORMULA = 26, 40


@dataclass(frozen=True, slots=True)
class Fitted:
    width: float
    height: float
    merit: float
    """Grows with legibility. Only one exhibit's merits compare."""


class Exhibit(Protocol):
    def fit(self, room: Box) -> Fitted | None: ...
    def shapes(self, box: Box) -> list[Spec]: ...


@dataclass(frozen=True, slots=True)
class Picture:
    image: bytes
    width: float
    height: float
    """The largest size worth showing, in points."""
    name: str
    alt: str
    mat: float = 0
    """A white border, so that a crop does not end at its ink on a coloured slide."""
    least_zoom: float = 0

    def fit(self, room: Box) -> Fitted | None:
        zoom = min(1, (room.width - 2 * self.mat) / self.width, (room.height - 2 * self.mat) / self.height)
        fitted = Fitted(self.width * zoom + 2 * self.mat, self.height * zoom + 2 * self.mat, zoom)
        return fitted if zoom >= self.least_zoom else None

    def shapes(self, box: Box) -> list[Spec]:
        inner = [box.x0 + self.mat, box.y0 + self.mat, box.x1 - self.mat, box.y1 - self.mat]
        picture = {"type": "picture", "name": self.name, "alt": self.alt, "image": self.image, "box": inner}
        mat = {"type": "rect", "name": "Mat", "box": list(box), "fill": "#FFFFFF", "line": "none"}
        return [mat, picture] if self.mat else [picture]


@dataclass(frozen=True, slots=True)
class Formula:
    source: str

    def fit(self, room: Box) -> Fitted | None:
        size = self._size(room.width)
        return Fitted(room.width, min(room.height, 130), size) if size >= SMALLEST and room.height >= 70 else None

    def shapes(self, box: Box) -> list[Spec]:
        style = {"font": "Cambria", "size": self._size(box.width), "align": "center", "anchor": "middle"}
        text = [{"runs": maths(self.source), "bullet": False}]
        return [{"type": "text", "name": "Equation", "box": list(box), "autofit": "none", "text": text, **style}]

    def _size(self, width: float) -> int:
        ems = text_width("".join(run["text"] for run in maths(self.source)), Font("Cambria", 1))
        return int(min(_LARGEST_FORMULA, (width - 40) * 0.92 / max(ems, 1)))


def equation(source: str, mat: float) -> Exhibit:
    """Text that stays editable, unless it has fractions, sums or several lines: those are typeset as a picture."""
    if not (drawn := draw(source, _LARGEST_FORMULA)):
        return Formula(source)
    return Picture(*drawn, "Equation", f"Equation: {source}", mat, SMALLEST / _LARGEST_FORMULA)


@dataclass(frozen=True, slots=True)
class Table:
    rows: list[list[str]]
    font: str
    alt: str
    themed: bool = True
    """False in a user's template, whose own table style decides the colours."""

    def fit(self, room: Box) -> Fitted | None:
        grid = self._grid(room)
        return Fitted(sum(grid[1]), sum(grid[2]), grid[0] ** 2) if grid else None

    def shapes(self, box: Box) -> list[Spec]:
        size, widths, heights = self._grid(box._replace(y1=box.y1 + 0.01)) or (SMALLEST, [], [])
        columns = list(zip(*self.rows[1:], strict=True))
        numeric = [n for n, cells in enumerate(columns, 1) if n > 1 and all(_is_number(cell) for cell in cells)]
        cells: list[Spec] = [{"size": size, "anchor": "middle", "insets": [*_PADDING, *_PADDING]}]
        if self.themed:
            cells += [
                {"fill": "bg2" if n % 2 else "bg1", "row": n, "color": "tx1"} for n in range(2, len(self.rows) + 1)
            ]
            cells += [{"row": 1, "fill": "accent1", "color": "bg1"}, {"border": "none"}]
        cells += [{"col": numeric, "align": "right"}] if numeric else []
        for row, texts in enumerate(self.rows, 1):
            cells += [{"row": row, "col": col, "bold": True} for col, text in enumerate(texts, 1) if "**" in text]
        grid = {"rows": [list(map(plain, row)) for row in self.rows], "widths": widths, "heights": heights}
        return [{"type": "table", "name": "Table", "alt": self.alt, "box": list(box), **grid, "cells": cells}]

    def excerpt(self, room: Box) -> "Table":
        """As many of the first rows and columns as fit."""
        table = self
        while len(table.rows[0]) > 1 and not replace(table, rows=table.rows[:4]).fit(room):
            table = replace(table, rows=[row[:-1] for row in table.rows])
        table = replace(table, rows=table.rows[:20])
        while len(table.rows) > 2 and not table.fit(room):
            table = replace(table, rows=table.rows[:-1])
        return table

    def _grid(self, room: Box) -> tuple[int, list[float], list[float]] | None:
        """The size of type, and the columns' widths and rows' heights. Spare width goes where text would wrap."""
        columns = [[plain(cell) for cell in column] for column in zip(*self.rows, strict=True)]
        for size in range(_LARGEST_CELL, SMALLEST - 1, -1):
            font = Font(self.font, size, bold=True)
            most = [max(text_width(cell, font) for cell in column) / SLACK + 2 * _PADDING[0] + 1 for column in columns]
            words = [[word for cell in column for word in cell.split()] or [""] for column in columns]
            least = [
                min(220, max(text_width(w, font) for w in column)) / SLACK + 2 * _PADDING[0] + 1 for column in words
            ]
            wants = [high - low for high, low in zip(most, least, strict=True)] if sum(most) > room.width else most
            spare = room.width - sum(least)
            base = least if sum(most) > room.width else [0.0] * len(most)
            widths = [
                low + (room.width - sum(base)) * want / (sum(wants) or 1) for low, want in zip(base, wants, strict=True)
            ]
            if spare < 0:
                continue
            counts = [
                [len(wrap(cell, font, (w - 2 * _PADDING[0]) * SLACK)) for cell in c]
                for c, w in zip(columns, widths, strict=True)
            ]
            heights = [max(row) * size * LINE_HEIGHT + 2 * _PADDING[1] for row in zip(*counts, strict=True)]
            if (air := (room.height - sum(heights)) / len(heights)) >= (0 if size <= 18 else 4):
                return size, widths, [height + min(air, size) for height in heights]
        return None


@dataclass(frozen=True, slots=True)
class Plot:
    chart: Chart
    alt: str

    def fit(self, room: Box) -> Fitted | None:
        needs = 26 * len(self.chart.categories) + 40 if self.chart.type == "bar" else 0
        merit = min(room.width / 560, room.height / max(needs, 340), 1)
        return Fitted(room.width, room.height, merit) if room.height >= 180 else None

    def shapes(self, box: Box) -> list[Spec]:
        chart, pie = self.chart, self.chart.type == "pie"
        series = [{"name": series.name, "values": series.values} for series in chart.series]
        spec: Spec = {"type": chart.type, "categories": chart.categories, "series": series}
        spec["size"] = 20 if len(series) * len(chart.categories) <= 8 and box.width > 500 else SMALLEST
        spec["legend"] = "bottom" if len(series) > 1 else "none"
        if len(series) == 1 and chart.series[0].name:
            spec["title"] = chart.series[0].name
        if labelled := len(series) * len(chart.categories) <= 14:
            spec["labels"] = {"show": ["value"], "position": "above" if chart.type == "line" else "outside_end"}
        if pie:
            spec["labels"] = {"show": ["category", "value"], "position": "outside_end"}
        if chart.type in ("bar", "column"):
            positive = all(value is None or value >= 0 for series in chart.series for value in series.values)
            spec["y_axis"] = {"visible": not labelled, "gridlines": not labelled} | ({"min": 0} if positive else {})
        return [{"type": "chart", "name": "Chart", "alt": self.alt, "box": list(box), "chart": spec}]


def _is_number(cell: str) -> bool:
    return sum(map(str.isalpha, cell)) <= min(3, sum(map(str.isdigit, cell)))
