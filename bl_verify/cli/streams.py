"""Standard output and error that may be closed, full, or a pipe that nobody reads."""

from __future__ import annotations

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Let no write fail. Output that nobody wants is dropped; output that is lost means exit 2."""
    output = _guard("stdout", 1)
    _guard("stderr", 2)
    try:
        yield
    except SystemExit:
        sys.stdout.flush()
        if output.failure is None or isinstance(output.failure, BrokenPipeError):
            raise
        print(f"error: cannot write to standard output: {output.failure.strerror}", file=sys.stderr)
        sys.exit(2)


def has_output_failed() -> bool:
    """Whether standard output now goes to nowhere."""
    stream = getattr(sys.stdout, "buffer", None)
    return isinstance(stream, _Guard) and stream.failure is not None


class _Guard(io.BufferedWriter):
    """Keeps the first failure, and from then on writes to nowhere."""

    failure: OSError | None = None

    def write(self, data: ReadableBuffer, /) -> int:
        try:
            super().write(data)
            super().flush()
        except OSError as error:
            # On Windows, this is how a pipe that nobody reads fails.
            is_unread = sys.platform == "win32" and error.errno == errno.EINVAL
            self.failure = BrokenPipeError() if is_unread else error
            _discard(self.fileno())
        return memoryview(data).nbytes


def _guard(name: str, descriptor: int) -> _Guard:
    stream = getattr(sys, name)
    if stream is None:
        _discard(descriptor)  # Otherwise the next file to be opened would take its number.
    guard = _Guard(open(descriptor, "wb", buffering=0, closefd=False))  # noqa: SIM115
    # Windows would give a file or a pipe a legacy code page, which lacks most names and signs.
    is_legacy = sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING")
    encoding = stream.encoding if stream and not is_legacy else "utf-8"
    setattr(sys, name, io.TextIOWrapper(guard, encoding, "backslashreplace", line_buffering=True))
    return guard


def _discard(descriptor: int) -> None:
    nowhere = os.open(os.devnull, os.O_WRONLY)
    if nowhere != descriptor:
        os.dup2(nowhere, descriptor)
        os.close(nowhere)
