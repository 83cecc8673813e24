"""The slides that a paper's figures and tables could fill, and what the paper says of each."""

import re
from collections.abc import Iterator
from math import inf

from ..outline import Section as Role
from ..paper.model import Paper, Visual
from .claims import Claim, Claims, Mention, similarity
from .clauses import caption_title
from .cues import CUES
from .prose import sentences_of
from .roles import telling_heading
from .topics import FOUND, Pool, Topic, reweigh

_DIAGRAM = re.compile(
    r"(?i)architect|overview|framework|pipeline|schematic|workflow|diagram|structure|graphical model|框架|结构|流程"
)
_COMPARISON = re.compile(
    r"(?i)compar|results?\b|performance|better|versus|\bvs\b|accuracy|error|success rate|speed-?up|结果|比较"
)
_REFERENCE = re.compile(
    r"(?i)(?:simulation|experiment\w*|hyper-?) ?(?:parameters|settings)|notation|symbols|\bformat\b"
)
_SCENE = re.compile(r"(?i)\b(?:examples?|samples?|images?|photo\w*|illustration|screenshots?|interface|set-?up)\b")
_PANELS = re.compile(r"\(a\)[^.]{,30}\(b\)")
_NUMBERED = re.compile(r"\b(data ?set|model|experiment|study|task|case|scenario|group) (\d)\b")
_LONGEST_CELL = 200
_AKIN = 0.2
"""The likeness to a caption that ties a claim to it, with no mention near."""
_STRIP = 50
"""Points. A figure no higher than this is a line or two of detail."""
_ROOMS = ((864, 370), (540, 470))
"""Points that a slide has for a picture: under its title, or beside it."""


def visual_topics(claims: Claims) -> Iterator[Topic]:
    """A visual is worth more the more it is mentioned, the nearer it is to the thesis, and the more legible."""
    sections, seen = claims.paper.sections, set[bool]()
    for rank, visual in enumerate(claims.paper.visuals):
        if any(len(cell) > _LONGEST_CELL for row in visual.rows[:4] for cell in row):
            continue
        mentions, start = claims.mentions.get(visual.label, []), visual.caption[:120]
        diagram = bool(_DIAGRAM.search(start[:70])) and visual.kind == "figure"
        compares = bool(_COMPARISON.search(start)) and not diagram
        home = _home(claims, visual, diagram) or Mention(_printed_in(claims.paper, visual), 0, 10**6 + rank, 0)
        section = sections[home.section] if sections else None
        role = _role(claims, visual, home, diagram, compares)
        name, (squint, tall) = caption_title(visual.caption, 104) or caption_title(visual.caption, 130), _squint(visual)
        appendix = (section and section.appendix) or not visual.label.split()[-1][0].isdigit()
        worth = 0.5 + 0.3 / (1 + rank) + similarity(claims.vector(visual.caption), claims.thesis)
        worth += 0.1 * min(len(mentions), 4) if mentions else -0.3
        worth += 0.25 * (compares if role == "results" else diagram) - 0.5 * bool(_REFERENCE.search(start))
        if (diagram or (compares and role == "results")) and diagram not in seen and not appendix:
            worth += 0.4 if diagram else 0.15  # the first diagram, and the first comparison, tend to be the main ones
            seen.add(diagram)
        worth -= squint + 0.1 * (visual.kind == "table") + 0.8 * appendix
        worth -= 0.6 * bool(visual.box and visual.kind == "figure" and visual.box[3] - visual.box[1] < _STRIP)
        worth -= 0.3 * (not name or bool(CUES["pointer"].search(name) or _PANELS.match(visual.caption)))
        pool, leads = _about(claims, visual, role, home)
        leads = leads if name else {claim: score + 0.7 for claim, score in leads.items()}
        name = name or (telling_heading(section) if section and mentions else "") or visual.label
        room = 210 if squint <= 0.15 or not tall else 130 if squint < 0.5 else 0
        yield Topic(role, (home.section, home.order), worth, pool, leads, name, visual, room=room)


def _home(claims: Claims, visual: Visual, diagram: bool) -> Mention | None:
    """The mention that discusses a visual: one near it, and among the results unless it is a diagram."""

    def distance(mention: Mention) -> float:
        elsewhere = claims.roles[mention.section] != ("method" if diagram else "results")
        return abs(mention.page - visual.page) + 1.5 * (elsewhere + mention.in_passing)

    return min(claims.mentions.get(visual.label, []), key=distance, default=None)


def _role(claims: Claims, visual: Visual, mention: Mention, diagram: bool, compares: bool) -> Role:
    """That of its section, unless its caption says otherwise."""
    home = claims.roles[mention.section] if claims.roles else "results"
    if home == "background":
        near = [claim for claim in claims.of(home) if abs(claim.order - mention.order) <= 2]
        ours = any(claim.cues & {"idea", "ours"} for claim in (*near, *claims.in_caption(visual, home)))
        return "method" if diagram or ours else home
    if home == "method":
        return "results" if compares and visual.page > 0.4 * claims.last_page > 1 else home
    if home == "results":
        return "method" if diagram and _DIAGRAM.match(visual.caption) else home
    return "method" if diagram or visual.page <= 0.25 * claims.last_page else "results"


def _printed_in(paper: Paper, visual: Visual) -> int:
    """The section that a visual stands in: by its page, or in Markdown by where its caption comes in the text."""
    if paper.format == "markdown" and (at := paper.text.find(visual.caption[:24] or visual.file or "|")) > 0:
        headings = set(re.findall(r"(?m)^#+ +(?:[\d.]+ +)?(.+?) *$", paper.text[:at]))
        return max((index for index, section in enumerate(paper.sections) if section.title in headings), default=0)
    return max((index for index, section in enumerate(paper.sections) if section.page <= visual.page), default=0)


def _about(claims: Claims, visual: Visual, role: Role, home: Mention) -> tuple[Pool, Pool]:
    """Bullets and titles, from its caption and around each mention of it, up to where the text turns to another."""
    caption = claims.vector(visual.caption)
    mentions = [m for m in claims.mentions.get(visual.label, []) if abs(m.page - visual.page) <= 1 and not m.in_passing]
    mentions += [home] * (home.page > 0)
    evidence = visual.kind == "table" or _COMPARISON.search(visual.caption)  # of several named, findings are its
    places = {mention.section for mention in mentions} | {home.section, home.section + (role == "method")}
    ties = {claim: 0.95 - 0.08 * place for place, claim in enumerate(claims.in_caption(visual, role))}
    for claim in claims.body:
        if claim.section not in places or claim.role in ("overview", "conclusion"):
            continue
        if visual.label not in claims.shown_in.get(claim.paragraph, [visual.label]) or _at_odds(claim, visual):
            continue  # it is about another
        near = [0.0]
        for mention in (mention for mention in mentions if mention.section == claim.section):
            step, together = claim.order - mention.order, claim.paragraph == mention.paragraph
            if step >= 0 and claims.last_mention(claim.order) == mention.order:
                tie = 0.6 - 0.04 * step + 0.15 * (not step) if together else 0.4 - 0.02 * step
                near.append(tie - 0.6 * (mention.shared and not evidence))
            elif step < 0 and together:
                near.append(0.3 + 0.06 * step)
        ties[claim] = max(near) + 1.4 * similarity(claim.vector, caption)
    pool = {claim: tie + 0.6 * claim.score for claim, tie in ties.items() if tie > 0.2}
    pool = reweigh(pool, ours=0.1, benefit=0.15, pointer=-0.9, outlook=-0.5, narration=-0.25)
    if role == "results":
        pool = reweigh(pool, finding=0.35, verdict=0.3, win=0.2, ours=0.2, setup=-0.3, narration=-0.8)
        pool |= reweigh({c: score for c, score in pool.items() if not c.cues & FOUND}, problem=-0.7, deed=-0.25)
    subject = claims.vector(next(iter(sentences_of(visual.caption)), ""))  # a title is about the whole picture
    leads = {claim: score + similarity(claim.vector, subject) - _bar(claim, role) for claim, score in pool.items()}
    scene = role == "results" and _SCENE.search(visual.caption[:40]) and not evidence  # it shows no finding
    if role != "results" or scene:  # being in the same section is no tie
        apart = (c for c in pool if c.section >= 0 and not any(_beside(c, mention) for mention in mentions))
        strays = [c for c in apart if scene or similarity(c.vector, subject) + similarity(c.vector, caption) < _AKIN]
        leads = {claim: score for claim, score in leads.items() if claim not in strays}
        pool |= {claim: pool[claim] - 0.3 for claim in strays if "benefit" not in claim.cues}
    said = [claim for claim in pool if claim.section < 0 and claim.text[1:20] in visual.caption[:30]]
    return pool, leads | {claim: pool[claim] + 0.6 for claim in said}  # a caption that opens with its point


def _at_odds(claim: Claim, visual: Visual) -> bool:
    """It speaks of "Dataset 1", and the caption of "Dataset 2"."""
    said, shown = (set(_NUMBERED.findall(text.lower())) for text in (claim.text, visual.caption))
    return not said & shown and bool(dict(said).keys() & dict(shown).keys())


def _beside(claim: Claim, mention: Mention) -> bool:
    return claim.paragraph == mention.paragraph and abs(claim.order - mention.order) <= 5


def _bar(claim: Claim, role: Role) -> float:
    """What a claim must score to title a visual. A wrong point is worse than a plain caption."""
    if role != "results":
        return 0.72
    if "deed" in claim.cues and not claim.cues & {"verdict", "win"}:  # what was done, not what came of it
        return inf
    return 0.4 if claim.cues & FOUND else inf if claim.cues & {"narration", "setup", "problem"} else 1.25


def _squint(visual: Visual) -> tuple[float, bool]:
    """How far a slide falls short of enlarging its print for a room, and whether its height is what limits it."""
    if visual.box is None:
        return 0.05 * max(0, len(visual.rows) - 9), True
    size = max(visual.box[2] - visual.box[0], 1), max(visual.box[3] - visual.box[1], 1)
    width, height = reversed(size) if visual.sideways else size
    zoom = max(min(across / width, down / height) for across, down in _ROOMS)
    short = max(0, 1.85 - zoom) * 2 if visual.kind == "table" else max(0, 1.7 - zoom) * 0.6
    return short, height * zoom > 280
