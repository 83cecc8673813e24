"""What the readers share: decoding a line, and pairing each result with its call."""

import json
from collections.abc import Iterator
from typing import Any, ClassVar, TypeVar

import msgspec

from .events import Action, Call, Event, Malformed

T = TypeVar("T")
# What other versions call a target. A runtime refuses a name that it does not know, and the call then proves nothing.
_OTHER_KEYS = {"skill": ("command", "name")} | dict.fromkeys(("read", "write", "edit", "look"), ("path", "file_path"))


def decode(data: bytes | str | msgspec.Raw, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=kind)
    except msgspec.ValidationError:
        raise
    except (msgspec.DecodeError, UnicodeError):  # Node can cut a string inside a surrogate pair, which msgspec refuses
        lenient = json.loads(bytes(data) if isinstance(data, msgspec.Raw) else data)
        return msgspec.json.decode(json.dumps(lenient, ensure_ascii=False).encode(errors="replace"), type=kind)


def parse_arguments(text: str) -> dict[str, Any]:
    """A model can send arguments that are not JSON. The runtime then refuses the call."""
    try:
        return decode(text, dict[str, Any])
    except (ValueError, RecursionError):
        return {}


class Reader:
    """Turns a stream into events a line at a time. It keeps only the calls that still await a result."""

    TOOLS: ClassVar[dict[str, tuple[Action, str]]]  # a tool's action, and the argument that is its target

    def __init__(self) -> None:
        self.line = 0
        self.waiting: dict[str, Call] = {}
        self.strict = True  # off for a line read on its own, whose other calls are not known

    def feed(self, line: bytes) -> list[Event]:
        """The events of the next line. Never raises: a bad line is a `Malformed` event."""
        self.line += 1
        if self.line == 1:
            line = line.removeprefix(b"\xef\xbb\xbf")
        if not line or line.isspace():
            return []
        try:
            return list(self.interpret(line))
        except json.JSONDecodeError:
            return [Malformed(self.line, "it is not JSON")]
        except (ValueError, RecursionError) as error:
            return [Malformed(self.line, str(error)[:200])]

    def interpret(self, line: bytes) -> Iterator[Event]:
        raise NotImplementedError

    def call(self, id: str, name: str, arguments: dict[str, Any]) -> Iterator[Call]:
        """The call, unless it is only announced again, as one is that had to wait for others."""
        if queued := self.waiting.get(id):
            if (queued.name, queued.arguments) == (name, arguments):
                return
            raise ValueError("it reuses the id of a call that has no result yet")
        action, key = self.TOOLS.get(name, ("other", ""))
        target = next((arguments[key] for key in (key, *_OTHER_KEYS.get(action, ())) if key in arguments), None)
        call = Call(self.line, id, name, arguments, action, target if isinstance(target, str) else "")
        self.waiting[id] = call
        yield call

    def answered(self, id: str) -> Call:
        if id not in self.waiting and self.strict:
            raise ValueError("it is the result of no open call")
        return self.waiting.pop(id, None) or Call(self.line, id, "", {})
