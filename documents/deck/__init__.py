"""Read, edit, lint and render PowerPoint files."""

from typing import TYPE_CHECKING

from ...base.exports import lazy

if TYPE_CHECKING:
    from .deck import Deck, Slide
    from .edit import apply_edits, edit_deck, new_deck
    from .lint import Finding, fix_deck, lint_deck
    from .read import outline_deck, read_deck
    from .render import render_deck

__all__ = [
    "Deck",
    "Finding",
    "Slide",
    "apply_edits",
    "edit_deck",
    "fix_deck",
    "lint_deck",
    "new_deck",
    "outline_deck",
    "read_deck",
    "render_deck",
]
__getattr__ = lazy(
    __name__,
    {
        ".deck": ["Deck", "Slide"],
        ".edit": ["apply_edits", "edit_deck", "new_deck"],
        ".lint": ["Finding", "fix_deck", "lint_deck"],
        ".read": ["outline_deck", "read_deck"],
        ".render": ["render_deck"],
    },
)
