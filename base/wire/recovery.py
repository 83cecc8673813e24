"""What a small model meant: JSON among prose, and tool calls that it wrote as text."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from .types import Reply, Request, ToolCall

_MAX_FALSE_STARTS = 50  # keeps the search linear in the text
_STRING = r'"(?:[^"\\]|\\.)*+"?'  # an open string runs to the end, so that it is scanned once
_TOKEN = rf"{_STRING}|'(?:[^'\\\n]|\\.)*+'?|[\[\]{{}}]"
_NAME_KEYS = ("name", "tool", "tool_name", "function", "action")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input", "action_input")


def extract_json(text: str) -> Any:
    """The JSON object or array in a reply, fenced or wrapped in prose: the longest, if there are several."""
    found = max(_values(_without_thoughts(text)), key=lambda span: span[2] - span[1], default=None)
    if found is None:
        raise ValueError("the reply holds no complete JSON object or array")
    return found[0]


def _without_thoughts(text: str) -> str:
    return text.partition("</think>")[2] if text.lstrip().startswith("<think>") else text


def _values(text: str) -> Iterator[tuple[Any, int, int]]:
    """Each outermost value with its span. One that was cut off is never completed, nor searched for its parts."""
    position, false_starts, opening = 0, 0, re.compile(r"""\{\s*["'}]|\[\s*(?:["'\[\]{]|-?\d)""")
    while false_starts < _MAX_FALSE_STARTS and (start := opening.search(text, position)):
        end = _closing(text, start.start())
        maybe_prose = start[0][-1].isdigit()  # as in "[0, 1)"
        if end is None and not maybe_prose:
            return
        position = end or start.end()
        try:
            yield _parse(text[start.start() : position]), start.start(), position
        except ValueError:
            false_starts += 1
            position = start.end() if maybe_prose else position


def _closing(text: str, start: int) -> int | None:
    depth = 0
    for token in re.compile(_TOKEN, re.S).finditer(text, start):
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        if depth == 0:
            return token.end()
    return None


def _parse(text: str) -> Any:
    """JSON, allowing line ends in strings, trailing commas and Python's way of writing it."""
    with suppress(ValueError, RecursionError):
        return json.loads(re.sub(rf"({_STRING})|,(?=\s*[\]}}])", r"\1", text, flags=re.S), strict=False)
    try:
        with warnings.catch_warnings(action="ignore"):
            return json.loads(json.dumps(ast.literal_eval(text)))
    except (SyntaxError, TypeError, RecursionError, MemoryError) as error:
        raise ValueError("not JSON") from error


def recover(reply: Reply, request: Request) -> Reply:
    """`reply` with well-formed calls, each with an id of its own. What cannot be repaired is left for the caller."""
    text, calls = reply.text, [_repair(call) for call in reply.calls]
    if request.tools and not calls:
        text, calls = _calls_in_text(text, {tool.name for tool in request.tools})
    recovered = calls != list(reply.calls)
    if len({call.id for call in calls} - {""}) < len(calls):
        turn = sum(message.role == "assistant" for message in request.messages)
        calls = [replace(call, id=f"repaired_{turn}_{index}") for index, call in enumerate(calls)]
    stop = "tools" if calls and reply.stop == "end" else reply.stop
    return replace(reply, text=text, calls=tuple(calls), stop=stop, recovered=recovered)


def _repair(call: ToolCall) -> ToolCall:
    if call.input_or_empty or call.arguments == "{}":
        return call
    text = call.arguments.strip() or "{}"
    with suppress(ValueError, RecursionError):
        value = extract_json(json.loads(text) if text.startswith('"') else text)  # some encode it twice
        if isinstance(value, dict):
            return replace(call, arguments=json.dumps(value, ensure_ascii=False))
    return call


def _calls_in_text(original: str, names: set[str]) -> tuple[str, list[ToolCall]]:
    """Calls of the offered tools, as `{"name": ..., "arguments": ...}` or `name({...})`, and the words before them."""
    text = _without_thoughts(original)
    calls, first = [], len(text)
    for value, start, end in _values(text):
        found = list(_as_calls(value, names))
        lead = re.search(r"(?:<function=)?(\w+)[>(]\s*$", text[max(0, start - 100) : start])
        if not found and lead and lead[1] in names and isinstance(value, dict):
            found, start = [ToolCall.of(lead[1], value)], start - len(lead[0])
        if found and not _inside_a_sentence(text, start, end):
            calls, first = calls + found, min(first, start)
    words = re.sub(r"(<tool_call>|\[TOOL_CALLS\]|```\w*)$", "", text[:first].rstrip()).strip()
    return (words, calls) if calls else (original, [])


def _inside_a_sentence(text: str, start: int, end: int) -> bool:
    """Then the model tells of a call, and does not make one."""
    before, after = text[max(0, start - 40) : start], text[end : end + 40]
    return bool(re.search(r"[\w,:] +`?\Z", before) and re.match(r"\)?(`(?!`)|[.,]| +\w)", after))


def _as_calls(value: Any, names: set[str]) -> Iterator[ToolCall]:
    match value:
        case list(items) | {"tool_calls": list(items)}:
            for item in items:
                yield from _as_calls(item, names) if isinstance(item, dict) else ()
        case {"function": dict(inner)} | {"tool_call": dict(inner)}:
            yield from _as_calls(inner, names)
        case dict():
            key = next((key for key in _NAME_KEYS if isinstance(value.get(key), str) and value[key] in names), None)
            if key is None or {"description", "parameters"} <= value.keys():  # the latter quotes a definition
                return
            beside = {name: item for name, item in value.items() if name != key}
            arguments = next((value[name] for name in _ARGUMENT_KEYS if name in value), beside)
            text = arguments if isinstance(arguments, str) else json.dumps(arguments or {}, ensure_ascii=False)
            yield _repair(ToolCall("", value[key], text))
