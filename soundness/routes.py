"""Every route to a verdict, held against the others on one case."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from random import Random
from typing import Any

import numpy as np

import bl_verify
from bl_verify.base import budget
from bl_verify.claims.results.result import Result
from bl_verify.closed_forms.connectives import in_arithmetic
from bl_verify.closed_forms.derivation import NoClosedForm, closed_form
from bl_verify.kernel.laws.connectives import normalised
from bl_verify.language.arguments import read_term
from bl_verify.language.printer import show
from bl_verify.logic.items import Claim, Goal, Statement
from bl_verify.logic.logics import BASE_LOGICS, BL, GODEL, Logic, TNorm
from bl_verify.logic.ranges import doubtful_operands
from bl_verify.logic.semantics import Undefined, evaluate, trace
from bl_verify.logic.terms import Op, Term, all_of, apply, subterms, variables
from bl_verify.numeric import Vectorised
from bl_verify.prover.decisions import decide
from bl_verify.prover.encodings.shape import Shape
from bl_verify.prover.plain import routes
from bl_verify.prover.solving.portfolio import Portfolio, Reply
from bl_verify.prover.solving.solver import CVC5, NoAnswer, Solver
from bl_verify.prover.verdicts import Verdict
from soundness import textbook
from soundness.certifying import complaints
from soundness.generator import Case, Generator

_OUR_SECONDS = 1.0
_THEIR_SECONDS = 0.1
_POINTS = 24
# Only these shares of the cases get the dear routes. A counterexample is replayed in any case.
_SIMPLIFIED, _ASKED_OF_CVC5, _ENCODED_IN_BL = 1 / 30, 1 / 8, 1 / 4
_PROVED_AGAIN, _REFUTED_AGAIN, _CERTIFIED = 1 / 2, 1 / 16, 1 / 4
_ARITHMETIC = {Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.POW, Op.NEG, Op.ABS, Op.WEAK_NOT}


class Comparison:
    """`tally` counts the verdicts, and how often each route had something to say."""

    def __init__(self, case: Case, seed: str, tally: Counter[str]) -> None:
        self.case, self.claim, self.tally = case, case.claim, tally
        self.generator = generator = Generator(Random(seed))
        statement = Statement(case.assumptions, (Goal(case.goal),))
        with budget.timeout(_OUR_SECONDS):
            self.decision = decide([statement], case.logic)
        self.verdict = self.decision.verdict
        tally[self.verdict] += 1
        names = variables(self.claim)
        self.samples = [(self._tnorm(), generator.point(names)) for _ in range(_POINTS)]

    def _tnorm(self) -> TNorm:
        logic = self.case.logic
        return logic if isinstance(logic, TNorm) else self.generator.ordinal_sum()

    def _is_drawn(self, share: float) -> bool:
        return self.generator.random.random() < share

    def disagreements(self) -> Iterator[tuple[str, str]]:
        """Each route that disagrees, and how."""
        ours = self.printer, self.semantics, self.replay, self.encodings, self.certificate
        for route in (*ours, self.textbook, self.cvc5, self.numpy, self.closed_forms):
            for complaint in route():
                yield route.__name__, complaint

    def certificate(self) -> Iterator[str]:
        if self.verdict is Verdict.PROVED and self._is_drawn(_CERTIFIED):
            logic, statement = (
                self.case.logic,
                Statement(self.case.assumptions, (Goal(self.case.goal),)),
            )
            fields = self.decision.fields(None, {})
            result = Result(name="case", kind="claim", logic=str(logic), ok=True, **fields)
            yield from complaints(
                result, Claim("case", None, (logic,), (statement,)), logic, self.tally
            )

    def printer(self) -> Iterator[str]:
        if read_term(show(self.claim)) is not self.claim:
            yield "the printed claim parses to another term"

    def semantics(self) -> Iterator[str]:
        can_be_undefined = bool(doubtful_operands(self.claim))
        if self.verdict is Verdict.ILL_DEFINED or (
            self.decision.counterexample and not can_be_undefined
        ):
            return  # No further point could contradict it.
        self.tally["points evaluated exactly"] += len(self.samples)
        for tnorm, point in self.samples:
            value = evaluate(self.claim, tnorm, point)
            if isinstance(value, Undefined):
                possible = [Verdict.ILL_DEFINED]
            elif not value:
                possible = [Verdict.ILL_DEFINED, Verdict.REFUTED]
            elif evaluate(all_of(self.case.assumptions), tnorm, point):
                possible = [Verdict.ILL_DEFINED, Verdict.REFUTED, Verdict.PROVED]
            else:
                continue
            if self.verdict not in (*possible, Verdict.UNKNOWN):
                yield f"{self.verdict}, but it is {value} in {tnorm} at {point}"

    def replay(self) -> Iterator[str]:
        """As a user would: from the JSON, through `eval`."""
        if example := self.decision.counterexample:
            self.tally["counterexamples replayed"] += 1
            data = example.to_dict()
            (found,) = bl_verify.eval(show(self.claim), data["values"], logic=data["tnorm"])
            if found.value is not (False if self.verdict is Verdict.REFUTED else None):
                yield f"{self.verdict}, but it is {found.value} at {data}"
            if isinstance(self.case.logic, TNorm) and data["tnorm"] != str(self.case.logic):
                yield f"the counterexample is in another logic, {data['tnorm']}"

    def encodings(self) -> Iterator[str]:
        """The prover stops at the first answer. No other encoding may prove a refuted claim."""
        if self.verdict is not Verdict.REFUTED:
            return
        shape = Shape(normalised(apply(Op.NOT, self.claim)))
        logics = {self.case.logic, BL} if self._is_drawn(_ENCODED_IN_BL) else {self.case.logic}
        proving = [r for logic in logics for r in routes(shape, logic) if r.proves]
        for route in proving:
            replies: list[Reply] = []
            with budget.optional(_THEIR_SECONDS * budget.SECOND):
                Portfolio([route]).run(replies.append)
            for outcome in replies:
                self.tally["other encodings of refuted claims"] += 1
                if not outcome.satisfiable:
                    yield f"refuted, but proved by {outcome.encoding.method}"

    def textbook(self) -> Iterator[str]:
        if self.verdict in (Verdict.ILL_DEFINED, Verdict.UNKNOWN):
            return
        logic, refuted = self.case.logic, self.verdict is Verdict.REFUTED
        if not self._is_drawn(_REFUTED_AGAIN if refuted else _PROVED_AGAIN):
            return
        if not isinstance(logic, TNorm) and not _textbook_covers_bl(self.claim):
            if refuted:
                return
            logic = self.generator.ordinal_sum()
        if answer := ask_textbook(self.claim, logic):
            self.tally["decided by the textbook encoding"] += 1
            if (answer == "sat") != refuted:
                yield f"{self.verdict}, but the textbook encoding is {answer} in {logic}"

    def cvc5(self) -> Iterator[str]:
        limit = f"(set-option :tlimit-per {int(_THEIR_SECONDS * 1000)})"
        for obligation in self.decision.evidence if self._is_drawn(_ASKED_OF_CVC5) else ():
            if obligation.answer == "unknown":
                continue
            if answer := _ask(CVC5, f"{limit}{obligation.script}(check-sat)"):
                self.tally["scripts decided by cvc5"] += 1
                if answer != obligation.answer:
                    yield f"z3 says {obligation.answer}, and cvc5 {answer}"

    def numpy(self) -> Iterator[str]:
        """Only where floats hold every intermediate value exactly, so that no jump can flip."""
        tnorm = self.case.logic
        if not isinstance(tnorm, TNorm) or tnorm.rescaling:
            return
        if tnorm.has_product and tnorm not in BASE_LOGICS:
            return
        names, points = variables(self.claim), [point for _, point in self.samples[:8]]
        arrays = {name: [float(point[name]) for point in points] for name in names}
        found = Vectorised(self.claim, tnorm).on(arrays, blank_undefined=True)
        for point, got in zip(points, np.broadcast_to(found, len(points)), strict=True):
            values = trace(self.claim, tnorm, point)
            if all(map(_fits_a_float, values.values())):
                self.tally["points evaluated by numpy"] += 1
                exact = values[self.claim]
                if not (np.isnan(got) if isinstance(exact, Undefined) else got == exact):
                    yield f"numpy gives {got} for {exact} at {point}"

    def closed_forms(self) -> Iterator[str]:
        """The goal and one of its sides, written out in arithmetic, and sometimes simplified."""
        goal, assumptions, tnorm = self.case
        if not isinstance(tnorm, TNorm) or self.verdict not in (Verdict.PROVED, Verdict.REFUTED):
            return
        forms = [(goal, in_arithmetic(goal, tnorm))]
        if self._is_drawn(_SIMPLIFIED):
            with suppress(NoClosedForm):
                side = max(goal.args, key=lambda arg: len(subterms(arg)))
                with budget.timeout(_OUR_SECONDS):
                    forms.append((side, closed_form(side, assumptions, tnorm)))
                self.tally["closed forms derived"] += 1
        for _, point in self.samples[: 4 if len(forms) == 1 else None]:
            if evaluate(all_of(assumptions), tnorm, point) is True:
                self.tally["points evaluated in closed form"] += 1
                for term, form in forms:
                    if evaluate(form, GODEL, point) != evaluate(term, tnorm, point):
                        yield f"`{show(term)}` is not `{show(form, 200)}` at {point}"


# A process of its own, which shares no state with the prover's.
_TEXTBOOK = Solver("z3")


def ask_textbook(claim: Term, logic: Logic) -> str | None:
    """`unsat` means that the claim holds."""
    check = f"(check-sat-using (try-for smt {int(_THEIR_SECONDS * 1000)}))"
    return _ask(_TEXTBOOK, f"(reset){textbook.script(claim, logic)}{check}")


def _ask(solver: Solver, text: str) -> str | None:
    """`sat`, `unsat` or an error message; None if the solver cannot tell in time."""
    try:
        answer = solver.ask(text, 5 * _THEIR_SECONDS)
    except NoAnswer:
        return None
    return None if answer.startswith("unknown") else answer


def _fits_a_float(value: Any) -> bool:
    return not isinstance(value, Fraction) or (2**40 % value.denominator == 0 and abs(value) < 99)


def _textbook_covers_bl(claim: Term) -> bool:
    return not any(
        term.op in _ARITHMETIC or term.op is Op.E_INF or (term.op is Op.CONST and term.value % 1)
        for term in subterms(claim)
    )
