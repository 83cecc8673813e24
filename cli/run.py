"""`slideproof run`."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base.errors import InputError
from .flags import add_budget_flags, add_model_flags, add_sandbox_flag, add_sign_flag, positive
from .output import add_json_flag, plain, print_json, progress

if TYPE_CHECKING:
    from ..harness import Progress, RunResult
    from ..harness.progress import Watch


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--runtime", choices=("builtin", "kimi", "claude"), default="builtin")
    parser.add_argument(
        "--paper", metavar="P", help="a PDF, a Markdown file, an arXiv id or a URL (default: our sample)"
    )
    parser.add_argument("--skill", type=Path, metavar="DIR", help="an Agent Skill (default: paper-deck)")
    parser.add_argument("--protocol", metavar="FILE", help="the rules of the run: a file, or a shipped protocol's id")
    deck = parser.add_argument_group("deck")
    deck.add_argument("--slides", type=positive(int), metavar="N", help="how many, with the title slide")
    deck.add_argument("--audience", metavar="WHO", help="such as researchers, students or general")
    deck.add_argument("--language", help="of the slides; only a model can translate")
    deck.add_argument("--theme", help="a shipped theme's name, or a .json file")
    deck.add_argument("--template", type=Path, metavar="FILE", help="your own .pptx or .potx, whose layouts are used")
    add_run_flags(parser)


def add_run_flags(parser: argparse.ArgumentParser) -> None:
    """What `run` shares with the official experiment."""
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="a new folder (default: under runs/local/)")
    parser.add_argument("--deck", type=Path, metavar="FILE", help="also put the deck here")
    parser.add_argument(
        "--rehearse", action="store_true", help="let the offline planner play the model: no key, no cost"
    )
    parser.add_argument("--official-repo", type=Path, metavar="DIR", help="a local clone that holds the pinned skill")
    parser.add_argument("--auth-source", choices=("environment", "claude-login"), default="environment")
    parser.add_argument(
        "--resume-validation", action="store_true", help="judge and seal --output, if it has no verdict"
    )
    parser.add_argument("--allow-network", action="store_true", help="let the sandboxed agent reach the network")
    add_sandbox_flag(parser)
    add_sign_flag(parser)
    add_json_flag(parser)
    add_model_flags(parser)
    add_budget_flags(parser)
    limits = parser.add_argument_group("limits (default: the protocol's)")
    limits.add_argument("--max-turns", type=positive(int), metavar="N")
    limits.add_argument("--deadline", type=positive(float), metavar="SECONDS", help="for the whole run")
    limits.add_argument("--idle", type=positive(float), metavar="SECONDS", help="with no sign of life")


def execute(args: argparse.Namespace) -> int:
    from ..harness import Brief, ModelOptions, RunLimits, RunOptions, run_agent

    if args.resume_validation:
        return _resume(args)
    options = RunOptions(
        runtime=args.runtime,
        paper=args.paper,
        skill=args.skill,
        protocol=args.protocol,
        official_repo=args.official_repo,
        output=args.output,
        deck=args.deck,
        model=ModelOptions(args.model, args.provider, args.base_url, args.auth_source, args.rehearse),
        brief=Brief(args.slides, args.audience, args.language, args.theme, args.template),
        limits=RunLimits(args.deadline, args.idle, args.max_cost, args.max_tokens, args.max_turns),
        sandbox=not args.no_sandbox,
        allow_network=args.allow_network,
        sign=args.sign,
    )
    with live_progress() as watch:
        result = run_agent(options, watch)
    return show_run(result, args.json)


def show_run(result: "RunResult", as_json: bool, **more: Any) -> int:
    """Print a run's verdict and where its files are, and return the exit code."""
    from msgspec import to_builtins

    from .validate import print_verdict

    record, places = result.record, {"run": result.folder, "deck": result.deck, "report": result.report}
    if record.message:
        progress(f"slideproof: {record.message}")
    if as_json:
        outcome = {"stop": record.stop, "cause": record.cause, "usage": to_builtins(record.usage)}
        print_json(result.verdict.as_json() | places | outcome | more)
    else:
        print_verdict(result.verdict)
        cost = "cost unknown" if record.usage.cost_usd is None else f"${record.usage.cost_usd:.2f}"
        tokens = record.usage.input_tokens + record.usage.output_tokens
        print(f"\nmodel   {plain(record.model)}: {record.usage.requests} requests, {tokens:,} tokens, {cost}")
        for name, path in places.items():
            if path:
                print(f"{name:8}{plain(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)}")
    return 130 if record.stop == "interrupted" else 0 if result.verdict.passed else 1


@contextmanager
def live_progress() -> "Iterator[Watch]":
    """A line for each step on stderr and, on a terminal, a running clock below them."""

    def line(update: "Progress") -> str:
        if not update.seconds:
            return update.text
        return f"{update.seconds:6.1f} s {update.tokens:>9,} tokens  {update.step or '':>3}  {update.text}"

    if not sys.stderr.isatty():
        yield lambda update: progress(line(update))
        return
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    columns = bars.SpinnerColumn(), bars.TimeElapsedColumn(), bars.TextColumn("{task.description}", markup=False)
    with bars.Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("preparing")

        def watch(update: "Progress") -> None:
            cut = "ellipsis" if update.step else None  # advice and failures must be read whole
            console.print(plain(line(update)), style=None if cut else "dim", no_wrap=bool(cut), overflow=cut)
            if update.step:
                bar.update(task, description=f"step {update.step}, {update.tokens:,} tokens")

        yield watch


def _resume(args: argparse.Namespace) -> int:
    from ..harness import resume_validation
    from ..validators.catalog import load_protocol
    from .validate import print_verdict

    if not args.output:
        raise InputError("--resume-validation needs --output, the folder of the run")
    rules = load_protocol(args.protocol) if args.protocol else None
    verdict = resume_validation(args.output, rules, args.sign)
    if args.json:
        print_json(verdict.as_json())
    else:
        print_verdict(verdict)
    return 0 if verdict.passed else 1
