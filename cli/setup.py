"""`slideproof setup`."""

import argparse

from .output import add_json_flag, print_json, print_table, progress


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="kimi, claude or slidev (default: all three)")
    add_json_flag(parser)


def execute(args: argparse.Namespace) -> int:
    from ..harness import diagnose, setup

    installed = setup(args.names or ["kimi", "claude", "slidev"], progress)
    if args.json:
        print_json({"installed": installed})
    else:
        print_table(["installed", "where"], installed.items())
    for check in diagnose(online=False):
        if not check.ok and check.name in ("sandbox", "soffice", "pdftoppm"):
            progress(f"Still missing, for {check.needed_for}: {check.name}. {check.detail}")
    return 0
