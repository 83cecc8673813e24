"""Checks JSON against type annotations, and describes those annotations in few tokens.

An error names the field and what is allowed there, so that a small model can put its next call right.
"""

import inspect
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    Required,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from ....base.errors import InputError

T = TypeVar("T")

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


class EditError(InputError):
    """An edit that cannot be made. `path` leads to the field."""

    def __init__(self, problem: str, *path: str) -> None:
        super().__init__(problem)
        self.problem, self.path = problem, list(path)

    def __str__(self) -> str:
        field = ".".join(filter(None, self.path)).replace(".[", "[")
        return f"{field}: {self.problem}" if field else self.problem


class Alias(NamedTuple):
    """In `Annotated`: a name for a type, so that it is described once."""

    name: str
    meaning: str = ""


class Note(NamedTuple):
    """In `Annotated`: words for the description. None leaves the field out of it."""

    text: str | None


Prose = Annotated[str, "may hold line breaks"]
_SHARED: list[Any] = []


def shared(kind: T) -> T:
    """Marks a TypedDict that others extend, so that its fields are described once."""
    _SHARED.append(kind)
    return kind


@contextmanager
def field(name: str) -> Iterator[None]:
    """Errors in the block are about this field."""
    try:
        yield
    except EditError as error:
        error.path.insert(0, name)
        raise
    except InputError as error:
        raise EditError(str(error), name) from error


def not_allowed(value: object, allowed: Iterable[object], *path: str) -> EditError:
    return EditError(f"{quote(value)} is not allowed. Use one of: {', '.join(map(str, allowed))}", *path)


def quote(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=repr).encode(errors="backslashreplace").decode()
    return text if len(text) <= 60 else text[:57] + "..."


@cache
def fields(owner: Any) -> dict[str, tuple[Any, bool]]:
    """The type of each key of a TypedDict, or keyword-only parameter of a function, and whether it is required."""
    hints = get_type_hints(owner, include_extras=True)
    if is_typeddict(owner):
        return {name: (get_args(h)[0], True) if get_origin(h) is Required else (h, False) for name, h in hints.items()}
    parameters = [p for p in inspect.signature(owner).parameters.values() if p.kind is p.KEYWORD_ONLY]
    return {p.name: (hints[p.name], p.default is p.empty) for p in parameters}


def check_fields(value: dict[str, Any], owner: Any) -> dict[str, Any]:
    known, checked = fields(owner), {}
    for name, item in value.items():
        if name not in known:
            raise EditError(f"there is no field {quote(name)}. Use: {', '.join(known)}")
        with field(name):
            if item is not None or known[name][1] or _fits(None, known[name][0]):  # a null is otherwise left out
                kind = known[name][0]
                alone = not isinstance(item, list | tuple | None) and not _fits(_meant(item, kind), kind)
                checked[name] = check([item] if alone and _lists(kind, item) else item, kind)
    if missing := [name for name, (_, required) in known.items() if required and name not in value]:
        raise EditError(f"is required: give {describe(known[missing[0]][0])}", missing[0])
    return checked


def check(value: Any, kind: Any) -> Any:
    """`value`, if it has the type `kind`."""
    value = _meant(value, kind)
    if kind == Prose and isinstance(value, str):
        _check_characters(value.replace("\v", ""))
        return value.replace("\r\n", "\n").replace("\r", "\n")
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return check(value, Prose if arguments[:2] == get_args(Prose) and isinstance(value, str) else arguments[0])
    if origin is Literal and not any(value == option and type(value) is type(option) for option in arguments):
        raise not_allowed(value, arguments)
    if not _fits(value, kind):
        raise EditError(f"{quote(value)} is not allowed. Give {describe(kind)}")
    if origin in (Union, UnionType):
        return check(value, next(option for option in arguments if _fits(value, option)))
    if origin is list:
        return [_within(f"[{index}]", item, arguments[0]) for index, item in enumerate(value)]
    if origin is tuple:
        return [_within(f"[{index}]", *pair) for index, pair in enumerate(zip(value, arguments, strict=True))]
    if origin is dict:
        return {check(name, arguments[0]): _within(name, item, arguments[1]) for name, item in value.items()}
    if is_typeddict(kind):
        return check_fields(value, kind)
    if isinstance(value, str):
        _check_characters(value)
    return int(value) if kind is int else value


def _meant(value: Any, kind: Any) -> Any:
    """A value of the wrong type that can mean one thing only: "24", "24pt", "[1, 2]", "Center", or 2025 for text."""
    if _fits(value, kind):
        return value
    readings: list[Any] = [str(value)] if type(value) is int else []
    if isinstance(value, str):
        readings = [value.lower()]
        for text in (value.removesuffix("pt"), value.lower()):
            with suppress(ValueError, RecursionError):
                readings.append(json.loads(text))
    return next((reading for reading in readings if reading is not None and _fits(reading, kind)), value)


def _lists(kind: Any, item: Any) -> bool:
    """Whether `kind` allows a list of things like `item`, for which one alone may then stand."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Annotated, Union, UnionType):
        return any(_lists(option, item) for option in arguments)
    return origin is list and _fits(item, arguments[0])


def _within(name: str, value: Any, kind: Any) -> Any:
    with field(name):
        return check(value, kind)


def _check_characters(text: str) -> None:
    if found := _FORBIDDEN.search(text):
        raise EditError(f"holds the character U+{ord(found[0]):04X}, which a deck cannot store. Remove it")


def _fits(value: Any, kind: Any) -> bool:
    """Whether `value` has the outward form of `kind`, whatever is inside it."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _fits(value, arguments[0])
    if origin in (Union, UnionType):
        return any(_fits(value, option) for option in arguments)
    if origin is Literal:
        return any(value == option and type(value) is type(option) for option in arguments)
    if origin in (list, tuple):
        return isinstance(value, list | tuple) and (origin is list or len(value) == len(arguments))
    if kind is int and isinstance(value, str):  # small models quote numbers
        return bool(re.fullmatch("[0-9]{1,9}", value))
    if kind in (int, float):
        numeric = isinstance(value, int | float) and not isinstance(value, bool)
        return numeric and abs(value) < 1e300 and (kind is float or value == math.floor(value))
    return isinstance(value, dict if origin is dict or is_typeddict(kind) else kind)


def describe(kind: Any, glossary: dict[str, str] | None = None) -> str:
    """A type, much as TypeScript writes it. Named types go into `glossary`, or are spelled out without one."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        alias = next((mark for mark in arguments if isinstance(mark, Alias)), None)
        if alias and glossary is not None:
            glossary[alias.name] = alias.meaning or describe(arguments[0], glossary)
        text = (
            alias.name
            if alias and glossary is not None
            else (alias and alias.meaning) or describe(arguments[0], glossary)
        )
        return text + "".join(f" ({mark.text})" for mark in arguments if isinstance(mark, Note) and mark.text)
    if origin in (Union, UnionType):
        hidden = (bytes,) if glossary is None else (bytes, NoneType)
        return "|".join(dict.fromkeys(describe(option, glossary) for option in arguments if option not in hidden))
    if origin is Literal:
        return "|".join(json.dumps(option) for option in arguments)
    if origin in (list, tuple):
        return "[" + ",".join(describe(item, glossary) for item in arguments) + "]"
    if origin is dict:
        return f"{{{describe(arguments[0], glossary)}:{describe(arguments[1], glossary)}}}"
    if is_typeddict(kind):
        if glossary is None:
            return "{" + ", ".join(fields(kind)) + "}"
        if kind.__name__ not in glossary:
            glossary[kind.__name__] = ""
            glossary[kind.__name__] = signature(kind, glossary)
        return kind.__name__
    return {str: "str", int: "int", float: "num", bool: "bool", NoneType: "null"}[kind]


def signature(owner: Any, glossary: dict[str, str]) -> str:
    """The fields of a TypedDict or function. Those of one type share it; `!` marks the required."""
    bases = [base for base in _SHARED if base is not owner and fields(base).keys() < fields(owner).keys()][-1:]
    inherited = {name for base in bases for name in fields(base)}
    groups: dict[str, list[str]] = {}
    for name, (kind, required) in fields(owner).items():
        if name not in inherited and Note(None) not in get_args(kind):
            groups.setdefault(describe(kind, glossary), []).append(name + "!" * required)
    parts = [f"{','.join(names)}:{kind}" for kind, names in groups.items()]
    return "{" + "; ".join([*parts, *(f"...{describe(base, glossary)}" for base in bases)]) + "}"


def json_schema(function: Callable[..., Any]) -> dict[str, Any]:
    """The JSON Schema of a function's keyword-only parameters."""
    known = fields(function)
    required = [name for name, (_, needed) in known.items() if needed]
    return {
        "type": "object",
        "properties": {name: _schema(kind) for name, (kind, _) in known.items()},
        "required": required,
    }


def _schema(kind: Any) -> dict[str, Any]:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _schema(arguments[0]) | ({"description": arguments[-1].text} if isinstance(arguments[-1], Note) else {})
    if origin in (Union, UnionType):
        return _schema(arguments[0])  # the others are None, or forms that are accepted but not advertised
    if origin is list:
        return {"type": "array", "items": _schema(arguments[0])}
    return {"type": "object", "additionalProperties": True} if kind is dict else {"type": _SCALARS[kind]}
