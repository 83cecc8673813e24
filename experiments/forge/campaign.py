"""One campaign: search, test the baseline and the winner, and seal the evidence."""

import json
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

from ...base import stats
from ...base.errors import InputError
from ...base.files import sha256_bytes, write_atomic, write_json
from ...harness.folder import local_runs
from ...harness.skills import read_skill
from ...harness.trials import Campaign, Schedule
from .bench import Bench, Result, totals
from .offline.rules import unreadable_rules
from .report import write_report
from .search import Search, Searcher, Version
from .style_files import RULES_FILE, write_skill
from .workshop import Materials, Workshop


def forge_skill(
    materials: Materials | None = None,
    search: Search | None = None,
    output: Path | None = None,
    schedule: Schedule | None = None,
    say: Callable[[str], None] = lambda _: None,
) -> dict[str, Any]:
    """Forge a skill, or go on with the campaign in `output`, and return what its summary.json holds.

    A failure of a provider or of the judge is raised, and is never a score. Nothing that was done is lost.
    """
    workshop, search = Workshop(materials or Materials()), search or Search()
    if search.shuffle_feedback and not workshop.offline:
        raise InputError("--shuffle-feedback is a control for the offline optimiser. Add --offline.")
    settings = workshop.identity() | {key: value for key, value in vars(search).items() if key != "rounds"}
    folder = output or local_runs() / f"forge-{sha256_bytes(json.dumps(settings).encode())[:10]}"
    workshop.protect_skill_from(folder)
    with Campaign(folder, schedule or Schedule(), settings=settings) as campaign:
        # A copy of its own, since the user's may be edited meanwhile.
        workshop.skill = read_skill(write_skill(workshop.skill, workshop.baseline, folder / "baseline"))
        say(f"Forging {workshop.skill.name} in {folder}" + ", offline: no model is called." * workshop.offline)
        if workshop.offline and (ignored := unreadable_rules(workshop.baseline[RULES_FILE])):
            say(f"Offline, {len(ignored)} of the rules cannot be followed, such as: {ignored[0][:100]}")
        bench, tests = Bench(workshop, campaign), workshop.tasks["test"]
        searcher = Searcher(bench, search, say)
        searcher.run(reserve=2 * len(tests) * search.repeats)
        say(f"The search is over: {searcher.ending}. Now the {len(tests)} test tasks.")
        before, after = (
            bench.results(version.files, tests, range(search.repeats))
            for version in (searcher.versions[0], searcher.best)
        )
        skill = write_skill(workshop.skill, searcher.best.files, folder / "skill")
        summary = _summary(bench, searcher, before, after) | {"shuffled_feedback": search.shuffle_feedback}
        summary["versions"] = [_keep(folder, version) for version in searcher.versions]
        write_json(folder / "summary.json", summary)
        campaign.seal("forge")
        report = write_report(bench, searcher, summary, before, after)
    return summary | {"folder": str(folder), "skill": str(skill), "report": str(folder / report.name)}


def _summary(bench: Bench, searcher: Searcher, before: list[list[Result]], after: list[list[Result]]) -> dict[str, Any]:
    workshop, first, last = bench.workshop, totals(before), totals(after)
    gain, spent = stats.mean([b - a for a, b in zip(first, last, strict=True)]), bench.spent
    test: dict[str, Any] = {}
    for name, estimate, least in (
        ("before", stats.mean(first), 0),
        ("after", stats.mean(last), 0),
        ("gain", gain, -100),
    ):
        value, *interval = (round(min(max(number or 0, least), 100), 2) for number in estimate)
        test |= {name: value, f"{name}_interval": interval}
    test["dimensions"] = {
        name: {"before": _mean(before, name), "after": _mean(after, name)} for name in workshop.evaluator.rubric
    }
    test["results"] = {"before": _listed(before), "after": _listed(after)}
    return {
        "mode": "offline" if workshop.offline else "model",
        "offline": workshop.offline,
        "runtime": workshop.materials.run.runtime,
        "models": workshop.models,
        "test": test,
        "improved": (gain.low or 0) > 0,
        "validation": {"before": round(searcher.versions[0].score, 2), "after": round(searcher.best.score, 2)},
        "noise": round(searcher.noise, 2),
        "best_version": searcher.best.number,
        "stopped": searcher.ending,
        "splits": {name: [task.id for task in tasks] for name, tasks in workshop.tasks.items()},
        "usage": None if workshop.offline else {"tokens": spent.tokens, "cost_usd": spent.cost},
    }


def _keep(folder: Path, version: Version) -> dict[str, Any]:
    """Write a version's files, diff and scores, and return its line in the summary."""
    tried = {"train": version.train, "validation": version.validation}
    line = {"version": version.number, "parent": version.parent and version.parent.number}
    line |= {"kept": version.kept, "reason": version.reason}
    home = folder / "versions" / str(version.number)
    for name, text in {**version.files, "change.diff": version.diff}.items():
        write_atomic(home / name, text)
    write_json(home / "scores.json", line | {name: _listed(rows, feedback=True) for name, rows in tried.items()})
    return line | {name: round(fmean(totals(rows)), 2) if rows else None for name, rows in tried.items()}


def _listed(results: list[list[Result]], feedback: bool = False) -> list[dict[str, Any]]:
    return [
        {"task": result.task.id, "run": result.attempt.path, "run_passed": result.attempt.passed}
        | (result.score.as_json() if feedback else {"total": result.score.total, "scores": result.score.scores})
        for row in results
        for result in row
    ]


def _mean(results: list[list[Result]], dimension: str) -> float:
    return round(fmean(result.score.scores[dimension] for row in results for result in row), 2)
