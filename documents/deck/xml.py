"""The XML of Office files: names, parsing, and putting a child where the schema wants it."""

from collections.abc import Iterable
from functools import cache
from typing import Any, TypeAlias

import lxml.etree

etree: Any = lxml.etree  # lxml ships no types
Element: TypeAlias = Any

OFFICE = "http://schemas.openxmlformats.org/"
NAMESPACES = {
    "a": OFFICE + "drawingml/2006/main",
    "c": OFFICE + "drawingml/2006/chart",
    "p": OFFICE + "presentationml/2006/main",
    "r": OFFICE + "officeDocument/2006/relationships",
    "x": OFFICE + "spreadsheetml/2006/main",
    "mc": OFFICE + "markup-compatibility/2006",
    "dgm": OFFICE + "drawingml/2006/diagram",
    "cp": OFFICE + "package/2006/metadata/core-properties",
    "dc": "http://purl.org/dc/elements/1.1/",
    "cx": "http://schemas.microsoft.com/office/drawing/2014/chartex",
    "p14": "http://schemas.microsoft.com/office/powerpoint/2010/main",
}
A, C, P, R, X, MC = (f"{{{NAMESPACES[prefix]}}}" for prefix in ("a", "c", "p", "r", "x", "mc"))
EMU = 12700  # per point
TRUE = ("1", "true")

FILLS = "noFill solidFill gradFill blipFill pattFill grpFill"
_RUN = (
    f"ln {FILLS} effectLst effectDag highlight uLnTx uLn uFillTx uFill latin ea cs sym hlinkClick hlinkMouseOver rtl"
    " extLst"
)
_AXIS = (
    "axId scaling delete axPos majorGridlines minorGridlines title numFmt majorTickMark minorTickMark tickLblPos spPr"
    " txPr crossAx crosses crossesAt crossBetween auto lblAlgn lblOffset tickLblSkip tickMarkSkip noMultiLvlLbl"
    " baseTimeUnit majorUnit majorTimeUnit minorUnit minorTimeUnit dispUnits extLst"
)
_LABELS = (
    "dLbl idx delete layout tx numFmt spPr txPr dLblPos showLegendKey showVal showCatName showSerName showPercent"
    " showBubbleSize separator showLeaderLines leaderLines extLst"
)
_PLOT = (
    "ofPieType barDir grouping scatterStyle radarStyle wireframe varyColors ser dLbls dropLines hiLowLines upDownBars"
    " marker smooth gapWidth gapDepth overlap serLines shape firstSliceAng holeSize bubble3D bubbleScale"
    " showNegBubbles sizeRepresents axId extLst"
)
PLOTS = (
    "areaChart area3DChart barChart bar3DChart lineChart line3DChart stockChart radarChart scatterChart pieChart"
    " pie3DChart doughnutChart ofPieChart surfaceChart surface3DChart bubbleChart"
)
AXES = "catAx dateAx valAx serAx"
_ORDERS = {
    "presentation": "sldMasterIdLst notesMasterIdLst handoutMasterIdLst sldIdLst sldSz notesSz",
    "sld": "cSld clrMapOvr transition AlternateContent timing extLst",
    "cSld": "bg spTree",
    "sp": "nvSpPr spPr style txBody extLst",
    "pic": "nvPicPr blipFill|AlternateContent spPr style extLst",
    "graphicFrame": "nvGraphicFramePr xfrm graphic extLst",
    "cNvPr": "hlinkClick hlinkHover extLst",
    "cNvCxnSpPr": "cxnSpLocks stCxn endCxn extLst",
    "spPr grpSpPr": f"xfrm custGeom prstGeom {FILLS} ln effectLst effectDag scene3d sp3d extLst",
    "xfrm": "off ext chOff chExt",
    "ln lnL lnR lnT lnB": f"{FILLS} prstDash custDash round bevel miter headEnd tailEnd extLst",
    "blipFill": "blip srcRect tile stretch",
    "txBody rich txPr": "bodyPr lstStyle p",
    "bodyPr": "prstTxWarp noAutofit normAutofit spAutoFit scene3d sp3d flatTx extLst",
    "p": "pPr r|br|fld|m|AlternateContent endParaRPr",
    "r fld br": "rPr pPr t",
    "pPr": "lnSpc spcBef spcAft buClrTx buClr buSzTx buSzPct buSzPts buFontTx buFont buNone buAutoNum buChar buBlip"
    " tabLst defRPr extLst",
    "rPr endParaRPr defRPr": _RUN,
    "tbl": "tblPr tblGrid tr",
    "tblPr": f"{FILLS} effectLst effectDag tableStyle tableStyleId extLst",
    "tr": "tc extLst",
    "tc": "txBody tcPr extLst",
    "tcPr": f"lnL lnR lnT lnB lnTlToBr lnBlToTr cell3D {FILLS} headers extLst",
    "chartSpace": "date1904 lang roundedCorners AlternateContent style clrMapOvr pivotSource protection chart spPr txPr"
    " externalData printSettings userShapes extLst",
    "chart": "title autoTitleDeleted pivotFmts view3D floor sideWall backWall plotArea legend plotVisOnly"
    " dispBlanksAs showDLblsOverMax extLst",
    "plotArea": f"layout {PLOTS} {AXES.replace(' ', '|')} dTable spPr extLst",
    "title legend": "tx legendPos legendEntry layout overlay spPr txPr extLst",
    "ser": "idx order tx spPr invertIfNegative pictureOptions marker explosion dPt dLbls trendline errBars cat val xVal"
    " yVal smooth shape bubbleSize bubble3D extLst",
    "dPt": "idx invertIfNegative marker bubble3D explosion spPr pictureOptions extLst",
    "marker": "symbol size spPr extLst",
    "scaling": "logBase orientation max min extLst",
    "dLbls dLbl": _LABELS,
    AXES: _AXIS,
    PLOTS: _PLOT,
}


def parse(data: bytes) -> Element:
    """Entities are never expanded, and nothing is fetched."""
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))


def serialize(root: Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


@cache
def qualified(name: str) -> str:
    """`a:p/a:r` in lxml's notation."""
    steps = (step.partition(":") for step in name.split("/"))
    return "/".join(f"{{{NAMESPACES[prefix]}}}{tail}" if tail else prefix for prefix, _, tail in steps)


def local(element: Element) -> str:
    return element.tag.rpartition("}")[2]


@cache
def _steps(path: str) -> tuple[str, ...]:
    return tuple(map(qualified, path.split("/")))


def find(element: Element, path: str) -> Element:
    """The first child at each step of a path such as `p:spPr/a:xfrm`, or None. None has no children."""
    for tag in _steps(path):
        if element is None:
            break
        element = next(element.iterchildren(tag), None)
    return element


def find_all(element: Element, path: str) -> list[Element]:
    return [] if element is None else element.findall(qualified(path))


def attribute(element: Element, path: str, name: str = "val", default: Any = None) -> Any:
    found = find(element, path)
    return default if found is None else found.get(qualified(name), default)


def number(text: str | None, default: float = 0) -> float:
    """An attribute's number. Other writers leave fractions, and `50%` for 50000."""
    if not text:
        return default
    try:
        value = float(text[:-1]) * 1000 if text[-1] == "%" else float(text)
    except ValueError:
        return default
    return value if abs(value) < 1e18 else default


def new(tag: str, /, *children: Element, **attributes: object) -> Element:
    """An element. `r_id=` stands for `r:id`; children and attributes that are None are left out."""
    prefix = tag.partition(":")[0]
    element = etree.Element(qualified(tag), nsmap={prefix: NAMESPACES[prefix]})
    assign(element, **attributes)
    for child in children:
        if isinstance(child, str):
            element.text = child
        elif child is not None:
            element.append(child)
    return element


def root(tag: str, prefixes: str, /, *children: Element, **attributes: object) -> Element:
    """The top element of a new part, which declares the namespaces of all that it will hold."""
    element = etree.Element(qualified(tag), nsmap={prefix: NAMESPACES[prefix] for prefix in prefixes.split()})
    assign(element, **attributes)
    element.extend(child for child in children if child is not None)
    return element


def assign(element: Element, /, **attributes: object) -> Element:
    """Set attributes, and remove those that are None."""
    for name, value in attributes.items():
        name = R + name[2:] if name.startswith("r_") else name
        if value is None:
            element.attrib.pop(name, None)
        else:
            element.set(name, str(int(value) if isinstance(value, bool) else value))
    return element


@cache
def ranks_in(parent: str) -> dict[str, int]:
    order = next((order for names, order in _ORDERS.items() if parent in names.split()), "")
    return {name: rank for rank, names in enumerate(order.split()) for name in names.split("|")}


def insert(parent: Element, child: Element) -> Element:
    """Add `child` after the siblings that the schema puts before it or beside it."""
    ranks = ranks_in(local(parent))
    rank = ranks.get(local(child), len(ranks))
    earlier = [sibling for sibling in parent if ranks.get(local(sibling), len(ranks)) <= rank]
    parent.insert(parent.index(earlier[-1]) + 1 if earlier else 0, child)
    return child


def ensure(parent: Element, path: str) -> Element:
    """The element at `path`, made where it is missing."""
    for name in path.split("/"):
        found = find(parent, name)
        parent = insert(parent, new(name)) if found is None else found
    return parent


def put(parent: Element, child: Element, instead_of: str = "") -> Element:
    """Add `child` in the place of its namesakes, and of the choices that it excludes."""
    drop(parent, f"{local(child)} {instead_of}")
    return insert(parent, child)


def drop(parent: Element, names: str) -> None:
    """Remove the children that have one of these local names."""
    if parent is not None:
        unwanted = names.split()
        remove(child for child in parent if local(child) in unwanted)


def remove(elements: Iterable[Element]) -> None:
    for element in list(elements):
        if element is not None and element.getparent() is not None:
            element.getparent().remove(element)
