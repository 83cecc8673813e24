"""The list of operations, and applying a batch of them whole or not at all."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ....base.errors import InputError
from ..deck import SUFFIXES, Deck, locked
from . import arrange, pages, replacing, slides, tables, whole_deck
from .batch import Batch
from .schema import EditError, check_fields, fields, not_allowed, quote, signature

MAX_OPERATIONS = 10_000
_WRAPPERS = ("ops", "operations", "edits", "slides")
_SPELLINGS = {"slides": "slide", "id": "ids"}
OPERATIONS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (
        *(pages.update, pages.add, replacing.replace_text, replacing.replace_style),
        *(arrange.delete, arrange.order, arrange.group, arrange.ungroup, arrange.align, arrange.distribute),
        *(arrange.copy_shapes, pages.add_slide, slides.copy_slide, slides.move_slide, slides.delete_slide),
        *(tables.insert_rows, tables.insert_columns, tables.delete_rows, tables.delete_columns),
        *(tables.merge_cells, tables.split_cells, whole_deck.set_deck, whole_deck.repair),
    )
}


def apply_edits(deck: Deck, ops: Any, root: Path | None = None) -> list[dict[str, Any]]:
    """Apply operations in order to a deck in memory, and return a result for each.

    `ops` is a list of operations, one operation, or what `read_deck` returned. If one fails, an `InputError` names it,
    and the deck is as it was. With `root`, the files that operations name must be inside that folder.
    """
    batch, results = Batch(deck, root), []
    try:
        with deck.package.transaction():
            for index, op in enumerate(_as_list(ops)):
                results.append(_apply(batch, index, op))
    finally:
        deck.forget()
    return results


def edit_deck(
    path: str | os.PathLike[str],
    ops: Any,
    output: str | os.PathLike[str] | None = None,
    *,
    root: Path | None = None,
) -> list[dict[str, Any]]:
    """Apply operations to a file, and write the result atomically to `output`, or over the file."""
    with editing(path, output) as deck:
        return apply_edits(deck, ops, root)


@contextmanager
def editing(
    path: str | os.PathLike[str], output: str | os.PathLike[str] | None = None, new: bool = False
) -> Iterator[Deck]:
    """A deck that is saved if the block succeeds. With `new` it starts blank, and the file must not exist yet."""
    target = Path(output or path)
    if target.suffix.lower() not in SUFFIXES and target != Path(path):
        raise InputError(f"{target} must end in one of: {', '.join(SUFFIXES)}")
    with locked(target):
        if new and (target.exists() or target.suffix.lower() != ".pptx"):
            raise InputError(f"a new deck needs the name of a .pptx file that does not exist yet, not {target}")
        yield (deck := new_deck() if new else Deck.open(path))
        deck.save(target)


def new_deck(size: tuple[float, float] = (960, 540)) -> Deck:
    """A deck with no slides, and the plain layouts that come with python-pptx."""
    library = find_spec("pptx")
    deck = Deck.open(Path(library.origin if library and library.origin else "").with_name("templates") / "default.pptx")
    for part in ("", deck.part):
        for link in list(deck.package.relationships(part).values()):
            if link.kind in ("thumbnail", "printerSettings", "core-properties"):
                deck.package.unrelate(part, link.id)
    deck.package.sweep()
    apply_edits(deck, [{"op": "set_deck", "size": size, "title": ""}])
    return Deck(deck.to_bytes(), "the new deck")


def describe_operations() -> str:
    """Every operation and type, from their annotations, in a form that costs a model few tokens."""
    glossary: dict[str, str] = {}
    lines = [
        f"{name}{signature(f, glossary)}" + (f" {f.__doc__}" if f.__doc__ else "") for name, f in OPERATIONS.items()
    ]
    return "\n".join([*lines, *(f"{name}={meaning}" for name, meaning in glossary.items())])


def _as_list(ops: Any) -> list[Any]:
    if isinstance(ops, dict):
        ops = [ops] if "op" in ops else next((ops[key] for key in _WRAPPERS if key in ops), [ops])
    if not isinstance(ops, list):
        raise InputError(f'give a list of operations, such as [{{"op": "delete_slide", "slide": 2}}], not {quote(ops)}')
    if len(ops) > MAX_OPERATIONS:
        raise InputError(f"a batch may have {MAX_OPERATIONS:,} operations at most")
    return ops


def _apply(batch: Batch, index: int, op: Any) -> dict[str, Any]:
    name = op.get("op", "update" if "shapes" in op else None) if isinstance(op, dict) else None
    known = isinstance(name, str) and name in OPERATIONS
    try:
        if name is None:
            raise EditError(f'give an object such as {{"op": NAME, ...}}. NAME is one of: {", ".join(OPERATIONS)}')
        if not known:
            raise not_allowed(name, OPERATIONS, "op")
        arguments = check_fields(_arguments(name, op), OPERATIONS[name])
        return {"op": name, **(OPERATIONS[name](batch, **arguments) or {})}
    except InputError as error:
        where = f"operation {index + 1}" + (f" ({name})" if known else "")
        raise InputError(f"{where}: {error}. Nothing was changed.") from error


def _arguments(name: str, op: dict[str, Any]) -> dict[str, Any]:
    """An operation's fields. An update of one shape may give that shape's fields directly."""
    given, known = {key: value for key, value in op.items() if key != "op"}, fields(OPERATIONS[name])
    if name == "update" and "id" in given and "shapes" not in given:
        shape = {key: given.pop(key) for key in list(given) if key not in known or key == "hidden"}
        given["shapes"] = [shape]
    for spelling, key in _SPELLINGS.items():
        if spelling in given and spelling not in known and key in known and key not in given:
            given[key] = given.pop(spelling)
    return given
