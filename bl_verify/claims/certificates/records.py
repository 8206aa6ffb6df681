"""A record: the certificate of one item in one logic, as JSON. Checking it needs no solver."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from bl_verify.base.errors import InputError, TooLarge
from bl_verify.claims.certificates.demands import Demand, Subject, demands
from bl_verify.claims.certificates.rivals import failure_of, rivals_of
from bl_verify.claims.results.record import Record
from bl_verify.kernel.certificates.inequalities import Rejected, require
from bl_verify.kernel.certificates.theorems import Terms
from bl_verify.kernel.certificates.verdicts import Example, confirm_counterexample, confirm_proof
from bl_verify.language.logics import read_logics
from bl_verify.language.numbers import read_truth_value
from bl_verify.logic.items import Fairness, Goal
from bl_verify.logic.logics import Logic
from bl_verify.logic.terms import Term
from bl_verify.prover.verdicts import Verdict


class Confirmed(NamedTuple):
    """A verdict, with the counterexample that it has, and the goal that fails there."""

    verdict: Verdict
    witness: Term | None = None
    example: Example | None = None
    goal: Goal | None = None


def parts_of(item: Fairness) -> Sequence[Term]:
    """The terms that a witness's rows may refer to."""
    return item.expression, item.membership, item.discrimination


def confirmed(subject: Subject, record: Record) -> Confirmed | None:
    """What the kernel accepts of a record, given the claims that it uses. It may be `Rejected`."""
    data = json.loads(record.text)
    if "verdict" not in data:
        return None
    require(record.logic == str(subject.logic), "it names another logic")
    try:
        witness = None
        if "witness" in data:
            if not isinstance(subject.item, Fairness):
                raise Rejected("only a definition has a witness")
            rows, at = data["witness"]
            (witness,) = Terms(parts_of(subject.item), rows)([at])
            require(not witness.is_condition, "the witness is no formula")
        found = Confirmed(Verdict(data["verdict"]), witness)
        for demand, part in zip(
            demands(subject, found.verdict, witness), data["parts"], strict=True
        ):
            if failure := _confirm(demand, subject.logic, part):
                found = found._replace(example=failure[0], goal=failure[1])
        _confirm_not_standard(subject, found.verdict, data)
    except TooLarge:
        raise
    except InputError as error:
        raise Rejected(error.cause) from None
    except (LookupError, TypeError, ValueError, ZeroDivisionError, RecursionError):
        raise Rejected("it is malformed") from None
    return found


def _confirm_not_standard(subject: Subject, verdict: Verdict, data: dict[str, Any]) -> None:
    for rival in rivals_of(subject, verdict):
        known = [part["point"] for part in data["parts"] if "point" in part]
        given = [_example(point) for point in [*data.get("against", ()), *known]]
        require(failure_of(rival, subject.logic, given), "nothing rules out that it is standard")


def _confirm(demand: Demand, logic: Logic, part: Any) -> tuple[Example, Goal] | None:
    match part, demand.holds:
        case {"kind": "theorems", "folded": bool(folded), "terms": terms, "proofs": proofs}, True:
            example = _example(part["point"]) if "point" in part else None
            confirm_proof(demand.claim, logic, example, folded=folded, terms=terms, proofs=proofs)
            return None
        case {"kind": "counterexample", "point": point}, False:
            return (example := _example(point)), confirm_counterexample(
                demand.claim, logic, example
            )
    raise Rejected("a part of it is of no kind that this release knows for that verdict")


def _example(point: Any) -> Example:
    match point:
        case {"tnorm": str(spelling), "values": dict(values), "n": None | int() as size}:
            (tnorm,) = read_logics(spelling)
            return Example(tnorm, {k: read_truth_value(k, x) for k, x in values.items()}, size)
    raise Rejected("a point is malformed")
