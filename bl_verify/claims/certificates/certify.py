"""Certifying a check's verdict: the producer writes a record, and the kernel must accept it."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

from bl_verify.base import budget
from bl_verify.base.errors import InputError
from bl_verify.claims.certificates.demands import Subject, demands, meaning, rests_on
from bl_verify.claims.certificates.files import excess
from bl_verify.claims.certificates.records import (
    RecordLogics,
    confirmed,
    parts_of,
    stored_size,
    tnorm_named,
    values_in,
)
from bl_verify.claims.certificates.rivals import failure_of, rivals_of
from bl_verify.claims.logics import lawful
from bl_verify.claims.results.record import Record
from bl_verify.claims.results.result import Result
from bl_verify.claims.runner.checks import Check
from bl_verify.claims.runner.execution import Run, seconds_allowed
from bl_verify.kernel.certificates.points import Example, failure_at
from bl_verify.kernel.certificates.proofs import claims_behind
from bl_verify.kernel.rejection import Rejected
from bl_verify.logic.items import Claim, Fairness
from bl_verify.logic.logics import GODEL, DefinedTNorm, Logic
from bl_verify.logic.sizes import Sizes
from bl_verify.logic.terms import ALWAYS, Term
from bl_verify.prover.certificates.points import point_of, point_that_meets, with_proof
from bl_verify.prover.certificates.producer import Disproved, NotFound, claim_proof, tnorm_proofs
from bl_verify.prover.certificates.writing import TermRows
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.kept_plans import KeptPlans, keeping
from bl_verify.prover.solving.solver import run_of
from bl_verify.prover.verdicts import Counterexample, Verdict, point_fields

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
    with keeping(certifier.plans_for(check.subject and check.subject[0])):
        result = _certified(run(check), check.subject, certifier)
    return result if keep else replace(result, _records=())


def certified(result: Result, about: tuple[Claim | Fairness, Logic], timeout: float) -> Result:
    """It follows the plans behind the result, if those are being kept."""
    with keeping():
        return _certified(result, about, _Certifier(timeout))


def _certified(
    result: Result, about: tuple[Claim | Fairness, Logic] | None, certifier: _Certifier
) -> Result:
    """The result, with whether the kernel accepts a certificate of its verdict, and the records."""
    if result.kind == "lemma" and result.verdict is Verdict.PROVED:
        return replace(result, certified=True)
    if not about or (result.kind == "tnorm" and not result.ok):
        return result
    subject, began = Subject(*about), perf_counter()
    records = frozenset([_record_of(subject)])
    if result.verdict in _CERTIFIABLE:
        try:
            outcome = certifier.outcome(subject, result)
        except Disproved as found:
            result = _disproved(result, found.example, subject.item.sizes)
        else:
            records = outcome.records or records
            result = replace(result, certified=True)
            result = _uncertified(result, outcome.obstacle) if outcome.obstacle else result
    seconds = result.seconds + perf_counter() - began
    return replace(result, seconds=seconds, _records=tuple(records))


def _uncertified(result: Result, obstacle: str) -> Result:
    reason = "\n".join(filter(None, [result.reason, f"not certified: {obstacle}"]))
    return replace(result, certified=False, reason=reason)


def _disproved(result: Result, example: Example, sizes: Sizes | None) -> Result:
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
        **point_fields(Counterexample.at(example.values, example.tnorm), example.size, sizes),
    )


class _Certifier:
    """It certifies a proved claim once, however many use it. Each has a time-out of its own."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        # The item is kept, so that no other takes its `id`.
        self._proved: dict[tuple[int, Logic], tuple[Subject, _Outcome]] = {}
        self._tnorms: dict[DefinedTNorm, Any] = {}
        self._last: tuple[object, KeptPlans] = None, KeptPlans()

    def __reduce__(self) -> tuple[type[_Certifier], tuple[float]]:
        return _Certifier, (self.timeout,)  # In another process, an `id` means something else.

    def plans_for(self, item: object) -> KeptPlans:
        """Those of one item serve in each of its logics."""
        if item is not self._last[0]:
            self._last = item, KeptPlans()
        return self._last[1]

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
                record = _Recorder(subject, self._tnorms).record(verdict, result)
            with budget.timeout(self.timeout):
                confirmed(subject, record)
        except budget.Exhausted:
            return _Outcome(frozenset(), "the time ran out")
        except InputError as error:
            return _Outcome(frozenset(), error.cause)
        except (Rejected, NotFound) as obstacle:
            return _Outcome(frozenset(), str(obstacle))
        return _Outcome(frozenset({*records, record}))


def _record_of(subject: Subject, **body: Any) -> Record:
    item, logic = subject
    file = item.place.file if item.place else None
    return Record.of(item.name, str(logic), meaning(subject), file, **body)


class _Recorder:
    """`tnorms` keeps the proofs of each defined t-norm, or why there are none, for later use."""

    def __init__(self, subject: Subject, tnorms: dict[DefinedTNorm, Any]) -> None:
        self._known, self._needed = tnorms, dict[str, Any]()
        self.logic = self._as_the_kernel_has(subject.logic)
        self.subject = subject._replace(logic=self.logic)

    def _as_the_kernel_has(self, logic: Logic) -> Logic:
        if not isinstance(logic, DefinedTNorm) or logic.has_table:
            return logic
        if logic not in self._known:
            ready = lawful(logic, budget.seconds_left())
            assert isinstance(ready, DefinedTNorm)
            try:
                self._known[logic] = tnorm_proofs(ready)
            except (NotFound, budget.Exhausted) as obstacle:
                self._known[logic] = f"the laws of {logic} are not, as {obstacle}"
        if isinstance(proofs := self._known[logic], str):
            raise NotFound(proofs)
        self._needed[str(logic)] = proofs
        return RecordLogics(logic, self._needed).own

    def record(self, verdict: Verdict, result: Result | None) -> Record:
        subject, witness = self.subject, None if result is None else result._witness
        body: dict[str, Any] = {"verdict": verdict.value}
        if witness and isinstance(subject.item, Fairness):
            rows = TermRows(parts_of(subject.item))
            body["witness"] = [rows.rows, *rows(witness)]
        body["parts"] = [
            self._proof(claim) if holds else self._counterexample(claim, result)
            for claim, holds in demands(subject, verdict, witness)
        ]
        if rivals := rivals_of(subject, verdict):
            body["against"] = [self._against(rival) for rival in rivals]
        try:
            record = _record_of(
                subject, **body, **({"tnorms": self._needed} if self._needed else {})
            )
        except ValueError:
            raise NotFound("a number in its certificate has too many digits") from None
        if cause := excess(record.text):
            raise NotFound(f"its certificate {cause}")
        return record

    def _proof(self, claim: Claim) -> dict[str, Any]:
        proofs = [claim_proof(each, self.logic) for each in claims_behind(claim)]
        part: dict[str, Any] = {"kind": "plans", "proofs": proofs}
        if claim.statements[0].assumptions:
            part["point"] = self._spelled(*point_that_meets(claim, self.logic))
        return part

    def _counterexample(self, claim: Claim, result: Result | None) -> dict[str, Any]:
        if result is None or not (known := result.counterexample):
            point = self._at_some_size([claim], "no counterexample was found again")
            return {"kind": "counterexample", "point": point}
        failure, found = failure_at(claim, size := tuple(known.sizes.values())), None
        # A fraction is checked with less trust, and more quickly, than an irrational number.
        if Witness(GODEL, known.values).is_irrational:
            found = point_of(failure, self.logic, size, by_z3=False)
        if not found:
            values = values_in(known.to_dict())
            found = Example(tnorm_named(known.tnorm, self.logic), values, size)
        return {"kind": "counterexample", "point": self._spelled(failure, found)}

    def _against(self, rival: list[Claim]) -> dict[str, Any]:
        if found := failure_of(rival, self.logic, []):
            return self._spelled(ALWAYS, found)
        return self._at_some_size(rival, "no point was found that rules out `standard`")

    def _at_some_size(self, claims: list[Claim], otherwise: str) -> dict[str, Any]:
        """A point at which one of the claims fails."""
        for claim in claims:
            for statement in claim.statements:
                failure = failure_at(claim, statement.size)
                if found := point_of(failure, self.logic, statement.size, by_z3=True):
                    return self._spelled(failure, found)
        raise NotFound(otherwise)

    def _spelled(self, condition: Term, example: Example) -> dict[str, Any]:
        """A point at which the condition holds."""
        example = example._replace(tnorm=self._as_the_kernel_has(example.tnorm))
        tnorm, values, size, _ = example
        point = {**Counterexample.at(values, tnorm).to_dict(), "n": stored_size(size)}
        if "population" in point:  # The proof must be about its weights as they are stored.
            example = example._replace(values=values_in(point))
        proof = with_proof(condition, example).proof
        return point | ({"proof": proof} if proof else {})
