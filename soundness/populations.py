"""The routes for claims about populations, against small tables and the campaign's evaluator."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import Any

from bl_verify.base.budget import Exhausted
from bl_verify.claims.certificates.certify import certified
from bl_verify.claims.runner.claims import check_claim
from bl_verify.kernel.obligations import failures
from bl_verify.kernel.sequents import Sequent
from bl_verify.language.modules import Loader
from bl_verify.language.parser import parse
from bl_verify.language.source import Source
from bl_verify.logic.populations import speaks_of_people
from bl_verify.prover.answers import Impossible
from bl_verify.prover.kept_plans import KeptPlans, keeping
from bl_verify.prover.populations.sums import WeightedSums
from bl_verify.prover.populations.ways import restatements
from bl_verify.prover.search import exclude
from soundness.engines import EXCUSE
from soundness.people import AT_EVERY_VALUE, LOGICS, PeopleCase, points
from soundness.routes import Findings
from soundness.trials import counted, rejections, within

# The outcomes that no table may have, for each verdict.
_EXCLUDED = {
    "proved": {"false", "ill-defined"},
    "vacuous": {"false", "ill-defined", "true"},
}


class PeopleTrial:
    def __init__(self, case: PeopleCase, key: str, work: float) -> None:
        self.case, self.random, self.work, self.plans = case, Random(key), work, KeptPlans()
        source = Source("case.bl", str(case))
        self.claim: Any = Loader().read(Path(source.name), source, parse(source, "file")).items[-1]
        self.logic, self.certified = self.claim.logics[0], False
        with counted(work) as timeout, keeping(self.plans):
            self.result = check_claim(self.claim, self.logic, timeout)
        self.verdict = str(self.result.verdict)

    def points(self) -> Findings:
        has_points = self.verdict in _EXCLUDED and self.case.bound not in AT_EVERY_VALUE
        for table, values in points(self.case, self.random) if has_points else ():
            tnorm = self.random.choice(LOGICS) if self.case.logic == "BL" else self.case.logic
            outcome = self.case.outcome(table, values, tnorm)
            is_excused = self.case.bound and outcome == "ill-defined"  # Its guards reach further.
            is_wrong = outcome in _EXCLUDED[self.verdict] and not is_excused
            yield f"it is {outcome} in {tnorm} for {table} at {values}" if is_wrong else None

    def replay(self) -> Findings:
        """From its JSON, if that has only fractions and a base logic.

        That has no value for a bound variable. So if it stands for some K, only the goal outside
        the quantifier counts; and if for every K, any will do.
        """
        example, case = self.result.to_dict().get("counterexample"), self.case
        if not example or example["tnorm"] not in LOGICS or re.search("root|sqrt", str(example)):
            return
        if case.bound and (self.verdict != "refuted" or case.bound in ("forall", "twice")):
            return
        if case.bound and case.bound not in AT_EVERY_VALUE:
            case = case._replace(parts=case.parts[-1:])
        people = example.get("population", [{"weight": 1}])
        rows = [{name: Fraction(x) for name, x in row.items()} for row in people]
        table = [(row.pop("weight"), row) for row in rows]
        values = {name: Fraction(x) for name, x in example["values"].items()}
        is_lawful = sum(w for w, _ in table) == 1 and min(w for w, _ in table) > 0
        wanted = {"false"} if self.verdict == "refuted" else {"ill-defined", "either"}
        for bound in [{"K": Fraction(k, 12)} for k in range(13)] if case.bound else [{}]:
            outcome = case.outcome(table, values | bound, example["tnorm"])
            yield None if is_lawful and outcome in wanted else f"it is {outcome} at {example}"

    def encodings(self) -> Findings:
        """None of the kernel's rules may prove a refuted claim."""
        failure = failures(list(self.claim.statements))[-1].condition
        is_plain = not self.case.bound and not self.case.lemma  # A lemma may be false.
        if self.verdict != "refuted" or not is_plain or not speaks_of_people(failure):
            return
        for way in restatements(failure, self.logic):
            with within(self.work / 4):
                is_proved = isinstance(exclude(way.made().condition, self.logic), Impossible)
                yield f"`{way.step.rule}` proves it" if is_proved else None
        with within(self.work / 2):
            proof = WeightedSums(Sequent.denying(failure, self.logic)).proof()
            yield "`as_sums` proves it" if proof else None

    def certificate(self) -> Findings:
        if self.verdict == "proved":
            with counted(self.work) as timeout, keeping(self.plans):
                again = certified(self.result, (self.claim, self.logic), timeout)
            self.certified = bool(again.certified)
            obstacle = (again.reason or "").partition("not certified: ")[2]
            is_excused = obstacle.startswith("it uses ") or EXCUSE.fullmatch(obstacle)
            yield None if again.certified or is_excused else again.reason


_SHARES = {"points": 1, "replay": 1, "encodings": 1 / 3, "certificate": 1 / 3}


def complaints(
    case: PeopleCase, key: str, work: float, tally: Counter[str], *, thorough: bool
) -> Iterator[str]:
    """`tally` counts the verdict, and each route that has something to say of it."""
    name = "prover"
    try:
        with rejections() as rejected:
            trial = PeopleTrial(case, key, work)
            tally[trial.verdict] += 1
            for name, share in _SHARES.items():
                is_drawn = trial.random.random() < share or thorough
                if found := [*getattr(trial, name)()] if is_drawn else []:
                    tally[name] += 1
                    yield from (f"{trial.verdict}, but ({name}) {x}" for x in found if x)
        tally["certified"] += trial.certified
        yield from (f"{trial.verdict}, but (kernel) {reason}" for reason in rejected)
    except (Exception, Exhausted) as crash:
        yield f"({name}) crashed with {crash!r}"
