"""Operations on what one slide holds: its shapes, notes, background and layout."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from typing import Annotated, Any

from ..deck import Deck, Slide
from ..geometry import transform_of
from ..inherit import FURNITURE, placeholder_of
from ..model import Shape as Resolved
from ..package import OFFICE_TYPE
from ..read import fill_value
from ..xml import A, assign, ensure, find, new, put, remove, serialize
from .batch import Batch, append_shape, find_shape, free_id, matching
from .notes import new_page, new_placeholder, set_notes
from .placing import placement, write_placement
from .schema import EditError, Note, field, not_allowed, quote
from .shapes import add_shape, update_shape
from .slides import list_slide
from .specs import Paint, Shape, Text
from .text import new_body
from .timing import tidied
from .values import Spec, chosen, paint

_SAMPLED_SLIDES = 50
_CONTENT_ROLES = ("body", "subtitle")


def update(
    batch: Batch,
    *,
    slide: int,
    shapes: list[Shape] | None = None,
    notes: Text | None = None,
    hidden: bool | None = None,
    background: Paint | None = None,
    layout: str | int | None = None,
) -> dict[str, Any]:
    """a Shape with an id is changed, one without is added"""
    page = batch.slide(slide)
    if layout is not None and not (page.layout and layout == page.layout.name):
        _change_layout(page, find_layout(batch.deck, layout, page))
    if hidden is not None and hidden != page.hidden:
        assign(page.root, show=0 if hidden else None)
    with tidied(page):
        if background is not None and background != fill_value(page.background()):
            _set_background(page, background)
        added = _apply_shapes(batch, page, shapes or ())
    if notes is not None:
        with field("notes"):
            set_notes(page, notes)
    return {"ids": added} if added else {}


def add(batch: Batch, *, slide: int, shapes: list[Shape]) -> dict[str, Any]:
    """image, rows or chart make a picture, table or chart"""
    specs: list[Any] = [{key: value for key, value in shape.items() if key != "id"} for shape in shapes]
    return update(batch, slide=slide, shapes=specs)


def add_slide(
    batch: Batch,
    *,
    layout: str | int | None = None,
    at: int | None = None,
    title: Text | None = None,
    body: Text | None = None,
    notes: Text | None = None,
    shapes: list[Shape] | None = None,
    background: Paint | None = None,
    prune: Annotated[bool, Note("drop empty placeholders")] = False,
) -> dict[str, Any]:
    deck, package = batch.deck, batch.deck.package
    (index,) = chosen(len(deck.slides) + 1 if at is None else at, len(deck.slides) + 1, "at")
    neighbour = deck.slides[max(0, index - 1)] if deck.slides else None
    with_body = body is not None or not shapes or any(shape.get("id") == "body" for shape in shapes)
    model = _usual_layout(deck, with_body) if layout is None else find_layout(deck, layout, neighbour)
    part = package.add("ppt/slides/slide.xml", OFFICE_TYPE + "presentationml.slide+xml", serialize(new_page("p:sld")))
    package.relate(part, "slideLayout", model.part)
    list_slide(deck, part, index)
    page = deck.slides[index]
    running = {shape.placeholder: shape for shape in neighbour.shapes()} if neighbour else {}
    for slot in model.shapes():
        if slot.placeholder and (slot.placeholder not in FURNITURE or slot.placeholder in running):
            _instantiate(page, slot, running.get(slot.placeholder))
    for name, text, roles in (("title", title, ("title",)), ("body", body, _CONTENT_ROLES)):
        if text is not None:
            slots = [shape for shape in page.shapes() if shape.placeholder in roles]
            if not slots:
                fitting = ", ".join(quote(one.name) for one in deck.layouts if set(one.roles) & set(roles))
                way_out = f"These have: {fitting}" if fitting else "None has: give shapes with a box and text"
                raise EditError(f"the layout {quote(model.name)} has no {name}. {way_out}", name)
            with field(name):
                update_shape(
                    batch,
                    page,
                    max(slots, key=lambda s: round(placement(s).width * placement(s).height, -10)),
                    {"text": text},
                )
    update(batch, slide=page.number, shapes=shapes, notes=notes, background=background)
    if prune or (layout is None and shapes):
        remove(s.element for s in page.shapes() if s.placeholder and s.kind == "text" and not s.text)
    found = page.shapes()
    return {
        "slide": page.number,
        "ids": [shape.id for shape in found],
        "kinds": [s.placeholder or s.kind for s in found],
    }


def find_layout(deck: Deck, key: str | int, near: Slide | None) -> Slide:
    """By number, or by name. Of namesakes, the one with the same master as `near`."""
    layouts = deck.layouts
    if isinstance(key, int):
        return layouts[chosen(key, len(layouts), "layout")[0]]
    found = [one for one in layouts if one.name == key] or [one for one in layouts if one.name.lower() == key.lower()]
    if not found:
        raise not_allowed(key, dict.fromkeys(quote(one.name) for one in layouts), "layout")
    return next((one for one in found if near and one.design.master == near.design.master), found[0])


def _usual_layout(deck: Deck, with_body: bool) -> Slide:
    """The layout with a title, and a body if one is needed, that the deck's slides use most."""
    if not (layouts := deck.layouts):
        raise EditError("this deck has no layouts. Use copy_slide", "layout")
    uses = Counter(deck.package.related(slide.part, "slideLayout") for slide in deck.slides[:_SAMPLED_SLIDES])

    def merit(layout: Slide) -> tuple[bool, bool, bool, int, bool]:
        roles, standard = sorted(layout.roles), layout.root.get("type") in ("obj", "tx", "titleOnly")
        suits = roles == ["body", "title"] or (roles == ["title"] and not with_body)
        suits = suits and layout.root.get("type") not in ("title", "secHead")
        familiar = standard or uses[layout.part] > 0
        return suits, familiar, with_body or roles == ["title"], uses[layout.part], standard

    return max(layouts, key=merit)


def _instantiate(slide: Slide, slot: Resolved, running: Resolved | None = None) -> None:
    """Put one of the layout's placeholders on a slide. A footer, date or number comes with its text."""
    mark, body = deepcopy(placeholder_of(slot.element)), new_body()
    assign(mark, hasCustomPrompt=None)
    if slot.placeholder in FURNITURE and (paragraphs := list((running or slot).element.iter(A + "p"))):
        body[2:] = map(deepcopy, paragraphs)
        remove(body.iter(A + "hlinkClick"))
        for counter in body.iter(A + "fld"):
            if counter.get("type") == "slidenum":
                ensure(counter, "a:t").text = str(slide.number)
    append_shape(slide, new_placeholder(free_id(slide), slot.name, mark, body))


def _apply_shapes(batch: Batch, slide: Slide, specs: Sequence[Spec]) -> list[int]:
    added, shapes = [], None
    for index, spec in enumerate(specs):
        with field(f"shapes[{index}]"):
            key = spec.get("id", spec.get("placeholder"))
            if key is None:
                added.append(add_shape(batch, slide, spec))
                shapes = None
                continue
            shapes = shapes or slide.shapes()
            if isinstance(key, str) and not matching(shapes, key) and slide.layout:
                for slot in [s for s in slide.layout.shapes() if s.placeholder and key in (s.placeholder, s.name)][:1]:
                    _instantiate(slide, slot)
                    shapes = slide.shapes()
            if update_shape(batch, slide, find_shape(slide, key, shapes=shapes), spec):
                shapes = None
    return added


def _set_background(slide: Slide, value: str | Sequence[str]) -> None:
    if value == "none":
        remove([find(slide.root, "p:cSld/p:bg")])
        return
    with field("background"):
        put(find(slide.root, "p:cSld"), new("p:bg", new("p:bgPr", paint(value), new("a:effectLst"))))


def _change_layout(slide: Slide, layout: Slide) -> None:
    """Each placeholder takes a free one of its role. One with content but no match stays where it is."""
    package, free = slide.deck.package, [slot for slot in layout.shapes() if slot.placeholder]
    for shape in [shape for shape in slide.shapes() if shape.placeholder]:
        kin = ("title",) if shape.placeholder == "title" else () if shape.placeholder in FURNITURE else _CONTENT_ROLES
        slots = [s for s in free if s.placeholder == shape.placeholder] or [s for s in free if s.placeholder in kin]
        mark = placeholder_of(shape.element)
        if slots:
            free = [slot for slot in free if slot is not slots[0]]
            mark.getparent().replace(mark, assign(deepcopy(placeholder_of(slots[0].element)), hasCustomPrompt=None))
        elif shape.kind == "text" and not shape.text:
            with tidied(slide):
                remove([shape.element])
        else:
            assign(mark, idx=None if shape.placeholder == "title" else 2**32 - 1)  # PowerPoint's mark of an orphan
            if transform_of(shape.element) is None:
                write_placement(shape.element, placement(shape))
    for link in list(package.relationships(slide.part).values()):
        if link.kind == "slideLayout":
            package.unrelate(slide.part, link.id)
    package.relate(slide.part, "slideLayout", layout.part)
