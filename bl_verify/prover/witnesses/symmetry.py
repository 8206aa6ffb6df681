"""Points at which nearly all members of each family are equal. Most false claims fail at one.

With so few unknowns left, a nonlinear solver can search such points exactly.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from operator import attrgetter

from bl_verify.logic.terms import ONE, ZERO, Term, has_a_value
from bl_verify.prover.encodings.shape import Shape

Restriction = dict[Term, Term]
_FEWEST_MEMBERS, _MOST_SINGLED_OUT = 4, 3


def families(shape: Shape) -> list[list[Term]]:
    """The indexed variables by family, in order; and the plain ones, as one more."""
    found: dict[str, list[Term]] = defaultdict(list)
    variables = (x for x in shape.terms if has_a_value(x) and x.value.name[0] not in "#$")
    for term in sorted(variables, key=attrgetter("value")):
        family, indices, *_ = term.value
        found[family if indices else family.rstrip("0123456789_")].append(term)
    return list(found.values())


def restrictions(shape: Shape) -> list[Restriction]:
    """Each says what to put for the variables that are not left free."""
    large = [members for members in families(shape) if len(members) >= _FEWEST_MEMBERS]
    plain = [_ordinary(members, shape) for members in large]

    def all_but(free: int, value: Term | None) -> Restriction:
        return {
            x: value if value and value.value in x.value.range else members[-1]
            for members in plain
            for x in members[free:]
        }

    halves = {x: m[0 if 2 * at < len(m) else -1] for m in plain for at, x in enumerate(m)}
    found = [all_but(0, None), all_but(2, ZERO), all_but(1, None), all_but(2, ONE), halves]
    return [*found, all_but(2, None)] if large else []


def _ordinary(members: list[Term], shape: Shape) -> list[Term]:
    """Those that the claim does not single out."""
    ((usual, _),) = Counter(shape.uses[member] for member in members).most_common(1)
    ordinary = [member for member in members if shape.uses[member] == usual]
    return ordinary if len(members) - len(ordinary) <= _MOST_SINGLED_OUT else members
