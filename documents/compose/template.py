"""A user's template, seen as the few layouts that composing needs. Its design is read, never changed."""

from dataclasses import replace

from ...base.errors import InputError
from ..deck.deck import Deck, Slide
from ..deck.measure import LINE_HEIGHT
from ..deck.model import Shape
from .layouts import CITATION_SIZE, Box, Layout, Role, Slot

_LABEL, _SOURCE = 22, 20
_FURNITURE = ("date", "footer", "number")
_ANCHORS = {"top": "t", "middle": "ctr", "bottom": "b"}


def template_layouts(deck: Deck, title_lines: int = 2) -> dict[str, Layout]:
    """Built on the template's title layout, and on its roomiest layout with one title above one body."""
    page = Box(0, 0, *deck.size)
    found = [(position, layout, _holders(layout)) for position, layout in enumerate(deck.layouts, 1)]
    titled = [row for row in found if _first(row[2], "title")]
    if not titled:
        raise InputError(f"{deck.package.label} has no layout with a title placeholder. Add one, or use a theme.")
    position, layout, holders = max(titled, key=lambda row: _suits_text(row[2], page))
    title, body = _slot("title", holders, 32), _slot("body", holders, 24)
    if not body.name or _share(body.box, page) < 0.25:
        margin = min(max(title.box.x0, 0.04 * page.width), 0.15 * page.width)
        body = replace(body, box=Box(margin, 0, page.width - margin, 0.93 * page.height))
    if title.box.y1 > 0.4 * page.height:
        title = replace(title, box=body.box._replace(y0=_LABEL + 12, y1=0))
    artwork = [Box(*shape.box) for shape in (*layout.inherited_shapes(), *layout.shapes()) if not shape.placeholder]
    bars = [box for box in artwork if box.height < 0.06 * page.height]
    bars = [bar for bar in bars if bar.x0 < title.box.x0 + 100 and bar.x1 > title.box.x0 + title.inset]
    label, title = _heading(title, bars, title_lines)
    furniture = [shape for shape in layout.shapes() if shape.placeholder in _FURNITURE]
    limits = (box[1] for box in (*artwork, *(shape.box for shape in furniture)) if box[1] > 0.75 * page.height)
    plain = not layout.background().image and all(box.height < 0.5 * page.height for box in artwork)
    floor = min(max(body.box.y1, 0.96 * page.height * plain), page.height - 8, *limits)
    room = Box(
        max(body.box.x0, 0), max(body.box.y0, title.box.y1 + 10), min(body.box.x1, page.width), floor - _SOURCE - 4
    )
    source = Slot("source", _inner(body, floor - _SOURCE, floor), CITATION_SIZE, body.colour, body.font, anchor="ctr")
    frame = (label, title, source, *(Slot("number", Box(*s.box)) for s in furniture if s.placeholder == "number"))
    body = replace(body, box=room)

    def variant(name: str, *slots: Slot) -> Layout:
        return Layout(name, (*frame, *slots), position=position, inherits=False)

    def numbers(count: int) -> Layout:
        cards = [
            Slot("card", box, 20, body.colour, body.font, stress=title.colour, inset=7)
            for box in room.columns(count, 10)
        ]
        return variant(f"Key Numbers ({count})", *cards, body)

    covers = [row for row in titled if _first(row[2], "subtitle") or row[1].root.get("type") == "title"]
    if covers:
        place, _, own = min(covers, key=lambda row: abs(len(row[2]) - 2))
        heading = _slot("title", own, 54)
        under = _slot("subtitle" if _first(own, "subtitle") else "body", own, 24)
        under = under if under.name else replace(under, box=heading.box._replace(y0=heading.box.y1, y1=floor))
        cover = Layout("Title Slide", (heading, replace(under, role="subtitle")), position=place, inherits=False)
    else:
        cover = variant("Title Slide", replace(body, role="subtitle"))
    layouts = [
        cover,
        variant("Title and Content", replace(body, anchor="ctr")),
        variant("Exhibit", Slot("exhibit", room)),
        variant("Exhibit above Text", Slot("exhibit", room), body),
        variant("Exhibit beside Text", Slot("exhibit", room), replace(body, anchor="ctr")),
        *map(numbers, (1, 2, 3, 4)),
    ]
    return {layout.name: layout for layout in layouts}


def _heading(title: Slot, bars: list[Box], lines: int) -> tuple[Slot, Slot]:
    """The section label above a title of that many lines, both clear of the template's rules and bars."""
    start = max(title.box.y0, 6) + _LABEL * (title.box.y0 < _LABEL + 8)
    least, roomy = (start + lines * size * LINE_HEIGHT * title.leading + 2 * title.inset for size in (19, 24))
    end = min([max(title.box.y1, roomy), *(max(bar.y0, least) for bar in bars if bar.y0 > start + 30)])
    base = min([start, *(bar.y0 - 2 for bar in bars if max(start - _LABEL, _LABEL + 4) < bar.y1 and bar.y0 < start)])
    label = Slot("label", _inner(title, max(base - _LABEL, 0), max(base, _LABEL)), colour=title.colour, font=title.font)
    label = replace(label, bold=True, centred=title.centred, anchor="b")
    return label, replace(title, box=title.box._replace(y0=start, y1=end))


def _suits_text(holders: list[Shape], page: Box) -> tuple[bool, bool, bool, float]:
    title, body = _slot("title", holders, 0), _slot("body", holders, 0)
    upright = not any(shape.frame and shape.frame.vertical for shape in holders)
    on_top = title.box.y1 < 0.4 * page.height and upright and not _first(holders, "subtitle")
    return on_top, bool(body.name), len(holders) <= 2, round(_share(body.box, page), 1)


def _share(box: Box, page: Box) -> float:
    return box.width * box.height / (page.width * page.height)


def _holders(layout: Slide) -> list[Shape]:
    return [shape for shape in layout.shapes() if shape.placeholder and shape.placeholder not in _FURNITURE]


def _first(holders: list[Shape], role: str) -> Shape | None:
    """The largest placeholder of a role."""
    matching = (shape for shape in holders if shape.placeholder == role and shape.frame)
    return max(matching, key=lambda shape: Box(*shape.box).width * Box(*shape.box).height, default=None)


def _inner(slot: Slot, top: float, bottom: float) -> Box:
    return Box(slot.box.x0 + slot.inset, top, slot.box.x1 - slot.inset, bottom)


def _slot(role: Role, holders: list[Shape], largest: int) -> Slot:
    """With no name where the layout has no such placeholder."""
    slot, shape = Slot(role, Box(0, 0, 0, 0), largest, "tx1", "Arial"), _first(holders, role)
    if not shape:
        return replace(slot, marker="bullet", indent=27)
    unique = shape.name and sum(other.name == shape.name for other in holders) == 1
    slot = replace(slot, box=Box(*shape.box), name=shape.name if unique else role)
    if not shape.frame or not shape.frame.paragraphs:
        return slot
    paragraph = shape.frame.paragraphs[0]
    run = paragraph.runs[0] if paragraph.runs else paragraph.end
    return replace(
        slot,
        size=max(26 if role == "title" else 20, min(int(run.size), largest)),
        colour=run.color,
        font=run.font,
        bold=run.bold,
        capitals=run.caps,
        centred=paragraph.align != "left",
        anchor=_ANCHORS.get(shape.frame.anchor, "t"),
        marker="bullet" if role != "title" else "",
        marked=bool(paragraph.bullet),
        inset=max(shape.frame.insets),
        indent=paragraph.margin if paragraph.bullet or role != "body" else max(paragraph.margin, 27),
        leading=min(paragraph.line_spacing, 1.1),
    )
