"""A record: the certificate of one item in one logic, as JSON. Checking it needs no solver."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from bl_verify.base.errors import InputError, TooLarge
from bl_verify.claims.certificates.demands import Demand, Subject, demands
from bl_verify.claims.certificates.rivals import failure_of, rivals_of
from bl_verify.claims.results.record import Record
from bl_verify.kernel.certificates.points import (
    Example,
    confirm_counterexample,
    confirm_not_vacuous,
)
from bl_verify.kernel.certificates.proofs import admitted, confirm_claim
from bl_verify.kernel.certificates.theorems import Terms
from bl_verify.kernel.plans import require_free_names
from bl_verify.kernel.rejection import Rejected, require
from bl_verify.language.logics import read_logics
from bl_verify.language.numbers import read_number, read_values
from bl_verify.language.people import read_population
from bl_verify.logic.items import Fairness, Goal
from bl_verify.logic.logics import DefinedTNorm, Logic
from bl_verify.logic.populations import PEOPLE
from bl_verify.logic.sizes import Size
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
        logics = RecordLogics(subject.logic, data.get("tnorms", {}))
        subject, witness = subject._replace(logic=logics.own), None
        if "witness" in data:
            if not isinstance(subject.item, Fairness):
                raise Rejected("only a definition has a witness")
            rows, at = data["witness"]
            (witness,) = Terms(parts_of(subject.item), rows)([at])
            require(not witness.is_condition, "the witness is no formula")
            require_free_names(witness)
        found = Confirmed(Verdict(data["verdict"]), witness)
        for demand, part in zip(
            demands(subject, found.verdict, witness), data["parts"], strict=True
        ):
            if failure := _confirm(demand, logics, part):
                found = found._replace(example=failure[0], goal=failure[1])
        _confirm_not_standard(subject, logics, found.verdict, data)
    except TooLarge:
        raise
    except InputError as error:
        raise Rejected(error.cause) from None
    except (LookupError, TypeError, ValueError, AttributeError, ZeroDivisionError, RecursionError):
        raise Rejected("it is malformed") from None
    return found


def _confirm_not_standard(
    subject: Subject, logics: RecordLogics, verdict: Verdict, data: dict[str, Any]
) -> None:
    for rival in rivals_of(subject, verdict):
        known = [part["point"] for part in data["parts"] if "point" in part]
        given = [logics.example(point) for point in [*data.get("against", ()), *known]]
        require(failure_of(rival, subject.logic, given), "nothing rules out that it is standard")


def _confirm(demand: Demand, logics: RecordLogics, part: Any) -> tuple[Example, Goal] | None:
    claim, logic = demand.claim, logics.own
    example = logics.example(part["point"]) if "point" in part else None
    match part, demand.holds:
        case {"kind": "plans", "proofs": list(proofs)}, True:
            confirm_claim(claim, logic, proofs)
        case {"kind": "theorems", "folded": bool(folded), "terms": terms, "proofs": proofs}, True:
            from bl_verify.claims.certificates.migration import confirm_first_release

            confirm_first_release(claim, logic, folded=folded, terms=terms, proofs=proofs)
        case {"kind": "counterexample"}, False if example:
            return example, confirm_counterexample(claim, logic, example)
        case _:
            raise Rejected("a part of it is of no kind that this release knows for that verdict")
    confirm_not_vacuous(claim, logic, example)
    return None


class RecordLogics:
    """A record's `own` logic and those of its points. A defined t-norm needs proofs of its laws."""

    def __init__(self, logic: Logic, tnorms: Any) -> None:
        self._tnorms = tnorms
        self.own = self._lawful(logic)

    def _lawful(self, logic: Logic) -> Logic:
        if not isinstance(logic, DefinedTNorm) or logic.has_table:
            return logic
        require(str(logic) in self._tnorms, f"nothing shows that {logic} is a t-norm")
        return _admitted(logic, json.dumps(self._tnorms[str(logic)]))

    def example(self, point: Any) -> Example:
        match point:
            case {"tnorm": str(spelling), "values": dict(), "n": size}:
                tnorm = tnorm_named(spelling, self.own)
                tnorm = tnorm if tnorm is self.own else self._lawful(tnorm)
                return Example(tnorm, values_in(point), _size_in(size), point.get("proof"))
        raise Rejected("a point is malformed")


def stored_size(size: Size) -> int | list[int] | None:
    """Null for no size, a number for one, and a list for several."""
    return list(size) if size[1:] else next(iter(size), None)


def _size_in(stored: Any) -> Size:
    size = () if stored is None else tuple(stored) if isinstance(stored, list) else (stored,)
    require(all(type(each) is int for each in size), "a point is malformed")
    return size


@lru_cache(maxsize=16)
def _admitted(tnorm: DefinedTNorm, proofs: str) -> DefinedTNorm:
    """Many records have the same proofs."""
    return admitted(tnorm, json.loads(proofs))


def tnorm_named(spelling: str, logic: Logic) -> Logic:
    """That of a point in this logic, which may be one of the user's own."""
    (tnorm,) = [logic] if spelling == str(logic) else read_logics(spelling)
    return tnorm


def values_in(point: dict[str, Any]) -> dict[str, Any]:
    """The kernel holds each variable's to its range."""
    spelled = point["values"]
    people = {PEOPLE: read_population(point["population"])} if "population" in point else {}
    functions = {name: x for name, x in spelled.items() if "(" in name}
    numbers = {name: read_number(name, x) for name, x in spelled.items() if "(" not in name}
    return numbers | read_values(functions) | people
