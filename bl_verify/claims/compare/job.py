"""Comparing the biases of `fairness` items, two at a time."""

from __future__ import annotations

import os
from itertools import combinations
from pathlib import Path

from bl_verify.base.errors import InputError, Place
from bl_verify.base.limits import DEFAULT_TIMEOUT
from bl_verify.base.progress import Progress
from bl_verify.base.replacing import PICTURE
from bl_verify.base.saving import writes
from bl_verify.claims.compare.outcome import BiasComparison, Comparisons
from bl_verify.claims.compare.relations import compared
from bl_verify.claims.logics import logics_of
from bl_verify.claims.runner.checks import load_files
from bl_verify.claims.runner.execution import seconds_allowed
from bl_verify.claims.runner.selection import selection
from bl_verify.display.figures import picture_format, save_figure
from bl_verify.language.arguments import Paths, Texts, path_list
from bl_verify.language.modules import Loader, Module, imported_tnorms
from bl_verify.logic.items import Fairness
from bl_verify.logic.logics import Logic, extends
from bl_verify.prover.decisions import Decision

CATALOGUE = "axioms/catalogue.bl"
_MOST_ITEMS = 100


@writes(plot=PICTURE)
def compare(
    *paths: Paths,
    select: str | None = None,
    logic: Texts | None = None,
    imports: Paths = (),
    timeout: float = DEFAULT_TIMEOUT,
    plot: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Comparisons:
    """For each two `fairness` items of these files, whose bias is greater.

    With no path, they are the catalogue's. `select` is the command's `-k`. Two items are compared
    in the logics that both are stated in, unless `logic` names others; `imports` may define
    t-norms for it. `plot` draws the order.
    """
    timeout, listed = seconds_allowed(timeout), [x for given in paths for x in path_list(given)]
    if plot is not None:
        picture_format(plot)
    modules = _modules(listed if paths else [CATALOGUE])
    items = _items(modules, select, listed)
    tnorms = imported_tnorms([*modules, *map(Loader().find, path_list(imports))])
    chosen = logics_of(logic, tnorms, (), timeout)
    pairs = [
        (first, second, each)
        for first, second in combinations(items, 2)
        for each in chosen or _shared_logics(items[first], items[second])
    ]
    if not pairs:
        cause = "no two of these definitions are stated in the same logic"
        raise InputError(cause, Place(", ".join(listed)), "name one with --logic")
    results: list[BiasComparison] = []
    defined: dict[tuple[str, Logic], Decision] = {}
    for first, second, each in pairs:
        if progress:
            progress(len(results), len(pairs), f"{first}, {second}")
        pair = {first: items[first], second: items[second]}
        results.append(compared(pair, each, timeout, defined))
    if plot is not None:
        from bl_verify.claims.compare.figure import order_figure

        save_figure(order_figure(results), plot)
    return Comparisons(results)


def _modules(paths: list[str]) -> list[Module]:
    """A path may also name a file of the library, as in an `import`."""
    found = (load_files([x]) if os.path.isdir(x) else [Loader().find(x)] for x in paths)
    return list({module.path: module for modules in found for module in modules}.values())


def _items(modules: list[Module], select: str | None, paths: list[str]) -> dict[str, Fairness]:
    """By name; two of one name are told apart by their files."""
    found = [(m.name, item) for m in modules for item in m.items if isinstance(item, Fairness)]
    if select and select.strip():
        matches = selection(select)
        found = [(file, item) for file, item in found if matches(f"{Path(file).name} {item.name}")]
    if len(found) < 2:
        cause = f"there is nothing to compare: {'only one' if found else 'no'} `fairness` item"
        hint = f"to compare with the known definitions, add {CATALOGUE}"
        raise InputError(
            f"{cause}{(select and f' matches `{select}`') or ''}", Place(", ".join(paths)), hint
        )
    if len(found) > _MOST_ITEMS:
        cause = f"there are {len(found):,} `fairness` items, over the limit of {_MOST_ITEMS}"
        raise InputError(cause, Place(", ".join(paths)), "choose some with -k")
    names = [item.name for _, item in found]
    return {f"{file}:{i.name}" if names.count(i.name) > 1 else i.name: i for file, i in found}


def _shared_logics(first: Fairness, second: Fairness) -> list[Logic]:
    """What is stated in BL is stated in each continuous t-norm."""
    return [
        logic
        for logic in dict.fromkeys([*first.logics, *second.logics])
        if all(any(extends(logic, own) for own in item.logics) for item in (first, second))
    ]
