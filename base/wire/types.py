"""What is said to and by a model, whichever protocol carries it."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Self

Wire = Literal["chat", "messages"]
Json = dict[str, Any]

_SIGNATURES = {b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif", b"RIFF": "image/webp"}
_IMAGE_TOKENS = 1100  # about what each provider counts for a 1280x720 slide


@dataclass(frozen=True)
class Image:
    """A picture. One that was sent only by address has a `url` and no `data`."""

    data: bytes = field(repr=False)
    media_type: str = "image/png"
    url: str = ""

    @classmethod
    def of(cls, data: bytes) -> Self:
        return cls(data, next((kind for start, kind in _SIGNATURES.items() if data.startswith(start)), "image/png"))

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Json


@dataclass(frozen=True)
class ToolCall:
    """`arguments` is the text that the model wrote, which need not be valid JSON."""

    id: str
    name: str
    arguments: str

    @classmethod
    def of(cls, name: str, arguments: Mapping[str, Any]) -> Self:
        return cls("", name, json.dumps(arguments, ensure_ascii=False))

    @property
    def input(self) -> Json:
        """The arguments as a dict, or a `ValueError` that can be shown to the model."""
        try:
            value = json.loads(self.arguments or "{}")
        except (ValueError, RecursionError) as error:
            raise ValueError(f"the arguments of {self.name} are not valid JSON: {error}") from error
        if not isinstance(value, dict):
            raise ValueError(f"the arguments of {self.name} must be a JSON object")
        return value

    @property
    def input_or_empty(self) -> Json:
        try:
            return self.input
        except ValueError:
            return {}


@dataclass(frozen=True)
class Message:
    """One turn. A tool's result is a turn of its own, and names its call in `call_id`."""

    role: Literal["system", "user", "assistant", "tool"]
    text: str = ""
    images: Sequence[Image] = ()
    calls: Sequence[ToolCall] = ()
    call_id: str = ""
    is_error: bool = False
    echo: Json = field(default_factory=dict, repr=False, compare=False)  # reasoning that the provider wants back


@dataclass(frozen=True)
class Usage:
    """`input_tokens` includes the cached ones. `cost` is in US dollars, and None when it is unknown."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost: float | None = None
    requests: int = 0
    estimated: bool = False  # the provider did not count some of it

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        costs = [usage.cost for usage in (self, other) if usage.tokens or usage.cost is not None]
        known = [cost for cost in costs if cost is not None]
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cache_read_tokens + other.cache_read_tokens,
            self.cache_write_tokens + other.cache_write_tokens,
            sum(known) if known and known == costs else None,
            self.requests + other.requests,
            self.estimated or other.estimated,
        )


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: Sequence[ToolCall] = ()
    usage: Usage | None = None
    stop: Literal["end", "tools", "length", "refusal"] = "end"
    model: str = ""
    reasoning: str = ""
    echo: Json = field(default_factory=dict, repr=False)
    recovered: bool = False  # its calls were malformed, and have been repaired
    error: Json | None = None  # an error that came inside an HTTP 200
    complete: bool = True  # False if the stream ended early
    from_llama_cpp: bool = False

    @property
    def message(self) -> Message:
        """The turn to append to the conversation."""
        return Message("assistant", self.text, calls=self.calls, echo=self.echo)


@dataclass(frozen=True)
class Request:
    wire: Wire
    model: str
    system: str = ""
    messages: Sequence[Message] = ()
    tools: Sequence[Tool] = ()
    stream: bool = False
    max_tokens: int | None = None

    @property
    def text(self) -> str:
        """All the words that the model is given: system prompt, tool definitions, turns and earlier calls."""
        tools = [f"{t.name}\n{t.description}\n{json.dumps(t.parameters, ensure_ascii=False)}" for t in self.tools]
        turns = [part for turn in self.messages for part in (turn.text, *(call.arguments for call in turn.calls))]
        return "\n".join([self.system, *tools, *turns])

    @property
    def images(self) -> list[Image]:
        return [image for message in self.messages for image in message.images]

    def result(self, call_id: str) -> Message | None:
        return next((turn for turn in self.messages if turn.role == "tool" and turn.call_id == call_id), None)


def estimate_tokens(text: str) -> int:
    """Four bytes a token, for where no provider has counted."""
    return -(-len(text.encode(errors="replace")) // 4)


def estimate_usage(request: Request, reply: Reply) -> Usage:
    said = "".join([reply.reasoning, reply.text, *(call.name + call.arguments for call in reply.calls)])
    sent = estimate_tokens(request.text) + _IMAGE_TOKENS * len(request.images)
    return Usage(sent, estimate_tokens(said), estimated=True)
