"""`slideproof forge`, with `serve`, `client` and `init`."""

import argparse
import shlex
import sys
import threading
from contextlib import ExitStack, closing, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base.errors import missing_extra
from .flags import add_budget_flags, add_model_flags, add_sandbox_flag, add_sign_flag, positive
from .output import add_json_flag, plain, print_json, print_table, progress

if TYPE_CHECKING:
    from ..experiments.forge import Materials
    from ..experiments.forge.serving.episode import Arena


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With no COMMAND it runs a campaign. Run the same command again, and it goes on where it stopped."
    _add_materials(parser)
    parser.add_argument(
        "--max-rounds", "--rounds", type=positive(int), default=12, metavar="N", help="edits to try (default: 12)"
    )
    parser.add_argument(
        "--repeats", type=positive(int), default=1, metavar="N", help="attempts at a held-out task (default: 1)"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the search (default: 0)")
    parser.add_argument("--jobs", type=positive(int), default=2, metavar="N", help="runs at once (default: 2)")
    parser.add_argument("--shuffle-feedback", action="store_true", help="the control: mix up the feedback")
    parser.add_argument("--optimiser-model", "--optimizer-model", metavar="NAME", help="default: --model")
    add_sign_flag(parser)
    parser.set_defaults(act=_campaign)
    commands = parser.add_subparsers(metavar="COMMAND")

    serve = commands.add_parser("serve", help="serve the loop as an OpenEnv environment")
    _add_materials(serve)
    serve.add_argument("--host", default="127.0.0.1", help="any but loopback needs SLIDEPROOF_FORGE_TOKEN")
    serve.add_argument("--port", type=int, default=8000, help="0 picks a free one (default: 8000)")
    serve.add_argument("--max-episodes", type=positive(int), default=32, metavar="N", help="at once (default: 32)")
    serve.add_argument(
        "--idle", type=positive(float), default=900, metavar="SECONDS", help="until an episode expires (default: 900)"
    )
    serve.set_defaults(act=_serve)

    client = commands.add_parser("client", help="play an episode with the reference client")
    client.add_argument("--url", help="the environment (default: start an offline one)")
    client.add_argument("--smoke-test", "--smoke", action="store_true", help="only check reset, step and state")
    client.add_argument("--task", metavar="ID", help="default: the first training task")
    add_model_flags(client)
    client.set_defaults(act=_client)

    init = commands.add_parser("init", help="copy the consulting style's files, to start a house style")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.set_defaults(act=_init)
    for command in (serve, client):
        command.add_argument("--max-steps", type=positive(int), metavar="N", help="in an episode (default: 7)")
    for command in (client, init):
        add_json_flag(command)
    for command in (serve, client, init):  # a flag that stands before COMMAND must not be reset
        for action in command._actions:
            if parser.get_default(action.dest) == action.default and action.dest in {a.dest for a in parser._actions}:
                action.default = argparse.SUPPRESS


def _add_materials(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--offline", "--rehearse", action="store_true", help="use no model and no key")
    parser.add_argument("--skill", type=Path, metavar="DIR", help="with DESIGN_RULES.md and EXAMPLES.md")
    parser.add_argument("--tasks", type=Path, metavar="FILE", help="default: the consulting style's")
    parser.add_argument("--rubric", type=Path, metavar="FILE", help="default: the consulting style's")
    parser.add_argument(
        "--reference", type=Path, action="append", metavar="FILE", help="a deck or an image; repeatable"
    )
    parser.add_argument("--runtime", choices=("builtin", "kimi", "claude"), default="builtin", help="the executor")
    parser.add_argument("--judge-model", metavar="NAME", help="one that can see (default: --model)")
    parser.add_argument("--max-turns", type=positive(int), metavar="N", help="in one attempt")
    parser.add_argument("--deadline", type=positive(float), metavar="SECONDS", help="for one attempt")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="default: a folder in runs/local")
    add_sandbox_flag(parser)
    add_json_flag(parser)
    add_model_flags(parser)
    add_budget_flags(parser)


def execute(args: argparse.Namespace) -> int:
    return args.act(args)


def _materials(args: argparse.Namespace) -> "Materials":
    from ..experiments.forge import Materials
    from ..harness.options import ModelOptions, RunLimits, RunOptions

    model = ModelOptions(args.model, args.provider, args.base_url, rehearse=args.offline)
    limits = RunLimits(args.deadline, args.deadline, max_turns=args.max_turns)
    run = RunOptions(args.runtime, model=model, limits=limits, sandbox=not args.no_sandbox)
    files = {"skill": args.skill, "tasks": args.tasks, "rubric": args.rubric, "references": args.reference}
    given = {name: value for name, value in files.items() if value}
    return Materials(**given, run=run, judge_model=args.judge_model, optimiser_model=args.optimiser_model)


def _campaign(args: argparse.Namespace) -> int:
    from ..base.stats import Estimate
    from ..experiments.forge import Search, forge_skill
    from ..harness.models import Budget
    from ..harness.trials import Schedule

    search = Search(args.max_rounds, args.repeats, args.seed, args.shuffle_feedback)
    schedule = Schedule(args.jobs, budget=Budget(args.max_cost, args.max_tokens), sign=args.sign)
    summary = forge_skill(_materials(args), search, args.output, schedule, progress)
    if args.json:
        print_json(summary)
        return 0
    test = summary["test"]
    rows = [(name, f"{s['before']:.1f}", f"{s['after']:.1f}") for name, s in test["dimensions"].items()]
    print_table(["On the test tasks", "Before", "After"], rows)
    before, after, gain = (Estimate(test[k], *test[f"{k}_interval"]).show() for k in ("before", "after", "gain"))
    print(f"\nTest score: {before} before, {after} after. Gain: {gain}. Intervals are 95%.")
    if not summary["improved"]:
        print("That is no clear gain.")
    if summary["offline"]:
        print("These are offline scores: measured, with no model, and not comparable with a model-judged score.")
    print(plain(f"Skill: {summary['skill']}\nPage:  {summary['report']}"))
    return 0


def _arena(args: argparse.Namespace) -> "Arena":
    from ..experiments.forge.serving.episode import STEPS, Arena
    from ..experiments.forge.workshop import Workshop
    from ..harness.folder import local_runs
    from ..harness.models import Budget

    workshop, folder = Workshop(_materials(args)), args.output or local_runs() / "forge-episodes"
    return Arena(workshop, folder, Budget(args.max_cost, args.max_tokens), args.max_steps or STEPS)


def _serve(args: argparse.Namespace) -> int:
    _need_openenv("forge serve")
    from ..experiments.forge.serving.guard import configured_token
    from ..experiments.forge.serving.server import Door, serving

    door, arena = Door(args.host, args.port, configured_token(), args.max_episodes, args.idle), _arena(args)
    with serving(arena, door) as url, closing(arena):
        mode = "offline, with no model" if arena.workshop.offline else f"with {arena.workshop.models['executor']}"
        progress(f"Serving {url}, {mode}. Runs go to {arena.folder}. Stop with Ctrl-C.")
        progress(f"To try it: slideproof forge client --url {url}")
        if args.json:
            print_json({"url": url, "offline": arena.workshop.offline, "folder": str(arena.folder)})
            sys.stdout.flush()
        with suppress(KeyboardInterrupt):
            threading.Event().wait()
    return 0


def _client(args: argparse.Namespace) -> int:
    _need_openenv("forge client")
    from ..experiments.forge.offline.optimiser import revise_rules
    from ..experiments.forge.proposing import ask_optimiser
    from ..experiments.forge.serving.client import connect, play, smoke_test
    from ..experiments.forge.serving.guard import configured_token
    from ..harness.models import Client, resolve

    with ExitStack() as stack:
        optimiser, url = revise_rules, args.url
        if args.model:
            model = stack.enter_context(Client(resolve(args.model, args.provider, args.base_url)))
            optimiser = partial(ask_optimiser, model)
        if not url:
            from ..experiments.forge.serving.server import Door, serving

            args.offline = True
            url = stack.enter_context(serving(arena := _arena(args), Door(port=0)))
            stack.callback(arena.close)
        client = stack.enter_context(connect(url, configured_token()))
        reset: dict[str, Any] = {"task": args.task, "max_steps": args.max_steps}
        if args.smoke_test:
            checks = smoke_test(client, **reset)
            result: dict[str, Any] = {"passed": all(checks.values()), "checks": checks}
        else:
            result = play(client, optimiser, progress, **reset)
    if args.json:
        print_json(result)
    elif args.smoke_test:
        print_table(["Check", "Status"], [(name, "pass" if ok else "fail") for name, ok in result["checks"].items()])
    else:
        label = " These are offline scores." * result["offline"]
        print(f"From {result['before']:.1f} to {result['after']:.1f} in {result['steps']} steps, on one task.{label}")
    return 0 if result.get("passed", True) else 1


def _init(args: argparse.Namespace) -> int:
    from ..experiments.forge import export_style

    folder = export_style(args.folder)
    if args.json:
        print_json({"folder": str(folder)})
    else:
        print(plain(f"{folder} now holds skill/, tasks.json, rubric.json and reference.pptx. Edit them, then run:"))
        files = {
            "--skill": "skill",
            "--tasks": "tasks.json",
            "--rubric": "rubric.json",
            "--reference": "reference.pptx",
        }
        print(plain(shlex.join(["slideproof", "forge", *(f"{flag}={folder / name}" for flag, name in files.items())])))
    return 0


def _need_openenv(feature: str) -> None:
    if not find_spec("openenv"):
        raise missing_extra("serve", feature)
