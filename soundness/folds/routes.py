"""A verdict on a claim with sizes, held against the claim written out at single sizes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from bl_verify.base import budget
from bl_verify.base.errors import InputError
from bl_verify.claims.runner.claims import check_claim
from bl_verify.language.logics import read_tnorms
from bl_verify.language.modules import Loader
from bl_verify.logic.items import Claim, Statement
from bl_verify.logic.logics import BASE_LOGICS, TNorm
from bl_verify.logic.semantics import Undefined, evaluate, trace
from bl_verify.logic.terms import Op, all_of, apply, variables
from bl_verify.prover.every_n.induction import FoldProver
from bl_verify.prover.verdicts import Verdict
from soundness.certifying import complaints
from soundness.folds.generator import SizedCase
from soundness.generator import Generator
from soundness.routes import ask_textbook

_LARGEST = 30
_OUR_SECONDS = 0.4
_POINTS = 2
# The solver gets the first few sizes, and for this share of the claims one more.
_SOLVED_SIZES, _ONE_MORE = 3, 1 / 4


class SizeComparison:
    """`tally` counts the verdicts, and how often each route had something to say."""

    def __init__(self, case: SizedCase, seed: str, tally: Counter[str]) -> None:
        self.case, self.tally, self.random = case, tally, Random(seed)
        self.first, self.last = case.sizes or (None, None)
        self.is_for_every_n = bool(case.sizes) and self.last is None

    def disagreements(self) -> Iterator[tuple[str, str]]:
        """Each route that disagrees, and how."""
        try:
            self.claim = _loaded(str(self.case))
        except InputError:
            self.tally["refused as input"] += 1
            return
        self.result = check_claim(self.claim, self.case.logic, _OUR_SECONDS)
        self.verdict = self.result.verdict
        self.tally[self.verdict] += 1
        if self.verdict is Verdict.PROVED and self.is_for_every_n:
            self.tally["proved for every n"] += 1
        if self.result.counterexample:
            routes = [self.replay, self.laws_of_folds]
        else:
            routes = [] if self.verdict is Verdict.UNKNOWN else [self.semantics, self.textbook]
        for route in (*routes, self.certificate):
            for complaint in route():
                yield route.__name__, complaint

    def certificate(self) -> Iterator[str]:
        return complaints(self.result, self.claim, self.case.logic, self.tally)

    def _sizes(self) -> list[int | None]:
        if self.first is None:
            return [None]
        return [*range(self.first, 1 + (_LARGEST if self.last is None else self.last))]

    def _tnorm(self) -> TNorm:
        if isinstance(self.case.logic, TNorm):
            return self.case.logic
        return self.random.choice([*BASE_LOGICS, Generator(self.random).ordinal_sum()])

    def replay(self) -> Iterator[str]:
        example = self.result.counterexample
        assert example
        self.tally["counterexamples replayed"] += 1
        size, (tnorm,) = self.result.n, read_tnorms(example.tnorm)
        if self.first is not None and (
            size is None or not self.first <= size <= (self.last or size)
        ):
            yield f"the counterexample is at another size, {size}"
        elif isinstance(self.case.logic, TNorm) and tnorm != self.case.logic:
            yield f"the counterexample is in another logic, {tnorm}"
        else:
            claim = self.case.at(size).claim
            values = dict.fromkeys(variables(claim), Fraction(0)) | example.values
            value = evaluate(claim, tnorm, values)
            if value is True or (value is False) != (self.verdict is Verdict.REFUTED):
                yield f"{self.verdict}, but it is {value} for n = {size} at {example}"

    def laws_of_folds(self) -> Iterator[str]:
        """They have the first turn for every n, but at fixed sizes only if writing out is slow."""
        general = self.claim.general
        if isinstance(general, Statement) and not (self.is_for_every_n or self.case.used):
            self.tally["other encodings of refuted claims"] += 1
            prover = FoldProver(general, self.claim.sizes, self.case.logic)
            with budget.timeout(_OUR_SECONDS / 2):
                obstacle = prover.prove()
            if not obstacle:
                yield f"{self.verdict}, but proved from the laws of folds"

    def semantics(self) -> Iterator[str]:
        for size in self._sizes():
            case = self.case.at(size)
            claim, premise = case.claim, all_of(case.assumptions)
            names = variables(claim)
            for _ in range(_POINTS):
                tnorm, point = self._tnorm(), self._point(names)
                values = trace(claim, tnorm, point)
                self.tally["points evaluated exactly"] += 1
                if values[claim] is not True:
                    what = "undefined" if isinstance(values[claim], Undefined) else "false"
                    yield f"{self.verdict}, but {what} for n = {size} in {tnorm} at {point}"
                elif values[premise] and self.verdict is Verdict.VACUOUS:
                    yield f"vacuous, but the assumptions hold for n = {size} in {tnorm} at {point}"

    def _point(self, names: list[str]) -> dict[str, Fraction]:
        """Each family is spread out, nearly level, or weights that add up to 1."""
        random, point = self.random, {}
        families: dict[str, list[str]] = {}
        for name in names:
            families.setdefault(name.partition("[")[0], []).append(name)
        for family, members in families.items():
            grid = random.choice((1, 2, 4, 20))
            values = [Fraction(random.randint(0, grid), grid) for _ in members]
            if family == "W" and any(values):
                total = sum(values)
                values = [x / total for x in values]
            elif random.random() < 0.6:
                level = Fraction(random.choice((0, 1, 20, 38, 39, 40)), 40)
                values = [x if random.random() < 1 / (1 + len(values)) else level for x in values]
            point |= dict(zip(members, values, strict=True))
        return point

    def textbook(self) -> Iterator[str]:
        sizes, later = self._sizes()[:_SOLVED_SIZES], self._sizes()[_SOLVED_SIZES:]
        if later and self.random.random() < _ONE_MORE:
            sizes.append(self.random.choice(later))
        for size in sizes:
            case, tnorm = self.case.at(size), self._tnorm()
            is_vacuous = self.verdict is Verdict.VACUOUS
            claim = apply(Op.NOT, all_of(case.assumptions)) if is_vacuous else case.claim
            if not (answer := ask_textbook(claim, tnorm)):
                return  # A larger size would be harder still.
            self.tally["sizes decided by the textbook encoding"] += 1
            if answer != "unsat":
                yield f"{self.verdict}, but the textbook says {answer} for n = {size} in {tnorm}"


def _loaded(text: str) -> Claim:
    """The file's last claim. Any that it uses is left unchecked, as `-k` would leave it."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "case.bl")).write_text(text, encoding="utf-8")
        claim = Loader().load(path).items[-1]
    assert isinstance(claim, Claim)
    return claim
