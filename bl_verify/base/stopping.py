"""Ending a program on Ctrl-C, a hang-up or SIGTERM, at any moment, with no traceback.

It is imported before the signals are handled, so it imports next to nothing.
"""

import os
import signal
import sys
import time
from _thread import interrupt_main, start_new_thread

_REMINDERS, _REMINDER_SECONDS = 50, 0.1
_ENDING = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU", "SIGBREAK")


class Stoppable:
    """A block that a signal leaves by `SystemExit`, so that draft files and workers are removed.

    That exception can strike anywhere. A library may wrap it in another, or swallow it, as Python
    itself does in a finaliser. So it is raised again until the block is left, and whatever leaves
    the block, the exit code is the signal's. After five seconds the process ends regardless.
    """

    def __enter__(self) -> None:
        self._received: int | None = None
        # A shell makes its background jobs ignore Ctrl-C, and `nohup` a hang-up. That stays so.
        self._signals = [
            number
            for number in signal.Signals
            if number.name in _ENDING and signal.getsignal(number) is not signal.SIG_IGN
        ]
        for number in self._signals:
            signal.signal(number, self._handle)

    def __exit__(self, *_: object) -> None:
        for number in self._signals:
            signal.signal(number, signal.SIG_IGN if self._received else signal.SIG_DFL)
        if self._received:
            try:
                if self._received == signal.SIGINT and sys.stderr:
                    print("interrupted", file=sys.stderr)
            finally:
                sys.exit(128 + self._received)

    def _handle(self, number: int, frame: object) -> None:
        if self._received is None:
            self._received = number
            sys.unraisablehook = lambda _: None
            # Unlike `threading`, this takes no lock that the interrupted code might hold.
            start_new_thread(_insist, (signal.Signals(number),))
        elif sys.exception():
            return  # The cleaning up has begun.
        sys.exit(128 + self._received)


def _insist(number: signal.Signals) -> None:
    for _ in range(_REMINDERS):
        time.sleep(_REMINDER_SECONDS)
        interrupt_main(number)
    os._exit(128 + number)
