"""The ways to decide a condition in a defined t-norm, and in MTL."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from bl_verify.base import budget
from bl_verify.base.errors import InputError
from bl_verify.kernel.certificates.meanings import factors
from bl_verify.language.logics import read_tnorms
from bl_verify.logic.logics import BL, GODEL, MTL, DefinedTNorm, Logic, OneTNorm
from bl_verify.logic.terms import ONE, Op, Term, chain
from bl_verify.prover.encodings.encoder import Encoder
from bl_verify.prover.encodings.models import Model, Witness, real_values
from bl_verify.prover.encodings.script import Script
from bl_verify.prover.encodings.shape import Shape
from bl_verify.prover.left_continuous.admission import admission
from bl_verify.prover.left_continuous.chains import FiniteChain
from bl_verify.prover.left_continuous.monoid import Monoid, Monomial
from bl_verify.prover.routes import (
    Encoding,
    Route,
    continuous_routes,
    in_arithmetic,
    in_reals,
    linearised,
    with_real_values,
)
from bl_verify.prover.solving.portfolio import Portfolio, Reply
from bl_verify.prover.solving.solver import NoAnswer

CHAIN_SIZES = (4, 5, 6, 7, 9)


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
    monoid = Route(partial(_in_monoid, shape), proves=True, share=3)
    return [refuting[0], monoid, *relaxed, *refuting[1:]]


def _in_defined_tnorm(shape: Shape, tnorm: DefinedTNorm, is_likely_true: bool) -> list[Route]:
    """Its formulas are exact. If they are nonlinear, what holds of every t-norm may be quicker."""
    if not tnorm.is_admitted:
        raise InputError(f"the laws of the t-norm `{tnorm}` have not been checked")
    arithmetic = in_arithmetic(shape, tnorm)
    exact = [
        route._replace(build=partial(_with_tnorm, route, tnorm))
        for route in continuous_routes(arithmetic, GODEL, is_likely_true)
    ]
    if not (arithmetic.multiplies and shape.depends_on_logic):
        return exact
    if tnorm.is_continuous:
        general = continuous_routes(shape, BL, is_likely_true)
    else:
        general = routes_without_continuity(shape, MTL, is_likely_true)
    first, *others = (Route(route.build, proves=True) for route in general if route.proves)
    return [first, *exact, *others]


def _with_tnorm(route: Route, tnorm: OneTNorm) -> Encoding:
    encoding = route.build()
    return encoding._replace(
        witnesses=lambda model: (Witness(tnorm, w.values) for w in encoding.witnesses(model))
    )


def _in_monoid(shape: Shape) -> Encoding:
    Encoder(shape, monoid := Monoid(Script()), bounds=False)
    return _of_monoid(monoid)


def _of_monoid(monoid: Monoid) -> Encoding:
    monoid.finish()
    return Encoding("the laws of an ordered monoid", monoid.script, [], lambda _: iter(()), monoid)


def laws_that_refute(condition: Term) -> list[tuple[str, tuple[Term, ...]]] | None:
    """For a normalised condition: the kernel's laws with which z3 refutes it in MTL, if it does."""
    encoder = Encoder(Shape(condition), monoid := Monoid(Script()), bounds=False)
    replies: list[Reply] = []
    Portfolio([Route(partial(_of_monoid, monoid))]).run(replies.append)
    if not replies or replies[-1].satisfiable:
        return None
    # `min(x, x)` has the name of x, which comes first and is the term that the laws are about.
    named = [*encoder.values.items(), *encoder.reals.items()]
    terms = {name: term for term, name in reversed(named)}

    def term_of(part: str | Monomial) -> Term:
        monomial = monoid.monomial_of(part) if isinstance(part, str) else part
        return _product((terms[x], k) for x, k in sorted(monomial))

    # For z3, a conjunction was the same with a factor 1 left out.
    with_ones = (x for x in encoder.values if x.op in (Op.TNORM, Op.POWER) and ONE in factors(x))
    pairs = [(term, _product(factors(term).items())) for term in with_ones]
    same = [("monotone", (*each, ONE)) for pair in pairs for each in (pair, pair[::-1])]
    return [*same, *((name, tuple(map(term_of, args))) for name, args in monoid.cited)]


def _product(counts: Iterable[tuple[Term, int]]) -> Term:
    powers = [x if k == 1 else Term(Op.POWER, (x,), k) for x, k in counts if x is not ONE]
    return chain(Op.TNORM, powers or [ONE])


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
