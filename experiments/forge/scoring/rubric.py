"""The rubric, as data: what each dimension is worth, what is measured for it, and what a judge is asked."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from ....base.errors import InputError
from ....validators.record import read_struct
from ..traits import TRAITS
from .checks import CHECKS

LIKENESS = "likeness"
_Weight = Annotated[float, Meta(gt=0, le=1000)]


class Dimension(Struct, frozen=True, forbid_unknown_fields=True):
    points: _Weight
    question: str
    """For the judge."""
    judged: _Weight = 1
    """The weight of the judge's answer, beside those below."""
    measured: dict[str, _Weight] = {}
    """Weights by the name of a trait or a check."""


Rubric = dict[str, Dimension]


def load_rubric(path: Path) -> Rubric:
    rubric = read_struct(path, dict[Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_]{0,39}\Z")], Dimension])  # pyright: ignore
    if abs((total := sum(dimension.points for dimension in rubric.values())) - 100) > 1e-6:
        raise InputError(f"{path}: the points add up to {total:g}, and must add up to 100")
    known = [*TRAITS, *CHECKS, LIKENESS]
    for name, dimension in rubric.items():
        if unknown := [criterion for criterion in dimension.measured if criterion not in known]:
            raise InputError(f"{path}: {name} cannot measure {unknown[0]!r}. Choose from: {', '.join(known)}")
    return rubric
