"""The facts of a sequent: those of its premises, and those of each operation that they speak of."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from bl_verify.kernel.laws import folds as laws
from bl_verify.kernel.laws.polynomials import constant, minus
from bl_verify.kernel.laws.signs import denied
from bl_verify.kernel.laws.structure import is_evident
from bl_verify.kernel.laws.summation import Ends, is_sum
from bl_verify.kernel.sequents import Sequent, at_most
from bl_verify.logic.binders import is_closed, outermost
from bl_verify.logic.folds import Fold, is_simple_fold
from bl_verify.logic.instances import indices_of
from bl_verify.logic.terms import (
    ONE,
    ZERO,
    Op,
    Term,
    apply,
    conjuncts,
    subterms,
)
from bl_verify.logic.variables import WHOLES
from bl_verify.prover.sums.atoms import Abbreviating, AtomTable, Factor, SearchRing
from bl_verify.prover.sums.conditions import Case, Setting, Supposed, is_likely_positive
from bl_verify.prover.sums.likeness import multiples
from bl_verify.prover.sums.logarithms import Tangents
from bl_verify.prover.sums.operations import Operations

_MOST_NAMED, _MOST_ROUNDS = 4, 8


class Facts(Supposed):
    """`named` has, for each range, the single indices in it that are spoken of."""

    def __init__(self, sequent: Sequent, case: Case) -> None:
        ring = (Abbreviating if case.abbreviates else SearchRing)(sequent.forms)
        super().__init__(sequent, case, AtomTable(ring))
        self._operations, self._logarithms = Operations(ring, sequent.logic), Tangents(self.atoms)
        # The atoms in the operands of logarithms and powers.
        self._inner: dict[int, None] = {}
        self._signed: set[Term] = set()
        self._described: set[int] = set()
        self._register_ranges(sequent.failure)
        premises = denied(sequent).premises
        wanted = {*case.wanted, *premises[len(sequent.premises) :]}
        stated = {*case.laws, *(law for *_, law in case.reached)}
        parts = [x for each in reversed(premises) if each not in stated for x in conjuncts(each)]
        for premise in parts:
            self.learn(premise, Setting((premise,), is_wanted=premise in wanted))
        for filled in (at_most(*span) for span in [*ring.ranges]):
            if not is_evident(filled, sequent.forms):
                self.learn(apply(Op.OR, filled, apply(Op.NOT, filled)), Setting(()))
        if not case.is_hopeful or any(x.relation is Op.LT and x.indices for x in self.wanted):
            self._name_weights(parts)
        self._close()
        for equation in multiples(self._terms(), self.atoms):
            self.learn(equation, Setting((), ring.indices_in(equation)))
        for more in (self._restate, self._relate)[not case.is_hopeful :]:
            if any(x.op.row.is_transcendental for x in self._terms()) and self._has_logarithms():
                more()
                self._close()
        self.named = {span: self._named_in(span) for span in ring.ranges}

    def _register_ranges(self, root: Term) -> None:
        """Of those that are near one another, one such as `1..n` stands for all."""
        spans = [term.args[:2] for term in subterms(root) if is_sum(term)]
        spans = spans or [term.args[:2] for term in subterms(root) if is_simple_fold(term)]
        for first, last in sorted(spans, key=lambda x: (x[0] is not ONE, bool(x[1].args))):
            if is_closed(first) and is_closed(last):
                self.ring.index(self.ring.near(first, last))

    def _name_weights(self, premises: list[Term]) -> None:
        """A sum above 0 has a member above 0, which keeps a weighted sum of strict facts strict."""
        for premise in premises:
            match premise:
                case Term(Op.EQ | Op.GT, (total, Term(Op.CONST, _, c))) | Term(
                    Op.EQ | Op.LT, (Term(Op.CONST, _, c), total)
                ):
                    if is_sum(total) and (c > 0 or (c == 0 and premise.op is not Op.EQ)):
                        law = partial(laws.passes_its_unit, self.sequent, total, laws.ABOVE)
                        fold, setting = self.witnessed(total, Setting((premise,)), law)
                        self.learn(apply(Op.LT, ZERO, fold.body), setting)

    def _close(self) -> None:
        """Describe each operation that is spoken of, and then those that this brings in."""
        for _ in range(_MOST_ROUNDS):
            size = len(self.known) + len(self._inner)
            self.atoms.note_ranges()
            for atom in map(self._first, self.spoken_of()):
                if atom not in self._described:
                    self._described.add(atom)
                    self._describe(atom)
            for atom in self.divisors() if self.case.is_hopeful else ():
                term = self.ring.term(atom)
                self._of_divisor(term.args[1] if self.is_reciprocal(atom) else term, term)
            self.settle()
            if len(self.known) + len(self._inner) == size:
                break

    def _of_divisor(self, divisor: Term, term: Term) -> None:
        """The term has its sign."""
        if is_likely_positive(divisor):
            for each in (divisor, term):
                self.add(Op.LT, each, Setting(()))
        elif divisor not in self._signed:
            self._signed.add(divisor)
            above, below = (apply(op, term, ZERO) for op in (Op.GT, Op.LT))
            self.learn(apply(Op.IF, apply(Op.LT, ZERO, divisor), above, below), Setting(()))

    def _terms(self) -> list[Term]:
        atoms = dict.fromkeys(map(self._first, self.spoken_of()))
        return [self.ring.term(k) for k in atoms if k not in self.ring.sums]

    def _has_logarithms(self) -> bool:
        """A `prod` has one only once it is known to be above 0."""
        products = (x for x in self._terms() if x.op is Op.FOLD and x.value.op is Op.MUL)
        return all(self.why(apply(Op.LT, ZERO, each)) is not None for each in products)

    def _restate(self) -> None:
        """With logarithms on both sides, or with none."""
        for factor in [x for x in self.known.values() if x.sources]:
            setting = Setting(factor.sources, factor.indices, is_wanted=factor in self.wanted)
            found = [*self._logarithms.without_logarithms(factor.relation, factor.f)]
            found += self._logarithms.raised(factor.relation, factor.f)
            found = found if self.ring.ranges else []
            found += (
                self._logarithms.of_both_sides(factor.relation, factor.f)
                if setting.is_wanted
                else ()
            )
            for condition in found:
                self.learn(condition, setting)

    def _relate(self) -> None:
        """The tangents are stated once, so that they are among the claim's own terms."""
        guards = dict(self._guards())
        own = {*map(self.ring.forms.canonical, self.parts())}
        terms = [x for x in self._terms() if x.op is not Op.LOG or x in own]
        terms.sort(key=lambda term: not self.ring.indices_in(term))
        for term in terms if self.case.is_hopeful and not guards else ():
            if term.op in (Op.LOG, Op.REAL_POW):
                self.add(Op.LT, term.args[0], Setting(()))
        for condition in self._logarithms.between(terms, guards):
            self.learn(condition, Setting((), self.ring.indices_in(condition)))

    def _guards(self) -> Iterator[tuple[Term, Term]]:
        """Each logarithm that is taken only where a condition holds, with that."""
        for term in self.parts():
            if term.op is Op.IF:
                for guard, branch in (
                    (term.args[0], term.args[1]),
                    (apply(Op.NOT, term.args[0]), term.args[2]),
                ):
                    yield from (
                        (self.ring.forms.canonical(x), guard)
                        for x in subterms(branch, operands=outermost)
                        if x.op is Op.LOG
                    )

    def parts(self) -> list[Term]:
        """The subterms of the premises' margins, with each sum opened at an index."""
        ring = self.ring

        def operands(term: Term) -> tuple[Term, ...]:
            if is_sum(term) and not ring.indices_in(*term.args[:2]):
                index = ring.index(ring.near(*term.args[:2]), ring.indices_in(term))
                return (Fold.of(term, [index]).body,)
            return () if term.op in (Op.FOLD, Op.QUANTIFIED, Op.ELEMENT) else term.args

        return subterms(*(x for each in self.margins for x in operands(each)), operands=operands)

    def divisors(self) -> list[int]:
        return [self._first(abs(k)) for k in self._factors() if k < 0 or self.is_reciprocal(k)]

    def _first(self, atom: int) -> int:
        """The same at the first indices."""
        return self.ring.moved(self.ring.indices[atom], (atom,), ())[1][0]

    def _factors(self) -> list[int]:
        found = {
            k: None for _, f in self.known for monomial, _ in f for k in monomial
        } | self._inner
        members = (k for atom in found for k in self.ring.sums.get(abs(atom), ((), ()))[1])
        return [*dict.fromkeys([*found, *members])]

    def bearing(self) -> list[Factor]:
        """Without those on an index that is no factor of anything else."""
        known = {x: {abs(k) for m, _ in x.f for k in m} for x in self.known.values()}
        atoms = {k for each in known.values() for k in each}
        wholes = {k for k in atoms if k not in self.ring.sums and self.ring.term(k).range is WHOLES}
        idle = wholes.difference(self.atoms.lengths, *(x for x in known.values() if x - wholes))
        idle -= {k for _, member in self.ring.sums.values() for k in map(abs, member)}
        return [factor for factor, own in known.items() if idle.isdisjoint(own)]

    def spoken_of(self) -> list[int]:
        """The atoms of the facts, and of their sums' members."""
        return [*dict.fromkeys(map(abs, self._factors()))]

    def _describe(self, atom: int) -> None:
        ring, setting = self.ring, Setting((), self.ring.indices[atom])
        if atom in ring.sums:
            if not setting.indices and any(map(self._is_shifted, ring.sums[atom][1])):
                self.state(laws.shifts(self.sequent, ring.term(atom)))
            return
        term = ring.term(atom)
        for operand in term.args if term.op.row.is_transcendental else ():
            self._inner |= {k: None for monomial, _ in ring.polynomial(operand) for k in monomial}
        if len(setting.indices) == 1 and self._is_shifted(atom):
            square = Fold(Op.ADD, (ring.spans[setting.indices[0]],), apply(Op.POW, term, value=2))
            self.state(laws.shifts(self.sequent, ring.forms.canonical(square.closed())))
        if term.op is Op.FOLD and not setting.indices:
            if term.value.op in (Op.MIN, Op.MAX) and self._must_be_reached(atom, term):
                self.reach(term, setting)
            elif term.value.op is Op.MUL:
                self.state(laws.logarithm_of_a_product(self.sequent, term))
            elif term.value.op is Op.TNORM:
                self.state(laws.in_this_logic(self.sequent, term))
        is_guarded = term.op is Op.LOG and term in dict(self._guards())
        for condition in (
            () if is_guarded else (*self._operations.of(atom), *self._logarithms.of_one(term))
        ):
            self.learn(condition, setting)

    def _must_be_reached(self, atom: int, extreme: Term) -> bool:
        """Not if a maximum is only said to be small, or a minimum to be large."""
        lengths, found = self.atoms.lengths, list[bool]()
        for factor in (each for each in self.known.values() if each.sources):
            having = (x for x in factor.f if atom in x[0])
            by_power = sorted(
                having, key=lambda x: sum((k in lengths) - (-k in lengths) for k in x[0])
            )
            leading = {tuple(k for k in m if abs(k) not in lengths): c for m, c in by_power}
            found += (
                factor.relation is Op.EQ or laws.trend(extreme) * c > 0 for c in leading.values()
            )
        return any(found) or not found

    def _is_shifted(self, atom: int) -> bool:
        indices = (x for part in subterms(self.ring.term(atom)) for x in indices_of(part))
        return any(index.args and self.ring.indices_in(index) for index in indices)

    def _named_in(self, span: Ends) -> list[Term]:
        ring = self.ring
        roots = [ring.term(k) for k in self.spoken_of() if k not in ring.sums]
        single = dict.fromkeys(x for term in subterms(*roots) for x in indices_of(term))
        names = (x for x in single if is_closed(x) and not ring.indices_in(x))
        return [x for x in names if self._is_within(x, span)][:_MOST_NAMED]

    def _is_within(self, index: Term, span: Ends) -> bool:
        """Whether it is likely to be."""
        forms, (first, last) = self.ring.forms, span
        gaps = forms.offset(index, first), forms.offset(last, index)
        if gaps != (None, None):
            return all(gap is None or gap >= 0 for gap in gaps)
        room = self.ring.polynomial(apply(Op.SUB, last, index))
        return any((Op.LE, minus(room, constant(k))) in self.known for k in range(3))
