"""The result of the `sed` scripts with which agents mend their own programs."""

import re
from collections.abc import Sequence
from typing import Any

from .words import unescape

_ADDRESS = r"\d+|\$|/(?:\\.|[^/\\])+/"
_PART = r"(?:\\.|(?!(?P=mark))[^\\])*"
_COMMAND = (
    rf"(?s)\s*(?:(?P<first>{_ADDRESS})(?:,(?P<last>{_ADDRESS}))?)? *(?:(?P<verb>[aic]) *\\?\n?(?P<text>.+)|d"
    rf"|s(?P<mark>.)(?P<old>{_PART})(?P=mark)(?P<new>{_PART})(?P=mark)(?P<all>g?)) *(?:[;\n]|\Z)"
)
_MOST_TEXT = 2**20


def edited(source: str, script: str, *, extended: bool) -> str | None:
    """`source` after the commands `s`, `d`, `a`, `i` and `c`. None for any other script, or if it changes nothing."""
    import re2  # the patterns are the agent's, so they must run in linear time

    options = re2.Options()
    options.log_errors = False

    def compiled(pattern: str) -> Any:
        swapped = re.sub(r"\\([(){}+?|])|([(){}+?|])|\\.", lambda m: m[1] or "\\" * bool(m[2]) + m[0], pattern)
        return re2.compile(pattern if extended else swapped, options)

    def at(address: str, lines: Sequence[str]) -> list[bool]:
        if address.startswith("/"):
            return [bool(found) for found in map(compiled(address[1:-1]).search, lines)]
        return [str(number) == address.replace("$", str(len(lines))) for number in range(1, len(lines) + 1)]

    text = source.removesuffix("\n")
    while script.strip():
        if not (command := re.match(_COMMAND, script)) or len(text) * len(command[0]) > 64 * _MOST_TEXT:
            return None
        if command["verb"] and command["last"]:
            return None
        script, lines, inside, result = script[command.end() :], text.split("\n"), False, []
        try:
            starts = at(command["first"], lines) if command["first"] else [True] * len(lines)
            ends = at(command["last"], lines) if command["last"] else starts
            old = command["old"] and compiled(
                command["old"].replace(f"\\{command['mark']}", re.escape(command["mark"]))
            )
            for line, start, end in zip(lines, starts, ends, strict=True):
                result += _applied(command, old, line) if start or inside else [line]
                inside = (inside and not end) or (start and not inside and bool(command["last"]))
        except (re2.error, IndexError, AttributeError):
            return None
        text = "\n".join(result)
    return None if text == source.removesuffix("\n") else f"{text}\n"


def _applied(command: re.Match[str], old: Any, line: str) -> list[str]:
    if command["verb"]:
        text = unescape(command["text"].replace("\\\n", "\n"))
        return {"a": [line, text], "i": [text, line], "c": [text]}[command["verb"]]

    def new(found: Any) -> str:
        def part(piece: re.Match[str]) -> str:
            return found[int(piece[1] or 0)] or "" if piece[1] or piece[0] == "&" else unescape(piece[0])

        return re.sub(r"\\(\d)|\\.|&", part, command["new"])

    return (
        [old.sub(new, line, 0 if command["all"] and not command["old"].endswith("$") else 1)] if command["mark"] else []
    )
