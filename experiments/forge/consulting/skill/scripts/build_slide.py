"""Build a deck of one slide from slide.json, as SKILL.md describes it."""

# pyright: reportMissingImports=false

import argparse
import sys
from pathlib import Path

from slideproof.base.errors import InputError, SlideproofError
from slideproof.base.files import read_json, write_atomic
from slideproof.documents.deck import apply_edits, new_deck


def build(args: argparse.Namespace) -> None:
    slide = read_json(args.slide)
    shapes = slide.get("shapes") if isinstance(slide, dict) else None
    if not isinstance(shapes, list) or not all(isinstance(shape, dict) for shape in shapes):
        raise InputError(f'{args.slide} must be an object whose "shapes" is a list of objects')
    behind = [shape.setdefault("name", f"Backdrop {n}") for n, shape in enumerate(shapes) if shape.pop("behind", False)]
    page = {"layout": "Title Only", "background": slide.get("background", "#FFFFFF"), "shapes": shapes, "prune": True}
    edits = [{"op": "set_deck", "size": slide.get("size", [960, 540])}, {"op": "add_slide", **page}]
    edits += [{"op": "order", "slide": 1, "ids": behind, "to": "back"}] if behind else []
    deck = new_deck()
    apply_edits(deck, edits, Path.cwd())
    deck.save(args.output)
    print(f"Built {args.output}")
    if args.check:
        check(args.output)


def check(deck: Path) -> None:
    from slideproof.documents.deck.lint import lint_deck
    from slideproof.documents.deck.render import render_deck

    print("\n".join(f"- {finding.severity}: {finding.message}" for finding in lint_deck(deck)) or "No findings.")
    drawn = render_deck(deck)[0]
    write_atomic(deck.with_suffix(".png"), drawn.png)
    print(f"Now look at {deck.with_suffix('.png')}. {drawn.warning or ''}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slide", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=Path("output/slide.pptx"), help="default: %(default)s")
    parser.add_argument("--check", action="store_true", help="print layout faults, and draw the slide to a PNG")
    try:
        build(parser.parse_args())
    except (SlideproofError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
