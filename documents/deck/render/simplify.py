"""Restates what the embedded renderer gets wrong or refuses, in terms that it draws well. The look is unchanged."""

import copy

from ..deck import Slide
from ..geometry import GroupSpace, Placement, transform_of
from ..inherit import members, placeholder_of
from ..package import Package
from ..theme import FILL_TAGS, Theme
from ..xml import (
    EMU,
    FILLS,
    MC,
    TRUE,
    A,
    C,
    Element,
    P,
    R,
    assign,
    attribute,
    drop,
    find,
    find_all,
    insert,
    local,
    new,
    number,
    put,
)

_PAINT = (FILL_TAGS, (A + "ln",), (A + "prstGeom", A + "custGeom"))
_NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
_DRAWING = "{http://schemas.microsoft.com/office/drawing/2008/diagram}"


def simplify_shapes(package: Package, part: str) -> None:
    """For a slide, a layout or a master."""
    root = package.xml(part)
    _inherit_color_map(package, part)
    for frame in list(root.iter(P + "graphicFrame")):
        if (plain := _object_preview(frame)) is not None or (plain := _diagram(package, part, frame)) is not None:
            frame.getparent().replace(frame, plain)
    for group in root.iter(P + "grpSp"):
        _bake_scale(group)
    for picture in root.iter(P + "pic"):
        _drop_padding(picture)
    for settings in root.iter(A + "tblPr"):  # else a table with no style gets the deck's default
        if find(settings, "a:tableStyleId") is None and find(settings, "a:tableStyle") is None:
            put(settings, new("a:tableStyleId", _NO_STYLE))
    for extent in root.iterfind(f".//{P}sp/{P}spPr/{A}xfrm/{A}ext"):  # else the text of a flat box is left out
        assign(extent, **{side: 1 for side in ("cx", "cy") if extent.get(side) == "0"})
    for mark in root.iter(P + "ph") if root.tag == P + "sldMaster" else ():
        assign(mark, idx=None)  # a layout's placeholder follows the master's of its type, not that of its index
    for text in root.iter(A + "t"):
        if text.text and "\t" in text.text:  # it would be drawn as a box
            text.text = text.text.replace("\t", " " * 6)
    for link in root.iterfind(f".//{A}rPr/{A}hlinkClick"):  # it would be drawn as plain text
        style = assign(link.getparent(), u=link.getparent().get("u", "sng"))
        if not any(extension.get("val") == "tx" for extension in link.iter("{*}hlinkClr")):
            put(style, new("a:solidFill", new("a:schemeClr", val="hlink")), FILLS)
    for gradient in root.iter(A + "gradFill"):
        assign(gradient, rotWithShape=True)


def spell_out_styles(root: Element, slide: Slide) -> None:
    """Give `root`, a copy of `slide`, the paint that its placeholders inherit, and smaller sub- and superscripts."""
    for shape in root.iter(P + "sp"):
        mark, own = placeholder_of(shape) if len(shape) else None, find(shape, "p:spPr")
        for ancestor, _ in () if mark is None or own is None else slide.design.heritage(mark).ancestors:
            for setting in find_all(ancestor, "p:spPr/*"):
                rivals = next((tags for tags in _PAINT if setting.tag in tags), ())
                if (
                    rivals
                    and setting.tag != A + "blipFill"
                    and not any(child.tag in rivals for child in find_all(own, "*"))
                ):
                    insert(own, copy.deepcopy(setting))
    raised = [style for style in root.iter(A + "rPr") if number(style.get("baseline"))]
    frames = {str(shape.id): shape.frame for shape in (slide.shapes() if raised else ()) if shape.frame}
    for style in raised:
        frame = frames.get(attribute(next(style.iterancestors(P + "sp"), None), "p:nvSpPr/p:cNvPr", "id"))
        sizes = (
            run.size for paragraph in (frame.paragraphs if frame else ()) for run in paragraph.runs if run.baseline
        )
        size = number(style.get("sz"), next(sizes, 18) * 100)
        assign(style, sz=max(100, round(size * 2 / 3)), baseline=round(number(style.get("baseline")) * 1.5))


def simplify_charts(package: Package, part: str, theme: Theme) -> bool:
    """Charts become groups of plain shapes. False if one is left, which the renderer would only sketch."""
    from .charts import Undrawable, chart_shapes

    all_drawn = True
    for link in list(package.xml(part).iter(C + "chart")):
        frame, chart = next(link.iterancestors(P + "graphicFrame"), None), package.target(part, link.get(R + "id"))
        try:
            if frame is None or not chart or (transform := transform_of(frame)) is None:
                raise Undrawable("it has no frame or no data")
            shapes = chart_shapes(package.xml(chart), theme, complex(*Placement.of(transform)[2:4]) / EMU)
            frame.getparent().replace(frame, _group(frame, shapes))
        except Undrawable:
            all_drawn = False
    return all_drawn


def _inherit_color_map(package: Package, part: str) -> None:
    """A slide takes its layout's override of the colour map, as a dark title layout expects."""
    root, path = package.xml(part), "p:clrMapOvr/a:overrideClrMapping"
    layout = package.related(part, "slideLayout") if root.tag == P + "sld" else None
    if layout and find(root, path) is None and (override := find(package.xml(layout), path)) is not None:
        put(root, new("p:clrMapOvr", copy.deepcopy(override)))


def _bake_scale(group: Element) -> None:
    """A group's scale moves and sizes its members. It must not thicken their lines or enlarge their text."""
    if (transform := transform_of(group)) is None or len(transform) != 4:
        return
    turn = dict(transform.attrib)
    transform.attrib.clear()
    space = GroupSpace(group)
    transform.attrib.update(turn)
    for member in members(group):
        if (own := transform_of(member)) is not None and len(own) >= 2:
            x, y, width, height, _ = map(round, space.outward(Placement.of(own)))
            assign(own[0], x=x, y=y)
            assign(own[1], cx=width, cy=height)
    transform[2].attrib.update(transform[0].attrib)
    transform[3].attrib.update(transform[1].attrib)


def _drop_padding(picture: Element) -> None:
    """A crop of less than nothing leaves a margin, where the renderer would stretch the picture."""
    crop, transform = find(picture, "p:blipFill/a:srcRect"), transform_of(picture)
    if crop is None or transform is None or len(transform) < 2:
        return
    left, top, right, bottom = sides = [number(crop.get(side)) / 1e5 for side in "ltrb"]
    if min(sides) >= 0 or max(left, 0) + max(right, 0) >= 1 or max(top, 0) + max(bottom, 0) >= 1:
        return
    x, y, width, height, rotation = Placement.of(transform)
    across, down = width / (1 - left - right), height / (1 - top - bottom)
    left, top, right, bottom = (max(-side, 0) * whole for side, whole in zip(sides, (across, down) * 2, strict=True))
    flip_h, flip_v = (-1 if transform.get(way) in TRUE else 1 for way in ("flipH", "flipV"))
    shift = complex(flip_h * (left - right), flip_v * (top - bottom)) / 2 * 1j ** (rotation / 90)
    assign(transform[0], x=round(x + (left + right) / 2 + shift.real), y=round(y + (top + bottom) / 2 + shift.imag))
    assign(transform[1], cx=round(width - left - right), cy=round(height - top - bottom))
    assign(crop, **{name: None for name, side in zip("ltrb", sides, strict=True) if side < 0})


def _object_preview(frame: Element) -> Element:
    """An embedded object shows as its picture. Add-ins leave specks of them on masters, which show as nothing."""
    if next(frame.iter(P + "oleObj"), None) is None or (transform := transform_of(frame)) is None:
        return None
    if max(Placement.of(transform)[2:4]) < EMU or frame[0][0].get("hidden") == "1":
        return _group(frame, [])
    return next(frame.iter(P + "pic"), None)


def _diagram(package: Package, part: str, frame: Element) -> Element:
    """SmartArt, as the shapes that PowerPoint last laid it out to."""
    data = package.target(part, attribute(frame, "a:graphic/a:graphicData/dgm:relIds", "r:dm"))
    pointer = next(package.xml(data).iter(_DRAWING + "dataModelExt"), None) if data else None
    drawing = None if pointer is None else package.target(part, pointer.get("relId"))
    if not drawing or package.relationships(drawing) or transform_of(frame) is None:
        return None
    tree, shapes = copy.deepcopy(package.xml(drawing)), []
    if next(tree.iter(_DRAWING + "grpSp", MC + "AlternateContent"), None) is not None:
        return None
    for element in tree.iter(_DRAWING + "*"):
        element.tag = P + local(element)
    for shape in find_all(tree, "p:spTree/p:sp"):
        shape.attrib.clear()
        put(shape[0], new("p:nvPr"))
        shapes.append(shape)
        if (area := find(shape, "p:txXfrm")) is not None:  # the text has a box of its own
            turn = int(Placement.of(area).rotation * 60000) + int(attribute(shape, "p:spPr/a:xfrm", "rot", 0))
            placed = new("a:xfrm", *area, rot=turn % 21600000)
            outline = new("a:prstGeom", prst="rect"), new("a:noFill"), new("a:ln", new("a:noFill")), new("a:effectLst")
            drop(shape, "txXfrm")
            shapes.append(label := copy.deepcopy(shape))
            put(label, new("p:spPr", placed, *outline))
            drop(shape, "txBody")
    return _group(frame, shapes) if shapes else None


def _group(frame: Element, shapes: list[Element]) -> Element:
    """`shapes`, placed from the frame's corner."""
    for index, shape in enumerate(shapes):
        assign(shape[0][0], id=10**6 + index)
    x, y, width, height, _ = map(round, Placement.of(transform_of(frame)))
    extent = {"cx": width, "cy": height}
    box = new("a:off", x=x, y=y), new("a:ext", **extent), new("a:chOff", x=0, y=0), new("a:chExt", **extent)
    identity = new("p:nvGrpSpPr", frame[0][0], new("p:cNvGrpSpPr"), new("p:nvPr"))
    return new("p:grpSp", identity, new("p:grpSpPr", new("a:xfrm", *box)), *shapes)
