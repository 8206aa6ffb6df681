"""What only a real process can show: imports, signals, children, and limits under a memory cap."""

import os
import signal
import subprocess
import sys
import sysconfig
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from tests.prover.solving.test_solver import HARD

COMMAND = [sys.executable, "-m", "bl_verify"]
# The same, but it shows its progress at once, and not after two seconds of solving.
TALKATIVE = [
    sys.executable,
    "-c",
    "import bl_verify.cli.progress as p, bl_verify.__main__ as m; p._QUIET_SECONDS = 0.2; m.main()",
]
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and limits")


def test_prove_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "prove", "X -> X & X"]
    log = subprocess.run(command, capture_output=True, text=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "lark" in imported
    assert not imported & {"sympy", "numpy", "z3", "rich", "duckdb", "matplotlib"}


def test_the_package_can_be_explored_without_its_extras():
    blocked = "import sys; sys.modules.update(sklearn=None, duckdb=None, matplotlib=None)"
    code = f"{blocked}; from bl_verify import *; import pydoc; print(pydoc.render_doc('bl_verify'))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "standard_form" in done.stdout


def test_a_terminal_without_unicode_gets_no_traceback():
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*COMMAND, "prove", "δ"], capture_output=True, env=env)
    assert (done.returncode, done.stderr) == (1, b"")


def wait_for(condition):
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.05)
    pytest.fail("it never happened")


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@linux
@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (9, -9)])
def test_an_interrupted_run_leaves_nothing_behind(tmp_path, jobs, sent, code):
    (tmp_path / "a.bl").write_text(f"var x, y, z claim hard: show {HARD}")
    args = ["check", "a.bl", "--timeout", "999", "--jobs", str(jobs), "--junit", "out.xml"]
    with psutil.Popen(
        [*TALKATIVE, *args],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert b"hard[Godel]" in process.stderr.readline()  # Progress shows that it is solving.
        wait_for(lambda: len(process.children(recursive=True)) >= 2 * jobs - 1)
        children = process.children(recursive=True)
        process.send_signal(sent)
        assert process.wait(60) == code
        wait_for(lambda: all(map(is_gone, children)))
        assert b"Traceback" not in process.stderr.read()
    assert [path.name for path in tmp_path.iterdir()] == ["a.bl"]


def test_cvc5_ends_with_the_process_that_asked_it():
    """A worker of `--jobs` is killed on Ctrl-C, and cannot stop its solvers."""
    script = "(set-logic QF_NRA)(declare-const x Real)(assert (= (^ x 5000) 0.5))(check-sat)"
    code = (
        "from bl_verify.prover.solving.solver import CVC5; CVC5.ask('', 60); "
        f"print(flush=True); CVC5.ask({script!r}, 999)"
    )
    with psutil.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        children = process.children(recursive=True)
        idle = {child: child.cpu_times().user for child in children}
        wait_for(lambda: any(child.cpu_times().user > idle[child] + 0.1 for child in children))
        process.kill()
    try:
        wait_for(lambda: all(map(is_gone, children)))
    finally:
        for child in children:
            if not is_gone(child):
                child.kill()


@linux
@pytest.mark.parametrize("sent", ["SIGHUP", "SIGQUIT"])
def test_a_signal_leaves_no_copy_of_a_table(tmp_path, sent):
    number = signal.Signals[sent]
    with subprocess.Popen(
        [*COMMAND, "audit", "-", "--group", "g", "--prediction", "p"],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"g,p\n" + b"a,1\n" * 100_000)
        process.stdin.flush()
        wait_for(lambda: any(path.is_file() for path in tmp_path.glob("*/*")))
        process.send_signal(number)
        assert process.wait(60) == 128 + number
    assert not list(tmp_path.iterdir())


@linux
def test_a_worker_that_is_killed_twice_leaves_its_check_unknown(tmp_path):
    (tmp_path / "a.bl").write_text(f"var x, y, z claim hard in BL: show {HARD}")
    (tmp_path / "j.xml").write_text("<testsuites/>")
    args = ["check", "a.bl", "--timeout", "999", "--jobs", "2", "--junit", "j.xml"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen([*COMMAND, *args], cwd=tmp_path, **pipes) as process:
        for _ in range(2):
            (worker,) = wait_for(lambda: [w for w in process.children() if w.children()])
            (solver,) = worker.children()
            worker.kill()
            wait_for(partial(is_gone, solver))
        output, errors = process.communicate(timeout=60)
    assert process.returncode == 3 and "Traceback" not in errors
    reason = "lost twice: its worker process was ended by signal 9"
    assert reason in output and reason in (tmp_path / "j.xml").read_text()


@linux
@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
@pytest.mark.parametrize(
    "library",
    [
        "stop()",
        "try: stop()\nexcept BaseException as error: raise ImportError from error",
        "try: stop()\nexcept BaseException: pass\nwhile True: pass",
        "class Garbage:\n def __del__(self): stop()\nGarbage()\nwhile True: pass",
        "try: stop()\nfinally: stop(); open('cleaned', 'w')",
    ],
    ids=["passed on", "wrapped", "swallowed", "in a finaliser", "sent twice"],
)
def test_a_signal_during_an_import_ends_the_command_quietly(tmp_path, sent, code, library):
    stop = f"import signal\ndef stop(): signal.raise_signal({sent})\n"
    (tmp_path / "click.py").write_text(stop + library)
    done = subprocess.run(
        COMMAND,
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        timeout=60,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert (done.returncode, done.stderr) == (code, b"interrupted\n" if code == 130 else b"")
    assert (tmp_path / "cleaned").exists() == ("cleaned" in library)


@pytest.mark.parametrize("error", ["KeyError", "EOFError", "BrokenPipeError(32, 'Broken pipe')"])
def test_a_crash_is_no_failed_claim(tmp_path, error):
    (tmp_path / "lark.py").write_text(f"raise {error}")
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([*COMMAND, "eval", "1"], env=env, capture_output=True, text=True)
    assert done.returncode == 70 and error.partition("(")[0] in done.stderr


@pytest.mark.parametrize("command", [[Path(sysconfig.get_path("scripts"), "bl-verify")], COMMAND])
def test_nothing_is_imported_from_the_working_folder(tmp_path, command):
    for name in ("signal", "typing", "pickle", "queue", "socket", "click", "lark", "z3"):
        (tmp_path / f"{name}.py").write_text("open('imported', 'w')")
    (tmp_path / "a.bl").write_text("claim fine in BL: show True")
    done = subprocess.run([*command, "check", "a.bl", "-qj2"], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert not (tmp_path / "imported").exists()


DOUBLING = "".join(f"def f{k + 1}(x) = f{k}(x & X) -> f{k}(x -> X)\n" for k in range(60))
PAST_A_LIMIT = {
    "size": "#" * 4_000_001,
    "nesting": f"claim c: show {'(' * 100_000}X{')' * 100_000}",
    "definitions": f"def f0(x) = x\n{DOUBLING}claim c: show f60(X)",
    "folds": "claim c: show sum(sum(B[j] for j in 1..10000) for i in 1..10000)",
    "exponent": "claim c: show X^999999999",
    "digits": f"claim c: show 0.{'1' * 100_000}",
    "magnitude": "claim c: show 1e999999999",
    "index": "claim c: show conj(B[i] for i in 1..99999999999)",
    "sizes": "claim c for n in 1..100000: show X",
    "components": f"claim c in {' + '.join(['Product'] * 501)}: show X",
}


@linux
@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_in_little_memory_and_processor_time(tmp_path, limit):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    path = tmp_path / "a.bl"
    path.write_text(f"var X, B[]\n{PAST_A_LIMIT[limit]}")
    done = subprocess.run([*COMMAND, "check", path], capture_output=True, text=True, preexec_fn=cap)
    assert done.returncode == 2
    assert done.stderr.startswith(str(path))
    assert "limit" in done.stderr.removeprefix(str(path)) or "between 1 and" in done.stderr
    assert len(done.stderr) < 1000
