"""Shapes that leave the slide, or get in each other's way."""

from collections.abc import Iterator
from itertools import islice

from ..model import Box
from . import boxes
from .finding import Finding, Operation, Severity
from .paint import is_opaque_at
from .scene import MOST_LINES, Item, Scene, Text

_SLACK, _GAP = 2, 6  # points
_MOST_CLASHES = 2  # reported for one shape; moving it ends the rest too
_HOLLOW = ("smartart", "object")  # their frames are mostly air, which authors put to use


def off_slide(scene: Scene) -> Iterator[Finding]:
    reported = set()
    for item in scene.items:
        reach = boxes.union([item.bounds, *(text.ink for text in item.texts)])
        side, distance = max(boxes.overhang(reach, scene.page).items(), key=lambda entry: entry[1])
        if distance <= _SLACK or item.is_prompt or id(item.top) in reported or not (severity := _loss(scene, item)):
            continue
        gone = not boxes.meet(reach, scene.page)
        if gone and scene.is_animated(item, "path"):
            continue
        reported.add(id(item.top))
        where = "lies wholly outside the slide" if gone else f"runs {distance:.0f} pt past the {side} edge of the slide"
        whole = boxes.union(other.bounds for other in scene.items if other.top is item.top)
        x, y = (_shift(whole[axis], whole[axis + 2], scene.page[axis + 2]) for axis in (0, 1))
        scale = min(1, *(scene.page[axis + 2] / (whole[axis + 2] - whole[axis] or 1) for axis in (0, 1)))
        box = boxes.moved(item.top.box, x, y)
        if scale < 1:
            fitted = boxes.resized(boxes.common(box, scene.page), (box[2] - box[0]) * scale, (box[3] - box[1]) * scale)
            box = boxes.common(box, scene.page) if item.texts else fitted
            suggestion, edit = "Make it small enough for the slide.", scene.update(item.top, box=boxes.rounded(box))
        else:
            suggestion, edit = "Move it onto the slide.", scene.update(item.top, x=round(box[0], 1), y=round(box[1], 1))
        safe = not gone and scale == 1 and (severity != "low" or bool(item.texts))  # else it may be there on purpose
        yield scene.finding(item, "off_slide", severity, f"{item.label} {where}", suggestion, edit, safe)


def _loss(scene: Scene, item: Item) -> Severity | None:
    """How much it matters. Backdrops and ornaments bleed off the edge on purpose."""
    sides = boxes.overhang(item.bounds, scene.page)
    if max(sides.values()) <= _SLACK:
        return None  # only its text is out, which is overflow
    outside = 1 - boxes.share_inside(item.bounds, scene.page)
    if any(max(boxes.overhang(text.ink, scene.page).values()) > _SLACK for text in item.texts):
        return "high"
    if item.shape.kind == "line" or not boxes.area(item.bounds):
        return "low" if max(sides.values()) > 36 else None
    bleeds = min(sides["left"], sides["right"]) > -_SLACK or min(sides["top"], sides["bottom"]) > -_SLACK
    if item.shape.kind in _HOLLOW and outside < 0.15:
        return "low"
    if item.is_block and not (bleeds and item.shape.kind == "picture"):
        return "high" if outside > 0.25 else "medium" if outside > 0.04 else "low"
    if item.texts and item.is_framed and not bleeds:
        return "medium" if outside > 0.04 else "low"
    if item.texts:
        return "medium" if outside > 0.15 else "low" if outside > 0.05 else None
    if not (item.is_framed or item.is_block):
        return None
    return "medium" if outside > 0.99 else "low" if outside > (0.4 if bleeds else 0.15) else None


def _shift(start: float, end: float, length: float) -> float:
    """The move that brings a span within `length`, with a little margin where there is room."""
    margin = max(0, min(2 * _GAP, (length - (end - start)) / 2))
    return margin - start if start < 0 else max(-start, length - margin - end) if end > length else 0


def overlap(scene: Scene) -> Iterator[Finding]:
    shown = (item for item in scene.items if not item.is_prompt and not scene.is_animated(item, "exit", "path"))
    reaches = [
        (item, boxes.union([item.bounds, *(text.ink for text in item.texts)]))
        for item in shown
        if item.texts or item.is_block or item.is_filled
    ]
    reported = set()
    for index, (upper, above) in enumerate(reaches):
        if scene.is_animated(upper, "entr"):
            continue  # brought in over the rest, as a step of the talk
        beneath = (lower for lower, below in reversed(reaches[:index]) if boxes.meet(below, above))
        clashes = ((lower, clash) for lower in beneath if (clash := _clash(scene, lower, upper)))
        for lower, (severity, message) in islice(clashes, _MOST_CLASHES):
            if lower.top is upper.top or (id(lower.top), id(upper.top)) not in reported:
                reported.add((id(lower.top), id(upper.top)))
                yield scene.finding(upper, "overlap", severity, message, *_separate(scene, upper, lower))


def _clash(scene: Scene, lower: Item, upper: Item) -> tuple[Severity, str] | None:
    """What is wrong with `upper` lying on `lower`. Text on a card, a label on a picture and a badge are all fine."""
    if hidden := max((_hidden(scene, text, upper) for text in lower.texts), default=0):
        severity: Severity = "low" if lower.is_furniture else "high" if hidden > 0.2 else "medium"
        return severity, f"{upper.label} covers the text of {lower.label}"
    for first in lower.texts:
        for second in upper.texts:
            if boxes.meet(first.ink, second.ink) and _collide(first, second):
                return "high", f"the text of {upper.label} runs into that of {lower.label}"
    if lower.top is upper.top:
        return None
    shared = boxes.area(boxes.common(lower.bounds, upper.bounds))
    small, large = sorted(max(1.0, boxes.area(item.bounds)) for item in (lower, upper))
    if boxes.share_inside(scene.page, lower.bounds) > 0.85:
        return None  # a backdrop
    if any(item.shape.kind in _HOLLOW for item in (lower, upper)) and shared < 0.6 * large:
        return None
    if lower.is_block and upper.texts and not (upper.is_filled or upper.is_block):
        points = upper.texts[0].points
        over = sum(lower.covers(point) is True and is_opaque_at(scene, lower, point) for point in points) / len(points)
        within = sum(lower.covers(point) is not False for point in points) / len(points)
        if over > 0.15 and within < 0.85:
            return "medium", f"the text of {upper.label} crosses the edge of {lower.label}"
    solid = all(item.is_block or (item.is_filled and item.texts) for item in (lower, upper))
    is_inset = small < 0.3 * large and small == max(1.0, boxes.area(upper.bounds))
    on_card = not lower.is_block and boxes.share_inside(upper.bounds, lower.bounds) > 0.95 and small < 0.9 * large
    if (
        solid
        and shared > 0.12 * small
        and not (is_inset and (shared > 0.9 * small or small < 0.1 * large))
        and not on_card
    ):
        middle = boxes.centre(boxes.common(lower.bounds, upper.bounds))
        if all(item.covers(middle) and is_opaque_at(scene, item, middle) for item in (lower, upper)):
            share = boxes.share_inside(lower.bounds, upper.bounds)
            return "medium", f"{upper.label} overlaps {max(share, 0.01):.0%} of {lower.label}"
    covered = boxes.share_inside(lower.bounds, upper.bounds)
    is_solid_on_top = upper.shape.fill.opacity > 0.9 and upper.covers(boxes.centre(lower.bounds))
    if lower.is_block and covered > 0.5 and upper.is_filled and is_solid_on_top:
        return "medium", f"{upper.label} hides {covered:.0%} of {lower.label}"
    return None


def _hidden(scene: Scene, text: Text, cover: Item) -> float:
    """The share of `text` that `cover` hides, if that is more than a letter or so."""
    if not (cover.is_block or cover.is_filled) or not boxes.meet(text.ink, cover.bounds):
        return 0
    hits = sum(cover.covers(point) is True and is_opaque_at(scene, cover, point) for point in text.points)
    return hits / len(text.points) if hits >= min(3, len(text.points)) else 0


def _collide(first: Text, second: Text) -> bool:
    """Lines collide if they share about a letter's width and a third of its height: less is only tight setting."""
    for line in first.layout.lines[:MOST_LINES]:
        box = second.own_box(first, line.box)
        if box is None:
            return sum(map(second.touches, first.points)) >= min(3, len(first.points))
        for other in second.layout.lines[:MOST_LINES]:
            x0, y0, x1, y1 = boxes.common(box, other.box)
            size = min(line.size, other.size)
            if x1 - x0 > 0.45 * size and y1 - y0 > 0.3 * size:
                return True
    return False


def _separate(scene: Scene, upper: Item, lower: Item) -> tuple[str, list[Operation]]:
    """The shortest move to free space. What belongs where is the author's call, so it is never made unasked."""
    shape = upper.shape if upper.top is lower.top else upper.top
    own: Box = boxes.union(item.bounds for item in scene.items if item is upper or item.top is shape)
    other = boxes.union([lower.bounds, *(text.ink for text in lower.texts)])
    moves = [(other[2] + _GAP - own[0], 0), (other[0] - _GAP - own[2], 0)]
    moves += [(0, other[3] + _GAP - own[1]), (0, other[1] - _GAP - own[3])]
    taken = [item.bounds for item in scene.items if item.top is not upper.top and (item.texts or item.is_block)]

    def cost(move: tuple[float, float]) -> tuple[bool, bool, float]:
        box = boxes.moved(own, *move)
        crowded = any(boxes.meet(box, bounds) for bounds in taken)
        return boxes.share_inside(box, scene.page) < 0.999, crowded, abs(move[0]) + abs(move[1])

    best = min(moves, key=cost)
    x, y, *_ = boxes.rounded(boxes.moved(shape.box, *best))
    advice = "Move it clear" + (", and make room: the slide has none to spare." if any(cost(best)[:2]) else ".")
    return advice, scene.update(shape, x=x, y=y)
