"""Deriving one expression's closed form in one logic."""

from __future__ import annotations

from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, NamedTuple

from bl_verify.base.errors import InputError, Place
from bl_verify.claims.definedness import term_is_defined
from bl_verify.claims.narrow_ranges import range_warnings
from bl_verify.claims.results.result import Result
from bl_verify.claims.typesetting.formulas import latex
from bl_verify.closed_forms.derivation import NoClosedForm, derived_form
from bl_verify.closed_forms.symbolic import to_sympy
from bl_verify.language.printer import show
from bl_verify.logic.logics import Logic
from bl_verify.logic.sizes import Size, Sizes
from bl_verify.logic.terms import Term
from bl_verify.prover.decisions import Decision
from bl_verify.prover.solving.solver import run_of
from bl_verify.prover.verdicts import Verdict


class Derivable(NamedTuple):
    """An expression as it was written and as it was read, and where its operands were written."""

    text: str
    term: Term
    assumptions: tuple[Term, ...]
    places: dict[Term, Place]
    sizes: Sizes | None = None
    size: Size = ()


@dataclass(frozen=True, kw_only=True)
class Derivation(Result):
    """A result whose `closed_form` and `latex` are there if its verdict is `proved`.

    If the form is not `simplified`, `reason` says why.
    """

    latex: str | None = None
    simplified: bool | None = None
    _form: Term | None = field(default=None, repr=False)

    def to_sympy(self) -> Any:
        """The closed form as a sympy expression, in plain symbols named as the variables are."""
        if self._form is None:
            raise InputError(f"there is no closed form in {self.logic}: {self.reason}")
        return to_sympy(self._form)

    def _repr_latex_(self) -> str | None:
        return rf"$\displaystyle {self.latex}$" if self.simplified else None


def derive_in(question: Derivable, logic: Logic, timeout: float) -> Derivation:
    began = perf_counter()
    text, term, assumptions, places, sizes, size = question
    form = None
    with run_of(timeout):
        decision = term_is_defined(term, assumptions, logic)
        if decision.verdict is Verdict.PROVED:
            try:
                form, why = derived_form(term, assumptions, logic)
                reason = why and f"not fully simplified: {why}"
                method = "sympy; z3 proved it equal to the input"
                decision = Decision(Verdict.PROVED, method, reason)
            except NoClosedForm as failure:
                decision = Decision(Verdict.UNKNOWN, "sympy and z3", str(failure))
    is_vacuous = decision.verdict is Verdict.VACUOUS
    return Derivation(
        name=text,
        kind="region" if term.is_condition else "formula",
        logic=str(logic),
        ok=form is not None,
        seconds=perf_counter() - began,
        closed_form=show(form) if form else None,
        latex=latex(show(form)) if form else None,
        simplified=decision.reason is None if form else None,
        warnings=range_warnings(assumptions, [term], logic, timeout, is_vacuous=is_vacuous),
        _form=form,
        **decision._replace(size=size).fields(None, places, sizes),
    )
