"""Facts about a normalised condition that decide how it is best encoded."""

from __future__ import annotations

from collections import Counter

from bl_verify.base.budget import paced
from bl_verify.logic.ranges import unit_valued
from bl_verify.logic.terms import LOGIC_DEPENDENT, ONE, ZERO, Op, Term, bottom_up, subterms, var

# Polarity: a greater value (or truth) helps the whole condition to hold, or a smaller one does.
# EXACT is as BOTH, and also asks for no new unknown, which suits nonlinear solvers.
UP, DOWN, BOTH, EXACT = 1, 2, 3, 7
_FLIPPED = {UP: DOWN, DOWN: UP, BOTH: BOTH}
_MONOTONE = {Op.TNORM, Op.POWER, Op.MIN, Op.MAX, Op.ADD, Op.AND, Op.OR}
_CHOICES = {Op.MIN, Op.MAX, Op.IF}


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
            if choice or term.op is Op.VAR or term.op in LOGIC_DEPENDENT:
                self.native.add(term)
        self.on_indices = _comparisons_of_indices(self.terms)
        self._on_values = self.terms
        if self.on_indices:
            self._on_values = subterms(
                root, operands=lambda t: () if t in self.on_indices else t.args
            )
        self.is_pure = all(term.is_condition or term in self.native for term in self._on_values)
        self.depends_on_logic = any(term.op in LOGIC_DEPENDENT for term in formulas)
        self.polarity = {root: UP}
        for term in paced(self.terms[::-1]):
            for arg, sign in zip(term.args, _signs(term, self.polarity[term]), strict=True):
                self.polarity[arg] = self.polarity.get(arg, 0) | sign

    @property
    def unknowns(self) -> int:
        return sum(not term.args and term.op is not Op.CONST for term in self._on_values)

    @property
    def multiplies(self) -> bool:
        """Whether its arithmetic is nonlinear."""
        return any(
            term.op in (Op.DIV, Op.POW, Op.SQRT)
            or (term.op is Op.MUL and all(arg.op is not Op.CONST for arg in term.args))
            for term in self.terms
        )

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
        """Whether a solution stays one when all values are clamped to a well-chosen component.

        Clamping keeps every `<=` and `=`, and a component can be chosen to keep any one `<`.
        """
        if not self.is_pure:
            return False
        # How many strict inequalities it takes to make a condition true, and to make it false.
        strict: dict[Term, tuple[int, int]] = {}
        for term in paced(self.terms):
            if term.op in (Op.IF, Op.IFF):
                return False
            if term.op in (Op.LE, Op.EQ):
                strict[term] = 0, int(term not in self.on_indices)
            elif term.is_condition:
                true, false = zip(*(strict[arg] for arg in term.args), strict=True)
                if term.op is Op.NOT:
                    strict[term] = false[0], true[0]
                elif term.op is Op.AND:
                    strict[term] = min(2, sum(true)), max(false)
                else:
                    strict[term] = max(true), min(2, sum(false))
        return strict[self.root][0] <= 1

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


def _comparisons_of_indices(terms: list[Term]) -> set[Term]:
    """Those of sums of whole variables and numbers, which have nothing to do with truth values."""
    if not any(term.op is Op.WHOLE for term in terms):
        return set()
    linear: set[Term] = set()
    for term in terms:
        is_linear = term.op in (Op.WHOLE, Op.CONST, Op.ADD, Op.SUB, Op.LE, Op.EQ) or (
            term.op is Op.MUL and term.args[0].op is Op.CONST
        )
        if is_linear and linear.issuperset(term.args):
            linear.add(term)
    return {term for term in linear if term.is_condition}


def _signs(term: Term, sign: int) -> list[int]:
    flipped = _FLIPPED[sign]
    match term.op, term.args:
        case op, args if op in _MONOTONE:
            return [sign] * len(args)
        case Op.RESIDUUM | Op.LE, _:
            return [flipped, sign]
        case Op.SUB, _:
            return [sign, flipped]
        case Op.NOT, _:
            return [flipped]
        case Op.IF, _:
            return [BOTH, sign, sign]
        case Op.MUL, (Term(Op.CONST, _, factor), _) | (_, Term(Op.CONST, _, factor)):
            return [sign if factor >= 0 else flipped] * 2
    return [BOTH] * len(term.args)
