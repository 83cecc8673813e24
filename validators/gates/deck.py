"""The deck is a sound package, opens, and has the right number of slides."""

import zipfile
from collections import Counter

from ...base.errors import InputError
from ...base.files import read_bytes
from ...documents.deck.deck import Deck
from ...documents.deck.package import TYPES
from ...documents.deck.xml import R, find_all
from ..evidence import Evidence
from ..proofs.shown import ShownSlide, visible_slides, with_content
from ..secrets import MAX_MEMBER_BYTES, MAX_UNPACKED_BYTES
from ..verdict import GateResult, failed, passed

MAX_DECK_BYTES = 256 * 2**20
MAX_PARTS = 20_000
MAX_SLIDES = 500
_PARSED = ("presentationml", "drawingml", "theme", "core-properties")


def open_deck(evidence: Evidence) -> Deck:
    """The run's deck, refused before anything is unpacked if it is past the limits."""
    path = evidence.deck
    if zipfile.is_zipfile(path) and path.stat().st_size <= MAX_DECK_BYTES:
        _check_directory(evidence)
    deck = Deck(read_bytes(path, MAX_DECK_BYTES), path.name)
    if len(deck.slides) > MAX_SLIDES:
        raise InputError(f"{path.name} has more than the limit of {MAX_SLIDES:,} slides")
    return deck


def unhidden_slides(evidence: Evidence) -> list[ShownSlide]:
    return visible_slides(evidence.shared(open_deck))


def counted_slides(evidence: Evidence) -> list[ShownSlide]:
    return with_content(evidence.shared(unhidden_slides))


def zip_valid(evidence: Evidence) -> GateResult:
    package = evidence.shared(open_deck).package
    for part in package:
        package.read(part)  # checks its CRC
    return passed(f"all {len(list(package))} parts unpack", evidence.point(evidence.deck), proof="checksums")


def reopens(evidence: Evidence) -> GateResult:
    """What python-pptx needs to load it and walk its slides, checked without the cost of importing it."""
    deck = evidence.shared(open_deck)
    package, where = deck.package, evidence.point(evidence.deck)
    if TYPES not in package:
        return failed(f"the deck has no {TYPES}", where)
    if not (package.content_type(deck.part) or "").endswith(("presentation.main+xml", "macroEnabled.main+xml")):
        return failed("the file is not a presentation, but a template, a show or something else", where)
    for part in sorted(package.reachable([""]) - {""}):
        if not (kind := package.content_type(part)):
            return failed(f"{part} has no content type", where)
        if kind.endswith("+xml") and any(family in kind for family in _PARSED):
            package.xml(part)
    for place, entry in enumerate(find_all(deck.root, "p:sldIdLst/p:sldId"), 1):
        part = package.target(deck.part, entry.get(R + "id"))
        if not part or not (package.content_type(part) or "").endswith(".slide+xml"):
            return failed(f"slide {place} is listed, but is not in the deck", where)
    for slide in deck.slides:
        lost = [
            link.target
            for link in package.relationships(slide.part).values()
            if link.kind in ("image", "chart", "diagramData")
            and not link.external
            and link.target not in package
            and link.id in slide.tree.xpath(".//@*")
        ]
        if lost or not slide.design.master or slide.tree is None:
            what = lost[0] if lost else "its layout or master"
            return failed(f"slide {slide.number} lacks {what}", evidence.point(evidence.deck, slide=slide.number))
    return passed(f"it opens, with {len(deck.slides)} slides", where, proof="every part parsed")


def slide_count(evidence: Evidence) -> GateResult:
    deck, count = evidence.shared(open_deck), len(evidence.shared(counted_slides))
    least, most = evidence.protocol.output.minimum_slides, evidence.protocol.output.maximum_slides
    hidden = sum(slide.hidden for slide in deck.slides)
    left_out = [f"{n} {kind}" for n, kind in ((hidden, "hidden"), (len(deck.slides) - hidden - count, "empty")) if n]
    said = f"{count} slides" + (f", not counting {' and '.join(left_out)}" if left_out else "")
    result = passed if least <= count <= most else failed
    return result(f"{said}; {least} to {most} are asked for", evidence.point(evidence.deck), slide_count=count)


def _check_directory(evidence: Evidence) -> None:
    name = evidence.deck.name
    try:
        with zipfile.ZipFile(evidence.deck) as archive:
            entries = archive.infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise InputError(f"{name} is damaged: {error}") from error
    sizes = [entry.file_size for entry in entries]
    if len(sizes) > MAX_PARTS or sum(sizes) > MAX_UNPACKED_BYTES or max(sizes, default=0) > MAX_MEMBER_BYTES:
        limits = f"{MAX_PARTS:,} parts, {MAX_MEMBER_BYTES >> 20} MiB a part and {MAX_UNPACKED_BYTES >> 20} MiB in all"
        raise InputError(f"{name} unpacks past the limits of {limits}")
    for part, count in Counter(entry.filename for entry in entries).items():
        if count > 1 and not part.endswith("/"):
            raise InputError(f"{name} holds {part} twice, so programs would disagree on what it shows")
        if part.startswith("/") or ".." in part.split("/"):
            raise InputError(f"{name} has a part whose name leaves the package: {part}")
