"""Solvers that need no model. They prove the checkers, and that the tools can do every task."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...base.errors import InputError
from ...documents.deck.tools import TOOLS
from .checks import Outcome
from .kinds.draft import DECK_FILE, SISTER_FILE
from .scores import Score, Scores
from .suite import EditTask

Call = tuple[str, dict[str, Any]]


def reference_calls(task: EditTask) -> list[Call]:
    """As an agent would have to: one read of each deck, for its ids and its words, and then one edit."""
    reads: list[Call] = [("read_deck", {"path": SISTER_FILE, "slides": [2, 3, 4]})] if SISTER_FILE in task.files else []
    count = len(task.original.snapshot.slides)
    named = [op.get("slide") for op in task.ops if "source" not in op]
    slides = sorted({number for number in named if isinstance(number, int) and number <= count})
    reads.append(("read_deck", {"path": DECK_FILE, "slides": slides or list(range(1, count + 1))}))
    return [*reads, ("edit_deck", {"path": DECK_FILE, "ops": task.ops})]


def call_tools(task: EditTask, calls: list[Call]) -> bytes:
    """The task's deck after these calls, each made as a model's would be."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, data in task.files.items():
            Path(scratch, name).write_bytes(data)
        for name, arguments in calls:
            TOOLS[name].call(Path(scratch), json.loads(json.dumps(arguments)))
        return Path(scratch, DECK_FILE).read_bytes()


SOLVERS: dict[str, Callable[[EditTask], list[Call]]] = {"reference": reference_calls, "noop": lambda _: []}


def solve(tasks: list[EditTask], solver: str) -> Scores:
    """Score one of `SOLVERS`."""
    scores = []
    for task in tasks:
        calls = SOLVERS[solver](task)
        try:
            outcome = task.check(call_tools(task, calls))
        except InputError as error:
            outcome = Outcome((f"the tools refused: {error}",))
        scores.append(Score.of(task, outcome, len(calls)))
    return Scores(scores)
