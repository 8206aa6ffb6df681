"""The plans that a certificate may follow, for an obligation about a population."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from bl_verify.base.errors import TooLarge
from bl_verify.kernel.laws.averages import Linked
from bl_verify.kernel.laws.weights import as_sums
from bl_verify.kernel.sequents import LEAF, Plan, Sequent
from bl_verify.prover.kept_plans import kept_plans
from bl_verify.prover.populations.sums import WeightedSums
from bl_verify.prover.populations.ways import restatements


class Planner(NamedTuple):
    """`plan` may raise `Exhausted`, and then goes on when it is called again."""

    plan: Callable[[], Plan | None]
    share: float = 1


def plans_for(obligation: Sequent) -> list[Planner]:
    """First the one that the prover found. The leaves of the others may have solutions."""
    found = kept() if (kept := kept_plans().plan(obligation)) else ()
    ways = [way for way in restatements(obligation.failure, obligation.logic) if way.links]
    plans = dict.fromkeys(filter(None, [found, *((way.step, LEAF) for way in ways)]))
    listed = [Planner(partial(tuple, x), 1 / 2 if at else 3) for at, x in enumerate(plans)]
    with suppress(TooLarge):
        made = ways[0].made()
        if isinstance(made, Linked) and not made.is_exact and as_sums.step() not in found:
            sums = WeightedSums(obligation)
            listed.insert(1, Planner(cache(lambda: x.plan if (x := sums.proof()) else None), 3))
            listed[0] = listed[0]._replace(share=1 / 2)
    return listed
