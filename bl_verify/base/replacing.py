"""The one rule for which files an output may replace."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from bl_verify.base.errors import InputError, Place

WRITABLE = "name a file in a folder that exists and that you may write to"
OWN_NAME = "give the output a name of its own"
# Endings that say what a file holds. An output of another kind would destroy that.
_TELLING = re.compile(
    r"\.(csv|tsv|parquet|xls[xmb]?|ods|gz|zip|db|sqlite|duckdb|json|jsonl|ndjson|xml|html?|png|svg"
    r"|pdf|tex|bib|mm|smt2|py|ipynb|r|sh|md|rst|docx?|toml|ya?ml|ini|cfg)"
)
_STORED_WORK = rb'"format": ?"bl-verify '


class FileKind(NamedTuple):
    """`mark` is a pattern near the start of each such file that we write.

    A report has a `notice`: its text for a run with no results, given the bad input, or None if
    the run has not finished.
    """

    name: str
    endings: tuple[str, ...]
    mark: bytes | None = None
    notice: Callable[[InputError | None], str] | None = None
    needs_its_ending: bool = False
    # The old file's contents are kept in the new one, so they must be of this kind.
    is_added_to: bool = False
    # The notice is written even if there is no earlier report.
    is_awaited: bool = False

    def is_ours(self, path: str) -> bool:
        return self.mark is not None and re.search(self.mark, _start(path)) is not None


TABLE = FileKind("a CSV table", (".csv", ".tsv"))
PICTURE = FileKind("a picture", (".png", ".svg", ".pdf"))
MODEL = FileKind("a saved model", (".json",), _STORED_WORK + rb"(?!certificates)")
CERTIFICATES = FileKind(
    "a file of certificates", (), _STORED_WORK + b'certificates"', is_added_to=True
)


def standard_stream(path: str) -> int | None:
    """1 or 2, if this is where standard output or standard error goes."""
    for descriptor in (1, 2):
        try:
            # On Windows, every pipe and device has the number 0.
            if (status := os.stat(path)).st_ino and os.path.samestat(status, os.fstat(descriptor)):
                return descriptor
        except (OSError, ValueError):
            continue
    return None


def is_stream(path: str) -> bool:
    """A pipe, a device or a standard stream is written to, and never replaced."""
    is_special = os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)
    return is_special or standard_stream(path) is not None


def require_replaceable(path: str, kind: FileKind, *, is_input: bool = False) -> None:
    """Refuse a name that cannot be written, or whose file holds something else of value."""
    if "\0" in path:
        raise InputError("a file's name cannot hold a NUL character", Place(path))
    if kind.needs_its_ending and _ending(path) not in kind.endings and not is_input:
        hint = f"end the name in {kind.endings[0]}"
        raise InputError(f"a report is {kind.name}", Place(path), hint)
    if is_stream(path):
        return
    target = os.path.realpath(path)
    if fault := obstacle(target):
        raise InputError(f"cannot write this file: {fault}", Place(path), WRITABLE)
    if ".bl" in (_ending(path), _ending(target)):
        raise InputError("the output must not replace a .bl file", Place(path), OWN_NAME)
    if is_input:
        raise overwrites_input(path)
    if os.path.exists(target) and _holds_something_else(target, kind):
        cause = f"this file is not {kind.name}, and would be overwritten"
        raise InputError(cause, Place(path), f"{OWN_NAME}, or remove this file first")


def overwrites_input(path: str) -> InputError:
    return InputError("this file is an input, and would be overwritten", Place(path), OWN_NAME)


def obstacle(target: str) -> str | None:
    """What keeps a file from being replaced or removed."""
    folder = os.path.dirname(target)
    if os.path.isdir(target):
        return "it is a folder"
    if not os.path.isdir(folder):
        return "its folder does not exist"
    if not os.access(folder, os.W_OK):
        return "its folder is read-only"
    # The superuser has access to every file, but a file that nobody may write is still meant so.
    if os.path.exists(target) and not (os.access(target, os.W_OK) and _mode(target) & 0o222):
        return "it is read-only"
    return None


def _holds_something_else(target: str, kind: FileKind) -> bool:
    if kind.is_ours(target):
        return False
    if os.path.getsize(target) == 0:
        return _ending(target) == ".py"  # An empty module still counts.
    if kind.is_added_to or re.search(_STORED_WORK, _start(target)):
        return True
    return _ending(target) not in kind.endings and _TELLING.fullmatch(_ending(target)) is not None


def _mode(path: str) -> int:
    return os.stat(path).st_mode


def _ending(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def _start(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as stream:
            return stream.read(4096)
    except OSError:
        return b""
