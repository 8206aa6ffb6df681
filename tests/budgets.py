"""Asking the prover's parts within a budget."""

from math import inf

from bl_verify.base import budget
from bl_verify.prover.solving.portfolio import Portfolio

# z3 proves it, and no terms serve as its witnesses.
BEYOND_CERTIFICATES = "exists X, Y: X * X = 0.37 and Y * Y = X"


def within(seconds, job, *args, **named):
    with budget.timeout(seconds):
        return job(*args, **named)


def with_work(seconds, job, *args, **named):
    """With the steps that stand for so many seconds, however long they take on this machine."""
    with budget.timeout(600), budget.allow(seconds * budget.SECOND):
        return job(*args, **named)


def replies_of(route, most=inf):
    """A relaxation replies after each round. On a false claim, its late rounds are slow."""
    replies = []
    within(60, Portfolio([route]).run, lambda reply: replies.append(reply) or len(replies) >= most)
    return replies


def last_reply(route, most=inf):
    return replies_of(route, most)[-1]
