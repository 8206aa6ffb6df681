"""A randomised classifier: a weighted mixture of classifiers, and its saved form."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from bl_verify.base.errors import InputError
from bl_verify.fairness.arguments import whole
from bl_verify.fairness.attributes.cells import Attribute, Floats, Mask
from bl_verify.fairness.attributes.terms import LinearTerm, matrix
from bl_verify.fairness.model_files import finite_array, load_model, save_model
from bl_verify.fairness.search.settings import Criterion, checked_gamma

_KIND = "fair classifier"


class Classifier(Protocol):
    def decide(self, values: Floats) -> Mask:
        """Which rows of a matrix of terms are positive."""


@dataclass(frozen=True, eq=False)
class LinearClassifier:
    coefficients: Floats
    threshold: float

    def decide(self, values: Floats) -> Mask:
        if not self.coefficients.any():  # A constant decides a row with a missing value too.
            return np.full(len(values), self.threshold < 0)
        return values @ self.coefficients > self.threshold


@dataclass(frozen=True, eq=False)
class Mixture:
    """Each row is decided by one of the classifiers, drawn with these weights."""

    terms: Sequence[LinearTerm]
    classifiers: Sequence[Classifier]
    weights: Floats

    @property
    def columns(self) -> dict[str, bool]:
        """The features, and whether each holds categories."""
        return {term.column: term.category is not None for term in self.terms}

    def probabilities(self, features: Sequence[Attribute]) -> Floats:
        values = matrix(self.terms, features)
        decisions = (classifier.decide(values) for classifier in self.classifiers)
        return blend(zip(self.weights.tolist(), decisions, strict=True))

    def draw(
        self, features: Sequence[Attribute], seed: int, ids: Sequence[str] | None = None
    ) -> Mask:
        """One random decision for each row, from the seed and the row's id, or else its features.

        Neither the order of the rows nor the other rows matter, except that rows with no id and
        equal features draw apart, as the first, second and so on of their kind.
        """
        state = _scrambled(np.full(len(features[0].codes), seed, dtype=np.uint64))
        repeat = np.zeros(len(state), dtype=np.uint64)
        if ids is not None:
            digests = b"".join(blake2b(name.encode(), digest_size=8).digest() for name in ids)
            state = _scrambled(state ^ np.frombuffer(digests, "<u8"))
        else:
            for column in matrix(self.terms, features).T:
                state = _scrambled(state ^ column.view(np.uint64))
            order = np.argsort(state, kind="stable")
            repeat[order] = np.arange(len(state)) - np.searchsorted(state[order], state[order])
        uniform = (_scrambled(state ^ _scrambled(repeat)) >> np.uint64(11)) / 2.0**53
        return uniform < self.probabilities(features)


def blend(weighted: Iterable[tuple[float, Mask]]) -> Floats:
    """Each row's chance of a positive decision: exactly 0 or 1 where the classifiers agree."""
    chances, total = np.zeros(1), 0.0
    for weight, decisions in weighted:
        chances, total = chances + weight * decisions, total + weight
    return chances / total


def _scrambled(state: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64 (Steele, Lea and Flood). Unlike numpy's generators, it cannot change."""
    state = state + np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@dataclass(frozen=True, eq=False)
class TrainedMixture:
    """A mixture, with what it was trained for. `classes` are the negative and the positive.

    `named` says whether the features had names, or were the columns of an array.
    """

    mixture: Mixture
    protected: Sequence[str]
    criterion: Criterion
    gamma: float
    violation: float
    seed: int
    classes: Sequence[object] = (0, 1)
    named: bool = True

    def save(self, path: str | os.PathLike[str]) -> None:
        classifiers = []
        for one, weight in zip(self.mixture.classifiers, self.mixture.weights, strict=True):
            if not isinstance(one, LinearClassifier):
                raise cannot_save()
            coefficients = one.coefficients.tolist()
            classifiers.append(
                {"weight": float(weight), "threshold": one.threshold, "coefficients": coefficients}
            )
        fields = {
            "protected": list(self.protected),
            **vars(self.criterion),
            "gamma": self.gamma,
            "violation": self.violation,
            "seed": self.seed,
            "classes": list(self.classes),
            "named": self.named,
            "terms": [term._asdict() for term in self.mixture.terms],
            "classifiers": classifiers,
        }
        save_model(path, _KIND, 1, fields)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> TrainedMixture:
        return load_model(path, _KIND, {1: _read_version_1})


def numbered(prefix: str, count: int) -> list[str]:
    """The names of columns that have none."""
    return [f"{prefix}{position}" for position in range(count)]


def cannot_save() -> InputError:
    cause = "only a mixture of the built-in linear classifiers can be saved as JSON"
    return InputError(cause, hint="train without `estimator`")


def _read_version_1(fields: Mapping[str, Any]) -> TrainedMixture:
    terms = [LinearTerm(term["column"], term["category"]) for term in fields["terms"]]
    names = [*fields["protected"], *(term.column for term in terms)]
    names += [term.category for term in terms if term.category is not None]
    if not terms or not all(isinstance(name, str) for name in names):
        raise ValueError("'terms' and 'protected' should name columns and categories")
    if len({(t.column, t.category is None) for t in terms}) != len({t.column for t in terms}):
        raise ValueError("a column in 'terms' holds both numbers and categories")
    classifiers = [
        LinearClassifier(
            finite_array(one, "coefficients", (len(terms),)),
            float(finite_array(one, "threshold", ())),
        )
        for one in fields["classifiers"]
    ]
    weights = np.array([finite_array(one, "weight", ()) for one in fields["classifiers"]])
    if (weights < 0).any() or not math.isclose(weights.sum(), 1, abs_tol=1e-6):
        raise ValueError("the classifiers' weights should be shares that sum to 1")
    negative, positive = fields["classes"]
    if not all(isinstance(name, str | int | float) for name in (negative, positive)):
        raise ValueError("'classes' should be two words or numbers")
    columns = list(dict.fromkeys(term.column for term in terms))
    return TrainedMixture(
        Mixture(terms, classifiers, weights),
        fields["protected"],
        Criterion(*(fields[key] for key in ("metric", "family", "depth", "thresholds"))),
        checked_gamma(fields["gamma"]),
        float(finite_array(fields, "violation", ())),
        whole("'seed'", fields["seed"], 0),
        (negative, positive),
        bool(fields.get("named", columns != numbered("x", len(columns)))),
    )
