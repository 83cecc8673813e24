"""The commands that npm, make, xargs and find start."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from msgspec.structs import replace

from .effects import Place
from .shell import Outcome, Shell
from .words import after_options
from .world import UNKNOWN

_RULE = r"(?m)^([^\s#:=][^\n#:=]*):(?!=)([^\n#;]*)(?:;(.*)|#.*)?((?:\n(?:\t.*|#.*)?(?=\n|\Z))*)"
_SETTING = r"(?m)^(export +)?(\w+) *[:?]?= *(.*)"
_ONLY_ASKS = r"-[a-z]*[nqtvh][a-z]*|--(dry-run|just-print|question|touch|version|help)"


def run_package_script(shell: Shell, args: list[str], place: Place) -> Outcome | None:
    folder = next((value for option, value in pairwise(args) if option in ("--prefix", "--cwd", "-C")), "")
    shell = replace(shell.fork(), cwd=shell.path(folder))
    try:
        name, *rest = (arg for arg in args if not arg.startswith("-") and arg not in ("run", "run-script", folder))
        scripts = json.loads(shell.world.source(shell.path("package.json")) or "")["scripts"]
        stages = scripts.get(f"pre{name}"), " ".join([scripts[name], *rest]), scripts.get(f"post{name}")
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    return shell.run(" && ".join(f"({stage}\n)" for stage in stages if stage), place)


def run_for_each(shell: Shell, name: str, args: list[str], place: Place, items: str) -> None:
    """`xargs`, or `find -exec`, over what may be an unknown list."""
    if name == "find":
        command = [*takewhile(lambda word: word not in (";", "+"), args[args.index("-exec") + 1 :])]
        options, items = "-I{}", UNKNOWN
    else:
        command = after_options(args, ("-I", "-n", "-P", "-L", "-d", "-s"))
        options = " ".join(args[: len(args) - len(command)])
    slot = re.search(r"-I ?(\S+)", options)
    needs_items = bool(slot) or "-r" in options
    for item in filter(None, items.splitlines()) if slot else [items] * bool(items.strip() or not needs_items):
        shell.world.spend(50)
        argv = [word.replace(slot[1], item) for word in command] if slot else command + item.split()
        shell.fork().execute(argv, place.maybe if needs_items and UNKNOWN in item else place)


def run_make(shell: Shell, args: list[str], place: Place) -> None:
    """Follows explicit rules, pattern rules and plain variables."""
    world, options = shell.world, dict(pairwise(args))
    shell = replace(shell.fork(), cwd=shell.path(options.get("-C", ".")), options=set())
    makefile = shell.find([options["-f"]] if "-f" in options else ["GNUmakefile", "makefile", "Makefile"])
    if not makefile or any(re.fullmatch(_ONLY_ASKS, arg) for arg in args):
        return
    source = (world.source(makefile) or "").replace("\r\n", "\n").replace("\\\n", " ")
    values = shell.environment | {"$": "$", "CURDIR": shell.cwd, "MAKE": "make"}
    given = dict(arg.split("=", 1) for arg in args if "=" in arg)

    def expand(text: str, **automatic: str) -> str:
        known = values | given | automatic
        text = re.sub(r"\$(?:[({]([^(){}]*)[)}]|(.))", lambda m: known.get(m[1] or m[2], "${_}"), text)
        world.spend(len(text) // 50 + 5)
        return text

    for exported, name, value in re.findall(_SETTING, source):
        values[name] = expand(value).strip()
        shell.variables |= {name: values[name]} if exported else {}
    rules: dict[str, tuple[list[str], list[str]]] = {}
    for targets, needs, inline, lines in re.findall(_RULE, source):
        for target in expand(targets).split():
            before = rules.get(target, ([], []))
            rules[target] = before[0] + expand(needs).split(), before[1] + f"{inline}{lines}".split("\n")

    def recipe(target: str) -> Iterator[tuple[str, str]]:
        (needs, lines), stem = rules.pop(target, ([], [])), ""
        world.spend(50 + len(rules))
        for pattern in [] if "".join(lines).strip() else [name for name in rules if "%" in name and name != "%"]:
            if found := re.fullmatch("(.+)".join(map(re.escape, pattern.split("%", 1))), target):
                stem, lines = found[1], rules[pattern][1]
                needs = [need.replace("%", stem) for need in rules[pattern][0]] + needs
                break
        for need in needs:
            yield from recipe(need)
        automatic = {"@": target, "*": stem, "<": "".join(needs[:1]), "^": " ".join(needs)}
        yield from ((target, expand(line.strip(), **automatic)) for line in lines if line.strip())

    goals = [arg for arg in args if re.fullmatch(r"[^-=\d][^=]*", arg) and arg not in map(options.get, ("-C", "-f"))]
    idle = re.search(r"is up to date|Nothing to be done", world.effects.output)
    for goal in goals or [target for target in rules if not re.match(r"\.[A-Z]|.*%", target)][:1]:
        for target, line in recipe(goal):
            command = line.lstrip("@-+ ")
            marks = line.removesuffix(command)
            world.effects.echoed += [f"{command}\n"] * ("@" not in marks)
            here = place.masked if "-" in marks or "-i" in args else place
            may_skip = command not in world.effects.output and (idle or shell.path(target) in world.written)
            shell.fork().run(command, here.maybe if may_skip else here)
