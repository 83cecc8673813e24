"""A chart as PowerPoint shows it, and whether its workbook says the same."""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal

from .package import C, Element, Package, R, find, find_all, first, is_on, name_of, value, words_in
from .snapshot import Chart, Series, Style
from .styles import Styles

IN_STEP = "in step with the chart"
_MAX_POINTS = 100_000
_RANGE = re.compile(r"'?(.+?)'?!\$?([A-Z]+)\$?(\d+)(?::\$?([A-Z]+)\$?(\d+))?")
_Sheets = dict[str, dict[tuple[int, int], str]]


def read_chart(styles: Styles) -> Chart:
    space = styles.package.xml(styles.part)
    area, legend = find(space, "c:chart/c:plotArea"), find(space, "c:chart/c:legend")
    plots = [plot for plot in area if name_of(plot).endswith("Chart")]
    axes = {value(axis, "c:axId"): axis for axis in area if name_of(axis).endswith("Ax")}
    pairs = [_axes_of(plot, axes) for plot in plots]
    scales = list(dict.fromkeys(pair[-1] for pair in pairs if pair))
    scales.sort(key=lambda axis: value(axis, "c:crosses") == "max")
    named: dict[str, Element] = dict(zip(("y", "y2"), scales, strict=False))
    if scales:
        named["x"] = next(pair[0] for pair in pairs if pair and pair[-1] is scales[0])
    series = [
        (int(value(one, "c:order", default=0)), _series(styles, plot, one, 1 + scales.index(pair[-1]) if pair else 1))
        for plot, pair in zip(plots, pairs, strict=True)
        for one in find_all(plot, "c:ser")
    ]
    workbook, other_sheets = _compare_workbook(styles, space)
    return Chart(
        styles.paragraphs(find(space, "c:chart/c:title/c:tx/c:rich")),
        [one for _, one in sorted(series, key=lambda entry: entry[0])],
        None if legend is None else value(legend, "c:legendPos", default="r"),
        {name: _axis(styles, axis) for name, axis in named.items()},
        {
            "text": _font(styles, space),
            "fill": (styles.fill(find(space, "c:spPr")), styles.fill(find(area, "c:spPr"))),
            "legend": _font(styles, legend, space) if legend is not None else None,
        },
        workbook,
        other_sheets,
    )


def show_number(number: float, code: str) -> str:
    """A number under the common kinds of Excel format."""
    code = re.sub(r"\[.*?]|[_*].", "", code.split(";")[0])
    bare = re.sub(r'"[^"]*"|\\.', lambda literal: " " * len(literal[0]), code)
    if not (digits := re.search(r"[#0][#0,]*(?:\.([#0]+))?", bare)):
        return f"{number:.10g}"
    scaled = Decimal(f"{number:.12g}") * (100 if "%" in bare else 1)
    rounded = scaled.quantize(Decimal(1).scaleb(-len(digits[1] or "")), ROUND_HALF_UP, Context(prec=400))
    shown = f"{rounded:{',' if ',' in digits[0] else ''}f}"
    return re.sub(r'["\\]', "", code[: digits.start()] + shown + code[digits.end() :])


def _axes_of(plot: Element, axes: dict[str, Element]) -> list[Element]:
    """With the value axis last."""
    found = [axes[key] for one in find_all(plot, "c:axId") if (key := one.get("val")) in axes]
    return sorted(found, key=lambda axis: name_of(axis) == "valAx")


def _points(holder: Element) -> list[str]:
    source = first(find(holder, ".//c:lvl"), holder)
    if source is None:
        return []
    found = {int(point.get("idx")): point.findtext(C + "v") or "" for point in source.iter(C + "pt")}
    count = max(int(value(holder, ".//c:ptCount", default=0)), max(found, default=-1) + 1)
    return [found.get(index, "") for index in range(min(count, _MAX_POINTS))]


def _values(series: Element) -> list[float | None]:
    points = _points(first(find(series, "c:val"), find(series, "c:yVal")))
    return [float(point) if point.strip() not in ("", "#N/A") else None for point in points]


def _font(styles: Styles, *holders: Element) -> Style:
    style = styles.run([find(holder, "c:txPr/a:p/a:pPr/a:defRPr") for holder in holders])
    return {key: style[key] for key in ("font", "size", "bold", "color")}


def _series(styles: Styles, plot: Element, series: Element, axis: int) -> Series:
    kind = name_of(plot).removesuffix("Chart")
    kind = "column" if kind == "bar" and value(plot, "c:barDir") == "col" else kind
    paint = find(series, "c:spPr/a:ln" if kind in ("line", "scatter", "radar") else "c:spPr")
    automatic = styles.theme.get(f"accent{int(value(series, 'c:idx', default=0)) % 6 + 1}")
    stacking = value(plot, "c:grouping")
    found = Series(
        "".join(text.text or "" for text in find_all(series, "c:tx//c:v")),
        _points(first(find(series, "c:cat"), find(series, "c:xVal"))),
        _values(series),
        kind,
        stacking if stacking in ("stacked", "percentStacked") else "none",
        axis,
        styles.fill(paint) or automatic,
        [],
        {},
        {
            "points": [(value(one, "c:idx"), styles.fill(find(one, "c:spPr"))) for one in find_all(series, "c:dPt")],
            "gap": value(plot, "c:gapWidth", default="150"),
            "overlap": value(plot, "c:overlap", default="0"),
            "marker": value(series, "c:marker/c:symbol"),
            "smooth": is_on(value(series, "c:smooth")),
            "extras": styles.package.digest(
                styles.part, find_all(series, "c:trendline") + find_all(series, "c:errBars")
            ),
        },
    )
    settings = first(find(series, "c:dLbls"), find(plot, "c:dLbls"))
    found.labels = [_label(series, found, settings, index) for index in range(len(found.values))]
    if any(found.labels):
        found.label_look = {"position": value(settings, "c:dLblPos"), **_font(styles, settings, plot.getroottree())}
    return found


def _label(element: Element, series: Series, settings: Element, index: int) -> str:
    own = next((one for one in find_all(settings, "c:dLbl") if value(one, "c:idx") == str(index)), None)
    label, number = first(own, settings), series.values[index]
    if label is None or number is None or _switch(label, "delete"):
        return ""
    if (rich := find(label, "c:tx/c:rich")) is not None:
        from_cells = _points(find(element, ".//{*}dlblRangeCache"))[index : index + 1]
        return words_in(rich).replace("[CELLRANGE]", "".join(from_cells))
    own_format = first(find(label, "c:numFmt"), find(settings, "c:numFmt"))
    code = element.findtext(f"{C}val//{C}formatCode") or "General"
    if own_format is not None and not is_on(own_format.get("sourceLinked")):
        code = own_format.get("formatCode", code)
    parts = [series.name] if _switch(label, "showSerName") else []
    parts += series.categories[index : index + 1] if _switch(label, "showCatName") else []
    parts += [show_number(number, code)] if _switch(label, "showVal") else []
    if _switch(label, "showPercent") and series.type.startswith(("pie", "doughnut")):  # others ignore the switch
        parts.append(show_number(number / (sum(filter(None, series.values)) or 1), code if "%" in code else "0%"))
    return "; ".join(parts)


def _switch(holder: Element, name: str) -> bool:
    return (found := find(holder, f"c:{name}")) is not None and is_on(found.get("val", "1"))


def _axis(styles: Styles, axis: Element) -> Style:
    limits = {key: value(axis, f"c:scaling/c:{key}") for key in ("min", "max")} | {"step": value(axis, "c:majorUnit")}
    linked = is_on(value(axis, "c:numFmt", "sourceLinked", "1"))
    return {
        **{key: limit and float(limit) for key, limit in limits.items()},
        "title": words_in(find(axis, "c:title")).strip(),
        "visible": not _switch(axis, "delete"),
        "gridlines": find(axis, "c:majorGridlines") is not None,
        "reversed": value(axis, "c:scaling/c:orientation") == "maxMin",
        "format": "General" if linked else value(axis, "c:numFmt", "formatCode"),
        "text": _font(styles, axis, axis.getroottree()),
    }


def _compare_workbook(styles: Styles, space: Element) -> tuple[str, list[str]]:
    """Whether Edit Data would bring up the chart's own numbers, and the sheets that the chart does not use."""
    if not (part := styles.package.target(styles.part, value(space, "c:externalData", R + "id"))):
        return "not in the deck", []
    if not part.endswith(".xlsx"):
        return "in another format", []
    sheets, state, used = _sheets(Package(styles.package.read(part))), IN_STEP, set()
    for source in (
        one for name in ("tx", "cat", "val", "xVal", "yVal") for one in space.iterfind(f".//{C}ser/{C}{name}/*")
    ):
        if name_of(source) == "numLit":
            state = "not used by a series"
        if name_of(source) in ("numRef", "strRef") and (span := _RANGE.fullmatch(source.findtext(C + "f") or "")):
            used.add(name := span[1].replace("''", "'"))
            rows = range(int(span[3]), int(span[5] or span[3]) + 1)[:_MAX_POINTS]
            columns = range(_column(span[2]), _column(span[4] or span[2]) + 1)[: _MAX_POINTS // max(1, len(rows))]
            cells, shown = [sheets.get(name, {}).get((y, x), "") for y in rows for x in columns], _points(source)
            if len(cells) != len(shown) or not all(map(_same, cells, shown)):
                state = "stale"
    return state, sorted(name for name, cells in sheets.items() if cells and name not in used)


def _same(cell: str, shown: str) -> bool:
    try:
        return math.isclose(float(cell), float(shown), rel_tol=1e-6)
    except ValueError:
        return cell.strip() == shown.strip()


def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _sheets(book: Package) -> _Sheets:
    (main,) = book.related("", "officeDocument")
    shared = [_string(entry) for part in book.related(main, "sharedStrings") for entry in book.xml(part)]
    sheets: _Sheets = {}
    for sheet in book.xml(main).iter("{*}sheet"):
        cells = sheets[sheet.get("name")] = {}
        for cell in book.xml(book.links(main)[sheet.get(R + "id")].target).iter("{*}c"):
            letters, held = cell.get("r", "").rstrip("0123456789"), cell.findtext("{*}v") or _string(cell)
            if letters and held:
                cells[int(cell.get("r")[len(letters) :]), _column(letters)] = (
                    shared[int(held)] if cell.get("t") == "s" else held
                )
    return sheets


def _string(holder: Element) -> str:
    return "".join(text.text or "" for text in holder.iter("{*}t") if name_of(text.getparent()) != "rPh")
