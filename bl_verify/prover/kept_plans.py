"""The plans that the searches have found, kept for as long as a certificate may want them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from bl_verify.kernel.sequents import Plan, Sequent
from bl_verify.logic.terms import Term


class KeptPlans:
    """`closed` is the producer's own: what it has written for each leaf.

    The leaves in `with_cases` have plans with leaves of their own.
    """

    def __init__(self) -> None:
        self._plans: dict[object, Callable[[], Plan]] = {}
        self.with_cases: set[tuple[Term, object]] = set()
        self.closed: dict[tuple[Term, object], Any] = {}

    def keep(self, sequent: Sequent, plan: Callable[[], Plan]) -> None:
        """The plan is written out only if it is wanted."""
        self._plans[sequent.premises, sequent.goal, sequent.logic] = cache(plan)

    def plan(self, sequent: Sequent) -> Callable[[], Plan] | None:
        return self._plans.get((sequent.premises, sequent.goal, sequent.logic))


_current: ContextVar[KeptPlans | None] = ContextVar("kept_plans", default=None)


def kept_plans() -> KeptPlans:
    """Unless they are being kept, these are thrown away."""
    return _current.get() or KeptPlans()


@contextmanager
def keeping(kept: KeptPlans | None = None) -> Iterator[None]:
    token = _current.set(kept or kept_plans())
    try:
        yield
    finally:
        _current.reset(token)
