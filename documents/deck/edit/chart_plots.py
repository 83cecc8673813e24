"""A chart's structure: which plot and which axes each series belongs to."""

from collections.abc import Sequence
from copy import deepcopy

from ..charts import PAIRED, ROUND, STACKINGS, STROKED, axes_of, axis_number, plot_area, plot_type, plots, shows_shares
from ..rules import label_positions
from ..xml import (
    AXES,
    FILLS,
    C,
    Element,
    assign,
    attribute,
    drop,
    ensure,
    find,
    find_all,
    insert,
    local,
    new,
    number,
    put,
    remove,
    root,
)
from .schema import EditError, not_allowed
from .values import paint

TYPES = ("column", "bar", "line", "area", "pie", "doughnut", "scatter", "bubble", "radar")
_STACKABLE = ("column", "bar", "line", "area")
_MIXABLE = ("area", "column", "line")  # in the order in which they are drawn
_KEPT = {
    "column": "invertIfNegative trendline errBars cat val",
    "bar": "invertIfNegative trendline errBars cat val",
    "line": "marker trendline cat val smooth",
    "area": "trendline cat val",
    "pie": "explosion cat val",
    "doughnut": "explosion cat val",
    "radar": "marker cat val",
    "scatter": "marker trendline xVal yVal smooth",
    "bubble": "trendline xVal yVal bubbleSize",
}
Role = tuple[str, int]  # a type of plot, and 1 or 2 for its axes


def switch(tag: str, value: object) -> Element:
    return new(f"c:{tag}", val=value)


def new_space() -> Element:
    chart = new(
        "c:chart",
        switch("autoTitleDeleted", 1),
        new("c:plotArea", new("c:layout")),
        switch("plotVisOnly", 1),
        switch("dispBlanksAs", "gap"),
    )
    clear = new("c:spPr", new("a:noFill"), new("a:ln", new("a:noFill")))
    return root("c:chartSpace", "c a r", switch("date1904", 0), switch("roundedCorners", 0), chart, clear)


def role_of(series: Element) -> Role:
    return plot_type(series.getparent()), axis_number(series.getparent())


def accent(index: int) -> Element:
    """The theme's colours in turn, then darker and lighter."""
    fill = paint(f"accent{index % 6 + 1}")
    if lap := index // 6 % 3:
        fill[0].extend([new("a:lumMod", val=60000), *([new("a:lumOff", val=40000)] if lap == 2 else [])])
    return fill


def color_series(series: Element, kind: str, fill: Element) -> None:
    properties = ensure(series, "c:spPr")
    if kind not in STROKED:
        put(properties, fill, FILLS)
        return
    if kind != "scatter" or find(properties, "a:ln/a:noFill") is None:
        put(ensure(properties, "a:ln"), deepcopy(fill), FILLS)
    if attribute(series, "c:marker/c:symbol") != "none":
        put(ensure(series, "c:marker"), new("c:spPr", fill, new("a:ln", deepcopy(fill))))


def new_series(model: Element, kind: str, index: int) -> Element:
    """A series that looks like `model`, but for its colour; with no model, a plain one."""
    series = new("c:ser") if model is None else deepcopy(model)
    put(series, switch("idx", index))
    drop(series, "trendline errBars" + ("" if kind in ROUND else " dPt") + ("" if shows_shares(series) else " extLst"))
    remove(mark.getparent() for mark in series.iter("{*}uniqueId"))
    drop(find(series, "c:dLbls"), "dLbl")
    if model is None:
        _convert(series, kind, accent(index))
    elif kind not in ROUND:
        color_series(series, kind, accent(index))
    return series


def arrange(space: Element, series: Sequence[Element], roles: Sequence[Role], stacking: str | None) -> None:
    """Put each series in a plot of its role, making and dropping plots and axes as needed."""
    area = plot_area(space)
    existing = {plot: (plot_type(plot), axis_number(plot)) for plot in plots(space)}
    axes = {role[1]: (role[0], axes_of(plot)) for plot, role in existing.items()}
    stacking = stacking or next(filter(None, (STACKINGS.get(attribute(p, "c:grouping")) for p in existing)), None)
    if not set(roles) <= set(existing.values()):
        _check_mix(roles)
    homes = {role: plot for plot, role in reversed(existing.items())}
    for role in sorted(set(roles) - homes.keys(), key=lambda role: (role[1], role[0])):
        kind, number_ = role
        if number_ not in axes or _family(axes[number_][0]) != _family(kind) or len(axes[number_][1]) != 2:
            axes[number_] = kind, [] if kind in ROUND else _new_axes(area, kind, number_)
        _orient(axes[number_][1], kind, number_)
        homes[role] = _new_plot(area, kind, axes[number_][1])
        if number_ == 1 and kind in _STACKABLE and (kind != "line" or len(set(roles)) == 1):
            _stack(homes[role], stacking or "none")
    placed = []
    for order, (one, role) in enumerate(zip(series, roles, strict=True)):
        parent = one.getparent()
        if parent is not None and existing[parent][0] != role[0]:
            own = [*find_all(one, "c:spPr/a:solidFill"), *find_all(one, "c:spPr/a:ln/a:solidFill")]
            keeps_color = own and existing[parent][0] not in ROUND
            _convert(one, role[0], own[0] if keeps_color else accent(int(number(attribute(one, "c:idx")))))
        placed.append((parent if existing.get(parent) == role else homes[role], one))
        put(one, switch("order", order))
    remove(one for plot in plots(space) for one in find_all(plot, "c:ser"))
    for plot, one in placed:
        insert(plot, one)
    remove(plot for plot in plots(space) if find(plot, "c:ser") is None)
    used = [axis for plot in plots(space) for axis in axes_of(plot)]
    remove(axis for axis in area if local(axis) in AXES.split() and axis not in used)
    is_flat = not any("3D" in plot.tag or "surface" in plot.tag for plot in plots(space))
    if is_flat and any(plot.getparent() is None for plot in existing):
        drop(area.getparent(), "view3D floor sideWall backWall")
    drop_misplaced_labels(space)


def set_stacking(space: Element, stacking: str) -> None:
    """In a combination it is the columns or areas that stack, and not the line."""
    able = [plot for plot in plots(space) if plot_type(plot) in _STACKABLE]
    if not able and stacking != "none":
        raise EditError(f"only these types stack: {', '.join(_STACKABLE)}", "stacking")
    for plot in [plot for plot in able if plot_type(plot) != "line"] or able:
        _stack(plot, stacking)
    drop_misplaced_labels(space)


def drop_misplaced_labels(space: Element) -> None:
    """A position that suited the old plot would make PowerPoint refuse the new one."""
    for plot in plots(space):
        remove(position for position in plot.iter(C + "dLblPos") if position.get("val") not in label_positions(plot))


def _family(kind: str) -> str:
    return "round" if kind in ROUND else "paired" if kind in PAIRED else "radar" if kind == "radar" else "flat"


def _check_mix(roles: Sequence[Role]) -> None:
    kinds = {kind for kind, _ in roles}
    for kind in sorted(kinds - set(TYPES)):
        raise not_allowed(kind, TYPES, "type")
    if len(kinds) > 1 and not kinds <= set(_MIXABLE):
        raise EditError(f"only these types can share a chart: {', '.join(_MIXABLE)}", "series")
    if all(axis == 2 for _, axis in roles):
        raise EditError("keep at least one series on axis 1", "series")
    if kinds & set(ROUND) and any(axis == 2 for _, axis in roles):
        raise EditError("a pie or doughnut has no axes", "series")


def _stack(plot: Element, stacking: str) -> None:
    barred, was = plot_type(plot) in ("column", "bar"), attribute(plot, "c:grouping")
    grouping = {"stacked": "stacked", "percent": "percentStacked"}.get(stacking, "clustered" if barred else "standard")
    if grouping == was:
        return
    put(plot, switch("grouping", grouping))
    if local(plot) == "barChart":
        put(plot, switch("overlap", 0 if stacking == "none" else 100))
    if "percentStacked" in (was, grouping):  # the scale changes, so the old limits and format mean nothing
        for axis in axes_of(plot)[1:2]:
            drop(axis, "majorUnit minorUnit")
            drop(find(axis, "c:scaling"), "min max")
            code = "0%" if stacking == "percent" else "General"
            put(axis, new("c:numFmt", formatCode=code, sourceLinked=stacking != "percent"))


def _convert(series: Element, kind: str, fill: Element) -> None:
    if kind not in _KEPT:
        raise not_allowed(kind, TYPES, "type")
    kept = f"idx order tx dLbls {_KEPT[kind]}".split() + ["extLst"] * shows_shares(series)
    remove(child for child in series if local(child) not in kept)
    if kind in ("column", "bar", "bubble"):
        put(series, switch("invertIfNegative", 0))
    if kind in STROKED:
        put(series, new("c:spPr", new("a:ln", new("a:noFill") if kind == "scatter" else None, w=28575, cap="rnd")))
        symbol, size = "none" if kind == "radar" else "circle", 7 if kind == "scatter" else 5
        put(series, new("c:marker", switch("symbol", symbol), switch("size", size)))
    if kind in ("line", "scatter"):
        put(series, switch("smooth", 0))
    if kind not in ROUND:
        color_series(series, kind, fill)


def _new_plot(area: Element, kind: str, axes: list[Element]) -> Element:
    settings = {
        "column": {"barDir": "col", "grouping": "clustered", "gapWidth": 70},
        "bar": {"barDir": "bar", "grouping": "clustered", "gapWidth": 60},
        "line": {"grouping": "standard", "marker": 1},
        "area": {"grouping": "standard"},
        "pie": {"firstSliceAng": 0},
        "doughnut": {"firstSliceAng": 0, "holeSize": 55},
        "scatter": {"scatterStyle": "lineMarker"},
        "bubble": {"bubbleScale": 100},
        "radar": {"radarStyle": "marker"},
    }[kind]
    plot = new(f"c:{'bar' if kind == 'column' else kind}Chart", switch("varyColors", kind in ROUND))
    for tag, value in settings.items():
        insert(plot, switch(tag, value))
    plot.extend(switch("axId", attribute(axis, "c:axId")) for axis in axes)
    return insert(area, plot)


def faint_line() -> Element:
    tone = new("a:schemeClr", new("a:alpha", val=20000), val="tx1")
    return new("c:spPr", new("a:ln", new("a:solidFill", tone), w=9525))


def _new_axes(area: Element, kind: str, which: int) -> list[Element]:
    used = {int(number(key.get("val"))) for key in area.iter(C + "axId")}
    first, second = sorted(set(range(500, 502 + len(used))) - used)[:2]

    def axis(tag: str, own: int, other: int, upright: bool) -> Element:
        return new(
            tag,
            switch("axId", own),
            new("c:scaling", switch("orientation", "maxMin" if kind == "bar" and not upright else "minMax")),
            switch("delete", which == 2 and not upright),
            new("c:majorGridlines", faint_line()) if upright and which == 1 else None,
            new("c:numFmt", formatCode="General", sourceLinked=1),
            switch("majorTickMark", "none"),
            switch("minorTickMark", "none"),
            switch("tickLblPos", "nextTo" if upright else "low"),
            new("c:spPr", new("a:ln", new("a:noFill"))) if upright else faint_line(),
            switch("crossAx", other),
            switch("crosses", "max" if upright and (which == 2) != (kind == "bar") else "autoZero"),
            switch("crossBetween", "midCat" if kind in PAIRED else "between") if tag == "c:valAx" else None,
        )

    axes = [
        axis("c:valAx" if kind in PAIRED else "c:catAx", first, second, False),
        axis("c:valAx", second, first, True),
    ]
    present = [child for child in area if local(child) in AXES.split()]
    at = area.index(present[0]) if present and which == 1 else area.index(present[-1]) + 1 if present else None
    at = len([child for child in area if local(child) not in ("dTable", "spPr", "extLst")]) if at is None else at
    area[at:at] = axes
    return axes


def _orient(axes: list[Element], kind: str, which: int) -> None:
    sides = ("lb", "lt") if kind == "bar" else ("bl", "br")
    for axis, side in zip(axes, sides[which - 1], strict=False):
        if (was := attribute(axis, "c:axPos")) and (was in "lr") != (side in "lr"):
            for body in axis.iterfind(f"{C}title//{{*}}bodyPr"):
                assign(body, rot=-5400000 if side in "lr" else 0)
        assign(ensure(axis, "c:axPos"), val=side)
