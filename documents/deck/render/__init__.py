"""Slides as pictures: embedded by default, through LibreOffice where that is not enough, and cached by content."""

from typing import TYPE_CHECKING

from ....base.exports import lazy
from .interface import DEFAULT_WIDTH, Engine, RenderedSlide, Renderer, chosen_slides

if TYPE_CHECKING:
    from .grid import make_grid, write_grid
    from .powerpoint import render_deck, write_slides

__all__ = [
    "DEFAULT_WIDTH",
    "Engine",
    "RenderedSlide",
    "Renderer",
    "chosen_slides",
    "make_grid",
    "render_deck",
    "write_grid",
    "write_slides",
]
__getattr__ = lazy(__name__, {".powerpoint": ["render_deck", "write_slides"], ".grid": ["make_grid", "write_grid"]})
