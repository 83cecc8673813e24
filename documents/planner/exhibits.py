"""The slides that a paper's figures, tables and equations could fill, and what the paper says of each."""

import re
from collections.abc import Iterator

from ..outline import Section as Role
from ..paper.model import Paper, Visual
from . import prose
from .claims import Claims, Mention, similarity
from .lexicon import CUES
from .roles import is_generic
from .topics import Pool, Topic

_DIAGRAM = re.compile(r"(?i)architect|overview|framework|pipeline|schematic|workflow|diagram|structure|框架|结构|流程")
_COMPARISON = re.compile(r"(?i)compar|result|performance|better|versus|\bvs\b|accuracy|error|结果|比较")
_LONGEST_CELL = 200
_ROOMS = ((864, 370), (540, 470))
"""Points that a slide has for a picture: under its title, or beside it."""


def visual_topics(claims: Claims) -> Iterator[Topic]:
    """A visual is worth more the more it is mentioned, the nearer it is to the thesis, and the more legible."""
    sections = claims.paper.sections
    for rank, visual in enumerate(claims.paper.visuals):
        if any(len(cell) > _LONGEST_CELL for row in visual.rows[:4] for cell in row):
            continue
        mentions = claims.mentions.get(visual.label, [])
        unmentioned = Mention(_printed_in(claims.paper, visual), 0, 10**6 + rank, 0)
        home = min(mentions, key=lambda mention: abs(mention.page - visual.page), default=unmentioned)
        section = sections[home.section] if sections else None
        role = claims.roles[home.section] if section else "results"
        diagram = bool(_DIAGRAM.search(visual.caption[:120])) and visual.kind == "figure"
        if role not in ("background", "method", "results") or (role == "background" and diagram):
            role = "method" if diagram else "results"
        name, (squint, tall) = prose.caption_title(visual.caption, 104), _squint(visual)
        appendix = (section and section.appendix) or not visual.label.split()[-1][0].isdigit()
        worth = 0.75 + 0.25 / (1 + rank) + similarity(claims.vector(visual.caption), claims.thesis)
        worth += 0.1 * min(len(mentions), 4) if mentions else -0.3
        worth += 0.25 * bool(_COMPARISON.search(visual.caption[:120]) if role == "results" else diagram)
        worth -= squint + 0.1 * (visual.kind == "table") + 0.4 * appendix
        worth -= 0.3 * (not name or bool(CUES["pointer"].search(name)))
        topic = Topic(role, (home.section, home.order), worth, _about(claims, visual, role, home), exhibit=visual)
        topic.name = name or (section.title if section else visual.label)
        topic.title_cue, topic.room = "finding" * (role == "results"), 130 if tall and squint > 0.15 else 230
        yield topic


def _printed_in(paper: Paper, visual: Visual) -> int:
    """The section that a visual stands in: by its page, or in Markdown by where its caption comes in the text."""
    if paper.format == "markdown" and (at := paper.text.find(visual.caption[:24] or visual.file or "|")) > 0:
        headings = set(re.findall(r"(?m)^#+ +(?:[\d.]+ +)?(.+?) *$", paper.text[:at]))
        return max((index for index, section in enumerate(paper.sections) if section.title in headings), default=0)
    return max((index for index, section in enumerate(paper.sections) if section.page <= visual.page), default=0)


def _about(claims: Claims, visual: Visual, role: Role, home: Mention) -> Pool:
    """The claims in a visual's caption and around each mention of it, up to where the text turns to another."""
    caption, pool = claims.vector(visual.caption), {}
    mentions = [m for m in claims.mentions.get(visual.label, []) if m is home or abs(m.page - visual.page) <= 1]
    places = {mention.section for mention in mentions} | {home.section, home.section + (role == "method")}
    for claim in claims.body:
        if claim.section not in places or claim.role in ("overview", "conclusion"):
            continue
        near = [0.0]
        for mention in mentions:
            step, together = claim.order - mention.order, claim.paragraph == mention.paragraph
            if step >= 0 and claims.last_mention(claim.order) == mention.order:
                near.append(0.6 - 0.06 * step if together else 0.35 - 0.03 * step)
            elif step < 0 and together:
                near.append(0.25 + 0.06 * step)
        alike = similarity(claim.vector, caption)
        if max(near) > 0.1 or alike > 0.2 or (role == "method" and claim.score > 0.45):
            pool[claim] = 0.6 * claim.score + max(near) + 1.4 * alike
    pool |= {claim: 0.6 * claim.score + 0.6 for claim in claims.in_caption(visual, role)}
    weights = {
        "finding": 0.35 * (role == "results"),
        "pointer": -0.6,
        "outlook": -0.5,
        "setup": -0.3 * (role == "results"),
    }
    pool = {claim: score + sum(weights.get(cue, 0) for cue in sorted(claim.cues)) for claim, score in pool.items()}
    return {claim: score for claim, score in pool.items() if score > 0.3}


def _squint(visual: Visual) -> tuple[float, bool]:
    """How far a slide falls short of enlarging its print for a room, and whether its height is what limits it."""
    if visual.box is None:
        return 0.05 * max(0, len(visual.rows) - 9), True
    size = max(visual.box[2] - visual.box[0], 1), max(visual.box[3] - visual.box[1], 1)
    width, height = reversed(size) if visual.sideways else size
    zoom = max(min(across / width, down / height) for across, down in _ROOMS)
    short = max(0, 1.85 - zoom) * 1.5 if visual.kind == "table" else max(0, 1.7 - zoom) * 0.6
    return short, height * zoom > 280


def equation_topics(claims: Claims) -> Iterator[Topic]:
    """The method's early, short equations, with the sentences that introduce them."""
    homes = {sentence.paragraph: index for index, sentence in claims.sentences}
    for rank, equation in enumerate(claims.paper.equations):
        home = homes.get(equation.paragraph)
        if home is None or claims.roles[home] != "method" or claims.paper.sections[home].appendix:
            continue
        heading, lead_in = claims.paper.sections[home].title, claims.vector(equation.lead_in)
        about = claims.vector(f"{equation.lead_in} {equation.text} {heading}")
        pool = {
            claim: claim.score
            + similarity(claim.vector, about)
            + 0.6 * similarity(claim.vector, lead_in)
            + 0.3 * ((claim.paragraph == equation.paragraph) - ("pointer" in claim.cues))
            for claim in claims.body
            if claim.section == home and abs(claim.paragraph - equation.paragraph) <= 1
        }
        size = equation.box[3] - equation.box[1] if equation.box else len(equation.text)
        if pool and size < 110:
            place = home, max(claim.order for claim in pool)
            pool |= dict.fromkeys(claims.glossary(equation), 1.5)
            worth = 0.6 + similarity(about, claims.thesis) + 0.5 / (1 + rank) - size / 400
            yield Topic(
                "method", place, worth, pool, "" if is_generic(heading) else heading, exhibit=equation, room=270
            )
