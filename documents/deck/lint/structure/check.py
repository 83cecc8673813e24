"""Walks a deck's parts for structural faults, and mends those that have one right answer."""

from collections.abc import Collection, Iterator
from itertools import chain

from .....base.errors import InputError
from ...deck import Deck, Slide, Source, as_deck
from ...inherit import SHAPE_TAGS
from ...xml import Element, R, number
from ..finding import Finding
from .charts import chart_faults
from .fault import Fault
from .parts import link_faults, xml_faults
from .presentation import list_faults, package_faults
from .slides import slide_faults

_OWNED_XML = ("chart", "notesSlide")
_BY_HAND = {
    "missing_part": "Delete or replace what refers to it.",
    "missing_slide": "Remove the link, or put the slide back.",
    "shared_part": "Delete one of the two slides, and copy the other.",
}


def structural_faults(source: Source | bytes) -> list[Finding]:
    """The structural findings alone. To judge an edit, compare their rules and messages before and after it."""
    return structural_findings(Deck(source) if isinstance(source, bytes) else as_deck(source))


def structural_findings(deck: Deck, slides: Collection[int] | None = None) -> list[Finding]:
    """Those of `slides`, or else of every slide and of the file as a whole."""
    findings = [_finding(None, None, fault) for fault in (_guarded(_deck_faults(deck)) if slides is None else ())]
    for slide in deck.slides if slides is None else map(deck.slide, slides):
        findings += [
            _finding(slide.number, _shape_id(fault.element), fault) for fault in _guarded(_slide_faults(slide))
        ]
    return findings


def repair(deck: Deck, slide: int | None = None) -> list[str]:
    """Mend what can be mended on one slide, or else outside the slides. Returns the faults' messages."""
    faults = list(_guarded(_deck_faults(deck) if slide is None else _slide_faults(deck.slide(slide))))
    for fault in faults:
        if fault.mend:
            fault.mend()
    deck.forget()
    return [fault.message for fault in faults if fault.mend]


def _slide_faults(slide: Slide) -> Iterator[Fault]:
    package = slide.deck.package
    yield from chain(link_faults(package, slide.part), xml_faults(package, slide.part), slide_faults(slide))
    for link in package.relationships(slide.part).values():
        if link.kind in _OWNED_XML and (part := package.target(slide.part, link.id)):
            user = next((element for element in slide.root.iter("{*}chart") if element.get(R + "id") == link.id), None)
            faults = chain(link_faults(package, part), xml_faults(package, part), chart_faults(package.xml(part)))
            yield from (fault._replace(element=user) for fault in faults)


def _deck_faults(deck: Deck) -> Iterator[Fault]:
    package = deck.package
    yield from chain(list_faults(deck), xml_faults(package, deck.part))
    reached = package.reachable([""])
    yield from package_faults(deck, reached)
    links = (link for slide in deck.slides for link in package.relationships(slide.part).values())
    of_slides = {slide.part for slide in deck.slides} | {link.target for link in links if link.kind in _OWNED_XML}
    designs = {design.part for design in (*deck.masters, *deck.layouts)}
    for part in sorted(reached - of_slides):
        yield from link_faults(package, part)
        if part in designs:
            yield from xml_faults(package, part)
        elif part.startswith("docProps/") and part.endswith(".xml"):
            package.xml(part)  # it need only parse


def _guarded(faults: Iterator[Fault]) -> Iterator[Fault]:
    """A part that can't be read is a fault too, and ends the search around it."""
    try:
        yield from faults
    except InputError as error:
        yield Fault("damaged_part", str(error).rpartition(" is damaged: ")[2])


def _shape_id(element: Element) -> int | None:
    shape = (
        None
        if element is None
        else next(chain([element] * (element.tag in SHAPE_TAGS), element.iterancestors(*SHAPE_TAGS)), None)
    )
    identity = None if shape is None else next(shape.iter("{*}cNvPr"), None)
    return None if identity is None else int(number(identity.get("id")))


def _finding(slide: int | None, shape: int | None, fault: Fault) -> Finding:
    if fault.mend:
        edit = [{"op": "repair", **({"slide": slide} if slide else {})}]
        return Finding(slide, fault.rule, fault.severity, fault.message, shape, "Repair it.", edit, safe=True)
    edit = [{"op": "delete", "slide": slide, "ids": [shape]}] if shape is not None else []
    advice = (
        "Delete the shape and make it again." if edit else _BY_HAND.get(fault.rule, "Restore it from an earlier copy.")
    )
    return Finding(slide, fault.rule, fault.severity, fault.message, shape, advice, edit)
