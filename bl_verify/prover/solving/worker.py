"""The solver's process. It reads SMT-LIB text and writes the answer, each as one line.

It is run as a script, with the arguments ENGINE MEGABYTES [LIBRARY], and imports nothing of the
package. It ends as soon as its input does, so it cannot outlive the program that started it. cvc5
holds Python's lock while it solves, and sees no such end; `solver` gives it a guard.
"""

from __future__ import annotations

import os
import sys
from _queue import SimpleQueue  # `queue` would import `threading`, and slow the start.
from _thread import allocate_lock, start_new_thread
from time import process_time, sleep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# After a mere `(reset)`, z3's choice of a model still depends on what it was asked before.
AFRESH = "; afresh\n"
# A request may start with this and a number of seconds. Once it has had so much of the processor's
# time, the process ends with the status `STALLED`.
PATIENCE, STALLED = "; patience ", 75


def _z3(library: str, megabytes: str) -> Callable[[str], str]:
    """z3's text interface. Its Python bindings take longer to import than most proofs take."""
    from ctypes import CDLL, c_char_p, c_void_p

    z3 = CDLL(library)
    z3.Z3_global_param_set(b"memory_max_size", megabytes.encode())
    z3.Z3_mk_config.restype = z3.Z3_mk_context.restype = c_void_p
    z3.Z3_eval_smtlib2_string.restype = c_char_p
    config, context = c_void_p(z3.Z3_mk_config()), c_void_p()

    def run(text: str) -> str:
        if context and text.startswith(AFRESH):
            z3.Z3_del_context(context)
            context.value = None
        if not context:
            context.value = z3.Z3_mk_context(config)
            z3.Z3_set_error_handler(context, None)
        answer: bytes = z3.Z3_eval_smtlib2_string(context, text.encode())
        return answer.decode()

    return run


def _cvc5() -> Callable[[str], str]:
    import cvc5

    def run(text: str) -> str:
        terms = cvc5.TermManager()
        solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
        parser = cvc5.InputParser(solver, symbols)
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "script")
        answers = []
        try:
            while not (command := parser.nextCommand()).isNull():
                answers.append(command.invoke(solver, symbols))
        except RuntimeError as error:
            answers.append(f'(error "{error}")')
        return "".join(answers)

    return run


def _listen(requests: SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        requests.put(line)
    os._exit(0)


class _Watch:
    def __init__(self) -> None:
        self._until, self._lock = float("inf"), allocate_lock()

    def allow(self, seconds: float) -> None:
        with self._lock:
            self._until = process_time() + seconds

    def run(self) -> None:
        while True:
            sleep(0.05)
            with self._lock:
                if process_time() > self._until:
                    os._exit(STALLED)


def _cap_memory(megabytes: int) -> None:
    try:
        import resource

        cap, hard = resource.getrlimit(resource.RLIMIT_AS)
        if cap == resource.RLIM_INFINITY or cap > megabytes << 20:
            resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    except (ImportError, OSError, ValueError):
        pass  # Windows has no such limit, and macOS ignores it. z3 also keeps its own count.


def main() -> None:
    engine, megabytes, *library = sys.argv[1:]
    _cap_memory(int(megabytes))
    # First, since on Windows loading a library can hang while a thread reads standard input.
    run = _z3(library[0], megabytes) if engine == "z3" else _cvc5()
    requests: SimpleQueue[bytes] = SimpleQueue()
    start_new_thread(_listen, (requests,))
    start_new_thread((watch := _Watch()).run, ())
    answer = run("(set-logic QF_LRA)(check-sat)")  # Warms up, and tells that we are ready.
    while True:
        sys.stdout.buffer.write(answer.replace("\n", "\r").encode() + b"\n")
        sys.stdout.buffer.flush()
        text = requests.get().decode().replace("\r", "\n")
        if text.startswith(PATIENCE):
            seconds, _, text = text.removeprefix(PATIENCE).partition("\n")
            watch.allow(float(seconds))
        answer = run(text)
        watch.allow(float("inf"))


if __name__ == "__main__":
    main()
