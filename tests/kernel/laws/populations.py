"""That a rule for populations loses none: what is true of a table stays possible after it."""

from fractions import Fraction
from random import Random

from bl_verify.kernel.plans import taken
from bl_verify.logic.instances import term_at
from bl_verify.logic.logics import examples_of
from bl_verify.logic.populations import PEOPLE, Population
from bl_verify.logic.semantics import Undefined, trace
from bl_verify.logic.terms import AVERAGES, Op, apply, const, point_variables
from bl_verify.prover.answers import Impossible
from bl_verify.prover.search import exclude
from bl_verify.prover.solving.solver import run_of

_ROWS = 2


def check_at_populations(sequent, plan):
    """Each average and each variable is held to its value, so the rule's facts must allow those."""
    random, (step,), tried = Random(0), plan, 0
    tnorm = examples_of(sequent.logic)[0]
    for _ in range(60):
        grids = {"EA": 1, "EB": 1, "RA": 4, "RB": 2}
        columns = {
            name: [Fraction(random.randint(0, grid), grid) for _ in range(_ROWS)]
            for name, grid in grids.items()
        }
        point = {PEOPLE: Population.of(columns, [random.randint(1, 3) for _ in range(_ROWS)])}
        point |= {name: Fraction(random.randint(0, 2), 2) for name in "XYZ"}
        values = trace(sequent.failure, tnorm, point)
        wanted = [*point_variables(sequent.failure), *(x for x in values if x.op in AVERAGES)]
        pins = [
            apply(Op.EQ, x, const(0 if isinstance(values[x], Undefined) else values[x]))
            for x in wanted
        ]
        is_met = all(values[each] is True for each in sequent.premises)
        if tried < 4 and is_met and not isinstance(holds := values[sequent.goal], Undefined):
            goal = apply(Op.NOT, sequent.goal) if holds else sequent.goal
            (left,) = taken(sequent.knowing(*pins)._replace(goal=goal), step)
            with run_of(10):
                answer = exclude(term_at(left.failure, (_ROWS,)), left.logic)
            assert not isinstance(answer, Impossible), point
            tried += 1
    assert tried
