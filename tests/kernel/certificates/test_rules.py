"""What the kernel must accept, and what it must reject."""

import json
from copy import deepcopy
from dataclasses import replace
from fractions import Fraction
from functools import cache
from random import Random
from unittest.mock import patch

import pytest

from bl_verify.base import budget, limits
from bl_verify.claims.certificates.demands import Subject
from bl_verify.claims.certificates.files import read_records
from bl_verify.claims.certificates.records import confirmed
from bl_verify.claims.runner.checks import collect
from bl_verify.kernel.certificates import folds
from bl_verify.kernel.certificates.first_release import confirm_theorems, obligations
from bl_verify.kernel.certificates.inequalities import Literal, Polynomial, number
from bl_verify.kernel.certificates.meanings import Aspect, Meanings
from bl_verify.kernel.certificates.points import (
    Example,
    confirm_counterexample,
    confirm_not_vacuous,
)
from bl_verify.kernel.certificates.refutations import TRUE, Atoms, Refutation
from bl_verify.kernel.certificates.theorems import Terms, law, theorems
from bl_verify.kernel.rejection import Rejected
from bl_verify.language.arguments import Reader, read_term
from bl_verify.language.logics import read_logics
from bl_verify.language.printer import show
from bl_verify.logic.items import Goal
from bl_verify.logic.logics import BL, GODEL, LUKASIEWICZ, MTL, PRODUCT, TNorm
from bl_verify.logic.terms import ONE, Op, Term, const, var
from tests.folders import RELEASED
from tests.strategies import SIZE

HALF = Fraction(1, 2)
x, y, k = (Polynomial([((at,), 1)]) for at in range(3))
zero, one = number(0), number(1)


@cache
def stored():
    """By label: the item and its logic, and its record."""
    records = {f"{r.name}[{r.logic}]": r for r in read_records(RELEASED / "certified_1.jsonl")}
    checks = collect([str(RELEASED / "certified_1.bl")])
    return {check.label: (Subject(*check.subject), records[check.label]) for check in checks}


def proof_in(label):
    subject, record = stored()[label]
    part = json.loads(record.text)["parts"][0]
    return *subject, {key: part[key] for key in ("folded", "terms", "proofs")}


def claim(text, *assumptions, sizes=None):
    return Reader().claim(text, list(assumptions), (BL,), sizes)


def test_the_certificates_of_the_first_format_still_check():
    verdicts = [confirmed(*each).verdict for each in stored().values()]
    assert len(verdicts) == 22 and verdicts.count("proved") == 16


def refutation(*literals):
    """With the unknown k whole. The literals are numbered from 2, and are clauses from 2 on."""
    found = Refutation(Atoms({2}), zero <= one)
    numbers = [found.atoms.number(literal) for literal in literals]
    return found, numbers


@pytest.mark.parametrize(
    ("literals", "multipliers", "is_false"),
    [
        ([x < y, y <= x], [1, 1], True),
        ([x <= y, y <= x], [1, 1], False),
        ([x < y, y <= x], [2, 1], False),
        ([x + one <= y, y <= x], [3, 3], True),
        ([x < y + one, y <= x], [1, 1], False),
        ([x + x < y, y <= zero, zero <= x], [1, 1, 2], True),
        (
            [x * number(Fraction(2, 3)) < y * number(HALF), number(3) * y <= number(4) * x],
            [1, 1],
            True,
        ),
        ([x < y, x < y], [1, -1], False),
        ([x < y], [0], False),
        ([], [], False),
        ([x * y < zero, zero <= y * x], [1, 1], True),
        ([x * y < zero, zero <= x], [1, 1], False),
        ([zero < k, k < one], [1, 1], True),
        ([zero < k, k <= one], [1, 1], False),
        ([zero < k, k < number(2)], [1, 1], False),
        ([zero < x, x < one], [1, 1], False),
        ([zero < k * x, k * x < one], [1, 1], False),
        ([zero < k + x, k + x < one], [1, 1], False),
        ([one <= zero], [1], True),
        ([zero < zero], [1], True),
        ([zero <= zero], [1], False),
        ([zero < one], [1], False),
    ],
)
def test_a_sum_must_be_false(literals, multipliers, is_false):
    found, numbers = refutation(*literals)
    if is_false:
        found.sum(numbers, multipliers)
        assert found.clauses[2] == [-each for each in numbers] and not found.is_done
    else:
        with pytest.raises(Rejected):
            found.sum(numbers, multipliers)


def test_only_inequalities_add_up_and_each_has_a_multiplier():
    found, numbers = refutation(x < y, y <= x, Literal(read_term("X = Y"), True))
    with pytest.raises(Rejected, match="no inequality"):
        found.sum(numbers, [1, 1, 1])
    with pytest.raises(ValueError, match="zip"):
        found.sum(numbers[:2], [1, 1, 1])


@pytest.mark.parametrize(
    ("left", "right", "product"),
    [
        (zero <= x, y <= one, x * y <= x),
        (zero < x, y <= one, x * y <= x),
        (zero <= x, y < one, x * y <= x),
        (zero < x, y < one, x * y < x),
        (zero < k, zero < x, x <= k * x),
    ],
)
def test_a_product_is_strict_only_if_both_factors_are(left, right, product):
    found, (a, b, c) = refutation(left, right, product)
    found.times(a, b)
    assert found.clauses[2] == [-a, -b, c]


@pytest.mark.parametrize("start", [x, x + y + k + one, x + number(2**9_000)])
@pytest.mark.parametrize("is_left", [True, False])
def test_multiplying_again_and_again_is_refused(start, is_left):
    found, (first,) = refutation(zero <= start)
    with pytest.raises(Rejected, match="too large"):
        last = first
        for _ in range(30):
            found.times(*((last, first) if is_left else (first, last)))
            last = found.clauses[len(found.clauses)][-1]


@pytest.mark.parametrize(
    ("clause", "reasons", "follows"),
    [
        ("b", [2, 3], True),
        ("b", [2], False),
        ("b", [], False),
        ("a", [2, 3], False),
        ("", [2, 3], False),
        ("", [2, 3, 4], False),
        ("c", [4], False),
        ("bc", [3, 2], True),
    ],
)
def test_a_clause_must_follow(clause, reasons, follows):
    a, b, c = zero <= x, zero <= y, zero <= k
    found, numbers = refutation(a, b, c)
    for each in ([a, b], [~a, b, one <= zero], [~b, c]):
        found.state(each)
    wanted = [numbers["abc".index(letter)] for letter in clause]
    if follows:
        found.follows(wanted, reasons)
        assert found.facts == {TRUE, *(wanted if clause == "b" else ())} and not found.is_done
    else:
        with pytest.raises(Rejected):
            found.follows(wanted, reasons)


def test_a_reason_with_two_literals_left_forces_neither():
    a, b, c = zero <= x, zero <= y, zero <= k
    found, _ = refutation(a, b, c)
    for each in ([a, b], [~a, ~b]):
        found.state(each)
    with pytest.raises(Rejected, match="forces nothing"):
        found.follows([], [2, 3])


# With the root `X <= Y`, these are the terms 0, 1 and 2, and then:
ROWS = [["WHOLE", "i"], ["WHOLE", "j"], ["CONST", 1, 1], ["CONST", 1, 2], ["ELEMENT", "B", 3]]
X, Y, LE, I, J, UNIT, HALVED, B = range(8)  # noqa: E741


@pytest.mark.parametrize(
    ("row", "text"),
    [
        (["MIN", X, Y, UNIT], "min(X, Y, 1)"),
        (["MAX", X, Y, UNIT], "max(X, Y, 1)"),
        (["POWER", 0, X], "X^0"),
        (["POW", 10_000, X], "X**10000"),
        (["ELEMENT", "B", UNIT], "B[1]"),
        (["IF", LE, X, HALVED], "if X <= Y then X else 1/2"),
        (["FOLD", "AND", LE, LE, [I, UNIT, J]], "forall i in 1..j if X <= Y: X <= Y"),
        (["ADD", X], None),
        (["ADD", X, Y, X], None),
        (["ADD", X, LE], None),
        (["MIN", X, LE], None),
        (["MIN"], None),
        (["NOT", X], None),
        (["IF", X, X, Y], None),
        (["IF", LE, LE, Y], None),
        (["SQRT", LE], None),
        (["BOUND"], None),
        (["POWER", -1, X], None),
        (["POW", 10_001, X], None),
        (["POWER", 2, LE], None),
        (["CONST", 1, 0], None),
        (["CONST", "1", 2], None),
        (["NEG", 99], None),
        (["NEG", -1], None),
        (["NEG", True], None),
        (["ELEMENT", "B"], None),
        (["ELEMENT", "B", HALVED], None),
        (["ELEMENT", "B", I, X], None),
        (["WITNESS", 0, X], None),
        (["FOLD", "ADD", B, LE], None),
        (["FOLD", "SUB", B, LE, [I, UNIT, J]], None),
        (["FOLD", "ADD", LE, LE, [I, UNIT, J]], None),
        (["FOLD", "OR", B, LE, [I, UNIT, J]], None),
        (["FOLD", "ADD", B, X, [I, UNIT, J]], None),
        (["FOLD", "ADD", B, LE, [X, UNIT, J]], None),
        (["FOLD", "ADD", B, LE, [UNIT, UNIT, J]], None),
        (["FOLD", "ADD", B, LE, [I, HALVED, J]], None),
        (["FOLD", "ADD", B, LE, [I, UNIT, X]], None),
        (["FOLD", "MAX", B, LE, [I, UNIT, I]], None),
        (["FOLD", "MAX", B, LE, [I, UNIT, J], [J, UNIT, UNIT]], None),
        (["FOLD", "MAX", B, LE, [I, UNIT, UNIT], [I, UNIT, UNIT]], None),
        (["FOLD", "MAX", B, LE, [I, UNIT, UNIT], [J, I, UNIT]], "a fold"),
        ("MIN", None),
    ],
    ids=str,
)
def test_a_term_must_be_well_formed(row, text):
    if text:
        (term,) = Terms([read_term("X <= Y")], [*ROWS, row])([8])
        assert term.op is Op.FOLD or show(term) == text
    else:
        with pytest.raises(Rejected, match="the terms: "):
            theorems([read_term("X <= Y")], BL, [*ROWS, row], [])


def test_too_many_terms_are_refused():
    with patch.object(limits, "CERTIFICATE_TERMS", len(ROWS)):
        assert theorems([read_term("X <= Y")], BL, ROWS, []) == set()
        with pytest.raises(Rejected, match="too many terms"):
            theorems([read_term("X <= Y")], BL, [*ROWS, ["VAR", "Z"]], [])


MORE_ROWS = [
    ["FOLD", "MAX", B, LE, [I, UNIT, J]],
    ["FOLD", "ADD", B, LE, [I, UNIT, J]],
    ["LE", UNIT, I],
    ["LE", I, I],
    ["WITNESS", 0, 8],
    ["MUL", I, HALVED],
    ["TNORM", X, Y],
    ["POWER", 1, X],
    ["POWER", 2, 14],
]
MOST, TOTAL, FROM_ONE, REFLEXIVE, WITNESS, FRACTION, BOTH, ONCE, TWICE = range(8, 17)
EVIDENT = ["refutation", REFLEXIVE, [["follows", [], [1]]]]


def check(*proofs):
    return theorems([read_term("X <= Y")], BL, ROWS + MORE_ROWS, list(proofs))


def taking(step):
    """A proof that is right if the step is."""
    return ["refutation", REFLEXIVE, [step, ["follows", [], [1]]]]


@pytest.mark.parametrize(
    ("step", "is_allowed"),
    [
        (["bounds", [MOST, WITNESS], [0]], True),
        (["bounds", [MOST, FRACTION], [0]], False),
        (["bounds", [MOST, I, J], [0]], False),
        (["bounds", [MOST, I], [1]], False),
        (["bounds", [TOTAL, I], [0]], False),
        (["reached", [MOST, X], [0]], False),
        (["reached", [TOTAL, I], [0]], False),
        (["unfolded", [TOTAL], [0]], True),
        (["unfolded", [MOST], [0]], False),
        (["unfolded", [X], [0]], False),
        (["replaced", [B, I, J, WITNESS], [0]], True),
        (["replaced", [B, I, HALVED, J], [0]], False),
        (["replaced", [LE, X, I, J], [0]], False),
        (["replaced", [WITNESS, WITNESS, I, J], [0]], False),
        (["regrouped", [BOTH, BOTH], [0]], True),
        (["regrouped", [BOTH, TWICE], [0]], False),
        (["regrouped", [ONCE, X], [0]], False),
        (["regrouped", [X, ONCE], [0]], False),
        (["order", [X, LE], [0]], False),
        (["position", [LE], [0]], False),
        (["meaning", [X], [-1]], False),
        (["meaning", [X], [True]], False),
        (["witness", [MOST], [0]], False),
        (["theorem", REFLEXIVE, [I], [WITNESS]], True),
        (["theorem", REFLEXIVE, [I], [HALVED]], False),
        (["theorem", REFLEXIVE, [UNIT], [I]], False),
        (["theorem", REFLEXIVE, [I], []], False),
        (["theorem", LE, [], []], False),
        (["atom", [[2, X, 0, Y, 2], [-1]]], True),
        (["atom", [[0.5, X, 0]]], False),
        (["atom", [[1, X, 4]]], False),
        (["sum", [-TRUE], [1]], True),
        (["sum", [-TRUE], [1.0]], False),
        (["times", [TRUE, 7]], False),
        (["follows", [], [9]], False),
        (["trust me"], False),
    ],
    ids=str,
)
def test_a_step_must_fit_its_rule(step, is_allowed):
    if is_allowed:
        assert len(check(EVIDENT, taking(step))) == 1
    else:
        with pytest.raises(Rejected, match=r"^proof 2, step 1: "):
            check(EVIDENT, taking(step))


@pytest.mark.parametrize(
    ("proof", "fault"),
    [
        (["refutation", LE, []], "no contradiction"),
        (["refutation", LE, [["meaning", [X], [0]]]], "no contradiction"),
        (["refutation", LE, [["follows", [], [1]]]], "no contradiction"),
        (["refutation", LE, [["theorem", LE, [], []], ["follows", [], [1]]]], "not a theorem"),
        (["refutation", X, [["follows", [], [1]]]], "must be a condition"),
        (["induction", X, I, UNIT], "must be a condition"),
        (["induction", REFLEXIVE, I, UNIT], "not a theorem"),
        (["induction", REFLEXIVE, I, I], "must not depend"),
        (["induction", REFLEXIVE, I, HALVED], "whole number"),
        (["by assumption", LE], "no kind of proof"),
    ],
    ids=str,
)
def test_a_proof_must_be_whole(proof, fault):
    with pytest.raises(Rejected, match=fault):
        check(EVIDENT, proof)


def test_an_induction_needs_both_its_base_and_its_step():
    item, logic, proof = proof_in("every_size[Lukasiewicz]")
    terms = Terms(obligations(item, folded=True), proof["terms"])
    induction = next(each for each in proof["proofs"] if each[0] == "induction")
    for part in folds.induction(*terms(induction[1:]))[:2]:
        rest = [each for each in proof["proofs"] if terms(each[1:2]) != [part]]
        with pytest.raises(Rejected, match="its base or its step"):
            theorems(obligations(item, folded=True), logic, proof["terms"], rest)


def test_only_indices_and_floors_are_whole():
    meanings = Meanings(BL)
    for term in (var("X"), SIZE):
        for aspect in Aspect:
            is_whole = aspect is Aspect.FLOOR or (term, aspect) == (SIZE, Aspect.VALUE)
            assert (meanings.number(term, aspect) in meanings.wholes) is is_whole
    assert not folds.is_index(Term(Op.DIV, (SIZE, const(2))))
    assert folds.is_index(Term(Op.MUL, (Term(Op.SUB, (SIZE, ONE)), SIZE)))


@pytest.mark.parametrize(
    ("one", "other"),
    [("X & X", "X^3"), ("(X & Y)^2", "X^2 & Y"), ("X^2 & X^2", "X & X"), ("X & Y", "X & X")],
)
def test_only_the_same_factors_are_regrouped(one, other):
    with pytest.raises(Rejected, match="same factors"):
        list(law(Meanings(BL), "regrouped", [read_term(one), read_term(other)]))


def test_a_huge_power_is_not_written_out():
    for text in ("(X + Y + Z)**10000", "((1/3)**10000)**10000", "X**10000"):
        assert Meanings(BL).value(read_term(text)).is_within(64, 12, 30_000)


def test_the_kernel_keeps_to_a_deadline():
    with budget.timeout(0), pytest.raises(budget.Exhausted):
        check(EVIDENT)


def numbers_in(data, path=()):
    for at, each in enumerate(data):
        if isinstance(each, list):
            yield from numbers_in(each, (*path, at))
        elif isinstance(each, int):
            yield (*path, at)


@pytest.mark.parametrize("label", ["divisibility[Lukasiewicz]", "ratio[Product]", "powers[BL]"])
def test_a_changed_multiplier_or_a_missing_step_is_rejected(label):
    item, logic, proof = proof_in(label)
    wanted, steps = obligations(item, folded=False), proof["proofs"][-1][2]
    for at in Random(0).sample(range(len(steps)), min(len(steps), 12)):
        changes = [[]]
        if steps[at][0] == "sum" and len(steps[at][2]) > 1:
            kind, literals, (first, *rest) = steps[at]
            changes += [[[kind, literals, [first + 1, *rest]]], [[kind, literals[1:], rest]]]
        for change in changes:
            changed = [*proof["proofs"][-1][:2], steps[:at] + change + steps[at + 1 :]]
            with pytest.raises(Rejected):
                theorems(wanted, logic, proof["terms"], [changed])


@pytest.mark.parametrize(
    ("label", "false_claim"),
    [
        ("divisibility[Lukasiewicz]", "X & (X -> Y) = X \\/ Y"),
        ("divisibility[Godel]", "X & (X <-> Y) < X /\\ Y"),
        ("least_solution[Product]", "S & (S -> E) = S & E"),
    ],
)
def test_no_change_to_a_certificate_makes_it_prove_a_false_claim(label, false_claim):
    _, logic, proof = proof_in(label)
    chance, places, false = Random(0), list(numbers_in(proof["proofs"])), claim(false_claim)
    for changes in range(30):
        proofs = deepcopy(proof["proofs"])
        for *path, last in chance.sample(places, changes % 3):
            holder = proofs
            for at in path:
                holder = holder[at]
            holder[last] = chance.choice([-holder[last], holder[last] + 1, holder[last] - 1, 0])
        with pytest.raises(Rejected):
            confirm_theorems(false, logic, **proof | {"proofs": proofs})


@pytest.mark.parametrize("other", [GODEL, PRODUCT, BL])
def test_a_certificate_is_for_one_logic(other):
    item, _, proof = proof_in("some_sizes[Lukasiewicz]")
    with pytest.raises(Rejected):
        confirm_theorems(item, other, **proof)


def test_a_defined_tnorm_must_be_spelled_out():
    with pytest.raises(Rejected, match="are not spelled out"):
        theorems([], *read_logics("NilpotentMinimum"), [], [])


def test_mtl_has_no_positions():
    with pytest.raises(Rejected, match="no position"):
        list(law(Meanings(MTL), "position", [read_term("X & Y")]))


@pytest.mark.parametrize("text", ["sqrt(X) <= 1", "forall Y: M(Y) <= 1", "M(X) <= 1"])
def test_a_part_with_no_plan_has_no_root_and_no_function(text):
    for each in (claim(text), claim("X", text)):
        with pytest.raises(Rejected, match=r"cannot have (`sqrt`|a func)"):
            obligations(each, folded=False)


def test_what_must_be_proved():
    def shown(item, folded=False):
        return [show(each) for each in obligations(item, folded=folded)]

    assert shown(claim("Y / X", "1 / Y > 1", "X > 0")) == [
        "Y != 0",
        "1 / Y > 1 and X > 0 implies X != 0",
        "1 / Y > 1 and X > 0 implies Y / X",
    ]
    assert shown(claim("B[n] > 0", sizes="n in 1..2")) == ["B[1] > 0", "B[2] > 0"]
    assert shown(claim("n > 0", sizes="n in 2.."), folded=True) == ["2 <= n implies n > 0"]
    bounded = replace(claim("n > 0", sizes="n in 2.."), sizes=claim("X", sizes="n in 2..5").sizes)
    assert shown(bounded, folded=True) == ["2 <= n and n <= 5 implies n > 0"]
    goals = (Goal(read_term("X > 0")), Goal(read_term("Y > 0")))
    needs, facts = (read_term("1 / X > 1"),), (read_term("X < 1"),)
    using = claim("X").statements[0]._replace(goals=goals, needs=needs, facts=facts)
    assert shown(replace(claim("X"), statements=(using,))) == [
        "X != 0",
        "1 / X > 1",
        "X < 1 implies X > 0",
        "X < 1 implies Y > 0",
    ]
    with pytest.raises(Rejected, match="not all sizes"):
        shown(claim("n < 100", sizes="n in 1.."))
    with pytest.raises(Rejected, match="no statement for an unknown size"):
        shown(claim("X"), folded=True)


def test_each_obligation_must_be_proved():
    item, logic, proof = proof_in("some_sizes[Lukasiewicz]")
    for at in range(len(proof["proofs"])):
        with pytest.raises(Rejected, match="not proved"):
            rest = proof["proofs"][:at] + proof["proofs"][at + 1 :]
            confirm_theorems(item, logic, **proof | {"proofs": rest})


def test_a_point_must_meet_the_assumptions():
    item, logic, _ = proof_in("ratio[Product]")
    confirm_not_vacuous(item, logic, Example(logic, {"X": HALF, "Y": HALF}, ()))
    for example in (None, Example(logic, {"X": Fraction(0), "Y": Fraction(0)}, ())):
        with pytest.raises(Rejected, match="the assumptions"):
            confirm_not_vacuous(item, logic, example)


def test_a_point_where_the_assumptions_are_undefined_does_not_meet_them():
    with pytest.raises(Rejected, match="does not meet"):
        example = Example(GODEL, {"X": Fraction(0)}, ())
        confirm_not_vacuous(claim("X >= 0", "1 / X > 0"), BL, example)


CROOKED = TNorm(LUKASIEWICZ.components, ((HALF, Fraction(1)),))


@pytest.mark.parametrize(
    ("item", "logic", "example", "fault"),
    [
        (claim("X -> X & X"), BL, (PRODUCT, {"X": HALF}, ()), None),
        (claim("X -> X & X"), PRODUCT, (PRODUCT, {"X": HALF}, ()), None),
        (claim("X = Y"), BL, (GODEL, {"X": Fraction(0), "Y": Fraction(1)}, ()), None),
        (claim("X -> X & X"), GODEL, (PRODUCT, {"X": HALF}, ()), "to be a t-norm of"),
        (claim("X -> X & X"), BL, (BL, {"X": HALF}, ()), "to be a t-norm of"),
        (claim("X -> X & X"), BL, (CROOKED, {"X": HALF}, ()), "to be a t-norm of"),
        (claim("X -> X & X"), BL, (GODEL, {"X": HALF}, ()), "no counterexample"),
        (claim("X -> X & X", "X < 1/2"), BL, (PRODUCT, {"X": HALF}, ()), "no counterexample"),
        (claim("1 / X > 0"), BL, (GODEL, {"X": Fraction(0)}, ()), "no counterexample"),
        (claim("X <= 1"), BL, (GODEL, {"X": Fraction(3, 2)}, ()), "outside"),
        (claim("X >= 0"), BL, (GODEL, {"X": -HALF}, ()), "outside"),
        (claim("X = Y"), BL, (GODEL, {"X": HALF}, ()), "no value"),
        (claim("X -> X & X"), MTL, (PRODUCT, {"X": HALF}, ()), None),
        (claim("forall Y: X <= Y"), BL, (GODEL, {"X": HALF}, ()), "no proof of its value"),
        (claim("M(X) = 1"), BL, (GODEL, {"X": HALF}, ()), "no counterexample"),
        (claim("X = 1"), BL, (GODEL, {"X": HALF}, (1,)), "no statement"),
        (claim("n < 20", sizes="n in 2.."), BL, (GODEL, {}, (20,)), None),
        (claim("n < 20", sizes="n in 2.."), BL, (GODEL, {}, (19,)), "no counterexample"),
        (claim("n < 20", sizes="n in 2.."), BL, (GODEL, {}, ()), "no statement"),
        (claim("n >= 2", sizes="n in 2.."), BL, (GODEL, {}, (1,)), "no statement"),
        (
            claim("sum(1 for i in 1..n) < 3", sizes="n in 1..2"),
            BL,
            (GODEL, {}, (3,)),
            "no statement",
        ),
    ],
)
def test_a_counterexample_must_be_one(item, logic, example, fault):
    if fault:
        with pytest.raises(Rejected, match=fault):
            confirm_counterexample(item, logic, Example(*example))
    else:
        assert isinstance(confirm_counterexample(item, logic, Example(*example)), Goal)


def test_one_long_step_keeps_to_a_deadline():
    refutation = Refutation(Atoms(set()), zero <= x)
    with budget.timeout(0), pytest.raises(budget.Exhausted):
        refutation.follows([], [1] * 1000)
