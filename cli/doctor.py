"""`slideproof doctor`."""

import argparse

from .output import add_json_flag, print_json, print_table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--runtime",
        choices=("builtin", "kimi", "claude"),
        help="check only what it needs, and exit 1 if any is missing",
    )
    parser.add_argument(
        "--offline", action="store_true", help="do not ask the providers whether they accept their keys"
    )
    add_json_flag(parser)


def execute(args: argparse.Namespace) -> int:
    from dataclasses import asdict

    from ..harness import diagnose

    checks = diagnose(args.runtime, online=not args.offline)
    if args.json:
        print_json({"checks": [asdict(check) for check in checks]})
    else:
        rows = [(check.name, "ok" if check.ok else "missing", check.needed_for, check.detail) for check in checks]
        print_table(["what", "status", "needed for", "found, or what to do"], rows)
        print("\n`slideproof run` with no model needs none of these.")
    return 1 if args.runtime and not all(check.ok for check in checks) else 0
