"""What a program that the agent wrote imports, starts and writes."""

import posixpath
import re
from collections import ChainMap
from fnmatch import fnmatchcase
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Node

from .effects import Launch, Place
from .outcome import phrases
from .scaling import program_only_scales
from .syntax import child, code, parse, text
from .values import Call, Instance, Scope, as_list, as_string, filled, is_known
from .walker import Walker
from .world import IMAGES, SKILL, UNKNOWN, stem

_SAME_PATH = {"str", "String", "abspath", "realpath", "realpathSync", "normalize", "normpath", "fspath", "absolute"}
_SAME_PATH |= {"as_posix", "fileURLToPath", "pathToFileURL", "expanduser", "toString"}
_WRITES = {"writeFile", "writeFileSync", "createWriteStream", "toFile", "save", "savefig", "write_text", "write_bytes"}
_WRITES |= {"appendFile", "appendFileSync", "unlink", "unlinkSync", "rmSync", "truncate", "truncateSync", "imwrite"}
_COPIES = re.compile(r"(shutil\.)?copy(2|file|tree)?|(.*\.)?(copyFile|copyFileSync|cpSync)")
_MOVES = re.compile(r"shutil\.move|os\.(rename|replace)|(.*\.)?renameSync")
_STARTS = re.compile(
    r"((subprocess|sp|os|cp|child_process)\.)?(run|call|check_call|check_output|Popen|system|exec|execFile|spawn)"
    r"|(.*\.)?(exec|execFile|spawn)Sync"
)
_CHECKED = {"check_call", "check_output", "execSync", "execFileSync"}
_PASSES_ERRORS_ON = r"exit \( [^0)]|exitCode = [1-9]|\b(raise|throw|reject)\b"
_KEEPS_A_NOTE = r"\+\+|(?<!const )(?<!let )(?<!var )\b\w+ \+?= |\b(push|append|traceback|exception)\b"
_REQUIRE = object()
_PROGRAMS, _LONGEST_LIST = (".js", ".cjs", ".py"), 64
_CHECKS_STATUS = (
    r"check_returncode|(returncode|\.status\b)(?s:.{0,120})(exit\(|raise|throw)|(assert|exit\().{0,40}returncode"
)


class _Opened(Struct):
    path: str
    text: str | None = None  # what has been written to it, if opening emptied it


class Program(Walker, kw_only=True):
    language: str
    argv: list[str]
    place: Place
    source: str
    _search: list[str] = []  # where modules are looked for
    _modules: dict[str, Any] = {}
    _calls: list[Launch] = []  # of libraries
    _filled: list[Instance] = []  # what the skill's library was given to fill
    _reads: list[str] = []
    _writes: list[str] = []
    _foreign: str = ""  # why a deck that it saves does not come of the skill, unless the skill filled it

    def run(self) -> None:
        variable = "PYTHONPATH" if self.language == "python" else "NODE_PATH"
        self._search = self.shell.variables.get(variable, "").split(":")
        self._module(self.source, self.argv[0], main=True)
        for launch in self._calls:
            launch.last = True

    def _module(self, source: str, path: str, *, main: bool) -> Any:
        self.shell.world.spend(len(source) // 50 + 20)
        folder = posixpath.dirname(path) or self.shell.cwd
        known: dict[str, Any] = {
            "__dirname": folder,
            "__filename": path,
            "__file__": path,
            "__name__": "__main__" if main else path,
        }
        known |= {"import.meta.dirname": folder, "import.meta.url": path, "sys.argv": self.argv}
        known |= {"process.argv": ["node", *self.argv], "sys.executable": "python", "process.execPath": "node"}
        known |= dict.fromkeys(("os.environ", "process.env"), self.shell.environment)
        scope: Scope = ChainMap(known | {"require.main": main, "module": True})
        self.value(parse(source, self.language), scope)
        return scope.get("module.exports", scope)

    def load(self, name: str, scope: Scope) -> Any:
        here = scope["__dirname"]
        if self.language == "python":
            names = [posixpath.join(folder, f"{name.replace('.', '/')}.py") for folder in [*self._search, here]]
        else:
            name = name.removeprefix("file://")
            local = name.startswith((".", "/", UNKNOWN))
            folders = [here] if local else [f"{here}/node_modules", *filter(None, self._search)]
            names = [
                posixpath.join(folder, name) + suffix
                for folder in folders
                for suffix in ("", ".js", ".cjs", "/index.js")
            ]
        if (path := self.shell.find(names)) is None:
            if self.language == "python" or not name.startswith((".", "/")):
                return None
            path = self.shell.path(names[0].removesuffix(".js") + ".js")
        return self._loaded(path)

    def _loaded(self, path: str) -> Any:
        world = self.shell.world
        if path not in self._modules:
            self._modules[path] = launch = world.launch(path, self.place, [], self.shell.cwd)
            launch.imported, launch.program, launch.writes = True, self.argv[0], self._writes
            if (source := world.source(path)) is not None:
                source = f"module.exports = {source}" if path.endswith(".json") else source
                self._modules[path] = self._module(source, path, main=False)
        return self._modules[path]

    def call_library(self, library: Launch, args: list[Any]) -> None:
        world = self.shell.world
        world.spend(100 + len(self._calls))
        launch = replace(library, called=True, caught=False, place=self.place, alarms=[])
        launch.args = [arg for arg in args if isinstance(arg, str)]
        launch.origin = None if stem(library.path) in world.effects.mocks else library.origin
        self._filled += [arg for arg in args if isinstance(arg, Instance) and launch.origin]
        self._calls.append(launch)
        world.effects.launches.append(launch)
        for call in self._calls:  # only what is printed after the last call shows that the work was finished
            call.prints = call.prints if call.caught else []

    def catch(self, guarded: list[Launch], handler: Node, said: list[str]) -> None:
        """A handler that keeps a failure from the exit status hides it altogether, unless it leaves some sign."""
        words = code(handler)
        alarms = [phrase for phrase in phrases(said) if self.source.count(phrase) <= 1]
        error = re.findall(r"\w+", text(child(handler, "parameter", "parameters", "value")))[-1:]
        uses_error = any(words.split().count(name) > 1 for name in error)
        unseen = handler.type in ("identifier", "member_expression", "call_expression")  # such as console.error
        tells = alarms or uses_error or unseen or re.search(_KEEPS_A_NOTE, words)
        for launch in (launch for launch in guarded if not launch.caught):
            launch.alarms, launch.caught = launch.alarms + alarms, not re.search(_PASSES_ERRORS_ON, words)
            if launch.caught and launch.writes is not self._writes:  # another process, which prints its own errors
                launch.place = launch.place.masked
            elif launch.caught and not tells:
                launch.place = replace(launch.place.masked, heard=False, log="")

    def call(self, call: Call) -> Any:
        first = call.args[0] if call.args else None
        loads = call.name in ("require", "import", "import_module") or call.scope.get(call.name) is _REQUIRE
        if loads and isinstance(first, str):
            return self.load(first, call.scope)
        subject = call.owner if isinstance(call.owner, str) else first
        value = self._evaluate(call, first, subject)
        return self._perform(call, as_string(first), as_string(subject)) if value is None else value

    def _evaluate(self, call: Call, first: Any, subject: Any) -> Any:
        """The value of a call that builds a path or a command. None for any other."""
        shell, owner, args = self.shell, call.owner, call.args
        match call.name:
            case "resolve" | "URL" if call.dotted in ("require.resolve", "URL", "url.URL"):
                return posixpath.join(call.scope["__dirname"], as_string(first))
            case "join" if isinstance(owner, list):
                return as_string(first).join(map(as_string, owner))
            case "join" | "resolve" | "Path" | "joinpath" if not (isinstance(owner, str) and call.name == "join"):
                start = shell.cwd if call.name == "resolve" else ""
                return posixpath.join(start, *map(as_string, [owner, *args] if isinstance(owner, str) else args))
            case "split" if isinstance(subject, str) and (call.dotted == "shlex.split" or args in ([], [" "])):
                return [word.strip("\"'") for word in subject.split()]
            case "find" if isinstance(owner, list):  # the first of several places that exists
                return shell.find(map(as_string, owner))
            case "getenv" | "get" if call.dotted in ("os.getenv", "os.environ.get"):
                return shell.variables.get(as_string(first)) or [*args, None, None][1]
            case "list" | "tuple" | "map" if call.dotted == call.name and args and isinstance(args[-1], list):
                return args[-1] if len(args) == 1 or first is None else None  # such as map(str, words)
            case "format" if isinstance(owner, str):
                return filled(owner, r"\{\w*\}", [*args, *call.named.values()])
            case "replace" | "replaceAll" if isinstance(owner, str) and len(args) > 1 and all(map(is_known, args)):
                old, new, *once = map(str, args)
                shell.world.spend((len(owner) + owner.count(old) * len(new)) // 100)
                most = 1 if once or (self.language, call.name) == ("javascript", "replace") else -1
                return owner.replace(old, new, most) if old in owner else None  # its escapes may be misread
            case "read" | "read_text" | "readFileSync":
                path = shell.path(owner.path if isinstance(owner, _Opened) else as_string(subject))
                self._reads.append(path)
                return file.text if (file := shell.world.files.get(path)) and file.exact else None
            case "existsSync" | "exists" if isinstance(subject, str) and posixpath.splitext(subject)[1] in _PROGRAMS:
                return None if UNKNOWN in subject or "node_modules" in subject else shell.find([subject]) is not None
            case "includes" if isinstance(owner, list) and all(map(is_known, [*owner, first])):
                return first in owner if owner is call.scope["process.argv"] else None  # other lists may have grown
            case "append" | "push" | "extend" if isinstance(owner, list) and len(owner) < _LONGEST_LIST:
                owner += as_list(first) or [None] if call.name == "extend" else args
                return owner
            case "glob" | "rglob" if isinstance(owner, str) and shell.path(owner).startswith(SKILL):
                return [path for path in shell.world.below(shell.path(owner)) if fnmatchcase(path, f"*{first}")]
            case "spec_from_file_location" if len(args) > 1:
                return shell.path(as_string(args[1]))
            case "module_from_spec" if isinstance(first, str):
                return self._loaded(first)
            case "createRequire":
                return _REQUIRE
            case "homedir" | "home":
                return shell.variables.get("HOME")
            case "dirname" | "cwd" | "getcwd":
                return posixpath.dirname(as_string(first)) if args else shell.cwd
            case name if name in _SAME_PATH and isinstance(subject, str):
                return subject if name in ("str", "String") else posixpath.join(shell.cwd, subject)
            case _:
                return None

    def _perform(self, call: Call, first: str, subject: str) -> _Opened | None:
        shell, name, dotted, args = self.shell, call.name, call.dotted, call.args
        if name == "chdir":
            shell.cwd = shell.path(first)
        elif dotted in ("sys.path.insert", "sys.path.append", "module.paths.push") and args:
            self._search.append(as_string(args[-1]))
        elif dotted.startswith("console.") or dotted == "print":
            self._print([arg for arg in args if isinstance(arg, str)], warns=name in ("error", "warn"))
        elif name == "addSlide" or (name == "Presentation" and not (args or call.named)):
            self._foreign = "built from nothing by a program that does not use the skill"
        elif name == "Presentation" and (opened := shell.world.files.get(shell.path(first))):
            self._foreign = opened.foreign
        elif name == "run_path":
            shell.execute(["python", first, *map(as_string, as_list(call.scope["sys.argv"])[1:])], self.place)
        elif (args or "args" in call.named) and _STARTS.fullmatch(dotted):
            self._start(call)
        elif len(args) > 1 and ((moves := _MOVES.fullmatch(dotted)) or _COPIES.fullmatch(dotted)):
            shell.execute(["mv" if moves else "cp", first, as_string(args[1])], self.place)
        elif name in ("rename", "replace") and isinstance(call.owner, str) and len(args) == 1:
            shell.execute(["mv", subject, first], self.place)
        elif name in _WRITES or call.named.get("inplace") or (name in ("open", "ZipFile") and _opens_to_write(call)):
            self._write(path := shell.path(as_string(call.named.get("fileName") or subject)), call)
            return _Opened(path, "") if name == "open" and "w" in (*args, call.named.get("mode")) else None
        elif name == "write" and isinstance(file := call.owner, _Opened) and file.text is not None:
            file.text += first
            if UNKNOWN in file.text:
                shell.world.alter(file.path, self.source)
            else:
                shell.world.write(file.path, file.text)
        elif name in ("open", "imread", "sharp", "glob", "readFile", "read_bytes"):
            self._reads.append(first if name == "glob" else subject)
            return _Opened(subject) if dotted == "open" else None
        return None

    def _print(self, words: list[str], *, warns: bool) -> None:
        if self.said is not None:
            self.said += words
        elif not warns:
            for launch in self._calls:
                launch.prints += [] if launch.caught else words

    def _write(self, path: str, call: Call) -> None:
        world = self.shell.world
        self._writes.append(path)
        content = call.args[0 if call.name == "write_text" else 1 :][:1]
        if path.endswith(IMAGES):
            world.spend(len(self.source) // 200)
            world.draw(path, [*map(self.shell.path, self._reads)], scaled=program_only_scales(self.source))
        elif path.endswith(".pptx") or (path in world.files and not world.files[path].text):
            another = isinstance(call.owner, Instance) and self._filled and call.owner not in self._filled
            uses_skill = any(launch.origin for launch in self._calls) and not another
            world.write(path, foreign="" if uses_skill or world.effects.failed else self._foreign)
        elif call.name in ("write_text", "writeFileSync") and content and isinstance(content[0], str):
            world.write(path, content[0])
        else:
            world.alter(path, self.source)

    def _start(self, call: Call) -> None:
        name, named, (command, *rest) = call.name, call.named, call.args or [call.named["args"]]
        captured = "capture_output" in named or "stderr" in named or (name.startswith("spawn") and "stdio" not in named)
        checked = name in _CHECKED or named.get("check") is True or re.search(_CHECKS_STATUS, self.source)
        place = self.place if checked else self.place.masked
        place = replace(place if self.said is None else place.maybe, heard=place.heard and not captured)
        shell = replace(self.shell.fork(), cwd=self.shell.path(as_string(named.get("cwd", "."))))
        if rest and isinstance(rest[0], list):
            command = [command, *rest[0]]
        if isinstance(command, list):
            shell.execute([as_string(arg) for arg in command], place)
        else:
            shell.run(as_string(command).replace(UNKNOWN, "${_}"), place)


def _opens_to_write(call: Call) -> bool:
    modes = [call.named.get("mode"), *(call.args[:1] if isinstance(call.owner, str) else call.args[1:2])]
    return any(isinstance(mode, str) and re.fullmatch(r"[wax]b?\+?|rb?\+b?", mode) for mode in modes)
