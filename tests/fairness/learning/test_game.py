from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.tree import DecisionTreeClassifier

from bl_verify.fairness.attributes.cells import Attribute
from bl_verify.fairness.learning.population import TrainingRows
from bl_verify.fairness.learning.regimen import Regimen, Regularisation
from bl_verify.fairness.learning.training import Training
from bl_verify.fairness.search.family import Budget, silent
from bl_verify.fairness.search.settings import METRICS, Criterion

GAMMA = 0.01


@pytest.fixture(scope="module")
def sample():
    random = np.random.default_rng(0)
    a, b, x = (random.integers(levels, size=600) for levels in (2, 3, 4))
    labels = random.random(600) < 0.05 + 0.15 * x + 0.4 * ((a == 1) & (b == 0))
    protected = [Attribute.of_categories("a", a, "pq"), Attribute.of_categories("b", b, "rst")]
    features = [*protected, Attribute.of_numbers("x", 1.0 * x)]
    return TrainingRows(features, protected, labels, random.choice([0.5, 1, 1.5], 600))


def violations(sample, metric):
    """The matrix that takes each row's probability to each conjunction's signed violation."""
    if metric == "equalized_odds":
        return np.vstack([violations(sample, "fpr"), violations(sample, "fnr")])
    labels, (a, b) = sample.labels, (attribute.codes for attribute in sample.protected)
    counted = {"fpr": ~labels, "fnr": labels, "positive_rate": np.ones_like(labels)}[metric]
    groups = [
        ((a == i) | (i < 0)) & ((b == j) | (j < 0)) for i, j in product(range(-1, 2), range(-1, 3))
    ]
    shares = counted * sample.mass / sample.mass.sum()
    return np.array([shares * (g - np.average(g, weights=shares)) for g in groups])


@pytest.mark.parametrize("metric", METRICS)
def test_with_a_perfect_learner_the_game_reaches_the_optimum(sample, metric):
    regimen = Regimen(estimator=DecisionTreeClassifier())
    outcome = Training(sample, Criterion(metric), regimen).game.play(GAMMA, silent)
    chances, sides = outcome.mixture.probabilities(sample.features), violations(sample, metric)
    assert abs(sides @ chances).max() == pytest.approx(float(outcome.worst.violation))
    assert outcome.worst.optimal
    assert outcome.worst.violation <= GAMMA

    codes = np.column_stack([attribute.codes for attribute in sample.features])
    cells = np.eye(24)[np.unique(codes, axis=0, return_inverse=True)[1].ravel()]
    shares = sample.mass / sample.mass.sum()
    costs, both = (1 - 2 * sample.labels) * shares @ cells, np.vstack([sides, -sides]) @ cells
    least = [
        linprog(costs, both, np.full(len(both), limit), bounds=(0, 1)).fun + shares @ sample.labels
        for limit in (GAMMA, 0.97 * GAMMA, 1)
    ]
    assert least[2] + 0.002 < least[0] <= abs(chances - sample.labels) @ shares <= least[1] + 5e-4


@pytest.mark.parametrize("metric", METRICS)
def test_the_rival_gets_its_best_fair_threshold(sample, metric):
    baseline = Training(sample, Criterion(metric), Regimen()).baseline()
    every = [baseline.mixture(cut).probabilities(sample.features) for cut in range(25)]
    errors = [abs(chances - sample.labels) @ sample.mass for chances in every]
    fair = [cut for cut in range(25) if abs(violations(sample, metric) @ every[cut]).max() <= GAMMA]
    assert baseline.fairest(GAMMA, Regimen()) == min(fair, key=errors.__getitem__)


def test_a_fair_threshold_that_the_game_aims_below_still_wins(sample):
    training = Training(sample, Criterion(), Regimen(regularisation=Regularisation(1, None)))
    cut = training.baseline().fairest(1, Regimen())
    chances = training.baseline().mixture(cut).probabilities(sample.features)
    gamma = abs(violations(sample, "fpr") @ chances).max() * 1.0001
    assert training.game.play(gamma, silent).error > sample.error(chances)
    assert training.train(gamma, silent).error == pytest.approx(sample.error(chances))


@pytest.mark.parametrize("gamma", [1e-12, 1e-4, 0.9])
def test_any_gamma_is_met(sample, gamma):
    training = Training(sample, Criterion(family="linear"), Regimen(effort=0.02))
    chances = training.game.play(gamma, silent).mixture.probabilities(training.sample.features)
    assert training.auditor.worst(chances, Budget(0.05), 5).violation <= gamma


def test_held_out_rows_keep_the_share_of_each_class(sample):
    training, held = sample.split(0.25, 1)
    assert len(training.labels) + len(held.labels) == 600
    assert held.labels.sum() == round(0.25 * sample.labels.sum())
