"""The laws of products, and the rules that prepare a leaf for them, at random points."""

from collections import Counter
from fractions import Fraction
from math import prod
from random import Random

import pytest

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.kernel.definedness import total
from bl_verify.kernel.laws import logics
from bl_verify.kernel.laws import products as laws
from bl_verify.kernel.laws.connectives import normalised
from bl_verify.kernel.laws.polynomials import times
from bl_verify.kernel.laws.ring import Ring, product
from bl_verify.kernel.laws.short_factors import ShortFactors, short_factors
from bl_verify.kernel.plans import taken
from bl_verify.kernel.rejection import Rejected
from bl_verify.kernel.sequents import Sequent, Step
from bl_verify.language.arguments import read_term
from bl_verify.language.logics import read_tnorms
from bl_verify.logic.logics import BL, GODEL, LUKASIEWICZ, PRODUCT
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import ALWAYS, ONE, Op, apply, const, substitute, subterms
from bl_verify.logic.variables import REALS

SIDES = ["X", "X - Y", "2 * X * Y", "1 - X", "-X * Z", "1/2", "1", "Y - 1/2", "min(X, Z)", "0"]
SIDES += ["X + X - Z * (Y + 1)", "X * X / 4", "2 * Y", "Z"]
NAMES = {"nonnegative_product", "positive_product", "logarithms_add", "logarithms_rise"}
NAMES |= {"union_bound"}


def point(random):
    return {name: Fraction(random.randint(0, 4), 4) for name in "XYZ"}


def is_true(condition, values):
    """A sum of logarithms is compared with 0 as the product of their operands is with 1."""

    def value(term):
        return evaluate(term, GODEL, values)

    def decided(comparison):
        ring = Ring()
        parts = [(ring.atoms[m[0]], c) for m, c in ring.polynomial(comparison.args[1])]
        size = prod((abs(value(log.args[0])) or Fraction(7)) ** c for log, c in parts)
        return apply(comparison.op, ONE, const(size))

    on_logarithms = (
        term
        for term in subterms(condition)
        if term.op in (Op.LE, Op.LT) and any(x.op is Op.LOG_ABS for x in subterms(term))
    )
    return value(substitute(condition, {term: decided(term) for term in on_logarithms}))


def arguments(name, random):
    count = random.randint(1, 4) if name == "union_bound" else 2
    terms = [normalised(read_term(random.choice(SIDES))) for _ in range(count)]
    return [*terms, apply(Op.MUL, *terms)] if name == "logarithms_add" else terms


@pytest.mark.parametrize("name", sorted(NAMES))
def test_a_law_of_products_is_true_and_says_something(name):
    random, applied = Random(name), Counter()
    for _ in range(400):
        step = Step(name, tuple(arguments(name, random)))
        (_, condition), values = taken(Sequent.denying(ALWAYS, BL), step)[0].premises, point(random)
        assert is_true(condition, values)
        guards = [term.args[0] for term in subterms(condition) if term.op is Op.IMPLIES]
        applied.update(is_true(guard, values) for guard in guards)
    assert applied[True] > 20 < applied[False]


def test_a_script_and_a_plan_get_the_same_clauses():
    ring = Ring()
    f, g = (ring.polynomial(read_term(text)) for text in ("X - Y", "1 - X"))
    lemma = laws.positive_product(f, g)
    ((_, conclusion),) = lemma.clauses(ring)
    (_, condition) = taken(Sequent.denying(ALWAYS, BL), lemma.step(ring))[0].premises
    assert conclusion == (times(f, g), True) == (ring.polynomial(condition.args[1].args[1]), True)


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("logarithms_add", ("X", "1 - Y", "X - X * X")),
        ("positive_product", ("X", "X < Y")),
        ("positive_product", ("X",)),
    ],
)
def test_wrong_arguments_are_rejected(name, args):
    with pytest.raises(Rejected):
        taken(Sequent.denying(ALWAYS, BL), Step(name, tuple(map(read_term, args))))


@pytest.mark.parametrize("base", ["X + Y + Z + 1", "X", "3"])
def test_squaring_again_and_again_is_refused(base):
    term = read_term(base)
    for _ in range(30):
        term = apply(Op.MUL, term, term)
    with pytest.raises(TooLarge):
        Ring().polynomial(term)


def sums(count, coefficient=1):
    return (tuple(((2 * k + at,), coefficient) for k in range(count)) for at in (0, 1))


def test_many_long_coefficients_are_refused():
    with pytest.raises(TooLarge):
        product(*sums(30, 3**20_000))


def test_a_long_product_heeds_the_budget():
    with budget.allow(0), pytest.raises(budget.Exhausted):
        product(*sums(40))


FORMULAS = [
    "(X & ~Y & ~Z)^5 + (X -> Y) * (Y <-> Z) - !X",
    "(X + Y - 2 * Z) ** 3 * (X - Y) + X ** 0 + (X & Y)^0",
    "e_inf(X, Y) + ((X -> Y & Z) -> ~X & ~Y) - F_gen(Z, X)",
    "(if X + Y + Z > 0 then X / (X + Y + Z) else 1/2) * (X - Y / (1 + X * Z))",
    "sqrt((X - Y) * (X - Y)) * (3 * X - Y - Z) + (abs(X - Z) & Y)",
    "(if X + Y <= 1 then (X + Y) & Z else X) - ((1/2 -> X) & (X -> 1/2))",
]


@pytest.mark.parametrize("tnorm", [PRODUCT, LUKASIEWICZ], ids=str)
@pytest.mark.parametrize("text", FORMULAS)
def test_short_factors_keep_each_solution_and_add_none(text, tnorm):
    """With each new variable at the value of what it stands for."""
    random, formula = Random(text), read_term(text)
    for _ in range(30):
        values = point(random)
        bound = const(evaluate(formula, tnorm, values) + random.choice([0, 0, Fraction(1, 999)]))
        condition = apply(random.choice([Op.LE, Op.GE, Op.LT, Op.EQ]), formula, bound)
        longest = random.randint(0, 3)
        found = ShortFactors(normalised(condition), tnorm, Ring(), lambda f: len(f) > longest)  # noqa: B023
        long = [term for new, term in found.stands_for.items() if new.range is REALS]
        assert short_factors(Sequent.denying(condition, tnorm), *long)[0].failure is found.condition
        expected = evaluate(condition, tnorm, values)
        for new, term in found.stands_for.items():
            values[new.value.name] = evaluate(total(term), tnorm, values)
        assert evaluate(total(found.condition), tnorm, values) is expected


@pytest.mark.parametrize(
    "spelling",
    [
        "Godel, Product, Lukasiewicz",
        "Product[1/4,3/4], Lukasiewicz[0,1/2] + Product[1/2,1]",
        "Product[0,1/4] + Lukasiewicz[1/2,3/4]",
        "Product[0,1/2] + Lukasiewicz[1/2,1] rescaled(1/4:1/2, 1/2:5/8)",
    ],
)
def test_an_ordinal_sum_is_spelled_out_as_it_is_evaluated(spelling):
    grid = [Fraction(k, 8) for k in range(9)]
    for tnorm in read_tnorms(spelling):
        for text in ("X & Y", "X -> Y", "e_inf(X, Y)"):
            condition = read_term(f"({text}) = Z")
            (spelled,) = logics.spell_out(Sequent.denying(condition, tnorm))
            for values in ({"X": x, "Y": y} for x in grid for y in grid):
                values["Z"] = evaluate(condition.args[0], tnorm, values)
                assert evaluate(spelled.failure, spelled.logic, values) is True, (text, values)


def test_a_condition_is_no_factor():
    step = Step("positive_product", (read_term("X < 1"), read_term("Y")))
    with pytest.raises(Rejected, match="no polynomial"):
        taken(Sequent.denying(ALWAYS, BL), step)
