"""Populations: the terms that speak of one, and the table of people that gives them values.

    var("G", EVENTS)              an event: 0 or 1 for each person
    var("R", RANDOM)              a random variable: a value in [0,1] for each person
    Term(PROBABILITY, (C, A, B))  `Pr(C | A, B)`, where all three are conditions
    Term(MEAN, (X, A, B))         `mean(X | A, B)`, where X is a formula

The last two are the averages. Their first operand is the subject, and the others, if any, are what
is given. Where a condition is wanted, the event G is `HOLDS(G)`, as any formula is.

A term is personal if it has an event or a random variable outside each average. An average is one
number for the whole population, even inside another. No claim is personal, no average has a
quantifier inside, and no function variable takes a personal argument: the language sees to that.

A point holds a `Population` under the key `PEOPLE`. There `semantics.evaluate` gives an average its
exact value, or `Undefined` if nobody meets what is given; a personal term has a `Column`.

    people = Population.of({"G": [1, 1, 0], "C": [1, 0, 0]}, weights=[1, 2, 1])
    evaluate(term, GODEL, {PEOPLE: people, "K": Fraction(1, 2)})
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import gcd, lcm
from typing import Any

from bl_verify.logic.terms import ALWAYS, AVERAGES, ZERO, Op, Term, all_of, apply, subterms
from bl_verify.logic.variables import EVENTS, Variable

PEOPLE = "#people"
WEIGHT = "weight"


class Column(tuple[Any, ...]):
    """A personal term's value for each row of a population."""

    __slots__ = ()


@dataclass(frozen=True)
class Population:
    """Rows of people who are alike. `columns` has each event's and random variable's values.

    Each weight is above 0, and only their ratios count. `events` says which columns are events.
    """

    weights: tuple[Any, ...]
    columns: Mapping[str, Column]
    events: frozenset[str] = frozenset()

    @classmethod
    def of(cls, columns: Mapping[str, Iterable[Any]], weights: Iterable[Any]) -> Population:
        """Equal rows become one, and a row with no weight is left out."""
        rows: dict[tuple[Any, ...], Any] = {}
        for weight, *row in zip(weights, *columns.values(), strict=True):
            if weight != 0:
                key = tuple(map(_exact, row))
                rows[key] = rows.get(key, 0) + _exact(weight)
        values = {name: Column(row[at] for row in rows) for at, name in enumerate(columns)}
        return cls(tuple(rows.values()), values)

    def column(self, variable: Variable) -> Column:
        return self.columns[variable.name]

    @property
    def shares(self) -> list[Any]:
        """The weights, scaled to add up to 1."""
        total = sum(self.weights)
        return [weight / total for weight in self.weights]

    @property
    def counts(self) -> list[int] | None:
        """The least whole numbers in the ratios of the weights, if there are any."""
        shares = self.shares
        if not all(isinstance(share, Fraction) for share in shares):
            return None
        scale = lcm(*(share.denominator for share in shares))
        whole = [int(share * scale) for share in shares]
        return [count // gcd(*whole) for count in whole]

    def listing(self, variables: Sequence[Term]) -> Population:
        """With just these columns, and its rows in order. One that it lacks is 0 for everyone."""
        variables = sorted(variables, key=lambda x: (x.range is not EVENTS, x.value[:2]))
        names, zeros = [x.value.name for x in variables], [0] * len(self.weights)
        columns = (self.columns.get(name, zeros) for name in names)
        rows = sorted(zip(*columns, self.weights, strict=True), reverse=True)
        values = {name: [row[at] for row in rows] for at, name in enumerate(names)}
        events = frozenset(x.value.name for x in variables if x.range is EVENTS)
        return replace(Population.of(values, [row[-1] for row in rows]), events=events)

    def is_one_for(self, *roots: Term) -> bool:
        """Whether it has somebody, and a lawful value of each variable of these terms for each."""
        wanted = [x.value for x in attributes(*roots)]
        if not (self.weights and all(weight > 0 for weight in self.weights)):
            return False
        return all(
            len(self.columns.get(x.name, ())) == len(self.weights)
            and all(v in (0, 1) if x.range is EVENTS else v in x.range for v in self.column(x))
            for x in wanted
        )


# For when any population will do.
ANYBODY = Population((Fraction(1),), {})


def _exact(number: Any) -> Any:
    return Fraction(number) if isinstance(number, int) else number


def probability(subject: Term, *given: Term) -> Term:
    return Term(Op.PROBABILITY, (subject, *given))


def given_in(average: Term) -> Term:
    """The condition after its bar, which is `ALWAYS` if it has none."""
    return all_of(average.args[1:])


def somebody_meets(condition: Term) -> Term:
    return ALWAYS if condition is ALWAYS else apply(Op.GT, probability(condition), ZERO)


def everybody_meets(condition: Term) -> Term:
    """For a condition that is defined for each person."""
    if not is_personal(condition):
        return condition
    return apply(Op.LE, probability(apply(Op.NOT, condition)), ZERO)


def is_attribute(term: Term) -> bool:
    """Whether it is an event or a random variable."""
    return (term.op is Op.VAR or term.op is Op.ELEMENT) and bool(term.value.range.is_personal)


def attributes(*roots: Term) -> list[Term]:
    """The events and random variables, in order of first appearance."""
    return list(filter(is_attribute, subterms(*roots)))


def outside_averages(term: Term) -> tuple[Term, ...]:
    """For `subterms`: a term's operands, unless it is an average."""
    return () if term.op in AVERAGES else term.args


def is_personal(root: Term) -> bool:
    return any(map(is_attribute, subterms(root, operands=outside_averages)))


def personal_terms(*roots: Term) -> set[Term]:
    """Those of the subterms that are personal."""
    found: set[Term] = set()
    for term in subterms(*roots):
        if is_attribute(term) or not found.isdisjoint(outside_averages(term)):
            found.add(term)
    return found


def has_average(terms: Iterable[Term]) -> bool:
    """Among these very terms; their operands are not looked at."""
    return any(term.op in AVERAGES for term in terms)


def speaks_of_people(*roots: Term) -> bool:
    return any(term.op in AVERAGES or is_attribute(term) for term in subterms(*roots))


def misplaced(*roots: Term) -> Term | None:
    """A quantifier inside an average, or a call with a personal argument, if there is one."""
    parts, personal = subterms(*roots), personal_terms(*roots)
    inner = subterms(*(part for part in parts if part.op in AVERAGES))
    found = [part for part in inner if part.op is Op.QUANTIFIED]
    return next(iter(found + [x for x in parts if x.op is Op.CALL and x in personal]), None)
