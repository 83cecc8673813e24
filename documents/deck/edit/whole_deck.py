"""Operations on a whole deck: its size, its theme, its properties, and repair."""

from collections.abc import Sequence
from typing import Annotated, Any

from ..deck import Deck
from ..xml import OFFICE, Element, assign, ensure, find, find_all, new, root, serialize
from .batch import Batch
from .schema import Note, field, not_allowed
from .sizing import rescale
from .specs import Color
from .values import color, emu

_THEME_SLOTS = ("dk1", "lt1", "dk2", "lt2", *(f"accent{n}" for n in range(1, 7)), "hlink", "folHlink")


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
