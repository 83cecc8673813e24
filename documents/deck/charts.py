"""A chart as JSON, from the data that is cached in its part. A linked workbook is named, and never followed."""

import re
from datetime import date, timedelta
from typing import Any

from .deck import plain_text
from .package import Package
from .theme import Theme
from .xml import AXES, PLOTS, TRUE, C, Element, attribute, find, find_all, local, number, qualified

Json = dict[str, Any]

MAX_POINTS = 100_000
SHARES_SHEET = "Shares"
ROUND, PAIRED, STROKED = ("pie", "doughnut", "ofPie"), ("scatter", "bubble"), ("line", "scatter", "radar")
STACKINGS = {"stacked": "stacked", "percentStacked": "percent"}
LEGENDS = {"b": "bottom", "t": "top", "l": "left", "r": "right", "tr": "right"}
SHOWN = {"value": "showVal", "percent": "showPercent", "category": "showCatName", "series": "showSerName"}
POSITIONS = {
    "ctr": "center",
    "inEnd": "inside_end",
    "inBase": "inside_base",
    "outEnd": "outside_end",
    "bestFit": "best_fit",
    "t": "above",
    "b": "below",
    "l": "left",
    "r": "right",
}
EPOCH = date(1899, 12, 30)


def plot_area(space: Element) -> Element:
    return find(space, "c:chart/c:plotArea")


def plots(space: Element) -> list[Element]:
    area = plot_area(space)
    return [] if area is None else [child for child in area if local(child) in PLOTS.split()]


def all_series(space: Element) -> list[Element]:
    found = [series for plot in plots(space) for series in find_all(plot, "c:ser")]
    return sorted(found, key=lambda series: number(attribute(series, "c:order")))


def plot_type(plot: Element) -> str:
    name = local(plot).removesuffix("Chart").removesuffix("3D")
    return "column" if name == "bar" and attribute(plot, "c:barDir") != "bar" else name


def axes_of(plot: Element) -> list[Element]:
    """A plot's category or x axis, then its value axis."""
    axes = {attribute(axis, "c:axId"): axis for axis in plot.getparent() if local(axis) in AXES.split()}
    found = [axes[key] for entry in find_all(plot, "c:axId") if (key := entry.get("val")) in axes]
    return sorted(found, key=lambda axis: {"valAx": 1, "serAx": 2}.get(local(axis), 0))


def axis_number(plot: Element) -> int:
    """1 for the primary axes, which come first in the file, and 2 for the secondary."""
    own = axes_of(plot)
    first = next((axis for axis in plot.getparent() if local(axis) in AXES.split()), None)
    return 2 if own and first not in own else 1


def named_axes(space: Element) -> dict[str, Element]:
    found = {}
    for plot in plots(space):
        if len(axes := axes_of(plot)) >= 2:
            found |= {"x_axis": axes[0], "y_axis": axes[1]} if axis_number(plot) == 1 else {"y2_axis": axes[1]}
    return found


def channel(series: Element, name: str) -> Element:
    """The element that holds a series' `name`, `categories`, `values`, `x` or `sizes`."""
    tags = {"name": "tx", "categories": "cat", "values": "val yVal", "x": "xVal", "sizes": "bubbleSize"}[name]
    return next(series.iterchildren(*(C + tag for tag in tags.split())), None)


def cached(holder: Element) -> list[Any]:
    """The values in a `c:val` or its like. A gap is None, and a category with levels is a list, outermost first."""
    if holder is None or not len(holder):
        return []
    source = holder[0]
    if source.tag == C + "v":
        return [source.text or ""]
    cache = next((child for child in source if local(child).endswith("Cache")), source)
    count = int(min(MAX_POINTS, number(attribute(cache, "c:ptCount"))))
    if levels := find_all(cache, "c:lvl"):
        columns = [_points(level, count, False) for level in reversed(levels)]
        return [[name or "" for name in path] for path in zip(*columns, strict=False)]
    return _points(cache, count, local(cache).startswith("num"))


def series_name(series: Element) -> str:
    return " ".join(str(word) for word in cached(channel(series, "name")) if word is not None)


def format_code(holder: Element) -> str:
    return "" if holder is None else holder.findtext(f".//{C}formatCode") or ""


def is_dated(holder: Element) -> bool:
    code = format_code(holder)
    return bool(re.search(r"[dy]|mmm", re.sub(r'"[^"]*"|\[[^]]*]|\\.', "", code), re.IGNORECASE))


def epoch(space: Element) -> date:
    return date(1904, 1, 1) if flag(space, "c:date1904") else EPOCH


def flag(element: Element, path: str) -> bool:
    """A switch that is there with no value is on."""
    return find(element, path) is not None and attribute(element, path, default="1") in TRUE


def shows_shares(series: Element) -> bool:
    """Whether its labels come from the sheet of shares, which is how a chart that is not a pie shows percentages."""
    return any((f.text or "").startswith(SHARES_SHEET + "!") for f in series.iterfind(".//{*}datalabelsRange/{*}f"))


def read_chart(package: Package, part: str, theme: Theme) -> Json:
    space = package.xml(part)
    if space.tag != C + "chartSpace":
        return _read_extended(space)
    series = all_series(space)
    main = series[0].getparent() if series else next(iter(plots(space)), None)
    chart: Json = {"type": "none" if main is None else plot_type(main)}
    chart["stacking"] = next(filter(None, (STACKINGS.get(attribute(p, "c:grouping")) for p in plots(space))), None)
    chart["title"] = title_text(find(space, "c:chart"))
    holder = next((found for one in series if (found := channel(one, "categories")) is not None), None)
    chart["categories"] = ["" if value is None else value for value in cached(holder)]
    if is_dated(holder):
        chart["categories"] = [_date(value, epoch(space)) for value in chart["categories"]]
    chart["series"] = [_series(one, chart["type"], theme) for one in series]
    if series and all(one.get("labels") == chart["series"][0].get("labels") for one in chart["series"]):
        chart["labels"] = [one.pop("labels", None) for one in chart["series"]][0]
    if (legend := find(space, "c:chart/c:legend")) is not None:
        chart["legend"] = LEGENDS.get(attribute(legend, "c:legendPos"), "right")
    chart |= {name: _axis(axis) for name, axis in named_axes(space).items()}
    link = package.relationships(part).get(attribute(space, "c:externalData", "r:id"))
    chart["linked"] = link.target if link and link.external else None
    return {name: value for name, value in chart.items() if value}


def title_text(owner: Element) -> str:
    text = find(owner, "c:title/c:tx")
    return plain_text(find(text, "c:rich")) or " ".join(filter(None, cached(text)))


def read_labels(series: Element) -> Json:
    labels = find(series, "c:dLbls")
    labels = find(series.getparent(), "c:dLbls") if labels is None else labels
    round_chart = plot_type(series.getparent()) in ROUND
    show = [name for name, tag in SHOWN.items() if flag(labels, f"c:{tag}") and (name != "percent" or round_chart)]
    show += ["percent"] if shows_shares(series) else []
    code = attribute(labels, "c:numFmt", "formatCode") if attribute(labels, "c:numFmt", "sourceLinked") != "1" else None
    found = {"show": show, "position": POSITIONS.get(attribute(labels, "c:dLblPos")), "format": code}
    return {name: value for name, value in found.items() if value} if show else {}


def _points(cache: Element, count: int, numeric: bool) -> list[Any]:
    points = {int(number(point.get("idx"))): point.findtext(C + "v") or "" for point in cache.iterchildren(C + "pt")}
    texts = [points.get(index) for index in range(count or min(MAX_POINTS, max(points, default=-1) + 1))]
    return [_numeric(text) for text in texts] if numeric else texts


def _numeric(text: str | None) -> float | None:
    try:
        value = float(f"{float(text or ''):.15g}")  # Excel keeps 15 digits, and writes 17
    except ValueError:
        return None
    return int(value) if value.is_integer() and abs(value) < 1e15 else value if abs(value) < 1e308 else None


def _date(serial: Any, start: date) -> Any:
    return (start + timedelta(serial)).isoformat() if isinstance(serial, int) and 0 <= serial < 2_900_000 else serial


def _series(series: Element, main_type: str, theme: Theme) -> Json:
    kind = plot_type(series.getparent())
    found: Json = {"name": series_name(series)}
    found |= {
        name: cached(holder) for name in ("x", "values", "sizes") if (holder := channel(series, name)) is not None
    }
    fill = find(series, "c:spPr/a:ln/a:solidFill" if kind in STROKED else "c:spPr/a:solidFill")
    extras = {
        "type": kind != main_type and kind,
        "axis": axis_number(series.getparent()) == 2 and 2,
        "color": theme.color(fill),
        "labels": read_labels(series),
    }
    return found | {name: value for name, value in extras.items() if value}


def _axis(axis: Element) -> Json:
    own_format = attribute(axis, "c:numFmt", "sourceLinked") != "1" and attribute(axis, "c:numFmt", "formatCode")
    found = {
        "title": title_text(axis) or None,
        "min": _numeric(attribute(axis, "c:scaling/c:min")),
        "max": _numeric(attribute(axis, "c:scaling/c:max")),
        "step": _numeric(attribute(axis, "c:majorUnit")),
        "format": own_format if own_format and own_format != "General" else None,
        "visible": False if flag(axis, "c:delete") else None,
    }
    return {name: value for name, value in found.items() if value is not None}


def _read_extended(space: Element) -> Json:
    """A waterfall, funnel, treemap or other chart of Office 2016."""
    data = {entry.get("id"): entry for entry in find_all(space, "cx:chartData/cx:data")}
    chart: Json = {"type": "none", "series": []}
    for series in space.iter(qualified("cx:series")):
        entry = data.get(attribute(series, "cx:dataId"))
        names, values = (_level(find(entry, f"cx:{kind}Dim/cx:lvl")) for kind in ("str", "num"))
        name = find(series, "cx:tx/cx:txData/cx:v")
        chart["series"].append({"name": "" if name is None else name.text or "", "values": list(map(_numeric, values))})
        chart |= {"type": series.get("layoutId", "none"), "categories": [text or "" for text in names]}
    return chart


def _level(level: Element) -> list[str | None]:
    points = {point.get("idx"): point.text for point in find_all(level, "cx:pt")}
    count = 0 if level is None else min(MAX_POINTS, int(number(level.get("ptCount"), len(points))))
    return [points.get(str(index)) for index in range(count)]
