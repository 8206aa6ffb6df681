import numpy as np

from bl_verify import SubgroupFairClassifier
from bl_verify.fairness.learning import validation


def test_validation_makes_gamma_hold_better_on_new_rows(monkeypatch):
    monkeypatch.setattr(validation, "_MARGINS", validation._MARGINS[::2])
    random = np.random.default_rng(0)
    X, group = random.normal(size=(20_600, 60)), random.random(20_600) < 0.5
    y = X[:, 0] + 2 * group - 1 + random.normal(size=len(X)) > 0
    X[:, 0] += 2 * group

    def on_new_rows(validate):
        model = SubgroupFairClassifier(
            gamma=0.015, family="conjunction", validate=validate, rounds=4
        )
        model.fit(X[:600], y[:600], sensitive_features=1.0 * group[:600])
        chances, negative = model.predict_proba(X[600:])[:, 1], ~y[600:]
        excess = chances[negative] - chances[negative].mean()
        return abs(chances - y[600:]).mean(), abs(excess @ group[600:][negative]) / len(chances)

    (_, plain), (error, validated) = map(on_new_rows, (False, True))
    assert validated < 0.7 * plain
    assert error < 0.35
