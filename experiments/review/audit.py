"""Work a sealed campaign's summary out again from its recorded replies. No model is asked, and nothing is drawn."""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from ...base.errors import InputError
from ...base.files import read_bytes, read_json
from ...base.wire import Json
from ...documents.slidev.source import Page
from ...validators.audit import Audited, Problem
from .judging import grade, pooled
from .records import CALLS_FILE, SUMMARY_FILE, Arm, Call, Repeat, Round
from .replies import Unreadable, apply_patch, read_deck, readable_text
from .reviews import Issue, Opinion, deck_review, opinions, read_review
from .summary import summarise

_MAX_RECORD_BYTES = 2**30


def audit_review(result: Audited) -> None:
    """Add to the audit of an intact review campaign whether its scores, passes, tokens and deck come out again."""
    folder = Path(result.path)
    try:
        summary = read_json(folder / SUMMARY_FILE, _MAX_RECORD_BYTES)
        result.recorded = None if summary["status"] == "completed" else False
        wrong = next(_differences(_Rereading(folder, summary).summary(), summary), None)
        if not wrong and summary["deck"]:
            names = (summary["deck"], f"{summary['deck_from']}_{summary['deck']}")
            delivered, best = (read_bytes(folder / Path(name).name, _MAX_RECORD_BYTES) for name in names)
            wrong = None if delivered == best else f"{names[0]} is not {names[1]}"
    except (InputError, LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        wrong = f"its summary cannot be worked out from its records ({type(error).__name__}: {error})"
    result.outcome, result.ok = "changed" if wrong else "reproduced", result.ok and not wrong
    result.problems += [Problem("changed", wrong, SUMMARY_FILE)] if wrong else []


class _Rereading:
    """From the summary it takes the measured faults, which calls belong together, and how far a failed campaign got."""

    def __init__(self, folder: Path, recorded: Json) -> None:
        self._folder, self._recorded, self._completed = folder, recorded, recorded["status"] == "completed"
        calls = read_bytes(folder / CALLS_FILE, _MAX_RECORD_BYTES) if (folder / CALLS_FILE).exists() else b""
        self._lines = dict(enumerate(map(json.loads, calls.split(b"\n")[:-1]), 1))  # a full disk may cut the last
        self._uncounted = set(self._lines)

    def summary(self) -> Json:
        repeats = [self._repeat(entry) for entry in self._recorded["repeats"]]
        if self._completed and (self._uncounted or any(repeat.failure for repeat in repeats)):
            raise ValueError("it is called completed, but leaves out a call or holds a failure")
        return summarise(repeats)

    def _repeat(self, entry: Json) -> Repeat:
        repeat = Repeat(self._calls(entry["draft"]), [], self._calls(entry["independent_judge"]), entry["failure"])
        for name in ("dual", "single"):
            if told := entry.get(f"{name}_agent"):
                calls = repeat.draft_calls + [call for call in self._calls(told) if call.round]
                repeat.arms.append(
                    self._improved(Arm(name, told["stem"], calls, [], told["stop"], told["reason"]), told)
                )
        if not repeat.failure or any(entry[f"{arm.name}_agent"]["final_quality"] for arm in repeat.arms):
            grade(repeat.arms, list(pooled(repeat.arms)), dict(self._opinions(repeat.judge_calls, "judge", 0)))
        return repeat

    def _improved(self, arm: Arm, told: Json) -> Arm:
        known: dict[Page, Opinion] = {}
        pages: list[Page] = []
        for number, entry in enumerate(told["rounds"], 1):
            pages, stem = self._written(pages, arm.calls, number - 1), f"{arm.stem}_round{number}"
            pictures = sorted((self._folder / "rendered" / Path(stem).name).glob("*.png"))
            measured = [issue for issue in msgspec.convert(entry["issues"], list[Issue]) if issue.rule]
            round = Round(number, stem, pages, [*map(read_bytes, pictures)], measured, entry["render_seconds"])
            arm.rounds.append(round)
            round.shown = entry["pages_shown"]
            if self._completed or entry["overall_score"] is not None:
                judged = dict(self._opinions(arm.calls, "review", number))
                known |= {pages[no - 1]: opinion for no, opinion in judged.items()}
                round.shown, round.review = sorted(judged), deck_review([*map(known.get, pages)], measured)
        last = arm.rounds[-1].review if arm.rounds else None
        if (self._completed or arm.stop != "unfinished") and (arm.stop == "passed") != bool(last and last.passed):
            arm.stop = "passed" if last and last.passed else "no pass"
        return arm

    def _calls(self, told: Json) -> list[Call]:
        numbers = sorted({call["call"] for call in told["tokens_per_call"]})
        self._uncounted -= set(numbers)
        return [Call.of(number, self._lines[number]) for number in numbers]

    def _lines_of(self, calls: Sequence[Call], purposes: Sequence[str], round: int) -> list[Json]:
        return [self._lines[call.number] for call in calls if call.purpose in purposes and call.round == round]

    def _written(self, pages: list[Page], calls: Sequence[Call], round: int) -> list[Page]:
        for line in self._lines_of(calls, ("draft", "revise", "repair"), round):
            with suppress(Unreadable):
                reply = readable_text(line["reply"], line["stop"])
                pages = read_deck(reply) if line["purpose"] == "draft" else apply_patch(pages, reply)
        return pages

    def _opinions(self, calls: Sequence[Call], purpose: str, round: int) -> Iterator[tuple[int, Opinion]]:
        for line in self._lines_of(calls, (purpose,), round):
            with suppress(Unreadable):
                review = read_review(readable_text(line["reply"], line["stop"]), line["pages"])
                yield from opinions(review, line["pages"]).items()


def _differences(found: Any, recorded: Any, where: str = "") -> Iterator[str]:
    if isinstance(found, dict) and isinstance(recorded, dict):
        for key in found:
            yield from _differences(found[key], recorded.get(key), f"{where}.{key}".lstrip("."))
    elif isinstance(found, list) and isinstance(recorded, list) and len(found) == len(recorded):
        for index, pair in enumerate(zip(found, recorded, strict=True)):
            yield from _differences(*pair, f"{where}[{index}]")
    elif not _is_same(found, recorded):
        yield f"{where} is recorded as {recorded!r:.80}, and its records give {found!r:.80}"


def _is_same(found: Any, recorded: Any) -> bool:
    """Python's versions add floats up in ways of their own."""
    return found == recorded or (type(found) is type(recorded) is float and math.isclose(found, recorded, abs_tol=1e-9))
