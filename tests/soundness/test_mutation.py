"""A mutant changes the running code, in a process of its own, and a probe can notice it."""

from functools import partial

import pytest

from bl_verify.kernel import sequents
from bl_verify.kernel.laws import folds, products
from bl_verify.prover.left_continuous import routes
from soundness.mutation import verdicts
from soundness.mutation.mutants import NotMade, mutants_of
from soundness.mutation.probes import Probe, first_failure
from tests.kernel.laws.steps import outcome, rows

# A child is forked while a thread waits for the solver. It starts a solver of its own.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def mutant(module, words):
    return next(each for each in mutants_of(module) if words in str(each))


def gives(row, lines):
    assert outcome(row) == lines


@pytest.mark.parametrize(
    ("module", "words", "is_caught"),
    [
        (folds, "implies(fold.domain, at_most(*pair))  =>  at_most(*pair)", True),
        (folds, "trend(term) > 0  =>  trend(term) >= 0", False),
        (products, "'a condition is no polynomial')  =>  pass", False),
    ],
)
def test_a_mutated_law(module, words, is_caught):
    row = "by bounds_its_member sum{B[i]}; k"
    probe = Probe(row, partial(gives, row, rows()[row]))
    assert bool(first_failure(mutant(module, words), [probe])) == is_caught
    probe.run()


def test_a_mutant_that_cannot_be_made_is_not_taken_for_caught():
    unmade = mutant(sequents, "[known.knowing(self(known, *args)[1])]  =>  []")
    with pytest.raises(NotMade):
        first_failure(unmade, [Probe("passes", lambda: None)])


def test_a_wrong_verdict_is_told_from_a_crash():
    (probe,) = (x for x in verdicts.probes(certifying=False) if "!!(!!X -> X)" in x.name)
    probe.run()
    wrong = mutant(routes, "not shape.depends_on_logic  =>  shape.depends_on_logic")
    assert first_failure(wrong, [probe]).wrong
    assert not first_failure(None, [Probe("crash", lambda: 1 / 0)]).wrong
