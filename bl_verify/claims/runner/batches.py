"""Running checks on an executor, which may lose them. The results keep the checks' order."""

from __future__ import annotations

import traceback
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from queue import Empty, SimpleQueue
from typing import NamedTuple

from bl_verify.base.progress import Progress
from bl_verify.claims.results.result import Result
from bl_verify.claims.runner.checks import Check
from bl_verify.claims.runner.claims import home_logic
from bl_verify.claims.runner.execution import Run
from bl_verify.logic.items import Claim
from bl_verify.prover.solving.solver import Z3
from bl_verify.prover.verdicts import Verdict

# Batches hide the cost of sending; small ones keep a hard claim from holding up many others.
_LARGEST_BATCH = 16
# How long an executor may be silent, beyond the time that a batch can take.
_GRACE_SECONDS = 60.0


class _Batch(NamedTuple):
    """The positions of some checks."""

    positions: tuple[int, ...]
    last_try: bool = False


class _Raised(NamedTuple):
    """A check's own exception. It travels as a value, so that any other is the executor's."""

    error: Exception
    trace: str


def run_on(
    executor: Executor, checks: list[Check], run: Run, timeout: float, progress: Progress | None
) -> list[Result]:
    """A check that is lost is tried once more, on its own. If it is lost again, it is `unknown`."""
    batches = _batches(checks)
    size = max((len(batch.positions) for batch in batches), default=1)
    # A cross-check takes the time-out twice. Threads cannot vanish, however busy they are.
    patience = _GRACE_SECONDS + 2 * timeout * size
    if isinstance(executor, ThreadPoolExecutor):
        patience = float("inf")
    results: dict[int, Result] = {}
    pending: dict[_Batch, Future[list[Result] | _Raised]] = {}
    finished: SimpleQueue[_Batch] = SimpleQueue()

    def send(batch: _Batch) -> None:
        try:
            future = executor.submit(_run_batch, run, [checks[at] for at in batch.positions])
        except Exception as refusal:
            future = Future()
            future.set_exception(refusal)
        pending[batch] = future
        future.add_done_callback(lambda _: finished.put(batch))

    def receive(batch: _Batch) -> None:
        try:
            answer = pending.pop(batch).result()
        except Exception as loss:
            for at in batch.positions:
                if batch.last_try:
                    results[at] = unknown(checks[at], f"the check was lost twice: {_cause(loss)}")
                else:
                    send(_Batch((at,), last_try=True))
            return
        if isinstance(answer, _Raised):
            if answer.error.__traceback__ is None:
                answer.error.add_note(f"In the worker: {answer.trace}")
            raise answer.error
        results.update(zip(batch.positions, answer, strict=True))

    try:
        for each in batches:
            send(each)
        while pending:
            if progress:
                oldest = checks[next(iter(pending)).positions[0]]
                progress(len(results), len(checks), oldest.label[:80])
            if (batch := _next(finished, patience)) is None:
                break
            receive(batch)
    finally:
        for future in pending.values():
            future.cancel()
    silence = f"the check was lost: no worker answered for {patience:.0f} seconds"
    return [results[at] if at in results else unknown(c, silence) for at, c in enumerate(checks)]


def _batches(checks: list[Check]) -> list[_Batch]:
    """A claim goes with the first that uses it, whose worker would have to decide it anyway."""
    subjects = {at: check.subject for at, check in enumerate(checks) if check.subject}
    position = {(id(item), logic): at for at, (item, logic) in subjects.items()}
    user: dict[int | None, int] = {}
    for at, (item, logic) in subjects.items():
        for used in item.uses if isinstance(item, Claim) else ():
            user.setdefault(position.get((id(used), home_logic(used, logic))), at)
    groups: dict[int, list[int]] = {}
    for at in range(len(checks)):
        last = at
        while last in user:
            last = user[last]
        groups.setdefault(last, []).append(at)
    size, batches = min(_LARGEST_BATCH, 1 + len(checks) // 200), list[list[int]]()
    for group in groups.values():
        if not batches or len(batches[-1]) + len(group) > size:
            batches.append([])
        batches[-1] += group
    return [_Batch(tuple(batch)) for batch in batches]


def _run_batch(run: Run, checks: list[Check]) -> list[Result] | _Raised:
    Z3.forget()  # Which batches came before this one is a matter of timing.
    try:
        return [run(check) for check in checks]
    except Exception as error:
        return _Raised(error, traceback.format_exc())


def _next(finished: SimpleQueue[_Batch], patience: float) -> _Batch | None:
    """It waits a second at a time, so that the hours for which we are suspended count as one."""
    for waited in count():
        if waited >= patience:
            break
        with suppress(Empty):
            return finished.get(timeout=min(1, patience - waited))
    return None


def _cause(loss: Exception) -> str:
    text = str(loss).partition("\n")[0][:200]
    if isinstance(loss, BrokenExecutor) and text:
        return text
    return f"{type(loss).__name__}: {text}" if text else type(loss).__name__


def unknown(check: Check, reason: str) -> Result:
    return Result(
        name=check.name,
        kind=check.kind,
        logic=check.logic,
        verdict=Verdict.UNKNOWN,
        ok=False,
        method="none",
        file=check.place and check.place.file,
        line=check.place and check.place.line,
        sizes=check.sizes,
        reason=reason,
    )
