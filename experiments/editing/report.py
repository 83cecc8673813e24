"""A summary as tables, and as a page."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...base.page import write_page
from ...base.plots import xy_plot
from ...base.stats import Estimate

Table = tuple[list[str], list[list[str]]]
_FIGURES = {
    "success": ("success", ".0%"),
    "corrupt_rate": ("corrupt files", ".0%"),
    "tokens": ("tokens", ",.0f"),
    "cost_usd": ("USD", ".4f"),
    "turns": ("turns", ".1f"),
    "seconds": ("seconds", ".1f"),
}


def overview(summary: Mapping[str, Any]) -> Table:
    """A column for each arm. Tokens, cost, turns and time are means for a task."""
    arms, difference = summary["arms"], summary["tools_minus_code"]
    rows = [["passed", *(f"{arm['passed']} of {arm['tasks']}" for arm in arms.values()), *[""] * bool(difference)]]
    for key, (label, spec) in _FIGURES.items():
        rows.append([label, *(_shown(arm[key], spec) for arm in arms.values())])
        rows[-1] += [_shown(difference[key], f"+{spec}")] if difference else []
    return ["with 95% intervals", *arms, *["tools minus code"] * bool(difference)], rows


def write_report(path: Path, summary: Mapping[str, Any]) -> None:
    arms = {name: arm for name, arm in summary["arms"].items() if arm["tasks"]}
    priced = any(arm["cost_usd"] and arm["cost_usd"]["value"] for arm in arms.values())
    priced = priced and all(arm["cost_usd"] for arm in arms.values())
    cost, unit = ("cost_usd", "USD") if priced else ("tokens", "tokens")
    points = {
        name: [(arm[cost]["value"], Estimate(*(100 * n for n in arm["success"].values())))]
        for name, arm in arms.items()
    }
    curves = {name: _solved_within(summary["rows"], name, cost) for name in arms}
    plots = [xy_plot(points, f"{unit} a task", "success, %", lines=False)] if arms else []
    if any(row["status"] == "passed" for row in summary["rows"]):
        plots.append(xy_plot(curves, f"{unit} spent on the task, at most", "tasks solved, %"))
    write_page(
        path,
        Path(__file__).with_name("report.html"),
        summary=summary,
        overview=overview(summary),
        plots=plots,
        priced=priced,
        breakdowns={"family": _breakdown(summary["families"]), "kind": _breakdown(summary["kinds"])},
    )


def _solved_within(rows: list[Mapping[str, Any]], arm: str, cost: str) -> list[tuple[float, float]]:
    judged = [row for row in rows if row["arm"] == arm and row["run"]]
    spent = sorted(row[cost] for row in judged if row["status"] == "passed")
    steps = [(amount, 100 * count / len(judged)) for count, amount in enumerate(spent, 1)]
    steps = steps[:: len(steps) // 30 + 1] + steps[-1:]
    return [*steps, (max(row[cost] for row in judged), 100 * len(spent) / len(judged))]


def _breakdown(groups: Mapping[str, Any]) -> Table:
    rows = [
        [
            name.replace("_", " "),
            arm,
            f"{figures['passed']} of {figures['tasks']}",
            *(_shown(figures[key], spec) for key, (_, spec) in _FIGURES.items()),
        ]
        for name, arms in groups.items()
        for arm, figures in arms.items()
    ]
    return ["", "arm", "passed", *(label for label, _ in _FIGURES.values())], rows


def _shown(estimate: Mapping[str, Any] | None, spec: str) -> str:
    return Estimate(**estimate).show(spec) if estimate else "unknown"
