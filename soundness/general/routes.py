"""The prover's verdicts and bounds, held against the textbook encoding and against `eval`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cache, reduce
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import bl_verify
from bl_verify.claims.runner.checks import collect
from bl_verify.prover.solving.solver import NoAnswer, Solver
from soundness.certifying import complaints
from soundness.general import textbook
from soundness.general.generator import DECLARATIONS, Case, GeneralGenerator
from soundness.general.trees import LONGEST_FOLD, TRUE, Tree, defined, resolved, spelled, words

_OUR_SECONDS, _THEIR_SECONDS = 1.0, 0.3
_SIZES, _NEAR = (1, 2, 3, 1_200, 10**7), Fraction(1, 10**6)
# A process of its own, which shares no state with the prover's.
_TEXTBOOK = Solver("z3")


def holds(claim: Tree, tnorm: str, values: Mapping[str, str] | None = None) -> bool | None:
    """What the textbook encoding says of a resolved claim; None if it cannot tell in time."""
    text = textbook.script(claim, tnorm, values or {})
    tactic = "smt" if "(declare-fun" in text else "(then simplify (or-else qsat nlqsat smt))"
    check = f"(check-sat-using (try-for {tactic} {int(_THEIR_SECONDS * 1000)}))"
    try:
        answer = _TEXTBOOK.ask(f"(reset){text}{check}", 3 * _THEIR_SECONDS)
    except NoAnswer:
        return None
    return {"sat": False, "unsat": True, "unknown": None}[answer.split()[0]]


@cache
def _admit(logic: str) -> None:
    """The laws of a defined t-norm take longer than one claim is given."""
    bl_verify.prove("1", logic="NilpotentMinimum" if logic == "MTL" else logic)


def _is_rational(values: Mapping[str, str]) -> bool:
    return not any(re.search("sqrt|root", text) for pair in values.items() for text in pair)


class _Routes:
    def __init__(self, case: Case, seed: str, tally: Counter[str]) -> None:
        self.case, self.tally, self.generator = case, tally, GeneralGenerator(Random(seed))

    def _asked(self, claim: Tree, tnorm: str, values: Mapping[str, str], what: str) -> bool | None:
        answer = holds(claim, tnorm, values)
        self.tally[what if answer is not None else "questions that the textbook left open"] += 1
        return answer

    def _failures(self, claim: Tree, logic: str, what: str) -> Iterator[str]:
        """Of a claim that must hold. Where that is too hard to tell, at one point."""
        for tnorm in self.generator.tnorms_of(logic):
            point: dict[str, str] = {}
            if (answer := self._asked(claim, tnorm, point, what)) is None:
                point = self.generator.point()
                answer = self._asked(claim, tnorm, point, f"{what} at one point")
            if answer is False:
                yield f"in {tnorm} {point or ''}"


class GeneralComparison(_Routes):
    """`tally` counts the verdicts, and how often each route had something to say."""

    def disagreements(self) -> Iterator[tuple[str, str]]:
        """Each route that disagrees, and how."""
        verdicts = set()
        for case in filter(None, [self.case, self.case.reordered()]):
            _admit(case.logic)
            with TemporaryDirectory() as folder:
                (path := Path(folder, "case.bl")).write_text(str(case), encoding="utf-8")
                (check,) = collect([str(path)])
            result = check.run(_OUR_SECONDS)
            assert check.subject
            for complaint in complaints(result, *check.subject, self.tally):
                yield "certificate", complaint
            self.tally[verdict := str(result.verdict)] += 1
            verdicts.add(verdict)
            if "def" in words(case.claim) and verdict != "unknown":
                self.tally["verdicts on a `def` that could capture"] += 1
            route = self.replay if result.counterexample else self.textbook
            for complaint in route(case, result) if verdict != "unknown" else ():
                twin = "" if case is self.case else " once its quantifiers are reordered"
                yield route.__name__, f"{verdict}{twin}, but {complaint}"
        if self.case.reordered():
            self.tally["pairs that differ in the order of quantifiers"] += 1
            self.tally["pairs that this order decides"] += verdicts == {"proved", "refuted"}

    def textbook(self, case: Case, result: Any) -> Iterator[str]:
        goal = case.parts[-1] if result.verdict == "proved" else ("not", TRUE)
        for size in _SIZES if case.has_size else _SIZES[:1]:
            claim = resolved(case._replace(parts=(*case.parts[:-1], goal)).claim, size)
            whole = "and", defined(resolved(case.claim, size)), claim
            for failure in self._failures(whole, case.logic, "proofs confirmed in a t-norm"):
                yield f"it fails {failure}"

    def replay(self, case: Case, result: Any) -> Iterator[str]:
        """As a user would: from the JSON, through `eval`. And then by the textbook."""
        data, size = result.to_dict()["counterexample"], result.n or 1
        values, tnorm, is_refuted = data["values"], data["tnorm"], result.verdict == "refuted"
        if case.logic == "BL" and re.match("Chain|Nilpotent", tnorm):
            yield f"its t-norm {tnorm} need not be continuous"
        if case.logic not in ("BL", "MTL") and textbook.tnorm(tnorm) != textbook.tnorm(case.logic):
            yield f"the counterexample is in another logic, {tnorm}"
        lines = [DECLARATIONS]
        text = spelled(case.claim, lines)
        with TemporaryDirectory() as folder:
            (path := Path(folder, "case.bl")).write_text("\n".join(lines), encoding="utf-8")
            try:
                (found,) = bl_verify.eval(text, values, logic=tnorm, imports=path, size={"n": size})
            except bl_verify.InputError as error:
                if "was not found" not in str(error):
                    raise
                self.tally["counterexamples that `eval` left open"] += 1
            else:
                self.tally["counterexamples replayed"] += 1
                if found.value is not (False if is_refuted else None):
                    yield f"`eval` gives {found.value} at {data}"
        if _is_rational(values) and size <= LONGEST_FOLD:
            claim = resolved(case.claim, size)
            wrong = (
                ("and", defined(claim), ("not", claim)) if is_refuted else ("not", defined(claim))
            )
            if self._asked(wrong, tnorm, values, "counterexamples confirmed") is False:
                yield f"the textbook encoding disagrees at {data}"


class BoundComparison(_Routes):
    """Some bounds are asked for in terms of `Y`, and are then checked at one value of it."""

    def disagreements(self) -> Iterator[tuple[str, str]]:
        case, random = self.case, self.generator.random
        *assumed, formula = (spelled(part, []) for part in case.parts)
        has_y = "Y" in words(resolved(case.claim, 1))
        parameter = "Y" if has_y and random.random() < 0.15 else None
        _admit(case.logic)
        (result,) = bl_verify.bound(
            formula,
            assume=assumed,
            in_terms_of=parameter,
            logic=case.logic,
            timeout=_OUR_SECONDS * (4 if parameter else 2),
        )
        self.tally[f"{result.verdict}{' in terms of a variable' if parameter else ''}"] += 1
        data, given = result.to_dict(), {"Y": str(Fraction(random.randint(0, 12), 12))}
        if result.verdict == "vacuous":
            denial = resolved(case._replace(parts=(*case.parts[:-1], ("not", TRUE))).claim, 1)
            for failure in self._failures(denial, case.logic, "vacuity confirmed in a t-norm"):
                yield "textbook", f"vacuous, but its assumptions are met {failure}"
        for side, sign in (("least", -1), ("greatest", 1)):
            if (limit := data.get(side)) and limit["value"]:
                for complaint in self.textbook(limit, sign, given if parameter else {}):
                    yield "textbook", f"the {side} is {limit}, but {complaint}"

    def textbook(self, limit: dict[str, Any], sign: int, given: dict[str, str]) -> Iterator[str]:
        case = self.case
        *assumed, formula = (resolved(part, 1) for part in case.parts)
        fixed = [("=", name, value) for name, value in given.items()]
        premise = reduce(lambda x, y: ("and", x, y), [*fixed, *assumed], TRUE)
        if "root(" in limit["value"]:
            return
        (found,) = bl_verify.eval(limit["value"], given, logic="Godel")
        if not isinstance(value := found.value, Fraction):
            return

        def always(relation: str, x: Fraction) -> Tree:
            return "implies", premise, (relation, ("*", str(sign), formula), str(x))

        bound = always("<" if limit["attained"] is False and not given else "<=", sign * value)
        for failure in self._failures(bound, case.logic, "bounds confirmed in a t-norm"):
            yield f"that is passed {failure}"
        tnorm = limit.get("tnorm", case.logic)
        if tnorm not in ("BL", "MTL") and holds(("not", premise), tnorm) is False:
            better = always("<", sign * value - (0 if limit["attained"] else _NEAR))
            at = limit["at"] if limit["at"] and _is_rational(limit["at"]) else {}
            if self._asked(better, tnorm, at, "bounds confirmed to be the best"):
                yield f"that is not reached in {tnorm} {given}"
