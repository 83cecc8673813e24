"""Walks the live code of a JavaScript or Python program.

One walker serves both languages, whose grammars differ in little but names. It evaluates paths and nothing else. Code
is live unless it is a comment, a string, a function that nothing uses, or behind a constant condition or an exit.
"""

import re
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from msgspec import Struct
from tree_sitter import Node

from .effects import Launch
from .shell import Shell
from .syntax import child, leaves, may_change, parts, text
from .values import Call, Function, Instance, Outside, Scope, as_list, as_string, attribute, combined, destructured
from .words import unescape

_FUNCTIONS = {"function_declaration", "function_definition", "function_expression", "arrow_function", "lambda"}
_FUNCTIONS |= {"generator_function_declaration", "method_definition"}
_BLOCKS = {"program", "module", "statement_block", "block"}
_FIRST_PART = {"await_expression", "await", "parenthesized_expression", "template_substitution", "interpolation"}
_CONSTANTS = {"true": True, "True": True, "1": True, "false": False, "False": False, "0": False, "null": False}
_MOST_ROUNDS, _MOST_ITEMS = 4, 16
_LOADER = re.compile(r"(require\.cache|sys\.modules|.*\._cache)\[|.*\.(_load|prototype\.require)$")
_COPIER = re.compile(r"copy\w*|cpSync|move|rename\w*")
_EXITS = re.compile(rb"(return|throw|raise)\b|(process\.|sys\.|os\._)?(exit|quit)\(")


class _Left(Struct):
    """A branch that was surely taken left the block."""

    value: Any


class Walker(Struct, kw_only=True):
    """Evaluates a program's tree. A subclass says what its imports and calls do. A `Launch` stands for a library."""

    shell: Shell
    said: list[str] | None = None  # inside a handler, which runs only after a failure: what it prints

    def load(self, name: str, scope: Scope) -> Any: ...
    def call(self, call: Call) -> Any: ...
    def call_library(self, library: Launch, args: list[Any]) -> None: ...
    def catch(self, guarded: list[Launch], handler: Node, said: list[str]) -> None: ...

    def value(self, node: Node | None, scope: Scope) -> Any:
        """A string, list, mapping, truth value, function or library; None for anything else."""
        if node is None:
            return None
        self.shell.world.spend()
        kind, inner = node.type, parts(node)
        if kind in _BLOCKS:
            return self._block(inner, scope)
        if kind in _FUNCTIONS:
            scope[text(child(node, "name"))] = function = Function(node, scope)
            return function
        if kind in _FIRST_PART or kind in ("return_statement", "expression_statement"):
            return [self.value(part, scope) for part in inner or [None]][0]
        match kind:
            case "identifier" | "shorthand_property_identifier":
                return scope.get(text(node))
            case "true" | "false" | "null" | "number" | "integer":
                return _CONSTANTS.get(text(node))
            case "string" | "template_string" | "concatenated_string":
                self.shell.world.name([string := self._string(node, scope)])  # the program may make a file of that name
                return string
            case "string_fragment" | "string_content" | "escape_sequence":
                return unescape(text(node))
            case "array" | "list" | "tuple" | "expression_list":
                return [item for part in inner for item in self._items(part, scope)]
            case "list_comprehension" | "generator_expression" if len(inner) == 2:
                return self._comprehension(inner[0], inner[1], scope.new_child())
            case "object" | "dictionary":
                pairs = ((child(part, "key", "name") or part, child(part, "value") or part) for part in inner)
                return {text(key).strip("\"'"): self.value(value, scope) for key, value in pairs}
            case "variable_declarator" | "assignment" | "assignment_expression":
                target, value = child(node, "name", "left"), self.value(child(node, "value", "right"), scope)
                self._bind(target, value, scope, declare=kind != "assignment_expression")
                if target and _LOADER.match(text(target)):
                    keys = [as_string(self.value(key, scope)) for key in parts(target) + parts(child(target, "object"))]
                    self.shell.world.effects.mocks += text(node) + "".join(keys)
                return value
            case "as_pattern":  # with open(...) as file
                self._bind(inner[-1], self.value(inner[0], scope), scope)
            case "update_expression" | "augmented_assignment_expression" | "augmented_assignment":
                value = self._binary(inner, text(child(node, "operator")).removesuffix("="), scope)
                self._bind(inner[0], value, scope, declare=False)
            case "unary_expression" | "not_operator":
                truth = self.value(inner[0], scope)
                return not truth if isinstance(truth, bool) and text(node).startswith(("!", "not")) else None
            case "member_expression" | "attribute":
                return self._member(node, scope)
            case "subscript_expression" | "subscript":
                owner, index = self.value(inner[0], scope), text(inner[-1])
                if isinstance(key := self.value(inner[-1], scope), str):
                    return attribute(owner, key)
                return (owner[int(index) :] or [None])[0] if isinstance(owner, list) and index.isdigit() else None
            case "binary_expression" | "binary_operator" | "boolean_operator" | "comparison_operator":
                return self._binary(inner, text(child(node, "operator", "operators")), scope)
            case "if_statement" | "elif_clause" | "while_statement" | "ternary_expression":
                return self._choice(node, scope)
            case "conditional_expression":
                return self.value(inner[2 if self.value(inner[1], scope) is False else 0], scope)
            case "for_in_statement" | "for_statement" if child(node, "right"):
                items = self.value(child(node, "right"), scope)
                for item in [] if text(child(node, "right")) == "[]" else _rounds(items):
                    self._bind(child(node, "left"), item, scope)
                    self.value(child(node, "body"), scope)
            case "try_statement":
                return self._try(inner, scope)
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
        for statement in statements:  # JavaScript hoists its functions, and others exist by the time they are called
            declared = child(parts(statement)[0], "value") if statement.type == "lexical_declaration" else None
            if statement.type == "function_declaration" or (declared and declared.type in _FUNCTIONS):
                self.value(statement, scope)
        for statement in statements:
            value = self.value(statement, scope)
            if isinstance(value, _Left):
                return value.value
            if (statement.type == "try_statement" and value is not None) or _EXITS.match(statement.text or b""):
                return value
        return None

    def _choice(self, node: Node, scope: Scope) -> Any:
        condition, branch = child(node, "condition"), child(node, "consequence", "body")
        if isinstance(truth := self.value(condition, scope), bool) and condition:
            self.shell.world.spend(20 + node.start_byte // 500)
            truth = None if may_change(condition) else truth
        taken = self.value(branch, scope) if truth is not False else None
        others = node.children_by_field_name("alternative") if truth is not True else []
        values = [taken, *(self.value(other, scope) for other in others)]
        if node.type == "ternary_expression":
            return taken or values[-1]
        certain = "argv" in text(condition) or "." not in text(condition)  # a property can be set out of sight
        return _Left(taken) if truth is True and certain and leaves(branch) else None

    def _items(self, node: Node, scope: Scope) -> list[Any]:
        """What an element adds to a list or to a call's arguments."""
        if node.type not in ("list_splat", "spread_element"):
            return [self.value(node, scope)]
        items = self.value(parts(node)[0], scope)
        self.shell.world.spend(len(as_list(items)))
        return items if isinstance(items, list) else [None]

    def _comprehension(self, body: Node, clause: Node, scope: Scope) -> list[Any] | None:
        items, made = self.value(child(clause, "right"), scope), []
        for item in as_list(items)[:_MOST_ITEMS] or [None]:
            self._bind(child(clause, "left"), item, scope)
            made.append(self.value(body, scope))
        return made if len(made) == len(as_list(items)) else None

    def _string(self, node: Node, scope: Scope) -> str:
        pieces = (part for part in parts(node) if part.type not in ("string_start", "string_end"))
        return "".join(as_string(self.value(part, scope)) for part in pieces)

    def _try(self, clauses: list[Node], scope: Scope) -> Any:
        launches = self.shell.world.effects.launches
        since, result = len(launches), self.value(clauses[0], scope)
        guarded = launches[since:]
        for clause in clauses[1:]:
            if clause.type in ("catch_clause", "except_clause"):
                self._handle(guarded, clause, partial(self.value, clause, scope))
            else:
                self.value(clause, scope)
        return result

    def _handle(self, guarded: list[Launch], handler: Node, run: Callable[[], Any]) -> None:
        outer, self.said = self.said, []
        run()
        self.catch(guarded, handler, self.said)
        self.said = outer

    def _bind(self, target: Node | None, value: Any, scope: Scope, *, declare: bool = True) -> None:
        for name, part in destructured(target, value):
            home = scope.maps[0] if declare else next((names for names in scope.maps if name in names), scope.maps[-1])
            old = home.get(name)
            part = None if isinstance(part, bool) and name in home else part  # a flag that changes could be either
            if self.said is None or old is None or (isinstance(old, Launch) and not old.origin):
                home[name] = part

    def _member(self, node: Node, scope: Scope) -> Any:
        if (whole := text(node)) in scope:
            return scope[whole]
        owner, name = self.value(child(node, "object"), scope), text(child(node, "property", "attribute"))
        if text(child(node, "object")) == "process.env":
            return scope["process.env"].get(name, False)
        if isinstance(owner, str):
            parents = [*map(str, PurePosixPath(self.shell.path(owner)).parents)] or ["/"]
            return {"parent": parents[0], "parents": parents, "href": owner, "pathname": owner}.get(name)
        return attribute(owner, name)

    def _binary(self, operands: list[Node], operator: str, scope: Scope) -> Any:
        left = self.value(operands[0], scope)
        if (operator in ("&&", "and") and left is False) or (operator in ("||", "or", "??") and left):
            return left
        right = self.value(operands[-1], scope)
        if operator in ("<", ">") and all(text(operand).isdecimal() for operand in operands):
            return (float(text(operands[0])) < float(text(operands[-1]))) == (operator == "<")
        value = combined(left, operator, right)
        self.shell.world.spend(len(value) // 100 if isinstance(value, str) else len(as_list(value)))
        return value

    def _call(self, node: Node, scope: Scope) -> Any:
        callee, launches = child(node, "function", "constructor"), self.shell.world.effects.launches
        dotted, owner, since = text(callee), None, len(launches)
        if callee is not None and callee.type in ("member_expression", "attribute") and dotted not in scope:
            name = text(child(callee, "property", "attribute"))
            owner = self.value(child(callee, "object"), scope)
            function = attribute(owner, name) if name not in ("then", "catch") else None
        else:
            name, function = dotted, self.value(callee, scope)
        if isinstance(outside := function or owner, Outside):  # called by its own name, whatever it was imported as
            dotted = outside.name if function else f"{outside.name}.{name}"
            name = dotted.rpartition(".")[2]
        given, args, named = parts(child(node, "arguments")), [], {}
        for part in given:
            if part.type == "keyword_argument":
                named[text(child(part, "name"))] = self.value(child(part, "value"), scope)
            else:  # a file that is named only to be copied was not made here
                copied = part.type == "string" and not args and _COPIER.fullmatch(name)
                args += [self._string(part, scope)] if copied else self._items(part, scope)
        if name == "bind" or (dotted == "await" and args):  # the grammar takes `await (x).y` for a call
            return owner if name == "bind" else args[0]
        if (name, len(args)) in (("catch", 1), ("then", 2)):
            guarded, handler = launches[since:], args.pop()
            code = handler.node if isinstance(handler, Function) else given[-1]
            self._handle(guarded, code, partial(self._enter, handler, []))
        if isinstance(function, Function | Launch):
            return self._enter(function, args + as_list(scope.get("sys.argv")) * isinstance(function, Launch), **named)
        if dotted.startswith("[]."):
            return None
        if isinstance(function, dict):  # a class: any of its methods may run
            args = [*function.values()]
        for callback in args:
            if isinstance(callback, Function) or name in ("map", "forEach"):
                for item in [owner] if name == "then" else _rounds(owner):
                    self._enter(callback, [item])
        named |= next((arg for arg in args if isinstance(arg, dict)), {})
        result = self.call(Call(dotted, name, owner, args, named, scope))
        return Instance() if result is None and node.type == "new_expression" else result

    def _enter(self, function: Any, args: list[Any], /, **named: Any) -> Any:
        if isinstance(function, Launch) and self.said is None:
            self.call_library(function, args)
        if not isinstance(function, Function) or function.running:
            return None
        scope = function.scope.new_child()
        parameters = parts(child(function.node, "parameters")) or function.node.children_by_field_name("parameter")
        for at, parameter in enumerate(parameters):
            name = child(parameter, "left", "name") or parameter
            name = parts(name)[0] if name.type == "typed_parameter" else name
            value = args[at] if at < len(args) else named.get(text(name))
            if name.type in ("list_splat_pattern", "rest_pattern"):
                name, value, args = parts(name)[0], args[at:], []
            default = self.value(child(parameter, "right", "value"), scope) if value is None else value
            self._bind(name, default, scope)
        function.running = True
        result = self.value(child(function.node, "body"), scope)
        function.running = False
        return result

    def _import(self, node: Node, scope: Scope) -> None:
        if source := child(node, "source"):  # JavaScript
            module = self.load(as_string(self.value(source, scope)), scope)
            for name in re.findall(r"[\w$]+", text(parts(node)[0])) if parts(node)[0] != source else ():
                scope[name] = attribute(module, name) or module
            return
        package = text(child(node, "module_name"))
        for imported in node.children_by_field_name("name"):
            name = text(child(imported, "name") or imported)
            module = self.load(f"{package}.{name}".strip("."), scope) or attribute(self.load(package, scope), name)
            scope[text(child(imported, "alias")) or name] = module or Outside(f"{package}.{name}".strip("."))


def _rounds(items: Any) -> list[Any]:
    """What a loop is followed with: one unknown item, since a list can grow, and the first few known ones."""
    return [None, *(item for item in as_list(items)[:_MOST_ROUNDS] if item is not None)]
