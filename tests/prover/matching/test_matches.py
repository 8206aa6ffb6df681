import pytest

from bl_verify.language.arguments import Reader
from bl_verify.language.printer import show
from bl_verify.logic.terms import subterms, var
from bl_verify.logic.variables import WHOLES
from bl_verify.prover.matching.equations import Daring
from bl_verify.prover.matching.triggers import KnownTerms

SOLVING, GUESSING, DIVIDING = Daring
INDICES = {name: var(name, WHOLES) for name in "ijk"}
CONCAVE = "f(w * u + (1 - w) * v) >= w * f(u) + (1 - w) * f(v)"


def matched(names, body, known, daring, most_new):
    body, known = (Reader().term(text, local=INDICES) for text in (body, known))
    variables = [INDICES.get(name, var(name)) for name in names]
    found = KnownTerms(subterms(known)).matches(variables, body, daring, most_new)
    return [", ".join(map(show, match.values)) for match in found]


@pytest.mark.parametrize(
    ("names", "body", "known", "daring", "most_new", "found"),
    [
        ("u", "f(u) <= g(u)", "f(a) + g(a) + g(b)", SOLVING, 0, ["a"]),
        ("u", "f(u) <= g(u)", "f(a) + g(a) + g(b)", SOLVING, 1, ["a", "b"]),
        ("u", "f(1 - u / 2) <= u", "f(3/4) + f(1/4) + f(1 - a)", SOLVING, 0, ["1/2", "2 * a"]),
        ("uv", "f(u & v) <= u", "f(a & b)", SOLVING, 0, ["b, a", "a, b"]),
        ("uvw", CONCAVE, "f(a) + f(b) + f((a + 2 * b) / 3)", SOLVING, 0, ["a, b, 1/3"]),
        ("uvw", CONCAVE, "f(a) + f(b) + f(b + t * (a - b))", SOLVING, 0, ["a, b, t"]),
        (
            "uvw",
            CONCAVE,
            "f(a / t) + f(b) + f((a + b) / (t + 1))",
            SOLVING,
            0,
            ["a / t, b, 1 - 1 / (t + 1)"],
        ),
        ("uvw", CONCAVE, "f(a / t) + f(b) + f((a + b) / (t + 2))", SOLVING, 0, []),
        ("uvw", CONCAVE, "f(a) + f(b) + f(c)", GUESSING, 0, []),
        ("uv", "f(u * v) <= f(u)", "f(a) + f(a * a * b)", SOLVING, 0, ["a, b * a"]),
        ("uv", "f(u * v) <= f(u)", "f(a) + f(b)", DIVIDING, 0, ["a, b / a", "b, a / b"]),
        ("uv", "f(u + v) <= u * u", "f(a + b)", SOLVING, 0, ["a, b", "b, a", "a + b, 0"]),
        (
            "uv",
            "f((u + v) / 2) <= u",
            "f(a / 2 + b / 2)",
            GUESSING,
            0,
            ["a, b", "b, a", "a + b, 0"],
        ),
        ("uv", "u + v != 2 * a or u - v != 0", "a", SOLVING, 0, ["a, a", "2 * a, 0", "0, 0"]),
        ("uv", "u * v <= K + u", "b * a <= K + a", SOLVING, 0, ["a, b"]),
        (
            "uvw",
            "D(u, w) <= D(u, v) + D(v, w)",
            "D(a, c) + D(a, b) + D(b, c)",
            SOLVING,
            0,
            ["a, b, c"],
        ),
        ("i", "B[2 * i] <= X", "B[4] + B[3] + B[2 * k + 2] + B[k]", SOLVING, 0, ["2", "k + 1"]),
    ],
)
def test_the_instances_that_match(names, body, known, daring, most_new, found):
    assert sorted(matched(names, body, known, daring, most_new)) == sorted(found)
