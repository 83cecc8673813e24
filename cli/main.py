"""The `slideproof` command. Each command's module gives `configure(parser)` and `execute(args) -> exit code`."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from ..base.errors import SlideproofError

COMMANDS = {
    "run": "have an agent turn a paper into a deck, then judge and seal the run",
    "validate": "judge one run",
    "audit": "check the seal and the verdict of every run below some paths",
    "report": "write a run's page, or an index of many runs; export a trace as ATIF",
    "keygen": "make a key pair for signing runs",
    "replay": "run a recorded run again, with no key and at no cost",
    "trials": "run a matrix of runtimes, models, skills and papers",
    "paper": "inspect a paper",
    "deck": "read, edit, lint, render or compose a deck",
    "mcp": "serve the deck tools to an agent over MCP",
    "review": "improve a deck with a proposer and a reviewer",
    "forge": "improve a skill from evidence",
    "editbench": "compare deck tools with writing code",
    "setup": "install pinned programs into the cache",
    "doctor": "say what is missing and how to get it",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Bad usage gets its one JSON document too."""
        if "--json" in sys.argv:
            from .output import print_json

            print_json({"error": message})
        super().error(message)


def build_parser(command: str | None) -> argparse.ArgumentParser:
    """The parser, with the arguments of `command` alone: the other commands are never imported."""
    parser = Parser(
        prog="slideproof", description="Have an agent turn a research paper into a slide deck, and prove that it did."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in [command] if command in COMMANDS else COMMANDS:
        summary = COMMANDS[name]
        subparser = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        if name == command:
            module = import_module(f".{name}", __package__)
            module.configure(subparser)
            subparser.set_defaults(execute=module.execute)
    return parser


def console() -> NoReturn:
    """`main` as a whole process. Collecting garbage and tearing down would take a fifth of a short one."""
    code = 1

    def leave() -> None:
        with suppress(OSError):
            _flush()
            os._exit(code)

    gc.set_threshold(200_000)
    atexit.register(leave)  # the first to be registered is the last to run
    try:
        code = main()
    except SystemExit as stop:  # argparse's
        code = stop.code if isinstance(stop.code, int) else 1
    sys.exit(code)


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    return execute(build_parser(argv[0] if argv else None).parse_args(argv))


def execute(args: argparse.Namespace) -> int:
    """Run a parsed command, and turn what can go wrong into a message and an exit code."""
    from .output import fail

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    for ending in (signal.SIGTERM, signal.SIGHUP):  # `kill` and a closed terminal clean up like Ctrl-C
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, signal.default_int_handler)
    try:
        code = args.execute(args)
        _flush()
        return code
    except BrokenPipeError:
        return 141
    except (SlideproofError, OSError, MemoryError, KeyboardInterrupt) as error:
        message, exit_code = _explain(error)
        return fail(args, "\n".join([message, *getattr(error, "__notes__", ())]), exit_code)


def _flush() -> None:
    if not sys.stdout.closed:  # the MCP server closes it
        sys.stdout.flush()


def _explain(error: BaseException) -> tuple[str, int]:
    if isinstance(error, SlideproofError):
        return str(error), error.exit_code
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error), 2
    return ("there is not enough memory for this input", 2) if isinstance(error, MemoryError) else ("interrupted", 130)
