"""What the expressions of a JavaScript or Python program are worked out to be."""

from collections import ChainMap
from typing import Any

from msgspec import Struct
from tree_sitter import Node

from .world import UNKNOWN, Launch

Scope = ChainMap[str, Any]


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


def attribute(owner: Any, name: str) -> Any:
    if isinstance(owner, Launch) or (isinstance(owner, Function) and name in ("call", "apply", "default")):
        return owner if name not in ("toString", "hasOwnProperty", "name", "length") else None
    keys = (name, f"exports.{name}", f"module.exports.{name}")
    return next((owner[key] for key in keys if key in owner), None) if isinstance(owner, dict | ChainMap) else None


def as_string(value: Any) -> str:
    return value if isinstance(value, str) else UNKNOWN


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
