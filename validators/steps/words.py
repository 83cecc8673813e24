"""Expanding a shell word as far as the trace determines it."""

import re
from collections.abc import Callable, Mapping
from itertools import takewhile

from tree_sitter import Node

from .syntax import parts, text
from .world import UNKNOWN

INLINE = "\2"

_PARAMETER = r"(?s)\$\{?(\w+|[@*?])(?:\[[0@]\])?(?:(:?[-=]|%%?|##?)(.*))?\}?"
_IN_HEREDOC = r"\\([$`\\])|\\\n|\$\w+|\$\{[^{}]*\}|\$\([^()]*\)|`[^`]*`"
_HEREDOC_START = r"""(?<!<)<<-? *(["']?)(\w+)\1"""
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def unescape(raw: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), raw, flags=re.S) if "\\" in raw else raw


def after_options(args: list[str], with_value: tuple[str, ...]) -> list[str]:
    while args and args[0].startswith("-"):
        args = args[2 if args[0] in with_value else 1 :]
    return args


def parameter(raw: str, variables: Mapping[str, str]) -> str:
    if not (match := re.fullmatch(_PARAMETER, raw.strip())):
        return UNKNOWN
    value, operand = variables.get(match[1]), (match[3] or "").removesuffix("}").strip("\"'")
    match match[2]:
        case None:
            return UNKNOWN if value is None else value
        case "-" | ":-" | "=" | ":=":
            return value or heredoc(operand, variables)
        case "%" | "%%" if value and "*" not in operand:
            return value.removesuffix(operand)
        case "%" if value and operand in ("/*", ".*"):
            return value.rpartition(operand[0])[0]
        case _:
            return UNKNOWN


def heredoc(body: str, variables: Mapping[str, str]) -> str:
    """The text of a here-document whose delimiter is not quoted."""

    def expand(match: re.Match[str]) -> str:
        if match[0][0] == "\\":
            return match[1] or ""
        return parameter("$PWD" if match[0] == "$(pwd)" else match[0], variables)

    return re.sub(_IN_HEREDOC, expand, body)


def heredoc_input(redirect: Node, variables: Mapping[str, str]) -> str:
    found = {part.type: part for part in redirect.children}
    body = found.get("heredoc_body")
    indent = " " * body.start_point.column if body and "<<-" not in found else ""  # the grammar drops it
    quoted = re.search(r"['\"\\]", text(found.get("heredoc_start")))
    return indent + text(body) if quoted else heredoc(indent + text(body), variables)


def heredocs_as_strings(source: str) -> str:
    """The same script, with each here-document turned into `< TEXT`, where the text starts with `INLINE`."""
    lines, result = iter(source.replace("\r\n", "\n").split("\n")), []

    def inline(start: re.Match[str]) -> str:
        body = "\n".join(takewhile(lambda line: line.lstrip("\t") != start[2], lines))
        if start[1]:
            return f"< '{INLINE}" + body.replace("'", "'\"'\"'") + "'"
        return f'< "{INLINE}' + body.replace('"', '\\"') + '"'

    for line in lines:
        result.append(re.sub(_HEREDOC_START, inline, line))
    return "\n".join(result)


def word(node: Node, variables: Mapping[str, str], substitute: Callable[[Node], str]) -> str:
    """`substitute` gives the output of a `$(command)`."""
    raw = text(node)
    match node.type:
        case "raw_string":
            return raw[1:-1]
        case "ansi_c_string":
            return unescape(raw[2:-1])
        case "simple_expansion" | "expansion":
            return parameter(raw, variables)
        case "command_substitution":
            return substitute(node)
        case "concatenation" | "command_name":
            return "".join(word(part, variables, substitute) for part in node.children)
        case "string":
            source, pieces, done = node.text or b"", [], 1
            for part in parts(node):
                if part.type != "string_content":
                    start = part.end_byte - len((part.text or b"").lstrip()) - node.start_byte
                    pieces += [_quoted(source[done:start]), word(part, variables, substitute)]
                    done = part.end_byte - node.start_byte
            return "".join([*pieces, _quoted(source[done:-1])])
        case "arithmetic_expansion" | "process_substitution" | "array":
            return UNKNOWN
        case _:
            home = variables.get("HOME", UNKNOWN) if raw == "~" or raw.startswith("~/") else None
            return home + raw[1:] if home else re.sub(r"\\(.)", r"\1", raw.replace("\\\n", ""), flags=re.S)


def _quoted(source: bytes) -> str:
    return re.sub(r'\\([$`"\\])|\\\n', lambda match: match[1] or "", source.decode(errors="replace"))
