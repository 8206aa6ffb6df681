import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import bl_verify
from bl_verify.base import limits
from bl_verify.language.arguments import read_term
from bl_verify.logic.logics import GODEL
from bl_verify.prover.answers import Cause
from bl_verify.prover.search import exclude
from bl_verify.prover.solving import solver
from bl_verify.prover.solving.solver import Z3, NoAnswer, OutOfTime
from tests.budgets import with_work

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
# True, and far beyond any solver. z3 overruns its own time limit on it.
HARD = "x**2000 + y**1999 != 1 or x**3 * y + y**500 != 1/3 + z**777 * x or x * z != 1/7"


def verdict(claim, **options):
    return bl_verify.prove(claim, logic="Godel", **options)[0]


def test_a_hard_claim_is_unknown_and_the_next_is_decided():
    hard = verdict(HARD, timeout=0.5)
    assert (hard.verdict, hard.ok) == ("unknown", False)
    assert "time ran out" in hard.reason
    assert verdict("X -> X").verdict == "proved"


def test_a_hard_link_does_not_hide_a_false_one(tmp_path):
    path = tmp_path / "a.bl"
    path.write_text(f"var x, y, z claim c in Godel:\nshow {HARD}\nshow x")
    (result,) = bl_verify.check(path, timeout=120)
    assert (result.verdict, result.line) == ("refuted", 3)


def test_what_is_hard_to_solve_may_be_easy_to_guess():
    assert verdict("x**2000 + y**1999 * x**3 > x * y**500 + z**777 / 3").verdict == "refuted"


@posix
def test_a_solver_that_ignores_its_limit_is_killed():
    Z3.ask("(reset)", 20)
    child = Z3.start().child
    child.send_signal(signal.SIGSTOP)
    with pytest.raises(OutOfTime):
        Z3.ask("(check-sat)", 0.05)
    assert child.poll() is not None
    assert verdict("X -> X").verdict == "proved"


@posix
def test_a_crash_is_no_answer():
    Z3.ask("(reset)", 20)
    child = Z3.start().child
    child.send_signal(signal.SIGSTOP)
    threading.Timer(0.1, child.kill).start()
    with pytest.raises(NoAnswer, match="crashed"):
        Z3.ask("(check-sat)", 20)


def test_a_crash_costs_one_claim(monkeypatch):
    Z3.ask("(reset)", 20)
    process = Z3.start()
    Z3.forget()
    monkeypatch.setattr(process, "send", lambda text: process.child.kill())
    results = bl_verify.prove("X -> X", logic=["Godel", "Product"])
    assert [result.verdict for result in results] == ["unknown", "proved"]
    assert results.exit_code == 3


def test_running_out_of_memory_is_unknown(monkeypatch):
    monkeypatch.setattr(limits, "SOLVER_MEGABYTES", 400)
    with ThreadPoolExecutor(1) as thread:  # A new thread has a new solver, under the new cap.
        huge = thread.submit(verdict, "((x**9999)**9999)**9999 != 1/3", timeout=3).result()
        assert huge.verdict == "unknown"
        assert thread.submit(verdict, "X -> X").result().verdict == "proved"


def test_z3_caps_its_memory_where_the_system_does_not(monkeypatch):
    run = "import runpy, sys; sys.modules['resource'] = None; del sys.argv[0]; "
    run += "runpy.run_path(sys.argv[0], run_name='__main__')"
    arguments = solver._arguments
    monkeypatch.setattr(solver, "_arguments", lambda engine: ["-c", run, *arguments(engine)[2:]])
    monkeypatch.setattr(limits, "SOLVER_MEGABYTES", 40)
    z3 = solver.Solver("z3")

    def solve(bits):
        script = f"(set-logic QF_BV)\n(declare-const x (_ BitVec {bits}))"
        script += "(assert (bvult x (bvneg x)))"
        return z3.is_satisfiable(script, "(then simplify bit-blast sat)")

    try:
        with pytest.raises(NoAnswer, match="memory"):
            solve(30_000)
        assert solve(8)
    finally:
        z3.start().stop()


@pytest.fixture(autouse=True)
def no_lie_is_kept():
    yield
    Z3.forget()


def answer_with(monkeypatch, lie):
    Z3.ask("(reset)", 20)
    process = Z3.start()
    Z3.forget()
    monkeypatch.setattr(
        process,
        "send",
        lambda text: process.answers.put(lie(text).replace("\n", "\r").encode() + b"\n"),
    )


@pytest.mark.parametrize("answer", ['(error "line 1: unknown constant")\nunsat', "", "unknown"])
def test_only_a_clean_answer_is_believed(monkeypatch, answer):
    answer_with(monkeypatch, lambda text: f"(:rlimit 0)\n{answer}\n(:rlimit 0)")
    assert verdict("X -> X").verdict == "unknown"


def test_a_false_model_is_not_believed(monkeypatch):
    def lie(text):
        names = text.removeprefix("(get-value (").rstrip(")").split()
        model = f"({' '.join(f'({x} 1.0)' for x in names)})"
        return "(:rlimit 0)\nsat\n(:rlimit 0)" if "check-sat" in text else model

    answer_with(monkeypatch, lie)
    assert verdict("X -> X").verdict == "unknown"


def test_a_solver_that_cannot_start_says_so(monkeypatch):
    monkeypatch.setattr(solver, "_LIBRARY", "no-such-library")
    with ThreadPoolExecutor(1) as thread:
        assert "did not start" in thread.submit(verdict, "X -> X").result().reason


def check(logic, condition):
    script = f"(set-logic {logic})\n(declare-const x Real)(assert {condition})"
    return Z3.is_satisfiable(script, "smt")


def test_nothing_of_one_script_reaches_the_next():
    assert check("QF_LRA", "(< x 0.0)")
    assert check("QF_LRA", "(> x 0.0)")
    assert not check("QF_LRA", "(> x x)")
    assert check("QF_NRA", "(= (* x x) 4.0)")
    Z3.ask("(reset)(assert false)", 20)
    assert check("QF_NRA", "(= x 1.0)")
    with pytest.raises(NoAnswer, match="error"):
        check("QF_NRA", "true)(pop 1)(assert false)(assert y")
    assert check("QF_NRA", "(= x 1.0)")


@pytest.mark.parametrize("claim", [HARD, "x*x*y != 1/3 or y*y + z*x != 1 or z**3 != x*y/5"])
def test_the_steps_end_a_question_though_z3_may_not_count_them(claim):
    answer = with_work(0.1, exclude, read_term(f"not ({claim})"), GODEL)
    assert answer.cause is Cause.LATE
    assert verdict("X -> X").verdict == "proved"
