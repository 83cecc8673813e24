"""Resolves a slide's shapes through its layout, its master and their theme."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from .geometry import GroupSpace, Placement, transform_of
from .model import NO_FILL, Fill, Kind, Shape
from .table_style import resolve_table
from .theme import STANDARD_MAP, Theme
from .typography import Style, Styles, body_style, text_frame
from .xml import MC, TRUE, A, Element, P, R, attribute, find, local, number

if TYPE_CHECKING:
    from .deck import Deck

SHAPE_TAGS = tuple(P + name for name in ("sp", "pic", "grpSp", "cxnSp", "graphicFrame"))
ROLES = {
    "ctrTitle": "title",
    "subTitle": "subtitle",
    "obj": "body",
    "pic": "picture",
    "clipArt": "picture",
    "tbl": "table",
    "dgm": "smartart",
    "dt": "date",
    "ftr": "footer",
    "hdr": "header",
    "sldNum": "number",
}
FURNITURE = ("date", "footer", "header", "number")
_GRAPHICS: dict[str, Kind] = {"table": "table", "chart": "chart", "chartex": "chart", "diagram": "smartart"}
_PLAYERS = (A + "videoFile", A + "audioFile", A + "quickTimeFile", A + "wavAudioFile")


def members(container: Element) -> Iterator[Element]:
    """The shapes in a tree or group, back to front. Of alternatives, the first: the one that PowerPoint shows."""
    for child in () if container is None else container:
        if child.tag in SHAPE_TAGS:
            if len(child) and len(child[0]):
                yield child
        elif child.tag == MC + "AlternateContent":
            yield from next((found for choice in child if (found := list(members(choice)))), ())


def placeholder_of(shape: Element) -> Element:
    return find(shape[0], "p:nvPr/p:ph")


def role_of(placeholder: Element) -> str:
    kind: str = placeholder.get("type", "obj")
    return ROLES.get(kind, kind)


class Heritage(NamedTuple):
    """What a shape inherits."""

    styles: Styles
    body: Style
    ancestors: list[tuple[Element, str]]  # placeholders and their parts, nearest first


class Design:
    """A layout, its master and their theme. Every slide that uses them shares one."""

    def __init__(self, deck: "Deck", layout: str | None, master: str | None, color_map: dict[str, str]) -> None:
        self.deck, self.layout, self.master = deck, layout, master
        package = deck.package
        self._master = package.xml(master) if master else None
        if not color_map:
            override = find(package.xml(layout), "p:clrMapOvr/a:overrideClrMapping") if layout else None
            mapping = find(self._master, "p:clrMap") if override is None else override
            color_map = STANDARD_MAP if mapping is None else dict(mapping.items())
        self.theme = Theme(package, package.related(master, "theme") if master else None, color_map)
        self.plain = Heritage(Styles(self.theme, None, find(deck.root, "p:defaultTextStyle")), {}, [])
        self._heritages: dict[tuple[str, str], Heritage] = {}

    def heritage(self, placeholder: Element) -> Heritage:
        key = role_of(placeholder), placeholder.get("idx", "0")
        if key not in self._heritages:
            self._heritages[key] = self._inherit(*key)
        return self._heritages[key]

    def _inherit(self, role: str, index: str) -> Heritage:
        ancestors = []
        candidates = self._placeholders(self.layout)
        same_role = [entry for entry in candidates if entry[1] == role]
        same_index = [entry for entry in candidates if entry[2] == index and (entry[1] == "title") == (role == "title")]
        matches = [entry for entry in same_role if entry in same_index]
        matches += same_role + same_index if role in FURNITURE else same_index + same_role
        if matches:
            ancestors.append((matches[0][0], self.layout or ""))
            role = matches[0][1]
        role = role if role == "title" or role in FURNITURE else "body"
        on_master = [shape for shape, kind, _ in self._placeholders(self.master) if kind == role]
        ancestors += [(shape, self.master or "") for shape in on_master[:1]]
        name = "other" if role in FURNITURE else role
        styles, body = self.plain.styles.under(find(self._master, f"p:txStyles/p:{name}Style")), {}
        for shape, _ in reversed(ancestors):
            styles = styles.under(
                find(shape, "p:txBody/a:lstStyle"), _font_reference(find(shape, "p:style"), self.theme)
            )
            body |= body_style(find(shape, "p:txBody/a:bodyPr"))
        return Heritage(styles, body | {"scale": None, "reduction": None}, ancestors)

    def _placeholders(self, part: str | None) -> list[tuple[Element, str, str]]:
        shapes = members(find(self.deck.package.xml(part), "p:cSld/p:spTree")) if part else ()
        found = ((shape, placeholder_of(shape)) for shape in shapes)
        return [(shape, role_of(mark), mark.get("idx", "0")) for shape, mark in found if mark is not None]


class Resolver:
    """Resolves the shapes of one part."""

    def __init__(self, design: Design, part: str) -> None:
        self.design, self.part, self.theme, self.package = design, part, design.theme, design.deck.package

    def shapes(
        self, container: Element, group: Shape | None = None, spaces: tuple[GroupSpace, ...] = ()
    ) -> list[Shape]:
        """Back to front, each group followed by its members."""
        found = []
        for element in members(container):
            found.append(shape := self.shape(element, group, spaces))
            if shape.kind == "group":
                found += self.shapes(element, shape, (GroupSpace(element), *spaces))
        return found

    def shape(self, element: Element, group: Shape | None, spaces: tuple[GroupSpace, ...]) -> Shape:
        identity, mark = element[0][0], placeholder_of(element)
        heritage = self.design.plain if mark is None else self.design.heritage(mark)
        lineage = [(element, self.part), *heritage.ancestors]
        placed = Placement(0, 0, 0, 0)
        for ancestor, _ in lineage:
            if (transform := transform_of(ancestor)) is not None and len(transform):
                placed = Placement.of(transform)
                break
        for space in spaces:
            placed = space.outward(placed)
        key = int(number(identity.get("id")))
        shape = Shape(element, key, identity.get("name", ""), "shape", placed.box, placed.rotation % 360, group=group)
        shape.placeholder = None if mark is None else role_of(mark)
        shape.alt = identity.get("descr", "")
        shape.hidden = identity.get("hidden") in TRUE or (group is not None and group.hidden)
        if len(identity) and (link := find(identity, "a:hlinkClick")) is not None:
            shape.link = self.link(link)
        match local(element):
            case "grpSp":
                shape.kind = "group"
            case "graphicFrame":
                self._graphic(shape)
            case "pic":
                self._paint(shape, lineage)
                self._picture(shape)
            case "cxnSp":
                self._paint(shape, lineage)
                shape.kind = "line"
            case _:
                self._paint(shape, lineage)
                self._text(shape, heritage)
        return shape

    def link(self, element: Element) -> str | int | None:
        link = self.package.relationships(self.part).get(element.get(R + "id"))
        if link is None or link.external:
            return link and link.target
        return next((slide.number for slide in self.design.deck.slides if slide.part == link.target), None)

    def _paint(self, shape: Shape, lineage: list[tuple[Element, str]]) -> None:
        fill, outlines, line_reference = None, [], None
        for element, part in lineage:
            properties, style = find(element, "p:spPr"), find(element, "p:style")
            for child in () if properties is None else properties:
                name = local(child)
                if name == "ln":
                    outlines.append(child)
                elif name.endswith("Geom"):
                    shape.geometry = shape.geometry or child.get("prst", "custom")
                elif name.endswith("Fill"):
                    fill = fill or self.theme.fill(properties, part) or self._group_fill(element)
            if style is not None:
                fill = fill or self.theme.referenced_fill(find(style, "a:fillRef"))
                line_reference = find(style, "a:lnRef") if line_reference is None else line_reference
        shape.fill = NO_FILL if shape.element.get("useBgFill") in TRUE else fill or NO_FILL
        shape.line = self.theme.line(outlines, line_reference)

    def _group_fill(self, element: Element) -> Fill:
        fills = (self.theme.fill(find(group, "p:grpSpPr"), self.part) for group in element.iterancestors(P + "grpSp"))
        return next(filter(None, fills), NO_FILL)

    def _text(self, shape: Shape, heritage: Heritage) -> None:
        element = shape.element
        if shape.placeholder or attribute(element[0], "p:cNvSpPr", "txBox") in TRUE:
            shape.kind = "text"
        elif shape.geometry == "line" or (shape.geometry or "")[:-1].endswith("Connector"):
            shape.kind = "line"
        if (body := find(element, "p:txBody")) is not None:
            font = _font_reference(find(element, "p:style"), self.theme)
            styles = heritage.styles.under(find(body, "a:lstStyle"), font)
            shape.frame = text_frame(body, styles, heritage.body | body_style(find(body, "a:bodyPr")), self.link)

    def _picture(self, shape: Shape) -> None:
        shape.kind = "picture" if next(shape.element[0].iter(*_PLAYERS), None) is None else "media"
        picture = next(shape.element.iter(P + "blipFill"), None)
        shape.part = self.package.target(self.part, attribute(picture, "a:blip", "r:embed"))
        if (crop := find(picture, "a:srcRect")) is not None:
            left, top, right, bottom = (number(crop.get(side)) / 1e5 for side in "ltrb")
            shape.crop = left, top, right, bottom

    def _graphic(self, shape: Shape) -> None:
        data = find(shape.element, "a:graphic/a:graphicData")
        if data is None or not len(data):
            shape.kind = "object"
            return
        shape.kind = _GRAPHICS.get(data.get("uri", "").rpartition("/")[2], "object")
        if shape.kind == "table":
            shape.table = resolve_table(data[0], self)
            x, y = shape.box[:2]  # the frame's own size is often stale, and PowerPoint ignores it
            shape.box = x, y, x + sum(shape.table.widths), y + sum(shape.table.heights)
        else:
            shape.part = self.package.target(self.part, data[0].get(R + "id") or data[0].get(R + "dm"))


def _font_reference(style: Element, theme: Theme) -> Style:
    """The font and colour that a shape's style gives its text."""
    reference = find(style, "a:fontRef")
    if reference is None:
        return {}
    font = {"major": "+mj-lt", "minor": "+mn-lt"}.get(reference.get("idx"))
    found = {"font": font and theme.font(font), "color": theme.color(reference)}
    return {name: value for name, value in found.items() if value}
