"""The look of a chart: its title, legend, axes and series."""

from typing import Any

from ..charts import LEGENDS, STROKED, all_series, cached, channel, named_axes, plot_type, plots
from ..xml import FILLS, Element, attribute, drop, ensure, find, find_all, insert, local, new, number, put
from .chart_labels import set_labels, set_title, style_text
from .chart_plots import color_series, faint_line, switch
from .schema import EditError, field
from .text import code_for
from .values import Spec, paint, scaled


def color_point(series: Element, index: int, fill: Element) -> None:
    points = {attribute(point, "c:idx"): point for point in find_all(series, "c:dPt")}
    kind = plot_type(series.getparent())
    if (point := points.get(str(index))) is None:
        point = insert(
            series,
            new("c:dPt", switch("idx", index), switch("invertIfNegative", 0) if kind in ("column", "bar") else None),
        )
    put(ensure(point, "c:marker/c:spPr" if kind in STROKED else "c:spPr"), fill, FILLS)


def style_series(series: Element, spec: Spec) -> None:
    kind = plot_type(series.getparent())
    for key in ("markers", "smooth"):
        if key in spec and kind not in ("line", "scatter"):
            raise EditError("is only for line and scatter series", key)
    if "markers" in spec:
        put(ensure(series, "c:marker"), switch("symbol", "circle" if spec["markers"] else "none"))
    if "smooth" in spec:
        put(series, switch("smooth", spec["smooth"]))
    if "color" in spec:
        with field("color"):
            color_series(series, kind, paint(spec["color"]))
    with field("point_colors"):
        if len(spec.get("point_colors", ())) > len(cached(channel(series, "values"))):
            raise EditError("there are more colours than points")
        for index, color in enumerate(spec.get("point_colors", ())):
            if color:
                color_point(series, index, paint(color))
    if "labels" in spec:
        with field("labels"):
            set_labels(series, spec["labels"])


def style_chart(space: Element, spec: Spec) -> None:
    chart, axes = find(space, "c:chart"), named_axes(space)
    style_text(space, spec)
    size = int(number(attribute(space, "c:txPr/a:p/a:pPr/a:defRPr", "sz"))) or None
    if "title" in spec:
        set_title(chart, spec["title"], size and min(400000, round(size * 1.2)))
        put(chart, switch("autoTitleDeleted", not spec["title"]))
    if spec.get("legend") == "none":
        drop(chart, "legend")
    elif "legend" in spec:
        legend = ensure(chart, "c:legend")
        put(legend, switch("legendPos", code_for(spec["legend"], LEGENDS)), "layout")
        put(legend, switch("overlay", 0))
    for plot in plots(space) if "gap" in spec else ():
        if plot_type(plot) in ("column", "bar"):
            put(plot, switch("gapWidth", scaled(spec["gap"], 0, 500, 1, "gap")))
    if "labels" in spec:
        labels, everyone = spec["labels"], all_series(space)
        shares = isinstance(labels, dict) and "percent" in labels.get("show", ())
        stacked = [one for one in everyone if attribute(one.getparent(), "c:grouping") in ("stacked", "percentStacked")]
        with field("labels"):
            for one in (shares and stacked) or everyone:
                set_labels(one, labels)
    for name in ("x_axis", "y_axis", "y2_axis"):
        if name in spec:
            if name not in axes:
                raise EditError(
                    f'this chart has: {", ".join(axes) or "no axes"}. A series with "axis": 2 adds y2_axis', name
                )
            with field(name):
                _style_axis(axes[name], spec[name], size)


def _style_axis(axis: Element, spec: dict[str, Any], size: int | None) -> None:
    scaling = ensure(axis, "c:scaling")
    for key, owner, tag in (
        ("min", scaling, "min"),
        ("max", scaling, "max"),
        ("step", axis, "majorUnit"),
        ("log", scaling, "logBase"),
    ):
        if key in spec:
            value = (10 if spec[key] else None) if key == "log" else spec[key]
            if value is not None and local(axis) == "catAx" and value != number(attribute(owner, f"c:{tag}"), -1):
                raise EditError("is only for an axis of numbers. The values of a bar chart are on y_axis too", key)
            if key == "step" and value is not None and value <= 0:
                raise EditError("give a number above 0", key)
            drop(owner, tag)
            if value is not None:
                insert(owner, switch(tag, value))
    if number(attribute(scaling, "c:min"), float("-inf")) >= number(attribute(scaling, "c:max"), float("inf")):
        raise EditError("must be below max", "min")
    if "reverse" in spec:
        put(scaling, switch("orientation", "maxMin" if spec["reverse"] else "minMax"))
    if "visible" in spec:
        put(axis, switch("delete", not spec["visible"]))
    if "format" in spec:
        put(axis, new("c:numFmt", formatCode=spec["format"] or "General", sourceLinked=0))
    if spec.get("gridlines") is False:
        drop(axis, "majorGridlines minorGridlines")
    elif spec.get("gridlines") and find(axis, "c:majorGridlines") is None:
        insert(axis, new("c:majorGridlines", faint_line()))
    if "title" in spec:
        set_title(axis, spec["title"], size, attribute(axis, "c:axPos") in ("l", "r"))
    style_text(axis, spec)
