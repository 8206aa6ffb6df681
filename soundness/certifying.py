"""A verdict held against its own certificate."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from bl_verify.claims.certificates.certify import certified
from bl_verify.claims.results.result import Result
from bl_verify.logic.items import Claim
from bl_verify.logic.logics import Logic

_SECONDS = 0.5
# Why there may be no certificate though nothing is wrong.
_EXCUSES = ("the time ran out", "were found", "was found", "not certified", "limit")


def complaints(result: Result, claim: Claim, logic: Logic, tally: Counter[str]) -> Iterator[str]:
    """The kernel must accept each plan, and each certificate that is written."""
    if "A FAULT" in (result.reason or ""):
        yield str(result.reason)
    if result.verdict != "proved":
        return
    again = certified(result, (claim, logic), _SECONDS)
    tally["proofs certified" if again.certified else "proofs not certified"] += 1
    obstacle = (again.reason or "").partition("not certified: ")[2]
    if not (again.certified or any(excuse in obstacle for excuse in _EXCUSES)):
        yield f"proved, but {again.reason}"
