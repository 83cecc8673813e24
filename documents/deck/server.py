"""The deck tools over the Model Context Protocol, on stdin and stdout."""

import asyncio
import base64
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ...base.errors import InputError, SlideproofError, missing_extra
from .tools import TOOLS


def serve(root: Path) -> None:
    """Serve until the client closes stdin. No tool reads or writes outside `root`."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder")
    try:
        from mcp import types
        from mcp.server.lowlevel import Server
        from mcp.server.stdio import stdio_server
    except ImportError as error:
        raise missing_extra("mcp", "slideproof mcp") from error

    server = Server("slideproof", instructions=f"Tools for PowerPoint files. Paths are relative to {root.resolve()}.")

    @server.list_tools()
    async def list_tools() -> list[types.Tool]:
        return [
            types.Tool(
                name=tool.name,
                description=tool.description,
                inputSchema=tool.schema,
                annotations=types.ToolAnnotations(readOnlyHint=tool.read_only),
            )
            for tool in TOOLS.values()
        ]

    # The tools check their own arguments, in words that a model can act on. Calls take turns on one lasting
    # thread, since the renderers' children live as long as the thread that started them.
    @server.call_tool(validate_input=False)
    async def call_tool(name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        try:
            if name not in TOOLS:
                raise InputError(f"there is no tool {name}. Use one of: {', '.join(TOOLS)}")
            result = await asyncio.wrap_future(worker.submit(TOOLS[name].call, root, arguments))
        except SlideproofError as error:
            return types.CallToolResult(content=[types.TextContent(type="text", text=str(error))], isError=True)
        images = (base64.b64encode(png).decode() for png in result.images)
        content = [types.ImageContent(type="image", data=data, mimeType="image/png") for data in images]
        return types.CallToolResult(content=[types.TextContent(type="text", text=result.text), *content])

    async def run() -> None:
        async with stdio_server() as streams:
            await server.run(*streams, server.create_initialization_options())

    with ThreadPoolExecutor(max_workers=1) as worker:
        asyncio.run(run())
