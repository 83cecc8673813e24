"""Writes a chart's data to its cache and to its workbook together."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

from ....base.errors import InputError
from ..charts import PAIRED, channel, epoch, format_code, is_dated, plot_type
from ..package import OFFICE_TYPE, Package
from ..xml import C, Element, attribute, drop, find, insert, new, put
from .schema import EditError
from .workbook import Area, Cell, Sheet, Workbook

Data = dict[str, list[Any]]  # of one series: "name", then "categories" or "x", "values" and "sizes"
Slots = dict[str, Area]  # where each of those is in the workbook
CHANNELS = ("name", "categories", "x", "values", "sizes")


class Layout(NamedTuple):
    sheet: Sheet
    slots: list[Slots]
    across: bool  # a series is a row, not a column


def open_workbook(package: Package, part: str, embed: bool, key: str | None = None) -> Workbook | None:
    """The chart's embedded workbook, or None if it is to get a new one."""
    link = package.relationships(part).get(key or attribute(package.xml(part), "c:externalData", "r:id"))
    if link is None or (not link.external and link.target not in package):
        return None
    problem = f"its data is linked to {link.target}"
    if not link.external:
        try:
            book = Workbook(Package(package.read(link.target), "the chart's workbook"))
            if book.part.endswith(".xml") and find(book.package.xml(book.part), "x:sheets") is not None:
                return book
            problem = "its workbook is not an .xlsx file"
        except InputError:
            problem = "its workbook is in an old format, or is damaged"
    if embed:
        return None
    raise EditError(f'{problem}, which is not edited here. Add "embed": true to give the chart a workbook of its own')


def save_workbook(package: Package, part: str, book: Workbook, fresh: bool) -> None:
    space = package.xml(part)
    key = attribute(space, "c:externalData", "r:id", "")
    if fresh:
        package.unrelate(part, key)
        target = package.add(
            "ppt/embeddings/Microsoft_Excel_Sheet.xlsx", OFFICE_TYPE + "spreadsheetml.sheet", book.to_bytes()
        )
        put(space, new("c:externalData", new("c:autoUpdate", val=0), r_id=package.relate(part, "package", target)))
    else:
        package.write(package.target(part, key) or "", book.to_bytes())


def slots_of(series: Element) -> Slots | None:
    """Where a series' data is, or None if it is not in plain rectangles."""
    formulas = {name: h.findtext(f"*/{C}f") for name in CHANNELS if (h := channel(series, name)) is not None}
    slots = {name: area for name, formula in formulas.items() if (area := Area.parse(formula))}
    return slots if "values" in slots and all(name in slots or not f for name, f in formulas.items()) else None


def write_data(book: Workbook, series: Sequence[Element], data: Sequence[Data], old: Sequence[Slots | None]) -> None:
    """The data stays where it is if it fits there. If it would overwrite other cells, it moves to a new sheet."""
    start = epoch(series[0].getroottree().getroot())
    dated = all(_dated(series[0], one.get("categories", ())) for one in data)
    if dated:
        data = [{**one, "categories": [_serial(day, start) for day in one["categories"]]} for one in data]
    known = [slots for slots in old if slots]
    before = {cell for slots in known for area in slots.values() for cell in area.cells()}
    layout = _in_place(book, data, known, before) if known and len(known) == len(old) else None
    if layout is None:
        layout, before = _on_new_sheet(book, data), set()
    sheet, values = layout.sheet, _cell_values(layout, data) or {}
    days = {cell for slots in layout.slots if dated for cell in slots["categories"].cells()}
    for cell in sorted(before - values.keys()):
        sheet.set(cell, None)
    for (row, column), value in sorted(values.items()):
        like = (row, column - 1) if layout.across else (row - 1, column)
        sheet.set((row, column), value, like=like if like in before else None, dated=(row, column) in days)
    if before:
        sheet.refit_tables(_bounds(sheet.name, before), _bounds(sheet.name, set(values)))
    for element, own, slots in zip(series, data, layout.slots, strict=True):
        for name, content in own.items():
            _write_cache(element, name, slots.get(name), content, dated and name == "categories")


def _dated(series: Element, categories: Sequence[Any]) -> bool:
    """Days stay days in a chart that had them. Elsewhere text stays text."""
    try:
        return is_dated(channel(series, "categories")) and bool([_serial(day, date.min) for day in categories])
    except (ValueError, TypeError):
        return False


def _serial(day: Any, start: date) -> float:
    return day if isinstance(day, int | float) else (date.fromisoformat(day) - start).days


def _bounds(sheet: str, cells: set[Cell]) -> Area:
    rows, columns = zip(*cells, strict=True)
    return Area(sheet, min(rows), min(columns), max(rows), max(columns))


def _depth(values: Sequence[Any]) -> int:
    return max((len(value) for value in values if isinstance(value, list)), default=1)


def _in_place(book: Workbook, data: Sequence[Data], old: list[Slots], before: set[Cell]) -> Layout | None:
    first, names = old[0]["values"], {area.sheet for slots in old for area in slots.values()}
    if len(names) > 1 or (sheet := book.sheet(first.sheet)) is None:
        return None
    label = old[0].get("name")
    across = first.right > first.left or (first.bottom == first.top and label is not None and label.top == first.top)
    bounds, slots = _bounds("", before), []
    edge = bounds.bottom if across else bounds.right
    for index, own in enumerate(data):
        areas = dict(old[min(index, len(old) - 1)])
        if index >= len(old):  # a new series goes beside the last
            shared = ("categories", "x") if own.get("x") == data[index - 1].get("x") else ("categories",)
            areas = dict(slots[-1])
            moving = [name for name in areas if name not in shared]
            step = edge + 1 - min(areas[name][1 if across else 2] for name in moving)
            for name in moving:
                _, top, left, bottom, right = areas[name]
                shift = (top + step, left, bottom + step, right) if across else (top, left + step, bottom, right + step)
                areas[name] = Area(first.sheet, *shift)
            edge = max(areas[name][3 if across else 4] for name in moving)
        if not own.keys() - {"name"} <= areas.keys():
            return None
        for name, area in list(areas.items()):
            if name not in own:
                del areas[name]
            elif name != "name":
                if (area.bottom - area.top if across else area.right - area.left) + 1 != _depth(own[name]):
                    return None
                last = max(1, len(own[name])) - 1
                areas[name] = area._replace(right=area.left + last) if across else area._replace(bottom=area.top + last)
            elif area[1:3] != area[3:] and " ".join(str(v) for v in map(sheet.get, area.cells()) if v) != own[name][0]:
                return None
        slots.append(areas)
    layout = Layout(sheet, slots, across)
    values = _cell_values(layout, data)
    if values is None or not all(cell in before or sheet.is_free(cell) for cell in values):
        return None
    changed = [cell for cell in before if sheet.get(cell) != values.get(cell)]
    return None if any(map(sheet.anchors_formulas, changed)) else layout


def _on_new_sheet(book: Workbook, data: Sequence[Data]) -> Layout:
    sheet = book.add_sheet("Sheet1" if book.sheet("Sheet1") is None else "Data")
    slots: list[Slots] = []
    column = 1
    for index, own in enumerate(data):
        areas = {}
        for name in (name for name in CHANNELS[1:] if name in own):
            if name in ("categories", "x") and index and own[name] == data[index - 1].get(name):
                areas[name] = slots[-1][name]
            else:
                areas[name] = Area(sheet.name, 2, column, 1 + max(1, len(own[name])), column + _depth(own[name]) - 1)
                column = areas[name].right + 1
        slots.append({"name": areas["values"]._replace(top=1, bottom=1), **areas})
    return Layout(sheet, slots, False)


def _cell_values(layout: Layout, data: Sequence[Data]) -> dict[Cell, Any] | None:
    """What each cell will hold, or None if two series want different things of one cell."""
    values: dict[Cell, Any] = {}
    for own, slots in zip(data, layout.slots, strict=True):
        for name, area in slots.items():
            cells = sorted(area.cells(), key=lambda cell: cell[::-1] if layout.across else cell)
            content = [level for value in own[name] for level in (value if isinstance(value, list) else [value])]
            if name == "name" and len(cells) > 1:
                content = [layout.sheet.get(cell) for cell in cells]
            for cell, value in zip(cells, content, strict=False):
                value = None if value == "" else value
                if (
                    isinstance(value, str)
                    and isinstance(now := layout.sheet.get(cell), float)
                    and f"{now:.15g}" == value
                ):
                    value = now  # a heading such as 2024 is cached as text
                if values.setdefault(cell, value) != value:
                    return None
    return values


def _write_cache(series: Element, name: str, area: Area | None, values: list[Any], dated: bool) -> None:
    """A gap has no point. The number format stays."""
    old = channel(series, name)
    paired = plot_type(series.getparent()) in PAIRED
    tag = {
        "name": "tx",
        "categories": "cat",
        "x": "xVal",
        "values": "yVal" if paired else "val",
        "sizes": "bubbleSize",
    }[name]
    numeric = name != "name" and not any(isinstance(value, str | list) for value in values)
    code = "" if is_dated(old) and name == "categories" and not dated else format_code(old)

    def points(items: Sequence[Any]) -> list[Element]:
        return [new("c:pt", new("c:v", str(item)), idx=n) for n, item in enumerate(items) if item not in (None, "")]

    count = new("c:ptCount", val=len(values))
    if area is None:
        source = new("c:v", values[0])
    elif any(isinstance(value, list) for value in values):
        levels = (new("c:lvl", *points(level)) for level in reversed(list(zip(*values, strict=True))))
        source = new("c:multiLvlStrRef", new("c:f", str(area)), new("c:multiLvlStrCache", count, *levels))
    elif numeric:
        cache = new("c:numCache", new("c:formatCode", code or "General"), count, *points(values))
        source = new("c:numRef", new("c:f", str(area)), cache)
    else:
        source = new("c:strRef", new("c:f", str(area)), new("c:strCache", count, *points(values)))
    drop(series, "val yVal" if name == "values" else tag)
    insert(series, new(f"c:{tag}", source))
