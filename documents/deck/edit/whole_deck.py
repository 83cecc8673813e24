"""Operations on a whole deck: find and replace, its size, its theme and its properties."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from ..deck import Deck, Slide
from ..xml import OFFICE, A, Element, P, assign, ensure, find, find_all, new, qualified, root, serialize
from . import splice
from .batch import Batch, find_shapes
from .schema import EditError, Note, Prose, field, not_allowed
from .sizing import rescale
from .specs import Color, Id, Ints
from .timing import smartart_drawing, tidied
from .values import chosen, color, emu

_THEME_SLOTS = ("dk1", "lt1", "dk2", "lt2", *(f"accent{n}" for n in range(1, 7)), "hlink", "folHlink")
_UNTOUCHABLE = "\uffff"  # stands for the characters of fields and equations; no text can hold it


def replace_text(
    batch: Batch,
    *,
    find: Prose,
    replace: Prose,
    slide: Ints | None = None,
    ids: list[Id] | None = None,
    ignore_case: bool = False,
    whole_word: bool = False,
    regex: bool = False,
    notes: Annotated[bool, Note("default true")] = True,
    masters: bool = False,
) -> dict[str, Any]:
    """keeps formatting; covers tables, groups, SmartArt, chart titles and notes"""
    deck = batch.deck
    if not find or "\n" in find:
        raise EditError("give some text, within one paragraph", "find")
    if ids is not None and not isinstance(slide, int):
        raise EditError("give the one slide that the ids are on", "slide")
    source = find if regex else re.escape(find)
    try:
        pattern = re.compile(rf"(?<!\w)(?:{source})(?!\w)" if whole_word else source, re.IGNORECASE * ignore_case)
        pattern.sub(replace if regex else "", "")
    except (re.error, IndexError) as error:
        raise EditError(f"is not a regular expression, or the replacement does not suit it: {error}", "find") from error
    pages = deck.slides if slide is None else [deck.slides[index] for index in chosen(slide, len(deck.slides), "slide")]
    counts = {}
    for page in [*pages, *(deck.masters + deck.layouts if masters else ())]:
        scopes = [page.tree] if ids is None else [shape.element for shape in find_shapes(page, ids)]
        for holder, scope, counted in _scopes(page, scopes, notes and ids is None):
            if found := [(p, m) for p in scope.iter(A + "p") if (m := _matches(pattern, p))]:
                with tidied(holder):
                    for paragraph, matches in found:
                        for match in reversed(matches):
                            text = match.expand(replace) if regex else replace
                            splice.rewrite(paragraph, match.start(), match[0], text.replace("\n", "\v"))
                seen = sum(len(m) for p, m in found if next(p.iterancestors("{*}Fallback"), None) is None)
                counts[page.number] = counts.get(page.number, 0) + seen * counted
    return {"replaced": sum(counts.values()), "slides": [number for number in counts if number]}


def set_deck(
    batch: Batch,
    *,
    size: Annotated[tuple[float, float] | None, Note("content is scaled")] = None,
    title: str | None = None,
    author: str | None = None,
    language: str | None = None,
    heading_font: str | None = None,
    body_font: str | None = None,
    colors: Annotated[dict[str, Color] | None, Note("the theme's")] = None,
) -> None:
    deck = batch.deck
    if size:
        _resize(deck, size)
    for tag, value in (("dc:title", title), ("dc:creator", author), ("dc:language", language)):
        if value is not None:
            ensure(_properties(deck), tag).text = value
    for theme in [master.design.theme for master in deck.masters if master.design.theme.part]:
        elements = find(deck.package.xml(theme.part), "a:themeElements")
        for family, typeface in (("major", heading_font), ("minor", body_font)):
            for latin in find_all(elements, f"a:fontScheme/a:{family}Font/a:latin") if typeface else ():
                assign(latin, typeface=typeface, panose=None)
        for name, value in (colors or {}).items():
            with field("colors"):
                if (slot := theme.color_map.get(name, name)) not in _THEME_SLOTS:
                    raise not_allowed(name, _THEME_SLOTS)
                literal = new("a:srgbClr", val=(theme.color([color(value)]) or "")[1:])
            ensure(elements, f"a:clrScheme/a:{slot}")[:] = [literal]
    deck.forget()


def repair(batch: Batch, *, slide: int | None = None) -> dict[str, Any]:
    """mend the damage that lint found on a slide, or with none outside the slides"""
    from ..lint import repair as mend

    return {"repaired": mend(batch.deck, slide)}


def _matches(pattern: re.Pattern[str], paragraph: Element) -> list[re.Match[str]]:
    pieces = splice.pieces(paragraph)
    text = "".join(own if piece.tag in (A + "r", A + "br") else _UNTOUCHABLE * len(own) for piece, _, own in pieces)
    return [match for match in pattern.finditer(text) if match[0] and _UNTOUCHABLE not in match[0]]


def _scopes(page: Slide, scopes: Sequence[Element], notes: bool) -> Iterator[tuple[Slide, Element, bool]]:
    """The XML that holds a slide's words, its part, and whether it counts: SmartArt holds each word twice."""
    deck, package = page.deck, page.deck.package
    for scope in scopes:
        yield page, scope, True
        for graphic in scope.iter(qualified("c:chart"), qualified("dgm:relIds")):
            if part := package.target(page.part, graphic.get(qualified("r:id")) or graphic.get(qualified("r:dm"))):
                yield Slide(deck, part), package.xml(part), True
                if drawing := package.target(page.part, smartart_drawing(page, part)):
                    yield Slide(deck, drawing), package.xml(drawing), False
    if notes and page.root.tag == P + "sld" and (part := package.related(page.part, "notesSlide")):
        yield Slide(deck, part), package.xml(part), True


def _resize(deck: Deck, size: Sequence[float]) -> None:
    """The old `type`, such as screen4x3, would contradict the new size."""
    old, (width, height) = deck.size, (emu(side, "size", low=72, high=4032) for side in size)
    if (round(old[0], 1), round(old[1], 1)) != tuple(size):
        assign(ensure(deck.root, "p:sldSz"), cx=width, cy=height, type=None)
        for page in (*deck.masters, *deck.layouts, *deck.slides):
            rescale(page, old, deck.size)


def _properties(deck: Deck) -> Element:
    package = deck.package
    if not (part := package.related("", "core-properties")):
        content_type = "application/vnd.openxmlformats-package.core-properties+xml"
        part = package.create("docProps/core.xml", content_type, serialize(root("cp:coreProperties", "cp dc")))
        package.relate("", OFFICE + "package/2006/relationships/metadata/core-properties", part)
    return package.xml(part)
