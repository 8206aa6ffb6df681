import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lark import Lark

from bl_verify import InputError
from bl_verify.base import limits
from bl_verify.language import parser
from bl_verify.language.arguments import read_term
from bl_verify.language.logics import read_logics
from bl_verify.language.printer import show
from bl_verify.logic.terms import var, variables
from tests import strategies


def test_the_grammar_has_no_conflict():
    text = parser.GRAMMAR.read_text(encoding="utf-8")
    assert Lark(text, parser="lalr", lexer="basic", start=parser.STARTS, strict=True).rules


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("!X^2", "!(X^2)"),
        ("-x**2 * y", "(-(x**2)) * y"),
        ("~X * Y + Z & W", "(((~X) * Y) + Z) & W"),
        ("a - b - c / d / e", "(a - b) - ((c / d) / e)"),
        (r"a \/ b /\ c & d", r"a \/ (b /\ (c & d))"),
        (r"a \/ b -> c -> d <-> e", r"((a \/ b) -> (c -> d)) <-> e"),
        ("a <-> b = c -> d", "(a <-> b) = (c -> d)"),
        ("a < b <= c", "a < b and b <= c"),
        ("not a = b and c or d", "((not (a = b)) and c) or d"),
        ("a or b implies c implies d iff e", "((a or b) implies (c implies d)) iff e"),
        ("if a then b else c + d", "if a then b else (c + d)"),
        ("x = if a then b else c", "x = (if a then b else c)"),
        ("¬a ⋆ ∼b ⊗ c ∧ ⊤ ∨ ⊥ → a ⇒ b ↔ c", r"!a & ~b & c /\ True \/ False -> a -> b <-> c"),
        ("a ≠ b ≤ c ≥ d == e", "a != b <= c >= d = e"),
        ("0.10 + .5 + 1e-2", "1/10 + 1/2 + 1/100"),
        ("m′ & m''", "m' & m''"),
        ("X # a comment\n & Y", "X & Y"),
        ("F_gen(S, E)", "E -> e_inf(S, E)"),
        ("conj(~B[i] for i in 1..3)", "~B[1] & ~B[2] & ~B[3]"),
        ("sum(i * B[i + 1] for i in 0..2 - 1)", "0 * B[1] + 1 * B[2]"),
        ("min(max(B[j] for j in i..2) for i in 1..2)", "min(max(B[1], B[2]), B[2])"),
        ("conj(B[i] for i in 1..0) + sum(B[i] for i in 1..0)", "1 + 0"),
    ],
)
def test_meaning(text, meaning):
    assert read_term(text) is read_term(meaning)


NAMES = "bias factor S E I m' index order notice iffy android claim proof by min sum δ B₁ lambda"


@pytest.mark.parametrize("name", NAMES.split())
def test_names_that_people_use(name):
    assert read_term(name) is var(name)
    assert variables(read_term(f"x or {name} & y")) == ["x", name, "y"]


@settings(max_examples=150)
@given(strategies.conditions("wild") | strategies.formulas("wild", max_leaves=10))
def test_what_is_printed_parses_back(term):
    assert read_term(show(term)) in (term, *term.args[:1] * (term.op.name == "HOLDS"))


@pytest.mark.parametrize(
    ("text", "column", "cause", "hint"),
    [
        ("", 1, "nothing here", "expected a name"),
        ("X &", 4, "ends too soon", "expected a name"),
        ("(X & Y", 7, "ends too soon", "`)`"),
        ("X & Y)", 6, "cannot stand here", "no bracket is open"),
        ("2 X", 3, "cannot stand here", "operator"),
        ("X => Y", 4, "cannot stand here", "`->`"),
        ("X <- Y", 3, "no `<-`", "`Y -> X`"),
        ("X <-> Y <-> Z", 9, "cannot stand here", "does not chain"),
        ("X & if Y then 1 else 0", 5, "cannot stand here", "brackets"),
        ("X²", 2, "no part of the language", "X^2"),
        ("٣ & X", 1, "no part of the language", "remove"),
        ("X -> true", 6, "not declared", "`True`"),
        ("einf(S, E)", 1, "no function", "`e_inf`"),
        ("abs(X, Y)", 1, "takes 1", "abs(x)"),
        ("conj(X, Y)", 1, "needs a range", "for i in"),
        ("(X > 0) & Y", 1, "is a condition", "`and`"),
        ("X^Y", 3, "whole number", "for n in"),
        ("X^0.5", 3, "whole number", "for n in"),
        ("X^999999999", 3, "over the limit", "smaller"),
        ("1e999999999", 1, "over the limit", "fewer digits"),
        ("min(B[i] for i in 2..1)", 1, "empty range", "start"),
        ("conj(B[i] for i in 1..n)", 23, "whole number", "for n in"),
        ("__import__('os')", 12, "no part of the language", "prime"),
    ],
)
def test_bad_expressions(text, column, cause, hint):
    with pytest.raises(InputError) as caught:
        read_term(text)
    assert caught.value.place.column == column
    assert cause in caught.value.cause
    assert hint in caught.value.hint


def test_long_and_deep_expressions_within_the_limits():
    assert read_term("(" * limits.NESTING + "X" + ")" * limits.NESTING) is var("X")
    long = read_term(" -> ".join(["X"] * 5_000))
    assert read_term(show(long)) is long


@pytest.mark.parametrize(
    ("text", "spelling"),
    [
        ("GÖDEL", "Godel"),
        ("goedel", "Godel"),
        ("Łukasiewicz", "Lukasiewicz"),
        ("bl", "BL"),
        ("product[0,1]", "Product"),
        ("Product[0.5,1]+lukasiewicz[0, 1/2]", "Lukasiewicz[0,1/2] + Product[1/2,1]"),
        ("Godel[0,1/2] + Product[1/2,1]", "Product[1/2,1]"),
    ],
)
def test_logics(text, spelling):
    assert [str(logic) for logic in read_logics(text)] == [spelling]


@given(strategies.tnorms())
def test_every_tnorm_has_a_spelling(tnorm):
    assert read_logics(str(tnorm)) == (tnorm,)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Lukasiewitz", "no logic"),
        ("Product[0,2]", "two ends"),
        ("Product[1/2,1/2]", "two ends"),
        ("Product[0,1/0]", "division by zero"),
        ("Product[0,2/3] + Lukasiewicz[1/2,1]", "overlaps"),
        ("Product + Godel", "overlaps"),
        ("BL[0,1]", "not one t-norm"),
        ("Product rescaled(1/2:1/2, 1/4:3/4)", "must rise"),
    ],
)
def test_bad_logics(text, cause):
    with pytest.raises(InputError, match=cause):
        read_logics(text)


@settings(max_examples=150)
@given(
    st.text(strategies.CHARACTERS, max_size=12) | st.text("XY01.'()[],!~^*/\\&<->=+e ", max_size=14)
)
def test_any_text_gives_a_term_or_a_placed_error(text):
    try:
        assert show(read_term(text))
    except InputError as error:
        assert error.place.column >= 1
        assert error.hint
        assert str(error).replace("\n", "").isprintable()
