"""The encodings of a condition, and the order in which to try them for each logic."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from enum import Enum
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from bl_verify.base.budget import remembered
from bl_verify.kernel.definedness import clamped
from bl_verify.kernel.laws.connectives import normalised, with_biresidua_as_products
from bl_verify.logic.defined import spelled_out
from bl_verify.logic.logics import (
    BASE_LOGICS,
    BL,
    GODEL,
    LUKASIEWICZ,
    PRODUCT,
    Component,
    DefinedTNorm,
    Kind,
    Logic,
    OneTNorm,
    TNorm,
    extends,
)
from bl_verify.logic.terms import IRRATIONAL, Op, Term, has_a_value, substitute, variables
from bl_verify.prover.encodings.algebras import (
    Algebra,
    AnyTNorm,
    Logarithmic,
    OneComponent,
    OrdinalSum,
    Rescaled,
    Span,
    spans_of,
)
from bl_verify.prover.encodings.cases import ByCases
from bl_verify.prover.encodings.encoder import Encoder
from bl_verify.prover.encodings.levels import Levels
from bl_verify.prover.encodings.models import (
    Model,
    Witness,
    from_levels,
    from_logarithms,
    real_values,
)
from bl_verify.prover.encodings.script import Core, Script
from bl_verify.prover.encodings.shape import Shape
from bl_verify.prover.witnesses.symmetry import Restriction, restrictions

if TYPE_CHECKING:
    from bl_verify.kernel.sequents import Plan

_FEW_ROOTS = 4
_FEW_UNKNOWNS, _SOME_UNKNOWNS = 4, 16


class Refinable(Protocol):
    """A script that has too many models, and lemmas to add as they turn up.

    If `refine` is cut short, it may be begun again.
    """

    is_faithful: bool

    @property
    def has_cases(self) -> bool: ...
    @property
    def is_nonlinear(self) -> bool: ...
    def asked(self) -> list[str]: ...
    def refine(self, model: Model) -> bool: ...


class Encoding(NamedTuple):
    """A script, the terms to read from its model, and what those values suggest.

    With a `relaxation`, a model may be an artefact, which further lemmas rule out. Once the
    script has no model, the `plan` states those lemmas of the condition as it was asked.
    """

    method: str
    script: Script
    wanted: list[str]
    witnesses: Callable[[Model], Iterator[Witness]]
    relaxation: Refinable | None = None
    plan: Callable[[Core], Plan] | None = None

    @property
    def is_nonlinear(self) -> bool:
        return self.script.nonlinear or bool(self.relaxation and self.relaxation.is_nonlinear)

    @property
    def is_faithful(self) -> bool:
        """Whether the relaxation's last model had every product right."""
        return bool(self.relaxation and self.relaxation.is_faithful)


class Route(NamedTuple):
    """An encoding not yet built. `proves`: if its script has no model, the condition has none.

    `refutes`: a model may give a witness, which is then replayed. `exact`: it is sure to have one.
    `share` is how long its turns are, beside those of the other routes. It may name z3's `tactic`.
    """

    build: Callable[[], Encoding]
    proves: bool = False
    refutes: bool = False
    exact: bool = False
    share: float = 1
    tactic: str | None = None


def _exact(build: Callable[[], Encoding]) -> Route:
    return Route(build, proves=True, refutes=True, exact=True, share=3)


def in_reals(shape: Shape, tnorm: OneTNorm, *, bounds: bool) -> Encoder[str]:
    """The exact encoding of one t-norm, with truth values as themselves."""
    if isinstance(tnorm, DefinedTNorm):
        shape, tnorm = in_arithmetic(shape, tnorm), GODEL
    script = Script()
    plain = OrdinalSum(script, spans_of(tnorm))
    return Encoder(shape, Rescaled(script, tnorm) if tnorm.rescaling else plain, bounds=bounds)


def in_arithmetic(shape: Shape, tnorm: OneTNorm) -> Shape:
    return Shape(normalised(spelled_out(clamped(shape.root), tnorm)))


@remembered
def direct(shape: Shape, tnorm: TNorm) -> Encoding:
    if tnorm == LUKASIEWICZ:
        encoder: Encoder[str] = ByCases(shape)
    else:
        encoder = in_reals(shape, tnorm, bounds=not tnorm.has_product)
    if encoder.script.nonlinear and not tnorm.has_product:
        encoder = in_reals(shape, tnorm, bounds=False)
    method = f"{'nonlinear' if encoder.script.nonlinear else 'linear'} arithmetic"
    return with_real_values(method, encoder, tnorm)


def one_component(shape: Shape) -> Encoding:
    """A relaxation of BL that is as quick as Lukasiewicz logic, and often enough."""
    encoder = Encoder(shape, OneComponent(Script()), bounds=True)
    return with_real_values("one component", encoder, LUKASIEWICZ)


def bounds_alone(shape: Shape) -> Encoding:
    """A relaxation of BL that needs no views, however many values meet arithmetic."""
    encoder = Encoder(shape, AnyTNorm(Script()), bounds=True)
    return with_real_values("bounds on the connectives", encoder, GODEL)


def with_real_values(method: str, encoder: Encoder[Any], tnorm: OneTNorm) -> Encoding:
    def witnesses(model: Model) -> Iterator[Witness]:
        yield Witness(tnorm, real_values(encoder, model))

    return Encoding(method, encoder.script, _variables(encoder.reals), witnesses)


def logarithmic(shape: Shape, tnorm: TNorm) -> Encoding:
    """Product components in logarithms. It is exact for a pure condition."""
    algebra = Logarithmic(Script(), tnorm, _weight(shape))
    encoder = Encoder(shape, algebra, bounds=shape.is_pure)
    wanted = _variables(encoder.values) + _variables(encoder.reals)
    return Encoding("logarithms", encoder.script, wanted, partial(from_logarithms, encoder, tnorm))


def levels(shape: Shape) -> Encoding:
    """Every continuous t-norm at once. It is exact for any condition."""
    algebra = Levels(Script())
    # A minimum of pairs splits cases, where costs only add up.
    shape = Shape(with_biresidua_as_products(shape.root))
    encoder = Encoder(shape, algebra, bounds=shape.is_pure)
    pairs = [*algebra.unknowns, *(encoder.values[term] for term in encoder.viewed)]
    wanted = [part for pair in pairs for part in pair] + _variables(encoder.reals)
    wanted += [encoder.reals[term] for term in encoder.viewed]
    witnesses = partial(from_levels, encoder, algebra.unknowns)
    return Encoding("levels and costs", encoder.script, wanted, witnesses)


class Way(Enum):
    """How to search for products of inequalities. The value is the name of the method."""

    PLAIN = "products of inequalities"
    WITH_LOGARITHMS = "products of inequalities and logarithms"
    # Beside the exact encoding of every continuous t-norm.
    IN_LEVELS = "levels and costs, with products of inequalities"
    # For a small claim that rests on an identity.
    MULTIPLIED_OUT = "products of inequalities, with divisors cleared"


def linearised(shape: Shape, logic: Logic, way: Way = Way.PLAIN) -> Encoding:
    """Products as unknowns of a linear script. Lemmas about them are added as models need them."""
    from bl_verify.prover.products.search import ProductSearch

    script = Script()
    tnorm = logic if isinstance(logic, TNorm) else GODEL
    algebra: Algebra[Any] = OrdinalSum(script, spans_of(tnorm))
    if way is Way.IN_LEVELS:
        algebra = Levels(script)
    elif shape.depends_on_logic and logic != PRODUCT:
        is_linear = logic == tnorm and not (tnorm.has_product or tnorm.rescaling)
        algebra = algebra if is_linear else AnyTNorm(script)
    search = ProductSearch(
        shape.root,
        logic,
        algebra,
        logarithms=way is Way.WITH_LOGARITHMS,
        in_full=way is Way.MULTIPLIED_OUT,
    )
    encoding, own = with_real_values(way.value, search.relaxation, tnorm), variables(shape.root)

    def witnesses(model: Model) -> Iterator[Witness]:
        for _, values in encoding.witnesses(model) if algebra.is_numeric else ():
            yield Witness(tnorm, {name: values[name] for name in own if name in values})

    return encoding._replace(witnesses=witnesses, relaxation=search, plan=search.relaxation.plan)


def symmetric(shape: Shape, tnorm: TNorm, restriction: Restriction) -> Encoding:
    """Only the points at which most variables are equal to others, or are 0 or 1."""
    restricted = direct(Shape(normalised(substitute(shape.root, restriction))), tnorm)

    def witnesses(model: Model) -> Iterator[Witness]:
        for _, free in restricted.witnesses(model):
            tied = {
                x.value.name: free.get(y.value.name, y.range.simplest) if y.range else y.value
                for x, y in restriction.items()
            }
            yield Witness(tnorm, free | tied)

    return restricted._replace(method="nearly symmetric points", witnesses=witnesses)


def plain_sum(shape: Shape, count: int) -> Encoding:
    """Every ordinal sum of up to `count` Lukasiewicz components."""
    script = Script()
    ends = [script.declare_unit() for _ in range(2 * count)]
    for low, high in pairwise(ends):
        script.require(f"(<= {low} {high})")
    spans = [Span(Kind.LUKASIEWICZ, *ends[at : at + 2]) for at in range(0, len(ends), 2)]
    encoder = Encoder(shape, OrdinalSum(script, spans), bounds=False)

    def witnesses(model: Model) -> Iterator[Witness]:
        if all(isinstance(model[end], Fraction) for end in ends):
            found = [Component(kind, model[low], model[high]) for kind, low, high in spans]
            tnorm = TNorm(tuple(c for c in found if c.low < c.high))
            yield Witness(tnorm, real_values(encoder, model))

    return Encoding("ordinal sums", script, ends + _variables(encoder.reals), witnesses)


def _variables(encoded: dict[Term, str]) -> list[str]:
    return [name for term, name in encoded.items() if has_a_value(term)]


def _weight(shape: Shape) -> int:
    """The most that a subformula's finite logarithm can be, when each unknown's is at most 1."""
    weights: dict[Term, int] = {}
    for term in shape.terms:
        inner = [weights[arg] for arg in term.args if not arg.is_condition]
        if term not in shape.native or not inner:
            weights[term] = 1
        elif term.op is Op.TNORM:
            weights[term] = sum(inner)
        else:
            weights[term] = max(inner) * (term.value if term.op is Op.POWER else 1)
    return max(weights.values())


def continuous_routes(shape: Shape, logic: Logic, is_likely_true: bool = False) -> list[Route]:
    """The ways to decide the condition in BL or in an ordinal sum, cheapest first."""
    first, rest = _usual_routes(shape, logic)
    relaxed = _linearised_routes(shape, logic)
    if is_likely_true and relaxed and not shape.depends_on_logic:
        # A nonlinear solver can take very long to see that a goal only restates a premise.
        flat = Route(lambda: direct(Shape(shape.without_products()), GODEL))
        first = [Route(partial(_opaque, flat), proves=True), *first]
    # Each root doubles the degree of a nonlinear solver's numbers, and z3 counts no steps on them.
    if sum(term.op in IRRATIONAL for term in shape.terms) > _FEW_ROOTS:
        return [*(route._replace(share=10) for route in relaxed), *first, *rest]
    if not relaxed or shape.unknowns <= _FEW_UNKNOWNS:
        return [*first, *rest, *relaxed]
    # The more unknowns, the less hope there is in a nonlinear solver.
    exact = [route._replace(share=1 / 2) for route in rest if route.exact]
    inexact = [route._replace(share=1 / 2) for route in rest if not route.exact]
    likeliest, *others = (route._replace(share=5) for route in relaxed)
    if is_likely_true and shape.unknowns <= _SOME_UNKNOWNS:
        # A wrong guess has a solution, which a nonlinear solver often sees at once.
        briefly = (route._replace(share=1 / 4) for route in exact)
        again = (route._replace(share=1) for route in exact)
        return [*first, *briefly, likeliest._replace(share=1.5), *again, *others, *inexact]
    if is_likely_true:
        return [*first, likeliest._replace(share=2), *exact, *others, *inexact]
    then = [likeliest._replace(share=10), *_symmetric_routes(shape, logic), *others, *inexact]
    return [*first, *exact, *then] if shape.unknowns <= _SOME_UNKNOWNS else [*first, *then, *exact]


def _symmetric_routes(shape: Shape, logic: Logic) -> list[Route]:
    tnorms = [logic] if isinstance(logic, TNorm) else BASE_LOGICS
    return [
        Route(partial(symmetric, shape, tnorm, restriction), refutes=True, share=1 / 2)
        for restriction in restrictions(shape)
        for tnorm in tnorms[: None if shape.depends_on_logic else 1]
    ]


def _linearised_routes(shape: Shape, logic: Logic) -> list[Route]:
    ways = ways_to_linearise(shape, logic)
    return [Route(partial(linearised, shape, logic, x), proves=True, refutes=True) for x in ways]


def ways_to_linearise(shape: Shape, logic: Logic) -> list[Way]:
    in_product = logic == PRODUCT and shape.depends_on_logic and not shape.is_pure
    if not (in_product or shape.multiplies):
        return []
    ways = [Way.PLAIN]
    if shape.has_long_products(in_product):
        ways.insert(0 if shape.has_ratios else 1, Way.WITH_LOGARITHMS)
    if shape.depends_on_logic and logic not in BASE_LOGICS and extends(logic, BL):
        ways.append(Way.IN_LEVELS)
    return ways


def _usual_routes(shape: Shape, logic: Logic) -> tuple[list[Route], list[Route]]:
    """Those that are always quick, and the others."""
    if not shape.depends_on_logic:
        return [], [_exact(partial(_any_tnorm, shape, logic))]
    if isinstance(logic, TNorm):
        opaque = _without_arithmetic(shape, logic) if logic.has_product else []
        return opaque, _in_one_tnorm(shape, logic)
    in_lukasiewicz, *in_others = base_logic_routes(shape)
    first = [in_lukasiewicz]
    if shape.survives_clamping():
        first = [Route(partial(one_component, shape), proves=True, refutes=True, share=5)]
    first += _without_arithmetic(shape, logic)
    if not (shape.is_pure or shape.unknowns <= _FEW_UNKNOWNS or shape.multiplies):
        first.append(Route(partial(bounds_alone, shape), proves=True))
    return first, [_exact(partial(levels, shape)), *in_others]


def base_logic_routes(shape: Shape) -> list[Route]:
    """Ways to refute in BL by a base logic, which prove nothing about BL."""
    tnorms = (LUKASIEWICZ, GODEL, PRODUCT)
    found = (route for tnorm in tnorms for route in _in_one_tnorm(shape, tnorm))
    return [Route(route.build, refutes=True) for route in found if route.refutes]


def _in_one_tnorm(shape: Shape, tnorm: TNorm) -> list[Route]:
    as_defined = _exact(partial(direct, shape, tnorm))
    if not tnorm.has_product:
        return [as_defined]
    if tnorm.rescaling:
        return [as_defined, Route(partial(levels, shape), proves=True)]
    in_logarithms = partial(logarithmic, shape, tnorm)
    if shape.is_pure:
        return [_exact(in_logarithms)]
    return [Route(in_logarithms, proves=True), as_defined]


def _without_arithmetic(shape: Shape, logic: Logic) -> list[Route]:
    pure = [] if shape.is_pure else continuous_routes(Shape(shape.without_arithmetic()), logic)
    return [Route(partial(_opaque, route), proves=True) for route in pure if route.proves]


def _opaque(route: Route) -> Encoding:
    encoding = route.build()
    return encoding._replace(method=f"{encoding.method}, with arithmetic left opaque")


def _any_tnorm(shape: Shape, logic: Logic) -> Encoding:
    encoding = direct(shape, GODEL)
    tnorm = logic if isinstance(logic, TNorm) else GODEL
    return encoding._replace(
        witnesses=lambda model: (Witness(tnorm, w.values) for w in encoding.witnesses(model))
    )
