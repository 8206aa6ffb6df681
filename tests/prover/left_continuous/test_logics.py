from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import bl_verify
from bl_verify import InputError
from bl_verify.prover.left_continuous.paths import PathLemma, Paths

GRID = [Fraction(k, 4) for k in range(5)]
LAWFUL = [
    "NilpotentMinimum",
    "Hamacher(0)",
    "SugenoWeber(1)",
    "Chain(1/4&1/2=0, 1/2&1/2=1/4, 1/4&1/4=0)",
]


def value(expression, logic, **values):
    return bl_verify.eval(expression, values, logic=logic)[0].value


@pytest.mark.parametrize(
    ("conjunction", "residuum", "fault"),
    [
        ("x + y", "1", "the conjunction is a truth value"),
        ("x * y / 2", "1", "1 is the unit"),
        ("x * y**2", "1", "it is commutative"),
        ("if x = 1/2 = y then 0 else min(x, y)", "1", "it is monotone"),
        ("(min(x, y) + max(0, x + y - 1)) / 2", "1", "it is associative"),
        ("min(x, y)", "2", "the residuum is a truth value"),
        ("min(x, y)", "min(1, 1 - x + y)", "the residuum is its own"),
        (
            "if max(x, y) = 1 then min(x, y) else 0",
            "if x < 1 then 1 else y",
            "the residuum is its own",
        ),
        ("x * y", "min(1, y / x)", "divides by zero"),
    ],
)
def test_nothing_is_proved_in_what_breaks_a_law(tmp_path, conjunction, residuum, fault):
    (file := tmp_path / "bad.bl").write_text(
        f"""tnorm Bad(x, y): conjunction {conjunction} residuum {residuum}
        var S, E
        claim trivial in Bad: show S = S
        fairness worst in Bad: bias S & E"""
    )
    tnorm, *others = bl_verify.check(file)
    assert tnorm.counterexample and not tnorm.ok and fault in tnorm.reason
    assert [(r.verdict, fault in r.reason) for r in others] == [("unknown", True)] * 2
    with pytest.raises(InputError, match="`Bad` is no logic"):
        bl_verify.eval("X & X", X=1, logic="Bad", imports=file)


@pytest.mark.parametrize("logic", ["Hamacher(-1)", "SugenoWeber(-1)"])
def test_parameters_out_of_range(logic):
    with pytest.raises(InputError, match="is no logic"):
        bl_verify.prove("X = X", logic=logic)


@pytest.mark.parametrize("logic", LAWFUL)
def test_arrays_agree_with_the_exact_semantics(logic):
    formula = "(X & Y^2) + (X -> Y) + !X + (X <-> Y) + e_inf(X, Y) + (X | Y) + sqrt(X * X)"
    points = list(product(GRID, GRID))
    found = bl_verify.vectorize(formula, logic=logic)(*np.array(points, dtype=float).T)
    assert found == pytest.approx([float(value(formula, logic, X=x, Y=y)) for x, y in points])


@pytest.mark.parametrize("logic", [LAWFUL[0], LAWFUL[-1]])
def test_a_t_norm_that_jumps_has_its_residuum_and_its_infimum(logic):
    assert bl_verify.prove(
        "(X & Z <= Y iff Z <= (X -> Y)) and X & Y & Z = X & (Y & Z)", logic=logic
    )
    assert bl_verify.prove("e_inf(S, E) = inf(D for D if S & D >= S & E)", logic=logic)


def test_a_new_logic_has_its_own_discrimination():
    (result,) = bl_verify.derive("~(M <-> N)", assume="M < N", logic="SugenoWeber(1)")
    assert bl_verify.prove(f"{result.closed_form} = 2 * (N - M) / (1 + N)", logic="Godel")


def test_a_chain_is_replayed_by_eval():
    claim = "X & (X -> Y) = X /\\ Y or !!X = X"
    example = bl_verify.prove(claim, logic="MTL")[0].to_dict()["counterexample"]
    assert example["tnorm"].startswith("Chain(")
    assert value(claim, example["tnorm"], **example["values"]) is False


def test_a_table_must_be_lawful():
    with pytest.raises(InputError, match="this table is no t-norm"):
        bl_verify.eval("X", X=1, logic="Chain(1/2&1/2=0, 1/4&1/4=1/4)")


@pytest.mark.parametrize("logic", ["MTL", "NilpotentMinimum"])
def test_a_claim_of_bl_is_not_used_without_continuity(tmp_path, logic):
    (file := tmp_path / "uses.bl").write_text(
        f"""var X, Y
        claim divisible in BL: show X & (X -> Y) = X /\\ Y
        claim again in {logic}: using divisible show X & (X -> Y) = X /\\ Y"""
    )
    assert [result.verdict for result in bl_verify.check(file)] == ["proved", "refuted"]


@pytest.mark.parametrize("logic", ["MTL", "NilpotentMinimum"])
def test_standard_form_does_not_assume_continuity(logic):
    (result,) = bl_verify.standard_form(bias="min(S & E, 1/4)", logic=logic)
    assert result.verdict == "not-standard" and "jumps" in result.reason
    (repaired,) = bl_verify.standard_form(bias=result.repair, logic=logic)
    assert repaired.verdict == "standard"


def test_powers_in_mtl():
    assert bl_verify.prove("(X \\/ Y)^50 = X^50 \\/ Y^50", logic="MTL")


def test_a_search_for_paths_cannot_make_up_where_one_starts(monkeypatch):
    def lemmas(self, floors, length):
        one = next(floor for floor in floors if not floor.monomial)
        yield PathLemma(one._replace(is_strict=True), (), one.name, ())

    monkeypatch.setattr(Paths, "lemmas", lemmas)
    (result,) = bl_verify.prove("X & (X -> Y) = X /\\ Y", logic="MTL")
    assert result.verdict != "proved"
