"""How soon the language server answers an edit in a file of 200 items, and its memory over many.

Each delay runs from sending the edit to receiving the diagnostic. Cold runs of `import z3` are
timed between the edits, so that a busy machine slows both alike.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import psutil

ITEMS, ROUNDS, EDITS = 200, 21, 1_000
HEAD = 'import "axioms/fairness.bl"\nvar S, E, X, Y, Z\ndef Harm(F) = S & E & F\n\n'
SHAPES = (
    "claim c{0}:\n    assume X <= {0}/500\n    show X & (X -> Y) <= Y /\\ {0}/500\n",
    "claim c{0}:\n    assume Z <= {0}/500\n    show Harm(Z) <= WorstBias(S, E) /\\ {0}/500\n",
    "claim c{0}:\n    calc (X -> Y) & (Y -> Z)\n      <= X -> Z\n      <= X -> Z \\/ {0}/500\n",
    "refute c{0}:\n    show X /\\ {0}/500 <= Y\n",
)


def file_with(goal: str) -> str:
    """The edited claim is in the middle. All others are as claimed, in the four default logics."""
    items = [SHAPES[at % len(SHAPES)].format(at + 1) for at in range(ITEMS - 1)]
    items.insert(ITEMS // 2, f"claim edited:\n    show {goal}\n")
    return HEAD + "\n".join(items)


class Session:
    def __init__(self, path: Path) -> None:
        command = [sys.executable, "-m", "bl_verify", "lsp"]
        self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.uri, self.version = path.as_uri(), 0
        self.ask("initialize", {"capabilities": {}})
        file = {"uri": self.uri, "languageId": "bl", "version": 0, "text": file_with("X <= 1")}
        self.send("textDocument/didOpen", {"textDocument": file})

    def send(self, method: str, params: Any, **more: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> dict[str, Any]:
        length = int(self.server.stdout.readline().split()[1])
        while self.server.stdout.readline().strip():
            pass
        return json.loads(self.server.stdout.read(length))

    def ask(self, method: str, params: Any) -> Any:
        self.send(method, params, id=1)
        while "result" not in (message := self.receive()):
            pass
        return message["result"]

    def settle(self) -> None:
        ends = {"start": {"line": 0, "character": 0}, "end": {"line": 10**6, "character": 0}}
        params = {"textDocument": {"uri": self.uri}, "range": ends}
        while "checking" in str(hints := self.ask("textDocument/inlayHint", params)):
            time.sleep(0.2)
        assert len(hints) >= ITEMS - 1  # An item that does not parse has none.

    def edit(self, goal: str, is_shown: Callable[[str], bool]) -> float:
        self.version += 1
        file, changes = {"uri": self.uri, "version": self.version}, [{"text": file_with(goal)}]
        began = time.perf_counter()
        self.send("textDocument/didChange", {"textDocument": file, "contentChanges": changes})
        while True:
            found = self.receive().get("params", {})
            if found.get("version") == self.version and is_shown(str(found["diagnostics"])):
                return time.perf_counter() - began

    def refute(self) -> float:
        """A claim that it has not seen, until it is refuted in all four logics."""
        goal = f"X & (X -> Y) <= {self.version + 1}/5000"
        return self.edit(goal, lambda shown: shown.count("refuted in") == 4)

    def megabytes(self) -> str:
        server = psutil.Process(self.server.pid)
        own, *others = (x.memory_info().rss / 2**20 for x in [server, *server.children(True)])
        return f"{own:.0f} MB, and {sum(others):.0f} MB in its {len(others)} workers and solvers"


def cold_import() -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import z3"], check=True)
    return time.perf_counter() - began


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        session = Session(Path(folder, "many.bl"))
        session.settle()
        times: dict[str, list[float]] = {"import z3": [], "a syntax error": [], "a verdict": []}
        for _ in range(ROUNDS):
            times["import z3"].append(cold_import())
            times["a syntax error"].append(session.edit("X & )", lambda x: "cannot stand" in x))
            session.settle()
            times["a verdict"].append(session.refute())
            session.settle()
        for name, seconds in times.items():
            ratio = median(seconds) / median(times["import z3"])
            print(f"{name}: {median(seconds) * 1000:.0f} ms, {ratio:.2f}×", flush=True)
        for done in range(1 + (int(sys.argv[1]) if sys.argv[1:] else EDITS)):
            if done % 250 == 0:
                print(f"after {done} more edits: {session.megabytes()}", flush=True)
            session.refute()
        family = psutil.Process(session.server.pid).children(True)
        session.server.kill()
        time.sleep(2)
        left = [x for x in family if x.is_running() and x.status() != psutil.STATUS_ZOMBIE]
        print(f"{len(left)} of {len(family)} processes outlive a killed server")


if __name__ == "__main__":
    main()
