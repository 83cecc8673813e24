"""Print a digest of a paper and write a draft outline of it; or print whole pages."""

import argparse
import shlex
import sys
from pathlib import Path

from slideproof.base.errors import InputError
from slideproof.base.files import write_atomic
from slideproof.cli.main import execute
from slideproof.cli.output import plain
from slideproof.documents.paper import read_paper
from slideproof.documents.planner import digest, page_text, plan
from slideproof.documents.wording import language_code


def find_paper(given: Path | None) -> Path:
    """The paper that is named, or else the only one in the working folder."""
    here = sorted(path for path in Path().iterdir() if path.suffix.lower() in (".pdf", ".md"))
    if given and (given.exists() or not here):
        return given
    if not given and len(here) == 1:
        return here[0]
    commands = " or ".join(shlex.join(["scripts/inspect_paper.py", path.name]) for path in here[:5])
    problem = f"there is no {given}" if given else "name the paper, a PDF or Markdown file"
    raise InputError(f"{problem}. Run: {commands}" if here else problem)


def inspect(args: argparse.Namespace) -> int:
    paper = read_paper(source := find_paper(args.paper or args.named))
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
    build = shlex.join(["scripts/build_deck.py", str(args.draft), "--paper", str(source)])
    lines += ["", f"Next, write a better outline if you can, and build it. To build the draft, run: {build}"]
    print(plain("\n".join(lines)))
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paper", type=Path, nargs="?", help="a PDF or Markdown file (default: the only one here)")
    parser.add_argument("--paper", type=Path, dest="named", metavar="PAPER", help="the same, as build_deck.py takes it")
    parser.add_argument("--slides", type=int, help="slides in the draft, title slide included (default: 10 to 15)")
    parser.add_argument("--audience", default="researchers", help="researchers, students or general")
    parser.add_argument("--language", help="the language of the section labels; the draft is not translated")
    parser.add_argument("--draft", type=Path, default=Path("draft-outline.json"), help="default: %(default)s")
    parser.add_argument("--page", type=int, nargs="+", action="extend", help="print these pages whole instead")
    parser.set_defaults(execute=inspect)
    return execute(parser.parse_args())


if __name__ == "__main__":
    sys.exit(main())
