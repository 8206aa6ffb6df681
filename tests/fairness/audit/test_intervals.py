import numpy as np
import pytest
from scipy.stats import binomtest, norm

from benchmarks import intervals as simulation
from bl_verify import audit
from bl_verify.fairness.audit import extremes
from bl_verify.fairness.audit.counts import Counts, Sums
from bl_verify.fairness.audit.intervals import auc_interval, wilson
from bl_verify.fairness.audit.metrics import built_in, built_in_rate


@pytest.mark.parametrize(("hits", "rows"), [(1, 2), (0, 5), (5, 5), (13, 159), (1, 10**6)])
@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.999])
def test_wilson_agrees_with_scipy(hits, rows, confidence):
    expected = binomtest(hits, rows).proportion_ci(confidence, method="wilson")
    assert wilson(hits / rows, rows, confidence) == pytest.approx(tuple(expected), abs=1e-12)


@pytest.mark.parametrize(("positives", "negatives", "auc"), [(10, 10, 0.9), (15, 80, 0.7)])
def test_the_auc_interval_covers_as_often_as_it_says(positives, negatives, auc):
    random, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        above = random.normal(norm.ppf(auc) * 2**0.5, size=(positives, 1))
        seen = (above > random.normal(size=negatives)).mean()
        low, high = auc_interval(seen, positives, negatives, 0.95)
        covered += low <= auc <= high
    assert 930 <= covered <= 985


def test_a_perfect_auc_on_two_rows_proves_little():
    low, high = auc_interval(1, 1, 1, 0.95)
    assert low < 0.5
    assert high == 1


@pytest.mark.parametrize(
    "name",
    ["2 rare, one tiny, counted", "5 equal, counted", "5 equal, weighted", "3 in a row, averaged"],
)
def test_the_extremes_intervals_cover_though_the_data_chose_the_groups(name):
    assert min(simulation.coverage(dict(simulation.settings())[name], 400)) >= simulation.TARGET


def test_they_cover_when_the_weights_go_with_the_outcome():
    setting = simulation.Setting(simulation.tilted, [0.1] * 8, [15, 300] * 4)
    assert min(simulation.coverage(setting, 200)) >= simulation.TARGET


def test_heavy_rare_rows_widen_the_gap_of_a_mean_as_that_of_a_rate():
    rare = np.arange(400) % 20 == 0
    given = {"group": np.arange(400) // 200, "prediction": rare, "value": 1.0 * rare}
    found = audit(sample_weight=1 + 9 * rare, **given).extremes
    assert found["mean"]["gap_interval"] == pytest.approx(found["positive_rate"]["gap_interval"])
    error = np.sqrt(2 * (1000 * 19**2 + 190 * 10**2)) / 29 / 290  # Of the gap, by linearising.
    assert found["mean"]["gap_interval"][1] == pytest.approx(1.96 * error, rel=0.1)


def spread_of(groups):
    counts = (Counts(n, Sums(n, k), Sums(n, k)) for k, n in groups)
    rates = {str(at): (built_in_rate("positive_rate").of(of), of) for at, of in enumerate(counts)}
    return extremes.extremes_of(built_in()["positive_rate"], rates, 0.95).spread


def test_two_groups_have_newcombes_interval():
    """By hand, from scipy's corrected Wilson intervals."""
    (l1, u1), (l2, u2) = (
        binomtest(*of).proportion_ci(method="wilsoncc") for of in ((56, 70), (48, 80))
    )
    spread = spread_of([(56, 70), (48, 80)])
    gaps = 0.2 - np.hypot(0.8 - l1, u2 - 0.6), 0.2 + np.hypot(u1 - 0.8, 0.6 - l2)
    assert spread.gap_interval == pytest.approx(gaps)
    low, high = spread.ratio_interval
    assert 0.6 - low * 0.8 == pytest.approx(np.hypot(0.6 - l2, low * (u1 - 0.8)))
    assert high * 0.8 - 0.6 == pytest.approx(np.hypot(u2 - 0.6, high * (0.8 - l1)))


def test_the_pairs_that_are_skipped_cannot_matter(monkeypatch):
    random = np.random.default_rng(0)
    sizes = [np.ceil(random.lognormal(3, 2, random.integers(2, 9))).astype(int) for _ in range(200)]
    tables = [[(int(random.integers(n + 1)), int(n)) for n in each] for each in sizes]
    pruned = list(map(spread_of, tables))
    monkeypatch.setattr(extremes, "_frontier", lambda reaches, _: reaches)
    for found, whole in zip(pruned, map(spread_of, tables), strict=True):
        assert found.gap_interval == pytest.approx(whole.gap_interval)
        assert found.ratio_interval == pytest.approx(whole.ratio_interval)
        assert found.gap_interval[0] <= found.gap <= found.gap_interval[1]
        assert found.ratio_interval[0] <= found.ratio <= found.ratio_interval[1]
