"""Rewriting a condition into the few operators that the encoder knows.

What is left: TNORM, POWER, RESIDUUM and E_INF; arithmetic, MIN, MAX and IF; and LE, EQ, NOT,
AND, OR and IFF. Every rewrite holds in every left-continuous t-norm.
"""

from __future__ import annotations

from fractions import Fraction

from bl_verify.base.budget import paced
from bl_verify.kernel.definedness import clamped
from bl_verify.logic.logics import GODEL
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import (
    LOGIC_DEPENDENT,
    ONE,
    ZERO,
    Op,
    Term,
    apply,
    bottom_up,
    const,
    subterms,
)
from bl_verify.logic.variables import UNIT_INTERVAL, WHOLES

_ARITHMETIC = {Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.POW, Op.MIN, Op.MAX}
_KEPT = {Op.TNORM, Op.RESIDUUM, Op.AND, Op.OR}


def normalised(condition: Term) -> Term:
    return bottom_up(clamped(condition), _rewrite)


def with_biresidua_as_products(root: Term) -> Term:
    """The minimum of two opposite residua is also their `&`, since one of them is 1."""

    def rewrite(term: Term, args: list[Term]) -> Term:
        match term.op, args:
            case Op.MIN, [Term(Op.RESIDUUM, there), Term(Op.RESIDUUM, back)] if there == back[::-1]:
                return _make(Op.TNORM, *args)
        return apply(term.op, *args, value=term.value)

    return bottom_up(root, rewrite)


def _make(op: Op, *args: Term, value: int | None = None) -> Term:
    """A term, with arithmetic on constants done now, so that `(1 - 0.2) * X` stays linear."""
    if op in (Op.MIN, Op.MAX) and len({*args}) == 1:
        return args[0]
    term = Term(op, args, value)
    if op in _ARITHMETIC and all(arg.op is Op.CONST for arg in args):
        result = evaluate(term, GODEL, {})
        return const(result if isinstance(result, Fraction) else 0)
    return term


def _rewrite(term: Term, args: list[Term]) -> Term:
    match term.op, args:
        case _, []:
            return term
        case op, _ if op in _KEPT:
            return Term(op, tuple(args))
        case Op.MEET | Op.JOIN, _:
            return _make(Op.MIN if term.op is Op.MEET else Op.MAX, *args)
        case Op.WEAK_NOT | Op.NEG, [x]:
            return _make(Op.SUB, ONE if term.op is Op.WEAK_NOT else ZERO, x)
        case Op.ABS, [x]:
            return _make(Op.MAX, x, _make(Op.SUB, ZERO, x))
        case Op.DIV, [x, Term(Op.CONST, _, divisor)]:
            return _make(Op.MUL, x, const(divisor and 1 / divisor))
        case Op.POWER, [x] if term.value <= 1:
            return x if term.value else ONE
        case Op.STRONG_NOT, [x]:
            return _make(Op.RESIDUUM, x, ZERO)
        case Op.BIRESIDUUM, [x, y]:  # One of the two residua is always 1.
            return _make(Op.MIN, _make(Op.RESIDUUM, x, y), _make(Op.RESIDUUM, y, x))
        case Op.HOLDS, [x]:
            return _equal(x, ONE)
        case Op.EQ | Op.NE, [x, y]:
            return _equal(x, y) if term.op is Op.EQ else _make(Op.NOT, _equal(x, y))
        case Op.LE | Op.GE, _:
            return _at_most(*(args if term.op is Op.LE else args[::-1]))
        case Op.GT | Op.LT, _:
            return _make(Op.NOT, _at_most(*(args if term.op is Op.GT else args[::-1])))
        case Op.IMPLIES, [p, q]:
            return _make(Op.OR, _make(Op.NOT, p), q)
    return _make(term.op, *args, value=term.value)


def _is_truth_value(term: Term) -> bool:
    """Whether the term is plainly in [0,1]."""
    leaves = subterms(term, operands=lambda t: t.args if t.op in (Op.MIN, Op.MAX) else ())
    return all(
        t.range is UNIT_INTERVAL
        or t.op in LOGIC_DEPENDENT
        or t.op in (Op.MIN, Op.MAX)
        or t in (ZERO, ONE)
        for t in leaves
    )


def _equal(x: Term, y: Term) -> Term:
    for one, other in ((x, y), (y, x)):
        if one is ONE and _is_truth_value(other):
            return _at_most(ONE, other)
        if one is ZERO and _is_truth_value(other):
            return _at_most(other, ZERO)
    return _make(Op.EQ, x, y)


def _at_most(x: Term, y: Term) -> Term:
    return _is_true(y) if x is ONE else _residuated(x, y)


def _residuated(x: Term, y: Term, *, splits: bool = True) -> Term:
    """x <= y, using that x <= a -> b exactly when x & a <= b. It `splits` one minimum of those."""
    if y.op is Op.RESIDUUM and (x is ONE or _is_truth_value(x)):
        while y.op is Op.RESIDUUM:
            x, y = y.args[0] if x is ONE else _make(Op.TNORM, x, y.args[0]), y.args[1]
    if splits and y.op is Op.MIN and all(arg.op is Op.RESIDUUM for arg in y.args):
        return _make(Op.AND, *(_residuated(x, arg, splits=False) for arg in y.args))
    return _make(Op.LE, x, y)


def _is_true(root: Term) -> Term:
    """1 <= root, split over the operators that are 1 when all, or any, of their operands are."""
    splits = {Op.TNORM: Op.AND, Op.POWER: Op.AND, Op.MIN: Op.AND, Op.MAX: Op.OR}
    found: dict[Term, Term] = {}
    for term in paced(subterms(root, operands=lambda t: t.args if t.op in splits else ())):
        if term.op in splits:
            found[term] = _make(splits[term.op], *(found[arg] for arg in term.args))
        else:
            found[term] = _residuated(ONE, term)
    return found[root]


def comparisons_of_indices(terms: list[Term]) -> set[Term]:
    """Those of sums of whole variables and numbers, which have nothing to do with truth values."""
    if not any(term.range is WHOLES for term in terms):
        return set()
    linear: set[Term] = set()
    for term in terms:
        is_linear = (
            term.range is WHOLES
            or term.op in (Op.CONST, Op.ADD, Op.SUB, Op.LE, Op.EQ)
            or (term.op is Op.MUL and term.args[0].op is Op.CONST)
        )
        if is_linear and linear.issuperset(term.args):
            linear.add(term)
    return {term for term in linear if term.is_condition}


def survives_clamping(terms: list[Term], on_indices: set[Term]) -> bool:
    """Whether a solution stays one when all values are clamped to a well-chosen component.

    The terms are the subterms of a normalised condition with no arithmetic but `on_indices`.
    Clamping keeps every `<=` and `=`, and a component can be chosen to keep any one `<`.
    """
    # How many strict inequalities it takes to make a condition true, and to make it false.
    strict: dict[Term, tuple[int, int]] = {}
    for term in paced(terms):
        if term.op in (Op.IF, Op.IFF):
            return False
        if term.op in (Op.LE, Op.EQ):
            strict[term] = 0, int(term not in on_indices)
        elif term.is_condition:
            true, false = zip(*(strict[arg] for arg in term.args), strict=True)
            if term.op is Op.NOT:
                strict[term] = false[0], true[0]
            elif term.op is Op.AND:
                strict[term] = min(2, sum(true)), max(false)
            else:
                strict[term] = max(true), min(2, sum(false))
    return strict[terms[-1]][0] <= 1
