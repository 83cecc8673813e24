"""Turn a run's events into lines for a person to follow."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from ..base.wire import estimate_tokens
from ..validators.streams import Call, Event, Result, Retry, Start
from .skills import Skill


@dataclass(frozen=True)
class Progress:
    text: str
    step: int = 0
    """The number of a tool call, or 0 for a remark."""
    seconds: float = 0.0
    tokens: int = 0


Watch = Callable[[Progress], None]


class Narrator:
    """Tells of each call, and of each layer of the skill as it loads, with about what that layer costs."""

    def __init__(self, watch: Watch, skill: Skill | None, tokens: Callable[[], int]) -> None:
        self._watch, self._skill, self._tokens = watch, skill, tokens
        self._started, self._steps = time.monotonic(), 0
        self.version = ""

    def __call__(self, event: Event) -> None:
        match event:
            case Start():
                self.version = event.version
                if self._skill:
                    self._layer(1, "name and description", f"{self._skill.name}: {self._skill.description}")
            case Call():
                self._steps += 1
                self._say(f"{event.name} {_brief(event.target)}", self._steps)
            case Result(ok=False, task=None):
                last_words = " ".join(event.text[-400:].split())[-110:]
                self._say(f"{event.call.name} failed: {last_words}")
            case Result(call=Call(name="read_skill")):
                self._layer(2, "SKILL.md", event.text)
            case Result(call=Call(name="read_skill_file")):
                self._layer(3, event.call.target, event.text)
            case Retry():
                self._say(f"the provider failed ({event.status or _brief(event.message)}); trying again")

    def _layer(self, number: int, what: str, text: str) -> None:
        self._say(f"layer {number} loaded: {what}, about {estimate_tokens(text):,} tokens")

    def _say(self, text: str, step: int = 0) -> None:
        self._watch(Progress(text, step, time.monotonic() - self._started, self._tokens()))


def _brief(text: str) -> str:
    line = " ".join(text[:400].split())
    return line if len(line) <= 90 else f"{line[:89]}…"
