"""The builtin runtime's tools. It has no shell, and no path leaves the workspace or the skill."""

import io
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import msgspec

from ...base.errors import InputError
from ...base.files import inside, read_bytes, read_text, write_atomic
from ...base.process import run
from ...base.wire import Tool, ToolCall
from ..skills import INTERPRETERS, Skill, skill_files

if TYPE_CHECKING:
    from ...documents.deck.tools import Tool as DeckTool

Answer = tuple[str, Sequence[bytes]]
# A number is taken too, but not announced: some providers refuse a schema that offers a choice of types.
_Word = Annotated[Any, msgspec.Meta(extra_json_schema={"type": "string"})]
MAX_READ_BYTES, MAX_PRINTED, SCRIPT_SECONDS = 256 * 2**10, 30_000, 300
MAX_IMAGE_BYTES, MAX_IMAGE_SIDE, MAX_SENT_BYTES = 64 * 2**20, 2000, 3 * 2**20
DECK_TOOLS = ("read_deck", "edit_deck", "lint_deck", "render_deck")
_INTERPRETERS = INTERPRETERS | {".py": sys.executable}
# The editing benchmark sets run_python against the deck tools, so a program cannot import those, or their renderer.
_RUN_PROGRAM = """import sys
sys.modules.update(slideproof=None, rpptx=None)
exec(compile(sys.stdin.buffer.read(), "program.py", "exec"), {"__name__": "__main__"})"""


class _Action(msgspec.Struct, forbid_unknown_fields=True):
    """A tool: its fields are its arguments, and its docstring is what the model is told."""

    tool: ClassVar[str]

    def perform(self, box: "Toolbox") -> Answer:
        raise NotImplementedError


class ReadSkill(_Action):
    """Load a skill's instructions."""

    tool = "read_skill"
    name: str

    def perform(self, box: "Toolbox") -> Answer:
        return read_text(box.skill_file(self.name, "SKILL.md"), MAX_READ_BYTES), ()


class ReadSkillFile(_Action):
    """Read a whole file of a skill, by its path in the skill."""

    tool = "read_skill_file"
    name: str
    path: str

    def perform(self, box: "Toolbox") -> Answer:
        return read_text(box.skill_file(self.name, self.path), MAX_READ_BYTES), ()


class RunSkillScript(_Action):
    """Run a skill's script, by its path in the skill. Paths in args are taken from the working folder."""

    tool = "run_skill_script"
    name: str
    script: str
    args: list[_Word] = []

    def perform(self, box: "Toolbox") -> Answer:
        script, args = box.skill_file(self.name, self.script), [str(word) for word in self.args]
        for word in args:
            for path in {word, word.partition("=")[2], word[2:] if word.startswith("-") else ""}:
                if "/" in path or path == "..":
                    inside(box.workspace, path)
        try:
            return box.execute([*filter(None, [_INTERPRETERS.get(script.suffix)]), script, *args])
        except InputError as error:
            raise InputError(f"{error}\n{box.contents()}") from error


class ReadFile(_Action):
    """Read a text file in the working folder, or list a folder."""

    tool = "read_file"
    path: str

    def perform(self, box: "Toolbox") -> Answer:
        if (path := box.file(self.path)).is_dir():
            return "\n".join(sorted(child.name + "/" * child.is_dir() for child in path.iterdir())), ()
        return read_text(path, MAX_READ_BYTES), ()


class WriteFile(_Action):
    """Write a text file in the working folder."""

    tool = "write_file"
    path: str
    content: str

    def perform(self, box: "Toolbox") -> Answer:
        write_atomic(inside(box.workspace, self.path), self.content)
        return f"Wrote {self.path}", ()


class EditFile(_Action):
    """Replace a passage that occurs once in a text file."""

    tool = "edit_file"
    path: str
    old_string: str
    new_string: str

    def perform(self, box: "Toolbox") -> Answer:
        text = read_text(path := box.file(self.path))
        if (found := text.count(self.old_string)) != 1:
            advice = "Give more of the text around it" if found else "Copy it exactly as read_file shows it"
            raise InputError(f"old_string occurs {found} times in {self.path}. {advice}.")
        write_atomic(path, text.replace(self.old_string, self.new_string))
        return f"Edited {self.path}", ()


class ViewImage(_Action):
    """Look at an image in the working folder."""

    tool = "view_image"
    path: str

    def perform(self, box: "Toolbox") -> Answer:
        from PIL import Image

        data = read_bytes(box.file(self.path), MAX_IMAGE_BYTES)
        try:
            image = Image.open(io.BytesIO(data))
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError(f"{self.path} is not an image that can be shown") from error
        if max(image.size) > MAX_IMAGE_SIDE or len(data) > MAX_SENT_BYTES or image.format not in ("PNG", "JPEG"):
            image.thumbnail((MAX_IMAGE_SIDE, MAX_IMAGE_SIDE))
            image.convert("RGB").save(smaller := io.BytesIO(), "JPEG", quality=88)
            data = smaller.getvalue()
        return f"{self.path}, {image.width}x{image.height} pixels", [data]


class RunPython(_Action):
    """Run a Python program in the working folder, and get what it prints."""

    tool = "run_python"
    code: str

    def perform(self, box: "Toolbox") -> Answer:
        return box.execute([sys.executable, "-c", _RUN_PROGRAM], self.code.encode())


_SKILL_ACTIONS = (ReadSkill, ReadSkillFile, RunSkillScript)
_FILE_ACTIONS = (ReadFile, WriteFile, EditFile, ViewImage)


class Toolbox:
    """`names` chooses the tools. By default they are all but `run_python`."""

    def __init__(self, workspace: Path, skills: Sequence[Skill], names: Sequence[str] | None = None) -> None:
        self.workspace, self.skills = workspace, {skill.name: skill for skill in skills}
        self.model_sees = True  # until it refuses an image
        known: dict[str, tuple[Tool, Callable[[dict[str, Any]], Answer]]] = {}
        for action in (*(_SKILL_ACTIONS if skills else ()), *_FILE_ACTIONS, RunPython):
            schema = msgspec.json.schema(action)["$defs"][action.__name__]
            parameters = {key: schema[key] for key in ("type", "properties", "required")}
            known[action.tool] = Tool(action.tool, schema["description"], parameters), partial(self._perform, action)
        chosen = {*known, *DECK_TOOLS} - {RunPython.tool} if names is None else set(names)
        if chosen.intersection(DECK_TOOLS):
            from ...documents.deck.tools import TOOLS

            for name, tool in TOOLS.items():
                known[name] = Tool(name, tool.description, tool.schema), partial(self._use_deck_tool, tool)
        self.tools = {name: entry for name, entry in known.items() if name in chosen}
        self.definitions = [tool for tool, _ in self.tools.values()]

    def call(self, call: ToolCall) -> Answer:
        if call.name not in self.tools:
            raise InputError(f"there is no tool {call.name!r}. The tools are: {', '.join(sorted(self.tools))}")
        return self.tools[call.name][1](call.input)

    def file(self, path: str) -> Path:
        """A file or folder that must be in the workspace."""
        if (file := inside(self.workspace, path)).exists():
            return file
        if name := next((name for name, skill in self.skills.items() if (skill.folder / path).is_file()), None):
            raise InputError(f"{path} belongs to the skill {name}. Use read_skill_file.")
        raise InputError(f"there is no {path}. {self.contents()}")

    def contents(self) -> str:
        return f"The working folder has: {', '.join(sorted(child.name for child in self.workspace.iterdir())[:60])}"

    def skill_file(self, name: str, path: str) -> Path:
        if name not in self.skills:
            raise InputError(f"there is no skill {name!r}. The skills are: {', '.join(self.skills)}")
        folder = self.skills[name].folder
        if not (file := inside(folder, path)).is_file():
            raise InputError(f"{name} has no file {path!r}. It has: {', '.join(skill_files(folder)[:60])}")
        return file

    def execute(self, command: list[Any], input: bytes | None = None) -> Answer:
        done = run(command, env=os.environ, cwd=self.workspace, timeout=SCRIPT_SECONDS, input=input)
        printed = (done.stdout + done.stderr).decode(errors="replace").strip()
        if len(printed) > MAX_PRINTED:
            printed = f"{printed[: MAX_PRINTED // 2]}\n[cut]\n{printed[-MAX_PRINTED // 2 :]}"
        if not done.ok:
            raise InputError(f"{'it timed out' if done.timed_out else f'exit code {done.code}'}\n{printed}")
        return printed or "Done.", ()

    def _perform(self, action: type[_Action], arguments: dict[str, Any]) -> Answer:
        try:
            return msgspec.convert(arguments, action).perform(self)
        except msgspec.ValidationError as error:
            raise InputError(f"{error}. {action.tool} takes: {', '.join(action.__struct_fields__)}") from error

    def _use_deck_tool(self, tool: "DeckTool", arguments: dict[str, Any]) -> Answer:
        result = tool.call(self.workspace, arguments)
        return result.text, result.images
