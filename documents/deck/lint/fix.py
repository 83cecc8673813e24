"""Applies the safe suggestions, and keeps each only if the slide is then better."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

from ....base.errors import InputError
from ..deck import Deck, locked
from ..edit import apply_edits
from .check import lint_deck
from .finding import Finding
from .structure import repair

MOST_FIXES = 100  # tried on one slide in one run, as each is checked by linting the slide again
_WEIGHTS = {"high": 3, "medium": 2, "low": 1}


@dataclass(frozen=True)
class Fixed:
    fixed: list[Finding]
    remaining: list[Finding]


def fix_deck(path: Path | str, output: Path | str | None = None, slides: Iterable[int] | None = None) -> Fixed:
    """Fix what is safe to fix, and save to `output`, or else in place. No text is changed and no content is removed."""
    with locked(Path(output or path)):
        result = apply_fixes(deck := Deck.open(path), slides)
        if output is not None or result.fixed:
            deck.save(path if output is None else output)
    return result


def apply_fixes(deck: Deck, slides: Iterable[int] | None = None) -> Fixed:
    """The same for a deck in memory."""
    numbers = None if slides is None else list(slides)
    findings = lint_deck(deck, numbers)
    fixed = [finding for finding in findings if _is_repair(finding)]
    if fixed:
        for slide in dict.fromkeys(finding.slide for finding in fixed):
            repair(deck, slide)
        findings = lint_deck(deck, numbers)
    by_slide: dict[int | None, list[Finding]] = {}
    for finding in findings:
        by_slide.setdefault(finding.slide, []).append(finding)
    tried, rounds = set(), repeat(True, MOST_FIXES)
    # One fix for each slide in a round: a fix changes what the slide's next one should be.
    while next(rounds, False) and (
        chosen := {
            slide: finding
            for slide, own in by_slide.items()
            for finding in reversed(own)
            if slide and finding.safe and (slide, finding.rule, finding.shape) not in tried
        }
    ):
        tried.update((slide, finding.rule, finding.shape) for slide, finding in chosen.items())
        before = {slide: deck.package.read(deck.slide(slide).part) for slide in chosen}
        _apply(deck, list(chosen.values()))
        for slide, finding in chosen.items():
            after = lint_deck(deck, [slide])
            if _improves(finding, by_slide[slide], after):
                fixed.append(finding)
                by_slide[slide] = after
            else:
                deck.package.write(deck.slide(slide).part, before[slide])
    return Fixed(sorted(fixed, key=lambda finding: finding.slide or 0), [f for own in by_slide.values() for f in own])


def _is_repair(finding: Finding) -> bool:
    return finding.safe and finding.edit[0]["op"] == "repair"


def _apply(deck: Deck, findings: list[Finding]) -> None:
    """All at once, which is quicker. If the editor refuses one, the others still count."""
    try:
        apply_edits(deck, [operation for finding in findings for operation in finding.edit])
    except InputError:
        for finding in findings:
            with suppress(InputError):
                apply_edits(deck, finding.edit)


def _improves(target: Finding, before: list[Finding], after: list[Finding]) -> bool:
    """The finding is gone, and no other has appeared or grown graver."""
    old, new = Counter[object](), Counter[object]()
    for weights, findings in ((old, before), (new, after)):
        for finding in findings:
            weights[finding.rule, finding.shape] += _WEIGHTS[finding.severity]
    return (target.rule, target.shape) not in new and not new - old
