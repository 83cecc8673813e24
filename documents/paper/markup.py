"""Markdown source as a flat list of headings, paragraphs, formulas, images and tables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from markdown_it import MarkdownIt

from ...base.errors import InputError
from ...base.files import inside
from .marks import END, MATHS, SUB, SUP, join_lines, printed

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".tif", ".tiff", ".bmp", ".svg", ".pdf")
_CODE_OR_MATHS = re.compile(
    r"^(?P<fence>```|~~~).*?^(?P=fence)|`[^`\n]+`|\$\$(?P<display>[^$]+)\$\$"
    r"|(?<![\\\w])\$(?P<inline>[^\s$](?:[^$\n]*[^\s$\\])?)\$(?!\d)",
    re.S | re.M,
)
_SPACED_LINK = re.compile(r"(!\[[^\]\n]*\]\()([^()<>\"'\n]+ [^()<>\"'\n]+\.\w{3,4})(\))")
_PANDOC_DEBRIS = re.compile(r"\s*\[-?@[^\]]*\]|\[\^[^\]]+\]|\s*\{(?:[#.]|\w+=|-\})[^{}]*\}?")
_BLOCKS = {"p", "li", "div", "figure", "figcaption", "caption", "center", "blockquote", "ul", "ol", "table"}
_UNREAD = {"pre", "script", "style", "del", "s"}


@dataclass(frozen=True, slots=True, eq=False)
class Element:
    kind: Literal["heading", "paragraph", "item", "maths", "image", "table"]
    text: str = ""
    level: int = 0
    target: str = ""
    rows: tuple[tuple[str, ...], ...] = ()


def elements(source: str) -> Iterator[Element]:
    """Markdown may hold HTML, so all of it is read as the HTML that it renders to."""
    source = re.sub(
        r"^\[\^[^\]]+\]:.*$|^:::.*$|[\x01-\x08\x0b-\x1f]", "", source, flags=re.M
    )  # footnotes, fenced divisions
    source = _SPACED_LINK.sub(r"\1<\2>\3", _CODE_OR_MATHS.sub(_protect_maths, source))
    reader = _Reader()
    reader.feed(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(source))
    reader.close()
    reader.flush()
    return iter(reader.found)


def _protect_maths(match: re.Match[str]) -> str:
    if match["display"]:
        return f'<math latex="{match["display"].strip().encode().hex()}"></math>'
    if match["inline"]:
        return MATHS + re.sub(r"([\\*_\[\]<|])", r"\\\1", match["inline"])
    return match[0]


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[Element] = []
        self._text = ""
        self._open: list[str] = []
        self._rows: list[list[str]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        if tag in ("img", "math") or ((tag in _BLOCKS or re.fullmatch("h[1-6]", tag)) and not self._rows):
            if not (self._rows or self._heading_level()):
                self.flush()
            if tag == "img":
                caption = max(values.get("alt", ""), values.get("title", ""), key=len)
                self.found.append(Element("image", " ".join(caption.split()), target=values.get("src", "")))
            elif tag == "math" and re.fullmatch("(?:[0-9a-f]{2})+", values.get("latex", "")):
                self.found.append(Element("maths", bytes.fromhex(values["latex"]).decode(errors="replace")))
        if tag == "tr":
            self._rows.append([])
        self._text += {"sup": SUP, "sub": SUB, "br": "\n"}.get(tag, "")
        if tag in _UNREAD or tag == "li" or re.fullmatch("h[1-6]", tag):
            self._open.append(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in ("sup", "sub"):
            self._text += END
        elif tag in ("td", "th") and self._rows:
            self._rows[-1].append(printed(self._take_text()))
        elif tag == "table":
            width = max(map(len, self._rows), default=0)
            if width:
                self.found.append(
                    Element("table", rows=tuple((*row, *[""] * (width - len(row))) for row in self._rows))
                )
            self._rows = []
        elif (tag in _BLOCKS or re.fullmatch("h[1-6]", tag)) and not self._rows:
            self.flush()
        if self._open and self._open[-1] == tag:
            self._open.pop()

    def handle_data(self, data: str) -> None:
        if not _UNREAD.intersection(self._open):
            self._text += data

    def flush(self) -> None:
        if text := self._take_text():
            level = self._heading_level()
            self.found.append(
                Element("heading" if level else "item" if "li" in self._open else "paragraph", text, level)
            )

    def _heading_level(self) -> int:
        return int(self._open[-1][1]) if self._open and self._open[-1][0] == "h" else 0

    def _take_text(self) -> str:
        text, self._text = _PANDOC_DEBRIS.sub("", self._text), ""
        return join_lines((" ".join(line.split()) for line in text.splitlines() if line.strip()), hyphenated=False)


def local_image(target: str, paper: Path) -> str | None:
    """A linked image's path from the paper's folder. None for a remote one, which is never fetched."""
    if not target or re.match(r"[a-z][a-z0-9+.-]+:|//", target, re.I):
        return None
    name = unquote(re.split("[?#]", target)[0]).replace("\\", "/")
    try:
        file = inside(paper.parent, name)
    except InputError as error:
        raise InputError(f"{paper.name} links the image {name}, outside its folder. Move it inside.") from error
    if not file.is_file():
        raise InputError(f"{paper.name} links the image {name}, which does not exist")
    if file.suffix.lower() not in IMAGE_SUFFIXES:
        raise InputError(f"{paper.name} links {name} as an image, but it is not one of {', '.join(IMAGE_SUFFIXES)}")
    return file.relative_to(paper.parent.resolve()).as_posix()
