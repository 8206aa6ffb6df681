"""Stopping early and skipping what has not changed give the answer of a whole evaluation."""

from hypothesis import given, settings
from hypothesis import strategies as st

from bl_verify.logic.logics import BASE_LOGICS
from bl_verify.logic.semantics import evaluate
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.witnesses.replay import Confirmation
from tests import strategies

CHANGES = st.tuples(
    st.sampled_from(strategies.NAMES), strategies.points(), st.sampled_from(BASE_LOGICS)
)


@settings(max_examples=100)
@given(strategies.conditions("wild"), strategies.points(), st.lists(CHANGES, min_size=5))
def test_witness_after_witness(condition, point, changes):
    confirmation, tnorm = Confirmation(condition), BASE_LOGICS[0]
    for name, other, next_tnorm in changes:
        point = point | {name: other[name]}
        for each in (tnorm, next_tnorm):
            holds = evaluate(condition, each, point) is True
            assert confirmation.is_seen_to_work(Witness(each, point)) is holds
        tnorm = next_tnorm
