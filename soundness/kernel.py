"""Mutation testing of the kernel of certificates: `python -m soundness.kernel [MODULE…]`.

Each mutant has one change to one function, and runs in a forked process until a test of
tests/kernel/certificates fails. Those that survive are printed. Unlike mutmut, this drops whole
checks and single guards, which are the faults that could let a false claim through.
"""

import ast
import gc
import os
import resource
import signal
import sys
from importlib import import_module
from multiprocessing import RawValue
from pathlib import Path
from time import process_time
from types import FunctionType
from typing import NamedTuple

import pytest

from bl_verify.kernel import certificates

MODULES = "inequalities tnorms meanings folds quantifiers refutations theorems first_release points"
TESTS = Path(__file__).parents[1] / "tests" / "kernel" / "certificates"
KERNEL = str(Path(certificates.__file__).parent)
# For one test. None of them takes 1 s as things are.
CPU_SECONDS, BYTES = 3, 2 << 30
OTHER = {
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


def changed(node, **fields):
    return type(node)(**dict(ast.iter_fields(node)) | fields)


def changes(node):
    """What might stand in this node's place."""
    match node:
        case ast.Expr(ast.Call() | ast.Yield() | ast.YieldFrom()) | ast.AugAssign() | ast.Raise():
            yield ast.Pass()
        case ast.Compare(ops=ops):
            for at, op in enumerate(ops):
                yield from (
                    changed(node, ops=[*ops[:at], new(), *ops[at + 1 :]]) for new in OTHER[type(op)]
                )
        case ast.BinOp(left, op, right):
            yield from (changed(node, op=new()) for new in OTHER.get(type(op), ()))
            yield from (left, right)
        case ast.BoolOp(op, values):
            yield changed(node, op=ast.Or() if isinstance(op, ast.And) else ast.And())
            for at in range(len(values)):
                rest = values[:at] + values[at + 1 :]
                yield changed(node, values=rest) if rest[1:] else rest[0]
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.IfExp(_, body, orelse):
            yield from (body, orelse)
        case ast.If() | ast.comprehension(ifs=[_, *_]) | ast.match_case(guard=ast.expr()):
            key = {ast.If: "test", ast.comprehension: "ifs", ast.match_case: "guard"}[type(node)]
            yield changed(node, **{key: [] if key == "ifs" else ast.Constant(True)})
        case ast.List(parts, ast.Load()) | ast.Tuple(parts, ast.Load()):
            yield from (
                changed(node, elts=parts[:at] + parts[at + 1 :]) for at in range(len(parts))
            )
        case ast.Call(ast.Name("all" | "any" as name)):
            yield changed(node, func=ast.Name("any" if name == "all" else "all", ast.Load()))
        case ast.Call(_, [*before, x, y]) if not isinstance(y, ast.Constant | ast.JoinedStr):
            yield changed(node, args=[*before, y, x])
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))


def places(node):
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns", "pattern"):
            for at, child in enumerate(value) if isinstance(value, list) else [(None, value)]:
                if isinstance(child, ast.AST):
                    yield node, field, at, child
                    yield from places(child)


class Mutant(NamedTuple):
    """A function, its text with one change, the lines of that change, and the change in words."""

    function: FunctionType
    text: str
    lines: set[tuple[str, int]]
    words: str


def spelled(node):
    return ast.unparse(ast.fix_missing_locations(node))


def mutants(module):
    tree = ast.parse(Path(module.__file__).read_text())
    classes = [(getattr(module, c.name), c) for c in tree.body if isinstance(c, ast.ClassDef)]
    for owner, holder in [(module, tree), *classes]:
        for function in (each for each in holder.body if isinstance(each, ast.FunctionDef)):
            for parent, field, at, old in list(places(function)):
                kept = getattr(parent, field)
                is_run = hasattr(old, "lineno") and not isinstance(parent, ast.arguments)
                span = old if is_run else function
                lines = {(module.__file__, n) for n in range(span.lineno, span.end_lineno + 1)}
                for new in changes(old):
                    setattr(
                        parent, field, new if at is None else [*kept[:at], new, *kept[at + 1 :]]
                    )
                    text = spelled(function)
                    setattr(parent, field, kept)
                    was, now = (" ".join(spelled(x).split())[:100] for x in (old, new))
                    words = f"{Path(module.__file__).name}:{span.lineno}: {was}  =>  {now}"
                    yield Mutant(getattr(owner, function.name), text, lines, words)


def run(test):
    test.obj(**test.callspec.params if hasattr(test, "callspec") else {})


def lines_of(test):
    """The lines of the kernel that a test runs. It must pass as things are."""
    reached = set()

    def note(frame, *_):
        reached.add((frame.f_code.co_filename, frame.f_lineno))
        return note

    sys.settrace(lambda frame, *_: note if frame.f_code.co_filename.startswith(KERNEL) else None)
    try:
        run(test)
    finally:
        sys.settrace(None)
    return reached


def seconds_of(test):
    began = process_time()
    run(test)
    return process_time() - began


def killer(mutant, tests):
    """The first of the tests that fails, or takes far too long; None if the mutant survives."""
    passed, function = RawValue("i", 0), mutant.function
    if not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
            made = {}
            exec(f"from __future__ import annotations\n{mutant.text}", function.__globals__, made)
            new = made[function.__name__]
            function.__code__, function.__defaults__ = new.__code__, new.__defaults__
            for test in tests:
                signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
                run(test)
                passed.value += 1
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    return tests[passed.value] if passed.value < len(tests) else None


class Campaign:
    def pytest_runtestloop(self, session):
        """The cheapest tests go first, but for those that have just killed a mutant nearby."""
        reached, count, left = {test: lines_of(test) for test in session.items}, 0, 0
        cheapest_first = sorted(reached, key=seconds_of)
        gc.freeze()
        for name in sys.argv[1:] or MODULES.split():
            recent = []
            for mutant in mutants(import_module(f"{certificates.__name__}.{name}")):
                count += 1
                order = dict.fromkeys([*recent, *cheapest_first])
                if test := killer(mutant, [t for t in order if reached[t] & mutant.lines]):
                    recent = [test, *recent[:1]] if test not in recent else recent
                else:
                    left += 1
                    print(mutant.words, flush=True)
        print(f"{count} mutants, of which {left} survive")
        return True


if __name__ == "__main__":
    files = [str(TESTS / name) for name in ("test_rules.py", "test_laws.py", "test_quantifiers.py")]
    sys.exit(pytest.main(["-qs", "-p", "no:cacheprovider", *files], [Campaign()]))
