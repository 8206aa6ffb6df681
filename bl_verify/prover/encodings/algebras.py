"""One t-norm in SMT-LIB, with a truth value as one real. docs/method.md gives the arguments."""

from __future__ import annotations

from abc import ABC, abstractmethod
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar, assert_never

from bl_verify.logic.logics import LUKASIEWICZ, Kind, TNorm
from bl_verify.logic.polarity import DOWN, UP
from bl_verify.prover.encodings.script import ONE, ZERO, Script, call, number, scaled
from bl_verify.prover.encodings.shape import EXACT

V = TypeVar("V")


class Algebra(ABC, Generic[V]):
    """Truth values of type V, and the operations on them.

    Given the polarity UP, an operation may return any value up to the true one; given DOWN, any
    from the true one up. Unless `is_numeric`, a value only stands for a number: see `view`.
    """

    is_numeric: bool
    bottom: V
    top: V

    def __init__(self, script: Script) -> None:
        self.script = script

    @abstractmethod
    def fresh(self) -> V:
        """Any truth value: a variable's."""

    @abstractmethod
    def unknown(self) -> V:
        """A value that other constraints will pin down."""

    @abstractmethod
    def at_most(self, x: V, y: V) -> str: ...

    @abstractmethod
    def equal(self, x: V, y: V) -> str: ...

    @abstractmethod
    def choose(self, condition: str, x: V, y: V) -> V: ...

    @abstractmethod
    def tnorm(self, factors: list[tuple[V, int]], polarity: int) -> V:
        """The `&` of powers."""

    @abstractmethod
    def residuum(self, x: V, y: V, polarity: int) -> V: ...

    @abstractmethod
    def e_inf(self, s: V, e: V) -> V: ...

    def minimum(self, values: list[V], polarity: int) -> V:
        if polarity == EXACT or len(values) == 1:
            return reduce(lambda x, y: self.choose(self.at_most(x, y), x, y), values)
        return self._bound(values, polarity, "and", "or")

    def maximum(self, values: list[V], polarity: int) -> V:
        if polarity == EXACT or len(values) == 1:
            return reduce(lambda x, y: self.choose(self.at_most(x, y), y, x), values)
        return self._bound(values, polarity, "or", "and")

    def _bound(self, values: list[V], polarity: int, below: str, above: str) -> V:
        """A value below all the values or any, and above any or all. Only `or` splits cases."""
        bound = self.unknown()
        if polarity & UP:
            self.script.require(call(below, (self.at_most(bound, x) for x in values)))
        if polarity & DOWN:
            self.script.require(call(above, (self.at_most(x, bound) for x in values)))
        return bound

    def view(self, value: V, real: str) -> None:
        """Say what else is known, beyond order, when a value stands for a number."""

    def finish(self) -> None:
        """Add the constraints that concern all values."""


class Godel(Algebra[str]):
    """The minimum t-norm. Its order and choices also serve for plain arithmetic."""

    is_numeric = True
    bottom, top = ZERO, ONE

    def fresh(self) -> str:
        return self.script.declare_unit()

    def at_most(self, x: str, y: str) -> str:
        return f"(<= {x} {y})"

    def equal(self, x: str, y: str) -> str:
        return f"(= {x} {y})"

    def choose(self, condition: str, x: str, y: str) -> str:
        return x if x == y else self.script.define(f"(ite {condition} {x} {y})")

    def unknown(self) -> str:
        return self.script.declare()

    def tnorm(self, factors: list[tuple[str, int]], polarity: int) -> str:
        return self.minimum([x for x, _ in factors], polarity)

    def residuum(self, x: str, y: str, polarity: int) -> str:
        return self.choose(self.at_most(x, y), ONE, y)

    def e_inf(self, s: str, e: str) -> str:
        return self.minimum([s, e], EXACT)


class Span(NamedTuple):
    """A component whose ends are SMT-LIB terms. Only a Lukasiewicz one may have unknown ends."""

    kind: Kind
    low: str
    high: str


def spans_of(tnorm: TNorm) -> list[Span]:
    return [Span(kind, number(low), number(high)) for kind, low, high in tnorm.components]


class OrdinalSum(Godel):
    """Each component as it is defined, so a Product one is nonlinear."""

    def __init__(self, script: Script, spans: list[Span]) -> None:
        super().__init__(script)
        self.spans = spans
        self._whole = spans[0] if spans and spans[0][1:] == (ZERO, ONE) else None

    def tnorm(self, factors: list[tuple[str, int]], polarity: int) -> str:
        if self._whole:
            return self._tnorm_in(self._whole, factors, polarity)
        if not self.spans:
            return super().tnorm(factors, polarity)
        powers = [x if times == 1 else self._by_cases([(x, times)]) for x, times in factors]
        return reduce(lambda x, y: self._by_cases([(x, 1), (y, 1)]), powers)

    def _by_cases(self, factors: list[tuple[str, int]]) -> str:
        result = super().tnorm(factors, EXACT)
        for span in self.spans:
            inside = call("and", (f"(<= {span.low} {x} {span.high})" for x, _ in factors))
            result = self.choose(inside, self._tnorm_in(span, factors, EXACT), result)
        return result

    def _tnorm_in(self, span: Span, factors: list[tuple[str, int]], polarity: int) -> str:
        match span.kind:
            case Kind.PRODUCT if self.is_numeric and self._whole:
                return self.script.product(factors)
            case Kind.PRODUCT if self.is_numeric:
                shares = [(self._share(span, x), times) for x, times in factors]
                return self._from_share(span, self.script.product(shares))
            case Kind.LUKASIEWICZ | Kind.PRODUCT:  # In logarithms, a product is a sum too.
                return self._added_costs(span, factors, polarity)
        assert_never(span.kind)

    def _added_costs(self, span: Span, factors: list[tuple[str, int]], polarity: int) -> str:
        kind, low, high = span
        cost = call("+", (scaled(times, f"(- {high} {x})") for x, times in factors))
        result = self.maximum([low, self.script.define(f"(- {high} {cost})")], polarity)
        if kind is Kind.PRODUCT and self._whole and polarity & UP:
            for x, _ in factors:  # It follows, but this way the solver need not add to see it.
                self.script.require(f"(=> (<= {x} 0.0) (<= {result} 0.0))")
        return result

    def _share(self, span: Span, x: str) -> str:
        return self.script.define(f"(/ (- {x} {span.low}) (- {span.high} {span.low}))")

    def _from_share(self, span: Span, share: str) -> str:
        return self.script.define(f"(+ {span.low} (* (- {span.high} {span.low}) {share}))")

    def residuum(self, x: str, y: str, polarity: int) -> str:
        if not self.spans:
            return super().residuum(x, y, polarity)
        if self._whole and self._whole.kind is Kind.LUKASIEWICZ:
            return self._lukasiewicz_residuum(x, y, polarity)
        is_product = self._whole and self._whole.kind is Kind.PRODUCT
        if is_product and y == ZERO:
            return self._in_unit(self.choose(self.at_most(x, ZERO), ONE, ZERO))
        if is_product and not self.is_numeric:
            to_zero = f"(and (<= {y} 0.0) (> {x} 0.0))"
            return self._zero_if(to_zero, self._lukasiewicz_residuum(x, y, polarity), polarity)
        result = y
        for span in self.spans:
            inside = f"(and (<= {span.low} {y}) (< {y} {x}) (<= {x} {span.high}))"
            result = self.choose(inside, self._residuum_in(span, x, y, inside), result)
        return self.choose(self.at_most(x, y), ONE, result)

    def _in_unit(self, x: str) -> str:
        """Tell the solver a range that it would otherwise find again in every case."""
        self.script.require(f"(<= 0.0 {x} 1.0)")
        return x

    def _lukasiewicz_residuum(self, x: str, y: str, polarity: int) -> str:
        return self.minimum([ONE, self.script.define(f"(+ (- 1.0 {x}) {y})")], polarity)

    def _zero_if(self, condition: str, x: str, polarity: int) -> str:
        """0 if the condition holds, and otherwise the truth value x."""
        if polarity != UP:
            return self.choose(condition, ZERO, x)
        self.script.require(f"(=> {condition} (<= {x} 0.0))")
        return x

    def _residuum_in(self, span: Span, x: str, y: str, inside: str) -> str:
        kind, low, high = span
        linear = f"(+ (- {high} {x}) {y})"
        match kind:
            case Kind.LUKASIEWICZ:
                return linear
            case Kind.PRODUCT if y == ZERO:
                return low
            case Kind.PRODUCT if not self.is_numeric:
                return self.choose(self.at_most(y, low), low, linear)
            case Kind.PRODUCT:
                return self._ratio(span, x, y, inside)
        assert_never(kind)

    def _ratio(self, span: Span, x: str, y: str, inside: str) -> str:
        """y / x, with no division: a solver may give y/0 any value."""
        ratio = self.script.declare_unit()
        product = self.script.product([(ratio, 1), (self._share(span, x), 1)])
        self.script.require(f"(=> {inside} (= {product} {self._share(span, y)}))")
        return self._from_share(span, ratio)

    def e_inf(self, s: str, e: str) -> str:
        result = super().e_inf(s, e)
        for kind, low, high in self.spans:
            inside = self.minimum([e, high], EXACT)
            match kind:
                case Kind.LUKASIEWICZ:
                    absorbed = f"(and (<= {low} {e}) (<= (+ {s} {e}) (+ {low} {high})))"
                    inside = self.choose(absorbed, low, inside)
                case Kind.PRODUCT:
                    pass
                case _:
                    assert_never(kind)
            result = self.choose(f"(< {low} {s} {high})", inside, result)
        return result


class Logarithmic(OrdinalSum):
    """An ordinal sum made linear: inside a Product component, high - x stands for -log x.

    Logarithms can be scaled freely. They are kept so small that a sum of `weight` of them stays
    clear of the component's bottom, which stands for itself.
    """

    is_numeric = False

    def __init__(self, script: Script, tnorm: TNorm, weight: int) -> None:
        super().__init__(script, spans_of(tnorm))
        self._products = [
            (number(low), number(high - (high - low) / (weight + 1)), number(high))
            for kind, low, high in tnorm.components
            if kind is Kind.PRODUCT
        ]

    def fresh(self) -> str:
        x = super().fresh()
        for low, near_top, _ in self._products:
            self.script.require(f"(or (<= {x} {low}) (>= {x} {near_top}))")
        return x

    def view(self, value: str, real: str) -> None:
        both_inside = [
            f"(and (< {low} {value} {high}) (< {low} {real} {high}))"
            for low, _, high in self._products
        ]
        self.script.require(call("or", [self.equal(value, real), *both_inside]))


class OneComponent(OrdinalSum):
    """What any continuous t-norm looks like once its values are clamped to one component.

    That is Lukasiewicz logic, except that x -> 0 may be 0: that 0 may have been lower still.
    """

    def __init__(self, script: Script) -> None:
        super().__init__(script, spans_of(LUKASIEWICZ))

    def residuum(self, x: str, y: str, polarity: int) -> str:
        usual = super().residuum(x, y, polarity)
        if polarity == UP:
            return usual
        from_below = f"(and (<= {y} 0.0) (> {self.script.declare()} 0.0))"
        return self.choose(from_below, ZERO, usual)


class Rescaled(OrdinalSum):
    """An ordinal sum with its rescaling applied on the way into and out of each operation."""

    def __init__(self, script: Script, tnorm: TNorm) -> None:
        super().__init__(script, [])
        self._plain = OrdinalSum(script, spans_of(tnorm))
        self._in, self._out = tnorm.graph, [(y, x) for x, y in tnorm.graph]

    def _along(self, graph: list[tuple[Fraction, Fraction]], x: str) -> str:
        result = ZERO
        for (x0, y0), (x1, y1) in pairwise(graph):
            line = f"(+ {number(y0)} (* {number((y1 - y0) / (x1 - x0))} (- {x} {number(x0)})))"
            result = self.choose(self.at_most(number(x0), x), line, result)
        return result

    def tnorm(self, factors: list[tuple[str, int]], polarity: int) -> str:
        moved = [(self._along(self._in, x), times) for x, times in factors]
        return self._along(self._out, self._plain.tnorm(moved, EXACT))

    def residuum(self, x: str, y: str, polarity: int) -> str:
        x, y = self._along(self._in, x), self._along(self._in, y)
        return self._along(self._out, self._plain.residuum(x, y, EXACT))

    def e_inf(self, s: str, e: str) -> str:
        s, e = self._along(self._in, s), self._along(self._in, e)
        return self._along(self._out, self._plain.e_inf(s, e))


class AnyTNorm(Godel):
    """Only the bounds that hold in every t-norm, on values that are numbers. It can only prove."""

    def tnorm(self, factors: list[tuple[str, int]], polarity: int) -> str:
        result = self.script.declare_unit()
        self.script.require(call("and", (self.at_most(result, x) for x, _ in factors)))
        return result

    def residuum(self, x: str, y: str, polarity: int) -> str:
        result = self.script.declare_unit()
        self.script.require(f"(and (<= {y} {result}) (= (<= {x} {y}) (>= {result} 1.0)))")
        return result

    def e_inf(self, s: str, e: str) -> str:
        return self.tnorm([(e, 1)], EXACT)
