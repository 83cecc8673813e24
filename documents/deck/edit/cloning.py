"""Copies a part with all that it owns, within a deck or into another."""

from ..deck import Deck, Slide
from ..inherit import FURNITURE, members, placeholder_of, role_of
from ..package import Relationship
from ..xml import A, Element, R, assign, ensure, find, find_all, local, new, number, remove, serialize
from .notes import notes_master
from .pictures import store_media
from .sizing import rescale
from .tables import add_table_style

_MEDIA = ("image", "media", "video", "audio", "hdphoto")
_FIRST_MASTER_ID = 2**31


def drop_references(root: Element, key: str) -> None:
    """Remove the links, and the entries of lists, that use a relationship."""
    for element in root.xpath(".//*[@*[namespace-uri()=$r and .=$key]]", r=R[1:-1], key=key):
        if local(element) in ("hlinkClick", "hlinkHover", "hlinkMouseOver", "sld", "sldId"):
            remove([element])


class Cloner:
    """Relationships keep their ids, so the XML of a copy needs no change. Media is shared, and never edited."""

    def __init__(self, source: Deck, target: Deck, keep_design: bool = False) -> None:
        self.source, self.target, self.keep_design = source, target, keep_design
        self.copies: dict[str, str] = {}

    def part(self, part: str) -> str:
        if part not in self.copies:
            self.reserve(part)
            self.link(part)
        return self.copies[part]

    def reserve(self, part: str) -> None:
        """Copy a part's bytes alone. Slides that are copied together can then link to each other."""
        package = self.source.package
        self.copies[part] = self.target.package.add(part, self._type(part), package.read(part))

    def link(self, part: str) -> None:
        copy = self.copies[part]
        for link in list(self.source.package.relationships(part).values()):
            if (destination := self.follow(link)) is not None:
                self.target.package.relate(copy, link.type, destination, link.external, link.id)
            else:
                drop_references(self.target.package.xml(copy), link.id)

    def follow(self, link: Relationship) -> str | None:
        """Where a copy of this relationship leads, or None if there is nothing for it to lead to."""
        within, old = self.source is self.target, link.target
        if link.external:
            return old
        if old not in self.source.package:
            return old if link.kind in _MEDIA else None  # a lost picture stays a lost picture
        if old in self.copies:
            return self.copies[old]
        if within and link.kind in (*_MEDIA, "slide", "slideLayout"):
            return old
        if link.kind in _MEDIA:
            return store_media(self.target.package, old, self._type(old), self.source.package.read(old))
        if link.kind == "notesMaster":
            return notes_master(self.target)
        if link.kind == "slideLayout":
            return self._layout(Slide(self.source, old))
        return None if link.kind == "slide" else self.part(old)

    def table_styles(self, copied: Element) -> None:
        part = self.source.package.related(self.source.part, "tableStyles")
        used = {reference.text for reference in copied.iter(A + "tableStyleId")}
        for style in self.source.package.xml(part) if part and used and self.source is not self.target else ():
            if style.get("styleId") in used:
                add_table_style(self.target, style)

    def _type(self, part: str) -> str:
        return self.source.package.content_type(part) or "application/octet-stream"

    def _layout(self, layout: Slide) -> str:
        """The deck's own layout of that name if it has the same placeholders; else the source's, with its master."""
        master = layout.design.master
        if master not in self.copies:
            namesakes = [
                own for own in self.target.layouts if own.name == layout.name and _slots(own) >= _slots(layout)
            ]
            twins = [own for own in namesakes if _look(own) == _look(layout)]
            if found := twins or ([] if self.keep_design else namesakes):
                return found[0].part
            if master:
                self._master(master)
        return self.part(layout.part)

    def _master(self, master: str) -> None:
        deck, package = self.target, self.target.package
        used = [*find_all(deck.root, "p:sldMasterIdLst/p:sldMasterId")]
        used += [entry for own in deck.masters for entry in find_all(own.root, "p:sldLayoutIdLst/p:sldLayoutId")]
        key = int(max([_FIRST_MASTER_ID - 1, *(number(entry.get("id")) for entry in used)])) + 1
        layouts = [
            link.target
            for link in self.source.package.relationships(master).values()
            if link.kind == "slideLayout" and link.target in self.source.package
        ]
        for part in (master, *layouts):
            self.reserve(part)
        for part in (master, *layouts):
            self.link(part)
            rescale(Slide(deck, self.copies[part]), self.source.size, deck.size)
        copy = self.copies[master]
        ensure(deck.root, "p:sldMasterIdLst").append(
            new("p:sldMasterId", id=key, r_id=package.relate(deck.part, "slideMaster", copy))
        )
        for offset, entry in enumerate(find_all(package.xml(copy), "p:sldLayoutIdLst/p:sldLayoutId"), 1):
            assign(entry, id=key + offset)  # masters and layouts share one range of ids


def _slots(layout: Slide) -> set[tuple[str, str]]:
    marks = (placeholder_of(shape) for shape in members(layout.tree))
    roles = ((role_of(mark), mark.get("idx", "0")) for mark in marks if mark is not None)
    return {slot for slot in roles if slot[0] not in FURNITURE}


def _look(layout: Slide) -> list[object]:
    """Equal for layouts that draw the same. Sizes are left out, since an import may have scaled them."""
    design, package = layout.design, layout.deck.package
    parts = [part for part in (layout.part, design.master) if part]
    names = [[e.get("name") for e in package.xml(part).iter("{*}cNvPr")] for part in parts]
    backgrounds = [serialize(bg) for part in parts if (bg := find(package.xml(part), "p:cSld/p:bg")) is not None]
    media = [
        sorted(
            package.checksum(link.target)
            for link in package.relationships(part).values()
            if link.kind == "image" and link.target in package
        )
        for part in parts
    ]
    return [names, backgrounds, media, design.theme.color_map, design.theme.part and package.read(design.theme.part)]
