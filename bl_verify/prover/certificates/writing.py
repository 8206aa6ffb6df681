"""Writing a certificate: only the steps that a contradiction rests on, in the kernel's numbers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from bl_verify.kernel.certificates import folds
from bl_verify.kernel.certificates.inequalities import Clause, Literal, Polynomial
from bl_verify.kernel.certificates.meanings import Meanings
from bl_verify.kernel.certificates.refutations import TRUE, Atoms
from bl_verify.kernel.sequents import namer
from bl_verify.logic.binders import BINDERS, outermost
from bl_verify.logic.folds import Fold
from bl_verify.logic.quantifiers import Quantified
from bl_verify.logic.terms import BOOLEAN, Op, Term, as_stored, subterms, var
from bl_verify.prover.certificates.search import Follows, Search, Sum


class Cited(NamedTuple):
    """A law's name and its terms."""

    name: str
    terms: tuple[Term, ...]


class Stated(NamedTuple):
    """The clause of a law that is at this place among its clauses."""

    law: Cited
    at: int
    clause: Clause


class TermRows:
    """Numbers for terms, with a row for each that the kernel does not have from the claim."""

    def __init__(self, roots: Sequence[Term]) -> None:
        self.rows: list[list[Any]] = []
        self._numbers = {term: at for at, term in enumerate(subterms(*roots, operands=outermost))}

    def __call__(self, *roots: Term) -> list[int]:
        def parts(term: Term) -> Sequence[Term]:
            if term in self._numbers or term.op not in BINDERS:
                return () if term in self._numbers else term.args
            if term.op is Op.QUANTIFIED:
                new = namer(term)
                inner = Quantified.of(term, [var(new()) for _ in term.value.names])
                return [inner.body, inner.filter, *inner.variables]
            fold = Fold.of(term, folds.counters(term))
            return [fold.body, fold.filter, *(part for span in fold.ranges for part in span)]

        for term in subterms(*roots, operands=parts):
            if term not in self._numbers:
                self.rows.append(_row(term, [self._numbers[part] for part in parts(term)]))
                self._numbers[term] = len(self._numbers)
        return [self._numbers[root] for root in roots]


def _row(term: Term, parts: list[int]) -> list[Any]:
    if term.op is Op.CONST:
        return ["CONST", *term.value.as_integer_ratio()]
    if term.op is Op.FOLD:
        ranges = (parts[at : at + 3] for at in range(2, len(parts), 3))
        return ["FOLD", term.value.op.name, *parts[:2], *ranges]
    kind, value = as_stored(term)
    value = value.op.name if term.op is Op.QUANTIFIED else value
    return [kind, *([] if value is None or term.op in BOOLEAN else [value]), *parts]


def needed(search: Search) -> list[int]:
    """The clauses that the contradiction rests on, each after its reasons."""
    found, stack = set[int](), [search.contradiction or 0]
    while stack:
        if (at := stack.pop()) not in found:
            found.add(at)
            if isinstance(origin := search.origins[at], Follows):
                stack += [*origin.reasons, *origin.facts]
    return sorted(found)


def steps(search: Search, supposition: Literal, meanings: Meanings, rows: TermRows) -> list[Any]:
    """The kernel numbers atoms and clauses as it meets them, so this does the same."""
    old, new = search.arithmetic.atoms, Atoms(meanings.wholes)
    unknowns, written = list(meanings.unknowns), list[Any]()
    origins = {at: search.origins[at] for at in needed(search)}
    numbers, count = {at: 1 for at, origin in origins.items() if origin is None}, 1
    new.number(supposition)

    def renumbered(literal: int) -> int:
        atom = old.atoms[abs(literal)]
        if atom not in new.numbers and isinstance(atom, tuple):
            factors = [[unknowns[at] for at in monomial] for monomial, _ in atom]
            spelled = [[x for t, aspect in f for x in (*rows(t), int(aspect))] for f in factors]
            written.append(["atom", [[c, *f] for (_, c), f in zip(atom, spelled, strict=True)]])
            new.number(Literal(Polynomial(atom), True))
        return new.numbers[atom] if literal > 0 else -new.numbers[atom]

    laws: dict[Cited, list[tuple[int, Stated]]] = {}
    for at, origin in origins.items():
        if isinstance(origin, Stated):
            laws.setdefault(origin.law, []).append((at, origin))
    for (name, terms), stated in laws.items():
        written.append([name, rows(*terms), [origin.at for _, origin in stated]])
        for at, origin in stated:
            numbers[at] = count = count + 1
            for literal in origin.clause:
                new.number(literal)
    for at, origin in origins.items():
        match origin:
            case Sum(conflict):
                literals = [renumbered(literal) for literal, _ in conflict]
                written.append(["sum", literals, search.arithmetic.multipliers(conflict)])
            case Follows(reasons):
                clause = [renumbered(x) for x in search.clauses[at] if x != -TRUE]
                written.append(["follows", clause, [numbers[reason] for reason in reasons]])
            case _:
                continue
        numbers[at] = count = count + 1
    return written
