"""Where a result differs from a goal."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, is_dataclass
from itertools import combinations
from typing import Any

from .snapshot import FURNITURE, Length, Paragraph, Shape, Slide

TOLERANCE = 1.0  # points
_TYPOGRAPHY = str.maketrans("‘’“”\u00a0", "''\"\" ")


@dataclass(frozen=True, eq=False)
class Rule:
    """Stands in a goal for a value that the instruction leaves open."""

    wanted: str
    allows: Callable[[Any], bool]

    def __repr__(self) -> str:
        return self.wanted


def rule(wanted: str, allows: Callable[[Any], bool]) -> Any:
    return Rule(wanted, allows)


ANY = rule("anything", lambda _: True)


def one_of(*choices: Any) -> Any:
    distinct = [choice for index, choice in enumerate(choices) if choice not in choices[:index]]
    if len(distinct) == 1:
        return distinct[0]
    return rule(" or ".join(map(_show, distinct)), lambda found: any(matches(one, found) for one in distinct))


def matches(goal: Any, found: Any) -> bool:
    return next(differences(goal, found), None) is None


def differences(goal: Any, found: Any, where: str = "") -> Iterator[str]:
    if goal == found:
        return
    if isinstance(goal, Rule):
        same = goal.allows(found)
    elif is_dataclass(goal) and type(goal) is type(found):
        yield from _parts(goal, found, where)
        return
    elif isinstance(goal, dict) and isinstance(found, dict):
        for key in goal | found:
            yield from differences(goal.get(key), found.get(key), f"{where} {key}")
        return
    elif isinstance(goal, list | tuple) and isinstance(found, list | tuple):
        if len(goal) != len(found):
            yield f"{where.strip()}: there are {len(found)}, and should be {len(goal)}"
            return
        for number, pair in enumerate(zip(goal, found, strict=True), 1):
            yield from differences(*pair, f"{re.sub(r'(?<!serie)s$', '', where)} {number}")
        return
    elif isinstance(goal, int | float) and isinstance(found, float):
        same = math.isclose(goal, found, rel_tol=1e-6, abs_tol=TOLERANCE if isinstance(found, Length) else 0)
    else:
        same = isinstance(goal, str) and isinstance(found, str) and _plain(goal) == _plain(found)
    if not same:
        yield f"{where.strip()}: is {_show(found)}, and should be {_show(goal)}"


def _parts(goal: Any, found: Any, where: str) -> Iterator[str]:
    if isinstance(goal, Paragraph):
        yield from _paragraph(goal, found, where)
        return
    for name in (field.name for field in fields(goal) if field.compare):
        wanted, given = getattr(goal, name), getattr(found, name)
        if isinstance(goal, Slide) and name == "shapes" and goal.new:
            wanted, given = ([one for one in side if one.role not in FURNITURE] for side in (wanted, given))
        if name in ("shapes", "members") and isinstance(wanted, list):
            yield from _shapes(wanted, given, where)
        elif name in ("designs", "themes"):
            lost = [one for one in wanted if one not in given]
            yield from (
                f"the {one[0] + ' layout' if name == 'designs' else 'theme'} is not as it should be" for one in lost
            )
        elif name == "box" and isinstance(goal, Shape) and goal.kind == "group":
            continue  # it follows from the members
        else:
            yield from differences(wanted, given, where if name in ("table", "chart") else f"{where} {name}")


def _paragraph(goal: Paragraph, found: Paragraph, where: str) -> Iterator[str]:
    if not matches(goal.text, found.text):
        yield from differences(goal.text, found.text, where)
    elif found.text.strip():
        yield from differences(goal.format, found.format, where)
        seen = set()
        for wanted, given in zip(_inked(goal), _inked(found), strict=True):
            if (id(wanted), id(given)) not in seen:
                seen.add((id(wanted), id(given)))
                yield from differences(wanted, given, where)


def _inked(paragraph: Paragraph) -> list[Any]:
    return [style for letter, style in zip(paragraph.text, paragraph.styles, strict=True) if not letter.isspace()]


def _shapes(goals: list[Shape], found: list[Shape], where: str) -> Iterator[str]:
    """Shapes are paired by likeness, so one that was rebuilt passes. Their order counts where they overlap."""
    if goals == found:
        return
    pairs: dict[int, int] = {}
    free = dict(enumerate(found))
    for alike in (Shape.__eq__, matches, lambda a, b: a.id == b.id, lambda a, b: a.kind == b.kind):
        for index, goal in enumerate(goals):
            if index not in pairs and (other := next((n for n in free if alike(goal, free[n])), None)) is not None:
                pairs[index] = other
                yield from differences(goal, free.pop(other), f"{where} {_name(found[other])}")
    yield from (f"{where.strip()}: {_name(goal)} is missing" for n, goal in enumerate(goals) if n not in pairs)
    yield from (f"{where.strip()}: {_name(extra)} should not be there" for extra in free.values())
    placed = [pairs[index] for index in sorted(pairs) if goals[index].id]  # a new shape may go on any layer
    for below, above in combinations(placed, 2):
        if below > above and found[below].box.overlap(found[above].box):
            yield f"{where.strip()}: {_name(found[above])} should be in front of {_name(found[below])}"


def _name(shape: Shape) -> str:
    words = shape.text[:24] if isinstance(shape.paragraphs, list) else ""
    return f"{shape.role if isinstance(shape.role, str) else shape.kind}{f' {words!r}' if words else ''}"


def _plain(text: str) -> str:
    return text.translate(_TYPOGRAPHY).strip()


def _show(value: Any) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else repr(value)
    return text if len(text) <= 120 else text[:119] + "…"
