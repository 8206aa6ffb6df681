"""Each rule and law on its own: what it gives, and that it loses no counterexample."""

import re
from fractions import Fraction
from functools import cache
from itertools import product
from operator import lt
from random import Random

import pytest

from bl_verify.claims.logics import tnorms_of
from bl_verify.kernel.sequents import RULES
from bl_verify.logic.binders import is_closed
from bl_verify.logic.logics import EveryTNorm
from bl_verify.logic.populations import speaks_of_people
from bl_verify.logic.quantifiers import Quantified, fresh_variables
from bl_verify.logic.sizes import size_variable
from bl_verify.logic.terms import IRRATIONAL, Op, subterms
from bl_verify.logic.variables import UNIT_INTERVAL, WHOLES
from soundness.expansion import defined, expanded
from soundness.forms import FALSE
from soundness.trials import holds
from tests.kernel.certificates.reference import Reference
from tests.kernel.laws.populations import check_at_populations
from tests.kernel.laws.steps import left_by, outcome, read, rows, term

ROWS = rows()
TAKEN = [row for row, lines in ROWS.items() if not any("rejected" in line for line in lines)]
TNORMS = {"BL": ["Godel", "Lukasiewicz[1/4,3/4]"], "MTL": ["NilpotentMinimum", "Godel"]}


def test_each_rule_has_an_example():
    assert {step.rule for row in TAKEN for step in read(row)[1]} == RULES.keys()


@pytest.mark.parametrize("row", ROWS)
def test_a_step_gives_what_it_always_gave(row):
    """Saved certificates rest on that."""
    assert outcome(row) == ROWS[row]


@pytest.mark.parametrize("row", TAKEN)
def test_a_step_loses_no_counterexample(row):
    """Where the sequent fails, so does one of those left, at some values of its new variables."""
    sequent, plan = read(row)
    if speaks_of_people(sequent.failure):
        check_at_populations(sequent, plan)
        return
    left = left_by(sequent, plan)
    before, after = ({*subterms(*(x.failure for x in each))} for each in ([sequent], left))
    made = (x for x in after - before if x.range and x.value.name.startswith("$"))
    new = sorted((x for x in made if x is not term("k")), key=lambda x: x.value.name)
    kinds, logic = {x.op for x in before | after}, str(sequent.logic)
    for tnorm in TNORMS.get(logic, [logic]):
        if kinds & {Op.LOG_ABS, *IRRATIONAL}:
            continue  # Their values are no fractions, so they have tests of their own.
        if plan[0].rule == "one_component":
            assert not holds(("not", tree_of(left[0].failure)), "Lukasiewicz", {}, 60) or holds(
                ("not", tree_of(sequent.failure)), "Lukasiewicz[0,1/2]", {}, 60
            )
        elif kinds.isdisjoint({Op.QUANTIFIED, Op.CALL}) and "V" not in row:
            check_at_points(sequent, left, new, *tnorms_of(tnorm))
        elif Op.FOLD not in kinds:
            check_by_the_textbook(sequent, left, new, tnorm)


def check_at_points(sequent, left, new, tnorm):
    random = Random(0)

    def family(grid):
        return cache(lambda *_: Fraction(random.randint(0, grid), grid))

    for _ in range(12):
        values = {name: family(random.choice((1, 2, 4))) for name in "BCUW"}
        values |= {name: family(4)() for name in "XYZ"}
        values |= {"n": random.randint(0, 3), "$k": random.randint(0, 3)}
        values[size_variable(1).value.name] = m = random.randint(0, 3)
        at = Reference(tnorm, values)
        is_early = any(map(lt, (values["n"], m), sequent.forms.least_size))
        if is_early or not at(sequent.failure):
            continue
        ways = (
            Reference(tnorm if isinstance(x.logic, EveryTNorm) else x.logic, values | chosen)(
                x.failure
            )
            for chosen in choices(new, at, sequent, left)
            for x in left
        )
        assert any(ways), (tnorm, values)


def choices(new, at, sequent, left):
    """An unknown is tried at the values of the sequent's parts."""
    wholes, others = ([x for x in new if (x.range is WHOLES) == kind] for kind in (True, False))
    parts = [x for x in subterms(sequent.failure) if is_closed(x)]
    for indices in product((1, 2, 3, 0, 4), repeat=len(wholes)):
        chosen = {x.value.name: k for x, k in zip(wholes, indices, strict=True)}
        here = Reference(at.tnorm, at.values | chosen)
        found = {Fraction(here(x)) for x in parts if others}
        tried = ([k for k in found if x.range is not UNIT_INTERVAL or 0 <= k <= 1] for x in others)
        for numbers in product(*tried):
            yield chosen | {x.value.name: k for x, k in zip(others, numbers, strict=True)}


def check_by_the_textbook(sequent, left, new, tnorm):
    """It has the quantifiers as they stand. Where it cannot tell, at one point."""
    before, after = tree_of(sequent.failure), ("any", FALSE, *(tree_of(x.failure) for x in left))
    for variable in new:
        after = "exists", tree_of(variable), after
    claim = "implies", ("all", defined(before), before), after
    half = Fraction(1, 2)
    point = {"X": half, "Y": half, "Z": half / 2, "M(_)": half / 4, "N(_)": half, "G(_)": half}
    answers = (holds(claim, tnorm, values, work) for values, work in (({}, 0.1), (point, 30)))
    assert next((x for x in answers if x is not None), None), tnorm


def tree_of(root):
    def tree(term):
        if term.op is Op.QUANTIFIED:
            op, variables, body, filter = Quantified.of(term, fresh_variables(term))
            word = {Op.AND: "forall", Op.OR: "exists", Op.MIN: "inf", Op.MAX: "sup"}[op]
            inner = [tree(body)] if term.is_condition else [("min", "1", tree(body)), tree(filter)]
            return word, *map(tree, variables), *inner
        if not term.args:
            return re.sub(r"^\W", "v", term.value.name) if term.range else str(term.value)
        word = {Op.NEG: "neg", Op.HOLDS: "holds", Op.CALL: term.value}.get(term.op, term.op.value)
        exponent = [str(term.value)] if term.op in (Op.POWER, Op.POW) else []
        return word, *map(tree, term.args), *exponent

    return expanded(tree(root))
