"""The deck tools that an agent is given, by the builtin runtime and over MCP alike.

Each is one typed function. Its annotations are its JSON Schema and check its arguments, and its docstring is its
description. Paths are taken from a root folder, and may not leave it.
"""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from ...base.errors import InputError
from ...base.files import inside
from . import edit, formats, lint, read, render
from .deck import Deck
from .edit.schema import Note, check_fields, json_schema
from .lint import Finding

MAX_RESULT_CHARACTERS = 60_000
MOST_IMAGES = 4
_WIDTH = 960
Slides = list[int] | int | None


@dataclass(frozen=True, slots=True)
class ToolResult:
    text: str
    images: list[bytes] = field(default_factory=list)  # PNG


@dataclass(frozen=True, slots=True)
class Tool:
    function: Callable[..., ToolResult]
    read_only: bool = False

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((inspect.getdoc(self.function) or "").split())

    @property
    def schema(self) -> dict[str, Any]:
        schema = json_schema(self.function)
        if ops := schema["properties"].get("ops"):  # here, because clients cut a tool's own description short
            ops["description"] = 'Each is {"op":NAME,...its fields}. ! = required.\n' + edit.describe_operations()
        return schema

    def call(self, root: Path, arguments: dict[str, Any]) -> ToolResult:
        """Raises a `SlideproofError` whose message is meant for the model."""
        try:
            return self.function(root, **check_fields(arguments, self.function))
        except InputError as error:
            raise InputError(str(error).replace(f"{root.resolve()}/", "")) from error
        except OSError as error:
            raise InputError(f"{Path(error.filename or '').name}: {error.strerror}") from error


def read_deck(
    root: Path,
    *,
    path: str,
    slides: Slides = None,
    find: Annotated[str | None, Note("read the slides that have this text")] = None,
    full: Annotated[bool, Note("also layout, names, insets, autofit")] = False,
) -> ToolResult:
    """Read slides of a .pptx as JSON that edit_deck takes back. With no slides and no find: an outline of the deck.
    Lengths are points from the top left. Slides, rows, columns and paragraphs count from 1."""
    deck = Deck.open(inside(root, path))
    if slides is None and not find and not full:
        return _result(read.outline_deck(deck))
    return _result({"size": read.rounded(deck.size), **read.read_deck(deck, _numbers(slides), full, find)})


def edit_deck(
    root: Path,
    *,
    path: str,
    ops: list[dict] | dict | str,
    output: Annotated[str | None, Note("default: in place")] = None,
    new: Annotated[bool, Note("start a blank 960x540 deck")] = False,
    check: Annotated[bool, Note("also lint and show the changed slides")] = False,
) -> ToolResult:
    """Apply ops to a .pptx in order, all or none. Give only what changes: the rest, formatting too, is kept. Slide
    numbers are as earlier ops left them."""
    if isinstance(ops, str):  # small models often quote it
        try:
            ops = json.loads(ops)
        except (ValueError, RecursionError) as error:
            raise InputError(f"ops is not valid JSON: {error}") from error
    with edit.editing(inside(root, path), inside(root, output) if output else None, new) as deck:
        answer: dict[str, Any] = {"results": edit.apply_edits(deck, ops, root)}
    if not check or not (touched := deck.changed_slides()):
        return _result(answer, limit=False)
    answer["findings"] = _brief(lint.lint_deck(deck, touched))
    return _pictured(answer, render.render_deck(deck, touched, _WIDTH))


def lint_deck(root: Path, *, path: str, slides: Slides = None, fix: bool = False) -> ToolResult:
    """Find overflow, overlaps, low contrast, damage and more in a .pptx or Slidev .md, each with ops that mend it.
    fix applies the safe ones."""
    if not fix:
        return _result({"findings": _brief(formats.lint_file(inside(root, path), _numbers(slides)))})
    fixed, remaining = formats.fix_file(inside(root, path), None, _numbers(slides))
    return _result({"fixed": len(fixed), "findings": _brief(remaining)}, limit=False)


def render_deck(root: Path, *, path: str, slides: Slides = None, width: int = _WIDTH) -> ToolResult:
    """See slides of a .pptx or Slidev .md. More than four come as one grid."""
    return _pictured({}, formats.render_file(inside(root, path), _numbers(slides), width))


TOOLS = {tool.name: tool for tool in (Tool(read_deck, True), Tool(edit_deck), Tool(lint_deck), Tool(render_deck, True))}


def _numbers(slides: Slides) -> list[int] | None:
    return [slides] if isinstance(slides, int) else slides or None


def _brief(findings: list[Finding]) -> list[dict[str, Any]]:
    return [{name: value for name, value in finding.to_json().items() if value} for finding in findings]


def _pictured(answer: dict[str, Any], drawn: list[render.RenderedSlide]) -> ToolResult:
    images = [slide.png for slide in drawn] if len(drawn) <= MOST_IMAGES else [render.make_grid(drawn)]
    warnings = {"warnings": found} if (found := [slide.warning for slide in drawn if slide.warning]) else {}
    return ToolResult(_result({**answer, "shown": [slide.slide for slide in drawn], **warnings}, False).text, images)


def _result(value: dict[str, Any], limit: bool = True) -> ToolResult:
    """A long list of slides or findings is cut, and the model is told where to go on."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    key = "findings" if "findings" in value else "slides"
    if limit and len(text) > MAX_RESULT_CHARACTERS and len(items := value[key]) > 1:
        keep = max(1, min(len(items) - 1, len(items) * MAX_RESULT_CHARACTERS // len(text)))
        return _result({**value, key: items[:keep], "cut": f"ask for slides from {items[keep].get('slide', 1)} on"})
    return ToolResult(text)
