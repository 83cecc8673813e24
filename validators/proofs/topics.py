"""Which part of the paper a slide retells, going by the words that each part uses more than the others do."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .cues import NAMES, hits
from .words import content_words

if TYPE_CHECKING:
    from ...documents.paper.model import Section

Topics = dict[str, dict[str, float]]  # for each stem, how it is shared among the parts; "" is any other part
_LEAST_WEIGHT, _LEAST_LEAD = 1.5, 1.25
_SHORTEST_PART = 300  # words; a shorter part would claim every word that it happens to have


def stems(text: str, shortest: int = 3) -> list[str]:
    kept = (word for word in content_words(text) if len(word) >= shortest or not word.isascii())
    return [word.removesuffix("s")[:5] for word in kept]


def long_stems(text: str) -> set[str]:
    return set(stems(text, shortest=4))


def topics_of(sections: Sequence["Section"]) -> Topics:
    counts: dict[str, Counter[str]] = {}
    part, parts = "", iter(_parts([section for section in sections if section.level == 1]))
    for section in sections:
        part = next(parts) if section.level == 1 else part
        if not hits("abstract 摘要", section.title):  # which retells every part
            text = " ".join([section.title, *(sentence.text for sentence in section.sentences)])
            counts.setdefault(part, Counter()).update(stems(text))
    rates: Topics = {}
    for part, count in counts.items():
        length = max(count.total(), _SHORTEST_PART)
        for stem, times in count.items():
            rates.setdefault(stem, {})[part] = times / length
    return {stem: {part: rate / sum(of.values()) for part, rate in of.items()} for stem, of in rates.items()}


def _parts(chapters: list["Section"]) -> list[str]:
    """By their names. If none is called the method, those between the background and the results are."""
    titles = ("" if chapter.appendix else chapter.title for chapter in chapters)
    parts = [next((name for name, cues in NAMES.items() if hits(cues, title)), "") for title in titles]
    if "method" not in parts and {"background", "results"} <= set(parts):
        for at in range(parts.index("background"), parts.index("results")):
            parts[at] = parts[at] or "method"
    return parts


def retold(text: str, topics: Topics) -> str:
    """The section that `text` is clearly drawn from, if any."""
    weights = dict.fromkeys(["", *NAMES], 0.0)
    for stem in sorted(set(stems(text))):
        for part, share in topics.get(stem, {}).items():
            weights[part] += share
    if weights["background"] == max(weights[name] for name in NAMES):
        del weights[""]  # other parts argue against earlier work too
    (_, second), (part, most) = sorted(weights.items(), key=lambda item: item[1])[-2:]
    return part if most >= max(_LEAST_WEIGHT, _LEAST_LEAD * second) else ""
