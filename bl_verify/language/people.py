"""A population as text: a table for a person, rows of JSON, and a CSV file."""

from __future__ import annotations

import csv
import io
from fractions import Fraction
from typing import Any

from bl_verify.display.columns import aligned
from bl_verify.language.numbers import read_number, show_briefly, show_number
from bl_verify.language.printer import show_decimal
from bl_verify.logic.populations import WEIGHT, Population

_MOST_SHOWN, _DIGITS = 10**6, 17


def _rows(people: Population, weights: list[Any]) -> list[tuple[Any, ...]]:
    return list(zip(weights, *people.columns.values(), strict=True))


def _counted(people: Population) -> list[Fraction] | None:
    """Its whole counts, if they are short."""
    counts = people.counts
    return [*map(Fraction, counts)] if counts and sum(counts) <= _MOST_SHOWN else None


def show_people(people: Population) -> list[str]:
    """Each row says how many people have its values; or what share, if no short counts do."""
    counts = _counted(people)
    rows = (map(show_briefly, row) for row in _rows(people, counts or people.shares))
    return aligned([["people" if counts else "share", *people.columns], *map(list, rows)])


def population_field(people: Population | None) -> dict[str, Any]:
    """For JSON. The weights add up to 1, and an event is the number 0 or 1."""
    if not people:
        return {}
    names = [WEIGHT, *people.columns]
    rows = (zip(names, row, strict=True) for row in _rows(people, people.shares))
    return {
        "population": [
            {name: int(x) if name in people.events else show_number(x) for name, x in row}
            for row in rows
        ]
    }


def read_population(rows: list[dict[str, Any]]) -> Population:
    """From the rows of `population_field`. Their values are not held to any range."""
    columns = {name: [read_number(name, row[name]) for row in rows] for name in rows[0]}
    events = frozenset(name for name, x in rows[0].items() if isinstance(x, int))
    people = Population.of(columns, columns.pop(WEIGHT))
    return Population(people.weights, people.columns, events)


def as_csv(people: Population) -> str:
    """With whole counts for weights, if there are any. A long decimal is written as a fraction."""
    counts, text = people.counts, io.StringIO()
    rows = _rows(people, [*map(Fraction, counts)] if counts else people.shares)
    csv.writer(text, lineterminator="\n").writerows(
        [[WEIGHT, *people.columns], *([*map(_decimal, row)] for row in rows)]
    )
    return text.getvalue()


def _decimal(number: Any) -> str:
    if not isinstance(number, Fraction):
        return repr(float(number))
    rounded = show_decimal(number, _DIGITS, "f")
    return (
        rounded if number.denominator > 1 and Fraction(rounded) == number else show_number(number)
    )
