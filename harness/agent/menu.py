"""What is put before a small model whose replies are held to a schema: the calls that can succeed at this point.

Only names are narrowed, to those of things that exist. Which call to make, and all else in it, is the model's choice.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from ...base.wire import Message, Tool
from ..models import Menu
from ..skills import INTERPRETERS, skill_files
from .tools import DECK_TOOLS, Toolbox

Names = dict[str, list[str]]
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_NOT_TEXT = (*_PICTURES, ".pdf", ".pptx")
_NARROWED = ("read_skill", "read_skill_file", "run_skill_script", "read_file", "edit_file", "view_image")


def menu_for(box: Toolbox, messages: Sequence[Message], may_end: bool) -> Menu:
    """Beside a skill the deck tools are left out: they would take a fifth of an 8,000-token context."""
    tools = {tool.name: tool for tool in box.definitions if not box.skills or tool.name not in DECK_TOOLS}
    calls = [
        _narrowed(tools[name], names) for name, names in _names(box, messages) if name in tools and all(names.values())
    ]
    return Menu([*tools.values()], calls + [tool for name, tool in tools.items() if name not in _NARROWED], may_end)


def _names(box: Toolbox, messages: Sequence[Message]) -> Iterator[tuple[str, Names]]:
    """A skill's files are offered once it is loaded, and none is offered for reading twice."""
    worked = {message.call_id for message in messages if message.role == "tool" and not message.is_error}
    made = [(call.name, call.input) for message in messages for call in message.calls if call.id in worked]
    for name, skill in box.skills.items():
        if ("read_skill", {"name": name}) not in made:
            yield "read_skill", {"name": [name]}
            continue
        files = [file for file in skill_files(skill.folder) if file != "SKILL.md"]
        scripts = [file for file in files if file.startswith("scripts/") or PurePosixPath(file).suffix in INTERPRETERS]
        unread = [file for file in files if ("read_skill_file", {"name": name, "path": file}) not in made]
        yield "read_skill_file", {"name": [name], "path": [file for file in unread if file not in scripts]}
        yield "run_skill_script", {"name": [name], "script": scripts}
    files = [path.relative_to(box.workspace).as_posix() for path in sorted(box.workspace.rglob("*")) if path.is_file()]
    for name in ("read_file", "edit_file"):
        yield name, {"path": [file for file in files if not file.lower().endswith(_NOT_TEXT)]}
    yield "view_image", {"path": [file for file in files if file.lower().endswith(_PICTURES)]}


def _narrowed(tool: Tool, names: Names) -> Tool:
    fields = tool.parameters["properties"] | {field: {"enum": values} for field, values in names.items()}
    return replace(tool, parameters=tool.parameters | {"properties": fields})
