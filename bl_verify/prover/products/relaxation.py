"""A condition as a linear script, in which each monomial is an unknown of its own.

Beside the condition, the script takes only what the kernel's laws give.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from bl_verify.kernel.laws.polynomials import Coefficient, Monomial, Polynomial, constant, minus
from bl_verify.kernel.laws.products import ProductLemma, Sign
from bl_verify.kernel.laws.quotients import cleared
from bl_verify.kernel.laws.ring import Ring, product
from bl_verify.kernel.laws.short_factors import ShortFactors, short_factors
from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import LEAF, Plan, Step
from bl_verify.logic.logics import Logic
from bl_verify.logic.terms import COMPARISONS, Op, Term, bottom_up
from bl_verify.logic.variables import REALS, UNIT_INTERVAL
from bl_verify.prover.encodings.algebras import Algebra, V
from bl_verify.prover.encodings.encoder import Encoder
from bl_verify.prover.encodings.script import ZERO, Core, call, number
from bl_verify.prover.encodings.shape import Shape

_number = cache(number)
_COMPARED = {Op.LE, Op.EQ, Op.MIN, Op.MAX, Op.TNORM, Op.IF, Op.MUL, Op.DIV, Op.SQRT}
_SPELLINGS = {Op.IMPLIES: "=>", Op.IFF: "="}


class Relaxation(Encoder[V]):
    """`is_long` says which factors become variables. `names` are those of the monomials.

    `stated` has each law that was added, and the line of the script that asserts it.
    """

    def __init__(
        self, root: Term, logic: Logic, algebra: Algebra[V], is_long: Callable[[Polynomial], bool]
    ) -> None:
        self.ring = Ring()
        self.factors = ShortFactors(root, logic, self.ring, is_long)
        self.names: dict[Monomial, str] = {}
        self.stated: dict[ProductLemma | Step, int] = {}
        # The terms that have a number in the script, from the innermost.
        self.numeric: dict[Term, None] = {}
        self._signs: dict[Sign, str] = {}
        super().__init__(Shape(self.factors.condition), algebra, bounds=True)
        # The condition itself says these.
        self._true = {Sign(f) for term in self.factors.spans for f in self.margins(term)}

    def margins(self, factor: Term) -> list[Polynomial]:
        """Its distances to the ends of its span."""
        f, span = self.ring.polynomial(factor), self.factors.spans.get(factor)
        return [minus(f, constant(span[0])), minus(constant(span[1]), f)] if span else []

    def text(self, f: Polynomial) -> str:
        return call("+", [self._summand(monomial, c) for monomial, c in f]) if f else ZERO

    def _summand(self, monomial: Monomial, coefficient: Coefficient) -> str:
        if not monomial:
            return _number(coefficient)
        name = self.names.get(monomial) or self._name(monomial)
        return name if coefficient == 1 else f"(* {_number(coefficient)} {name})"

    def _name(self, monomial: Monomial) -> str:
        atom = self.ring.atoms[monomial[0]]
        for at in monomial if len(monomial) > 1 else ():
            self._summand((at,), 1)
        is_free = len(monomial) > 1 or atom.op is Op.LOG_ABS
        is_encoded = atom in self.reals or atom in self.values or atom.range is UNIT_INTERVAL
        require(is_free or is_encoded, "a lemma speaks of a term that the script does not have")
        self.names[monomial] = self.script.declare() if is_free else self._real(atom)
        return self.names[monomial]

    def _encode(self, term: Term, polarity: int) -> None:
        super()._encode(term, polarity)
        # Asking for the numbers of mere values would only make more views.
        formulas = term.args if term.is_condition else (term, *term.args)
        if self.algebra.is_numeric or not self.shape.native.issuperset(formulas):
            self.numeric[term] = None
            for part in [*self.parts(term), term] if term.op in _COMPARED else ():
                if not part.is_condition:
                    self.text(self.ring.polynomial(part))

    def parts(self, term: Term) -> list[Term]:
        """Its operands in the script, where a chain of one operator is one term."""
        is_chain = term.op in (Op.MIN, Op.MAX, Op.TNORM)
        return [*self._operands(term)] if is_chain else [*term.args]

    def _arithmetic(self, term: Term) -> str:
        polynomial, script = self.ring.polynomial, self.script
        if term.op in (Op.ADD, Op.SUB, Op.MUL):
            return script.define(self.text(polynomial(term)))
        if term.op not in (Op.DIV, Op.SQRT):
            return super()._arithmetic(term)
        self.reals[term] = name = script.declare()
        other = term.args[1] if term.op is Op.DIV else term
        undone = self.text(product(polynomial(term), polynomial(other)))
        if term.op is Op.DIV:
            top, bottom = map(self._real, term.args)
            script.require(f"(or (= {bottom} 0.0) (= {undone} {top}))")
        else:
            self._is_root(name, undone, term.args[0])
        return name

    def state(self, lemma: ProductLemma) -> None:
        if lemma not in self.stated:
            clauses = [
                call("=>", [*(self._sign(x) for x in guards if x not in self._true), self._sign(y)])
                for guards, y in lemma.clauses(self.ring)
            ]
            self.stated[lemma] = self.script.require(call("and", clauses or ["true"]))

    def _sign(self, sign: Sign) -> str:
        if sign not in self._signs:
            self._signs[sign] = f"({'>' if sign.is_strict else '>='} {self.text(sign.f)} 0.0)"
        return self._signs[sign]

    def clear(self, *args: Term) -> Term:
        """State `cleared` of some of the script's terms, and return what it says."""

        def operands(term: Term) -> tuple[Term, ...]:
            return () if term in self._truths or term.op in COMPARISONS else term.args

        def step(term: Term, parts: list[str]) -> str:
            if term in self._truths:
                return self._truths[term]
            if term.op in COMPARISONS:
                parts = [self.text(self.ring.polynomial(side)) for side in term.args]
            return f"({_SPELLINGS.get(term.op, term.op.value)} {' '.join(parts)})"

        fact = cleared(*args)
        self.stated[cleared.step(*args)] = self.script.require(bottom_up(fact, step, operands))
        return fact

    def plan(self, core: Core) -> Plan:
        """With only the laws that are needed."""
        lines = core([*self.stated.values()])
        long = (term for new, term in self.factors.stands_for.items() if new.range is REALS)
        needed = (law for law, line in self.stated.items() if line in lines)
        steps = (law.step(self.ring) if isinstance(law, ProductLemma) else law for law in needed)
        return short_factors.step(*long), *steps, LEAF
