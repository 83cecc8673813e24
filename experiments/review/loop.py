"""The one loop: render, measure, look, patch. The two arms differ only in the agents that they bring to it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from ...base.errors import SlideproofError
from ...base.files import write_json
from ...documents.paper import Paper
from ...documents.slidev.source import Page
from . import prompts
from .agents import Agent
from .brief import digest, excerpts
from .formats import Format
from .looking import look
from .preflight import Problem, Rules, preflight
from .records import Arm, Round
from .replies import Unreadable, apply_patch, read_deck
from .reviews import Opinion, Review, deck_review, measured_issue

REPAIRS = 3


class PreflightFailed(SlideproofError):
    """The proposer could not bring the source within the rules."""


@dataclass(frozen=True)
class Loop:
    paper: Paper
    format: Format
    rules: Rules
    max_rounds: int
    say: Callable[[str], None]

    def draft(self, proposer: Agent) -> list[Page]:
        return self._repaired(proposer, 0, proposer.ask("draft", 0, prompts.draft(digest(self.paper)), read_deck))

    def improve(self, arm: Arm, pages: list[Page], proposer: Agent, reviewer: Agent) -> None:
        """Fill in `arm` as the rounds go, so that it tells the truth wherever they are cut short."""
        known: dict[Page, Opinion] = {}
        for number in range(1, self.max_rounds + 1):
            arm.rounds.append(round := self._render(number, pages, f"{arm.stem}_round{number}"))
            try:
                review = self._review(reviewer, round, known)
                verdict = f"score {review.overall_score:g}, {'pass' if review.passed else 'no pass'}"
                looked = f"{len(round.shown)} of {len(pages)} pages shown; issues: {len(review.issues)}"
                self.say(f"{arm.stem} round {number}: {verdict}; {looked}")
                if review.passed or number == self.max_rounds:
                    arm.stop = "passed" if review.passed else "max_rounds"
                    return
                pages = self._repaired(proposer, number, self._patch(proposer, "revise", number, pages, _asks(review)))
            except (Unreadable, PreflightFailed) as error:
                unread = "unreadable_patch" if round.review else "unreadable_review"
                arm.stop, arm.reason = "preflight" if isinstance(error, PreflightFailed) else unread, str(error)
                return
            if pages == round.pages:
                arm.stop = "unchanged"
                return

    def _render(self, number: int, pages: list[Page], stem: str) -> Round:
        started = time.perf_counter()
        slides, findings = self.format.render(pages, stem)
        return Round(number, stem, pages, slides, [*map(measured_issue, findings)], time.perf_counter() - started)

    def _review(self, reviewer: Agent, round: Round, known: dict[Page, Opinion]) -> Review:
        """A page is shown once, and not while a measurement already condemns it."""
        condemned = {issue.page for issue in round.measured if issue.severity == "high"}
        unseen = {page: no for no, page in enumerate(round.pages, 1) if no not in condemned and page not in known}
        round.shown = sorted(unseen.values())
        try:
            for no, opinion in look(reviewer, "review", round.number, {no: round.slides[no - 1] for no in round.shown}):
                known[round.pages[no - 1]] = opinion
            round.review = deck_review([known.get(page) for page in round.pages], round.measured)
            return round.review
        finally:
            write_json(self.format.folder / f"{round.stem}_review.json", round.as_json())

    def _repaired(self, proposer: Agent, round: int, pages: list[Page]) -> list[Page]:
        for _ in range(REPAIRS):
            if not (problems := self._problems(pages)):
                return pages
            self.say(f"preflight: {_describe(problems)}")
            pages = self._patch(proposer, "repair", round, pages, problems)
        if problems := self._problems(pages):
            raise PreflightFailed(
                f"after {REPAIRS} repairs the source still fails its preflight: {_describe(problems)}"
            )
        return pages

    def _problems(self, pages: list[Page]) -> list[Problem]:
        return preflight(pages, self.rules, self.format.figures) or self.format.problems(pages)

    def _patch(self, proposer: Agent, purpose: str, round: int, pages: list[Page], asks: list[Problem]) -> list[Page]:
        if proposer.remembers:
            source = ""
        elif len(pages) < self.rules.min_pages:  # new pages need more than what lies near the old ones
            source = digest(self.paper, 20_000)
        else:
            source = excerpts(self.paper, [pages[no - 1].body for no in dict.fromkeys(no for no, _ in asks) if no])
        return proposer.ask(purpose, round, prompts.revision(pages, asks, source), partial(apply_patch, pages))


def _asks(review: Review) -> list[Problem]:
    """The issues of the pages that keep the deck from passing. Polish alone does not earn a page a second look."""
    blocking = {issue.page for issue in review.issues if issue.severity != "low"}
    issues = [issue for issue in review.issues if issue.page in blocking or not blocking]
    return [Problem(issue.page, f"{issue.issue_type}, {issue.severity}: {issue.suggestion}") for issue in issues]


def _describe(problems: Sequence[Problem]) -> str:
    listed = "; ".join(f"page {page} {text}" if page else text for page, text in problems[:3])
    return listed + (f"; and {len(problems) - 3} more" if len(problems) > 3 else "")
