"""Bytes on either protocol to requests and replies. Whatever is malformed raises `WireError`."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal

from . import chat, messages
from .content import FindImage, read_content
from .types import Image, Json, Message, Reply, Request, Wire

CODECS = {"chat": chat, "messages": messages}
EVENT_STREAM = "text/event-stream"

Kind = Literal["model", "count", "upload", "other"]
ROUTES: dict[tuple[str, str], tuple[Kind, Wire | None]] = {
    ("POST", "/v1/chat/completions"): ("model", "chat"),
    ("POST", "/v1/messages"): ("model", "messages"),
    ("POST", "/v1/messages/count_tokens"): ("count", "messages"),
    ("POST", "/v1/files"): ("upload", None),
    ("GET", "/v1/models"): ("other", None),
}
"""The model API: all that a runtime needs of a provider."""


class WireError(ValueError):
    """Bytes that do not follow the protocol."""


@contextmanager
def reading(what: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise WireError(f"malformed {what} ({type(error).__name__}: {error})") from error


def read_request(wire: Wire, body: Json, find: FindImage = lambda _: None) -> Request:
    with reading("request"):
        turns = [message for turn in body["messages"] for message in CODECS[wire].read_message(turn, find)]
        return assemble_request(wire, body, turns)


def assemble_request(wire: Wire, fields: Json, turns: Iterable[Message]) -> Request:
    """A request from its turns and other fields. System turns at the start join the system prompt."""
    turns = list(turns)
    start = next((index for index, turn in enumerate(turns) if turn.role != "system"), len(turns))
    prompts = [read_content(fields.get("system"))[0], *(turn.text for turn in turns[:start])]
    return Request(
        wire=wire,
        model=str(fields.get("model", "")),
        system="\n".join(filter(None, prompts)),
        messages=tuple(turns[start:]),
        tools=tuple(map(CODECS[wire].read_tool, fields.get("tools") or ())),
        stream=bool(fields.get("stream")),
        max_tokens=fields.get("max_completion_tokens") or fields.get("max_tokens"),
    )


def read_reply(wire: Wire, data: bytes, content_type: str) -> Reply:
    """The reply in a plain body, or in as much of a stream as arrived."""
    codec = CODECS[wire]
    with reading("reply"):
        if EVENT_STREAM not in content_type:
            body = json.loads(data)
            return codec.read_reply(body[0] if isinstance(body, list) else body)
        body, ended = codec.join_events(_events(data))
        return replace(codec.read_reply(body), complete=ended or b"[DONE]" in data[-16:])


def _events(stream: bytes) -> list[Json]:
    lines = [line[5:].strip() for line in stream.split(b"\n")[:-1] if line.startswith(b"data:")]
    return json.loads(b"[%s]" % b",".join(line for line in lines if line and line != b"[DONE]"))


def read_upload(data: bytes, content_type: str) -> Image:
    """The file in a multipart form."""
    boundary = re.search(r'boundary="?([^";]+)', content_type)
    for part in (b"\r\n" + data).split(b"\r\n--" + boundary[1].encode()) if boundary else ():
        head, _, content = part.partition(b"\r\n\r\n")
        if b"filename=" in head:
            return Image.of(content)
    raise WireError("malformed upload (it holds no file)")
