"""Checks of a deck's source that cost nothing, made before it is rendered or shown to a paid reviewer."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...documents.slidev.source import Page, split_pages
from .content import read_content

_SENTINEL = "`" * 16 + "\n" + "`" * 16
_LONGEST_PAGE = 6000


@dataclass(frozen=True)
class Rules:
    min_pages: int = 18
    max_pages: int = 20
    max_bullets: int = 4


class Problem(NamedTuple):
    page: int | None
    text: str


def preflight(pages: Sequence[Page], rules: Rules, figures: Collection[str]) -> list[Problem]:
    """`figures` are the addresses of the paper's crops, the only pictures that a deck may show."""
    problems = [Problem(no, text) for no, page in enumerate(pages, 1) for text in _check(page, rules, figures)]
    if len(pages) < rules.min_pages:
        problems.append(Problem(None, f"the deck has {len(pages)} pages: add {rules.min_pages - len(pages)}"))
    if len(pages) > rules.max_pages:
        problems.append(Problem(None, f"the deck has {len(pages)} pages: delete {len(pages) - rules.max_pages}"))
    return problems


def _check(page: Page, rules: Rules, figures: Collection[str]) -> Iterator[str]:
    if len(page.body) > _LONGEST_PAGE:
        yield f"is {len(page.body)} characters long: cut it to what one slide can show"
        return
    content = read_content(page)
    if split_pages(f"{page.body}\n\n---\n\n{_SENTINEL}") != [Page(page.body), Page(_SENTINEL)]:
        yield "has a code fence or a comment that is never closed"
    if not content.title or page.body.startswith("```"):
        yield "does not start with a title"
    if len(content.bullets) > rules.max_bullets:
        yield f"has {len(content.bullets)} bullets, nested ones included: at most {rules.max_bullets} are allowed"
    for picture in content.pictures:
        if picture not in figures:
            yield f"shows {picture[:80]}, which is not one of the paper's figures"
    shared = len(content.pictures) > 1 or content.bullets or content.table or content.has_code
    if content.pictures and (shared or len(content.paragraphs) > 1):
        yield "must give its figure a page of its own: a title, one figure and one caption, with no bullets"
