"""Kimi Code's `--output-format stream-json`, 0.31 and 2.x.

Its results carry no error flag, so each tool's success is told from the form of its answer.
"""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct, ValidationError

from .events import Call, End, Event, Result, Retry, Said, Start, TaskEnd
from .reader import Reader, decode, parse_arguments

_CHANGED = (  # the usual answers, or any other that speaks of no failure
    r"(?s)(Wrote|Appended|Replaced) "
    r"|(?!.*(\bE[A-Z]{4,}:|(?i:\b(not|no|cannot|must|denied|refused|invalid)\b|fail|error)))"
)
_WORKED = {
    "Skill": r'Skill "[^"]*" loaded',
    "Read": r"(?s)(<system>.*?</system>\s*)?( *\d+\t|$)|[^\n]*\n[^\n]*\n",  # an error is one line
    "Write": _CHANGED,
    "Edit": _CHANGED,
}
_REFUSED = re.compile(
    r'Invalid args for tool |Tool "[^"]*" (not found|was not run|failed|was (denied|blocked|rejected))'
)
_COMMAND_FAILED = re.compile(
    r"(?<![\"'`])Command (failed with exit code|killed by|timed out|cannot be empty)|Process exited with code [^0]"
    r"|Command failed with exit code: -?\d+\.?\s*\Z"
    r"|^(Interrupted by user|Aborted before command started|description is required when)",
    re.M,
)
_TASK = re.compile(r"^task_id: ?(\S+)", re.M)
_STATUS = re.compile(r"^status: ?(\w+)", re.M)
_EXIT_CODE = re.compile(r"^exit_code: ?(-?\d+)", re.M)


class _Url(Struct):
    url: str = ""


class _Part(Struct):
    type: str
    text: str = ""
    imageUrl: _Url | str | None = None
    image_url: _Url | str | None = None


class _Function(Struct):
    name: str
    arguments: str | dict[str, Any] | None = None


class _ToolCall(Struct):
    id: str
    function: _Function


class _Kind(Struct):
    role: str
    type: str | None = None


class _Line(_Kind):
    content: str | list[_Part] | None = None
    tool_calls: list[_ToolCall] | None = None
    tool_call_id: str | None = None
    is_error: bool | None = None
    version: str = ""
    status_code: int | None = None
    error_message: str | None = None


class KimiReader(Reader):
    TOOLS = {
        "Skill": ("skill", "skill"),
        "Read": ("read", "path"),
        "ReadMediaFile": ("look", "path"),
        "Write": ("write", "path"),
        "Edit": ("edit", "path"),
        "Bash": ("shell", "command"),
        "TaskOutput": ("poll", "task_id"),
        "WaitFor": ("poll", "task_id"),
    }

    def __init__(self) -> None:
        super().__init__()
        self._running: dict[str, Call] = {}  # commands in the background, whose result may come a second time

    def interpret(self, line: bytes) -> Iterator[Event]:
        try:
            event = decode(line, _Line)
        except ValidationError:  # notices that prove nothing may use our fields' names for other things
            if decode(line, _Kind).role != "meta":
                raise
            return
        match event.role, event.type:
            case "assistant", _:
                if text := _text(event.content):
                    yield Said(self.line, text)
                for made in event.tool_calls or ():
                    given = made.function.arguments or {}
                    arguments = parse_arguments(given) if isinstance(given, str) else given
                    yield from self.call(made.id, made.function.name, arguments)
            case "tool", _:
                yield from self._result(event)
            case "meta", "system.version":
                yield Start(self.line, event.version)
            case "meta", "turn.step.retrying":
                yield Retry(self.line, event.status_code, event.error_message or "")
            case "meta", "session.resume_hint":  # printed only when the turn ended well
                yield End(self.line, True)
            case "meta" | "user" | "system", _:
                pass
            case _:
                raise ValueError("it has an unknown role")

    def _result(self, event: _Line) -> Iterator[Event]:
        id, content = event.tool_call_id or "", event.content
        call = self._running.pop(id) if id in self._running and id not in self.waiting else self.answered(id)
        if (
            call.action in ("look", "read")
            and isinstance(content, str)
            and re.match(r'\[\s*\{\s*"(type|text|image)', content)
        ):
            content = decode(content, list[_Part])
        text = _text(content)
        result = Result(self.line, call, not _REFUSED.match(text), text)
        urls = [part.imageUrl or part.image_url for part in content] if isinstance(content, list) else []
        if call.action == "look" or any(urls):  # Kimi can be set to read images with the tool for text
            result.image = next((_image(url if isinstance(url, str) else url.url) for url in urls if url), None)
            result.ok = result.image is not None
        elif call.name in _WORKED:
            result.ok = bool(re.match(_WORKED[call.name], text))
        elif call.action == "shell":
            task, status = _TASK.search(text, 0, 2000), _STATUS.search(text, 0, 2000)
            if status and (task or status).start() == 0 and status[1] != "completed":
                result.ok, result.task = False, task[1] if task else id
                self._running[id] = call
            elif _COMMAND_FAILED.search(_ending(text)):
                result.ok = False
        result.ok = result.ok and not event.is_error
        yield result
        if call.action == "poll" and (status := _STATUS.search(text)) and status[1] not in ("running", "stopping"):
            code, task = _EXIT_CODE.search(text), _TASK.search(text)
            ok = status[1] == "completed" and (not code or code[1] == "0")
            yield TaskEnd(self.line, task[1] if task else call.target, ok, text)


def _text(content: str | list[_Part] | None) -> str:
    return content if isinstance(content, str) else "".join(part.text for part in content or ())


def _ending(output: str) -> str:
    """Where a failure is stated: on the last line, unless the runtime's notes on a long output follow it."""
    tail = output[-1500:].rstrip()
    return tail if any(note in tail for note in ("truncated", "output_path", "<system")) else tail.rpartition("\n")[2]


def _image(url: str) -> str:
    return url.partition(",")[2] if url.startswith("data:") else url
