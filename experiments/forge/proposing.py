"""What an optimiser is given, and the optimiser that is a model."""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from msgspec import Meta, Struct

from ...harness.models import Client, Message
from .scoring import Score
from .style_files import EXAMPLES_FILE, MAX_STYLE_BYTES, RULES_FILE, StyleFiles, replace_file
from .traits import TRAITS

_ROLE = f"""You improve the style files of a skill that an agent follows to make slides. You get the files,
an evaluator's feedback on slides that were made from them, and any edits of these files that did not help.
Mend what the feedback faults and keep what it praises. Write general, concrete rules, with colours, sizes and
positions: the files will be tried on other tasks, so leave out these tasks' content. Keep each under 8,000 characters.
Answer with one JSON object: {{"design_rules": all of {RULES_FILE}, "examples": all of {EXAMPLES_FILE}}}.
Leave out a file that you do not change."""
_Text = Annotated[str, Meta(max_length=MAX_STYLE_BYTES // 2)]


@dataclass(frozen=True)
class Briefing:
    """All that an optimiser ever sees."""

    files: StyleFiles
    feedback: Sequence[dict[str, Any]]
    """`Score.as_json()` of training tasks, each with the task's `brief`."""
    rejected: Sequence[str] = ()
    """The diffs of earlier edits of these same files that were not kept."""


Optimiser = Callable[[Briefing], StyleFiles]


class _Revision(Struct, forbid_unknown_fields=True):
    design_rules: _Text | None = None
    examples: _Text | None = None


def ask_optimiser(client: Client, briefing: Briefing) -> StyleFiles:
    told = {"files": briefing.files, "feedback": list(briefing.feedback), "did_not_help": list(briefing.rejected)}
    messages = [Message("system", _ROLE), Message("user", json.dumps(told, ensure_ascii=False, indent=1))]
    revision, files = client.ask_json(messages, _Revision), briefing.files
    for name, text in ((RULES_FILE, revision.design_rules), (EXAMPLES_FILE, revision.examples)):
        files = files if text is None else replace_file(files, name, text)
    return files


def shuffle_feedback(scores: Sequence[Score], seed: str) -> list[Score]:
    """The control: each trait gets the comment on another of its kind, so the words stay fluent and mean nothing."""
    chance, swaps = random.Random(seed), {}
    for kind in sorted({trait.kind for trait in TRAITS.values()}):
        names = [name for name, trait in TRAITS.items() if trait.kind == kind]
        chance.shuffle(names)
        swaps |= dict(zip(names, names[1:] + names[:1], strict=True))

    def shuffled(score: Score) -> Score:
        own = {remark.criterion: remark for remark in score.remarks}
        pairs = ((remark, own.get(swaps.get(remark.criterion, remark.criterion))) for remark in score.remarks)
        return replace(score, remarks=tuple(a._replace(merit=b.merit, comment=b.comment) for a, b in pairs if b))

    return [shuffled(score) for score in scores]
