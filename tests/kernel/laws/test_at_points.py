"""Each law on its own: whatever a search asks of it must be true at random points."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product
from random import Random

import pytest

import bl_verify
from bl_verify.kernel.laws import continuity, folds, monoid, quotients, transcendentals
from bl_verify.kernel.obligations import folded
from bl_verify.kernel.plans import taken
from bl_verify.kernel.sequents import LAWS, Sequent
from bl_verify.language.arguments import Reader, read_term
from bl_verify.language.printer import show
from bl_verify.logic.folds import written_out
from bl_verify.logic.logics import BASE_LOGICS, GODEL, LUKASIEWICZ, PRODUCT
from bl_verify.logic.terms import ALWAYS, const, substitute, subterms, var, variables
from bl_verify.logic.variables import WHOLES
from bl_verify.prover.every_n.instances import Instances, Reach
from tests.kernel.certificates.reference import Reference
from tests.kernel.laws.steps import term as read_step
from tests.kernel.laws.test_products import NAMES

ALL = "for i in 1..n"
CLAIMS = [
    f"sum(B[i] - C[i] {ALL}) <= max(B[i] - C[i] {ALL}) * n - min(C[i + 1] {ALL})",
    f"sum(W[i] {ALL}) = 1 implies sum(W[i] * B[i] {ALL}) + sum(C[i] {ALL}) / n <= X",
    f"sum(W[i] {ALL}) = sum(C[i] {ALL}) implies sum(W[i] * B[i] - C[i] * B[i] {ALL}) <= 1/2",
    f"sum(abs(B[i] - B[j]) {ALL} for j in 1..n if i < j) <= n * sum(B[i] {ALL}) ** 2",
    f"conj(B[i] {ALL}) <= conj(C[n - i + 1] {ALL}) & conj(B[i] for i in 2..n + 1)",
    f"conj(B[i] {ALL}) >= conj(C[i] {ALL}) or prod(B[i] {ALL}) > B[1]",
    f"sum(B[i] {ALL} if i != 2) < sum(B[i] for i in 1..2) + sum(C[i] {ALL})",
    f"sum(U[i, j] {ALL} for j in 1..n) = sum(U[i, j] for j in 1..n {ALL}) + X",
    "(exists i in 1..n: B[i] > X) iff (forall i in 0..n: C[i] < sum(B[j] for j in 1..i))",
]
OF_QUANTIFIERS = {"bounds_its_body", "is_tight", "has_a_root", "has_a_neighbour"}
# These have tests of their own, in test_transcendental_laws.py.
OF_LOGARITHMS = {name for name in LAWS if hasattr(transcendentals, name)}
OF_LEAVES = {
    *OF_LOGARITHMS,
    "logarithm_of_a_product",
    "adjoint",
    "reaches",
    "powers",
    "monotone",
    "cleared",
    *NAMES,
}


class Watching(Sequent):
    """It notes which variables a law asks to be new."""

    def require_new(self, op, found, *others):
        NEW.extend(found)


NEW = []


@cache
def stated():
    """Each law's steps, with their sequents, as the searches choose them."""
    found = {}
    for text, logic in product(CLAIMS, BASE_LOGICS):
        if logic != GODEL and "conj" not in text:
            continue
        claim = Reader().claim(text, (), (logic,), "n in 1..")
        sequent = folded(claim.general, claim.sizes, logic)[-1]
        steps = [step for reach in Reach for step in Instances(sequent, reach).laws.values()]
        for step in (step for step in steps if step.rule in LAWS):
            found.setdefault(step.rule, {})[step, logic] = Watching(logic, sequent.forms)
    return found


def test_every_law_is_tried():
    assert {*stated(), *OF_QUANTIFIERS, *OF_LEAVES} == LAWS


def random_values(random, condition):
    def family(grid=random.choice((1, 2, 8))):  # noqa: B008
        return cache(lambda *_: Fraction(random.randint(0, grid), grid))

    names = (term.value.name for term in subterms(condition) if term.range is WHOLES)
    values = {name: random.randint(0, 4) for name in names} | {"n": random.randint(1, 3)}
    return values | {name: family() for name in "BCUW"} | {"X": family()()}


def is_met(condition, new, tnorm, values):
    """For some values of the new indices."""
    indices = [x.value.name for x in new]
    return any(
        Reference(tnorm, values | dict(zip(indices, at, strict=True)))(condition)
        for at in product((1, 2, 3, 0, 4, 5), repeat=len(indices))
    )


@pytest.mark.parametrize("name", sorted(LAWS - OF_QUANTIFIERS - OF_LEAVES))
def test_a_law_of_folds_is_true(name):
    random, steps = Random(name), list(stated()[name].items())
    for (step, tnorm), sequent in random.choices(steps, k=40):
        NEW.clear()
        (condition,) = taken(sequent, step)[0].premises
        values = random_values(random, condition)
        assert is_met(condition, list(NEW), tnorm, values), (show(condition), values["n"])


@pytest.mark.parametrize("size", range(3))
def test_the_logarithm_of_a_product_is_a_sum(size):
    product = read_step("prod{B[i] - X}")
    condition = folds.logarithm_of_a_product(Sequent.denying(ALWAYS, GODEL), product).condition
    text = show(written_out(substitute(condition, {read_step("n"): const(size)})))
    assert bl_verify.prove(text, logic="Godel", timeout=120)[0].verdict == "proved"


V = var("$v")


def term(text):
    return substitute(read_term(text), {var("V"): V})


@pytest.mark.parametrize("logic", [GODEL, LUKASIEWICZ], ids=str)
@pytest.mark.parametrize(
    ("law", "args"),
    [
        (folds.bounds_its_body, ("inf(Z -> X for Z if Z < Y)", "X & Y")),
        (folds.bounds_its_body, ("exists Z: Z & X > Y", "Y")),
        (folds.is_tight, ("sup(Z -> X for Z if Z > Y)", "X", "V")),
        (folds.is_tight, ("forall Z: Z & X < Y", "X", "V")),
        (continuity.has_a_root, ("V", "V & V", "X")),
        (continuity.has_a_root, ("V", "abs(V - X)", "~V /\\ Y")),
        (continuity.has_a_neighbour, ("V", "X", "0", "V < X and V & Y > 1/2")),
        (continuity.has_a_neighbour, ("V", "X", "1", "V < 1/2")),
    ],
)
def test_a_law_of_quantifiers_is_true(law, args, logic):
    """In one t-norm, z3 decides that with the quantifiers as they stand."""
    condition = law(Sequent.denying(ALWAYS, logic), *map(term, args)).condition
    assert condition is not ALWAYS
    text = show(substitute(condition, {V: var("V")}))
    (result,) = bl_verify.prove(f"exists V: {text}", logic=str(logic), timeout=120)
    assert result.verdict == "proved"


@pytest.mark.parametrize("sides", [("V -> X", "Y"), ("X / (V - Y)", "Y"), ("M(V)", "V")])
def test_sides_that_may_jump_have_no_root(sides):
    fact = continuity.has_a_root(Sequent.denying(ALWAYS, PRODUCT), V, *map(term, sides))
    assert fact.condition is ALWAYS


@pytest.mark.parametrize(
    ("law", "args"),
    [
        (monoid.adjoint, ("X -> Y", "Z & X")),
        (monoid.reaches, ("e_inf(X, Y)", "Z")),
        (monoid.powers, ("X^3", "Y^3")),
        (monoid.monotone, ("X & Y^2", "Z & Y & W", "W", "X & Y", "Z")),
        (monoid.monotone, ("X + Y", "Z", "1", "X + Y", "Z")),
        (
            quotients.cleared,
            ("X / Y - Z", "(if X < Z then Y / (X - Z) else 1)", "X < Z", "X - Z < 0"),
        ),
        (quotients.cleared, ("(X / Y) / (Z / Y)", "-W * X / (1 + Y)")),
    ],
)
def test_a_law_of_leaves_is_true(law, args):
    random, condition = Random(0), law(*map(read_term, args))
    (nilpotent,) = bl_verify.claims.logics.tnorms_of("NilpotentMinimum")
    premises = Counter()
    for _ in range(300):
        values = {name: Fraction(random.randint(0, 4), 4) for name in variables(condition)}
        at = Reference(random.choice([*BASE_LOGICS, nilpotent]), values)
        assert at(condition), values
        premises[at(condition.args[0])] += 1
    assert premises[True]
