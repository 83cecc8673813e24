"""The campaign's page: context by call, the scores, and each slide before and after."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import zip_longest
from pathlib import Path

from ...base.page import image_url, write_page
from ...base.plots import xy_plot
from ...base.stats import Estimate
from ...base.wire import Json
from .records import Arm, Repeat, Round

PAGE_FILE = "report.html"
NAMES = {"dual": "Proposer and reviewer", "single": "Single agent"}


def write_report(folder: Path, summary: Json, repeats: Sequence[Repeat]) -> Path:
    """Slides are shown for the first repeat that has any. The others' are in rendered/."""
    return write_page(
        folder / PAGE_FILE,
        Path(__file__).with_name("review.html"),
        summary=summary,
        repeats=list(zip(repeats, summary["repeats"], strict=True)),
        shown=next((repeat for repeat in repeats if any(arm.rounds for arm in repeat.arms)), None),
        names=NAMES,
        context_plot=_context_plot,
        before_and_after=_before_and_after,
        picture_url=cache(lambda png: image_url(png, 640)),
        interval=lambda estimate: Estimate(**estimate).show(",.1f"),
    )


def _context_plot(arms: Sequence[Arm]) -> str:
    series = {NAMES[arm.name]: [(n, c.usage.input_tokens) for n, c in enumerate(arm.calls, 1)] for arm in arms}
    return xy_plot(series, "call", "prompt tokens")


def _before_and_after(first: Round, best: Round) -> Iterator[tuple[int | None, int | None, bool]]:
    """Page numbers in the first round and in the best, side by side, and whether the page changed."""
    for kind, a0, a1, b0, b1 in SequenceMatcher(None, first.pages, best.pages, autojunk=False).get_opcodes():
        for before, after in zip_longest(range(a0 + 1, a1 + 1), range(b0 + 1, b1 + 1)):
            yield before, after, kind != "equal"
