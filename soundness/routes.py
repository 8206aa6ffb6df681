"""A verdict held against the campaign's own evaluator and textbook encoding.

A route yields None for each check that agrees, and a complaint for each that does not.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import compress, cycle, islice, product
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory

import bl_verify
from soundness import reals, tnorms
from soundness.cases import declared
from soundness.evaluator import Point, Values
from soundness.expansion import all_of, defined, expanded
from soundness.forms import TRANSCENDENTAL, TRUE, Beyond
from soundness.generator import point
from soundness.syntax import spelled
from soundness.textbook import variables, whole_of_bl
from soundness.trees import BINDERS, Tree, depth_of_folds, words
from soundness.trials import Trial, counted, exact, holds

Findings = Iterator[str | None]
_POINTS, _LARGEST, _HUGE = 12, 30, (1_200, 10**7)
_NEAR, _FAR = Fraction(1, 10**6), 10**12


def shown(values: Values) -> str:
    return ", ".join(f"{name} = {x}" for name, x in values.items())


def is_quantified(trial: Trial) -> bool:
    """Whether only the textbook encoding can judge it."""
    is_of_bl = trial.case.logic == "BL" or trial.case.logic.startswith(tnorms.BASE_LOGICS)
    return bool(trial.words & {*BINDERS, "sqrt", *(() if is_of_bl else ("e_inf", "F_gen"))})


def _limits(trial: Trial) -> Iterator[tuple[dict, Tree, Fraction, Callable[[Tree], Tree]]]:
    """Each rational bound, with the formula and its value turned so that it is an upper one, and
    what puts a goal under the assumptions. One in terms of a variable is taken at one value."""
    case, data = trial.case, trial.result.to_dict()
    given = {trial.parameter: str(Fraction(trial.random.randint(0, 12), 12))}
    fixed = ("=", *given, *given.values()) if trial.parameter else TRUE
    for side, sign in (("least", -1), ("greatest", 1)):
        if (limit := data.get(side)) and limit["value"] and "root(" not in limit["value"]:
            if "inf" in limit["value"]:
                continue
            values = given if trial.parameter else {}
            if isinstance(
                x := bl_verify.eval(limit["value"], values, logic="Godel")[0].value, Fraction
            ):
                formula = "*", str(sign), case.parts[-1]
                yield limit, formula, sign * x, lambda goal: ("implies", fixed, case.showing(goal))


def _asserted(trial: Trial) -> Tree | None:
    """What must be defined and true everywhere, if the result is right."""
    case = trial.case
    if trial.verdict == "vacuous":
        return case.denial
    if not trial.is_bound:
        return case.claim if trial.verdict == "proved" else None
    bounds = [
        under(("<" if limit["attained"] is False and not trial.parameter else "<=", f, str(x)))
        for limit, f, x, under in _limits(trial)
    ]
    return all_of(*bounds) if bounds else None


def _at_sizes(trial: Trial, claim: Tree, longest: int, more: int) -> list[tuple[str, Tree]]:
    """At the first few sizes, and so many `more` up to 30; for every n, at huge ones too."""
    if not trial.case.sizes:
        return [("", expanded(claim))]
    found, ranges = [], trial.case.ranges
    values = {name: _values(trial, *span, longest, more) for name, span in ranges.items()}
    sizes = [dict(zip(values, each, strict=True)) for each in product(*values.values())]
    if len(ranges) > 1:  # Those that are small or lopsided, and a few of the others.
        is_cheap = [
            prod(x for x in each.values() if x not in _HUGE) <= 4 * longest for each in sizes
        ]
        cheap = list(compress(sizes, is_cheap)) or sizes
        sizes = [cheap[0], *trial.random.sample(cheap[1:], min(len(cheap) - 1, 2 * longest))]
        sizes += [{name: max(x for x in each if x not in _HUGE) for name, each in values.items()}]
    for size in sizes:
        with suppress(Beyond):
            is_huge = not {*_HUGE}.isdisjoint(size.values())
            found.append((f"for {shown(size)} ", expanded(claim, size, level=is_huge)))
    return found


def _values(trial: Trial, first: int, last: int | None, longest: int, more: int) -> list[int]:
    sizes = range(first, 1 + (_LARGEST if last is None else last))
    later = trial.random.sample(sizes[longest:], min(more, len(sizes[longest:])))
    return [*sizes[:longest], *(_HUGE if last is None else ()), *later]


def points(trial: Trial) -> Findings:
    """Random points. A claim with no sizes or steps that is refuted must be defined at each."""
    case, claim = trial.case, _asserted(trial)
    if trial.verdict == "refuted" and not case.sizes and not case.has_steps:
        claim = ("iff", case.claim, case.claim) if defined(expanded(case.claim)) != TRUE else None
    if not claim or not trial.words.isdisjoint(BINDERS):
        return
    sized = _at_sizes(trial, claim, _LARGEST + 1 if depth_of_folds(claim) < 2 else 6, more=1)
    logics = cycle(tnorms.some_of(case.logic, trial.random))
    count = _POINTS * (5 if trial.words & TRANSCENDENTAL else 1)  # No textbook encoding has those.
    for at, (size, tree) in enumerate(sized):
        names = variables(words(tree))
        for tnorm in islice(logics, max(1, count // len(sized), 4 - at // 2)):
            with suppress(Beyond):
                value = Point(tnorm, values := point(names, trial.random))(tree)
                what = "undefined" if value is None else "false"
                yield None if value else f"it is {what} {size}in {tnorm} at {shown(values)}"


def textbook(trial: Trial) -> Findings:
    """All points at once. If that is too hard for a claim with quantifiers, one point."""
    case, random = trial.case, trial.random
    if not (claim := _asserted(trial)):
        return
    sized = _at_sizes(trial, claim, 3, more=random.random() < 1 / 4 and not is_quantified(trial))
    logics = tnorms.some_of(case.logic, random)
    if case.logic == "BL" and not case.sizes and not is_quantified(trial):
        logics = [whole_of_bl(sized[0][1]) or logics[0]]
    asked = zip(cycle(sized), cycle(logics))
    for (size, tree), tnorm in islice(asked, max(len(sized), len(logics))):
        whole, values = all_of(defined(tree), tree), {}
        answer = holds(whole, tnorm, values, trial.their_work)
        if answer is None and is_quantified(trial):
            values = point(variables(words(tree)), random)
            answer = holds(whole, tnorm, values, trial.their_work)
        elif answer is None:
            return  # A larger size would be harder still.
        if answer is not None:
            yield None if answer else f"it fails {size}in {tnorm} {shown(values)}"


def replay(trial: Trial) -> Findings:
    """The counterexample, at one of the claim's sizes and in a t-norm of its logic."""
    if trial.is_bound or not trial.result.counterexample:
        return
    case, data = trial.case, trial.result.counterexample.to_dict()
    size = data.get("sizes", {})
    tnorm, values = data["tnorm"], exact(data["values"])
    if size.keys() != case.ranges.keys() or not all(
        first <= size[name] and (last is None or size[name] <= last)
        for name, (first, last) in case.ranges.items()
    ):
        yield f"the counterexample is at another size, {size}"
    if case.logic == "BL" and tnorm.startswith(("Chain", "Nilpotent")):
        yield f"its t-norm {tnorm} need not be continuous"
    if case.logic not in tnorms.EVERY and tnorm != trial.result.logic:
        yield f"the counterexample is in another logic, {tnorm}"
    for name, x in (values or {}).items():
        if x != "linear" and not reals.is_allowed(name, x):
            yield f"the counterexample has {name} = {x}, which is outside its range"
    tnorm = tnorm if case.logic in tnorms.EVERY else case.logic
    is_refuted, agrees = trial.verdict == "refuted", None
    with suppress(Beyond):
        if values is not None and "root" not in tnorm and "sqrt" not in tnorm:
            tree = expanded(case.claim, size)
            with suppress(Beyond):
                agrees = Point(tnorm, values)(tree) is (False if is_refuted else None)
            if agrees is None or (agrees and trial.random.random() < 1 / 16):
                wrong = (
                    all_of(defined(tree), ("not", tree)) if is_refuted else ("not", defined(tree))
                )
                values = dict.fromkeys(variables(words(tree)), Fraction(0)) | values
                answer = holds(wrong, tnorm, values, trial.their_work)
                agrees = agrees if answer is None else answer
    if agrees is None:
        yield from through_eval(trial)
    else:
        yield None if agrees else f"it is not so at {data}"


def through_eval(trial: Trial) -> Findings:
    """The counterexample as a user would replay it: from the JSON."""
    if trial.is_bound or not trial.result.counterexample or "let" in trial.words:
        return
    data, case = trial.result.to_dict()["counterexample"], trial.case
    definitions: list[str] = []
    text, size = spelled(case.claim, definitions), data.get("sizes")
    try:
        with TemporaryDirectory() as folder, counted(trial.work):
            (path := Path(folder, "case.bl")).write_text(declared("\n".join(definitions)))
            given = {"logic": data["tnorm"], "imports": [path] * bool(definitions), "size": size}
            (found,) = bl_verify.eval(text, data["values"], real=trial.reals, **given)
    except bl_verify.InputError as error:
        if "was not found" not in str(error):
            raise
    else:
        agrees = found.value is (False if trial.verdict == "refuted" else None)
        yield None if agrees else f"`eval` gives {found.value} at {data}"


def best(trial: Trial) -> Findings:
    """Some point reaches a bound, or comes within a millionth of it. With none, one is far out."""
    data, case = trial.result.to_dict(), trial.case
    for side, relation, far in (("least", ">", -_FAR), ("greatest", "<", _FAR)):
        if "inf" in str(data.get(side, {}).get("value")) and case.logic not in tnorms.EVERY:
            near = case.showing((relation, case.parts[-1], str(far)))
            if (answer := holds(expanded(near), case.logic, {}, trial.their_work)) is not None:
                yield f"it has a {side} value" if answer else None
    for limit, formula, x, under in _limits(trial) if trial.is_bound else ():
        tnorm, work = limit.get("tnorm", trial.case.logic), trial.their_work
        if (
            tnorm not in tnorms.EVERY
            and holds(expanded(under(("not", TRUE))), tnorm, {}, work) is False
        ):
            better = under(("<", formula, str(x - (0 if limit["attained"] else _NEAR))))
            answer = holds(expanded(better), tnorm, exact(limit["at"] or {}) or {}, work)
            if answer is not None:
                yield f"{limit} is not reached in {tnorm}" if answer else None
