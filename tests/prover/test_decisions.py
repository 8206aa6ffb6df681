import csv
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bl_verify
from bl_verify.base import budget
from bl_verify.language.arguments import read_term
from bl_verify.language.logics import read_tnorms
from bl_verify.logic import algebraic
from bl_verify.logic.items import Goal, Statement
from bl_verify.logic.logics import BASE_LOGICS, BL
from bl_verify.logic.semantics import Undefined, evaluate
from bl_verify.logic.terms import Op, apply
from bl_verify.prover.decisions import decide, holds
from tests import strategies
from tests.budgets import with_work, within
from tests.folders import CASES

LOGICS = ("Godel", "Product", "Lukasiewicz", "BL")
LETTERS = {"proved": "p", "refuted": "r", "vacuous": "v", "ill-defined": "i", "unknown": "?"}
SUM = "Lukasiewicz[0,1/2] + Product[1/2,1]"


def verdicts(claim, assume=(), logic=LOGICS):
    """A letter for each logic. Each counterexample is replayed as a user would."""
    results = bl_verify.prove(claim, assume=assume, logic=logic)
    for result in results:
        if example := result.to_dict().get("counterexample"):
            whole = " implies ".join(f"({part})" for part in [*assume, claim])
            (replayed,) = bl_verify.eval(
                f"True and ({whole})", example["values"], logic=example["tnorm"]
            )
            assert replayed.value is (False if result.verdict == "refuted" else None)
    return "".join(LETTERS[result.verdict] for result in results)


@pytest.mark.parametrize(
    ("expected", "claim"),
    [
        ("pppp", "(X -> Y) -> (Y -> Z) -> X -> Z"),
        ("pppp", r"X & (X -> Y) = X /\ Y"),
        ("prrr", "X -> X & X"),
        ("rrpr", "!!X -> X"),
        ("rprr", r"!X \/ ((X -> X & Y) -> Y)"),
        ("pppr", r"!p \/ !!p \/ (!!q -> q)"),
        ("pppr", "!B -> ~B"),
        ("pprr", "X^40 > 0 or X = 0"),
        ("pppp", "S & D >= S & E implies e_inf(S, E) <= D"),
        ("pppp", "S & e_inf(S, E) = S & E"),
        ("rprr", "F_gen(S, E) = 1 iff S > 0 or E = 0"),
        ("pppp", "X & Y <= (X + Y) / 2"),
        ("pppr", "X & Y >= X + Y - 1"),
        ("rprr", "X & Y = X * Y"),
        ("rrrr", "X & X != 1/2"),
        ("rrrr", "X * X * X != 1/2"),
        ("pppp", "0.1 + 0.2 -> 0.3"),
        ("rrrr", "X + Y"),
        ("rrrr", "2"),
        ("pppp", "(1 - 0.2) * X <= X / (1 + 0.25) and -abs(X - 1) = X - 1 and X**0 = X^0"),
        ("pppp", "(X^2)^3 = X^6"),
        ("pppp", "X / 4 + X / (4/3) = X"),
        ("rrrr", "0.5 * max(X, Y) <= 0.25"),
        ("pppp", "0.5 * min(X, Y) <= X / 2 and max(X, Y) * -0.5 <= -X / 2"),
        # Numbers outside [0,1] are no truth values, so the laws of truth values do not apply.
        ("rrrr", "max(X, 2) = 1"),
        ("rrrr", "min(X, -1) = 0"),
        ("rrrr", "X + 1 <= (Y -> Y)"),
        ("rrrr", "max(X, 2) <= (0 -> Y)"),
        # Clamped to one component, these look valid unless a residuum may fall below it.
        ("prpr", r"Y & X = X & (Y /\ (!!X -> X))"),
        ("pppr", "F_gen(X, X) >= !!X"),
        # Each holds within one component, and needs two strict inequalities to fail.
        ("prrr", "not (X < Y and Y < 1 and X & Y < X)"),
        ("rppr", "not (0 < X and X < Y and Y < 1 and X & Y = X)"),
    ],
)
def test_verdicts(expected, claim):
    assert verdicts(claim) == expected


@pytest.mark.parametrize(
    ("expected", "claim", "assume"),
    [
        ("iiii", "Y / X >= 0", []),
        ("iiii", "X * (Y / X) = Y", ["Y <= X"]),
        ("iiii", "(X + Y) & Z <= Z", []),
        ("iiii", "X & 2 <= 1", []),
        ("iiii", "1 / 0 = 1 / 0", []),
        ("iiii", "conj(X + Y for i in 1..1) >= 0", []),
        ("iiii", "True", ["Y / X > 1", "X > 0"]),
        ("iiii", "1 / X > 0 or X = 0", []),
        ("iiii", "(if X < 1 then 1 / X else 1) >= 0", []),
        ("iiii", "(if X > 0 then 1 else 1 / X) >= 0", []),
        ("pppp", "(if 1 > 0 then X else 1 / 0) = X", []),
        ("ppii", "X / (X & X) >= 1", ["X > 0"]),
        ("pppp", "X = 0 or 1 / X > 0", []),
        ("pppp", "X > 0 and Y <= X implies Y / X -> 1", []),
        ("pppp", "(X + Y) & Z <= Z", ["X + Y <= 1"]),
        ("pppp", "(if X + Y <= 1 then (X + Y) & Z else 0) <= Z", []),
        # A guarded operand must not hide the points at which it is out of range.
        ("rrrr", "(if X + Y <= 1 then (X + Y) & 0 else 1) = 0", []),
        ("rrrr", "X > 0 and (Y / X) * 0 = 0", []),
        ("rrrr", "X >= Y and ((X - Y) -> 1)", []),
        ("rrrr", "(if X >= Y then (X - Y) & Z else 2) <= 1", []),
        ("vvvv", "False", ["X > Y", "Y > X"]),
        ("vvvv", "1 / X > 0", ["X < 0"]),
        ("vvpp", "X < 1", ["X > 0", "!X > 0"]),
        ("pppp", "X > 1 implies False", []),
    ],
)
def test_definedness_and_vacuity(expected, claim, assume):
    assert verdicts(claim, assume) == expected


@pytest.mark.parametrize(
    ("expected", "logic", "claim"),
    [
        ("p", SUM, "X >= 1/2 and Y <= 1/2 implies X & Y = Y"),
        ("p", SUM, "X > 1/2 implies X^9 > 1/2"),
        ("r", SUM, "X^9 > 0 or X = 0"),
        ("r", SUM, "!!X -> X"),
        ("r", SUM, "X & X != 5/8"),
        ("p", SUM, "0 < S < 1/2 < E implies e_inf(S, E) = 1/2"),
        ("p", "Product[1/4,3/4]", "1/2 & 1/2 = 3/8 and (1/2 -> 3/8) = 1/2"),
        ("p", "Lukasiewicz rescaled(2/3:1/2)", "!!X = X and !(2/3) = 2/3"),
        ("r", "Lukasiewicz rescaled(2/3:1/2)", "!X = ~X"),
        ("r", "Product rescaled(1/2:1/4)", "X & Y = X * Y"),
    ],
)
def test_ordinal_sums(expected, logic, claim):
    assert verdicts(claim, logic=logic) == expected


@pytest.mark.parametrize(
    ("claim", "logic", "values", "tnorm"),
    [
        ("X -> X & X", "Product", {"X": "1/2"}, "Product"),
        ("X & X != 1/2", "Product", {"X": "sqrt(1/2)"}, "Product"),
        ("X^50 -> X^51", "Product", {"X": "1/2"}, "Product"),
        ("!!X -> X", "BL", {"X": "1/2"}, "Godel"),
        ("X != 1/3", "Product", {"X": "1/3"}, "Product"),
        ("X & Y != 1/7 or X != 2/7", "BL", {"X": "2/7", "Y": "6/7"}, "Lukasiewicz"),
    ],
)
def test_counterexamples_are_simple(claim, logic, values, tnorm):
    (result,) = bl_verify.prove(claim, logic=logic)
    assert result.counterexample.to_dict() == {"values": values, "tnorm": tnorm}


@pytest.mark.parametrize(
    ("claim", "rescaled"),
    [
        (r"!p \/ !!p \/ (!!q -> q)", False),
        ("not (X & X = 0 and 0 < X and Y = 0.9 and Y & Y = Y)", False),
        ("!B -> ~B", True),
    ],
)
def test_a_tnorm_is_rescaled_only_if_it_must_be(claim, rescaled):
    (result,) = bl_verify.prove(claim, logic="BL")
    assert ("rescaled" in result.counterexample.tnorm) is rescaled


@pytest.mark.parametrize(
    ("claim", "logic"),
    [
        ("(X^10000)^10000 != Y or X = 0 or X = 1", "Product"),
        ("X**3 + X != 1e-3999 * 1e-3999", "Godel"),
        pytest.param("X >= 1" + " / 1e3999" * 1000, "Godel", id="a tiny constant"),
    ],
)
def test_numbers_too_large_to_replay_give_unknown(claim, logic):
    (result,) = bl_verify.prove(claim, logic=logic)
    assert result.verdict == "unknown"
    assert "over the limit" in result.reason


def test_a_tnorm_is_shown_only_if_it_can_be_read_back():
    assert verdicts("!B <= ~B or B != 0.1**5000", logic="BL") in "r?"
    many = " or ".join(f"(B & {k}/211) > 1" for k in range(1, 8))
    assert verdicts(f"!B -> ~B or {many}", logic="BL") == "r"


def test_replaying_irrational_values_keeps_to_the_time(monkeypatch):
    def late(*_):
        budget._meter.deadline = 0
        return real_root(*_)

    real_root = algebraic.real_root
    monkeypatch.setattr(algebraic, "real_root", late)
    (result,) = bl_verify.prove("X & X != 1/2", logic="Product")
    assert (result.verdict, result.reason[:16]) == ("unknown", "the time ran out")


@pytest.mark.parametrize(
    ("text", "expected"), [("X <= 1", True), ("X < 1", False), ("X / X >= 0", False)]
)
def test_holds_needs_definedness_and_truth(text, expected):
    assert within(20, holds, read_term(text), [], BL) is expected


@cache
def near_laws(kind):
    """Random claims are mostly false; these are often true, or nearly."""
    formula = strategies.formulas(kind, max_leaves=3)
    return st.builds(
        lambda x, y, z, low, high: apply(Op.LE, apply(low, x, y), apply(high, z, x)),
        *[formula] * 3,
        st.sampled_from([Op.TNORM, Op.MEET, Op.E_INF, Op.BIRESIDUUM]),
        st.sampled_from([Op.RESIDUUM, Op.JOIN, Op.TNORM]),
    )


@pytest.mark.parametrize("logic", [*BASE_LOGICS, BL, "a sum"], ids=str)
@pytest.mark.parametrize("kind", ["pure", "unit", "wild"])
@settings(max_examples=15)
@given(data=st.data())
def test_the_prover_agrees_with_the_exact_semantics(logic, kind, data):
    logic = data.draw(strategies.ordinal_sums()) if logic == "a sum" else logic
    claim = data.draw(strategies.conditions(kind) | near_laws(kind))
    decision = with_work(1, decide, [Statement((), (Goal(claim),))], logic)
    if example := decision.counterexample:
        value = evaluate(claim, *read_tnorms(example.tnorm), example.values)
        assert value is False if decision.verdict == "refuted" else isinstance(value, Undefined)
        assert logic is BL or example.tnorm == str(logic)
    elif decision.verdict == "proved":
        for _ in range(10):
            tnorm = data.draw(strategies.tnorms()) if logic is BL else logic
            assert evaluate(claim, tnorm, data.draw(strategies.points())) is True
    else:
        assert decision.verdict == "unknown"
        assert kind != "pure" or logic.rescaling


@settings(max_examples=60)
@given(strategies.formulas("unit", max_leaves=5), strategies.tnorms(), strategies.points())
def test_at_a_fixed_point_the_prover_finds_the_exact_value(term, tnorm, point):
    exact = read_term(str(Fraction(evaluate(term, tnorm, point))))
    there = tuple(read_term(f"{name} = {value}") for name, value in point.items())
    for op, logic, expected in (
        (Op.EQ, tnorm, "proved"),
        (Op.NE, tnorm, "refuted"),
        (Op.NE, BL, "refuted"),
    ):
        statement = Statement(there, (Goal(apply(op, term, exact)),))
        assert within(20, decide, [statement], logic).verdict == expected


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def test_the_known_claims():
    cases = rows(CASES / "claims.tsv")
    expected = {row["name"]: "".join(LETTERS[row[logic]] for logic in LOGICS) for row in cases}
    found = {row["name"]: verdicts(row["claim"], [row["assume"] or "True"]) for row in cases}
    assert found == expected != {}


def test_the_known_corpus(shared):
    cases = rows(shared / "cases" / "corpus.tsv")
    found = {row["id"]: verdicts(row["formula"], logic=row["logic"]) for row in cases}
    assert found == {row["id"]: LETTERS[row["expected"]] for row in cases} != {}
