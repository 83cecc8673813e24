"""From a topic's claims to a title and a few bullets that read as one slide."""

from . import prose
from .claims import Claim, Claims, similarity
from .lexicon import CUES
from .measures import quantity
from .topics import Pool, Topic

TITLE_LENGTHS = (96, 130)
"""What a title should keep to, and what two lines can hold."""


def choose_title(topic: Topic, pool: Pool, claims: Claims) -> tuple[Claim | None, str]:
    """The best claim that can be said in a title; failing that, the caption or the heading."""
    if prose.has_verb(topic.name):
        return None, topic.name
    best: tuple[Claim | None, str] = None, topic.name
    floor = (0.55 if topic.exhibit else 0.1) if topic.name else -9
    about = claims.vector(" ".join(c.text for c in topic.pool if quantity(c.text)) if topic.numbers else topic.name)
    for claim, score in pool.items():
        title = _headline(claim, claims)
        if not title or prose.is_dependent(title) or "pointer" in claim.cues:
            continue
        cued, alike = topic.title_cue in claim.cues, similarity(claim.vector, about)
        on_point = claim.section < 0 or score > 0.9 or alike > 0.2 or (cued and ("ours" in claim.cues or alike > 0.05))
        if topic.exhibit and topic.name and not on_point:
            continue
        merit = score + 0.4 * cued + 0.6 * ("verdict" in claim.cues and claim.role != "overview") - _awkwardness(title)
        merit += 0 if topic.exhibit else similarity(claim.vector, claims.thesis)
        merit += 0.4 * (topic.role == "conclusion" and bool(claim.cues & {"ours", "finding"}))
        merit -= 0.5 * ("setup" in claim.cues and topic.role != "method")
        merit += 2 * alike - 2 * bool(quantity(claim.text)) if topic.numbers else 0
        if merit > floor:
            floor, best = merit, (claim, title)
    return best


def _headline(claim: Claim, claims: Claims) -> str | None:
    if claims.unknown_grammar:
        return claim.text.rstrip(".") if prose.length(claim.text) <= TITLE_LENGTHS[-1] else None
    return next(filter(None, (prose.headline(claim.text, most) for most in TITLE_LENGTHS)), None)


def _awkwardness(title: str) -> float:
    length = prose.length(title)
    vague = bool(CUES["vague"].search(title)) or "：" in title[:12]  # or one item of a list
    return max(0, length - 75) / 160 + 0.2 * (length < 36) + 0.05 * title.count(",") + 1.5 * vague


def choose_bullets(pool: Pool, lead: Claim | None, count: int, room: int, likeness: float = 0.45) -> list[Claim]:
    """The best claims that fit, in the paper's order. One that leans on the sentence before comes only with it."""
    chosen: list[Claim] = []
    leaning = [claim for claim in pool if claim.dependent]
    sequels = {claim: max((pool[c] for c in leaning if _follows(c, claim)), default=-9) for claim in pool}
    for left in reversed(range(count)):
        said, scores = [lead, *chosen] if lead else chosen, {}
        for claim, score in pool.items():
            follows = any(_follows(claim, other) for other in chosen)
            if prose.length(claim.text) > room or (claim.dependent and not follows) or repeats(claim, said, likeness):
                continue
            score = max(score, (score + sequels[claim]) / 2 + 0.15) if left else score
            score += 0.15 * follows + 0.15 * any(other.paragraph == claim.paragraph for other in said)
            score -= 1.5 * any(
                other.text.split()[:2] == claim.text.split()[:2] for other in said if "idea" in other.cues
            )
            scores[claim] = score + (0.4 * similarity(claim.vector, lead.vector) if lead else 0)
        if not scores:
            break
        chosen.append(max(scores, key=scores.__getitem__))
        room -= prose.length(chosen[-1].text)
    return sorted(chosen, key=lambda claim: claim.order)


def choose_numbers(pool: Pool, lead: Claim | None) -> list[Claim]:
    """Up to three claims, each with a measurement of its own."""
    best = {quantity(claim.text): claim for claim in sorted(pool, key=pool.__getitem__) if claim is not lead}
    return choose_bullets({claim: pool[claim] for value, claim in best.items() if value}, None, 3, 480, 0.8)


def repeats(claim: Claim, others: list[Claim], likeness: float) -> bool:
    return any(claim.text == other.text or similarity(claim.vector, other.vector) > likeness for other in others)


def _follows(claim: Claim, other: Claim) -> bool:
    step = claim.order - other.order
    return claim.paragraph == other.paragraph and (step == 1 or (step == 2 and prose.names_its_subject(claim.text)))
