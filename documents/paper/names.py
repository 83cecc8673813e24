"""People's names in a line of authors."""

import re

from .marks import CJK, END, SUP, printed

_AFFILIATION = re.compile(
    r"univ|institut|department|dept\b|school|college|laborator|\blabs?\b|cent(?:er|re)\b|research|faculty|academy|\binc\b"
    r"|corporation|hospital|division|engineering|science|technolog|google|microsoft|\bstreet\b|\broad\b|\busa\b|\d"
    r"|received|accepted|thesis|dissertation|submitted|大学|学院|研究|实验室|公司",
    re.I,
)
_PARTICLE = r"(?:van|von|de[rnl]?|d[aiou]s?|l[ae]|bin|al|ten|ter)"
_NAME = re.compile(rf"[{CJK}]{{2,4}}|(?:(?:[^\W\d_a-z][\w.’'-]*|{_PARTICLE}) ){{1,4}}[^\W\d_a-z][\w’'-]+\.?")
MARKS = re.compile(
    rf"{SUP}[^{END}]*{END}|[∗*†‡§¶⋆]|\S*@\S*|\([^)]*\)|(?:(?:Senior|Student|Life) )?(?:Member|Fellow), IEEE"
)


def names_in(marked: str) -> list[str]:
    """The names in a line of authors; none if it is an address or prose."""
    text = printed(MARKS.sub(",", marked))
    parts = [
        part.strip()
        for part in re.split(rf"[,;，、·&•]|\b(?:and|AND|[Bb]y)\b|(?<=[{CJK}]{{2}}) ", text)
        if part.strip()
    ]
    parts = [re.sub(rf"(?<=[{CJK}]) ", "", part) for part in parts]
    names, read = [], 0
    for part in parts:
        if _AFFILIATION.search(part):
            break
        read += 1
        if _NAME.fullmatch(part) or re.fullmatch(r"The \w+ (?:project|team|[Cc]ollaboration|[Cc]onsortium)", part):
            names.append(re.sub(r"\b[^\W\d_a-z]{3,}\b", lambda word: word[0].title(), part))
    return [name for name in names if not name.endswith("-")] if 2 * len(names) >= max(read, 1) else []
