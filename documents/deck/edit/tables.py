"""Operations on tables."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Annotated, Any

from ..deck import Deck, Slide
from ..package import OFFICE_TYPE
from ..table_style import DEFAULT_STYLE, medium_style
from ..xml import Element, assign, drop, ensure, find, find_all, new, number, root, serialize
from . import splice
from .batch import Batch, find_shape
from .grid import COLUMNS, MAX_CELLS, ROWS, Grid, Merge, cell_text, is_covered, new_cell
from .schema import EditError, Note, field
from .specs import STYLE_KEYS, Id, Ints, Value
from .timing import tidied
from .values import Spec, chosen, emu

Place = Annotated[int | None, Note("the number that the first will have; default: last")]


def new_table(deck: Deck, rows: int, columns: int, width: float, height: float) -> Element:
    if not rows or not columns or rows * columns > MAX_CELLS:
        raise EditError(f"a table needs 1 to {MAX_CELLS:,} cells", "rows")
    add_table_style(deck, medium_style(DEFAULT_STYLE))
    return new(
        "a:tbl",
        new("a:tblPr", new("a:tableStyleId", DEFAULT_STYLE), firstRow=1, bandRow=1),
        new("a:tblGrid", *(new("a:gridCol", w=round(width / columns)) for _ in range(columns))),
        *(new("a:tr", *(new_cell() for _ in range(columns)), h=round(height / rows)) for _ in range(rows)),
    )


def add_table_style(deck: Deck, style: Element) -> None:
    """Spell a style out in the deck, for the viewers that do not know it by its id."""
    if not (part := deck.package.related(deck.part, "tableStyles")):
        empty = serialize(root("a:tblStyleLst", "a", **{"def": DEFAULT_STYLE}))
        part = deck.package.add("ppt/tableStyles.xml", OFFICE_TYPE + "presentationml.tableStyles+xml", empty)
        deck.package.relate(deck.part, "tableStyles", part)
    styles = deck.package.xml(part)
    if all(known.get("styleId") != style.get("styleId") for known in styles):
        styles.append(deepcopy(style))


def edit_table(slide: Slide, frame: Element, spec: Spec) -> None:
    grid = Grid(slide, frame)
    if "rows" in spec:
        with field("rows"):
            rows = spec["rows"]
            if len({len(row) for row in rows}) != 1 or not rows[0]:
                raise EditError("give every row, each with one value for each column. To change a few, use cells")
            for axis, count in ((ROWS, len(rows)), (COLUMNS, len(rows[0]))):
                if count > (present := len(grid.lines(axis))):
                    grid.insert(axis, present, count - present)
                elif count < present:
                    name = ("rows", "columns")[axis]
                    raise EditError(
                        f"the table has {present} {name}, not {count}. To change a few cells use cells;"
                        f" to remove some, use delete_{name} first"
                    )
            grid.fill(rows)
    for axis, key in ((ROWS, "heights"), (COLUMNS, "widths")):
        if key in spec:
            if len(spec[key]) != len(lines := grid.lines(axis)):
                raise EditError(f"give {len(lines)} numbers", key)
            for line, size in zip(lines, spec[key], strict=True):
                if abs(emu(size, key, low=0) - number(line.get("hw"[axis]))) > emu(0.05):
                    line.set("hw"[axis], str(emu(size)))
            grid.refit()
    for key, switch in (("header", "firstRow"), ("banded", "bandRow")):
        if key in spec:
            assign(ensure(grid.table, "a:tblPr"), **{switch: spec[key] or None})
    if "merged" in spec:
        grid.set_merges([])
        for block in spec["merged"]:
            with field("merged"):
                _merge(grid, [block[0], block[2]], [block[1], block[3]])
    if whole := {key: spec[key] for key in (*STYLE_KEYS, "fill", "anchor", "insets") if key in spec}:
        _write_block(grid, whole)
    for index, block in enumerate(spec.get("cells", ())):
        with field(f"cells[{index}]"):
            _write_block(grid, block)


def insert_rows(batch: Batch, *, slide: int, id: Id, at: Place = None, rows: list[list[Value]] | int = 1) -> None:
    _insert(_grid(batch, slide, id), ROWS, at, rows, "rows")


def insert_columns(batch: Batch, *, slide: int, id: Id, at: Place = None, columns: list[list[Value]] | int = 1) -> None:
    _insert(_grid(batch, slide, id), COLUMNS, at, columns, "columns")


def delete_rows(batch: Batch, *, slide: int, id: Id, rows: Ints) -> None:
    grid = _grid(batch, slide, id)
    with tidied(grid.slide):
        grid.delete(ROWS, chosen(rows, len(grid.lines(ROWS)), "rows"))


def delete_columns(batch: Batch, *, slide: int, id: Id, columns: Ints) -> None:
    grid = _grid(batch, slide, id)
    with tidied(grid.slide):
        grid.delete(COLUMNS, chosen(columns, len(grid.lines(COLUMNS)), "columns"))


def merge_cells(batch: Batch, *, slide: int, id: Id, row: Ints, col: Ints) -> None:
    """row and col are one number or [first,last]"""
    _merge(_grid(batch, slide, id), row, col)


def split_cells(batch: Batch, *, slide: int, id: Id, row: int, col: int) -> None:
    grid = _grid(batch, slide, id)
    (y,), (x,) = chosen(row, len(grid.lines(ROWS)), "row"), chosen(col, len(grid.lines(COLUMNS)), "col")
    merges = grid.merges()
    kept = [merge for merge in merges if not _overlap(merge, [y, x, y, x])]
    if kept == merges:
        listing = "; ".join(f"row {merge[0] + 1}, col {merge[1] + 1}" for merge in merges) or "none"
        raise EditError(f"that cell is not merged. Merged cells: {listing}", "row")
    grid.set_merges(kept)


def _grid(batch: Batch, number: int, key: int | str) -> Grid:
    slide = batch.slide(number)
    shape = find_shape(slide, key)
    if not shape.table:
        tables = ", ".join(str(other.id) for other in slide.shapes() if other.table) or "none"
        raise EditError(f"shape {shape.id} is not a table. Tables on this slide: {tables}", "id")
    return Grid(slide, shape.element)


def _insert(grid: Grid, axis: int, at: int | None, values: Sequence[Sequence[Any]] | int, name: str) -> None:
    present, across = len(grid.lines(axis)), len(grid.lines(1 - axis))
    (index,) = chosen(present + 1 if at is None else at, present + 1, "at")
    lines = [] if isinstance(values, int) else values
    with field(name):
        count = values if isinstance(values, int) else len(values)
        if count < 1 or any(len(line) != across for line in lines):
            raise EditError(f"give how many, or a list of {name} with {across} values in each")
        grid.insert(axis, index, count)
        grid.fill(list(zip(*lines, strict=True)) if axis else lines, *((0, index) if axis else (index, 0)))


def _write_block(grid: Grid, block: Spec) -> None:
    cells = grid.cells()
    rows = chosen(block["row"], len(cells), "row") if "row" in block else range(len(cells))
    count = len(grid.lines(COLUMNS))
    columns = chosen(block["col"], count, "col") if "col" in block else range(count)
    for y in rows:
        for x in columns:
            skip_text = is_covered(cells[y][x]) and len(rows) * len(columns) > 1
            grid.write(y, x, cells[y][x], {k: v for k, v in block.items() if k != "text" or not skip_text})


def _merge(grid: Grid, row: int | Sequence[int], col: int | Sequence[int]) -> None:
    """As in PowerPoint, the merged cell holds the text of all."""
    ys, xs = chosen(row, len(grid.lines(ROWS)), "row"), chosen(col, len(grid.lines(COLUMNS)), "col")
    if not ys or not xs or len(ys) * len(xs) < 2:
        raise EditError("give [first, last] for row or col, so that there are two cells or more", "row")
    block, kept = [min(ys), min(xs), max(ys), max(xs)], []
    for merge in grid.merges():
        if not _overlap(merge, block):
            kept.append(merge)
        elif merge[0] < block[0] or merge[1] < block[1] or merge[2] > block[2] or merge[3] > block[3]:
            raise EditError(
                f"that cuts through the merged cell at row {merge[0] + 1}, col {merge[1] + 1}. Split it first"
            )
    first, *others = (cell for row in grid.cells()[block[0] : block[2] + 1] for cell in row[block[1] : block[3] + 1])
    for cell in others:
        if cell_text(cell).strip() and not is_covered(cell):
            body, paragraphs = ensure(first, "a:txBody"), find_all(cell, "a:txBody/a:p")
            ensure(body, "a:bodyPr")
            drop(body, "" if cell_text(first).strip() else "p")
            find(cell, "a:txBody").append(splice.blank_like(paragraphs[0]))
            body.extend(paragraphs)
    grid.set_merges([*kept, block])


def _overlap(first: Merge, second: Merge) -> bool:
    return all(first[axis] <= second[axis + 2] and second[axis] <= first[axis + 2] for axis in (ROWS, COLUMNS))
