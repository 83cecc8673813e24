"""`slideproof paper inspect`: what slideproof sees in a paper."""

import argparse
import textwrap
from pathlib import Path

from .output import add_json_flag, plain, print_json, print_table


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    summary = "list a paper's title, authors, abstract, sections, figures and tables"
    inspect = actions.add_parser("inspect", help=summary, description=summary.capitalize() + ".")
    inspect.add_argument(
        "file", type=Path, nargs="?", metavar="FILE", help="a PDF or Markdown file (default: the sample)"
    )
    inspect.add_argument("-o", "--output", type=Path, metavar="DIR", help="also save each visual as a PNG in DIR")
    add_json_flag(inspect)


def execute(args: argparse.Namespace) -> int:
    from ..base.files import write_atomic
    from ..documents.paper import SAMPLE_PAPER, crop, paper_summary, read_paper

    paper = read_paper(args.file or SAMPLE_PAPER)
    for visual in paper.visuals if args.output else ():
        if not visual.rows:
            write_atomic(args.output / f"{visual.label.lower().replace(' ', '-')}.png", crop(paper, visual))
    if args.json:
        print_json(paper_summary(paper))
        return 0
    for text in filter(None, (paper.title, ", ".join(paper.authors), paper.abstract)):
        print(textwrap.fill(plain(text), 100), end="\n\n")
    sections = [("  " * (s.level - 1) + f"{s.number} {s.title}".strip(), s.page) for s in paper.sections]
    print_table(["Section", "Page"], sections)
    print()
    visuals = [(v.label, v.page, v.file or list(v.box or ()) or "", v.caption) for v in paper.visuals]
    print_table(["Visual", "Page", "Box or file", "Caption"], visuals)
    return 0
