"""The paper's quotable sentences, each scored by how much of the argument it carries."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from ..outline import Section as Role
from ..paper.labels import labels_in
from ..paper.model import Paper, Visual
from . import prose
from .roles import section_roles

LONGEST = 210
Vector = dict[str, float]
CUES = {
    name: re.compile(pattern, re.IGNORECASE)
    for name, pattern in {
        "problem": r"\b(?:however|challeng|difficult|problem|limit|lack|fail|expensive|costly|cannot|preclud|constraint"
        r"|bottleneck|suffer|unfortunately|remains?\b|important|critical|crucial|poorly|hard\b|waste|need)"
        r"|问题|挑战|困难|然而|重要",
        "idea": r"\b(?:we|this (?:paper|work|study|article|thesis)) (?:\w+ )?(?:propos|present|introduc|develop|describ"
        r"|design|built|build|investigat)|\bour (?:\w+ )?(?:approach|method|model|contribution|goal|system)"
        r"|\b(?:key idea|novel|aim of)|本文|提出",
        "finding": r"\b(?:outperform|achiev|improv|better|best|higher|lower|faster|reduc|increas|decreas|significant"
        r"|state.of.the.art|superior|we (?:find|found|observe|show)|(?:show|suggest|indicate|demonstrate)s? that|fell\b"
        r"|rose\b|cuts?\b|saves?\b)|表明|提[高升]|优于|显著",
        "outlook": r"\b(?:future|we plan|limitation|remains? to|open (?:question|problem)|further (?:work|research))"
        r"|未来|有待",
        "pointer": r"\b(?:shows?|summari[sz]es|lists|presents|illustrates|depicts|(?:shown|presented|listed|given"
        r"|summari[sz]ed|reported|found) in|denotes?|refer|error bars?|lines?|colou?rs?|axis|panels?|dashed|columns?"
        r"|rows?|left|right|circles?|bold)\b(?! that)",
    }.items()
}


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


class Claims:
    """Everything that the planner may quote, and where the paper mentions each figure."""

    def __init__(self, paper: Paper, plain_words: bool = False) -> None:
        self.paper, self.plain_words = paper, plain_words
        self.roles = section_roles(paper.sections)
        sentences = [(index, s) for index, section in enumerate(paper.sections) for s in section.sentences]
        counts = Counter(term for _, sentence in sentences for term in set(prose.terms(sentence.text)))
        self.rarity = {term: math.log(1 + len(sentences) / count) for term, count in counts.items()}
        closing = " ".join(s.text for index, s in sentences if self.roles[index] == "conclusion")
        self.thesis = self.vector(f"{paper.title} " * 3 + f"{paper.abstract} " * 2 + closing)
        self.mentions: dict[str, list[tuple[int, int, int]]] = {}
        """For each label: the section, paragraph and order of the sentences that name it."""
        self.body: list[Claim] = []
        for order, (index, sentence) in enumerate(sentences):
            for label in labels_in(sentence.text):
                self.mentions.setdefault(label, []).append((index, sentence.paragraph, order))
            opens = not order or sentences[order - 1][1].paragraph != sentence.paragraph
            place = (sentence.page, self.roles[index], index, sentence.paragraph, order)
            bonus = 0.12 * opens - 0.5 * paper.sections[index].appendix
            if not sentence.damaged and (claim := self._claim(sentence.text, place, bonus)):
                self.body.append(claim)

    def of(self, *roles: Role) -> list[Claim]:
        return [claim for claim in self.body if claim.role in roles]

    def in_caption(self, visual: Visual, role: Role) -> list[Claim]:
        parts = [re.sub(r"^\((?:\w{1,6})\):? ", "", part) for part in prose.sentences_of(visual.caption)]
        found = (self._claim(part, (visual.page, role, -1, -1, i - len(parts)), 0) for i, part in enumerate(parts))
        return [claim for claim in found if claim and prose.has_verb(claim.text)]

    def vector(self, text: str) -> Vector:
        weights = {t: (1 + math.log(n)) * self.rarity.get(t, 1) for t, n in Counter(prose.terms(text)).items()}
        norm = math.hypot(*weights.values())
        return {term: weight / norm for term, weight in weights.items()}

    def _claim(self, sentence: str, place: tuple[int, Role, int, int, int], bonus: float) -> Claim | None:
        text = prose.tidy(sentence)
        if prose.length(text) > LONGEST and prose.is_clean(text):
            text = (prose.shorten(text, LONGEST) or "") + text[-1]
        if not prose.is_clean(text) or labels_in(text):
            return None
        vector = self.vector(text)
        cues = frozenset(name for name, cue in CUES.items() if cue.search(sentence if name == "problem" else text))
        jargon = len(re.findall(r"\b[A-Z]{2,}|\(|\d+", text))
        score = bonus + 2 * similarity(vector, self.thesis) - max(0, prose.length(text) - 140) / 350
        score -= max(0, jargon - 3) * 0.05 + jargon * 0.08 * self.plain_words + 0.2 * (len(vector) < 5)
        score -= 0.2 * bool(re.search(r"\b(?:this|these|those|such) (?!paper|work|study|as\b)", text))
        return Claim(text, *place, score, vector, cues, prose.is_dependent(text))


def similarity(first: Vector, second: Vector) -> float:
    return sum(weight * second.get(term, 0) for term, weight in first.items())
