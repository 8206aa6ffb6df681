"""Closing a leaf for a certificate: the lemmas that it needs, and then a refutation.

Where the prover has found lemmas for it, those serve. Where z3 decided it by nonlinear arithmetic,
which gives no reasons, the prover's search for lemmas is run on it now.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple

from bl_verify.base import budget
from bl_verify.base.errors import InputError
from bl_verify.kernel.laws import logics as rules
from bl_verify.kernel.plans import leaves
from bl_verify.kernel.rejection import Rejected
from bl_verify.kernel.sequents import LEAF, Plan, Sequent
from bl_verify.logic.logics import BL, GODEL, MTL, PRODUCT, DefinedTNorm, Logic, TNorm
from bl_verify.logic.terms import LOGIC_DEPENDENT, Term, subterms
from bl_verify.prover.answers import Found, Question, is_late
from bl_verify.prover.certificates.refuting import Fails, Refuting
from bl_verify.prover.encodings.shape import Shape
from bl_verify.prover.kept_plans import KeptPlans, keeping, kept_plans
from bl_verify.prover.leaves import Exclusion, WitnessSearch
from bl_verify.prover.left_continuous.routes import SPELLING_OUT, after, in_monoid
from bl_verify.prover.left_continuous.with_products import in_monoid_with_products
from bl_verify.prover.routes import Route, Way, in_arithmetic, linearised, ways_to_linearise

_FIRST_TURN = budget.SECOND / 2
# Multiplying out in full suits only so many unknowns.
_FEW_UNKNOWNS = 12


class Closed(NamedTuple):
    """The plan has one leaf, with this `failure`; and this `logic`, if the plan changes that."""

    plan: Plan
    failure: Term
    logic: Logic | None
    refutation: dict[str, Any]


class Closing:
    """It can be resumed. With `replay`, it raises `Fails` if it finds a counterexample."""

    def __init__(self, leaf: Sequent, *, replay: bool) -> None:
        self._leaf, self._replay = Sequent.denying(leaf.failure, leaf.logic), replay
        self._refuting: dict[Plan, tuple[Sequent, Refuting]] = {}
        ways: list[Callable[[], Plan | None]] = [lambda: (LEAF,), self._searched]
        if planned := kept_plans().plan(self._leaf):
            ways.insert(0, planned)
        self._schedule, self._own = budget.Schedule(ways, _FIRST_TURN), KeptPlans()
        # With no connective, it is the same in each logic that needs no spelling out.
        depends = any(term.op in LOGIC_DEPENDENT for term in subterms(leaf.failure))
        self._key = (
            leaf.failure,
            leaf.logic if depends or isinstance(leaf.logic, DefinedTNorm) else None,
        )

    def closed(self) -> Closed | None:
        if self._key not in (known := kept_plans().closed):
            known[self._key] = self._closed()
        found: Closed | None = known[self._key]
        return found

    def _closed(self) -> Closed | None:
        for way in self._schedule:
            with self._schedule.turn():
                if plan := way():
                    if plan not in self._refuting:
                        try:
                            (last,) = leaves(self._leaf, plan)
                        except Rejected:
                            # The prover may know more of a defined t-norm than was certified.
                            if isinstance(self._leaf.logic, DefinedTNorm):
                                continue
                            raise
                        replay = self._replay and plan == (LEAF,)
                        self._refuting[plan] = last, Refuting(last, replay=replay)
                    last, refuting = self._refuting[plan]
                    if refutation := refuting.refutation():
                        logic = None if last.logic == self._leaf.logic else last.logic
                        return Closed(plan, last.failure, logic, refutation)
        return None

    @cached_property
    def _question(self) -> Question:
        excludes = partial(Exclusion, alone=True)  # A programme's plan may have several leaves.
        seeks = partial(WitnessSearch, guess="never") if self._replay else excludes
        return seeks(self._leaf.failure, self._leaf.logic, lambda x, y, _: [*_routes(x, y)])

    def _searched(self) -> Plan | None:
        if not self._own.plan(self._leaf):
            with keeping(self._own):
                answer = self._question.ask()
            if is_late(answer):
                raise budget.Exhausted
            if isinstance(answer, Found):
                raise Fails(answer.witness)
        planned = self._own.plan(self._leaf)
        return planned() if planned else None


def _routes(shape: Shape, logic: Logic) -> Iterator[Route]:
    """Those whose lemmas the kernel can state."""
    if isinstance(logic, DefinedTNorm):
        yield from _spelled_out(shape, logic)
        if shape.depends_on_logic:
            rule, wider = (rules.in_bl, BL) if logic.is_continuous else (rules.in_mtl, MTL)
            yield from (after((rule.step(),), route) for route in _routes(shape, wider))
        return
    if logic == MTL and shape.depends_on_logic:
        build = in_monoid_with_products if shape.multiplies else in_monoid
        yield Route(partial(build, shape), proves=True, share=3)
    ways = ways_to_linearise(shape, logic)
    if ways and shape.unknowns <= _FEW_UNKNOWNS:
        ways.insert(0, Way.MULTIPLIED_OUT)
    yield from (Route(partial(linearised, shape, logic, x), True, refutes=True) for x in ways)
    is_a_sum = isinstance(logic, TNorm) and logic.has_product and logic != PRODUCT
    if isinstance(logic, TNorm) and is_a_sum and shape.depends_on_logic:
        yield from _spelled_out(shape, logic)


def _spelled_out(shape: Shape, tnorm: DefinedTNorm | TNorm) -> Iterator[Route]:
    try:
        routes = _routes(in_arithmetic(shape, tnorm), GODEL)
    except InputError:  # It has no formula for `e_inf`.
        return
    yield from (after(SPELLING_OUT, route._replace(refutes=False)) for route in routes)
