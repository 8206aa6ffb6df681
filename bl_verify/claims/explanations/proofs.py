"""The plans behind a proved claim, as trees with only the premises and laws that they need."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from bl_verify.base import budget
from bl_verify.kernel.laws import signs, structure
from bl_verify.kernel.laws.rewriting import rewrite
from bl_verify.kernel.obligations import folded
from bl_verify.kernel.plans import leaves, taken
from bl_verify.kernel.sequents import LAWS, Plan, Sequent, Step
from bl_verify.logic.items import Claim, Statement
from bl_verify.logic.logics import Logic
from bl_verify.logic.terms import (
    LOGIC_DEPENDENT,
    Op,
    Term,
    conjuncts,
    has_transcendentals,
    subterms,
)
from bl_verify.prover.answers import Impossible, Planned, joined
from bl_verify.prover.certificates.pruning import is_a_leaf, laws_in, pruned, steps_for
from bl_verify.prover.confirmation import confirm
from bl_verify.prover.every_n.verdicts import FoldProof
from bl_verify.prover.kept_plans import kept_plans
from bl_verify.prover.search import question
from bl_verify.prover.sums.search import SumSearch

_FOR_A_PROGRAMME, _LEVELS, _MOST_CASES, _MOST_TERMS = budget.SECOND / 2, 5, 4, 120
_ON_PREMISES = structure.specialise.step().rule, structure.peel.step().rule
_INSTANCE = "instance"
_NO_ARITHMETIC = {*LOGIC_DEPENDENT, Op.QUANTIFIED, Op.CALL, Op.PROBABILITY, Op.MEAN}


class ProofTree:
    """The first `step` of a plan for the sequent, and a tree for each sequent that it leaves.

    A leaf has no `parts`. Its step names its premises, and its `rest` has its laws and instances.
    """

    def __init__(self, sequent: Sequent, steps: Iterator[Step]) -> None:
        self.sequent, self.step = sequent, next(steps)
        self.rest: Plan = ()
        self.parts: list[ProofTree] = []
        later = taken(sequent, self.step)
        if self.step.rule == structure.given.step().rule:
            rest = tuple(steps_for(later[0], steps))
            self.rest, steps, later = (
                (rest, steps, []) if is_a_leaf(rest) else ((), iter(rest), later)
            )
        self.parts = [ProofTree(each, steps) for each in later]

    @cached_property
    def premises(self) -> set[Term]:
        """Those that it needs."""
        is_own = self.rest or self.step.rule in _ON_PREMISES
        found = {*(self.step.args if is_own else ())}.union(*(x.premises for x in self.parts))
        if self.step.rule == rewrite.step().rule:
            pairs = zip(self.sequent.premises, self.parts[0].sequent.premises, strict=True)
            found |= {old for old, new in pairs if not found.isdisjoint(conjuncts(new))}
            found.update(self.step.args)
        return found

    @property
    def laws(self) -> list[Term]:
        """What a leaf's laws of folds say."""
        (sequent,), found = taken(self.sequent, self.step), list[Term]()
        for step in laws_in(self.rest):
            (sequent,) = taken(sequent, step)
            found += sequent.premises[-1:] if step.rule in LAWS else ()
        return found

    @property
    def instances(self) -> list[tuple[Term, ...]]:
        """The values at which a leaf takes its quantifiers over [0,1]."""
        return [*dict.fromkeys(step.args[1:] for step in self.rest if step.rule == _INSTANCE)]

    @property
    def rules_of_logarithms(self) -> list[str]:
        found: list[Step] = []
        for leaf in leaves(self.sequent, (self.step, *self.rest)):
            plan = kept_plans().plan(Sequent.denying(leaf.failure, leaf.logic))
            found += plan() if plan and has_transcendentals(leaf.failure) else ()
        return [*dict.fromkeys(step.rule for step in found if step.rule in LAWS)]


def trees_of(claim: Claim, logic: Logic) -> tuple[Statement, list[ProofTree]] | None:
    """For its definedness, and last for its goal. Of a few sizes, it takes the last one."""
    if isinstance(general := claim.general, Statement):
        obligations = folded(general, claim.sizes, logic)
        is_unbounded = claim.sizes and not claim.sizes.is_bounded
        if is_unbounded and not all(map(kept_plans().plan, obligations)):
            FoldProof(general, claim.sizes, logic).prove()
        if all(found := [kept_plans().plan(each) for each in obligations]):
            pairs = zip(obligations, filter(None, found), strict=True)
            return general, [_tree(each, plan()) for each, plan in pairs]
        if is_unbounded:
            return None
    trees = []
    for obligation in folded(statement := claim.statements[-1], None, logic):
        if not (proof := _written_out(obligation)):
            return None
        confirm(obligation, *proof)
        trees.append(_tree(obligation, proof.plan))
    return statement, trees


def _tree(obligation: Sequent, plan: Plan) -> ProofTree:
    return ProofTree(obligation, iter(pruned(obligation, plan)))


def _written_out(sequent: Sequent) -> Planned | None:
    """z3 gives no reasons, so a short proof by a linear programme is preferred."""
    if sequent.goal.op is Op.AND and len(conjuncts(sequent.goal)) <= _MOST_TERMS // 10:
        first, second = map(_written_out, structure.both(sequent))
        return first and second and joined(structure.both.step(), first, second)
    premises = tuple(dict.fromkeys(x for each in sequent.premises for x in conjuncts(each)))
    given, sequent = structure.given.step(*premises), sequent._replace(premises=premises)
    if not (proof := _by_z3(sequent)):
        return None
    parts = subterms(sequent.failure)
    is_plain = not any(x.op in _NO_ARITHMETIC for x in parts) and len(parts) <= _MOST_TERMS
    with budget.optional(_FOR_A_PROGRAMME if is_plain else 0):
        budget.check()
        fewer, *_ = pruned(sequent, (given, *proof.plan))
        (short,) = taken(sequent, fewer)
        found = SumSearch(short, lambda x: None if x.goal is short.goal else _by_z3(x)).proof(
            _LEVELS
        )
        if found and sum(x.rule == signs.by_signs.step().rule for x in found.plan) <= _MOST_CASES:
            return joined(fewer, found)
    return joined(given, proof)


def _by_z3(sequent: Sequent) -> Planned | None:
    answer = question(sequent.failure, sequent.logic, finds=False).ask()
    budget.check()
    return Planned(answer.plan, answer.evidence) if isinstance(answer, Impossible) else None
