"""The families of claims. A new one needs a way to draw a case, and one to compare verdicts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from random import Random
from typing import Any, NamedTuple, Protocol, Self

from soundness.folds.generator import FoldGenerator
from soundness.folds.routes import SizeComparison
from soundness.general.generator import GeneralGenerator
from soundness.general.routes import BoundComparison, GeneralComparison
from soundness.generator import Generator
from soundness.routes import Comparison


class Shrinkable(Protocol):
    """A case. As a string, it is `.bl` text."""

    def smaller(self) -> Iterator[Self]: ...


class Comparable(Protocol):
    def disagreements(self) -> Iterator[tuple[str, str]]: ...


class Family(NamedTuple):
    """`weight` says how often it is drawn. `compare` takes a case, a seed and the tally."""

    weight: int
    draw: Callable[[Random], Shrinkable]
    compare: Callable[[Any, str, Counter[str]], Comparable]


FAMILIES = {
    "connectives": Family(63, lambda random: Generator(random).case(), Comparison),
    "products": Family(10, lambda random: FoldGenerator(random).of_products(), Comparison),
    "folds": Family(11, lambda random: FoldGenerator(random).with_folds(), SizeComparison),
    "sums": Family(3, lambda random: FoldGenerator(random).with_sums(), SizeComparison),
    "using": Family(4, lambda random: FoldGenerator(random).with_using(), SizeComparison),
    "quantifiers": Family(
        4, lambda random: GeneralGenerator(random).with_quantifiers(), GeneralComparison
    ),
    "growth": Family(2, lambda random: GeneralGenerator(random).with_growth(), GeneralComparison),
    "monoids": Family(
        2, lambda random: GeneralGenerator(random).without_continuity(), GeneralComparison
    ),
    "bounds": Family(1, lambda random: GeneralGenerator(random).to_bound(), BoundComparison),
}
