"""The files of one run: they are checked before the work, and replaced together after it.

A job declares its outputs with `writes` or `Outputs`, and whatever reads a file calls `note_input`.
A run that is refused or interrupted changes no file but an earlier report of ours, which then says
that there are no results.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from bl_verify.base.errors import InputError, Place, described
from bl_verify.base.replacing import (
    OWN_NAME,
    WRITABLE,
    FileKind,
    is_stream,
    overwrites_input,
    require_replaceable,
    standard_stream,
)

FilePath = str | os.PathLike[str]
_Identity = tuple[int, int] | str
P = ParamSpec("P")
T = TypeVar("T")

# Windows replaces no file that is open, as a table in a spreadsheet is. These are its errors then.
_HELD_OPEN = (5, 32)
_CLOSE_IT = "if another program has this file open, close it there"

_RUN: ContextVar[Outputs | None] = ContextVar("run", default=None)


def path_text(path: object) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a file is named by its path, not by {described(path)}")
    return os.fspath(path)


def writes(**kinds: FileKind) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Run a job within `Outputs`, for the files that these keywords name."""

    def decorate(job: Callable[P, T]) -> Callable[P, T]:
        @wraps(job)
        def run(*args: P.args, **kwargs: P.kwargs) -> T:
            with Outputs(args) as outputs:
                outputs.declare(*((kwargs.get(key), kind) for key, kind in kinds.items()))
                return job(*args, **kwargs)

        return run

    return decorate


def note_input(file: FilePath | int) -> None:
    """Refuse the run if this file, named or open, is one of its outputs."""
    if run := _RUN.get():
        run.note_input(file)


def save(path: FilePath, content: str | bytes) -> None:
    """Write an output that the run has declared. It replaces the old file when the run ends."""
    run = _RUN.get()
    assert run, "only a run writes files"
    run.save(os.fspath(path), content)


def save_alone(path: FilePath, content: str | bytes, kind: FileKind) -> None:
    """Write a file that need not be a run's, such as a model that is saved from Python."""
    if (run := _RUN.get()) and path_text(path) in run.kinds:
        save(path, content)
    else:
        with Outputs() as outputs:
            outputs.declare((path, kind))
            save(path, content)


def retract(path: str, kind: FileKind, error: InputError | None) -> None:
    """If this is an earlier report of ours, let it say that there are no results."""
    if kind.notice and kind.is_ours(path) and not is_stream(path):
        require_replaceable(path, kind)
        _write_now(path, kind.notice(error))


class Outputs:
    """The block of a run. Those of its `arguments` that name files are inputs from the start."""

    def __init__(self, arguments: Iterable[object] = ()) -> None:
        self.kinds: dict[str, FileKind] = {}
        self._inputs: set[_Identity] = set()
        self._existing: dict[_Identity, str] = {}
        self._targets: set[str] = set()
        self._drafts: dict[str, Path] = {}
        for argument in arguments:
            if isinstance(argument, str | os.PathLike):
                self.note_input(argument)

    def __enter__(self) -> Outputs:
        self._token = _RUN.set(self)
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        _RUN.reset(self._token)
        try:
            for path, draft in self._drafts.items() if error is None else ():
                _put_in_place(draft, path)
        finally:
            for draft in self._drafts.values():
                draft.unlink(missing_ok=True)
        if isinstance(error, InputError):
            for path, kind in self.kinds.items():
                with suppress(InputError):  # The first fault is the one to tell.
                    _report_refusal(path, kind, error)

    def declare(self, *outputs: tuple[object, FileKind]) -> None:
        """None is no output. A bad name for one does not keep another's earlier report current."""
        faults = []
        for path, kind in (each for each in outputs if each[0] is not None):
            try:
                self._declare(path_text(path), kind)
            except InputError as fault:
                faults.append(fault)
        if faults:
            raise faults[0]

    def _declare(self, path: str, kind: FileKind) -> None:
        require_replaceable(path, kind, is_input=_identity(path) in self._inputs)
        if not is_stream(path):
            if (target := _real_name(path)) in self._targets:
                raise InputError("two outputs have this name", Place(path), OWN_NAME)
            self._targets.add(target)
            retract(path, kind, None)  # Now, since a run that is killed can do nothing.
            if identity := _identity(path):
                self._existing[identity] = path
        self.kinds[path] = kind

    def note_input(self, file: FilePath | int) -> None:
        if identity := _identity(file):
            self._inputs.add(identity)
            if path := self._existing.pop(identity, None):
                del self.kinds[path]
                raise overwrites_input(path)

    def save(self, path: str, content: str | bytes) -> None:
        assert path in self.kinds, "an output must be declared"
        if is_stream(path):
            _write_now(path, content)
        else:
            self._drafts[path] = draft = _draft_for(path)
            _fill(draft, path, content)


def _report_refusal(path: str, kind: FileKind, error: InputError) -> None:
    holds_nothing = is_stream(path) or not os.path.exists(path) or not os.path.getsize(path)
    if kind.notice and kind.is_awaited and holds_nothing:
        _write_now(path, kind.notice(error))
    else:
        retract(path, kind, error)


def _identity(file: FilePath | int) -> _Identity | None:
    """The same for each name of an ordinary file, and for each link to it."""
    if not os.path.isfile(file):
        return None
    status = os.stat(file)
    if status.st_ino:
        return status.st_dev, status.st_ino
    # Some network drives on Windows do not number their files.
    return None if isinstance(file, int) else _real_name(file)


def _real_name(path: FilePath) -> str:
    return os.path.normcase(os.path.realpath(path))


def _write_now(path: str, content: str | bytes) -> None:
    if is_stream(path):
        descriptor = standard_stream(path)
        with writing_errors(path), open(descriptor or path, "wb", closefd=not descriptor) as stream:
            stream.write(_encoded(content))
        return
    draft = _draft_for(path)
    try:
        _fill(draft, path, content)
        _put_in_place(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _draft_for(path: str) -> Path:
    return Path(os.path.realpath(path)).with_name(f".{os.urandom(8).hex()}.part")


def _fill(draft: Path, path: str, content: str | bytes) -> None:
    with writing_errors(path), draft.open("xb") as stream:
        if os.path.exists(path):
            draft.chmod(os.stat(path).st_mode)  # First, so that a private file stays private.
        stream.write(_encoded(content))


def _put_in_place(draft: Path, path: str) -> None:
    with writing_errors(path):
        draft.replace(os.path.realpath(path))


def _encoded(content: str | bytes) -> bytes:
    return content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content


@contextmanager
def writing_errors(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"cannot write this file: {error.strerror}"
        is_held = getattr(error, "winerror", None) in _HELD_OPEN
        raise InputError(cause, Place(path), _CLOSE_IT if is_held else WRITABLE) from None
