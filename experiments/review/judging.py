"""One judge scores the arms' best decks, and cannot tell which slide is whose."""

from collections.abc import Sequence

from ...base.files import sha256_bytes
from .agents import Agent
from .looking import look
from .loop import Arm
from .reviews import deck_review


def judge_arms(judge: Agent, arms: Sequence[Arm]) -> None:
    """Set each arm's `final_quality`.

    The decks' slides are pooled and shuffled by their hashes. A slide that both decks have is judged once, so the
    judge's noise on it cannot pass for a difference between the arms. Measured faults count as they do in a review.
    """
    decks = [(arm, best) for arm in arms if (best := arm.best)]
    pool = {page: png for _, best in decks for page, png in zip(best.pages, best.slides, strict=True)}
    order = sorted(pool, key=lambda page: sha256_bytes(page.source.encode()))
    slides = {no: pool[page] for no, page in enumerate(order, 1)}
    judged = {order[no - 1]: opinion for no, opinion in look(judge, "judge", 0, slides)}
    for arm, best in decks:
        arm.final_quality = deck_review([judged[page] for page in best.pages], best.measured)
