"""Short proofs written out as the plain steps that the kernel checks.

`C by R(1, 2)` becomes an instance of R, and a modus ponens for each step that R takes as an
antecedent. If R has hypotheses, its own plain steps stand in for that instance. The kernel checks
all of them, so a fault here cannot make a theorem. One thing is trusted, and only for the verdict
on a lemma with hypotheses: that a step `by hypothesis` is one of them, with nothing put for its
variables.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from bl_verify.base import limits
from bl_verify.kernel import hilbert
from bl_verify.logic.items import Axiom, Lemma, ProofStep
from bl_verify.logic.terms import Op, Term, chain, subterms
from bl_verify.logic.variables import UNIT_INTERVAL

HYPOTHESIS = "hypothesis"


class Proof(NamedTuple):
    """Plain steps, and the rule or hypothesis that each name in them stands for.

    The steps that a lemma did not write have negative numbers.
    """

    steps: tuple[ProofStep, ...]
    cites: dict[str, Rule | Term]


@dataclass(frozen=True, eq=False)
class Rule:
    """An axiom or a lemma. An accepted lemma has a `proof`.

    A lemma with hypotheses has no `theorem`, since its conclusion alone is none.
    """

    item: Axiom | Lemma
    shipped: bool
    theorem: hilbert.Theorem | None = None
    proof: Proof | None = None

    @property
    def hypotheses(self) -> tuple[Term, ...]:
        return self.item.hypotheses if isinstance(self.item, Lemma) else ()


class NoHypothesis(hilbert.Rejection):
    """A step `by hypothesis` is none of the lemma's."""


@dataclass
class TooFewSteps(hilbert.Rejection):
    """A rule is given fewer steps than it has hypotheses."""

    needed: int


class TooManySteps(hilbert.Rejection):
    """Written out, the proof is longer than `limits.PROOF_STEPS`."""


def prove(lemma: Lemma, rules: Mapping[str, Rule]) -> tuple[hilbert.Theorem, Proof]:
    """The kernel's theorem, which may rest on the hypotheses, and the steps that it accepted."""
    hilbert.unfold(lemma.formula)
    writer = _Writer(lemma, rules)
    for step in lemma.steps:
        done = len(writer.steps)
        try:
            writer.write(step)
        except hilbert.Rejection as rejection:
            if earlier := writer.steps[:done]:  # A fault among these comes first.
                writer.check(earlier, earlier[-1].formula)
            rejection.step = step
            raise
    return writer.check(writer.steps, lemma.formula), Proof(tuple(writer.steps), writer.cites)


class _Writer:
    def __init__(self, lemma: Lemma, rules: Mapping[str, Rule]) -> None:
        self.lemma, self.rules = lemma, rules
        self.hypotheses = {hilbert.unfold(each): each for each in lemma.hypotheses}
        self.steps: list[ProofStep] = []
        self.numbered: dict[int, ProofStep] = {}
        self.cites: dict[str, Rule | Term] = {}
        self.names: dict[Rule | Term, str] = {}

    def check(self, steps: list[ProofStep], conclusion: Term) -> hilbert.Theorem:
        """Ask the kernel. To it, a hypothesis is an axiom of this one proof."""
        lemma = self.lemma
        theorems = {
            name: cited.theorem
            if isinstance(cited, Rule)
            else hilbert.axiom(Axiom(HYPOTHESIS, lemma.place, lemma.system, cited))
            for name, cited in self.cites.items()
        }
        plain = replace(lemma, formula=conclusion, steps=tuple(steps))
        try:
            return hilbert.prove(plain, {name: each for name, each in theorems.items() if each})
        except hilbert.Rejection as rejection:
            place = rejection.step and rejection.step.place
            rejection.step = next((step for step in lemma.steps if step.place is place), None)
            raise

    def write(self, step: ProofStep) -> None:
        if step.number in self.numbered:
            raise hilbert.RepeatedNumber
        if step.rule == "mp" and step.premises:
            self._add(step)
        elif step.rule == HYPOTHESIS and self.hypotheses and not step.premises:
            hypothesis = self.hypotheses.get(hilbert.unfold(step.formula), self.lemma.hypotheses[0])
            self._add(step._replace(rule=self._name(hypothesis)))
        elif (rule := self.rules.get(step.rule)) is None or not (rule.theorem or rule.proof):
            raise hilbert.NoSuchRule(step.rule)
        elif step.premises or rule.hypotheses:
            self._apply(rule, step)
        else:
            self._add(step._replace(rule=self._name(rule)))

    def _name(self, cited: Rule | Term) -> str:
        """Names are numbers here, as a rule's steps may cite what this file cannot see."""
        name = self.names.setdefault(cited, str(len(self.names)))
        self.cites[name] = cited
        return name

    def _add(self, step: ProofStep) -> int:
        cited = self.cites.get(step.rule)
        if isinstance(cited, Term) and hilbert.unfold(cited) is not hilbert.unfold(step.formula):
            raise NoHypothesis  # The kernel would take any instance.
        self.steps.append(step)
        self.numbered[step.number] = step
        return step.number

    def _insert(self, within: ProofStep, formula: Term, rule: str, *premises: int) -> int:
        if len(self.steps) >= limits.PROOF_STEPS:
            raise TooManySteps
        return self._add(ProofStep(-1 - len(self.steps), formula, rule, premises, within.place))

    def _apply(self, rule: Rule, step: ProofStep) -> None:
        """The first steps cited meet the rule's hypotheses, and the others its antecedents."""
        if rule.item.system not in hilbert.SYSTEMS[self.lemma.system]:
            raise hilbert.StrongerSystem(rule.item.system)
        for number in step.premises:
            if number not in self.numbered:
                raise hilbert.NoEarlierStep(number)
        if len(step.premises) < (needed := len(rule.hypotheses)):
            raise TooFewSteps(needed)
        given, antecedents = step.premises[:needed], step.premises[needed:]
        formula = step.formula
        for number in reversed(antecedents):
            formula = Term(Op.RESIDUUM, (self.numbered[number].formula, formula))
        found = [*(self.numbered[number].formula for number in given), formula]
        scheme = _sequent([*rule.hypotheses, rule.item.formula])
        under = hilbert.align(scheme, _sequent(found), hilbert.NotAnInstance)
        if rule.proof and needed:
            steps = dict(zip(rule.hypotheses, given, strict=True))
            last = self._copy(rule.proof, _settings(under, found), steps, step)
        else:
            last = self._insert(step, formula, self._name(rule))
        for number in antecedents:
            formula = formula.args[1]
            last = self._insert(step, formula, "mp", number, last)
        _, _, name, premises, _ = self.numbered[last]
        self._add(step._replace(rule=name, premises=premises))

    def _copy(
        self, proof: Proof, new: dict[Term, Term], given: dict[Term, int], within: ProofStep
    ) -> int:
        """A rule's steps with formulas put for its variables; the number of the last."""
        for part in subterms(*(step.formula for step in proof.steps)):
            if part not in new:
                new[part] = Term(part.op, tuple(new[arg] for arg in part.args), part.value)
        numbers: dict[int, int] = {}
        for number, formula, name, premises, _ in proof.steps:
            if premises:
                numbers[number] = self._insert(
                    within, new[formula], name, *(numbers[each] for each in premises)
                )
            elif isinstance(cited := proof.cites[name], Rule):
                numbers[number] = self._insert(within, new[formula], self._name(cited))
            else:
                numbers[number] = given[cited]
        return numbers[proof.steps[-1].number]


def _sequent(formulas: list[Term]) -> Term:
    """Hypotheses and a conclusion as one term, so that a variable is matched in all at once."""
    *hypotheses, conclusion = map(hilbert.unfold, formulas)
    return Term(Op.IMPLIES, (chain(Op.AND, hypotheses), conclusion)) if hypotheses else conclusion


def _settings(under: dict[Term, Term], formulas: list[Term]) -> dict[Term, Term]:
    """What each variable stands for, spelled as in these formulas: the kernel unfolds it again."""
    written = {full: short for each in formulas for short, full in hilbert.unfoldings(each).items()}
    settings = {part: found for part, found in under.items() if part.range is UNIT_INTERVAL}
    for part in subterms(*settings.values()):
        if part not in written:
            written[part] = Term(part.op, tuple(written[arg] for arg in part.args), part.value)
    return {variable: written[found] for variable, found in settings.items()}
