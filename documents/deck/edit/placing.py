"""Moves and resizes shapes. Groups keep fitting their members, and connectors stay attached."""

import cmath
import math
from collections.abc import Iterable

from ..deck import Slide
from ..geometry import GroupSpace, Placement, transform_of
from ..inherit import SHAPE_TAGS, members
from ..model import Shape
from ..read import rounded
from ..xml import EMU, TRUE, A, Element, P, assign, ensure, find, find_all, new, number, remove
from .batch import outermost
from .schema import EditError
from .values import Spec, emu

PLACE_KEYS = ("box", "x", "y", "width", "height", "rotation")


def placement(shape: Shape) -> Placement:
    x0, y0, x1, y1 = (side * EMU for side in shape.box)
    return Placement(x0, y0, x1 - x0, y1 - y0, shape.rotation)


def wanted_placement(shape: Shape, spec: Spec) -> Placement:
    """Where `spec` puts a shape. A number that is as it was read keeps the precision that reading rounded away."""
    now = placement(shape)
    x, y, width, height, rotation = now
    if "box" in spec:
        box, seen = spec["box"], rounded(shape.box)
        if box[2] < box[0] or box[3] < box[1]:
            raise EditError(f"{list(box)} is inside out. Give [x0, y0, x1, y1], not a width and a height", "box")
        x, y = (now[n] if box[n] == seen[n] else emu(box[n], "box") for n in (0, 1))
        width, height = (
            now[n + 2]
            if math.isclose(box[n + 2] - box[n], seen[n + 2] - seen[n], abs_tol=1e-6)
            else emu(box[n + 2], "box") - start
            for n, start in enumerate((x, y))
        )
    x, y = (emu(spec[key], key) if key in spec else value for key, value in (("x", x), ("y", y)))
    width, height = (
        emu(spec[key], key, low=0) if key in spec else value for key, value in (("width", width), ("height", height))
    )
    if shape.kind == "picture" and now.width and now.height and "box" not in spec and spec.get("fit") != "stretch":
        if "height" not in spec:
            height = width * now.height / now.width
        elif "width" not in spec:
            width = height * now.width / now.height
    return Placement(x, y, width, height, spec.get("rotation", rotation) % 360)


def place(slide: Slide, shape: Shape, placed: Placement) -> None:
    """Put a shape at a place on the slide, whatever groups it is in."""
    before = placement(shape)
    if shape.element.tag == P + "graphicFrame" and placed.rotation != before.rotation:
        raise EditError(f"a {shape.kind} cannot be rotated", "rotation")
    _put(shape.element, placed)
    if shape.table:
        for path, name, factor in (("a:tblGrid/a:gridCol", "w", 2), ("a:tr", "h", 3)):
            if before[factor] and abs(placed[factor] - before[factor]) >= 1:
                for line in find_all(find(shape.element, "a:graphic/a:graphicData/a:tbl"), path):
                    line.set(name, str(round(number(line.get(name)) * placed[factor] / before[factor])))
    _drag_connectors(slide, shape, before, placed)
    refit_groups(shape.element.getparent())


def write_placement(element: Element, placed: Placement) -> Element:
    """Set a shape's own transform, in its parent's coordinates."""
    holder = {P + "graphicFrame": "p:xfrm", P + "grpSp": "p:grpSpPr/a:xfrm"}.get(element.tag, "p:spPr/a:xfrm")
    transform = ensure(element, holder)
    x, y, width, height = (emu(value / EMU, "box", low=-2e9, high=2e9) for value in placed[:4])
    assign(ensure(transform, "a:off"), x=x, y=y)
    assign(ensure(transform, "a:ext"), cx=width, cy=height)
    if (turn := round(placed.rotation * 60000) % 21600000) != number(transform.get("rot")) % 21600000:
        assign(transform, rot=turn or None)
    return transform


def union(places: Iterable[Placement]) -> Placement:
    boxes = [place.upright for place in places]
    x, y = min(box.x for box in boxes), min(box.y for box in boxes)
    return Placement(x, y, max(box.x + box.width for box in boxes) - x, max(box.y + box.height for box in boxes) - y)


def refit_groups(container: Element) -> None:
    """Shrink or grow the groups from `container` outwards to what they hold, and drop those that hold nothing."""
    for group in [element for element in (container, *container.iterancestors()) if element.tag == P + "grpSp"]:
        places = [Placement.of(t) for member in members(group) if (t := transform_of(member)) is not None]
        if places:
            inner, space = union(places), GroupSpace(group)
            write_members_frame(write_placement(group, space.outward(inner)), inner)
        elif not any(child.tag.endswith("AlternateContent") or child.tag in SHAPE_TAGS for child in group):
            remove([outermost(group)])


def write_members_frame(transform: Element, inner: Placement) -> None:
    assign(ensure(transform, "a:chOff"), x=round(inner.x), y=round(inner.y))
    assign(ensure(transform, "a:chExt"), cx=round(inner.width), cy=round(inner.height))


def draw_line(element: Element, start: complex, end: complex, rotation: float = 0) -> None:
    """Run a line between two points of the slide, in EMU."""
    span, centre = (end - start) / cmath.rect(1, math.radians(rotation)), (start + end) / 2
    width, height = abs(span.real), abs(span.imag)
    _put(element, Placement(centre.real - width / 2, centre.imag - height / 2, width, height, rotation))
    assign(transform_of(element), flipH=span.real < -0.5 or None, flipV=span.imag < -0.5 or None)


def connect(line: Element, first: Shape, second: Shape) -> None:
    """Join the nearest sides of two shapes."""
    sites = [list(enumerate(_sites(placement(shape)))) for shape in (first, second)]
    start, end = min(((a, b) for a in sites[0] for b in sites[1]), key=lambda pair: abs(pair[0][1] - pair[1][1]))
    draw_line(line, start[1], end[1])
    ends = find(line, "p:nvCxnSpPr/p:cNvCxnSpPr")
    for tag, shape, (index, _) in (("a:stCxn", first, start), ("a:endCxn", second, end)):
        remove([find(ends, tag)])
        # Presets number their own sites. These have one on each side, anticlockwise from the top.
        if shape.geometry in (None, "rect", "roundRect", "diamond", "ellipse") and shape.kind != "group":
            assign(ensure(ends, tag), id=shape.id, idx=index * (2 if shape.geometry == "ellipse" else 1))


def _put(element: Element, placed: Placement) -> None:
    for group in reversed(list(element.iterancestors(P + "grpSp"))):
        placed = GroupSpace(group).inward(placed)
    wrapper = outermost(element)
    for twin in [element] if wrapper is element else [choice[0] for choice in wrapper if len(choice)]:
        if twin.tag == P + "grpSp" and find(twin, "p:grpSpPr/a:xfrm/a:chExt") is None:
            write_members_frame(ensure(twin, "p:grpSpPr/a:xfrm"), GroupSpace(twin).inner)
        if twin.tag in SHAPE_TAGS:
            write_placement(twin, placed)


def _frame(placed: Placement) -> tuple[complex, complex]:
    centre = complex(placed.x + placed.width / 2, placed.y + placed.height / 2)
    return centre, cmath.rect(1, math.radians(placed.rotation))


def _sites(placed: Placement) -> list[complex]:
    centre, turn = _frame(placed)
    across, down = placed.width / 2, placed.height / 2 * 1j
    return [centre + offset * turn for offset in (-down, -across, down, across)]


def _drag_connectors(slide: Slide, shape: Shape, before: Placement, after: Placement) -> None:
    moved = {identity.get("id") for identity in shape.element.iter(P + "cNvPr")}
    glued = {
        end.getparent().getparent().getparent()
        for end in slide.tree.iter(A + "stCxn", A + "endCxn")
        if end.get("id") in moved
    }
    glued -= set(shape.element.iter(P + "cxnSp"))
    (old_centre, old_turn), (centre, turn) = _frame(before), _frame(after)
    for line in [other for other in slide.shapes() if other.element in glued] if glued else ():
        placed, transform = placement(line), transform_of(line.element)
        if transform is None:
            continue
        across, down = (-1 if transform.get(name) in TRUE else 1 for name in ("flipH", "flipV"))
        middle, own_turn = _frame(placed)
        half = complex(placed.width * across, placed.height * down) / 2 * own_turn
        ends = [middle - half, middle + half]
        for index, tag in enumerate(("stCxn", "endCxn")):
            if any(end.get("id") in moved for end in line.element.iter(A + tag)):
                offset = (ends[index] - old_centre) / old_turn
                x, y = (
                    offset.real * after.width / (before.width or 1),
                    offset.imag * after.height / (before.height or 1),
                )
                ends[index] = centre + complex(x, y) * turn
        draw_line(line.element, ends[0], ends[1], placed.rotation)
        refit_groups(line.element.getparent())


def new_transform(tag: str = "a:xfrm") -> Element:
    return new(tag, new("a:off", x=0, y=0), new("a:ext", cx=0, cy=0))
