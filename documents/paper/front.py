"""The title and the authors, from the first page."""

import re
from collections.abc import Container

from .boxes import x_overlap
from .headings import ABSTRACT, heading_of
from .lines import Line
from .marks import END, SUP, join_lines, tidy
from .names import MARKS, names_in
from .pdf import Page, Pdf

_NOT_A_TITLE = re.compile(
    r"arxiv:|https?:|www\.|journal of|proceedings of|(?:original |research |review )?(?:article|paper|letter)s?$", re.I
)


def title_and_authors(pdf: Pdf, known: Container[str]) -> tuple[str, tuple[str, ...]]:
    page = next((page for page in map(pdf.page, range(1, min(pdf.pages, 3) + 1)) if page.lines), pdf.page(1))
    lines = sorted((line for line in page.lines if not line.turn), key=lambda line: (line.baseline // 3, line.box[0]))
    stated = " ".join(((pdf.document.metadata or {}).get("title") or "").split())
    title_lines = _title_lines(lines, page, stated)
    if not title_lines:
        return stated or pdf.path.stem, ()
    title = tidy(re.sub(rf"(?:{SUP}[^{END}]*{END}|[∗*†⋆])+$", "", join_lines((x.marked for x in title_lines), known)))
    if title.isupper() and _letters(title) == _letters(stated):
        title = stated
    return title, _authors(
        [line for line in lines if line.baseline > title_lines[-1].baseline + 2], page, title_lines[0]
    )


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text).lower()


def _title_lines(lines: list[Line], page: Page, stated: str) -> list[Line]:
    """The largest run of lines in the upper part. One that the file's metadata bears out beats a journal's banner."""
    runs: list[list[Line]] = []
    for line in lines:
        if line.words and line.baseline < 0.65 * page.height and not _NOT_A_TITLE.match(line.text):
            run = next((run for run in runs[::-1] if _carries_on(run[-1], line)), None)
            if run:
                run.append(line)
            else:
                runs.append([line])

    def rank(run: list[Line]) -> tuple[bool, float, bool]:
        text = _letters("".join(line.text for line in run))
        words = sum(line.words for line in run)
        return len(text) > 12 and text == _letters(stated), round(run[0].size * (1 if words > 2 else 0.7)), run[0].bold

    return max(runs, key=rank, default=[])[:5]


def _carries_on(above: Line, line: Line) -> bool:
    alike = abs(above.size - line.size) < 0.5 and above.bold == line.bold
    return (
        alike and line.baseline - above.baseline < 2.1 * line.size and x_overlap(above.box, line.box) > -2 * line.size
    )


def _authors(lines: list[Line], page: Page, title: Line) -> tuple[str, ...]:
    """The names under the title that are set like the first of them."""
    names: list[str] = []
    first: Line | None = None
    for line in lines[:80]:
        heading = heading_of([line], page)
        if ABSTRACT.match(line.text) or (
            heading and heading.certain and (heading.number.isdigit() or not heading.number)
        ):
            break
        if first and len(re.findall(r"\b[a-z]{3,}\b", MARKS.sub("", line.marked))) > 8:
            break
        if first and (abs(line.size - first.size) > 0.3 or line.font != first.font):
            continue
        found = names_in(line.marked)
        if found and (first or line.size <= title.size):
            first = first or line
            names += found
    return tuple(dict.fromkeys(names))
