"""From lines to whole, clean sentences.

Marked text carries what the type showed: `SUP` or `SUB` opens a script and `END` closes it, and `MATHS` stands before
each run of mathematical letters. `DISPLAY` stands for a displayed formula, and `RUN_IN` ends the bold words that
open a line.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Literal

from .model import Section, Sentence

SUP, SUB, END, MATHS, DISPLAY, RUN_IN = "\x01", "\x02", "\x03", "\x04", "\x05", "\x06"
CJK = "\u3400-\u9fff"
BULLET = re.compile(
    r"(?:[•◦▪●■‣∙·\uf0b7\uf0a7]\s*|[–*\ufffd-] |\(?(?:\d{1,2}|[a-h]|[ivx]{1,4})[)）] ?|\d{1,2}\. (?=[A-Z]))"
)

_SCRIPT = re.compile(rf"([{SUP}{SUB}])([^{END}]*){END}")
_SCRIPTS = {
    SUP: dict(zip("0123456789+-−–()n,", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾ⁿ˒", strict=True)),
    SUB: dict(zip("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋", strict=True)),
}
_ACCENTS = dict(
    zip("˛˙˝´`¨ˆ˜ˇ˘˚¸", "\u0328\u0307\u030b\u0301\u0300\u0308\u0302\u0303\u030c\u0306\u030a\u0327", strict=True)
)
_YEAR = r"(?:1[89]|20)\d\d[a-z]?"
_NUMBERS = r"\d{1,3}(?:\s*[-–−,，;~]\s*\d{1,3})*"
_BRACKETED = rf"\[(?!0)(?:{_NUMBERS}|[A-Z][A-Za-z+]{{1,5}}\d\d[a-z]?(?:, ?[A-Za-z+]+\d\d[a-z]?)*)\]"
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
_NOTE_MARK = re.compile(
    rf"(?:(?<=[a-z]{{4}})|(?<=[A-Z]{{3}})|(?<=[A-Za-z])(?= {SUP}[^{END}]*{END}[ .,])"
    rf"|(?<=[^\d\s][.,;:”])|(?<=[{CJK}])|(?<=\d\d[.,])) ?{SUP}\[?{_NUMBERS}\]?{END}"
    rf"|(?<=[\w.,)]) ?{SUP}(?:\[{_NUMBERS}\]|[†‡§¶]+){END}"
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
_SUFFIX = re.compile(r"[aeiu]?(?:tion|tive|tor|bilit|ble|ment|ness|lit|tie|cal|nce|[sz][aei]|ngly|ship|graph)")
_COPYRIGHT = re.compile(r"©|[Aa]ll rights reserved|\d{4} (?:Published by )?Elsevier")
_SUSPENDED = re.compile(r"(?:and|or|to)\b")
_COMPOUNDING = {"based", "aware", "free", "driven", "like", "level", "scale", "specific", "wise"}
_PREFIXES = {"self", "well", "non", "semi", "multi", "cross", "high", "low", "long", "short", "large", "state", "real"}


def unmarked(text: str) -> str:
    return re.sub(f"[{SUP}-{RUN_IN}]", "", text)


def printed(marked: str) -> str:
    """Plain text in which a script stays apart from its base: 10⁹ never becomes 109."""
    text = unmarked(_SCRIPT.sub(_script, marked)) if not marked.isprintable() else marked
    if text.isascii():
        return text
    text = re.sub(r"([˛˙˝´`¨ˆ˜ˇ˘˚¸])([A-Za-zı])", lambda m: m[2].replace("ı", "i") + _ACCENTS[m[1]], text)
    return unicodedata.normalize("NFC", text)


def _script(match: re.Match[str]) -> str:
    kind, text = match[1], match[2].replace(" ", "")
    if text in ("-", ".", ","):
        return text
    if all(character in _SCRIPTS[kind] for character in text):
        return "".join(_SCRIPTS[kind][character] for character in text)
    if text in ("st", "nd", "rd", "th", "∗", "*", "′", "®", "™", "†", "‡") or text.startswith("["):
        return text
    return "°" if text in ("◦", "o") and kind == SUP else f"{'^' if kind == SUP else '_'}{text}"


def vocabulary(lines: Iterable[str]) -> set[str]:
    """The words and hyphenated pairs that a paper uses: they say whether a hyphen at a line's end is real."""
    text = "\n".join(lines).lower()
    whole = re.sub(r"-\n\w+", "-\n", text)
    pairs = re.findall(r"\b(?=([^\W\d]+-[^\W\d]+))", whole)
    return {*re.findall(r"\b[^\W\d]+\b(?!-\n)", whole), *pairs}


def join_lines(lines: Iterable[str], known: Container[str] = (), *, hyphenated: bool = True) -> str:
    """One text. If the lines were `hyphenated`, words that were broken are mended."""
    text = ""
    for line in lines:
        text = (_open_end(text, line, known) if hyphenated or not text.endswith("-") else text) + line
    return text


def _open_end(text: str, line: str, known: Container[str]) -> str:
    """`text`, ready for `line` to be added."""
    if not text:
        return text
    head, tail = re.search(r"([^\W\d]+)[-‐]$", text[-40:]), re.match(r"[^\W\d]+", line)
    if head and tail:
        left, right = head[1].lower(), tail[0].lower()
        if f"{left}-{right}" in known and left + right not in known:
            return text
        if _SUSPENDED.match(line) and left + right not in known:
            return text + " "
        word_like = (
            right in known or right in _COMPOUNDING or (min(len(left), len(right)) > 5 and not _SUFFIX.match(right))
        )
        both_words = (left in known or left in _PREFIXES) and word_like and min(len(left), len(right)) > 2
        real = (
            both_words or (tail[0][0].isupper() and not head[1].isupper()) or (head[1].isupper() and line[0].islower())
        )
        return text if real and left + right not in known else text[:-1]
    unspaced = re.search(rf"\S[-–—/]$|[{CJK}，。；：、（）]$", text[-2:]) or re.match(f"[{CJK}，。；：、（）]", line)
    return text if unspaced else text + " "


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
        text = _open_end(text, line, known)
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


def tidy(marked: str) -> str:
    """Plain text without note marks, and with Chinese punctuation and spacing mended."""
    text = " ".join(printed(_NOTE_MARK.sub("", marked)).split()).replace("‘‘", "“").replace("’’", "”")
    if re.search(f"[{CJK}]", text):
        text = re.sub(rf"(?<=[{CJK}，。；：、（）]) | (?=[{CJK}，。；：、（）])", "", text)
        return re.sub(r"\.$", "。", text)
    return re.sub(r"(?<=[\w)%]) (?=[,.;:)](?: |$))|(?<=\() ", "", text)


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
