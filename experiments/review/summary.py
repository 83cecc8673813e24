"""comparison_summary.json: each arm's scores and tokens, and with repeats their intervals."""

from collections.abc import Sequence

import msgspec

from ...base import stats
from ...base.wire import Json
from ...harness.models import Usage
from .records import Arm, Call, Repeat


def summarise(repeats: Sequence[Repeat]) -> Json:
    """The first repeat's entries also stand at the top."""
    entries = [_repeat(repeat) for repeat in repeats]
    first = {key: value for entry in entries[:1] for key, value in entry.items() if key != "failure"}
    whole = [entry for entry in entries if not entry["failure"]]
    intervals = _intervals(whole) if len(entries) > 1 and whole else None
    return {**first, "repeats": entries, "intervals": intervals, "deck_from": _best_deck(repeats)}


def _best_deck(repeats: Sequence[Repeat]) -> str | None:
    """The stem of the round to deliver: the best by the judge's score, of those that render."""
    ranked = [(arm.final_quality or best.review, best) for one in repeats for arm in one.arms if (best := arm.best)]
    sound = [((review.passed, review.overall_score), best) for review, best in ranked if review and not review.broken]
    return max(sound, key=lambda entry: entry[0])[1].stem if sound else None


def _repeat(repeat: Repeat) -> Json:
    entry = {f"{arm.name}_agent": _arm(arm) for arm in repeat.arms}
    others = {"draft": _tokens(repeat.draft_calls), "independent_judge": _tokens(repeat.judge_calls)}
    return {**entry, **others, "failure": repeat.failure or None}


def _arm(arm: Arm) -> Json:
    first_look = [call for call in arm.calls if call.round == 0 or (call.round, call.purpose) == (1, "review")]
    return {
        "stem": arm.stem,
        "iteration_scores": [round.review.overall_score if round.review else None for round in arm.rounds],
        "best_round": arm.best.number if arm.best else None,
        "passed": arm.stop == "passed",
        "stop": arm.stop,
        "reason": arm.reason or None,
        "final_quality": msgspec.to_builtins(arm.final_quality),
        "draft_and_first_review_tokens": sum(call.usage.tokens for call in first_look),
        **_tokens(arm.calls),
        "rounds": [round.as_json() for round in arm.rounds],
    }


def _tokens(calls: Sequence[Call]) -> Json:
    total = sum((call.usage for call in calls), Usage())
    return {
        "peak_context_prompt_tokens": max((call.usage.input_tokens for call in calls), default=0),
        "total_tokens": total.tokens,
        "cost": total.cost,
        "tokens_per_call": [
            {
                "call": call.number,
                "purpose": call.purpose,
                "round": call.round,
                "images": call.images,
                "prompt_tokens": call.usage.input_tokens,
                "completion_tokens": call.usage.output_tokens,
            }
            for call in calls
        ],
    }


def _intervals(entries: Sequence[Json]) -> Json:
    """95% intervals over the repeats that were completed. The arms share each draft, so differences are paired."""
    values = {
        name: {
            "final_quality": [entry[name]["final_quality"]["overall_score"] for entry in entries],
            "peak_context_prompt_tokens": [entry[name]["peak_context_prompt_tokens"] for entry in entries],
            "total_tokens": [entry[name]["total_tokens"] for entry in entries],
            "rounds": [len(entry[name]["rounds"]) for entry in entries],
        }
        for name in ("dual_agent", "single_agent")
        if name in entries[0]
    }
    if len(values) == 2:
        dual, single = values.values()
        values["dual_minus_single"] = {
            key: [a - b for a, b in zip(dual[key], single[key], strict=True)] for key in dual
        }
    means = {name: {key: stats.mean(found)._asdict() for key, found in row.items()} for name, row in values.items()}
    return {"repeats": len(entries), **means}
