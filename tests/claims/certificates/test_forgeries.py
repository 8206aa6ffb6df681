"""Certificates whose every refutation is right, and whose verdict is wrong."""

import pytest

import bl_verify
from bl_verify.claims.certificates.demands import Subject, meaning
from bl_verify.claims.certificates.records import confirmed, values_in
from bl_verify.claims.results.record import Record
from bl_verify.claims.runner.checks import collect
from bl_verify.kernel.certificates import points, proofs
from bl_verify.kernel.laws.quantifiers import witness
from bl_verify.kernel.plans import leaves, taken
from bl_verify.kernel.rejection import Rejected
from bl_verify.kernel.sequents import LEAF, Sequent, Step
from bl_verify.language.arguments import read_term
from bl_verify.logic.logics import GODEL
from bl_verify.logic.terms import ONE, named, var
from bl_verify.logic.variables import WHOLES
from bl_verify.prover.certificates.producer import NotFound, proof_of
from bl_verify.prover.certificates.refuting import Refuting
from tests.budgets import within
from tests.folders import RELEASED


def test_a_refutation_knows_nothing_of_the_branch_that_its_leaf_is_in():
    plain = Sequent.denying(some := read_term("exists X: X <= 0"), GODEL)
    (chosen,) = taken(plain, witness.step(some, var("$w")))
    via = ["instantiate"]
    assert chosen.failure is plain.failure
    assert proofs.theorem_of(chosen, via) == proofs.theorem_of(plain, via)


def test_a_function_is_not_called_outside_its_domain_at_a_point():
    def proved(text):
        wanted = points.obligations_at(read_term(text), GODEL, values_in({"values": {"M(_)": "1"}}))
        return within(60, proof_of, wanted)

    assert proved("exists X: M(X / 2) = 1")
    with pytest.raises(NotFound):
        proved("exists X: M(X + 2) = 1")


def test_a_witness_has_no_name_of_the_kernel(tmp_path):
    (file := tmp_path / "f.bl").write_text("var S, E, X fairness f in MTL: factor X")
    subject = Subject(*collect([str(file)])[0].subject)
    body = {"verdict": "convertible", "witness": [[["WHOLE", "#split0.0"]], 3], "parts": []}
    with pytest.raises(Rejected, match="the kernel's own"):
        confirmed(subject, Record.of("f", "MTL", meaning(subject), None, **body))


def test_a_member_is_not_made_whole_by_a_namesake():
    between = Sequent.denying(read_term("0 < B[1] and B[1] < 1"), GODEL)
    mention = Step("nonnegative_product", (named("B[1]", WHOLES), ONE))
    (leaf,) = leaves(between, (mention, Step("abstract"), LEAF))
    assert within(60, Refuting(leaf, replay=False).refutation) is None


def test_the_first_release_did_not_ask_that_each_member_be_defined(tmp_path):
    (claims := tmp_path / "members_1.bl").write_bytes((RELEASED / "members_1.txt").read_bytes())
    results = bl_verify.recheck(RELEASED / "members_1.jsonl", claims)
    assert [result.verdict for result in results] == ["proved"] * 3 + ["rejected"] * 3
    assert "each member" in results[-1].reason
