"""Claude Code's `--output-format stream-json`."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct, ValidationError

from .events import End, Event, Result, Retry, Said, SkillBody, Start, TaskEnd, Tokens
from .reader import Reader, decode

_SKILL_BODY = r"(?s)Base directory for this skill: ([^\r\n]*)\s*(.*)"
_BACKGROUND = r"Command (?:running in|.{0,80}?(?:moved to|backgrounded)).{0,40}?\bID:? ?([\w-]+)"
_TASK_ID = r"<task-id>([\w-]+)</task-id>"
_TASK_STATUS = r"<status>(completed|failed|killed)</status>"
_TASK_EXIT = r"<exit_code>(-?\d+)</exit_code>"


class _Source(Struct):
    data: str = ""


class _Block(Struct):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: "str | list[_Block] | dict[str, Any] | None" = None
    is_error: bool | None = None
    source: _Source | str | None = None


class _Usage(Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class _Message(Struct):
    content: str | list[_Block] = ""
    id: str | None = None
    usage: _Usage | None = None


class _Details(Struct):
    success: bool = True
    interrupted: bool = False
    backgroundTaskId: str | None = None


class _Kind(Struct):
    type: str
    subtype: str = ""


class _Line(_Kind):
    message: _Message | str | None = None
    tool_use_result: Raw = Raw()  # repeats an image, so it is decoded only for a command or a skill
    cwd: str = ""
    model: str = ""
    claude_code_version: str = ""
    skills: list[str] | None = None
    slash_commands: list[str] = []
    is_error: bool | None = None
    result: str | None = None
    error: Any = None
    error_status: int | None = None
    api_error_status: Any = None
    task_id: str = ""
    status: Any = None
    summary: str = ""


class ClaudeReader(Reader):
    TOOLS = {
        "Skill": ("skill", "skill"),
        "Read": ("read", "file_path"),
        "Write": ("write", "file_path"),
        "Edit": ("edit", "file_path"),
        "MultiEdit": ("edit", "file_path"),
        "Bash": ("shell", "command"),
        "TaskOutput": ("poll", "task_id"),
        "BashOutput": ("poll", "bash_id"),
    }
    _message_id: str | None = None

    def interpret(self, line: bytes) -> Iterator[Event]:
        try:
            event = decode(line, _Line)
        except ValidationError:  # events that prove nothing may use our fields' names for other things
            kind = decode(line, _Kind)
            if kind.type in ("assistant", "user", "result") or kind.subtype in ("init", "task_notification"):
                raise
            return
        match event.type, event.subtype:
            case "assistant" | "user", _:
                if not isinstance(event.message, _Message):
                    raise ValueError("it has no message")
                yield from self._assistant(event.message) if event.type == "assistant" else self._user(event)
            case "system", "init":
                version, commands = event.claude_code_version, event.slash_commands
                yield Start(self.line, version, event.model, event.cwd, event.skills, commands)
            case "system", "api_retry":
                yield Retry(self.line, event.error_status, str(event.error or ""))
            case "system", "task_notification":
                ok = event.status == "completed" and not re.search(r"exit code [1-9]", event.summary)
                yield TaskEnd(self.line, event.task_id, ok)
            case "result", _:  # an API error has the subtype "success"
                ok = not event.is_error and event.subtype == "success" or (event.is_error, event.subtype) == (False, "")
                yield End(self.line, ok and not event.api_error_status, event.result or event.subtype)
            case _:
                pass  # progress, hooks, rate limits: nothing in them can prove a step

    def _assistant(self, message: _Message) -> Iterator[Event]:
        if (usage := message.usage) and (message.id is None or message.id != self._message_id):  # sent per block
            cached = (usage.cache_read_input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
            yield Tokens(self.line, (usage.input_tokens or 0) + cached, usage.output_tokens or 0)
        self._message_id = message.id
        for block in _blocks(message.content):
            if block.type == "text":
                yield Said(self.line, block.text)
            elif block.type == "tool_use":
                yield from self.call(block.id, block.name, block.input if isinstance(block.input, dict) else {})

    def _user(self, event: _Line) -> Iterator[Event]:
        assert isinstance(event.message, _Message)
        for block in _blocks(event.message.content):
            if block.type == "tool_result":
                yield from self._result(block, event.tool_use_result)
            elif block.type == "text" and (body := re.match(_SKILL_BODY, block.text)):
                yield SkillBody(self.line, body[1], body[2])
            elif block.text.startswith("<task-notification>") and (task := re.search(_TASK_ID, block.text)):
                yield TaskEnd(self.line, task[1], "<status>completed<" in block.text)

    def _result(self, block: _Block, details: Raw) -> Iterator[Event]:
        call, parts = self.answered(block.tool_use_id), _blocks(block.content)
        text = "\n".join(part.text for part in parts if part.type == "text")
        image = next(
            (part.source.data if isinstance(part.source, _Source) else "" for part in parts if part.type == "image"),
            None,
        )
        failed = block.is_error or text.startswith("<tool_use_error>")
        failed = failed or (block.is_error is None and text.startswith(("Exit code ", "Unknown skill")))
        result = Result(self.line, call, not failed, text, image)
        if call.action in ("shell", "skill") and result.ok:
            more = decode(details, _Details) if bytes(details)[:1] == b"{" else _Details()
            moved = re.match(_BACKGROUND, text)
            result.task = more.backgroundTaskId or (moved[1] if moved else None)
            unfinished = result.task or more.interrupted or call.arguments.get("run_in_background")
            result.ok = more.success and not unfinished
        yield result
        if call.action == "poll" and result.ok and (status := re.search(_TASK_STATUS, text.partition("<output>")[0])):
            code = re.search(_TASK_EXIT, text)
            yield TaskEnd(self.line, call.target, status[1] == "completed" and (not code or code[1] == "0"), text)


def _blocks(content: object) -> list[_Block]:
    return [_Block("text", content)] if isinstance(content, str) else content if isinstance(content, list) else []
