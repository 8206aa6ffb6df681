"""The plans that the searches have found, kept for as long as a certificate may want them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from bl_verify.kernel.sequents import Plan, Sequent
from bl_verify.logic.terms import Term


class Findings:
    """`closed` is the producer's own: what it has written for each leaf."""

    def __init__(self) -> None:
        self._plans: dict[object, Callable[[], Plan]] = {}
        self.closed: dict[tuple[Term, object], Any] = {}

    def keep(self, sequent: Sequent, plan: Callable[[], Plan]) -> None:
        """The plan is written out only if it is wanted."""
        self._plans[sequent.premises, sequent.goal, sequent.logic] = cache(plan)

    def plan(self, sequent: Sequent) -> Callable[[], Plan] | None:
        return self._plans.get((sequent.premises, sequent.goal, sequent.logic))


_current: ContextVar[Findings | None] = ContextVar("findings", default=None)


def findings() -> Findings:
    """Unless they are being kept, these are thrown away."""
    return _current.get() or Findings()


@contextmanager
def keeping(kept: Findings | None = None) -> Iterator[None]:
    token = _current.set(kept or findings())
    try:
        yield
    finally:
        _current.reset(token)
