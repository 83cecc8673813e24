"""What the proposer is told of the paper: a digest of bounded size to draft from, and short excerpts to revise with."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from ...documents.paper import Paper

# In bytes of UTF-8, which follow tokens across languages far better than characters do.
DIGEST_BYTES = 28_000
EXCERPT_BYTES = 5_000
_MOST_EQUATIONS, _MOST_TABLES = 8, 4
_MOST_SECTIONS = 80


def digest(paper: Paper, budget: int = DIGEST_BYTES) -> str:
    """The whole body if it fits. Else each section keeps its openings of paragraphs first, and appendices yield."""
    sections = paper.sections[:_MOST_SECTIONS]
    exhibits = _exhibits(paper)
    headings = [f"\n## {clip(section.title, 100)}\n" for section in sections]
    head = f"# {clip(paper.title, 300)}\n{clip(', '.join(paper.authors), 300)}\n"
    ranked = []
    for s, section in enumerate(sections):
        depths: Counter[int] = Counter()
        for n, sentence in enumerate(section.sentences):
            depths[sentence.paragraph] += 1
            need = (depths[sentence.paragraph] + len(depths) / 2 + 2 * sentence.damaged) * (1 + 2 * section.appendix)
            ranked.append((need if s else 0, (s, n), sentence.text))
    spare = budget - len("".join([head, *headings, *exhibits]).encode())
    kept = _within(((place, text) for _, place, text in sorted(ranked)), spare)
    body = [heading + " ".join(text for (s, _), text in kept if s == index) for index, heading in enumerate(headings)]
    return "\n".join([head + "".join(body), *exhibits])


def excerpts(paper: Paper, passages: Iterable[str], budget: int = EXCERPT_BYTES) -> str:
    """The paper's sentences that are nearest to each passage, taken in turn, in the paper's order."""
    sentences = [sentence.text for section in paper.sections for sentence in section.sentences]
    terms = [_terms(sentence) for sentence in sentences]
    spread = Counter(term for found in terms for term in found)
    ranked = []
    for wanted in map(_terms, passages):
        closeness = [sum(math.log(len(terms) / spread[term]) for term in found & wanted) for found in terms]
        nearest = sorted(range(len(terms)), key=closeness.__getitem__, reverse=True)[:8]
        ranked += [(rank, index) for rank, index in enumerate(nearest) if closeness[index]]
    order = dict.fromkeys(index for _, index in sorted(ranked))
    return "\n".join(text for _, text in _within((((0, index), sentences[index]) for index in order), budget))


def clip(text: str, limit: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def _exhibits(paper: Paper) -> list[str]:
    """Equations, and the tables that come as cells and not as pictures."""
    flat = " (flattened, so fraction bars are lost)" if paper.format == "pdf" else ""
    equations = [f"{item.label}{flat}: {clip(item.text, 160)}" for item in paper.equations[:_MOST_EQUATIONS]]
    tables = [f"{v.label}: {v.caption} // {' // '.join(map(' | '.join, v.rows))}" for v in paper.visuals if v.rows]
    return equations + [clip(table, 700) for table in tables[:_MOST_TABLES]]


def _within(texts: Iterable[tuple[tuple[int, int], str]], budget: int) -> list[tuple[tuple[int, int], str]]:
    """As many of the texts as fit, taken in the order given, and put back in order of place."""
    kept = []
    for place, text in texts:
        if (size := len(text.encode()) + 1) <= budget:
            budget -= size
            kept.append((place, text))
    return sorted(kept)


def _terms(text: str) -> set[str]:
    """Words, and pairs of characters in scripts that have no spaces."""
    return {*re.findall(r"[a-z0-9][a-z0-9.]*[a-z0-9]", text.lower()), *re.findall(r"(?=([^\W\x00-\u024f]{2}))", text)}
