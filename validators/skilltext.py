"""Hashes by which a skill's text is recognised without keeping a copy of it."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..base.files import sha256_bytes

_FRONT_MATTER = re.compile(r"\A\ufeff?---[ \t]*\n.*?\n---[ \t]*(\n|\Z)", re.S)
_LINE_NUMBER = re.compile(r"^ *\d+[\t→]", re.M)
_SHORTEST_LINE = 40
_MOST_LINES = 200  # of each file


def text_sha256(text: str) -> str:
    return sha256_bytes(text.encode(errors="replace"))


def skill_body(skill_md: str) -> str:
    """What a runtime shows the model of SKILL.md."""
    return _FRONT_MATTER.sub("", skill_md.replace("\r\n", "\n")).strip()


def skill_body_sha256(skill_md: str) -> str:
    return text_sha256(skill_body(skill_md))


def line_fingerprints(text: str) -> Iterator[str]:
    """A short hash of each line that is long enough to be the skill's own."""
    for line in _LINE_NUMBER.sub("", text).splitlines():
        if len(line := line.strip()) >= _SHORTEST_LINE and len(set(line)) > 10:
            yield text_sha256(line)[:12]


def skill_fingerprints(skill: Path) -> list[str]:
    """The fingerprints of the skill's instructions: its Markdown files, less the name and description."""
    prints: set[str] = set()
    for file in skill.rglob("*.md"):
        lines = list(line_fingerprints(skill_body(file.read_text(encoding="utf-8", errors="replace"))))
        prints.update(lines[:_MOST_LINES])
    return sorted(prints)
