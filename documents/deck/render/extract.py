"""Cuts one slide out of a deck, with all that it is drawn from and nothing else.

Both renderers load whatever they are given, so this is what makes the cost of a slide independent of the deck's
length. It also names the slide for the cache, and keeps linked files and addresses out of the renderers' reach.
"""

import copy
import hashlib
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from ..deck import Deck, Slide
from ..package import Package, Relationship
from ..typography import equation_text
from ..xml import MC, A, Element, P, R, find, find_all, local, new, number, parse, remove, serialize

_UNSEEN = {
    *("slide", "notesSlide", "notesMaster", "handoutMaster", "comments", "commentAuthors", "authors", "tags"),
    *("customXml", "vbaProject", "control"),
}
_EMPTIED = {"video", "audio", "media", "package"}
WITH_SHAPES = ("slide", "slideLayout", "slideMaster")
_DECK_SETTINGS = ("sldMasterIdLst", "sldIdLst", "sldSz", "notesSz", "embeddedFontLst", "defaultTextStyle")


class Part(NamedTuple):
    name: str
    kind: str  # that of the relationship that leads to it
    data: bytes
    links: tuple[Relationship, ...]


@dataclass(frozen=True)
class Extract:
    """A deck of one slide."""

    slide: Slide
    parts: tuple[Part, ...]  # the presentation, the slide, and then the rest
    number: int  # what its slide number field shows
    digest: str

    @property
    def has_bare_equation(self) -> bool:
        return b"oMath" in self.parts[1].data and bool(_bare_equations(self.slide.root))

    def to_package(self) -> Package:
        source = self.slide.deck.package
        package = Package.empty(source.label)
        package.relate("", "officeDocument", self.parts[0].name)
        for name, kind, data, links in self.parts:
            package.create(name, source.content_type(name) or "application/octet-stream", data)
            for link in links:
                package.relate(name, link.type, link.target, link.external, link.id)
            if kind in WITH_SHAPES:
                root = package.xml(name)
                root.attrib.pop("show", None)
                _keep_linked(find(root, "p:sldLayoutIdLst"), links)
                _freeze_fields(root, self.number)
                _spell_equations(root)
        return package


class Extractor:
    """Cuts slides out of one deck. What they share is read and hashed once."""

    def __init__(self, deck: Deck) -> None:
        self._deck, self._package = deck, deck.package
        self._read = cache(deck.package.read)
        self._hash = cache(lambda data: hashlib.sha256(data).digest())
        links = deck.package.relationships(deck.part).values()
        self._deck_links = [link for link in links if link.kind in ("slideMaster", "tableStyles", "font")]
        self._slide_links = {link.target: link._replace(id="slide") for link in links}
        root = copy.deepcopy(deck.root)
        root.attrib.pop("firstSlideNum", None)
        remove(child for child in root if local(child) not in _DECK_SETTINGS)
        for entries in find_all(root, "p:sldIdLst"):
            entries[:] = [new("p:sldId", id=256, r_id="slide")]
        self._settings = serialize(root)

    def extract(self, position: int) -> Extract:
        slide = self._slide_links[self._deck.slide(position).part]
        parts: dict[str, Part] = {}
        self._collect(slide, parts)
        links = [link for link in self._deck_links if link.kind != "slideMaster" or link.target in parts]
        links = (slide, *(link for link in links if self._collect(link, parts)))
        root = parse(self._settings)
        _keep_linked(find(root, "p:sldMasterIdLst"), links)
        whole = (Part(self._deck.part, "officeDocument", serialize(root), links), *parts.values())
        shown = position - 1 + int(number(self._deck.root.get("firstSlideNum"), 1))
        digest = hashlib.sha256(repr(any(map(self._shows_number, whole)) and shown).encode())
        order = {part.name: index for index, part in enumerate(whole)}  # not names, which differ in a copied slide
        for part in whole:
            targets = sorted((link.id, order.get(link.target, -1)) for link in part.links)
            digest.update(self._hash(part.data) + repr(targets).encode())
        return Extract(self._deck.slide(position), whole, shown, digest.hexdigest())

    def _collect(self, link: Relationship, parts: dict[str, Part]) -> bool:
        """Add the part that `link` leads to, and what that needs. False if the link is to be dropped."""
        name, kind = link.target, link.kind
        if link.external:
            return kind == "hyperlink"
        if name not in parts and name in self._package:
            parts[name] = part = Part(name, kind, b"" if kind in _EMPTIED else self._read(name), ())
            wanted = (
                onward
                for onward in self._package.relationships(name).values()
                if onward.kind not in _UNSEEN
                and not (kind == "slideMaster" and onward.kind == "slideLayout" and onward.target not in parts)
            )
            parts[name] = part._replace(links=tuple(onward for onward in wanted if self._collect(onward, parts)))
        return name in parts

    def _shows_number(self, part: Part) -> bool:
        """A field in a placeholder of a layout or master is only a pattern for the slide's own."""
        if part.kind not in WITH_SHAPES or b"slidenum" not in part.data:
            return False
        fields = (field for field in self._package.xml(part.name).iter(A + "fld") if field.get("type") == "slidenum")
        shapes = (next(field.iterancestors(P + "sp"), None) for field in fields)
        return any(part.kind == "slide" or find(shape, "p:nvSpPr/p:nvPr/p:ph") is None for shape in shapes)


def _keep_linked(entries: Element, links: tuple[Relationship, ...]) -> None:
    kept = {link.id for link in links}
    remove(entry for entry in (() if entries is None else entries) if entry.get(R + "id") not in kept)


def _freeze_fields(root: Element, position: int) -> None:
    """Fields become plain text: the slide's true number, and dates as they were saved."""
    for field in list(root.iter(A + "fld")):
        text = str(position) if field.get("type") == "slidenum" else field.findtext(A + "t")
        field.getparent().replace(field, new("a:r", find(field, "a:rPr"), new("a:t", text)))


def _bare_equations(root: Element) -> list[Element]:
    """Equations that lack the picture which PowerPoint saves with its own, for programs that can't typeset them."""
    return [
        equation
        for equation in root.iterfind(f".//{A}p/{{*}}m")
        if all(find(around, "mc:Fallback/p:sp") is None for around in equation.iterancestors(MC + "AlternateContent"))
    ]


def _spell_equations(root: Element) -> None:
    """Both renderers would drop them with the shape that they are in, so they become their characters."""
    for equation in _bare_equations(root):
        wrappers = list(equation.iterancestors(MC + "AlternateContent"))
        equation.getparent().replace(equation, new("a:r", new("a:rPr", i=True), new("a:t", equation_text(equation))))
        for wrapper in wrappers:
            for shape in list(wrapper[0]):
                wrapper.addprevious(shape)
            remove([wrapper])
