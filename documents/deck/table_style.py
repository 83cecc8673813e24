"""A table's cells, with the table's style resolved."""

from typing import TYPE_CHECKING

from .model import NO_FILL, Cell, Fill, Table
from .theme import Theme
from .typography import Style, text_frame
from .xml import EMU, TRUE, A, Element, attribute, find, find_all, local, new, number

if TYPE_CHECKING:
    from .inherit import Resolver

DEFAULT_STYLE = "{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}"
# PowerPoint knows its own styles by id, so a file need not spell them out. These are "Medium Style 2".
MEDIUM_STYLES = {
    DEFAULT_STYLE: "accent1",
    "{21E4AEA4-8DFA-4A89-87EB-49C32662AFE0}": "accent2",
    "{F5AB1C69-6EDB-4FF4-983F-18BD219EF322}": "accent3",
    "{00A15C55-8517-42AA-B614-E9B94910E393}": "accent4",
    "{7DF18680-E054-41AD-8BC1-D1AEF772440D}": "accent5",
    "{93296810-A885-4BE3-A3E7-6D5BEEA58F35}": "accent6",
    "{073A0DAA-6AF3-43AB-8588-CEC1D06C72B9}": "dk1",
}
_CELL_SETTINGS = {"marL": "lIns", "marT": "tIns", "marR": "rIns", "marB": "bIns", "anchor": "anchor", "vert": "vert"}


def resolve_table(table: Element, resolver: "Resolver") -> Table:
    properties, rows = find(table, "a:tblPr"), find_all(table, "a:tr")
    widths = [number(column.get("w")) / EMU for column in find_all(table, "a:tblGrid/a:gridCol")]
    flags = set() if properties is None else {name for name, value in properties.items() if value in TRUE}
    style = _style(properties, resolver)
    regions = {} if style is None else {local(region): _region(region, resolver.theme) for region in style}
    looks, cells = {}, []
    for y, row in enumerate(rows):
        cells.append([])
        for x, cell in enumerate(row.iterchildren(A + "tc")):
            names = _regions_at(y, x, len(rows), len(widths), flags)
            if names not in looks:
                font, fill = {}, NO_FILL
                for region_font, region_fill in (regions[name] for name in names if name in regions):
                    font, fill = font | region_font, region_fill or fill
                looks[names] = resolver.design.plain.styles.under(None, font), fill
            styles, fill = looks[names]
            own, body = find(cell, "a:tcPr"), find(cell, "a:txBody")
            settings = (
                {} if own is None else {ours: own.get(name) for name, ours in _CELL_SETTINGS.items() if own.get(name)}
            )
            frame = text_frame(body, styles.under(find(body, "a:lstStyle")), settings, resolver.link)
            spans = (max(1, int(number(cell.get(name), 1))) for name in ("rowSpan", "gridSpan"))
            covered = cell.get("hMerge") in TRUE or cell.get("vMerge") in TRUE
            cells[-1].append(Cell(frame, resolver.theme.fill(own, resolver.part) or fill, *spans, covered=covered))
    return Table(widths, [number(row.get("h")) / EMU for row in rows], cells)


def medium_style(style_id: str) -> Element:
    """The definition of one of `MEDIUM_STYLES`."""

    def solid(color: str, tint: int | None = None) -> Element:
        return new("a:solidFill", new("a:schemeClr", new("a:tint", val=tint) if tint else None, val=color))

    def region(name: str, tint: int | None, text: str | None, borders: str = "") -> Element:
        font = new("a:fontRef", new("a:prstClr", val="black"), idx="minor")
        font = new("a:tcTxStyle", font, new("a:schemeClr", val=text), b=None if tint else "on") if text else None
        edges = new("a:tcBdr", *(new(f"a:{side}", new("a:ln", solid("lt1"), w=EMU)) for side in borders.split()))
        return new(f"a:{name}", font, new("a:tcStyle", edges, new("a:fill", solid(MEDIUM_STYLES[style_id], tint))))

    return new(
        "a:tblStyle",
        region("wholeTbl", 20000, "dk1", "left right top bottom insideH insideV"),
        *(region(name, 40000, None) for name in ("band1H", "band1V")),
        *(region(name, None, "lt1") for name in ("lastCol", "firstCol", "lastRow", "firstRow")),
        styleId=style_id,
        styleName=f"Medium Style 2 - {MEDIUM_STYLES[style_id]}",
    )


def _style(properties: Element, resolver: "Resolver") -> Element:
    reference = find(properties, "a:tableStyleId")
    if reference is None:
        return find(properties, "a:tableStyle")
    part = resolver.package.related(resolver.design.deck.part, "tableStyles")
    for style in resolver.package.xml(part) if part else ():
        if style.get("styleId") == reference.text:
            return style
    return medium_style(reference.text) if reference.text in MEDIUM_STYLES else None


def _region(region: Element, theme: Theme) -> tuple[Style, Fill | None]:
    font: Style = {}
    if (text := find(region, "a:tcTxStyle")) is not None:
        font = {name: text.get(name[0]) == "on" for name in ("bold", "italic") if text.get(name[0]) in ("on", "off")}
        if color := theme.color([child for child in text if local(child).endswith("Clr")]):
            font["color"] = color
        if typeface := attribute(text, "a:font/a:latin", "typeface"):
            font["font"] = theme.font(typeface)
    fill = theme.fill(find(region, "a:tcStyle/a:fill"), "")
    return font, fill or theme.referenced_fill(find(region, "a:tcStyle/a:fillRef"))


def _regions_at(row: int, column: int, rows: int, columns: int, flags: set[str]) -> tuple[str, ...]:
    """The regions of a style that cover a cell, weakest first."""
    names = ["wholeTbl"]
    if "bandRow" in flags:
        names.append("band2H" if (row - ("firstRow" in flags)) % 2 else "band1H")
    if "bandCol" in flags:
        names.append("band2V" if (column - ("firstCol" in flags)) % 2 else "band1V")
    edges = {
        "lastCol": column == columns - 1,
        "firstCol": column == 0,
        "lastRow": row == rows - 1,
        "firstRow": row == 0,
    }
    return (*names, *(name for name, here in edges.items() if here and name in flags))
