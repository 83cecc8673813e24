"""The campaign's page: the curve, the slides side by side, and every edit."""

from pathlib import Path
from typing import Any

from ...base import plots, stats
from ...base.errors import InputError
from ...base.page import image_url, write_page
from ...documents.deck.deck import Deck
from .bench import Bench, Result, totals
from .scoring.drawing import draw
from .search import Searcher

MAX_PAIRS = 12


def write_report(
    bench: Bench, searcher: Searcher, summary: dict[str, Any], before: list[list[Result]], after: list[list[Result]]
) -> Path:
    test, versions = summary["test"], searcher.versions
    headline = {name: stats.Estimate(test[name], *test[f"{name}_interval"]) for name in ("before", "after", "gain")}
    curves = {
        "training, all tried": [(line["version"], line["train"]) for line in summary["versions"] if line["train"]],
        "validation, kept": [(v.number, stats.mean(totals(v.validation))) for v in versions if v.kept],
    }
    training = list(zip(versions[0].train, _paired(versions[0].train, searcher.best.train), strict=True))
    return write_page(
        bench.folder / "report.html",
        Path(__file__).with_name("forge.html"),
        summary=summary,
        skill=bench.workshop.skill.name,
        rubric=bench.workshop.evaluator.rubric,
        headline={name: estimate.show() for name, estimate in headline.items()},
        curve=plots.xy_plot(curves, "version", "score"),
        references=[image_url(picture, 540) for picture in bench.workshop.evaluator.reference.pictures],
        tested=[[_shown(bench, row[0]) for row in pair] for pair in list(zip(before, after, strict=True))[:MAX_PAIRS]],
        trained=[[_shown(bench, row[0]) for row in pair] for pair in training if pair[1]][:MAX_PAIRS],
        diffs=[version.diff for version in versions],
    )


def _paired(first: list[list[Result]], second: list[list[Result]]) -> list[list[Result]]:
    by_task = {row[0].task.id: row for row in second}
    return [by_task.get(row[0].task.id, []) for row in first]


def _shown(bench: Bench, result: Result) -> dict[str, Any]:
    try:
        slide = draw(Deck.open(bench.deck(result.attempt)), [1], 800)[0]
    except InputError:
        slide = None
    picture = {"image": slide and image_url(slide.png), "warning": slide and slide.warning}
    return {"brief": result.task.brief, "attempt": result.attempt, **picture, **result.score.as_json()}
