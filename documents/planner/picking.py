"""From a topic's claims to a title and a few bullets that read as one slide."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ..outline import Stat
from ..paper.model import Visual
from . import prose
from .claims import Claim, Claims, similarity
from .clauses import headline, shorten
from .cues import CUES
from .grammar import has_verb, is_dependent, references
from .measures import quantity
from .topics import Pool, Topic

TITLE_LENGTHS = (80, 100, 118, 136)
"""From what a title should keep to, up to what two lines can hold."""
_LABEL_LENGTH = 100
_OWN_WORK = frozenset(prose.terms("method approach model algorithm framework scheme technique system"))
"""After "we propose", "this method" needs no more introduction."""


def choose_title(topic: Topic, leads: Pool, claims: Claims) -> tuple[Claim | None, str]:
    """The best claim that can be said in a title; failing that, the caption or the heading."""
    best: tuple[Claim | None, str] = None, topic.name
    floor = -9 if not topic.name else 0.9 if has_verb(topic.name) and not topic.exhibit else 0
    shown = isinstance(topic.exhibit, Visual)
    for claim, score in sorted(leads.items(), key=lambda lead: -lead[1]):
        if score <= floor:
            break
        if "pointer" not in claim.cues and (found := _headline(claim.text, claims.unknown_grammar, shown)):
            cost, title = found
            if (merit := score - cost - 0.3 * ("setup" in claim.cues) - 0.6 * ("narration" in claim.cues)) > floor:
                floor, best = merit, (claim, title)
    if topic.needed and not best[1]:  # any sentence that fits, though its verb is new to us
        wholes = ((c, _headline(c.text, True, False)) for c in sorted(leads, key=lambda claim: -leads[claim]))
        return next(((claim, found[1]) for claim, found in wholes if found), best)
    return best


@lru_cache(maxsize=1024)
def _headline(text: str, uncut: bool, shown: bool) -> tuple[float, str] | None:
    """The least awkward title that a sentence can be cut to, with how awkward it is."""
    if uncut:
        titles = [text.rstrip(".。")] if prose.length(text) <= TITLE_LENGTHS[-1] else []
    else:
        titles = [title for most in TITLE_LENGTHS if (title := headline(text, most, shown))]
    alone = (title for title in titles if not is_dependent(title) and not references(title))
    return min(((_awkwardness(title, text), title) for title in alone), default=None)


def _awkwardness(title: str, sentence: str) -> float:
    """For being long, or so short that it says little; and for leaving out what made the sentence worth saying."""
    length = prose.length(title)
    pointless = any(
        CUES[cue].search(sentence) and not CUES[cue].search(title) for cue in ("finding", "problem", "outlook")
    )
    unfit = "：" in title[:12] or bool(re.search("=", title))  # one item of a list, or maths
    bare = CUES["proposal"].match(title) and len(title.split()) < 8 and len(sentence) > 2 * len(title)
    cost = 0.6 * bool(bare) + max(0, length - 80) / 150 + max(0, 48 - length) / 45 + 0.04 * title.count(",")
    return (
        cost
        + 0.35 * (1 - len(title) / len(sentence))
        + 0.4 * pointless
        + 0.8 * unfit
        + 0.3 * bool(prose.SCRIPTED.search(title))
    )


def choose_bullets(pool: Pool, lead: Claim | None, floors: Sequence[float], room: int, about: str = "") -> list[Claim]:
    """A claim for each of `floors` that one reaches, in the paper's order. They keep to the point of `lead`."""
    chosen: list[Claim] = []
    given, point = set(prose.terms(about)), lead.vector if lead else {}
    for floor in floors:
        said, scores = [lead, *chosen] if lead else chosen, {}
        for claim, score in pool.items():
            introduced = all(terms & (given | _named_before(claim, said)) for terms in claim.needs)
            if prose.length(claim.text) > room or repeats(claim, said, 0.45) or not introduced:
                continue
            beside, alike = any(o.paragraph == claim.paragraph for o in said), similarity(claim.vector, point)
            score += 0.2 * beside + (min(0.25, alike) - 0.2 * (not beside and alike < 0.03) if lead else 0)
            score -= 0.7 * any("proposal" in claim.cues & other.cues for other in said)
            echoes = sum(other.text.split()[:n] == claim.text.split()[:n] for other in said for n in (2, 3))
            scores[claim] = score - echoes * (0.8 if claim.needs else 0.25)
        best = max(scores, key=scores.__getitem__, default=None)
        if not best or scores[best] < floor:
            break
        chosen.append(best)
        room -= prose.length(best.text)
    return sorted(chosen, key=lambda claim: claim.order)


def _named_before(claim: Claim, said: list[Claim]) -> set[str]:
    """What it may call "this": the terms of lines that stand above it on the slide, and just before it in the paper."""
    above = [other for other in said if 0 < claim.order - other.order <= 2]
    named = {term for other in above for term in other.vector}
    return named | _OWN_WORK if any("proposal" in other.cues for other in above) else named


def choose_numbers(pool: Pool) -> dict[Claim, Stat]:
    """Up to three claims, each with a measurement of its own, cut short of any other."""
    stats: dict[Claim, Stat] = {}
    values = {quantity(claim.text) or "" for claim in pool}
    for claim in sorted(pool, key=lambda claim: -pool[claim]):
        value = quantity(claim.text) or ""
        others = (claim.text.find(other) for other in values - {value})
        room = min([_LABEL_LENGTH, *(at for at in others if at > claim.text.find(value))])
        label = shorten(claim.text, room) or claim.text.rstrip(".。")
        label = label if value.split()[0] in label else claim.text.rstrip(".。")
        if len(stats) < 3 and not any(stat.value in label or value in stat.label for stat in stats.values()):
            stats[claim] = Stat(value, label + claim.text[-1] * (claim.text[-1] in ".。"))
    return dict(sorted(stats.items(), key=lambda item: item[0].order))


def repeats(claim: Claim, others: list[Claim], likeness: float) -> bool:
    return any(claim.text == other.text or similarity(claim.vector, other.vector) > likeness for other in others)
