"""From lines to whole, clean sentences."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from typing import Literal

from .marks import CJK, DISPLAY, END, MATHS, NUMBERS, RUN_IN, SUB, SUP, join_lines, open_end, tidy, unmarked
from .model import Section, Sentence

BULLET = re.compile(
    r"(?:[•◦▪●■‣∙·\uf0b7\uf0a7]\s*|[–*\ufffd-] |\(?(?:\d{1,2}|[a-h]|[ivx]{1,4})[)）] ?|\d{1,2}\. (?=[A-Z]))"
)

_YEAR = r"(?:1[89]|20)\d\d[a-z]?"
_BRACKETED = rf"\[(?!0)(?:{NUMBERS}|[A-Z][A-Za-z+]{{1,5}}\d\d[a-z]?(?:, ?[A-Za-z+]+\d\d[a-z]?)*)\]"
_NUMBERED_CITATION = re.compile(rf"\s*{_BRACKETED}(?:\s*[-–,]?\s*{_BRACKETED})*")
_NAMED_CITATION = re.compile(
    rf"\s*[(\[](?=[^()\[\]]{{0,200}}?(?:[A-Z][^\W\d]*[^\W\dA-Z]|al\.),? {_YEAR}\b)[^()\[\]]{{0,400}}[)\]]"
    rf"|(?<=[a-z.]) [(\[]{_YEAR}(?:[,;] ?(?:{_YEAR}|[a-z]))*[)\]]"
)
_NEEDS_OBJECT = re.compile(
    r"(?:^|\b(?:in|of|by|see|to|from|and|or|with|as|than|like|following|unlike|on"
    r"|range|interval|refs?\.?|e\.g\.,?)|文献|[=∈(])$",
    re.I,
)
_STOP = re.compile(
    rf"[.!?][\"”’)]*(?:{SUP}[^{END}]*{END})?\s+(?=[\"“‘(\[]?{MATHS}*[A-ZÀ-Þ\d{CJK}])|[。！？][”）]?"
    rf"|(?<=[{CJK}）)\]{END}])\.(?!\d)(?=\s*[{CJK}A-Z])|(?<=\w)\.(?=[{CJK}])"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|al|cf|vs|viz|figs?|eqs?|eqns?|secs?|sect|tab|refs?|nos?|vol|pp|ch|approx|ca|resp|dr|prof|mr"
    r"|mrs|st|thm|def|alg|app|w\.r\.t|i\.i\.d|u\.s)|(?-i:(?:^|\b(?:[A-Z][a-z]*\.?|and|by) |[.(])[A-Z]))$",
    re.I,
)
_NAMED_BY_LETTER = re.compile(r"(?:Appendix|Section|Table|Figure|Model|Type|Group|Panel|Phase|Case) [A-Z]$")
_UNREADABLE = re.compile(rf"[{DISPLAY}\ufffd\ue000-\uf8ff\u0300-\u036f\u20d7ˆ˜¯∑∏∫√∂∇‖⟨⟩{{}}|^_\\]|\( *\)|, *[,.]")
_COPYRIGHT = re.compile(r"©|[Aa]ll rights reserved|\d{4} (?:Published by )?Elsevier")


def sentences(lines: Sequence[tuple[str, int]], paragraph: int, known: Container[str] = ()) -> Iterator[Sentence]:
    """The sentences of one paragraph, given as lines of marked text with their pages."""
    text, starts = "", []
    for line, _ in lines:
        title, _, rest = line.partition(RUN_IN)
        if unmarked(rest).lstrip(" .:—")[:1].isupper() and (
            not text or text[-1] in ".:" and title.rstrip()[-1:] in ".:"
        ):
            line = rest.lstrip(" .:—")  # a heading that runs into its paragraph
        line = line.replace(RUN_IN, "")
        text = open_end(text, line, known)
        starts.append(len(text))
        text += line
    start = 0
    for end in [*_ends(text), len(text)]:
        clean, damaged = _cleaned(text[start:end].strip())
        if re.search(r"[^\W\d]{2}", clean) and not _COPYRIGHT.search(clean):
            yield Sentence(clean, lines[bisect_right(starts, start) - 1][1], paragraph, damaged)
        start = end


def _ends(text: str) -> Iterator[int]:
    for stop in _STOP.finditer(text):
        before = text[max(stop.start() - 120, 0) : stop.start()]
        in_brackets = before.rfind("(") > before.rfind(")") and ")" in text[stop.end() : stop.end() + 120].split("(")[0]
        numbered = re.search(r"(?:Table|Figure|Section|Equation)s?$", before) and text[stop.end() :][:1].isdigit()
        abbreviated = text[stop.start()] == "." and (numbered or _ABBREVIATION.search(before[-24:]))
        if not in_brackets and not (abbreviated and not _NAMED_BY_LETTER.search(before)):
            yield stop.end()


def _cleaned(marked: str) -> tuple[str, bool]:
    """The sentence without citations, and whether it is unfit to quote."""
    text, needed = tidy(marked), False

    def drop(citation: re.Match[str]) -> str:
        nonlocal needed
        if citation[0].strip()[1].isdigit() and citation.re is _NAMED_CITATION:
            return ""
        if _NEEDS_OBJECT.search(citation.string[: citation.start()][-12:]):
            needed = True  # "as shown in [3]" cannot lose its citation
            return citation[0]
        return ""

    text = _NAMED_CITATION.sub(drop, _NUMBERED_CITATION.sub(drop, text)).strip().replace("al..", "al.")
    whole = re.search(r"[.!?。！？][\"”’)）]*$", text) and not re.match(r"[a-z]+\b(?!-?[A-Z])|[,.;:)，]", text)
    balanced = text.count("(") + text.count("（") == text.count(")") + text.count("）")
    maths = (
        re.search("[a-z]{24}", text)
        or marked.count(MATHS) > 3
        or DISPLAY in marked
        or _UNREADABLE.search(text)
        or END + SUB in marked
    )
    return text, bool(needed or maths or SUP in marked and END + SUP in marked or not whole or not balanced)


def abstract_of(sections: Sequence[Section]) -> str:
    has_one = sections and sections[0].title in ("Abstract", "摘要")
    return join_lines(sentence.text for sentence in sections[0].sentences) if has_one else ""


def language_of(text: str) -> Literal["en", "zh"]:
    sample = text[:50_000]
    return "zh" if 4 * len(re.findall(f"[{CJK}]", sample)) > len(re.findall("[A-Za-z]", sample)) else "en"
