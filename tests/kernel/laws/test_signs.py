"""`by_signs` with arguments that no text spells: malformed ones, and short ones that grow."""

from itertools import pairwise

import pytest

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.laws.signs import Summand, by_signs
from bl_verify.kernel.rejection import Rejected
from bl_verify.kernel.sequents import Sequent
from bl_verify.logic.folds import Fold, IndexRange
from bl_verify.logic.instances import element
from bl_verify.logic.logics import GODEL
from bl_verify.logic.terms import ONE, ZERO, Op, Term, apply, chain, const, var
from bl_verify.logic.variables import UNIT_INTERVAL, WHOLES
from tests.kernel.laws.steps import term
from tests.strategies import SIZE

INDEX, *OTHERS = (var(f"$i{at}", WHOLES) for at in range(25))


def above(x):
    return apply(Op.LT, ZERO, x)


def at_least(x):
    return apply(Op.LE, ZERO, x)


def counted(test):
    return Term(Op.IF, (test, ONE, ZERO))


def total(body, index=INDEX, last=SIZE):
    return Fold(Op.ADD, (IndexRange(index, ONE, last),), body).closed()


def left_by(*summands):
    return by_signs(Sequent(GODEL, NormalForms()), *summands)


MALFORMED = {
    "own index": [
        Summand((IndexRange(INDEX, apply(Op.ADD, INDEX, ONE), INDEX),), (above(ONE),)).term
    ],
    "no condition": [above(ONE), at_least(counted(Term(Op.AND, (const(-1), ONE))))],
    "is no condition": [above(ONE), at_least(Term(Op.POW, (counted(const(2)),), 2))],
    "is a condition": [Term(Op.AND, (above(ONE), above(term("X < Y"))))],
    "factor has no sign": [
        above(ONE),
        Fold(Op.OR, (IndexRange(INDEX, ONE, SIZE),), above(ONE)).closed(),
    ],
    "no sign": [above(ONE), Term(Op.AND, (term("0 = X"), term("inf(Y for Y)")))],
    "must be whole": [above(total(ONE, last=const(1.5))), at_least(const(-1))],
}


@pytest.mark.parametrize("fault", MALFORMED)
def test_a_malformed_summand_is_rejected(fault):
    with pytest.raises(Rejected, match=fault):
        left_by(*MALFORMED[fault])


def many_tests():
    """At a known index, each test becomes 1 less another."""
    tests = [
        apply(Op.EQ, INDEX, const(5)),
        *(apply(Op.LE, apply(Op.ADD, k, ONE), INDEX) for k in OTHERS),
    ]
    return total(chain(Op.MUL, map(counted, tests)))


def many_copies():
    x, y = (chain(Op.ADD, [var(f"{name}{at}") for at in range(100)]) for name in "XY")
    return chain(Op.ADD, [apply(Op.MUL, x, y), *[ONE] * 60])


def many_indices():
    found = ONE
    for inner, outer in pairwise(OTHERS[:8]):
        member = element("U", [inner, outer], UNIT_INTERVAL)
        found = total(chain(Op.MUL, [member, found, found]), inner)
    return found


@pytest.mark.parametrize("made", [many_tests, many_copies, many_indices])
def test_what_would_use_up_the_memory_is_refused(made):
    with pytest.raises(TooLarge):
        left_by(above(made()))


def test_short_sums_within_each_other_spend_the_budget():
    found = apply(Op.ABS, chain(Op.ADD, OTHERS[:8]))
    for index in OTHERS[:8]:
        found = total(found, index, const(4))
    with pytest.raises(budget.Exhausted), budget.allow(50_000):
        left_by(above(found))


def test_a_long_number_in_an_index_is_not_squared():
    number = const(3)
    for _ in range(16):
        number = apply(Op.MUL, number, number)
    assert NormalForms().offset(number, ONE) is None
