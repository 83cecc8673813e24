"""A chart's legend."""

from typing import NamedTuple

from ...charts import STROKED, flag
from ...model import Box
from ...xml import Element, attribute, find_all, number
from .marks import draw_marker
from .pen import Pen, extent, paint, wrapped
from .series import Series, grouping


class _Entry(NamedTuple):
    text: str
    series: Series
    point: int | None


class Legend:
    def __init__(self, element: Element, pen: Pen, series: list[Series], room: complex) -> None:
        """It is laid out to take no more than `room`, if it can."""
        self._element, self._pen, self._style = element, pen, pen.style(element)
        self.side = {"b": 1j, "t": -1j, "l": -1}.get(attribute(element, "c:legendPos"), 1 + 0j)
        first, size = series[0], self._style["size"]
        if first.varies:
            entries = [_Entry(name, first, index) for index, name in enumerate(first.categories)]
        else:
            entries = [_Entry(one.name, one, None) for one in series]
        struck = (entry for entry in find_all(element, "c:legendEntry") if flag(entry, "c:delete"))
        deleted = {number(attribute(entry, "c:idx")) for entry in struck}
        self._key = 2.2 * size if any(one.kind in STROKED for one in series) else 0.55 * size
        entries = [
            entry._replace(text=wrapped(entry.text, self._style, room.real - self._key - size))
            for index, entry in enumerate(entries)
            if index not in deleted
        ]
        listed_upwards = bool(grouping(first.plot)) != (first.kind == "bar") and not first.varies
        self._entries = entries[::-1] if listed_upwards and self.side.real else entries
        self._sizes = [extent(entry.text, self._style) + self._key + size * (1.1 + 0.3j) for entry in self._entries]
        self._cell = complex(max([1, *(s.real for s in self._sizes)]), max([1, *(s.imag for s in self._sizes)]))
        row = sum(size.real for size in self._sizes)
        self._in_one_row = row <= room.real and (bool(self.side.imag) or room.imag < 2 * self._cell.imag)
        self._columns = max(1, int(room.real / self._cell.real)) if self.side.imag else 1
        rows = -(-len(entries) // self._columns)
        grid = complex(self._columns * self._cell.real, rows * self._cell.imag)
        self.size = complex(row, self._cell.imag) if self._in_one_row else grid

    def draw(self, box: Box) -> None:
        """The entries are spread over `box`."""
        pen, size = self._pen, self._style["size"]
        pen.box(box, paint(self._element))
        across, down = (box[2] - box[0]) / (self.size.real or 1), (box[3] - box[1]) / (self.size.imag or 1)
        for index, (text, series, point) in enumerate(self._entries):
            row, column = (0, 0) if self._in_one_row else divmod(index, self._columns)
            x = sum(size.real for size in self._sizes[:index]) if self._in_one_row else column * self._cell.real
            at = complex(box[0] + x * across + 0.4 * size, box[1] + (row + 0.5) * self._cell.imag * down)
            if series.kind in STROKED:
                pen.line(at, at + self._key, series.paint())
                draw_marker(pen, series, None, at + self._key / 2)
            else:
                key = at.real, at.imag - 0.275 * size, at.real + self._key, at.imag + 0.275 * size
                pen.box(key, series.paint(point))
            pen.text(text, self._style, at + self._key + 0.3 * size + extent(text, self._style).real / 2)
