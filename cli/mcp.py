"""`slideproof mcp`: the deck tools for any agent that speaks MCP."""

import argparse
from pathlib import Path

from .output import add_json_flag, print_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, nargs="?", metavar="DIR", help="the only folder the tools may use")
    parser.add_argument("--root", type=Path, default=Path(), metavar="DIR", help="the same (default: this folder)")
    parser.add_argument("--list", action="store_true", help="print the tools' schemas instead of serving")
    add_json_flag(parser)


def execute(args: argparse.Namespace) -> int:
    from ..documents.deck.server import serve
    from ..documents.deck.tools import TOOLS

    if args.list or args.json:
        tools = [{"name": t.name, "description": t.description, "inputSchema": t.schema} for t in TOOLS.values()]
        print_json({"tools": tools})
    else:
        serve(args.folder or args.root)
    return 0
