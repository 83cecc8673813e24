"""A Markdown paper. It has no pages, so all of it is on page 1."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from ...base.errors import InputError
from ...base.files import read_text
from .headings import ABSTRACT, BACK_MATTER, KEYWORDS, REFERENCES, split_number
from .labels import LABEL, label_of
from .marks import DISPLAY, tidy
from .markup import Element, elements, local_image
from .model import Equation, Paper, Section, Sentence, Visual
from .names import names_in
from .prose import abstract_of, language_of, sentences

MAX_MARKDOWN_BYTES = 4 * 2**20
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?=[\w#\"'])(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_CAPTION = re.compile(rf"(?:{LABEL.pattern})(?:\s*[:：.|—–-]\s*|\s+(?![a-z])|$)|(?:Table|Figure)?: ")
_BYLINE = re.compile(r"(?:authors?|作者)\s*[:：]\s*", re.I)


@dataclass
class _Body:
    """Sections and equations, as they are met."""

    sections: list[tuple[Section, list[Sentence]]] = field(default_factory=list)
    equations: list[Equation] = field(default_factory=list)
    paragraphs: int = 0

    def open(self, section: Section) -> None:
        self.sections.append((section, []))

    def write(self, text: str) -> None:
        self.paragraphs += 1
        self.sections[-1][1].extend(sentences([(text, 1)], self.paragraphs))

    def display(self, latex: str) -> None:
        lead_in = "".join(sentence.text for _, found in self.sections[-1:] for sentence in found[-1:])
        self.equations.append(Equation(f"Equation {len(self.equations) + 1}", 1, None, latex, lead_in, self.paragraphs))


def read_markdown(path: Path) -> Paper:
    source = read_text(path, MAX_MARKDOWN_BYTES)
    if "\0" in source:
        raise InputError(f"{path} is not UTF-8 text: it holds NUL bytes. Save it as UTF-8.")
    meta, text = _front_matter(source, path)
    parts = list(elements(text))
    if not any(part.kind in ("heading", "paragraph", "item") for part in parts):
        raise InputError(f"{path} has no text")
    visuals, parts = _take_visuals(parts, path)
    title, parts = _take_title(parts, meta)
    authors, parts = _take_authors(parts, meta)
    language = language_of(text)
    body = _read_body(parts, _words(meta.get("abstract")), language == "zh")
    sections = tuple(replace(section, sentences=tuple(found)) for section, found in body.sections)
    return Paper(
        path=path,
        format="markdown",
        title=title or path.stem,
        authors=authors,
        abstract=abstract_of(sections),
        pages=1,
        sections=sections,
        visuals=tuple(visuals),
        equations=tuple(body.equations),
        text=source,
        language=language,
        linked_files=tuple(dict.fromkeys(visual.file for visual in visuals if visual.file)),
    )


def _front_matter(source: str, path: Path) -> tuple[dict[str, Any], str]:
    match = _FRONT_MATTER.match(source)
    if not match:
        return {}, source
    try:
        meta = yaml.load(match[1], yaml.BaseLoader)  # every value stays a string
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"the front matter of {path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(meta, dict):
        return {}, source
    return {key.lower(): value for key, value in meta.items()}, source[match.end() :]


def _words(value: object) -> str:
    return " ".join(value.split()) if isinstance(value, str) else ""


def _take_title(parts: list[Element], meta: dict[str, Any]) -> tuple[str, list[Element]]:
    """The first heading is the title if none outranks it, unless the front matter gives another."""
    stated = _words(meta.get("title"))
    headings = [part for part in parts if part.kind == "heading"]
    if not headings:
        return stated, parts
    first, text = headings[0], tidy(headings[0].text)
    is_section = ABSTRACT.fullmatch(text) or re.match(r"(?:1\.? )?Introduction$|1\.? ", text)
    if text.lower() == stated.lower() or not (stated or is_section or any(h.level < first.level for h in headings)):
        return text, parts[parts.index(first) + 1 :]
    return stated, parts


def _take_authors(parts: list[Element], meta: dict[str, Any]) -> tuple[tuple[str, ...], list[Element]]:
    stated = meta.get("authors") or meta.get("author")
    if isinstance(stated, str):
        return tuple(names_in(stated) or [_words(stated)]), parts
    if stated:
        listed = stated if isinstance(stated, list) else [stated]
        names = (_words(entry.get("name") if isinstance(entry, dict) else entry) for entry in listed)
        return tuple(filter(None, names)), parts
    if parts and parts[0].kind == "paragraph" and (names := names_in(_BYLINE.sub("", parts[0].text))):
        return tuple(names), parts[1:]
    return (), parts


def _take_visuals(parts: list[Element], path: Path) -> tuple[list[Visual], list[Element]]:
    """The images and tables, each with the caption beside it. Those without a number take the next free one."""
    used: set[int] = set()
    found: list[tuple[str | None, Visual]] = []
    for index, part in enumerate(parts):
        if part.kind not in ("image", "table"):
            continue
        file = local_image(part.target, path) if part.kind == "image" else None
        caption = part.text
        for near in _caption_places(parts, index):
            match = _CAPTION.match(parts[near].text)
            if (
                near not in used
                and match
                and bool(match["figure"] or match[0].startswith("F")) == (part.kind == "image")
            ):
                used.add(near)
                caption = parts[near].text
                break
        match = _CAPTION.match(caption)
        label = label_of(match) if match and match["number"] else None
        if file or part.rows:
            kind = "Figure" if file else "Table"
            found.append(
                (label, Visual(kind, 1, None, tidy(caption[match.end() if match else 0 :]), None, 0, file, part.rows))
            )
    taken, visuals = {label for label, _ in found}, []
    given: set[str] = set()
    last = {"Figure": 0, "Table": 0}
    for label, visual in found:
        while not label or label in given:
            last[visual.label] += 1
            label = f"{visual.label} {last[visual.label]}"
            label = None if label in taken else label
        given.add(label)
        visuals.append(replace(visual, label=label))
    return visuals, [
        part for index, part in enumerate(parts) if index not in used and part.kind not in ("image", "table")
    ]


def _caption_places(parts: list[Element], index: int) -> Iterator[int]:
    """Figures are usually captioned below, and tables above."""
    for near in (index + 1, index - 1) if parts[index].kind == "image" else (index - 1, index + 1):
        if 0 <= near < len(parts) and parts[near].kind == "paragraph":
            yield near


def _read_body(parts: list[Element], abstract: str, chinese: bool) -> _Body:
    body = _Body()
    summary = Section("摘要" if chinese else "Abstract", 1, 1)
    if abstract:
        body.open(summary)
        body.write(abstract)
    levels = sorted({part.level for part in parts if part.kind == "heading" and not ABSTRACT.fullmatch(part.text)})
    skipped_level, appendix, headed = 0, False, False
    for part, after in zip(parts, [*parts[1:], None], strict=False):
        if part.kind == "heading":
            number, title = split_number(tidy(part.text))
            is_abstract = not headed and ABSTRACT.fullmatch(title)
            headed = True
            if REFERENCES.match(title) or BACK_MATTER.match(title) or (is_abstract and abstract):
                skipped_level, appendix = (6 if is_abstract else part.level), appendix or bool(REFERENCES.match(title))
            elif not skipped_level or part.level <= skipped_level:
                skipped_level, appendix = 0, appendix or part.text.lower().startswith("appendi")
                level = 1 + sum(level < part.level for level in levels)
                body.open(summary if is_abstract else Section(title, level, 1, (), number, appendix))
        elif skipped_level or (KEYWORDS.match(part.text) and len(body.sections) <= 1):
            continue
        elif part.kind == "maths":
            body.display(part.text)
        elif not headed and not body.sections and (label := ABSTRACT.match(part.text)):
            body.open(summary)
            body.write(part.text[label.end() :])
        elif headed or len(part.text) > (30 if chinese else 80) or not levels:
            if not body.sections or (not headed and body.sections[-1][1] and body.sections[-1][0] is summary):
                body.open(Section("引言" if chinese else "Introduction", 1, 1))
            stop = "." if part.kind == "item" and part.text[-1:].isalnum() else ""
            cut = DISPLAY if after and after.kind == "maths" and part.text[-1:] not in ".。" else ""
            body.write(part.text + stop + cut)
    return body
