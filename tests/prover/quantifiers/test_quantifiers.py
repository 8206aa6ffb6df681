from fractions import Fraction

import pytest

import bl_verify
from bl_verify import InputError
from bl_verify.language.arguments import read_term
from bl_verify.logic.terms import Op, subterms


def prove(claim, logic, assume=()):
    return bl_verify.prove(claim, logic=logic, assume=assume, timeout=120)[0]


@pytest.mark.parametrize(
    ("claim", "assume", "logic", "replayed"),
    [
        ("forall Y: X & Y = Y", (), "BL", "exactly"),
        ("exists F: S & F = X", (), "Product", "by z3"),
        ("sup(X & Y for Y if Y < 1/2) <= X / 2", (), "Godel", "exactly"),
        ("exists Y: Y * Y = X and Y > 1", "X * X = 1/2", "Godel", "by z3"),
        ("M(S) <= S", "forall X: M(X) >= X", "Godel", "by z3"),
        ("M(M(S, S), E) = M(S, E)", (), "Product", "exactly"),
    ],
)
def test_eval_replays_the_counterexample(claim, assume, logic, replayed):
    result = prove(claim, logic, assume)
    example = result.to_dict()["counterexample"]
    whole = f"({assume}) implies ({claim})" if assume else claim
    assert result.verdict == "refuted" and f"replayed {replayed}" in result.method
    assert bl_verify.eval(whole, example["values"], logic=example["tnorm"])[0].value is False


def test_only_free_variables_are_listed():
    result = prove("forall Y: X & Y = Y", "Godel")
    assert list(result.counterexample.values) == ["X"] and "where Y = " in result.reason


@pytest.mark.parametrize("logic", ["Lukasiewicz", "BL"])
def test_the_witness_can_be_pasted_back(logic):
    body = "F <= F_gen(S, E) and S & E & F = S & Imb"
    witness = prove(f"exists F: {body}", logic, "Imb <= E").witness
    assert witness.startswith("F = ")
    assert prove(body, logic, ["Imb <= E", f"F = ({witness[4:]})"])


def test_what_has_no_term_for_a_witness_is_unknown_in_bl():
    least_root = "exists Y: Y & Y >= X and forall Z: Z & Z >= X implies Y <= Z"
    result = bl_verify.prove(least_root, logic="BL", timeout=0.5)[0]
    assert result.verdict == "unknown" and "witnesses" in result.reason


def test_a_function_has_one_number_of_arguments():
    with pytest.raises(InputError, match=r"`M` has 2 argument\(s\) here, but 1 before") as error:
        bl_verify.prove("M(X) = M(X, Y)")
    assert error.value.place.column == 8


@pytest.mark.parametrize(
    ("claim", "fault"),
    [
        ("exists Y: X / Y = 1", "divides by zero, where Y = 0"),
        ("inf(X + Y for Y) >= 0", "outside [0,1]"),
        ("sqrt(X - 1/2) >= 0", "is the root of -1/2"),
        ("M(2 * X) >= 0", "outside [0,1]"),
    ],
)
def test_a_fault_at_any_value_is_ill_defined(claim, fault):
    result = prove(claim, "Godel")
    assert result.verdict == "ill-defined" and fault in result.reason


def test_a_guard_covers_a_bound_variable():
    assert prove("forall Y: Y > X implies X / Y < 1", "Godel")
    assert prove("inf(X / Y for Y if Y > X) = (if X = 1 then 1 else X)", "Godel")


def test_assumptions_that_no_function_meets_are_vacuous():
    assert prove("M(S) = 0", "Godel", "forall X: M(X) > X").verdict == "vacuous"


def test_eval_finds_an_extreme():
    found = bl_verify.eval("sup(X & Y for Y if Y < 1/2)", X="3/4")
    assert [each.value for each in found] == [Fraction(1, 2), Fraction(3, 8), Fraction(1, 4)]


def test_eval_needs_a_functions_values():
    assert bl_verify.eval("M(X)", {"X": 0.5, "M(0.5)": "1/3"})[0].value == Fraction(1, 3)
    with pytest.raises(InputError, match=r"`M\(1/2\)` has no value"):
        bl_verify.eval("M(X)", {"X": 0.5, "M(0)": 1})
    with pytest.raises(InputError, match=r"`M\(_\)` has no value"):
        bl_verify.eval("forall X: M(X)", {"M(0)": 1})


@pytest.mark.parametrize(
    ("term", "reason"), [("inf(X \\/ Y for Y)", "ranges over all"), ("M(X)", "any function")]
)
def test_arithmetic_refuses_them(term, reason):
    with pytest.raises(InputError, match=reason):
        bl_verify.derive(term)
    with pytest.raises(InputError, match=reason):
        bl_verify.vectorize(term, logic="Godel")


def test_a_root_has_a_closed_form():
    (result,) = bl_verify.derive("sqrt(X & Y) & !!1", logic="Product")
    assert (result.closed_form, result.latex) == ("sqrt(X * Y)", r"\sqrt{X \cdot Y}")


def test_standard_form_takes_quantifiers_and_sizes():
    (result,) = bl_verify.standard_form(factor="sup(F for F if F <= F_gen(S, E))", logic="Godel")
    assert result.verdict == "standard"
    worst = {"discrimination": "max(D[i] for i in 1..n)", "sizes": "n in 1..", "logic": "Product"}
    mean, total = (
        bl_verify.standard_form(bias=f"S * {each}", **worst)[0]
        for each in ("min(D[i] for i in 1..n)", "disj(D[i] for i in 1..n)")
    )
    assert (mean.verdict, mean.sizes) == ("convertible", "n in 1..")
    assert (total.verdict, total.n) == ("not-standard", 2)


@pytest.mark.parametrize("logic", ["Product", "BL"])
def test_a_repair_is_in_standard_form_and_differs_only_where_it_says(logic):
    (result,) = bl_verify.standard_form(bias="E & E", logic=logic)
    assert result.verdict == "not-standard"
    assert bl_verify.standard_form(bias=result.repair, logic=logic)
    assert prove(f"({result.repair}) != (E & E) iff {result.differs}", logic)


@pytest.mark.parametrize("logic", ["BL", "MTL"])
@pytest.mark.parametrize("growing", ["abs(n) / 1000", "abs(sum(2000 * B[i] for i in 1..n)) / 1000"])
def test_what_holds_at_small_sizes_is_not_proved_for_all(growing, logic):
    claim = f"exists Z: Z < {growing} and Z > {growing} - 1/10 and Z & X <= X"
    (result,) = bl_verify.prove(
        claim, assume=[f"{growing} > 0"], sizes="n in 1..", logic=logic, timeout=120
    )
    assert result.verdict == "refuted"


@pytest.mark.parametrize("sizes", ["n in 1..3", "n in 1.."])
@pytest.mark.parametrize(
    "claim",
    [
        "exists i in 1..n: 1 / (i - 2) < 0",
        "not (forall i in 1..n: 1 / (i - 2) > 0)",
        "(forall i in 1..3: 1 / (i - 2) > 0) implies n < 0",
    ],
)
def test_no_member_of_a_fold_guards_another(claim, sizes):
    (result,) = bl_verify.prove(claim, sizes=sizes, logic="BL", timeout=120)
    assert result.verdict == "ill-defined"


def test_deeply_nested_quantifiers_are_bound_in_one_pass():
    names = [f"X{k}" for k in range(2000)]
    term = read_term(" ".join(f"forall {x}:" for x in names) + " X0 <= " + " & ".join(names))
    assert sorted(t.value for t in subterms(term) if t.op is Op.BOUND) == [*range(2000)]
