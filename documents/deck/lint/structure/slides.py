"""Faults of a slide's shapes, tables and animations."""

from collections.abc import Iterator
from functools import partial

from ...deck import Slide
from ...inherit import members
from ...rules import PRESETS
from ...xml import TRUE, A, Element, P, find, find_all, insert, local, new, number
from .fault import Fault, removal, renumber, repeats


def slide_faults(slide: Slide) -> Iterator[Fault]:
    root = slide.root
    if not slide.deck.package.related(slide.part, "slideLayout"):
        yield Fault("missing_part", f"{slide.part} has no layout")
    everyone = list(root.iter(P + "cNvPr"))
    for identity in repeats(_identities(slide.tree), lambda identity: identity.get("id")):
        mend = partial(renumber, identity, "id", everyone, 2)
        yield Fault("duplicate_id", f"two shapes have the id {identity.get('id')}", identity, mend, "medium")
    yield from _animation_faults(slide, {identity.get("id") for identity in everyone})
    for geometry in root.iter(A + "prstGeom"):
        yield from _geometry_faults(geometry)
    for body in root.iter(P + "txBody", A + "txBody"):
        if find(body, "a:p") is None:
            yield Fault("empty_text_body", "a text body has no paragraph", body, partial(insert, body, new("a:p")))
    for table in root.iter(A + "tbl"):
        yield from _table_faults(table)


def _identities(container: Element) -> Iterator[Element]:
    for shape in members(container):
        yield shape[0][0]
        if shape.tag == P + "grpSp":
            yield from _identities(shape)


def _animation_faults(slide: Slide, ids: set[str]) -> Iterator[Fault]:
    targets = (element for timing in slide.root.iter(P + "timing") for element in timing.iter() if element.get("spid"))
    for missing in dict.fromkeys(target.get("spid") for target in targets):
        if missing not in ids and missing.isdigit():
            message = f"an animation is aimed at shape {missing}, which is not on the slide"
            yield Fault("animation_target", message, mend=partial(_delete_again, slide, missing))


def _delete_again(slide: Slide, shape_id: str) -> None:
    """Put a stand-in for the shape back, for the editor to delete with all that refers to it."""
    from ...edit.timing import tidied

    slide.tree.append(stand_in := new("p:cNvPr", id=shape_id))
    with tidied(slide):
        slide.tree.remove(stand_in)


def _geometry_faults(geometry: Element) -> Iterator[Fault]:
    preset = geometry.get("prst")
    if preset not in PRESETS:
        yield Fault("invalid_value", f'"{preset}" is not a preset shape', geometry)
        return
    allowed = PRESETS[preset]
    for guide in find_all(geometry, "a:avLst/a:gd"):
        if guide.get("name") not in allowed:
            message = f"a {preset} has no adjust value {guide.get('name')}; it has {', '.join(allowed) or 'none'}"
            yield Fault("adjust_value", message, guide, removal(guide), "medium" if allowed else "high")


def _table_faults(table: Element) -> Iterator[Fault]:
    columns, rows = find_all(table, "a:tblGrid/a:gridCol"), find_all(table, "a:tr")
    grid = [find_all(row, "a:tc") for row in rows]
    if not columns or not rows:
        yield Fault("table_grid", "a table has no rows or no columns", table)
    for row, cells in zip(rows, grid, strict=True):
        if len(cells) != len(columns):
            mend = partial(_pad, row, len(columns) - len(cells)) if len(cells) < len(columns) else None
            yield Fault("table_grid", f"a row has {len(cells)} cells, in a table of {len(columns)} columns", row, mend)
    merged = set()
    for y, cells in enumerate(grid):
        for x, cell in enumerate(cells):
            down, across = (int(number(cell.get(name), 1)) for name in ("rowSpan", "gridSpan"))
            if y + down > len(rows) or x + across > max(len(cells), len(columns)):
                yield Fault("table_grid", "a merged cell reaches past the edge of its table", cell)
            elif (cell.get("hMerge") in TRUE or cell.get("vMerge") in TRUE) and (y, x) not in merged:
                yield Fault("table_grid", "a cell is marked as merged, but no cell spans it", cell, severity="medium")
            else:
                merged.update((y + down_by, x + across_by) for down_by in range(down) for across_by in range(across))
    for kind in ("rowId", "colId"):
        marks = list(table.iter("{*}" + kind))
        for mark in repeats(marks, lambda mark: mark.get("val")):
            message = f"a table has the {local(mark)} {mark.get('val')} twice"
            yield Fault("duplicate_id", message, mark, partial(renumber, mark, "val", marks), "medium")


def _pad(row: Element, count: int) -> None:
    for _ in range(count):
        cell = new("a:tc", new("a:txBody", new("a:bodyPr"), new("a:p")), new("a:tcPr"))
        row.insert(len(find_all(row, "a:tc")), cell)
