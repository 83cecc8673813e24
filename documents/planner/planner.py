"""Choose the slides of a talk, and fill each with the paper's own sentences."""

from collections import Counter
from dataclasses import dataclass

from ...base.errors import InputError
from ..outline import MAX_SLIDES, SECTIONS, Outline, Slide, Stat
from ..paper.model import Equation, Paper, Visual
from ..wording import language_code, section_label
from . import prose
from .claims import CUES, Claim, Claims, similarity
from .topics import Pool, Topic, quantity, topics

FEWEST_SLIDES, USUAL_FEWEST, USUAL_MOST = 5, 10, 15
TITLE_LENGTHS = (96, 124)
"""What a title should keep to, and what two lines can hold."""
_REQUIRED = ("conclusion", "background", "method", "results")


@dataclass(frozen=True, slots=True)
class Audience:
    shares: dict[str, float]
    """How a talk's slides are divided among its sections."""
    equations: int
    plain_words: bool = False


AUDIENCES = {
    "researchers": Audience({"background": 0.14, "method": 0.38, "results": 0.38, "discussion": 0.07}, 2),
    "students": Audience({"background": 0.24, "method": 0.4, "results": 0.26, "discussion": 0.07}, 1, True),
    "general": Audience({"background": 0.28, "method": 0.2, "results": 0.36, "discussion": 0.12}, 0, True),
}
_AUDIENCE_WORDS = {
    "students": ("student", "undergrad", "class", "course", "beginner", "学生"),
    "general": ("general", "public", "lay", "non-", "executive", "manage", "business", "大众"),
}


def plan(
    paper: Paper, slides: int | None = None, audience: str = "researchers", language: str | None = None
) -> Outline:
    """An outline of `slides` slides, title slide included, or fewer if the paper runs out of things to say.

    Every sentence is the paper's, so `language` sets only the section labels: nothing is translated.
    """
    if slides is not None and not FEWEST_SLIDES <= slides <= MAX_SLIDES:
        raise InputError(f"a deck has {FEWEST_SLIDES} to {MAX_SLIDES} slides, not {slides}")
    kind = next((k for k, words in _AUDIENCE_WORDS.items() if any(w in audience.lower() for w in words)), "researchers")
    claims = Claims(paper, AUDIENCES[kind].plain_words)
    code = language_code(language or "") or paper.language
    wanted = slides or min(USUAL_MOST - 1, USUAL_FEWEST + len(claims.body) // 60 + len(paper.visuals) // 3)
    drafts = []
    for bullets in (3, 2, 1):  # a short paper says less on each slide before it gives up slides
        drafts.append(_Talk(claims, AUDIENCES[kind], code, bullets).choose(wanted - 1))
        if len(drafts[-1]) >= (slides or USUAL_FEWEST) - 1:
            break
    if not any(drafts):
        raise InputError(f"{paper.path.name} has no whole sentences or figures to make slides from")
    return Outline(
        title=paper.title or paper.path.stem,
        authors=list(paper.authors),
        language=code,
        notes=paper.abstract,
        slides=max(drafts, key=len),
    )


class _Talk:
    """The slides chosen so far, and the claims that they have spent."""

    def __init__(self, claims: Claims, audience: Audience, language: str, bullets: int) -> None:
        self.claims, self.audience, self.language, self.bullets = claims, audience, language, bullets
        self.slides: dict[Topic, Slide] = {}
        self.said: list[Claim] = []

    def choose(self, count: int) -> list[Slide]:
        waiting = topics(self.claims)
        while waiting and len(self.slides) < count:
            taken = Counter(topic.role for topic in self.slides)
            topic = max(waiting, key=lambda topic: self._urgency(topic, taken, count))
            waiting.remove(topic)
            if slide := self._write(topic):
                self.slides[topic] = slide
        return [self.slides[t] for t in sorted(self.slides, key=lambda t: (SECTIONS.index(t.role), t.place))]

    def _urgency(self, topic: Topic, taken: Counter[str], count: int) -> float:
        if topic.role in _REQUIRED and not taken[topic.role]:
            return 100 + topic.worth
        kind = type(topic.exhibit)
        alike = sum(type(other.exhibit) is kind for other in self.slides)
        if kind is Visual and alike < 3:
            return 10 + topic.worth
        neighbours = sum(other.place[0] == topic.place[0] >= 0 for other in self.slides)
        over = max(0, taken[topic.role] + 1 - self.audience.shares.get(topic.role, 0) * count)
        crowd = {Visual: 0.25 * max(0, alike + 1 - count / 2), Equation: 0.2 * alike}.get(kind, 0)
        if kind is Visual:
            name = self.claims.vector(topic.name)
            crowd += (
                0.5 * max((similarity(name, self.claims.vector(other.name)) for other in self.slides), default=0) ** 2
            )
        return topic.worth - 0.3 * over - (0.1 if topic.exhibit else 0.2) * neighbours - crowd

    def _write(self, topic: Topic) -> Slide | None:
        exhibit = topic.exhibit
        if (
            isinstance(exhibit, Equation)
            and sum(bool(s.equation) for s in self.slides.values()) >= self.audience.equations
        ):
            return None
        pool = {claim: score for claim, score in topic.pool.items() if not _repeats(claim, self.said, 0.55)}
        lead, title = self._title(topic, pool)
        if title:
            pool = {claim: score for claim, score in pool.items() if not claim.text.startswith(title)}
        if topic.numbers:
            chosen = _pick(_distinct_numbers(topic.pool, lead), None, 3, 480, 0.8)
        elif exhibit:
            chosen = _pick(pool, lead, min(2, self.bullets), 260 if isinstance(exhibit, Visual) else 320)
        else:
            chosen = _pick(pool, lead, self.bullets, 460)
        required = topic.role in _REQUIRED and all(other.role != topic.role for other in self.slides)
        if any(title == slide.title for slide in self.slides.values()) and not isinstance(exhibit, Visual):
            return None
        if not title and not required and self.bullets > 1:
            return None
        if not isinstance(exhibit, Visual) and len(chosen) < min(2, self.bullets):
            if topic.numbers or not required or not (chosen or lead):
                return None
            if lead and not chosen:
                chosen, lead, title = [lead], None, topic.name
        spent = [lead, *chosen] if lead else chosen
        self.said += [c for c in spent if not topic.numbers or c is lead or c.role == "overview"]
        slide = Slide(topic.role, title or section_label(topic.role, self.language))
        if topic.numbers:
            slide.stats = [Stat(quantity(claim.text) or "", claim.text) for claim in chosen]
        else:
            slide.bullets = [claim.text for claim in chosen]
        if exhibit:
            setattr(slide, "figure" if isinstance(exhibit, Visual) else "equation", exhibit.label)
        extra = _pick({c: s for c, s in pool.items() if not _repeats(c, spent, 0.6)}, None, 2, 420)
        paged = self.claims.paper.format == "pdf"
        slide.notes = "\n".join(f"{claim.text} (p. {claim.page})" if paged else claim.text for claim in extra)
        slide.pages = sorted({claim.page for claim in spent}) if paged else []
        return slide

    def _title(self, topic: Topic, pool: Pool) -> tuple[Claim | None, str]:
        """The best claim that can be said in a title; failing that, the caption or the heading."""
        options, about = [], self.claims.vector(topic.name)
        for claim, score in pool.items():
            title = next(filter(None, (prose.headline(claim.text, most) for most in TITLE_LENGTHS)), None)
            if not title or prose.is_dependent(title) or "pointer" in claim.cues:
                continue
            cued = topic.title_cue in claim.cues
            if (
                topic.exhibit
                and topic.name
                and not (cued or claim.section < 0 or score > 0.9 or similarity(claim.vector, about) > 0.2)
            ):
                continue
            merit = score + 0.4 * cued - max(0, prose.length(title) - 75) / 160 - 0.05 * title.count(",")
            merit -= 0.5 * ("setup" in claim.cues and topic.role == "results") + 0.8 * bool(CUES["vague"].search(title))
            merit -= 0.2 * (prose.length(title) < 36) + 0.6 * (topic.numbers and bool(quantity(claim.text)))
            options.append((merit, claim, title))
        floor = 0.55 if isinstance(topic.exhibit, Visual) else 0.1 if topic.name else -9
        merit, claim, title = max(options, key=lambda option: option[0], default=(floor, None, ""))
        return (claim, title) if merit > floor and not prose.has_verb(topic.name) else (None, topic.name)


def _repeats(claim: Claim, others: list[Claim], limit: float) -> bool:
    return any(claim.text == other.text or similarity(claim.vector, other.vector) > limit for other in others)


def _pick(pool: Pool, lead: Claim | None, count: int, room: int, likeness: float = 0.45) -> list[Claim]:
    """The best claims that fit, in the paper's order. One that leans on the sentence before comes only with it."""
    chosen: list[Claim] = []
    sequels = {claim: [other for other in pool if other.dependent and _follows(other, claim)] for claim in pool}
    for left in reversed(range(count)):
        said, scores = [lead, *chosen] if lead else chosen, {}
        for claim, score in pool.items():
            follows = any(_follows(claim, other) for other in chosen)
            if prose.length(claim.text) > room or (claim.dependent and not follows) or _repeats(claim, said, likeness):
                continue
            sequel = max((pool[other] for other in sequels[claim]), default=score) if left else score
            score = max(score, (score + sequel) / 2) + 0.1 * follows
            score += 0.15 * any(other.paragraph == claim.paragraph for other in said)
            scores[claim] = score + (0.4 * similarity(claim.vector, lead.vector) if lead else 0)
        if not scores:
            break
        chosen.append(max(scores, key=scores.__getitem__))
        room -= prose.length(chosen[-1].text)
    return sorted(chosen, key=lambda claim: claim.order)


def _follows(claim: Claim, other: Claim) -> bool:
    step = claim.order - other.order
    return claim.paragraph == other.paragraph and (step == 1 or (step == 2 and prose.names_its_subject(claim.text)))


def _distinct_numbers(pool: Pool, lead: Claim | None) -> Pool:
    best = {quantity(claim.text): claim for claim in sorted(pool, key=pool.__getitem__) if claim is not lead}
    return {claim: pool[claim] for value, claim in best.items() if value and not claim.dependent}
