"""The laws of quantifiers over [0,1], held to their meaning over a grid, where they hold too."""

from fractions import Fraction
from itertools import product

import pytest

from bl_verify.kernel.certificates import quantifiers
from bl_verify.kernel.certificates.first_release import defined
from bl_verify.kernel.certificates.theorems import Terms
from bl_verify.kernel.laws.truth_values import is_truth_value
from bl_verify.kernel.rejection import Rejected
from bl_verify.language.arguments import read_term
from bl_verify.logic.logics import LUKASIEWICZ
from bl_verify.logic.quantifiers import Quantified
from bl_verify.logic.terms import ALWAYS, NEVER, Op, const, var
from tests.kernel.certificates.reference import Reference

GRID = [const(Fraction(k, 4)) for k in range(5)]
QUANTIFIERS = [
    "forall Y: X <= Y",
    "exists Y: X < Y and Y < 1",
    "forall Y, Z: X + Z <= Y + 1",
    "inf(X -> Y for Y)",
    "inf(2 * Y for Y if Y > X)",
    "sup(X + Y for Y if Y < X)",
    "sup(Y - Z for Y for Z if Z >= X)",
]


class OnTheGrid(Reference):
    def _value(self, term):
        if term.op is Op.QUANTIFIED:
            members = [x for _, x in self._instances(term)]
            if term.is_condition:
                return all(members) if term.value.op is Op.AND else any(members)
            return min([1, *members]) if term.value.op is Op.MIN else max([0, *members])
        if term.op is Op.CALL:
            quantifier, bound = term.args
            sign = 1 if quantifier.value.op in (Op.AND, Op.MIN) else -1
            past = (at for at, x in self._instances(quantifier) if sign * x < sign * self(bound))
            return next((at[term.value].value for at in past), Fraction(0))
        return super()._value(term)

    def _instances(self, term):
        for at in product(GRID, repeat=len(term.value.names)):
            _, _, body, passes = Quantified.of(term, at)
            if self(passes):
                yield at, self(body) if term.is_condition else min(1, max(0, self(body)))


def points():
    return [OnTheGrid(LUKASIEWICZ, {"X": x.value}) for x in GRID]


@pytest.mark.parametrize("text", QUANTIFIERS)
def test_a_quantifier_is_the_tightest_bound_of_its_members(text):
    term = read_term(text)
    laws = [quantifiers.covers(term, *at) for at in product(GRID, repeat=len(term.value.names))]
    bounds = [ALWAYS, NEVER] if term.is_condition else [*GRID, var("X")]
    laws += [quantifiers.tightest(term, bound) for bound in bounds]
    assert all(point(law) for point in points() for law in laws)
    assert is_truth_value(term) is not term.is_condition


@pytest.mark.parametrize(
    ("text", "bound", "covered", "tight"),
    [
        ("inf(Y for Y)", "X", "inf(Y for Y) <= X", "X <= inf(Y for Y)"),
        (
            "exists Y: Y < 1",
            "X < 1",
            "X < 1 implies (exists Y: Y < 1)",
            "(exists Y: Y < 1) implies X < 1",
        ),
    ],
)
def test_what_the_laws_conclude(text, bound, covered, tight):
    assert quantifiers.covers(read_term(text), var("X")) is read_term(covered)
    assert quantifiers.tightest(read_term(text), read_term(bound)).args[1] is read_term(tight)


def test_a_row_can_name_an_exception():
    term = read_term("inf(Y for Y)")
    terms = Terms([term, var("X")], [["EXCEPTION", 0, 0, 1]])
    assert terms([2]) == quantifiers.exception(term, var("X"))


@pytest.mark.parametrize(
    ("law", "texts", "cause"),
    [
        (quantifiers.covers, ["forall Y: Y <= 1", "2"], "only a truth value"),
        (quantifiers.covers, ["forall Y: Y <= 1", "X + X"], "only a truth value"),
        (quantifiers.covers, ["forall Y: Y <= 1", "X < 1"], "only a truth value"),
        (quantifiers.covers, ["forall Y: Y <= 1", "X", "X"], "another number"),
        (quantifiers.covers, ["forall Y, Z: Y <= Z + 1", "2", "0"], "only a truth value"),
        (quantifiers.covers, ["X & X", "X"], "no quantifier"),
        (quantifiers.tightest, ["inf(Y for Y if Y > 1)", "2"], "another sort"),
        (quantifiers.tightest, ["inf(Y for Y)", "X < 1"], "another sort"),
        (quantifiers.tightest, ["forall Y: Y <= 1", "X"], "another sort"),
    ],
)
def test_a_law_is_refused_where_it_would_be_false(law, texts, cause):
    with pytest.raises(Rejected, match=cause):
        law(*map(read_term, texts))


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("forall Y: 1 / (X + Y) > 0", "1234"),
        ("exists Y: 1 / (X + Y) > 0", "1234"),
        ("inf(X + Y for Y) > 0", "0"),
        ("sup(X + Y for Y if Y <= 1/2) > 0", "012"),
        ("sup(Y for Y if 1 / (X + Y) > 0) > 0", "1234"),
    ],
)
def test_each_member_must_be_defined(text, values):
    condition = defined(read_term(text))
    assert "".join(str(k) for k, point in enumerate(points()) if point(condition)) == values
