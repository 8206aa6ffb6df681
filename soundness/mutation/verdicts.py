"""Claims whose verdicts are known, as probes. A mutated search may only make one `unknown`."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

from bl_verify import Verdict
from bl_verify.claims.certificates.certify import certified
from soundness.cases import Case
from soundness.laws import conditions
from soundness.mutation.probes import Probe, WrongVerdict
from soundness.trees import words
from soundness.trials import Trial, counted

_WORK = 0.4


def known() -> list[tuple[str, Case]]:
    """Each claim, after its verdict."""
    rows = Path(__file__).with_name("verdicts.txt").read_text(encoding="utf-8").splitlines()
    found = []
    for verdict, logic, text in (row.split(maxsplit=2) for row in rows if row[:1] not in "#"):
        parts = conditions(text)
        found.append((verdict, Case(parts, logic, (1, None) if "n" in words(*parts) else None)))
    return found


def probes(certifying: bool) -> list[Probe]:
    """With `certifying`, the producer is told the opposite verdict, which must not be certified."""
    found = []
    for verdict, case in known():
        name = f"{' '.join(str(case).split('claim case')[1].split())}  [{verdict}]"
        if not certifying:
            found.append(Probe(name, partial(_decided, verdict, case)))
        elif verdict in ("proved", "refuted"):
            found.append(Probe(name, partial(_forged, verdict, Trial(case, "", _WORK))))
    return found


def _decided(verdict: str, case: Case) -> None:
    if Trial(case, "", _WORK).verdict not in (verdict, "unknown"):
        raise WrongVerdict(case)


def _forged(verdict: str, trial: Trial) -> None:
    other = Verdict.PROVED if verdict == "refuted" else Verdict.REFUTED
    with counted(_WORK / 2) as timeout:
        if certified(replace(trial.result, verdict=other), trial.subject, timeout).certified:
            raise WrongVerdict(trial.case)
