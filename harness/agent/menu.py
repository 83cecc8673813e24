"""What is put before a small model whose replies are held to a schema: the calls that can succeed at this point.

Only names are narrowed, to those of things that exist. Which call to make, and all else in it, is the model's choice.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePosixPath

from ...base.wire import Json, Message
from ..models import Menu
from ..skills import INTERPRETERS, skill_files
from .tools import DECK_TOOLS, Toolbox

Made = tuple[str, Json]  # a call that worked: its tool and its arguments
Option = tuple[str, dict[str, Json]]  # a tool, and the schemas of the fields that are narrowed
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_NOT_TEXT = (*_PICTURES, ".pdf", ".pptx")
_SHOWING = ("read_file", "view_image")
_NARROWED = ("read_skill", "read_skill_file", "run_skill_script", "edit_file", *_SHOWING)


def menu_for(box: Toolbox, messages: Sequence[Message], missing: Sequence[str]) -> Menu:
    """The final answer is on it once none of the task's outputs is `missing`.

    Beside a skill the deck tools are left out: they would take a quarter of an 8,000-token context.
    """
    tools = {tool.name: tool for tool in box.definitions if not box.skills or tool.name not in DECK_TOOLS}
    worked = {message.call_id for message in messages if message.role == "tool" and not message.is_error}
    made = [(call.name, call.input) for message in messages for call in message.calls if call.id in worked]
    files, folders = [], []
    for path in sorted(box.workspace.rglob("*")):
        (folders if path.is_dir() else files).append(path.relative_to(box.workspace).as_posix())
    options = [*_of_skills(box, made, _arguments([*files, *missing], folders)), *_of_files(box, made, files)]
    calls = [
        replace(tool, parameters=tool.parameters | {"properties": tool.parameters["properties"] | fields})
        for name, fields in options
        if (tool := tools.get(name)) and _one_of([]) not in fields.values()
    ]
    return Menu([*tools.values()], calls + [tool for name, tool in tools.items() if name not in _NARROWED], not missing)


def _of_skills(box: Toolbox, made: list[Made], arguments: Json) -> Iterator[Option]:
    """A skill's files are offered once it is loaded, and each for reading once."""
    for name, skill in box.skills.items():
        named = {"name": _one_of([name])}
        if ("read_skill", {"name": name}) not in made:
            yield "read_skill", named
            continue
        files = [file for file in skill_files(skill.folder) if file != "SKILL.md"]
        scripts = [file for file in files if file.startswith("scripts/") or PurePosixPath(file).suffix in INTERPRETERS]
        unread = [file for file in files if ("read_skill_file", {"name": name, "path": file}) not in made]
        yield "read_skill_file", named | {"path": _one_of([file for file in unread if file not in scripts])}
        yield "run_skill_script", named | {"script": _one_of(scripts), "args": arguments}


def _of_files(box: Toolbox, made: list[Made], files: list[str]) -> Iterator[Option]:
    """A file is not shown again until a call could have changed it."""
    seen = [given["path"] for _, given in takewhile(lambda call: call[0] in _SHOWING, reversed(made))]
    texts = [file for file in files if not file.lower().endswith(_NOT_TEXT)]
    pictures = [file for file in files if file.lower().endswith(_PICTURES) and box.model_sees]
    yield "edit_file", {"path": _one_of(texts)}
    for name, shown in zip(_SHOWING, (texts, pictures), strict=True):
        yield name, {"path": _one_of([file for file in shown if file not in seen])}


def _arguments(files: list[str], folders: list[str]) -> Json:
    """Of a script: these files, any name in these folders, and any word or number that is not a file's name."""
    starts = "|".join(["[.]/", *(f"{folder}/" for folder in folders if re.fullmatch(r"[\w/ -]+", folder))])
    other = {"type": "string", "pattern": rf'^(({starts})[^/"\\]+|[^/."\\]+|[0-9.]+)$'}
    return {"type": "array", "items": {"anyOf": [_one_of(files), other]} if files else other}


def _one_of(names: list[str]) -> Json:
    return {"enum": names}
