"""The budget of a run: work is counted in steps, and one scheduler shares it among attempts.

A step is one of z3's own, or about as much of our work. The clock only ends a run, at its time-out.
So a run that ends in time gives the same result on a slow or busy machine as on a quick one.
"""

from __future__ import annotations

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, wraps
from inspect import CO_GENERATOR
from math import inf
from time import perf_counter
from types import FrameType
from typing import Generic, ParamSpec, TypeVar

T = TypeVar("T")
P = ParamSpec("P")

# About as many steps as a laptop takes in a second.
SECOND = 2_000_000
_GROWTH, _STEPS_A_STRIDE = 3, 4_000
_MOST_REMEMBERED, _DEAREST_REMEMBERED = 256, SECOND / 20


class Exhausted(BaseException):
    """The work that was allowed is done, or the time is up. Not even sympy swallows this."""

    def __str__(self) -> str:
        return "the time ran out"


class _Meter(threading.local):
    spent: float = 0
    limit = inf
    seconds = deadline = inf


_meter = _Meter()


@contextmanager
def timeout(seconds: float) -> Iterator[None]:
    """A run of its own, in this thread. It may do any amount of work until the time is up."""
    outer = vars(_meter).copy()
    vars(_meter).update(spent=0, limit=inf, seconds=seconds, deadline=perf_counter() + seconds)
    try:
        yield
    finally:
        vars(_meter).clear()
        vars(_meter).update(outer)


@contextmanager
def allow(steps: float, *, extra: bool = False) -> Iterator[None]:
    """At most so many steps, of those that are left. `extra` ones need not be left."""
    outer = _meter.limit
    _meter.limit = min(inf if extra else outer, _meter.spent + steps)
    try:
        yield
    finally:
        _meter.limit = outer


@contextmanager
def optional(steps: float) -> Iterator[None]:
    """For what only improves a result. It gets extra steps, and is left undone without them."""
    with allow(steps, extra=True), suppress(Exhausted):
        yield


def share(part: float) -> float:
    """The steps that stand for a part of the time-out."""
    return part * _meter.seconds * SECOND


def spent() -> float:
    return _meter.spent


def steps_left() -> float:
    return _meter.limit - _meter.spent


def seconds_left() -> float:
    return _meter.deadline - perf_counter()


def is_exhausted() -> bool:
    return _meter.spent >= _meter.limit or perf_counter() >= _meter.deadline


def spend(steps: float) -> None:
    _meter.spent += steps


def check(steps: float = 0) -> None:
    """Raise `Exhausted` if nothing is left, and otherwise spend so many steps."""
    if is_exhausted():
        raise Exhausted
    _meter.spent += steps


def paced(items: Sequence[T], stride: int = 500) -> Iterable[T]:
    """The items, for a loop that can be long. A `stride` of them takes about two milliseconds."""
    if len(items) > stride:
        return _in_strides(items, stride)
    _meter.spent += len(items) * _STEPS_A_STRIDE // stride
    return items


def _in_strides(items: Sequence[T], stride: int) -> Iterator[T]:
    for start in range(0, len(items), stride):
        check(_STEPS_A_STRIDE)
        yield from items[start : start + stride]


def remembered(function: Callable[P, T]) -> Callable[P, T]:
    """For a pure function that is often called again, as for one claim in each logic.

    A call costs the same steps whether or not its result was kept, so nothing depends on that.
    """

    @lru_cache(_MOST_REMEMBERED)
    def kept(*_: object) -> list[tuple[T, float]]:
        return []

    @wraps(function)
    def call(*args: P.args, **keywords: P.kwargs) -> T:
        known, began = kept(args, *keywords.items()), _meter.spent
        if known and began + known[0][1] < _meter.limit:
            _meter.spent += known[0][1]
        else:
            known[:] = [(function(*args, **keywords), _meter.spent - began)]
            if known[0][1] > _DEAREST_REMEMBERED:  # It would hold on to much memory.
                kept.cache_clear()
        return known[0][0]

    return call


def watched(job: Callable[[], T]) -> T:
    """For sympy, which counts no steps: read the clock at each function call.

    Unlike a signal, this works in any thread. It is no context manager, because leaving one is a
    function call too.
    """
    deadline, previous = _meter.deadline, sys.gettrace()

    def watch(frame: FrameType, event: str, _: object) -> None:
        # An exception in a generator that is being discarded would be printed, and then lost.
        if perf_counter() >= deadline and not frame.f_code.co_flags & CO_GENERATOR:
            raise Exhausted

    sys.settrace(watch)
    try:
        return job()
    finally:
        sys.settrace(previous)


class Schedule(Generic[T]):
    """Each attempt gets a turn of so many `steps`. Those that are cut short then get longer ones.

        for attempt in schedule:
            with schedule.turn():
                ...

    If the loop is left, by `Exhausted` or otherwise, the next one starts at the same attempt.
    """

    def __init__(self, attempts: Iterable[T], steps: float) -> None:
        self.steps, self.rounds, self.was_cut_short = steps, 0, False
        self._waiting, self._later = deque(attempts), deque[T]()

    def __len__(self) -> int:
        return len(self._waiting) + len(self._later)

    def __iter__(self) -> Iterator[T]:
        while self:
            check()
            if not self._waiting:
                self._waiting, self._later = self._later, deque()
                self.steps, self.rounds = self.steps * _GROWTH, self.rounds + 1
            self.was_cut_short = False
            yield self._waiting[0]
            attempt = self._waiting.popleft()
            self._later += [attempt] if self.was_cut_short else []

    def add(self, attempt: T) -> None:
        self._waiting.append(attempt)

    @contextmanager
    def turn(self, weight: float = 1, *, even_alone: bool = False) -> Iterator[None]:
        """`weight` is its length beside the others'. The last attempt has all that is left."""
        try:
            with allow(self.steps * weight if even_alone or len(self) > 1 else inf):
                yield
        except Exhausted:
            check()
            self.was_cut_short = True
