"""Lay an outline out as an editable deck, on one of our themes or the user's template."""

from typing import TYPE_CHECKING

from ...base.exports import lazy

if TYPE_CHECKING:
    from ..wording import section_label
    from .composer import Composed, compose
    from .theme import THEMES, Theme, load_theme

__all__ = ["THEMES", "Composed", "Theme", "compose", "load_theme", "section_label"]
__getattr__ = lazy(
    __name__,
    {".composer": ["Composed", "compose"], ".theme": ["THEMES", "Theme", "load_theme"], "..wording": ["section_label"]},
)
