"""A trace as rows for a page. However long the stream is, the rows are bounded."""

import base64
import contextlib
import json
import re
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field

from ...base.errors import InputError
from ...base.page import image_url
from ..proofs.pixels import open_image
from ..streams import Call, End, Event, Malformed, Result, Retry, Said, SkillBody, Start, TaskEnd, Tokens

MAX_ROWS, MAX_IMAGES, MAX_CHARACTERS = 2000, 40, 3000
_IN_A_SKILL = re.compile(r"skills/\S+\.(md|js|py)$")


@dataclass
class Row:
    lines: list[int]
    """In the stream: a call's, then its result's."""
    name: str
    summary: str
    status: str = ""
    arguments: str = ""
    output: str = ""
    image: str = ""


@dataclass
class Timeline:
    """`clean` takes credentials out of a text. Past the limit, only the lines that are `cited` get a row."""

    clean: Callable[[str], str]
    cited: Container[int] = ()
    rows: list[Row] = field(default_factory=list)
    left_out: int = 0
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    model: str = ""
    _waiting: dict[str, Row] = field(default_factory=dict)
    _images: int = 0

    def read(self, events: Iterable[Event]) -> None:
        for event in events:
            match event:
                case Tokens():
                    self.input_tokens += event.input
                    self.output_tokens += event.output
                case Call():
                    self.calls += 1
                    arguments = json.dumps(event.arguments, indent=1, ensure_ascii=False)
                    if row := self._add(event.line, event.name, event.target or arguments, "unproven"):
                        row.arguments, self._waiting[event.id] = self._text(arguments), row
                case Result():
                    self._answer(event)
                case Start():
                    self.model = self.clean(event.model)
                    self._add(event.line, "start", f"{event.model} {event.version}")
                case Said():
                    self._add(event.line, "agent", event.text, output=event.text)
                case SkillBody():
                    self._add(event.line, "skill", f"{len(event.text):,} characters from {event.directory}")
                case Retry():
                    self._add(event.line, "retry", f"{event.status or ''} {event.message}", "fail")
                case End() | TaskEnd():
                    name = "end" if isinstance(event, End) else "task ended"
                    self._add(event.line, name, event.text, "pass" if event.ok else "fail", event.text)
                case Malformed():
                    self._add(event.line, "malformed", event.reason, "fail")

    def _add(self, line: int, name: str, summary: str, status: str = "", output: str = "") -> Row | None:
        if len(self.rows) >= MAX_ROWS and line not in self.cited:
            self.left_out += 1
            return None
        summary = " ".join(self._text(summary).split())[:200]
        self.rows.append(Row([line], self._text(name)[:60], summary, status, output=self._text(output)))
        return self.rows[-1]

    def _answer(self, result: Result) -> None:
        call = result.call
        if not (row := self._waiting.pop(call.id, None) or self._add(call.line, call.name, call.target)):
            return
        row.lines.append(result.line)
        row.status = "pass" if result.ok else "unproven" if result.task else "fail"
        of_skill = call.action == "skill" or (call.action == "read" and (call.skill or _IN_A_SKILL.search(call.target)))
        withheld = f"{len(result.text):,} characters of the skill, left out because its licence may forbid copies."
        row.output = withheld if of_skill and result.ok else self._text(result.text)
        if result.image and (self._images < MAX_IMAGES or result.line in self.cited):
            with contextlib.suppress(InputError, ValueError):
                image = open_image(base64.b64decode(result.image), "an image")
                row.image, self._images = image_url(image, 560), self._images + 1

    def _text(self, text: str) -> str:
        kept = self.clean(text[: 2 * MAX_CHARACTERS])[:MAX_CHARACTERS]  # cut last, so that no part of a key is left
        return kept if len(text) <= MAX_CHARACTERS else f"{kept}\n… {len(text):,} characters in all"
