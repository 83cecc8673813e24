"""Faults that are reported to make PowerPoint refuse or repair a file. Finding none is necessary, not sufficient."""

import re
from collections.abc import Iterable, Iterator

from .package import A, C, Element, P, Package, R, find, find_all, is_on, name_of, value

_FILL = "noFill|solidFill|gradFill|blipFill|pattFill|grpFill"
_RUN = f"ln {_FILL} effectLst|effectDag highlight uLnTx|uLn uFillTx|uFill latin ea cs sym hlinkClick hlinkMouseOver rtl"
_LOOK = f"xfrm custGeom|prstGeom {_FILL} ln effectLst|effectDag scene3d sp3d"
_AXIS = """axId scaling delete axPos majorGridlines minorGridlines title numFmt majorTickMark minorTickMark tickLblPos
    spPr txPr crossAx crosses|crossesAt"""
_LABEL = "numFmt spPr txPr dLblPos showLegendKey showVal showCatName showSerName showPercent showBubbleSize separator"
# The order that the schema gives an element's children. A * marks one that may repeat.
_ORDERS = {
    P + "sld": "cSld clrMapOvr transition timing extLst",
    P + "cSld": "bg spTree extLst",
    P + "spTree": "nvGrpSpPr grpSpPr sp|pic|grpSp|cxnSp|graphicFrame*",
    P + "sp": "nvSpPr spPr style txBody extLst",
    P + "spPr": _LOOK,
    C + "spPr": _LOOK,
    P + "txBody": "bodyPr lstStyle p*",
    A + "txBody": "bodyPr lstStyle p*",
    A + "p": "pPr r|br|fld* endParaRPr",
    A + "r": "rPr t",
    A + "rPr": _RUN,
    A + "pPr": "lnSpc spcBef spcAft buClr buSzPct|buSzPts buFont buNone|buAutoNum|buChar|buBlip tabLst defRPr",
    A + "ln": f"{_FILL} prstDash|custDash round|bevel|miter headEnd tailEnd",
    A + "tbl": "tblPr tblGrid tr*",
    A + "tr": "tc* extLst",
    A + "tc": "txBody tcPr",
    A + "tcPr": f"lnL lnR lnT lnB lnTlToBr lnBlToTr {_FILL}",
    C + "chart": "title autoTitleDeleted view3D plotArea legend plotVisOnly dispBlanksAs",
    C + "plotArea": "layout barChart|lineChart|pieChart|areaChart|scatterChart* catAx|valAx|dateAx|serAx* dTable spPr",
    C + "barChart": "barDir grouping varyColors ser* dLbls gapWidth overlap axId*",
    C + "lineChart": "grouping varyColors ser* dLbls marker axId*",
    C + "ser": "idx order tx spPr invertIfNegative|marker dPt* dLbls trendline* errBars* cat|xVal val|yVal smooth",
    C + "dLbls": f"dLbl* {_LABEL}",
    C + "dLbl": f"idx layout tx {_LABEL}",
    C + "catAx": _AXIS,
    C + "valAx": _AXIS,
    C + "scaling": "logBase orientation max min",
}
_WHOLE_NUMBERS = {
    A + "off": "x y",
    A + "ext": "cx cy",
    A + "gridCol": "w",
    A + "tr": "h",
    A + "rPr": "sz",
    A + "ln": "w",
}
_INSIDE = ("ctr", "inEnd", "inBase")
_POSITIONS = {
    "barChart": (*_INSIDE, "outEnd"),
    "lineChart": ("ctr", "l", "r", "t", "b"),
    "pieChart": ("ctr", "inEnd", "outEnd", "bestFit"),
    "areaChart": (),
    "doughnutChart": (),
}
_OWNED = ("chart", "notesSlide", "package")


def find_faults(package: Package) -> list[str]:
    """Faults name no part, so that those of a result can be set against those that its deck came with."""
    faults = ["two parts have the same name"] * _repeats(name.lower() for name in package.archive.namelist())
    types = package.xml("[Content_Types].xml")
    overrides = {entry.get("PartName", "").lower().lstrip("/") for entry in types}
    extensions = {entry.get("Extension", "").lower() for entry in types}
    parts, owned = [""], []
    for part in parts:
        for link in package.links(part).values():
            owned += [link.target] if link.kind in _OWNED and not link.external else []
            if not link.external and link.target not in package:
                faults.append(f"a link leads to a missing {link.kind}")
            elif not link.external and link.target not in parts:
                parts.append(link.target)
    faults += ["two owners share one chart, workbook or notes page"] * _repeats(owned)
    for part in parts[1:]:
        extension = part.rpartition(".")[2].lower()
        if package.names[part.lower()].lower() not in overrides and extension not in extensions:
            faults.append("a part has no content type")
        if extension != "xml":
            package.read(part)  # checks its CRC
        elif inspect := _INSPECTIONS.get((root := package.xml(part)).tag):
            faults += [*_markup(root, package.links(part)), *inspect(root)]
    return faults


def _repeats(values: Iterable[object]) -> int:
    return len(listed := list(values)) - len(set(listed))


def _markup(root: Element, links: Iterable[str]) -> Iterator[str]:
    for key in root.xpath("//@r:*", namespaces={"r": R[1:-1]}):
        if key and key not in links:
            yield "a reference has no relationship"
    ranks = {
        tag: {
            name: (rank, step.endswith("*"))
            for rank, step in enumerate(order.split())
            for name in step.rstrip("*").split("|")
        }
        for tag, order in _ORDERS.items()
    }
    for element in root.iter(*_ORDERS):
        known = ranks[element.tag]
        steps = [known[name] for child in element if (name := name_of(child)) in known] if len(element) > 1 else []
        if steps != sorted(steps) or _repeats(step for step in steps if not step[1]):
            yield f"the children of {name_of(element)} are repeated or out of order"
        if name_of(element) == "txBody" and element.find(A + "p") is None:
            yield "a text body has no paragraph"
    for element in root.iter(*_WHOLE_NUMBERS):
        pattern = r"-?\d+" if element.tag == A + "off" else r"\d+"
        if not all(re.fullmatch(pattern, element.get(key, "0")) for key in _WHOLE_NUMBERS[element.tag].split()):
            yield f"a measure of {name_of(element)} is not a whole number in range"
    for color in root.iter(A + "srgbClr"):
        if not re.fullmatch(r"[0-9A-Fa-f]{6}", color.get("val", "")):
            yield "a colour is not six hex digits"


def _presentation(root: Element) -> Iterator[str]:
    entries = find_all(root, "p:sldIdLst/p:sldId")
    ids = [entry.get("id") for entry in entries]
    if _repeats(ids) or _repeats(entry.get(R + "id") for entry in entries):
        yield "a slide or its id is listed twice"
    if any(entry.get("id") not in ids for entry in root.iterfind(".//{*}section//{*}sldId")):
        yield "a section lists a missing slide"


def _slide(root: Element) -> Iterator[str]:
    ids = root.xpath("//p:cNvPr[not(ancestor::*[local-name()='Fallback'])]/@id", namespaces={"p": P[1:-1]})
    if _repeats(ids):
        yield "two shapes have the same id"
    if any(key not in ids for key in root.xpath("//@spid") if key.isdigit()):
        yield "an animation aims at a missing shape"
    if any(not len(listing) for listing in root.iter(P + "childTnLst", P + "bldLst")):
        yield "an animation list is empty"
    if any(find(outline, "a:avLst/a:gd") is not None for outline in find_all(root, ".//a:prstGeom[@prst='rect']")):
        yield "a rectangle has an adjust value"
    for table in root.iter(A + "tbl"):
        rows = [find_all(row, "a:tc") for row in find_all(table, "a:tr")]
        if {len(row) for row in rows} != {len(find_all(table, "a:tblGrid/a:gridCol"))}:
            yield "a table row does not have one cell for each column"
        elif not _merges_agree(rows):
            yield "a table's merged cells do not agree"


def _merges_agree(rows: list[list[Element]]) -> bool:
    covered, spanned = set(), []
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            if is_on(cell.get("hMerge")) or is_on(cell.get("vMerge")):
                covered.add((y, x))
            else:
                down, across = (
                    min(int(cell.get("rowSpan", 1)), len(rows) + 1),
                    min(int(cell.get("gridSpan", 1)), len(row) + 1),
                )
                spanned += [(y + dy, x + dx) for dy in range(down) for dx in range(across) if dy or dx]
    return sorted(covered) == sorted(spanned)


def _chart(root: Element) -> Iterator[str]:
    area = find(root, "c:chart/c:plotArea")
    axes = [value(axis, "c:axId") for axis in area if name_of(axis).endswith("Ax")]
    used = [one for plot in area for one in (*find_all(plot, "c:axId")[:2], *find_all(plot, "c:crossAx"))]
    if _repeats(axes) or any(one.get("val") not in axes for one in used):
        yield "a chart's axes do not agree"
    if _repeats(value(series, "c:idx") for series in area.iter(C + "ser")):
        yield "two series have the same index"
    for plot in area:
        stacked = name_of(plot) == "barChart" and value(plot, "c:grouping") in ("stacked", "percentStacked")
        allowed = _INSIDE if stacked else _POSITIONS.get(name_of(plot))
        if allowed is not None and any(one.get("val") not in allowed for one in plot.iter(C + "dLblPos")):
            yield "a label has a position that its chart type lacks"
    for point in find_all(area, ".//c:numCache/c:pt/c:v"):
        if not re.fullmatch(r"\s*([-+]?[\d.]+([eE][-+]?\d+)?|#N/A)?\s*", point.text or ""):
            yield "a chart value is not a number"


_INSPECTIONS = {P + "presentation": _presentation, P + "sld": _slide, P + "notes": _slide, C + "chartSpace": _chart}
