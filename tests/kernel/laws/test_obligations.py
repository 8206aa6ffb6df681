"""What the kernel asks to be shown: that a term is defined, a claim's parts, a t-norm's laws."""

from fractions import Fraction
from itertools import product

import pytest

from bl_verify import InputError
from bl_verify.kernel import obligations
from bl_verify.kernel.definedness import clamped, defined, total
from bl_verify.kernel.pinning import Pins
from bl_verify.language.printer import show
from bl_verify.logic.algebraic import enclosure, square_root
from bl_verify.logic.functions import Function
from bl_verify.logic.items import Claim, Goal, Statement
from bl_verify.logic.logics import BL, GODEL, LUKASIEWICZ, DefinedTNorm
from bl_verify.logic.semantics import Undefined, evaluate
from bl_verify.logic.sizes import SizeRange, Sizes
from bl_verify.logic.terms import ALWAYS, as_condition, substitute, var
from tests.kernel.laws.steps import term

HALF = Fraction(1, 2)
GRID = [Fraction(0), HALF, Fraction(1)]


def conditions(text):
    return tuple(as_condition(term(each)) for each in text.split(";") if each)


@pytest.mark.parametrize(
    "text",
    [
        "(X + Y) & (X - Y) <= X / Y",
        "sqrt(4 * (X - Y) * abs(X - Y)) <= 1",
        "(if X > 0 then Y / X else 0) <= 1",
        "(if X > 0 then 0 else X / Y) <= 1",
        "(if X / Y > 0 then 0 else 1) <= 1",
        "X > 0 and Y / X <= 1",
        "X > 0 or X / Y <= 1",
        "X > 0 implies X / Y <= 1",
        "X / Y > 0 or X > 0",
        "X / Y > 0 or 1 / X > 0",
        "(if X / Y > 0 then 1 / X else 1) <= 1",
        "X = 0 iff Y / X <= 1",
        "exists i in 1..2: (if i = 1 then 1 else 1 / X) >= 1",
    ],
)
def test_definedness_is_that_of_the_exact_semantics(text):
    root = term(text)
    for point in product(GRID, repeat=2):
        value, is_defined, twin, forced = (
            evaluate(x, LUKASIEWICZ, dict(zip("XY", point, strict=True)))
            for x in (root, defined(root), total(root), clamped(root))
        )
        assert is_defined is not isinstance(value, Undefined)
        assert (twin, forced) == (value, value) if is_defined else isinstance(twin, bool)


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        ("sum{B[i] + X}", "True"),
        ("B[n - 2]", "0 <= n - 2"),
        ("B[-2 * k + n]", "0 <= -2 * $k + n"),
        ("B[-1 * k + n]", "0 <= -1 * $k + n"),
        ("max{B[i]}", "1 <= n"),
        ("min(B[i] for i in 1..n if i != 1)", "exists i in 1..n: i != 1 and True"),
        ("sum(B[i] for i in k - 1..n - 2)", "0 <= $k - 1 and 0 <= n - 2"),
        ("sum(X for i in 1..n for j in 1..i - 2 if i > 1)", "forall i in 1..n: 0 <= i - 2"),
        ("sum(X for i in 1..n if 1 / (i - 2) > 0)", "forall i in 1..n: i - 2 != 0"),
        ("sum(1 / B[i] for i in 1..n if i > 1)", "forall i in 1..n: i > 1 implies B[i] != 0"),
        ("sum{sum⟨1 / (i - j)⟩}", "forall i in 1..n: forall j in 1..n: i - j != 0"),
        ("conj{B[i] + X}", "forall i in 1..n: 0 <= B[i] + X and B[i] + X <= 1"),
        ("(X + Y)^n", "0 <= X + Y and X + Y <= 1"),
        ("forall Z: Z & X <= 1", "True"),
        ("exists Z: X / Z <= 1", "forall Z: Z != 0"),
        ("inf(Z + X for Z if Z < Y)", "forall Z: Z < Y implies 0 <= Z + X and Z + X <= 1"),
        ("sup(Z for Z if X / Z < 1)", "forall Z: Z != 0"),
        (
            "forall i in 1..n: forall j in 1..n: forall Z: forall l in 1..n: Z / (j - l) > 0",
            "forall i in 1..n: forall j in 1..n: forall Z: forall l in 1..n: j - l != 0",
        ),
        (
            "sum{sum⟨sum(1 / (j - l) for l in 1..n)⟩}",
            "forall i in 1..n: forall j in 1..n: forall l in 1..n: j - l != 0",
        ),
        ("M(X + Y)", "0 <= X + Y and X + Y <= 1"),
    ],
)
def test_where_a_binder_is_defined(text, condition):
    assert show(defined(term(text))) == condition


def statement(assumed, shown, facts="", needs=""):
    goals = tuple(map(Goal, conditions(shown)))
    return Statement(conditions(assumed), goals, None, conditions(needs), conditions(facts))


def test_each_goal_must_be_defined_and_true():
    found = obligations.failures([statement("X > 0", "Y / X > 0; X / Y > 0", facts="Y > 0")])
    assert [show(each.condition) for each in found] == [
        "not ((X > 0 implies X != 0) and (X > 0 implies Y != 0))",
        "X > 0 and Y > 0 and not (Y / X > 0)",
        "X > 0 and Y > 0 and not (X / Y > 0)",
    ]
    assert [each.goal is None for each in found] == [True, False, False]


@pytest.mark.parametrize(
    ("stated", "sizes", "sequents"),
    [
        (
            statement("X > 0 and 1 / X > Y", "Y > 0 implies 1 / Y > X", facts="Z > 0"),
            Sizes([SizeRange("n", 2, 5)]),
            [
                "n >= 2; n <= 5; X > 0 |- X != 0",
                "n >= 2; n <= 5; X > 0; X != 0; 1 / X > Y; Z > 0; Y > 0 |- Y != 0",
                "n >= 2; n <= 5; X > 0; X != 0; 1 / X > Y; Z > 0; Y > 0; Y != 0 |- 1 / Y > X",
            ],
        ),
        (
            statement("", "X > 0 implies Y > 0; Z > 0"),
            None,
            [" |- (X > 0 implies Y > 0) and Z > 0"],
        ),
        (
            statement("", "sum(B[j] for i in 1..n for j in 1..n if i >= j) > 0"),
            Sizes([SizeRange("n", 0, None)]),
            ["n >= 0 |- sum(sum(if i' <= i then B[i'] else 0 for i' in 1..n) for i in 1..n) > 0"],
        ),
        (
            statement("", "conj(B[i] for i in 1..n if 1 < i) > prod(X for i in 1..n if i != 1)"),
            None,
            [
                " |- conj(if 1 < i then B[i] else 1 for i in 1..n) > "
                "prod(if i != 1 then X else 1 for i in 1..n)"
            ],
        ),
    ],
)
def test_each_part_is_known_only_after_it_is_shown(stated, sizes, sequents):
    found = obligations.folded(stated, sizes, BL)
    assert [f"{'; '.join(map(show, x.premises))} |- {show(x.goal)}" for x in found] == sequents
    first = sizes[0].first if sizes else 0
    assert not any(x.forms.is_at_least(term("n"), first + bool(sizes)) for x in found)


def test_a_use_may_rest_only_on_those_before_it():
    stated = statement("", "X > 0", facts="X > 1; X > 2; X > 3", needs="Y > 1; Y > 2; True")
    claim = Claim("c", None, (BL,), (stated._replace(needs=(ALWAYS,) * 3),), general=stated)
    assert obligations.needed_by(claim, 2) is None
    for use in (0, 1):
        needed = obligations.needed_by(claim, use)
        assert needed.general.goals == (Goal(stated.needs[use]),)
        assert needed.general.facts == needed.statements[0].facts == stated.facts[:use]
    assert obligations.needed_by(Claim("c", None, (BL,), (stated,)), 0).general is None
    alone = obligations.without_uses(claim).general
    assert (alone.goals, alone.facts) == (stated.goals, ())


def test_a_condition_is_stated_under_what_is_given():
    given, shown = conditions("X > 0; Y > 0")
    assert obligations.stating(shown, given=given) == Statement((given,), (Goal(shown),))
    assert obligations.stating(shown).assumptions == ()


def test_the_laws_of_a_tnorm():
    tnorm = DefinedTNorm("T", term("x * y"), term("y / x"))
    assert [show(each.condition) for each in obligations.requisites(tnorm)] == [
        "0 <= x * y and x * y <= 1",
        "x * 1 = x",
        "x * y = y * x",
        "y <= z implies x * y <= x * z",
        "x * y * z = x * (y * z)",
        "0 <= y / x and y / x <= 1",
        "x * z <= y iff z <= y / x",
    ]
    assert show(obligations.is_continuous(tnorm)) == "y <= x implies y <= x * (y / x)"
    assert show(obligations.is_e_inf(tnorm, term("e"))) == (
        "0 <= e and e <= 1 and (x * z >= x * y implies e <= z) and (e < z implies x * z >= x * y)"
    )


@pytest.mark.parametrize(
    "function",
    [
        Function("M", {(HALF / 2,): HALF, (HALF,): Fraction(1), (HALF * 3 / 2,): HALF / 4}, rest)
        for rest in ("linear", HALF / 3)
    ],
)
def test_a_function_is_put_in_as_a_formula(function):
    formula = Pins().at(term("M(X) + Y"), {"M()": function, "Y": HALF})
    for x in (Fraction(k, 8) for k in range(9)):
        assert evaluate(formula, GODEL, {"X": x}) == function.at([x]) + HALF


@pytest.mark.parametrize("rest", [None, "linear"])
def test_a_function_with_no_value_elsewhere_is_refused(rest):
    with pytest.raises(InputError, match="has no value"):
        Pins().at(term("G(X, Y)"), {"G()": Function("G", {(HALF,): HALF}, rest)})


@pytest.mark.parametrize("shift", [0, 1, -1])
def test_an_irrational_number_is_pinned_down(shift):
    """Its variable lies in [0,1] whatever it is, or else nothing would meet the condition."""
    pins, root = Pins(lambda: var("V")), square_root(HALF) + shift
    value = pins.exact(root)
    low, high = (evaluate(value, GODEL, {"V": Fraction(end)}) for end in (0, 1))
    assert low < root < high
    _, *ends = enclosure(root)
    others = 2 * shift - root, sum(ends) / 2, *ends
    at = substitute(pins.condition, {value: var("R")})
    assert [evaluate(at, GODEL, {"R": x}) for x in (root, *others)] == [True] + [False] * 4


def test_a_root_is_told_from_a_greater_one():
    pins = Pins(lambda: var("V"))
    pins.exact(HALF - (gap := square_root(Fraction(1, 8))))
    assert evaluate(pins.condition, GODEL, {"V": HALF + gap}) is False
