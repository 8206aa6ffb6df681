"""Deciding the checks of files that keep changing: each meaning once, and the newest first.

Checks run in worker processes, so that one can be stopped at any moment. It is stopped when no file
asks for it any longer, or when slow checks hold every worker while others wait.
"""

from __future__ import annotations

import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import NamedTuple

from bl_verify.claims.results.result import Result
from bl_verify.claims.runner.batches import unknown
from bl_verify.claims.runner.checks import Check
from bl_verify.claims.runner.execution import Run
from bl_verify.claims.runner.meanings import Key, MeaningKeys, Unplaced, unplaced
from bl_verify.claims.runner.processes import Worker
from bl_verify.prover.solving.solver import Z3

# A worker takes a while to start, so it may finish a short check that is no longer wanted.
_STALE_SECONDS, _SLOW_SECONDS, _TICK_SECONDS = 0.2, 1.0, 0.05
# How many results are kept beyond the most that were ever wanted at once.
_SPARE_RESULTS = 256


@dataclass(eq=False)
class _Job:
    """`check` and `uses` are dropped once it has an `outcome`, which may be what it raised."""

    check: Check | None
    uses: list[Key]
    run: Run
    outcome: Unplaced | Exception | None = None
    is_slow: bool = False
    was_lost: bool = False


class Pending(NamedTuple):
    """A check that is wanted. Unless it `is_new`, its meaning had been decided before."""

    check: Check
    job: _Job
    is_new: bool

    @property
    def is_settled(self) -> bool:
        return self.job.outcome is not None

    @property
    def needs_attention(self) -> bool:
        """Whether it has failed, is undecided or has a warning. This is quicker than `outcome`."""
        found = self.job.outcome
        if isinstance(found, Unplaced):
            return not found.result.ok or bool(found.result.warnings)
        return found is not None

    def outcome(self) -> Result | Exception | None:
        found = self.job.outcome
        return found.placed(self.check) if isinstance(found, Unplaced) else found


@dataclass(eq=False)
class _Lane:
    worker: Worker | None = None
    job: _Job | None = None
    since: float = 0
    is_stopped: bool = False


class Decider:
    """`on_result` is called from other threads. A run `is_plain` if it only decides."""

    def __init__(
        self, run: Run, on_result: Callable[[], None], *, is_plain: bool = True, workers: int = 2
    ) -> None:
        self._run, self._on_result, self._is_plain = run, on_result, is_plain
        self._meanings = MeaningKeys()
        self._jobs: OrderedDict[Hashable, _Job] = OrderedDict()
        self._wanted: dict[Hashable, dict[_Job, None]] = {}
        self._waiting: deque[_Job] = deque()
        self._slow: deque[_Job] = deque()
        self._most_wanted, self._is_closed = 0, False
        self._changed = threading.Condition()
        self._lanes = [_Lane() for _ in range(max(2, workers))]
        targets: list[Callable[[], None]] = [
            self._supervise,
            *(partial(self._work, lane) for lane in self._lanes),
        ]
        self._threads = [threading.Thread(target=each, daemon=True) for each in targets]
        for thread in self._threads:
            thread.start()

    def want(self, owner: Hashable, checks: list[Check], run: Run | None = None) -> list[Pending]:
        """These take the place of those that the owner wanted before. They may have a `run` too."""
        keys, asked = self._meanings.keys(checks), []
        is_plain = self._is_plain and not run
        with self._changed:
            for check, (own, *used) in zip(checks, keys, strict=True):
                if self._is_plain and not check.subject:
                    settled = _Job(None, [], self._run, Unplaced(self._run(check)))
                    asked.append(Pending(check, settled, False))
                    continue
                if (key := (own, run) if run else own) not in self._jobs:
                    self._jobs[key] = _Job(check, used if is_plain else [], run or self._run)
                self._jobs.move_to_end(key)
                job = self._jobs[key]
                asked.append(Pending(check, job, job.outcome is None))
            before = self._wanted.pop(owner, {})
            if asked:
                self._wanted[owner] = dict.fromkeys(each.job for each in asked)
            self._queue([each.job for each in asked if each.job not in before])
            self._changed.notify_all()
        return asked

    def close(self) -> None:
        """End the workers, and with them their solvers."""
        with self._changed:
            self._is_closed = True
            for lane in self._lanes:
                self._stop(lane)
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _is_wanted(self, job: _Job) -> bool:
        return any(job in jobs for jobs in self._wanted.values())

    def _queue(self, newest: list[_Job]) -> None:
        running = {lane.job for lane in self._lanes}
        listed = dict.fromkeys([*newest, *self._waiting, *self._slow])
        jobs = [x for x in listed if x.outcome is None and x not in running and self._is_wanted(x)]
        self._waiting = deque(job for job in jobs if not job.is_slow)
        self._slow = deque(job for job in jobs if job.is_slow)
        self._most_wanted = max(self._most_wanted, sum(map(len, self._wanted.values())))
        if (excess := len(self._jobs) - self._most_wanted - _SPARE_RESULTS) > 0:
            unwanted = [key for key, job in self._jobs.items() if not self._is_wanted(job)]
            for key in unwanted[:excess]:
                del self._jobs[key]

    def _work(self, lane: _Lane) -> None:
        try:
            while not self._is_closed:
                if lane.worker is None:
                    self._start(lane)
                if job := self._take(lane):
                    self._settle(lane, job, self._outcome(lane, job))
        finally:
            if lane.worker:
                lane.worker.stop()

    def _start(self, lane: _Lane) -> None:
        """If this fails, so does the lane's next check, which then says why."""
        with suppress(OSError, BrokenExecutor):
            with self._changed:
                lane.worker = None if self._is_closed else Worker()
            if lane.worker:
                lane.worker.call(_warm_up)

    def _take(self, lane: _Lane) -> _Job | None:
        """A slow check starts only if that leaves a worker free for the next edit."""
        with self._changed:
            while not self._is_closed:
                is_spare = sum(each.job is None for each in self._lanes) > 1
                if self._waiting or (self._slow and is_spare):
                    lane.job, lane.since = (self._waiting or self._slow).popleft(), monotonic()
                    self._changed.notify_all()
                    return lane.job
                self._changed.wait()
        return None

    def _outcome(self, lane: _Lane, job: _Job) -> Unplaced | Exception:
        with self._changed:
            # The worker need not decide again the claims that this one uses.
            known = [(key, self._jobs[key].outcome) for key in job.uses if key in self._jobs]
        verdicts = {key: x.result.verdict for key, x in known if isinstance(x, Unplaced)}
        assert job.check
        try:
            if lane.worker is None:
                raise BrokenExecutor("its worker process did not start")
            bare, terms = unplaced(job.check, [verdicts.get(key) for key in job.uses])
            result = lane.worker.call(partial(_decide, job.run, bare))
        except Exception as error:
            return error
        return Unplaced(result, terms[result._place.line or 0] if terms and result._place else None)

    def _settle(self, lane: _Lane, job: _Job, outcome: Unplaced | Exception) -> None:
        with self._changed:
            worker, is_lost = lane.worker, isinstance(outcome, BrokenExecutor)
            is_retried = is_lost and (lane.is_stopped or not job.was_lost)
            job.was_lost |= is_lost and not lane.is_stopped
            lane.worker = None if is_lost or lane.is_stopped else worker
            lane.job, lane.is_stopped = None, False
            if is_retried:
                self._queue([job])
            else:
                if is_lost and job.check:
                    reason = f"the check was lost twice: {outcome}"
                    outcome = Unplaced(unknown(unplaced(job.check)[0], reason))
                job.check, job.uses, job.outcome = None, [], outcome
            self._changed.notify_all()
        if worker and not lane.worker:
            worker.stop()
        self._on_result()

    def _supervise(self) -> None:
        with self._changed:
            while not self._is_closed:
                busy = [(x, x.job) for x in self._lanes if x.job and not x.is_stopped]
                for lane, job in busy:
                    if monotonic() - lane.since > _STALE_SECONDS and not self._is_wanted(job):
                        self._stop(lane)
                if self._waiting and len(busy) == len(self._lanes):
                    lane, job = max(busy, key=lambda each: each[0].since)
                    is_freed = any(each.is_stopped for each in self._lanes)
                    if monotonic() - lane.since > _SLOW_SECONDS and not is_freed:
                        job.is_slow = True
                        self._stop(lane)
                self._changed.wait(_TICK_SECONDS if busy else None)

    def _stop(self, lane: _Lane) -> None:
        lane.is_stopped = True
        if lane.worker:
            lane.worker.process.kill()


def _warm_up() -> None:
    Z3.start()


def _decide(run: Run, check: Check) -> Result:
    Z3.forget()  # Which checks came before this one is a matter of timing.
    return run(check)
