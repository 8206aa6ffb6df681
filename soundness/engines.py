"""A verdict held against the package's other engines. These routes call its private parts."""

from __future__ import annotations

import re
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import product
from math import prod

import numpy as np

import bl_verify
from bl_verify.base.errors import TooLarge
from bl_verify.claims.certificates.certify import certified
from bl_verify.claims.certificates.demands import Subject, rests_on
from bl_verify.claims.logics import admitted, tnorms_of
from bl_verify.closed_forms.connectives import in_arithmetic
from bl_verify.kernel.laws.connectives import normalised
from bl_verify.language.arguments import Reader
from bl_verify.language.numbers import read_number, show_number
from bl_verify.language.printer import show
from bl_verify.logic.logics import BL, GODEL
from bl_verify.logic.semantics import Undefined, evaluate
from bl_verify.logic.terms import Term, as_condition, with_plain_junctions
from bl_verify.prover.encodings.shape import Shape
from bl_verify.prover.every_n.verdicts import FoldProof
from bl_verify.prover.kept_plans import keeping
from bl_verify.prover.plain import routes
from bl_verify.prover.solving.portfolio import Portfolio
from bl_verify.prover.solving.solver import CVC5, NoAnswer
from soundness import reals, tnorms
from soundness.enclosures import Beyond, meets
from soundness.evaluator import Point, Values
from soundness.expansion import expanded
from soundness.forms import FUNCTIONS, TRANSCENDENTAL, TRUE
from soundness.generator import point
from soundness.routes import Findings, is_quantified, shown
from soundness.syntax import spelled
from soundness.textbook import variables
from soundness.trees import Tree, is_condition, operands, renamed, words
from soundness.trials import Trial, counted, within

# Why there may be no certificate though nothing is wrong.
EXCUSE = re.compile(
    r"(the laws of .* are not, as )?"
    r"(the time ran out|no [a-z ]+ (was|were) found [^:]*|[^:]* (over|than) the limits? .*)"
)


def _read(text: str) -> Term:
    return Reader(real=reals.declarations(text)).term(text)


def kernel(trial: Trial) -> Findings:
    """The kernel must accept the plan of each search."""
    yield from trial.rejected


def certificate(trial: Trial) -> Findings:
    """And each certificate that is written."""
    if trial.verdict != "proved" or trial.is_bound:
        return
    subjects = [Subject(*trial.subject)]
    for subject in subjects:
        with counted(trial.work) as timeout, keeping(trial.plans):
            again = certified(trial.result, subject, timeout)
        trial.certified = again.certified and subject is subjects[0]
        obstacle = (again.reason or "").partition("not certified: ")[2]
        if obstacle.startswith("it uses "):  # That claim has the reason.
            subjects += rests_on(subject, trial.verdict)
        else:
            yield None if again.certified or EXCUSE.fullmatch(obstacle) else again.reason


def _plain(trial: Trial, *, is_transcendental: bool = False) -> Tree | None:
    """The claim at one size, if it has no quantifier or function, and is of this kind."""
    case = trial.case
    if bool(trial.words & TRANSCENDENTAL) != is_transcendental:
        return None
    if trial.is_bound or is_quantified(trial) or trial.words & {*FUNCTIONS, "def", "let", "member"}:
        return None
    size = trial.result.size or case.least
    values = {name: str(x) for name, x in size.items()}
    return (
        None if prod(size.values()) > 8 or sum(size.values()) > 12 else renamed(case.claim, values)
    )


def encodings(trial: Trial) -> Findings:
    """The prover stops at the first answer. No other encoding may prove a refuted claim."""
    if trial.verdict != "refuted" or not (claim := _plain(trial)):
        return
    shape = Shape(normalised(_read(spelled(("not", claim), []))))
    logics = [admitted(trial.subject[1], 600)]
    if trial.case.logic.startswith(tnorms.BASE_LOGICS) and trial.random.random() < 1 / 4:
        logics.append(BL)
    for route in (each for logic in logics for each in routes(shape, logic) if each.proves):
        replies = []
        with within(trial.their_work):
            Portfolio([route]).run(replies.append)
        for reply in replies:
            yield None if reply.satisfiable else f"it is proved by {reply.encoding.method}"


def laws_of_folds(trial: Trial) -> Findings:
    """They have the first turn for every n, but at fixed sizes only if writing out is slow."""
    case = trial.case
    if trial.is_bound or case.is_for_every_n or case.used or not trial.result.counterexample:
        return
    claim, logic = trial.subject[0], admitted(trial.subject[1], 600)
    if claim.general and not isinstance(claim.general, str):
        found = []
        with within(2 * trial.their_work):
            found.append(FoldProof(claim.general, claim.sizes, logic).prove())
        for obstacle in (each for each in found if each is None or each.is_final):
            yield None if obstacle else "it is proved from the laws of folds"


def cvc5(trial: Trial) -> Findings:
    limit = f"(set-option :tlimit-per {round(2_000 * trial.their_work)})"
    for asked in [each for each in trial.result._evidence if each.answer != "unknown"][:4]:
        with suppress(NoAnswer):
            answer = CVC5.ask(f"{limit}{asked.script}(check-sat)", 20 * trial.their_work)
            if not answer.startswith("unknown"):
                yield None if answer == asked.answer else f"z3: {asked.answer}; cvc5: {answer}"


def printer(trial: Trial) -> Findings:
    if claim := _plain(trial) or _plain(trial, is_transcendental=True):
        term = _read(spelled(claim, []))
        # A `forall` that is written out is printed with `and`.
        term, again = with_plain_junctions(term, as_condition(_read(show(term))))
        yield None if again is term else "its printed form parses to another term"


def _sample(trial: Trial, tree: Tree, count: int) -> tuple[str, list[Values]]:
    """A t-norm of the logic, and some points."""
    names = variables(words(expanded(tree)))
    found = (point(names, trial.random) for _ in range(count))
    tnorm = trial.random.choice(tnorms.some_of(trial.case.logic, trial.random))
    return tnorm, [{name: values[name] for name in names} for values in found]


def _side(claim: Tree) -> Tree:
    """The longest formula in its goal."""
    while is_condition(claim) and claim[0] != "fold":
        claim = (
            claim[2] if claim[0] == "implies" else max(operands(claim), key=lambda x: len(str(x)))
        )
    return claim


def semantics(trial: Trial) -> Findings:
    """The exact semantics, of the claim and one side; and of those, written out in arithmetic."""
    if not (claim := _plain(trial)):
        return
    spelling, sample = _sample(trial, claim, 4)
    (tnorm,) = tnorms_of(spelling)
    for tree in (claim, _side(claim)):
        term, ours = _read(spelled(tree, [])), expanded(tree)
        form = in_arithmetic(term, tnorm)
        for values in sample:
            wanted, found = Point(spelling, values)(ours), evaluate(term, tnorm, values)
            agrees = isinstance(found, Undefined) if wanted is None else found == wanted
            if agrees and wanted is not None:
                agrees = (found := evaluate(form, GODEL, values)) == wanted
            yield None if agrees else f"{found} is not {wanted} in {spelling} at {shown(values)}"


def intervals(trial: Trial) -> Findings:
    """With a logarithm or a power: the values of the claim and one side, also read from text."""
    if not (claim := _plain(trial, is_transcendental=True)):
        return
    spelling, sample = _sample(trial, claim, 4)
    (tnorm,) = tnorms_of(spelling)
    for tree, values in product((claim, _side(claim)), sample):
        with suppress(Beyond, TooLarge):
            wanted = Point(spelling, values)(expanded(tree))
            found = evaluate(_read(spelled(tree, [])), tnorm, {"X": Fraction(0), **values})
            if wanted is None or isinstance(found, Undefined | bool):
                agrees = wanted is (None if isinstance(found, Undefined) else found)
            else:
                both = found, read_number("the value", show_number(found))
                ends = ((x, x) if isinstance(x, Fraction) else x.between(100) for x in both)
                agrees = all(meets(wanted, *each) for each in ends)
            yield None if agrees else f"{found} is not {wanted} in {spelling} at {shown(values)}"


def numpy(trial: Trial) -> Findings:
    """Only where floats hold every intermediate value exactly, so that no jump can flip."""
    if not (claim := _plain(trial)):
        return
    (tnorm, sample), ours = _sample(trial, claim, 8), expanded(claim)
    if "(" in tnorm or "Product[" in tnorm:
        return
    function = bl_verify.vectorize(spelled(claim, []), logic=tnorm, real=trial.reals)
    arrays = {name: [float(values[name]) for values in sample] for name in function.variables}
    found = np.broadcast_to(function.on(arrays, blank_undefined=True), len(sample))
    numbers = [Fraction(word) for word in words(ours) if word[-1].isdigit() and "[" not in word]
    for values, got in zip(sample, found, strict=True):
        wanted = (at := Point(tnorm, values))(ours)
        met = [*numbers, *values.values(), *(x for _, x in at.known.values())]
        if all(2**40 % x.denominator == 0 and abs(x) < 99 for x in met):
            agrees = np.isnan(got) if wanted is None else got == wanted
            yield None if agrees else f"numpy gives {got} for {wanted} at {shown(values)}"


def derived(trial: Trial) -> Findings:
    """The closed form that `derive` gives one side, wherever the assumptions hold."""
    case, claim = trial.case, _plain(trial)
    if not claim or case.sizes or case.logic in tnorms.EVERY or trial.verdict == "ill-defined":
        return
    side, assumed = _side(claim), map(partial(spelled, definitions=[]), case.parts[:-1])
    timeout = 3 * trial.work  # sympy counts no steps.
    (result,) = bl_verify.derive(
        spelled(side, []), assume=assumed, real=trial.reals, logic=case.logic, timeout=timeout
    )
    if not result.closed_form:
        return
    form, ours = _read(result.closed_form), expanded(side)
    unmet = expanded(case.showing(("not", TRUE)))
    for values in _sample(trial, claim, 24)[1]:
        if (at := Point(case.logic, values))(unmet) is False:
            found = evaluate(form, GODEL, values)
            agrees = found == at(ours)
            yield None if agrees else f"`{result.closed_form}` is {found} at {shown(values)}"
