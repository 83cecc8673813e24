"""The search. GEPA picks the parent and the training tasks; the budget and the bar for keeping an edit are ours."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from ...base import stats
from .bench import Bench, Result, totals
from .proposing import Briefing, shuffle_feedback
from .style_files import StyleFiles, diff
from .tasks import SlideTask

BATCH, PATIENCE = 6, 3


@dataclass(frozen=True)
class Search:
    rounds: int = 12
    """The most edits to try."""
    repeats: int = 1
    """Attempts at each validation and test task."""
    seed: int = 0
    shuffle_feedback: bool = False
    """The control. Offline only."""


@dataclass
class Version:
    number: int
    files: StyleFiles
    parent: "Version | None" = None
    kept: bool = False
    reason: str = ""
    train: list[list[Result]] = field(default_factory=list)
    validation: list[list[Result]] = field(default_factory=list)

    @property
    def diff(self) -> str:
        return diff(self.parent.files, self.files) if self.parent else ""

    @property
    def score(self) -> float:
        return fmean(totals(self.validation))


class Searcher:
    """GEPA's adapter, acceptance criterion, stopper and logger. It is never given the test tasks.

    It is deterministic but for the bench, which remembers: so to resume is to search again from the start.
    """

    def __init__(self, bench: Bench, search: Search, say: Callable[[str], None]) -> None:
        self._bench, self._search, self._say = bench, search, say
        self._train, self._validation = bench.workshop.tasks["train"], bench.workshop.tasks["validation"]
        self.versions = [Version(0, bench.workshop.baseline, kept=True, reason="the baseline")]
        self.noise, self.ending = 0.0, ""
        self._error: Exception | None = None

    @property
    def best(self) -> Version:
        return max((version for version in self.versions if version.kept), key=lambda version: version.score)

    def run(self, reserve: int) -> None:
        """`reserve` is the number of attempts that the budget must still cover afterwards."""
        from gepa.api import optimize

        self._reserve, self._batch = reserve, min(BATCH, len(self._train))
        self._measure_baseline()
        ours: Any = self
        optimize(
            self.versions[0].files,
            self._train,
            self._validation,
            adapter=ours,
            acceptance_criterion=ours,
            logger=ours,
            stop_callbacks=[lambda gepa_state: bool(self._error or self._is_over())],
            module_selector="all",
            reflection_minibatch_size=self._batch,
            skip_perfect_score=False,
            seed=self._search.seed,
        )
        if self._error:
            raise self._error

    def evaluate(self, batch: list[SlideTask], candidate: StyleFiles, capture_traces: bool = False) -> Any:
        from gepa.core.adapter import EvaluationBatch

        repeats = self._search.repeats if batch[0] in self._validation else 1
        results = self._bench.results(candidate, batch, range(repeats))
        return EvaluationBatch(results, totals(results), results if capture_traces else None)

    def make_reflective_dataset(self, candidate: StyleFiles, batch: Any, names: list[str]) -> dict[str, Any]:
        return {name: [{"result": row[0]} for row in batch.outputs] for name in names}

    def propose_new_texts(self, candidate: StyleFiles, dataset: Mapping[str, Any], names: list[str]) -> StyleFiles:
        parent = next(version for version in self.versions if version.kept and version.files == candidate)
        results = [entry["result"] for entry in dataset[names[0]]]
        parent.train = parent.train or [[result] for result in results]
        try:
            files = self._bench.propose(len(self.versions), lambda: self._briefing(parent, results))
        except Exception as error:  # GEPA would log it and ask again
            self._error = error
            return candidate
        self._say(f"Trying version {len(self.versions)}, an edit of version {parent.number}.")
        self.versions.append(Version(len(self.versions), files, parent))
        return files

    def should_accept(self, proposal: Any, state: Any) -> bool:
        if self._error:
            return False
        version = self.versions[-1]
        version.train = proposal.eval_after.outputs
        version.kept, version.reason = self._decide(version, fmean(proposal.subsample_scores_before))
        self._say(f"Version {version.number} is {'kept' if version.kept else 'dropped'}: {version.reason}.")
        return version.kept

    def log(self, message: str) -> None:
        """GEPA's own commentary is not needed."""

    def _measure_baseline(self) -> None:
        """The noise is the largest gain that trying the same skill again could show, at 95% confidence."""
        baseline, repeats = self.versions[0], self._search.repeats
        self._say(f"Trying the baseline twice on the {len(self._validation)} validation tasks.")
        twice = self._bench.results(baseline.files, self._validation, range(2 * repeats))
        baseline.validation, again = [row[:repeats] for row in twice], [row[repeats:] for row in twice]
        gain = stats.mean([b - a for a, b in zip(totals(baseline.validation), totals(again), strict=True)])
        self.noise = max(abs(gain.low or 0), abs(gain.high or 0))
        self._say(f"The baseline scores {baseline.score:.1f} on validation, and the noise is {self.noise:.1f}.")

    def _briefing(self, parent: Version, results: Sequence[Result]) -> Briefing:
        scores = [result.score for result in results]
        if self._search.shuffle_feedback:
            scores = shuffle_feedback(scores, f"{self._search.seed}/{len(self.versions)}")
        feedback = [{"brief": r.task.brief, **score.as_json()} for r, score in zip(results, scores, strict=True)]
        return Briefing(parent.files, feedback, [v.diff for v in self.versions if v.parent is parent and not v.kept])

    def _decide(self, version: Version, train_before: float) -> tuple[bool, str]:
        assert version.parent
        if version.files == version.parent.files:
            return False, "the optimiser changed nothing"
        if (change := fmean(totals(version.train)) - train_before) <= 0:
            return False, f"{change:+.1f} on the training tasks"
        version.validation = self._bench.results(version.files, self._validation, range(self._search.repeats))
        gain = version.score - self.best.score
        kept = gain > self.noise + 1e-9
        return kept, f"{version.score:.1f} on validation, a change of {gain:+.1f} against noise of {self.noise:.1f}"

    def _is_over(self) -> str:
        round, attempts = len(self.versions), 2 * self._batch + len(self._validation) * self._search.repeats
        if 100 - self.best.score <= self.noise:
            self.ending = "no gain above the noise is left to make"
        elif not any(version.kept for version in self.versions[-PATIENCE:]):
            self.ending = f"{PATIENCE} edits in a row were dropped"
        elif round > self._search.rounds:
            self.ending = "the rounds are used up"
        elif not self._bench.has_proposal(round) and not self._bench.affords(attempts + self._reserve):
            self.ending = "the rest of the budget is needed for the test"
        return self.ending
