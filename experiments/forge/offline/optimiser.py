"""Edit the rules from the sentences of the feedback. It is given nothing else: no deck, no reference, no evaluator."""

import random
import re
import statistics
from collections import defaultdict
from collections.abc import Sequence

from ..proposing import Briefing
from ..style_files import RULES_FILE, StyleFiles
from ..traits import (
    COLOUR_AXES,
    DEGREES,
    LENGTH_AXIS,
    TRAITS,
    Look,
    Value,
    apart,
    axes,
    colour_at,
    font_kind,
    font_width,
)
from .rules import UNSTATED, read_rules, read_value, write_rules

_SENTENCE = re.compile(rf"The ({'|'.join(TRAITS)})(?: \((.*?)\))? ((?:is|should) .*)\.")
_MISS = re.compile(rf"({'|'.join(DEGREES)}) too (\w+)")
_FONTS = ("Arial", "Calibri", "Segoe UI", "Georgia", "Times New Roman", "Cambria", "Courier New")
_STRIDE = 1.6  # a word stands for a range of misses, so step into the middle of it


def revise_rules(briefing: Briefing) -> StyleFiles:
    """Answer each complaint that most of the slides share. After a rejection, step shorter and change less."""
    look, setbacks = UNSTATED | read_rules(briefing.files[RULES_FILE]), len(briefing.rejected)
    changes: Look = {}
    for name, complaints in _complaints(briefing).items():
        seen, comment = statistics.mode(complaints)
        if (value := _mended(name, look[name], seen, comment, setbacks)) != look[name]:
            changes[name] = value
    if setbacks:
        changes = dict(random.Random(setbacks).sample(sorted(changes.items()), (len(changes) + 1) // 2))
    if not changes:
        return briefing.files
    return briefing.files | {RULES_FILE: write_rules(briefing.files[RULES_FILE], changes)}


def _complaints(briefing: Briefing) -> dict[str, list[tuple[str, str]]]:
    found = defaultdict(list)
    for sentence in (sentence for feedback in briefing.feedback for sentence in feedback["weaknesses"]):
        if match := _SENTENCE.fullmatch(sentence):
            found[match[1]].append((match[2] or "", match[3]))
    praise = [sentence for feedback in briefing.feedback for sentence in feedback["strengths"]]
    return {
        name: complaints
        for name, complaints in found.items()
        if len(complaints) > sum(sentence.startswith(f"The {name} ") for sentence in praise)
    }


def _mended(name: str, value: Value, seen: str, comment: str, setbacks: int) -> Value:
    trait = TRAITS[name]
    stride = trait.grain * _STRIDE * 0.7**setbacks
    match trait.kind:
        case "colour" if not seen:  # it has merged with the background or with another colour
            light, warm, purple = axes(str(value))
            return colour_at(light + (0.25 if light < 0.5 else -0.25), warm, purple)
        case "colour":
            moved = (
                at + stride * _pull(comment, sides) for at, sides in zip(axes(str(value)), COLOUR_AXES, strict=True)
            )
            colour = colour_at(*moved)
            return next((pure for pure in ("#FFFFFF", "#000000") if apart(colour, pure) < 0.02), colour)
        case "length":
            step = stride * _pull(comment, LENGTH_AXIS)
            if step > 0 and float(read_value(name, seen) or value) < float(value) - 1:
                return value  # the executor already shrinks it to fit
            return min(max(round(float(value) + step), trait.span[0]), trait.span[1])
        case "font":
            return _other_font(str(value), comment)
        case "choice":
            others = trait.options[trait.options.index(str(value)) + 1 :] + trait.options
            return others[setbacks % (len(trait.options) - 1)]
        case "switch":
            return {"is missing": True, "is unwanted": False}.get(comment, value)


def _pull(comment: str, sides: Sequence[str]) -> float:
    """How many grains a comment asks for along one axis."""
    return sum(DEGREES[word] * (1 - 2 * sides.index(side)) for word, side in _MISS.findall(comment) if side in sides)


def _other_font(family: str, comment: str) -> str:
    if comment.startswith("should be "):
        return next((font for font in _FONTS if comment == f"should be {font_kind(font)}"), family)
    way = {"is too narrow": 1, "is too wide": -1}.get(comment, 0)
    gaps = {font: way * (font_width(font) - font_width(family)) for font in _FONTS}
    ahead = [font for font in _FONTS if gaps[font] > 0 and font_kind(font) == font_kind(family)]
    return min(ahead, key=gaps.__getitem__, default=family)
