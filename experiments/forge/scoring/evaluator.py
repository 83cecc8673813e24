"""A saved deck in, a score out of 100 and feedback out."""

import statistics
from collections.abc import Callable, Container
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ....base.errors import InputError
from ....documents.deck.deck import Deck
from ....documents.deck.lint import lint_deck
from ..tasks import SlideTask
from ..traits import TRAITS
from .checks import CHECKS, SPOILERS, Case
from .judge import Opinion
from .measure import Reading
from .reference import Reference
from .remarks import RIGHT, Remark, compare
from .rubric import LIKENESS, Dimension, Rubric

Judge = Callable[[Deck, SlideTask], Opinion]
# A slide that lacks one of these has lost it. Any other trait that it lacks does not apply to it.
_EXPECTED = ("title font", "title size", "title colour", "title wording", "title alignment", "top margin", "bold title")
_EXPECTED += ("title band", "title rule", "body font", "body size", "text colour", "accent colour", "highlight colour")
_EXPECTED += ("band colour",)
_KEPT_AFTER_FAULT, _MOST_FAULTS = 0.75, 3


@dataclass(frozen=True)
class Score:
    scores: dict[str, float]
    remarks: tuple[Remark, ...]
    """The costliest first."""
    opinion: Opinion | None = None

    @property
    def total(self) -> float:
        return round(sum(self.scores.values()), 2)

    def as_json(self) -> dict[str, Any]:
        """All that an optimiser or an episode's agent is told."""
        faults = [remark for remark in self.remarks if remark.merit < 1]
        worst = ", ".join(remark.criterion for remark in faults[:3])
        measured = f"To mend first: {worst}." if faults else "All that is measured is as it should be."
        said = self.opinion or Opinion({}, [], [], measured)
        return {
            "scores": self.scores,
            "total": self.total,
            "strengths": [*said.strengths, *(str(remark) for remark in self.remarks if remark.merit == 1)],
            "weaknesses": [*map(str, faults), *said.weaknesses],
            "one_line_verdict": said.one_line_verdict,
        }


@dataclass(frozen=True)
class Evaluator:
    rubric: Rubric
    reference: Reference

    def score(self, path: Path, task: SlideTask, judge: Judge | None = None) -> Score:
        """An executor that left no usable slide scores 0. With no judge, the measurements share all the points."""
        try:
            deck = Deck.open(path)
            case = Case(Reading(deck.slide(1)), task, lint_deck(deck, [1]))
            remarks = self._remarks(case) if case.slide.scene.texts else None
        except InputError:
            return self._nothing("is missing or cannot be opened")
        if remarks is None:
            return self._nothing("has no text on its slide")
        opinion = judge(deck, task) if judge else None
        scores, losses = {}, {}
        for name, dimension in self.rubric.items():
            parts = {key: (weight, remarks[key].merit) for key, weight in dimension.measured.items() if key in remarks}
            if opinion:
                parts[""] = self._judges_weight(dimension), opinion.marks[name] / 10
            worth = dimension.points / (sum(weight for weight, _ in parts.values()) or 1)
            lost = {key: worth * weight * (1 - merit) for key, (weight, merit) in parts.items()}
            scores[name], losses = dimension.points - sum(lost.values()), losses | lost
        for check in self._spoilers(case, losses)[:_MOST_FAULTS]:
            losses[check] += sum(scores.values()) * (1 - _KEPT_AFTER_FAULT)
            scores = {name: score * _KEPT_AFTER_FAULT for name, score in scores.items()}
        scores = {name: round(score, 2) + 0.0 for name, score in scores.items()}
        told = sorted(filter(None, losses), key=lambda key: -losses[key])
        return Score(scores, tuple(remarks[key] for key in told), opinion)

    def unmeasurable(self) -> list[str]:
        """The dimensions that nothing but a judge can score."""
        usable = {*CHECKS, LIKENESS, *self.reference.targets}
        return [name for name, dimension in self.rubric.items() if usable.isdisjoint(dimension.measured)]

    def _spoilers(self, case: Case, scored: Container[str]) -> list[str]:
        """The check behind each fault that keeps the slide from being shown, however well it is styled."""
        serious = [finding.rule for finding in case.findings if finding.severity == "high"]
        return [check for check, rules in SPOILERS.items() if check in scored for rule in serious if rule in rules]

    def _judges_weight(self, dimension: Dimension) -> float:
        """Images give no targets, so there the judge also takes the weight of the traits."""
        traits = sum(weight for key, weight in dimension.measured.items() if key not in CHECKS)
        return dimension.judged + (0 if self.reference.targets else traits)

    def _remarks(self, case: Case) -> dict[str, Remark]:
        look, targets = case.slide.look(), self.reference.targets
        remarks = {
            name: compare(name, look[name], targets[name]) if name in look else Remark(name, 0, "is not to be seen")
            for name in TRAITS
            if name in targets and (name in look or name in _EXPECTED)
        }
        scored = {key for dimension in self.rubric.values() for key in dimension.measured}
        if merits := sorted(remark.merit for name, remark in remarks.items() if name in scored):
            merit = statistics.fmean(merits[: len(merits) // 3 + 1])  # the eye is caught by the worst
            remarks[LIKENESS] = Remark(LIKENESS, merit, RIGHT if merit == 1 else "to the reference falls short")
        return remarks | {name: Remark(name, *outcome) for name, check in CHECKS.items() if (outcome := check(case))}

    def _nothing(self, why: str) -> Score:
        return Score(dict.fromkeys(self.rubric, 0.0), (Remark("deck", 0, why),))
