"""From the lines of a monoid's script to the steps of a plan."""

from __future__ import annotations

from collections.abc import Container, Iterable

from bl_verify.kernel.laws.monoid import monotone
from bl_verify.kernel.laws.truth_values import factors
from bl_verify.kernel.sequents import Plan
from bl_verify.logic.terms import ONE, Op, Term, chain
from bl_verify.prover.encodings.encoder import Encoder
from bl_verify.prover.left_continuous.monoid import Monoid
from bl_verify.prover.left_continuous.paths import Monomial


def laws_cited(encoder: Encoder[str], monoid: Monoid, needed: Container[int]) -> Plan:
    """Those behind the needed lines of its script."""
    # `min(x, x)` has the name of x, which comes first and is the term that the laws are about.
    named = [*encoder.values.items(), *encoder.reals.items()]
    terms = {name: term for term, name in reversed(named)}

    def term_of(part: str | Monomial) -> Term:
        monomial = monoid.monomial_of(part) if isinstance(part, str) else part
        return _product((terms[x], k) for x, k in sorted(monomial))

    # For z3, a conjunction was the same with a factor 1 left out.
    with_ones = (x for x in encoder.values if x.op in (Op.TNORM, Op.POWER) and ONE in factors(x))
    pairs = [(term, _product(factors(term).items())) for term in with_ones]
    same = [monotone.step(*each, ONE) for pair in pairs for each in (pair, pair[::-1])]
    cited = (each for line, laws in monoid.cited.items() if line in needed for each in laws)
    steps = dict.fromkeys(law.step(*map(term_of, args)) for law, args in cited)
    return *same, *steps


def _product(counts: Iterable[tuple[Term, int]]) -> Term:
    powers = [x if k == 1 else Term(Op.POWER, (x,), k) for x, k in counts if x is not ONE]
    return chain(Op.TNORM, powers or [ONE])
