"""What the expressions of a JavaScript or Python program are worked out to be."""

import posixpath
import re
from collections import ChainMap
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from tree_sitter import Node

from .effects import Launch
from .syntax import child, parts, text
from .world import UNKNOWN

Scope = ChainMap[str, Any]
_MOST_SLOTS = 16


class Function(Struct):
    node: Node
    scope: Scope
    running: bool = False


class Call(Struct):
    """A call of a function that the agent did not write."""

    dotted: str  # the callee, as written
    name: str  # its last part
    owner: Any
    args: list[Any]
    named: dict[str, Any]
    scope: Scope


class Instance:
    """What `new` made. Only its identity is known."""


class Outside(Struct):
    """A Python module that the agent did not write, or a name imported from one."""

    name: str


def attribute(owner: Any, name: str) -> Any:
    if isinstance(owner, Launch) or (isinstance(owner, Function) and name in ("call", "apply", "default")):
        return owner if name not in ("toString", "hasOwnProperty", "name", "length") else None
    keys = (name, f"exports.{name}", f"module.exports.{name}")
    return next((owner[key] for key in keys if key in owner), None) if isinstance(owner, dict | ChainMap) else None


def combined(left: Any, operator: str, right: Any) -> Any:
    """The value of a binary operation whose left side did not settle it."""
    if operator in ("==", "===", "!=", "!==") and all(map(is_known, (left, right))):
        return (left == right) == operator.startswith("=")
    if operator == "%" and isinstance(left, str):
        return filled(left, "%[sd]", right if isinstance(right, list) else [right])
    if operator == "+" and isinstance(left, list) and isinstance(right, list):
        return left + right
    if operator in ("+", "/") and (isinstance(left, str) or isinstance(right, str)):
        sides = as_string(left), as_string(right)
        return "".join(sides) if operator == "+" else posixpath.join(*sides)
    return right if operator in ("||", "or", "??") and isinstance(right, str | Launch) else None


def destructured(target: Node | None, value: Any) -> Iterator[tuple[str, Any]]:
    """Each name that an assignment sets, with its part of the value."""
    if target and target.type == "object_pattern":
        for part in parts(target):
            yield from destructured(child(part, "value") or part, attribute(value, text(child(part, "key") or part)))
    elif target and target.type in ("array_pattern", "pattern_list", "tuple_pattern"):
        for part in parts(target):
            at = sum(comma.type == "," and comma.end_byte <= part.start_byte for comma in target.children)
            yield from destructured(part, (as_list(value)[at:] or [None])[0])
    else:
        yield text(target), value


def as_string(value: Any) -> str:
    return value if isinstance(value, str) else UNKNOWN


def is_known(value: Any) -> bool:
    return isinstance(value, bool) or (isinstance(value, str) and UNKNOWN not in value)


def filled(template: str, slot: str, values: list[Any]) -> str:
    rest = iter(values)
    return re.sub(slot, lambda _: as_string(next(rest, None)), template, count=_MOST_SLOTS)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
