import numpy as np
import pytest

from bl_verify.fairness.attributes.cells import Attribute
from bl_verify.fairness.search.auditor import Auditor
from bl_verify.fairness.search.chance import against_chance
from bl_verify.fairness.search.family import Budget
from bl_verify.fairness.search.settings import Criterion


def chance_of(points, positive, family, seed=0, effort=0.01, mass=None):
    columns = [Attribute.of_numbers(f"x{i}", 1.0 * column) for i, column in enumerate(points.T)]
    auditor = Auditor(columns, np.zeros(len(points), dtype=bool), Criterion(family=family), mass)
    worst = auditor.worst(1.0 * positive, Budget(effort), seed)
    return against_chance(auditor, 1.0 * positive, worst, 19, seed)


@pytest.mark.parametrize(("family", "tables", "most"), [("conjunction", 60, 6), ("linear", 12, 3)])
def test_noise_seldom_raises_an_alarm(family, tables, most):
    chances = []
    for seed in range(tables):
        random = np.random.default_rng(seed)
        points = random.integers(4, size=(150, 2))
        chances.append(chance_of(points, random.random(150) < 0.3, family, seed))
    assert sum(chance.exceeded for chance in chances) <= most
    assert not any(chance.overwhelming for chance in chances)


@pytest.mark.parametrize("family", ["conjunction", "linear"])
def test_a_signal_beats_every_shuffle(family):
    random = np.random.default_rng(0)
    points = random.integers(4, size=(150, 2))
    chance = chance_of(points, random.random(150) < 0.15 + 0.4 * (points[:, 0] > 1), family)
    assert (chance.p_value, chance.overwhelming) == (0.05, False)


@pytest.mark.parametrize("by", ["prediction", "group"])
def test_weights_alone_seldom_raise_an_alarm(by):
    alarms = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        points, positive = random.integers(4, size=(300, 1)), random.random(300) < 0.1
        mass = 1 + 8.0 * (positive if by == "prediction" else points[:, 0] > 1)
        alarms += chance_of(points, positive, "conjunction", seed, mass=mass).exceeded
    assert alarms <= 4


def test_a_gerrymander_that_the_quick_search_misses_still_exceeds_chance(monkeypatch):
    monkeypatch.setattr("bl_verify.fairness.search.chance.QUICK", 1e-9)
    points = np.indices([2] * 9).reshape(9, -1).T
    chance = chance_of(points, points[:, :3].sum(axis=1) % 2, "conjunction", effort=1)
    assert chance.real == 0
    assert chance.exceeded
