"""Section headings, by their numbers, their names and their type."""

import re
from collections.abc import Container
from dataclasses import dataclass

from .labels import LABEL
from .lines import Line
from .marks import CJK, MATHS, has_cjk, join_lines, tidy
from .pdf import Page

ABSTRACT = re.compile(r"(?:a ?b ?s ?t ?r ?a ?c ?t|summary(?=$|[.:])|摘 ?要)(?![a-z])[\s.:：—–-]*", re.I)
KEYWORDS = re.compile(
    r"key ?-?words?\b|index terms|subjects?\b(?-i:(?! [a-z]))|ccs concepts"
    r"|categories and subject|general terms|pacs\b|关键词|中图法?分类号",
    re.I,
)
REFERENCES = re.compile(
    r"(?:references?(?: and notes| cited)?|bibliography|literature cited|works cited|参考文献)$", re.I
)
BACK_MATTER = re.compile(
    r"acknowle\w+|funding|competing interests?|conflicts? of interests?|author contributions?|grant disclos"
    r"|additional information|(?:data|code) availability|declarations?\b|supplementa\w+ information|致谢"
    r"|(?:table of )?contents$|list of (?:figures|tables)|目录|ccs concepts|key ?words$|acm reference",
    re.I,
)
_USUAL = re.compile(
    r"(?:introduction|background|related work|(?:materials and )?methods?|results(?: and discussion)?|discussion"
    r"|conclusions?|experiments|appendix|appendices|引言|结论|结束语|总结)$",
    re.I,
)
_NUMBERED = re.compile(
    rf"(?:(?i:chapter|appendix) (?P<named>\d+|[A-Z])\b[.:]?\s*|第(?P<chinese>.{{1,3}})章\s*"
    rf"|(?P<number>\d{{1,2}}(?:\. ?\d{{1,2}}){{0,3}}|[IVX]{{1,5}}(?=\.)|[A-Z](?:\.\d{{1,2}})*)"
    rf"(?: ?\| ?|\.? +|\.?(?=[{CJK}])))"
)
_STATEMENT = re.compile(r"(?:Theorem|Lemma|Proof|Definition|Corollary|Proposition|Remark|Algorithm|Input|Output)\b")
_SMALL_WORDS = {"a", "an", "and", "as", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "via", "with"}


@dataclass(frozen=True, slots=True)
class Heading:
    number: str
    title: str
    certain: bool
    """It is numbered or has a usual name. Others are headings only when body text follows."""
    look: tuple[float, bool, bool]
    """Size, capitals and weight: the greater look is the higher level."""


def split_number(text: str) -> tuple[str, str]:
    match = _NUMBERED.match(text)
    if not match or (match[0] == "A " and text[2:3].islower()):
        return "", text
    number = match["named"] or match["chinese"] or match["number"]
    return number.replace(" ", ""), text[match.end() :] or text


def heading_of(lines: list[Line], page: Page) -> Heading | None:
    """The heading that `lines` are, if they are set like one."""
    style, first = page.pdf.style, lines[0]
    if first.size < 0.78 * style.size or sum(len(line.text) for line in lines) > 130:
        return None
    number, title = split_number(join_lines(line.marked for line in lines))
    if title.count(MATHS) > 2 or re.search(r"[=@]|(?:\. ?){4}", title) or LABEL.match(title) or _STATEMENT.match(title):
        return None
    if style.is_code(first) or KEYWORDS.match(title) and ":" in title or (page.number == 1 and first.text[:2] == "A "):
        return None
    title = tidy(title).rstrip(".:。： ")
    if not (re.match(r"[\da-z]?[A-Z]|\w-[A-Za-z]", title) or has_cjk(title[:1])) or not re.search(r"[^\W\d]{2}", title):
        return None
    larger, capitals = first.size > 1.08 * style.size, title.isupper() and len(title) > 3
    strong = all(line.bold for line in lines) or larger
    other_font = all(style.font not in (line.font, line.first_font if not number else "") for line in lines)
    look = (round(first.size * 2) / 2, capitals, first.bold)
    if any(name.fullmatch(title) for name in (_USUAL, REFERENCES, ABSTRACT)) and (strong or capitals or other_font):
        return Heading(number, title, True, look)
    if first.size < 0.88 * style.size and not capitals:
        return None
    sentence = lines[-1].text.endswith((".", ",", ";", "。")) or ". " in title or "，" in title
    flush = any(-5 < first.box[0] - left < 2.2 * style.size for left, _ in page.columns)
    deep = "." in number and flush and first.width < 0.75 * style.column_width and title[0].isalpha()
    if number and (strong or ((capitals or other_font or deep) and not sentence)):
        centred = any(abs(first.box[0] + first.box[2] - left - right) < 8 for left, right in page.columns)
        lone_letter = number.isalpha() and not first.text.startswith((f"{number}.", "App", "APP")) and not strong
        return None if lone_letter else Heading(number, title, flush or centred, look)
    if (strong or capitals and first.words > 0) and not sentence:
        return Heading("", title, False, look)
    return None


def ordinary_case(title: str, acronyms: Container[str]) -> str:
    """A heading that is printed in capitals, in title case."""

    def cased(word: re.Match[str]) -> str:
        small = word.start() > 0 and word[0].lower() in _SMALL_WORDS
        return (
            word[0].lower()
            if small
            else word[0]
            if word[0] in acronyms or any(map(str.isdigit, word[0]))
            else word[0].capitalize()
        )

    return re.sub(r"\w+(?:[’']S)?", cased, title) if title.isupper() and not has_cjk(title) else title
