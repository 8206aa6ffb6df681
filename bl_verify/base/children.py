"""Starting a child process and speaking through pipes, alike on every system."""

from __future__ import annotations

import os
import subprocess
import sys
from typing import BinaryIO

# Without the first, each child of a program that has no console would open a window.
_ON_WINDOWS = ("CREATE_NO_WINDOW", "CREATE_NEW_PROCESS_GROUP")


def start_python(*arguments: str) -> subprocess.Popen[bytes]:
    """Ctrl-C does not reach this child. It reaches us, and we decide what happens to the child."""
    python, environment = sys.executable, None
    if sys.platform == "win32" and sys.prefix != sys.base_prefix:
        # A virtual environment's python.exe starts the real one, which can survive its being
        # killed. `multiprocessing` goes round it in the same way.
        python = getattr(sys, "_base_executable", python)
        environment = os.environ | {"__PYVENV_LAUNCHER__": sys.executable}
    return subprocess.Popen(
        [python, *arguments],
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=sum(getattr(subprocess, flag, 0) for flag in _ON_WINDOWS),
    )


def take_input() -> BinaryIO:
    """Standard input under another number, which leaves an empty stream in its place.

    On Windows, loading a library such as numpy can hang while a thread reads standard input itself.
    """
    stream = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return stream
