"""Print a digest of a paper and write a draft outline of it; or print whole pages."""

import argparse
import sys
from pathlib import Path

from slideproof.base.files import write_atomic
from slideproof.cli.main import execute
from slideproof.cli.output import plain
from slideproof.documents.paper import read_paper
from slideproof.documents.planner import digest, page_text, plan
from slideproof.documents.wording import language_code


def inspect(args: argparse.Namespace) -> int:
    paper = read_paper(args.paper)
    if args.page:
        print(plain(page_text(paper, args.page)))
        return 0
    outline = plan(paper, args.slides, args.audience, args.language)
    write_atomic(args.draft, outline.to_json())
    lines = [digest(paper), "", "## Draft", f"Wrote {args.draft}, in the paper's own words:", f"1. {outline.title}"]
    for number, slide in enumerate(outline.slides, 2):
        shown = slide.figure or slide.equation
        lines.append(f"{number}. [{slide.section}] {slide.title}" + (f" ({shown})" if shown else ""))
    if args.slides and len(outline.slides) + 1 < args.slides:
        lines.append(f"The paper has too few quotable sentences for {args.slides} slides.")
    if args.language and language_code(args.language) != paper.language:
        lines.append(f"The draft is not translated: its sentences still need putting into {args.language}.")
    print(plain("\n".join(lines)))
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paper", type=Path, help="a PDF or Markdown file")
    parser.add_argument("--slides", type=int, help="slides in the draft, title slide included (default: 10 to 15)")
    parser.add_argument("--audience", default="researchers", help="researchers, students or general")
    parser.add_argument("--language", help="the language of the section labels; the draft is not translated")
    parser.add_argument("--draft", type=Path, default=Path("draft-outline.json"), help="default: %(default)s")
    parser.add_argument("--page", type=int, nargs="+", action="extend", help="print these pages whole instead")
    parser.set_defaults(execute=inspect)
    return execute(parser.parse_args())


if __name__ == "__main__":
    sys.exit(main())
