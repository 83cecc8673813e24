"""What any good slide does, whatever its style. A check that does not apply to a task gives None."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ....documents.deck.charts import read_chart
from ....documents.deck.lint import Finding
from ..tasks import SlideTask
from .measure import Reading

Outcome = tuple[float, str] | None
SPOILERS = {
    "fit": ("off_slide", "text_overflow", "overlap", "unchecked"),
    "contrast": ("low_contrast",),
    "legibility": ("tiny_text", "blurry_picture", "stretched_picture"),
}
"""The lint rules of each check that a slide must pass to be shown at all."""


class Case(NamedTuple):
    slide: Reading
    task: SlideTask
    findings: list[Finding]


def _free_of(rules: tuple[str, ...], praise: str, case: Case) -> Outcome:
    found = [finding for finding in case.findings if finding.rule in rules]
    merit = max(0, 1 - sum({"high": 0.6, "medium": 0.35, "low": 0.1}[finding.severity] for finding in found))
    return merit, f"has a fault: {found[0].message.rstrip('.')}" if found else praise


def _title_length(case: Case) -> Outcome:
    if not case.slide.title:
        return 0, "cannot be measured: the slide has no title"
    lines = len(case.slide.title.layout.lines)
    return (1, "is within two lines") if lines <= 2 else (0.3, f"is {lines} lines, where two are enough")


def _title_subject(case: Case) -> Outcome:
    task, said = case.task, _words(case.slide.title.frame.text if case.slide.title else "")
    shared = said & _words(f"{task.brief} {task.topic} {task.message}")
    return (1, "is the task's") if shared and len(shared) >= len(said) / 4 else (0, "is not the task's")


def _data(case: Case) -> Outcome:
    if not (wanted := _numbers(" | ".join(str(cell) for row in case.task.rows for cell in row))):
        return None
    slide = case.slide.slide
    shown = [text.frame.text for text in case.slide.scene.texts]
    for item, _ in case.slide.charts:
        chart = read_chart(slide.deck.package, item.shape.part or "", slide.design.theme)
        shown += map(str, chart.get("categories", ()))
        shown += (str(value) for one in chart.get("series", ()) for value in (one["name"], *one.get("values", ())))
    lost = wanted - _numbers(" | ".join(shown))
    comment = f"lacks {len(lost)} of the task's {len(wanted)} numbers" if lost else "is complete"
    return 1 - len(lost) / len(wanted), comment


def _exhibit(case: Case) -> Outcome:
    if not case.task.exhibit:
        return None
    items = case.slide.scene.items
    drawn = any(item.is_block for item in items) or sum(item.is_framed for item in items) > len(case.task.rows) > 1
    return (1, "is drawn") if drawn or len(case.task.rows) == 1 else (0, f"should be a {case.task.exhibit}, not text")


def _slide_count(case: Case) -> Outcome:
    count = len(case.slide.slide.deck.slides)
    return (1, "is one") if count == 1 else (0, f"is {count}, where the task asks for one")


def _words(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[\u3040-\u9fff]|\w{3,}", text.casefold())}


def _numbers(text: str) -> set[float]:
    return {float(number) for number in re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", text))}


CHECKS: dict[str, Callable[[Case], Outcome]] = {
    "fit": partial(_free_of, SPOILERS["fit"], "is clean: nothing overflows"),
    "contrast": partial(_free_of, SPOILERS["contrast"], "is enough to read by"),
    "legibility": partial(_free_of, SPOILERS["legibility"], "is good"),
    "use of space": partial(_free_of, ("crowded", "mostly_empty", "empty_placeholder"), "is balanced"),
    "title length": _title_length,
    "title subject": _title_subject,
    "data": _data,
    "exhibit": _exhibit,
    "slide count": _slide_count,
}
