"""A summary as tables for the terminal, as CSV, and as a page."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...base.files import write_atomic
from ...base.page import write_page
from ...base.plots import interval_plot, xy_plot
from ...base.stats import Estimate
from .summary import AXES

Table = tuple[list[str], list[list[Any]]]
_LISTED_TRIALS = 500


def tables(summary: Mapping[str, Any]) -> dict[str, Table]:
    cells = summary["cells"]
    found: dict[str, Table] = {
        "Pass rates": (
            [*AXES, "passed", "pass rate (95% CI)", "pass@k", "provider", "harness", "not run", "USD a run", "seconds"],
            [_row(cell) for cell in cells],
        ),
        "Lift from the skill": (
            [*AXES, "pairs", "lift in sound decks (95% CI)"],
            [[*_key(lift), lift["pairs"], _shown(lift["lift"], "+.0%")] for lift in summary["lifts"]],
        ),
        "Gates that did not always pass": (
            [*AXES, "gate", "pass rate (95% CI)"],
            [
                [*_key(cell), name, _shown(rate, ".0%")]
                for cell in cells
                for name, rate in cell["gates"].items()
                if rate["value"] < 1
            ],
        ),
    }
    return {title: table for title, table in found.items() if table[1]}


def write_csv(path: Path, rows: list[dict[str, Any]]) -> None:
    def cell(value: Any) -> Any:
        """A spreadsheet would take text that starts with one of these for a formula."""
        text = " ".join(value) if isinstance(value, list) else value
        return f"'{text}" if isinstance(text, str) and text.lstrip().startswith(("=", "+", "-", "@")) else text

    writer = csv.writer(text := io.StringIO())
    writer.writerows([rows[0], *(map(cell, row.values()) for row in rows)])
    write_atomic(path, text.getvalue().encode("utf-8-sig", errors="replace"))


def write_trials_page(path: Path, summary: Mapping[str, Any]) -> None:
    cells = {" · ".join(_key(cell)): cell for cell in summary["cells"] if cell["pass_rate"]}

    def estimates(field: str) -> dict[str, Estimate]:
        return {name: Estimate(**cell[field]) for name, cell in cells.items() if cell[field]}

    curves = {name: [(int(k), 100 * p) for k, p in cell["pass_at_k"].items()] for name, cell in cells.items()}
    plots = {"Pass rate": interval_plot(estimates("pass_rate"), "share of trials that passed", percent=True)}
    if any(len(points) > 1 for points in curves.values()):
        plots["pass@k"] = xy_plot(curves, "attempts, k", "at least one passes, %")
    if summary["cost_usd"]:
        plots["Cost"] = interval_plot(estimates("cost_usd"), "USD a run")
    plots["Time"] = interval_plot(estimates("seconds"), "seconds a run")
    gates = {
        name: interval_plot({gate: Estimate(**rate) for gate, rate in cell["gates"].items()}, "pass rate", percent=True)
        for name, cell in cells.items()
    }
    rows = sorted(summary["rows"], key=lambda row: row["status"] == "passed")[:_LISTED_TRIALS]
    context = {"summary": summary, "tables": tables(summary), "plots": plots, "gates": gates, "rows": rows}
    write_page(path, Path(__file__).with_name("trials.html"), **context)


def _key(cell: Mapping[str, Any]) -> list[str]:
    return [cell[axis] for axis in AXES]


def _row(cell: Mapping[str, Any]) -> list[Any]:
    best = list(cell["pass_at_k"].items())[-1:]
    return [
        *_key(cell),
        f"{cell['passed']} of {cell['passed'] + cell['failed']}",
        _shown(cell["pass_rate"], ".0%"),
        "".join(f"{chance:.0%} at {k}" for k, chance in best) or "-",
        *(cell[status] for status in ("provider_failure", "harness_failure", "not_run")),
        f"{cell['cost_usd']['value']:.3f}" if cell["cost_usd"] else "unknown",
        f"{cell['seconds']['value']:.1f}" if cell["seconds"] else "-",
    ]


def _shown(estimate: Mapping[str, Any] | None, spec: str) -> str:
    return Estimate(**estimate).show(spec) if estimate else "-"
