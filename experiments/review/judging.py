"""One judge scores the arms' best decks, and cannot tell which slide is whose."""

from collections.abc import Mapping, Sequence

from ...base.files import sha256_bytes
from ...documents.slidev.source import Page
from .agents import Agent
from .looking import look
from .records import Arm
from .reviews import Opinion, deck_review


def judge_arms(judge: Agent, arms: Sequence[Arm]) -> None:
    pool = pooled(arms)
    grade(arms, list(pool), dict(look(judge, "judge", 0, dict(enumerate(pool.values(), 1)))))


def pooled(arms: Sequence[Arm]) -> dict[Page, bytes]:
    """The best decks' slides, shuffled by their hashes.

    A slide that both decks have is judged once, so the judge's noise on it cannot pass for a difference between them.
    """
    decks = [best for arm in arms if (best := arm.best)]
    pool = {page: png for best in decks for page, png in zip(best.pages, best.slides, strict=True)}
    return dict(sorted(pool.items(), key=lambda entry: sha256_bytes(entry[1])))


def grade(arms: Sequence[Arm], order: Sequence[Page], judged: Mapping[int, Opinion]) -> None:
    """Set each arm's `final_quality`. Measured faults count as they do in a review."""
    for arm in arms:
        if best := arm.best:
            arm.final_quality = deck_review([judged[order.index(page) + 1] for page in best.pages], best.measured)
