"""The paper's quotable sentences, each scored by how much of the argument it carries."""

import math
import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..outline import Section as Role
from ..paper.labels import LABEL, labels_in
from ..paper.model import Equation, Paper, Sentence, Visual
from . import prose
from .clauses import introduced, sequels, shorten
from .cues import cues_of
from .grammar import has_verb, is_dependent, is_sentence, references
from .lexicon import GLOSSARY, ROADMAP
from .roles import role_by_place, section_roles

BRIEF, LONG, LONGEST = 115, 150, 200
"""Letters. A sentence is cut gently to be brief, boldly if it is long, and is left out if it stays past the longest."""
_NAME = re.compile(r"\b(?:[A-Za-z]+[A-Z]\w*|(?<=[Tt]he )[A-Z][a-z]+)")
_CHRISTENED = re.compile(
    r"\b(?:[Ww]e|paper) (?:\w+ )?(?:propose|present|introduce|develop)s? "
    r"(?:(?:[\w-]+ ){0,9}?(?:\((?=\w+\)(?:[,.]| that| which))|(?:called|named|dubbed) )"
    r"|[\w -]{0,50}, (?=the [A-Z]))?((?:the )?\w+)"
)
_FINDINGS = ("overview", "results", "conclusion")
Vector = dict[str, float]
Place = tuple[int, Role, int, int, int]
"""A claim's page, role, section, paragraph and order."""


@dataclass(frozen=True, eq=False, slots=True)
class Claim:
    text: str
    whole: str
    """The sentence before it was cut."""
    page: int
    role: Role
    section: int
    """Its section's index in the paper; -1 in a caption."""
    paragraph: int
    order: int
    score: float
    vector: Vector
    cues: frozenset[str]
    needs: tuple[frozenset[str], ...] = ()
    """The terms of each thing that it calls "this". Its slide must have used one of them."""


class Mention(NamedTuple):
    """A sentence that names a figure or a table."""

    section: int
    paragraph: int
    order: int
    page: int
    shared: bool = False
    """It names others too, so what follows may be about them."""
    in_passing: bool = False
    """Its paragraph began with another."""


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
        self.last_page = max((s.page for index, s in sentences if not paper.sections[index].appendix), default=1)
        opening = " ".join(s.text for index, s in sentences if self.roles[index] in ("overview", "background"))
        self.names = _own_names(paper.title, opening)
        self.unknown_grammar = sum(has_verb(s.text) for _, s in sentences[:100]) < 0.3 * len(sentences[:100])
        """Neither English nor Chinese, so that no sentence can be safely cut."""
        self.mentions = _mentions(sentences)
        self.shown_in: dict[int, list[str]] = {}
        """The figures and tables that each paragraph names."""
        for label, mentions in self.mentions.items():
            for mention in mentions:
                self.shown_in.setdefault(mention.paragraph, []).append(label)
        self.body: list[Claim] = []
        unsectioned, starts = len({index for index, _ in sentences if self.roles[index] != "overview"}) < 3, {}
        for order, (index, sentence) in enumerate(sentences):
            opens = not order or sentences[order - 1][1].paragraph != sentence.paragraph
            role = self.roles[index]
            if unsectioned and role != "overview":
                role = role_by_place(starts.setdefault(sentence.paragraph, order) / len(sentences))
            place = (sentence.page, role, index, sentence.paragraph, order)
            bonus = 0.12 * opens - 0.6 * paper.sections[index].appendix
            # By the time of its findings, a talk's few plain symbols have been seen.
            symbolic = role in _FINDINGS and prose.SCRIPTED.search(sentence.text) and sentence.text[0].isupper()
            if not sentence.damaged or symbolic:
                self.body += self._claims(sentence.text, place, bonus - 0.15 * sentence.damaged)
        self._naming = sorted({-1, *(mention.order for mentions in self.mentions.values() for mention in mentions)})

    def of(self, *roles: Role) -> list[Claim]:
        """Appendices aside."""
        return [c for c in self.body if c.role in roles and not self.paper.sections[c.section].appendix]

    def in_caption(self, visual: Visual, role: Role) -> list[Claim]:
        parts = [re.sub(r"^\(\w{1,6}\)(?:[-–]\(\w\))?:? ", "", part) for part in prose.sentences_of(visual.caption)]
        parts = [part if part.endswith((".", "。")) else f"{part}." for part in parts]
        found = (self._claim(part, (visual.page, role, -1, -1, i - len(parts)), 0) for i, part in enumerate(parts))
        return [claim for claim in found if claim and has_verb(claim.text)]

    def explaining(self, equation: Equation) -> list[Claim]:
        """What leads up to an equation or names its symbols. Beside it, a sentence may use them."""
        found: list[Claim | None] = []
        for order, (index, sentence) in enumerate(self.sentences):
            if abs(step := sentence.paragraph - equation.paragraph) > 1:
                continue
            place: Place = sentence.page, self.roles[index], index, sentence.paragraph, order
            text = sentence.text
            if step >= 0 and not sentence.damaged and len(text) <= LONG and GLOSSARY.fullmatch(text):
                found.append(Claim(text, text, *place, 1, self.vector(text), frozenset({"glossary"})))
            elif not step and equation.lead_in and equation.lead_in in text:
                lead, clause = introduced(equation.lead_in)
                claim = self._claim(f"{lead}.", place, 0.3) if clause and len(lead) > 45 else None
                found.append(claim and replace(claim, cues=claim.cues | {"lead_in"}))
            elif step <= 0 and len(text) <= LONG and prose.SCRIPTED.search(text):
                found.append(self._claim(text, place, 0.1))
        return list(filter(None, found))

    def last_mention(self, order: int) -> int:
        """The latest sentence, up to this one, that names a figure or a table."""
        return self._naming[bisect_right(self._naming, order) - 1]

    def vector(self, text: str) -> Vector:
        weights = {t: (1 + math.log(n)) * self.rarity.get(t, 1) for t, n in Counter(prose.terms(text)).items()}
        norm = math.hypot(*weights.values())
        return {term: weight / norm for term, weight in weights.items()}

    def _claims(self, sentence: str, place: Place, bonus: float) -> list[Claim]:
        """Its start; and what it goes on to say, if that was cut off and tells of a result or sums up the paper."""
        first = self._claim(sentence, place, bonus)
        found, summary = [first] if first else [], place[1] in ("overview", "conclusion")
        for rest in sequels(prose.tidy(sentence), len(first.text) - 1 if first else 0):
            claim = None if ROADMAP.search(sentence) else self._claim(rest, place, bonus - 0.05)
            if claim and (summary or claim.cues & {"finding", "benefit"}) and not claim.cues & {"narration", "setup"}:
                return [*found, replace(claim, whole=claim.text)]
        return found

    def _claim(self, sentence: str, place: Place, bonus: float) -> Claim | None:
        whole = prose.tidy(sentence)
        text = _condensed(whole)
        if not prose.is_clean(text) or labels_in(text) or is_dependent(text) or ROADMAP.search(sentence):
            return None
        vector, cues, length = self.vector(text), cues_of(text, sentence), prose.length(text)
        if self.names.intersection(_NAME.findall(text)):
            cues |= {"ours"}
        jargon = len(re.findall(r"\b[A-Z]{2,}|\(|\d+|[\u0370-\u03ff₀-₉]|\b[b-zB-HJ-Z]\b(?![-.])", text))
        score = bonus + 2 * similarity(vector, self.thesis) - max(0, length - 100) / 180
        score -= max(0, jargon - 3) * 0.05 + jargon * 0.08 * self.plain_words + 0.25 * (len(vector) < 5)
        score -= 1.2 * (not self.unknown_grammar and not is_sentence(text)) + 0.35 * ("narration" in cues)
        needs = tuple(frozenset(prose.terms(words)) for words in references(text))
        return Claim(text, whole, *place, score - 0.15 * bool(needs), vector, cues, needs)


def _mentions(sentences: list[tuple[int, Sentence]]) -> dict[str, list[Mention]]:
    found: dict[str, list[Mention]] = {}
    subjects: dict[int, list[str]] = {}
    for order, (section, sentence) in enumerate(sentences):
        for label in (labels := labels_in(sentence.text)):
            in_passing = label not in subjects.setdefault(sentence.paragraph, labels)
            mention = Mention(section, sentence.paragraph, order, sentence.page, len(labels) > 1, in_passing)
            found.setdefault(label, []).append(mention)
    return found


def _condensed(sentence: str) -> str:
    """Cut before any figure's label, and as near to `BRIEF` as is safe. Empty if that leaves it too long."""
    label = LABEL.search(sentence)
    room = min(label.start(), LONGEST) if label else LONGEST
    for most, boldly, least in ((BRIEF, False, 55), (LONG, False, 55), (LONG, True, 55), (LONGEST, True, 0)):
        cut = shorten(sentence, min(most, room), boldly)
        if cut and sentence.startswith(cut) and len(sentence) - len(cut) <= 1:
            return sentence
        if cut and prose.length(cut) > least:
            return cut + ("。" if sentence.endswith("。") else ".")
    return ""


def _own_names(title: str, opening: str) -> set[str]:
    """What a paper calls its own method: a name before its title's colon, or one that it says it proposes."""
    named = [title.partition(":")[0] * (":" in title), *_CHRISTENED.findall(opening)]
    return {name for phrase in named for name in _NAME.findall(phrase)[:1]}


def similarity(first: Vector, second: Vector) -> float:
    return sum(weight * second.get(term, 0) for term, weight in first.items())
