"""`slideproof editbench`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from .flags import add_budget_flags, add_model_flags, add_sandbox_flag, add_scheduler_flag, add_sign_flag, positive
from .output import add_json_flag, plain, print_json, print_table, progress

if TYPE_CHECKING:
    from ..experiments.editing import Scores, Selection

_REHEARSED_TASKS, _LISTED_FAILURES = 3, 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [export DIR | score DIR | --solver NAME | --model NAME | --rehearse] [options]"
    parser.epilog = "Exit code: 0 when every task has a result, passed or not; 1 when some attempts are still to run."
    parser.add_argument("action", nargs="?", choices=("export", "score"), help="write the tasks out, or score them")
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR")
    parser.add_argument("--solver", choices=("reference", "noop"), help="score the reference solutions, or no edit")
    add_json_flag(parser)
    tasks = parser.add_argument_group("tasks")
    tasks.add_argument("--seed", type=int, metavar="N", help="makes the decks and the tasks (default: 0)")
    tasks.add_argument("--decks", type=Path, metavar="DIR", help="derive tasks from these .pptx files as well")
    tasks.add_argument("--kinds", default="", metavar="A,B", help="only these kinds of task")
    tasks.add_argument("--sample", type=positive(int), metavar="N", help="only N tasks, spread over the kinds")
    add_model_flags(parser)
    arms = parser.add_argument_group("arms")
    arms.add_argument("--rehearse", action="store_true", help="try the set-up with a script in the model's place")
    arms.add_argument("--arm", choices=("tools", "code"), action="append", help="default: both")
    arms.add_argument("-o", "--output", type=Path, metavar="DIR", help="default: runs/local/editbench-MODEL-SEED")
    arms.add_argument("--jobs", type=positive(int), default=2, metavar="N", help="attempts at once (default: 2)")
    arms.add_argument("--max-turns", type=positive(int), metavar="N", help="for one attempt (default: 20)")
    arms.add_argument("--deadline", type=positive(float), metavar="SECONDS", help="for one attempt (default: 900)")
    arms.add_argument("--task-cost", type=positive(float), metavar="USD", help="for one attempt (default: 2)")
    arms.add_argument("--task-tokens", type=positive(int), metavar="N", help="for one attempt")
    add_scheduler_flag(parser)
    add_sandbox_flag(parser)
    add_sign_flag(parser)
    add_budget_flags(parser)


def execute(args: argparse.Namespace) -> int:
    from ..base.errors import InputError
    from ..experiments import editing

    if sum(map(bool, (args.action, args.solver, args.model or args.rehearse))) > 1:
        raise InputError("give only one of: export, score, --solver, and --model or --rehearse")
    if args.action and not args.folder:
        raise InputError(f"{args.action} needs a folder: slideproof editbench {args.action} DIR")
    kinds = tuple(args.kinds.replace(",", " ").split())
    sample = args.sample or (_REHEARSED_TASKS if args.rehearse else None)
    selection = editing.Selection(args.seed or 0, args.decks, kinds, sample)
    if args.action == "score":
        if selection != editing.Selection() or args.seed is not None:
            progress("The tasks are those that were exported, so --seed, --decks, --kinds and --sample have no effect.")
        return _print_scores(args, editing.score_folder(args.folder))
    if args.solver:
        return _print_scores(args, editing.solve(editing.make_tasks(selection, progress), args.solver))
    if args.action != "export":
        return _run_arms(args, selection)
    tasks = editing.export_tasks(args.folder, selection, progress)
    if args.json:
        print_json({"tasks": len(tasks), "kinds": len({task.kind for task in tasks}), "folder": args.folder})
    else:
        print(plain(f"Wrote {len(tasks)} tasks to {args.folder}. Its README.md says how to take part."))
    return 0


def _print_scores(args: argparse.Namespace, scores: "Scores") -> int:
    totals, failures = scores.as_json(), [score for score in scores.results if not score.passed]
    if args.json:
        print_json(totals)
        return 0
    if failures:
        failures.sort(key=lambda score: not score.corrupt)
        rows = [(one.task, "corrupt" if one.corrupt else "fail", one.problems[0]) for one in failures]
        print_table(["Task", "Result", "First problem"], rows[:_LISTED_FAILURES])
    if len(failures) > _LISTED_FAILURES:
        print(f"... and {len(failures) - _LISTED_FAILURES} more. --json lists them all.")
    calls = f" Tool calls: a median of {totals['median_calls']:g}." if totals.get("median_calls") else ""
    size = f"{totals['tasks']} tasks, of {len(totals['kinds'])} kinds"
    print(f"Passed {scores.passed} of {size}. Corrupt: {totals['corrupt']}.{calls}")
    return 0


def _run_arms(args: argparse.Namespace, selection: "Selection") -> int:
    from ..experiments.editing import run_arms
    from ..experiments.editing.report import overview
    from ..harness.models import Budget
    from ..harness.options import ModelOptions, RunLimits, RunOptions
    from ..harness.trials import Schedule

    model = ModelOptions(args.model, args.provider, args.base_url, rehearse=args.rehearse)
    limits = RunLimits(args.deadline, args.deadline, args.task_cost, args.task_tokens, args.max_turns)
    options = RunOptions(output=args.output, model=model, limits=limits, sandbox=not args.no_sandbox)
    budget = Budget(args.max_cost, args.max_tokens)
    schedule = Schedule(args.jobs, budget=budget, scheduler=args.scheduler, sign=args.sign)
    summary = run_arms(options, selection, schedule, args.arm or ("tools", "code"), progress)
    if summary["unfinished"]:
        why = summary["stopped"] or next(row["problems"][0] for row in summary["rows"] if not row["run"])
        progress(f"slideproof: {summary['unfinished']} attempts have no result: {why}")
    if args.json:
        print_json(summary)
    else:
        print_table(*overview(summary))
        if summary["rehearsed"]:
            print("\nA rehearsal tests the set-up, and says nothing about any model or about either arm.")
        print(plain(f"\nreport.html, summary.json and attempts.csv are in {summary['folder']}"))
    return 1 if summary["unfinished"] else 0
