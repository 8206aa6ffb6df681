"""Taking a normalised leaf apart into cases."""

from __future__ import annotations

from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import Sequent, rule
from bl_verify.logic.terms import Op, Term, all_of, subterms


@rule
def each_way(sequent: Sequent, demand: Term) -> list[Sequent]:
    """One of the leaf's demands is that something fails. Take each way in which it can."""
    found, ways = demands(sequent.failure), ways_to_fail(demand)
    require(demand in found and ways, "this is no demand that can be met in several ways")
    return [sequent.as_if(all_of(way if x is demand else x for x in found)) for way in ways]


def demands(condition: Term) -> list[Term]:
    """Conditions that together say the same."""

    def parts(term: Term) -> tuple[Term, ...]:
        match term:
            case Term(Op.AND, each):
                return each
            case Term(Op.NOT, (Term(Op.OR, each),)):
                return tuple(map(_negated, each))
            case Term(Op.NOT, (Term(Op.NOT, each),)):
                return each
        return ()

    return [term for term in subterms(condition, operands=parts) if not parts(term)]


def ways_to_fail(demand: Term) -> list[Term]:
    """Conditions of which one holds just if the demand does; or none."""
    match demand.args if demand.op is Op.NOT else ():
        case (Term(Op.AND, parts),):
            return [*map(_negated, parts)]
        case (Term(Op.IFF, (p, q)),):
            return [all_of([p, _negated(q)]), all_of([q, _negated(p)])]
        case (Term(Op.LE, (Term(Op.MAX, parts), high)),):
            return [_negated(Term(Op.LE, (x, high))) for x in parts]
        case (Term(Op.LE, (low, Term(Op.MIN, parts))),):
            return [_negated(Term(Op.LE, (low, x))) for x in parts]
    return []


def _negated(condition: Term) -> Term:
    return Term(Op.NOT, (condition,))
