"""Plans that the kernel must reject, and faults in searches that must cost only an `unknown`."""

import pytest

import bl_verify
from bl_verify.kernel.hilbert import unfold
from bl_verify.kernel.laws import folds
from bl_verify.kernel.laws.connectives import with_biresidua_as_products
from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.laws.truth_values import clamped
from bl_verify.kernel.plans import leaves, require_free_names, taken
from bl_verify.kernel.rejection import Rejected
from bl_verify.kernel.sequents import LEAF, RULES, Fact, Sequent, Step
from bl_verify.language.arguments import Reader
from bl_verify.logic.logics import BL, MTL
from bl_verify.logic.terms import NEVER, Op, Term, substitute, var
from bl_verify.logic.variables import REALS, WHOLES
from bl_verify.prover.every_n import induction, instances
from bl_verify.prover.quantifiers import instances as of_quantifiers
from bl_verify.prover.quantifiers import limits
from tests.folders import ROOT
from tests.strategies import SIZE

NAMES = {name: var(f"${name}", WHOLES) for name in "kw"} | {"n": SIZE}
NAMES["t"] = var("#length.0", WHOLES)
SUM, MOST = "sum(B[i] for i in 1..n)", "max(B[i] for i in 1..n)"


def term(text):
    found = Reader().term(text, local=NAMES)
    return NormalForms().canonical(substitute(found, {var("V"): var("$v")}))


def plan_of(*lines):
    return [Step(rule, tuple(map(term, args))) for rule, *args in lines]


@pytest.mark.parametrize(
    ("premise", "goal", "step", "fault"),
    [
        ("X > 0", "X > Y", ("given", "X > 1"), "no premise"),
        ("X > 0 or Y > 0", "X > Y", ("given", "X > 0"), "no premise"),
        ("X > 0", "X > Y or Y > X", ("both",), "wrong arguments"),
        ("X > 0", "n >= 2", ("evident",), "not evident"),
        ("X > 0", "n - 1 != 0", ("evident",), "not evident"),
        ("B[k] > 0", "forall i in 1..n: B[i] > 0", ("for_any", "k"), "not new"),
        ("X > 0", "forall i in 1..n: B[i] > 0", ("for_any", "n"), "not new"),
        ("X > 0", "exists i in 1..n: B[i] > 0", ("for_any", "k"), "no `forall`"),
        ("X > 0", "forall Z: Z > 0", ("for_any", "k"), "not new"),
        ("B[k] > 0", "X > 0", ("induction", "B[k] > 0", "k", "1", "n"), "not new"),
        ("X > 0", "X > 0", ("induction", "B[k] > 0", "k", "k", "n"), "not new"),
        ("X > 0", "X > 0", ("induction", "B[k] > 0", "k", "1", "n + 1/2"), "whole"),
        ("X > 0", "X > 0", ("specialise", "forall i in 1..n: B[i] > 0", "1"), "no premise"),
        (
            *["exists i in 1..n: B[i] > 0"] * 2,
            ("specialise", "exists i in 1..n: B[i] > 0", "1"),
            "no `f",
        ),
        ("X > 0", f"{SUM} > 0", ("peel", "1", "n"), "no premise"),
        ("B[w] = 0", "X > 0", ("is_reached", MOST, "w"), "not new"),
        ("X > 0", "X > 0", ("is_reached", "max(B[i] for i in 1..w)", "w"), "not new"),
        ("X > 0", "X > 0", ("is_reached", SUM, "w"), "another kind"),
        ("X > 0", "X > 0", ("bounds_its_member", "sum(B[i] - X for i in 1..n)", "1"), "or lower"),
        ("X > 0", "X > 0", ("bounds_its_member", MOST, "1/2"), "whole"),
        ("X > 0", "X > 0", ("bounds_its_member", MOST, "1", "2"), "another number"),
        (
            "X > 0",
            "X > 0",
            ("passes_its_unit", "prod(B[i] - X for i in 1..n)", "1", "w"),
            "its fact",
        ),
        ("X > 0", "X > 0", ("rises_with_its_body", SUM, "sum(B[i] for i in 2..n)", "w"), "ranges"),
        ("X > 0", "X > 0", ("rises_with_its_body", SUM, "conj(B[i] for i in 1..n)", "w"), "kind"),
        ("X > 0", "X > 0", ("of_its_length", "sum(B[t] for i in 1..n)"), "the kernel's"),
        ("X > 0", "X > 0", ("bounds_its_body", "forall Z: Z <= 1", "X + Y"), r"\[0,1\]"),
        ("X > 0", "X > 0", ("is_tight", "inf(Z for Z)", "2", "V"), r"\[0,1\]"),
        ("X > 0", "X > 0", ("instance", "forall Z: Z <= 1", "abs(n) / 1000"), r"\[0,1\]"),
        ("X > 0", "X > 0", ("instance", "exists Z: Z > X", "0"), "another kind"),
        ("V = 0", "X > 0", ("witness", "exists Z: Z > X", "V"), "not new"),
        ("X > 0", "X > 0", ("witness", "exists Z: Z > V", "V"), "not new"),
        ("X > 0", "X > 0", ("has_a_neighbour", "V", "abs(n) / 1000", "0", "V < X"), r"\[0,1\]"),
        ("X > 0", "X > 0", ("has_a_neighbour", "V", "V", "0", "V < X"), "not new"),
        ("V = 0", "X > 0", ("has_a_root", "V", "V", "X"), "not new"),
        ("forall Z: M(Z) > 0", "X > 0", ("name_calls",), "bound variable"),
        ("X < Y", "Z <= X", ("one_component",), "survive"),
        ("X <= 1/2", "Z <= X", ("one_component",), "survive"),
        ("X <= Y", "Z <= X", ("spell_out",), "no formulas"),
        ("X <= Y", "Z <= X", ("sorry",), "no such rule"),
    ],
)
def test_a_faulty_step_is_rejected(premise, goal, step, fault):
    sequent = Sequent(BL, NormalForms((1,)), (term(premise),), term(goal))
    with pytest.raises(Rejected, match=fault):
        list(leaves(sequent, (*plan_of(step), LEAF)))


@pytest.mark.parametrize("rule", ["in_bl", "one_component"])
def test_mtl_is_not_bl(rule):
    with pytest.raises(Rejected):
        list(leaves(Sequent.denying(term("X & Y > Y"), MTL), (Step(rule), LEAF)))


@pytest.mark.parametrize(("count", "fault"), [(1, "leaves a case open"), (3, "after its end")])
def test_a_plan_must_close_each_case_once(count, fault):
    sequent = Sequent(BL, NormalForms(), (), term("X <= 1 and Y <= 1"))
    assert len(list(leaves(sequent, (Step("both"), LEAF, LEAF)))) == 2
    with pytest.raises(Rejected, match=fault):
        list(leaves(sequent, (Step("both"), *[LEAF] * count)))


def test_an_argument_has_no_variable_of_the_kernels():
    sequent, fold = Sequent.denying(term("X > 0"), BL), term(MOST)
    (bound,) = fold.args[-1].args
    for index in (bound, Term(Op.VAR, (fold,), NAMES["k"].value)):
        with pytest.raises(Rejected, match="the kernel's"):
            taken(sequent, Step("bounds_its_member", (fold, index)))
    require_free_names(term("k + X"))
    with pytest.raises(Rejected, match="the kernel's"):
        require_free_names(term("t + X"))


def test_only_opposite_residua_become_a_conjunction():
    opposite, other = term("min(X -> Y, Y -> X)"), term("min(X -> Y, Y -> Z) + 1")
    assert with_biresidua_as_products(opposite) is term("(X -> Y) & (Y -> X)")
    assert with_biresidua_as_products(other) is other


def test_only_a_minimum_of_truth_values_is_a_meet():
    assert unfold(term("min(X, Y)")) is term("X /\\ Y")
    assert unfold(term("min(X + Y, 1/2)")) is term("min(X + Y, 1/2)")


def test_a_real_element_is_no_truth_value_and_no_other_familys():
    unit = term("B[k]")
    real = Term(Op.ELEMENT, unit.args, unit.value._replace(range=REALS))
    assert (clamped(unit), clamped(real) is real) == (unit, False)
    (left,) = taken(Sequent.denying(Term(Op.LT, (unit, real)), BL), Step("abstract"))
    assert left.failure.op is Op.LT


def lying(context, fold):
    return Fact(folds.of_its_length(context, fold).step, NEVER)


class WithLies:
    def __getattr__(self, name):
        return lying if name == "of_its_length" else getattr(folds, name)


def forgetting_a_part(self, root, parts=induction.FoldProver._parts):
    return list(parts(self, root))[:1]


GROWING = "exists Z: Z < abs(n) / 9 and Z > abs(n) / 9 - 1/10 and Z & X <= X"
FAULTS = {
    "a false fact": ((instances, "laws", WithLies()), f"{SUM} <= 9"),
    "a part forgotten": (
        (induction.FoldProver, "_parts", forgetting_a_part),
        f"{SUM} >= 0 and {SUM} <= 9",
    ),
    "no induction done": (
        (induction.FoldProver, "_step", lambda *_: induction.Planned((LEAF,))),
        f"{SUM} <= 9",
    ),
    "any term as a limit": (
        (limits, "unit_valued", lambda root: {*of_quantifiers.subterms(root)}),
        GROWING,
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_in_a_search_proves_nothing_false(name, monkeypatch):
    fault, claim = FAULTS[name]
    monkeypatch.setattr(*fault)
    (result,) = bl_verify.prove(claim, logic="BL", sizes="n in 1..", timeout=120)
    assert result.verdict == "refuted"


def test_the_method_states_each_rule_and_law():
    text = (ROOT / "docs" / "method.md").read_text("utf-8")
    assert [name for name in RULES if f"`{name}`" not in text] == []
