"""Waterfalls, funnels, treemaps and the other charts of Office 2016. Their values can change, point for point."""

from collections.abc import Sequence

from ..package import Package
from ..xml import Element, attribute, drop, find, find_all, new, qualified
from .chart_data import open_workbook
from .schema import EditError
from .values import Spec
from .workbook import Area, Workbook

_LIMIT = "in a waterfall or another chart of Office 2016, only the values of its series can be changed"


def edit_extended(package: Package, part: str, spec: Spec, changes: Sequence[tuple[int | None, Spec, str]]) -> None:
    """`changes` holds, for each series: the one that it was, what differs, and the field that says so."""
    space = package.xml(part)
    series = list(space.iter(qualified("cx:series")))
    if spec.keys() - {"series", "edit_series"} or [index for index, _, _ in changes] != list(range(len(series))):
        raise EditError(_LIMIT)
    data = {entry.get("id"): entry for entry in find_all(space, "cx:chartData/cx:data")}
    key = attribute(space, "cx:chartData/cx:externalData", "r:id")
    if not (target := package.target(part, key)):
        raise EditError("this chart's workbook is linked or missing, so its data is not edited here")
    book = open_workbook(package, part, False, key)
    for element, (_, own, name) in zip(series, changes, strict=True):
        if own.keys() - {"values"}:
            raise EditError(_LIMIT, name)
        if own and book:
            _set_values(book, find(data.get(attribute(element, "cx:dataId")), "cx:numDim"), own["values"], name)
    if book:
        package.write(target, book.to_bytes())


def _set_values(book: Workbook, dimension: Element, values: Sequence[float | None], name: str) -> None:
    formula, level = find(dimension, "cx:f"), find(dimension, "cx:lvl")
    area = None if formula is None else Area.parse(formula.text)
    if (
        level is None
        or not area
        or not (sheet := book.sheet(area.sheet))
        or any(map(sheet.anchors_formulas, area.cells()))
    ):
        raise EditError("its values are not in plain cells of the workbook, so they are not edited here", name)
    if len(cells := list(area.cells())) != len(values):
        raise EditError(f"give {len(cells)} values: this kind of chart keeps its number of points", name, "values")
    for cell, value in zip(cells, values, strict=True):
        sheet.set(cell, value)
    drop(level, "pt")
    level.extend(new("cx:pt", str(value), idx=index) for index, value in enumerate(values) if value is not None)
