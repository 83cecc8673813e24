"""The editing benchmark: do deck tools beat writing code?"""

from typing import TYPE_CHECKING

from ...base.exports import lazy

if TYPE_CHECKING:
    from .contest import run_arms
    from .exchange import export_tasks, score_folder
    from .scores import Score, Scores
    from .solvers import solve
    from .suite import EditTask, Selection, make_tasks

__all__ = [
    "EditTask",
    "Score",
    "Scores",
    "Selection",
    "export_tasks",
    "make_tasks",
    "run_arms",
    "score_folder",
    "solve",
]

__getattr__ = lazy(
    __name__,
    {
        ".contest": ["run_arms"],
        ".exchange": ["export_tasks", "score_folder"],
        ".scores": ["Score", "Scores"],
        ".solvers": ["solve"],
        ".suite": ["EditTask", "Selection", "make_tasks"],
    },
)
