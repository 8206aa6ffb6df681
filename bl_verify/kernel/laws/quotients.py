"""Clearing divisors: a comparison of quotients is one of polynomials."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import equal, plain_law, provided
from bl_verify.logic.terms import ONE, ZERO, Op, Term, all_of, bottom_up

_FIELD = {Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.NEG}


def operands_in_a_case(holds: Callable[[Term], bool]) -> Callable[[Term], tuple[Term, ...]]:
    """For `subterms`: those of arithmetic, and the branch of an `if` that is taken."""

    def operands(term: Term) -> tuple[Term, ...]:
        if term.op is Op.IF:
            return (term.args[1 if holds(term.args[0]) else 2],)
        return term.args if term.op in _FIELD else ()

    return operands


@plain_law
def cleared(left: Term, right: Term, *true: Term) -> Term:
    """In one case, two formulas are in the order of their numerators over a positive divisor.

    In that case, the tests that are listed as `true` hold, and the other tests fail. A divisor d
    is below 0 if `d < 0` is listed, and otherwise above.
    """
    require(not (left.is_condition or right.is_condition), "a side is a condition")
    top, case = numerator(Term(Op.SUB, (left, right)), true)
    orders = (equal(Term(op, (left, right)), Term(op, (top, ZERO))) for op in (Op.LE, Op.GE))
    return provided(all_of(dict.fromkeys(case)), all_of(orders))


def numerator(root: Term, true: Sequence[Term] = ()) -> tuple[Term, list[Term]]:
    """Over a divisor that is above 0 in that case; and the conditions that make up the case."""
    case: list[Term] = []

    def times(x: Term, y: Term) -> Term:
        return y if x is ONE else x if y is ONE else Term(Op.MUL, (x, y))

    def step(term: Term, parts: list[tuple[Term, Term]]) -> tuple[Term, Term]:
        """A numerator, and a divisor that is above 0."""
        match term.op, parts:
            case Op.IF, [branch]:
                case.append(term.args[0] if term.args[0] in true else Term(Op.NOT, term.args[:1]))
                return branch
            case Op.NEG, [(a, b)]:
                return Term(Op.NEG, (a,)), b
            case Op.ADD | Op.SUB, [(a, b), (c, d)]:
                tops = (a, c) if b is d else (times(a, d), times(c, b))
                return Term(term.op, tops), b if b is d else times(b, d)
            case Op.MUL, [(a, b), (c, d)]:
                return times(a, c), times(b, d)
            case Op.DIV, [(a, b), (c, d)]:
                top, bottom = (a, c) if b is d else (times(a, d), times(b, c))
                if (is_negative := Term(Op.LT, (term.args[1], ZERO))) in true:
                    case.append(is_negative)
                    return Term(Op.NEG, (top,)), Term(Op.NEG, (bottom,))
                case.append(Term(Op.LT, (ZERO, term.args[1])))
                return top, bottom
        return term, ONE

    return bottom_up(root, step, operands_in_a_case(true.__contains__))[0], case
