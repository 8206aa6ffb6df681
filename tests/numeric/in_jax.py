"""The tests that import JAX. test_any_array.py runs them."""

import re
import runpy

import array_api_strict as strict
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from bl_verify import InputError, vectorize
from tests.folders import EXAMPLES

EVERYTHING = "(X & Y) + (X -> Y) + (X <-> Y) + !X + Y^3 + sqrt(X) + (if X > Y then Y / X else 0)"
LOGICS = ["Product", "Hamacher(0)"]
LOGICS += ["Lukasiewicz[0,1/4] + Product[1/2,1] rescaled(1/2:1/4)"]
EDGES = [0, 1e-44, 1e-36, 1e-25, 1e-19, 1e-7, 0.25, 0.5, 1]
GAP = vectorize("~(m <-> m')", logic="Product")


def test_the_example_trains_the_bias_away(capsys):
    runpy.run_path(str(EXAMPLES / "fair_loss.py"), run_name="__main__")
    printed = capsys.readouterr().out
    plain, fair = np.array(re.findall(r"error ([\d.]+), bias ([\d.]+)", printed), dtype=float)
    assert printed.count("proved:") == 2
    assert fair[1] < plain[1] / 10
    assert fair[0] < plain[0] + 0.1


@pytest.mark.parametrize("logic", LOGICS)
def test_gradients_are_finite_at_the_edges_and_right_inside(logic):
    function = vectorize(EVERYTHING, logic=logic)
    inside = np.random.default_rng(0).uniform(0.05, 1, (2, 50)).astype("float32").astype(float)
    x, y = np.hstack([inside, np.reshape(np.meshgrid(EDGES, EDGES), (2, -1))])
    values, slopes = jax.jit(jax.vmap(jax.value_and_grad(function, (0, 1))))(x, y)
    assert np.isfinite([values, *slopes]).all()
    np.testing.assert_allclose(values[:50], function(*inside), rtol=1e-5)
    for slope, step in zip(slopes, 1e-7 * np.eye(2)[:, :, None], strict=True):
        expected = (function(*inside + step) - function(*inside - step)) / 2e-7
        np.testing.assert_allclose(np.asarray(slope)[:50], expected, rtol=1e-3, atol=1e-4)


def test_slopes_at_zero_and_near_it():
    slopes = jax.jit(jax.grad(GAP, (0, 1)))
    assert slopes(0.0, 0.0) == (0, 0)
    assert slopes(0.0, 0.5) == (-2, 0)
    assert np.array(slopes(1e-30, 2e-30)) == pytest.approx([-5e29, 2.5e29], rel=1e-5)


def test_a_bad_value_is_refused_or_under_a_compiler_is_nan():
    with pytest.raises(InputError, match=r"`m` is not in \[0,1\]"):
        jax.grad(GAP)(1.5, 0.5)
    divided = jax.jit(vectorize("Y / X", logic="Godel"))(X=np.array([0.5, 0, 2]), Y=0.5)
    np.testing.assert_array_equal(divided, [1, np.nan, np.nan])


def test_two_libraries_do_not_mix():
    with pytest.raises(InputError, match="different libraries: array_api_strict, jax"):
        GAP(jnp.asarray(0.5), strict.asarray(0.5))
