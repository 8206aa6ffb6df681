"""Where an export goes: one file, or a folder with a file for each document."""

from __future__ import annotations

import os
import re
from pathlib import Path

from bl_verify.base.errors import InputError, Place
from bl_verify.base.replacing import WRITABLE, FileKind, obstacle
from bl_verify.base.saving import Outputs, retract, save, writing_errors
from bl_verify.claims.export.outcome import Export

_FAILED = "This export by bl-verify failed."
FILE_NAMES = {"latex": "statements.tex", "metamath": "lemmas.mm"}


def _comments(start: str, error: InputError | None, end: str = "") -> str:
    """The notice, in characters that cannot leave a comment in any of the three languages."""
    lines = [_FAILED, *str(error or "The run has not finished.").splitlines()]
    return "".join(f"{start} {re.sub(r'[^ -~]|[$^]', '?', line)}{end}\n" for line in lines)


def _mark(usual: bytes) -> bytes:
    return rb"\A(%s|\S+ %s)" % (usual, _FAILED.encode())


# Each notice also makes the program that reads it complain.
KINDS = {
    "smtlib": FileKind(
        "an SMT-LIB script",
        (".smt2",),
        _mark(rb"; item: .*\n; logic: .*\n; verdict: "),
        lambda error: f"{_comments(';', error)}(assert the-export-failed)\n",
    ),
    "metamath": FileKind(
        "a Metamath database",
        (".mm",),
        _mark(rb"\$\( Lemmas exported by bl-verify\."),
        lambda error: f"{_comments('$(', error, ' $)')}the-export-failed $p $= ? $.\n",
    ),
    "latex": FileKind(
        "a LaTeX document",
        (".tex",),
        _mark(rb"(\\documentclass.*\n(\\usepackage.*\n){2})?% Written by bl-verify\."),
        lambda error: f"{_comments('%', error)}\\errmessage{{{_FAILED}}}\n",
    ),
}


class Destination:
    def __init__(self, target: str, to: str) -> None:
        self.target, self.to, self.kind = target, to, KINDS[to]
        is_new_folder = to == "smtlib" and not os.path.exists(target) and not Path(target).suffix
        self.is_folder = os.path.isdir(target) or target.endswith(("/", os.sep)) or is_new_folder

    def prepare(self, outputs: Outputs) -> None:
        """Before the work: refuse a bad name, and let no earlier export pass for this one."""
        if self.is_folder and not os.path.isdir(self.target):
            real = os.path.realpath(self.target)
            if fault := "it is a file" if os.path.exists(real) else obstacle(real):
                raise InputError(f"cannot make this folder: {fault}", Place(self.target), WRITABLE)
        elif file := self._one_file():
            outputs.declare((file, self.kind))
        else:
            self._remove_scripts()

    def retract(self, error: InputError) -> None:
        """For a run that is refused before it starts."""
        if file := self._one_file():
            retract(file, self.kind, error)
        elif os.path.isdir(self.target):
            self._remove_scripts()

    def write(self, exported: Export, outputs: Outputs) -> None:
        if not self.is_folder:
            save(self.target, exported.text)
            return
        with writing_errors(self.target):
            Path(self.target).mkdir(exist_ok=True)
        for name, text in exported.documents.items():
            if (path := os.path.join(self.target, name)) not in outputs.kinds:
                outputs.declare((path, self.kind))
            save(path, text)

    def _one_file(self) -> str | None:
        if not self.is_folder:
            return self.target
        return os.path.join(self.target, FILE_NAMES[self.to]) if self.to in FILE_NAMES else None

    def _remove_scripts(self) -> None:
        """Those that we wrote, and that still have the names that we gave them."""
        folder = os.path.realpath(self.target)
        with writing_errors(self.target):
            named = (n for n in os.listdir(folder) if re.fullmatch(r"\d{3,}-[-\w]*\.smt2", n))
            scripts = [name for name in named if self.kind.is_ours(os.path.join(folder, name))]
            for name in scripts:
                if fault := obstacle(os.path.join(folder, name)):
                    place = Place(os.path.join(self.target, name))
                    raise InputError(f"cannot remove this earlier script: {fault}", place, WRITABLE)
            for name in scripts:
                os.unlink(os.path.join(folder, name))
