"""Closed forms: right everywhere, short, and never late."""

from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from bl_verify.base import budget, limits
from bl_verify.closed_forms import connectives, derivation, proof
from bl_verify.closed_forms.connectives import in_arithmetic
from bl_verify.closed_forms.derivation import NoClosedForm, closed_form
from bl_verify.closed_forms.symbolic import to_sympy
from bl_verify.kernel.definedness import defined
from bl_verify.language.arguments import Reader, read_term
from bl_verify.language.logics import read_tnorms
from bl_verify.language.printer import show
from bl_verify.logic.logics import BASE_LOGICS, BL, GODEL, LUKASIEWICZ, PRODUCT
from bl_verify.logic.semantics import Undefined, evaluate
from bl_verify.logic.terms import CONNECTIVES, ONE, subterms
from bl_verify.prover.decisions import holds
from tests import strategies
from tests.budgets import within

POINTS = st.lists(strategies.points(), min_size=6, max_size=6)


def derived(text, logic, *assume):
    reader = Reader(["axioms/fairness.bl"])
    assumptions, (term,) = reader.under(assume, text)
    return within(60, closed_form, term, assumptions, logic)


def by_sympy(expression, point):
    value = expression.subs([(name, sympy.Rational(x)) for name, x in point.items()])
    return (
        Fraction(value.p, value.q)
        if value.is_Rational
        else {sympy.true: True, sympy.false: False}[value]
    )


@settings(max_examples=100)
@given(strategies.formulas("wild") | strategies.conditions("wild"), strategies.tnorms(), POINTS)
def test_the_connectives_written_out_agree_with_the_exact_semantics(term, tnorm, points):
    written = in_arithmetic(term, tnorm)
    assert not any(part.op in CONNECTIVES for part in subterms(written))
    for point in points:
        if not isinstance(exact := evaluate(term, tnorm, point), Undefined):
            assert evaluate(written, GODEL, point) == exact


@settings(max_examples=40)
@given(
    strategies.formulas("unit")
    | strategies.formulas("wild", max_leaves=4)
    | strategies.conditions(max_leaves=3),
    st.sampled_from(BASE_LOGICS),
    POINTS,
)
def test_closed_forms_and_sympy_agree_with_the_exact_semantics(term, tnorm, points):
    # With its own definedness assumed, even a wild term has a closed form, unless it has no value.
    form = within(60, closed_form, term, (defined(term),), tnorm)
    assert not any(part.op in CONNECTIVES for part in subterms(form))
    text, expression = read_term(show(form)), to_sympy(form)
    for point in points:
        if not isinstance(exact := evaluate(term, tnorm, point), Undefined):
            assert evaluate(text, GODEL, point) == exact
            assert by_sympy(expression, point) == exact


@pytest.mark.parametrize(
    ("text", "logic", "expected"),
    [
        ("~((a -> b) & (b -> a))", LUKASIEWICZ, "abs(a - b)"),
        ("~((a -> b) /\\ (b -> a))", PRODUCT, "if a = b then 0 else 1 - min(a, b) / max(a, b)"),
        ("X & (X -> Y)", PRODUCT, "min(X, Y)"),
        ("(X -> Y) -> Y", LUKASIEWICZ, "max(X, Y)"),
        ("(X -> Y) \\/ (Y -> X)", PRODUCT, "1"),
        ("!(S & E)", LUKASIEWICZ, "min(1, 2 - S - E)"),
        ("S & E & (E -> S)", PRODUCT, "S * min(S, E)"),
        ("S -> S & E & F", PRODUCT, "if S = 0 then 1 else E * F"),
        ("S & E & !~(Tol -> E)", PRODUCT, "if E < Tol then 0 else S * E"),
        ("X^3", LUKASIEWICZ, "max(0, 3 * X - 2)"),
        ("0.9^9000", PRODUCT, "0.9**9000"),
        ("X^10000", PRODUCT, "X**10000"),
        ("(X + Y) / 2 & Z", PRODUCT, "Z * (X + Y) / 2"),
        ("-X / (Y - 2)", GODEL, "X / (2 - Y)"),
        ("Rawl(B, 3)", GODEL, "1 - max(B[1], B[2], B[3])"),
        ("Unbias(B, 3)", PRODUCT, "(1 - B[1]) * (1 - B[2]) * (1 - B[3])"),
        ("Unbias(B, 3)", LUKASIEWICZ, "max(0, 1 - B[1] - B[2] - B[3])"),
        ("Fair(B, 3)", GODEL, "if B[1] = 0 and B[2] = 0 and B[3] = 0 then 1 else 0"),
        ("if X > 0 then (X & Y) / X else 0", PRODUCT, "if X = 0 then 0 else Y"),
        ("S & E = 0", PRODUCT, "S = 0 or E = 0"),
        ("S & E = 0", LUKASIEWICZ, "S + E <= 1"),
        ("~(a <-> b) <= 0.2", LUKASIEWICZ, "abs(a - b) <= 0.2"),
        ("X * X * Y > Y / 2", GODEL, "Y > 0 and X**2 > 1/2"),
        ("X & Y <= X", GODEL, "True"),
        ("X & Y > X", GODEL, "False"),
        ("~X /\\ ~Y", BL, "1 - max(X, Y)"),
    ],
)
def test_a_form_reads_as_a_person_would_write_it(text, logic, expected):
    assert show(derived(text, logic)) == expected


@pytest.mark.parametrize(
    ("text", "assume", "expected"),
    [
        ("S -> E", ["S > 0"], "min(1, E / S)"),
        ("S -> E", ["E < S"], "E / S"),
        ("F_gen(S, E)", ["S & E > 0"], "1"),
        ("X -> Y", ["X = 0.37", "Y = 0.11"], "11/37"),
        ("X + Y & Z", ["X + Y <= 1"], "Z * (X + Y)"),
    ],
)
def test_assumptions_shorten_the_form(text, assume, expected):
    assert show(derived(text, PRODUCT, *assume)) == expected


@pytest.mark.parametrize(
    "logic", ["Lukasiewicz[0,1/2] + Product[1/2,1]", "Product rescaled(1/4:1/2)"]
)
def test_other_tnorms_have_closed_forms(logic):
    [tnorm] = read_tnorms(logic)
    form = derived("F_gen(S, E)", tnorm)
    assert holds(proof.equal(read_term("F_gen(S, E)"), form), (), tnorm)


@pytest.mark.parametrize("share", [3.0, 0.0], ids=["in one query", "step by step"])
def test_a_wrong_form_is_never_returned(monkeypatch, share):
    monkeypatch.setattr(proof, "_SHARE_FOR_ONE_QUERY", share)
    assert show(derived("e_inf(S, E)", PRODUCT)) == "if S = 0 then 0 else E"
    # The paper's own slip, which is wrong only at S = 0.
    monkeypatch.setattr(connectives, "_e_inf", lambda s, e, tnorm: e)
    with pytest.raises(NoClosedForm, match="could be proved"):
        derived("e_inf(S, E)", PRODUCT)


@pytest.mark.parametrize("share", [3.0, 0.0], ids=["in one query", "step by step"])
def test_an_ill_defined_term_has_no_form(monkeypatch, share):
    monkeypatch.setattr(proof, "_SHARE_FOR_ONE_QUERY", share)
    for text in ("X / X", "X + Y & 0"):
        with pytest.raises(NoClosedForm):
            derived(text, PRODUCT)


def test_a_wrong_proposal_is_refuted_and_dropped(monkeypatch):
    monkeypatch.setattr(derivation.Fitting, "best", lambda self: ONE)
    assert show(derived("X & Y", GODEL)) == "min(X, Y)"


def test_a_comparison_that_misled_is_not_needed_to_deny_its_opposite():
    form = derived("(X <-> Y & Y implies 1/2 <= X) or (~X <= Y implies Y)", PRODUCT)
    assert show(form) == "X >= 1/2 or X != Y**2 or X + Y < 1"


def test_a_form_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "CLOSED_FORM_SYMBOLS", 50)
    with pytest.raises(NoClosedForm, match="past the limit of 50 symbols"):
        derived("conj(B[i] for i in 1..30)", PRODUCT)


def test_a_passed_deadline_stops_the_work():
    with pytest.raises(NoClosedForm, match="the time ran out"):
        within(0, closed_form, read_term("X -> Y"), (), PRODUCT)


def test_sympy_itself_is_stopped_at_the_deadline():
    x, y = sympy.symbols("x y")
    with pytest.raises(budget.Exhausted):
        within(0.05, budget.watched, lambda: sympy.factor(x**4000 * y - y**3001 + x + 1))
