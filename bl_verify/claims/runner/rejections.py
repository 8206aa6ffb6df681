"""The kernel's rejections in words: what was expected, and where the formulas differ."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from bl_verify.base import limits
from bl_verify.claims.runner.plain_steps import NoHypothesis, TooFewSteps, TooManySteps
from bl_verify.kernel import hilbert
from bl_verify.language.explanation import WIDTH
from bl_verify.language.printer import show
from bl_verify.logic.items import Axiom, Lemma, ProofStep
from bl_verify.logic.terms import ONE, ZERO, Op, Term, conjuncts

_Spelling = Callable[[Term], str]


def explain(rejection: hilbert.Rejection, lemma: Lemma, cited: list[Axiom | Lemma]) -> str:
    """One line for the fault; then, if two formulas differ, both of them and the difference."""
    step = rejection.step
    if step is None:
        return f"its statement: {_unreadable(rejection)}"
    lines = [f"step {step.number}: {_fault(rejection, step, lemma)}"]
    if isinstance(rejection, hilbert.Mismatch):
        written = [item.formula for item in cited]
        written += [h for item in cited if isinstance(item, Lemma) for h in item.hypotheses]
        written += [each.formula for each in lemma.steps if each.number in step.premises]
        lines += _difference(rejection, _as_written([*written, lemma.formula, step.formula]))
    return "\n".join(lines)


def _fault(rejection: hilbert.Rejection, step: ProofStep, lemma: Lemma) -> str:
    *most, last = map(str, step.premises or [0])
    steps = f"steps {', '.join(most)} and {last}" if most else f"step {last}"
    match rejection:
        case hilbert.RepeatedNumber():
            return "an earlier step has this number"
        case hilbert.NoEarlierStep(number):
            return f"there is no step {number} before this one"
        case hilbert.StrongerSystem(system):
            return f"`{step.rule}` belongs to {system}, so a lemma in {lemma.system} cannot use it"
        case NoHypothesis():
            return "this is none of the lemma's hypotheses, and nothing may be put for a variable"
        case TooFewSteps(needed):
            example = ", ".join(map(str, range(1, needed + 1)))
            return f"`{step.rule}` needs a step for each hypothesis, as in `{step.rule}({example})`"
        case TooManySteps():
            return f"written out, the proof is over the limit of {limits.PROOF_STEPS:,} steps"
        case hilbert.NotAnInstance() if step.premises:
            return (
                f"`{step.rule}` does not give this from {steps}{', in that order' if most else ''}"
            )
        case hilbert.NotAnInstance():
            return f"this is not an instance of `{step.rule}`"
        case hilbert.NoImplication():
            return f"modus ponens needs A and A -> B, but neither of {steps} is an implication"
        case hilbert.WrongPremise():
            return f"modus ponens needs A and A -> B, but {steps} do not have the same A"
        case hilbert.WrongConsequent():
            return f"this is not what modus ponens concludes from {steps}"
        case hilbert.WrongConclusion():
            return "the last step is not what the lemma states"
    return _unreadable(rejection)


def _unreadable(rejection: hilbert.Rejection) -> str:
    if isinstance(rejection, hilbert.NotATruthValue):
        part = show(rejection.part, WIDTH)
        return f"`{part}` is not sure to have a value in [0,1], and the axioms hold only there"
    return f"the exponents add up to more than the limit of {hilbert.MOST_COPIES:,}"


def _difference(mismatch: hilbert.Mismatch, spell: _Spelling) -> list[str]:
    lines = [f"expected   {spell(mismatch.expected)}", f"found      {spell(mismatch.found)}"]
    if mismatch.got is mismatch.found:
        return lines
    wanted, got = f"`{spell(mismatch.wanted)}`", f"`{spell(mismatch.got)}`"
    where = f"in `{spell(mismatch.within)}`, " if mismatch.within is not mismatch.found else ""
    if mismatch.variable:
        variable = f"the rule's {mismatch.variable.value.name}"
        return [*lines, f"{where}{variable} stands for {got}, but earlier for {wanted}"]
    return [*lines, f"{where}{got} stands where {wanted} is expected"]


def _as_written(formulas: list[Term]) -> _Spelling:
    """The kernel writes abbreviations out; this spells its terms as these formulas did."""
    written: dict[Term, Term] = {}
    for formula in formulas:
        with suppress(hilbert.Rejection):
            written |= {full: short for short, full in hilbert.unfoldings(formula).items()}

    def spell(term: Term) -> str:
        if term.op is Op.IMPLIES:  # A derived rule, or a use of one.
            hypotheses, conclusion = term.args
            return f"{', '.join(map(spell, conjuncts(hypotheses)))} |- {spell(conclusion)}"
        term = written.get(term, term)
        return {ZERO: "False", ONE: "True"}.get(term) or show(term, WIDTH)

    return spell
