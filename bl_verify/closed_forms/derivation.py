"""A term's closed form, proved equal to it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from itertools import takewhile
from typing import NamedTuple

from bl_verify.base import budget, limits
from bl_verify.base.budget import Exhausted
from bl_verify.base.errors import InputError, TooLarge
from bl_verify.closed_forms.algebra import Polynomials
from bl_verify.closed_forms.connectives import in_arithmetic, written_out
from bl_verify.closed_forms.extrema import Extrema
from bl_verify.closed_forms.fitting import Fitting
from bl_verify.closed_forms.length import symbols
from bl_verify.closed_forms.proof import is_proved
from bl_verify.closed_forms.sample import Sample
from bl_verify.kernel.definedness import defined
from bl_verify.kernel.sequents import equal
from bl_verify.language.refusals import require_arithmetic
from bl_verify.logic.defined import spelled_out
from bl_verify.logic.logics import BASE_LOGICS, GODEL, DefinedTNorm, Logic, OneTNorm
from bl_verify.logic.ranges import unit_valued
from bl_verify.logic.terms import (
    IRRATIONAL,
    LOGIC_DEPENDENT,
    Op,
    Term,
    all_of,
    apply,
    as_condition,
    substitute,
    subterms,
    var,
    variable_ranges,
    variables,
)
from bl_verify.prover.answers import Found, Impossible
from bl_verify.prover.decisions import holds
from bl_verify.prover.search import search
from bl_verify.prover.solving.solver import Z3

# A large term gets fewer rounds: about `_EFFORT` divided by its symbols.
_MOST_ROUNDS, _EFFORT = 40, 2_500
# A part that starts at this many times the limit is not worth trying to shorten.
_MOST_SHRINKING = 10
# After this share of the time, all but small subformulas keep their own shape, which is quicker.
_SHARE_TO_SEARCH, _SMALL = 0.5, 30
# After this share, the rest is only written out, so that there is time to prove it.
_SHARE_TO_SIMPLIFY = 0.8
_STEPS_FOR_A_FIT = 2 * budget.SECOND
_LATE = "its share of the time ran out; a longer time-out may give a shorter form"
_ROOTS = "a part with a root, a logarithm or a real power was only written out"
_UNPROVED = "no shorter form of one part could be proved"


class NoClosedForm(Exception):
    """The time ran out, or the form is past a limit. The message says which."""


class Form(NamedTuple):
    """Unless it says why it was left `unsimplified`, the same input always gives the same term."""

    term: Term
    unsimplified: str | None


def closed_form(term: Term, assumptions: tuple[Term, ...], logic: Logic) -> Term:
    return derived_form(term, assumptions, logic).term


def derived_form(term: Term, assumptions: tuple[Term, ...], logic: Logic) -> Form:
    """A term without connectives, proved to be defined and to equal this one under the assumptions.

    The term must be defined there itself.

    sympy counts no steps, so here the time is shared out by the clock.
    """
    if not has_one_value(term, logic):
        raise NoClosedForm(f"its value depends on the t-norm, and {logic} stands for all of them")
    try:
        require_arithmetic(all_of([*assumptions, as_condition(term)]), "given a closed form")
        if isinstance(logic, DefinedTNorm) and _has_roots(logic.conjunction, logic.residuum):
            term = spelled_out(term, logic)
            assumptions = tuple(spelled_out(each, logic) for each in assumptions)
    except InputError as error:
        raise NoClosedForm(error.cause) from None
    try:
        derive = _around_roots if _has_roots(term, *assumptions) else _without_roots
        return derive(term, assumptions, logic)
    except TooLarge as error:
        raise NoClosedForm(error.cause) from None
    except RecursionError:
        raise NoClosedForm("the closed form is nested too deeply; derive its parts apart") from None
    except Exhausted:
        raise NoClosedForm("the time ran out while deriving the closed form") from None


def _without_roots(term: Term, assumptions: tuple[Term, ...], logic: Logic) -> Form:
    if isinstance(logic, OneTNorm):
        tnorm, usable = logic, assumptions
    else:  # Whatever holds under some of the assumptions holds under all.
        tnorm, usable = GODEL, tuple(takewhile(lambda a: has_one_value(a, logic), assumptions))
    derivation = _Derivation(term, usable, tnorm)
    form = derivation.form()
    if not is_proved(term, form, assumptions, derivation.steps, logic):
        late = "the time ran out before the closed form was proved"
        raise NoClosedForm(late if budget.is_exhausted() else "no closed form could be proved")
    return Form(form, derivation.unsimplified)


def _has_roots(*terms: Term) -> bool:
    return any(part.op in IRRATIONAL for part in subterms(*terms))


def _around_roots(term: Term, assumptions: tuple[Term, ...], logic: Logic) -> Form:
    """A root has no exact value at most points, so a variable stands for it meanwhile."""

    def roots(part: Term) -> list[Term]:
        parts = subterms(part, operands=lambda t: () if t.op in IRRATIONAL else t.args)
        return [each for each in parts if each.op in IRRATIONAL]

    def derived(part: Term) -> Term:
        unit = unit_valued(part)
        names = {root: var(f"~{at}") for at, root in enumerate(roots(part))}
        outer = substitute(part, names)
        if unit.issuperset(names) and holds(equal(outer, outer), usable, logic):
            back = {name: apply(root.op, *map(derived, root.args)) for root, name in names.items()}
            inner, why = derived_form(outer, usable, logic)
            unsimplified.append(why)
            return substitute(inner, back)
        unsimplified.append(_ROOTS)
        return in_arithmetic(part, logic if isinstance(logic, OneTNorm) else GODEL)

    unsimplified: list[str | None] = []
    usable = tuple(takewhile(lambda each: not roots(each), assumptions))
    if not holds(equal(term, form := derived(term)), assumptions, logic):
        raise NoClosedForm("no closed form with its roots, logarithms and powers could be proved")
    return Form(form, next(filter(None, unsimplified), None))


def has_one_value(term: Term, logic: Logic) -> bool:
    """Whether the logic is one t-norm, or else the term has no connective that depends on it."""
    return isinstance(logic, OneTNorm) or not any(t.op in LOGIC_DEPENDENT for t in subterms(term))


class _Derivation:
    def __init__(self, root: Term, assumptions: tuple[Term, ...], tnorm: OneTNorm) -> None:
        self._root, self._tnorm = root, tnorm
        self._seconds = budget.seconds_left()
        Z3.forget()  # The points that z3 finds shape the form.
        self.unsimplified: str | None = None
        self._premise = in_arithmetic(all_of(assumptions), tnorm)
        self.steps = [(term, len(term.args)) for term in subterms(*assumptions)]
        names = sorted(ranges := variable_ranges(root, *assumptions), key=_reading_order)
        if len(variables(root)) > limits.CLOSED_FORM_SYMBOLS:
            raise _too_long()
        self._sample = Sample({name: ranges[name] for name in names}, self._premise)
        self._algebra = Polynomials(names)
        self._extrema = Extrema(self._algebra)
        self._links = _inner_links(root, tnorm)

    def form(self) -> Term:
        forms: dict[Term, Term] = {}
        simplified: dict[Term, Term] = {}
        for term in subterms(self._root, operands=self._operands):
            operands = [forms[arg] for arg in self._operands(term)]
            form = written_out(term, operands, self._tnorm)
            self.steps.append((term, len(operands)))
            if (form.args and term not in self._links) or term is self._root:
                if form not in simplified:
                    simplified[form] = self._simplified(form)
                form = simplified[form]
            if symbols(form) > limits.CLOSED_FORM_SYMBOLS:
                raise Exhausted if self.unsimplified == _LATE else _too_long()
            forms[term] = form
        return forms[self._root]

    def _operands(self, term: Term) -> list[Term]:
        """In a base logic, a whole chain of `&` is written out in one step."""
        if term.op is not Op.TNORM:
            return list(term.args)
        found, stack = [], [term]
        while stack:
            link = stack.pop()
            if link is term or (link.op is Op.TNORM and link in self._links):
                stack += reversed(link.args)
            else:
                found.append(link)
        return found

    def _simplified(self, target: Term) -> Term:
        """Built anew; failing that, pruned in its own shape; and failing that, as it is."""
        if symbols(target) > _MOST_SHRINKING * limits.CLOSED_FORM_SYMBOLS:
            raise _too_long()
        left = budget.seconds_left()
        try:
            with budget.timeout(left - (1 - _SHARE_TO_SIMPLIFY) * self._seconds):
                if left < (1 - _SHARE_TO_SEARCH) * self._seconds and symbols(target) > _SMALL:
                    self.unsimplified = _LATE
                elif form := self._fitted(target, Fitting.best):
                    return form
                else:
                    self.unsimplified = self.unsimplified or _UNPROVED
                return self._fitted(target, Fitting.in_own_shape) or target
        except Exhausted:
            self.unsimplified = _LATE
            return target

    def _fitted(self, target: Term, fit: Callable[[Fitting], Term]) -> Term | None:
        """Fit a form to the sample; while z3 finds a point where it is wrong, add it and refit."""
        for attempt in range(min(_MOST_ROUNDS, 2 + _EFFORT // symbols(target))):
            form = fit(Fitting(target, self._sample, self._algebra, self._extrema))
            if form is target:
                return form
            right = all_of([defined(form), equal(target, form)])
            wrong = all_of([self._premise, defined(target), apply(Op.NOT, right)])
            with budget.allow(_STEPS_FOR_A_FIT):
                answer = search(wrong, GODEL, polish=False)
            if isinstance(answer, Impossible):
                return form
            budget.check()
            if not isinstance(answer, Found):
                break
            values = answer.witness.values
            if all(isinstance(value, Fraction) for value in values.values()):
                self._sample.add(values, with_neighbours=attempt % 4 == 3)
            elif not self._sample.distrust(form, values):
                break
        return None


def _inner_links(root: Term, tnorm: OneTNorm) -> set[Term]:
    """The parts of chains such as `a + b + c`, which are simplified only as a whole."""
    chained = {Op.ADD, Op.MUL, Op.MEET, Op.JOIN, Op.AND, Op.OR}
    chained |= {Op.TNORM} if tnorm in BASE_LOGICS else set()
    uses = Counter(arg for term in subterms(root) for arg in term.args)
    links = (arg for t in subterms(root) if t.op in chained for arg in t.args if arg.op is t.op)
    return {link for link in links if uses[link] == 1}


def _reading_order(name: str) -> tuple[bool, bool, str]:
    """Membership, discrimination, and then the others by name, with `X2` before `X10`."""
    return name != "S", name != "E", re.sub(r"\d+", lambda n: n[0].zfill(9), name.casefold())


def _too_long() -> NoClosedForm:
    limit = f"{limits.CLOSED_FORM_SYMBOLS:,} symbols"
    return NoClosedForm(f"the closed form grows past the limit of {limit}; derive its parts apart")
