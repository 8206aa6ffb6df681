"""The name of a `fairness` item is its bias, and is as well defined, in every job."""

from fractions import Fraction

import pytest

import bl_verify
from bl_verify import InputError
from bl_verify.language.modules import Loader

OWN = """
import "axioms/catalogue.bl"
import "axioms/fairness.bl"
var S, E, A, M, M', hidden
def shadowed = 1/4
fairness worst: bias S & E
fairness hidden: bias S & E
fairness shadowed: bias S & E
fairness Tolerance: factor Tolerance(1/2, E)
fairness small: assume S <= 1/2 bias S & E
fairness flipped: membership A discrimination ~E bias S & E
fairness doubled: bias 2 * S * E
fairness wide: discrimination 2 * M bias S * M
fairness divided: bias min(S, E / S)
fairness sized for n in 1..2: bias S & E^n
claim theorem: show S & E <= S
"""


@pytest.fixture
def own(tmp_path):
    (tmp_path / "own.bl").write_text(OWN)
    return {"imports": tmp_path / "own.bl", "logic": "Product"}


@pytest.fixture
def checked(own):
    def check(text):
        path = own["imports"].with_name("main.bl")
        path.write_text(f'import "own.bl"\n{text}')
        return bl_verify.check(path)

    return check


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("four_fifths <= S", "proved"),
        ("four_fifths <= S & E", "proved"),
        ("four_fifths = 0", "refuted"),
        ("E <= 1/10 implies four_fifths = 0", "proved"),
        ("four_fifths <= worst", "proved"),
        ("four_fifths <= differential", "proved"),
        ("equalized_odds <= S and four_fifths <= S", "proved"),
        ("small <= 1/2", "proved"),
        ("flipped = S & E and S = A", "proved"),
        ("hidden <= S", "refuted"),
        ("shadowed = 1/4", "proved"),
        ("Tolerance = S & E & Tolerance(1/2, E)", "proved"),
        ("forall worst: worst <= S", "refuted"),
        ("exists Z: S & Z = four_fifths", "proved"),
        ("doubled >= 0", "ill-defined"),
        ("wide >= 0", "ill-defined"),
    ],
)
def test_a_claim_means_the_same_in_a_file_and_out_of_one(own, checked, claim, verdict):
    assert bl_verify.prove(claim, **own)[0].verdict == verdict
    assert checked(f"claim c in Product: show {claim}")[0].verdict == verdict


def test_each_command_takes_the_name(run):
    given = ["--import", "axioms/catalogue.bl", "--logic", "Product"]
    assert run("prove", "four_fifths <= S", "--certify", *given).exit_code == 0
    assert run("standard-form", "--bias", "four_fifths", "--strict", *given).exit_code == 0
    derived = run("derive", "four_fifths", "--assume", "M = 1 and M' = 1/2", *given)
    assert derived.stdout.split(maxsplit=1)[1].strip() in ("S / 2", "S * M'")
    assert run("eval", "four_fifths", "S=1", "M=1", "M'=1/2", *given).stdout.endswith("1/2\n")


def test_e_is_the_discrimination_of_the_item(own):
    assert bl_verify.bound("four_fifths", assume="E <= 0.1", **own)[0].greatest.value == 0
    [half] = bl_verify.bound("four_fifths", assume="E <= 0.5", **own)
    assert half.greatest.value == Fraction(1, 2)
    assert bl_verify.bound("worst_case_bias", in_terms_of="E", **own)[0].greatest.value == "E"
    assert bl_verify.vectorize("E - four_fifths", **own)(S=0, M=1, **{"M'": 0.25}) == 0.75
    assert bl_verify.standard_form(bias="worst", discrimination="~A", **own)


def test_a_variable_or_a_def_hides_an_item_on_arrays_too(own):
    assert bl_verify.vectorize("hidden", **own).variables == ("hidden",)
    assert bl_verify.vectorize("shadowed", **own)() == 0.25
    assert bl_verify.vectorize("Tolerance", **own).variables == ("S", "E")


@pytest.mark.parametrize("name", ["worst", "shadowed"])
def test_a_value_for_a_defined_name_is_not_dropped(own, name):
    with pytest.raises(InputError, match="takes no value"):
        bl_verify.eval(name, {name: 1, "S": 0, "E": 0}, **own)
    assert bl_verify.eval("S", {name: 1, "S": 0}, **own)[0].value == 0


def test_a_file_may_name_its_own_items(checked):
    results = checked("""
        def Half = mine / 2
        fairness mine in Product: bias four_fifths & A expect standard
        claim lemma_1 in Product: show S & E & A <= E
        claim c in Product: using lemma_1 show Half <= E / 2
    """)
    assert [result.verdict for result in results] == ["standard", "proved", "proved"]


def test_an_item_is_against_whom_the_item_that_it_names_is(tmp_path):
    (tmp_path / "a.bl").write_text(
        "var S, E fairness a: against highest bias S & E fairness b: bias a fairness c: bias S & E"
    )
    items = Loader().load(tmp_path / "a.bl").items
    assert [item.against for item in items] == ["highest", "highest", None]


def test_an_appendix_states_the_item_that_a_claim_names(own, checked):
    checked("claim c in Product: show four_fifths <= S")
    text = str(bl_verify.export(own["imports"].with_name("main.bl"), to="latex"))
    assert "RatioAtLeast" in text and "differential" not in text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("claim c: show mine <= S fairness mine: bias S & E", "does not come before"),
        ("fairness mine: bias mine", "does not come before"),
        ("axiom a in BL: worst -> S", "cannot stand here"),
        ("claim c: show exists M: four_fifths > 0", "does not bind"),
        ("claim c: show sup(worst for E) = S", "does not bind"),
        ("claim c: show sized <= S", "several sizes"),
        ("claim c: show four_fifths + equalized_odds <= E", "no one meaning"),
        ("claim c: show four_fifths + equalized_odds <= worst", "no one meaning"),
    ],
)
def test_a_name_with_no_one_meaning_is_refused(checked, text, message):
    with pytest.raises(InputError, match=message):
        checked(text)


def test_two_files_may_not_offer_one_name(own, tmp_path):
    (tmp_path / "other.bl").write_text("var S fairness worst: bias S fairness difference: bias 0")
    both = [own["imports"], tmp_path / "other.bl"]
    with pytest.raises(InputError, match="means one thing in"):
        bl_verify.prove("worst <= 1", imports=both)
    assert bl_verify.prove("difference = 0", imports=both, logic="Godel")


@pytest.mark.parametrize(
    ("text", "message"), [("theorem", "names a statement"), ("F_gen <= 1", "needs arguments")]
)
def test_other_known_names_are_no_variables(own, text, message):
    with pytest.raises(InputError, match=message):
        bl_verify.prove(text, **own)


@pytest.mark.parametrize("name", ["doubled", "wide", "divided"])
def test_an_ill_defined_item_is_so_in_every_job(own, run, name):
    path = own["imports"]
    [found] = bl_verify.check(path, select=f"{name} and Product")
    outcomes = [
        bl_verify.bound(name, **own),
        bl_verify.bound("S", assume=f"{name} <= 1/2", **own),
        bl_verify.derive(name, **own),
        bl_verify.prove(f"{name} >= 0", **own),
        bl_verify.standard_form(bias=f"min({name}, 0)", **own),
    ]
    assert {each.verdict for [each] in [[found], *outcomes]} == {"ill-defined"}
    compared = bl_verify.compare(path, select=f"{name} or worst", logic="Product")
    assert (compared[0].relation, compared.exit_code) == ("ill-defined", 1)
    assert compared[0].counterexample.values == found.counterexample.values
    assert f"`{name}` is ill-defined" in str(compared)
    point = found.counterexample.values
    assert bl_verify.eval(name, point, **own).exit_code == 1
    with pytest.raises(InputError, match=r"outside|divides"):
        bl_verify.vectorize(name, **own)(**{key: float(x) for key, x in point.items()})


def test_it_has_a_value_where_it_is_defined(own):
    assert bl_verify.eval("doubled", S=0.5, E=0.5, **own)[0].value == Fraction(1, 2)
    assert bl_verify.vectorize("doubled", **own)(0.5, 0.5) == 0.5
    assert bl_verify.bound("doubled", assume="S <= 1/2", **own)[0].greatest.value == 1
    assert bl_verify.bound("2 * S * E", **own)[0].greatest.value == 2
