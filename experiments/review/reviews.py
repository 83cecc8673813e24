"""A review: how it is read from a reply, and how batches and measurements add up to one for the whole deck."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from ...documents.deck.lint.finding import Finding, Severity
from ...harness.models import extract_json
from .replies import Unreadable

IssueType = Literal["text_overflow", "overcrowded", "image_size", "readability", "layout"]
# What a measured fault costs its page, of 100 points. A reviewer's lost points are shared out in the same proportion.
_COST: dict[Severity, int] = {"high": 100, "medium": 30, "low": 5}
_TYPES: dict[str, IssueType] = {
    "text_overflow": "text_overflow",
    "crowded": "overcrowded",
    "tiny_text": "readability",
    "low_contrast": "readability",
    "stretched_picture": "image_size",
    "blurry_picture": "image_size",
}


class Issue(Struct, frozen=True):
    page: int
    issue_type: IssueType
    severity: Severity
    suggestion: Annotated[str, Meta(min_length=1)]
    rule: str | None = None
    """The lint rule, if the issue was measured and not judged."""


class Review(Struct, frozen=True):
    overall_score: Annotated[float, Meta(ge=0, le=100)]
    passed: bool = field(name="pass")
    issues: list[Issue]

    @property
    def broken(self) -> bool:
        return any(issue.rule == "render_error" for issue in self.issues)


@dataclass(frozen=True)
class Opinion:
    """A reviewer's word on one page. It holds for as long as the page is unchanged, wherever the page moves."""

    lost: float
    passed: bool
    issues: tuple[Issue, ...]


def review_schema(shown: Sequence[int]) -> dict[str, Any]:
    """For a provider that can hold a model to it."""

    def record(fields: dict[str, Any]) -> dict[str, Any]:
        return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}

    issue = {
        "page": {"type": "integer", "enum": list(shown)},
        "issue_type": {"type": "string", "enum": list(get_args(IssueType))},
        "severity": {"type": "string", "enum": list(_COST)},
        "suggestion": {"type": "string", "minLength": 1, "maxLength": 300},
    }
    issues = {"type": "array", "items": record(issue), "maxItems": 2 * len(shown)}
    score = {"type": "integer", "minimum": 0, "maximum": 100}
    return record({"overall_score": score, "pass": {"type": "boolean"}, "issues": issues})


def read_review(reply: str, shown: Collection[int]) -> Review:
    try:
        data = extract_json(reply)
        if isinstance(data, dict) and data.get("issues", []) is None:
            data["issues"] = []
        review = msgspec.convert(data, Review)
    except (ValueError, msgspec.ValidationError) as error:
        raise Unreadable(str(error)) from error
    if strays := sorted({issue.page for issue in review.issues} - set(shown)):
        raise Unreadable(f"page {strays[0]} was not shown; the pages are {', '.join(map(str, shown))}")
    if not review.passed and not review.issues:
        raise Unreadable("it fails the pages, but names no issue")
    return replace(review, issues=[replace(issue, rule=None) for issue in review.issues])


def opinions(review: Review, shown: Sequence[int]) -> dict[int, Opinion]:
    """Lay the points that a batch lost on the pages at fault, so that mending a page wins back its share."""
    issues = {no: tuple(issue for issue in review.issues if issue.page == no) for no in shown}
    blame = {no: sum(_COST[issue.severity] for issue in found) if review.issues else 1 for no, found in issues.items()}
    lost = (100 - review.overall_score) * len(shown) / sum(blame.values())
    explained = _blocks(review.issues)  # else a failed batch fails each page that has an issue, however slight
    return {
        no: Opinion(lost * blame[no], not _blocks(found) and (review.passed or explained or not found), found)
        for no, found in issues.items()
    }


def measured_issue(finding: Finding) -> Issue:
    is_picture = finding.rule == "off_slide" and "picture" in finding.message.lower()
    kind = "image_size" if is_picture else _TYPES.get(finding.rule, "layout")
    advice = f"{finding.message.rstrip('.')}. {finding.suggestion}".strip()
    return Issue(finding.slide or 1, kind, finding.severity, advice, finding.rule)


def deck_review(judged: Sequence[Opinion | None], measured: Sequence[Issue]) -> Review:
    """`judged` has an entry for each page: None for one that a measured fault kept from the reviewer."""
    issues, lost = list(measured), 0.0
    for no, opinion in enumerate(judged, 1):
        cost = min(100, sum(_COST[issue.severity] for issue in measured if issue.page == no))
        lost += max(cost, opinion.lost if opinion else 100)
        issues += [replace(issue, page=no) for issue in (opinion.issues if opinion else ())]
    passed = all(opinion and opinion.passed for opinion in judged) and not _blocks(measured)
    issues.sort(key=lambda issue: (issue.page, -_COST[issue.severity]))
    return Review(round(max(0, 100 - lost / len(judged)), 1), passed, issues)


def _blocks(issues: Sequence[Issue]) -> bool:
    return any(issue.severity != "low" for issue in issues)
