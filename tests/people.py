"""Random tables, and a row-by-row evaluator that shares no code with the package."""

import random
from fractions import Fraction


def random_rows(seed, size=60):
    """Scores have 1, 2 or 6 decimals, or all that a float has."""
    draw = random.Random(seed)
    digits = (1, 2, 6, 30)[seed % 4]
    return [
        {
            "g": draw.choice("aabbc"),
            "d": draw.choice("uv"),
            "C": draw.randint(0, 1),
            "Y": int(draw.random() < 0.4),
            "R": round(draw.random() ** 3, digits),
            "w": draw.choice([0, 1, 2, 0.1, 0.35, 1234.5]),
        }
        for _ in range(size)
    ]


def as_table(rows):
    return {name: [row[name] for row in rows] for name in rows[0]}


def averager(rows, is_in, weight=None):
    """`mean(subject, given)`, for functions of A, C, Y and R. It may divide by zero."""
    people = [
        (Fraction(str(row[weight])) if weight else 1, is_in(row), row["C"], row["Y"], row["R"])
        for row in rows
    ]

    def mean(subject, given=lambda a, c, y, r: a):
        each = [(w, (a, c, y, Fraction(str(r)))) for w, a, c, y, r in people if w]
        met = [(w, person) for w, person in each if given(*person)]
        return Fraction(sum(w * subject(*person) for w, person in met)) / sum(w for w, _ in met)

    return mean


def by_hand(formula, *arguments):
    try:
        return formula(averager(*arguments))
    except ZeroDivisionError:
        return None


def _share(subject, given=lambda c, y: True):
    return lambda m: m(lambda a, c, y, r: subject(c, y), lambda a, c, y, r: a and given(c, y))


BUILT_IN = {
    "positive_rate": _share(lambda c, y: c),
    "fpr": _share(lambda c, y: c, lambda c, y: not y),
    "fnr": _share(lambda c, y: not c, lambda c, y: y),
    "tpr": _share(lambda c, y: c, lambda c, y: y),
    "tnr": _share(lambda c, y: not c, lambda c, y: not y),
    "ppv": _share(lambda c, y: y, lambda c, y: c),
    "npv": _share(lambda c, y: not y, lambda c, y: not c),
    "fdr": _share(lambda c, y: not y, lambda c, y: c),
    "accuracy": _share(lambda c, y: c == y),
    "base_rate": _share(lambda c, y: y),
    "calibration": lambda m: m(lambda a, c, y, r: r - y),
}
_TPR, _PPV, _TENTH = BUILT_IN["tpr"], BUILT_IN["ppv"], Fraction(1, 10)
OWN = {
    "error": ("Pr(C != Y | A)", _share(lambda c, y: c != y)),
    "cost": (
        "mean(5 * (Y & ~C) + (C -> Y) / 3 | A)",
        _share(lambda c, y: 5 * (y > c) + Fraction(c <= y, 3)),
    ),
    "f1": (
        "2 * ppv(A) * tpr(A) / (ppv(A) + tpr(A))",
        lambda m: 2 * _PPV(m) * _TPR(m) / (_PPV(m) + _TPR(m)),
    ),
    "excess": ("Pr(C | A) - Pr(Y | A)", _share(lambda c, y: c - y)),
    "brier": ("mean((R - Y)**2 | A)", lambda m: m(lambda a, c, y, r: (r - y) ** 2)),
    "doubt": (
        "mean(min(R, ~R) + abs(R - C) / 7 | A, Y)",
        lambda m: m(lambda a, c, y, r: min(r, 1 - r) + abs(r - c) / 7, lambda a, c, y, r: a and y),
    ),
    # In floating point, 0.2 + 0.1 is above 0.3.
    "tied": (
        "Pr(C | A, R + 0.1 <= 0.3 or Y)",
        lambda m: m(lambda a, c, y, r: c, lambda a, c, y, r: a and (r <= 2 * _TENTH or y)),
    ),
    "rare": (
        "Pr(Y | A, R > 0.9)",
        lambda m: m(lambda a, c, y, r: y, lambda a, c, y, r: a and r > 9 * _TENTH),
    ),
    "inverse": ("mean(Y / R | A)", lambda m: m(lambda a, c, y, r: y / r)),
    "guarded": (
        "mean(if R > 0 then Y / R else 0 | A)",
        lambda m: m(lambda a, c, y, r: y / r if r else 0),
    ),
    "share": ("Pr(A | C)", lambda m: m(lambda a, c, y, r: a, lambda a, c, y, r: c)),
    "lift": (
        "mean(R | A) / mean(R)",
        lambda m: m(lambda a, c, y, r: r) / m(lambda a, c, y, r: r, lambda *_: True),
    ),
}
HEAD = 'import "axioms/rates.bl"\nevent C, Y, G, Z\nrandom R, V\n'
RATES = HEAD + "".join(f"def {name}(A) = {text}\n" for name, (text, _) in OWN.items())
