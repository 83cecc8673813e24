"""The two files of a skill that may change, and the ways to change them."""

import difflib
import shutil
from pathlib import Path

from ...base.errors import InputError
from ...base.files import read_text, sha256_bytes, write_atomic
from ...harness.skills import Skill, copy_skill

RULES_FILE, EXAMPLES_FILE = EDITABLE = ("DESIGN_RULES.md", "EXAMPLES.md")
MAX_STYLE_BYTES = 32 * 2**10
StyleFiles = dict[str, str]
"""The text of each editable file, by name."""


def read_style(skill: Skill) -> StyleFiles:
    for name in EDITABLE:
        if not (skill.folder / name).is_file():
            raise InputError(f"{skill.folder} has no {name}. A skill is forged through {' and '.join(EDITABLE)}.")
    return {name: _within_limit(name, read_text(skill.folder / name)) for name in EDITABLE}


def write_skill(skill: Skill, files: StyleFiles, parent: Path) -> Path:
    """A copy of `skill` in `parent`, with these style files."""
    shutil.rmtree(parent / skill.name, ignore_errors=True)
    folder = copy_skill(skill, parent).folder
    for name, text in files.items():
        write_atomic(folder / name, text)
    return folder


def fingerprint(files: StyleFiles) -> str:
    return sha256_bytes("\0".join(files[name] for name in EDITABLE).encode())[:12]


def replace_file(files: StyleFiles, name: str, content: str) -> StyleFiles:
    _check_editable(name)
    content = content.encode(errors="replace").decode().replace("\r\n", "\n").replace("\r", "\n")
    return {**files, name: _within_limit(name, content)}


def edit_section(files: StyleFiles, name: str, heading: str, body: str) -> StyleFiles:
    """Replace all that stands under a heading, up to the next one of its rank or higher."""
    _check_editable(name)
    lines, wanted, known = files[name].split("\n"), heading.strip().lstrip("#").strip(), sections(files[name])
    found = [span for title, span in known if title.casefold() == wanted.casefold()]
    if len(found) != 1:
        titles = ", ".join(title for title, _ in known) or "none"
        raise InputError(f"{name} has {len(found) or 'no'} sections headed {wanted[:80]!r}. Its headings: {titles}")
    lines[found[0]] = ["", body.strip("\r\n"), ""]
    return replace_file(files, name, "\n".join(lines))


def sections(text: str) -> list[tuple[str, slice]]:
    """Each heading, and the lines under it."""
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().parse(text)
    marks = [
        (tokens[index + 1].content, token.tag, *token.map)
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.map and not token.level
    ]
    return [
        (title, slice(below, next((top for _, other, top, _ in marks[index + 1 :] if other <= rank), None)))
        for index, (title, rank, _, below) in enumerate(marks)
    ]


def diff(old: StyleFiles, new: StyleFiles) -> str:
    changes = (
        difflib.unified_diff(old[name].splitlines(), new[name].splitlines(), f"a/{name}", f"b/{name}", lineterm="")
        for name in EDITABLE
    )
    return "".join(f"{line}\n" for change in changes for line in change)


def _within_limit(name: str, text: str) -> str:
    if len(text.encode()) > MAX_STYLE_BYTES:
        raise InputError(f"{name} may not be larger than the limit of {MAX_STYLE_BYTES // 2**10} KiB")
    return text


def _check_editable(name: str) -> None:
    if name not in EDITABLE:
        raise InputError(f"{name[:80]!r} cannot be edited. The editable files are {' and '.join(EDITABLE)}.")
