"""Running seeded cases through the routes, and shrinking those on which one disagrees."""

from __future__ import annotations

import gc
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from hashlib import blake2b
from random import Random
from typing import NamedTuple

from bl_verify import InputError
from bl_verify.base.budget import Exhausted
from soundness import engines, routes
from soundness.cases import Case
from soundness.families import FAMILIES
from soundness.generator import Generator
from soundness.people import PeopleGenerator
from soundness.populations import complaints
from soundness.trials import Trial, rejections


class Route(NamedTuple):
    """`share` is the part of the claims that it sees; `hard`, if it differs, of those with
    folds, quantifiers or bounds."""

    findings: Callable[[Trial], routes.Findings]
    share: float = 1
    hard: float | None = None


ROUTES = {
    "kernel": Route(engines.kernel),
    "points": Route(routes.points),
    "replay": Route(routes.replay),
    "textbook": Route(routes.textbook, 1 / 5, hard=1),
    "best": Route(routes.best),
    "certificate": Route(engines.certificate, 1 / 10, hard=1 / 2),
    "eval": Route(routes.through_eval, 1 / 10),
    "encodings": Route(engines.encodings, 1 / 16),
    "laws of folds": Route(engines.laws_of_folds, 1 / 2),
    "cvc5": Route(engines.cvc5, 1 / 40),
    "printer": Route(engines.printer, 1 / 25),
    "semantics": Route(engines.semantics, 1 / 25),
    "intervals": Route(engines.intervals, 1 / 2),
    "numpy": Route(engines.numpy, 1 / 25),
    "derive": Route(engines.derived, 1 / 200),
}


class Batch(NamedTuple):
    """Each family's tally and a digest of each of its claims; a report for each disagreement."""

    tallies: dict[str, Counter[str]]
    digests: dict[str, list[str]]
    reports: list[str]


def run(
    seed: int, numbers: Sequence[int], families: Sequence[str], thorough: bool = False
) -> Batch:
    """A case depends only on the seed, its number and the families. If `thorough`, each route sees
    each case, and all budgets are larger."""
    gc.set_threshold(100_000)  # As the command does.
    batch = Batch({name: Counter() for name in families}, {name: [] for name in families}, [])
    for number in numbers:
        random = Random(key := f"{seed}/{number}")
        (name,) = random.choices(families, [FAMILIES[each].weight for each in families])
        work, only = FAMILIES[name].work * (8 if thorough else 1), ROUTES if thorough else None
        if FAMILIES[name].people:
            own = PeopleGenerator(random).case()
            batch.digests[name].append(_digest(own))
            for complaint in [*complaints(own, key, work, batch.tallies[name], thorough=thorough)][
                :1
            ]:
                batch.reports.append(f"# seed {seed}, case {number}: {complaint}\n{own}")
            continue
        drawn = Generator(FAMILIES[name], random).case()
        for case in filter(None, [drawn, drawn.reordered()]):
            batch.digests[name].append(_digest(case))
            if found := next(disagreements(case, key, work, batch.tallies[name], only), None):
                case, complaint = _shrunk(case, key, work, *found)
                batch.reports.append(f"# seed {seed}, case {number}: {complaint}\n{case}")
    return batch


def _digest(case: object) -> str:
    return blake2b(str(case).encode(), digest_size=6).hexdigest()


def disagreements(
    case: Case, key: str, work: float, tally: Counter[str], only: Collection[str] | None = None
) -> Iterator[tuple[str, str]]:
    """Each route that disagrees, and how. It is not left to chance if `only` some are named.

    `tally` counts the verdict, and each route that has something to say of it.
    """
    name = "prover"
    try:
        try:
            trial = Trial(case, key, work)
        except InputError:
            tally["refused"] += 1
            return
        tally[trial.verdict] += 1
        tally["for every n"] += trial.verdict == "proved" and case.is_for_every_n
        is_hard = trial.is_bound or case.sizes or routes.is_quantified(trial)
        for name, (findings, share, hard) in ROUTES.items():
            trial.random.seed(f"{key}/{name}")
            is_drawn = trial.random.random() < ((is_hard and hard) or share)
            with rejections() as rejected:
                found = [*findings(trial)] if (is_drawn if only is None else name in only) else []
            if found := found + rejected:
                tally[name] += 1
                if complaint := next(filter(None, found), None):
                    yield name, f"{trial.verdict}, but ({name}) {complaint}"
        tally["certified"] += bool(trial.certified)
    except (Exception, Exhausted) as crash:  # It is a finding too, and is shrunk like any other.
        yield name, f"({name}) crashed with {crash!r}"


def _shrunk(case: Case, key: str, work: float, route: str, complaint: str) -> tuple[Case, str]:
    while True:
        for smaller in case.smaller():
            found = next(disagreements(smaller, key, work, Counter(), [route]), None)
            if found and found[0] == route and ("crashed" in found[1]) == ("crashed" in complaint):
                case, complaint = smaller, found[1]
                break
        else:
            return case, complaint
