"""Operations on the list of slides. Sections, custom shows and links between slides are kept in step."""

from collections.abc import Sequence
from typing import Annotated, Any

from ..deck import Deck, Slide
from ..xml import Element, R, assign, ensure, find_all, new, number, qualified, remove
from .batch import Batch
from .cloning import Cloner, drop_references
from .comments import adopt_comments
from .schema import Note
from .sizing import rescale
from .specs import Ints
from .values import chosen

_SLIDE_IDS = range(256, 2**31)


def copy_slide(
    batch: Batch,
    *,
    slide: Ints,
    source: Annotated[str | None, Note("another deck")] = None,
    to: int | None = None,
    keep_design: bool = False,
) -> dict[str, Any]:
    """by default right after the original, or last if from a source"""
    deck, origin = batch.deck, batch.source(source)
    originals = [origin.slides[index] for index in chosen(slide, len(origin.slides), "slide")]
    default = max((one.number for one in originals), default=0) if origin is deck else len(deck.slides)
    (at,) = chosen(default + 1 if to is None else to, len(deck.slides) + 1, "to")
    cloner = Cloner(origin, deck, keep_design)
    for original in originals:
        cloner.reserve(original.part)
    for offset, original in enumerate(originals):
        cloner.link(original.part)
        copy = Slide(deck, cloner.copies[original.part])
        adopt_comments(origin, copy, list_slide(deck, copy.part, at + offset))
        cloner.table_styles(copy.root)
        rescale(copy, origin.size, deck.size)
    numbers = list(range(at + 1, at + len(originals) + 1))
    return {"slide": numbers[0] if isinstance(slide, int) else numbers}


def move_slide(batch: Batch, *, slide: Ints, to: int) -> None:
    """to: the number that the first will have"""
    deck = batch.deck
    entries = _entries(deck)
    indexes = chosen(slide, len(entries), "slide")
    (at,) = chosen(to, len(entries) - len(indexes) + 1, "to")
    if indexes != list(range(at, at + len(indexes))):
        _unlist(deck, [entries[index] for index in indexes])
        for offset, index in enumerate(indexes):
            _list(deck, entries[index], at + offset)


def delete_slide(batch: Batch, *, slide: Ints) -> None:
    deck, package = batch.deck, batch.deck.package
    indexes = chosen(slide, len(deck.slides), "slide")
    gone, entries = {deck.slides[index].part for index in indexes}, _entries(deck)
    _unlist(deck, [entries[index] for index in indexes])
    for part in sorted(package.reachable([""]) - gone - {""}):
        for link in list(package.relationships(part).values()):
            if link.target in gone and not link.external:
                drop_references(package.xml(part), link.id)
                package.unrelate(part, link.id)
    package.sweep()


def list_slide(deck: Deck, part: str, at: int) -> int:
    """Give a new slide its place, and an id that no other has."""
    used = {int(number(entry.get("id"))) for entry in deck.root.iter("{*}sldId")}
    key = max([_SLIDE_IDS[0] - 1, *used]) + 1
    key = key if key in _SLIDE_IDS else next(free for free in _SLIDE_IDS if free not in used)
    _list(deck, new("p:sldId", id=key, r_id=deck.package.relate(deck.part, "slide", part)), at)
    return key


def _entries(deck: Deck) -> list[Element]:
    entries = find_all(deck.root, "p:sldIdLst/p:sldId")
    return [entry for entry in entries if deck.package.target(deck.part, entry.get(R + "id"))]


def _section_entries(deck: Deck) -> dict[str, Element]:
    return {entry.get("id"): entry for entry in deck.root.iter(qualified("p14:sldId"))}


def _list(deck: Deck, entry: Element, at: int) -> None:
    """A slide joins the section of the one before it."""
    entries, member = _entries(deck), assign(new("p14:sldId"), id=entry.get("id"))
    if at:
        entries[at - 1].addnext(entry)
    else:
        ensure(deck.root, "p:sldIdLst").insert(0, entry)
    previous = _section_entries(deck).get(entries[at - 1].get("id")) if at else None
    if previous is not None:
        previous.addnext(member)
    elif not at and (first := next(deck.root.iter(qualified("p14:sldIdLst")), None)) is not None:
        first.insert(0, member)
    deck.forget(designs=False)


def _unlist(deck: Deck, entries: Sequence[Element]) -> None:
    members = _section_entries(deck)
    remove([*entries, *(members.get(entry.get("id")) for entry in entries)])
    deck.forget(designs=False)
