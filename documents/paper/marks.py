"""Marked text, and how its lines become plain text.

Marked text carries what the type showed: `SUP` or `SUB` opens a script and `END` closes it, and `MATHS` stands before
each run of mathematical letters. `DISPLAY` stands for a displayed formula, and `RUN_IN` ends the bold words that
open a line.
"""

import re
import unicodedata
from collections.abc import Container, Iterable

SUP, SUB, END, MATHS, DISPLAY, RUN_IN = "\x01", "\x02", "\x03", "\x04", "\x05", "\x06"
CJK = "\u3400-\u9fff"
NUMBERS = r"\d{1,3}(?:\s*[-–−,，;~]\s*\d{1,3})*"

_MARK = re.compile(f"[{SUP}-{RUN_IN}]")
_SCRIPT = re.compile(rf"([{SUP}{SUB}])([^{END}]*){END}")
_SCRIPTS = {
    SUP: dict(zip("0123456789+-−–()n,", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾ⁿ˒", strict=True)),
    SUB: dict(zip("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋", strict=True)),
}
_ACCENTS = dict(
    zip("˛˙˝´`¨ˆ˜ˇ˘˚¸", "\u0328\u0307\u030b\u0301\u0300\u0308\u0302\u0303\u030c\u0306\u030a\u0327", strict=True)
)
_NOTE_MARK = (
    rf"(?:(?<=[a-z]{{4}})|(?<=[A-Z]{{3}})|(?<=[A-Za-z])(?= {SUP}[^{END}]*{END}[ .,])"
    rf"|(?<=[^\d\s][.,;:”])|(?<=[{CJK}])|(?<=\d\d[.,])) ?{SUP}\[?{NUMBERS}\]?{END}"
    rf"|(?<=[\w.,)]) ?{SUP}(?:\[{NUMBERS}\]|[†‡§¶]+){END}"
)
_SUFFIX = re.compile(r"[aeiu]?(?:tion|tive|tor|bilit|ble|ment|ness|lit|tie|cal|nce|[sz][aei]|ngly|ship|graph)")
_SUSPENDED = re.compile(r"(?:and|or|to)\b")
_COMPOUNDING = {"based", "aware", "free", "driven", "like", "level", "scale", "specific", "wise"}
_JOINING = {"with", "some", "any", "every", "there", "where", "what", "how", "through", "more", "further", "can"}
_PREFIXES = {"self", "well", "non", "semi", "multi", "cross", "high", "low", "long", "short", "large", "state", "real"}


def has_cjk(text: str) -> bool:
    """A pattern with `CJK` in it takes a millisecond to compile, so most are used only once this holds."""
    return not text.isascii() and max(text) >= CJK[0] and any(CJK[0] <= character <= CJK[-1] for character in text)


def unmarked(text: str) -> str:
    return _MARK.sub("", text)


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
        text = (open_end(text, line, known) if hyphenated or not text.endswith("-") else text) + line
    return text


def open_end(text: str, line: str, known: Container[str]) -> str:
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
        both_words = both_words and left not in _JOINING or right == "based" or text.endswith("-of-the-")
        real = (
            both_words or (tail[0][0].isupper() and not head[1].isupper()) or (head[1].isupper() and line[0].islower())
        )
        return text if real and left + right not in known else text[:-1]
    chinese = any(has_cjk(character) or character in "，。；：、（）" for character in text[-1] + line[:1])
    unspaced = chinese or re.search(r"\S[-–—/]$", text[-2:])
    return text if unspaced else text + " "


def tidy(marked: str) -> str:
    """Plain text without note marks, and with Chinese punctuation and spacing mended."""
    marked = re.sub(_NOTE_MARK, "", marked) if SUP in marked else marked
    text = " ".join(printed(marked).split()).replace("‘‘", "“").replace("’’", "”")
    if has_cjk(text):
        text = re.sub(rf"(?<=[{CJK}，。；：、（）]) | (?=[{CJK}，。；：、（）])", "", text)
        return re.sub(r"\.$", "。", text)
    return re.sub(r"(?<=[\w)%]) (?=[,.;:)](?: |$))|(?<=\() ", "", text)
