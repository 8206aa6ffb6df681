"""The ways to decide a condition in a defined t-norm, and in MTL."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from bl_verify.base import budget
from bl_verify.base.errors import InputError
from bl_verify.kernel.laws import logics as rules
from bl_verify.kernel.sequents import LEAF, Plan
from bl_verify.language.logics import read_tnorms
from bl_verify.logic.logics import BL, GODEL, MTL, DefinedTNorm, Logic, OneTNorm
from bl_verify.prover.encodings.encoder import Encoder
from bl_verify.prover.encodings.models import Model, Witness, real_values
from bl_verify.prover.encodings.script import Core, Script
from bl_verify.prover.encodings.shape import Shape
from bl_verify.prover.left_continuous.admission import admission
from bl_verify.prover.left_continuous.chains import FiniteChain
from bl_verify.prover.left_continuous.citations import laws_cited
from bl_verify.prover.left_continuous.monoid import Monoid
from bl_verify.prover.routes import (
    Encoding,
    Route,
    continuous_routes,
    in_arithmetic,
    in_reals,
    linearised,
    with_real_values,
)
from bl_verify.prover.solving.solver import NoAnswer

CHAIN_SIZES = (4, 5, 6, 7, 9)
SPELLING_OUT = rules.normalise.step(), rules.spell_out.step()


def routes_without_continuity(shape: Shape, logic: Logic, is_likely_true: bool) -> list[Route]:
    if isinstance(logic, DefinedTNorm):
        return _in_defined_tnorm(shape, logic, is_likely_true)
    continuous = continuous_routes(shape, BL, is_likely_true)
    if not shape.depends_on_logic:
        return continuous
    refuting = [Route(route.build, refutes=True) for route in continuous if route.refutes]
    refuting += [Route(partial(_in_nilpotent_minimum, shape), refutes=True)]
    refuting += [Route(partial(_in_chain, shape, size), refutes=True) for size in CHAIN_SIZES]
    relaxed = [Route(partial(linearised, shape, MTL), proves=True)] if shape.multiplies else []
    monoid = Route(partial(in_monoid, shape), proves=True, share=3)
    return [refuting[0], monoid, *relaxed, *refuting[1:]]


def _in_defined_tnorm(shape: Shape, tnorm: DefinedTNorm, is_likely_true: bool) -> list[Route]:
    """Its formulas are exact. If they are nonlinear, what holds of every t-norm may be quicker."""
    if not tnorm.is_admitted:
        raise InputError(f"the laws of the t-norm `{tnorm}` have not been checked")
    arithmetic = in_arithmetic(shape, tnorm)
    exact = [
        after(SPELLING_OUT, route._replace(build=partial(_with_tnorm, route, tnorm)))
        for route in continuous_routes(arithmetic, GODEL, is_likely_true)
    ]
    if not (arithmetic.multiplies and shape.depends_on_logic):
        return exact
    if tnorm.is_continuous:
        general = continuous_routes(shape, BL, is_likely_true)
    else:
        general = routes_without_continuity(shape, MTL, is_likely_true)
    wider = (rules.in_bl if tnorm.is_continuous else rules.in_mtl).step()
    first, *others = (after((wider,), Route(x.build, proves=True)) for x in general if x.proves)
    return [first, *exact, *others]


def _with_tnorm(route: Route, tnorm: OneTNorm) -> Encoding:
    encoding = route.build()
    return encoding._replace(
        witnesses=lambda model: (Witness(tnorm, w.values) for w in encoding.witnesses(model))
    )


def after(steps: Plan, route: Route) -> Route:
    """A route for what the condition has become after these steps."""

    def build() -> Encoding:
        plan = (encoding := route.build()).plan
        return encoding._replace(plan=plan and (lambda core: (*steps, *plan(core))))

    return route._replace(build=build)


def in_monoid(shape: Shape) -> Encoding:
    encoder = Encoder(shape, monoid := Monoid(Script()), bounds=False)
    monoid.finish()  # Once more, for the conjunctions that this has itself brought in.

    def plan(core: Core) -> Plan:
        return rules.normalise.step(), *laws_cited(encoder, monoid, core([*monoid.cited])), LEAF

    method = "the laws of an ordered monoid"
    return Encoding(method, monoid.script, [], lambda _: iter(()), monoid, plan)


def nilpotent_minimum() -> OneTNorm:
    (tnorm,) = read_tnorms("NilpotentMinimum")
    if isinstance(tnorm, DefinedTNorm):
        tnorm = admission(tnorm, budget.seconds_left()).tnorm
        if not tnorm.is_admitted:
            budget.check()
            raise NoAnswer("did not prove the laws of the nilpotent minimum")
    return tnorm


def _in_nilpotent_minimum(shape: Shape) -> Encoding:
    tnorm = nilpotent_minimum()
    encoder = in_reals(shape, tnorm, bounds=False)
    return with_real_values("the nilpotent minimum", encoder, tnorm)


def _in_chain(shape: Shape, size: int) -> Encoding:
    chain = FiniteChain(Script(), size, evenly=shape.is_pure)
    encoder = Encoder(shape, chain, bounds=False)

    def witnesses(model: Model) -> Iterator[Witness]:
        if tnorm := chain.found(model):
            yield Witness(tnorm, real_values(encoder, model))

    encoding = with_real_values(f"a chain of {size} elements", encoder, GODEL)
    return encoding._replace(wanted=[*encoding.wanted, *chain.asked()], witnesses=witnesses)
