"""OpenAI's chat completions, in both directions."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from .content import FindImage, as_arguments, base64_of, count, read_content
from .types import Json, Message, Reply, Request, Tool, ToolCall, Usage

PATH = "/chat/completions"
_STOPS: Json = {"length": "length", "content_filter": "refusal"}
_FINISHES = {"length": "length", "refusal": "content_filter"}
_REASONING = ("reasoning_content", "reasoning", "reasoning_details")


def write_request(request: Request) -> Json:
    turns: list[Json] = [{"role": "system", "content": request.system}] if request.system else []
    for is_result, group in groupby(request.messages, lambda message: message.role == "tool"):
        messages = list(group)
        turns += map(_write_message, messages)
        if is_result:  # a tool message cannot hold an image, and nothing may stand between the results
            shown = [Message("user", f"The image from call {m.call_id}:", m.images) for m in messages if m.images]
            turns += map(_write_message, shown)
    body: Json = {"model": request.model, "messages": turns}
    if request.tools:
        body["tools"] = [{"type": "function", "function": vars(tool)} for tool in request.tools]
    if request.max_tokens:
        body["max_tokens"] = request.max_tokens
    return body


def _write_message(message: Message) -> Json:
    turn: Json = {"role": message.role, "content": message.text}
    if message.role == "tool":
        return turn | {"tool_call_id": message.call_id}
    if message.images:
        urls = [image.url or f"data:{image.media_type};base64,{base64_of(image)}" for image in message.images]
        words = [{"type": "text", "text": message.text}] if message.text else []
        turn["content"] = words + [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    if message.calls:
        turn["content"] = message.text or None
        turn["tool_calls"] = [_write_call(call) for call in message.calls]
        for call, signature in zip(turn["tool_calls"], message.echo.get("signatures", ()), strict=False):
            call.update({"extra_content": signature} if signature else {})  # Gemini's thought signature
    return turn | {name: message.echo[name] for name in _REASONING if name in message.echo}


def _write_call(call: ToolCall) -> Json:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}


def read_message(turn: Json, find: FindImage) -> list[Message]:
    role: Any = {"developer": "system"}.get(turn["role"], turn["role"])
    text, images = read_content(turn.get("content"), find)
    if turn.get("tools"):  # Kimi declares tools that load late in a turn
        text += json.dumps(turn["tools"], ensure_ascii=False)
    return [Message(role, text, images, _read_calls(turn), turn.get("tool_call_id") or "")]


def read_tool(tool: Json) -> Tool:
    function = tool.get("function") or tool
    return Tool(function.get("name", ""), function.get("description") or "", function.get("parameters") or {})


def _read_calls(turn: Json) -> tuple[ToolCall, ...]:
    return tuple(
        ToolCall(
            str(call.get("id") or ""), str(call["function"]["name"]), as_arguments(call["function"].get("arguments"))
        )
        for call in turn.get("tool_calls") or ()
    )


def read_reply(body: Json) -> Reply:
    choice = (body.get("choices") or [{}])[0]
    usage = _read_usage(body.get("usage") or choice.get("usage"))
    error = body.get("error") or choice.get("error")
    if not error and (choice.get("finish_reason") == "error" or "message" not in choice):
        error = "the reply holds no message"
    turn = choice.get("message") or {}
    calls = _read_calls(turn)
    echo = {name: turn[name] for name in _REASONING if turn.get(name) is not None}
    echo["signatures"] = [call.get("extra_content") for call in turn.get("tool_calls") or ()]
    stop = "refusal" if turn.get("refusal") else _STOPS.get(choice.get("finish_reason") or "")
    return Reply(
        text=read_content(turn.get("content") or turn.get("refusal"))[0],
        calls=calls,
        usage=usage,
        stop=stop or ("tools" if calls else "end"),
        model=str(body.get("model") or ""),
        reasoning=str(turn.get("reasoning_content") or turn.get("reasoning") or ""),
        echo=echo,
        error={"error": error} if error else None,
        from_llama_cpp="timings" in body,
    )


def _read_usage(usage: Json | None) -> Usage | None:
    if not usage:
        return None
    sent, details, cost = count(usage, "prompt_tokens"), usage.get("prompt_tokens_details"), usage.get("cost")
    return Usage(
        input_tokens=sent,
        # Gemini counts thinking only in the total.
        output_tokens=max(count(usage, "completion_tokens"), count(usage, "total_tokens") - sent),
        cache_read_tokens=count(details, "cached_tokens") or count(usage, "cached_tokens"),
        cache_write_tokens=count(details, "cache_write_tokens"),
        cost=float(cost) if isinstance(cost, int | float) and cost >= 0 else None,
    )


def join_events(events: Iterable[Json]) -> tuple[Json, bool]:
    """The body that a stream adds up to, and whether it reached its end."""
    body: Json = {}
    choice: Json = {}
    texts: dict[str, list[str]] = {}
    calls: dict[Any, Json] = {}
    for event in events:
        body |= {name: event[name] for name in ("model", "usage", "error") if event.get(name)}
        for piece in (event.get("choices") or ())[:1]:
            choice |= {name: piece[name] for name in ("finish_reason", "usage", "error") if piece.get(name)}
            delta = piece.get("delta") or {}
            for name in ("content", "refusal", "reasoning_content", "reasoning"):
                if isinstance(delta.get(name), str):
                    texts.setdefault(name, []).append(delta[name])
            for part in delta.get("tool_calls") or ():
                index = part.get("index", part.get("id") or next(reversed(calls), 0))  # Gemini gives no index
                call = calls.setdefault(index, {"id": "", "function": {"name": "", "arguments": []}})
                function = part.get("function") or {}
                call["id"] = part.get("id") or call["id"]
                call["function"]["name"] = function.get("name") or call["function"]["name"]
                call["function"]["arguments"].append(as_arguments(function.get("arguments") or ""))
    for call in calls.values():
        call["function"]["arguments"] = "".join(call["function"]["arguments"])
    choice["message"] = {name: "".join(pieces) for name, pieces in texts.items()} | {"tool_calls": [*calls.values()]}
    return body | {"choices": [choice]}, "finish_reason" in choice


def write_reply(reply: Reply, reply_id: str) -> Json:
    usage = reply.usage or Usage()
    turn = _write_message(reply.message) | ({"reasoning_content": reply.reasoning} if reply.reasoning else {})
    finish = _FINISHES.get(reply.stop, "tool_calls" if reply.calls else "stop")
    counts = {
        "prompt_tokens": usage.input_tokens,
        "completion_tokens": usage.output_tokens,
        "total_tokens": usage.tokens,
        "prompt_tokens_details": {
            "cached_tokens": usage.cache_read_tokens,
            "cache_write_tokens": usage.cache_write_tokens,
        },
    }
    return {
        "id": f"chatcmpl-{reply_id}",
        "object": "chat.completion",
        "created": 0,
        "model": reply.model,
        "choices": [{"index": 0, "message": turn, "finish_reason": finish}],
        "usage": counts | ({} if usage.cost is None else {"cost": usage.cost}),
    }


def write_events(body: Json) -> Iterator[str]:
    """A reply's body as server-sent events."""

    def event(delta: Json | None, finish: str | None = None, usage: Json | None = None) -> str:
        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
        return f"data: {json.dumps(body | {'object': 'chat.completion.chunk', 'choices': choices, 'usage': usage})}\n\n"

    turn = dict(body["choices"][0]["message"])
    calls = turn.pop("tool_calls", ())
    yield event(turn)
    for index, call in enumerate(calls):
        yield event({"tool_calls": [{"index": index, **call}]})
    yield event({}, body["choices"][0]["finish_reason"])
    yield event(None, usage=body["usage"])
    yield "data: [DONE]\n\n"
