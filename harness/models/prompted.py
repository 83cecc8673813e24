"""Tools for a model whose chat template has no place for them, such as SmolLM2's.

llama.cpp accepts such a model's tools and earlier calls, and silently leaves them out of the prompt.
"""

import json
from collections.abc import Mapping
from dataclasses import replace

from ...base.wire import Message, Reply, Request, estimate_usage

_INSTRUCTIONS = """You have these tools:
<tools>{tools}</tools>

To call a tool, answer in exactly this form, with no other text:
<tool_call>[{{"name": "the tool's name", "arguments": {{"argument": "value"}}}}]</tool_call>"""


def tools_were_dropped(request: Request, reply: Reply, headers: Mapping[str, str]) -> bool:
    """Whether the server counted too few tokens for the tools to have been in the prompt."""
    if headers.get("server") != "llama.cpp" or not request.tools or reply.usage is None:
        return False
    whole, bare = (estimate_usage(each, reply).input_tokens for each in (request, replace(request, tools=())))
    return reply.usage.input_tokens < bare + 0.8 * (whole - bare)


def with_tools_in_prompt(request: Request) -> Request:
    if not request.tools:
        return request
    instructions = _INSTRUCTIONS.format(tools=json.dumps(list(map(vars, request.tools)), ensure_ascii=False))
    system = f"{request.system}\n\n{instructions}".strip()
    return replace(request, system=system, messages=list(map(_as_text, request.messages)))


def _as_text(message: Message) -> Message:
    if message.role == "tool":
        return Message("user", f"<tool_response>\n{message.text}\n</tool_response>", message.images)
    if not message.calls:
        return message
    calls = json.dumps([{"name": call.name, "arguments": call.input} for call in message.calls], ensure_ascii=False)
    return Message("assistant", f"{message.text}\n<tool_call>{calls}</tool_call>".strip())
