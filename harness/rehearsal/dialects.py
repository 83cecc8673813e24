"""The same five acts, in each runtime's own tools."""

import shlex
from dataclasses import dataclass
from pathlib import PurePosixPath

from ...base.wire import ToolCall
from ..skills import INTERPRETERS


@dataclass(frozen=True)
class Builtin:
    skill: str
    skill_dir: str
    workspace: str

    def invoke(self) -> ToolCall:
        return ToolCall.of("read_skill", {"name": self.skill})

    def read(self, file: str) -> ToolCall:
        return ToolCall.of("read_skill_file", {"name": self.skill, "path": file})

    def write(self, path: str, content: str) -> ToolCall:
        return ToolCall.of("write_file", {"path": path, "content": content})

    def run(self, script: str, *args: str) -> ToolCall:
        return ToolCall.of("run_skill_script", {"name": self.skill, "script": script, "args": args})

    def look(self, path: str) -> ToolCall:
        return ToolCall.of("view_image", {"path": path})


class WithShell(Builtin):
    path_field, image_tool, timeout = "path", "ReadMediaFile", 300

    def invoke(self) -> ToolCall:
        return ToolCall.of("Skill", {"skill": self.skill})

    def read(self, file: str) -> ToolCall:
        return ToolCall.of("Read", {self.path_field: f"{self.skill_dir}/{file}"})

    def write(self, path: str, content: str) -> ToolCall:
        return ToolCall.of("Write", {self.path_field: f"{self.workspace}/{path}", "content": content})

    def run(self, script: str, *args: str) -> ToolCall:
        interpreter = INTERPRETERS.get(PurePosixPath(script).suffix)
        return self.shell(*filter(None, [interpreter]), f"{self.skill_dir}/{script}", *args)

    def look(self, path: str) -> ToolCall:
        return ToolCall.of(self.image_tool, {self.path_field: f"{self.workspace}/{path}"})

    def shell(self, *words: str) -> ToolCall:
        return ToolCall.of("Bash", {"command": shlex.join(words), "timeout": self.timeout})


class Claude(WithShell):
    path_field, image_tool, timeout = "file_path", "Read", 600_000


DIALECTS: dict[str, type[Builtin]] = {"builtin": Builtin, "kimi": WithShell, "claude": Claude}
