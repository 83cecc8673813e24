"""Operations on several shapes at once: delete, order, group, align, distribute and copy."""

from copy import deepcopy
from typing import Annotated, Any, Literal

from ..deck import Slide
from ..geometry import GroupSpace, Placement, transform_of
from ..inherit import SHAPE_TAGS, members, placeholder_of
from ..model import Shape
from ..rules import PRESETS
from ..xml import EMU, FILLS, MC, TRUE, A, Element, P, R, assign, ensure, find, local, new, put, remove
from .batch import Batch, append_shape, find_shapes, free_id, outermost, resolve
from .cloning import Cloner, drop_references
from .placing import place, placement, refit_groups, union, write_members_frame, write_placement
from .schema import EditError, Note
from .specs import Id
from .text import freeze
from .timing import references, smartart_drawing, tidied
from .values import emu, set_fill

_EDGES = {"left": (0, 0), "center": (0, 0.5), "right": (0, 1), "top": (1, 0), "middle": (1, 0.5), "bottom": (1, 1)}


def delete(batch: Batch, *, slide: int, ids: list[Id]) -> None:
    page = batch.slide(slide)
    with tidied(page):
        for shape in find_shapes(page, ids):
            element = outermost(shape.element)
            parent = element.getparent()
            parent.remove(element)
            refit_groups(parent)


def order(batch: Batch, *, slide: int, ids: list[Id], to: Literal["front", "back", "forward", "backward"]) -> None:
    page = batch.slide(slide)
    picked = {outermost(shape.element) for shape in find_shapes(page, ids)}
    elements = [element for element in page.tree.iter() if element in picked]
    for element in elements if to in ("front", "backward") else reversed(elements):
        others = list(element.itersiblings(*SHAPE_TAGS, MC + "AlternateContent", preceding="back" in to))
        if others and (to in ("front", "back") or others[0] not in picked):
            anchor = others[-1 if to in ("front", "back") else 0]
            (anchor.addprevious if "back" in to else anchor.addnext)(element)


def group(batch: Batch, *, slide: int, ids: list[Id], name: str | None = None) -> dict[str, Any]:
    page = batch.slide(slide)
    shapes = find_shapes(page, ids, least=2)
    for shape in shapes:
        if shape.placeholder or shape.table or transform_of(shape.element) is None:
            raise EditError(f"shape {shape.id} is a placeholder or a table, which PowerPoint cannot group", "ids")
    picked = [outermost(shape.element) for shape in shapes]
    if len({element.getparent() for element in picked}) > 1:
        raise EditError("these shapes are in different groups. Ungroup them first", "ids")
    picked.sort(key=picked[0].getparent().index)
    key = free_id(page)
    identity = new("p:cNvPr", id=key, name=name or f"Group {key - 1}")
    element = new("p:grpSp", new("p:nvGrpSpPr", identity, new("p:cNvGrpSpPr"), new("p:nvPr")), new("p:grpSpPr"))
    bounds = union(Placement.of(transform_of(shape.element)) for shape in shapes)
    write_members_frame(write_placement(element, bounds), bounds)
    picked[-1].addnext(element)
    element.extend(picked)
    return {"id": key}


def ungroup(batch: Batch, *, slide: int, ids: list[Id]) -> None:
    page = batch.slide(slide)
    with tidied(page):
        for shape in find_shapes(page, ids):
            if shape.kind != "group":
                raise EditError(f"shape {shape.id} is not a group", "ids")
            for member in members(shape.element):
                _leave_group(member, shape.element)
            for child in list(shape.element):
                if local(child) not in ("nvGrpSpPr", "grpSpPr", "extLst"):
                    outermost(shape.element).addprevious(child)
            remove([outermost(shape.element)])


def align(
    batch: Batch,
    *,
    slide: int,
    ids: list[Id],
    edge: Literal["left", "center", "right", "top", "middle", "bottom"],
    to: Annotated[Id | None, Note('or "slide"; default: their bounds')] = None,
) -> None:
    page = batch.slide(slide)
    shapes, (axis, share) = find_shapes(page, ids), _EDGES[edge]
    if to == "slide" or (to is None and len(shapes) == 1):
        bounds = Placement(0, 0, batch.deck.size[0] * EMU, batch.deck.size[1] * EMU)
    else:
        bounds = union(map(placement, shapes if to is None else find_shapes(page, [to])))
    for shape in shapes:
        own = placement(shape).upright
        _shift(page, shape, axis, bounds[axis] + share * bounds[axis + 2] - own[axis] - share * own[axis + 2])


def distribute(
    batch: Batch, *, slide: int, ids: list[Id], direction: Literal["horizontal", "vertical"], gap: float | None = None
) -> None:
    page, axis = batch.slide(slide), int(direction == "vertical")
    shapes = sorted(find_shapes(page, ids, least=3 if gap is None else 2), key=lambda s: placement(s).upright[axis])
    boxes = [placement(shape).upright for shape in shapes]
    bounds = union(boxes)
    step = (
        (bounds[axis + 2] - sum(box[axis + 2] for box in boxes)) / (len(boxes) - 1) if gap is None else emu(gap, "gap")
    )
    at = bounds[axis]
    for shape, box in zip(shapes, boxes, strict=True):
        _shift(page, shape, axis, at - box[axis])
        at += box[axis + 2] + step


def copy_shapes(
    batch: Batch,
    *,
    slide: int,
    ids: list[Id],
    source: str | None = None,
    to: Annotated[int, Note("a slide")],
    dx: float = 0,
    dy: float = 0,
) -> dict[str, Any]:
    origin, page = batch.slide(slide, source=source), batch.slide(to, "to")
    cloner, renumbered, copies = Cloner(origin.deck, batch.deck), {}, []
    for shape in find_shapes(origin, ids):
        copy = append_shape(page, deepcopy(outermost(shape.element)))
        for identity in copy.iter(P + "cNvPr"):
            if identity.get("id") not in renumbered:  # a shape and its fallback share one id
                renumbered[identity.get("id")] = free_id(page)
            assign(identity, id=renumbered[identity.get("id")])
            remove([find(identity, "a:extLst")])
        _relink(cloner, origin, page, copy)
        element = next(members([copy]))
        for ancestor in shape.element.iterancestors(P + "grpSp"):
            _leave_group(element, ancestor)
        if shape.placeholder:
            _detach(element, shape)
        placed = placement(shape)
        write_placement(element, placed._replace(x=placed.x + emu(dx, "dx"), y=placed.y + emu(dy, "dy")))
        copies.append(element)
    for end in [end for copy in copies for end in copy.iter(A + "stCxn", A + "endCxn")]:
        remove([] if assign(end, id=renumbered.get(end.get("id"))).get("id") else [end])
    return {"ids": [int(copy[0][0].get("id")) for copy in copies]}


def _shift(slide: Slide, shape: Shape, axis: int, distance: float) -> None:
    if abs(distance) >= 1:
        now = placement(shape := resolve(slide, shape.element))
        place(slide, shape, now._replace(y=now.y + distance) if axis else now._replace(x=now.x + distance))


def _leave_group(member: Element, group: Element) -> None:
    """Give a member what it had from its group: its place, its flips and its fill."""
    space = GroupSpace(group)
    if (transform := transform_of(member)) is not None:
        write_placement(member, space.outward(Placement.of(transform)))
        for name, sign in zip(("flipH", "flipV"), space.flips, strict=True):
            if sign < 0 and member.tag != P + "graphicFrame":
                assign(transform, **{name: transform.get(name) not in TRUE or None})
    fills = [child for child in find(group, "p:grpSpPr") if local(child) in FILLS.split()]
    for marker in [m for name in ("spPr", "grpSpPr") if (m := find(member, f"p:{name}/a:grpFill")) is not None]:
        put(marker.getparent(), deepcopy(fills[0]) if fills else new("a:noFill"), FILLS)


def _detach(element: Element, shape: Shape) -> None:
    """A copy of a placeholder is an ordinary shape, so what it inherited is written into it."""
    remove([placeholder_of(element)])
    if (properties := find(element, "p:spPr")) is not None and find(properties, "a:custGeom") is None:
        assign(ensure(properties, "a:prstGeom"), prst=shape.geometry if shape.geometry in PRESETS else "rect")
    if shape.fill.kind == "solid":
        set_fill(properties, shape.fill.colors[0], "fill")
    if shape.frame:
        assign(ensure(element[0], "p:cNvSpPr"), txBox=1)
        freeze(find(element, "p:txBody"), shape.frame)


def _relink(cloner: Cloner, origin: Slide, page: Slide, copy: Element) -> None:
    """Give a copied shape relationships of its own slide."""
    package, links, keys = page.deck.package, origin.deck.package.relationships(origin.part), {}
    for key in sorted(references(copy) & links.keys()):
        link = links[key]
        if (target := cloner.follow(link)) is None:
            drop_references(copy, key)
            continue
        keys[key] = package.relate(page.part, link.type, target, link.external)
        if link.kind == "diagramData" and (drawing := links.get(smartart_drawing(origin, link.target))):
            for mark in package.xml(target).iter("{*}dataModelExt"):
                assign(mark, relId=package.relate(page.part, drawing.type, cloner.part(drawing.target)))
    for element in copy.iter():
        for name, value in element.items():
            if name.startswith(R) and value in keys:
                element.set(name, keys[value])
    if any(element.get("spid") for element in copy.iter(P + "oleObj")) and "vmlDrawing" in [
        link.kind for link in links.values()
    ]:
        raise EditError("this embedded object is drawn by its slide, and cannot leave it. Use copy_slide", "ids")
    cloner.table_styles(copy)
