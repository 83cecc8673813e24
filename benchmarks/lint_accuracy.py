"""How many planted defects lint finds in real decks, and what it says of the same decks untouched.

Run it as `lint_accuracy.py [SEED]`, with SLIDEPROOF_CORPUS naming a folder that has decks/*.pptx.
"""

import os
import sys
import tempfile
from collections import Counter
from random import Random

from defects import PLANTERS
from slideproof.documents.deck.deck import Deck
from slideproof.documents.deck.lint import Finding, lint_deck
from timing import corpus, print_table

EACH = 40


def planted(decks: dict[str, bytes], untouched: dict[str, list[Finding]], random: Random) -> None:
    slides = [(name, slide.number) for name, data in decks.items() for slide in Deck(data).slides]
    rows = []
    totals = Counter[bool]()
    for defect, (rule, plant) in PLANTERS.items():
        outcomes = Counter[bool]()
        for name, number in random.sample(slides, len(slides)):
            if outcomes.total() == EACH:
                break
            if any(finding.slide == number and finding.rule == rule for finding in untouched[name]):
                continue  # it would be found whatever was planted
            deck = Deck(decks[name])
            if (blamed := plant(deck.slide(number), random)) is not None:
                findings = lint_deck(deck, [number])
                found = any(finding.rule == rule and (not blamed or finding.shape in blamed) for finding in findings)
                outcomes[found] += 1
                if not found:
                    print(f"missed {defect} in {name}, slide {number} {blamed}", file=sys.stderr)
        totals += outcomes
        rows.append([defect.replace("_", " "), f"`{rule}`", outcomes.total(), outcomes[True]])
    rows.append(["all", "", totals.total(), f"{totals[True]} ({totals[True] / totals.total():.1%})"])
    print_table("Planted defects", ["Defect", "Rule", "Planted", "Found"], rows)


def main() -> None:
    paths = sorted(corpus().glob("decks/*.pptx"))
    decks = {path.name: path.read_bytes() for path in paths}
    untouched = {name: lint_deck(Deck(data)) for name, data in decks.items()}
    with tempfile.TemporaryDirectory() as cache:
        os.environ["SLIDEPROOF_CACHE"] = cache
        planted(decks, untouched, Random(int(sys.argv[1]) if sys.argv[1:] else 0))
    counts = Counter((finding.rule, finding.severity) for findings in untouched.values() for finding in findings)
    slides = sum(len(Deck(data).slides) for data in decks.values())
    rules, severities = sorted({rule for rule, _ in counts}), ("high", "medium", "low")
    rows = [[f"`{rule}`", *(counts[rule, severity] for severity in severities)] for rule in rules]
    print_table(f"Findings in {len(decks)} untouched decks, {slides} slides", ["Rule", *severities], rows)


if __name__ == "__main__":
    main()
