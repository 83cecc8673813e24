"""Data labels, and the other text of a chart."""

from copy import deepcopy

from ..charts import (
    POSITIONS,
    ROUND,
    SHARES_SHEET,
    SHOWN,
    all_series,
    cached,
    channel,
    plot_type,
    read_labels,
    shows_shares,
)
from ..rules import label_positions
from ..xml import A, C, Element, assign, attribute, drop, ensure, etree, find, find_all, insert, new, put, remove
from .chart_data import slots_of
from .chart_plots import switch
from .schema import EditError, not_allowed
from .splice import set_lines
from .text import code_for, new_body, style_run
from .values import Spec, guid
from .workbook import Area, Workbook

FONT_KEYS = ("font", "size", "color", "bold")
_C15 = "http://schemas.microsoft.com/office/drawing/2012/chart"
_LABEL_EXTENSION, _RANGE_EXTENSION = "{CE6537A1-D6FC-4f65-9D91-7224C49458BB}", "{02D57815-91ED-43cb-92C2-25804820EDAC}"


def style_text(owner: Element, spec: Spec) -> None:
    """Set the font of all the text in a chart, an axis or some labels."""
    if style := {key: spec[key] for key in FONT_KEYS if key in spec}:
        if find(owner, "c:txPr") is None:
            insert(owner, new_body("c:txPr"))
        ensure(owner, "c:txPr/a:p/a:pPr/a:defRPr")
        for properties in owner.iter(A + "defRPr", A + "rPr"):
            style_run(properties, style)


def set_title(owner: Element, text: str, size: int | None, upright: bool = False) -> None:
    """A title keeps its formatting. No text removes it."""
    if not text:
        drop(owner, "title")
        return
    if find(owner, "c:title") is None:
        insert(owner, new("c:title", switch("overlay", 0)))
    title = find(owner, "c:title")
    if (body := find(title, "c:tx/c:rich")) is None:
        if (model := find(title, "c:txPr")) is None:
            body = new_body("c:rich")
            assign(body[0], rot=-5400000 if upright else None)
            assign(ensure(body, "a:p/a:pPr/a:defRPr"), b=0, sz=size)
        else:
            body = new("c:rich", *map(deepcopy, model))
        put(title, new("c:tx", body))
    set_lines(body, text.split("\n"))


def set_labels(series: Element, spec: Spec | bool) -> None:
    plot, now = series.getparent(), read_labels(series)
    spec = spec if isinstance(spec, dict) else {"show": (now.get("show") or ["value"]) if spec else []}
    show = spec.get("show", now.get("show", ["value"]))
    labels = find(series, "c:dLbls")
    if labels is None:
        inherited = find(plot, "c:dLbls")
        labels = insert(series, new("c:dLbls") if inherited is None else deepcopy(inherited))
    drop(labels, "delete" + " dLbl" * (show != now.get("show", [])))
    shares = "percent" in show and plot_type(plot) not in ROUND
    if shows_shares(series):
        _forget_shares(series)
        drop(labels, "" if shares else "numFmt")
    if "position" in spec:
        allowed = [POSITIONS[code] for code in label_positions(plot)]
        if not allowed:
            raise EditError(
                f"labels on this {plot_type(plot)} chart have no choice of position. Leave it out", "position"
            )
        if spec["position"] not in allowed:
            raise not_allowed(spec["position"], allowed, "position")
    for label in (labels, *(one for one in find_all(labels, "c:dLbl") if find(one, "c:delete") is None)):
        if "position" in spec:
            put(label, switch("dLblPos", code_for(spec["position"], POSITIONS)))
        if "format" in spec or ("percent" in show and "percent" not in now.get("show", ()) and "value" not in show):
            put(label, new("c:numFmt", formatCode=spec.get("format", "0%"), sourceLinked=0))
    for name, tag in {"key": "showLegendKey", **SHOWN, "size": "showBubbleSize"}.items():
        put(labels, switch(tag, name in show and not (shares and name == "percent")))
    style_text(labels, spec)
    if shares:
        _extension(series, _RANGE_EXTENSION, _c15("datalabelsRange", _c15("f", text=f"{SHARES_SHEET}!$A$1")))


def write_shares(space: Element, book: Workbook) -> None:
    """PowerPoint ignores `showPercent` outside pies. So each point gets a label that shows its share of its category,
    from a sheet of formulas, which keeps the labels right when someone edits the data in PowerPoint."""
    sheet = book.sheet(SHARES_SHEET)
    if sheet and sheet.get((1, 1)) != "Share of each category":
        raise EditError(
            f"the chart's workbook has its own sheet named {SHARES_SHEET}, which these labels need", "labels"
        )
    sheet = sheet or book.add_sheet(SHARES_SHEET)
    sheet.clear()
    sheet.set((1, 1), "Share of each category")
    for column, series in enumerate(filter(shows_shares, all_series(space)), 1):
        stack = find_all(series.getparent(), "c:ser")
        numbers = [cached(channel(one, "values")) for one in stack]
        cells = [
            [Area(s["values"].sheet, *c, *c) for c in s["values"].cells()] if (s := slots_of(one)) else []
            for one in stack
        ]
        own, labels = stack.index(series), ensure(series, "c:dLbls")
        code = attribute(labels, "c:numFmt", "formatCode", "")
        digits = code.partition(".")[2].count("0") if "%" in code else 0
        _forget_shares(series)
        points = []
        for index, value in enumerate(numbers[own]):
            total = sum(abs(values[index] or 0) for values in numbers if index < len(values))
            text = f"{value / total + 1e-12:.{digits}%}" if value and total else ""  # Excel rounds a half up
            formula = None
            if all(index < len(areas) for areas in cells):
                cell, whole = cells[own][index], "+".join(f"ABS({areas[index]})" for areas in cells)
                formula = f'IF({cell}=0,"",ROUND(100*{cell}/({whole}),{digits})&"%")'
            sheet.set((index + 2, column), text, formula)
            if text:
                points.append(new("c:pt", new("c:v", text), idx=index))
                insert(labels, _share_label(labels, index, text, column))
        area = Area(sheet.name, 2, column, 1 + max(1, len(numbers[own])), column)
        cache = _c15("dlblRangeCache", new("c:ptCount", val=len(numbers[own])), *points)
        _extension(labels, _LABEL_EXTENSION, _c15("showDataLabelsRange", val="1"))
        _extension(series, _RANGE_EXTENSION, _c15("datalabelsRange", _c15("f", text=str(area)), cache))


def _share_label(labels: Element, index: int, text: str, column: int) -> Element:
    series = labels.getparent()
    others = {
        "showSerName": ("SERIESNAME", "name", 0),
        "showCatName": ("CATEGORYNAME", "categories", index),
        "showVal": ("VALUE", "values", index),
    }
    shown = [
        (kind, values[at])
        for tag, (kind, name, at) in others.items()
        if attribute(labels, f"c:{tag}") == "1" and at < len(values := cached(channel(series, name)))
    ]
    body = new("c:rich", *map(deepcopy, new_body() if (model := find(labels, "c:txPr")) is None else model))
    paragraph, look = ensure(body, "a:p"), find(body, "a:p/a:pPr/a:defRPr")
    for place, (kind, value) in enumerate([*shown, ("CELLRANGE", text)]):
        own = None if look is None else new("a:rPr", *map(deepcopy, look), **look.attrib)
        if place:
            insert(paragraph, new("a:r", deepcopy(own), new("a:t", ", ")))
        insert(paragraph, new("a:fld", own, new("a:t", str(value)), id=guid(f"{column} {index} {kind}"), type=kind))
    label = new("c:dLbl", switch("idx", index), new("c:tx", body), deepcopy(find(labels, "c:dLblPos")))
    # The text takes the value's place. Viewers that know nothing of fields show no label unless something is on.
    label.extend(
        switch(tag, tag == "showVal")
        for tag in ("showLegendKey", "showVal", "showCatName", "showSerName", "showPercent", "showBubbleSize")
    )
    _extension(label, _LABEL_EXTENSION, _c15("showDataLabelsRange", val="1"))
    return label


def _forget_shares(series: Element) -> None:
    drop(find(series, "c:dLbls"), "dLbl extLst")
    remove(entry for entry in find_all(series, "c:extLst/c:ext") if entry.get("uri") == _RANGE_EXTENSION)
    remove(listing for listing in series.iterchildren(C + "extLst") if not len(listing))


def _c15(tag: str, *children: Element, text: str | None = None, **attributes: str) -> Element:
    element = etree.Element(f"{{{_C15}}}{tag}", attributes, nsmap={"c15": _C15})
    element.text = text
    element.extend(children)
    return element


def _extension(owner: Element, uri: str, *children: Element) -> None:
    listing = ensure(owner, "c:extLst")
    remove(entry for entry in listing if entry.get("uri") == uri)
    listing.insert(0, new("c:ext", *children, uri=uri))
