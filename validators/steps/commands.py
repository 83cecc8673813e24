"""The commands that steer a shell or start other programs."""

import posixpath
import re

from msgspec.structs import replace

from .effects import Place
from .programs import Program
from .recipes import run_for_each, run_make, run_package_script
from .shell import Outcome, Shell
from .syntax import parse
from .utilities import use_utility
from .words import after_options
from .world import SKILL, UNKNOWN

# A command that runs the rest of its words, and those of its options that take a value.
_WRAPPERS: dict[str, tuple[str, ...]] = {"env": ("-u", "-C"), "nice": ("-n",), "npx": ("-p", "--package")}
_WRAPPERS |= {
    "timeout": ("-k", "-s"),
    "gtimeout": ("-k", "-s"),
    "xvfb-run": ("-s", "-n"),
    "sudo": ("-u",),
    "time": ("-f", "-o"),
    "flock": ("-w",),
    "uvx": ("--with", "--from", "--python", "-p"),
}
_WRAPPERS |= dict.fromkeys(("arch", "builtin", "command", "exec", "nohup", "setsid", "stdbuf", "caffeinate"), ())
_SHORT_LIMIT = r"(?!0+s?$)0*[12]?\d?(\.\d*)?s?"  # under 30 seconds; 0 is no limit
# RUNNER run COMMAND, or exec.
_RUNNERS = ("uv", "poetry", "pipenv", "conda", "mamba", "micromamba", "pixi", "pdm", "pyenv", "asdf", "npm", "pnpm")
_RUNNER_VALUES = ("--with", "--with-requirements", "--python", "-p", "--project", "-n", "--name")
_INTERPRETERS = re.compile(r"(?P<bash>(ba|z|da)?sh)|(?P<python>python[\d.]*|py)|(?P<javascript>node(js|@\S+)?|bun|tsx)")
_SUFFIXES = {".py": "python", ".js": "javascript", ".cjs": "javascript", ".mjs": "javascript"}
_SCRIPT = r"\./(?!node|python)[^/]+|.*/.*\.(sh|py|[cm]?js)"
_INLINE = {"bash": r"-[a-z]*c[a-z]*", "python": r"-[uBIs]*c", "javascript": r"-e|-p|-pe|--eval|--print"}
_NO_RUN = {"bash": r"-n", "python": r"-V|-h", "javascript": r"-c|--check|-v|-h"}
_VALUES = {"bash": r"-[a-z]*o", "python": r"-[WX]", "javascript": r"-r|--require|--import|--loader|--input-type"}


def execute(shell: Shell, argv: list[str], place: Place, stdin: str | None = None) -> Outcome:
    if not argv:
        return Outcome(True, "")
    name, args = posixpath.basename(argv[0]).removesuffix(".exe"), argv[1:]
    if argv[0] in shell.functions:
        return _call_function(shell, argv, place)
    if (outcome := _builtin(shell, argv[0], args, place)) is not None:
        return outcome
    for folder in [""] if "/" in argv[0] else filter(None, shell.variables.get("PATH", "").split(":")):
        file = shell.world.files.get(path := shell.path(posixpath.join(folder, argv[0])))
        if (file and (file.origin or file.foreign or file.text is not None)) or re.fullmatch(_SCRIPT, argv[0]):
            return run_file(shell, path, None, args, place)
        if posixpath.basename(path) != posixpath.basename(argv[0]):  # a link to another program
            name = posixpath.basename(path)
    if name in _WRAPPERS and args[:1] not in (["-v"], ["-V"]):
        return _wrapped(shell, name, args, place, stdin)
    if name in _RUNNERS and (args[:1] == ["exec"] or (args[:1] == ["run"] and not name.endswith("npm"))):
        rest = after_options(args[1:], _RUNNER_VALUES)
        return execute(shell, ["python", *rest] if rest and rest[0].endswith(".py") else rest, place, stdin)
    if name in ("npm", "yarn", "pnpm") and (outcome := run_package_script(shell, args, place)):
        return outcome
    if name in ("make", "gmake"):
        run_make(shell, args, place)
        return Outcome()
    if UNKNOWN in name and args and (language := _SUFFIXES.get(posixpath.splitext(args[0])[1])):
        return _interpret(shell, language, args, place.maybe, stdin)
    if language := _language(name):
        return _interpret(shell, language, args, place, stdin)
    outcome = use_utility(shell, name, args, place, stdin)
    if name == "xargs" or (name == "find" and "-exec" in args):
        run_for_each(shell, name, args, place, stdin or "")
    return outcome


def _wrapped(shell: Shell, name: str, args: list[str], place: Place, stdin: str | None) -> Outcome:
    rest = after_options(args, _WRAPPERS[name])
    if name.endswith("timeout") and rest:
        place, rest = replace(place, hurried=place.hurried or bool(re.fullmatch(_SHORT_LIMIT, rest[0]))), rest[1:]
    rest = rest[name == "flock" :]
    settings = [arg for arg in rest if re.match(r"\w+=", arg)] if name in ("env", "sudo") else []
    inner = shell.fork(**dict(setting.split("=", 1) for setting in settings)) if settings else shell
    inner = replace(inner, cwd=shell.path(args[1])) if name == "env" and args[:1] == ["-C"] and rest else inner
    outcome = execute(inner, [arg for arg in rest if arg not in settings], place, stdin)
    shell.exited |= name == "exec" and bool(rest) and place.sure
    return outcome


def run_file(shell: Shell, path: str, language: str | None, args: list[str], place: Place) -> Outcome:
    """Start a script: the skill's, one that the agent wrote, or one that the trace knows nothing of."""
    world = shell.world
    if world.origin(path) and language not in (None, _SUFFIXES.get(posixpath.splitext(path)[1], language)):
        return Outcome()
    world.start_program(arg for arg in args if not (world.origin(path) and posixpath.splitext(arg)[1]))
    world.launch(path, place, args, shell.cwd)
    if (source := world.source(path)) is None:
        if not (world.origin(path) or path.startswith(SKILL)):  # a script that nothing shows may change what it gets
            given = [shell.path(arg.rpartition("=")[2]) for arg in args]
            for file in filter(world.origin, given):
                world.alter(file, path)
            world.redraw(given)
        return Outcome()
    shebang = re.match(r"#!\S*?(?:/env +)?([\w.]+)(?:\s|$)", source)
    language = language or (_language(shebang[1]) if shebang else "bash")
    return _run_source(shell, source, language, [path, *args], place) if language else Outcome()


def _builtin(shell: Shell, name: str, args: list[str], place: Place) -> Outcome | None:
    operands = [arg for arg in args if not arg.startswith("-") or arg == "-"]
    match name:
        case "true" | ":" | "false":
            return Outcome(name != "false", "")
        case "cd" | "pushd":
            previous = shell.cwd
            target = operands[0] if operands else shell.variables.get("HOME", UNKNOWN)
            target = shell.variables.get("OLDPWD", UNKNOWN) if target == "-" else target
            if f"cd: {target}: No such file" in shell.world.effects.output:
                return Outcome(None, "")
            shell.cwd = posixpath.normpath(posixpath.join(previous, target))
            shell.variables["OLDPWD"] = previous
            shell.folders += [previous] * (name == "pushd")
        case "popd":
            shell.cwd = shell.folders.pop() if shell.folders else shell.cwd
        case "pwd":
            return Outcome(True, f"{shell.cwd}\n")
        case "set":
            shell.exited |= "-n" in args
            change = shell.options.difference_update if args and args[0].startswith("+") else shell.options.update
            change({"errexit" if re.fullmatch(r"[-+][a-z]*e[a-z]*", arg) else arg for arg in args})
            return Outcome(True, "")
        case "exit" | "return" | "break" | "continue":
            shell.exited |= place.sure and name in ("exit", "return")
            shell.may_have_exited |= name in ("exit", "return") and args in ([], ["0"])
            return Outcome(args == ["0"] if args and args[0].isdigit() else None, "")
        case "alias":
            for alias, _, command in (arg.partition("=") for arg in args if "=" in arg):
                shell.functions[alias] = parse(f'{{ {command} "$@"; }}', "bash").children[0]
        case "unalias" | "unset":
            for operand in operands:
                shell.functions.pop(operand, None)
        case "eval":
            inner = shell.fork()
            outcome = inner.run(" ".join(args), place)
            shell.cwd, shell.exited = inner.cwd, inner.exited
            return outcome
        case "source" | "." if args:
            shell.world.spend(5000)
            return shell.run(shell.world.source(shell.path(args[0])) or "unknown", place)
        case _:
            return None
    return Outcome(None, "")


def _call_function(shell: Shell, argv: list[str], place: Place) -> Outcome:
    inner = shell.fork(**_positional([shell.variables.get("0", "bash"), *argv[1:]]))
    outcome = inner.block([inner.functions.pop(argv[0])], place)  # inside it, its name is the real program
    shell.cwd = inner.cwd
    return outcome


def _interpret(shell: Shell, language: str, args: list[str], place: Place, stdin: str | None) -> Outcome:
    rest = list(args)
    while rest and rest[0].startswith("-") and rest[0] != "-":
        option = rest.pop(0)
        if re.fullmatch(f"--version|--help|{_NO_RUN[language]}", option):
            return Outcome()
        if rest and re.fullmatch(_INLINE[language], option):
            shell.world.start_program(rest[1:])
            return _run_source(shell, rest[0], language, ["", *rest[1:]], place)
        if rest and language == "python" and option == "-m":
            folders = [".", *shell.variables.get("PYTHONPATH", "").split(":")]
            if path := shell.find(f"{folder or '.'}/{rest[0].replace('.', '/')}.py" for folder in folders):
                return run_file(shell, path, language, rest[1:], place)
            shell.world.start_program(rest[1:])
            return Outcome()
        if rest and re.fullmatch(_VALUES[language], option):
            first = shell.find([value := rest.pop(0), f"{value}.js"])
            if first and (source := shell.world.source(first)):  # a module that is loaded ahead of the script
                _run_source(shell, source, language, [first], place)
    if not rest or rest[0] == "-":
        shell.world.start_program(rest[1:])
        return _run_source(shell, stdin or "", language, ["", *rest[1:]], place)
    path = shell.find([rest[0], f"{rest[0]}.js"]) if language == "javascript" else None
    return run_file(shell, path or shell.path(rest[0]), language, rest[1:], place)


def _run_source(shell: Shell, source: str, language: str, argv: list[str], place: Place) -> Outcome:
    if language == "bash":
        return replace(shell.fork(**_positional(argv)), options=set()).run(source, place)
    Program(shell=shell.fork(), language=language, argv=argv, place=place, source=source).run()
    return Outcome()


def _positional(argv: list[str]) -> dict[str, str]:
    numbered = {str(index): value for index, value in enumerate([*argv, "", "", ""])}
    return numbered | {"@": " ".join(argv[1:]), "*": " ".join(argv[1:]), "BASH_SOURCE": argv[0]}


def _language(program: str) -> str | None:
    return found.lastgroup if (found := _INTERPRETERS.fullmatch(program)) else None
