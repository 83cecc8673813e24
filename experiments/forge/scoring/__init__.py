"""The evaluator: measure the saved deck against a reference, and ask a vision model about the rest."""

from .evaluator import Evaluator, Score
from .judge import Opinion, ask_judge
from .reference import Reference, load_reference
from .remarks import Remark
from .rubric import Rubric, load_rubric

__all__ = [
    "Evaluator",
    "Opinion",
    "Reference",
    "Remark",
    "Rubric",
    "Score",
    "ask_judge",
    "load_reference",
    "load_rubric",
]
