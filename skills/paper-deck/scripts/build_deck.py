"""Build a deck from an outline, lint it, and draw all its slides on one image."""

import argparse
import sys
from pathlib import Path

from slideproof.base.errors import SlideproofError
from slideproof.documents.compose import THEMES, compose
from slideproof.documents.deck.lint import lint_deck
from slideproof.documents.deck.render import render_deck, write_grid
from slideproof.documents.outline import read_outline
from slideproof.documents.paper import read_paper


def build(args: argparse.Namespace) -> None:
    outline = read_outline(args.outline)
    paper = read_paper(args.paper) if args.paper else None
    deck = compose(outline, paper, args.output, theme=args.theme, template=args.template, visuals=args.visuals)
    slides = render_deck(deck.path, width=480)
    grid = write_grid(slides, deck.path.with_name("full-deck-thumbnail.jpg"))
    print(f"Built {deck.path}: {deck.slides} slides.")
    if paper:
        labels = ", ".join(entry["label"] for entry in deck.visuals) or "none"
        print(f"Visuals from the paper, listed in {args.visuals / 'manifest.json'}: {labels}.")
    findings = [f"slide {found.slide}, {found.severity}: {found.message}" for found in lint_deck(deck.path)]
    findings += [
        f"slide {slide.slide} is not fully drawn in the grid: install LibreOffice" for slide in slides if slide.missing
    ]
    print(
        *(f"- {line}" for line in deck.warnings + findings) if deck.warnings or findings else ["No findings."], sep="\n"
    )
    print(f"Now look at {grid}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outline", type=Path, help="a JSON file, as references/outline.md describes")
    parser.add_argument("--paper", type=Path, help="the PDF or Markdown file that its figures come from")
    parser.add_argument("-o", "--output", type=Path, default=Path("output/deck.pptx"), help="default: %(default)s")
    parser.add_argument("--theme", default="paper", help=f"{', '.join(THEMES)}, or a .json file")
    parser.add_argument("--template", type=Path, help="a .pptx or .potx whose design to use instead")
    parser.add_argument("--visuals", type=Path, default=Path("source_visuals"), help="default: %(default)s")
    try:
        build(parser.parse_args())
    except (SlideproofError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
