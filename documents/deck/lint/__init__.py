"""Finds what is wrong with a deck, with no model, and suggests the edit that puts it right."""

from typing import TYPE_CHECKING

from ....base.exports import lazy
from .finding import Finding, Severity

if TYPE_CHECKING:
    from .check import lint_deck
    from .fix import Fixed, apply_fixes, fix_deck
    from .structure import repair, structural_faults

__all__ = ["Finding", "Fixed", "Severity", "apply_fixes", "fix_deck", "lint_deck", "repair", "structural_faults"]
__getattr__ = lazy(
    __name__,
    {
        ".check": ["lint_deck"],
        ".fix": ["Fixed", "apply_fixes", "fix_deck"],
        ".structure": ["repair", "structural_faults"],
    },
)
