"""The auditor: the worst-treated subgroup of some rows, by any of a criterion's rates."""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from bl_verify.base.errors import InputError
from bl_verify.fairness.attributes.cells import Attribute, Floats, Mask
from bl_verify.fairness.search.family import Budget
from bl_verify.fairness.search.rate_auditor import RateAuditor, Subgroup
from bl_verify.fairness.search.settings import Criterion

_LIGHTEST = 1e-100


def one_thread() -> AbstractContextManager[object]:
    """The matrices are small, so threads only slow them, and would make sums vary by machine."""
    pools = _thread_pools(len(sys.modules))
    limited: AbstractContextManager[object] = pools.limit(limits=1, user_api="blas")
    return limited


@lru_cache(maxsize=1)
def _thread_pools(imported: int) -> Any:
    """Finding the pools is slow, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class Auditor:
    """`mass` is each row's sample weight. Each rate must count a row that has some."""

    def __init__(
        self,
        protected: Sequence[Attribute],
        labels: Mask,
        criterion: Criterion,
        mass: Floats | None = None,
    ) -> None:
        self.protected, self.criterion = protected, criterion
        self.mass = None if mass is None or mass.min() == mass.max() else in_proportion(mass)
        with one_thread():
            self.rates = [
                RateAuditor(rate, protected, labels, criterion, self.mass)
                for rate in criterion.rates
            ]

    def require_exceedable(self, gamma: float) -> None:
        """A gate must be able to fail."""
        most = max(rate.most_possible() for rate in self.rates)
        if not most:
            cause = "the counted rows are alike in every protected column, so no gamma can fail"
            raise InputError(cause, hint="protect a column that varies among them")
        if gamma >= most:
            cause = (
                f"gamma {gamma:g} cannot fail: whatever the predictions, "
                f"no subgroup of these rows has a violation above {most:.3g}"
            )
            hint = "a violation is a gap in rates times the subgroup's share; give a smaller gamma"
            raise InputError(cause, hint=hint)

    def worst(
        self, predictions: Floats, budget: Budget, seed: int, direction: str = "both"
    ) -> Subgroup:
        """The rates share the time that the budget gives."""
        found = []
        with one_thread():
            for done, rate in enumerate(self.rates):
                now = time.monotonic()
                deadline = now + (budget.deadline - now) / (len(self.rates) - done)
                share = replace(budget, deadline=deadline)
                found.append(rate.worst(predictions, share, seed, direction))
        return worst_of(found)


def worst_of(found: Sequence[Subgroup]) -> Subgroup:
    """Of each rate's worst subgroup, the worst, with a bound that holds for every rate."""
    worst = max(found, key=lambda subgroup: subgroup.violation)
    bound = max(subgroup.upper_bound for subgroup in found)
    timed_out = any(one.timed_out and one.upper_bound > worst.violation for one in found)
    return replace(worst, upper_bound=bound, timed_out=timed_out)


def in_proportion(mass: Floats) -> Floats:
    """Below 1, by a factor that rounds nothing, and not so near to 0 that a product vanishes."""
    scaled = np.ldexp(mass, -np.frexp(mass.max())[1])
    return np.where(mass > 0, np.maximum(scaled, _LIGHTEST), 0)
