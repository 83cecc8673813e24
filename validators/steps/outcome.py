"""Whether a script worked, when a call's exit status need not be the script's."""

import posixpath
import re
from functools import lru_cache

from msgspec.structs import replace

from .effects import Effects, Launch
from .world import UNKNOWN

_CRASH = r"(?m)^[ \t]*(\w*(Error|Exception)\b[:\s]|Traceback \(|at .*:\d+:\d+\)?$|Node\.js v\d|throw )"
_TROUBLE = (
    r"(?m)^[ \t]*(npm (ERR|error)|make: \*\*\*|Killed|usage: )|(?<!Fontconfig )\berror:|command not found"
    r"|No such file or directory|Cannot find module|can't open file|Permission denied|Segmentation fault"
    r"|(?<!\b0 )\b(failed|FAILED)\b(?![:=] ?0\b)"
    r"|\b(?i:exit(ed)?( with)?([ _]?(code|status))?|rc|status)[ :=]+[1-9]"
)
# A handler may print a bare message.
_COMPLAINT = r"(?<![\w./-])(?<!Fontconfig )(?<!\b0 )(?<!\b[Nn]o )[Ee]rrors?"
_COMPLAINT += r"(?![\w.]|[:=] ?(0|[Nn]one|\[\])| (?i:rate|bar|analysis))"
_PREVIEW = r"Tool output exceeded \d+ characters; showing a preview only"  # Kimi 0.31
_SHORTEST_PHRASE = 4
_NO_OUTPUT = "Command executed successfully."  # Kimi's words for it


@lru_cache(maxsize=1)
def shows_failure(output: str) -> re.Match[str] | None:
    return re.search(_CRASH, output) or re.search(_TROUBLE, output)


def phrases(messages: list[str]) -> list[str]:
    """The longest known piece of each message, where that is enough to know it by."""
    pieces = (max(message.split(UNKNOWN), key=len).strip() for message in messages)
    return [piece for piece in pieces if len(piece) >= _SHORTEST_PHRASE]


def _closing(launch: Launch, prints: str | None) -> list[str]:
    return phrases([*launch.prints, prints or ""])


def spoke(launch: Launch, effects: Effects, prints: str | None) -> bool:
    """Whether the script's closing message is in the output, and not just as the agent's own words."""
    echoed = "".join(effects.echoed)
    return any(effects.output.count(phrase) > echoed.count(phrase) for phrase in _closing(launch, prints))


def flaw_of(launch: Launch, effects: Effects, ok: bool, prints: str | None) -> str:
    """Why the call does not show that `launch` succeeded. Empty if it does."""
    place, output, echoed = launch.place, effects.output, "".join(effects.echoed)
    failure = shows_failure(output)
    crash = failure is not None and failure.re.pattern == _CRASH
    names = [posixpath.basename(path) for path in (launch.path, launch.program) if path]
    blamed = failure is not None and any(re.search(rf"{re.escape(name)}(:\d|\", line|')", output) for name in names)
    finished = spoke(launch, effects, prints)
    if not ok:  # a later command may be what failed
        later = re.findall(r"[\w-]+\.(?:py|[cm]?js|sh)\b", place.then) + [f"{place.then.partition(' ')[0]}: command"]
        went_on = bool(place.then) and place.sure and any(name in output for name in later if name not in names)
        return "" if not launch.last and not blamed and failure and (finished or went_on) else "the command failed"
    if finished and not blamed:
        return ""
    if re.match(_PREVIEW, output):
        return "the stream holds only the start of the command's output, without its exit status"
    if _was_said(place.otherwise, effects) and place.then[:4] in ("", "echo"):
        return f"the call succeeded, but its output shows a failure: {place.otherwise[:120]!r} ran"
    if _was_said(place.then, effects):
        place = replace(place, decisive=True)
    alone = effects.programs == 1
    signs = [*map(re.escape, launch.alarms), *[_COMPLAINT] * (launch.caught and alone)]
    caught = re.search("|".join(signs), output) if signs else None
    swallowed = launch.imported and (crash or launch.caught) and (blamed or alone)
    in_doubt = not place.decisive or swallowed or (crash and prints and place.shown and alone)
    if failure := caught or (failure if in_doubt else None):
        line = output[output.rfind("\n", 0, failure.end() - 1) + 1 :].partition("\n")[0].strip()
        return f"the call succeeded, but its output shows a failure: {line[:120]!r}"
    if place.decisive and not (launch.caught and place.shown and not place.heard):
        return ""
    if not place.sure:
        return "it stands in a branch or a background job, and nothing shows that it ran to its end"
    if place.told and (status := _status_told(effects.echoed, output)):
        return "" if status == "0" else f"it exited with {status}"
    if place.hurried:
        return "the command hides the script's exit status, and a short time limit may have killed it"
    if not ((place.heard and (place.shown or not prints)) or place.log in effects.shown):  # errors may go to stdout
        return f"{'a handler' if launch.caught else 'the command'} hides both the script's exit status and its errors"
    own = set(output.split("\n")) - {*echoed.split("\n"), "", _NO_OUTPUT}
    excused = place.otherwise and not place.then and not any(name in place.otherwise for name in names)
    if place.shown and _closing(launch, prints) and (not own or excused):
        return "the command hides the script's exit status, and the script's closing message never came"
    return ""


def _was_said(command: str, effects: Effects) -> bool:
    """Whether `command` is an `echo` whose words, which no other has, are in the output."""
    said = re.fullmatch(r"""echo (["']?)([^"'$`\\\n]+)\1""", command)
    return said is not None and said[2] in effects.output.split("\n") and effects.echoed.count(f"{said[2]}\n") <= 1


def _status_told(echoed: list[str], output: str) -> str:
    """The number in the first `echo` whose only unknown is one."""
    around = next((said.strip().split(UNKNOWN) for said in echoed if said.count(UNKNOWN) == 1), None)
    found = around and re.findall(r"(?m)^{}(\d+){}$".format(*map(re.escape, around)), output)
    return found[-1] if found else ""
