"""The families of claims. Each is a row of weights, which the one generator reads."""

from __future__ import annotations

from typing import NamedTuple

Weights = dict[str, float]

# What random formulas are made of. x and y are formulas, z is a variable or a number, p a small
# comparison, u a variable's name, k an exponent, and f a factor that may be far from [0,1].
SHAPES = {
    "connectives": r"""x & y; x & y; x & y; x -> y; x -> y; x -> y; x /\ y; x \/ y; x <-> y; !x;
        e_inf(x, y); F_gen(x, y); x^k""",
    "numbers": """~x; ~y; x | y; max(x, y); abs(x - y); (x + y) / 2; 1/2 * x;
        if x <= y then y else z; if p then x else y""",
    "arithmetic": "x + y; x - y; x * y; x * y; x / y; x * f; x + f; x / f; x**2; -(x - 1)",
    "clamps": "max(0, min(1, x)); abs(x) / (1 + abs(x)); 1 / (1 + x * x); min(1, abs(x))",
    "members": r"x & y; x -> y; x /\ y; x \/ y; x <-> y; x * y; x * y; ~x; ~x; !x; x; x; x",
    "logarithms": """exp(-x); exp(-x); exp(x - y); log(1 + x); log(1 + x * y); log(x); log(x / y);
        pow(x, 1/2); pow(x, 2/3); pow(1 + x, y); pow(x, y); pow(x, f); exp(x * f)""",
    "extremes": "inf(x for u); sup(x for u); inf(x for u if p); sup(x for u if p)",
}
GROWING = """abs(n) / k; n / k; min(n, k) / k; abs(n - 1/2) / k;
    abs(sum(2000 * B[i] for i in 1..n)) / k; abs(sum(k * B[i] for i in 1..n)) / k;
    max(0, sum(B[i] for i in 1..n)) / k; abs(n * max(B[i] for i in 1..n)) / k"""
LARGE = ("30", "1000", "4000", "1000000")


class Family(NamedTuple):
    """`weight` is how often it is drawn, and `work` its budget, in seconds' worth of steps.

    `seeds` names files of laws, or `random`, `prenex`, `comparison` (of folds) or `bound`. `shapes`
    has the sets of `SHAPES` that one claim may draw on. `logics` has names, or kinds for
    `tnorms.drawn`. A claim with n is for `every` n, for a `few`, or written out `short` or `long`.
    `filled` is how often a law's letter is a formula, and not a variable. With `names`, a claim has
    derived families, and `let` and `have`; or, if it `uses` another, takes that at every index.
    With `reals`, some of its variables are real.
    """

    weight: float
    work: float
    seeds: Weights
    shapes: Weights
    logics: Weights
    sizes: Weights = {"every": 1}  # noqa: RUF012
    filled: float = 0.2
    uses: bool = False
    names: bool = False
    reals: bool = False
    people: bool = False  # It is about populations, and `people` draws it.


_PLAIN = {"connectives": 3, "connectives numbers": 3, "connectives numbers arithmetic": 1}
_MEMBERS = {"members": 3, "members arithmetic": 2}
_QUANTIFIED = {"connectives connectives extremes": 2, "connectives connectives extremes numbers": 1}
_ON_REALS = {"members clamps": 1, "members arithmetic clamps": 2, "connectives numbers clamps": 1}
_OF_BL = {"base": 3, "BL": 2, "sum": 1}
_LINEAR = {"Godel": 2, "Lukasiewicz": 2, "NilpotentMinimum": 2, "sum": 2, "chain": 2}
_ANY_SIZES = {"every": 8, "few": 1, "long": 1}
_SMALL_SIZES = {"every": 4, "few": 3, "short": 2, "long": 1}

FAMILIES = {
    "connectives": Family(
        62.3,
        0.04,
        {"connectives": 4, "random": 1},
        _PLAIN,
        {"base": 3, "BL": 3, "sum": 2},
        filled=0.5,
    ),
    "products": Family(13, 0.06, {"products": 1}, _MEMBERS, _OF_BL, {"short": 1}),
    "folds": Family(
        3.5,
        0.2,
        {"folds": 7, "sums": 1, "products": 1, "comparison": 1},
        _MEMBERS,
        _OF_BL,
        _ANY_SIZES,
    ),
    "sums": Family(3, 0.4, {"sums": 9, "comparison": 1}, _MEMBERS, _OF_BL, _ANY_SIZES),
    "members": Family(1, 0.15, {"members": 1}, _MEMBERS, _OF_BL, _SMALL_SIZES),
    "using": Family(
        1.25, 0.15, {"folds": 1}, _MEMBERS, _OF_BL, {"every": 3, "few": 5, "long": 2}, 0, uses=True
    ),
    "steps": Family(
        1,
        0.2,
        {"members": 2, "folds": 2, "connectives": 2, "quantifiers": 1},
        _MEMBERS,
        _OF_BL,
        _SMALL_SIZES,
        filled=0.5,
        names=True,
    ),
    "instances": Family(
        1,
        0.2,
        {"members": 1, "folds": 2, "connectives": 2},
        _MEMBERS,
        _OF_BL,
        _SMALL_SIZES,
        0,
        uses=True,
        names=True,
    ),
    "sizes": Family(1, 0.4, {"sizes": 1}, _MEMBERS, _OF_BL, {"every": 5, "few": 3}),
    "sizes_used": Family(
        0.3, 0.3, {"sizes": 1}, _MEMBERS, _OF_BL, {"every": 1, "few": 1}, 0, uses=True
    ),
    "matches": Family(
        0.7, 0.3, {"matches": 1}, {"connectives numbers": 1}, _LINEAR | {"Product": 2, "BL": 2}
    ),
    "reals": Family(
        3,
        0.15,
        {"reals": 12, "connectives": 2, "products": 1, "folds": 2, "sums": 2, "members": 1}
        | {"quantifiers": 1, "functions": 0.3, "random": 1, "bound": 0.7},
        _ON_REALS,
        _OF_BL | {"MTL": 0.5, "NilpotentMinimum": 0.3, "nonlinear": 0.2},
        _SMALL_SIZES,
        reals=True,
    ),
    "logarithms": Family(
        2,
        0.3,
        {"logarithms": 14, "random": 3, "connectives": 1, "reals": 1, "folds": 0.5, "bound": 0.3},
        {"members logarithms": 3, "members arithmetic logarithms": 1, "connectives logarithms": 1},
        _OF_BL | {"MTL": 0.5, "NilpotentMinimum": 0.3},
        _SMALL_SIZES,
        reals=True,
    ),
    "ranges": Family(
        0.7,
        0.2,
        {"folds": 2, "members": 2, "connectives": 1, "products": 1},
        _ON_REALS,
        _OF_BL,
        _SMALL_SIZES,
        0,
        uses=True,
        names=True,
        reals=True,
    ),
    "quantifiers": Family(
        2.25,
        0.15,
        {"quantifiers": 45, "functions": 17, "roots": 5, "quantified_folds": 8, "prenex": 25},
        _QUANTIFIED,
        _LINEAR | {"Product": 2, "BL": 3, "MTL": 2, "nonlinear": 1},
        filled=0.4,
    ),
    "populations": Family(2, 0.4, {}, {}, {}, people=True),
    "growth": Family(0.7, 0.3, {"growth": 1}, _QUANTIFIED, {"BL": 4, "MTL": 2, "base": 3}),
    "monoids": Family(
        1,
        0.15,
        {"monoids": 6, "random": 1},
        _QUANTIFIED,
        {"MTL": 4, "NilpotentMinimum": 1, "chain": 1, "nonlinear": 1},
        filled=0.4,
    ),
    "bounds": Family(
        0.3, 0.3, {"bound": 1}, _QUANTIFIED, _LINEAR | {"Product": 2, "BL": 2, "MTL": 2}
    ),
}
