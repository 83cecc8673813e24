"""Choose the slides of a talk."""

from collections import Counter
from dataclasses import dataclass

from ...base.errors import InputError
from ..outline import MAX_SLIDES, SECTIONS, Outline, Slide
from ..paper.labels import normalise_label
from ..paper.model import Paper, Visual
from ..wording import language_code
from .claims import Claims, similarity
from .equations import equation_topics
from .topics import REQUIRED, STOPGAP, Topic, note_topics, section_topics, story_topics
from .visuals import visual_topics
from .writer import Writer, share_out

FEWEST_SLIDES, USUAL_FEWEST, USUAL_MOST = 5, 10, 14
_VISUALS = 3
"""A deck shows at least this many, if the paper has them."""
_WORTHWHILE = 0.35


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
    note = note_topics(claims)
    topics = [*(note or story_topics(claims)), *visual_topics(claims), *equation_topics(claims)]
    share_out([topic for topic in topics if topic.exhibit], claims)
    for bullets, stretch in ((3, 10), (2, 6), (1, 3)):  # a short paper says less a slide before it has fewer slides
        talk = _Talk(claims, AUDIENCES[kind], Writer(claims, code, bullets))
        drafts.append(talk.choose([*topics, *([] if note else section_topics(claims, stretch))], fewest, wanted - 1))
        if note or len(drafts[-1]) >= fewest:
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
    """The slides chosen so far."""

    def __init__(self, claims: Claims, audience: Audience, writer: Writer) -> None:
        self.claims, self.audience, self.writer = claims, audience, writer
        self.slides: dict[Topic, Slide] = {}

    @property
    def lacks_pictures(self) -> bool:
        return sum(topic.is_picture for topic in self.slides) < _VISUALS

    def choose(self, topics: list[Topic], fewest: int, most: int) -> list[Slide]:
        """The most urgent topic first. Past the `fewest`, a slide has to be worth its time."""
        crowding = dict.fromkeys(topics, 0.0)
        names = {topic: self.claims.vector(topic.name) for topic in topics}
        while crowding and len(self.slides) < most:
            taken = Counter(kind for topic in self.slides for kind in (topic.role, topic.kind, topic.role + topic.kind))
            urgency = {topic: self._urgency(topic, taken, most) - crowd for topic, crowd in crowding.items()}
            topic = max(urgency, key=urgency.__getitem__)
            if len(self.slides) >= fewest and urgency[topic] < _WORTHWHILE:
                break
            del crowding[topic]
            if topic.kind == "equation" and taken["equation"] >= self.audience.equations:
                continue
            required = topic.role in REQUIRED and not taken[topic.role]
            if (required or topic.worth != STOPGAP) and (slide := self.writer.write(topic)):
                self.slides[topic] = slide
                for other in crowding:  # the same part of the paper, or much the same figure, gets less urgent
                    crowding[other] += (0.1 if other.exhibit else 0.2) * (other.place[0] == topic.place[0] >= 0)
                    crowding[other] += 0.5 * similarity(names[other], names[topic]) ** 2 * (other.kind == topic.kind)
        self._illustrate_conclusion(list(crowding))
        return [self.slides[topic] for topic in self._in_order()]

    def _illustrate_conclusion(self, unused: list[Topic]) -> None:
        """A talk so short that it lacks one of its pictures shows it on its last slide."""
        spare = max((topic for topic in unused if topic.is_picture), key=lambda topic: topic.worth, default=None)
        last = next((slide for topic, slide in self.slides.items() if topic.role == "conclusion"), None)
        if last and spare and spare.exhibit and self.lacks_pictures:
            last.figure, last.bullets = spare.exhibit.label, last.bullets[:1]

    def _in_order(self) -> list[Topic]:
        """As the paper discusses them, except that a part's figures, and its tables, stay in their numbers' order."""
        topics = sorted(self.slides, key=lambda topic: (SECTIONS.index(topic.role), topic.place))
        ranks: dict[object, int] = {visual: rank for rank, visual in enumerate(self.claims.paper.visuals)}
        numbered = sorted(topics, key=lambda topic: (SECTIONS.index(topic.role), ranks.get(topic.exhibit, 0)))
        queues = {kind: iter([topic for topic in numbered if topic.kind == kind]) for kind in {t.kind for t in topics}}
        return [next(queues[topic.kind]) for topic in topics]

    def _urgency(self, topic: Topic, taken: Counter[str], most: int) -> float:
        kind, visuals = topic.kind, taken["figure"] + taken["table"]
        if topic.role in REQUIRED and not taken[topic.role]:
            crowded = most < len(REQUIRED) + _VISUALS  # so that a picture has to stand for its part
            return 100 + topic.worth + 10 * (crowded and topic.is_picture and topic.role != "background")
        if topic.is_picture and self.lacks_pictures:
            return 10 + topic.worth
        crowd = 0.3 * max(0, taken[topic.role] + 1 - self.audience.shares.get(topic.role, 0) * most)
        crowd -= 0.8 * (topic.role == "results" and kind == "figure" and not taken["resultsfigure"])
        crowd += {"table": 0.12, "equation": 0.2}.get(kind, 0) * taken[kind]
        return topic.worth - crowd - 0.25 * isinstance(topic.exhibit, Visual) * max(0, visuals + 1 - most / 2)
