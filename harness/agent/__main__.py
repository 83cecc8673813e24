"""The process that `runtimes.builtin` launches. It works in the current folder and prints its events."""

import argparse
import os
import sys
from pathlib import Path

import msgspec

from ..models import FREE, Client, Endpoint
from ..skills import read_skill
from .loop import converse
from .tools import Toolbox


def main() -> int:
    parser = argparse.ArgumentParser()
    for flag in ("--model", "--provider", "--wire"):
        parser.add_argument(flag, required=True)
    parser.add_argument("--skill", type=Path, action="append", default=[])
    parser.add_argument("--max-turns", type=int, default=30)
    parser.add_argument("--tools", type=lambda names: names.split(",") if names else [])
    parser.add_argument("--expect", action="append", default=[])
    parser.add_argument("prompt")
    args = parser.parse_args()
    sys.modules["httpx._main"] = None  # pyright: ignore[reportArgumentType]  # its command line: 60 ms of imports
    url, token = os.environ.pop("AGENT_BASE_URL"), os.environ.pop("AGENT_TOKEN")
    toolbox = Toolbox(Path.cwd(), [read_skill(folder) for folder in args.skill], args.tools)
    finished = False
    # The gateway does the metering, and the supervisor keeps the time.
    with Client(Endpoint(args.provider, url, args.model, args.wire, token, price=FREE), timeout=None) as client:
        for line in converse(client, toolbox, args.prompt, args.max_turns, args.expect):
            sys.stdout.buffer.write(msgspec.json.encode(line) + b"\n")
            sys.stdout.buffer.flush()
            finished = getattr(line, "ok", False)
    return 0 if finished else 1


sys.exit(main())
