"""The plans that a certificate may follow, for an obligation about a population."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from bl_verify.kernel.sequents import LEAF, Plan, Sequent
from bl_verify.prover.kept_plans import kept_plans
from bl_verify.prover.populations.ways import restatements


def plans_for(obligation: Sequent) -> Iterator[Callable[[], Plan | None]]:
    """First the one that the prover found. The leaves of the others may not be closed."""
    if found := kept_plans().plan(obligation):
        yield found
    for way in restatements(obligation.failure):
        if not (found and found()[0] == way.step):
            yield partial(tuple, (way.step, LEAF))
