"""Asking the prover's parts within a budget."""

from bl_verify.base import budget
from bl_verify.prover.solving.portfolio import Portfolio

# z3 proves it, and no terms serve as its witnesses.
BEYOND_CERTIFICATES = "exists X, Y: X = 0.37 and Y = 0.41 * X * X * X"


def within(seconds, job, *args, **named):
    with budget.timeout(seconds):
        return job(*args, **named)


def with_work(seconds, job, *args, **named):
    """With the steps that stand for so many seconds, however long they take on this machine."""
    with budget.timeout(600), budget.allow(seconds * budget.SECOND):
        return job(*args, **named)


def last_reply(route):
    replies = []
    within(60, Portfolio([route]).run, replies.append)
    return replies[-1]
