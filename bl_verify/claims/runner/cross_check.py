"""Second opinions: the scripts that a verdict rests on, and what cvc5 says about them."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from time import monotonic, perf_counter
from typing import NamedTuple

from bl_verify.base import extras
from bl_verify.claims.results.result import Result
from bl_verify.claims.runner.checks import Check
from bl_verify.claims.runner.execution import Run, seconds_allowed
from bl_verify.display.sections import counted
from bl_verify.prover.evidence import Obligation
from bl_verify.prover.solving.solver import CVC5, NoAnswer
from bl_verify.prover.verdicts import Verdict

_ANSWERS = ("sat", "unsat")


class Dossier(NamedTuple):
    """A check's result, and the prover's: they are the same, except for a lemma."""

    result: Result
    prover: Result
    obligations: list[Obligation]


def gather(check: Check, timeout: float) -> Dossier:
    """Run a check, keeping each script that its verdict rests on, or that was left undecided."""
    result = check.decide(timeout)
    prover = check.confirm(timeout) if check.confirm else result
    scripts = {obligation.script: obligation for obligation in prover._evidence}
    return Dossier(replace(result, _evidence=()), prover, list(scripts.values()))


def with_cross_check(timeout: float) -> Run:
    """Running a check with this time-out, and then asking cvc5."""
    extras.require("crosscheck", "a cross-check")
    return partial(_cross_checked, timeout=seconds_allowed(timeout))


def _cross_checked(check: Check, timeout: float) -> Result:
    """Run a check and ask cvc5 too, which gets as much time again. A disagreement fails it."""
    began = perf_counter()
    dossier = gather(check, timeout)
    result = dossier.result
    if result.verdict is Verdict.REJECTED:
        return result
    opinion, details = _opinion(dossier, monotonic() + timeout)
    doubt = [f"the cross-check is undecided: {details}"] if opinion == "undecided" else []
    return replace(
        result,
        ok=result.ok and opinion != "DISAGREES",
        cross_check=f"{opinion}: {details}",
        warnings=(*result.warnings, *(doubt if result.ok else ())),
        seconds=check.spent + perf_counter() - began,
    )


def _opinion(dossier: Dossier, deadline: float) -> tuple[str, str]:
    result, prover, obligations = dossier
    if prover.verdict is Verdict.UNKNOWN:
        return "undecided", "z3 reached no verdict to compare"
    if prover.verdict is not result.verdict:
        return "DISAGREES", f"the kernel accepts this lemma, but for z3 it is {prover.verdict}"
    answered = [each for each in obligations if each.answer in _ANSWERS]
    doubts = [] if answered else ["the verdict rests on no script"]
    for at, obligation in enumerate(answered):
        # A hard script must leave time for the others.
        seconds = (deadline - monotonic()) / (1 if at == len(answered) - 1 else 2)
        answer = _ask_cvc5(obligation.script, seconds)
        if answer not in _ANSWERS:
            doubts.append(answer)
        elif answer != obligation.answer:
            return "DISAGREES", (
                f"z3 answers {obligation.answer} and cvc5 answers {answer}, so do not trust this "
                "verdict; `bl-verify export --to smtlib` writes the script for a bug report"
            )
    scripts = counted(len(answered), "script")
    if doubts:
        return "undecided", f"cvc5 did not decide {len(doubts)} of {scripts} ({doubts[0]})"
    return "agrees", f"cvc5 gives z3's answer to {scripts}"


def _ask_cvc5(script: str, seconds: float) -> str:
    """`sat`, `unsat`, or the reason why there is neither."""
    if seconds <= 0:
        return "the time ran out"
    # We stop cvc5 ourselves. Its own limit is for when we are killed, and it is not.
    limit = f"(set-option :tlimit-per {round(1000 * (seconds + 1))})"
    try:
        answer = CVC5.ask(f"{limit}{script}(check-sat)", seconds)
    except NoAnswer as failure:
        return f"it {failure}"
    return answer if answer in _ANSWERS else f"it says: {answer[:200]}"
