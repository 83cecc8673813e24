"""The events of a run, whatever runtime made it. Each knows its line in the stream."""

from typing import Any, Literal

from msgspec import Struct

Action = Literal["skill", "read", "write", "edit", "shell", "script", "python", "look", "poll", "other"]


class Start(Struct):
    line: int
    version: str = ""
    model: str = ""
    cwd: str = ""
    skills: list[str] | None = None
    commands: list[str] = []  # what a prompt can start with after "/"


class Said(Struct):
    line: int
    text: str


class Call(Struct):
    """`target` is what the action is done to: a skill's name, a path, a command, code or a task."""

    line: int
    id: str
    name: str
    arguments: dict[str, Any]
    action: Action = "other"
    target: str = ""
    skill: str = ""  # set when `target` is a path inside that skill


class Result(Struct):
    line: int
    call: Call
    ok: bool
    text: str = ""
    image: str | None = None  # base64, or the address of an upload; empty when the stream dropped the bytes
    task: str | None = None  # the command goes on in the background, so `ok` is false for now
    offset: int = 0  # of its line in the file, for `Trace.reread`


class SkillBody(Struct):
    """The text of a skill, as the runtime put it before the model."""

    line: int
    directory: str
    text: str


class TaskEnd(Struct):
    """A command that had moved to the background has ended."""

    line: int
    task: str
    ok: bool
    text: str = ""


class Tokens(Struct):
    """What one reply added to the usage."""

    line: int
    input: int
    output: int


class Retry(Struct):
    line: int
    status: int | None
    message: str


class End(Struct):
    """The runtime's own last word. A background task can wake it, so more may follow."""

    line: int
    ok: bool
    text: str = ""


class Malformed(Struct):
    line: int
    reason: str


Event = Start | Said | Call | Result | SkillBody | TaskEnd | Tokens | Retry | End | Malformed
