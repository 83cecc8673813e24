"""The paper's quotable sentences, each scored by how much of the argument it carries."""

import math
import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from ..outline import Section as Role
from ..paper.labels import LABEL, labels_in
from ..paper.model import Equation, Paper, Visual
from . import prose
from .lexicon import CUES, GLOSSARY
from .roles import role_by_place, section_roles

BRIEF, LONGEST = 165, 210
"""Letters: a longer sentence is cut if it can be, and past `LONGEST` is left out if it cannot."""
Vector = dict[str, float]


@dataclass(frozen=True, eq=False, slots=True)
class Claim:
    text: str
    page: int
    role: Role
    section: int
    """Its section's index in the paper; -1 in a caption."""
    paragraph: int
    order: int
    score: float
    vector: Vector
    cues: frozenset[str]
    dependent: bool


class Mention(NamedTuple):
    """A sentence that names a figure or a table."""

    section: int
    paragraph: int
    order: int
    page: int


class Claims:
    """Everything that the planner may quote, and where the paper mentions each figure."""

    def __init__(self, paper: Paper, plain_words: bool = False) -> None:
        self.paper, self.plain_words = paper, plain_words
        self.roles = section_roles(paper.sections)
        self.sentences = sentences = [
            (index, s) for index, section in enumerate(paper.sections) for s in section.sentences
        ]
        counts = Counter(term for _, sentence in sentences for term in set(prose.terms(sentence.text)))
        self.rarity = {term: math.log(1 + len(sentences) / count) for term, count in counts.items()}
        closing = " ".join(s.text for index, s in sentences if self.roles[index] == "conclusion")
        self.thesis = self.vector(f"{paper.title} " * 3 + f"{paper.abstract} " * 2 + closing)
        self.mentions: dict[str, list[Mention]] = {}
        self.body: list[Claim] = []
        unsectioned, starts = len({index for index, _ in sentences if self.roles[index] != "overview"}) < 3, {}
        for order, (index, sentence) in enumerate(sentences):
            for label in labels_in(sentence.text):
                self.mentions.setdefault(label, []).append(Mention(index, sentence.paragraph, order, sentence.page))
            opens = not order or sentences[order - 1][1].paragraph != sentence.paragraph
            role = self.roles[index]
            if unsectioned and role != "overview":
                role = role_by_place(starts.setdefault(sentence.paragraph, order) / len(sentences))
            place = (sentence.page, role, index, sentence.paragraph, order)
            bonus = 0.12 * opens - 0.5 * paper.sections[index].appendix
            if not sentence.damaged and (claim := self._claim(sentence.text, place, bonus)):
                self.body.append(claim)
        self._naming = sorted({-1, *(mention.order for mentions in self.mentions.values() for mention in mentions)})
        self.unknown_grammar = sum(prose.has_verb(claim.text) for claim in self.body) < 0.3 * len(self.body)
        """Neither English nor Chinese, so that no sentence can be safely cut."""

    def of(self, *roles: Role) -> list[Claim]:
        return [claim for claim in self.body if claim.role in roles]

    def in_caption(self, visual: Visual, role: Role) -> list[Claim]:
        parts = [re.sub(r"^\((?:\w{1,6})\):? ", "", part) for part in prose.sentences_of(visual.caption)]
        found = (self._claim(part, (visual.page, role, -1, -1, i - len(parts)), 0) for i, part in enumerate(parts))
        return [claim for claim in found if claim and prose.has_verb(claim.text)]

    def glossary(self, equation: Equation) -> list[Claim]:
        """The sentence that says what an equation's symbols stand for, if there is one."""
        for order, (index, sentence) in enumerate(self.sentences):
            near = 0 <= sentence.paragraph - equation.paragraph <= 1 and not sentence.damaged
            if near and GLOSSARY.fullmatch(sentence.text) and len(sentence.text) <= BRIEF:
                place = (sentence.page, self.roles[index], index, sentence.paragraph, order)
                return [Claim(sentence.text, *place, 1, self.vector(sentence.text), frozenset({"pointer"}), False)]
        return []

    def last_mention(self, order: int) -> int:
        """The latest sentence, up to this one, that names a figure or a table."""
        return self._naming[bisect_right(self._naming, order) - 1]

    def vector(self, text: str) -> Vector:
        weights = {t: (1 + math.log(n)) * self.rarity.get(t, 1) for t, n in Counter(prose.terms(text)).items()}
        norm = math.hypot(*weights.values())
        return {term: weight / norm for term, weight in weights.items()}

    def _claim(self, sentence: str, place: tuple[int, Role, int, int, int], bonus: float) -> Claim | None:
        text = prose.tidy(sentence)
        label = LABEL.search(text)
        if prose.length(text) > (most := min(LONGEST, label.start() if label else LONGEST)):
            text = (prose.shorten(text, most) or "") + text[-1:]
        if (brief := prose.shorten(text, BRIEF, boldly=False)) and prose.length(brief) > 70:
            text = brief + text[-1]
        if not prose.is_clean(text) or labels_in(text):
            return None
        vector = self.vector(text)
        cues = frozenset(name for name, cue in CUES.items() if cue.search(sentence if name == "problem" else text))
        jargon = len(re.findall(r"\b[A-Z]{2,}|\(|\d+", text))
        score = bonus + 2 * similarity(vector, self.thesis) - max(0, prose.length(text) - 120) / 260
        score -= max(0, jargon - 3) * 0.05 + jargon * 0.08 * self.plain_words + 0.2 * (len(vector) < 5)
        score -= 0.25 * (not prose.has_verb(text))
        score -= 0.35 * ("vague" in cues) + 0.15 * ("setup" in cues and place[1] == "results")
        return Claim(text, *place, score, vector, cues, prose.is_dependent(text))


def similarity(first: Vector, second: Vector) -> float:
    return sum(weight * second.get(term, 0) for term, weight in first.items())
