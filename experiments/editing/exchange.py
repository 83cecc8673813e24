"""Tasks as plain folders, for any agent to solve, and the scoring of what it leaves there."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from ...base.errors import InputError
from ...base.files import write_atomic
from ...validators.record import read_struct, write_struct
from ..folders import whole_or_empty
from .arms import RULES
from .kinds.draft import DECK_FILE
from .scores import Score, Scores
from .suite import VERSION, EditTask, Selection, make_tasks

INDEX_FILE, INSTRUCTION_FILE, ORIGINALS = "tasks.json", "instruction.txt", "originals"
_README = f"""# Deck editing tasks

Each task is a folder, and {INDEX_FILE} lists them. Do what its {INSTRUCTION_FILE} asks, with any tools, and save the
result over its {DECK_FILE}. Other files in the folder are the ones that the instruction names.

{RULES}

Leave {INDEX_FILE} and any {ORIGINALS} folder as they are. To score the results: `slideproof editbench score FOLDER`.
"""


class _Entry(msgspec.Struct):
    id: str
    kind: str
    instruction: str
    deck: str


class _Index(msgspec.Struct):
    """Enough to make the same tasks again, which is why no answer has to be written."""

    version: int
    seed: int
    kinds: tuple[str, ...]
    sample: int | None
    own_decks: bool
    tasks: list[_Entry]


def export_tasks(
    folder: Path, selection: Selection | None = None, warn: Callable[[str], None] = lambda _: None
) -> list[EditTask]:
    """Write each task's files and instruction into a new or empty folder."""
    selection = selection or Selection()
    with whole_or_empty(folder):
        tasks = make_tasks(selection, warn)
        for task in tasks:
            write_task(task, folder / task.id)
        own = {task.original.file: task.original.data for task in tasks if task.original.file}
        for name, data in own.items():
            write_atomic(folder / ORIGINALS / name, data)
        write_atomic(folder / "README.md", _README)
        index = _Index(VERSION, selection.seed, selection.kinds, selection.sample, bool(own), [*map(_entry, tasks)])
        write_struct(folder / INDEX_FILE, index)  # last, so that an export that was killed cannot be scored
    return tasks


def write_task(task: EditTask, folder: Path) -> None:
    for name, data in {**task.files, INSTRUCTION_FILE: f"{task.instruction}\n"}.items():
        write_atomic(folder / name, data)


def score_folder(folder: Path) -> Scores:
    """Score every task that was exported. One whose deck is untouched or missing fails. Nothing is written."""
    if not (folder / INDEX_FILE).is_file():
        raise InputError(f"{folder} has no {INDEX_FILE}. Give a folder that `slideproof editbench export` wrote.")
    index = read_struct(folder / INDEX_FILE, _Index)
    if index.version != VERSION:
        raise InputError(f"{folder} holds version {index.version} of the tasks, and this is version {VERSION}")
    tasks = make_tasks(
        Selection(index.seed, folder / ORIGINALS if index.own_decks else None, index.kinds, index.sample)
    )
    if list(map(_entry, tasks)) != index.tasks:
        raise InputError(f"{folder / INDEX_FILE} or the {ORIGINALS} folder has changed since the tasks were exported")
    return Scores([Score.of(task, task.check_file(folder / task.id / DECK_FILE)) for task in tasks])


def _entry(task: EditTask) -> _Entry:
    return _Entry(task.id, task.kind, task.instruction, f"{task.id}/{DECK_FILE}")
