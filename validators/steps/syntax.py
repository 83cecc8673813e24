"""Parsing with tree-sitter, and what a tree shows without being evaluated."""

import re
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


def leaves(branch: Node | None) -> bool:
    """Whether it ends by leaving with success. Leaving with a failure would have shown in the exit status."""
    last = (parts(branch) or [None])[-1] if branch and branch.type.endswith("block") else branch
    return bool(last and re.match(r"return\b|\S*exit\(0?\)", text(last)))


def may_change(condition: Node) -> bool:
    """Whether the program sets one of its variables more than once."""
    program = condition
    while program.parent:
        program = program.parent
    names = re.findall(r"(?<![\w.])[A-Za-z_]\w*", text(condition))[:8]
    setting = r"(?<![\w.(,])(?<!, ){0} *=[^=>]|\b{0} *(?:[-+]=|\+\+|--)"  # not a parameter or a named argument
    return any(len(re.findall(setting.format(name), text(program))) > 1 for name in names)
