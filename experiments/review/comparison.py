"""One repeat of the comparison: a shared draft, each arm's rounds, and the judge."""

from typing import NamedTuple

from ...harness.models import Client
from . import prompts
from .agents import Agent, Ledger
from .brief import clip
from .judging import judge_arms
from .loop import Loop
from .records import Arm, Repeat


class Clients(NamedTuple):
    text: Client
    vision: Client
    judge: Client


def compare(repeat: Repeat, loop: Loop, clients: Clients, ledger: Ledger, arms: dict[str, str]) -> None:
    """Fill in `repeat`. `arms` gives, for "dual" or "single", how the names of its files start."""
    figures = {address: f"{v.label}: {clip(v.caption, 110)}" for address, v in loop.format.figures.items()}
    writing = prompts.proposer(loop.rules, loop.format.markup, figures)
    drafter = Agent("proposer", writing, clients.text, ledger, repeat.draft_calls)
    draft = loop.draft(drafter)
    loop.say(f"draft: {len(draft)} pages")
    for name, stem in arms.items():
        repeat.arms.append(arm := Arm(name, stem, list(repeat.draft_calls)))
        if name == "dual":
            proposer = Agent("proposer", writing, clients.text, ledger, arm.calls)
            reviewer = Agent("reviewer", prompts.REVIEWER, clients.vision, ledger, arm.calls)
        else:
            both, history = prompts.self_reviewer(writing), list(drafter.history)
            proposer = reviewer = Agent("single", both, clients.vision, ledger, arm.calls, True, history)
        loop.improve(arm, draft, proposer, reviewer)
    judge_arms(Agent("judge", prompts.JUDGE, clients.judge, ledger, repeat.judge_calls), repeat.arms)
    for arm in repeat.arms:
        if arm.reason or (arm.best and arm.best.review and arm.best.review.broken):
            repeat.failure = f"{arm.stem}: {arm.reason or 'every round has a slide that does not render'}"
