"""The terms of a fairness definition, where `S` and `E` name membership and discrimination."""

from __future__ import annotations

from typing import Any

from bl_verify.language.averages import as_assumed, require_plain_averages
from bl_verify.language.biases import PARTS, E, S, resolved
from bl_verify.language.expansion import Expander, Local
from bl_verify.language.parser import Node, place_of
from bl_verify.language.reals import require_one_range
from bl_verify.language.scope import Scope
from bl_verify.logic.folds import NotInductive
from bl_verify.logic.sizes import Sizes
from bl_verify.logic.terms import (
    Term,
    as_condition,
    substitute,
    substitutions,
    subterms,
)

Tree = tuple[Node, Scope]


def fairness_terms(
    expander: Expander, written: dict[str, Tree], assumed: list[Tree], sizes: Sizes | None = None
) -> dict[str, Any]:
    """The fields of a `Fairness`, from its `definition`, `membership` and `discrimination`.

    `S` and `E` are replaced after expansion, so that they mean the same inside a `def`.
    """
    if sizes is None:
        return _terms(expander, written, assumed, {})
    for size in sizes.expanded()[: None if sizes.is_bounded else 2 ** len(sizes)]:
        _terms(expander, written, assumed, {**sizes.names_at(size)})  # Its faults have a place.
    try:
        return _terms(expander, written, assumed, {**sizes.names_at(None)}) | {"sizes": sizes}
    except NotInductive as obstacle:
        node, scope = written["definition"]
        raise scope.error(str(obstacle), node, "write it for one size") from None


def _terms(
    expander: Expander, written: dict[str, Tree], assumed: list[Tree], size: Local
) -> dict[str, Any]:
    local: Local = {"S": S, "E": E} | size
    parts = {
        x: expander.truth_value(*written[key], size)
        if key in written
        else expander.defined(x.value.name)
        for x, key in PARTS.items()
    }
    given = [x for x in PARTS if parts[x]]
    expander.log.made = []  # In those two, `S` and `E` may mean something else.
    expression = expander.truth_value(*written["definition"], local)
    assumptions, (expression, s, e), _ = resolved(
        expander,
        [as_condition(expander.term(*tree, local)) for tree in assumed],
        [expression, *(parts[x] or x for x in PARTS)],
        given,
    )

    def meanings(*letters: Term) -> dict[Term, Term]:
        return {x: s if x is S else e for x in letters if x in given}

    # Either may use the other's name. If both do, as when they are swapped, those are variables.
    if not (E in subterms(s) and S in subterms(e)):
        s, e = substitute(s, meanings(E)), substitute(e, meanings(S))
    new = substitutions([expression, *assumptions], meanings(S, E))
    expander.log.substitute(new)
    node, scope = written["definition"]
    require_one_range([s, e, *new.values()], place_of(node, scope.source))
    require_plain_averages([s, e, *new.values()], place_of(node, scope.source))
    return {
        "calls": tuple(expander.log.made),
        "expression": new[expression],
        "membership": s,
        "discrimination": e,
        "assumptions": tuple(as_assumed(new[each]) for each in assumptions),
        "against": next(filter(None, (item.against for item, _ in expander.named.values())), None),
        "places": {new[t]: at for t, at in expander.places.items() if t in new} | expander.places,
    }
