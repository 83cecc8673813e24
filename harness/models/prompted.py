"""Tools for a model whose chat template has no place for them, such as SmolLM2's.

llama.cpp accepts such a model's tools and earlier calls, and silently leaves them out of the prompt. So they are put
into words, and the server is asked to hold each reply to a JSON Schema: one call, or the final answer.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ...base.wire import Json, Message, Reply, Request, Tool, ToolCall, estimate_usage

RESULT_TAG = "<tool_response>"
_INSTRUCTIONS = 'Tools:\n{tools}\n\nEach reply is one JSON object: {{"name": "the tool", "arguments": {{...}}}}'
# The final answer takes the form of a call, since a small model keeps to the form of its earlier replies.
# Its length is bounded, or such a model repeats itself until its context is full.
_FINISH = Tool(
    "finish",
    "End the task, with your reply in words.",
    {"type": "object", "properties": {"reply": {"type": "string", "maxLength": 400}}, "required": ["reply"]},
)


@dataclass(frozen=True)
class Menu:
    """`tools` are described in the prompt. A reply must be one of `calls`, or with `may_end` the final answer."""

    tools: Sequence[Tool]
    calls: Sequence[Tool]
    may_end: bool = True


def tools_were_dropped(request: Request, reply: Reply) -> bool:
    """Whether the server counted too few tokens for the tools to have been in the prompt."""
    if not (reply.from_llama_cpp and request.tools and reply.usage):
        return False
    whole, bare = (estimate_usage(each, reply).input_tokens for each in (request, replace(request, tools=())))
    return reply.usage.input_tokens < bare + 0.8 * (whole - bare)


def with_tools_in_prompt(request: Request) -> Request:
    instructions = _INSTRUCTIONS.format(tools="\n".join(map(_described, [*request.tools, _FINISH])))
    system = f"{request.system}\n\n{instructions}".strip()
    return replace(request, system=system, messages=list(map(_as_text, request.messages)))


def reply_format(menu: Menu) -> Json:
    calls = [*menu.calls, _FINISH] if menu.may_end or not menu.calls else menu.calls
    return {"type": "json_schema", "json_schema": {"name": "reply", "schema": {"anyOf": list(map(_call_of, calls))}}}


def with_plain_answer(reply: Reply) -> Reply:
    with suppress(ValueError, RecursionError):
        match json.loads(reply.text):
            case {"name": _FINISH.name, "arguments": {"reply": str(words)}}:
                return replace(reply, text=words)
    return reply


def _call_of(tool: Tool) -> Json:
    closed = {"additionalProperties": False}
    fields = {"name": {"const": tool.name}, "arguments": tool.parameters | closed}
    return {"type": "object", "properties": fields, "required": list(fields)} | closed


def _described(tool: Tool) -> str:
    fields = tool.parameters.get("properties", {})
    notes = [f"\n  {name}: {field['description']}" for name, field in fields.items() if "description" in field]
    return f"- {tool.name}({', '.join(fields)}): {tool.description}{''.join(notes)}"


def _as_text(message: Message) -> Message:
    if message.role == "tool":
        return Message("user", f"{RESULT_TAG}\n{message.text}\n</tool_response>", message.images)
    if message.role != "assistant":
        return message
    calls = message.calls or [ToolCall.of(_FINISH.name, {"reply": message.text})]
    said = ({"name": call.name, "arguments": call.input} for call in calls)
    return Message("assistant", "\n".join(json.dumps(each, ensure_ascii=False) for each in said))
