"""The plans that a certificate may follow, for an obligation about a population."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

from bl_verify.kernel.laws.weights import as_sums
from bl_verify.kernel.sequents import LEAF, Plan, Sequent
from bl_verify.logic.populations import attributes
from bl_verify.logic.variables import RANDOM
from bl_verify.prover.kept_plans import kept_plans
from bl_verify.prover.populations.sums import WeightedSums
from bl_verify.prover.populations.ways import restatements


def plans_for(obligation: Sequent) -> list[Callable[[], Plan | None]]:
    """First the one that the prover found. The leaves of the others may have solutions."""
    found = kept() if (kept := kept_plans().plan(obligation)) else ()
    ways = (way.step for way in restatements(obligation.failure, obligation.logic) if way.links)
    plans = dict.fromkeys(filter(None, [found, *((step, LEAF) for step in ways)]))
    listed: list[Callable[[], Plan | None]] = [partial(tuple, each) for each in plans]
    has_random = any(x.range is RANDOM for x in attributes(obligation.failure))
    if has_random and as_sums.step() not in found:
        sums = WeightedSums(obligation)
        listed.insert(1, cache(lambda: proof.plan if (proof := sums.proof()) else None))
    return listed
