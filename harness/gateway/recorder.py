"""Writes the record that `validators.exchanges` defines, storing each thing once."""

import json
import threading
from base64 import b64decode, b64encode
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from ...base.files import sha256_bytes
from ...base.wire import Json
from ...base.wire.codec import reading
from ...validators.exchanges import BLOB_MARK, BLOBS, LOG, SPLIT_FIELDS, Line

_CONVERSATIONS = 8  # how many may take turns, as with subagents, and still be stored as differences


@dataclass(frozen=True)
class SplitRequest:
    """A request cut into pieces of JSON. They are not parsed: that would cost time for each message, every turn."""

    model: str
    fields: dict[str, msgspec.Raw]
    messages: list[msgspec.Raw]


def split_request(body: bytes) -> SplitRequest:
    with reading("request"):
        try:
            fields = msgspec.json.decode(body, type=dict[str, msgspec.Raw])
            messages = msgspec.json.decode(fields.pop("messages"), type=list[msgspec.Raw])
        except msgspec.DecodeError:  # Node can send half of a surrogate pair, which only `json` takes
            whole = json.loads(body)
            messages = [msgspec.Raw(json.dumps(message)) for message in whole.pop("messages")]
            fields = {name: msgspec.Raw(json.dumps(value)) for name, value in whole.items()}
        return SplitRequest(str(json.loads(bytes(fields.get("model", b'""')))), fields, messages)


class Recorder:
    def __init__(self, run: Path) -> None:
        self._blobs, self._log = run / BLOBS, run / LOG
        self._blobs.mkdir(parents=True, exist_ok=True)
        self._log.touch(exist_ok=False)
        self._lock = threading.RLock()
        self._stored: set[str] = set()
        self._names: dict[bytes, str] = {}  # a message as it was sent: its blob
        self._last: list[bytes] = []
        self._recent: deque[tuple[int, list[str]]] = deque(maxlen=_CONVERSATIONS)
        self._lines = 0

    def store(self, data: bytes) -> str:
        name = sha256_bytes(data)
        with self._lock:
            if name not in self._stored:
                (self._blobs / name).write_bytes(data)
                self._stored.add(name)
        return name

    def store_request(self, request: SplitRequest) -> dict[str, Any]:
        """Store what is new in a request, and return its share of the line."""
        with self._lock:
            # Most messages stand where they stood last time. Keeping those objects saves hashing them again.
            last, sent = self._last, map(bytes, request.messages)
            self._last = [last[at] if at < len(last) and last[at] == raw else raw for at, raw in enumerate(sent)]
            messages = [self._names.get(raw) or self._store_message(raw) for raw in self._last]
        rest = {name: value for name, value in request.fields.items() if name not in SPLIT_FIELDS}
        parts = {name: self.store(bytes(request.fields[name])) for name in SPLIT_FIELDS if name in request.fields}
        return {"fields": self.store(msgspec.json.encode(rest)), "parts": parts, "messages": messages}

    def _store_message(self, raw: bytes) -> str:
        data = raw
        if b"base64" in raw:
            with suppress(ValueError, RecursionError):
                data = json.dumps(json.loads(raw, object_hook=self._store_image)).encode()
        self._names[raw] = self.store(data)
        return self._names[raw]

    def _store_image(self, node: Json) -> Json:
        match node:
            case {"type": "base64", "data": str(data)}:
                key, head = "data", ""
            case {"url": str(url)} if url.startswith("data:image/") and ";base64," in url:
                key, (head, data) = "url", url.split(",", 1)
                head += ","
            case _:
                return node
        image = b64decode(data)
        return node | {key: head + BLOB_MARK + self.store(image)} if b64encode(image).decode() == data else node

    def write(self, reply: bytes, messages: list[str] | None = None, **fields: Any) -> None:
        """Append a line. Its blobs are on disk first, so the record is whole at any moment."""
        with self._lock:
            line = Line(format=1, reply=self.store(reply), **fields)
            if messages:
                options = [(0, list[str | tuple[int, int]](messages))]
                options += [(number, _difference(base, messages)) for number, base in self._closest(messages)]
                line.base, line.messages = min(options, key=lambda option: len(option[1]))
            with self._log.open("ab") as log:
                log.write(msgspec.json.encode(line) + b"\n")
            self._lines += 1
            if messages:
                for entry in [entry for entry in self._recent if entry[0] == line.base]:
                    self._recent.remove(entry)  # this line carries that conversation on
                self._recent.append((self._lines, messages))

    def _closest(self, messages: list[str]) -> list[tuple[int, list[str]]]:
        names = set(messages)
        return sorted(self._recent, key=lambda entry: len(names.intersection(entry[1])))[-1:]


def _difference(base: list[str], messages: list[str]) -> list[str | tuple[int, int]]:
    """`messages` as ranges of `base` and the blobs that are new."""
    places = {name: place for place, name in reversed(list(enumerate(base)))}
    items: list[str | tuple[int, int]] = []
    for name in messages:
        run = items[-1] if items else None
        if isinstance(run, tuple) and run[1] < len(base) and base[run[1]] == name:
            items[-1] = (run[0], run[1] + 1)
        else:
            items.append((places[name], places[name] + 1) if name in places else name)
    return items
