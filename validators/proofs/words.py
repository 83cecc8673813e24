"""Comparing wording across line breaks, ligatures, case and scripts."""

import re
import unicodedata
from itertools import combinations, pairwise

from ...documents.paper.marks import CJK, has_cjk

_NUMBER = r"\d+(?:\.\d+)?"
_SMALL_WORDS = re.compile("an?|the|of|and|or|[io]n|at|to|for|from|by|with|[ai]s|are|its|their|this|that|these|vs|via")


def fold(text: str) -> str:
    """Lower case, with no accents and no compatibility forms."""
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFKD", text).casefold()
    marks = dict.fromkeys(map(ord, filter(unicodedata.combining, set(text))))
    return text.translate(marks) if marks else text


def words(text: str) -> list[str]:
    """Words and numbers. Each Chinese character is a word."""
    text = fold(text)
    return re.findall(rf"{_NUMBER}|[{CJK}]|[^\W\d_{CJK}]+" if has_cjk(text) else rf"{_NUMBER}|[^\W\d_]+", text)


def content_words(text: str) -> list[str]:
    return [
        word for word in words(text) if not _SMALL_WORDS.fullmatch(word) and (len(word) > 1 or not "a" <= word <= "z")
    ]


def foreign_words(text: str, source: str) -> list[str]:
    """The content words of `text` that `source` lacks, whatever their endings and wherever its lines broke."""
    known = words(source)
    joined, exact = "".join(known), set(known)
    pairs = exact | {a + b for a, b in zip(known, known[1:], strict=False)}

    said = words(text)  # a hyphen at the end of a line may be a real one
    pairs |= {word for pair in zip(said, said[1:], strict=False) if "".join(pair) in exact for word in pair}

    def is_known(word: str) -> bool:
        if word[0].isdigit():
            return word in exact
        return word in pairs or (len(word) > 3 and re.sub(r"(?<=...)(ing|ed|es|s)$", "", word) in joined)

    return [word for word in content_words(text) if not is_known(word)]


def exchanged(text: str, source: str) -> bool:
    """Whether `text` says "left B, right A" where `source` says "left A, right B"."""
    said, known = (set(pairwise(content_words(one))) for one in (text, source))
    lost = known - said
    return any((a, d) in lost and (c, b) in lost for (a, b), (c, d) in combinations(said - known, 2))


def turned_round(text: str, source: str) -> bool:
    """Whether `text` says "B than A" or "6 of 5" where `source` says "A than B" or "5 of 6"."""
    ours, theirs = words(text), words(source)
    said, known = (set(zip(found, found[1:], found[2:], strict=False)) for found in (ours, theirs))
    if any(
        a.isdigit() and b.isdigit() and link in ("of", "to") and (b, link, a) in known for a, link, b in said - known
    ):
        return True
    if ours.count("than") != 1 or theirs.count("than") != 1:
        return False
    (left, right), (before, after) = (
        [set(content_words(side)) for side in " ".join(["", *found, ""]).split(" than ")] for found in (ours, theirs)
    )
    return bool(left & after - before) and bool(right & before - after)
