"""Build a deck from an outline, lint it, and draw all its slides on one image."""

import argparse
import sys
from pathlib import Path

from slideproof.cli.main import execute
from slideproof.cli.output import plain
from slideproof.documents.compose import THEMES, compose
from slideproof.documents.deck.deck import Deck
from slideproof.documents.deck.lint import lint_deck
from slideproof.documents.deck.render import render_deck, write_grid
from slideproof.documents.outline import read_outline
from slideproof.documents.paper import read_paper
from slideproof.documents.planner import shortfalls
from slideproof.validators.proofs.numbers import unsupported_numbers
from slideproof.validators.proofs.shown import shown_slides


def build(args: argparse.Namespace) -> int:
    outline = read_outline(args.outline)
    paper = read_paper(args.paper) if args.paper else None
    built = compose(outline, paper, args.output, theme=args.theme, template=args.template, visuals=args.visuals)
    deck, slides = Deck.open(built.path), render_deck(built.path, width=480)
    grid = write_grid(slides, built.path.with_name("full-deck-thumbnail.jpg"))
    print(f"Built {built.path}: {built.slides} slides.")
    findings = [*built.warnings, *(f"slide {f.slide}, {f.severity}: {f.message}" for f in lint_deck(deck))]
    findings += [f"slide {s.slide} is only partly drawn in the grid: install LibreOffice" for s in slides if s.missing]
    if paper:
        labels = ", ".join(entry["label"] for entry in built.visuals) or "none"
        print(f"Pictures from the paper, listed in {args.visuals / 'manifest.json'}: {labels}.")
        invented = unsupported_numbers(shown_slides(deck), paper.text)
        findings += [f"slide {slide} says {number}, which is not in the paper" for slide, number in invented]
        findings += shortfalls(outline, paper)
    print("\n".join(f"- {plain(finding)}" for finding in findings) or "No findings.")
    print(f"Now look at {grid}")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outline", type=Path, help="a JSON file, as references/outline.md describes")
    parser.add_argument("--paper", type=Path, help="the PDF or Markdown file that its figures come from")
    parser.add_argument("-o", "--output", type=Path, default=Path("output/deck.pptx"), help="default: %(default)s")
    parser.add_argument("--theme", default="paper", help=f"{', '.join(THEMES)}, or a .json file")
    parser.add_argument("--template", type=Path, help="a .pptx or .potx whose design to use instead")
    parser.add_argument("--visuals", type=Path, default=Path("source_visuals"), help="default: %(default)s")
    parser.set_defaults(execute=build)
    return execute(parser.parse_args())


if __name__ == "__main__":
    sys.exit(main())
