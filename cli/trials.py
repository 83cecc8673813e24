"""`slideproof trials`."""

import argparse
from pathlib import Path

from .flags import add_budget_flags, add_sandbox_flag, add_scheduler_flag, add_sign_flag, positive
from .output import add_json_flag, plain, print_json, print_table, progress


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Run it again to go on. Exit code: 0 if every trial has a verdict, passed or not; else 1."
    parser.add_argument("matrix", type=Path, metavar="MATRIX.toml")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="default: runs/local/trials-MATRIX")
    parser.add_argument("--jobs", type=positive(int), default=2, metavar="N", help="runs at once (default: 2)")
    parser.add_argument(
        "--retries", type=int, default=2, metavar="N", help="after a fault not the agent's (default: 2)"
    )
    parser.add_argument("--official-repo", type=Path, metavar="DIR", help="a local clone that holds the pinned skill")
    parser.add_argument("--allow-network", action="store_true", help="let the sandboxed agents reach the network")
    add_scheduler_flag(parser)
    add_sandbox_flag(parser)
    add_sign_flag(parser)
    add_json_flag(parser)
    add_budget_flags(parser)


def execute(args: argparse.Namespace) -> int:
    from ..harness import RunOptions
    from ..harness.models import Budget
    from ..harness.trials import Schedule, run_trials
    from ..harness.trials.tables import tables

    confinement = {"sandbox": not args.no_sandbox, "allow_network": args.allow_network}
    options = RunOptions(output=args.output, official_repo=args.official_repo, **confinement)
    budget = Budget(args.max_cost, args.max_tokens)
    schedule = Schedule(args.jobs, max(0, args.retries), budget, args.scheduler, args.sign)
    summary = run_trials(args.matrix, options, schedule, progress)
    if summary["stopped"]:
        progress(f"slideproof: stopped early: {summary['stopped']}")
    if args.json:
        print_json(summary)
    else:
        for title, (columns, rows) in tables(summary).items():
            print(f"\n{title}")
            print_table(columns, rows)
        if summary["rehearsed"]:
            print("\nRehearsed trials test the set-up, and say nothing about any model.")
        print(plain(f"\nreport.html, summary.json and trials.csv are in {summary['folder']}"))
    return 0 if summary["passed"] + summary["failed"] == summary["trials"] else 1
