"""A case's plan, reworked for a certificate, whose leaves no nonlinear solver may close."""

from __future__ import annotations

from bl_verify.base import budget
from bl_verify.kernel.laws.structure import cut, given
from bl_verify.kernel.laws.transcendentals import name_transcendentals
from bl_verify.kernel.plans import leaves, taken
from bl_verify.kernel.sequents import LEAF, Plan, Sequent, Step
from bl_verify.logic.terms import Op, Term, all_of, conjuncts
from bl_verify.prover.answers import Impossible
from bl_verify.prover.encodings.shape import shape_of
from bl_verify.prover.leaves import Exclusion
from bl_verify.prover.plain import routes
from bl_verify.prover.transcendentals.choice import Preference
from bl_verify.prover.transcendentals.refinement import Refinement

_END = name_transcendentals.step(), LEAF
_FOR_A_QUESTION, _FOR_PAIRS = budget.SECOND / 20, budget.SECOND / 3


def for_a_certificate(case: Sequent, plan: Plan) -> Plan:
    laws = _needed(case, plan[: -len(_END)])
    (leaf,) = leaves(case, (*laws, *_END))
    if not shape_of(leaf.failure).multiplies:
        return *laws, *_END
    if any(map(_is_on_many_logarithms, laws)):
        laws = _on_pairs(case) or laws
    return *_without_guards(case, laws), *_END


def _closes(sequent: Sequent, laws: Plan) -> bool:
    with budget.optional(_FOR_A_QUESTION):
        (leaf,) = leaves(sequent, (*laws, *_END))
        return isinstance(Exclusion(leaf.failure, leaf.logic, routes, alone=True).ask(), Impossible)
    return False


def _needed(case: Sequent, laws: Plan) -> Plan:
    """Without each law that z3 soon does without."""
    for law in laws:
        if _closes(case, fewer := tuple(step for step in laws if step != law)):
            laws = fewer
    return laws


def _is_on_many_logarithms(law: Step) -> bool:
    calls = [term.op for term in law.args if term.op is not Op.CONST]
    return len(calls) > 2 and {*calls} == {Op.LOG}


def _on_pairs(case: Sequent) -> Plan | None:
    """Tangents between two calls give a leaf of a lower degree."""
    with budget.optional(_FOR_PAIRS):
        answer = Refinement(case, preferences=[Preference(on_pairs=True, cost_of_order=8)]).ask()
        if isinstance(answer, Impossible):
            return _needed(case, answer.plan[: -len(_END)])
    return None


def _without_guards(case: Sequent, laws: Plan) -> Plan:
    """Each guard that follows from the case is shown first. The case then comes last, as a goal."""
    guards, facts = dict[Term, None](), list[Term]()
    for law in laws:
        fact = taken(case, law)[0].premises[-1]
        own = conjuncts(fact.args[0]) if fact.op is Op.IMPLIES else []
        if own and all(x in guards or _closes(case._replace(goal=x), ()) for x in own):
            guards, fact = guards | dict.fromkeys(own), fact.args[1]
        facts.append(fact)
    if not guards:
        return laws
    shown = cut.step(all_of(guards)), *_END, *laws, cut.step(all_of(facts)), *_END
    return *shown, given.step(*guards, *facts, *case.premises)
