"""How one solver or agent did."""

import statistics
from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from ...base.stats import rate
from .checks import Outcome
from .suite import EditTask


@dataclass(frozen=True)
class Score:
    task: str
    kind: str
    passed: bool
    corrupt: bool
    problems: tuple[str, ...]
    calls: int | None = None

    @classmethod
    def of(cls, task: EditTask, outcome: Outcome, calls: int | None = None) -> "Score":
        return cls(task.id, task.kind, outcome.passed, outcome.corrupt, outcome.problems, calls)


@dataclass(frozen=True)
class Scores:
    results: list[Score]

    @property
    def passed(self) -> int:
        return sum(score.passed for score in self.results)

    def as_json(self) -> dict[str, Any]:
        tasks, passed = (Counter(one.kind for one in self.results if one.passed or every) for every in (True, False))
        calls = [score.calls for score in self.results if score.calls is not None]
        return {
            "tasks": len(self.results),
            "passed": self.passed,
            "corrupt": sum(score.corrupt for score in self.results),
            "success": rate(self.passed, len(self.results))._asdict(),
            **({"median_calls": statistics.median(calls), "most_calls": max(calls)} if calls else {}),
            "kinds": {kind: {"tasks": count, "passed": passed[kind]} for kind, count in tasks.items()},
            "results": [asdict(score) for score in self.results],
        }
