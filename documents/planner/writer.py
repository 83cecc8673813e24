"""Writes one slide after another, and remembers what has been said."""

from ..outline import Slide
from ..paper.labels import labels_in
from ..paper.model import Equation, Visual
from ..wording import section_label
from .claims import LONG, Claim, Claims, similarity
from .cues import CUES
from .grammar import has_verb, is_dependent
from .picking import choose_bullets, choose_numbers, choose_title, repeats
from .prose import is_clean, sentences_of
from .topics import Pool, Topic

_ALONE, _BESIDE = (-9, -9, 0.4), (0.4, 0.65, 0.8)
"""The least score of each bullet in turn, on a slide of text and beside an exhibit, whose title may count."""


def share_out(exhibits: list[Topic], claims: Claims) -> None:
    """A claim that can title an exhibit goes to the one that it suits best. It gains, and its rivals lose."""
    for topic in sorted(exhibits, key=lambda topic: -topic.worth - max(topic.leads.values(), default=0)):
        lead, _ = choose_title(topic, topic.leads, claims)
        topic.worth -= 0.2 * (max(topic.pool.values(), default=0) < _BESIDE[0])
        if lead:
            topic.worth += 0.05 if topic.kind == "equation" else 0.3
            for other in (other for other in exhibits if other is not topic):
                other.pool.pop(lead, None)
                other.worth -= 0.2 * (other.leads.pop(lead, 0) > 1)


class Writer:
    def __init__(self, claims: Claims, language: str, bullets: int) -> None:
        self.claims, self.language, self.bullets = claims, language, bullets
        self.said: list[Claim] = []
        self.leads: list[Claim] = []
        self.recalled: list[Claim] = []
        """The conclusion's bullets. An exhibit may be the first to make their point."""
        self.titles: set[str] = set()

    def write(self, topic: Topic) -> Slide | None:
        """None if what is left of the topic's claims would make a thin slide."""
        lead, title = choose_title(topic, self._unsaid(topic, topic.leads), self.claims)
        pool = self._beyond(title, lead, self._unsaid(topic, topic.pool))
        stats = choose_numbers(topic.pool) if topic.numbers else {}
        if topic.numbers:
            chosen, enough = list(stats), 2
        elif topic.exhibit:
            floors = _BESIDE[bool(lead) :][: min(2, self.bullets)]
            chosen, enough = choose_bullets(pool, lead, floors, topic.room, title), int(not lead)
        else:
            chosen = choose_bullets(pool, lead, _ALONE[: self.bullets], topic.room)
            enough = 1 if topic.needed else min(2, self.bullets)
        if lead and not chosen and not topic.numbers and topic.needed:
            chosen, lead, title = [lead], None, topic.name
        stale = not topic.needed and (not title or title in self.titles)
        if not isinstance(topic.exhibit, Visual) and (stale or len(chosen) < enough):
            return None
        spent = [lead, *chosen] if lead else chosen
        self.said += [claim for claim in spent if not topic.numbers or claim is lead or claim.role == "overview"]
        self.recalled = chosen if topic.role == "conclusion" else self.recalled
        self.leads += [claim for claim in spent if claim is lead or "proposal" in claim.cues]
        self.titles.add(title)
        if topic.role == "conclusion":  # what was done, what was found, what is next
            chosen = sorted(chosen, key=lambda claim: ("outlook" in claim.cues, "proposal" not in claim.cues))
        paged = self.claims.paper.format == "pdf"
        return Slide(
            topic.role,
            title or section_label(topic.role, self.language),
            bullets=[] if stats else [claim.text for claim in chosen] or self._legend(topic, title),
            stats=list(stats.values()),
            figure=topic.exhibit.label if isinstance(topic.exhibit, Visual) else "",
            equation=topic.exhibit.label if isinstance(topic.exhibit, Equation) else "",
            pages=sorted({claim.page for claim in spent if paged}),
            notes=_script(spent, pool, paged),
        )

    def _unsaid(self, topic: Topic, pool: Pool) -> Pool:
        """A conclusion may say things again, though it would rather not, least of all a title."""
        if topic.role != "conclusion":
            said = [claim for claim in self.said if not (topic.exhibit and claim in self.recalled)]
            return {claim: score for claim, score in pool.items() if not repeats(claim, said, 0.55)}
        return {
            claim: score - 0.4 * repeats(claim, self.said, 0.8) - 1.5 * repeats(claim, self.leads, 0.8)
            for claim, score in pool.items()
        }

    def _beyond(self, title: str, lead: Claim | None, pool: Pool) -> Pool:
        """The claims that say more than the title does."""
        point = self.claims.vector(title if lead or has_verb(title) else "")
        captions = [claim for claim in pool if title and claim.section < 0 and claim.text.startswith(title)]
        return {c: score for c, score in pool.items() if c not in captions and similarity(c.vector, point) < 0.6}

    def _legend(self, topic: Topic, title: str) -> list[str]:
        """Under a figure with nothing else to say: how to read it, or else its name if the title is a point."""
        if not isinstance(topic.exhibit, Visual) or topic.kind != "figure" or not topic.room:
            return []
        name, caption = topic.name + ("。" if self.claims.paper.language == "zh" else "."), topic.exhibit.caption
        new = topic.name[:20] not in title and similarity(*map(self.claims.vector, (name, title))) < 0.4
        keys = [key for key in sentences_of(caption)[1:] if CUES["pointer"].search(key) and not is_dependent(key)]
        lines = keys + [name] * (new and topic.name[1:12] in caption)
        return [line for line in lines if is_clean(line) and not labels_in(line) and len(line) <= LONG][:1]


def _script(spent: list[Claim], pool: Pool, paged: bool) -> str:
    """For the speaker: in full each sentence of which the slide left out much, and two more."""
    extra = choose_bullets({c: score for c, score in pool.items() if not repeats(c, spent, 0.6)}, None, _ALONE[:2], 420)
    lines = sorted(
        (*extra, *(claim for claim in spent if len(claim.whole) > len(claim.text) + 40)), key=lambda claim: claim.order
    )
    return "\n".join((c.whole if is_clean(c.whole) else c.text) + f" (p. {c.page})" * paged for c in lines)
