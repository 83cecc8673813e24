"""The tasks, as data. Each asks for one slide."""

import re
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from ...base.errors import InputError
from ...base.files import sha256_bytes
from ...validators.record import read_struct

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")
CHARTS = ("column", "bar", "line")
EXHIBITS = (*CHARTS, "table", "timeline", "process", "numbers")
MAX_TASKS, MAX_TASK_BYTES = 1000, 32 * 2**10
_Row = Annotated[list[str | int | float], Meta(min_length=1, max_length=12)]


class SlideTask(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    id: str
    brief: Annotated[str, Meta(min_length=1)]
    split: Split | None = None
    topic: str = ""
    message: str = ""
    """What the audience should conclude."""
    exhibit: str | None = None
    """One of `EXHIBITS`."""
    caption: str = ""
    rows: Annotated[list[_Row], Meta(max_length=40)] = []
    """A chart's or a table's, under a header row. For other exhibits each is a label, a heading and a detail."""
    points: list[str] = []
    source: str = ""

    @property
    def content(self) -> str:
        """As an executor or an optimiser is told it: with no word of its split."""
        return msgspec.json.encode(msgspec.structs.replace(self, split=None)).decode()


def load_tasks(path: Path) -> dict[Split, list[SlideTask]]:
    """The tasks by split. One that names none goes to the smallest, in an order that its id alone decides."""
    tasks = read_struct(path, list[SlideTask])
    if len(tasks) > MAX_TASKS:
        raise InputError(f"{path} has {len(tasks)} tasks, and the limit is {MAX_TASKS}")
    seen: dict[str, SlideTask] = {}
    for task in tasks:
        if problem := _problem(task):
            raise InputError(f"{path}: the task {task.id!r:.80} {problem}")
        for key in (task.id, msgspec.structs.replace(task, id="").content):
            if (twin := seen.setdefault(key, task)) is not task:
                raise InputError(f"{path}: the task {task.id} repeats the id or the content of {twin.id}")
    splits: dict[Split, list[SlideTask]] = {name: [task for task in tasks if task.split == name] for name in SPLITS}
    for task in sorted((task for task in tasks if not task.split), key=lambda task: sha256_bytes(task.id.encode())):
        min(splits.values(), key=len).append(task)
    for name, fewest in zip(SPLITS, (1, 2, 2), strict=True):
        if len(splits[name]) < fewest:
            raise InputError(f"{path} has {len(splits[name])} {name} tasks, and needs at least {fewest}")
    return splits


def _problem(task: SlideTask) -> str | None:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", task.id):
        return "needs an id that can name a folder, such as q1-results: up to 64 of a-z, 0-9, - and _"
    texts = (task.brief, task.topic, task.message, task.caption, task.source, *task.points, *chain(*task.rows))
    if control := re.search(r"[\x00-\x08\x0c\x0e-\x1f\ud800-\udfff]", " ".join(map(str, texts))):
        return f"holds the character U+{ord(control[0]):04X}, which a slide cannot store"
    if len(task.content.encode()) > MAX_TASK_BYTES:
        return f"is larger than the limit of {MAX_TASK_BYTES // 2**10} KiB"
    if task.exhibit and task.exhibit not in EXHIBITS:
        return f"asks for a {task.exhibit!r:.40}. Choose from: {', '.join(EXHIBITS)}"
    if task.exhibit and not task.rows:
        return f"asks for a {task.exhibit}, and has no rows"
    if len({len(row) for row in task.rows}) > 1:
        return "has rows of different lengths"
    values = [value for row in task.rows[1:] for value in row[1:]]
    if task.exhibit in CHARTS and (not values or any(isinstance(v, str) or not abs(v) < 1e300 for v in values)):
        return "is a chart, so it needs a header row, then rows of a name and numbers"
    return None
