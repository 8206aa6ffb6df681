"""Results in a reader's words: verdicts, counterexamples and certificates."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from bl_verify.claims.results.result import Result
from bl_verify.claims.results.text import standing
from bl_verify.claims.typesetting.blocks import Code, Math, ShownResult, Text, marked
from bl_verify.claims.typesetting.names import logic_name
from bl_verify.language.numbers import show_briefly
from bl_verify.logic.functions import ELSEWHERE, LINEAR
from bl_verify.logic.populations import Population
from bl_verify.prover.verdicts import Verdict

# Sets a text of the language; or gives it as code, if it is cut short or too long.
Setter = Callable[[str], Math | Code]
# Results have their definitions written out, so a long formula tells a reader little.
_LONGEST_SIDE = 70
_RESTATES_THE_GOAL = re.compile("`[^`]*` is (false|not 1)")
_NEXT_VALUE = re.compile(r", (?=[\w']+ = )")  # In a witness for several variables.
_IN_A_WARNING = re.compile(r"([^\s`]+ = \d+(?:[./]\d+)?|[^\s`]+(?= goes from ))")
_WARNING = "Warning{}: "
_VERDICTS = {
    Verdict.STANDARD: "In standard form",
    Verdict.CONVERTIBLE: "Convertible to standard form",
    Verdict.NOT_STANDARD: "Not convertible to standard form",
    Verdict.REJECTED: "Proof rejected",
    Verdict.UNKNOWN: "Undecided",
}


def findings(results: Sequence[Result], setter: Setter) -> list[ShownResult]:
    """One item's results, with those that have one verdict for one reason taken together.

    A remark stands once, after the last verdict that it is about.
    """
    groups: dict[tuple[object, ...], list[Result]] = {}
    for result in results:
        said = tuple(_point(result, setter)), tuple(map(tuple, _reasons(result, setter)))
        groups.setdefault((result.verdict, result.ok, result.certified, said), []).append(result)
    remarks: dict[tuple[str, ...], list[Result]] = {}
    for result in results:
        for remark in _remarks(result, setter):
            remarks.setdefault(remark, []).append(result)
    placed: list[tuple[list[Result], list[Text]]] = [(group, []) for group in groups.values()]
    for (lead, *words), about in sorted(remarks.items(), key=lambda each: each[0][0] == _WARNING):
        group, texts = next(each for each in placed[::-1] if any(r in about for r in each[0]))
        texts.append([lead.format("" if about == group else f" in {_logics(about)}"), *words])
    return [_finding(group, texts, setter) for group, texts in placed]


def _finding(results: list[Result], remarks: list[Text], setter: Setter) -> ShownResult:
    first = results[0]
    verdict = _VERDICTS.get(first.verdict) or first.verdict.capitalize()
    verdict += ", with a certificate," if first.certified else ""
    if standing(first) == "bad":
        verdict = f"Not as claimed: {verdict.lower()}"
    where = ": the laws of a t-norm and its residuum, for" if first.kind == "tnorm" else " in"
    rest = [f"{where} {_logics(results)}", *_point(first, setter), "."]
    return ShownResult(results, verdict, rest, [*_reasons(first, setter), *remarks])


def _logics(results: Sequence[Result]) -> str:
    *most, last = (logic_name(result.logic) for result in results)
    return f"{', '.join(most)} and {last}" if most else last


def _point(result: Result, setter: Setter) -> Iterator[str]:
    for at, (name, size) in enumerate(result._size.items()):
        yield from (", " if at else " for ", setter(f"{name} = {size}"))
    if example := result.counterexample:
        for at, (name, value) in enumerate(example.values.items()):
            yield from (", " if at else " at ", *_equation(name, value, setter))
        if example.tnorm != result.logic:
            yield from [f", with the t-norm {logic_name(example.tnorm)}"]
        if example.population:
            yield from _people(example.population, setter)


def _people(people: Population, setter: Setter) -> Iterator[str]:
    """As in `, in a population of 2 people with G = 1; 1 person with G = 0`."""
    counts = people.counts
    for at, weight in enumerate(counts or people.shares):
        yield "; " if at else ", in a population of "
        if counts:
            yield f"{weight:,} {'person' if weight == 1 else 'people'}"
        else:
            yield f"a share of {show_briefly(weight)}"
        for k, (name, column) in enumerate(people.columns.items()):
            yield from (", " if k else " with ", *_equation(name, column[at], setter))


def _equation(formula: str, value: object, setter: Setter) -> list[str]:
    shown = show_briefly(value)
    if (function := formula.removesuffix(f"({ELSEWHERE})")) != formula:
        said = shown if shown == LINEAR else setter(shown)
        return ["and elsewhere ", setter(function), " is ", said]
    if value is None or isinstance(value, bool):
        return [setter(formula), f" is {shown}"]
    if shown.startswith("about "):
        return [setter(formula), " is about ", setter(shown.removeprefix("about "))]
    # An `else` would take in the `=`.
    if not formula.startswith("if ") and isinstance(whole := setter(f"{formula} = {shown}"), Math):
        return [whole]
    return [setter(formula), " = ", setter(shown)]


def _reasons(result: Result, setter: Setter) -> Iterator[Text]:
    reasons = (result.reason or "").splitlines()
    reasons = [line for line in reasons if not (result.ok and _RESTATES_THE_GOAL.fullmatch(line))]
    if result.verdict is Verdict.REJECTED:
        yield from ([Code(line)] for line in reasons)
    else:
        yield from (_message(line[:1].upper() + line[1:], setter) for line in reasons)
    if result.explanation:
        yield from (_message(x.removesuffix("."), setter) for x in result.explanation._lines)
    if sides := [side for side in result._values if len(side[0]) <= _LONGEST_SIDE]:
        values = [[", ", *_equation(text, value, setter)] for text, value in sides]
        yield ["There ", *[part for value in values for part in value][1:], "."]


def _remarks(result: Result, setter: Setter) -> Iterator[tuple[str, ...]]:
    """Each starts with words that have a `{}` for the logics that it is about."""
    is_fairness = result.kind == "fairness"
    for label, formula in [
        ("A factor with the same bias{} is " if is_fairness else "A witness{} is ", result.witness),
        ("Equation 5 holds{} just where ", result.region),
        ("The bias{} is ", result.closed_form),
        ("A bias that repairs it{} is ", result.repair),
        ("The two differ{} where ", result.differs),
    ]:
        if formula:
            listed = [part for each in _NEXT_VALUE.split(formula) for part in (", ", setter(each))]
            yield label, *listed[1:], "."
    yield from ((_WARNING, *_warning(warning, setter)) for warning in result.warnings)
    if result.kind == "lemma" and result.ok:
        axioms = result.method.partition(": ")[2]
        yield "The kernel checked each step{}", f"{axioms and ', '}{axioms}."
    if result.cross_check:
        yield "Cross-check{}: ", *_message(result.cross_check, setter)


def _warning(warning: str, setter: Setter) -> Text:
    """The variables and values of its point are set like any others."""
    words, within, tnorm = warning.partition(" with the t-norm ")
    words = _IN_A_WARNING.sub(lambda match: f"`{match[0]} `", words)
    return _message(words + within + logic_name(tnorm), setter)


def _message(message: str, setter: Setter) -> Text:
    """A message of ours, in which backticks hold a formula or a word."""
    parts = marked(f"{message}.")
    return [
        setter(p) if isinstance(p, Code) and not re.fullmatch(r"\w{2,}", p) else p for p in parts
    ]
