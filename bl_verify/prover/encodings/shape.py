"""Facts about a normalised condition that decide how it is best encoded."""

from __future__ import annotations

from collections import Counter

from bl_verify.base.budget import paced, remembered
from bl_verify.kernel.laws.connectives import comparisons_of_indices, normalised, survives_clamping
from bl_verify.logic.polarity import polarities
from bl_verify.logic.ranges import unit_valued
from bl_verify.logic.terms import (
    IRRATIONAL,
    LOGIC_DEPENDENT,
    ONE,
    ZERO,
    Op,
    Term,
    bottom_up,
    substitute,
    subterms,
    var,
)
from bl_verify.logic.variables import REALS, UNIT_INTERVAL

# As the polarity BOTH, and it also asks for no new unknown, which suits nonlinear solvers.
EXACT = 7
_CHOICES = {Op.MIN, Op.MAX, Op.IF}
_CURVED = IRRATIONAL | {Op.DIV, Op.POW}


def _is_curved(term: Term) -> bool:
    is_a_product = term.op is Op.MUL and all(arg.op is not Op.CONST for arg in term.args)
    return is_a_product or term.op in _CURVED


class Shape:
    """`native` formulas are built without arithmetic, and so have a value in any BL-chain.

    A condition is pure if all its formulas are, but for those in comparisons `on_indices`.
    """

    def __init__(self, root: Term) -> None:
        self.root = root
        self.terms = subterms(root)
        self.uses = Counter(arg for term in self.terms for arg in term.args)
        self.native: set[Term] = {ZERO, ONE}
        formulas = [term for term in self.terms if not term.is_condition]
        for term in paced(formulas):
            choice = term.op in _CHOICES and all(
                arg.is_condition or arg in self.native for arg in term.args
            )
            if choice or term.range is UNIT_INTERVAL or term.op in LOGIC_DEPENDENT:
                self.native.add(term)
        self.on_indices = comparisons_of_indices(self.terms)
        self._on_values = self.terms
        if self.on_indices:
            self._on_values = subterms(
                root, operands=lambda t: () if t in self.on_indices else t.args
            )
        self.is_pure = all(term.is_condition or term in self.native for term in self._on_values)
        self.depends_on_logic = any(term.op in LOGIC_DEPENDENT for term in formulas)
        self.polarity = polarities(self.terms)

    @property
    def unknowns(self) -> int:
        return sum(not term.args and term.op is not Op.CONST for term in self._on_values)

    @property
    def multiplies(self) -> bool:
        """Whether its arithmetic is nonlinear."""
        return any(map(_is_curved, self.terms))

    def without_products(self) -> Term:
        """With a new real for each nonlinear formula. Each solution of the condition gives one."""
        new = {x: var(f"#curved{at}", REALS) for at, x in enumerate(self.terms) if _is_curved(x)}
        return substitute(self.root, new)

    @property
    def has_ratios(self) -> bool:
        return sum(term.op in (Op.DIV, Op.RESIDUUM) for term in self.terms) > 2

    def has_long_products(self, in_product_logic: bool) -> bool:
        """Whether it has ratios, or products of products, which logarithms can put in order."""
        ratios = {Op.DIV, Op.RESIDUUM} if in_product_logic else {Op.DIV}
        products = {Op.MUL, Op.POW, *((Op.TNORM, Op.POWER) if in_product_logic else ())}
        return any(
            (term.op in ratios and term.args[1] is not ZERO)
            or (term.op in products and (term.value or any(a.op in products for a in term.args)))
            for term in self.terms
        )

    def survives_clamping(self) -> bool:
        return self.is_pure and survives_clamping(self.terms, self.on_indices)

    def without_arithmetic(self) -> Term:
        """A pure condition that has a solution if this one has: arithmetic becomes variables."""
        unit = unit_valued(self.root)
        names = {term: var(f"#{number}") for number, term in enumerate(self.terms)}

        def step(term: Term, args: list[Term]) -> Term:
            formulas = [arg for arg in term.args if not arg.is_condition]
            orders = term.op in _CHOICES or term.is_condition
            if term in self.on_indices:
                return term
            if term in self.native or (orders and unit.issuperset(formulas)):
                return Term(term.op, tuple(args), term.value)
            return Term(Op.LE, (ONE, names[term])) if term.is_condition else names[term]

        return bottom_up(self.root, step)


@remembered
def shape_of(condition: Term) -> Shape:
    return Shape(normalised(condition))
