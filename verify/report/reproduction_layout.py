"""A script laid out to be audited: long lines in named steps, and what it is about."""

from __future__ import annotations

import ast
import builtins
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count

_WIDTH, _LEAST_PART, _LEAST_REPEAT = 96, 16, 24
_ROLES = {"integral": "integrand", "total": "summand", "root": "line", "mean": "variable"}
_LAZY = (ast.Lambda, ast.GeneratorExp, ast.ListComp, ast.DictComp, ast.SetComp)


def introduced(script: str, said: Iterable[str]) -> str:
    """It first prints these texts. They are arbitrary, so they stand only in string literals."""
    lines = [
        f"print({piece!r})"
        for text in said
        for piece in textwrap.wrap(_printable(text), _WIDTH - 10, subsequent_indent="  ")
    ]
    if not all(map(str.isascii, lines)):
        lines.insert(0, 'from sys import stdout\nstdout.reconfigure(errors="backslashreplace")')
    before, mark, after = script.partition("\nmp.dps = ")
    digits, _, rest = after.partition("\n")
    return "\n".join([before + mark + digits, "", *lines, rest])


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(text.split()))


def in_steps(body: str, helpers: str, taken: Iterable[str] = ()) -> str:
    """The same computation, in lines that fit. It leaves alone the names of the `helpers`."""
    lines = body.splitlines()
    if all(len(line) <= _WIDTH for line in lines):
        return body
    module = ast.parse(body)
    splitter = _Splitter(module, {*taken, *re.findall(r"\w+", helpers)})
    pieces = {}
    for statement in module.body:
        is_long = len(lines[statement.lineno - 1]) > _WIDTH
        is_split = isinstance(statement, ast.Assign | ast.Assert)
        if is_long and is_split and statement.lineno == statement.end_lineno:
            pieces[statement.lineno] = ["", *splitter.statement(statement, _WIDTH), ""]
    laid = []
    for number, line in enumerate(lines, start=1):
        is_remark = line.startswith("# ")
        plain = textwrap.wrap(line, _WIDTH, subsequent_indent="#   ") if is_remark else [line]
        laid += pieces.get(number, plain)
    return re.sub(r"(?m)^(#.*\n)\n|(?<=\n\n)\n+", r"\1", "\n".join(laid)).lstrip("\n")


class _Splitter:
    """It names only what is sure to be evaluated: nothing leaves a branch, loop or lambda."""

    def __init__(self, module: ast.Module, taken: set[str]) -> None:
        self._free = {*dir(builtins), *_loose(module), *taken}
        self._all = self._free | {
            one.id if isinstance(one, ast.Name) else one.arg
            for one in ast.walk(module)
            if isinstance(one, ast.Name | ast.arg)
        }

    def _fresh(self, stem: str) -> str:
        name = next(one for k in count(1) if (one := f"{stem}{k}") not in self._all)
        self._all.add(name)
        self._free.add(name)
        return name

    def statement(self, statement: ast.stmt, width: int) -> list[str]:
        lines: list[str] = []
        while len(text := ast.unparse(statement)) > width:
            if isinstance(statement, ast.Return) and isinstance(
                choice := statement.value, ast.IfExp
            ):
                return lines + self._branching(choice, width)
            if not (more := self._one_step(statement, width)):
                break
            lines += more
        return [*lines, text]

    def _branching(self, choice: ast.IfExp, width: int) -> list[str]:
        then = self.statement(ast.Return(choice.body), width - 4)
        otherwise = self.statement(ast.Return(choice.orelse), width)
        return [f"if {ast.unparse(choice.test)}:", *_indented(then), *otherwise]

    def _one_step(self, statement: ast.stmt, width: int) -> list[str]:
        places = list(_eager(statement))
        for parent, node in places:
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Lambda):
                return self._applied(parent, node, node.func, width)
        texts = {node: ast.unparse(node) for _, node in places}
        functions = [(parent, node) for parent, node in places if isinstance(node, ast.Lambda)]
        if functions:
            parent, function = max(functions, key=lambda pair: len(texts[pair[1]]))
            if len(texts[function]) >= _LEAST_REPEAT:
                called = ast.unparse(parent.func) if isinstance(parent, ast.Call) else ""
                _put(parent, function, ast.Name(name := self._fresh(_ROLES.get(called, "f"))))
                return self._function(name, function, width)
        parts = [
            node
            for parent, node in places
            if parent is not statement and len(texts[node]) >= _LEAST_PART
            if not isinstance(node, ast.GeneratorExp | ast.Starred | ast.Lambda)
        ]
        if not parts:
            return []
        times = Counter(texts[node] for node in parts)
        repeated = [
            one for one in parts if times[texts[one]] > 1 and len(texts[one]) >= _LEAST_REPEAT
        ]
        fitting = [one for one in parts if len(texts[one]) <= width - 10]
        choices = [one for one in parts if isinstance(one, ast.IfExp) and one not in fitting]
        if choices:
            part: ast.expr = choices[0]
        elif repeated:
            part = max(repeated, key=lambda one: times[texts[one]] * len(texts[one]))
        else:
            part = max(fitting or parts, key=lambda one: len(texts[one]))
        name = self._fresh("part")
        for parent, node in places:
            if texts[node] == texts[part] and not isinstance(node, ast.GeneratorExp):
                _put(parent, node, ast.Name(name))
        return self._assigned(name, part, width)

    def _assigned(self, name: str, value: ast.expr, width: int) -> list[str]:
        if isinstance(value, ast.IfExp) and len(ast.unparse(value)) > width - len(name) - 3:
            function = self._fresh("choice")
            lines = _indented(self._branching(value, width - 4))
            return [f"def {function}():", *lines, f"{name} = {function}()"]
        return self.statement(ast.Assign([ast.Name(name)], value, lineno=0), width)

    def _function(self, name: str, function: ast.Lambda, width: int) -> list[str]:
        self._free |= {one.arg for one in function.args.args}
        body = self.statement(ast.Return(function.body), width - 4)
        return [f"def {name}({ast.unparse(function.args)}):", *_indented(body)]

    def _applied(
        self, parent: ast.AST, call: ast.Call, function: ast.Lambda, width: int
    ) -> list[str]:
        """`(lambda x: body)(value)` becomes `x = value`, and then the body."""
        lines = []
        for parameter, value in zip(function.args.args, call.args, strict=True):
            old = parameter.arg
            new = self._fresh(old) if old in self._free else old
            self._free.add(new)
            for node in ast.walk(function.body):
                if isinstance(node, ast.Name) and node.id == old:
                    node.id = new
                elif isinstance(node, ast.arg) and node.arg == old:
                    node.arg = new
            lines += self._assigned(new, value, width)
        _put(parent, call, function.body)
        return lines


def _eager(parent: ast.AST) -> Iterator[tuple[ast.AST, ast.expr]]:
    """Each expression that is evaluated whenever this is, with its parent."""
    children = [] if isinstance(parent, _LAZY) else list(ast.iter_child_nodes(parent))
    if isinstance(parent, ast.IfExp | ast.Assert):
        children = [parent.test]
    elif isinstance(parent, ast.BoolOp):
        children = [parent.values[0]]
    for child in children:
        if isinstance(child, ast.expr):
            yield parent, child
        yield from _eager(child)


def _loose(node: ast.AST) -> set[str]:
    """The names in it, but for the parameters of its lambdas."""
    found = {node.id} if isinstance(node, ast.Name) else set[str]()
    found = found.union(*map(_loose, ast.iter_child_nodes(node)))
    return found - {one.arg for one in node.args.args} if isinstance(node, ast.Lambda) else found


def _put(parent: ast.AST, old: ast.expr, new: ast.expr) -> None:
    for name, value in ast.iter_fields(parent):
        if value is old:
            setattr(parent, name, new)
        elif isinstance(value, list):
            value[:] = [new if one is old else one for one in value]


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]
