"""Results go to stdout, progress and errors to stderr. Users' and models' text is never read as markup."""

import argparse
import json
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def add_json_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document on stdout")


def plain(text: object) -> str:
    """Text that cannot steer a terminal."""
    return _CONTROLS.sub("\ufffd", str(text))


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A table on stdout. A terminal gets it wrapped and coloured, and a pipe gets one line for each row."""
    if not sys.stdout.isatty():
        cells = [[" ".join(plain(cell).split()) for cell in row] for row in (columns, *rows)]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        print(*("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells), sep="\n")
        return
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    colours = {"pass": "green", "fail": "bold red", "unproven": "yellow", "high": "bold red", "medium": "yellow"}
    table = Table(*(Column(name, overflow="fold") for name in columns), box=box.SIMPLE_HEAD, show_edge=False)
    for row in rows:
        table.add_row(*(Text(plain(cell), colours.get(str(cell), "")) for cell in row))
    Console().print(table)


def progress(message: str) -> None:
    with suppress(OSError):  # work goes on when nobody is listening
        print(plain(message), file=sys.stderr, flush=True)


def fail(args: argparse.Namespace, message: str, exit_code: int) -> int:
    progress(f"slideproof: {message}")
    if getattr(args, "json", False):
        with suppress(OSError):  # stdout may be what failed
            print_json({"error": message})
    return exit_code
