"""Checking a saved proof: the steps of its plans, and a refutation of each leaf."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from bl_verify.base import limits
from bl_verify.kernel import obligations
from bl_verify.kernel.certificates.theorems import Terms, theorems
from bl_verify.kernel.plans import leaves, require_free_names
from bl_verify.kernel.rejection import Rejected, require
from bl_verify.kernel.sequents import LEAF, Sequent, Step
from bl_verify.logic.items import Claim, Statement
from bl_verify.logic.logics import GODEL, DefinedTNorm, Logic, X, Y
from bl_verify.logic.terms import ARITHMETIC, BOOLEAN, COMPARISONS, Op, Term, subterms
from bl_verify.logic.variables import UNIT_INTERVAL

BY_CASES = "by cases"
_ABSTRACTED = {Op.FOLD, Op.ELEMENT, Op.QUANTIFIED, Op.CALL}
_IN_FORMULAS = {*ARITHMETIC, *BOOLEAN, *COMPARISONS, Op.CONST, Op.IF, Op.HOLDS}


def written_out(statements: list[Statement], logic: Logic) -> list[Sequent]:
    return [Sequent.denying(each.condition, logic) for each in obligations.failures(statements)]


def obligations_of(claim: Claim, logic: Logic, *, folded: object) -> list[Sequent]:
    """For all sizes at once if `folded`, or else for each; or `BY_CASES` of the bounded ones."""
    if folded is not True and folded != BY_CASES:
        require(not claim.sizes or claim.sizes.is_bounded, "some sizes are not all sizes")
        return written_out(list(claim.statements), logic)
    if not isinstance(claim.general, Statement):
        raise Rejected("the claim has no statement for an unknown size")
    if folded == BY_CASES and claim.sizes:
        cases = obligations.by_cases(claim.general, claim.sizes)
        return [each for case in cases for each in obligations.folded(*case, logic)]
    return obligations.folded(claim.general, claim.sizes, logic)


def claims_behind(claim: Claim) -> list[Claim]:
    """That each claim which it uses applies, that each step holds, and then the rest."""
    needs = (obligations.needed_by(claim, at) for at in range(len(claim.uses)))
    steps = (obligations.step_of(claim, at) for at in range(len(claim.statements[0].steps)))
    return [*filter(None, needs), *steps, obligations.after_steps(claim)]


def confirm_claim(claim: Claim, logic: Logic, proofs: Any) -> None:
    """Raise `Rejected` unless it is defined and true, given the claims that it uses."""
    for each, proof in zip(claims_behind(claim), proofs, strict=True):
        confirm(obligations_of(each, logic, folded=proof["folded"]), proof)


def confirm(wanted: list[Sequent], proof: Any) -> None:
    """A leaf that is met again is refuted only once."""
    terms = Terms([each.failure for each in wanted], proof["terms"])
    require_free_names(*(term for term in terms.added if term.range is UNIT_INTERVAL))
    require(sum(map(len, proof["plans"])) <= limits.CERTIFICATE_TERMS, "there are too many steps")
    refutations, done = list(proof["leaves"])[::-1], set[tuple[Term, Logic]]()
    for obligation, steps in zip(wanted, proof["plans"], strict=True):
        plan = tuple(Step(rule, tuple(terms(args))) for rule, *args in steps)
        for leaf in leaves(obligation, plan):
            if (key := (leaf.failure, leaf.logic)) not in done:
                require(refutations, "a leaf has no refutation")
                _confirm_leaf(leaf, refutations.pop())
                done.add(key)
    require(not refutations, "a refutation has no leaf")


def theorem_of(leaf: Sequent, via: list[str]) -> tuple[Term, Logic]:
    """What must be true at every point, once the rules of `laws.logics` have been applied.

    It depends on the leaf's failure and its logic alone, as one refutation serves each such leaf.
    """
    (last,) = leaves(Sequent.denying(leaf.failure, leaf.logic), (*map(Step, via), LEAF))
    return Term(Op.NOT, (last.failure,)), last.logic


def _confirm_leaf(leaf: Sequent, refutation: Any) -> None:
    theorem, logic = theorem_of(leaf, refutation.get("via", []))
    require(
        not any(x.op in _ABSTRACTED for x in subterms(theorem)), "a leaf has a binder or a call"
    )
    proved = theorems([theorem], logic, refutation["terms"], refutation["proofs"])
    require(theorem in proved, "a part of it is not proved")


def formulas_of(tnorm: DefinedTNorm) -> list[Term]:
    """The terms that the rows of its `e_inf` may refer to."""
    return [tnorm.conjunction, tnorm.residuum]


def in_arithmetic(*conditions: Term) -> list[Sequent]:
    return written_out([obligations.stating(each) for each in conditions], GODEL)


def admitted(tnorm: DefinedTNorm, proofs: Any) -> DefinedTNorm:
    """The t-norm, with what the proofs show of it, whatever was believed before."""
    confirm(in_arithmetic(*(x.condition for x in obligations.requisites(tnorm))), proofs["laws"])
    if is_continuous := "continuous" in proofs:
        confirm(in_arithmetic(obligations.is_continuous(tnorm)), proofs["continuous"])
    formula = None
    if "e_inf" in proofs:
        rows, at, proof = proofs["e_inf"]
        (formula,) = Terms(formulas_of(tnorm), rows)([at])
        is_plain = all(x.op in _IN_FORMULAS or x in (X, Y) for x in subterms(formula))
        require(is_plain and not formula.is_condition, "this is no formula for `e_inf`")
        confirm(in_arithmetic(obligations.is_e_inf(tnorm, formula)), proof)
    return replace(tnorm, is_admitted=True, is_continuous=is_continuous, e_inf=formula)
