"""The rule of signs: from the signs that an operation's operands may have to those of its value.

As in the kernel, a quotient by 0 and the root of a negative number count as 0.
"""

from __future__ import annotations

# Some of -1, 0 and 1.
Signs = frozenset[int]
ANY, NOT_NEGATIVE, NOUGHT = frozenset({-1, 0, 1}), frozenset({0, 1}), frozenset({0})


def total(x: Signs, y: Signs) -> Signs:
    return frozenset(s for a in x for b in y for s in (ANY if a * b < 0 else [a or b]))


def difference(x: Signs, y: Signs) -> Signs:
    return total(x, negation(y))


def product(x: Signs, y: Signs) -> Signs:
    return frozenset(a * b for a in x for b in y)


def power(x: Signs, times: int) -> Signs:
    return frozenset(a**times for a in x)


def negation(x: Signs) -> Signs:
    return frozenset(-a for a in x)


def magnitude(x: Signs) -> Signs:
    return frozenset(map(abs, x))


def root(x: Signs) -> Signs:
    return frozenset(max(a, 0) for a in x)


def least(*each: Signs) -> Signs:
    highest = min(map(max, each))
    return frozenset(a for x in each for a in x if a <= highest)


def greatest(*each: Signs) -> Signs:
    return negation(least(*map(negation, each)))


def either(x: Signs, y: Signs) -> Signs:
    return x | y
