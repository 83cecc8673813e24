"""A shell statement as a flat list of commands, which the grammar's tree is not."""

import re

from msgspec import Struct
from tree_sitter import Node

from .syntax import child, parts, text

FAILS = r"(^|[;{(\n])\s*(false|(exit|return)( +([1-9]\d*|\$\?))?)[\s;})]*$"  # ends by failing


class Item(Struct):
    """One command of a list, with the operator before it."""

    operator: str
    node: Node
    redirects: list[Node] = []

    @property
    def source(self) -> str:
        return " ".join(map(text, [self.node, *self.redirects]))


def flatten(node: Node, operator: str = "") -> list[Item]:
    """A list's commands in order. The grammar hangs a redirection on the whole list, and the rest on a heredoc."""
    items: list[Item] = []
    if node.type in ("list", "pipeline"):
        for part in node.children:
            if not part.is_named:
                operator = part.type
            elif part.type != "comment":
                items += flatten(part, operator)
    elif node.type == "if_statement" and text(node).startswith("if ! ") and re.search(FAILS, text(parts(node)[-1])):
        first, *rest = flatten(parts(node)[0])  # `if ! X; then exit 1; fi` is `X || exit 1`
        if first.node.type == "negated_command" and not rest and parts(node)[-1].type == "command":
            items = [Item(operator, parts(first.node)[0], first.redirects), Item("||", parts(node)[-1])]
    elif node.type == "redirected_statement":
        body = child(node, "body")
        items = flatten(body, operator) if body else []
        for redirect in (part for part in parts(node) if part != body and items):
            items[-1].redirects += [redirect, *redirect.children_by_field_name("redirect")]
            if right := child(redirect, "right"):
                items += flatten(right, text(child(redirect, "operator")))
            for piped in (part for part in redirect.children if part.type == "pipeline" and part != right):
                items += flatten(piped)
    return items or [Item(operator, node)]


def pipelines(items: list[Item]) -> list[list[Item]]:
    joined: list[list[Item]] = []
    for item in items:
        if item.operator in ("|", "|&") and joined:
            joined[-1].append(item)
        else:
            joined.append([item])
    return joined
