"""The kinds of task. Each is one function: it finds its target in any deck, changes the draft's goal to what the
deck should become, and returns the instruction and the operations that solve it with our tools."""

from . import charts, chores, shapes, slides, tables, text
from .draft import Draft, Kind, Unfit

__all__ = ["KINDS", "Draft", "Unfit", "family_of"]

KINDS: dict[str, Kind] = {
    kind.__name__: kind for module in (text, shapes, tables, charts, slides, chores) for kind in module.KINDS
}


def family_of(kind: str) -> str:
    return KINDS[kind].__module__.rpartition(".")[2]
