"""Products of known signs, added up over their indices, that come to 0 though one is above it."""

from __future__ import annotations

from typing import NamedTuple

from bl_verify.kernel.laws.polynomials import combined
from bl_verify.kernel.laws.structure import is_evident
from bl_verify.kernel.laws.summation import SumRing, throughout
from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import Sequent, at_most, rule
from bl_verify.logic.folds import Fold, IndexRange, fresh_indices, is_simple_fold
from bl_verify.logic.ranges import intervals
from bl_verify.logic.terms import COMPARISONS, NEVER, ONE, ZERO, Op, Term, apply, chain, subterms

_MOST_MONOMIALS = 500_000


class Summand(NamedTuple):
    """The sum over the `spans` of a product. Each factor f is given with its sign.

    That is `0 < f`, `0 <= f` or `0 = f`; or `f >= f` for any sign, beside a factor that is 0.
    As a term, it is that all of those hold at all of the indices.
    """

    spans: tuple[IndexRange, ...]
    signs: tuple[Term, ...]

    @classmethod
    def of(cls, term: Term) -> Summand:
        spans, signs = list[IndexRange](), list[Term]()
        while is_simple_fold(term) and term.value.op is Op.AND:
            fold = Fold.of(term, fresh_indices(term, f"summand{len(spans)}"))
            ((index, *ends),) = fold.ranges
            require(index not in subterms(*ends), "a range depends on its own index")
            spans, term = [*spans, *fold.ranges], fold.body
        while term.op is Op.AND:
            term, last = term.args
            signs.append(last)
        return cls(tuple(spans), (term, *reversed(signs)))

    def _joined(self, op: Op, body: Term) -> Term:
        for span in reversed(self.spans):
            body = Fold(op, (span,), body).closed()
        return body

    @property
    def term(self) -> Term:
        return self._joined(Op.AND, chain(Op.AND, self.signs))

    @property
    def value(self) -> Term:
        return self._joined(Op.ADD, chain(Op.MUL, (sign.args[1] for sign in self.signs)))

    @property
    def is_strict(self) -> bool:
        return all(sign.op is Op.LT for sign in self.signs)

    def needs(self) -> list[Term]:
        """If these hold it is at least 0, and above 0 if it `is_strict`."""
        zeros = [sign for sign in self.signs if sign.op is Op.EQ]
        signs = zeros or [*self.signs]
        is_sign = all(x.op in (Op.LT, Op.LE, Op.EQ) and x.args[0] is ZERO for x in signs)
        require(is_sign and all(x.op in COMPARISONS for x in self.signs), "a factor has no sign")
        require(not any(x.args[1].is_condition for x in self.signs), "a factor is a condition")
        signs = [*map(_of_divisor, signs)]
        found = [throughout(self.spans, sign) for sign in signs if not _is_plain(sign)]
        filled = (throughout(self.spans, at_most(*span[1:])) for span in self.spans)
        return [*found, *filled] if self.is_strict else found


def _of_divisor(sign: Term) -> Term:
    """A reciprocal has the sign of its divisor."""
    factor = sign.args[1]
    is_reciprocal = factor.op is Op.DIV and factor.args[0] is ONE
    return apply(sign.op, ZERO, factor.args[1]) if is_reciprocal else sign


def _is_plain(sign: Term) -> bool:
    """Whether it holds of a square, or by the factor's interval."""
    factor = sign.args[1]
    if sign.op is Op.LE and factor.op is Op.POW and factor.value == 2:
        return True
    if sign.op is Op.EQ or not (span := intervals(factor)[factor]):
        return False
    return span[0] > 0 if sign.op is Op.LT else span[0] >= 0


def denied(sequent: Sequent) -> Sequent:
    """The same, with the denial of its goal as a premise."""
    denial = [] if sequent.goal is NEVER else [apply(Op.NOT, sequent.goal)]
    return sequent.knowing(*denial)._replace(goal=NEVER)


@rule
def by_signs(sequent: Sequent, *terms: Term) -> list[Sequent]:
    """The summands cancel, though none is below 0 and one is above. Their signs must be shown."""
    summands, ring = [*map(Summand.of, terms)], SumRing(sequent.forms, _MOST_MONOMIALS)
    needs = [need for each in summands for need in each.needs()]
    require(any(each.is_strict for each in summands), "no summand is above 0")
    total = combined(part for each in summands for part in ring.polynomial(each.value))
    require(not total, "the summands do not cancel")
    goals = dict.fromkeys(map(sequent.forms.canonical, [*needs, *ring.needs]))
    given = denied(sequent)
    return [given._replace(goal=goal) for goal in goals if not is_evident(goal, sequent.forms)]
