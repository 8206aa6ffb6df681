"""Expressions and definitions as functions of arrays."""

from __future__ import annotations

from bl_verify.base.errors import InputError, did_you_mean
from bl_verify.claims.logics import tnorms_of
from bl_verify.language.arguments import Paths, Reader, by_family, path_list
from bl_verify.language.modules import Loader, Module, imported_names
from bl_verify.language.scope import Definition
from bl_verify.logic.items import Fairness
from bl_verify.logic.terms import Term, substitute, var, variables
from bl_verify.numeric import Vectorised


def vectorize(expression: str, *, logic: str, imports: Paths = ()) -> Vectorised:
    """A function of arrays, with broadcasting, that computes the expression in one t-norm.

    The bare name of an imported `def` stands for it with its parameters, and that of a `fairness`
    item for its bias. The function takes its `variables` by name, or in that order. It computes
    with numpy, or in the library of the arrays that it is given, such as JAX or PyTorch.
    """
    loader = Loader()
    modules = list(dict.fromkeys(map(loader.find, path_list(imports))))
    reader = Reader(modules=modules)
    tnorms = tnorms_of(logic, reader.tnorms)
    if len(tnorms) != 1:
        raise InputError("a function computes in one logic", hint='name one, as in logic="Product"')
    if (name := reader.bare_name(expression)) and (named := _named(name, modules)):
        return Vectorised(named[0], tnorms[0], by_family(named[1]))
    term = reader.term(expression)
    return Vectorised(term, tnorms[0], reader.in_written_order(variables(term)))


def _named(name: str, modules: list[Module]) -> tuple[Term, list[str]] | None:
    """What a name stands for, and its variables in order; None if it needs no special reading."""
    if name in ("F_gen", "e_inf"):
        return _with_parameters(name, ["S", "E"], modules)
    items = [item for module in modules for item in module.items if isinstance(item, Fairness)]
    known = imported_names(modules)
    match [item for item in items if item.name == name], known.get(name):
        case [item], _:
            return _bias(item)
        case [first, second, *_], _:
            cause = f"`{name}` is defined twice, here and at {first.place}"
            raise InputError(cause, second.place, "import only one of the two files")
        case _, Definition(parameters=parameters) if parameters and not any(
            p.is_family for p in parameters
        ):
            return _with_parameters(name, [p.name for p in parameters], modules)
        case _, None if modules:
            hint = did_you_mean(name, [*known, *(item.name for item in items)])
            raise InputError(f"the imported files do not define `{name}`", hint=hint)
    return None


def _bias(item: Fairness) -> tuple[Term, list[str]]:
    from bl_verify.logic.biases import bias_of

    bias = bias_of(item)
    return bias, variables(item.membership, item.discrimination, bias)


def _with_parameters(name: str, names: list[str], modules: list[Module]) -> tuple[Term, list[str]]:
    # A parameter may share its name with a definition, which must not capture it.
    stand_ins = {f"_parameter_{at}": var(each) for at, each in enumerate(names)}
    call = Reader(modules=modules).term(f"{name}({', '.join(stand_ins)})")
    term = substitute(call, {var(stand_in): each for stand_in, each in stand_ins.items()})
    return term, list(dict.fromkeys([*names, *variables(term)]))
