"""Runs every rule over a deck."""

from collections.abc import Iterable

from ....base.errors import InputError
from ..deck import Slide, Source, as_deck
from .content import crowded, empty_placeholder, mostly_empty
from .contrast import low_contrast
from .finding import Finding
from .pictures import blurry_picture, stretched_picture
from .placement import off_slide, overlap
from .scene import Scene
from .structure import structural_findings
from .text import text_overflow, tiny_text

RULES = (
    off_slide,
    text_overflow,
    overlap,
    tiny_text,
    low_contrast,
    stretched_picture,
    blurry_picture,
    empty_placeholder,
    crowded,
    mostly_empty,
)
_RANKS = {"high": 0, "medium": 1, "low": 2}


def lint_deck(source: Source, slides: Iterable[int] | None = None) -> list[Finding]:
    """What is wrong with `slides` (counted from 1), or else with the whole deck. By slide, the gravest first."""
    deck = as_deck(source)
    numbers = None if slides is None else list(dict.fromkeys(slides))
    findings = structural_findings(deck, numbers)
    for slide in deck.slides if numbers is None else map(deck.slide, numbers):
        findings += _visual_findings(slide)
    return sorted(findings, key=lambda finding: (finding.slide or 0, _RANKS[finding.severity]))


def _visual_findings(slide: Slide) -> list[Finding]:
    try:
        scene = Scene(slide)
        return [finding for rule in RULES for finding in rule(scene)]
    except InputError as error:
        reason = str(error).rpartition(" is damaged: ")[2]
        message = f"its looks could not be checked: {reason}"
        return [Finding(slide.number, "unchecked", "high", message, suggestion="Repair or split it.")]
