"""Every slide that a paper could fill, with how much it deserves a place and the claims that suit it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ..outline import Section as Role
from ..paper.model import Equation, Visual
from . import prose
from .claims import Claim, Claims, similarity

Pool = dict[Claim, float]
_DIAGRAM = re.compile(
    r"architect|overview|framework|pipeline|schematic|workflow|diagram|structure|框架|结构|流程", re.I
)
_COMPARISON = re.compile(r"compar|result|performance|better|versus|\bvs\b|accuracy|error|结果|比较", re.I)


@dataclass(eq=False, slots=True)
class Topic:
    role: Role
    name: str
    """The title if no claim is short enough for one."""
    place: tuple[float, float]
    """Orders the slides of one role."""
    worth: float
    pool: Pool = field(repr=False)
    exhibit: Visual | Equation | None = None
    numbers: bool = False


def topics(claims: Claims) -> list[Topic]:
    return [*_story(claims), *_visuals(claims), *_equations(claims), *_sections(claims)]


def _pool(claims: Iterable[Claim], **weights: float) -> Pool:
    """Each claim's score, moved by the cues that it shows."""
    return {claim: claim.score + sum(weights.get(cue, 0) for cue in sorted(claim.cues)) for claim in claims}


def _story(claims: Claims) -> Iterator[Topic]:
    """The slides that any talk has: the problem, the idea, the findings and what to remember."""
    abstract, background, closing = claims.of("overview"), claims.of("background"), claims.of("conclusion")
    opening = [claim for claim in background if claim.section == background[0].section] or claims.body[:6]
    turn = next((i for i, claim in enumerate(abstract) if claim.cues & {"idea"} or _ours(claim)), len(abstract) // 3)
    problem = _pool((c for c in (*abstract[:turn], *opening) if not _ours(c)), problem=0.3, idea=-0.6)
    early = {claim: score + 0.25 / (1 + place / 3) for place, (claim, score) in enumerate(problem.items())}
    yield Topic("background", "", (-1, 0), 3, early)
    ideas = [c for c in (*abstract[turn:], *opening) if c.role == "overview" or "idea" in c.cues or _ours(c)]
    idea = _pool(ideas, idea=0.6, finding=-0.25, outlook=-1)
    yield Topic("method", "", (-1, 0), 2.5, {c: score - 0.4 * bool(quantity(c.text)) for c, score in idea.items()})
    measured = [c for c in (*abstract, *claims.of("results"), *closing) if quantity(c.text) and "finding" in c.cues]
    numbers = {claim: score + 0.3 * (claim.role == "overview") for claim, score in _pool(measured).items()}
    yield Topic("results", "", (-1, 0), 2, numbers, numbers=True)
    ending = closing or claims.of("discussion")[-12:] or claims.body[-6:]
    summary = {c: score - 0.7 for c, score in _pool(abstract[turn:], finding=0.3).items()}
    yield Topic("conclusion", "", (0, 0), 4, summary | _pool(ending, finding=0.25, idea=0.3, outlook=-0.1))
    ahead = [c for c in claims.of("discussion", "conclusion") if c.cues & {"outlook", "problem"}]
    yield Topic("discussion", "", (1e6, 0), 0.55, _pool(ahead, outlook=0.5))


def _ours(claim: Claim) -> bool:
    return bool(re.search(r"\b(?:we|our|this (?:paper|work|study))\b|本文|我们", claim.text, re.IGNORECASE))


def _visuals(claims: Claims) -> Iterator[Topic]:
    sections = claims.paper.sections
    for rank, visual in enumerate(claims.paper.visuals):
        mentions = claims.mentions.get(visual.label, [])
        inner = [mention for mention in mentions if claims.roles[mention[0]] in ("method", "results")]
        nearby = max((i for i, section in enumerate(sections) if section.page <= visual.page), default=0)
        home, _, order = (inner or mentions or [(nearby, 0, 1e6)])[0]
        role = claims.roles[home] if sections else "results"
        if role not in ("background", "method"):
            role = "method" if _DIAGRAM.search(visual.caption[:60]) and role != "results" else "results"
        caption = claims.vector(visual.caption)
        pool: Pool = {}
        for claim in claims.body:
            steps = [claim.order - at for _, paragraph, at in mentions if paragraph == claim.paragraph]
            near = max((0.6 - 0.06 * step if step >= 0 else 0.3 + 0.06 * step for step in steps), default=0)
            if claim.role in ("overview", "conclusion") or not (steps or claim.section == home):
                continue
            alike = similarity(claim.vector, caption)
            if near > 0 or alike > 0.12:
                pool[claim] = 0.6 * claim.score + near + 1.2 * alike
        pool |= {claim: 0.6 * claim.score + 0.8 for claim in claims.in_caption(visual, role)}
        for claim in pool:
            pool[claim] += 0.35 * ("finding" in claim.cues and role == "results") - 0.4 * ("pointer" in claim.cues)
        worth = 0.75 + 0.1 * min(len(mentions), 4) + similarity(caption, claims.thesis) + 0.25 / (1 + rank)
        worth += 0.25 * bool((_COMPARISON if role == "results" else _DIAGRAM).search(visual.caption[:120]))
        worth -= _squint(visual) + 0.1 * (visual.kind == "table") + 0.3 * (not mentions)
        worth -= 0.4 * (bool(sections) and sections[home].appendix)
        yield Topic(role, _caption_title(visual), (home, order), worth, pool, visual)


def _squint(visual: Visual) -> float:
    """How far a slide falls short of enlarging the visual's print to a size that a room can read."""
    if visual.box is None:
        return 0.05 * max(0, len(visual.rows) - 9)
    width, height = visual.box[2] - visual.box[0], visual.box[3] - visual.box[1]
    if visual.sideways:
        width, height = height, width
    zoom = max(min(864 / width, 370 / height), min(540 / width, 470 / height))
    return max(0, 1.7 - zoom) * (1.2 if visual.kind == "table" else 0.6)


def _caption_title(visual: Visual) -> str:
    first = prose.tidy(re.sub(r"\(\w{1,6}\):? ", "", next(iter(prose.sentences_of(visual.caption)), "")))
    phrases = [first.rstrip(".。"), *(first[: end.start()] for end in reversed(list(_PHRASE_END.finditer(first))))]
    fitting = (p for p in phrases if 4 <= prose.length(p) <= 110 and p.count("(") == p.count(")"))
    return next(fitting, visual.label)


_PHRASE_END = re.compile(
    r"[,;:，；：]\s?(?!\d)| \(| (?:for|with|using|when|where|that|which|showing|under|from|on|in) "
)


def _equations(claims: Claims) -> Iterator[Topic]:
    sections = claims.paper.sections
    homes = {s.paragraph: index for index, section in enumerate(sections) for s in section.sentences}
    for rank, equation in enumerate(claims.paper.equations):
        home = homes.get(equation.paragraph)
        if home is None or equation.box is None or claims.roles[home] != "method" or sections[home].appendix:
            continue
        near = [c for c in claims.body if c.section == home and abs(c.paragraph - equation.paragraph) <= 1]
        about = claims.vector(f"{equation.lead_in} {sections[home].title}")
        pool = {c: c.score + similarity(c.vector, about) + 0.3 * (c.paragraph == equation.paragraph) for c in near}
        if near:
            worth = (
                0.6 + similarity(about, claims.thesis) + 0.3 / (1 + rank) - (equation.box[3] - equation.box[1]) / 400
            )
            yield Topic("method", sections[home].title, (home, near[-1].order), worth, pool, equation)


def _sections(claims: Claims) -> Iterator[Topic]:
    """A long section can fill several slides, each from its own stretch of text."""
    by_section: dict[int, list[Claim]] = {}
    for claim in claims.of("background", "method", "results", "discussion"):
        by_section.setdefault(claim.section, []).append(claim)
    for index, own in by_section.items():
        section, role = claims.paper.sections[index], own[0].role
        heading, parts = claims.vector(section.title), max(1, round(len(own) / 10))
        for part in range(parts):
            stretch = own[part * len(own) // parts : (part + 1) * len(own) // parts]
            pool = _pool(stretch, finding=0.3 * (role != "method"), idea=0.2 * (role == "method"), pointer=-0.2)
            pool = {c: score + 0.4 * similarity(c.vector, heading) + 0.15 * (c is own[0]) for c, score in pool.items()}
            worth = sum(sorted(pool.values())[-4:]) / 4
            yield Topic(role, section.title, (index, stretch[0].order), min(worth, 0.9), pool)


_NUMBER = r"(?<![\w.,–-])[$€£]?\d+(?:,\d{3})*(?:\.\d+)?(?:\s?(?:[–-]|to)\s?\d+(?:\.\d+)?)?"
_QUANTITIES = (
    rf"{_NUMBER}(?:\s?(?:%|％|×(?!\s?\d)|倍|°C)|x\b|-fold| (?:times|percent|per cent|percentage points)\b)",
    rf"(?=[\d,]+\.\d){_NUMBER}(?: [A-Z][A-Z\d]{{1,4}}\b)",
    rf"{_NUMBER} ?(?:[mµnk]?s|[kMGT]Wh?|[kMGT]B|dB|[kcm]?m|kg|seconds|minutes|hours|days|years|points|million|billion)\b",
    r"(?:(?<=of )|(?<=to ))\d+\.\d+(?![\w%]|\.\d| ?[·×])",
)


def quantity(text: str) -> str | None:
    """The measurement that a sentence turns on, as printed. In "from 9% to 4%" that is where it ends."""
    for pattern in _QUANTITIES:
        found = [
            m
            for m in re.finditer(pattern, text)
            if not re.search(r"(?:from|than|over|under|least|most) $", text[: m.start()])
        ]
        if found:
            return found[0][0]
    return None
