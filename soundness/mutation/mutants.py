"""Each small change to a module, and how to make it in the running process.

Whole checks and single guards are dropped too, since that is what lets a false claim through.
"""

from __future__ import annotations

import ast
import gc
from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

_OPERATORS = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Mult],
}
_ALIKE = "LE LT, GE GT, EQ NE, AND OR, MIN MAX, ADD SUB, ZERO ONE, ALWAYS NEVER, UP DOWN, all any"
_NAMES = {old: new for pair in _ALIKE.split(",") for old, new in permutations(pair.split())}


def _changed(node: ast.AST, **fields: Any) -> ast.AST:
    return type(node)(**dict(ast.iter_fields(node)) | fields)


def _changes(node: ast.AST, known: dict[str, Any]) -> Iterator[ast.AST]:
    """What might stand in this node's place, in a module with these names."""
    match node:
        case ast.Expr(ast.Call() | ast.Yield() | ast.YieldFrom()) | ast.AugAssign() | ast.Raise():
            yield ast.Pass()
        case ast.Compare(ops=ops):
            for at, op in enumerate(ops):
                for new in _OPERATORS[type(op)]:
                    yield _changed(node, ops=[*ops[:at], new(), *ops[at + 1 :]])
        case ast.BinOp(left, op, right):
            yield from (_changed(node, op=new()) for new in _OPERATORS.get(type(op), ()))
            yield from (left, right)
        case ast.BoolOp(op, values):
            yield _changed(node, op=ast.Or() if isinstance(op, ast.And) else ast.And())
            for at in range(len(values)):
                rest = values[:at] + values[at + 1 :]
                yield _changed(node, values=rest) if rest[1:] else rest[0]
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.IfExp(_, body, orelse):
            yield from (body, orelse)
        case ast.If() | ast.comprehension(ifs=[_, *_]) | ast.match_case(guard=ast.expr()):
            key = {ast.If: "test", ast.comprehension: "ifs", ast.match_case: "guard"}[type(node)]
            yield _changed(node, **{key: [] if key == "ifs" else ast.Constant(True)})
        case ast.List(parts, ast.Load()) | ast.Tuple(parts, ast.Load()) | ast.Set(parts):
            for at in range(len(parts)):
                yield _changed(node, elts=parts[:at] + parts[at + 1 :])
        case ast.Call(_, [*before, x, y]) if not isinstance(y, ast.Constant | ast.JoinedStr):
            yield _changed(node, args=[*before, y, x])
            yield from [y] if ast.unparse(node.func) == "implies" else ()
        case ast.Name(name, ast.Load()) if name in _NAMES:
            if _NAMES[name] in known or name.islower():
                yield _changed(node, id=_NAMES[name])
        case ast.Attribute(ast.Name("Op"), name) if name in _NAMES:
            yield _changed(node, attr=_NAMES[name])
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))


def _places(node: ast.AST) -> Iterator[tuple[ast.AST, str, int | None, ast.AST]]:
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns", "pattern", "decorator_list"):
            for at, child in enumerate(value) if isinstance(value, list) else [(None, value)]:
                if isinstance(child, ast.AST):
                    yield node, field, at, child
                    yield from _places(child)


class NotMade(Exception):
    """A function that exists already, such as a closure, cannot take the change."""


class Mutant(NamedTuple):
    """A function or a constant of a module, with `new` for `old` in one field of `parent`.

    It can make a difference only to what runs one of the `lines`.
    """

    module: ModuleType
    statement: ast.FunctionDef | ast.Assign
    functions: list[FunctionType]
    place: tuple[ast.AST, str, int | None, ast.AST]
    new: ast.AST
    lines: range

    def __str__(self) -> str:
        old = self.place[-1]
        line = getattr(old, "lineno", self.lines[0])
        was, now = (" ".join(ast.unparse(x).split())[:110] for x in (old, self.new))
        return f"{self.module.__name__.replace('.', '/')}.py:{line}: {was}  =>  {now}"

    def install(self) -> None:
        """For good, so only in a process that is forked for it."""
        (parent, field, at, _), names = self.place, vars(self.module)
        if at is None:
            setattr(parent, field, self.new)
        else:
            getattr(parent, field)[at] = self.new
        if isinstance(self.statement, ast.Assign):
            exec(ast.unparse(self.statement), names)
            return
        # In a class, so that a method can call `super`.
        bare = _changed(self.statement, decorator_list=[])
        text = ast.unparse(ast.fix_missing_locations(ast.ClassDef("Holder", [], [], [bare], [])))
        made: dict[str, Any] = {}
        exec(f"from __future__ import annotations\n{text}", names, made)
        new = vars(made["Holder"])[self.statement.name]
        old = self.functions[0].__code__
        # What it has already made, such as a lambda, changes with it.
        codes = {old: new.__code__}
        for name in {code.co_name for code in _within(old)[1:]}:
            before, after = (
                [code for code in _within(each)[1:] if code.co_name == name]
                for each in (old, new.__code__)
            )
            codes.update(zip(before, after, strict=True) if len(before) == len(after) else ())
        for function in self.functions:
            code = codes.get(function.__code__)
            if not code or code.co_freevars != function.__code__.co_freevars:
                raise NotMade
            if function.__code__ is old:
                function.__defaults__ = new.__defaults__
                function.__kwdefaults__ = new.__kwdefaults__
            function.__code__ = code


def _within(code: CodeType) -> list[CodeType]:
    return [
        code,
        *(x for each in code.co_consts if isinstance(each, CodeType) for x in _within(each)),
    ]


def mutants_of(module: ModuleType) -> Iterator[Mutant]:
    tree = ast.parse(Path(module.__file__).read_text(encoding="utf-8"))
    classes = [each for each in tree.body if isinstance(each, ast.ClassDef)]
    methods = [x for each in classes for x in each.body if isinstance(x, ast.FunctionDef)]
    # A decorator may have put a function anywhere.
    living = [x for x in gc.get_referrers(vars(module)) if isinstance(x, FunctionType)]
    for statement in (*tree.body, *methods):
        if isinstance(statement, ast.FunctionDef):
            first = min(x.lineno for x in (statement, *statement.decorator_list))
            whole = range(first, statement.end_lineno + 1)
            own = next(x for x in living if _starts(x.__code__, statement.name, first))
            codes = _within(own.__code__)
            functions = [x for code in codes for x in living if x.__code__ is code]
        elif isinstance(statement, ast.Assign) and not _is_a_type(statement, module):
            whole, functions = range(1, tree.body[-1].end_lineno + 1), []
        else:
            continue
        for place in _places(statement):
            parent, *_, old = place
            is_run = functions and hasattr(old, "lineno") and not isinstance(parent, ast.arguments)
            lines = range(old.lineno, old.end_lineno + 1) if is_run else whole
            for new in _changes(old, vars(module)):
                if ast.dump(new) != ast.dump(old):
                    yield Mutant(module, statement, functions, place, new, lines)


def _starts(code: CodeType, name: str, line: int) -> bool:
    return (code.co_name, code.co_firstlineno) == (name, line)


def _is_a_type(statement: ast.Assign, module: ModuleType) -> bool:
    with suppress(AttributeError):
        return type(getattr(module, statement.targets[0].id)).__module__ in ("types", "typing")
    return False
