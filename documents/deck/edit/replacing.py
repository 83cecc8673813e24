"""Find and replace: words, fonts and colours."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any
from unicodedata import normalize

from ..deck import Deck, Slide
from ..xml import A, Element, P, assign, qualified
from . import splice, values
from .batch import Batch, find_shapes
from .schema import EditError, Note, Prose, field
from .specs import Color, Id, Ints
from .timing import smartart_drawing, tidied
from .values import chosen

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
    search, pages = _searcher(find, regex, ignore_case, whole_word), _pages(deck, slide)
    counts = {}
    for page in [*pages, *(deck.masters + deck.layouts if masters else ())]:
        scopes = [page.tree] if ids is None else [shape.element for shape in find_shapes(page, ids)]
        for holder, scope, counted in _scopes(page, scopes, notes and ids is None):
            if found := [(p, m) for p in scope.iter(A + "p") if (m := search(p))]:
                with tidied(holder):
                    for paragraph, matches in found:
                        for match in reversed(matches):
                            text = _expand(match, replace) if regex else replace
                            splice.rewrite(paragraph, match.start(), match[0], text.replace("\n", "\v"))
                seen = sum(len(m) for p, m in found if next(p.iterancestors("{*}Fallback"), None) is None)
                counts[page.number] = counts.get(page.number, 0) + seen * counted
    return {"replaced": sum(counts.values()), "slides": [number for number in counts if number]}


def replace_style(
    batch: Batch,
    *,
    font: tuple[str, str] | None = None,
    color: tuple[Color, Color] | None = None,
    slide: Ints | None = None,
) -> dict[str, Any]:
    """each is [old,new]; with no slide, also in layouts and the theme"""
    deck, count = batch.deck, 0
    if not font and not color:
        raise EditError("give font or color, as [old, new]")
    pages = _pages(deck, slide) + (deck.masters + deck.layouts if slide is None else [])
    roots = [scope for page in pages for _, scope, _ in _scopes(page, [page.root], notes=False)]
    themes = {master.design.theme.part for master in deck.masters if slide is None} - {""}
    with field("color"):
        old, fresh = map(values.color, color or ("tx1", "tx1"))
    for scope in [*roots, *map(deck.package.xml, sorted(themes))]:
        for element in scope.iter(A + "latin", A + "ea", A + "cs") if font else ():
            if font and element.get("typeface", "").lower() == font[0].lower():
                assign(element, typeface=font[1], panose=None, pitchFamily=None, charset=None)
                count += 1
        for element in list(scope.iter(old.tag)) if color else ():
            in_theme = scope.tag == A + "theme" and A + "schemeClr" in (old.tag, fresh.tag)  # it cannot refer to itself
            if element.get("val", "").upper() == old.get("val").upper() and not in_theme:
                assign(element, val=fresh.get("val")).tag = fresh.tag
                count += 1
    deck.forget()
    return {"replaced": count}


def _pages(deck: Deck, slide: int | Sequence[int] | None) -> list[Slide]:
    return list(deck.slides) if slide is None else [deck.slides[n] for n in chosen(slide, len(deck.slides), "slide")]


def _searcher(find: str, regex: bool, ignore_case: bool, whole_word: bool) -> Callable[[Element], list[Any]]:
    """A function that gives the matches in a paragraph. Patterns go to RE2, which no pattern can stall."""
    flags = "(?i)" * ignore_case
    spellings = dict.fromkeys([find, normalize("NFC", find), normalize("NFD", find)])  # é is one character or two
    pattern: Any = re.compile(flags + "|".join(map(re.escape, spellings)))
    if regex:
        import re2

        options = re2.Options()
        options.log_errors = False
        try:
            pattern = re2.compile(flags + find, options)
        except re2.error as error:
            raise EditError(
                f"is not a regular expression in RE2's syntax, with no look-around: {error}", "find"
            ) from error

    def search(paragraph: Element) -> list[Any]:
        pieces = splice.pieces(paragraph)
        text = "".join(own if piece.tag in (A + "r", A + "br") else _UNTOUCHABLE * len(own) for piece, _, own in pieces)
        found = [match for match in pattern.finditer(text) if match[0] and _UNTOUCHABLE not in match[0]]
        return [m for m in found if not (whole_word and re.search(r"\w", text[: m.start()][-1:] + text[m.end() :][:1]))]

    return search


def _expand(match: Any, template: str) -> str:
    """`\\1` stands for a group, and `\\\\` for a backslash."""
    try:
        return re.sub(r"\\(\d|\\)", lambda ref: "\\" if ref[1] == "\\" else match[int(ref[1])] or "", template)
    except IndexError as error:
        raise EditError("refers to a group that the pattern does not have", "replace") from error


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
