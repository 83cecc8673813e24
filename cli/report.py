"""`slideproof report PATH...`."""

import argparse
from pathlib import Path

from .output import add_json_flag, plain, print_json

_TRAJECTORY_FILE = "trajectory.json"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", type=Path, nargs="+", metavar="PATH", help="a run, or folders with runs below them")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="a file or a folder (default: RUN/report.html, RUN/trajectory.json, or ./index.html for many runs)",
    )
    parser.add_argument("--atif", action="store_true", help="export one run's trace as ATIF, in place of a page")
    parser.add_argument("--protocol", metavar="FILE", help="judge by this protocol, not the one that a run names")
    add_json_flag(parser)


def execute(args: argparse.Namespace) -> int:
    from ..base.errors import InputError
    from ..base.files import write_json
    from ..validators.atif import to_atif
    from ..validators.opening import is_run
    from ..validators.report import run as page
    from ..validators.report import write_index
    from .validate import chosen_protocol

    run = args.paths[0] if len(args.paths) == 1 and args.paths[0].is_dir() and is_run(args.paths[0]) else None
    name = _TRAJECTORY_FILE if args.atif else page.REPORT_FILE if run else "index.html"
    output = args.output or run or Path()
    output = output / name if output.is_dir() or not output.suffix else output
    if args.atif:
        if not run:
            raise InputError("--atif takes one run folder")
        page.check_target(run, output, name)
        write_json(output, to_atif(run))
    elif run:
        page.write_report(run, output, protocol=chosen_protocol(args))
    else:
        write_index(args.paths, output, protocol=chosen_protocol(args))
    if args.json:
        print_json({"output": str(output)})
    else:
        print(plain(output))
    return 0
