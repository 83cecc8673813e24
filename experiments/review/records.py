"""What a campaign did: its calls, rounds, arms and repeats."""

from dataclasses import dataclass, field

import msgspec

from ...base.wire import Json
from ...documents.slidev.source import Page
from ...harness.models import Usage
from .reviews import Issue, Review

CALLS_FILE, SUMMARY_FILE = "calls.jsonl", "comparison_summary.json"


@dataclass(frozen=True)
class Call:
    number: int
    """Its line in calls.jsonl."""
    purpose: str
    """`draft`, `repair`, `review`, `revise` or `judge`."""
    round: int
    images: int
    usage: Usage

    @classmethod
    def of(cls, number: int, line: Json) -> "Call":
        images = sum(len(message["images"]) for message in line["messages"])
        return cls(number, line["purpose"], line["round"], images, msgspec.convert(line["usage"], Usage))


@dataclass
class Round:
    number: int
    stem: str
    """How the names of its files start."""
    pages: list[Page]
    slides: list[bytes]
    measured: list[Issue]
    render_seconds: float
    shown: list[int] = field(default_factory=list)
    """The pages that the vision model was given."""
    review: Review | None = None
    """None if no readable review came: the round then has no score, and has not passed."""

    def as_json(self) -> Json:
        review = msgspec.to_builtins(self.review) or {"overall_score": None, "pass": False, "issues": []}
        facts = {"pages": len(self.pages), "pages_shown": self.shown, "render_seconds": self.render_seconds}
        return {"round": self.number, **review, **facts}


@dataclass
class Arm:
    name: str
    stem: str
    calls: list[Call]
    rounds: list[Round] = field(default_factory=list)
    stop: str = "unfinished"
    """`passed`, `max_rounds`, `unchanged`, `unreadable_review`, `unreadable_patch` or `preflight`."""
    reason: str = ""
    final_quality: Review | None = None

    @property
    def best(self) -> Round | None:
        """A deck that renders beats one that does not, then a pass, then the score. The earlier round wins a tie."""
        ranked = [((not r.review.broken, r.review.passed, r.review.overall_score), r) for r in self.rounds if r.review]
        return max(ranked, key=lambda entry: entry[0])[1] if ranked else None


@dataclass
class Repeat:
    """One draft, the arms that started from it, and the judge's calls, which count against neither."""

    draft_calls: list[Call] = field(default_factory=list)
    arms: list[Arm] = field(default_factory=list)
    judge_calls: list[Call] = field(default_factory=list)
    failure: str = ""
