"""What a matrix's trials add up to. Only a trial in which the agent had its chance enters a rate."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...base import stats
from ...validators.gates import GATES
from .campaign import Job
from .journal import Attempt
from .matrix import NO_SKILL

AXES = ("runtime", "model", "skill")
_ABOUT_THE_SKILL = ("only_metadata_before_selection", "thumbnail_grid_present")


@dataclass(frozen=True)
class Trial:
    job: Job
    attempts: list[Attempt]

    @property
    def judged(self) -> Attempt | None:
        return next((attempt for attempt in self.attempts if attempt.judged), None)

    @property
    def status(self) -> str:
        if self.judged:
            return "passed" if self.judged.passed else "failed"
        return f"{self.attempts[-1].cause}_failure" if self.attempts and self.attempts[-1].was_a_try else "not_run"

    def row(self) -> dict[str, Any]:
        last = self.judged or (self.attempts[-1] if self.attempts else Attempt(self.job.id, 0, stop=""))
        return {
            **self.job.labels,
            "status": self.status,
            "stop": last.stop,
            "standing": last.standing,
            "failed_gates": [name for name, passed in last.gates.items() if not passed],
            "attempts": len(self.attempts),
            "tokens": last.tokens,
            "cost_usd": last.cost,
            "seconds": last.seconds,
            "run": last.path if last.gates else None,
            "message": last.message,
        }


def summarise(trials: Sequence[Trial]) -> dict[str, Any]:
    cells = _grouped(trials, AXES)
    attempts = [attempt for trial in trials for attempt in trial.attempts]
    costs = [attempt.cost for attempt in attempts]
    return {
        "trials": len(trials),
        **_counts(trials),
        "rehearsed": any(attempt.standing == "rehearsal" for attempt in attempts),
        "attempts": len(attempts),
        "stops": dict(Counter(attempt.stop for attempt in attempts)),
        "tokens": sum(attempt.tokens for attempt in attempts),
        "cost_usd": None if None in costs else sum(filter(None, costs)),
        "cells": [dict(zip(AXES, key, strict=True)) | _cell(members) for key, members in cells.items()],
        "lifts": [lift for key in cells if (lift := _lift(key, cells))],
        "rows": [trial.row() for trial in trials],
    }


def _grouped(trials: Sequence[Trial], axes: Sequence[str]) -> dict[tuple[Any, ...], list[Trial]]:
    groups: dict[tuple[Any, ...], list[Trial]] = {}
    for trial in trials:
        groups.setdefault(tuple(trial.job.labels[axis] for axis in axes), []).append(trial)
    return groups


def _counts(trials: Sequence[Trial]) -> dict[str, int]:
    seen = Counter(trial.status for trial in trials)
    return {status: seen[status] for status in ("passed", "failed", "provider_failure", "harness_failure", "not_run")}


def _cell(trials: Sequence[Trial]) -> dict[str, Any]:
    judged = [trial.judged for trial in trials if trial.judged]
    gates = dict.fromkeys(name for attempt in judged for name in attempt.gates)
    costs = [attempt.cost for attempt in judged if attempt.cost is not None]
    return {
        "trials": len(trials),
        **_counts(trials),
        "pass_rate": _rate([attempt.passed for attempt in judged]),
        "gates": {name: _rate([attempt.gates[name] for attempt in judged if name in attempt.gates]) for name in gates},
        "pass_at_k": _pass_at_k(trials),
        "cost_usd": _mean(costs) if len(costs) == len(judged) else None,
        "tokens": _mean([attempt.tokens for attempt in judged]),
        "seconds": _mean([attempt.seconds for attempt in judged]),
    }


def _rate(outcomes: Sequence[bool]) -> Mapping[str, Any] | None:
    return stats.rate(sum(outcomes), len(outcomes))._asdict() if outcomes else None


def _mean(values: Sequence[float]) -> Mapping[str, Any] | None:
    """Of amounts that cannot be negative."""
    if not values:
        return None
    mean = stats.mean(values)
    return mean._replace(low=mean.low and max(0.0, mean.low))._asdict()


def _pass_at_k(trials: Sequence[Trial]) -> dict[str, float]:
    """Paper by paper, then averaged, for each k that every paper has enough trials for."""
    papers = [[t.judged.passed for t in group if t.judged] for group in _grouped(trials, ["paper"]).values()]
    papers = [outcomes for outcomes in papers if outcomes]
    most = min(map(len, papers), default=0)
    return {
        str(k): sum(stats.pass_at_k(sum(outcomes), len(outcomes), k) for outcomes in papers) / len(papers)
        for k in sorted({1, 2, 3, 5, 10, min(most, 10)})
        if 0 < k <= most
    }


def _lift(key: tuple[Any, ...], cells: Mapping[tuple[Any, ...], list[Trial]]) -> dict[str, Any] | None:
    """The same paper and repeat, with the skill and without. What only a skill asks for is left out."""
    baseline = _grouped(cells.get((*key[:-1], NO_SKILL), []), ["paper", "repeat"])
    pairs = [
        (_made_a_sound_deck(ours), _made_a_sound_deck(theirs))
        for pairing, (trial, *_) in _grouped(cells[key], ["paper", "repeat"]).items()
        if pairing in baseline and (ours := trial.judged) and (theirs := baseline[pairing][0].judged)
    ]
    if key[-1] == NO_SKILL or not pairs:
        return None
    return dict(zip(AXES, key, strict=True)) | {"pairs": len(pairs), "lift": stats.paired_lift(pairs)._asdict()}


def _made_a_sound_deck(attempt: Attempt) -> bool:
    shared = (name for name in attempt.gates if name in GATES or name.endswith("_run_succeeded"))
    return all(attempt.gates[name] for name in shared if name not in _ABOUT_THE_SKILL)
