"""Every law that the kernel states is held to the exact semantics."""

from fractions import Fraction
from hashlib import sha256
from itertools import product

import pytest
from hypothesis import given, settings

from bl_verify.kernel.certificates import folds
from bl_verify.kernel.certificates.first_release import defined
from bl_verify.kernel.certificates.meanings import Meanings
from bl_verify.kernel.certificates.theorems import law
from bl_verify.kernel.laws.truth_values import is_truth_value
from bl_verify.kernel.rejection import Rejected
from bl_verify.language.arguments import Reader, read_term
from bl_verify.language.logics import read_logics
from bl_verify.language.printer import show
from bl_verify.logic.binders import outermost
from bl_verify.logic.logics import BL, GODEL, LUKASIEWICZ, PRODUCT, Kind
from bl_verify.logic.semantics import Undefined, evaluate
from bl_verify.logic.terms import ONE, Op, Term, const, subterms, var
from bl_verify.logic.variables import WHOLES
from tests import strategies
from tests.kernel.certificates.reference import Reference
from tests.strategies import SIZE

X, Y = var("X"), var("Y")
MIXED, TWO, RESCALED = read_logics(
    [
        "Product[1/8,3/8] + Lukasiewicz[1/2,3/4]",
        "Lukasiewicz[0,1/2] + Product[1/2,1]",
        "Lukasiewicz[1/4,1] rescaled(1/2:3/4)",
    ]
)
CONNECTIVES = "X & Y, X -> Y, X <-> Y, !X, e_inf(X; Y), X^0, X^1, X^2, X^3, X /\\ Y, X \\/ Y"
OTHERS = (
    "~X, ~(X + Y), X - Y, -X, X * Y, X / Y, X / 4, X / (Y - 1), abs(X - Y), X**0, X**1, X**3, "
    "X**13, min(X; Y; 1/2), max(X; 2 * Y), if X < Y then X else 2, if X > Y then 1/2 else Y, "
    "(X + Y) & (X - Y), -1/2, 3/2, 1/2, min(X - 1; Y), max(2 * X; Y), min(X; Y) & max(X; Y)"
)
CONDITIONS = (
    "X = Y, X != Y, X + Y and X, X >= Y or Y, X > Y implies X, X <= Y iff Y, not not X < Y, "
    "if X = 0 then Y < 1/2 else not Y, X < 1/2 iff Y < 1/2, if X < 1/2 then Y < 1/2 else Y > 1/4"
)


def terms(text):
    return [read_term(each.replace(";", ",")) for each in text.split(", ")]


def grid(tnorm):
    """In a Product component, each is a power of 1/2, so that its logarithm is exact."""
    found = {Fraction(0), Fraction(1), *([] if tnorm.components else [Fraction(1, 2)])}
    for kind, low, high in tnorm.components:
        inner = (1, 2) if kind is Kind.PRODUCT else (1, 2, 3)
        found |= {low + (high - low) * Fraction(k, 4) for k in (0, *inner, 4)}
    return sorted(found | {Fraction(1, 16), Fraction(1, 32)} if tnorm in (MIXED, GODEL) else found)


def assert_true(laws, logic, tnorm, points):
    meanings = Meanings(logic)
    clauses = [(each, clause) for each in laws for clause in law(meanings, each[0], each[1:])]
    assert clauses
    for values in points:
        reference = Reference(tnorm, values)
        unknowns = reference.unknowns(meanings, logic)
        for each, clause in clauses:
            assert any(reference.is_true(x, unknowns) for x in clause), (each, values)
        assert all(unknowns[at] % 1 == 0 for at in meanings.wholes)


def pairs(tnorm):
    return [{"X": x, "Y": y} for x, y in product(grid(tnorm), repeat=2)]


@pytest.mark.parametrize(
    ("logic", "tnorm"),
    [(t, t) for t in (GODEL, PRODUCT, LUKASIEWICZ, MIXED, TWO, RESCALED)] + [(BL, MIXED)],
    ids=str,
)
def test_the_connectives(logic, tnorm):
    laws = [(name, term) for term in terms(CONNECTIVES) for name in ("meaning", "position")]
    laws += [("order", X, Y), ("regrouped", *terms("(X & Y)^2 & X, Y & X^3 & Y"))]
    assert_true(laws, logic, tnorm, pairs(tnorm))


@pytest.mark.parametrize(("logic", "tnorm"), [(PRODUCT, PRODUCT), (BL, LUKASIEWICZ)], ids=str)
def test_arithmetic_and_conditions(logic, tnorm):
    formulas = [term for term in subterms(*terms(OTHERS), *terms(CONDITIONS)) if term.args]
    laws = [("meaning", term) for term in [*formulas, *terms("-1/2, 3/2, 1/2, X")]]
    laws += [("position", term) for term in terms("X * Y, X / Y, min(X; Y), max(X; Y; 2), 3/2")]
    laws += [("position", *terms("if X < Y then X else 0")), ("order", *terms("X - Y, 2 * Y"))]
    assert_true(laws, logic, tnorm, pairs(PRODUCT))


@pytest.mark.parametrize(
    ("logic", "digest"),
    [
        (GODEL, "4839f3ec5f54"),
        (PRODUCT, "ba5fc9f4cac5"),
        (LUKASIEWICZ, "7fabdf163fda"),
        (MIXED, "0a91bc342d66"),
        (RESCALED, "e367ac751a11"),
        (BL, "e29b344c9ac9"),
    ],
    ids=str,
)
def test_the_clauses_are_those_that_saved_certificates_count(logic, digest):
    """Version 1 of the format picks clauses by their place, so these digests never change."""
    meanings, found = Meanings(logic), sha256()
    parts = subterms(*terms(CONNECTIVES), *terms(OTHERS), *terms(CONDITIONS))
    laws = [("meaning", term) for term in parts] + [("order", X, Y)]
    laws += [("position", term) for term in parts if not term.is_condition]
    for name, *operands in laws:
        for clause in law(meanings, name, operands):
            spelled = [(show(x) if type(x) is Term else x.primitive(), sign) for x, sign in clause]
            found.update(repr(spelled).encode())
    assert found.hexdigest()[:12] == digest


def test_only_product_logic_has_logarithms_of_products():
    for tnorm in (LUKASIEWICZ, TWO):
        laws = [("position", term) for term in terms("X * Y, X / Y, X")]
        assert_true(laws, tnorm, tnorm, pairs(LUKASIEWICZ))


@settings(max_examples=30)
@given(strategies.conditions("wild"), strategies.tnorms(), strategies.points())
def test_any_term_in_any_tnorm(condition, tnorm, point):
    laws = [("meaning", term) for term in [*subterms(condition), X]]
    for logic in (tnorm, BL):
        assert_true(laws, logic, tnorm, [point])
    reference, value = Reference(tnorm, point), evaluate(condition, tnorm, point)
    assert reference(defined(condition)) is not isinstance(value, Undefined)
    assert isinstance(value, Undefined) or reference(condition) is value


def test_literals_and_values_are_what_their_terms_are():
    meanings = Meanings(PRODUCT)
    parts = subterms(*terms(OTHERS), *terms(CONDITIONS))
    literals = {t: meanings.literal(t) for t in parts if t.is_condition}
    values = {t: meanings.value(t) for t in parts if not t.is_condition}
    for point in pairs(PRODUCT):
        reference = Reference(PRODUCT, point)
        unknowns = reference.unknowns(meanings, PRODUCT)
        for term, literal in literals.items():
            assert reference.is_true(literal, unknowns) is reference(term)
        for term, value in values.items():
            same = value.equals(meanings.value(const(reference(term))))
            assert all(reference.is_true(literal, unknowns) for literal in same)
            assert not is_truth_value(term) or 0 <= reference(term) <= 1


@pytest.mark.parametrize(
    "text",
    [
        "X / Y < 1",
        "Y > 0 and X / Y < 1",
        "Y = 0 and X / Y < 1",
        "Y = 0 or X / Y < 1",
        "Y > 0 or X / Y < 1",
        "X / Y < 1 or Y = 0",
        "Y > 0 implies (X / Y) & X",
        "Y = 0 iff X / Y < 1",
        "(if Y > 0 then X / Y else 1 / X) > 0",
        "(if 1 / X > Y then 1 else 1 / Y) > 0",
        "(if X > Y then 1 / Y else 1) > 0",
        "~(X - Y) > 0 and (X + Y)^0",
        "!(if X > 0 then 1 else 2) or !(if Y > 0 then -1/2 else 0) or !max(X, 3/2)",
    ],
)
def test_definedness_is_that_of_the_exact_semantics(text):
    condition = read_term(text)
    for point in pairs(PRODUCT):
        is_defined = not isinstance(evaluate(condition, PRODUCT, point), Undefined)
        assert Reference(PRODUCT, point)(defined(condition)) is is_defined, point


def general(text):
    return Reader().claim(text, [], (BL,), "n in 3..").general.goals[0].condition


def at_size(n, **more):
    families = {
        "B": lambda i: Fraction((3 * i + 2) % 5, 4),
        "U": lambda i, j: Fraction((i + 2 * j) % 4, 3),
    }
    return Reference(LUKASIEWICZ, {"n": n, "X": Fraction(7, 8), **families, **more})


def a_fold(text):
    terms = subterms(general(f"{text} > 0" if text.endswith(")") else text), operands=outermost)
    return next(term for term in terms if term.op is Op.FOLD)


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("sum(B[i] for i in 1..n) > 0", "0123"),
        ("sum(B[i] for i in 2..2 * n - 3) > 0", "23"),
        ("sum(B[i] for i in 2 * n - 3..3) > 0", "23"),
        ("sum(B[2 * i - 3] for i in n..3) > 0", "23"),
        ("sum(1 / B[i] for i in 0..n) > 0", "0"),
        ("sum(1 / B[i] for i in 0..n if i != 1) > 0", "0123"),
        ("sum(B[i] for i in 0..n if 1 / (i - 20) > 0) > 0", "0123"),
        ("sum(U[i, j] for i in 0..n for j in 0..n + i - 2) > 0", "23"),
        ("conj(2 * B[i] for i in 0..n) > 0", "01"),
        ("min(B[i] for i in 2..n) > 0", "23"),
        ("max(B[i] for i in 1..n if i > 2) > 0", "3"),
        ("(X + 1)^n > 0", ""),
        ("conj(X + 1 for i in 1..n) > 0", "0"),
        ("forall i in 0..n: 1 / B[i] > 0", "0"),
    ],
)
def test_the_sizes_at_which_a_fold_is_defined(text, sizes):
    condition = defined(Reader().claim(text, [], (BL,), "n in 3..").general.goals[0].condition)
    assert "".join(str(n) for n in range(4) if at_size(n)(condition)) == sizes


@pytest.mark.parametrize(
    "text",
    [
        "sum(B[i] for i in 1..n)",
        "prod(B[i] + i for i in 2..n)",
        "conj(B[i] + 1/2 for i in 2..n)",
        "sum(i * U[i, j] for i in 1..n for j in i..2 if j != 1)",
        "sum(i for i in 1..n if i != 2)",
        "prod(max(U[i, j] for j in 0..i) for i in 0..n if i != 2)",
    ],
)
def test_a_total_unfolds(text):
    unfolded = folds.unfolded(a_fold(text))
    assert all(at_size(n)(unfolded) for n in range(4))


@pytest.mark.parametrize(
    "text",
    [
        "min(B[i] + 1 for i in 1..n)",
        "max(B[i] - 2 for i in 1..n if i != 2)",
        "max(U[i, j] + 1 for i in 1..n for j in 2..i)",
        "forall i in 2..n: B[i] > 1/4",
        "exists i in 1..n: B[i] > 1/2",
    ],
)
def test_an_extreme_bounds_its_members_and_is_one(text):
    fold = a_fold(text if text.endswith(")") else text + " ")
    for n in range(4):
        reference = at_size(n)
        for at in product(map(const, range(5)), repeat=len(fold.value.names)):
            assert reference(folds.bounds(fold, *at)) and reference(folds.reached(fold, *at))


def test_each_index_of_an_extreme_must_be_whole():
    fold = a_fold("max(U[i, j] for i in 1..n for j in 1..n)")
    with pytest.raises(Rejected, match="must be whole"):
        folds.bounds(fold, ONE, X)
    with pytest.raises(Rejected, match="only a total"):
        folds.unfolded(fold)


def test_what_folds_are_truth_values():
    assert is_truth_value(a_fold("conj(2 * B[i] for i in 1..n)"))
    assert is_truth_value(a_fold("max(B[i] for i in 1..n)"))
    for text in ("max(2 * B[i]", "min(i", "sum(B[i]", "prod(2"):
        assert not is_truth_value(a_fold(f"{text} for i in 0..n)"))


def test_equal_indices_replace_each_other():
    k = var("k", WHOLES)
    for term in (a_fold("sum(B[i] for i in 1..n)"), general("B[n] > 1/2")):
        replaced = folds.replaced(term, SIZE, k, Term(Op.ADD, (SIZE, ONE)))
        assert all(at_size(n, k=at)(replaced) for n, at in product(range(4), repeat=2))


def test_induction_asks_for_the_base_and_each_step():
    """Whichever sizes the condition fails at, so does the base or a step."""
    for false_at in range(5):
        condition = Term(Op.NE, (SIZE, const(false_at)))
        base, step, conclusion = folds.induction(condition, SIZE, const(2))
        assert at_size(9)(base) is (false_at != 2)
        assert [n for n in range(6) if not at_size(n)(step)] == [false_at - 1] * (false_at > 2)
        assert [n for n in range(6) if not at_size(n)(conclusion)] == [false_at] * (false_at >= 2)


def test_a_folds_counters_occur_nowhere_in_it():
    fold = a_fold("sum(U[i, j] for i in 1..n for j in 1..n)")
    for _ in range(3):
        first, second = folds.counters(fold)
        assert first is not second and not {first, second} & {*subterms(fold)}
        fold = folds.instance(fold, {SIZE: Term(Op.ADD, (SIZE, Term(Op.MUL, (first, second))))})
