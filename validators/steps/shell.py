"""Follows a shell command through its lists, pipes, branches and redirections, down to the programs that it starts."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Node

from . import words
from .effects import Place
from .lists import FAILS, Item, flatten, pipelines
from .syntax import child, parse, parts, text
from .world import IMAGES, UNKNOWN, TooIntricate, World

_MAX_DEPTH, _MAX_ROUNDS = 12, 40
_PLAIN = re.compile(r"[\w./=:,+-]+")  # a word that no expansion changes
_PASSES_TEXT_ON = re.compile(r"(tail|head(?! +-(n ?)?\d\b)|cat|tee|sed -n \S+p\S?)(\s[^>]*)?$|grep +-\w*v")
_BRACES = r"([^{]*)\{([^{},]*,[^{}]*)\}(.*)"
_QUIET_TEST = re.compile(r"(\[|!|\(\(|(test|grep|cmp|diff|which|type|command)\b)|.*(2|&)> */dev/null|.*/dev/null 2>&1")


class Outcome(Struct, frozen=True):
    ok: bool | None = None  # None when only running it would tell
    output: str = UNKNOWN
    file: str = ""  # the output is this file, unchanged


class Shell(Struct):
    world: World
    cwd: str
    variables: dict[str, str] = {}
    functions: dict[str, Node] = {}  # and aliases
    options: set[str] = set()  # errexit, pipefail
    folders: list[str] = []  # pushd's stack
    depth: int = 0
    exited: bool = False
    may_have_exited: bool = False  # with success, so that what follows may never run

    @property
    def environment(self) -> dict[str, str]:
        return self.variables | {"PWD": self.cwd}

    def fork(self, **variables: str) -> "Shell":
        if self.depth >= _MAX_DEPTH:
            raise TooIntricate
        own = {"variables": self.variables | variables, "functions": dict(self.functions), "options": set(self.options)}
        return replace(self, **own, folders=list(self.folders), depth=self.depth + 1, may_have_exited=False)

    def path(self, name: str, *, follow: bool = True) -> str:
        return self.world.resolve(name, self.cwd, follow=follow)

    def find(self, names: Iterable[str]) -> str | None:
        """The first of these files that is known."""
        return next((path for path in map(self.path, names) if path in self.world.files), None)

    def execute(self, argv: list[str], place: Place, stdin: str | None = None) -> Outcome:
        from .commands import execute  # commands start shells in turn

        return execute(self, argv, place, stdin)

    def run(self, source: str, place: Place) -> Outcome:
        self.world.spend(len(source) // 50 + 20)
        if (tree := parse(source, "bash")).has_error:  # the grammar trips on much that may follow `<<END` on its line
            tree = parse(words.heredocs_as_strings(source), "bash")
        return self.block(tree.children, place)

    def block(self, nodes: list[Node], place: Place) -> Outcome:
        """Commands one after another: only the last one's failure is the block's."""
        statements = [(index, node) for index, node in enumerate(nodes) if node.is_named and node.type != "comment"]
        outcome, output = Outcome(True, ""), ""
        for count, (index, node) in enumerate(statements, 1):
            if self.exited:
                break
            items, here = flatten(node), place.maybe if self.may_have_exited else place
            stops = "errexit" in self.options and all(item.operator != "&&" for item in items)
            if index + 1 < len(nodes) and nodes[index + 1].type == "&":
                waited = next((text(n) for _, n in statements[count:] if text(n).startswith(("wait", "kill"))), "")
                self.fork().chain(items, here.masked if waited.startswith("wait") else here.maybe)
                continue
            guarded = len(items) > 1 and items[-1].operator == "||" and "exit" in text(items[-1].node)
            if count < len(statements) and not (stops or guarded):
                here = _before(here, text(statements[count][1]), text(statements[-1][1]))
            outcome = self.chain(items, here)
            output += outcome.output
            self.exited |= stops and outcome.ok is False and here.sure
        return Outcome(outcome.ok, output)

    def chain(self, items: list[Item], place: Place) -> Outcome:
        """Pipelines joined by `&&` and `||`."""
        ok: bool | None = True
        output, sure = "", place.sure
        for index, pipeline in enumerate(joined := pipelines(items)):
            operator, rest = pipeline[0].operator, joined[index + 1 :]
            if self.exited or (operator, ok) in (("&&", False), ("||", True)):
                continue
            skippable = operator == "||" and ok is None
            fallbacks = (text(later[-1].node) for later in rest if later[0].operator == "||")
            rescue = next((fallback for fallback in fallbacks if not re.search(FAILS, fallback)), "")
            then = text(rest[0][0].node) if rest and rest[0][0].operator == "&&" else "" if rest else place.then
            here = replace(place, sure=sure, then=then)
            here = replace(here, decisive=False, told=False, otherwise=rescue) if rescue else here
            outcome = self.pipeline(pipeline, here.maybe if skippable else here)
            settles = ok is not None or outcome.ok is (operator == "||")
            ok, output = outcome.ok if settles else None, output if skippable and output else output + outcome.output
            sure = sure and not (outcome.ok is None and _QUIET_TEST.match(pipeline[-1].source))
        return Outcome(ok, output)

    def pipeline(self, items: list[Item], place: Place) -> Outcome:
        if len(items) == 1:
            return self.redirected(items[0], place, None)
        outcome, piped = Outcome(), None
        for index, item in enumerate(items):
            here, rest = place, items[index + 1 :]
            if rest:
                passes = all(_PASSES_TEXT_ON.match(later.source) for later in rest)
                here = replace(here if "pipefail" in self.options else here.masked, shown=place.shown and passes)
                here = replace(here, heard=here.shown) if rest[0].operator == "|&" else here
            outcome = self.fork().redirected(item, here, piped)
            piped = outcome.output
        return outcome

    def redirected(self, item: Item, place: Place, stdin: str | None) -> Outcome:
        outputs: list[tuple[str, bool]] = []
        extra: list[Node] = []
        for redirect in [*item.node.children_by_field_name("redirect"), *item.redirects]:
            targets = redirect.children_by_field_name("destination")
            extra += targets[1:]  # the grammar takes the words after a redirection for more destinations
            operator = next((part.type for part in redirect.children if not part.is_named), "")
            target = self.word(targets[0], place) if targets else ""
            if redirect.type == "heredoc_redirect":
                stdin = words.heredoc_input(redirect, self.environment)
                extra += redirect.children_by_field_name("argument")
            elif redirect.type == "herestring_redirect":
                stdin = self.word(parts(redirect)[-1], place) + "\n"
            elif operator == "<" and target.startswith(words.INLINE):
                stdin = target.removeprefix(words.INLINE) + "\n"
            elif operator == "<":
                stdin = self.world.source(self.path(target)) or UNKNOWN
            elif operator == ">&" and target.isdigit():
                if target == "1":
                    place = replace(place, heard=place.shown, log=outputs[-1][0] if outputs else "")
            elif text(child(redirect, "descriptor")) == "2":
                place = replace(place, heard=False, log=self.path(target))
            elif ">" in operator and targets:
                outputs.append((self.path(target), operator.endswith(">>")))
                place = replace(place, shown=False)
                place = replace(place, heard=False, log=outputs[-1][0]) if "&" in operator else place
        outcome = self.statement(item.node, place, stdin, extra)
        for path, append in outputs:
            if outcome.file not in ("", path) and not append:
                self.world.copy(outcome.file, path)
            elif path.endswith(IMAGES):
                self.world.draw(path, self.world.effects.operands)
            else:
                self.world.write(path, outcome.output, append=append)
        return Outcome(outcome.ok, "") if outputs else outcome

    def statement(self, node: Node, place: Place, stdin: str | None, extra: list[Node]) -> Outcome:
        self.world.spend(node.child_count)
        match node.type:
            case "command":
                return self._command(node, place, stdin, extra)
            case "variable_assignment" | "variable_assignments" | "declaration_command":
                for part in [node, *parts(node)]:
                    self.variables |= self._assignment(part, place)
                return Outcome(None if "$(" in text(node) else True, "")
            case "function_definition":
                self.functions[text(child(node, "name"))] = child(node, "body") or node
                return Outcome(True, "")
            case "subshell":
                return self.fork().block(node.children, place)
            case "compound_statement" | "do_group":
                return self.block(node.children, place)
            case "negated_command":
                ok = self.block(node.children, place.maybe).ok  # the call succeeds if the command fails
                return Outcome(None if ok is None else not ok)
            case "if_statement":
                return self._branch(node.children, place)
            case "for_statement":
                values = self.expand(node.children_by_field_name("value"), place)[:_MAX_ROUNDS]
                for index, value in enumerate(values, 1):
                    self.variables[text(child(node, "variable"))] = value
                    self.block(node.children_by_field_name("body"), place if index == len(values) else place.masked)
            case "while_statement" if stdin and (
                reads := re.match(r"while (IFS= )?read (-r )?(\w+)\s*[;\n]", text(node))
            ):
                for self.variables[reads[3]] in stdin.splitlines()[:_MAX_ROUNDS]:
                    self.block(node.children_by_field_name("body"), place.maybe)
            case "while_statement":
                ok = self.block(node.children_by_field_name("condition"), place.masked).ok
                if ok is not (node.children[0].type == "until"):
                    self.block(node.children_by_field_name("body"), place.maybe)
            case "case_statement" if UNKNOWN not in (value := self.expand(parts(node)[:1], place) or [""])[0]:
                for item in parts(node)[1:]:
                    patterns = item.children_by_field_name("value")
                    if any(fnmatchcase(value[0], self.word(pattern, place)) for pattern in patterns):
                        return self.block([part for part in item.children if part not in patterns], place)
            case "test_command":
                return Outcome(None, "")
            case _:  # a case, or something that the grammar could not place
                self.block([part for part in node.children if part.child_count], place.maybe)
        return Outcome()

    def word(self, node: Node, place: Place) -> str:
        if _PLAIN.fullmatch(raw := text(node)):
            self.world.spend(5)
            return raw

        def substitute(inner: Node) -> str:
            return self.fork().block(inner.children, replace(place.masked, shown=False)).output.rstrip("\n")

        value = words.word(node, self.environment, substitute)
        self.world.spend(5 + len(value) // 100)
        return value

    def expand(self, nodes: list[Node], place: Place) -> list[str]:
        """Words, with unquoted variables split and patterns matched against the files that are known."""
        expanded = []
        for node in nodes:
            value, raw = self.word(node, place), text(node)
            if raw == '"$@"' or (raw.startswith("$") and "'" not in raw and '"' not in raw):
                expanded += value.split()
            elif "{" in raw and raw[-1] not in "\"'" and (braces := re.fullmatch(_BRACES, value)):
                expanded += [braces[1] + choice + braces[3] for choice in braces[2].split(",")]
            elif "*" in value and raw[-1] not in "\"'":
                expanded += self.world.glob(value, self.cwd) or [value]
            else:
                expanded.append(value)
        return expanded

    def _branch(self, nodes: list[Node], place: Place) -> Outcome:
        then = next((index for index, node in enumerate(nodes) if node.type == "then"), 0)
        others = [node for node in nodes if node.type in ("elif_clause", "else_clause")]
        body = [node for node in nodes[then:] if node not in others]
        follows = next((text(node) for node in body if node.is_named), "")
        ok = self.block(nodes[:then], replace(place.masked, then=follows)).ok if then else True
        if ok is None and others and re.search(FAILS, text(others[-1]).replace("else", ";", 1)) and len(others) == 1:
            ok = True  # the other branch would have failed the call
        if ok is not False:
            self.block(body, place if ok else place.maybe)
        if not ok and others:
            self._branch([*others[0].children, *others[1:]], place if ok is False else place.maybe)
        return Outcome()

    def _assignment(self, node: Node, place: Place) -> dict[str, str]:
        if node.type != "variable_assignment":
            return {}
        value = child(node, "value")
        return {text(child(node, "name")): self.word(value, place) if value else ""}

    def _command(self, node: Node, place: Place, stdin: str | None, extra: list[Node]) -> Outcome:
        own = {name: value for part in parts(node) for name, value in self._assignment(part, place).items()}
        given = node.children_by_field_name("name") + node.children_by_field_name("argument")
        argv = self.expand(given + extra, place)
        before = self.variables
        self.variables = before | own if own else before
        try:
            return self.execute(argv, place, stdin)
        finally:
            self.variables = before


def _before(place: Place, following: str, last: str) -> Place:
    """The place of a command that others follow, the first of which may keep its exit status or print it."""
    if "$?" not in following:
        return place.masked
    kept = re.fullmatch(r"(\w+)=\$\?", following)
    if re.fullmatch(r"exit +\$\?", following) or (kept and re.fullmatch(rf'exit +"?\$\{{?{kept[1]}\}}?"?', last)):
        return place
    return replace(place.masked, told=place.shown and following.startswith(("echo ", "printf ")))
