"""An agent is a prompt and a model, with or without a memory. Every call that it makes is kept and metered."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from ...base.files import sha256_bytes, write_atomic
from ...base.wire import Json
from ...harness.models import Client, Image, Message, ModelError, Reply, Usage
from . import prompts
from .records import CALLS_FILE, Call
from .replies import Unreadable, readable_text
from .reviews import review_schema

T = TypeVar("T")
ATTEMPTS = 3


class Ledger:
    """The campaign's record of what was really sent and said. Pictures are kept once, by their hash."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._count = 0

    def _keep_picture(self, png: bytes) -> str:
        name = f"sent/{sha256_bytes(png)[:24]}.png"
        if not (self.folder / name).exists():
            write_atomic(self.folder / name, png)
        return name

    def keep_call(self, about: Json, messages: Sequence[Message], reply: Reply) -> Call:
        sent = [
            {"role": turn.role, "text": turn.text, "images": [self._keep_picture(image.data) for image in turn.images]}
            for turn in messages
        ]
        line = {**about, "usage": vars(reply.usage or Usage()), "messages": sent}
        line |= {"reply": reply.text, "stop": reply.stop}
        with (self.folder / CALLS_FILE).open("a") as file:
            file.write(json.dumps(line) + "\n")
        self._count += 1
        return Call.of(self._count, line)


@dataclass
class Agent:
    name: str
    system: str
    client: Client
    ledger: Ledger
    calls: list[Call]
    """Shared by the agents of one arm."""
    remembers: bool = False
    """Whether each request carries all that came before. If not, the agent is fresh every time."""
    history: list[Message] = field(default_factory=list)
    """Kept in either case, so that an agent that remembers can take over from one that does not."""

    def ask(
        self, purpose: str, round: int, text: str, read: Callable[[str], T], pictures: Mapping[int, bytes] | None = None
    ) -> T:
        """The reply as `read` takes it. An `Unreadable` one is asked for again; one on pictures, under a schema."""
        pictures = pictures or {}
        pages = list(pictures)
        about = {"agent": self.name, "purpose": purpose, "round": round, "pages": pages}
        request = turn = Message("user", text, [Image(png) for png in pictures.values()])
        problem = None
        for _ in range(ATTEMPTS):
            messages = [Message("system", self.system), *(self.history if self.remembers else ()), turn]
            reply = self._complete(messages, review_schema(pages) if problem and pages else None)
            self.calls.append(self.ledger.keep_call(about | {"model": self.client.endpoint.model}, messages, reply))
            try:
                value = read(readable_text(reply.text, reply.stop))
            except Unreadable as error:
                problem, complaint = error, prompts.again(str(error))
                self.history += [turn, reply.message] if self.remembers else []
                turn = Message("user", complaint) if self.remembers else replace(request, text=f"{text}\n\n{complaint}")
            else:
                self.history += [turn, reply.message]
                return value
        raise Unreadable(f"{ATTEMPTS} unreadable replies to a {purpose} request; the last: {problem}")

    def _complete(self, messages: list[Message], schema: Json | None) -> Reply:
        if schema and self.client.endpoint.wire == "chat":
            form = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
            try:
                return self.client.complete(messages, extra={"response_format": form})
            except ModelError as error:
                if error.kind != "bad_request":  # not every provider takes a schema
                    raise
        return self.client.complete(messages)
