"""Follows a JavaScript or Python program that the agent wrote: what it imports, calls, starts and writes.

One walker serves both languages, whose grammars differ in little but names. It evaluates paths and nothing else. Code
is live unless it is a comment, a string, a function that nothing uses, or behind a constant condition or an exit.
"""

import posixpath
import re
from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from tree_sitter import Node

from .shell import Outcome, Shell
from .syntax import child, parse, parts, text
from .words import unescape
from .world import UNKNOWN, Launch, Place

Scope = ChainMap[str, Any]

_FUNCTIONS = {"function_declaration", "function_definition", "function_expression", "arrow_function", "lambda"}
_FUNCTIONS |= {"generator_function_declaration", "method_definition"}
_BLOCKS = {"program", "module", "statement_block", "block"}
_FIRST_PART = {"await_expression", "await", "parenthesized_expression", "template_substitution", "interpolation"}
_CONSTANTS = {"true": True, "True": True, "1": True, "false": False, "False": False, "0": False, "null": False}
_EXITS = re.compile(r"(return|throw|raise)\b|(process\.|sys\.|os\._)?(exit|quit)\(")
_SAME_PATH = {"str", "String", "abspath", "realpath", "realpathSync", "normalize", "normpath", "fspath", "absolute"}
_SAME_PATH |= {"as_posix", "fileURLToPath", "pathToFileURL", "expanduser", "toString"}
_WRITES = {"writeFile", "writeFileSync", "createWriteStream", "toFile", "save", "savefig", "write_text", "write_bytes"}
_WRITES |= {"appendFile", "appendFileSync", "unlink", "unlinkSync", "rmSync"}
_COPIES = re.compile(r"shutil\.copy\w*|.*\b(copyFile(Sync)?|cpSync)")
_MOVES = re.compile(r"shutil\.move|os\.(rename|replace)|.*\brenameSync")
_STARTS = re.compile(
    r"(subprocess\.|sp\.)?(run|call|check_call|check_output|Popen)|os\.system|(.*\.)?(exec|execFile|spawn)Sync"
    r"|((cp|child_process)\.)?(exec|execFile|spawn)"
)
_CHECKED = {"check_call", "check_output", "execSync", "execFileSync"}


@dataclass
class _Function:
    node: Node
    scope: Scope
    running: bool = False


@dataclass
class _Library:
    """A file that was imported and whose text is not the agent's: one of the skill's, or one that is unknown."""

    launch: Launch


@dataclass
class Program:
    shell: Shell
    language: str
    argv: list[str]
    place: Place
    execute: Callable[[Shell, list[str], Place], Outcome]
    _libraries: list[Launch] = field(default_factory=list)
    _search: list[str] = field(default_factory=list)
    _writes: list[str] = field(default_factory=list)
    _modules: dict[str, Any] = field(default_factory=dict)
    _handling: bool = False  # inside a handler, which runs only after a failure
    _from_scratch: bool = False
    _source: str = ""

    def run(self, source: str) -> None:
        variable = "PYTHONPATH" if self.language == "python" else "NODE_PATH"
        self._search, self._source = self.shell.variables.get(variable, "").split(":"), source
        self._module(source, self.argv[0], main=True)
        for launch in self._libraries:
            launch.program, launch.writes, launch.last = self.argv[0], self._writes, True

    def _module(self, source: str, path: str, *, main: bool) -> Any:
        self.shell.world.spend(len(source) // 50 + 20)
        folder = posixpath.dirname(path) or self.shell.cwd
        known = {"__dirname": folder, "__filename": path, "__file__": path, "__name__": "__main__" if main else path}
        known |= {"import.meta.dirname": folder, "import.meta.url": path, "sys.argv": self.argv}
        known |= {"process.argv": ["node", *self.argv], "sys.executable": "python", "process.execPath": "node"}
        scope: Scope = ChainMap(known | {"require.main": main, "module": True})
        self.value(parse(source, self.language), scope)
        return scope.get("module.exports", scope)

    def value(self, node: Node | None, scope: Scope) -> Any:
        """A string, list, mapping, truth value, function or library; None for anything else."""
        if node is None:
            return None
        self.shell.world.spend()
        kind, inner = node.type, parts(node)
        if kind in _BLOCKS:
            return self._block(inner, scope)
        if kind in _FUNCTIONS:
            scope[text(child(node, "name"))] = function = _Function(node, scope)
            return function
        if kind in _FIRST_PART or kind in ("return_statement", "expression_statement"):
            return [self.value(part, scope) for part in inner or [None]][0]
        match kind:
            case "identifier" | "shorthand_property_identifier":
                return scope.get(text(node))
            case "true" | "false" | "null" | "number" | "integer":
                return _CONSTANTS.get(text(node))
            case "string" | "template_string" | "concatenated_string":
                pieces = (part for part in inner if part.type not in ("string_start", "string_end"))
                string = "".join(_string(self.value(part, scope)) for part in pieces)
                self.shell.world.name([string])
                return string
            case "string_fragment" | "string_content" | "escape_sequence":
                return unescape(text(node))
            case "array" | "list" | "tuple":
                return [self.value(part, scope) for part in inner]
            case "object" | "dictionary":
                pairs = ((child(part, "key", "name") or part, child(part, "value") or part) for part in inner)
                return {text(key).strip("\"'"): self.value(value, scope) for key, value in pairs}
            case "variable_declarator" | "assignment" | "assignment_expression":
                value = self.value(child(node, "value", "right"), scope)
                self._bind(child(node, "name", "left"), value, scope, declare=kind != "assignment_expression")
                return value
            case "member_expression" | "attribute":
                return self._member(node, scope)
            case "subscript_expression" | "subscript":
                owner, index = self.value(inner[0], scope), text(inner[-1])
                self.value(inner[-1], scope)
                return (owner[int(index) :] or [None])[0] if isinstance(owner, list) and index.isdigit() else None
            case "binary_expression" | "binary_operator" | "boolean_operator" | "comparison_operator":
                return self._binary(inner, text(child(node, "operator", "operators")), scope)
            case "if_statement" | "elif_clause" | "while_statement" | "ternary_expression":
                truth = self.value(child(node, "condition"), scope)
                taken = self.value(child(node, "consequence", "body"), scope) if truth is not False else None
                others = node.children_by_field_name("alternative") if truth is not True else []
                return [taken, *(self.value(other, scope) for other in others)][-1 if truth is False else 0]
            case "for_in_statement" | "for_statement" if child(node, "right"):
                items = self.value(child(node, "right"), scope)
                if text(child(node, "right")) != "[]":
                    self._bind(child(node, "left"), items[0] if isinstance(items, list) and items else None, scope)
                    self.value(child(node, "body"), scope)
            case "catch_clause" | "except_clause":
                self._handle(lambda: [self.value(part, scope) for part in inner])
            case "call_expression" | "call" | "new_expression":
                return self._call(node, scope)
            case "import_statement" | "import_from_statement":
                self._import(node, scope)
            case "class_declaration" | "class_definition":
                members: Scope = scope.new_child()
                self._block(parts(child(node, "body")), members)
                scope[text(child(node, "name"))] = members.maps[0]
            case _:
                for part in inner:
                    self.value(part, scope)
        return None

    def _block(self, statements: list[Node], scope: Scope) -> Any:
        for statement in statements:  # JavaScript hoists its functions
            if statement.type == "function_declaration":
                self.value(statement, scope)
        for statement in statements:
            value = self.value(statement, scope)
            if _EXITS.match((statement.text or b"")[:20].decode(errors="replace")):
                return value
        return None

    def _handle(self, run: Callable[[], Any]) -> None:
        handling, self._handling = self._handling, True
        run()
        self._handling = handling

    def _bind(self, target: Node | None, value: Any, scope: Scope, *, declare: bool = True) -> None:
        if target is not None and target.type == "object_pattern":
            for part in parts(target):
                self._bind(child(part, "value") or part, _attribute(value, text(child(part, "key") or part)), scope)
            return
        name = text(target)
        home = scope.maps[0] if declare else next((names for names in scope.maps if name in names), scope.maps[-1])
        old = home.get(name)
        if not self._handling or old is None or (isinstance(old, _Library) and not old.launch.origin):
            home[name] = value

    def _member(self, node: Node, scope: Scope) -> Any:
        if (whole := text(node)) in scope:
            return scope[whole]
        owner, name = self.value(child(node, "object"), scope), text(child(node, "property", "attribute"))
        if text(child(node, "object")) == "process.env":
            return self.shell.variables.get(name)
        if isinstance(owner, str):
            return {"parent": posixpath.dirname(self.shell.path(owner)), "href": owner, "pathname": owner}.get(name)
        return _attribute(owner, name)

    def _binary(self, operands: list[Node], operator: str, scope: Scope) -> Any:
        left = self.value(operands[0], scope)
        if (operator in ("&&", "and") and left is False) or (operator in ("||", "or", "??") and left):
            return left
        right = self.value(operands[-1], scope)
        if operator in ("==", "===") and left is not None and right is not None:
            return None if UNKNOWN in f"{left}{right}" else left == right
        if operator in ("+", "/") and (isinstance(left, str) or isinstance(right, str)):
            joined = (
                _string(left) + _string(right) if operator == "+" else posixpath.join(_string(left), _string(right))
            )
            self.shell.world.spend(len(joined) // 100)
            return joined
        return right if operator in ("||", "or", "??") and isinstance(right, str | _Library) else None

    def _call(self, node: Node, scope: Scope) -> Any:
        callee = child(node, "function", "constructor")
        dotted, owner = text(callee), None
        if callee is not None and callee.type in ("member_expression", "attribute") and dotted not in scope:
            name = text(child(callee, "property", "attribute"))
            owner = self.value(child(callee, "object"), scope)
            function = _attribute(owner, name) if name not in ("then", "catch") else None
        else:
            name, function = dotted, self.value(callee, scope)
        args, named = [], {}
        for part in parts(child(node, "arguments")):
            if part.type == "keyword_argument":
                named[text(child(part, "name"))] = self.value(child(part, "value"), scope)
            else:
                args.append(self.value(part, scope))
        if isinstance(function, _Function):
            return self._enter(function, args)
        if isinstance(function, _Library) and not self._handling:
            function.launch.called, function.launch.prints = True, []
            function.launch.args += [arg for arg in [*args, *_list(scope.get("sys.argv"))] if isinstance(arg, str)]
            return None
        if isinstance(function, dict):  # a class: any of its methods may run
            args = [*function.values()]
        for callback in (arg for arg in args if isinstance(arg, _Function)):
            if name == "catch":
                self._handle(lambda callback=callback: self._enter(callback, []))
            else:
                self._enter(callback, [owner] if name == "then" else _list(owner)[:1])
        named |= next((arg for arg in args if isinstance(arg, dict)), {})
        return self._known_call(dotted, name, owner, args, named, scope)

    def _enter(self, function: _Function, args: list[Any]) -> Any:
        if function.running:
            return None
        scope = function.scope.new_child()
        parameters = parts(child(function.node, "parameters")) or function.node.children_by_field_name("parameter")
        for parameter, value in zip(parameters, args + [None] * len(parameters), strict=False):
            default = self.value(child(parameter, "right", "value"), scope) if value is None else value
            self._bind(child(parameter, "left", "name") or parameter, default, scope)
        function.running = True
        result = self.value(child(function.node, "body"), scope)
        function.running = False
        return result

    def _known_call(
        self, dotted: str, name: str, owner: Any, args: list[Any], named: dict[str, Any], scope: Scope
    ) -> Any:
        shell, first = self.shell, args[0] if args else None
        subject = owner if isinstance(owner, str) else first
        if name in ("require", "import", "import_module") and isinstance(first, str):
            return self._load(first, scope)
        if dotted == "require.resolve" or (name == "URL" and isinstance(first, str)):
            return posixpath.join(scope["__dirname"], _string(first))
        if name in ("join", "resolve", "Path", "joinpath") and (not isinstance(owner, str) or name != "join"):
            joined = posixpath.join("", *map(_string, [owner, *args] if isinstance(owner, str) else args))
            return (
                None if isinstance(owner, list) else posixpath.join(shell.cwd, joined) if name == "resolve" else joined
            )
        if name in _SAME_PATH and isinstance(subject, str):
            return subject if name in ("str", "String") else posixpath.join(shell.cwd, subject)
        if name in ("dirname", "cwd", "getcwd"):
            return posixpath.dirname(_string(first)) if args else shell.cwd
        if name == "chdir":
            shell.cwd = shell.path(_string(first))
        elif dotted in ("sys.path.insert", "sys.path.append", "module.paths.push") and args:
            self._search.append(_string(args[-1]))
        elif dotted in ("console.log", "console.info", "print") and not self._handling:
            for launch in self._libraries:
                launch.prints += [arg for arg in args if isinstance(arg, str)]
        elif name in ("Presentation", "addSlide"):
            self._from_scratch |= name == "addSlide" or not (args or named)
        elif name == "run_path":
            self.execute(shell, ["python", _string(first), *map(_string, _list(scope["sys.argv"])[1:])], self.place)
        elif _STARTS.fullmatch(dotted[-200:]) and args:
            self._start(name, args, named)
        elif (_COPIES.fullmatch(dotted[-200:]) or _MOVES.fullmatch(dotted[-200:])) and len(args) > 1:
            self.execute(
                shell, ["mv" if _MOVES.fullmatch(dotted[-200:]) else "cp", *map(_string, args[:2])], self.place
            )
        elif name in _WRITES or (name in ("open", "ZipFile") and _opens_to_write(owner, args, named)):
            self._write(shell.path(_string(named.get("fileName") or subject)))
        return None

    def _write(self, path: str) -> None:
        world = self.shell.world
        self._writes.append(path)
        uses_skill = any(launch.called and launch.origin for launch in self._libraries)
        if path.endswith(".pptx") or (world.files.get(path) and not world.files[path].text):
            scratch = self._from_scratch and not uses_skill
            world.write(path, foreign="built from nothing by a program that does not use the skill" * scratch)
        else:
            world.alter(path, self._source)

    def _start(self, name: str, args: list[Any], named: dict[str, Any]) -> None:
        checked = name in _CHECKED or named.get("check") is True
        captured = "capture_output" in named or "stderr" in named or (name.startswith("spawn") and "stdio" not in named)
        place = replace(self.place if checked else self.place.masked, heard=self.place.heard and not captured)
        place, shell = place.maybe if self._handling else place, self.shell.fork()
        shell.cwd = shell.path(_string(named.get("cwd", ".")))
        if isinstance(args[0], list) or (len(args) > 1 and isinstance(args[1], list)):
            argv = args[0] if isinstance(args[0], list) else [args[0], *args[1]]
            self.execute(shell, [_string(arg) for arg in argv], place)
        else:
            shell.run(_string(args[0]).replace(UNKNOWN, "${_}"), place)

    def _import(self, node: Node, scope: Scope) -> None:
        if source := child(node, "source"):  # JavaScript
            module = self._load(_string(self.value(source, scope)), scope)
            for name in re.findall(r"[\w$]+", text(parts(node)[0])) if parts(node)[0] != source else ():
                scope[name] = _attribute(module, name) or module
            return
        package = text(child(node, "module_name"))
        for imported in node.children_by_field_name("name"):
            name = text(child(imported, "name") or imported)
            module = self._load(f"{package}.{name}".strip("."), scope) or _attribute(self._load(package, scope), name)
            scope[text(child(imported, "alias")) or name] = module

    def _load(self, name: str, scope: Scope) -> Any:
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
            launch.imported, self._modules[path] = True, _Library(launch)
            self._libraries.append(launch)
            if (source := world.source(path)) is not None:
                self._modules[path] = self._module(source, path, main=False)
        return self._modules[path]


def _attribute(owner: Any, name: str) -> Any:
    if isinstance(owner, _Library) or (isinstance(owner, _Function) and name in ("call", "apply", "default")):
        return owner if name not in ("toString", "name", "length") else None
    return owner.get(name, owner.get(f"exports.{name}")) if isinstance(owner, dict | ChainMap) else None


def _opens_to_write(owner: Any, args: list[Any], named: dict[str, Any]) -> bool:
    modes = [named.get("mode"), *(args[:1] if isinstance(owner, str) else args[1:2])]
    return any(isinstance(mode, str) and re.fullmatch(r"[wax]b?\+?|rb?\+b?", mode) for mode in modes)


def _string(value: Any) -> str:
    return value if isinstance(value, str) else UNKNOWN


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
