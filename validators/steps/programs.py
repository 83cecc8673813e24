"""What a program that the agent wrote imports, starts and writes."""

import posixpath
import re
from collections import ChainMap
from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from .shell import Outcome, Shell
from .syntax import parse
from .walker import Library, Scope, Walker, as_list, as_string
from .world import UNKNOWN, Launch, Place, path_tail

_SAME_PATH = {"str", "String", "abspath", "realpath", "realpathSync", "normalize", "normpath", "fspath", "absolute"}
_SAME_PATH |= {"as_posix", "fileURLToPath", "pathToFileURL", "expanduser", "toString"}
_WRITES = {"writeFile", "writeFileSync", "createWriteStream", "toFile", "save", "savefig", "write_text", "write_bytes"}
_WRITES |= {"appendFile", "appendFileSync", "unlink", "unlinkSync", "rmSync"}
_WRITES_TEXT = {"write_text", "writeFileSync"}
_COPIES = {"copy", "copy2", "copyfile", "copytree", "copyFile", "copyFileSync", "cpSync"}
_COPIES_LITERAL = re.compile(r"""\b(?:copy\w*|cpSync|move|rename\w*)\(\s*["']([^"'\n]{1,300})["']""")
_MOVES = {"shutil.move", "os.rename", "os.replace", "renameSync"}
_STARTS = {"run", "call", "check_call", "check_output", "Popen", "system", "exec", "execFile", "spawn"}
_STARTS_ANYWHERE = {"execSync", "execFileSync", "spawnSync"}
_STARTERS = {"", "subprocess", "sp", "os", "cp", "child_process"}  # where the plainer names start a program
_PASSES_ERRORS_ON = r"process\.exit\([1-9]|exitCode *= *[1-9]|sys\.exit\([^0)]|\braise\b"
_REQUIRE = object()
_CHECKED = {"check_call", "check_output", "execSync", "execFileSync"}


class _Emptied(Struct):
    """A file that was opened for writing, and what has been written to it if all of that is known."""

    path: str
    text: str = ""


class Program(Walker, kw_only=True):
    language: str
    argv: list[str]
    place: Place
    execute: Callable[[Shell, list[str], Place], Outcome]
    _libraries: list[Launch] = []
    _search: list[str] = []
    _writes: list[str] = []
    _modules: dict[str, Any] = {}
    _foreign: str = ""  # why a deck that it saves does not come of the skill, unless it calls the skill
    _source: str = ""
    _named_before: set[str] = set()

    def run(self, source: str) -> None:
        variable = "PYTHONPATH" if self.language == "python" else "NODE_PATH"
        self._search, self._source = self.shell.variables.get(variable, "").split(":"), source
        self._named_before = set(self.shell.world.named) if _COPIES_LITERAL.search(source) else set()
        self._module(source, self.argv[0], main=True)
        for launch in self._libraries:
            launch.program, launch.writes, launch.last = self.argv[0], self._writes, True
            launch.may_swallow = self._may_swallow
            stem = re.escape(posixpath.basename(launch.path).partition(".")[0])
            launch.idle = not launch.called and (
                not self.argv[0] or bool(re.search(rf"\b{stem}(\.js)?(['\"]\))?\(", source))
            )

    @property
    def _may_swallow(self) -> bool:
        return bool(re.search(r"\b(catch|except)\b", self._source)) and not re.search(_PASSES_ERRORS_ON, self._source)

    def _module(self, source: str, path: str, *, main: bool) -> Any:
        self.shell.world.spend(len(source) // 50 + 20)
        folder = posixpath.dirname(path) or self.shell.cwd
        known = {"__dirname": folder, "__filename": path, "__file__": path, "__name__": "__main__" if main else path}
        known |= {"import.meta.dirname": folder, "import.meta.url": path, "sys.argv": self.argv}
        known |= {"process.argv": ["node", *self.argv], "sys.executable": "python", "process.execPath": "node"}
        scope: Scope = ChainMap(known | {"os.environ": self.shell.variables, "require.main": main, "module": True})
        self.value(parse(source, self.language), scope)
        return scope.get("module.exports", scope)

    def known_call(
        self, dotted: str, name: str, owner: Any, args: list[Any], named: dict[str, Any], scope: Scope
    ) -> Any:
        shell, first = self.shell, args[0] if args else None
        subject = owner if isinstance(owner, str) else first
        module, moves = dotted.rpartition(".")[0], dotted in _MOVES or name in _MOVES
        if (name in ("require", "import", "import_module") or scope.get(name) is _REQUIRE) and isinstance(first, str):
            return self.load(first, scope)
        if dotted == "require.resolve" or (name == "URL" and isinstance(first, str)):
            return posixpath.join(scope["__dirname"], as_string(first))
        if name == "join" and isinstance(owner, list):
            return as_string(first).join(map(as_string, owner))
        if name == "split" and isinstance(subject, str) and (dotted == "shlex.split" or args in ([], [" "])):
            return [word.strip("\"'") for word in subject.split()]
        if name == "find" and isinstance(owner, list):  # the first of several places that exists
            return next((path for path in map(as_string, owner) if shell.path(path) in shell.world.files), None)
        if dotted in ("os.getenv", "os.environ.get"):
            return shell.variables.get(as_string(first)) or [*args, None][1]
        if name == "createRequire":
            return _REQUIRE
        if name in ("homedir", "home"):
            return shell.variables.get("HOME")
        if name in ("join", "resolve", "Path", "joinpath") and (not isinstance(owner, str) or name != "join"):
            joined = posixpath.join("", *map(as_string, [owner, *args] if isinstance(owner, str) else args))
            return posixpath.join(shell.cwd, joined) if name == "resolve" else joined
        if name in _SAME_PATH and isinstance(subject, str):
            return subject if name in ("str", "String") else posixpath.join(shell.cwd, subject)
        if name in ("dirname", "cwd", "getcwd"):
            return posixpath.dirname(as_string(first)) if args else shell.cwd
        if name == "chdir":
            shell.cwd = shell.path(as_string(first))
        elif dotted in ("sys.path.insert", "sys.path.append", "module.paths.push") and args:
            self._search.append(as_string(args[-1]))
        elif dotted in ("console.log", "console.info", "print") and not self.handling:
            for launch in self._libraries:
                launch.prints += [arg for arg in args if isinstance(arg, str)]
        elif name == "addSlide" or (name == "Presentation" and not (args or named)):
            self._foreign = "built from nothing by a program that does not use the skill"
        elif name == "Presentation" and (opened := shell.world.files.get(shell.path(as_string(first)))):
            self._foreign = opened.foreign
        elif name == "run_path":
            self.execute(
                shell, ["python", as_string(first), *map(as_string, as_list(scope["sys.argv"])[1:])], self.place
            )
        elif args and (name in _STARTS_ANYWHERE or (name in _STARTS and module in _STARTERS)):
            self._start(name, args, named)
        elif len(args) > 1 and (moves or (name in _COPIES and (module in ("", "shutil") or not name.islower()))):
            self._forget_if_only_copied(as_string(first))
            self.execute(shell, ["mv" if moves else "cp", *map(as_string, args[:2])], self.place)
        elif (
            name in _WRITES
            or named.get("inplace")
            or (name in ("open", "ZipFile") and _opens_to_write(owner, args, named))
        ):
            content = (
                [*([owner] if isinstance(owner, str) else []), *args, None, None][1] if name in _WRITES_TEXT else None
            )
            self._write(path := shell.path(as_string(named.get("fileName") or subject)), content)
            return _Emptied(path) if name == "open" and "w" in (*args, named.get("mode")) else None
        elif name == "write" and isinstance(owner, _Emptied):
            owner.text += as_string(first)
            if UNKNOWN in owner.text:
                shell.world.alter(owner.path, self._source)
            else:
                shell.world.write(owner.path, owner.text)
        return None

    def _forget_if_only_copied(self, path: str) -> None:
        """A program may have made any file that it names, but not one that it names only to copy it."""
        once = path in _COPIES_LITERAL.findall(self._source) and self._source.count(posixpath.basename(path)) == 1
        if once and (tail := path_tail(path)) not in self._named_before:
            self.shell.world.named.pop(tail, None)

    def _write(self, path: str, content: Any) -> None:
        world = self.shell.world
        self._writes.append(path)
        uses_skill = any(launch.called and launch.origin for launch in self._libraries)
        if path.endswith(".pptx") or (world.files.get(path) and not world.files[path].text):
            world.write(path, foreign="" if uses_skill or world.effects.failed else self._foreign)
        elif isinstance(content, str):
            world.write(path, content)
        else:
            world.alter(path, self._source)

    def _start(self, name: str, args: list[Any], named: dict[str, Any]) -> None:
        checked = (name in _CHECKED or named.get("check") is True) and not self._may_swallow
        captured = "capture_output" in named or "stderr" in named or (name.startswith("spawn") and "stdio" not in named)
        place = replace(self.place if checked else self.place.masked, heard=self.place.heard and not captured)
        place, shell = place.maybe if self.handling else place, self.shell.fork()
        shell.cwd = shell.path(as_string(named.get("cwd", ".")))
        if isinstance(args[0], list) or (len(args) > 1 and isinstance(args[1], list)):
            argv = args[0] if isinstance(args[0], list) else [args[0], *args[1]]
            self.execute(shell, [as_string(arg) for arg in argv], place)
        else:
            shell.run(as_string(args[0]).replace(UNKNOWN, "${_}"), place)

    def load(self, name: str, scope: Scope) -> Any:
        world, here = self.shell.world, scope["__dirname"]
        if self.language == "python":
            names = [posixpath.join(folder, f"{name.replace('.', '/')}.py") for folder in [*self._search, here]]
        else:
            name = name.removeprefix("file://")
            local = name.startswith((".", "/", UNKNOWN))
            folders = [here] if local else [f"{here}/node_modules", *filter(None, self._search)]
            names = [posixpath.join(folder, name) + suffix for folder in folders for suffix in ("", ".js", ".cjs")]
        if (path := next((path for path in map(self.shell.path, names) if path in world.files), None)) is None:
            if self.language == "python" or not name.startswith((".", "/")):
                return None
            path = self.shell.path(names[0].removesuffix(".js") + ".js")
        if path not in self._modules:
            launch = world.launch(path, self.place, [], self.shell.cwd)
            launch.imported, self._modules[path] = True, Library(launch)
            self._libraries.append(launch)
            if (source := world.source(path)) is not None:
                self._modules[path] = self._module(source, path, main=False)
        return self._modules[path]


def _opens_to_write(owner: Any, args: list[Any], named: dict[str, Any]) -> bool:
    modes = [named.get("mode"), *(args[:1] if isinstance(owner, str) else args[1:2])]
    return any(isinstance(mode, str) and re.fullmatch(r"[wax]b?\+?|rb?\+b?", mode) for mode in modes)
