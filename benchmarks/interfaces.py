"""Each deck tool through Python, MCP and the command line, on the sample deck and on one ten times its size.

Every turn has new text on the slide, so no picture comes from the cache.
"""

import asyncio
import itertools
import json
import os
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

from mcp import ClientSession, StdioServerParameters, stdio_client
from slideproof.documents.deck import edit_deck
from slideproof.documents.deck.tools import TOOLS
from slideproof.harness import RunOptions, run_agent
from timing import SLIDEPROOF, print_table

RETITLE = [{"op": "update", "slide": 3, "shapes": [{"id": "title", "text": "A new title"}]}]
JOBS = {  # the tool, its arguments, and the same as a command
    "read a slide": ("read_deck", {"slides": [3]}, ["read", "--slide", "3"]),
    "edit a slide": ("edit_deck", {"ops": RETITLE}, ["edit", "--in-place", "--ops", json.dumps(RETITLE)]),
    "lint the deck": ("lint_deck", {}, ["lint"]),
    "render a slide": ("render_deck", {"slides": [3]}, ["render", "--slide", "3", "-o", "pictures"]),
}
turns = itertools.count()


async def milliseconds(deck: Path, call: Callable[..., Awaitable[Any]], *args: Any) -> str:
    times = []
    for _ in range(5):
        edit_deck(deck, [{"op": "update", "slide": 3, "shapes": [{"id": "title", "text": f"Turn {next(turns)}"}]}])
        start = time.perf_counter()
        await call(*args)
        times.append(time.perf_counter() - start)
    return f"{1000 * statistics.median(times):.0f}"


async def main(home: Path) -> None:
    os.chdir(home)
    os.environ["SLIDEPROOF_CACHE"] = str(home / "cache")
    small, large = home / "small.pptx", home / "large.pptx"
    run_agent(RunOptions(deck=small, report=False))
    copies = [{"op": "copy_slide", "slide": 1 + index % 11} for index in range(99)]
    edit_deck(small, copies, output=large)
    server = StdioServerParameters(command=SLIDEPROOF[0], args=["mcp", str(home)], env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()

        async def in_python(tool: str, arguments: dict[str, Any]) -> None:
            TOOLS[tool].call(home, arguments)

        async def over_mcp(tool: str, arguments: dict[str, Any]) -> None:
            assert not (await session.call_tool(tool, arguments)).isError

        async def as_command(words: list[str]) -> None:
            process = await asyncio.create_subprocess_exec(*SLIDEPROOF, "deck", *words, stdout=DEVNULL, stderr=DEVNULL)
            assert await process.wait() in (0, 1)

        rows = []
        for (job, (tool, arguments, words)), deck in itertools.product(JOBS.items(), (small, large)):
            call = (tool, {"path": deck.name, **arguments})
            timed = [await milliseconds(deck, way, *call) for way in (in_python, over_mcp)]
            timed.append(await milliseconds(deck, as_command, [*words, deck.name]))
            rows.append([job, 11 if deck == small else 110, *timed])
    print_table("Deck tools by interface, in ms", ["job", "slides", "Python", "MCP", "command"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
