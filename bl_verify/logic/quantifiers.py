"""`forall`, `exists`, `inf` and `sup` over [0,1]."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from bl_verify.logic.binders import Named, bound, opened
from bl_verify.logic.terms import ALWAYS, Op, Term, subterms, var

_labels = count()


class Quantified(NamedTuple):
    """`op` joins the body's values wherever the filter holds: AND, OR, MIN (inf) or MAX (sup)."""

    op: Op
    variables: tuple[Term, ...]
    body: Term
    filter: Term = ALWAYS

    @classmethod
    def of(cls, term: Term, values: Sequence[Term]) -> Quantified:
        """A QUANTIFIED term, opened at these values."""
        filter, body = opened(term, tuple(values))
        return cls(term.value.op, tuple(values), body, filter)

    def closed(self, names: Sequence[str] = ()) -> Term:
        """The QUANTIFIED term. Its variables must be free ones, which it binds."""
        return bound(self.named(names))

    def named(self, names: Sequence[str] = ()) -> Term:
        """The same, left for `bound` to finish along with the quantifiers around it."""
        binder = Named(self.op, tuple(names or map(written_name, self.variables)), self.variables)
        return Term(Op.QUANTIFIED, (self.filter, self.body), binder)


def fresh_variable(name: str = "v") -> Term:
    """A variable that no term has yet."""
    return var(f"#{name}#{next(_labels)}")


def fresh_variables(term: Term) -> list[Term]:
    """One for each variable that a term binds."""
    return [fresh_variable(name) for name in term.value.names]


def primed_variables(term: Term, taken: Iterable[str]) -> list[Term]:
    """The variables that a term binds, by their own names, with primes on those that are taken."""
    names = list(taken)
    for name in term.value.names:
        while name in names:
            name += "'"
        names.append(name)
    return [var(name) for name in names[len(names) - len(term.value.names) :]]


def for_all(variables: Sequence[Term], condition: Term) -> Term:
    return Quantified(Op.AND, tuple(variables), condition).closed() if variables else condition


def written_name(variable: Term) -> str:
    """A name that could be typed. It is only for printing, so it need not be the only such."""
    return str(variable.value.family.lstrip("#").partition("#")[0])


def has_quantifier_or_call(terms: Iterable[Term]) -> bool:
    """Among these very terms; their operands are not looked at."""
    return any(term.op is Op.QUANTIFIED or term.op is Op.CALL for term in terms)


def is_quantified(*roots: Term) -> bool:
    return any(term.op is Op.QUANTIFIED for term in subterms(*roots))
