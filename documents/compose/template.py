"""A user's template, seen as the few layouts that composing needs. Its design is read, never changed."""

from dataclasses import replace

from ...base.errors import InputError
from ..deck.deck import Deck, Slide
from ..deck.model import Shape
from .layouts import CITATION_SIZE, GAP, Box, Layout, Role, Slot

_LABEL, _SOURCE = 22, 20
_FURNITURE = ("date", "footer", "number")
_ANCHORS = {"top": "t", "middle": "ctr", "bottom": "b"}


def template_layouts(deck: Deck) -> dict[str, Layout]:
    """Built on the template's title layout, and on its roomiest layout with one title above one body."""
    width, height = deck.size
    found = [(position, layout, _holders(layout)) for position, layout in enumerate(deck.layouts, 1)]

    def suits_text(holders: list[Shape]) -> float:
        title, body = _first(holders, "title"), _first(holders, "body")
        if not title or not body or _first(holders, "subtitle"):
            return 0
        room = Box(*body.box)
        usual = title.box[3] <= room.y0 + 20 and not any(shape.frame and shape.frame.vertical for shape in holders)
        return round(room.width * room.height / (width * height), 1) + 2 * usual + (len(holders) == 2) + 0.01

    position, layout, holders = max(found, key=lambda row: suits_text(row[2]), default=(0, None, []))
    title_shape, body_shape = _first(holders, "title"), _first(holders, "body")
    if not layout or not title_shape or not body_shape:
        raise InputError(
            f"{deck.package.label} has no layout with a title and a text placeholder. Add one, or use a theme."
        )
    title, body = _slot("title", title_shape, holders, 32), _slot("body", body_shape, holders, 24)
    ink = title_shape.frame.paragraphs[0].end.color if title_shape.frame and title_shape.frame.paragraphs else "tx1"
    top = title.box.y0 - _LABEL if title.box.y0 >= _LABEL + 8 else title.box.y0
    label = Slot("label", _inner(title, top, top + _LABEL), colour=ink, font=title.font, bold=True, anchor="b")
    end = max(title.box.y1, top + _LABEL + 2 * 22 * 1.2 * title.leading + 2 * title.inset)
    furniture = [s.box[1] for s in layout.shapes() if s.placeholder in _FURNITURE and s.box[1] > 0.75 * height]
    floor = min(body.box.y1, height - 8, *furniture)
    room = Box(max(body.box.x0, 0), max(body.box.y0, end + 4), min(body.box.x1, width), floor - _SOURCE - 4)
    source = Slot("source", _inner(body, floor - _SOURCE, floor), CITATION_SIZE, body.colour, body.font, anchor="ctr")
    number = [Slot("number", Box(*s.box), name="number") for s in layout.shapes() if s.placeholder == "number"]
    frame = (label, replace(title, box=title.box._replace(y0=top + _LABEL, y1=end)), source, *number)
    body = replace(body, box=room)

    def variant(name: str, *slots: Slot) -> Layout:
        return Layout(name, (*frame, *slots), position=position, inherits=False)

    def numbers(count: int) -> Layout:
        cards = [Slot("card", box, 20, body.colour, body.font, inset=8) for box in room.columns(count)]
        return variant(f"Key Numbers ({count})", *cards, body)

    cover_position, _, cover = next(
        (row for row in found if _first(row[2], "title") and _first(row[2], "subtitle")), (position, layout, holders)
    )
    cover_title = _slot("title", _first(cover, "title") or title_shape, cover, 54)
    subtitle = _slot("subtitle", _first(cover, "subtitle") or body_shape, cover, 24)
    layouts = [
        Layout("Title Slide", (cover_title, subtitle), position=cover_position, inherits=False),
        variant("Title and Content", body),
        variant("Exhibit", Slot("exhibit", room)),
        variant("Exhibit above Text", Slot("exhibit", room), body),
        variant("Exhibit beside Text", Slot("exhibit", room), replace(body, box=room._replace(x0=room.x0 + GAP))),
        *map(numbers, (1, 2, 3, 4)),
    ]
    return {layout.name: layout for layout in layouts}


def _holders(layout: Slide) -> list[Shape]:
    return [shape for shape in layout.shapes() if shape.placeholder and shape.placeholder not in _FURNITURE]


def _first(holders: list[Shape], role: str) -> Shape | None:
    """The largest placeholder of a role."""
    matching = (shape for shape in holders if shape.placeholder == role and shape.frame)
    return max(matching, key=lambda shape: Box(*shape.box).width * Box(*shape.box).height, default=None)


def _inner(slot: Slot, top: float, bottom: float) -> Box:
    return Box(slot.box.x0 + slot.inset, top, slot.box.x1 - slot.inset, bottom)


def _slot(role: Role, shape: Shape, holders: list[Shape], largest: int) -> Slot:
    unique = shape.name and sum(other.name == shape.name for other in holders) == 1
    slot = Slot(role, Box(*shape.box), largest, "tx1", "Arial", name=shape.name if unique else shape.placeholder or "")
    if not shape.frame or not shape.frame.paragraphs:
        return slot
    paragraph = shape.frame.paragraphs[0]
    run = paragraph.runs[0] if paragraph.runs else paragraph.end
    return replace(
        slot,
        size=max(24 if role == "title" else 18, min(int(run.size), largest)),
        colour=run.color,
        font=run.font,
        bold=run.bold,
        capitals=run.caps,
        centred=paragraph.align != "left",
        anchor=_ANCHORS.get(shape.frame.anchor, "t"),
        marker="bullet" if role != "title" else "",
        inset=max(shape.frame.insets),
        indent=paragraph.margin,
        leading=min(paragraph.line_spacing, 1.1),
    )
