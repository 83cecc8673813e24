"""A table's grid. Every row always has one cell for each column of the grid."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from ..deck import Slide
from ..geometry import transform_of
from ..typography import ANCHORS
from ..xml import TRUE, A, Element, assign, drop, ensure, find, find_all, insert, new, number, put, remove
from . import splice
from .schema import EditError, field
from .text import code_for, edit_text, new_body
from .values import Spec, emu, paint, set_fill

MAX_CELLS = 10_000
ROWS, COLUMNS = 0, 1
Merge = list[int]  # top, left, bottom, right, from 0


class Grid:
    """A table's XML. Rows and columns are handled alike, by `axis`."""

    def __init__(self, slide: Slide, frame: Element) -> None:
        self.slide, self.frame, self.table = slide, frame, find(frame, "a:graphic/a:graphicData/a:tbl")
        if not self.lines(ROWS) or not self.lines(COLUMNS):
            raise EditError("this table is damaged: it has no rows or no columns. Delete it and add another")
        for row in self.lines(ROWS):
            for _ in range(len(self.lines(COLUMNS)) - len(find_all(row, "a:tc"))):
                insert(row, new_cell())

    def lines(self, axis: int) -> list[Element]:
        return find_all(self.table, "a:tblGrid/a:gridCol" if axis else "a:tr")

    def cells(self) -> list[list[Element]]:
        return [find_all(row, "a:tc") for row in self.lines(ROWS)]

    def merges(self) -> list[Merge]:
        found, cells = [], self.cells()
        for y, row in enumerate(cells):
            for x, cell in enumerate(row):
                down, across = (max(1, int(number(cell.get(name), 1))) for name in ("rowSpan", "gridSpan"))
                if down * across > 1 and not is_covered(cell):
                    found.append([y, x, min(y + down, len(cells)) - 1, min(x + across, len(row)) - 1])
        return found

    def set_merges(self, merges: Sequence[Merge]) -> None:
        wanted = {}
        for top, left, bottom, right in merges:
            for y in range(top, bottom + 1):
                for x in range(left, right + 1):
                    down, across = (
                        bottom - top + 1 if y == top < bottom else None,
                        right - left + 1 if x == left < right else None,
                    )
                    wanted[y, x] = down, across, x > left or None, y > top or None
        for y, row in enumerate(self.cells()):
            for x, cell in enumerate(row):
                down, across, follows, under = wanted.get((y, x), (None,) * 4)
                assign(cell, rowSpan=down, gridSpan=across, hMerge=follows, vMerge=under)

    def insert(self, axis: int, at: int, count: int) -> None:
        """New lines look like their neighbour, but never like the heading or the totals if there is another."""
        lines, cells, merges = self.lines(axis), self.cells(), self.merges()
        if (len(lines) + count) * len(self.lines(1 - axis)) > MAX_CELLS:
            raise EditError(f"a table may have {MAX_CELLS:,} cells at most")
        model = 0 if at == 0 else min(max(at - 1, 1), len(lines) - 1)
        width = sum(number(column.get("w")) for column in self.lines(COLUMNS))
        for _ in range(count):
            line = new("a:gridCol", w=lines[model].get("w")) if axis else new("a:tr", h=lines[model].get("h"))
            self._identify(axis, line, lines[model])
            _put_at(self.lines(axis), at, line)
            if axis:
                for old, row in zip(cells, self.cells(), strict=True):
                    _put_at(row, at, _blank(old[model]))
            else:
                line[:0] = [_blank(cell) for cell in cells[model]]
        for merge in merges:
            for edge in (axis, axis + 2):
                merge[edge] += count * (merge[edge] >= at)
        self.set_merges(merges)
        if axis and (grown := sum(number(column.get("w")) for column in self.lines(COLUMNS))):
            for column in self.lines(COLUMNS):
                assign(column, w=round(number(column.get("w")) * width / grown))
        self.refit()

    def delete(self, axis: int, indexes: Sequence[int]) -> None:
        if len(indexes) == len(self.lines(axis)):
            raise EditError('that would leave nothing. Use {"op": "delete"} for the whole table')
        for index in sorted(indexes, reverse=True):
            cells, merges = self.cells(), self.merges()
            for merge in merges:
                if merge[axis] == index < merge[axis + 2]:  # the text of a merged cell outlives its first line
                    heir = cells[merge[0] + 1 - axis][merge[1] + axis]
                    heir[:] = list(cells[merge[0]][merge[1]])
                merge[axis] -= merge[axis] > index
                merge[axis + 2] -= merge[axis + 2] >= index
            remove([self.lines(axis)[index], *(row[index] for row in cells if axis)])
            self.set_merges([merge for merge in merges if merge[axis] <= merge[axis + 2]])
        self.refit()

    def write(self, y: int, x: int, cell: Element, spec: Spec) -> None:
        """Apply text and style to one cell."""
        if find(cell, "a:txBody") is None:
            insert(cell, new_body("a:txBody"))
        body = find(cell, "a:txBody")
        if isinstance(text := spec.get("text"), int | float):
            spec = {**spec, "text": f"{text:.15g}"}
        if is_covered(cell) and spec.get("text") and spec["text"] != cell_text(cell):
            raise EditError(
                f"row {y + 1}, column {x + 1} is hidden by a merged cell. Write to its first cell, or split it"
            )
        edit_text(self.slide, body, spec)
        if "fill" in spec:
            set_fill(ensure(cell, "a:tcPr"), spec["fill"], "fill")
        if "anchor" in spec:
            assign(ensure(cell, "a:tcPr"), anchor=code_for(spec["anchor"], ANCHORS))
        for side, size in zip("LTRB", spec.get("insets", ()), strict=False):
            assign(ensure(cell, "a:tcPr"), **{f"mar{side}": emu(size, "insets", low=0)})
        for side in "LRTB" if "border" in spec or "border_width" in spec else ():
            width = emu(spec.get("border_width", 1), "border_width", low=0, high=1584)
            with field("border"):
                put(ensure(cell, "a:tcPr"), new(f"a:ln{side}", paint(spec.get("border", "tx1")), w=width))

    def fill(self, rows: Sequence[Sequence[Any]], top: int = 0, left: int = 0) -> None:
        """Write a block of values. None leaves a cell as it is."""
        cells = self.cells()
        for y, row in enumerate(rows, top):
            for x, value in enumerate(row, left):
                if value is not None and value != cell_text(cells[y][x]):
                    self.write(y, x, cells[y][x], {"text": value})

    def refit(self) -> None:
        height, width = (sum(round(number(line.get("hw"[axis]))) for line in self.lines(axis)) for axis in (0, 1))
        if (transform := transform_of(self.frame)) is not None:
            assign(ensure(transform, "a:ext"), cx=width, cy=height)

    def _identify(self, axis: int, line: Element, model: Element) -> None:
        """Where PowerPoint has given rows and columns ids, a new one gets its own."""
        tag = "{*}colId" if axis else "{*}rowId"
        if (extensions := find(model, "a:extLst")) is not None:
            used = {int(number(mark.get("val"))) for mark in self.table.iter(tag)}
            line.append(deepcopy(extensions))
            for mark in line.iter(tag):
                mark.set("val", str(min(set(range(10000, 10001 + len(used))) - used)))


def is_covered(cell: Element) -> bool:
    return cell.get("hMerge") in TRUE or cell.get("vMerge") in TRUE


def cell_text(cell: Element) -> str:
    return "\n".join(map(splice.text_of, cell.iter(A + "p")))


def new_cell() -> Element:
    return new("a:tc", new_body("a:txBody"), new("a:tcPr"))


def _blank(model: Element) -> Element:
    cell = deepcopy(model)
    cell.attrib.clear()
    drop(cell, "extLst")
    if paragraphs := find_all(cell, "a:txBody/a:p"):
        paragraphs[0].addprevious(splice.blank_like(paragraphs[0]))
        remove(paragraphs)
    return cell


def _put_at(siblings: list[Element], index: int, element: Element) -> None:
    if index:
        siblings[index - 1].addnext(element)
    else:
        siblings[0].addprevious(element)
