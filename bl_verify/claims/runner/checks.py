"""The checks that files ask for: one for each item and logic."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from bl_verify.base.errors import InputError, Place
from bl_verify.claims.results.result import Result
from bl_verify.claims.runner.claims import check_claim
from bl_verify.claims.runner.folders import files_at
from bl_verify.claims.runner.selection import selection
from bl_verify.language.library import LIBRARY_FOLDERS, library_root
from bl_verify.language.logics import read_logics
from bl_verify.language.modules import Loader, Module
from bl_verify.logic.items import Axiom, Claim, Fairness, Lemma, Statement, TNormItem
from bl_verify.logic.logics import DefinedTNorm, Logic


class Check(NamedTuple):
    """`decide` takes a time-out. It can be pickled, so any process can run the check.

    A lemma is settled by the kernel as its file is read, in `spent` seconds. For a second
    opinion, `confirm` asks the prover about its statement. `kind` and `sizes` are those of its
    result, for a check that is lost before it has one.
    """

    name: str
    logic: str
    place: Place | None
    decide: Callable[[float], Result]
    spent: float = 0.0
    confirm: Callable[[float], Result] | None = None
    kind: str = "claim"
    sizes: str | None = None
    # What a certificate of it would be about.
    subject: tuple[Claim | Fairness, Logic] | None = None

    @property
    def label(self) -> str:
        return f"{self.name}[{self.logic}]"

    def run(self, timeout: float) -> Result:
        """The result without its evidence, which a large suite has no room to keep."""
        began = perf_counter()
        result = self.decide(timeout)
        return replace(result, seconds=self.spent + perf_counter() - began, _evidence=())


def checks_of_item(item: Claim | Fairness) -> list[Check]:
    kind, sizes = "fairness", str(item.sizes) if item.sizes else None
    if isinstance(item, Claim):
        jobs = [partial(check_claim, item, logic) for logic in item.logics]
        kind = "refute" if item.refute else "claim"
    else:
        from bl_verify.claims.standard_form.classification import classify

        jobs = [partial(classify, item, logic) for logic in item.logics]
    return [
        Check(item.name, str(logic), item.place, job, kind=kind, sizes=sizes, subject=(item, logic))
        for logic, job in zip(item.logics, jobs, strict=True)
    ]


def checks_of(module: Module) -> Iterator[Check]:
    # Only files have lemmas, so `prove` need not load the kernel.
    from bl_verify.claims.runner.lemmas import as_claim, checked_lemmas, models_of

    for item in module.items:
        if isinstance(item, Axiom):
            claim = as_claim(item)
            for logic in claim.logics:
                job = partial(_check_axiom, claim, logic)
                yield Check(
                    item.name, str(logic), item.place, job, kind="axiom", subject=(claim, logic)
                )
        elif isinstance(item, Lemma):
            result = checked_lemmas(module)[item.name].result
            confirm = partial(check_claim, as_claim(item), models_of(item.system))
            settled = partial(_settled, result)
            yield Check(
                item.name, item.system, item.place, settled, result.seconds, confirm, kind="lemma"
            )
        elif isinstance(item, TNormItem):
            for tnorm in item.logics:
                job = partial(_check_tnorm, item, tnorm)
                # A certificate of anything in a t-norm has proofs of its laws.
                subject = Claim(item.name, item.place, (tnorm,), (Statement((), ()),)), tnorm
                yield Check(item.name, str(tnorm), item.place, job, kind="tnorm", subject=subject)
        else:
            yield from checks_of_item(item)


def _check_tnorm(item: TNormItem, tnorm: DefinedTNorm, timeout: float) -> Result:
    from bl_verify.prover.left_continuous.verdicts import decide_tnorm

    decision, tnorm = decide_tnorm(tnorm, timeout)
    fields = decision.fields(item.place, {})
    return Result(name=item.name, kind="tnorm", logic=str(tnorm), ok=tnorm.is_admitted, **fields)


def _check_axiom(claim: Claim, logic: Logic, timeout: float) -> Result:
    return replace(check_claim(claim, logic, timeout), kind="axiom")


def _settled(result: Result, timeout: float) -> Result:
    return result


def files_to_check(paths: list[str]) -> list[tuple[str, str]]:
    """Each file named, and each `.bl` file in the folders; with no path, the shipped library."""
    if paths:
        return [each for path in paths for each in files_at(path, path)]
    files = [each for name in LIBRARY_FOLDERS for each in files_at(library_root() / name, name)]
    return [(file, Path(name).as_posix()) for file, name in files]


def load_files(paths: list[str]) -> list[Module]:
    return Loader().load_all(files_to_check(paths))


def collect(paths: list[str], select: str | None = None) -> list[Check]:
    """The checks in these files and folders. To find none is an error."""
    return collect_from(load_files(paths), paths, select)


def collect_from(
    modules: list[Module],
    paths: list[str],
    select: str | None,
    logic: str | Iterable[str] | None = None,
) -> list[Check]:
    checks = [check for module in modules for check in checks_of(module)]
    if not checks:
        hint = "a .bl file needs a `claim`, `refute`, `fairness` or `lemma` item"
        raise InputError("there is nothing to check", Place(", ".join(paths)), hint)
    if select and select.strip() and not (checks := _selected(checks, select)):
        hint = "-k matches parts of an item's name, logic or file name"
        raise InputError(f"there is nothing to check: no item matches `{select}`", hint=hint)
    return checks if logic is None else _in_logics(checks, logic, modules)


def _in_logics(
    checks: list[Check], logic: str | Iterable[str], modules: list[Module]
) -> list[Check]:
    """Those in the logics named, or all if none is. A lemma's logic is its proof system."""
    tnorms = {name: each for module in modules for name, each in module.scope.tnorms.items()}
    chosen = [str(each) for each in read_logics(logic, (), tnorms)]
    if kept := [check for check in checks if check.logic in chosen or not chosen]:
        return kept
    stated = ", ".join(list(dict.fromkeys(check.logic for check in checks))[:10])
    cause = f"there is nothing to check: no item is stated in {' or '.join(chosen)}"
    raise InputError(cause, hint=f"choose among the logics of the items: {stated}")


def _selected(checks: list[Check], select: str) -> list[Check]:
    matches = selection(select)
    return [c for c in checks if matches(f"{Path(c.place.file).name if c.place else ''} {c.label}")]
