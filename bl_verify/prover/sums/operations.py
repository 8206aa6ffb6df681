"""What is known of the operations that are no polynomials, as conditions on their terms."""

from __future__ import annotations

from collections.abc import Iterator

from bl_verify.kernel.laws.folds import trend
from bl_verify.kernel.laws.polynomials import Polynomial
from bl_verify.kernel.laws.summation import SumRing
from bl_verify.kernel.sequents import at_most, equal
from bl_verify.logic.folds import Fold, fresh_indices
from bl_verify.logic.logics import GODEL, LUKASIEWICZ, PRODUCT, Logic
from bl_verify.logic.ranges import intervals, signs
from bl_verify.logic.terms import ONE, ZERO, Op, Term, apply, chain, const, square_of, substitute
from bl_verify.logic.variables import WHOLES
from bl_verify.prover.sums.comparisons import GREATEST, LEAST, as_extreme


def _bounds(term: Term) -> Iterator[Term]:
    """Those that its other facts do not give."""
    if term.op in (Op.VAR, Op.ELEMENT):
        low, high = term.value.range.low, term.value.range.high
        yield from (
            [apply(Op.LT if low.is_strict else Op.LE, const(low.number), term)] if low else []
        )
        yield from (
            [apply(Op.LT if high.is_strict else Op.LE, term, const(high.number))] if high else []
        )
        return
    if (found := signs(term)[term]) <= {0, 1}:
        yield apply(Op.LE if 0 in found else Op.LT, ZERO, term)
    is_derived = term.op in (Op.ABS, Op.DIV, *GREATEST, *LEAST)
    if not is_derived and (span := intervals(term)[term]):
        yield from (at_most(const(span[0]), term), at_most(term, const(span[1])))


class Operations:
    def __init__(self, ring: SumRing, logic: Logic) -> None:
        self._ring, self._logic = ring, logic

    def of(self, atom: int) -> Iterator[Term]:
        """What is known of it alone."""
        term = self._ring.term(atom)
        if test := self._ring.tests.get(atom):
            yield from self._of_test(test, term)
        elif term.range is WHOLES:
            yield from self._of_whole(term)
        elif term.op is Op.FOLD:
            yield from self._of_fold(term)
        elif term.op in (*GREATEST, *LEAST):
            yield from self._of_extreme(term)
        else:
            yield from self._of_function(term)
        yield from _bounds(term)
        match self._ring.indices[atom]:
            case i, j if self._ring.spans[i][1:] == self._ring.spans[j][1:]:
                yield from self._of_mirror(term, substitute(term, {i: j, j: i}), equal(i, j))

    def _of_mirror(self, term: Term, mirror: Term, are_equal: Term) -> Iterator[Term]:
        """It and the same with its two indices swapped."""

        def operands(x: Term) -> set[Polynomial]:
            return {*map(self._ring.polynomial, as_extreme(x).args)}

        if as_extreme(term).op in (*GREATEST, *LEAST) and operands(term) == operands(mirror):
            yield equal(term, mirror)
        elif term.op is Op.IF and self._is_strict_order(term.args[0], *are_equal.args):
            yield equal(chain(Op.ADD, [term, mirror, apply(Op.IF, are_equal, ONE, ZERO)]), ONE)

    def _is_strict_order(self, test: Term, i: Term, j: Term) -> bool:
        orders = (apply(Op.LT, i, j), apply(Op.LT, j, i))
        return self._ring.polynomial(test) in map(self._ring.polynomial, orders)

    def _of_whole(self, term: Term) -> Iterator[Term]:
        if span := self._ring.spans.get(term):
            yield from (at_most(span.first, term), at_most(term, span.last))

    def _of_test(self, test: Term, value: Term) -> Iterator[Term]:
        """It holds where its value is 1."""
        if self._ring.indices_in(test):
            if test.op is Op.LE or not any(x.range is WHOLES for x in test.args):
                yield from self._guarded(test)
        else:
            yield apply(Op.IF, test, equal(value, ONE), equal(value, ZERO))

    def _guarded(self, test: Term) -> Iterator[Term]:
        if test.op in (Op.LE, Op.EQ):
            margin = apply(Op.SUB, *test.args[::-1])
            yield apply(test.op, ZERO, apply(Op.IF, test, margin, ZERO))
            if test.op is Op.LE:
                yield at_most(ZERO, apply(Op.IF, test, ZERO, apply(Op.NEG, margin)))

    def _of_fold(self, term: Term) -> Iterator[Term]:
        if way := trend(term):
            fold = Fold.of(term, fresh_indices(term, "member"))
            pair = (fold.body, term) if way > 0 else (term, fold.body)
            yield fold._replace(op=Op.AND, body=at_most(*pair)).closed()

    def _of_extreme(self, term: Term) -> Iterator[Term]:
        *others, last = term.args
        rest = others[0] if len(others) == 1 else apply(term.op, *others)
        for x in term.args:
            yield at_most(x, term) if term.op in GREATEST else at_most(term, x)
        low, high = (rest, last) if term.op in GREATEST else (last, rest)
        yield self._by_cases(term, apply(Op.SUB, high, low), last, rest)

    def _by_cases(self, term: Term, margin: Term, above: Term, below: Term) -> Term:
        """Its value on either side of where the margin is 0, and both are the same."""
        f = self._ring.polynomial(margin)
        if f and f[-1][1] < 0:
            margin, above, below = apply(Op.NEG, margin), below, above
        test = at_most(ZERO, margin)
        if self._ring.indices_in(term):
            return equal(term, apply(Op.IF, test, above, below))
        return apply(Op.IF, test, equal(term, above), equal(term, below))

    def _of_function(self, term: Term) -> Iterator[Term]:
        match term.op, term.args:
            case Op.ABS, (x,):
                negated = apply(Op.NEG, x)
                yield from (at_most(y, term) for y in (ZERO, x, negated))
                yield self._by_cases(term, x, x, negated)
                yield from [equal(square_of(term), square_of(x))] * bool(self._ring.indices_in(x))
            case Op.SQRT, (x,):
                yield from (at_most(ZERO, term), equal(square_of(term), x))
                match self._ring.polynomial(x):
                    case ((factors, 1),) if len({*factors}) > 1:
                        roots = (apply(Op.SQRT, self._ring.term(abs(k))) for k in factors)
                        parts = (
                            y if k > 0 else apply(Op.DIV, ONE, y)
                            for k, y in zip(factors, roots, strict=True)
                        )
                        yield equal(term, chain(Op.MUL, parts))
            case Op.DIV, (_, divisor):
                yield equal(apply(Op.MUL, term, divisor), ONE)
            case Op.SUB, (x, y):
                yield equal(term, apply(Op.ADD, x, apply(Op.NEG, y)))
            case Op.WEAK_NOT, (x,):
                yield equal(term, apply(Op.SUB, ONE, x))
            case Op.BIRESIDUUM, (x, y):
                yield equal(term, apply(Op.MIN, apply(Op.RESIDUUM, x, y), apply(Op.RESIDUUM, y, x)))
            case Op.POWER, (x,) if 0 < term.value <= 4:
                yield equal(term, chain(Op.TNORM, [x] * term.value))
            case Op.TNORM, (x, y):
                yield from self._of_conjunction(term, x, y)
            case Op.RESIDUUM, (x, y):
                yield from self._of_residuum(term, x, y)

    def _of_conjunction(self, term: Term, x: Term, y: Term) -> Iterator[Term]:
        if self._logic == PRODUCT:
            yield equal(term, apply(Op.MUL, x, y))
        elif self._logic == GODEL:
            yield equal(term, apply(Op.MIN, x, y))
        elif self._logic == LUKASIEWICZ:
            yield equal(term, apply(Op.MAX, ZERO, apply(Op.SUB, apply(Op.ADD, x, y), ONE)))
        else:
            yield from (at_most(term, x), at_most(term, y))

    def _of_residuum(self, term: Term, x: Term, y: Term) -> Iterator[Term]:
        if self._logic == PRODUCT:
            yield equal(apply(Op.MUL, term, x), apply(Op.MIN, x, y))
            yield apply(Op.OR, apply(Op.LT, y, x), equal(term, ONE))
        elif self._logic == GODEL:
            yield equal(term, apply(Op.IF, at_most(x, y), ONE, y))
        elif self._logic == LUKASIEWICZ:
            yield equal(term, apply(Op.MIN, ONE, apply(Op.ADD, apply(Op.SUB, ONE, x), y)))
        else:
            yield at_most(y, term)
