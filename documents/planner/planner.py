"""Choose the slides of a talk, and fill each with the paper's own sentences."""

from collections import Counter
from dataclasses import dataclass

from ...base.errors import InputError
from ..outline import MAX_SLIDES, SECTIONS, Outline, Slide
from ..paper.labels import normalise_label
from ..paper.model import Equation, Paper, Visual
from ..wording import language_code, section_label
from .claims import Claim, Claims, similarity
from .exhibits import equation_topics, visual_topics
from .grammar import has_verb
from .prose import is_clean
from .topics import FIRST, REQUIRED, STOPGAP, Pool, Topic, section_topics, story_topics
from .writing import choose_bullets, choose_numbers, choose_title, repeats

FEWEST_SLIDES, USUAL_FEWEST, USUAL_MOST = 5, 10, 14
_VISUALS = 3
"""A deck shows at least this many, if the paper has them."""
_WORTHWHILE = 0.3
_ALONE, _BESIDE = (-9, -9, 0.4), (0.4, 0.65, 0.8)
"""The least score of each bullet in turn, on a slide of text and beside an exhibit, whose title may count."""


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
    wanted = slides or min(USUAL_MOST, USUAL_FEWEST + len(claims.body) // 60 + len(paper.visuals) // 3)
    fewest, drafts = (slides or USUAL_FEWEST) - 1, []
    topics = [*story_topics(claims), *visual_topics(claims), *equation_topics(claims)]
    for topic in topics:  # of two exhibits, show the one that the paper makes a point about
        if topic.exhibit:
            topic.worth += 0.3 * bool(choose_title(topic, topic.leads, claims)[0])
            topic.worth -= 0.2 * (max(topic.pool.values(), default=0) < _BESIDE[0])
    for bullets, stretch in ((3, 10), (2, 6), (1, 3)):  # a short paper says less a slide before it has fewer slides
        talk = _Talk(claims, AUDIENCES[kind], code, bullets)
        drafts.append(talk.choose([*topics, *section_topics(claims, stretch)], fewest, wanted - 1))
        if len(drafts[-1]) >= fewest:
            break
    if not any(drafts):
        raise InputError(f"{paper.path.name} has no whole sentences or figures to make slides from")
    # Unless a number was asked for, a few full slides beat many thin ones.
    enough = fewest if slides or any(len(draft) >= fewest for draft in drafts[:2]) else FEWEST_SLIDES
    return Outline(
        title=paper.title or paper.path.stem,
        authors=list(paper.authors),
        language=code,
        notes=paper.abstract,
        slides=next((draft for draft in drafts if len(draft) >= enough), max(drafts, key=len)),
    )


def shortfalls(outline: Outline, paper: Paper) -> list[str]:
    """What a talk about this paper should have, and an outline lacks."""
    present = {slide.section for slide in outline.slides}
    found = [f'no slide has "section": "{section}"' for section in REQUIRED if section not in present]
    pictures = [visual.label for visual in paper.visuals if not visual.rows]
    shown = {normalise_label(slide.figure) for slide in outline.slides}.intersection(pictures)
    if len(shown) < (wanted := min(_VISUALS, len(pictures))):
        others = ", ".join(label for label in pictures[:12] if label not in shown)
        found.append(
            f'{len(shown)} of the paper\'s visuals shown, where {wanted} should be: add a "figure" from {others}'
        )
    return found


class _Talk:
    """The slides chosen so far, and the claims that they have spent."""

    def __init__(self, claims: Claims, audience: Audience, language: str, bullets: int) -> None:
        self.claims, self.audience, self.language, self.bullets = claims, audience, language, bullets
        self.slides: dict[Topic, Slide] = {}
        self.said: list[Claim] = []
        self.titles: list[Claim] = []

    def choose(self, topics: list[Topic], fewest: int, most: int) -> list[Slide]:
        """The most urgent topic first. Past the `fewest`, a slide has to be worth its time."""
        crowding = dict.fromkeys(topics, 0.0)
        names = {topic: self.claims.vector(topic.name) for topic in topics}
        while crowding and len(self.slides) < most:
            taken = Counter(kind for topic in self.slides for kind in (topic.role, _kind(topic)))
            urgency = {topic: self._urgency(topic, taken, most) - crowd for topic, crowd in crowding.items()}
            topic = max(urgency, key=urgency.__getitem__)
            if len(self.slides) >= fewest and urgency[topic] < _WORTHWHILE:
                break
            del crowding[topic]
            if _kind(topic) == "equation" and taken["equation"] >= self.audience.equations:
                continue
            required = topic.role in REQUIRED and not taken[topic.role]
            last_resort = required and (topic.place == FIRST or topic.worth == STOPGAP)
            if (required or topic.worth != STOPGAP) and (slide := self._write(topic, last_resort)):
                self.slides[topic] = slide
                for other in crowding:  # the same part of the paper, or much the same figure, gets less urgent
                    crowding[other] += (0.1 if other.exhibit else 0.2) * (other.place[0] == topic.place[0] >= 0)
                    crowding[other] += (
                        0.5 * similarity(names[other], names[topic]) ** 2 * (_kind(other) == _kind(topic))
                    )
        return [self.slides[topic] for topic in self._in_order()]

    def _in_order(self) -> list[Topic]:
        """As the paper discusses them, except that a part's figures keep the order of their numbers."""
        topics = sorted(self.slides, key=lambda topic: (SECTIONS.index(topic.role), topic.place))
        figures = [topic for topic in topics if _kind(topic) == "figure"]
        ranks: dict[object, int] = {visual: rank for rank, visual in enumerate(self.claims.paper.visuals)}
        numbered = iter(sorted(figures, key=lambda topic: (SECTIONS.index(topic.role), ranks[topic.exhibit])))
        return [next(numbered) if topic in figures else topic for topic in topics]

    def _urgency(self, topic: Topic, taken: Counter[str], most: int) -> float:
        kind, visuals = _kind(topic), taken["figure"] + taken["table"]
        if topic.role in REQUIRED and not taken[topic.role]:
            return 100 + topic.worth
        if _is_picture(topic) and sum(map(_is_picture, self.slides)) < _VISUALS:
            return 10 + topic.worth
        crowd = 0.3 * max(0, taken[topic.role] + 1 - self.audience.shares.get(topic.role, 0) * most)
        crowd += {"table": 0.12, "equation": 0.2}.get(kind, 0) * taken[kind]
        return topic.worth - crowd - 0.25 * isinstance(topic.exhibit, Visual) * max(0, visuals + 1 - most / 2)

    def _write(self, topic: Topic, required: bool) -> Slide | None:
        """None if what is left of the topic's claims would make a thin slide."""
        lead, title = choose_title(topic, self._unsaid(topic, topic.leads), self.claims)
        point = self.claims.vector(title if lead or has_verb(title) else "")
        pool = {c: s for c, s in self._unsaid(topic, topic.pool).items() if similarity(c.vector, point) < 0.6}
        pool = {c: s for c, s in pool.items() if not (title and c.text.startswith(title) and c.section < 0)}
        stats = choose_numbers(topic.pool) if topic.numbers else {}
        if topic.numbers:
            chosen = list(stats)
        elif topic.exhibit:
            chosen = choose_bullets(pool, lead, _BESIDE[bool(lead) :][: min(2, self.bullets)], topic.room, title)
        else:
            chosen = choose_bullets(pool, lead, _ALONE[: self.bullets], topic.room)
        if required and lead and not chosen and not topic.exhibit and not topic.numbers:
            chosen, lead, title = [lead], None, topic.name
        enough = 2 if topic.numbers else 1 if required or topic.exhibit else min(2, self.bullets)
        stale = not required and (not title or any(title == slide.title for slide in self.slides.values()))
        if not isinstance(topic.exhibit, Visual) and (stale or len(chosen) < enough):
            return None
        spent = [lead, *chosen] if lead else chosen
        self.said += [claim for claim in spent if not topic.numbers or claim is lead or claim.role == "overview"]
        self.titles += [lead] if lead else []
        extra = choose_bullets(
            {c: score for c, score in pool.items() if not repeats(c, spent, 0.6)}, None, _ALONE[:2], 420
        )
        script = [c for c in sorted((*spent, *extra), key=lambda c: c.order) if c in extra or c.whole != c.text]
        paged = self.claims.paper.format == "pdf"
        return Slide(
            topic.role,
            title or section_label(topic.role, self.language),
            bullets=[] if topic.numbers else self._bullets(topic, title, chosen),
            stats=list(stats.values()),
            figure=topic.exhibit.label if isinstance(topic.exhibit, Visual) else "",
            equation=topic.exhibit.label if isinstance(topic.exhibit, Equation) else "",
            pages=sorted({claim.page for claim in spent if paged}),
            notes="\n".join((c.whole if is_clean(c.whole) else c.text) + f" (p. {c.page})" * paged for c in script),
        )

    def _bullets(self, topic: Topic, title: str, chosen: list[Claim]) -> list[str]:
        """A picture with a point for its title, and nothing else to say, is named under it."""
        if topic.role == "conclusion":  # what was done, what was found, what is next
            chosen = sorted(chosen, key=lambda claim: ("outlook" in claim.cues, "proposal" not in claim.cues))
        caption = topic.exhibit.caption if isinstance(topic.exhibit, Visual) else ""
        named = caption and topic.room and topic.name[1:12] in caption and topic.name[:20] not in title
        stop = "。" if self.claims.paper.language == "zh" else "."
        return [claim.text for claim in chosen] or [topic.name + stop] * bool(named)

    def _unsaid(self, topic: Topic, pool: Pool) -> Pool:
        """A conclusion may say things again, though it would rather not, least of all a title."""
        if topic.role != "conclusion":
            return {claim: score for claim, score in pool.items() if not repeats(claim, self.said, 0.55)}
        return {
            claim: score - 0.4 * repeats(claim, self.said, 0.8) - 1.5 * repeats(claim, self.titles, 0.8)
            for claim, score in pool.items()
        }


def _is_picture(topic: Topic) -> bool:
    return isinstance(topic.exhibit, Visual) and not topic.exhibit.rows


def _kind(topic: Topic) -> str:
    return topic.exhibit.kind if isinstance(topic.exhibit, Visual) else "equation" if topic.exhibit else "text"
