from fractions import Fraction as F

import pytest

from bl_verify.base.errors import InputError
from bl_verify.claims.typesetting.formulas import latex
from bl_verify.kernel.definedness import defined
from bl_verify.language.arguments import Reader
from bl_verify.language.modules import Loader
from bl_verify.language.printer import show
from bl_verify.logic.logics import GODEL, LUKASIEWICZ
from bl_verify.logic.populations import PEOPLE, Population
from bl_verify.logic.semantics import Undefined, evaluate

TABLE = Population.of(
    {"G": [1, 1, 0, 0], "C": [1, 0, 1, 1], "R": [1, F(1, 2), 0, F(1, 4)]}, weights=[1, 3, 4, 0]
)


def read(text):
    return Reader(event="G, C, A[]", random="R").term(text)


def load(tmp_path, text):
    (path := tmp_path / "a.bl").write_text(text)
    return Loader().load(path)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Pr(C)", F(5, 8)),
        ("Pr(C | G)", F(1, 4)),
        ("Pr(C | not G)", 1),
        ("Pr(G | C, R >= K)", 1),
        ("Pr(C != G | R < 1)", 1),
        ("Pr((C | G))", 1),
        ("mean(R | G)", F(5, 8)),
        ("mean((R - mean(R | G))**2 | G)", F(3, 64)),
        ("mean((if G then R else 1) | C)", 1),
        ("mean(1 / R | G)", F(7, 4)),
        ("Pr(C | R > 0, 1 / R > 1)", 0),
        ("Pr(C) & Pr(G)", F(1, 8)),
        ("mean(1 / R)", None),
        ("Pr(C | 1 / R > 1, R > 0)", None),
        ("Pr(C | R = 1/4)", None),
        ("mean(R - mean(R | not C, not G))", None),
        ("mean((if R > 1 then mean(R | R > 1) else 0))", 0),
    ],
)
def test_value_spelling_and_definedness(text, value):
    term, point = read(text), {PEOPLE: TABLE, "K": F(1, 2)}
    found = evaluate(term, LUKASIEWICZ, point)
    assert isinstance(found, Undefined) if value is None else found == value
    assert evaluate(defined(term), LUKASIEWICZ, point) is (value is not None)
    assert show(term) == text


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("Pr(C, G | R > 0)", "Pr(C and G | R > 0)"),
        ("Pr(C ⊕ G)", "Pr((C | G))"),
        ("Pr(if C | G then C else G | G)", "Pr((if (C | G) then C else G) | G)"),
        ("mean(X | Y for i in 1..1)", "(X ⊕ Y) / 1"),
        ("Pr(C # a | b\n | G) | X", "Pr(C | G) ⊕ X"),
        ("Pr(exists i in 1..1: A[i] | G)", "Pr(A[1] | G)"),
    ],
)
def test_which_bar_conditions(text, same):
    assert read(text) is read(same)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("G <= Pr(G)", "`G` is an event, so it has a value only inside"),
        ("mean(R) - R", "`R` is a random variable, so"),
        ("Pr(C | H)", "`H` is not an event"),
        ("Pr(R)", "`R` is a random variable, and no event"),
        ("mean(Q | G)", "the same for everyone"),
        ("Pr(Q >= 1/2)", "the same for everyone"),
        ("mean(R >= 1/2)", "a formula is needed"),
        ("mean(R, C)", "takes one formula"),
        ("Pr(C | G | C)", "second bar"),
        ("Pr(| G)", "cannot stand here"),
        ("mean(M(R))", "cannot take a person's value"),
        ("Pr(exists X: R < X)", "a quantifier cannot stand inside"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_no_word_is_reserved(tmp_path):
    text = """var event, random, X, Y
    def mean(a, b) = a + b
    def Pr(a) = a
    claim c: show mean(X | Y & X, Pr(event | random)) >= event"""
    (goal,) = load(tmp_path, text).items[0].statements[0].goals
    assert goal.condition is Reader().term("(X ⊕ Y & X) + (event ⊕ random) >= event")


def test_an_assumption_fails_if_nobody_meets_its_condition(tmp_path):
    text = """event G, C
    claim a: assume not (Pr(C | not C, not G) = 1) show True
    claim b: assume Pr(not C, not G) = 0 or Pr(C | not C, not G) = 1 show True"""
    premises = [each.statements[0].assumptions[0] for each in load(tmp_path, text).items]
    assert [evaluate(each, GODEL, {PEOPLE: TABLE}) for each in premises] == [False, True]


@pytest.mark.parametrize(
    ("declared", "use", "cause"),
    [
        ("", "a(K = R)", "`R` is a random variable, so"),
        ("", "a(G = R)", "no condition"),
        ("var G", "a", "`G` is an event in `a`, but is given a plain variable"),
        ("random K", "a", "`K` is a plain variable in `a`"),
    ],
)
def test_using_keeps_the_kinds_apart(tmp_path, declared, use, cause):
    (tmp_path / "b.bl").write_text("event G random R var K claim a: show Pr(G, R > K) <= Pr(G)")
    with pytest.raises(InputError, match=cause):
        load(tmp_path, f'import "b.bl"\n{declared}\nclaim c: using {use} show True')


def test_latex():
    assert latex("Pr(C | A, Y) <= mean(R | A)") == (
        r"\Pr(C \mid A, Y) \le \operatorname{E}(R \mid A)"
    )
