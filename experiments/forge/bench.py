"""Try style files on tasks. Each run, judgement and proposal is kept on disk, so none is paid for twice."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean

import msgspec

from ...base.errors import InputError, SlideproofError
from ...base.files import write_json
from ...documents.deck.deck import Deck
from ...harness.models import Client, Endpoint, Usage
from ...harness.models.meter import Meter
from ...harness.trials import Attempt, Campaign, Job
from ...validators.record import read_struct, write_struct
from .offline.optimiser import revise_rules
from .proposing import Briefing, ask_optimiser
from .scoring import Opinion, Score, ask_judge
from .style_files import StyleFiles, fingerprint, write_skill
from .tasks import SlideTask
from .workshop import Workshop


@dataclass(frozen=True)
class Result:
    task: SlideTask
    attempt: Attempt
    score: Score


class Bench:
    def __init__(self, workshop: Workshop, campaign: Campaign) -> None:
        self.workshop, self.folder, self._campaign = workshop, campaign.folder, campaign
        self.budget = campaign.schedule.budget
        self._results: dict[str, Result] = {}
        self._skills: dict[str, Path] = {}
        self._consulted = sum((read_struct(path, Usage) for path in self.folder.glob("spending/*.json")), Usage())

    def results(self, files: StyleFiles, tasks: Sequence[SlideTask], repeats: range = range(1)) -> list[list[Result]]:
        """For each task, a result for each repeat."""
        name = fingerprint(files)
        if name not in self._skills:
            self._skills[name] = write_skill(self.workshop.skill, files, self.folder / "skills" / name)
        ids = [[f"{name}-{task.id}-{repeat + 1}" for repeat in repeats] for task in tasks]
        due = {job: task for task, row in zip(tasks, ids, strict=True) for job in row if job not in self._results}
        self._campaign.schedule = replace(self._campaign.schedule, budget=self.budget.less(self._consulted))
        made = self._campaign.run([Job(job, self.workshop.attempt(self._skills[name], due[job])) for job in due])
        for job, attempt in made.items():
            if not attempt or not attempt.judged:
                raise _failure(self._campaign.stopped or attempt)
            judge = partial(self._judge, job) if self.workshop.judge else None
            score = self.workshop.evaluator.score(self.deck(attempt), due[job], judge)
            self._results[job] = Result(due[job], attempt, score)
        return [[self._results[job] for job in row] for row in ids]

    def deck(self, attempt: Attempt) -> Path:
        return self._campaign.workspace(attempt) / self.workshop.deck

    def propose(self, round: int, briefing: Callable[[], Briefing]) -> StyleFiles:
        if not self.has_proposal(round):
            told = briefing()
            if endpoint := self.workshop.optimiser:
                with self._client(endpoint) as client:
                    files = ask_optimiser(client, told)
            else:
                files = revise_rules(told)
            write_json(self._proposal(round), {"briefing": msgspec.to_builtins(told), "files": files})
        return read_struct(self._proposal(round), _Proposal).files

    def has_proposal(self, round: int) -> bool:
        return self._proposal(round).is_file()

    @property
    def spent(self) -> Usage:
        return self._consulted + self._executed

    def affords(self, attempts: int) -> bool:
        """Whether the budget is likely to cover that many more attempts, at the price of those so far."""
        spent, share = self.spent, 1.25 * attempts / max(1, len(self._campaign.journal.all()))
        pairs = ((spent.cost or 0, self.budget.max_cost), (spent.tokens, self.budget.max_tokens))
        return all(limit is None or used * (1 + share) <= limit for used, limit in pairs)

    @property
    def _executed(self) -> Usage:
        return sum((Usage(a.tokens, cost=a.cost) for a in self._campaign.journal.all()), Usage())

    def _proposal(self, round: int) -> Path:
        return self.folder / f"proposals/{round}.json"

    def _judge(self, job: str, deck: Deck, task: SlideTask) -> Opinion:
        path, evaluator = self.folder / f"opinions/{job}.json", self.workshop.evaluator
        if not path.is_file() and self.workshop.judge:
            with self._client(self.workshop.judge) as client:
                opinion = ask_judge(client, evaluator.rubric, evaluator.reference, deck, task)
            write_struct(path, opinion)
        return read_struct(path, Opinion)

    @contextmanager
    def _client(self, endpoint: Endpoint) -> Iterator[Client]:
        """One that stops at the campaign's budget. What it spends is recorded, whether or not it gets an answer."""
        meter = Meter(self.budget)
        meter.usage = before = self.spent
        try:
            with Client(endpoint, meter=meter) as client:
                yield client
        finally:
            if meter.usage.requests > before.requests:
                used = _since(before, meter.usage)
                write_json(self.folder / f"spending/{os.urandom(6).hex()}.json", msgspec.to_builtins(used))
                self._consulted += used


class _Proposal(msgspec.Struct):
    files: StyleFiles


def totals(results: list[list[Result]]) -> list[float]:
    """Each task's score, over its repeats."""
    return [fmean(result.score.total for result in row) for row in results]


def _since(before: Usage, after: Usage) -> Usage:
    cost = None if after.cost is None else after.cost - (before.cost or 0)
    return Usage(after.input_tokens - before.input_tokens, after.output_tokens - before.output_tokens, cost=cost)


def _failure(attempt: Attempt | None) -> SlideproofError:
    """The provider's failure, or ours, is never a score."""
    assert attempt
    if attempt.stop == "refused":
        return InputError(attempt.message)
    return SlideproofError(f"the attempt {attempt.job} has no score ({attempt.stop}): {attempt.message}")
