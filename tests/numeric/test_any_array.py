"""Other libraries' arrays, held to numpy's values, and their gradients."""

import os
import subprocess
import sys
from importlib.util import find_spec

import array_api_strict as strict
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bl_verify import InputError, vectorize
from bl_verify.logic.logics import BASE_LOGICS
from bl_verify.numeric import Vectorised
from tests import strategies
from tests.folders import ROOT

NAMES = list(strategies.NAMES)
CONNECTIVES = ["X & Y", "X -> Y", "X <-> Y", "e_inf(X, Y)", "!X /\\ Y", "X^3 \\/ Y"]
LOGICS = [*map(str, BASE_LOGICS), "Lukasiewicz[0,1/4] + Product[1/2,1]", "Hamacher(0)"]
LOGICS += ["Product rescaled(1/2:1/4)", "NilpotentMinimum"]
GRID = np.linspace(0, 1, 17)


@settings(max_examples=150)
@given(
    strategies.formulas("wild") | strategies.conditions("wild"),
    st.sampled_from(BASE_LOGICS),
    st.lists(strategies.points(dyadic=True), min_size=10, max_size=10),
)
def test_whole_terms_agree_with_numpy(term, tnorm, points):
    function = Vectorised(term, tnorm, NAMES)
    columns = {name: np.array([float(point[name]) for point in points]) for name in NAMES}
    ours = function.on({n: strict.asarray(c) for n, c in columns.items()}, blank_undefined=True)
    expected = function.on(columns, blank_undefined=True)
    np.testing.assert_allclose(np.from_dlpack(ours), expected, atol=1e-12)


@pytest.mark.parametrize("logic", LOGICS)
def test_each_connective_agrees_with_numpy(logic):
    for text in CONNECTIVES:
        function = vectorize(text, logic=logic)
        ours = function(strict.asarray(GRID[:, None]), GRID)
        np.testing.assert_allclose(np.from_dlpack(ours), function(GRID[:, None], GRID), atol=1e-14)


def test_the_type_and_the_device_are_kept():
    device = strict.Device("device1")
    x = strict.asarray([0.25, 1], dtype=strict.float32, device=device)
    result = vectorize("X & Y & Z & 0.5", logic="Product")(x, np.ones((3, 1)), True)
    assert (result.dtype, result.device, result.shape) == (strict.float32, device, (3, 2))
    assert vectorize("X < 1", logic="Godel")(x).dtype == strict.bool
    assert float(vectorize("~X", logic="Godel")(strict.asarray(False))) == 1


def test_a_family_is_an_array_or_a_list_of_them():
    unbias = vectorize("Unbias(B, 3)", logic="Product", imports="axioms/fairness.bl")
    half = strict.asarray(0.5)
    assert (
        float(unbias(B=strict.asarray([0.5, 0.5, 0]))) == float(unbias(B=[half, half, 0])) == 0.25
    )


@pytest.mark.parametrize(
    ("s", "message"),
    [
        ([1, np.nan], r"`S\[1\]` is not in \[0,1\]"),
        ([1, 1, 1], "do not broadcast"),
        (1j, "not all real numbers"),
        ([1, 0], r"`E / S` divides by zero at index \[1\]"),
        (0.25, r"an operand outside \[0,1\] at index \[0\]"),
    ],
)
def test_bad_values_are_refused(s, message):
    with pytest.raises(InputError, match=message):
        vectorize("S & E / S", logic="Godel")(strict.asarray(s), [0.5, 0.5])


@pytest.mark.skipif(not find_spec("jax"), reason="needs the extra `jax`")
def test_gradients_and_the_example():
    """In a process of its own: JAX starts threads, after which the prover must not fork."""
    script = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--noconftest"]
    # These small programs take longer to optimise than to run.
    env = os.environ | {
        "JAX_DISABLE_MOST_OPTIMIZATIONS": "1",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    command = [*script, "tests/numeric/in_jax.py"]
    done = subprocess.run(command, capture_output=True, cwd=ROOT, env=env)
    assert done.returncode == 0, done.stdout.decode()
