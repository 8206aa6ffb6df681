"""Expressions with named indices: how they are spelled, and what they come to at one size.

The prover sees only the text. `expanded` shares no code with its expansion, its binders or its laws
of folds.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

from bl_verify.language.arguments import Reader
from bl_verify.logic.folds import SIZE, Fold, is_power
from bl_verify.logic.terms import (
    COMPARISONS,
    ONE,
    ZERO,
    Op,
    Term,
    apply,
    as_condition,
    const,
    named,
    var,
)
from bl_verify.logic.variables import WHOLES, VariableRange

FOLDS = {Op.TNORM: "conj", Op.ADD: "sum", Op.MIN: "min", Op.MAX: "max"}
QUANTIFIERS = {Op.AND: "forall", Op.OR: "exists"}
INDICES = "ijklm"
NO_VALUE = Term(Op.DIV, (ONE, ZERO))
_PREFIX = {Op.STRONG_NOT: "!", Op.WEAK_NOT: "~", Op.NEG: "-", Op.NOT: "not ", Op.HOLDS: ""}
_UNITS = {Op.ADD: 0, Op.TNORM: 1}
_ON_INDICES = {WHOLES, Op.CONST, Op.ADD, Op.SUB, Op.MUL, *COMPARISONS}
_CALLED = {Op.MIN, Op.MAX, Op.ABS, Op.E_INF}


class Tree(NamedTuple):
    """Like a term. But a power's exponent is an operand, and a fold has the operands first, last
    and body, and the value (operator, index)."""

    op: Op
    args: tuple[Tree, ...] = ()
    value: Any = None

    def __str__(self) -> str:
        op, args, value = self
        match op:
            case Op.VAR | VariableRange():
                return str(value)
            case Op.CONST:
                return str(value) if value >= 0 and value % 1 == 0 else f"({value})"
            case Op.ELEMENT:
                return f"{value}[{args[0]}]"
            case Op.FOLD if value[0] in QUANTIFIERS:
                return "({} {} in {}..{}: {})".format(QUANTIFIERS[value[0]], value[1], *args)
            case Op.FOLD:
                return self._as_fold()
            case Op.IF:
                return "(if {} then {} else {})".format(*args)
        if op in _CALLED:
            return f"{op.value}({', '.join(map(str, args))})"
        if op in _PREFIX:
            return f"({_PREFIX[op]}{args[0]})"
        return f"({args[0]} {op.value} {args[1]})"

    def _as_fold(self) -> str:
        """A sum of sums is spelled with two ranges, and a test of its index as a filter."""
        op, body, clauses = self.value[0], self, ""
        while body.op is Op.FOLD and body.value[0] is op and (op in _UNITS or not clauses):
            clauses += f" for {body.value[1]} in {body.args[0]}..{body.args[1]}"
            body = body.args[2]
        if body.op is Op.IF and op in _UNITS and body.args[2] == number(_UNITS[op]):
            test = body.args[0]
            if all(part.op in _ON_INDICES for part in test.parts()):
                body, clauses = body.args[1], f"{clauses} if {test}"
        return f"{FOLDS[op]}({body}{clauses})"

    def parts(self) -> Iterator[Tree]:
        yield self
        for arg in self.args:
            yield from arg.parts()

    def rewritten(self, change: Callable[[Tree], Tree]) -> Tree:
        """With each part changed, from the leaves up."""
        return change(self._replace(args=tuple(arg.rewritten(change) for arg in self.args)))

    def replaced(self, new: Mapping[Tree, Tree]) -> Tree:
        return self.rewritten(lambda part: new.get(part, part))


def node(op: Op, *args: Tree) -> Tree:
    return Tree(op, args)


def number(value: int | Fraction) -> Tree:
    return Tree(Op.CONST, value=Fraction(value))


def whole(name: str) -> Tree:
    return Tree(WHOLES, value=name)


N = whole("n")


def read(text: str) -> Tree:
    """A law, whose size is n. A mistake here would only make it another law."""
    return _tree(as_condition(Reader().term(text, local={"n": SIZE})), 0)


def _tree(term: Term, depth: int) -> Tree:
    if term.op is Op.FOLD:
        fold = Fold.of(term, [var(INDICES[depth], WHOLES)])
        first, last, body = (_tree(x, depth + 1) for x in (*fold.ranges[0][1:], fold.body))
        if is_power(term):
            return node(Op.POWER if fold.op is Op.TNORM else Op.POW, body, last)
        return Tree(Op.FOLD, (first, last, body), (fold.op, INDICES[depth]))
    args = tuple(_tree(arg, depth) for arg in term.args)
    if term.op in (Op.POWER, Op.POW):
        return node(term.op, *args, number(term.value))
    if term.op in (Op.VAR, Op.ELEMENT):
        family, indices, *_ = term.value
        if args := args or tuple(map(number, indices)):
            return Tree(Op.ELEMENT, args, family)
        return whole(family) if term.range is WHOLES else Tree(Op.VAR, value=family)
    return Tree(term.op, args, term.value)


def expanded(tree: Tree, wholes: Mapping[str, int]) -> Term:
    """The term with no fold. A negative index or end, or an extreme of nothing, has `NO_VALUE`."""
    op, args, value = tree
    match op:
        case Op.VAR:
            return var(value)
        case VariableRange():
            return const(wholes[value])
        case Op.ELEMENT:
            index = _count(args[0], wholes)
            return named(f"{value}[{index}]") if index >= 0 else NO_VALUE
        case Op.POWER | Op.POW:
            times = _count(args[1], wholes)
            return Term(op, (expanded(args[0], wholes),), times) if times >= 0 else NO_VALUE
        case Op.FOLD:
            first, last = (_count(end, wholes) for end in args[:2])
            if min(first, last) < 0:
                return NO_VALUE
            at = ({**wholes, value[1]: index} for index in range(first, last + 1))
            return _joined(value[0], [expanded(args[2], each) for each in at])
    return apply(op, *(expanded(arg, wholes) for arg in args), value=value)


def _joined(op: Op, members: list[Term]) -> Term:
    if op in (Op.MIN, Op.MAX):
        return Term(op, (members[0], *members)) if members else NO_VALUE
    unit = as_condition(const(int(op is Op.AND))) if op in QUANTIFIERS else const(_UNITS[op])
    joined = reduce(lambda x, y: Term(op, (x, y)), members, unit)
    # No member of a quantifier guards another, and `iff` evaluates both its sides.
    for member in members[1:] if op in QUANTIFIERS else ():
        joined = Term(Op.AND, (Term(Op.IFF, (member, member)), joined))
    return joined


def _count(tree: Tree, wholes: Mapping[str, int]) -> int:
    if not tree.args:
        return wholes[tree.value] if tree.op is WHOLES else int(tree.value)
    if tree.op is Op.NEG:
        return -_count(tree.args[0], wholes)
    x, y = (_count(arg, wholes) for arg in tree.args)
    return {Op.ADD: x + y, Op.SUB: x - y, Op.MUL: x * y}[tree.op]
