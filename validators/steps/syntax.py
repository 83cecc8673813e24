"""Parsing with tree-sitter."""

from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser


@cache
def _language(name: str) -> Language:
    return Language(import_module(f"tree_sitter_{name}").language())


def parse(source: str, language: str) -> Node:
    return Parser(_language(language)).parse(source.replace("\r\n", "\n").encode(errors="replace")).root_node


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def code(node: Node) -> str:
    """The text, without comments."""
    return " ".join(map(code, node.children)) if node.child_count else text(node) * (node.type != "comment")


def parts(node: Node | None) -> list[Node]:
    """The children that mean something."""
    return [child for child in node.named_children if child.type != "comment"] if node else []


def child(node: Node, *fields: str) -> Node | None:
    """The child in the first of these fields that the node has."""
    return next((found for name in fields if (found := node.child_by_field_name(name))), None)
