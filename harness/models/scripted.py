"""A model that is a Python function, served on loopback over both protocols."""

import itertools
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from ...base.wire import (
    CODECS,
    EVENT_STREAM,
    ROUTES,
    Image,
    Reply,
    Request,
    Usage,
    Wire,
    estimate_usage,
    read_request,
    read_upload,
)
from .failures import error_body
from .providers import FREE, Endpoint
from .serving import Call, LoopbackServer


@dataclass(frozen=True)
class Status:
    """An error reply. With code 200, an error inside a body or stream that began well."""

    code: int
    message: str = "a scripted failure"
    error_type: str = "api_error"
    retry_after: float | None = None


@dataclass(frozen=True)
class Hang:
    """Silence, and then a closed connection."""

    seconds: float = 3600


@dataclass(frozen=True)
class Cut:
    """A reply that breaks off half way."""

    reply: Reply = Reply("This reply is cut short.")


@dataclass(frozen=True)
class Raw:
    """These very bytes."""

    body: bytes
    content_type: str = "application/json"
    status: int = 200


Answer = Reply | str | Status | Hang | Cut | Raw
Script = Callable[[Request], Answer]


def in_turn(*answers: Answer) -> Script:
    """A script that gives these answers in order, and then the last one for ever."""
    remaining = itertools.chain(answers, itertools.repeat(answers[-1]))
    return lambda _: next(remaining)


class ScriptedServer:
    """Answers each model call with `script(request)`, while in a `with` block.

    With a `key`, other callers get a 401. `count` gives the usage of a reply that states none. Without `uploads`,
    `/files` is a 404. An exception in the script is a 400 for the caller, and is raised when the block ends.
    """

    def __init__(
        self,
        script: Script,
        key: str | None = None,
        count: Callable[[Request, Reply], Usage] | None = None,
        uploads: bool = True,
    ) -> None:
        self.script, self.key, self.count, self.uploads = script, key, count or estimate_usage, uploads
        self.requests: list[Request] = []
        self.headers: list[dict[str, str]] = []  # of each of the requests
        self._files: dict[str, Image] = {}
        self._numbers = itertools.count(1)
        self._closing = threading.Event()
        self._error: Exception | None = None

    def __enter__(self) -> Self:
        self._server = LoopbackServer(self._handle)
        self.url = f"http://127.0.0.1:{self._server.port}"
        self.base_url = f"{self.url}/v1"
        return self

    def __exit__(self, raised: object, *_: object) -> None:
        self._closing.set()
        self._server.close()
        if self._error:
            raise self._error

    def endpoint(self, model: str = "scripted", wire: Wire = "chat") -> Endpoint:
        return Endpoint("custom", self.base_url, model, wire, self.key or "", price=FREE)

    def _handle(self, call: Call) -> None:
        body = call.read_body()
        kind, wire = ROUTES.get((call.command, call.path.partition("?")[0]), (None, None))
        if self.key and call.credential != self.key:
            return call.answer(401, error_body("authentication_error", f"Incorrect API key: {call.credential}"))
        if kind is None or (kind == "upload" and not self.uploads):
            return call.answer(404, error_body("not_found_error", "no such path"))
        try:
            if wire is None:
                result = self._upload(call, body) if kind == "upload" else {"data": [{"id": "scripted"}]}
                return call.answer(200, json.dumps(result).encode())
            request = read_request(wire, json.loads(body), lambda name: self._files.get(name.removeprefix("ms://")))
        except ValueError as error:
            return call.refuse(400, "invalid_request_error", str(error))
        if kind == "count":
            return call.answer(200, b'{"input_tokens": %d}' % self.count(request, Reply()).input_tokens)
        self.requests.append(request)
        self.headers.append({name.lower(): value for name, value in call.headers.items()})
        try:
            answer = self.script(request)
        except Exception as error:
            self._error = self._error or error
            return call.refuse(400, "invalid_request_error", f"the scripted model failed: {error!r}")
        return self._send(call, request, Reply(answer) if isinstance(answer, str) else answer)

    def _upload(self, call: Call, body: bytes) -> dict[str, object]:
        image = read_upload(body, call.headers.get("content-type", ""))
        name = f"file-{image.sha256[:24]}"
        self._files[name] = image
        return {"id": name, "object": "file", "bytes": len(image.data), "purpose": "image", "status": "ok"}

    def _send(self, call: Call, request: Request, answer: Reply | Status | Hang | Cut | Raw) -> None:
        content_type = [("content-type", EVENT_STREAM if request.stream else "application/json")]
        match answer:
            case Reply():
                call.answer(200, self._encode(request, answer), content_type)
            case Raw():
                call.answer(answer.status, answer.body, [("content-type", answer.content_type)])
            case Status(code=200) if request.stream:
                body = error_body(answer.error_type, answer.message)
                call.answer(200, b"event: error\ndata: %s\n\n" % body, content_type)
            case Status():
                pause = [] if answer.retry_after is None else [("retry-after", f"{answer.retry_after:g}")]
                body = error_body(answer.error_type, answer.message)
                call.answer(answer.code, body, [("content-type", "application/json"), *pause])
            case Cut():
                body = self._encode(request, answer.reply)
                call.start_stream(200, content_type)
                call.stream(body[: body.find(b"\n\n") + 12] if request.stream else body[: len(body) // 2])
                call.close_connection = True
            case Hang():
                self._closing.wait(answer.seconds)
                call.close_connection = True

    def _encode(self, request: Request, reply: Reply) -> bytes:
        number, codec = next(self._numbers), CODECS[request.wire]
        prefix = "toolu" if request.wire == "messages" else "call"
        calls = [replace(call, id=call.id or f"{prefix}_{number}_{index}") for index, call in enumerate(reply.calls)]
        usage = reply.usage or self.count(request, reply)
        body = codec.write_reply(replace(reply, calls=calls, usage=usage, model=request.model), f"scripted{number}")
        return ("".join(codec.write_events(body)) if request.stream else json.dumps(body)).encode()
