import sys
from time import sleep

import pytest

from bl_verify.base import budget
from tests.budgets import within


def test_a_job_that_ends_late_without_another_call_gives_its_result():
    before = sys.gettrace()
    assert within(0.5, budget.watched, lambda: sleep(0.6) or "done") == "done"
    assert sys.gettrace() is before


def test_a_job_is_stopped_at_its_next_call():
    before = sys.gettrace()
    with pytest.raises(budget.Exhausted):
        within(0, budget.watched, lambda: None)
    assert sys.gettrace() is before


def turns(schedule, needs, log):
    """Each attempt starts anew at each turn, and needs so many steps."""
    for name in schedule:
        with schedule.turn():
            log.append((name, budget.steps_left()))
            for _ in range(needs[name]):
                budget.check(1)


def test_turns_grow_and_the_last_attempt_has_all_that_is_left():
    needs, log = {"hard": 1000, "easy": 5, "middling": 20}, []
    turns(budget.Schedule(needs, 10), needs, log)
    assert log == [
        *[("hard", 10), ("easy", 10), ("middling", 10)],
        *[("hard", 30), ("middling", 30), ("hard", float("inf"))],
    ]


def test_a_schedule_goes_on_where_the_budget_around_it_ended():
    needs, log = {"a": 8, "b": 8, "c": 8}, []
    schedule = budget.Schedule(needs, 10)
    with pytest.raises(budget.Exhausted), budget.allow(12):
        turns(schedule, needs, log)
    turns(schedule, needs, log)
    assert [name for name, _ in log] == ["a", "b", "b", "c"]


def test_extra_steps_need_not_be_left_but_the_time_must():
    done = []
    with budget.allow(0), budget.optional(5):
        done += [budget.check(1) for _ in range(5)]
    with budget.timeout(0), budget.optional(5):
        done.append(budget.check(1))
    assert len(done) == 5


def test_a_run_has_a_budget_of_its_own():
    with budget.allow(0):
        with budget.timeout(60):
            budget.check(100)
            assert budget.share(1 / 2) == 30 * budget.SECOND
        assert budget.steps_left() == 0


def test_each_long_pass_of_the_prover_keeps_to_the_deadline():
    from bl_verify.kernel.definedness import defined
    from bl_verify.kernel.laws.connectives import normalised
    from bl_verify.language.arguments import read_term
    from bl_verify.logic.logics import GODEL
    from bl_verify.logic.semantics import evaluate
    from bl_verify.prover.encodings.shape import Shape
    from bl_verify.prover.routes import direct

    claim = normalised(read_term("conj(B[i] for i in 1..600) <= X"))
    shape = Shape(claim)
    passes = defined, normalised, Shape, lambda _: direct(shape, GODEL)
    for each in (*passes, lambda term: evaluate(term, GODEL, {})):
        with pytest.raises(budget.Exhausted), budget.timeout(0):
            each(claim)
