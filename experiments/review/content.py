"""What a page says, read from its Markdown. The proposer writes the same Markdown for both formats."""

import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ...documents.slidev.source import Page

_SOURCES = re.compile(r"""<(?:img|image|video|iframe|embed|object)\b[^>]*>|url\([^)]*\)""", re.IGNORECASE)
_ADDRESS = re.compile(r"""(?:\s(?:src|href|data)\s*=\s*|url\()["']?([^"'\s>)]*)""", re.IGNORECASE)
_COMMENT = re.compile(r"<!--(.*?)-->", re.DOTALL)


@dataclass
class Content:
    label: str = ""
    """A sixth-level heading: the part of the talk, shown small above the title."""
    title: str = ""
    bullets: list[str] = field(default_factory=list)
    paragraphs: list[str] = field(default_factory=list)
    pictures: list[str] = field(default_factory=list)
    table: list[list[str]] = field(default_factory=list)
    notes: str = ""
    has_code: bool = False


def read_content(page: Page) -> Content:
    content = Content()
    inside: list[str] = []
    for token in MarkdownIt().enable("table").parse(page.body):
        if token.nesting > 0:
            inside.append(token.tag)
            content.bullets += [""] * (token.tag == "li")
            content.table += [[]] if token.tag == "tr" else []
        elif token.nesting < 0:
            inside.pop()
        elif token.type in ("fence", "code_block"):
            content.has_code = True
        elif token.type == "html_block":
            content.notes += "".join(_COMMENT.findall(token.content)).strip()
            words = _read_html(token.content, content).strip()
            content.paragraphs += [words] if words and not token.content.lstrip().startswith("<style") else []
        elif token.type == "inline":
            _place(_words(token, content), inside, content)
    return content


def _place(words: str, inside: list[str], content: Content) -> None:
    if "li" in inside:
        content.bullets[-1] = f"{content.bullets[-1]} {words}".strip()
    elif "tr" in inside:
        content.table[-1].append(words)
    elif inside[-1] == "h6" and not content.label:
        content.label = words
    elif inside[-1].startswith("h") and not content.title:
        content.title = words
    elif words:
        content.paragraphs.append(words)


def _words(inline: Token, content: Content) -> str:
    words = []
    for token in inline.children or []:
        if token.type == "image":
            content.pictures.append(str(token.attrs["src"]))
        elif token.type == "html_inline":
            _read_html(token.content, content)
        else:
            words.append(" " if token.type.endswith("break") else token.content)
    return "".join(words).strip()


def _read_html(html: str, content: Content) -> str:
    """Note its pictures and list items, and give its text."""
    html = _COMMENT.sub("", html)
    for source in _SOURCES.findall(html):
        address = _ADDRESS.search(source)
        content.pictures.append(address[1] if address else source[:60])
    item = re.compile(r"<li\b[^<>]*>([^<]*)", re.IGNORECASE)
    content.bullets += item.findall(html)
    return re.sub(r"<[^<>]*>", " ", item.sub("", html))
