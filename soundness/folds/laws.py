"""Laws with folds, and laws of products. Near misses start from these.

A row has the logics in which it is meant to hold (`*` for all), its least size, then any
assumptions, each before a `;`, and the goal. Nothing relies on its being true.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from bl_verify.logic.logics import BL, GODEL, LUKASIEWICZ, PRODUCT, Logic
from soundness.folds.trees import Tree, read

_LOGICS: dict[str, Logic] = {"*": BL, "G": GODEL, "P": PRODUCT, "L": LUKASIEWICZ}
# `sum{B[i]}` is short for `sum(B[i] for i in 1..n)`, and `sum⟨B[j]⟩` for the same with j.
_OF_FOLDS = r"""
*  1  conj{B[i]} <= min{B[i]}
*  1  conj{~B[i]} <= ~max{B[i]}
*  1  min{B[i]}^n <= conj{B[i]}
*  1  conj{B[i]} <= max{B[i]}^n
*  0  conj{B[i] & B1[i]} = conj{B[i]} & conj{B1[i]}
*  0  conj{B[i] -> B1[i]} <= (conj{B[i]} -> conj{B1[i]})
*  0  conj{B[i] <-> B[i + 1]} <= (B[1] <-> B[n + 1])
*  0  conj(B[i] for i in 1..n + 1) = conj{B[i]} & B[n + 1]
*  1  conj{B[i]} <= conj(B[i] for i in 1..n - 1)
*  0  conj{B[i]} <= conj(B[i] for i in 3..n)
*  0  conj{B[n + 1 - i]} = conj{B[i]}
*  0  conj(B[i] for i in 1..2 * n) = conj{B[i]} & conj{B[n + i]}
*  1  conj{B[i]} = 1 iff min{B[i]} = 1
*  1  X & max{B[i]} = max{X & B[i]}
*  1  (max{B[i]} -> X) = min{B[i] -> X}
*  1  min{B[i]} <= B[n] and B[1] <= max{B[i]}
*  1  min{B[i] /\ B1[i]} = min{B[i]} /\ min{B1[i]}
*  1  max{B[i] + B1[i]} <= max{B[i]} + max{B1[i]}
*  1  max{-B[i]} = -min{B[i]}
*  1  min{B[i] - min(B[j] for j in 1..n)} = 0
*  1  max{min(B[i] -> B1[j] for j in 1..n)} <= min{max(B[j] -> B1[i] for j in 1..n)}
*  1  max{max(B[j] for j in 1..i)} = max{B[i]}
*  2  min(min(B[i] /\ B[j] for j in i + 1..n) for i in 1..n - 1) = min{B[i]}
*  1  min{conj(B[j] for j in 1..i)} = conj{B[i]}
*  0  sum{sum(B[j] for j in i..n)} >= sum{B[i]}
*  0  sum{sum(B[i] - B[j] for j in 1..n)} = 0
*  0  sum{sum(B[i] * B1[j] for j in 1..n)} = sum{B[i]} * sum{B1[i]}
*  0  X^(n + 1) <= X^n
*  0  X^(2 * n) = X^n & X^n
*  0  (X \/ Y)^n = X^n \/ Y^n
*  0  (X -> Y)^n \/ (Y -> X)^n
*  0  (X & Y)^n = X^n & Y^n
*  0  X <= Y; X^n <= Y^n
*  0  n >= 10; X^n <= X^9
*  0  X**(n + 1) <= X**n
*  0  (1 + X)**n >= 1 + n * X
*  0  sum{B[i]} <= n
*  0  n <= 12; sum{B[i]} <= 12
*  0  sum{B[i] + 2 * B1[i]} = sum{B[i]} + 2 * sum{B1[i]}
*  0  sum{X * B[i] - Y} = X * sum{B[i]} - n * Y
*  0  sum{B[i + 1] - B[i]} = B[n + 1] - B[1]
*  0  sum{B[i + 1]} = sum(B[i] for i in 2..n + 1)
*  1  sum(B[i] for i in 0..n - 1) + B[n] = B[0] + sum{B[i]}
*  0  sum(B[i] for i in 1..2 * n) = sum{B[2 * i - 1] + B[2 * i]}
*  2  sum(X for i in 3..n) = (n - 2) * X
*  0  2 * sum{i} = n * (n + 1)
*  0  sum{i * B[i]} <= n * sum{B[i]}
*  1  sum{if i = 1 then X else 0} = X
*  0  abs(sum{B[i] - B1[i]}) <= sum{abs(B[i] - B1[i])}
*  1  min{B[i]} <= sum{B[i]} / n and sum{B[i]} / n <= max{B[i]}
*  1  max{B[i]} <= sum{B[i]}
*  1  sum{B[i] - sum(B[j] for j in 1..n) / n} = 0
*  1  sum{B[i]} = 0; max{B[i]} = 0
*  1  sum{B[i]} > n - 1; min{B[i]} > 0
*  1  sum{B[i]} >= 10; n >= 10
*  1  max{B[i] - B1[i]} <= 0; sum{B[i]} <= sum{B1[i]}
*  1  min{B[i]} > 0; sum{1 / B[i]} >= n
*  1  min{B1[i]} > 0; conj{B[i] * B1[i] / B1[i]} <= B[1]
*  1  max{B[i] + B1[i]} <= 1; conj{B[i] + B1[i]} >= conj{B[i]}
*  1  sum{B[i]} <= 1; sum{B[i]} & X <= X
*  1  sum{W[i]} = 1; sum{W[i] * B[i]} <= max{B[i]}
*  1  sum{W[i]} = 1; max{W[i]} >= 1 / n
*  1  sum{B[i]} = n * max{B[i]}; min{B[i]} = max{B[i]}
*  1  sum{B[i]} >= max{B[i]} + (n - 1) * min{B[i]}
*  0  sum{B[i] * W[i]} <= sum{B[i]}
*  0  sum{B[i]} = sum{W[i]}; sum{abs(B[i] - W[i])} = 2 * sum{max(0, B[i] - W[i])}
*  2  sum{if i != 2 then B[i] else 0} + B[2] = sum{B[i]}
*  1  sum{sum((if i != j then 1 else 0) for j in 1..n)} = n * (n - 1)
*  0  sum{sum((if i = j then B[j] else 0) for j in 1..n)} = sum{B[i]}
*  0  sum{sum((if j != i then B[i] - B[j] else 0) for j in 1..n)} = 0
*  1  sum{sum((if i = j then B[j] else X) for j in 2..n)} <= sum{B[i]} + n * n * X
*  1  max{B[i] + sum((if j != i then B[j] else 0) for j in 1..n)} = sum{B[i]}
*  0  sum{sum((if i > j then X else 0) for j in 1..n)} = sum{sum(X for j in i + 1..n)}
*  0  conj{B[i]} <= conj{if i > 2 then B[i] else 1}
*  0  sum{sum((if i < j then B[j] else 0) for j in 1..n)} <= sum{sum(B[j] for j in 1..n)}
*  2  conj{conj((if i < j then B[i] <-> B[j] else 1) for j in 1..n)} <= (B[1] <-> B[n])
G  1  conj{B[i]} = min{B[i]}
G  1  X^n = X
L  0  conj{~B[i]} = max(0, 1 - sum{B[i]})
L  1  X^n = 0 iff X <= 1 - 1 / n
L  0  X >= 19/20; n < 20; X^n > 0
L  1  max{max(~(B[i] <-> B[j]) for j in 1..n)} = max{B[i]} - min{B[i]}
P  0  X^n = X**n
P  1  conj{B[i]} > 0 iff min{B[i]} > 0
P  1  min{min(B[i] <-> B[j] for j in 1..n)} = (max{B[i]} -> min{B[i]})
PL 0  1 - conj{~B[i]} <= sum{B[i]}
"""
_OF_SUMS = r"""
*  0  2 * sum{sum⟨if i < j then 1 else 0⟩} = n * (n - 1)
*  0  2 * sum{sum⟨if i <= j then X else 0⟩} = X * n * (n + 1)
*  0  2 * sum{sum⟨if i < j then abs(B[i] - B[j]) else 0⟩} = sum{sum⟨abs(B[i] - B[j])⟩}
*  0  sum{sum(B[i] * B1[j] for j in 1..i)} = sum{sum(B[j] * B1[i] for j in i..n)}
*  1  sum(sum(B[i] * B[j] for j in i + 1..n) for i in 1..n - 1) <= sum{B[i]}**2 / 2
*  0  sum{sum((B[i] - B[j])**2 for j in 1..i - 1)} = n * sum{B[i]**2} - sum{B[i]}**2
*  0  sum(sum(B[j] for j in 0..i) for i in 0..n) >= sum(B[i] for i in 0..n)
*  1  sum(sum(X for j in 2..n) for i in 2..n) = X * (n - 1) * (n - 1)
*  0  sum{sum⟨abs(B[i] - B[j])⟩} <= 2 * (n - 1) * sum{B[i]}
*  1  sum{B[i]} > 0; sum{sum⟨abs(B[i] - B[j])⟩} / (2 * n * sum{B[i]}) <= 1 - 1 / n
*  2  sum{sum⟨if i != j then B[i] - B1[j] else 0⟩} / (n * (n - 1)) <= max{B[i]} - min{B1[i]}
*  1  sum{sum⟨B[i] & B[j]⟩} < n * n + 1
*  1  sum{sum⟨B[i] + 1⟩} > n * sum{B[i]}
*  1  sum{W[i]} = 1; sum{sum⟨W[i] * W[j] * abs(B[i] - B[j])⟩} <= max{B[i]} - min{B[i]}
*  1  sum{W[i]} = 1; sum{W[i] * B[i]}**2 <= sum{W[i] * B[i]**2}
*  0  sum{B[i] * B1[i]}**2 <= sum{B[i]**2} * sum{B1[i]**2}
*  0  sum{B[i]} * sum{B[i]**2} <= n * sum{B[i]**3}
*  1  min{B[i]} > 0; sum{B[i]} * sum{1 / B[i]} >= n * n
*  0  forall i in 1..n: forall j in 1..n: B[i] <= B1[j]; sum{B[i]}**2 <= sum{B[i]} * sum{B1[i]}
*  1  forall i in 1..n: abs(B[i] - sum⟨B[j]⟩ / n) <= sum⟨abs(B[i] - B[j])⟩ / n
*  0  forall i in 1..n: forall j in 1..n: B[i] - B[j] <= sum(B[k] for k in 1..n)
*  2  forall i in 1..n: abs(sum⟨B[j]⟩ / n - sum⟨if j != i then B[j] else 0⟩ / (n - 1)) <= 1 / n
*  2  sum{if i != 2 then B[i] else 0} <= n - 1
*  0  sum{B[i] * (9/10)**i} <= 9
*  0  sum{(1/2)**i} < 1
*  0  X < 1; sum(X**i for i in 0..n) <= 1 / (1 - X)
*  0  sum{1 / (i * (i + 1))} < 1
*  0  sum{B[i] / (i * i)} <= 2
"""
_OF_PRODUCTS = r"""
PL 1  1 - conj{~B[i]} <= sum{B[i]}
PL 1  abs(conj{B[i]} - conj{B1[i]}) <= sum{abs(B[i] - B1[i])}
PL 1  ~(B[1] <-> B[n + 1]) <= sum{~(B[i] <-> B[i + 1])}
PL 1  ~(X & Y -> Z) <= ~(X -> Z) + ~(Y -> Z)
PL 1  ~((B[1] <-> B[2]) & (B1[1] <-> B1[2])) <= ~(B[1] <-> B[2]) + ~(B1[1] <-> B1[2])
PL 1  X^3 >= 1 - 3 * ~X
P  1  conj{~B[i]} * (1 + sum{B[i]}) <= 1
P  1  max{B[i]} <= 1/10; sum{W[i]} = 1; conj{~(W[i] & B[i])} >= 9/10
P  1  sum{W[i]} = 1; min{B[i] <-> B1[i]} >= 4/5; 4/5 * sum{W[i] * B[i]} <= sum{W[i] * B1[i]}
P  1  (X <-> Y) >= 4/5; (Y <-> Z) >= 4/5; (X <-> Z) >= 16/25
P  1  (X <-> Y) >= 4/5; abs(X - Y) <= 1/5
P  1  abs(X - Y) <= ~(X <-> Y)
P  1  Z > 0; (X * Z <-> Y * Z) = (X <-> Y)
P  1  (X <-> Y) <= ((X + Z) / 2 <-> (Y + Z) / 2)
P  1  X >= 1/2; Y >= 1/2; ~(X <-> Y) <= 2 * abs(X - Y)
P  1  X * (X -> Y) = min(X, Y)
P  1  X & ~X <= 1/4
P  1  (X & Y) + (X & ~Y) = X
*  1  sum{W[i]} = 1; sum{W[i] * B[i]} <= max{B[i]}
*  1  sum{W[i]} = 1; min{B[i]} <= sum{W[i] * B[i]}
*  1  sum{W[i]} > 0; sum{W[i] * B[i]} / sum{W[i]} <= max{B[i]}
*  1  sum{W[i]} = 1; sum{W[i] * (B[i] & B1[i])} <= sum{W[i] * B[i]}
*  1  sum{W[i]} = 1; abs(sum{W[i] * (B[i] - B1[i])}) <= max{abs(B[i] - B1[i])}
*  1  sum{B[i]}**2 <= n * sum{B[i]**2}
*  1  sum{(B[i] - X)**2} >= 0
*  1  min{B[i]} > 0; sum{1 / B[i]} >= n
*  1  X <= Y; Z <= 1/2; (X - Y) * (Z - 1/2) >= 0
*  1  2 * X * Y <= X**2 + Y**2
*  1  (X - Y)**3 <= abs(X - Y)
*  1  X < Y; Z / (X - Y) <= 0
*  1  Y > 0; X <= Y; X / Y >= X
*  1  Y > 0; Z > 0; (X / Y) * (Y / Z) = X / Z
*  1  X + Y > 0; X / (X + Y) + Y / (X + Y) = 1
*  1  (if Y = 0 then 0 else X * Y / Y) <= X
*  1  (-X) * (Y - 2) * (Z - 3) <= 0
"""


class Law(NamedTuple):
    logics: list[Logic]
    first: int
    parts: list[Tree]


def _laws(table: str) -> list[Law]:
    table = re.sub(r"\{(.*?)\}", r"(\1 for i in 1..n)", table)
    table = re.sub(r"⟨(.*?)⟩", r"(\1 for j in 1..n)", table)
    return [
        Law([_LOGICS[letter] for letter in letters], int(first), [*map(read, text.split(";"))])
        for letters, first, text in (row.split(maxsplit=2) for row in table.strip().splitlines())
    ]


OF_FOLDS, OF_SUMS, OF_PRODUCTS = map(_laws, (_OF_FOLDS, _OF_SUMS, _OF_PRODUCTS))
