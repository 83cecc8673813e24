"""Build a deck from an outline, lint it, and draw all its slides on one image."""

import argparse
import shlex
import sys
from contextlib import suppress
from pathlib import Path

from slideproof.base.errors import InputError
from slideproof.cli.main import execute
from slideproof.cli.output import plain
from slideproof.documents.compose import THEMES, compose
from slideproof.documents.deck.deck import Deck
from slideproof.documents.deck.lint import lint_deck
from slideproof.documents.deck.render import render_deck, write_grid
from slideproof.documents.outline import Outline, read_outline
from slideproof.documents.paper import read_paper
from slideproof.documents.paper.model import Paper
from slideproof.documents.planner import shortfalls
from slideproof.validators.proofs.numbers import unsupported_numbers
from slideproof.validators.proofs.shown import shown_slides

OUTLINE, DRAFT = Path("outline.json"), Path("draft-outline.json")


def paper_of(outline: Outline) -> Paper | None:
    """For an outline that shows figures: the working folder's only paper, if it has the outline's title."""
    here = [path for path in Path().iterdir() if path.suffix.lower() in (".pdf", ".md")]
    if len(here) == 1 and any(slide.figure for slide in outline.slides):
        with suppress(InputError):
            if (paper := read_paper(here[0])).title == outline.title:
                return paper
    return None


def build(args: argparse.Namespace) -> int:
    args.paper = args.paper or args.second
    source = args.outline or (DRAFT if DRAFT.exists() and not OUTLINE.exists() else OUTLINE)
    if args.paper and not source.exists():
        inspect = shlex.join(["scripts/inspect_paper.py", str(args.paper)])
        raise InputError(f"there is no {source} yet. For the paper's facts and a draft, run: {inspect}")
    outline = read_outline(source)
    paper = read_paper(args.paper) if args.paper else paper_of(outline)
    output = args.output or Path("output", f"{paper.path.stem if paper else 'deck'}.pptx")
    built = compose(outline, paper, output, theme=args.theme, template=args.template, visuals=args.visuals)
    deck, findings = Deck.open(built.path), list(built.warnings)

    def check() -> None:
        findings.extend(f"slide {f.slide}, {f.severity}: {f.message}" for f in lint_deck(deck))
        if paper:
            invented = unsupported_numbers(shown_slides(deck), paper.text)
            findings.extend(f"slide {slide} says {number}, which is not in the paper" for slide, number in invented)
            findings.extend(shortfalls(outline, paper))

    slides = render_deck(deck, width=480, meanwhile=check)
    grid = write_grid(slides, built.path.with_name("full-deck-thumbnail.jpg"))
    print(f"Built {built.path} from {source}: {built.slides} slides.")
    findings += [f"slide {s.slide} is only partly drawn in the grid: install LibreOffice" for s in slides if s.missing]
    if paper:
        labels = ", ".join(entry["label"] for entry in built.visuals) or "none"
        print(f"Pictures from the paper, listed in {args.visuals / 'manifest.json'}: {labels}.")
    print("\n".join(f"- {plain(finding)}" for finding in findings) or "No findings.")
    print(f"Now look at {grid}")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outline", type=Path, nargs="?", help=f"a JSON file (default: {OUTLINE}, or else {DRAFT})")
    parser.add_argument("second", type=Path, nargs="?", metavar="paper", help="the same as --paper")
    parser.add_argument("--paper", type=Path, help="the PDF or Markdown file that its figures come from")
    parser.add_argument("-o", "--output", type=Path, help="default: output/NAME.pptx, named after the paper")
    parser.add_argument("--theme", default="paper", help=f"{', '.join(THEMES)}, or a .json file")
    parser.add_argument("--template", type=Path, help="a .pptx or .potx whose design to use instead")
    parser.add_argument("--visuals", type=Path, default=Path("source_visuals"), help="default: %(default)s")
    parser.set_defaults(execute=build)
    return execute(parser.parse_args())


if __name__ == "__main__":
    sys.exit(main())
