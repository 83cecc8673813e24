"""The gateway's record of what the model was sent and what it said: the format, and a reader that trusts none of it.

`gateway/exchanges.jsonl` has a `Line` for each exchange. All content is in `gateway/blobs/`, named by its SHA-256.
"""

import json
import os
import re
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import msgspec

from ..base.errors import InputError
from ..base.files import read_bytes, sha256_bytes
from ..base.wire import CODECS, ROUTES, Image, Json, Kind, Message, Reply, Request, Wire, WireError, read_reply
from ..base.wire.codec import assemble_request, reading
from ..base.wire.recovery import recover

LOG = "gateway/exchanges.jsonl"
BLOBS = "gateway/blobs"
BLOB_MARK = "slideproof-blob:"  # then a hash: stands in a stored message where the base64 of an image stood
SPLIT_FIELDS = ("system", "tools")  # large, and seldom changed

MAX_EXCHANGES = 20_000
MAX_FILE_BYTES = 128 * 2**20
MAX_TOTAL_BYTES = 2**30
MAX_MESSAGES_SENT = 10_000_000  # summed over the requests: a conversation of 3,000 turns


class RecordError(InputError):
    """The record is damaged, or past a limit."""


class Line(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True, kw_only=True):
    """One exchange, written when it ends."""

    format: Literal[1]
    method: str
    path: str
    started: float  # seconds since the gateway opened
    seconds: float
    status: int  # 0 if no reply began
    content_type: str
    complete: bool
    reply: str  # its bytes as they were relayed
    fields: str | None = None  # the request, but for `parts` and `messages`
    parts: dict[Literal["system", "tools"], str] = {}
    base: int = 0  # an earlier line
    messages: list[str | tuple[int, int]] = []  # each a blob, or a range [start, stop) of the messages of `base`
    upload: str | None = None


class _Blobs:
    """Reads, checks and parses each blob once."""

    def __init__(self, run: Path) -> None:
        self.run = run
        self.uploads: dict[str, str] = {}  # the provider's file id: a blob
        self._room = MAX_TOTAL_BYTES
        self._data: dict[str, bytes] = {}
        self._json: dict[str, Any] = {}
        self._images: dict[str, Image] = {}
        self._turns: dict[tuple[Wire, str], list[Message]] = {}

    def data(self, name: str) -> bytes:
        if name not in self._data:
            if not re.fullmatch(r"[0-9a-f]{64}", name):
                raise RecordError(f"{LOG} names a blob by something other than a hash")
            data = _read(self.run, f"{BLOBS}/{name}")
            self._room -= len(data)
            if self._room < 0:
                raise RecordError(f"{BLOBS} holds more than the limit of {MAX_TOTAL_BYTES // 2**20} MiB")
            if sha256_bytes(data) != name:
                raise RecordError(f"{BLOBS}/{name} does not match its hash")
            self._data[name] = data
        return self._data[name]

    def json(self, name: str) -> Any:
        if name not in self._json:
            self._json[name] = json.loads(self.data(name))
        return self._json[name]

    def image(self, name: str) -> Image:
        if name not in self._images:
            self._images[name] = Image.of(self.data(name))
        return self._images[name]

    def turns(self, wire: Wire, name: str) -> list[Message]:
        if (wire, name) not in self._turns:
            self._turns[wire, name] = CODECS[wire].read_message(json.loads(self.data(name)), self._find)
        return self._turns[wire, name]

    def _find(self, address: str) -> Image | None:
        name = address.partition(BLOB_MARK)[2] or self.uploads.get(address.removeprefix("ms://"))
        return self.image(name) if name else None

    def restored(self, name: str) -> Json:
        """A message with its images back in place."""

        def restore(node: Json) -> Json:
            for key in node.keys() & {"url", "data"}:
                if isinstance(node[key], str) and (found := re.fullmatch(rf"(\S*,)?{BLOB_MARK}(\w+)", node[key])):
                    node[key] = (found[1] or "") + b64encode(self.data(found[2])).decode()
            return node

        return json.loads(self.data(name), object_hook=restore)


@dataclass(frozen=True)
class Exchange:
    """One request and its reply. Content is read on first use, so that too can raise `RecordError`."""

    line: int
    kind: Kind
    wire: Wire | None
    method: str
    path: str
    status: int
    content_type: str
    complete: bool
    started: float
    seconds: float
    _entry: Line = field(repr=False)
    _messages: list[str] = field(repr=False)
    _blobs: _Blobs = field(repr=False)

    @property
    def ok(self) -> bool:
        """The provider accepted the request and answered it whole."""
        if not (200 <= self.status < 300 and self.complete):
            return False
        return self.kind != "model" or (self.reply is not None and self.reply.complete and not self.reply.error)

    @cached_property
    def request(self) -> Request | None:
        """What a "model" or "count" exchange sent, with uploaded images in their places."""
        if self.wire is None:
            return None
        with self._reading():
            turns = (turn for name in self._messages for turn in self._blobs.turns(self.wire or "chat", name))
            return assemble_request(self.wire, self._fields(), turns)

    @property
    def body(self) -> Json | None:
        """The request's JSON."""
        with self._reading():
            return self._fields() | {"messages": list(map(self._blobs.restored, self._messages))} if self.wire else None

    @property
    def reply_bytes(self) -> bytes:
        return self._blobs.data(self._entry.reply)

    @cached_property
    def reply(self) -> Reply | None:
        """What the model said, as far as it got. None if the provider sent something else."""
        if self.kind == "model" and self.wire and 200 <= self.status < 300:
            data = self.reply_bytes
            with suppress(WireError):
                return read_reply(self.wire, data, self.content_type)
        return None

    @property
    def repaired_reply(self) -> Reply | None:
        """The reply as our own client takes it: with the calls that were written as text, under the same ids."""
        return recover(self.reply, self.request) if self.reply and self.request else None

    @property
    def upload(self) -> Image | None:
        return self._blobs.image(self._entry.upload) if self._entry.upload else None

    def _fields(self) -> Json:
        parts = {name: self._blobs.json(blob) for name, blob in self._entry.parts.items()}
        return self._blobs.json(self._entry.fields or "") | parts

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with reading("request"):
                yield
        except WireError as error:
            raise RecordError(f"{LOG} line {self.line}: {error}") from error


def read_exchanges(run: Path) -> list[Exchange] | None:
    """The exchanges of a run in the order in which they ended, or None if it has no record."""
    if not os.path.lexists(run / LOG):
        return None
    # A last line with no end was being written when the harness was killed.
    *lines, _ = _read(run, LOG).split(b"\n", MAX_EXCHANGES + 1)
    if len(lines) > MAX_EXCHANGES:
        raise RecordError(f"{LOG} has more than the limit of {MAX_EXCHANGES:,} exchanges")
    blobs, exchanges, room = _Blobs(run), list[Exchange](), MAX_MESSAGES_SENT
    decoder = msgspec.json.Decoder(Line)
    for number, text in enumerate(lines, 1):
        try:
            entry = decoder.decode(text)
            kind, wire = ROUTES[entry.method, entry.path.partition("?")[0]]
            messages = _expand(entry, exchanges, room)
        except (msgspec.DecodeError, ValueError, KeyError) as error:
            raise RecordError(f"{LOG} line {number} is not a valid exchange: {error}") from error
        room -= len(messages)
        outcome = (entry.status, entry.content_type, entry.complete, entry.started, entry.seconds)
        exchange = Exchange(number, kind, wire, entry.method, entry.path, *outcome, entry, messages, blobs)
        exchanges.append(exchange)
        if kind == "upload" and entry.upload and exchange.ok:
            with suppress(WireError), reading("upload"):
                blobs.uploads.setdefault(blobs.json(entry.reply)["id"], entry.upload)
    return exchanges


def _expand(entry: Line, earlier: list[Exchange], room: int) -> list[str]:
    if not 0 <= entry.base <= len(earlier):
        raise ValueError("its base is not an earlier line")
    base = earlier[entry.base - 1]._messages if entry.base else []
    messages: list[str] = []
    for item in entry.messages:
        if not (isinstance(item, str) or 0 <= item[0] < item[1] <= len(base)):
            raise ValueError("a range lies outside its base")
        messages += [item] if isinstance(item, str) else base[item[0] : item[1]]
        if len(messages) > room:
            raise ValueError(f"the requests hold more than the limit of {MAX_MESSAGES_SENT:,} messages in all")
    return messages


def _read(run: Path, name: str) -> bytes:
    path = run.resolve() / name
    if not path.is_file() or path.resolve() != path:
        raise RecordError(f"{name} is missing, or is not a plain file inside the run")
    try:
        return read_bytes(path, MAX_FILE_BYTES)
    except InputError as error:
        raise RecordError(str(error).replace(str(path), name)) from error
