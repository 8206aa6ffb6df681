from bl_verify.logic.folds import Fold, IndexRange
from bl_verify.logic.instances import element
from bl_verify.logic.terms import ONE, Op, apply, const, member, substitute, var
from bl_verify.logic.variables import WHOLES
from tests.strategies import SIZE

I, J, K = (var(name, WHOLES) for name in "ijk")  # noqa: E741


def at(*indices):
    return element("B", indices)


def total(index, last, body):
    return Fold(Op.ADD, (IndexRange(index, ONE, last),), body).closed(["i"])


def test_the_bound_variable_leaves_no_trace():
    assert total(I, SIZE, at(I)) is total(J, SIZE, at(J)) is not total(J, SIZE, at(I))


def test_substitution_captures_nothing():
    term = substitute(total(I, SIZE, apply(Op.SUB, at(I), var("X"))), {var("X"): at(I)})
    assert Fold.of(term, [K]).body is apply(Op.SUB, at(K), at(I))


def test_an_inner_fold_may_use_the_outer_index():
    term = total(I, SIZE, total(J, I, apply(Op.MUL, at(I), at(J))))
    inner = Fold.of(Fold.of(term, [const(3)]).body, [K])
    assert inner.ranges == (IndexRange(K, ONE, const(3)),)
    assert inner.body is apply(Op.MUL, member("B", (3,)), at(K))


def test_a_known_index_gives_a_variable():
    assert substitute(at(apply(Op.ADD, SIZE, ONE)), {SIZE: const(2)}) is member("B", (3,))
