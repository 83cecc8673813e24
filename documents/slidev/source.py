"""A slides.md as a list of pages. It splits where Slidev does: never inside a code fence or a comment."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_FENCE = re.compile(r"\s*`{3,}")
_COMMENT_EDGE = {False: "<!--", True: "-->"}


@dataclass(frozen=True, slots=True)
class Page:
    body: str
    frontmatter: str = ""
    """YAML, without its dashes. The first page's also sets up the deck."""

    @property
    def source(self) -> str:
        """The page as a deck of its own."""
        return f"---\n{self.frontmatter}\n---\n\n{self.body}" if self.frontmatter else self.body


def split_pages(source: str) -> list[Page]:
    lines = source.split("\n")
    pages: list[Page] = []
    start, frontmatter, opened = 0, "", False
    for rule, closing in [*_separators(lines), (len(lines), len(lines))]:
        if ends_page := opened or rule > start:
            pages.append(Page("\n".join(lines[start:rule]).strip(), frontmatter))
        start, frontmatter = closing + 1, "\n".join(lines[rule + 1 : closing])
        opened = closing > rule or not ends_page  # Slidev counts such a page even if it stays empty
    return pages


def join_pages(pages: Iterable[Page]) -> str:
    parts = [page.source if page.frontmatter or not no else f"---\n\n{page.body}" for no, page in enumerate(pages)]
    return "\n\n".join(parts) + "\n"


def _separators(lines: list[str]) -> Iterator[tuple[int, int]]:
    """The line of each rule between pages, and the line that closes its front matter, or the same line if none."""
    at, in_comment = 0, False
    while at < len(lines):
        line = lines[at]
        if not in_comment and line.startswith("---"):
            rule = at
            if not line.startswith("----") and at + 1 < len(lines) and lines[at + 1].strip():
                at = next((n for n in range(at + 1, len(lines)) if lines[n].rstrip() == "---"), len(lines))
            yield rule, at
        elif not in_comment and (fence := _FENCE.match(line)):
            at = next((n for n in range(at + 1, len(lines)) if lines[n].startswith(fence[0])), at)
        else:
            while _COMMENT_EDGE[in_comment] in line:
                line = line.partition(_COMMENT_EDGE[in_comment])[2]
                in_comment = not in_comment
        at += 1
