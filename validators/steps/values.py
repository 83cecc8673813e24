"""What the expressions of a JavaScript or Python program are worked out to be."""

import re
from collections import ChainMap
from typing import Any

from msgspec import Struct
from tree_sitter import Node

from .world import UNKNOWN, Launch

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


def as_string(value: Any) -> str:
    return value if isinstance(value, str) else UNKNOWN


def is_known(value: Any) -> bool:
    return isinstance(value, bool) or (isinstance(value, str) and UNKNOWN not in value)


def filled(template: str, slot: str, values: list[Any]) -> str:
    rest = iter(values)
    return re.sub(slot, lambda _: as_string(next(rest, None)), template, count=_MOST_SLOTS)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
