"""Text for a slot: its runs, how tall it is, and the largest size at which it fits."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..deck.measure import LINE_HEIGHT, Font, Line, wrap_spans
from .formula import typeset
from .layouts import Layout, Slot
from .theme import SMALLEST

Spec = dict[str, Any]
"""A shape, paragraph or run, as the deck's edit operations take it."""
SLACK = 0.975
"""The share of a box's width that text may use: office suites differ a little."""
_MARKUP = re.compile(r"\*\*(.+?)\*\*|\$(?=\S)([^$]*[\\^_][^$]*)(?<=\S)\$")
_SCRIPTED = re.compile(r"(?<![\w./])[^\W\d_][_^][^\W_]+(?![\w/]|\.\w)")
_MEASURE = re.compile(
    r"((?<![\w.,–-])\d+(?:[.,]\d+)*(?:[–-]\d+(?:\.\d+)?)?\s?(?:%|×(?!\s?\d)|(?:times|percent)\b)(?! CI))"
)
_ANCHORS = {"t": "top", "ctr": "middle", "b": "bottom"}


def runs(text: str, stress_numbers: bool = False) -> list[Spec]:
    """`**stars**` are bold and `$d_k$` is maths. Where the writer stressed nothing, measurements can be."""
    if stress_numbers and "**" not in text and "$" not in text:
        text = _MEASURE.sub(r"**\1**", text)
    if "$" not in text and "**" not in text:
        text = _SCRIPTED.sub(r"$\g<0>$", text)
    found: list[Spec] = []
    for index, part in enumerate(_MARKUP.split(text)):
        if part:
            found += maths(part) if index % 3 == 2 else [{"text": part, "bold": True} if index % 3 else {"text": part}]
    return found


def maths(formula: str) -> list[Spec]:
    return [{"text": text} | ({"baseline": 30 if up > 0 else -25} if up else {}) for text, up in typeset(formula)]


def plain(text: str) -> str:
    return "".join(run["text"] for run in runs(text))


def lines(text: str, slot: Slot) -> list[Line]:
    width = (slot.box.width - 2 * slot.inset - slot.indent) * SLACK
    return _wrapped(text, Font(slot.font, slot.size, slot.bold), width, slot.capitals, bool(slot.stress))


@lru_cache(maxsize=512)
def _wrapped(text: str, font: Font, width: float, capitals: bool, stress_numbers: bool) -> list[Line]:
    spans = [
        (run["text"].upper() if capitals else run["text"], replace(font, bold=True) if "bold" in run else font)
        for run in runs(text, stress_numbers)
    ]
    return wrap_spans(spans, width)


def height(paragraphs: Sequence[str], slot: Slot) -> float:
    """With the least space between paragraphs."""
    count = sum(len(lines(text, slot)) for text in paragraphs)
    return count * slot.size * LINE_HEIGHT * slot.leading + (len(paragraphs) - 1) * _gap(slot) + 2 * slot.inset


def fit(paragraphs: Sequence[str], slot: Slot, smallest: float = SMALLEST) -> Slot | None:
    """The slot at the largest size, up to its own, that holds the paragraphs."""
    sizes = (replace(slot, size=size) for size in range(int(slot.size), int(min(smallest, slot.size)) - 1, -1))
    return next((sized for sized in sizes if height(paragraphs, sized) <= slot.box.height), None)


def text_shape(paragraphs: Sequence[str], slot: Slot, layout: Layout) -> Spec:
    """The paragraphs in a slot, spread out where it has height to spare."""
    spare = (slot.box.height - height(paragraphs, slot)) / (len(paragraphs) + 1)
    gap = _gap(slot) + int(max(0, min(spare, (0.7 if layout.inherits else 1.3) * slot.size)))
    written = []
    for index, text in enumerate(paragraphs):
        tint = {"color": slot.stress} if slot.stress else {}
        parts = [run | tint if "bold" in run else run for run in runs(text, bool(slot.stress))]
        written.append({"runs": parts} | ({"space_before": gap if index else 0} if slot.marker else {}))
    listed = len(written) > 1 and slot.role == "body"
    marker = {"bullet": listed} if slot.marker and not (listed and slot.name and slot.marked) else {}
    return shape(slot, layout) | {"text": written} | marker


def shape(slot: Slot, layout: Layout) -> Spec:
    """Whatever `slot` shares with the layout's own is left to be inherited."""
    if not slot.name:
        style = {"size": slot.size, "color": slot.colour, "bold": slot.bold, "anchor": _ANCHORS[slot.anchor]}
        frame = {"box": list(slot.box), "insets": [slot.inset] * 4, "autofit": "none", "wrap": True}
        style["align"] = "center" if slot.centred else "left"
        return {"type": "text", "name": slot.role.title(), **frame, **style}
    changes = {"box": list(slot.box), "size": slot.size, "anchor": _ANCHORS[slot.anchor]}
    if not layout.inherits:
        return {"id": slot.name, "line_spacing": slot.leading, "space_after": 0, "autofit": "none", **changes}
    usual = next(other for other in layout.slots if other.name == slot.name)
    return {"id": slot.name} | {
        key: value for key, value in changes.items() if getattr(slot, key) != getattr(usual, key)
    }


def _gap(slot: Slot) -> int:
    return round(slot.size * 0.4)
