import numpy as np
import pytest

from bl_verify import InputError, vectorize

FILE = """
var S, E, Tol
def b = 1/2
def Gap(b, a, unused) = a -> b
fairness tolerant:
    factor !~(Tol -> E)
"""


@pytest.fixture
def own(tmp_path):
    (tmp_path / "own.bl").write_text(FILE)
    return tmp_path / "own.bl"


@pytest.mark.parametrize(
    ("expression", "order"),
    [
        ("F_gen(S, E)", ("S", "E")),
        ("F_gen", ("S", "E")),
        ("B[10] & m′ & B[2] & m", ("B[2]", "B[10]", "m'", "m")),
        ("Gap(Y, X, 0)", ("Y", "X")),
        ("Gap", ("b", "a", "unused")),
        ("tolerant", ("S", "E", "Tol")),
    ],
)
def test_variables_come_in_the_order_written(own, expression, order):
    assert vectorize(expression, logic="Godel", imports=own).variables == order


def test_names_stand_for_definitions_and_biases(own):
    assert vectorize("Gap", logic="Product", imports=own)(0.25, 1, 0) == 0.25
    bias = vectorize("tolerant", logic="Product", imports=own)
    assert bias(S=0.5, E=[0.125, 0.25], Tol=0.25).tolist() == [0, 0.125]


def test_a_family_is_given_along_the_first_axis():
    rawl = vectorize("Rawl(B, 3)", logic="Godel", imports="axioms/fairness.bl")
    assert rawl(B=[0.25, 0.5, 0]) == 0.5
    assert rawl(B=np.eye(3, 4)).tolist() == [0, 0, 0, 1]
    with pytest.raises(InputError, match="one row for each of its 3"):
        rawl(B=[0.25, 0.5])
    with pytest.raises(InputError, match="both whole and in part"):
        rawl(0.5, B=[0, 0, 0])


@pytest.mark.parametrize(
    ("expression", "logic", "message"),
    [
        ("tolerent", "Godel", "did you mean `tolerant`"),
        ("S & E", "BL", "no single value"),
        ("S & E", "Godel, Product", "one logic"),
        ("S & E", None, "one logic"),
        ("S & & E", "Godel", "<expression>:1:5"),
    ],
)
def test_bad_requests_are_refused(own, expression, logic, message):
    with pytest.raises(InputError, match=message):
        vectorize(expression, logic=logic, imports=own)


def test_a_family_is_in_the_order_of_its_indices(tmp_path):
    (tmp_path / "gap.bl").write_text(
        "var B[], S, E def gap(X) = X & (B[2] -> B[1]) fairness mine: bias S & E & (B[10] -> B[9])"
    )
    gap = vectorize("gap # a comment", logic="Product", imports=tmp_path / "gap.bl")
    assert gap(X=1, B=[0.25, 0.5]) == gap(1, 0.25, 0.5) == 0.5
    mine = vectorize("mine", logic="Product", imports=tmp_path / "gap.bl")
    assert mine(S=1, E=1, B=[0.25, 0.5]) == mine(1, 1, 0.25, 0.5) == 0.5


@pytest.mark.parametrize(
    ("expression", "order"),
    [
        ("max(1e-9, s) -> e", ("s", "e")),
        ("max(1E-9, S) -> E", ("S", "E")),
        ("abs(X) & Y & abs", ("X", "Y", "abs")),
        ("max(B[i] for i in 1..1) & j & i", ("B[1]", "j", "i")),
        ("e\u0301 & a & e", ("é", "a", "e")),
    ],
)
def test_only_variables_count_for_the_order(expression, order):
    assert vectorize(expression, logic="Product").variables == order


def test_series_that_pair_in_two_ways_are_refused():
    pd = pytest.importorskip("pandas")
    least = vectorize("X & Y", logic="Godel")
    x = pd.Series([0.9, 0.1], index=["b", "a"])
    for labels in ("ab", "ac"):
        with pytest.raises(InputError, match=r"(?s)`X` and `Y` differ.*by position.*by index"):
            least(x, pd.Series([1, 0.2], index=list(labels)))
    assert least(x, pd.Series([1, 0.2], index=x.index)).tolist() == [0.9, 0.1]
    assert least(x, pd.Series([1, 0.2])).tolist() == [0.9, 0.1]


@pytest.mark.parametrize("kind", [np.float16, np.float32])
@pytest.mark.parametrize("number", [0.1, 0.7])
def test_a_narrow_float_meets_its_own_threshold(kind, number):
    own = kind(number)
    values = np.array([np.nextafter(own, kind(0)), own, np.nextafter(own, kind(1))])
    assert vectorize(f"X >= {number}", logic="Godel")(values).tolist() == [False, True, True]
    assert vectorize("X <= T", logic="Godel")(values, number).tolist() == [True, True, False]
    assert vectorize("X >= T", logic="Godel")(values, float(own)).tolist() == [False, True, True]
    assert vectorize(f"X <-> {number}", logic="Godel")(own) == 1


@pytest.mark.parametrize("text", ["X * exp(10**9)", "X + 2**(1e9 + 1/2)"])
def test_a_number_past_the_limit_of_exponentials_is_refused(text):
    with pytest.raises(InputError, match="beyond the limit"):
        vectorize(text, logic="Product")
