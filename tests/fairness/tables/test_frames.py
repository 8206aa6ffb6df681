"""A column keeps the meaning and the precision that its library gives it."""

import subprocess
import sys

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bl_verify import InputError, SubgroupFairClassifier, audit, individual, predict, subgroups

G = list("aabb")
QUICK = {"gamma": 0.5, "rounds": 2, "effort": 0.01, "polish": 0, "family": "conjunction"}


def rates(table, **options):
    found = audit(table, group="g", prediction="p", logic="Product", **options)
    return {name: group["positive_rate"] for name, group in found.groups.items()}


def parquet(columns, folder):
    pq.write_table(pa.table(columns), folder / "t.parquet")
    return folder / "t.parquet"


HOLDERS = {
    "dict": lambda columns, _: columns,
    "pandas": lambda columns, _: pd.DataFrame(columns),
    "polars": lambda columns, _: pl.DataFrame(columns),
    "arrow": lambda columns, _: pa.table(columns),
    "parquet": parquet,
}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize(("kind", "score"), [("float32", 0.1), ("float16", 0.3)])
def test_a_score_reaches_itself_as_a_threshold(holder, kind, score, tmp_path):
    if (holder, kind) == ("parquet", "float16") and duckdb.__version__.startswith("1.2."):
        pytest.skip("DuckDB reads Parquet's 16-bit floats from 1.3 on")
    scores = np.array([score, score, 0.9, 0], kind)
    table = HOLDERS[holder]({"g": G, "p": scores}, tmp_path)
    for threshold in (scores[0], scores[0].item(), score):
        assert rates(table, threshold=threshold) == {"a": 1, "b": 0.5}
    assert rates(table, threshold=np.nextafter(scores[0], scores[2]))["a"] == 0


def test_a_narrow_score_keeps_its_precision_in_a_list():
    scores = [np.float32(0.1), None, np.float32(0.9), np.float32(0)]
    found = rates({"g": G, "p": scores}, threshold=scores[0].item(), missing="drop")
    assert found == {"a": 1, "b": 0.5}


def test_a_wide_score_is_not_rounded_to_meet_a_threshold():
    narrow = np.float32([0.1, 0.7])
    table = {"g": G, "p": [0.1, 0.1, narrow[1].item(), 0]}
    assert rates(table, threshold=narrow[0].item()) == {"a": 0, "b": 0.5}
    assert rates(table, threshold=narrow[0]) == {"a": 1, "b": 0.5}
    assert rates(table, threshold=narrow[1]) == {"a": 0, "b": 0.5}


def test_narrow_floats_and_long_codes_name_classes_and_groups():
    cells = np.float32([0.1, 0.1, 0.7, 0.1])
    named = {"positive": cells[0].item(), "against": cells[2].item()}
    assert rates({"g": cells, "p": cells}, **named) == {"0.1": 1, "0.7": 0}
    codes = [2**53, 2**53, 2**53 + 1, 2**53]
    assert rates({"g": G, "p": codes}, positive=2**53) == {"a": 1, "b": 0.5}


def test_a_narrow_distance_or_tolerance_is_met_exactly():
    chances = np.float32([0.7, 0])
    given = {"prediction": "p", "probabilities": True}
    apart = abs(chances[:, None] - chances)
    assert individual({"p": chances}, distances=apart, **given)
    assert not individual({"p": chances}, distances=apart * np.float32(0.999), **given)
    assert individual({"p": chances, "y": [1, 1]}, label="y", tolerance=chances[0], **given)


CODES = [1, 2, 3, 4] * 5
POSITIVE = [int(code >= 3) for code in CODES]
CATEGORICAL = {
    "pandas": lambda: pd.DataFrame({"c": pd.Categorical(CODES)}),
    "pandas on arrow": lambda: CATEGORICAL["arrow"]().to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda: pl.DataFrame({"c": CODES}).cast(pl.String).cast(pl.Categorical),
    "arrow": lambda: pa.table({"c": pa.array(CODES).dictionary_encode()}),
}


def with_column(frame, name, cells):
    if isinstance(frame, pa.Table):
        return frame.append_column(name, [cells])
    if isinstance(frame, pl.DataFrame):
        return frame.with_columns(pl.Series(name, cells))
    return frame.assign(**{name: cells})


@pytest.mark.parametrize("library", CATEGORICAL)
def test_codes_that_are_declared_categories_have_no_order(library):
    frame = CATEGORICAL[library]()
    for table in (with_column(frame, "p", POSITIVE), {"c": frame["c"], "p": POSITIVE}):
        found = subgroups(table, protected="c", prediction="p", metric="positive_rate", shuffles=0)
        assert found.worst["description"] in ("c = 1", "c = 2")
    # 2 and 3 are as far apart as 1 and 4.
    near = individual(table, prediction="p", features="c", scale=0.5)
    assert near.checks["awareness"]["violations"] == 100


def test_the_estimator_keeps_categories_too():
    column = pd.Series(pd.Categorical(CODES))
    for X in (column.to_frame("c"), column.to_frame(0)):
        model = SubgroupFairClassifier(**QUICK).fit(X, POSITIVE)._model
        assert [term.category for term in model.mixture.terms] == ["1", "2", "3", "4"]
    fair = SubgroupFairClassifier(**QUICK, metric="positive_rate")
    X = np.array([POSITIVE]).T
    assert fair.fit(X, POSITIVE, sensitive_features=column).violation_ == 0.125
    assert fair.fit(X, POSITIVE, sensitive_features=CODES).violation_ == 0.25


@pytest.mark.parametrize("cells", [[1, 0, 1, 1], [1.0, 0.0, 1.0, 1.0], [True, False, True, True]])
def test_a_masked_cell_is_missing(cells):
    masked = np.ma.array(cells, mask=[0, 1, 0, 0])
    assert rates({"g": G, "p": masked}, missing="drop") == {"a": 1, "b": 1}
    assert rates({"g": masked, "p": cells}, missing="drop") == {str(cells[0]).lower(): 1}
    with pytest.raises(InputError, match=r"row 2: .*`p` has no value"):
        rates({"g": G, "p": masked})


def test_masked_words_distances_and_features_are_missing_too():
    words = np.ma.array(G, mask=[0, 1, 0, 0])
    assert rates({"g": words, "p": [1, 0, 1, 0]}, missing="drop") == {"a": 1, "b": 0.5}
    matrix = np.ma.array([[0, 1], [1, 0]], mask=[[0, 1], [1, 0]])
    with pytest.raises(InputError, match="NaN"):
        individual({"p": [0, 1]}, prediction="p", distances=matrix)
    for X, y in ((matrix, [0, 1]), (matrix.data, matrix[0])):
        with pytest.raises(InputError, match=r"no value|masked"):
            SubgroupFairClassifier(**QUICK).fit(X, y)


def test_a_view_or_a_sparse_column_reads_like_a_copy():
    frame = pd.DataFrame({"g": list("aabbaa"), "p": pd.array([1, None, 0, 1, None, 1], "Int64")})
    assert rates(frame[::2], missing="drop") == {"a": 1, "b": 0}
    assert rates(frame.astype({"p": float})[::-1], missing="drop") == {"a": 1, "b": 0.5}
    assert rates(frame[:4].assign(p=pd.arrays.SparseArray([0, 0, 0, 1]))) == {"a": 0, "b": 0.5}


def test_series_are_matched_by_their_index():
    columns = {"g": pd.Series(G), "p": pd.Series([0, 0, 1, 1], index=[3, 2, 1, 0])}
    assert rates(columns) == rates(pd.DataFrame(columns)) == {"a": 1, "b": 0}
    assert rates(columns | {"p": columns["p"][1:]}, missing="drop") == {"a": 1, "b": 0}
    with pytest.raises(InputError, match="indexes of these Series differ"):
        rates(columns | {"p": columns["p"].set_axis([0, 0, 1, 2])})


SIZES = ["small", "medium", "large"]
CUT = pd.cut([50, 3, 7], [0, 5, 10, 100])


@pytest.mark.parametrize(
    ("column", "holder", "order"),
    [
        (CUT, pd.DataFrame, ["(0, 5]", "(5, 10]", "(10, 100]"]),
        (CUT, lambda c: pa.table(pd.DataFrame(c)), ["(0, 5]", "(5, 10]", "(10, 100]"]),
        (pd.arrays.IntervalArray(CUT), pd.DataFrame, ["(0, 5]", "(5, 10]", "(10, 100]"]),
        (pd.Categorical(sorted(SIZES), SIZES), pd.DataFrame, SIZES),
        (pl.Series(sorted(SIZES), dtype=pl.Enum(SIZES)), pl.DataFrame, SIZES),
        (pa.DictionaryArray.from_arrays([2, 1, 0], SIZES, ordered=True), pa.table, SIZES),
        (pa.array(SIZES).dictionary_encode(), pa.table, sorted(SIZES)),
        ([10, 9, -1], pd.DataFrame, ["-1", "9", "10"]),
    ],
)
def test_groups_come_in_their_own_order(column, holder, order):
    columns = {"g": column, "p": [1, 0, 1]}
    assert list(rates(holder(columns))) == list(rates(columns, threshold=1)) == order


@pytest.mark.parametrize(
    "column",
    [
        pd.array([1, 2, None, 2], "Int64"),
        pd.Categorical([1, 2, None, 2]),
        pl.Series([1, 2, None, 2]),
        pa.array([1, 2, None, 2]),
    ],
    ids=type,
)
def test_a_gap_leaves_whole_numbers_whole(column):
    assert rates({"g": column, "p": [1, 0, 1, 1]}, missing="drop") == {"1": 1, "2": 0.5}


def test_a_code_names_its_group_after_a_gap_made_it_a_float():
    table = pd.DataFrame({"g": [1, 2, None, 2], "h": "x", "p": [1, 0, 1, 1]})
    given = {"prediction": "p", "missing": "drop", "logic": "Product"}
    found = audit(table, group="g", against=1, membership={2: 0.25}, **given).groups["2.0"]
    assert (found["comparison"]["positive_rate"], found["membership"]) == (1, 0.25)
    crossed = audit(table, group="g,h", against=(1, "x"), **given)
    assert crossed.to_dict()["compared_with"] == "the group `1.0 / x`"
    with pytest.raises(InputError, match="no group `7`"):
        rates({"g": ["007", "008"], "p": [0, 1]}, against=7)


def test_a_model_and_a_distance_know_such_a_code_too():
    model = SubgroupFairClassifier(**QUICK, categorical="c").fit({"c": CODES}, POSITIVE)
    found = predict(model, {"c": np.array([1, 4, np.nan])}, missing="drop")
    assert (found.predictions, len(found.notes)) == ([0, 1, None], 1)
    people = {"id": np.array([1, 2, np.nan]), "p": [0, 1, 1]}
    pairs = {"first": [1], "second": [2], "distance": [0.5]}
    assert not individual(people, prediction="p", id="id", distances=pairs, missing="drop")


ALONE = """
import sys

class Hidden:
    def find_spec(name, *_):
        if name in ("pandas", "pyarrow"):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)

sys.meta_path.insert(0, Hidden)
import polars, bl_verify

columns = {"g": ["é", "é", "b", "b", None], "p": ["0,9", "0,2", "0,8", "0,7", "0,1"]}
for table in (columns, polars.DataFrame(columns), polars.LazyFrame(columns)):
    given = {"prediction": "p", "threshold": 0.5, "missing": "drop"}
    groups = bl_verify.audit(table, group="g", logic="Product", **given).groups
    found = bl_verify.subgroups(table, protected="g", metric="positive_rate", shuffles=0, **given)
    print(groups["é"]["positive_rate"], groups["b"]["positive_rate"], found.worst["violation"])
"""


def test_lists_and_polars_need_neither_pandas_nor_pyarrow():
    """In a process of its own, since DuckDB keeps what it has once imported."""
    done = subprocess.run([sys.executable, "-c", ALONE], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("0.5 1.0 0.125\n" * 3, "")
