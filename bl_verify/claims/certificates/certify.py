"""Certifying a check's verdict: the producer writes a record, and the kernel must accept it."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

from bl_verify.base import budget
from bl_verify.base.errors import InputError
from bl_verify.claims.certificates.demands import Demand, Subject, demands, meaning, rests_on
from bl_verify.claims.certificates.files import excess
from bl_verify.claims.certificates.records import confirmed, parts_of
from bl_verify.claims.certificates.rivals import failure_of, rivals_of
from bl_verify.claims.results.record import Record
from bl_verify.claims.results.result import Result
from bl_verify.claims.runner.checks import Check
from bl_verify.claims.runner.execution import Run, seconds_allowed
from bl_verify.kernel.certificates.inequalities import Rejected
from bl_verify.kernel.certificates.verdicts import Example
from bl_verify.logic.items import Claim, Fairness
from bl_verify.logic.logics import Logic
from bl_verify.logic.terms import Term
from bl_verify.prover.certificates.points import counterexample, point_that_meets
from bl_verify.prover.certificates.producer import Disproved, NotFound, proofs_of
from bl_verify.prover.certificates.writing import TermRows
from bl_verify.prover.solving.solver import run_of
from bl_verify.prover.verdicts import Counterexample, Verdict

_CERTIFIABLE = {
    Verdict.PROVED,
    Verdict.REFUTED,
    Verdict.STANDARD,
    Verdict.CONVERTIBLE,
    Verdict.NOT_STANDARD,
}


class _Outcome(NamedTuple):
    """A record, and those of the claims that it uses; or why there is none."""

    records: frozenset[Record]
    obstacle: str | None = None


def certifying(run: Run, timeout: float, *, keep: bool = False) -> Run:
    """Running a check, and then certifying it in as much time again. `keep` keeps the records."""
    return partial(_run_and_certify, run, _Certifier(seconds_allowed(timeout)), keep)


def _run_and_certify(run: Run, certifier: _Certifier, keep: bool, check: Check) -> Result:
    result = _certified(run(check), check.subject, certifier)
    return result if keep else replace(result, _records=())


def certified(result: Result, about: tuple[Claim | Fairness, Logic], timeout: float) -> Result:
    return _certified(result, about, _Certifier(timeout))


def _certified(
    result: Result, about: tuple[Claim | Fairness, Logic] | None, certifier: _Certifier
) -> Result:
    """The result, with whether the kernel accepts a certificate of its verdict, and the records."""
    if result.kind == "lemma" and result.verdict is Verdict.PROVED:
        return replace(result, certified=True)
    if not about:
        obstacle = f"the kernel checks no item of the kind `{result.kind}`"
        return _uncertified(result, obstacle) if result.ok else result
    subject, began = Subject(*about), perf_counter()
    records = frozenset([_record_of(subject)])
    if result.verdict in _CERTIFIABLE:
        try:
            outcome = certifier.outcome(subject, result)
        except Disproved as found:
            result = _disproved(result, found.example)
        else:
            records = outcome.records or records
            result = replace(result, certified=True)
            result = _uncertified(result, outcome.obstacle) if outcome.obstacle else result
    seconds = result.seconds + perf_counter() - began
    return replace(result, seconds=seconds, _records=tuple(records))


def _uncertified(result: Result, obstacle: str) -> Result:
    reason = "\n".join(filter(None, [result.reason, f"not certified: {obstacle}"]))
    return replace(result, certified=False, reason=reason)


def _disproved(result: Result, example: Example) -> Result:
    reason = (
        f"A FAULT IN BL-VERIFY: the prover's verdict was `{result.verdict}`, but this point, which "
        "was found while certifying it and replayed exactly, contradicts that; please report it"
    )
    return replace(
        result,
        verdict=Verdict.REJECTED,
        ok=False,
        certified=False,
        reason=reason,
        counterexample=Counterexample(dict(example.values), str(example.tnorm)),
        n=example.size,
    )


class _Certifier:
    """It certifies a proved claim once, however many use it. Each has a time-out of its own."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        # The item is kept, so that no other takes its `id`.
        self._proved: dict[tuple[int, Logic], tuple[Subject, _Outcome]] = {}

    def __reduce__(self) -> tuple[type[_Certifier], tuple[float]]:
        return _Certifier, (self.timeout,)  # In another process, an `id` means something else.

    def outcome(self, subject: Subject, result: Result | None = None) -> _Outcome:
        """With no result, it is a claim that is used, and so was proved."""
        if result is not None and result.verdict is not Verdict.PROVED:
            return self._outcome(subject, result.verdict, result)
        if (key := (id(subject.item), subject.logic)) not in self._proved:
            self._proved[key] = subject, self._outcome(subject, Verdict.PROVED, None)
        return self._proved[key][1]

    def _outcome(self, subject: Subject, verdict: Verdict, result: Result | None) -> _Outcome:
        records = set[Record]()
        for used in rests_on(subject, verdict):
            if (outcome := self.outcome(used)).obstacle:
                return _Outcome(frozenset(), f"it uses `{used.item.name}`, which is not certified")
            records |= outcome.records
        try:
            with run_of(self.timeout):
                record = _record(subject, verdict, result)
            with budget.timeout(self.timeout):
                confirmed(subject, record)
        except budget.Exhausted:
            return _Outcome(frozenset(), "the time ran out")
        except InputError as error:
            return _Outcome(frozenset(), error.cause)
        except (Rejected, NotFound) as obstacle:
            return _Outcome(frozenset(), str(obstacle))
        return _Outcome(frozenset({*records, record}))


def _record(subject: Subject, verdict: Verdict, result: Result | None) -> Record:
    item, logic = subject
    witness: Term | None = None if result is None else result._witness
    body: dict[str, Any] = {"verdict": verdict.value}
    if witness and isinstance(item, Fairness):
        rows = TermRows(parts_of(item))
        body["witness"] = [rows.rows, *rows(witness)]
    body["parts"] = [_part(each, logic, result) for each in demands(subject, verdict, witness)]
    if rivals := rivals_of(subject, verdict):
        body["against"] = [_spelled(_against(rival, logic)) for rival in rivals]
    try:
        record = _record_of(subject, **body)
    except ValueError:
        raise NotFound("a number in its certificate has too many digits") from None
    if cause := excess(record.text):
        raise NotFound(f"its certificate {cause}")
    return record


def _record_of(subject: Subject, **body: Any) -> Record:
    item, logic = subject
    file = item.place.file if item.place else None
    return Record.of(item.name, str(logic), meaning(subject), file, **body)


def _part(demand: Demand, logic: Logic, result: Result | None) -> dict[str, Any]:
    claim, holds = demand
    if not holds:
        example, size = (None, None) if result is None else (result.counterexample, result.n)
        known = example and _spelled_out(example, size)
        found = counterexample(claim, logic, size, by_z3=not known)
        if not (point := _spelled(found) if found else known):
            raise NotFound("no counterexample was found again")
        return {"kind": "counterexample", "point": point}
    part = {"kind": "theorems", **proofs_of(claim, logic)}
    if claim.statements[0].assumptions:
        part["point"] = _spelled(point_that_meets(claim, logic))
    return part


def _against(rival: list[Claim], logic: Logic) -> Example:
    if found := failure_of(rival, logic, []):
        return found
    for claim in rival:
        for statement in claim.statements:
            if found := counterexample(claim, logic, statement.size, by_z3=True):
                return found
    raise NotFound("no point was found that rules out `standard`")


def _spelled(example: Example) -> dict[str, Any]:
    return _spelled_out(Counterexample(dict(example.values), str(example.tnorm)), example.size)


def _spelled_out(example: Counterexample, size: int | None) -> dict[str, Any]:
    return {**example.to_dict(), "n": size}
