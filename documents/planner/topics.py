"""The slides of text that a paper could fill: how much each deserves a place, and the claims that suit it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from ..outline import Section as Role
from ..paper.model import Equation, Visual
from . import prose
from .claims import Claim, Claims, similarity
from .measures import quantity
from .roles import is_generic

Pool = dict[Claim, float]
"""Claims, and how well each suits a slide."""
REQUIRED: tuple[Role, ...] = ("background", "method", "results", "conclusion")
FIRST, LAST = (-1, 0), (10**7, 0)
_BRIEF_PAPER = 25
"""Claims. With so few, even a heading such as "Method" may have to title a slide."""
STOPGAP = -9
"""The worth of a topic that is used only if its section would otherwise be missing."""


@dataclass(eq=False, slots=True)
class Topic:
    role: Role
    place: tuple[int, int]
    """Its section and sentence in the paper, which order the slides of one role."""
    worth: float
    pool: Pool = field(repr=False)
    name: str = ""
    """The title, unless a claim makes a better one."""
    title_cue: str = ""
    exhibit: Visual | Equation | None = None
    numbers: bool = False
    room: int = 430
    """For its bullets, in letters."""


def weigh(claims: Iterable[Claim], **weights: float) -> Pool:
    """Each claim's score, moved by its role and by the cues that it shows."""
    return {c: c.score + sum(weights.get(cue, 0) for cue in (c.role, *sorted(c.cues))) for c in claims}


def story_topics(claims: Claims) -> Iterator[Topic]:
    """The slides that any talk has: the problem, the idea, the findings and what to remember."""
    abstract, background = claims.of("overview"), claims.of("background")
    parts = [list(part) for _, part in groupby(background, key=lambda claim: claim.section)]
    opening = next((part for part in parts if len(part) > 3), background or claims.body[:4])
    turn = next((i for i, claim in enumerate(abstract) if claim.cues & {"idea", "ours"}), len(abstract) // 3)
    verdict = max(turn + 2, len(abstract) * 2 // 3)
    first = next((i for i, claim in enumerate(opening) if "idea" in claim.cues), len(opening))

    setting = (claim for claim in (*abstract[:turn], *opening[: max(first, 6)]) if "ours" not in claim.cues)
    problem = weigh(setting, problem=0.6, idea=-0.6, finding=-0.2)
    early = {claim: score + 0.25 / (1 + place / 3) for place, (claim, score) in enumerate(problem.items())}
    yield Topic("background", FIRST, 3, early, title_cue="problem")

    aims = [claim for place, claim in enumerate(opening) if place >= first or (place > 3 and "ours" in claim.cues)]
    ideas = [c for c in (*abstract[turn:verdict], *aims) if not ("finding" in c.cues and quantity(c.text))]
    method = claims.of("method")
    if not ideas or len({claim.section for claim in method}) > 1:  # a lone section gets a slide of its own
        ideas += method[: max(0, 5 - len(ideas))]
    yield Topic("method", FIRST, 2.5, weigh(ideas, idea=0.4, ours=0.25, finding=-0.1, method=-0.6), title_cue="idea")

    yield from _findings(claims, abstract[turn:])

    closing = [claim for claim in claims.of("conclusion") if not claims.paper.sections[claim.section].appendix]
    own = [c for c in closing if c.section == closing[-1].section] if len(closing) > 40 else closing
    ending = own or claims.of("discussion")[-12:] or [c for c in aims if c.cues & {"finding", "verdict", "idea"}]
    ending = ending or sorted(claims.body, key=lambda claim: claim.score)[-6:]
    takeaways = weigh(abstract[turn:verdict], finding=0.3, overview=-0.9)
    takeaways |= weigh((*abstract[verdict:], *ending), finding=0.3, verdict=0.2, idea=0.2, setup=-0.3, overview=-0.55)
    yield Topic("conclusion", FIRST, 1.9, takeaways, title_cue="finding")

    ahead = (claim for claim in claims.of("discussion", "conclusion") if claim.cues & {"outlook", "problem"})
    yield Topic("discussion", LAST, 0.55, weigh(ahead, outlook=0.5), title_cue="outlook")

    # A paper that lacks one of the usual parts still gets each, from where such a part would be.
    for part, role in enumerate(REQUIRED):
        stretch = claims.body[part * len(claims.body) // 4 : (part + 1) * len(claims.body) // 4]
        yield Topic(role, LAST, STOPGAP, weigh(stretch))


def _findings(claims: Claims, summary: list[Claim]) -> Iterator[Topic]:
    """A slide of key numbers, from the abstract if it has enough; and one of findings in words."""
    found = [c for c in claims.of("results", "conclusion") if "finding" in c.cues and "setup" not in c.cues]
    captions = [c for v in claims.paper.visuals for c in claims.in_caption(v, "results") if "finding" in c.cues]

    def measured(among: list[Claim]) -> list[Claim]:
        return [c for c in among if quantity(c.text) and c.score > 0.15 and not c.dependent and " but " not in c.text]

    numbers = measured(summary) if len(measured(summary)) > 1 else measured(summary + found + captions)
    verdicts = weigh((claim for claim in summary + found if "finding" in claim.cues), ours=0.2)
    words = {claim: score for claim, score in verdicts.items() if not quantity(claim.text)}
    headings = (s.title for s, role in zip(claims.paper.sections, claims.roles, strict=True) if role == "results")
    name = next((title for title in headings if prose.has_verb(title) and quantity(title)), "")
    yield Topic("results", FIRST, 2, words | weigh(numbers, overview=0.3), name, numbers=True)
    yield Topic("results", LAST, 0.3, {claim: score for claim, score in verdicts.items() if claim.role != "conclusion"})


def section_topics(claims: Claims, stretch_length: int) -> Iterator[Topic]:
    """A long section can fill several slides, each from its own stretch of about that many claims."""
    usable = (c for c in claims.of("background", "method", "results", "discussion") if "pointer" not in c.cues)
    for (index, role), group in groupby(usable, key=lambda claim: (claim.section, claim.role)):
        own, title = list(group), claims.paper.sections[index].title
        if role == "background":
            turn = next((place for place, claim in enumerate(own) if place > 1 and "idea" in claim.cues), len(own))
            own = [claim for claim in own[:turn] if "ours" not in claim.cues]
        if role == "results":
            own = [claim for claim in own if "setup" not in claim.cues]
        heading, parts = claims.vector(title), max(1, round(len(own) / stretch_length))
        cue = {"background": "problem", "method": "idea", "results": "finding"}.get(role, "outlook")
        for stretch in filter(None, (own[n * len(own) // parts : (n + 1) * len(own) // parts] for n in range(parts))):
            pool = weigh(stretch, **{cue: 0.25})
            pool = {c: score + 0.4 * similarity(c.vector, heading) + 0.15 * (c is own[0]) for c, score in pool.items()}
            worth = min(0.9, sum(sorted(pool.values())[-4:]) / 4)
            worth -= 0.3 * (role == "results" and sum("finding" in claim.cues for claim in pool) < 2)
            name = "" if is_generic(title) and len(claims.body) > _BRIEF_PAPER else title
            yield Topic(role, (index, stretch[0].order), worth, pool, name, cue)
