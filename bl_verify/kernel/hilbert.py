"""The Hilbert proof kernel. It uses no solver, and nothing outside it can make a theorem.

Formulas are built from truth values with `&`, `->`, `/\\` and `False`. The other connectives are
abbreviations, each of which has the same value as its definition under every t-norm:

    !A        A -> False
    True      False -> False
    A <-> B   (A -> B) & (B -> A)
    A \\/ B    ((A -> B) -> B) /\\ ((B -> A) -> A)
    A^n       A & A & ... & A, grouped to the left; A^0 is True

`min` and `max` of truth values are `/\\` and `\\/`. Anything else that is sure to lie in [0,1],
such as `~A`, `e_inf(A, B)` or `0.2`, is a truth value about which nothing is known.

A theorem of a system comes from three rules, and in no other way:

    axiom          an axiom is a theorem of its own system
    instance       from a theorem of this system or a weaker one, put formulas for its variables
    modus ponens   from A and A -> B, conclude B
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import InitVar, dataclass
from functools import lru_cache, reduce

from bl_verify.logic.items import Axiom, Lemma, ProofStep
from bl_verify.logic.ranges import doubtful_operands, unit_valued
from bl_verify.logic.terms import ONE, ZERO, Op, Term, subterms
from bl_verify.logic.variables import UNIT_INTERVAL

# Each system, and those whose theorems it has. The paper builds Godel and Lukasiewicz on MTL, but
# DIV follows from either one's axiom, as proofs/lemmas.bl shows; so all three extend BL.
SYSTEMS = {
    "MTL": ("MTL",),
    "BL": ("MTL", "BL"),
    "Godel": ("MTL", "BL", "Godel"),
    "Product": ("MTL", "BL", "Product"),
    "Lukasiewicz": ("MTL", "BL", "Lukasiewicz"),
}
# The most that the exponents in one formula may add up to, since powers are written out.
MOST_COPIES = 20_000
_SEAL = object()


@dataclass(frozen=True)
class Theorem:
    """A formula, free of abbreviations, that `system` proves from the named axioms."""

    formula: Term
    system: str
    axioms: frozenset[str]
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only the kernel's rules make theorems")


class Rejection(Exception):
    """Why a proof is not accepted. `step` is the one at fault; None means the lemma's statement."""

    step: ProofStep | None = None


@dataclass
class NotATruthValue(Rejection):
    """This part of a formula might leave [0,1] or divide by zero, where no axiom holds."""

    part: Term


class TooManyCopies(Rejection):
    """A formula's exponents add up to more than `MOST_COPIES`."""


class RepeatedNumber(Rejection):
    """An earlier step has the same number."""


@dataclass
class NoEarlierStep(Rejection):
    number: int


@dataclass
class NoSuchRule(Rejection):
    name: str


@dataclass
class StrongerSystem(Rejection):
    """A theorem of `system` is used in a system that does not contain it."""

    system: str


@dataclass
class Mismatch(Rejection):
    """`found` is not `expected`. They first differ where `wanted` should be and `got` is.

    `within` is the part of `found` around `got`. If `wanted` is what an earlier occurrence of a
    scheme's variable stood for, `variable` is that variable.
    """

    expected: Term
    found: Term
    wanted: Term
    got: Term
    within: Term
    variable: Term | None = None


class NotAnInstance(Mismatch):
    """A step is not its axiom or lemma with formulas put for the variables."""


class WrongPremise(Mismatch):
    """Modus ponens is given a premise that is not the implication's antecedent."""


class WrongConsequent(Mismatch):
    """A step is not what modus ponens concludes."""


class WrongConclusion(Mismatch):
    """The last step is not what the lemma states."""


class NoImplication(Rejection):
    """Neither of the steps given to modus ponens is an implication."""


def unfoldings(formula: Term) -> dict[Term, Term]:
    """Each part of a formula, with its abbreviations written out. It must be a truth value."""
    truth_values = unit_valued(formula)
    for term, operands in doubtful_operands(formula).items():
        raise NotATruthValue(term if term.op is Op.DIV else operands[0])
    if formula not in truth_values:
        raise NotATruthValue(formula)
    parts = subterms(formula)
    if sum(part.value for part in parts if part.op is Op.POWER) > MOST_COPIES:
        raise TooManyCopies
    unfolded: dict[Term, Term] = {}
    for part in parts:
        args = [unfolded[arg] for arg in part.args]
        logical = truth_values.issuperset(part.args)
        unfolded[part] = (logical and _definition(part, args)) or Term(
            part.op, tuple(args), part.value
        )
    return unfolded


@lru_cache(maxsize=1024)
def unfold(formula: Term) -> Term:
    return unfoldings(formula)[formula]


def _definition(term: Term, args: list[Term]) -> Term | None:
    match term.op, args:
        case Op.STRONG_NOT, [a]:
            return _implies(a, ZERO)
        case Op.BIRESIDUUM, [a, b]:
            return _both(_implies(a, b), _implies(b, a))
        case Op.JOIN | Op.MAX, _:
            return reduce(_join, args)
        case Op.MIN, _:
            return reduce(_meet, args)
        case Op.POWER, [a] if term.value:
            return reduce(_both, [a] * term.value)
    return _implies(ZERO, ZERO) if term is ONE or term.op is Op.POWER else None


def _implies(a: Term, b: Term) -> Term:
    return Term(Op.RESIDUUM, (a, b))


def _both(a: Term, b: Term) -> Term:
    return Term(Op.TNORM, (a, b))


def _meet(a: Term, b: Term) -> Term:
    return Term(Op.MEET, (a, b))


def _join(a: Term, b: Term) -> Term:
    return _meet(_implies(_implies(a, b), b), _implies(_implies(b, a), a))


def align(expected: Term, found: Term, fault: type[Mismatch]) -> dict[Term, Term]:
    """The part of `found` that lies under each part of `expected`; or else raise `fault`.

    A variable may stand for another formula only when the fault would be `NotAnInstance`.
    """
    under: dict[Term, Term] = {}
    stack = [(expected, found, found)]
    while stack:
        wanted, got, within = stack.pop()
        if under.get(wanted) is got:
            continue
        if wanted.range is UNIT_INTERVAL and fault is NotAnInstance:
            if wanted in under:
                raise fault(expected, found, under[wanted], got, within, wanted)
        elif (wanted.op, wanted.value, len(wanted.args)) != (got.op, got.value, len(got.args)):
            raise fault(expected, found, wanted, got, within)
        else:
            stack += [(*pair, got) for pair in zip(wanted.args, got.args, strict=True)][::-1]
        under[wanted] = got
    return under


def axiom(scheme: Axiom) -> Theorem:
    """An axiom is a theorem of its own system. The caller answers for its being one."""
    return Theorem(unfold(scheme.formula), scheme.system, frozenset({scheme.name}), _SEAL)


def instance(theorem: Theorem, formula: Term, system: str) -> Theorem:
    """From a theorem of this system or a weaker one, put formulas for its variables."""
    if theorem.system not in SYSTEMS[system]:
        raise StrongerSystem(theorem.system)
    unfolded = unfold(formula)
    align(theorem.formula, unfolded, NotAnInstance)
    return Theorem(unfolded, system, theorem.axioms, _SEAL)


def modus_ponens(premise: Theorem, implication: Theorem) -> Theorem:
    """From A and A -> B, conclude B."""
    if premise.system not in SYSTEMS[implication.system]:
        raise StrongerSystem(premise.system)
    if implication.formula.op is not Op.RESIDUUM:
        raise NoImplication
    antecedent, consequent = implication.formula.args
    align(antecedent, premise.formula, WrongPremise)
    return Theorem(consequent, implication.system, premise.axioms | implication.axioms, _SEAL)


def prove(lemma: Lemma, rules: Mapping[str, Theorem]) -> Theorem:
    """Check a proof whose steps may cite `rules`, and return the theorem that the lemma states."""
    statement = unfold(lemma.formula)
    proved: dict[int, Theorem] = {}
    for step in lemma.steps:
        try:
            if step.number in proved:
                raise RepeatedNumber
            proved[step.number] = _follow(step, proved, rules, lemma.system)
            if step is lemma.steps[-1]:
                align(statement, proved[step.number].formula, WrongConclusion)
        except Rejection as rejection:
            rejection.step = step
            raise
    return proved[lemma.steps[-1].number]


def _follow(
    step: ProofStep, earlier: dict[int, Theorem], rules: Mapping[str, Theorem], system: str
) -> Theorem:
    if not step.premises:
        if step.rule not in rules:
            raise NoSuchRule(step.rule)
        return instance(rules[step.rule], step.formula, system)
    for number in step.premises:
        if number not in earlier:
            raise NoEarlierStep(number)
    stated = unfold(step.formula)
    first, second = (earlier[number] for number in step.premises)
    if _likeness(first, second, stated) > _likeness(second, first, stated):
        first, second = second, first
    concluded = modus_ponens(first, second)
    align(concluded.formula, stated, WrongConsequent)
    return concluded


def _likeness(implication: Theorem, premise: Theorem, stated: Term) -> tuple[bool, ...]:
    """How well a step fits as the implication: the two steps may be cited in either order."""
    if implication.formula.op is not Op.RESIDUUM:
        return ()
    antecedent, consequent = implication.formula.args
    return antecedent is premise.formula, consequent is stated
