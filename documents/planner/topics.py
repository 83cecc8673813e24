"""Every slide that a paper could fill, with how much it deserves a place and the claims that suit it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ..outline import Section as Role
from ..paper.model import Equation, Visual
from . import prose
from .claims import CUES, Claim, Claims, Mention, similarity
from .roles import is_generic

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
    title_cue: str = ""
    """What its title should show."""


def topics(claims: Claims) -> list[Topic]:
    return [*_story(claims), *_visuals(claims), *_equations(claims), *_sections(claims)]


def _pool(claims: Iterable[Claim], **weights: float) -> Pool:
    """Each claim's score, moved by the cues that it shows."""
    return {claim: claim.score + sum(weights.get(cue, 0) for cue in sorted(claim.cues)) for claim in claims}


def _story(claims: Claims) -> Iterator[Topic]:
    """The slides that any talk has: the problem, the idea, the findings and what to remember."""
    abstract, background, closing = claims.of("overview"), claims.of("background"), claims.of("conclusion")
    opening = [claim for claim in background if claim.section == background[0].section] or claims.body[:6]
    turn = next((i for i, claim in enumerate(abstract) if claim.cues & {"idea", "ours"}), len(abstract) // 3)
    first = next((i for i, claim in enumerate(opening) if "idea" in claim.cues), len(opening))
    problem = _pool(
        (c for c in (*abstract[:turn], *opening[: max(first, 6)]) if "ours" not in c.cues),
        problem=0.3,
        idea=-0.6,
        finding=-0.2,
    )
    early = {claim: score + 0.25 / (1 + place / 3) for place, (claim, score) in enumerate(problem.items())}
    yield Topic("background", "", (-1, 0), 3, early, title_cue="problem")
    findings = [c for c in (*claims.of("results"), *closing) if "finding" in c.cues and "setup" not in c.cues]
    captions = [c for v in claims.paper.visuals for c in claims.in_caption(v, "results") if "finding" in c.cues]
    measured = [c for c in (*abstract[turn:], *findings, *captions) if quantity(c.text) and c.score > 0.15]
    measured = [claim for claim in measured if not claim.dependent]
    if len(headline_numbers := [claim for claim in measured if claim.role == "overview"]) > 1:
        measured = headline_numbers
    numbers = {claim: score + 0.3 * (claim.role == "overview") for claim, score in _pool(measured).items()}
    verdicts = _pool((c for c in (*abstract[turn:], *findings) if "finding" in c.cues), ours=0.2)
    words = {claim: score for claim, score in verdicts.items() if not quantity(claim.text)}
    headings = (s.title for s, role in zip(claims.paper.sections, claims.roles, strict=True) if role == "results")
    name = next((title for title in headings if prose.has_verb(title) and quantity(title)), "")
    yield Topic("results", name, (-1, 0), 2, words | numbers, numbers=True)
    yield Topic("results", "", (1e7, 0), 0.3, verdicts)
    ideas = [c for c in (*abstract[turn:], *opening[first:], *claims.of("method")[:3]) if c not in numbers]
    idea = {
        c: score + {"overview": 0.15, "method": -0.5}.get(c.role, 0)
        for c, score in _pool(ideas, idea=0.4, finding=-0.1).items()
    }
    yield Topic("method", "", (-1, 0), 2.5, idea, title_cue="idea")
    ending = closing or claims.of("discussion")[-12:] or claims.body[-6:]
    summary = {c: score - 0.7 for c, score in _pool(abstract[turn:], finding=0.3).items()}
    takeaways = summary | _pool(ending, finding=0.25, idea=0.3, outlook=-0.1)
    yield Topic("conclusion", "", (0, 0), 4, takeaways, title_cue="finding")
    ahead = [c for c in claims.of("discussion", "conclusion") if c.cues & {"outlook", "problem"}]
    yield Topic("discussion", "", (1e6, 0), 0.55, _pool(ahead, outlook=0.5), title_cue="outlook")


def _visuals(claims: Claims) -> Iterator[Topic]:
    sections = claims.paper.sections
    for rank, visual in enumerate(claims.paper.visuals):
        mentions = claims.mentions.get(visual.label, [])
        nearby = max((i for i, section in enumerate(sections) if section.page <= visual.page), default=0)
        home, _, order, _ = min(
            mentions, key=lambda mention: abs(mention.page - visual.page), default=Mention(nearby, 0, 10**6 + rank, 0)
        )
        role = claims.roles[home] if sections else "results"
        diagram = bool(_DIAGRAM.search(visual.caption[:120])) and visual.kind == "figure"
        if role not in ("background", "method", "results") or (role == "background" and diagram):
            role = "method" if diagram else "results"
        caption = claims.vector(visual.caption)
        worth = 0.75 + 0.1 * min(len(mentions), 4) + similarity(caption, claims.thesis) + 0.25 / (1 + rank)
        worth += 0.25 * bool(_COMPARISON.search(visual.caption[:120]) if role == "results" else diagram)
        worth -= _squint(visual) + 0.1 * (visual.kind == "table") + 0.3 * (not mentions)
        worth -= 0.4 * (
            any(section.appendix for section in sections[home : home + 1]) or not visual.label.split()[-1][0].isdigit()
        )
        name = prose.caption_title(visual.caption, 104)
        if not name or CUES["pointer"].search(name):
            name, worth = name or (sections[home].title if sections else visual.label), worth - 0.25
        pool = _about(claims, visual, role, home)
        yield Topic(role, name, (home, order), worth, pool, visual, title_cue="finding" * (role == "results"))


def _about(claims: Claims, visual: Visual, role: Role, home: int) -> Pool:
    """What the paper says of a visual: around each mention of it, and in its caption."""
    caption, mentions, pool = claims.vector(visual.caption), claims.mentions.get(visual.label, []), {}
    for claim in claims.body:
        steps = [claim.order - mention.order for mention in mentions if mention.paragraph == claim.paragraph]
        after = [claim.order - mention.order for mention in mentions if mention.section == home]
        if claim.role not in ("overview", "conclusion") and (
            steps or home <= claim.section <= home + (role == "method")
        ):
            near = [0.55 - 0.06 * step if step >= 0 else 0.25 + 0.06 * step for step in steps]
            near += [0.3 - 0.03 * step for step in after if step > 0]
            pool[claim] = 0.6 * claim.score + max([0, *near]) + 1.4 * similarity(claim.vector, caption)
    pool |= {claim: 0.6 * claim.score + 0.6 for claim in claims.in_caption(visual, role)}
    weights = {"finding": 0.35 * (role == "results"), "pointer": -0.6, "outlook": -0.5, "setup": -0.15}
    pool = {claim: score + sum(weights.get(cue, 0) for cue in sorted(claim.cues)) for claim, score in pool.items()}
    return {claim: score for claim, score in pool.items() if score > (0.45 if role == "results" else 0.33)}


def _squint(visual: Visual) -> float:
    """How far a slide falls short of enlarging the visual's print to a size that a room can read."""
    if visual.box is None:
        return 0.05 * max(0, len(visual.rows) - 9)
    width, height = visual.box[2] - visual.box[0], visual.box[3] - visual.box[1]
    if visual.sideways:
        width, height = height, width
    zoom = max(min(864 / width, 370 / height), min(540 / width, 470 / height))
    return max(0, 1.7 - zoom) * (1.2 if visual.kind == "table" else 0.6)


def _equations(claims: Claims) -> Iterator[Topic]:
    sections = claims.paper.sections
    homes = {s.paragraph: index for index, section in enumerate(sections) for s in section.sentences}
    for rank, equation in enumerate(claims.paper.equations):
        home = homes.get(equation.paragraph)
        if home is None or claims.roles[home] != "method" or sections[home].appendix:
            continue
        heading = sections[home].title
        near = [c for c in claims.body if c.section == home and abs(c.paragraph - equation.paragraph) <= 1]
        about = claims.vector(f"{equation.lead_in} {equation.text} {heading}")
        pool = {c: c.score + similarity(c.vector, about) + 0.3 * (c.paragraph == equation.paragraph) for c in near}
        lead_in = claims.vector(equation.lead_in)
        pool = {
            c: score + 0.6 * similarity(c.vector, lead_in) - 0.3 * ("pointer" in c.cues) for c, score in pool.items()
        }
        if glossary := claims.glossary(equation):
            pool[glossary] = 1.5
        size = (equation.box[3] - equation.box[1]) / 400 if equation.box else len(equation.text) / 400
        if near and (equation.box or len(equation.text) < 120):
            worth = 0.6 + similarity(about, claims.thesis) + 0.5 / (1 + rank) - size
            yield Topic("method", "" if is_generic(heading) else heading, (home, near[-1].order), worth, pool, equation)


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
            pool = _pool(stretch, finding=0.3 * (role == "results"), idea=0.2 * (role == "method"), pointer=-0.3)
            if role == "background":
                turn = next((claim.order for claim in own[2:] if "idea" in claim.cues), own[-1].order + 1)
                pool = {c: score for c, score in pool.items() if "ours" not in c.cues and c.order < turn}
            if role == "results":
                pool = {claim: score for claim, score in pool.items() if "setup" not in claim.cues}
            pool = {c: score + 0.4 * similarity(c.vector, heading) + 0.15 * (c is own[0]) for c, score in pool.items()}
            cue = {"results": "finding", "background": "problem"}.get(role, "")
            worth = sum(sorted(pool.values())[-4:]) / 4
            yield Topic(
                role,
                "" if is_generic(section.title) else section.title,
                (index, stretch[0].order),
                min(worth, 0.9),
                pool,
                title_cue=cue,
            )


_NUMBER = r"(?<![\w.,–-])[$€£]?\d+(?:,\d{3})*(?:\.\d+)?(?:\s?(?:[–-]|to)\s?\d+(?:\.\d+)?)?"
_QUANTITIES = (
    rf"{_NUMBER}(?:\s?(?:%|％|×(?!\s?\d)|倍|°C)|x\b|-fold| (?:times|percent|per cent|percentage points)\b)",
    rf"(?=[\d,]+\.\d){_NUMBER}(?: [A-Z][A-Z\d]{{1,4}}\b)",
    r"(?:(?<=score of )|(?<=accuracy of ))\d+\.\d+",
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
