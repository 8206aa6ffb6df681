from fractions import Fraction

import numpy as np
import pytest

from bl_verify.numeric.exact import CellTotals, Fractions


def as_fractions(numbers):
    return [Fraction(int(top), numbers.bottom) for top in numbers.tops]


@pytest.mark.parametrize("power", [1, 8, 200, -3])
def test_a_float_is_its_printed_digits(power):
    numbers = np.append(np.random.default_rng(0).random(3000) ** power, 2.0 ** -np.arange(70))
    found = Fractions.printed(numbers)
    assert as_fractions(found) == [Fraction(repr(x)) for x in numbers.tolist()]
    assert max(found.tops) <= found.bound


@pytest.mark.parametrize("bits", [5, 31, 32, 62, 90])
def test_totals_do_not_overflow(bits):
    random = np.random.default_rng(bits)
    cell, totals = random.integers(0, 3, 200), CellTotals(3)
    tops = [
        int(sign) * (2**bits - int(less))
        for sign, less in zip(
            random.choice([1, 1, -1], 200), random.integers(1, 9, 200), strict=True
        )
    ]
    weights = Fractions.whole(np.rint(random.random(200) * 1e15))
    for bottom in (3, 7):
        totals.add(cell, Fractions.of([Fraction(top, bottom) for top in tops]), weights)
    found, bottom = totals.totals()
    each = list(zip(cell, tops, weights.tops.tolist(), strict=True))
    expected = [sum(x * w for at, x, w in each if at == own) * Fraction(10, 21) for own in range(3)]
    assert [Fraction(top, bottom) for top in found] == expected
