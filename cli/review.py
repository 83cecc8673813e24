"""`slideproof review`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .flags import add_budget_flags, add_model_flags, add_sign_flag
from .output import add_json_flag, plain, print_json, print_table, progress

if TYPE_CHECKING:
    from ..experiments.review import ReviewResult, ReviewSettings

_EXIT_CODES = {"completed": 0, "failed": 1, "interrupted": 130}
_MIN_PAGES, _MAX_PAGES = 18, 20


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--paper", help="a PDF, Markdown file, arXiv id or URL (default: the pinned paper; in a dry run, the sample)")
    add("-o", "--output", "--out-dir", type=Path, metavar="DIR", help="a new folder (default: under runs/local/)")
    add("--format", choices=("slidev", "pptx"), default="slidev", help="default: slidev")
    add("--mode", choices=("both", "dual", "single"), default="both", help="the arms to run (default: both)")
    add("--max-rounds", type=int, default=3, metavar="N", help="the most reviews in an arm (default: 3)")
    add("--repeats", type=int, default=1, metavar="N", help="compare on N drafts, and give intervals")
    add("--dry-run", "--rehearse", action="store_true", help="the whole loop with a scripted model: no key, no cost")
    add("--smoke", "--smoke-test", action="store_true", help="only render two pages")
    add("--no-sandbox", action="store_true", help="render Slidev slides, which are code, unconfined")
    add = parser.add_argument_group("preflight").add_argument
    add("--min-pages", type=int, metavar="N", help=f"default: {_MIN_PAGES}, or two under --max-pages")
    add("--max-pages", type=int, metavar="N", help=f"default: {_MAX_PAGES}, or --min-pages if that is more")
    add("--max-bullets", type=int, default=4, metavar="N", help="on one page (default: 4)")
    add_model_flags(parser)
    add = parser.add_argument_group("a model for each role").add_argument
    add("--text-model", metavar="NAME", help="drafts, and is the proposer (default: --model)")
    add(
        "--vision-model", metavar="NAME", help="the reviewer and the single agent (default: --model, or the text model)"
    )
    add("--judge-model", metavar="NAME", help="scores both arms, blind (default: the vision model)")
    add_budget_flags(parser)
    add_sign_flag(parser)
    add_json_flag(parser)


def execute(args: argparse.Namespace) -> int:
    from ..experiments.review import run_review, smoke_test

    if args.smoke:
        pictures, faults = smoke_test(_settings(args), args.output)
        if args.json:
            print_json({"passed": not faults, "slides": pictures, "faults": faults})
        else:
            print(*map(plain, [*pictures, *(faults or ["The renderer works."])]), sep="\n")
        return 1 if faults else 0
    campaign = run_review(_settings(args), args.output, progress)
    if args.json:
        print_json({**campaign.summary, "folder": campaign.folder, "page": campaign.page})
    else:
        _show(campaign)
    if campaign.summary["failure"]:
        progress(f"slideproof: {campaign.summary['failure']}. The campaign is kept in {campaign.folder}")
    return _EXIT_CODES[campaign.summary["status"]]


def _settings(args: argparse.Namespace) -> "ReviewSettings":
    from ..experiments.review import Models, ReviewSettings, Rules
    from ..harness.models import Budget

    most = max(_MAX_PAGES, args.min_pages or 0) if args.max_pages is None else args.max_pages
    fewest = max(1, most - (_MAX_PAGES - _MIN_PAGES)) if args.min_pages is None else args.min_pages
    provider = None if args.provider == "auto" else args.provider
    text, vision = args.text_model or args.model, args.vision_model or args.model
    return ReviewSettings(
        paper=args.paper,
        format=args.format,
        mode=args.mode,
        max_rounds=args.max_rounds,
        repeats=args.repeats,
        rules=Rules(fewest, most, args.max_bullets),
        models=Models(text, vision, args.judge_model, provider, args.base_url),
        budget=Budget(args.max_cost, args.max_tokens),
        dry_run=args.dry_run,
        sandbox=not args.no_sandbox,
        sign=args.sign,
    )


def _show(campaign: "ReviewResult") -> None:
    from ..base.stats import Estimate

    summary = campaign.summary
    rows = [
        [number, name, *_cells(entry[f"{name}_agent"])]
        for number, entry in enumerate(summary["repeats"], 1)
        for name in ("dual", "single")
        if f"{name}_agent" in entry
    ]
    if rows:
        print_table(["repeat", "arm", "score by round", "stop", "judge", "peak context", "total tokens"], rows)
    if intervals := summary["intervals"]:
        means = {name: row for name, row in intervals.items() if name != "repeats"}
        rows = [[name, *(Estimate(**mean).show(",.1f") for mean in row.values())] for name, row in means.items()]
        print_table(["mean (95% interval)", "judge", "peak context", "total tokens", "rounds"], rows)
    lines = [f"Tokens: {summary['token_counting']}.", summary["note"] and f"A rehearsal. {summary['note']}"]
    lines += [campaign.deck and f"Deck: {campaign.deck}", f"Page: {campaign.page}"]
    print(*(plain(line) for line in lines if line), sep="\n")


def _cells(arm: dict[str, Any]) -> list[str]:
    scores = ", ".join("none" if score is None else f"{score:g}" for score in arm["iteration_scores"])
    final = arm["final_quality"]
    judged = f"{final['overall_score']:g}, {'pass' if final['pass'] else 'no pass'}" if final else "none"
    return [scores, arm["stop"], judged, f"{arm['peak_context_prompt_tokens']:,}", f"{arm['total_tokens']:,}"]
