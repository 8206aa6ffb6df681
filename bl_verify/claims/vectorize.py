"""Expressions and definitions as functions of arrays."""

from __future__ import annotations

from contextlib import suppress

from bl_verify.base.errors import InputError, Unsettled, did_you_mean
from bl_verify.claims.logics import tnorms_of
from bl_verify.language.arguments import Paths, Reader, SizeValues, Texts, by_family, names_at
from bl_verify.language.expansion import Local
from bl_verify.language.scope import OF_S_AND_E, Definition
from bl_verify.logic.items import Fairness
from bl_verify.logic.logics import GODEL, OneTNorm
from bl_verify.logic.operations import Group
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import (
    TRANSCENDENTAL,
    Op,
    Term,
    subterms,
    var,
    variable_ranges,
    variables,
)
from bl_verify.numeric import Vectorised


def vectorize(
    expression: str,
    *,
    logic: str,
    real: Texts = (),
    imports: Paths = (),
    size: SizeValues | None = None,
) -> Vectorised:
    """A function of arrays, with broadcasting, that computes the expression in one t-norm.

    The bare name of an imported `def` stands for it with its parameters, and that of a `fairness`
    item for its bias. The function takes its `variables` by name, or in that order. It computes
    with numpy, or in the library of the arrays that it is given, such as JAX or PyTorch.
    `real` declares real variables, as in "eps >= 0"; a parameter has the range of its name.
    `size` gives the sizes of folds, as in {"n": 2}.
    """
    reader = Reader(imports, real=real)
    tnorms = tnorms_of(logic, reader.tnorms)
    if len(tnorms) != 1:
        raise InputError("a function computes in one logic", hint='name one, as in logic="Product"')
    name = reader.bare_name(expression)
    if name and (parameters := _parameters(name, reader)):
        return _with_parameters(name, parameters, reader, tnorms[0])
    if name and reader.imported and name not in reader.imported:
        hint = did_you_mean(name, reader.imported)
        raise InputError(f"the imported files do not define `{name}`", hint=hint)
    term = reader.term(expression, local=names_at(size))
    if name and isinstance(item := reader.meaning(name), Fairness):
        first = variable_ranges(item.membership, item.discrimination)
        return Vectorised(
            _within_limits(term), tnorms[0], by_family([*first, *variables(term)]), first
        )
    return Vectorised(_within_limits(term), tnorms[0], reader.in_written_order(variables(term)))


def _within_limits(root: Term) -> Term:
    """A number such as `exp(10**9)` is refused as `eval` refuses it. Arrays would fill with NaN."""
    numbers = set[Term]()
    for term in subterms(root):
        is_arithmetic = term.op is Op.CONST or term.op.row.group is Group.ARITHMETIC
        if is_arithmetic and numbers.issuperset(term.args):
            numbers.add(term)
            if term.op in TRANSCENDENTAL:
                with suppress(Unsettled):
                    evaluate(term, GODEL, {})
    return root


def _parameters(name: str, reader: Reader) -> list[str]:
    """Those of the function that a name stands for, if it is one of single values."""
    match reader.meaning(name):
        case Definition(parameters=parameters, shape="") if not any(
            p.is_family for p in parameters
        ):
            return [parameter.name for parameter in parameters]
        case None if name in OF_S_AND_E:
            return ["S", "E"]
    return []


def _with_parameters(name: str, names: list[str], reader: Reader, tnorm: OneTNorm) -> Vectorised:
    # A parameter may share its name with a definition, which must not capture it.
    ranges = {each: reader.range_of(each) for each in names}
    stand_ins: Local = {f"_parameter_{at}": var(x, ranges[x]) for at, x in enumerate(names)}
    term = reader.term(f"{name}({', '.join(stand_ins)})", local=stand_ins)
    return Vectorised(_within_limits(term), tnorm, by_family([*names, *variables(term)]), ranges)
