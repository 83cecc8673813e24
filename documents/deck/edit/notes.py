"""Speaker notes, and the notes master that Keynote insists on."""

from ..deck import Deck, Slide
from ..geometry import Placement
from ..package import OFFICE_TYPE
from ..theme import STANDARD_MAP
from ..xml import Element, R, attribute, ensure, find, insert, new, number, root, serialize
from .batch import append_shape, free_id
from .placing import write_placement
from .text import edit_text, new_body
from .timing import tidied
from .values import THEME_COLORS

_COLORS = STANDARD_MAP | {name: name for name in THEME_COLORS if name not in STANDARD_MAP}


def new_page(tag: str, *shapes: Element) -> Element:
    """The root of a slide, a notes page or a notes master."""
    identity = new("p:nvGrpSpPr", new("p:cNvPr", id=1, name=""), new("p:cNvGrpSpPr"), new("p:nvPr"))
    colors = new("p:clrMap", **_COLORS) if tag == "p:notesMaster" else new("p:clrMapOvr", new("a:masterClrMapping"))
    return root(tag, "a r p", new("p:cSld", new("p:spTree", identity, new("p:grpSpPr"), *shapes)), colors)


def new_placeholder(key: int, name: str, mark: Element, body: Element) -> Element:
    locks = new("p:cNvSpPr", new("a:spLocks", noGrp=1))
    return new(
        "p:sp", new("p:nvSpPr", new("p:cNvPr", id=key, name=name), locks, new("p:nvPr", mark)), new("p:spPr"), body
    )


def set_notes(slide: Slide, text: object) -> None:
    package = slide.deck.package
    if text == slide.notes:
        return
    if not (part := package.related(slide.part, "notesSlide")):
        page = serialize(new_page("p:notes", *_placeholders()))
        part = package.add("ppt/notesSlides/notesSlide.xml", OFFICE_TYPE + "presentationml.notesSlide+xml", page)
        package.relate(part, "notesMaster", notes_master(slide.deck))
        package.relate(part, "slide", slide.part)
        package.relate(slide.part, "notesSlide", part)
    page = Slide(slide.deck, part)
    if "body" not in page.roles:
        append_shape(page, _notes_placeholder(free_id(page)))
    if slide.notes_body is None:
        insert(next(shape.element for shape in page.shapes() if shape.placeholder == "body"), new_body())
    with tidied(page):
        edit_text(page, slide.notes_body, {"text": text})


def notes_master(deck: Deck) -> str:
    """The notes master's part: made if there is none, with a theme of its own, and listed in the presentation."""
    package = deck.package
    if not (part := package.related(deck.part, "notesMaster")):
        width, height = (number(attribute(deck.root, "p:notesSz", side), 6858000) for side in ("cx", "cy"))
        picture, body = _placeholders()
        tall = min(height * 0.4, width * 0.8 * deck.size[1] / deck.size[0])
        wide = tall * deck.size[0] / deck.size[1]
        write_placement(picture, Placement((width - wide) / 2, height * 0.08, wide, tall))
        write_placement(body, Placement(width * 0.1, height * 0.5, width * 0.8, height * 0.42))
        for shape in (picture, body):
            insert(find(shape, "p:spPr"), new("a:prstGeom", new("a:avLst"), prst="rect"))
        page = new_page("p:notesMaster", picture, body)
        page.append(new("p:notesStyle", new("a:lvl1pPr", new("a:defRPr", sz=1200))))
        part = package.add(
            "ppt/notesMasters/notesMaster.xml", OFFICE_TYPE + "presentationml.notesMaster+xml", serialize(page)
        )
        package.relate(deck.part, "notesMaster", part)
    if not package.related(part, "theme") and deck.masters and (theme := deck.masters[0].design.theme.part):
        from .cloning import Cloner

        package.relate(part, "theme", Cloner(deck, deck).part(theme))
    listing = ensure(deck.root, "p:notesMasterIdLst")
    if all(package.target(deck.part, entry.get(R + "id")) != part for entry in listing):
        listing[:] = [new("p:notesMasterId", r_id=package.relate(deck.part, "notesMaster", part))]
    return part


def _placeholders() -> tuple[Element, Element]:
    picture = new_placeholder(2, "Slide Image Placeholder 1", new("p:ph", type="sldImg"), None)
    return picture, _notes_placeholder(3)


def _notes_placeholder(key: int) -> Element:
    return new_placeholder(key, f"Notes Placeholder {key - 1}", new("p:ph", type="body", idx=1), new_body())
