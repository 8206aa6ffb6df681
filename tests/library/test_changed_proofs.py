"""Each step of each shipped proof is changed in turn, and the kernel is held to a second checker.

That checker is as plain as can be: it recurses over nested tuples, and shares no code with the
kernel. It applies a rule directly, with no plain steps.
"""

import random
from collections import Counter
from dataclasses import replace
from functools import cache

import pytest

from bl_verify.claims.runner import plain_steps
from bl_verify.claims.runner.lemmas import axioms, checked_lemmas
from bl_verify.kernel import hilbert
from bl_verify.logic.terms import ONE, ZERO, Op, Term, var
from bl_verify.logic.variables import UNIT_INTERVAL
from tests.library.shipped import MODULES

LEMMAS = [each for module in MODULES for each in checked_lemmas(module).values()]
RULES = axioms() | {each.lemma.name: each.rule for each in LEMMAS}
BINARY = [Op.RESIDUUM, Op.TNORM, Op.MEET, Op.JOIN, Op.BIRESIDUUM]
FALSE = ("False",)
FORMULAS_PER_STEP, RULES_PER_STEP = 5, 12


@cache
def plain(term):
    args = [plain(arg) for arg in term.args]
    if term.range is UNIT_INTERVAL:
        return term.value.name
    if term.op is Op.CONST:
        return {ZERO: FALSE, ONE: ("->", FALSE, FALSE)}[term]
    a, b = args[0], args[-1]
    return {
        Op.STRONG_NOT: ("->", a, FALSE),
        Op.BIRESIDUUM: ("&", ("->", a, b), ("->", b, a)),
        Op.JOIN: ("/\\", ("->", ("->", a, b), b), ("->", ("->", b, a), a)),
    }.get(term.op, (term.op.value, a, b))


def matches(scheme, formula, bound):
    if isinstance(scheme, str):
        return bound.setdefault(scheme, formula) == formula
    if isinstance(formula, str) or scheme[0] != formula[0]:
        return False
    return all(matches(*pair, bound) for pair in zip(scheme[1:], formula[1:], strict=True))


def applies(rule, given, formula):
    needed, bound = len(rule.hypotheses), {}
    for antecedent in reversed(given[needed:]):
        formula = ("->", antecedent, formula)
    pairs = zip([*rule.hypotheses, rule.item.formula], [*given[:needed], formula], strict=False)
    return len(given) >= needed and all(matches(plain(a), b, bound) for a, b in pairs)


def is_valid(lemma, rules):
    proved = {}
    for step in lemma.steps:
        formula = plain(step.formula)
        given = [proved.get(number) for number in step.premises]
        if None in given:
            return False
        if step.rule == "mp":
            a, b = given
            follows = b == ("->", a, formula) or a == ("->", b, formula)
        elif step.rule == "hypothesis":
            follows = not given and formula in map(plain, lemma.hypotheses)
        else:
            allowed = {"MTL", lemma.system} | ({"BL"} if lemma.system != "MTL" else set())
            rule = rules.get(step.rule)
            follows = rule and rule.item.system in allowed and applies(rule, given, formula)
        if not follows:
            return False
        proved[step.number] = formula
    return formula == plain(lemma.formula)


def changed_formula(term, rng):
    """The formula with one leaf, connective or order of operands changed."""
    if not term.args:
        return rng.choice([leaf for leaf in (*map(var, "XYZ"), ZERO) if leaf is not term])
    if rng.random() < 0.3:
        others = [Term(op, term.args) for op in BINARY if len(term.args) == 2]
        others += [Term(term.op, term.args[::-1]), *term.args]
        return rng.choice([other for other in others if other is not term])
    at, args = rng.randrange(len(term.args)), list(term.args)
    args[at] = changed_formula(args[at], rng)
    return Term(term.op, tuple(args))


def changes(step, count, rng):
    for _ in range(FORMULAS_PER_STEP):
        yield "formula", step._replace(formula=changed_formula(step.formula, rng))
    for name in rng.sample([name for name in RULES if name != step.rule], RULES_PER_STEP):
        yield "rule", step._replace(rule=name, premises=rng.choice([(), step.premises]))
    yield "rule", step._replace(rule="hypothesis", premises=())
    yield "rule", step._replace(rule="mp", premises=(step.number - 1, step.number - 2))
    for at, cited in enumerate(step.premises):
        before, after = step.premises[:at], step.premises[at + 1 :]
        for number in set(range(count + 2)) - {cited}:
            yield "reference", step._replace(premises=(*before, number, *after))
        if step.rule != "mp":
            yield "reference", step._replace(premises=(*before, *after))
    if step.premises:
        yield "order", step._replace(premises=step.premises[::-1])


@pytest.mark.parametrize("lemma", [each.lemma for each in LEMMAS], ids=lambda lemma: lemma.name)
def test_a_changed_proof_is_accepted_only_if_it_is_valid(lemma):
    rng = random.Random(lemma.name)
    rules = {name: rule for name, rule in RULES.items() if name != lemma.name}
    assert is_valid(lemma, rules)
    rejected = Counter()
    for at, step in enumerate(lemma.steps):
        for kind, other in changes(step, len(lemma.steps), rng):
            changed = replace(lemma, steps=(*lemma.steps[:at], other, *lemma.steps[at + 1 :]))
            try:
                plain_steps.prove(changed, rules)
            except hilbert.Rejection as rejection:
                assert not is_valid(changed, rules), other
                # A changed formula may still be an instance, and then fails where it is used.
                assert rejection.step is other or (kind == "formula" and step.rule != "mp")
                rejected[step.number, kind] += 1
            else:
                assert is_valid(changed, rules), other
        kinds = ["formula", "rule", *(["reference"] if step.premises else [])]
        assert all(rejected[step.number, kind] for kind in kinds), step
