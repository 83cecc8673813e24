"""Reading a proposer's replies: a whole deck, or a patch of some pages. Code fences inside pages are kept."""

import re
from collections.abc import Sequence

from ...documents.slidev.source import Page, split_pages

_FENCE = re.compile(r"^`{3,}.*$", re.MULTILINE)
_MARK = re.compile(r"^=== *(page|after|delete) +(\d{1,4}) *=== *$", re.MULTILINE | re.IGNORECASE)
_START = re.compile(r"^(#{1,6} |---|===)", re.MULTILINE)
_SETTING = re.compile(r"[\w-]+:( |$)")
# The deck's other settings are ours: they could hide pages, import files or change the canvas.
_PAGE_SETTING = re.compile(r"(layout|class): *[\w][\w -]*")


class Unreadable(ValueError):
    """A reply that cannot be used. The message tells the model why."""


def readable_text(reply: str, stop: str) -> str:
    if stop == "length":
        raise Unreadable("it was cut off at the output limit")
    return reply.encode(errors="replace").decode()


def read_deck(reply: str) -> list[Page]:
    pages = _pages(_unwrap(reply))
    if not any(_START.search(page.body) for page in pages):
        raise Unreadable("it holds no pages; each starts with a # title, and a line of --- separates them")
    return pages


def apply_patch(pages: Sequence[Page], reply: str) -> list[Page]:
    """Every number in the patch means a page of `pages`, whatever the patch adds or deletes before it."""
    _, *parts = _MARK.split(_unwrap(reply))
    if not parts:
        whole = _pages(_unwrap(reply))
        if len(whole) > max(1, len(pages) * 3 / 4):
            return whole
        raise Unreadable("it has no line such as === page 3 ===")
    slots = [[], *([page] for page in pages)]
    added: list[list[Page]] = [[] for _ in slots]
    for verb, number, text in zip(map(str.lower, parts[::3]), map(int, parts[1::3]), parts[2::3], strict=True):
        written = _pages(_unwrap(text))
        if verb != "delete" and not written:
            raise Unreadable(f"nothing follows === {verb} {number} ===")
        if verb != "delete" and number > len(pages):
            added[-1] += written
        elif verb == "after":
            added[number] += written
        elif 1 <= number <= len(pages):
            slots[number] = written if verb == "page" else []
        else:
            raise Unreadable(f"there is no page {number}")
    return [page for slot, extra in zip(slots, added, strict=True) for page in (*slot, *extra)]


def _unwrap(reply: str) -> str:
    """Without a greeting, or a fence around the whole. That fence ends at the last one, not at the first inner one."""
    reply = reply.replace("\r\n", "\n").rpartition("</think>")[2]
    start, fences = _START.search(reply), list(_FENCE.finditer(reply))
    if not start:
        return reply
    if fences and fences[0].start() < start.start():
        closed = len(fences) % 2 == 0 and not fences[-1][0].strip("` ")
        return reply[fences[0].end() : fences[-1].start() if closed else None]
    is_greeting = not reply[: start.start()].lstrip().startswith("<")
    return reply[start.start() :] if is_greeting else reply


def _pages(text: str) -> list[Page]:
    # Slidev takes a page for front matter if no blank line follows the rule above it. Models often leave none.
    pages = split_pages(_space_rules(text.strip()))
    kept = [Page(page.body, "\n".join(filter(_PAGE_SETTING.fullmatch, page.frontmatter.split("\n")))) for page in pages]
    return [page for page in kept if page.body]


def _space_rules(text: str) -> str:
    lines, fence = [], ""
    for line in text.split("\n"):
        if not fence and lines and lines[-1].rstrip() == "---" and line.strip() and not _SETTING.match(line):
            lines.append("")
        if fence:
            fence = "" if line.startswith(fence) else fence
        elif opening := re.match(r"`{3,}", line):
            fence = opening[0]
        lines.append(line)
    return "\n".join(lines)
