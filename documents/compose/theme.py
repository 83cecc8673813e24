"""Colours, fonts and sizes, as data."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from ...base.errors import InputError
from ...base.files import read_json

Colour = Annotated[str, Meta(pattern="^[0-9A-Fa-f]{6}\\Z")]
Font = Annotated[str, Meta(pattern="^[\\w .&'-]{1,64}\\Z")]
SMALLEST = 16
"""Points. Only citations and slide numbers are smaller."""


class Theme(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Colours are RRGGBB. Sizes are the largest used, in points: text shrinks to fit, but not below `SMALLEST`."""

    background: Colour = "FFFFFF"
    surface: Colour = "F0F4F9"
    """Cards and table bands."""
    text: Colour = "18212F"
    muted: Colour = "566273"
    accent: Colour = "1D5BBF"
    """Section labels, key numbers and the first series of a chart."""
    accent2: Colour = "F5B544"
    """The accent on `cover`."""
    cover: Colour = "12284C"
    """Behind the title slide, side panels and the conclusion."""
    series: tuple[Colour, Colour, Colour] = ("E08A1E", "1F9483", "9A5BB5")
    """A chart's further series."""
    heading_font: Font = "Calibri"
    body_font: Font = "Calibri"
    title_size: Annotated[int, Meta(ge=20, le=44)] = 30
    body_size: Annotated[int, Meta(ge=SMALLEST, le=32)] = 24


THEMES = {
    "paper": Theme(),
    "midnight": Theme(
        background="10172A",
        surface="1D2843",
        text="F1F5FB",
        muted="A6B2C8",
        accent="62D0E8",
        accent2="62D0E8",
        cover="1B2A55",
        series=("F7B955", "8FDB9B", "D3A2F2"),
    ),
    "sage": Theme(
        surface="F1F5EE",
        text="1D2621",
        muted="58665E",
        accent="1E6F50",
        accent2="E9C878",
        cover="173A2D",
        series=("C9822B", "3E7CB1", "A2506F"),
        heading_font="Arial",
        body_font="Arial",
        title_size=28,
        body_size=22,
    ),
    "journal": Theme(
        surface="F8F3EE",
        text="241C1C",
        muted="6A5E5C",
        accent="9C2434",
        accent2="EBC08B",
        cover="4A1520",
        series=("2F6690", "C98F2B", "4F8A5B"),
        heading_font="Times New Roman",
    ),
}


def load_theme(theme: str | Theme) -> Theme:
    """A theme by its name, or from a JSON file of the fields that differ from the default."""
    if isinstance(theme, Theme):
        return theme
    if theme.lower() in THEMES:
        return THEMES[theme.lower()]
    if not theme.lower().endswith(".json"):
        raise InputError(f"there is no theme {theme!r}; allowed: {', '.join(THEMES)}, or a .json file")
    try:
        return msgspec.convert(read_json(Path(theme)), Theme, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(
            f"{theme}: {error}. Colours are RRGGBB, with no #. The fields are: {', '.join(Theme.__struct_fields__)}"
        ) from error
