"""Keeps a slide's animations, connectors and relationships true to the shapes that it still has."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ..deck import Slide
from ..xml import A, Element, P, R, assign, find, local, number, remove

_LISTS = ("childTnLst", "subTnLst", "tnLst")


def references(root: Element) -> set[str]:
    """The relationship ids that some XML uses."""
    return set(root.xpath(".//@*[namespace-uri()=$r]", r=R[1:-1]))


@contextmanager
def tidied(slide: Slide) -> Iterator[None]:
    """Whatever the block removes from the slide, nothing is left that refers to it or that only it used."""
    shapes, used = _shape_ids(slide.root), references(slide.root)
    drawings = _smartart_drawings(slide)
    yield
    if gone := shapes - _shape_ids(slide.root):
        remove(end for end in slide.root.iter(A + "stCxn", A + "endCxn") if end.get("id") in gone)
        _drop_effects(
            slide, [e for timing in slide.root.iter(P + "timing") for e in timing.iter() if e.get("spid") in gone]
        )
    for key in sorted(used - references(slide.root)):
        slide.deck.package.unrelate(slide.part, key)
        slide.deck.package.unrelate(slide.part, drawings.get(key, ""))


def smartart_drawing(slide: Slide, data_part: str | None) -> str:
    """The id of the relationship to a SmartArt's drawing. It is the slide's, but only the data part names it."""
    marks = slide.deck.package.xml(data_part).iter("{*}dataModelExt") if data_part else ()
    return next((mark.get("relId", "") for mark in marks), "")


def follow_paragraphs(slide: Slide, shape_id: str, moved: Mapping[int, int]) -> None:
    """Effects on single paragraphs go where their paragraphs went, or go with them."""
    orphans = []
    for span in slide.root.iter(P + "pRg"):
        if span.getparent().getparent().get("spid") == shape_id:
            start, end = number(span.get("st")), number(span.get("end"))
            if places := [place for old, place in moved.items() if start <= old <= end]:
                assign(span, st=min(places), end=max(places))
            else:
                orphans.append(span)
    _drop_effects(slide, orphans)


def _smartart_drawings(slide: Slide) -> dict[str, str]:
    package = slide.deck.package
    links = [link for link in package.relationships(slide.part).values() if link.kind == "diagramData"]
    return {link.id: smartart_drawing(slide, package.target(slide.part, link.id)) for link in links}


def _shape_ids(root: Element) -> set[str]:
    return {identity.get("id") for identity in root.iter(P + "cNvPr")}


def _drop_effects(slide: Slide, targets: list[Element]) -> None:
    """Remove the time nodes around `targets`, then the containers and build entries that this leaves idle."""
    for target in targets:
        nodes = [
            e
            for e in (target, *target.iterancestors())
            if e.getparent() is not None and local(e.getparent()) in (*_LISTS, "bldLst")
        ]
        effects = [node for node in nodes if (clock := find(node, "p:cTn")) is not None and clock.get("presetClass")]
        remove((effects or nodes)[:1])
    for timing in list(slide.root.iter(P + "timing")) if targets else ():
        while empty := [e for e in timing.iter(*(P + name for name in _LISTS[:2])) if not len(e)]:
            remove(e if local(e) == "subTnLst" else e.getparent().getparent() for e in empty)
        animated = {target.get("spid") for target in timing.iter(P + "spTgt")}
        remove(entry for builds in timing.iter(P + "bldLst") for entry in builds if entry.get("spid") not in animated)
        remove(builds for builds in timing.iter(P + "bldLst") if not len(builds))
        clocks = {clock.get("id") for clock in timing.iter(P + "cTn")}
        remove(trigger for trigger in timing.iter(P + "tn") if trigger.get("val") not in clocks)
        if not clocks:
            remove([timing])
