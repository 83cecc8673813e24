"""Faults of the deck as a whole: its lists of slides and masters, and parts that two slides can't share."""

from collections.abc import Iterator
from functools import partial

from ...deck import Deck
from ...package import TYPES
from ...xml import Element, P, R, assign, find, find_all, insert, new, number, qualified
from .fault import Fault, removal, repeats

_FIRST_SLIDE_ID, _FIRST_MASTER_ID = 256, 2**31
_RATIOS = {"screen4x3": 4 / 3, "screen16x9": 16 / 9, "screen16x10": 16 / 10}
_OWNED = ("chart", "chartEx", "notesSlide", "diagramData")


def list_faults(deck: Deck) -> Iterator[Fault]:
    root, package = deck.root, deck.package
    slides = find_all(root, "p:sldIdLst/p:sldId")
    for entry in repeats(slides, lambda entry: entry.get("id")):
        yield Fault("duplicate_id", f"two slides have the id {entry.get('id')}", mend=partial(_fresh_id, entry, slides))
    for entry in slides:
        if not _FIRST_SLIDE_ID <= number(entry.get("id")) < _FIRST_MASTER_ID:
            yield Fault("invalid_value", f"the slide id {entry.get('id')} is not from 256 to {_FIRST_MASTER_ID - 1}")
    for entry in repeats(slides, lambda entry: package.target(deck.part, entry.get(R + "id"))):
        yield Fault("shared_part", f"{package.target(deck.part, entry.get(R + 'id'))} is listed as two slides")
    designs = find_all(root, "p:sldMasterIdLst/p:sldMasterId")
    designs += [entry for master in deck.masters for entry in find_all(master.root, "p:sldLayoutIdLst/p:sldLayoutId")]
    for entry in repeats(designs, lambda entry: entry.get("id")):
        message = f"two masters or layouts have the id {entry.get('id')}"
        yield Fault("duplicate_id", message, mend=partial(_fresh_id, entry, designs))
    ids, links = {entry.get("id") for entry in slides}, {entry.get(R + "id") for entry in slides}
    for entry in root.iter(qualified("p14:sldId")):
        if entry.get("id") not in ids:
            yield Fault(
                "missing_slide", f"a section lists slide id {entry.get('id')}, which is gone", mend=removal(entry)
            )
    for entry in find_all(root, "p:custShowLst/p:custShow/p:sldLst/p:sld"):
        if entry.get(R + "id") not in links:
            yield Fault("missing_slide", "a custom show lists a slide that is gone", mend=removal(entry))
    size = find(root, "p:sldSz")
    if size is not None and (ratio := _RATIOS.get(size.get("type"))) and abs(deck.size[0] - ratio * deck.size[1]) > 8:
        message = f"the slide size is marked {size.get('type')}, but has other proportions; Keynote may refuse it"
        yield Fault("slide_size", message, mend=partial(assign, size, type=None), severity="low")


def package_faults(deck: Deck, reached: set[str]) -> Iterator[Fault]:
    """`reached` is every part that a chain of relationships leads to."""
    package, slides = deck.package, {slide.part for slide in deck.slides}
    declared = {entry.get("PartName", "").lower() for entry in package.xml(TYPES)}
    owners: dict[str, str] = {}
    for part in sorted(reached):
        for link in package.relationships(part).values():
            if link.target not in reached:
                continue
            if link.kind == "slide" and link.target not in slides and (part in slides or part == deck.part):
                severity = "low" if part == deck.part else "high"
                yield Fault(
                    "missing_slide", f"{part} links to {link.target}, which is not in the slide list", severity=severity
                )
            if link.kind in _OWNED and part in slides and owners.setdefault(link.target, part) != part:
                yield Fault("shared_part", f"{link.target} belongs to two slides, so an edit of one changes both")
    for part in sorted(reached - {""}):
        if f"/{part.lower()}" in declared:
            continue
        content_type = package.content_type(part)
        if not content_type or (part in slides and not content_type.endswith(".slide+xml")):
            yield Fault("content_type", f"{part} has no content type of its own")
    yield from _notes_faults(deck)


def _notes_faults(deck: Deck) -> Iterator[Fault]:
    package = deck.package
    notes = filter(None, (package.related(slide.part, "notesSlide") for slide in deck.slides))
    for master in dict.fromkeys(package.related(part, "notesMaster") for part in notes):
        if not master or not package.related(master, "theme"):
            yield Fault("notes_master", "speaker notes lack a notes master with a theme", severity="medium")
        elif deck.root.find(P + "notesMasterIdLst") is None:
            message = "the notes master is not listed in the presentation; Keynote may refuse the deck"
            yield Fault("notes_master", message, mend=partial(_list_notes_master, deck, master), severity="low")


def _list_notes_master(deck: Deck, master: str) -> None:
    link = deck.package.relate(deck.part, "notesMaster", master)
    insert(deck.root, new("p:notesMasterIdLst", new("p:notesMasterId", r_id=link)))


def _fresh_id(entry: Element, peers: list[Element]) -> None:
    entry.set("id", str(int(max(number(peer.get("id")) for peer in peers)) + 1))
