"""Faults from where the browser really put a slide's text and pictures. Lengths are pixels of Slidev's canvas."""

from collections.abc import Iterator
from itertools import combinations
from typing import Literal

from msgspec import Struct

from ..deck.lint.finding import Finding, Severity

Box = tuple[float, float, float, float]
_SLIDE_POINTS = 960  # a font's size is given as on a PowerPoint slide of this width
_SLACK = 2.0
_LEADING = 0.15  # the share of a font's size, above and below, in which a line has next to no ink
_SMALL_POINTS, _UNREADABLE_POINTS = 11, 8
_SIDES = ("left", "top", "right", "bottom")


class Item(Struct):
    kind: Literal["text", "picture"]
    name: str
    """A block's words, or a picture's address."""
    box: Box
    window: Box
    """The area outside which a container hides it."""
    lines: list[Box] = []
    size: float = 0
    missing: bool = False
    stretch: float = 1

    @property
    def label(self) -> str:
        return f'{self.kind} "{self.name if len(self.name) <= 60 else self.name[:59] + "…"}"'

    @property
    def ink(self) -> list[Box]:
        gap = self.size * _LEADING
        return [(x0, y0 + gap, x1, y1 - gap) for x0, y0, x1, y1 in self.lines] or [self.box]


class Measured(Struct):
    errors: list[str]
    unknown: list[str] = []
    """Tags that are neither HTML nor a component."""
    items: list[Item] = []


def slide_findings(slide: int, measured: Measured, canvas: tuple[float, float]) -> list[Finding]:
    findings = [
        Finding(slide, "render_error", "high", f"the slide does not render: {error[:300]}", None, "Mend its markup.")
        for error in measured.errors[:1]
    ]
    for tag in measured.unknown:
        advice = "Put it in backticks if it is text, or correct its name."
        findings.append(Finding(slide, "unknown_component", "medium", f"<{tag}> is not drawn", f"<{tag}>", advice))
    faults = [*_out_of_sight(measured.items, canvas), *_tiny(measured.items, canvas), *_overlaps(measured.items)]
    for item, rule, severity, problem, advice in [*faults, *_picture_faults(measured.items)]:
        findings.append(Finding(slide, rule, severity, f"{item.label} {problem}", item.label, advice))
    return findings


_Fault = tuple[Item, str, Severity, str, str]


def _out_of_sight(items: list[Item], canvas: tuple[float, float]) -> Iterator[_Fault]:
    """The worst case of each kind: a list that runs off the slide is one fault, not one for each bullet."""
    cases: dict[tuple[str, str, str], list[tuple[float, Item]]] = {}
    for item in items:
        seen = [box for box in (_common(ink, item.window) for ink in item.ink) if _area(box)]
        beyond, hidden = _excess(seen, (0, 0, *canvas)), _excess(item.ink, item.window)
        if beyond[0] > _SLACK:
            cases.setdefault((item.kind, "the slide", beyond[1]), []).append((beyond[0], item))
        elif hidden[0] > _SLACK and not _is_backdrop(item, canvas):
            cases.setdefault((item.kind, "its container", hidden[1]), []).append((hidden[0], item))
    for (kind, holder, side), found in cases.items():
        excess, item = max(found, key=lambda case: case[0])
        others = f", with {len(found) - 1} more" if len(found) > 1 else ""
        problem = f"runs {excess:.0f} px past the {side} edge of {holder}{others}"
        if kind == "picture" and _is_backdrop(item, canvas):
            continue
        if kind == "picture":
            severity = "high" if holder == "the slide" else "low"
            yield item, "off_slide", severity, problem, f"Make the picture at least {excess:.0f} px smaller."
        else:
            shrink = "Make the picture smaller, or cut text" if any(i.kind == "picture" for i in items) else "Cut text"
            yield item, "text_overflow", "high", problem, f"{shrink}, to gain at least {excess:.0f} px."


def _tiny(items: list[Item], canvas: tuple[float, float]) -> Iterator[_Fault]:
    if smallest := min((item for item in items if item.kind == "text"), key=lambda item: item.size, default=None):
        points = smallest.size * _SLIDE_POINTS / canvas[0]
        if points < _SMALL_POINTS:
            severity = "high" if points < _UNREADABLE_POINTS else "medium"
            yield smallest, "tiny_text", severity, f"is set at {points:.1f} pt", "Use a larger font and fewer words."


def _overlaps(items: list[Item]) -> Iterator[_Fault]:
    """Text on text. Text on a picture may be meant, so that is left to judgement."""
    for first, second in combinations([item for item in items if item.kind == "text"], 2):
        if _area(_common(first.box, second.box)):
            window = _common(first.window, second.window)
            shared = (_common(_common(a, b), window) for a in first.ink for b in second.ink)
            if any(min(x1 - x0, y1 - y0) > min(first.size, second.size) / 3 for x0, y0, x1, y1 in shared):
                yield first, "overlap", "high", f"collides with {second.label}", "Move one of them."
                return


def _picture_faults(items: list[Item]) -> Iterator[_Fault]:
    for item in items:
        if item.missing and item.name.startswith(("http:", "https:", "//")):
            yield item, "missing_picture", "low", "is remote, so it was not drawn or measured", "Copy it to public/."
        elif item.missing:
            yield item, "missing_picture", "high", "cannot be loaded", "Correct its path."
        elif (ratio := max(item.stretch, 1 / item.stretch)) > 1.1:
            problem = f"is stretched by {ratio - 1:.0%}"
            yield item, "stretched_picture", "medium", problem, "Set only its height, or add object-fit: contain."


def _is_backdrop(item: Item, canvas: tuple[float, float]) -> bool:
    """A picture that covers the whole slide is meant to bleed."""
    return item.kind == "picture" and _excess([(0, 0, *canvas)], item.box)[0] <= _SLACK


def _excess(boxes: list[Box], frame: Box) -> tuple[float, str]:
    """How far the boxes reach out of the frame, and on which side."""
    reach = [((box[n] - frame[n]) * (1 if n > 1 else -1), side) for box in boxes for n, side in enumerate(_SIDES)]
    return max(reach, default=(0, ""))


def _common(a: Box, b: Box) -> Box:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def _area(box: Box) -> float:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])
