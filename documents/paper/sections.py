"""Headings and paragraphs become the abstract and the sections."""

import re
from collections.abc import Container, Sequence
from dataclasses import replace
from statistics import mode

from .flow import Paragraph, Title
from .headings import ABSTRACT, BACK_MATTER, KEYWORDS, REFERENCES, Heading, ordinary_case
from .marks import CJK, DISPLAY, RUN_IN
from .model import Equation, Section, Sentence
from .prose import sentences

Item = Title | Paragraph
_NOTICE = re.compile(r"©|copyright|open.access|permission to|provided proper|licensed under", re.I)
_CONTENTS = re.compile(r"(?:table of )?contents$|目录", re.I)


def build_sections(items: list[Item], known: Container[str], chinese: bool) -> tuple[list[Section], list[Equation]]:
    """The sections, with the abstract first, and the equations in them."""
    items = _without_list_items([item for at, item in enumerate(items) if _stands(item, items[at + 1 : at + 3])])
    abstract, body = _split_front_matter(_without_contents(items), chinese)
    if not body or isinstance(body[0], Paragraph):
        page = body[0].lines[0][1] if body and isinstance(body[0], Paragraph) else 1
        body = (
            [Title(Heading("", "引言" if chinese else "Introduction", True, (0, False, False)), page), *body]
            if body
            else []
        )
    levels = _levels([item.heading for item in body if isinstance(item, Title)])
    parts: list[tuple[Section, list[Paragraph]]] = []
    if abstract:
        parts.append((Section("摘要" if chinese else "Abstract", 1, abstract[0].lines[0][1]), abstract))
    paragraphs: list[Paragraph] = []
    appendix, skipped_level, chapter = False, 0, 0
    for item in body:
        if isinstance(item, Paragraph):
            if not (RUN_IN in _text(item) and BACK_MATTER.match(_text(item)) or _text(item).startswith("Acknowledg")):
                paragraphs.append(item)
            continue
        heading, level, paragraphs = item.heading, levels[item.heading], []
        references = bool(REFERENCES.match(heading.title))
        if heading.number.isdigit() and int(heading.number) > chapter and (chapter or not appendix):
            appendix, chapter = appendix and int(heading.number) > chapter + 1, int(heading.number)
        appendix = appendix or (references and len(parts) > 2) or heading.title.lower().startswith("appendi")
        if (
            references
            or BACK_MATTER.match(heading.title)
            or ABSTRACT.fullmatch(heading.title)
            and abstract
            and len(parts) < 2
        ):
            skipped_level = level
        elif heading.number or not skipped_level or level <= skipped_level:
            skipped_level = 0
            section = Section(heading.title, level, item.page, (), heading.number, appendix)
            parts.append((section, paragraphs))
    return _with_sentences(parts, known)


def _without_list_items(items: list[Item]) -> list[Item]:
    """A bold "2. Something" in smaller type than the numbered sections is an item of a list."""
    numbered = {
        i: x.heading.look[0] for i, x in enumerate(items) if isinstance(x, Title) and x.heading.number.isdigit()
    }
    usual = mode(numbered.values()) if len(numbered) > 3 else 0
    return [item for index, item in enumerate(items) if numbered.get(index, usual) >= usual]


def _without_contents(items: list[Item]) -> list[Item]:
    """A table of contents is a run of headings that come again later."""
    titles = [(index, item.heading) for index, item in enumerate(items) if isinstance(item, Title)]
    last = {(heading.number, heading.title.lower()): index for index, heading in titles}
    kept, in_contents = items[: titles[0][0]] if titles else items, False
    for (start, heading), end in zip(titles, [*(index for index, _ in titles[1:]), len(items)], strict=False):
        repeated = last.get((heading.number, re.sub(r" \d+$", "", heading.title.lower())), 0) > start
        in_contents = bool(_CONTENTS.match(heading.title)) or in_contents and repeated
        if not (in_contents or repeated and heading.number and not any(map(_is_long, items[start:end]))):
            kept += items[start:end]
    return kept


def _stands(item: Item, after: list[Item]) -> bool:
    """A line that only looks like a heading is one if prose follows it."""
    if isinstance(item, Paragraph) or item.heading.certain:
        return True
    text = next((other for other in after if isinstance(other, Paragraph)), None)
    return bool(text and sum(len(line) for line, _ in text.lines) > 40 and not text.lines[0][0][0].islower())


def _split_front_matter(items: list[Item], chinese: bool) -> tuple[list[Paragraph], list[Item]]:
    """The abstract, and all from the start of the body. The title, authors and keywords are dropped."""
    size = mode([item.size for item in items if isinstance(item, Paragraph) for _ in item.lines] or [0])
    starts = [i for i, item in enumerate(items) if _opens_abstract(item)]
    start = next(
        (i for i in starts if bool(re.match(f"[{CJK}]", _text(items[i]))) == chinese), next(iter(starts), None)
    )
    first_title = next((i for i, item in enumerate(items) if isinstance(item, Title) and i not in starts), len(items))
    if start is None or sum(isinstance(item, Title) and bool(item.heading.number) for item in items[:start]) > 1:
        long = [i for i, item in enumerate(items[:first_title]) if _is_long(item)]
        rest = items[long[1] if len(long) > 1 and _is_body(items[long[1] : first_title]) else first_title :]
        return [item for i in long[:1] if isinstance(item := items[i], Paragraph)], rest
    abstract: list[Paragraph] = []
    end = start
    for end, item in enumerate([*items[start:], None], start):
        if isinstance(item, Title) and end == start:
            continue
        if not isinstance(item, Paragraph) or KEYWORDS.match(_text(item)):
            break
        if end == start:
            (text, page), *rest = item.lines
            item = replace(item, lines=[(ABSTRACT.sub("", text, count=1), page), *rest])
        if abstract and abs(item.size - abstract[0].size) > 0.3 and not abstract[-1].is_open:
            break
        if any(text for text, _ in item.lines) and (not abstract or abs(item.size - abstract[0].size) <= 0.3):
            abstract.append(item)
    title = next((i for i in range(end, len(items)) if isinstance(items[i], Title)), len(items))
    untitled = [
        item
        for item in items[end:title]
        if isinstance(item, Paragraph) and _is_long(item) and item.size > 0.94 * size and not _opens_abstract(item)
    ]
    return abstract, (untitled if _is_body(untitled) else []) + items[title:]


def _text(item: Item) -> str:
    return item.heading.title if isinstance(item, Title) else item.lines[0][0]


def _opens_abstract(item: Item) -> bool:
    return bool(ABSTRACT.fullmatch(_text(item)) if isinstance(item, Title) else ABSTRACT.match(_text(item)))


def _is_long(item: Item) -> bool:
    """Prose, as a list of authors or addresses is not."""
    if not isinstance(item, Paragraph) or KEYWORDS.match(_text(item)) or _NOTICE.search(_text(item)):
        return False
    text = " ".join(line for line, _ in item.lines)
    return len(re.findall(rf"\b[a-z]{{2,}}|[{CJK}]{{2}}", text)) > max(20, len(re.findall(r"\b[A-Z]", text)) * 2)


def _is_body(items: Sequence[Item]) -> bool:
    """Enough prose to be an introduction that has no heading."""
    return sum(len(item.lines) for item in items if isinstance(item, Paragraph) and _is_long(item)) > 12


def _levels(headings: list[Heading]) -> dict[Heading, int]:
    """By the number where there is one, and otherwise by the look."""
    roman = any(heading.number == "II" for heading in headings)
    levels: dict[Heading, int] = {}
    for heading in headings:
        if heading.number:
            lettered = (
                roman and heading.number.isalpha() and not (heading.look[1] and set(heading.number) <= set("IVX"))
            )
            lettered = (
                lettered
                and len(heading.number) == 1
                and heading.look != next(h.look for h in headings if h.number == "II")
            )
            levels[heading] = (
                2 if lettered else 3 if roman and heading.number.isdigit() else heading.number.count(".") + 1
            )
    by_look = {heading.look: level for heading, level in reversed(levels.items())}
    top = max((heading.look for heading in headings if heading.certain and heading.look[0]), default=(0, False, False))
    top = min((look for look, level in by_look.items() if level == 1), default=top)
    lower = sorted({heading.look for heading in headings if heading.look < top}, reverse=True)
    for heading in headings:
        if not heading.number:
            usual = heading.certain and heading.look not in by_look or heading.look >= top
            levels[heading] = 1 if usual else by_look.get(heading.look) or min(lower.index(heading.look) + 2, 3)
    return levels


def _with_sentences(
    parts: list[tuple[Section, list[Paragraph]]], known: Container[str]
) -> tuple[list[Section], list[Equation]]:
    sections, equations, number = [], [], 0
    lines = [text for _, paragraphs in parts for item in paragraphs for text, _ in item.lines if not text.isupper()]
    acronyms = set(re.findall(r"\b[A-Z]{2,}\b", " ".join(lines)))
    for section, paragraphs in parts:
        found: list[Sentence] = []
        for paragraph in paragraphs:
            number += 1
            found += sentences(paragraph.lines, number, known)
            for equation, position in paragraph.equations:
                before = paragraph.lines[max(position - 6, 0) : position]
                lead_in = [*sentences([line for line in before if line[0] != DISPLAY], number, known)][-1:]
                equations.append(replace(equation, lead_in=lead_in[0].text if lead_in else "", paragraph=number))
        sections.append(replace(section, title=ordinary_case(section.title, acronyms), sentences=tuple(found)))
    return sections, equations
