"""How often an audit's 95% intervals hold the true widest gap and lowest ratio.

Each setting fixes the groups' sizes and true values, and draws samples from them. The extremes
are chosen afresh in each sample, as an audit chooses them. Needs the extra `data`.
Run: python -m benchmarks.intervals
"""

import argparse
import sys
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy.stats import norm

from bl_verify.fairness.audit.counts import Counts, Sums
from bl_verify.fairness.audit.extremes import equalized_odds, extremes_of
from bl_verify.fairness.audit.metrics import built_in, built_in_rate
from bl_verify.fairness.audit.roc import curve_of

LEVEL, TARGET = 0.95, 0.93


def counted(random, rate, size):
    sums = Sums(size, int(random.binomial(size, rate)))
    return built_in_rate("positive_rate").of(Counts(size, sums, sums)), Counts(size, sums, sums)


def weighted(random, rate, size):
    """Log-normal weights, which leave an effective size of about two fifths of the rows."""
    weights = np.ceil(100 * random.lognormal(size=size)).astype(int)
    return of_weights(weights, random.random(size) < rate)


def tilted(random, rate, size):
    """The rarer outcome is sampled a third as often, and weighs three times as much."""
    yes, no = (3, 1) if rate <= 0.5 else (1, 3)
    chosen = random.random(size) < rate / yes / (rate / yes + (1 - rate) / no)
    return of_weights(np.where(chosen, yes, no), chosen)


def of_weights(weights, chosen):
    size = len(weights)
    counts = Counts(size, *(Sums(int(w.sum()), int(w @ chosen)) for w in (weights, weights**2)))
    return built_in_rate("positive_rate").of(counts), counts


def averaged(random, mean, size):
    """Values from a beta distribution, which is very skewed for a small mean."""
    values = random.beta(4 * mean, 4 * (1 - mean), size)
    statistics = built_in_rate("mean").statistics
    sums = Sums(size, further={of: Fraction((values**of.power).sum()) for of in statistics})
    return built_in_rate("mean").of(Counts(size, sums, sums)), Counts(size, sums, sums)


def ranked(random, auc, size):
    """Normal scores, with a third of the rows positive."""
    positive = np.arange(size) < size // 3
    scores = random.normal(size=size) + positive * norm.ppf(auc) * 2**0.5
    in_order = positive[np.argsort(-scores)].astype(int)
    sums = Sums(size, positives=size // 3)
    return curve_of(in_order, 1 - in_order)[1], Counts(size, sums, sums)


MEASURES = dict.fromkeys((counted, weighted, tilted), "positive_rate")
MEASURES |= {averaged: "mean", ranked: "auc"}


class Setting(NamedTuple):
    draw: Callable
    truths: list[float]
    sizes: list[int]

    def sample(self, random):
        each = enumerate(zip(self.truths, self.sizes, strict=True))
        return {str(at): self.draw(random, *group) for at, group in each}


SHAPES = {
    "2 equal": ([0.5, 0.5], [100, 100]),
    "2 apart": ([0.3, 0.5], [1000, 1000]),
    "2 tiny": ([0.2, 0.6], [10, 10]),
    "2 rare, one tiny": ([0.01, 0.01], [12, 2000]),
    "3 in a row": ([0.6, 0.53, 0.46], [100] * 3),
    "5 equal": ([0.3] * 5, [500] * 5),
    "5 nearly equal": ([0.3, 0.3, 0.31, 0.31, 0.32], [500] * 5),
    "5 uneven": ([0.08, 0.26, 0.09, 0.1, 0.2], [159, 480, 1561, 135, 3000]),
    "5 rare": ([0.005, 0.01, 0.02, 0.02, 0.05], [200] * 5),
    "5 near 1": ([0.95, 0.97, 0.99, 0.99, 0.99], [30, 60, 100, 300, 1000]),
    "20 equal, small": ([0.1] * 20, [10, 15, 30, 300] * 5),
    "20 in two camps": ([0.3, 0.5] * 10, [50] * 20),
}


def settings():
    for name, (truths, sizes) in SHAPES.items():
        for draw in MEASURES:
            values = [0.5 + truth / 2 for truth in truths] if draw is ranked else truths
            yield f"{name}, {draw.__name__}", Setting(draw, values, sizes)


def coverage(setting, samples, seed=0):
    """The shares of samples whose intervals hold the true gap, and the true ratio."""
    random, low, high = np.random.default_rng(seed), min(setting.truths), max(setting.truths)
    held = np.zeros(2)
    for _ in range(samples):
        spread = extremes_of(
            built_in()[MEASURES[setting.draw]], setting.sample(random), LEVEL
        ).spread
        held += holds(spread.gap_interval, high - low), holds(spread.ratio_interval, low / high)
    return held / samples


def odds_coverage(setting, samples, seed=0):
    """The same for the larger of two gaps, which are in truth equal."""
    random, held = np.random.default_rng(seed), 0
    for _ in range(samples):
        # A sample with no positive labels has its positive rate for FPR; with only those, for TPR.
        tpr = {name: (rate, positive(of)) for name, (rate, of) in setting.sample(random).items()}
        found, _ = equalized_odds({"fpr": setting.sample(random), "tpr": tpr}, LEVEL)
        held += holds(found.interval, max(setting.truths) - min(setting.truths))
    return held / samples


def positive(counts):
    sums = Sums(*counts.weights[:2], *counts.weights[:2])
    return Counts(counts.rows, sums, sums)


def holds(interval, truth):
    return interval[0] <= truth <= interval[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=2000)
    samples, shares = parser.parse_args().samples, []
    print(f"{'groups, and how they are measured':<36}  gap  ratio  equalized odds")
    for name, setting in settings():
        found = [*coverage(setting, samples)]
        found += [odds_coverage(setting, samples)] if setting.draw is counted else []
        print(f"{name:<36}" + "  ".join(f"{share:.3f}" for share in found), flush=True)
        shares += found
    print(f"least {min(shares):.3f}, median {np.median(shares):.3f}; the target is {TARGET}")
    sys.exit(min(shares) < TARGET)


if __name__ == "__main__":
    main()
