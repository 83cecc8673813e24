"""Anthropic's messages, in both directions."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby

from .content import FindImage, as_arguments, base64_of, count, parts_of, read_content
from .types import Image, Json, Message, Reply, Request, Tool, ToolCall, Usage

PATH = "/messages"
_DEFAULT_MAX_TOKENS = 16000  # the protocol requires a limit
_STOPS: Json = {"max_tokens": "length", "model_context_window_exceeded": "length", "refusal": "refusal"}
_FINISHES = {"length": "max_tokens", "refusal": "refusal"}
_DELTAS = {"text_delta": "text", "thinking_delta": "thinking", "signature_delta": "signature"}


def write_request(request: Request) -> Json:
    spoken = [(message.role == "assistant", blocks) for message in request.messages if (blocks := _blocks(message))]
    turns = [
        {"role": "assistant" if by_model else "user", "content": [block for _, blocks in group for block in blocks]}
        for by_model, group in groupby(spoken, lambda pair: pair[0])
    ]
    body: Json = {"model": request.model, "max_tokens": request.max_tokens or _DEFAULT_MAX_TOKENS, "messages": turns}
    if request.system:
        body["system"] = request.system
    if request.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
        if turns and turns[-1]["role"] == "user":  # an agent sends all this again, and a cached token costs a tenth
            body["messages"][-1]["content"][-1]["cache_control"] = {"type": "ephemeral"}
    return body


def _blocks(message: Message) -> list[Json]:
    blocks: list[Json] = [{"type": "text", "text": message.text}] if message.text.strip() else []
    blocks += [{"type": "image", "source": _source(image)} for image in message.images]
    if message.role == "tool":
        return [
            {"type": "tool_result", "tool_use_id": message.call_id, "content": blocks, "is_error": message.is_error}
        ]
    calls = [{"type": "tool_use", "id": c.id, "name": c.name, "input": c.input_or_empty} for c in message.calls]
    return [*message.echo.get("thinking", ()), *blocks, *calls]


def _source(image: Image) -> Json:
    if image.url:
        return {"type": "url", "url": image.url}
    return {"type": "base64", "media_type": image.media_type, "data": base64_of(image)}


def read_message(turn: Json, find: FindImage) -> list[Message]:
    blocks = parts_of(turn["content"])
    results = [
        Message(
            "tool",
            *read_content(block.get("content"), find),
            call_id=block["tool_use_id"],
            is_error=bool(block.get("is_error")),
        )
        for block in blocks
        if block.get("type") == "tool_result"
    ]
    rest = Message(turn["role"], *read_content(blocks, find), calls=_read_calls(blocks))
    return [*results, rest] if rest.text or rest.images or not results else results


def read_tool(tool: Json) -> Tool:
    return Tool(tool.get("name", ""), tool.get("description") or "", tool.get("input_schema") or {})


def _read_calls(blocks: list[Json]) -> tuple[ToolCall, ...]:
    return tuple(
        ToolCall(str(block["id"]), str(block["name"]), block.get("partial_json") or as_arguments(block.get("input")))
        for block in blocks
        if block.get("type") == "tool_use"
    )


def read_reply(body: Json) -> Reply:
    error = body.get("error") or (None if "content" in body else "the reply holds no message")
    blocks = parts_of(body.get("content"))
    calls = _read_calls(blocks)
    thinking = [block for block in blocks if block.get("type") in ("thinking", "redacted_thinking")]
    return Reply(
        text="".join(block["text"] for block in blocks if block.get("type") == "text"),
        calls=calls,
        usage=_read_usage(body.get("usage")),
        stop=_STOPS.get(body.get("stop_reason") or "") or ("tools" if calls else "end"),
        model=str(body.get("model") or ""),
        reasoning="".join(block.get("thinking", "") for block in thinking),
        echo={"thinking": thinking},
        error={"error": error} if error else None,
    )


def _read_usage(usage: Json | None) -> Usage | None:
    if not usage:
        return None
    read, written = count(usage, "cache_read_input_tokens"), count(usage, "cache_creation_input_tokens")
    return Usage(count(usage, "input_tokens") + read + written, count(usage, "output_tokens"), read, written)


def join_events(events: Iterable[Json]) -> tuple[Json, bool]:
    """The body that a stream adds up to, and whether it reached its end."""
    body: Json = {}
    blocks: dict[int, Json] = {}
    pieces: dict[tuple[int, str], list[str]] = {}
    ended = False
    for event in events:
        match event.get("type"):
            case "message_start":
                body |= event["message"]
            case "content_block_start":
                blocks[event["index"]] = event["content_block"]
            case "content_block_delta":
                name = _DELTAS.get(event["delta"]["type"], "partial_json")
                pieces.setdefault((event["index"], name), []).append(event["delta"].get(name, ""))
            case "message_delta":
                counts = {name: value for name, value in (event.get("usage") or {}).items() if value}
                body |= event["delta"] | {"usage": (body.get("usage") or {}) | counts}
            case "message_stop":
                ended = True
            case "error":
                body["error"] = event["error"]
    for (index, name), texts in pieces.items():
        blocks[index][name] = blocks[index].get(name, "") + "".join(texts)
    return body | {"content": [*blocks.values()]}, ended


def write_reply(reply: Reply, reply_id: str) -> Json:
    usage = reply.usage or Usage()
    thinking = [{"type": "thinking", "thinking": reply.reasoning, "signature": reply_id}] if reply.reasoning else []
    return {
        "id": f"msg_{reply_id}",
        "type": "message",
        "role": "assistant",
        "model": reply.model,
        "content": thinking + _blocks(reply.message),
        "stop_reason": _FINISHES.get(reply.stop, "tool_use" if reply.calls else "end_turn"),
        "stop_sequence": None,
        "usage": {
            "input_tokens": usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens,
            "output_tokens": usage.output_tokens,
            "cache_read_input_tokens": usage.cache_read_tokens,
            "cache_creation_input_tokens": usage.cache_write_tokens,
        },
    }


def write_events(body: Json) -> Iterator[str]:
    """A reply's body as server-sent events."""

    def event(kind: str, **fields: object) -> str:
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

    opening = {"content": [], "stop_reason": None, "usage": body["usage"] | {"output_tokens": 0}}
    yield event("message_start", message=body | opening)
    for index, block in enumerate(body["content"]):
        deltas = [{"type": kind, name: block[name]} for kind, name in _DELTAS.items() if name in block]
        empty: Json = {name: "" for name in _DELTAS.values() if name in block}
        if "input" in block:
            deltas, empty = [{"type": "input_json_delta", "partial_json": as_arguments(block["input"])}], {"input": {}}
        yield event("content_block_start", index=index, content_block=block | empty)
        for delta in deltas:
            yield event("content_block_delta", index=index, delta=delta)
        yield event("content_block_stop", index=index)
    ending = {"stop_reason": body["stop_reason"], "stop_sequence": None}
    yield event("message_delta", delta=ending, usage={"output_tokens": body["usage"]["output_tokens"]})
    yield event("message_stop")
