"""Discrimination, bias and fairness: the definitions of axioms/fairness.bl, evaluated exactly.

Fairness jumps from 1 to 0 at the least bias in two of the logics, so no fraction here is rounded.
An irrational value, from a t-norm with a root, is given as the nearest float.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple, SupportsFloat

from bl_verify.base.errors import InputError, TooLarge
from bl_verify.language.arguments import Reader
from bl_verify.language.library import library_root
from bl_verify.language.modules import Loader, Module
from bl_verify.language.numbers import read_number
from bl_verify.logic.logics import BASE_LOGICS, OneTNorm
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import Term, member, substitute, var
from bl_verify.logic.variables import UNIT_INTERVAL, VariableRange

AGGREGATES = {"rawl": "Rawl", "unbias": "Unbias", "fair": "Fair"}


@cache
def shipped_module(file: str) -> Module:
    # By its full path, so that no file in the working folder can stand in for it.
    return Loader().load(library_root() / "axioms" / file, f"axioms/{file}")


@lru_cache(maxsize=32)
def shipped(expression: str, file: str = "fairness.bl") -> Term:
    """An expression over the definitions of a shipped file."""
    return Reader(modules=[shipped_module(file)]).term(expression)


def discrimination(rate: Fraction, other: Fraction, logic: OneTNorm) -> Fraction:
    return value_of(shipped("Discrimination(M, M')"), logic, {"M": rate, "M'": other})


def discrimination_between(rate: Term, other: Term) -> Term:
    return substitute(shipped("Discrimination(M, M')"), {var("M"): rate, var("M'"): other})


def fairness(bias: Fraction, logic: OneTNorm) -> Fraction:
    return value_of(shipped("Fairness(B)"), logic, {"B": bias})


def worst_bias() -> Term:
    """A term in S and E."""
    return shipped("WorstBias(S, E)")


class Judgement(NamedTuple):
    discrimination: Fraction
    bias: Fraction
    fair: Fraction


def judge(
    membership: Fraction, rate: Fraction, other: Fraction, logics: Iterable[OneTNorm] = BASE_LOGICS
) -> dict[str, Judgement]:
    """For each logic: the discrimination between two rates, its worst-case bias, and fairness."""
    judgements, rates = {}, {"S": membership, "M": rate, "M'": other}
    for logic in logics:
        e = discrimination(rate, other, logic)
        bias = value_of(shipped("WorstBias(S, Discrimination(M, M'))"), logic, rates)
        judgements[str(logic)] = Judgement(e, bias, fairness(bias, logic))
    return judgements


def aggregate(biases: Sequence[Fraction], logic: OneTNorm) -> dict[str, Fraction]:
    """Rawl, Unbias and Fair over one or more groups' biases."""
    values = {f"B[{index}]": bias for index, bias in enumerate(biases, 1)}
    return {
        key: value_of(shipped(f"{name}(B, {len(biases)})"), logic, values)
        for key, name in AGGREGATES.items()
    }


def aggregate_of(key: str, biases: Sequence[Term]) -> Term:
    """One of the `AGGREGATES`, as a term in those of the biases."""
    members = {member("B", (index,)): bias for index, bias in enumerate(biases, 1)}
    return substitute(shipped(f"{AGGREGATES[key]}(B, {len(biases)})"), members)


def as_fraction(value: Fraction | SupportsFloat) -> Fraction:
    return Fraction(value if isinstance(value, Fraction | int) else float(value))


def value_of(term: Term, logic: OneTNorm, values: dict[str, Fraction]) -> Fraction:
    """The exact value; in floating point only if thousands of factors make it too long."""
    try:
        return as_fraction(evaluate(term, logic, values))
    except TooLarge:
        from bl_verify.numeric import Vectorised

        return Fraction(Vectorised(term, logic).on({n: float(v) for n, v in values.items()}))


def exact_truth_value(name: str, given: object) -> Fraction:
    return exact_value(name, given, UNIT_INTERVAL)


def exact_value(name: str, given: object, range: VariableRange) -> Fraction:
    value = read_number(name, given, range)
    if not isinstance(value, Fraction):
        raise InputError(f"the value of `{name}` must be a decimal or a fraction")
    return value
