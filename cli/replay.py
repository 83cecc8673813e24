"""`slideproof replay`."""

import argparse
from pathlib import Path

from .flags import add_sandbox_flag, add_sign_flag
from .output import add_json_flag, plain, progress
from .run import live_progress, show_run


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit code: 0 if nothing differs, 1 if something does."
    parser.add_argument("run", type=Path, metavar="RUN")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="a new folder (default: under runs/local/)")
    parser.add_argument("--skill", type=Path, metavar="DIR", help="the run's skill, if not ours or the official one")
    parser.add_argument("--official-repo", type=Path, metavar="DIR", help="a local clone that holds the pinned skill")
    add_sandbox_flag(parser)
    add_sign_flag(parser)
    add_json_flag(parser)


def execute(args: argparse.Namespace) -> int:
    from dataclasses import asdict

    from ..harness import RunOptions, replay_run

    where = {"output": args.output, "skill": args.skill, "official_repo": args.official_repo}
    with live_progress() as watch:
        replayed = replay_run(args.run, RunOptions(**where, sandbox=not args.no_sandbox, sign=args.sign), watch)
    difference = replayed.difference
    if replayed.changed_skill_files:
        progress(f"The skill is not the one that was recorded: {', '.join(replayed.changed_skill_files)}")
    code = show_run(
        replayed.run,
        args.json,
        identical=difference is None,
        deck_identical=replayed.deck_identical,
        first_difference=difference and asdict(difference),
        changed_skill_files=replayed.changed_skill_files,
    )
    if not args.json and difference:
        print(plain(f"\nFirst difference: {difference.where}"))
        print(plain(f"  original: {difference.original}\n  replay:   {difference.replay}"))
    elif not args.json:
        print("\nNo difference: every tool result and every file is the same, byte for byte.")
    return code if code == 130 else 1 if difference else 0
