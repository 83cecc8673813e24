"""Compare a trait with its target. A remark says which way the slide is off and roughly how far, never the target."""

import math
from typing import NamedTuple

from ..traits import COLOUR_AXES, DEGREES, LENGTH_AXIS, TRAITS, Value, axes, font_kind, font_width

RIGHT = "matches the reference"
_WORTHLESS = 45  # grains off


class Remark(NamedTuple):
    criterion: str
    merit: float
    """From 0 to 1."""
    comment: str
    seen: str = ""
    """The slide's own value."""

    def __str__(self) -> str:
        return f"The {self.criterion}{f' ({self.seen})' if self.seen else ''} {self.comment}."


def compare(name: str, value: Value, target: Value) -> Remark:
    trait = TRAITS[name]
    match trait.kind:
        case "colour":
            misses = [(a - b) / trait.grain for a, b in zip(axes(str(value)), axes(str(target)), strict=True)]
            return _graded(name, str(value), list(zip(misses, COLOUR_AXES, strict=True)))
        case "length":
            return _graded(name, f"{value:g} pt", [((float(value) - float(target)) / trait.grain, LENGTH_AXIS)])
        case "font":
            return Remark(name, *_font(str(value), str(target)), str(value))
        case "choice":
            return Remark(name, value == target, RIGHT if value == target else "is not the reference's", str(value))
        case "switch":
            return Remark(name, value == target, RIGHT if value == target else "is unwanted" if value else "is missing")


def _graded(name: str, seen: str, misses: list[tuple[float, tuple[str, str]]]) -> Remark:
    faults = [
        f"{next(word for word, least in reversed(DEGREES.items()) if abs(miss) >= least)} too {sides[miss > 0]}"
        for miss, sides in misses
        if abs(miss) > 1
    ]
    if not faults:
        return Remark(name, 1, RIGHT, seen)
    distance = math.hypot(*(miss for miss, _ in misses))
    return Remark(name, math.exp(-4 * (distance / _WORTHLESS) ** 0.8), f"is {' and '.join(faults)}", seen)


def _font(family: str, target: str) -> tuple[float, str]:
    if family.casefold() == target.casefold():
        return 1, RIGHT
    if font_kind(family) != font_kind(target):
        return 0, f"should be {font_kind(target)}"
    excess = font_width(family) / font_width(target) - 1
    comment = (
        "is close, but is another typeface" if abs(excess) < 0.005 else f"is too {'wide' if excess > 0 else 'narrow'}"
    )
    return max(0.4, 0.75 - 2 * abs(excess)), comment
