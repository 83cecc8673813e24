"""The slides of text that a paper could fill: how much each deserves a place, and the claims that suit it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from ..outline import Section as Role
from ..paper.model import Equation, Visual
from .claims import Claim, Claims, similarity
from .grammar import has_verb
from .measures import quantity
from .roles import telling_heading

Pool = dict[Claim, float]
"""Claims, and how well each suits a slide."""
REQUIRED: tuple[Role, ...] = ("background", "method", "results", "conclusion")
FIRST, LAST = (-1, 0), (10**7, 0)
_NOTE = 16
"""Claims. With so few, a paper has no story to pick out, and is shown section by section."""
FOUND = {"finding", "verdict"}
_POINTS = {"background": "problem", "method": "idea"}
"""The cue of a claim that makes a part's point. In the other parts it is a finding."""
_OWN = {"ours", "verdict"}
STOPGAP = -9
"""The worth of a topic that is used only if its section would otherwise be missing."""


@dataclass(eq=False, slots=True)
class Topic:
    role: Role
    place: tuple[int, int]
    """Its section and sentence in the paper, which order the slides of one role."""
    worth: float
    pool: Pool = field(repr=False)
    """For its bullets."""
    leads: Pool = field(repr=False)
    """For its title."""
    name: str = ""
    """The title, unless a lead is worth more than nothing."""
    exhibit: Visual | Equation | None = None
    numbers: bool = False
    needed: bool = False
    """It gets its slide even with little to say."""
    room: int = 350
    """For its bullets, in letters."""

    @property
    def kind(self) -> str:
        return self.exhibit.kind if isinstance(self.exhibit, Visual) else "equation" if self.exhibit else "text"

    @property
    def is_picture(self) -> bool:
        return isinstance(self.exhibit, Visual) and not self.exhibit.rows


def weigh(claims: Iterable[Claim], **weights: float) -> Pool:
    """Each claim's score, moved by its role and by the cues that it shows."""
    return reweigh({claim: claim.score for claim in claims}, **weights)


def reweigh(pool: Pool, **weights: float) -> Pool:
    return {c: score + sum(weights.get(cue, 0) for cue in (c.role, *sorted(c.cues))) for c, score in pool.items()}


def note_topics(claims: Claims) -> list[Topic]:
    """A slide for each section of a very short paper. None for a longer one, or one that lacks a part of a talk."""
    if len(claims.body) > _NOTE or not {claim.role for claim in claims.body} >= set(REQUIRED):
        return []
    topics = []
    for (index, role), own in groupby(claims.body, key=lambda claim: (claim.section, claim.role)):
        pool, worth = weigh(own), 1 if role == "overview" else 2
        leads = reweigh(
            {c: -0.4 * place for place, c in enumerate(pool)}, outlook=-1, **{_POINTS.get(role, "finding"): 0.5}
        )
        topics.append(Topic(role, (index, next(iter(pool)).order), worth, pool, leads, needed=True))
    return topics


def story_topics(claims: Claims) -> Iterator[Topic]:
    """The slides that any talk has: the problem, the idea, the findings and what to remember."""
    abstract, background = claims.of("overview"), claims.of("background")
    parts = [list(part) for _, part in groupby(background, key=lambda claim: claim.section)]
    opening = next((part for part in parts if len(part) > 3), background or claims.body[:4])
    turns = (i for cue in ("idea", "ours") for i, claim in enumerate(abstract) if cue in claim.cues)
    turn = next(turns, len(abstract) // 3)
    first = next((i for i, claim in enumerate(opening) if "idea" in claim.cues), len(opening))
    own = [claim for claim in opening[min(first, 4) :] if claim.cues & {"idea", "ours"}]
    aims = [c for c in opening if any(0 <= c.order - o.order <= 1 and c.paragraph == o.paragraph for o in own)]
    yield _problem(abstract[:turn], opening[: max(first, 6)], background)
    yield _idea(claims, abstract[turn:], aims)
    yield from _findings(claims, abstract[turn:])
    yield _conclusion(claims, abstract[turn:], aims)

    ahead = (claim for claim in claims.of("discussion", "conclusion") if claim.cues & {"outlook", "problem"})
    limits = weigh((claim for claim in ahead if not claim.cues & {"finding", "proposal"}), outlook=0.4)
    yield Topic("discussion", LAST, 0.6, limits, reweigh(limits, problem=0.4, ours=0.2))

    # A paper that lacks one of the usual parts still gets each, from where such a part would be.
    for part, role in enumerate(REQUIRED):
        stretch = weigh(claims.body[part * len(claims.body) // 4 : (part + 1) * len(claims.body) // 4])
        yield Topic(role, LAST, STOPGAP, stretch, stretch, needed=True)


def _problem(abstract: list[Claim], opening: list[Claim], background: list[Claim]) -> Topic:
    """Titled by what is wrong, over the setting in which it matters."""
    others = (claim for claim in opening if "ours" not in claim.cues)
    setting = weigh((*abstract, *others), problem=0.3, idea=-0.6, overview=0.25, verdict=-0.5, narration=-0.3)
    early = {claim: score + 0.4 / (1 + place / 3) for place, (claim, score) in enumerate(setting.items())}
    early = {
        claim: score - 0.7 * ("ours" in claim.cues and "problem" not in claim.cues) for claim, score in early.items()
    }
    if len(early) < 4:
        early = weigh((c for c in background if "ours" not in c.cues), problem=0.3, background=-0.4) | early
    return Topic("background", FIRST, 3, early, reweigh(early, problem=1.1, contrast=0.15), needed=True)


def _idea(claims: Claims, summary: list[Claim], aims: list[Claim]) -> Topic:
    """Titled by what the paper proposes, over how that works. What it found is kept for later."""
    ideas = [c for c in (*summary, *aims) if not ("finding" in c.cues and quantity(c.text))]
    method = claims.of("method")
    if not ideas or len({claim.section for claim in method}) > 1:  # a lone section gets a slide of its own
        ideas += method[: max(0, 5 - len(ideas))]
    pool = weigh(ideas, idea=0.2, ours=0.2, overview=0.25, benefit=0.2)
    pool = reweigh(pool, finding=-0.3, verdict=-0.3, method=-0.5, setup=-0.2, narration=-0.5, pointer=-0.5)
    outcome = [claim for claim in summary[max(2, len(summary) // 2) :] if not claim.cues & {"idea", "ours"}]
    pool = {c: score - 0.6 * (c in outcome) for c, score in pool.items()}
    leads = reweigh(pool, idea=0.4, proposal=0.5, overview=0.15, finding=-0.3)
    leads = {c: score - 0.6 * ("idea" not in c.cues) for c, score in leads.items()}
    leads = {c: score - 0.6 * (c.role == "background" and not c.cues & {"idea", "ours"}) for c, score in leads.items()}
    if opener := next((claim for claim in summary if claim in leads and "idea" in claim.cues), None):
        leads[opener] += 0.4
    return Topic("method", FIRST, 2.5, pool, leads, needed=True)


def _findings(claims: Claims, summary: list[Claim]) -> Iterator[Topic]:
    """A slide of key numbers, from the abstract if it has enough; and one of findings in words."""
    found = [c for c in claims.of("results", "conclusion") if c.cues & FOUND and "setup" not in c.cues]
    captions = [c for v in claims.paper.visuals for c in claims.in_caption(v, "results") if "finding" in c.cues]

    def measured(among: list[Claim]) -> list[Claim]:
        own = (c for c in among if c.role != "results" or c.section < 0 or "ours" in c.cues)
        return [
            c
            for c in own
            if quantity(c.text) and (c.score > 0.1 or c in summary) and not c.needs and " but " not in c.text
        ]

    numbers = measured(summary) if len(measured(summary)) > 1 else measured(summary + found + captions)
    verdicts = weigh((c for c in summary + found if "finding" in c.cues), ours=0.3, verdict=0.2, win=0.2, proposal=-0.6)
    about = claims.vector(" ".join(claim.text for claim in numbers))
    words = {c: score + 2 * similarity(c.vector, about) for c, score in verdicts.items() if not quantity(c.text)}
    words |= reweigh(words, conclusion=-0.4 * (len(claims.of("conclusion")) < 4))  # a brief one needs its own
    headings = (s.title for s, role in zip(claims.paper.sections, claims.roles, strict=True) if role == "results")
    name = next((title for title in headings if has_verb(title) and quantity(title)), "")
    yield Topic("results", FIRST, 2, weigh(numbers, overview=0.3, ours=0.2), {} if name else words, name, numbers=True)
    late = {claim: score for claim, score in verdicts.items() if claim.role != "conclusion" and claim.cues & _OWN}
    late |= {claim: score + 0.2 for claim, score in verdicts.items() if claim.role == "overview"}
    yield Topic("results", LAST, 0.45, late, late)


def _conclusion(claims: Claims, summary: list[Claim], aims: list[Claim]) -> Topic:
    """Titled by the main finding, which a paper's abstract and its conclusion both tend to state."""
    closing = claims.of("conclusion")
    own = [c for c in closing if c.section == closing[-1].section] if len(closing) > 40 else closing
    ending = (
        own or claims.of("discussion") or [c for c in aims if c.cues & {*FOUND, "idea"} and "problem" not in c.cues]
    )
    ending = ending or sorted(claims.body, key=lambda claim: claim.score)[-6:]
    pool = weigh(
        (*summary, *ending), finding=0.3, verdict=0.3, win=0.15, ours=0.15, setup=-0.4, overview=-0.55, pointer=-1
    )
    pool = {c: score + 0.3 * bool(c.cues & {*FOUND, "idea", "benefit", "outlook"}) for c, score in pool.items()}
    pool |= {c: pool[c] - 0.5 for c in pool if "problem" in c.cues and not c.cues & {*FOUND, "outlook", "ours"}}
    leads = reweigh(pool, finding=0.3, verdict=0.15, win=0.5, ours=0.3, benefit=0.3, overview=0.45)
    leads = reweigh(leads, outlook=-1.3, narration=-0.5, proposal=-0.15, deed=-0.15)
    leads = {claim: score + similarity(claim.vector, claims.thesis) for claim, score in leads.items()}
    pool = {c: score + 0.1 * (c.role == "overview" and bool(c.cues & FOUND)) for c, score in pool.items()}
    pool = reweigh(pool, narration=-0.25)
    return Topic("conclusion", FIRST, 1.9, pool, leads, needed=True, room=380)


def section_topics(claims: Claims, stretch_length: int) -> Iterator[Topic]:
    """A long section can fill several slides, each from its own stretch of about that many claims."""
    roles = ("background", "method", "results", "discussion")
    usable = (claim for claim in claims.body if claim.role in roles and "pointer" not in claim.cues)
    for (index, role), group in groupby(usable, key=lambda claim: (claim.section, claim.role)):
        own, title = list(group), claims.paper.sections[index].title
        if role == "background":
            turn = next((place for place, claim in enumerate(own) if place > 1 and "idea" in claim.cues), len(own))
            own = [claim for claim in own[:turn] if "ours" not in claim.cues]
        if role == "results":
            own = [claim for claim in own if not claim.cues & {"setup", "narration"}]
        if role == "discussion":
            own = [claim for claim in own if "setup" not in claim.cues]
        heading, parts = claims.vector(title), max(1, round(len(own) / stretch_length))
        cue = _POINTS.get(role, "finding")
        name = telling_heading(claims.paper.sections[index])
        for stretch in filter(None, (own[n * len(own) // parts : (n + 1) * len(own) // parts] for n in range(parts))):
            pool = weigh(stretch, ours=0.1, setup=-0.15, **{cue: 0.25})
            pool = {c: score + 0.4 * similarity(c.vector, heading) + 0.15 * (c is own[0]) for c, score in pool.items()}
            worth = (
                min(0.85, sum(sorted(pool.values())[-3:]) / 3) + 0.1 * (role == "method") - 0.1 * (role == "background")
            )
            worth -= 0.3 * (role == "results" and sum("finding" in claim.cues for claim in pool) < 2)
            leads = {c: s - 0.2 + 0.6 * similarity(c.vector, heading) for c, s in reweigh(pool, **{cue: 0.4}).items()}
            yield Topic(role, (index, stretch[0].order), worth, pool, leads, name)
