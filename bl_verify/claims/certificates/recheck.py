"""Checking files from saved certificates, with no solver."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from time import perf_counter
from typing import Any

from bl_verify.base import budget
from bl_verify.base.errors import InputError, TooLarge
from bl_verify.base.limits import DEFAULT_TIMEOUT
from bl_verify.base.progress import Progress
from bl_verify.base.saving import FilePath, save, writes
from bl_verify.claims.certificates.demands import Subject, meaning, rests_on
from bl_verify.claims.certificates.files import read_records
from bl_verify.claims.certificates.records import Confirmed, confirmed
from bl_verify.claims.check import listed_paths
from bl_verify.claims.export.junit import JUNIT, junit_results
from bl_verify.claims.results.outcome import Results
from bl_verify.claims.results.record import Record
from bl_verify.claims.results.result import Result
from bl_verify.claims.runner.checks import Check, collect
from bl_verify.claims.runner.execution import run_checks, seconds_allowed
from bl_verify.claims.standard_form.classification import passing_verdicts
from bl_verify.claims.standard_form.factors import as_input
from bl_verify.kernel.rejection import Rejected
from bl_verify.language.arguments import Paths, path_list
from bl_verify.language.printer import show
from bl_verify.logic.items import Fairness
from bl_verify.logic.logics import Logic
from bl_verify.prover.verdicts import Counterexample, Verdict, point_fields

_LONGEST_WITNESS = 100_000


@writes(junit=JUNIT)
def recheck(
    certificates: FilePath,
    *paths: Paths,
    select: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    junit: FilePath | None = None,
    progress: Progress | None = None,
) -> Results:
    """Check files and folders, or else the shipped library, from the file that `check` saved.

    An item whose certificate does not prove it as it now stands is `rejected`, and one that has
    none is `unknown`. `timeout` is the kernel's time for each.
    """
    listed, named = listed_paths(paths), path_list(certificates)
    if len(named) != 1:
        raise InputError("there must be one file of certificates")
    run = Rechecker(read_records(named[0]), timeout)
    results = Results(run_checks(collect(listed, select), run, progress))
    if junit is not None:
        save(junit, junit_results(results))
    return results


class _Missing(Exception):
    """There is no certificate, or it was not checked to its end."""


class Rechecker:
    """Running a check from these records."""

    def __init__(self, records: Iterable[Record], timeout: float) -> None:
        self.timeout = seconds_allowed(timeout)
        self._by_meaning: dict[str, list[Record]] = defaultdict(list)
        self._certified: set[tuple[str, str]] = set()
        # The subject is kept, so that no other takes its `id`.
        self._done: dict[tuple[int, Logic], tuple[Subject, Confirmed | Exception]] = {}
        for record in records:
            self._by_meaning[record.meaning].append(record)
            self._certified.add((record.name, record.logic))

    def __call__(self, check: Check) -> Result:
        if check.kind == "lemma":
            result = check.run(self.timeout)
            return replace(result, certified=result.ok or None)
        began = perf_counter()
        fields: dict[str, Any] = {
            "method": "kernel: a saved certificate",
            "file": check.place and check.place.file,
            "line": check.place and check.place.line,
            "ok": False,
            "certified": False,
        }
        try:
            if not check.subject:
                raise _Missing(f"the kernel checks no item of the kind `{check.kind}`")
            subject = Subject(*check.subject)
            fields |= _fields(subject, self._confirmed(subject))
        except Rejected as fault:
            fields |= {"verdict": Verdict.REJECTED, "reason": str(fault)}
        except _Missing as lack:
            fields |= {"verdict": Verdict.UNKNOWN, "reason": str(lack), "method": "none"}
        name, logic, seconds = check.name, check.logic, perf_counter() - began
        return Result(
            name=name, kind=check.kind, logic=logic, sizes=check.sizes, seconds=seconds, **fields
        )

    def _confirmed(self, subject: Subject) -> Confirmed:
        if (key := (id(subject.item), subject.logic)) not in self._done:
            try:
                self._done[key] = subject, self._with_uses(subject)
            except (Rejected, _Missing) as fault:
                self._done[key] = subject, type(fault)(str(fault))
        if isinstance(found := self._done[key][1], Exception):
            raise found
        return found

    def _with_uses(self, subject: Subject) -> Confirmed:
        found = self._alone(subject)
        for used in rests_on(subject, found.verdict):
            try:
                if self._confirmed(used).verdict is not Verdict.PROVED:
                    raise Rejected
            except (Rejected, _Missing) as fault:
                reason = f"it uses `{used.item.name}`, which is not certified in {used.logic}"
                raise type(fault)(reason) from None
        return found

    def _alone(self, subject: Subject) -> Confirmed:
        """Items that mean the same may use each other's records, so an item may be renamed."""
        name, records = subject.item.name, self._by_meaning.get(meaning(subject), [])
        if not records and (name, str(subject.logic)) in self._certified:
            raise Rejected("it, or a definition that it uses, has changed since the file was saved")
        try:
            with budget.timeout(self.timeout):
                for record in sorted(records, key=lambda each: each.name != name):
                    if found := confirmed(subject, record):
                        return found
        except Rejected as fault:
            raise Rejected(f"the kernel rejects its certificate: {fault}") from None
        except budget.Exhausted:
            raise _Missing("the time ran out while checking its certificate") from None
        except TooLarge as error:
            raise _Missing(error.cause) from None
        raise _Missing("it has no certificate")


def _fields(subject: Subject, found: Confirmed) -> dict[str, Any]:
    item, (verdict, witness, example, goal) = subject.item, found
    fields: dict[str, Any] = {"verdict": verdict, "certified": True}
    if isinstance(item, Fairness):
        fields["ok"] = verdict in passing_verdicts(item)
        if written := witness and (as_input(witness, item) or witness):
            written = item.sizes.by_name(written) if item.sizes else written
            fields["witness"] = show(written, _LONGEST_WITNESS)
    else:
        fields["ok"] = verdict is (Verdict.REFUTED if item.refute else Verdict.PROVED)
    if example:
        point = Counterexample.at(example.values, example.tnorm)
        fields |= point_fields(point, example.size, item.sizes)
    return fields | ({"line": goal.line} if goal and goal.line else {})
