"""Spelling equal terms alike, where sums could not otherwise cancel.

To the linear programme, `log(V[i] / mean V)` and `log(U[i] / mean U)` are unrelated. Here a family
that a premise gives is put in, and then operands that are equal become one.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from itertools import permutations
from typing import NamedTuple

from bl_verify.base import budget
from bl_verify.kernel.laws import structure
from bl_verify.kernel.laws.folds import ends
from bl_verify.kernel.laws.polynomials import Polynomial, combined, constant, degree, scaled, single
from bl_verify.kernel.laws.rewriting import rewrite
from bl_verify.kernel.laws.summation import is_sum, throughout
from bl_verify.kernel.sequents import Sequent, Step, equal, provided
from bl_verify.logic.binders import is_closed, outermost
from bl_verify.logic.folds import Fold, fresh_indices, is_whole
from bl_verify.logic.terms import (
    ALWAYS,
    NEVER,
    Op,
    Term,
    all_of,
    apply,
    conjuncts,
    substitute,
    subterms,
)
from bl_verify.prover.answers import Planned, joined
from bl_verify.prover.sums.atoms import AtomTable, SearchRing
from bl_verify.prover.sums.closing import Closer, identity, shown

_MOST_EQUATIONS = 24
_OPAQUE = Op.ABS, Op.MIN, Op.MAX, Op.SQRT, Op.LOG, Op.EXP, Op.REAL_POW


class _Equation(NamedTuple):
    """The goal of its `sequent`. `kept` are the premises that stay once it has been used."""

    sequent: Sequent
    is_an_identity: bool
    kept: tuple[Term, ...]


def _operands(term: Term) -> tuple[Term, ...]:
    """Those that multiplying out does not reach."""
    return term.args if term.op in _OPAQUE else term.args[1:] if term.op is Op.DIV else ()


class Rewriting:
    """`sequent` is what is left to show. It `is_useful` if more can cancel there."""

    def __init__(self, sequent: Sequent) -> None:
        premises = tuple(dict.fromkeys(x for each in sequent.premises for x in conjuncts(each)))
        self._first = structure.given.step(*premises)
        self.sequent, self.is_useful = sequent._replace(premises=premises), False
        self._ring, self._equations = SearchRing(sequent.forms), list[_Equation]()
        self._atoms, self._used = AtomTable(self._ring), set[Term]()
        self._excepted: set[Term] = set()
        for premise in premises:
            if premise in self.sequent.premises and (equation := self._definition(premise)):
                self._use(equation, instead_of=premise)
                self.is_useful = True
        while self._has_room and (equation := next(self._exceptions(), None)):
            self._use(equation)
            self.is_useful = True
        while self._has_room and (pair := next(self._equal_operands(), None)):
            if not self._multiply_out(pair):
                self._use(pair)
                self.is_useful = True
        while self.is_useful and self._has_room and self._multiply_out(self.sequent.goal):
            pass

    @property
    def _has_room(self) -> bool:
        return len(self._equations) < _MOST_EQUATIONS

    def steps(self, close: Closer) -> Planned | None:
        """Those that lead to `sequent`; or None if an equation was not proved."""
        found: list[Planned | Step] = [self._first]
        for sequent, is_an_identity, kept in self._equations:
            if not (proof := (identity if is_an_identity else shown)(sequent, close)):
                return None
            found += [structure.cut.step(sequent.goal), proof, rewrite.step(sequent.goal)]
            found.append(structure.given.step(*kept))
        return joined(*found)

    def _use(
        self, equation: Term, *, instead_of: Term | None = None, is_an_identity: bool = False
    ) -> None:
        """Only a family's own equation stays, since it says that its members are in its range."""
        budget.check(200)
        equation = self.sequent.forms.canonical(equation)
        side, rest = structure.cut(self.sequent, equation)
        (rest,) = rewrite(rest, equation)
        pairs = zip(self.sequent.premises, rest.premises, strict=False)
        kept = [new for old, new in pairs if old is not instead_of]
        kept += [equation] if instead_of else []
        self.sequent = rest._replace(premises=tuple(dict.fromkeys(kept)))
        self._equations.append(_Equation(side, is_an_identity, self.sequent.premises))
        self._used.add(equation)

    def _parts(self) -> list[Term]:
        """Of the goal and the premises, inner ones first, with each sum opened at an index."""
        ring = self._ring

        def operands(term: Term) -> tuple[Term, ...]:
            if is_sum(term) and not ring.indices_in(*term.args[:2]):
                index = ring.index(ends(term), ring.indices_in(term))
                return (Fold.of(term, [index]).body,)
            return outermost(term)

        return subterms(self.sequent.goal, *self.sequent.premises, operands=operands)

    def _definition(self, premise: Term) -> Term | None:
        """What it says of each member of a family in an operand, over the range of the sums."""
        if premise.op is not Op.FOLD or premise.value.op is not Op.AND:
            return None
        hidden = subterms(*(x for part in self._parts() for x in _operands(part)))
        families = {x.value.family for x in hidden if x.op is Op.ELEMENT}
        ring, plus = self._ring, self._ring.forms.plus
        (_, first, last), *others = Fold.of(premise, fresh_indices(premise, "definition")).ranges
        span = ring.near(first, last)
        if span not in ring.ranges or any(each[1:] != (first, last) for each in others):
            return None
        index = ring.index(span)
        fold = Fold.of(premise, [index, *[first] * len(others)])
        guard, body = fold.body.args if fold.body.op is Op.IMPLIES else (ALWAYS, fold.body)
        early, late = ring.forms.offset(first, span[0]) or 0, ring.forms.offset(span[1], last) or 0
        lacking = [plus(span[0], k) for k in range(early)]
        lacking += (plus(span[1], -k) for k in range(late))
        guard = all_of([*(apply(Op.NE, index, x) for x in lacking), fold.filter, guard])
        for member, formula in permutations(body.args) if body.op is Op.EQ else ():
            if member.op is Op.ELEMENT and member.args == (index,):
                own = (x for x in subterms(formula) if x.op is Op.ELEMENT and index in subterms(x))
                family = member.value.family
                if family in families and all(x.value.family != family for x in own):
                    said = provided(guard, equal(member, formula))
                    return throughout([ring.spans[index]], said)
        return None

    def _exceptions(self) -> Iterator[Term]:
        """What `U[i] + (if i = 1 then d else 0)`, in an operand, is at each other index."""
        ring = self._ring
        hidden = subterms(
            *(x for part in self._parts() for x in _operands(part)), operands=outermost
        )
        for term in reversed(hidden):
            parts, indices = subterms(term), ring.indices_in(term)
            if len(indices) != 1 or term.is_condition or any(x.op is Op.FOLD for x in parts):
                continue
            tests = [
                x for x in parts if x.op is Op.EQ and is_whole(x.args[0]) and indices[0] in x.args
            ]
            guard = all_of(apply(Op.NE, *x.args) for x in tests)
            plain = ring.polynomial(substitute(term, dict.fromkeys(tests, NEVER))) if tests else ()
            said = provided(guard, equal(term, self._atoms.spelled(plain)))
            equation = ring.forms.canonical(throughout([ring.spans[indices[0]]], said))
            if tests and self._excepted.isdisjoint(subterms(equation)):
                self._excepted |= {x for x in subterms(equation) if x.op is Op.IF}
                yield equation

    def _equal_operands(self) -> Iterator[Term]:
        """That an operand with a sum or a quotient equals a shorter one, or a number."""
        ring, known = self._ring, dict[Polynomial, Term]()
        for written in (x for part in self._parts() for x in _operands(part)):
            if len(old := ring.indices_in(written)) > 1:
                continue
            new = ring.moved(old, (), ())[0]
            operand = substitute(written, dict(zip(old, new, strict=True)))
            f = self._reduced(ring.polynomial(operand))
            is_a_number = not any(monomial for monomial, _ in f)
            other = known.setdefault(f, self._atoms.spelled(f) if is_a_number else operand)
            short, long = sorted((other, operand), key=lambda x: len(subterms(x)))
            spans = [ring.spans[x] for x in ring.indices_in(long, short)]
            is_hidden = any(x.op in (Op.FOLD, Op.DIV) for x in subterms(long))
            if long is not short and is_hidden and len(spans) <= 1:
                equation = ring.forms.canonical(throughout(spans, equal(long, short)))
                yield from [equation] * (equation not in self._used)

    def _multiply_out(self, root: Term) -> bool:
        """The innermost sum with no index that is not in its normal form, if there is one."""
        for total in (x for x in subterms(root) if is_sum(x) and is_closed(x)):
            normal = self._ring.forms.canonical(self._atoms.spelled(self._ring.polynomial(total)))
            if total not in subterms(normal) and equal(normal, total) not in self._used:
                self._use(equal(total, normal), is_an_identity=True)
                return True
        return False

    def _reduced(self, f: Polynomial) -> Polynomial:
        """Each linear equation among the premises is solved for an atom, and that is put in."""
        ring, solved = self._ring, dict[int, Polynomial]()

        def put(f: Polynomial) -> Polynomial:
            for atom, g in solved.items():
                factors = (
                    [constant(c), *(g if k == atom else single((k,)) for k in m)] for m, c in f
                )
                f = combined(part for each in factors for part in reduce(ring.times, each))
            return f

        for premise in (x for x in self.sequent.premises if x.op in (Op.EQ, Op.NE)):
            # Two indices that differ make a test 0.
            said = apply(Op.SUB if premise.op is Op.EQ else Op.EQ, *premise.args)
            row = put(ring.polynomial(said))
            if row and degree(row) == 1 and len(pivot := row[-1][0]) == 1:
                solved[pivot[0]] = scaled(-1 / Fraction(row[-1][1]), row[:-1])
        return put(f)
