"""The summands of `by_signs`, as one equation and the signs of its factors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from bl_verify.claims.explanations.phrases import Phrases, tidied
from bl_verify.claims.explanations.proofs import ProofTree
from bl_verify.kernel.laws.signs import Summand
from bl_verify.logic.folds import IndexRange
from bl_verify.logic.ranges import unit_valued
from bl_verify.logic.terms import (
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    chain,
    const,
    substitute,
    subterms,
)


class Addend(NamedTuple):
    """`number` times the sum, over the spans and where the `tests` hold, of a product of powers.

    `signs` has what is known of each factor, with the premises that this needs.
    """

    number: Fraction
    spans: tuple[IndexRange, ...]
    tests: tuple[Term, ...]
    powers: dict[Term, int]
    signs: dict[Term, set[Term]]

    @property
    def is_zero(self) -> bool:
        return any(sign.op is Op.EQ for sign in self.signs)

    @property
    def is_strict(self) -> bool:
        return not self.tests and all(sign.op is Op.LT for sign in self.signs)

    def over(self, number: Fraction, powers: dict[Term, int]) -> Addend:
        left = Counter(self.powers)
        left.subtract(powers)
        return self._replace(
            number=self.number / number, powers={x: k for x, k in left.items() if k}
        )


def addends(tree: ProofTree, phrases: Phrases) -> list[Addend]:
    canonical = tree.sequent.forms.canonical
    needs = {part.sequent.goal: part.premises for part in tree.parts}
    found = []
    for summand in map(Summand.of, tree.step.args):
        new: dict[Term, Term] = {}
        for span in summand.spans:
            new[span.variable] = phrases.index(new.values())
        number, tests, powers, signs = Fraction(1), list[Term](), Counter[Term](), {}
        for sign in (each for each in summand.signs if each.op is not Op.GE):
            goals = map(canonical, Summand(summand.spans, (sign,)).needs())
            premises = set[Term]().union(*(needs.get(goal, ()) for goal in goals))
            factor = tidied(substitute(sign.args[1], new))
            test, factor = (
                _guard(factor) if summand.spans and sign.op is not Op.EQ else (None, factor)
            )
            tests += filter(None, [test])
            if factor.op is Op.CONST and sign.op is not Op.EQ:
                number *= factor.value
                continue
            is_reciprocal = factor.op is Op.DIV and factor.args[0] is ONE
            factor = factor.args[1] if is_reciprocal else factor
            powers[factor] += -1 if is_reciprocal else 1
            stated = apply(sign.op, ZERO, factor)
            signs[apply(Op.IMPLIES, test, stated) if test else stated] = premises
        spans = (IndexRange(*(substitute(x, new) for x in span)) for span in summand.spans)
        found.append(Addend(number, tuple(spans), tuple(dict.fromkeys(tests)), dict(powers), signs))
    return [each for each in found if each.number]


def _guard(factor: Term) -> tuple[Term | None, Term]:
    """A factor that is 0 unless a condition holds, as that and what it is then."""
    match factor:
        case Term(Op.IF, (test, value, other)) if other is ZERO:
            return test, value
        case Term(Op.IF, (test, other, value)) if other is ZERO:
            return tidied(apply(Op.NOT, test)), value
        case Term(Op.SUB, (one, Term(Op.IF, (test, yes, no)))) if one is yes is ONE and no is ZERO:
            return tidied(apply(Op.NOT, test)), ONE
    return None, factor


def written(addend: Addend, tree: ProofTree, phrases: Phrases, *, is_alone: bool = False) -> str:
    """A sum that is divided by the lengths of its ranges is a mean."""
    number, spans, tests, powers, _ = addend
    lengths = Counter(tree.sequent.forms.length(span) for span in spans)
    is_a_mean = not tests and all(powers.get(x, 0) <= -k for x, k in lengths.items())
    if is_a_mean:
        powers = addend.over(Fraction(1), {x: -k for x, k in lengths.items()}).powers
    indices = {span.variable for span in spans}
    inner = {x: k for x, k in powers.items() if not indices.isdisjoint(subterms(x))}
    outer = {x: k for x, k in powers.items() if x not in inner}
    total = []
    if spans:
        ranges = (f" for {phrases(i)} in {phrases(a)}..{phrases(b)}" for i, a, b in spans)
        filter = f" if {phrases(all_of(tests))}" if tests else ""
        body = phrases(_product(Fraction(1), inner))
        total = [f"{'mean' if is_a_mean else 'sum'}({body}{''.join(ranges)}{filter})"]
    if not total:
        whole = _product(number, outer)
        is_loose = whole.op in (Op.ADD, Op.SUB, Op.NEG, Op.IF) and not is_alone
        return f"({phrases(whole)})" if is_loose else phrases(whole)
    above = [str(number.numerator)] * (number.numerator != 1)
    above += (phrases.factor(_power(x, k)) for x, k in outer.items() if k > 0)
    below = [str(number.denominator)] * (number.denominator != 1)
    below += (phrases.factor(_power(x, -k)) for x, k in outer.items() if k < 0)
    return " / ".join([" * ".join([*above, *total]), *below])


def _power(x: Term, times: int) -> Term:
    return x if times == 1 else apply(Op.POW, x, value=times)


def _product(number: Fraction, powers: dict[Term, int]) -> Term:
    above = [const(number.numerator)] * (number.numerator != 1)
    above += (_power(x, k) for x, k in powers.items() if k > 0)
    below = [const(number.denominator)] * (number.denominator != 1)
    below += (_power(x, -k) for x, k in powers.items() if k < 0)
    return chain(Op.DIV, [chain(Op.MUL, above or [ONE]), *below])


def at_each_index(addend: Addend, sign: Term, phrases: Phrases) -> str:
    """With the first letters, so that a sign at one index reads as it does at another."""
    parts, new = subterms(sign), dict[Term, Term]()
    for span in (each for each in addend.spans if each.variable in parts):
        new[span.variable] = phrases.index(new.values())
    spans = [[substitute(x, new) for x in span] for span in addend.spans if span.variable in new]
    sign = substitute(sign, new)
    heads = (f"forall {phrases(i)} in {phrases(a)}..{phrases(b)}: " for i, a, b in spans)
    return "".join([*heads, phrases(sign)])


def notable(addend: Addend) -> Iterator[Term]:
    """The signs that a reader would not take for granted."""
    for sign in addend.signs:
        factor = sign.args[-1]
        is_plain = sign.op is Op.LE and factor.op is Op.POW and factor.value == 2
        parts = factor.args if factor.op is Op.SUB and factor.args[0].op is Op.CONST else [factor]
        is_a_range = all(x.op in (Op.VAR, Op.ELEMENT, Op.CONST) for x in parts)
        is_plain |= sign.op is Op.LE and factor in unit_valued(factor) and factor.op is not Op.SUB
        is_plain |= sign.op is Op.IMPLIES and tidied(sign.args[0]) is tidied(factor)
        is_needed = addend.is_zero == (sign.op is Op.EQ)
        needs_a_premise = any(x.op is not Op.GE or x.args[0].args for x in addend.signs[sign])
        if is_needed and not is_plain and (not is_a_range or needs_a_premise):
            yield sign
