"""The factor that a definition is written with, and spelling a factor for its user."""

from __future__ import annotations

from collections import Counter

from bl_verify.logic.items import Fairness
from bl_verify.logic.logics import GODEL, PRODUCT, Logic
from bl_verify.logic.ranges import unit_valued
from bl_verify.logic.terms import ONE, ZERO, Op, Term, apply, bottom_up, chain, substitute, var

_MOST_CONJUNCTS = 1_000
# How else the conjunction of truth values is written, in the logics where it has another name.
_CONJUNCTIONS: dict[Logic, set[Op]] = {PRODUCT: {Op.MUL}, GODEL: {Op.MEET, Op.MIN}}


def factor_of(item: Fairness) -> Term | None:
    """The factor F, if the definition is one or is written as `S & E & F` or `S -> S & E & F`."""
    s, e, written = item.membership, item.discrimination, item.expression
    if item.kind == "factor":
        return written
    if item.kind == "bias":
        if factor := _without(written, s, e):
            return factor
        written = _without(written, s) or ZERO
    if written.op is Op.RESIDUUM and _without(written.args[0], s) is ONE:
        return _without(written.args[1], s, e)
    return None


def with_conjunctions(root: Term, logic: Logic) -> Term:
    """The term with `&` wherever this logic's conjunction is written in another way."""
    unit = unit_valued(root)

    def step(term: Term, args: list[Term]) -> Term:
        if term.op in _CONJUNCTIONS.get(logic, ()) and unit.issuperset(term.args):
            return chain(Op.TNORM, args)
        return apply(term.op, *args, value=term.value)

    return bottom_up(root, step)


def as_input(term: Term, item: Fairness) -> Term | None:
    """What to write in the definition to get this term, given that `S` and `E` are replaced."""
    meanings = {var("S"): item.membership, var("E"): item.discrimination}
    named = substitute(term, {meaning: name for name, meaning in meanings.items()})
    return next((each for each in (term, named) if substitute(each, meanings) is term), None)


def _conjuncts(*terms: Term) -> list[Term]:
    found: list[Term] = []
    stack = list(reversed(terms))
    while stack and len(found) < _MOST_CONJUNCTS:
        match term := stack.pop():
            case Term(Op.TNORM, operands):
                stack += reversed(operands)
            case Term(Op.POWER, (base,), times) if times >= 1:
                stack += [apply(Op.POWER, base, value=times - 1), base][times == 1 :]
            case _ if term is not ONE:
                found.append(term)
    return found + stack


def _without(conjunction: Term, *parts: Term) -> Term | None:
    """The conjunction less these parts' conjuncts, in any order; None if it lacks one."""
    have, wanted = Counter(_conjuncts(conjunction)), Counter(_conjuncts(*parts))
    if wanted - have:
        return None
    rest = [x if k == 1 else apply(Op.POWER, x, value=k) for x, k in (have - wanted).items()]
    return chain(Op.TNORM, rest or [ONE])
