"""An open deck and its slides."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ...base.errors import InputError
from ...base.files import held, read_bytes, write_atomic
from .archive import MAX_DECK_BYTES
from .inherit import FURNITURE, Design, Resolver, members, placeholder_of, role_of
from .model import Fill, Shape
from .package import OFFICE_TYPE, Package, relationships_part
from .xml import EMU, A, Element, P, R, attribute, find, find_all, number

_MAIN_TYPES = {
    ".pptx": OFFICE_TYPE + "presentationml.presentation.main+xml",
    ".potx": OFFICE_TYPE + "presentationml.template.main+xml",
    ".ppsx": OFFICE_TYPE + "presentationml.slideshow.main+xml",
    ".pptm": "application/vnd.ms-powerpoint.presentation.macroEnabled.main+xml",
}
SUFFIXES = tuple(_MAIN_TYPES)


class Slide:
    """A view of a slide, a layout or a master. It holds no state, so it follows edits; `number` does not."""

    def __init__(self, deck: "Deck", part: str, number: int = 0) -> None:
        self.deck, self.part, self.number = deck, part, number

    @property
    def root(self) -> Element:
        return self.deck.package.xml(self.part)

    @property
    def tree(self) -> Element:
        tree = find(self.root, "p:cSld/p:spTree")
        if tree is None:
            raise InputError(f"{self.deck.package.label} is damaged: {self.part} has no shape tree")
        return tree

    @property
    def name(self) -> str:
        return attribute(self.root, "p:cSld", "name", "")

    @property
    def hidden(self) -> bool:
        return self.root.get("show") in ("0", "false")

    @property
    def design(self) -> Design:
        """Its layout, master and theme."""
        package, tag = self.deck.package, self.root.tag
        layout = package.related(self.part, "slideLayout") if tag == P + "sld" else None
        layout = self.part if tag == P + "sldLayout" else layout
        master = package.related(layout, "slideMaster") if layout else self.part if tag == P + "sldMaster" else None
        override = find(self.root, "p:clrMapOvr/a:overrideClrMapping")
        key = layout, master, () if override is None else tuple(override.items())
        if key not in self.deck.designs:
            self.deck.designs[key] = Design(self.deck, layout, master, dict(key[2]))
        return self.deck.designs[key]

    @property
    def layout(self) -> "Slide | None":
        part = self.design.layout
        return Slide(self.deck, part) if part else None

    def shapes(self) -> list[Shape]:
        """Every shape, resolved afresh, back to front. A group is followed by its members."""
        return Resolver(self.design, self.part).shapes(self.tree)

    def inherited_shapes(self) -> list[Shape]:
        """The master's and the layout's own artwork, which shows behind the slide's shapes."""
        design, shapes, above = self.design, [], self.root
        for part in (design.layout, design.master):
            if part and part != self.part:
                if above.get("showMasterSp") in ("0", "false"):
                    break
                artwork = [shape for shape in members(Slide(self.deck, part).tree) if placeholder_of(shape) is None]
                shapes[:0] = Resolver(design, part).shapes(artwork)
                above = self.deck.package.xml(part)
        return [shape for shape in shapes if not shape.placeholder]

    def background(self) -> Fill:
        design = self.design
        for part in filter(None, (self.part, design.layout, design.master)):
            background = find(self.deck.package.xml(part), "p:cSld/p:bg")
            fill = design.theme.fill(find(background, "p:bgPr"), part)
            if fill := fill or design.theme.referenced_fill(find(background, "p:bgRef")):
                return fill if fill.kind != "none" else Fill("solid", ("#FFFFFF",))
        return Fill("solid", (design.theme.named("bg1"),))

    @property
    def roles(self) -> list[str]:
        """The roles of its placeholders, but for the date, footer and number."""
        roles = (role_of(mark) for shape in members(self.tree) if (mark := placeholder_of(shape)) is not None)
        return [role for role in roles if role not in FURNITURE]

    @property
    def title(self) -> str:
        return plain_text(_placeholder_body(self.tree, "title"))

    @property
    def notes_body(self) -> Element:
        part = self.deck.package.related(self.part, "notesSlide")
        return _placeholder_body(find(self.deck.package.xml(part), "p:cSld/p:spTree"), "body") if part else None

    @property
    def notes(self) -> str:
        return plain_text(self.notes_body)


class Deck:
    """A .pptx file in memory. Nothing is parsed until it is asked for, and nothing is written until `save`."""

    def __init__(self, data: bytes, label: str = "the deck") -> None:
        self.package = Package(data, label)
        self.part = self.package.related("", "officeDocument") or ""
        if self.part and "purl.oclc.org" in self.root.tag:
            raise InputError(f"{label} is in the Strict Open XML format. Save it as a plain PowerPoint presentation.")
        if not self.part or self.root.tag != P + "presentation":
            raise InputError(f"{label} is not a PowerPoint deck: it holds no presentation")
        self.designs: dict[object, Design] = {}
        self._slides: list[Slide] | None = None

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "Deck":
        return cls(read_bytes(Path(path), MAX_DECK_BYTES), str(path))

    @property
    def root(self) -> Element:
        return self.package.xml(self.part)

    @property
    def size(self) -> tuple[float, float]:
        """The width and height of a slide, in points."""
        width, height = (attribute(self.root, "p:sldSz", name) for name in ("cx", "cy"))
        return number(width, 9144000) / EMU, number(height, 6858000) / EMU

    @property
    def slides(self) -> list[Slide]:
        if self._slides is None:
            self._slides = self._listed(self.part, "p:sldIdLst/p:sldId", numbered=True)
        return self._slides

    @property
    def masters(self) -> list[Slide]:
        return self._listed(self.part, "p:sldMasterIdLst/p:sldMasterId")

    @property
    def layouts(self) -> list[Slide]:
        path = "p:sldLayoutIdLst/p:sldLayoutId"
        return [layout for master in self.masters for layout in self._listed(master.part, path)]

    def slide(self, number: int) -> Slide:
        """Slides count from 1."""
        if not 1 <= number <= len(self.slides):
            allowed = f"use 1 to {len(self.slides)}" if self.slides else "the deck has none"
            raise InputError(f"there is no slide {number}: {allowed}")
        return self.slides[number - 1]

    def changed_slides(self) -> list[int]:
        """The slides that edits have added or changed, themselves or through a chart, a layout or a theme."""
        changed = self.package.changed()
        if any(not part.startswith(("ppt/slides/", "ppt/notesSlides/", "[")) for part in changed):
            owners = (slide for slide in self.slides if not changed.isdisjoint(_drawn_from(slide)))
            changed |= {slide.part for slide in owners}
        return [s.number for s in self.slides if s.part in changed or relationships_part(s.part) in changed]

    def forget(self, designs: bool = True) -> None:
        """Call this after changing the list of slides, or a design: a layout, a master or a theme."""
        self._slides, self.designs = None, {} if designs else self.designs

    def to_bytes(self) -> bytes:
        return self.package.to_bytes()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the deck whole or not at all. A template that is saved as .pptx becomes a presentation."""
        wanted = _MAIN_TYPES.get(Path(path).suffix.lower())
        if wanted and wanted != self.package.content_type(self.part):
            if "macro" not in wanted and self.package.related(self.part, "vbaProject"):
                raise InputError(f"{self.package.label} holds macros, so PowerPoint would refuse {path}. Use .pptm.")
            self.package.set_content_type(self.part, wanted)
        write_atomic(Path(path), self.to_bytes())

    def _listed(self, part: str, path: str, numbered: bool = False) -> list[Slide]:
        """An entry that leads nowhere is left out, as PowerPoint's repair leaves it out."""
        targets = (self.package.target(part, entry.get(R + "id")) for entry in find_all(self.package.xml(part), path))
        return [Slide(self, target, n if numbered else 0) for n, target in enumerate(filter(None, targets), 1)]


Source = Deck | str | os.PathLike[str]


def as_deck(source: Source) -> Deck:
    return source if isinstance(source, Deck) else Deck.open(source)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Two edits of one file take turns, so that neither is lost. It holds the folder: saving replaces the file."""
    with ExitStack() as stack:
        with suppress(OSError):  # a folder that is yet to be made, or a disk with no locks
            stack.enter_context(held(path.resolve().parent, wait=True))
        yield


def plain_text(body: Element) -> str:
    """The text of a `txBody`: paragraphs end in "\\n", and lines within one in "\\v"."""
    paragraphs = () if body is None else body.iter(A + "p")
    pieces = (paragraph.iter(A + "t", A + "br") for paragraph in paragraphs)
    return "\n".join("".join("\v" if e.tag == A + "br" else e.text or "" for e in line) for line in pieces)


def _drawn_from(slide: Slide) -> list[str | None]:
    package = slide.deck.package
    parts = [link.target for link in package.relationships(slide.part).values() if link.kind != "slide"]
    layout = package.related(slide.part, "slideLayout")
    master = layout and package.related(layout, "slideMaster")
    return [*parts, master, master and package.related(master, "theme")]


def _placeholder_body(tree: Element, role: str) -> Element:
    marked = ((shape, placeholder_of(shape)) for shape in members(tree))
    return next((find(shape, "p:txBody") for shape, mark in marked if mark is not None and role_of(mark) == role), None)
