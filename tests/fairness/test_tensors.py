"""An array gives the same result in any library and shape."""

import array_api_strict
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from bl_verify import (
    InputError,
    SubgroupFairClassifier,
    audit,
    hooker_williams,
    individual,
    subgroups,
)

G, SCORES = list("aabb"), [0.1, 0.7, 0.05, 0.3]


class Tensor:
    """As one of PyTorch with a gradient, which numpy may not read. Its `dtype` is no numpy's."""

    def __init__(self, values, dtype="float32", has_gradient=True):
        self._values = np.asarray(values, "float32" if dtype == "bfloat16" else dtype)
        self.dtype, self.shape, self._has_gradient = (
            f"torch.{dtype}",
            np.shape(values),
            has_gradient,
        )

    def detach(self):
        return Tensor(self._values, self.dtype.removeprefix("torch."), has_gradient=False)

    def cpu(self):
        return self

    to_dense = float = cpu

    def __array__(self, dtype=None, copy=None):
        if self._has_gradient:
            raise RuntimeError("Can't call numpy() on Tensor that requires grad")
        return self._values


def rates(**given):
    return [group["positive_rate"] for group in audit(logic="Product", **given).groups.values()]


HOLDERS = {
    "(n, 1)": lambda cells: np.array(cells)[:, None],
    "masked (n, 1)": lambda cells: np.ma.array(cells)[:, None],
    "nested list": lambda cells: [[cell] for cell in cells],
    "pandas frame": lambda cells: pd.DataFrame({"x": cells}),
    "polars frame": lambda cells: pl.DataFrame({"x": cells}),
    "arrow table": lambda cells: pa.table({"x": cells}),
    "array API": array_api_strict.asarray,
    "tensor": Tensor,
    "half tensor": lambda cells: Tensor(cells, "float16"),
    "tensor (n, 1)": lambda cells: Tensor([[cell] for cell in cells]),
    "list of tensors": lambda cells: list(map(Tensor, cells)),
    "list of (1,) tensors": lambda cells: [Tensor([cell]) for cell in cells],
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_any_array_is_a_column(holder):
    group, scores, weights = map(HOLDERS[holder], ([0, 0, 1, 1], SCORES, [1, 1, 1, 3]))
    assert rates(group=group, prediction=scores, sample_weight=weights, threshold=0.1) == [1, 0.75]
    asked = {"protected": "g", "prediction": "p", "metric": "positive_rate", "shuffles": 0}
    found = subgroups({"g": group, "p": scores}, threshold=0.1, **asked)
    assert found.worst["violation"] == 1 / 8


def test_a_matrix_is_still_no_column():
    with pytest.raises(InputError, match="one-dimensional"):
        rates(group=G, prediction=Tensor(np.ones((4, 2))))


@pytest.mark.parametrize(
    ("dtype", "stored"),
    [
        ("float16", [0.0999755859375, 0.7001953125, 0.04998779296875, 0.300048828125]),
        ("bfloat16", [0.10009765625, 0.69921875, 0.050048828125, 0.30078125]),
    ],
)
def test_a_narrow_tensor_reaches_its_own_threshold(dtype, stored):
    given = {"group": G, "prediction": Tensor(stored, dtype)}
    for at, expected in enumerate([[1, 0.5], [0.5, 0]]):
        for threshold in (SCORES[at], stored[at], Tensor(stored[at], dtype)):
            assert rates(threshold=threshold, **given) == expected
    assert rates(threshold=0.101, **given) == [0.5, 0.5]


@pytest.mark.parametrize("holder", ["(n, 1)", "tensor", "half tensor"])
def test_utilities_may_be_any_array(holder):
    outcome = hooker_williams(HOLDERS[holder](SCORES), delta=Tensor(0.1))
    assert outcome.to_dict() == hooker_williams(SCORES, delta=0.1).to_dict()


def test_distances_may_be_a_tensor():
    apart = Tensor(np.full((4, 4), 0.62))
    outcome = individual({"p": SCORES}, prediction="p", probabilities=True, distances=apart)
    assert outcome.checks["awareness"]["violations"] == 1


def test_the_estimator_takes_tensors():
    X = np.random.default_rng(0).normal(size=(30, 2))
    chances = []
    for hold in (np.asarray, lambda values: Tensor(values, "float64")):
        model = SubgroupFairClassifier(gamma=0.1, rounds=2, effort=0.01, polish=0)
        more = {"sensitive_features": hold(X[:, 1]), "sample_weight": hold(abs(X[:, :1]))}
        chances.append(model.fit(hold(X), hold(X[:, 0] > 0), **more).predict_proba(hold(X)))
    assert (chances[0] == chances[1]).all()
