"""Text that can be read in two ways is refused, and text that is near to it is not."""

import pytest

import bl_verify
from bl_verify import InputError
from bl_verify.language.arguments import read_term
from bl_verify.language.modules import Loader

HEAD = "var X, S, k, B[], U[,], M() def Third(a, b, c) = c def Upto(m) = sum(B[i] for i in 1..m)\n"


@pytest.fixture
def load(tmp_path):
    def loaded(text):
        (tmp_path / "main.bl").write_text(HEAD + text, encoding="utf-8")
        return Loader().load(tmp_path / "main.bl")

    return loaded


def refusal(read, text):
    with pytest.raises(InputError) as caught:
        read(text)
    return caught.value


@pytest.mark.parametrize(
    ("text", "decimal"),
    [
        ("max(S, 0,8) >= 1", "0.8"),
        ("min(0,25, S) = 0", "0.25"),
        ("max(S , 1 - 0,8 * X) >= 1", "0.8"),
        ("max(S,\n-0,5) >= 1", "0.5"),
        ("max(S,0,05) >= 1", "0.05"),
        ("M(X, 0,1) <= 1", "0.1"),
        ("e_inf(S,0,8) <= 1", None),
        ("e_inf(S, 0,8) <= 1", "0.8"),
        ("S <= 0,8", "0.8"),
        ("(0,8) * S <= 1", "0.8"),
    ],
)
def test_a_decimal_comma_is_refused(load, text, decimal):
    for error in refusal(read_term, text), refusal(load, f"claim c: show {text}"):
        assert f"`{decimal}`" in error.hint if decimal else "takes 2" in error.cause


@pytest.mark.parametrize(
    "text",
    [
        "max(S,0,1)",
        "max(0,1 - S)",
        "max(S, 0, 8)",
        "max(S, 0.5,1)",
        "max(S, 1,0.5)",
        "max(S, B[1],2)",
        "max(S, (0),8)",
        "max(S, U[1,2])",
        "max(S, min(0,1))",
        "e_inf(0,1)",
        "Third(S, 0,1)",
    ],
)
def test_other_commas_part_operands(load, text):
    tight, spaced = load(f"claim a: show {text} claim b: show {text.replace(',', ', ')}").items
    assert tight.statements[0].goals[0].condition is spaced.statements[0].goals[0].condition


@pytest.mark.parametrize(
    ("text", "spellings"),
    [
        ("forall X, i in 1..2: B[i] <= X", ["`forall X: forall …`", "`forall X in 1..2`"]),
        ("exists y, j in 1..2: y > B[j]", ["`exists y: exists …`", "`exists y in 1..2`"]),
        ("∀ X, g in 1..2: B[g] <= X", ["`∀ X: ∀ …`", "`∀ X in 1..2`"]),
        ("forall X in 0..1: X & X = X", ["`forall X: …`", "`forall i in 0..1`"]),
        ("forall x, y in 0..1: x * y = min(x, y)", ["`forall x: forall …`", "`forall i in 0..1`"]),
        ("exists X in 0.0..1.0: X = 1/2", ["`exists X: …`", "`exists i in 0..1`"]),
        ("max(X & ~X for X in 0..1) = 0", ["`sup(… for X)`", "`i in 0..1`"]),
    ],
)
def test_a_truth_value_is_not_taken_for_an_index(load, text, spellings):
    for error in refusal(read_term, text), refusal(load, f"claim c: show {text}"):
        assert all(spelling in error.hint for spelling in spellings)


@pytest.mark.parametrize(
    "text",
    [
        "forall i, j in 1..2: U[i, j] <= 1",
        "forall i, j in 1..2: B[j] <= i",
        "forall g, h in 1..2: B[g] <= 1 + B[h]",
        "forall a, b in 1..3: a * b <= 9",
        "forall k, i in 1..2: B[k] <= i",
        "forall X, i in 1..2: S^X <= i",
        "forall X, i in 1..2: Upto(X) <= 2 * i",
        "forall X, i in 1..2: B[i] <= 1",
        "forall X in 1..2, i in 1..2: B[i] <= X",
        "forall X: forall i in 1..2: B[i] & X <= X",
        "forall i in 0..1: i & i = i",
        "forall X in 0..1: B[X] <= 1",
        "sum(k for k in 0..1) = 1",
    ],
)
def test_an_index_is_still_one(load, text):
    assert bl_verify.check(load(f"claim c in Godel: show {text}").path)


def test_a_truth_value_is_not_taken_for_a_size(load):
    assert "`n in 0..1`" in refusal(load, "claim c for X in 0..1: show X & X = X").hint
    with pytest.raises(InputError, match="reads as a truth value"):
        bl_verify.prove("X & X = X", sizes="X in 0..1")
    assert bl_verify.prove("sum(B[i] for i in 1..m) <= m", sizes="m in 0..1", logic="Godel")


@pytest.mark.parametrize(
    ("text", "assume"),
    [
        ("U[1] = U[1, 2]", []),
        ("U[1] <= 1", ["U[1, 2] = 0"]),
        ("sum(B for i in 1..2) >= B[1]", []),
        ("M(X) <= M", []),
        ("M[1] <= M(X)", []),
        ("Rawl(U, 2) <= U[1, 2]", []),
    ],
)
@pytest.mark.parametrize("job", [bl_verify.prove, bl_verify.derive])
def test_a_name_has_one_shape(job, text, assume):
    with pytest.raises(InputError, match=r"here, but .* before"):
        job(text, assume=assume, imports="axioms/fairness.bl")


def test_a_bound_name_has_its_own_shape():
    assert bl_verify.prove("B[1] <= sup(B for B)", logic="Godel")


@pytest.mark.parametrize("name", ["sin", "log2", "ln", "Log", "floor", "erf", "avg"])
def test_no_hint_makes_a_known_function_a_variable(load, name):
    errors = [
        refusal(read_term, f"{name}(X) >= 0"),
        refusal(load, f"claim c: show {name}(X) >= 0"),
        refusal(load, f"def At(f(), x) = f(x) claim c: show At({name}, X) >= 0"),
    ]
    assert all("no function" in error.cause and "`var" not in error.hint for error in errors)


def test_a_function_variable_is_still_suggested(load):
    assert "`var G()`" in refusal(load, "claim c: show G(X) >= 0").hint


@pytest.mark.parametrize(
    ("text", "spelling"),
    [
        ("1 – S", "-"),
        ("1 — S", "-"),
        ("“x”", '"'),
        ("sum(B[i] for i in 1…8)", ".."),
        ("X ⩽ Y", "<="),
        ("X ≧ Y", ">="),
        ("√X", "sqrt(x)"),
        ("X ÷ 2", "/"),
        ("X ⋅ Y", "*"),
        ("X ⟹ Y", "->"),
        ("½", "1/2"),
        ("（X）", "("),
        ("X³", "x**3"),
        ("∀ i ∈ 1..2: B[i]", "in"),
    ],
)
def test_a_foreign_sign_gets_its_spelling(text, spelling):
    assert f"`{spelling}`" in refusal(read_term, text).hint
