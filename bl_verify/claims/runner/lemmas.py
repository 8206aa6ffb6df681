"""Giving lemmas to the kernel in order, each with the rules that its file may cite."""

from __future__ import annotations

from functools import cache
from time import perf_counter
from typing import NamedTuple
from weakref import WeakKeyDictionary

from bl_verify.base.errors import Place, did_you_mean
from bl_verify.claims.results.result import Result
from bl_verify.claims.runner.plain_steps import HYPOTHESIS, Rule, prove
from bl_verify.claims.runner.rejections import explain
from bl_verify.kernel import hilbert
from bl_verify.language.library import library_root
from bl_verify.language.logics import NAMED_LOGICS
from bl_verify.language.modules import Loader, Module
from bl_verify.logic.items import Axiom, Claim, Goal, Lemma, Statement
from bl_verify.logic.logics import DEFAULT_LOGICS, Logic
from bl_verify.logic.terms import Op, Term, all_of, as_condition
from bl_verify.prover.verdicts import Verdict

AXIOMS_FILE, LEMMAS_FILE = "axioms/bl.bl", "proofs/lemmas.bl"


class Checked(NamedTuple):
    """A lemma and its verdict."""

    lemma: Lemma
    rule: Rule
    result: Result


class _Theory(NamedTuple):
    """A file's own lemmas, and every lemma that importing it offers: several if they clash."""

    checked: dict[str, Checked]
    offers: dict[str, list[Rule]]


_THEORIES: WeakKeyDictionary[Module, _Theory] = WeakKeyDictionary()


@cache
def axioms() -> dict[str, Rule]:
    """The shipped axioms. They are found by the package's place, never through an import."""
    items = _shipped(AXIOMS_FILE).items
    return {a.name: Rule(a, True, hilbert.axiom(a)) for a in items if isinstance(a, Axiom)}


def _shipped(name: str) -> Module:
    return Loader().load(library_root() / name, name)


def as_claim(item: Axiom | Lemma) -> Claim:
    """That the formula is always 1, in each of the named logics that extends its system."""
    logics = DEFAULT_LOGICS if item.system in ("MTL", "BL") else (models_of(item.system),)
    goal = as_condition(item.formula)
    if isinstance(item, Lemma) and item.hypotheses:  # As assumptions, they might be vacuous.
        goal = Term(Op.IMPLIES, (all_of(map(as_condition, item.hypotheses)), goal))
    statement = Statement((), (Goal(goal),))
    return Claim(item.name, item.place, logics, (statement,))


def models_of(system: str) -> Logic:
    """The widest logic that the prover knows in which a system's theorems hold."""
    return NAMED_LOGICS["bl" if system == "MTL" else system.lower()]


def checked_lemmas(module: Module) -> dict[str, Checked]:
    """The file's lemmas by name. Each goes through the kernel once, however often it is asked."""
    if module not in _THEORIES:
        for each in reachable([module]):
            _THEORIES[each] = _THEORIES.get(each) or _theory(each)
    return _THEORIES[module].checked


def _theory(module: Module) -> _Theory:
    lemmas = [item for item in module.items if isinstance(item, Lemma)]
    # A file's own names hide imported ones, even before they are proved.
    offers = _imported(module)
    offers.update((lemma.name, []) for lemma in lemmas)
    checked = {}
    for lemma in lemmas:
        checked[lemma.name] = _check(lemma, module, offers)
        offers[lemma.name] = [checked[lemma.name].rule]
    return _Theory(checked, offers)


def _imported(module: Module) -> dict[str, list[Rule]]:
    found: dict[str, dict[int, Rule]] = {}
    for imported in module.imports:
        for name, rules in _THEORIES[imported].offers.items():
            found.setdefault(name, {}).update({id(rule): rule for rule in rules})
    # A name that a later release adds to the library must not break users' files.
    return {
        name: [rule for rule in rules.values() if not rule.shipped] or list(rules.values())
        for name, rules in found.items()
    }


def _check(lemma: Lemma, module: Module, offers: dict[str, list[Rule]]) -> Checked:
    trusted, began = axioms(), perf_counter()
    names = dict.fromkeys(step.rule for step in lemma.steps)
    found = {name: [trusted[name]] if name in trusted else offers.get(name, []) for name in names}
    cites = {name: rules[0] for name, rules in found.items() if len(rules) == 1}
    theorem, proof, reason, place = None, None, None, None
    if lemma.name in trusted:
        reason, place = f"`{lemma.name}` is an axiom's name; give the lemma another", lemma.place
    else:
        try:
            theorem, proof = prove(lemma, cites)
        except hilbert.Rejection as rejection:
            place = rejection.step.place if rejection.step else lemma.place
            if isinstance(rejection, hilbert.NoSuchRule):
                why = _unusable(rejection.name, lemma, module, offers)
                reason = f"step {rejection.step and rejection.step.number}: {why}"
            else:
                reason = explain(rejection, lemma, [rule.item for rule in cites.values()])
    result = _result(lemma, theorem, reason, place, perf_counter() - began)
    rule = Rule(lemma, module.scope.shipped, None if lemma.hypotheses else theorem, proof)
    return Checked(lemma, rule, result)


def _result(
    lemma: Lemma,
    theorem: hilbert.Theorem | None,
    reason: str | None,
    fault: Place | None,
    seconds: float,
) -> Result:
    used = [name for name in axioms() if theorem and name in theorem.axioms]
    return Result(
        name=lemma.name,
        kind="lemma",
        logic=lemma.system,
        verdict=Verdict.PROVED if theorem else Verdict.REJECTED,
        ok=theorem is not None,
        method=f"kernel: from {', '.join(used)}" if used else "kernel",
        seconds=seconds,
        file=lemma.place.file,
        line=(fault or lemma.place).line,
        reason=reason,
        _place=fault,
    )


def _unusable(name: str, lemma: Lemma, module: Module, offers: dict[str, list[Rule]]) -> str:
    """Why a step cannot cite this name."""
    match offers.get(name):
        case [] if name == lemma.name:
            return "a lemma cannot use itself"
        case []:
            return f"`{name}` comes later in this file; a lemma can use only earlier ones"
        case [rule]:
            return f"`{name}` ({rule.item.place}) is rejected, so it cannot be used"
        case [first, second, *_]:
            files = f"{first.item.place.file} and another in {second.item.place.file}"
            return f"`{name}` is one lemma in {files}; rename one of them"
    items = (item for each in reachable([module]) for item in each.items)
    match next((item for item in items if item.name == name), None):
        case Axiom():
            return f"`{name}` is not one of the shipped axioms, and a file cannot add to them"
        case Claim():
            return f"`{name}` is a claim, and a step can cite only an axiom or a lemma"
    if name == HYPOTHESIS:
        return "`hypothesis` takes no steps, and needs a lemma that is stated as `A, B |- C`"
    if name in _shipped_lemmas():
        return f'`{name}` is a shipped lemma; to use it, add `import "{LEMMAS_FILE}"`'
    hint = did_you_mean(name, [*axioms(), *offers])
    return f"there is no axiom or lemma `{name}`{f'; {hint}' if hint else ''}"


@cache
def _shipped_lemmas() -> frozenset[str]:
    return frozenset(item.name for item in _shipped(LEMMAS_FILE).items)


def with_cited(wanted: list[Checked], modules: list[Module]) -> list[Checked]:
    """These lemmas of these files, and all that they rest on; each after those that it cites."""
    every = [each for module in reachable(modules) for each in checked_lemmas(module).values()]
    needed: set[Rule | Term] = {each.rule for each in wanted}
    for each in reversed(every):
        if each.rule in needed and each.rule.proof:
            needed.update(each.rule.proof.cites.values())
    return [each for each in every if each.rule in needed]


def reachable(modules: list[Module]) -> list[Module]:
    """These files and all that they import, each after its own imports."""
    done: dict[Module, None] = {}
    stack = modules[::-1]
    while stack:
        if waiting := [each for each in stack[-1].imports if each not in done]:
            stack += waiting[::-1]
        else:
            done[stack.pop()] = None
    return list(done)
