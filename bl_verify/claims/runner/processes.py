"""The worker processes of `--jobs`: an executor whose every thread has a process of its own.

In a `ProcessPoolExecutor`, loky's too, one dead worker fails every pending task, and the workers
outlive a parent that is killed. Nor can one task be stopped, as the language server needs.
"""

from __future__ import annotations

import os
import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from bl_verify.base.children import start_python, take_input

T = TypeVar("T")

# A worker takes this very package, wherever it is, and everything else from where we do.
_START = (
    "import sys; sys.path.insert(0, sys.argv[1]); import bl_verify; sys.path[:] = sys.argv[2:]; "
    f"from {__name__} import serve; serve()"
)


class Processes(Executor):
    """A dead worker fails only its own task, and is replaced. Shutting down kills the workers."""

    def __init__(self, count: int) -> None:
        self._threads = ThreadPoolExecutor(count)
        self._workers: dict[int, Worker] = {}
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self._threads.submit(lambda: self._worker().call(partial(fn, *args, **kwargs)))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        self._threads.shutdown(wait=False, cancel_futures=cancel_futures)
        with self._lock:
            self._closed = True
            for worker in self._workers.values():
                worker.process.kill()
        self._threads.shutdown(wait)
        for worker in self._workers.values():
            worker.stop()

    def _worker(self) -> Worker:
        thread = threading.get_ident()
        with self._lock:
            if self._closed:
                raise BrokenExecutor("the workers were shut down")
            if thread in self._workers and self._workers[thread].process.poll() is not None:
                self._workers.pop(thread).stop()
            if thread not in self._workers:
                self._workers[thread] = Worker()
            return self._workers[thread]


class Worker:
    def __init__(self) -> None:
        package_folder = str(Path(__file__).parents[3])
        self.process = start_python("-P", "-c", _START, package_folder, *sys.path)

    def call(self, task: Callable[[], T]) -> T:
        request, tasks, answers = pickle.dumps(task), self.process.stdin, self.process.stdout
        assert tasks and answers
        try:
            tasks.write(request)
            tasks.flush()
            value: T
            value, error = pickle.load(answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.stop()
            code = self.process.returncode
            how = f"was ended by signal {-code}" if code < 0 else f"exited with code {code}"
            raise BrokenExecutor(f"its worker process {how}") from None
        if error:
            raise error
        return value

    def stop(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()


def serve() -> None:
    """A worker's life. It ends as soon as its input does, so it cannot outlive its parent."""
    tasks: SimpleQueue[Callable[[], object]] = SimpleQueue()
    requests = take_input()

    def listen() -> None:
        try:
            while True:
                tasks.put(pickle.load(requests))
        finally:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    with open(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # Whatever a task prints must not pass for an answer.
        while True:
            try:
                answer = pickle.dumps((tasks.get()(), None))
            except Exception as error:
                answer = pickle.dumps((None, error))
            answers.write(answer)
            answers.flush()
