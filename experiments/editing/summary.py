"""What the attempts add up to. Only one in which the model had its chance enters a figure."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ...base import stats
from .kinds import family_of

MEASURES = ("tokens", "cost_usd", "turns", "calls", "seconds")


@dataclass(frozen=True)
class Row:
    task: str
    kind: str
    arm: str
    status: str
    """passed, failed or corrupt; or else provider_failure, harness_failure or not_run."""
    instruction: str
    problems: list[str]
    stop: str = ""
    tokens: int = 0
    cost_usd: float | None = None
    turns: int = 0
    calls: int = 0
    seconds: float = 0
    run: str | None = None


def summarise(rows: Sequence[Row]) -> dict[str, Any]:
    def by(key: Callable[[Row], str]) -> dict[str, Any]:
        return {name: _arms([row for row in rows if key(row) == name]) for name in dict.fromkeys(map(key, rows))}

    return {
        "tasks": len({row.task for row in rows}),
        "unfinished": sum(row.run is None for row in rows),
        "arms": _arms(rows),
        "tools_minus_code": _differences(rows),
        "families": by(lambda row: family_of(row.kind)),
        "kinds": by(lambda row: row.kind),
        "rows": [asdict(row) for row in rows],
    }


def _arms(rows: Sequence[Row]) -> dict[str, Any]:
    return {arm: _figures([row for row in rows if row.arm == arm]) for arm in dict.fromkeys(row.arm for row in rows)}


def _figures(rows: Sequence[Row]) -> dict[str, Any]:
    judged, seen = [row for row in rows if row.run], Counter(row.status for row in rows)
    figures = {
        "tasks": len(judged),
        **{status: seen[status] for status in ("passed", "corrupt", "provider_failure", "harness_failure", "not_run")},
        "success": stats.rate(seen["passed"], len(judged))._asdict() if judged else None,
        "corrupt_rate": stats.rate(seen["corrupt"], len(judged))._asdict() if judged else None,
    }
    for name in MEASURES:
        mean = _mean([getattr(row, name) for row in judged])
        figures[name] = mean and mean | {"low": mean["low"] and max(0.0, mean["low"])}
    return figures


def _differences(rows: Sequence[Row]) -> dict[str, Any] | None:
    """Task by task, over those that both arms attempted."""
    code = {row.task: row for row in rows if row.arm == "code" and row.run}
    pairs = [(row, code[row.task]) for row in rows if row.arm == "tools" and row.run and row.task in code]
    if not pairs:
        return None
    found: dict[str, Any] = {"tasks": len(pairs)}
    for name, status in (("success", "passed"), ("corrupt_rate", "corrupt")):
        found[name] = stats.paired_lift([(a.status == status, b.status == status) for a, b in pairs])._asdict()
    for name in MEASURES:
        values = [(getattr(a, name), getattr(b, name)) for a, b in pairs]
        found[name] = _mean([None if None in pair else pair[0] - pair[1] for pair in values])
    return found


def _mean(values: Sequence[Any]) -> dict[str, Any] | None:
    return stats.mean(values)._asdict() if values and None not in values else None
