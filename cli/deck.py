"""`slideproof deck`: read, edit, lint, render or compose a deck."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from .output import add_json_flag, plain, print_json, print_table, progress

_SEVERITIES = ("high", "medium", "low")
_MOST_SLIDES = 100_000


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

    def action(run: Any, summary: str, file: str | None, slides: bool = True) -> argparse.ArgumentParser:
        own = actions.add_parser(run.__name__[1:], help=summary, description=summary[0].upper() + summary[1:] + ".")
        own.set_defaults(run=run)
        if file:
            own.add_argument("file", type=Path, metavar="FILE", help=file)
        if file and slides:
            own.add_argument("--slide", "--slides", type=_numbers, action="extend", metavar="N", help="2, or 1,4-6")
        if file and ".md" in file:
            own.add_argument("--no-sandbox", action="store_true", help="run a Slidev deck's code unconfined")
        add_json_flag(own)
        return own

    read = action(_read, "print slides as JSON, with inheritance resolved", "a .pptx file")
    read.add_argument("--outline", action="store_true", help="print the size, the layouts and a line for each slide")
    read.add_argument("--find", metavar="TEXT", help="only the slides that have this text")
    read.add_argument("--full", action="store_true", help="also print layouts, names, insets, autofit and row heights")

    edit = action(_edit, "apply a batch of operations, whole or not at all", "a .pptx file", slides=False)
    edit.add_argument("--ops", required=True, metavar="OPS.json", help="a file, - for stdin, or the JSON itself")
    target = edit.add_mutually_exclusive_group(required=True)
    target.add_argument("-o", "--output", type=Path, metavar="OUT", help="where to write the edited deck")
    target.add_argument("--in-place", action="store_true", help="replace FILE")
    target.add_argument("--new", action="store_true", help="make FILE, starting from a blank deck")
    edit.add_argument("--lint", action="store_true", help="then lint the slides that changed")
    edit.add_argument("--render", type=Path, metavar="DIR", help="then draw the slides that changed")

    action(_ops, "list the operations that edit takes", None)

    lint = action(_lint, "find what is wrong with a deck", "a .pptx file or a Slidev .md")
    lint.add_argument("--fix", action="store_true", help="apply the safe fixes, in place unless -o is given")
    lint.add_argument("-o", "--output", type=Path, metavar="OUT", help="where --fix writes")
    lint.add_argument("--fail-on", choices=_SEVERITIES, help="exit 1 if a finding is this grave or graver")

    render = action(_render, "draw each slide as a PNG", "a .pptx file or a Slidev .md")
    render.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder for the PNGs")
    render.add_argument("--width", type=int, default=1280, metavar="PIXELS", help="default: %(default)s")
    render.add_argument("--engine", choices=("auto", "embedded", "libreoffice"), default="auto")
    render.add_argument("--grid", type=Path, nargs="?", const=True, metavar="FILE", help="also draw all on one image")

    compose = action(_compose, "build a deck from an outline", "an outline, as JSON", slides=False)
    compose.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help="the .pptx file to write")
    compose.add_argument("--paper", type=Path, metavar="FILE", help="the paper that its figures come from")
    compose.add_argument("--theme", default="paper", help="a theme's name, or a .json file (default: %(default)s)")
    compose.add_argument("--template", type=Path, metavar="FILE", help="a .pptx or .potx whose design to use")
    compose.add_argument("--visuals", type=Path, metavar="DIR", help="where to keep the crops and their manifest")


def execute(args: argparse.Namespace) -> int:
    return args.run(args) or 0


def _numbers(text: str) -> list[int]:
    try:
        spans = [(int(first), int(last or first)) for first, _, last in (p.partition("-") for p in text.split(","))]
    except ValueError:
        spans = []
    if not spans or not all(0 <= first <= last <= _MOST_SLIDES for first, last in spans):
        raise argparse.ArgumentTypeError(f"give slide numbers, such as 2 or 1,4-6, not {text!r}")
    return [number for first, last in spans for number in range(first, last + 1)]


def _read(args: argparse.Namespace) -> None:
    from ..documents.deck.read import outline_deck, read_deck

    found = outline_deck(args.file) if args.outline else read_deck(args.file, args.slide, args.full, args.find)
    if args.json:
        print_json(found)
    else:
        print(plain(_laid_out(found)))


def _laid_out(value: Any, indent: str = "") -> str:
    """JSON with a line for each slide and each shape."""
    if not isinstance(value, dict) or not (key := next((k for k in ("slides", "shapes") if value.get(k)), None)):
        return json.dumps(value, ensure_ascii=False)
    rest = json.dumps({name: item for name, item in value.items() if name != key}, ensure_ascii=False)[1:-1]
    lines = ",\n".join(f"{indent}  {_laid_out(item, indent + '  ')}" for item in value[key])
    return f'{{{rest}{", " if rest else ""}"{key}": [\n{lines}\n{indent}]}}'


def _edit(args: argparse.Namespace) -> None:
    from ..base.errors import InputError
    from ..base.files import read_json
    from ..documents.deck import lint, render
    from ..documents.deck.edit import apply_edits, editing

    if args.ops.lstrip().startswith(("[", "{")) and not args.ops.endswith(".json"):
        try:
            ops = json.loads(args.ops)
        except (ValueError, RecursionError) as error:
            raise InputError(f"--ops is not valid JSON: {error}") from error
    else:
        ops = read_json(Path("/dev/stdin" if args.ops == "-" else args.ops))
    with editing(args.file, args.output, args.new) as deck:
        report: dict[str, Any] = {"output": args.output or args.file, "results": apply_edits(deck, ops)}
        # Before the save, so that a command that fails has not made its edit, and can be run again.
        report["changed"], findings = deck.changed_slides(), []

        def check() -> None:
            if args.lint:
                findings.extend(lint.lint_deck(deck, report["changed"]))
                report["findings"] = [finding.to_json() for finding in findings]

        if args.render:
            report["slides"] = _save_slides(render.render_deck(deck, report["changed"], meanwhile=check), args.render)
        else:
            check()
    if args.json:
        print_json(report)
        return
    for result in report["results"]:
        print(plain(" ".join([result["op"], *(f"{name}={value}" for name, value in result.items() if name != "op")])))
    for path in (report["output"], *(slide["file"] for slide in report.get("slides", ()))):
        print(plain(f"Wrote {path}"))
    if args.lint:
        _print_findings(findings)


def _ops(args: argparse.Namespace) -> None:
    from ..documents.deck.edit import OPERATIONS, describe_operations

    if args.json:
        print_json({"operations": list(OPERATIONS), "reference": describe_operations()})
    else:
        print(describe_operations())


def _lint(args: argparse.Namespace) -> int:
    from ..base.errors import InputError
    from ..documents.deck.formats import fix_file, lint_file

    if args.output and not args.fix:
        raise InputError("-o is where --fix writes. Add --fix, or leave it out.")
    if args.fix:
        fixed, findings = fix_file(args.file, args.output, args.slide)
    else:
        fixed, findings = [], lint_file(args.file, args.slide, sandbox=not args.no_sandbox)
    if args.json:
        done = {"fixed": [finding.to_json() for finding in fixed]} if args.fix else {}
        print_json({"findings": [finding.to_json() for finding in findings], **done})
    else:
        for finding in fixed:
            print(plain(f"Fixed{f' on slide {finding.slide}' if finding.slide else ''}: {finding.message}"))
        _print_findings(findings)
        if not args.fix and (fixable := sum(finding.safe for finding in findings)):
            print(f"--fix tries to mend {fixable} of them.")
    grave = _SEVERITIES[: _SEVERITIES.index(args.fail_on) + 1] if args.fail_on else ()
    return int(any(finding.severity in grave for finding in findings))


def _print_findings(findings: list[Any]) -> None:
    rows = [(f.slide or "", f.shape or "", f.severity, f.rule, f"{f.message}. {f.suggestion}") for f in findings]
    if rows:
        print_table(["Slide", "Shape", "Severity", "Rule", "Finding"], rows)
    print(f"Findings: {len(rows)}.")


def _save_slides(drawn: list[Any], folder: Path) -> list[dict[str, Any]]:
    from ..documents.deck.render import write_slides

    for warning in filter(None, (slide.warning for slide in drawn)):
        progress(warning)
    return [
        {"slide": one.slide, "file": path, "renderer": one.renderer, "cached": one.cached, "warning": one.warning}
        for one, path in zip(drawn, write_slides(drawn, folder), strict=True)
    ]


def _render(args: argparse.Namespace) -> int:
    from ..documents.deck import render
    from ..documents.deck.formats import is_slidev, render_file

    drawn = render_file(args.file, args.slide, args.width, engine=args.engine, sandbox=not args.no_sandbox)
    slides = _save_slides(drawn, args.output)
    grid = args.grid and render.write_grid(drawn, args.output / "grid.png" if args.grid is True else args.grid)
    if args.json:
        print_json({"slides": slides, "grid": grid})
    else:
        sys.stdout.writelines(plain(path) + "\n" for path in filter(None, (*(one["file"] for one in slides), grid)))
    return int(is_slidev(args.file) and any(slide.missing for slide in drawn))


def _compose(args: argparse.Namespace) -> None:
    from ..documents.compose import compose
    from ..documents.outline import read_outline
    from ..documents.paper import read_paper

    outline, paper = read_outline(args.file), read_paper(args.paper) if args.paper else None
    deck = compose(outline, paper, args.output, theme=args.theme, template=args.template, visuals=args.visuals)
    for warning in deck.warnings:
        progress(warning)
    if args.json:
        print_json({"output": deck.path, "slides": deck.slides, "visuals": deck.visuals, "warnings": deck.warnings})
    else:
        print(plain(f"Wrote {deck.path}: {deck.slides} slides."))
