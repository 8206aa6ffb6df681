"""`--rate`, and definitions that use rates or `Pr`."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import sklearn
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, f1_score
from sklearn.model_selection import cross_validate

import bl_verify
from bl_verify import InputError, audit
from bl_verify.fairness.audit import sums
from bl_verify.fairness.tables.database import Database
from tests.audits import parsed, said
from tests.people import BUILT_IN, OWN, RATES, as_table, by_hand, random_rows

COLUMNS = {"group": "g", "prediction": "C", "label": "Y", "logic": "Product"}
MORE = """
var S, E, T, tpr', NPV, NPV', M, M'
def my_fpr(B) = Pr(C | not Y and B)
def my_calibration(A) = mean(R | A) - Pr(Y | A)
def mean_score(A) = mean(R | A)
def log_loss(A) = mean(-(if Y then log(R) else log(1 - R)) | A)
def miss(A) = 1 - f1(A)
def treatment(A) = Pr(not C and Y | A) / Pr(C and not Y | A)
def safe(A) = if Pr(C | A) > 0 then ppv(A) else 1
def root(A) = sqrt(tpr(A) * tnr(A))
def n(A) = Pr(C | A)
def auc(A) = Pr(C | A)
def two(A, B) = Pr(A | B)
def everyone(A) = Pr(C)
def other(A) = Pr(Z | A)
def unset(A) = Pr(R >= T | A)
def fuzzy(A) = tpr(A) & fpr(A)
def nested(A) = mean((R - mean(R | A))**2 | A)
def is_low(A) = fpr(A) < 0.1
def bare(A) = A
fairness by_variables: discrimination ~(NPV <-> NPV') factor F_gen(S, E)
fairness by_pr: discrimination ~(npv(G) <-> npv(not G)) factor F_gen(S, E)
fairness by_metric: discrimination ~(M <-> M') factor F_gen(S, E)
fairness weighed:
    assume Pr(G and C) > 0 and Pr(not G and C) > 0
    membership Pr(G)
    discrimination abs(ppv(G) - ppv(not G))
    factor F_gen(S, E)
fairness odds: bias abs(tpr(G) - tpr(not G)) \\/ abs(fpr(G) - fpr(not G))
fairness idle: assume Pr(G and Y) > 0 bias abs(tpr(G) + fnr(G) - 1)
fairness two_groups: bias Pr(C | G, Z)
"""
TABLE = as_table(random_rows(1, 200))


@pytest.fixture(autouse=True)
def _file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my.bl").write_text(RATES + MORE)
    Path("uses.bl").write_text(
        "var error, error', calibration, calibration'\n"
        "def gap = abs(error - error')\ndef signed = abs(calibration - calibration')"
    )


def audited(*names, table=TABLE, **options):
    return audit(table, rates=[f"my.bl:{name}" for name in names], **COLUMNS | options)


@pytest.mark.parametrize(("seed", "weight"), [(0, None), (1, "w"), (3, None), (7, "w")])
def test_counting_eval_and_each_row_agree_exactly(seed, weight, monkeypatch):
    monkeypatch.setattr(sums, "_BATCH", 25)
    rows = random_rows(seed, 40)
    table, formulas = as_table(rows), BUILT_IN | {name: of for name, (_, of) in OWN.items()}
    findings = audited(*OWN, table=table, score="R", sample_weight=weight)._findings
    counted = audited("error", "cost", "f1", "share", table=table)._findings
    last = {}
    for name, formula in formulas.items():
        for group in "ac":
            own = by_hand(formula, rows, lambda row, g=group: row["g"] == g, weight)
            rest = by_hand(formula, rows, lambda row, g=group: row["g"] != g, weight)
            found = findings.group(group).comparison
            pair = [
                of if isinstance(of, Fraction) else None
                for of in (found.own[name], found.other[name])
            ]
            # Built-in rates read scores to 15 decimals.
            is_rounded = seed % 4 == 3 and name == "calibration"
            assert pair == (pytest.approx([own, rest], abs=1e-15) if is_rounded else [own, rest])
            if not weight and name in counted.extremes:
                assert counted.group(group).comparison.own[name] == found.own[name]
        last[name] = own
    given = {"imports": "my.bl", "column": {"G": "g = c"}, "logic": "Product"}
    for names in (BUILT_IN, OWN):
        every = " + ".join(f"{name}(G)" for name in names)
        [result] = bl_verify.eval(every, table=table, sample_weight=weight, **given)
        values = dict(result.definitions)
        assert [values[f"{name}(G)"] for name in names] == [last[name] for name in names]


def renamed(result, old, new):
    """Without the figures of the rate `new`, and with that name for those of `old`."""

    def walk(data):
        if isinstance(data, dict):
            kept = (key for key in data if key not in (new, "rates", "condition", "seconds"))
            return {new if key == old else key: walk(data[key]) for key in kept}
        return [*map(walk, data)] if isinstance(data, list) else new if data == old else data

    return walk(result.to_dict())


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("fpr", {"sample_weight": "w", "against": "furthest", "within": "d", "min_share": 0.2}),
        ("fpr", {"prediction": "R", "threshold": [0.1, "median"]}),
        ("fpr", {"prediction": "R", "probabilities": True}),
        ("fpr", {"each_class": True}),
        ("fpr", {"definition": "axioms/catalogue.bl:gamma_subgroup"}),
        ("calibration", {"score": "R", "sample_weight": "w"}),
    ],
    ids=str,
)
def test_a_copy_of_a_built_in_rate_gets_all_that_it_has(name, options):
    own = audited(f"my_{name}", metric=f"my_{name}", require=f"my_{name}_gap <= 0.1", **options)
    known = audit(TABLE, metric=name, require=f"{name}_gap <= 0.1", **COLUMNS | options)
    same = json.dumps(renamed(own, f"my_{name}", name)).replace(f"my_{name}", name)
    expected = renamed(known, None, None)
    assert {**json.loads(same), "notes": 0} == {**expected, "notes": 0}


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("rare", "no row meets `A and R > 0.9`"),
        ("f1", "no row is predicted positive"),
        ("treatment", "divides by zero"),
        ("inverse", "`mean(Y / R | A)` has a row where it is undefined"),
        ("log_loss", "has a row where it is undefined"),
    ],
)
def test_an_undefined_rate_has_its_reason_and_never_passes(name, reason):
    table = parsed("g,C,Y,R / a,1,1,0.95 / a,1,0,0.95 / a,0,1,0.2 / b,0,1,0 / b,0,0,0.5")
    gates = {"require": f"{name}_gap <= 0.9"}, {"metric": name, "fail_under": 0.01}
    for gate in gates:
        found = audited(name, table=table, score="R", **gate)
        assert found.groups["b"][name] is None and found.groups["a"][name] is not None
        assert reason in found.groups["b"]["undefined"][name] and reason in said(found)
        assert found.exit_code == 1


def test_a_guard_hides_an_empty_condition():
    found = audited("safe", table=parsed("g,C,Y / a,1,0 / b,0,1"))
    assert [of["safe"] for of in found.groups.values()] == [0, 1]


def test_only_a_share_or_a_mean_has_intervals():
    names = "error", "excess", "f1", "miss", "share", "root"
    found = audited(*names, metric="f1", require="miss_ratio >= 0.1", verbose=True)
    assert [x for x in names if found.groups["a"]["intervals"][x]] == ["error", "excess", "share"]
    assert [x for x in names if found.extremes[x]["gap_interval"]] == ["error", "excess"]
    assert [x for x in names if found.extremes[x]["ratio"] is None] == ["excess"]
    assert "The gap in the f1 has no interval" in said(found) and found.ok
    own = found.groups["a"]
    assert own["root"] == pytest.approx((own["tpr"] * own["tnr"]) ** 0.5)


def test_a_mean_with_no_bound_has_students_interval():
    scores = np.random.default_rng(0).uniform(1e-30, 1, 40) ** 9
    given = {"group": np.arange(40) % 2, "label": np.ones(40), "score": scores}
    found = audit(rates="my.bl:log_loss", metric="log_loss", **given).groups["0"]
    losses = -np.log(scores[::2])
    assert found["log_loss"] == pytest.approx(losses.mean())
    expected = stats.t.interval(0.95, 19, losses.mean(), stats.sem(losses))
    assert found["intervals"]["log_loss"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "options", "worst", "proviso"),
    [
        ("error", {}, max, "less is better"),
        ("f1", {}, min, "more is better"),
        ("mean_score", {}, min, "more is better"),
        ("mean_score", {"favourable": "negative"}, max, "less is better"),
        ("excess", {}, lambda of, key: max(of, key=lambda x: abs(key(x))), "0 is best"),
    ],
)
def test_who_fares_worst_follows_from_the_formula(name, options, worst, proviso):
    found = audited(name, metric=name, score="R", **options)
    group = worst(found.groups, key=lambda each: found.groups[each][name])
    assert f"`{group}` fares worst, if {proviso}" in said(found)


def test_a_rate_above_1_keeps_its_ratio_and_is_no_truth_value():
    found = audited("cost", metric="cost", require="cost_gap <= 2")
    own, other = found.groups["a"]["cost"], found.groups["a"]["comparison"]["cost"]
    assert max(own, other) > 1 and found.ok
    expected = 1 - min(own, other) / max(own, other)
    assert found.groups["a"]["bias"]["Product"] == pytest.approx(expected)
    ruled = audited("cost", metric="cost", definition="my.bl:by_metric", fail_under=0.1)
    assert "outside [0,1]" in ruled.groups["a"]["undefined"]["bias"]["Product"] and not ruled.ok


def test_scores_need_no_labels_if_a_rate_uses_them_alone():
    table = parsed("g,R / a,0.2 / a,0.4 / b,0.5 / b,")
    given = {"rates": "my.bl:mean_score", "metric": "mean_score", "missing": "drop"}
    found = audit(table, group="g", score="R", **given)
    assert [of["mean_score"] for of in found.groups.values()] == [0.3, 0.5]


def test_pictures_reports_and_tables_have_it(run):
    Path("t.csv").write_text(
        "g,d,C,Y\n" + "".join(f"{r['g']},{r['d']},{r['C']},{r['Y']}\n" for r in random_rows(2))
    )
    given = "--group g --within d --prediction C --label Y --rate my.bl:f1 --metric f1"
    result = run("audit", "t.csv", *given.split(), "--report", "r.html", "--write-groups", "g.csv")
    assert result.exit_code == 0 and "f1(A) = 2 * ppv(A)" in result.stdout
    page = Path("r.html").read_text()
    assert "my.bl:f1" in page and "def f1(A)" in page and "The f1 in each stratum" in page
    assert ",f1," in Path("g.csv").read_text()


def test_no_text_of_a_users_reaches_sql(monkeypatch):
    queries, rows = [], Database.rows
    monkeypatch.setattr(
        Database,
        "rows",
        lambda self, query, *more: queries.append(query) or rows(self, query, *more),
    )
    odd = "x'); DROP TABLE loaded; --\""
    table = {odd: [odd, "b"], "C": [1, 0], "Y": [1, 1], "R": [0.95, 0.5]}
    assert audited("rare", table=table, group=odd, score="R").groups[odd]["rare"] == 1
    assert bl_verify.eval("Pr(C | G)", table=table, column={"G": f"{odd} = {odd}"})[0].value == 1
    assert queries and not any(word in query for query in queries for word in ("x'", "0.9", "rare"))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("eror", {}, "no rate `eror`"),
        ("n", {}, "already has a figure `n`"),
        ("auc", {}, "already has a figure `auc`"),
        ("two", {}, "takes one condition"),
        ("everyone", {}, "same for every group"),
        ("other", {}, "uses `Z`, an event"),
        ("unset", {}, "`T`, which has no value"),
        ("fuzzy", {}, "depends on the logic"),
        ("nested", {}, "one average inside another"),
        ("is_low", {}, "is a condition"),
        ("bare", {}, "`A` is an event"),
        ("brier", {}, "`brier` needs the scores"),
        ("brier", {"score": "w"}, "brier needs chances"),
        ("excess", {"require": "excess_ratio >= 0.8"}, "has a sign"),
        ("error", {"require": "error_gap <= 10"}, "cannot fail"),
        ("cost", {"require": "cost_gap <= 10"}, "cannot fail"),
        ("f1", {"require": "f1_gap <= 10", "timeout": 60}, "cannot fail"),
        ("error", {"definition": "uses.bl:signed", "score": "R"}, "declare it with `real`"),
        ("error", {"definition": "my.bl:by_pr", "label": None}, "needs the true labels"),
        ("error", {"definition": "my.bl:weighed", "against": "a"}, r"`Pr\(G\)` speaks of everyone"),
        ("error", {"definition": "my.bl:odds", "against": "highest"}, "several averages"),
        ("error", {"definition": "my.bl:idle", "fail_under": 1, "timeout": 60}, "is always 0"),
        ("error", {"definition": "my.bl:two_groups"}, "uses `G`, `Z`"),
    ],
)
def test_refusals(name, options, message):
    with pytest.raises(InputError, match=message):
        audited(name, **options)


def test_a_built_in_rate_may_be_asked_for():
    assert "NPV" not in str(audited()) and "NPV" in str(
        audit(TABLE, rates="axioms/rates.bl:npv", **COLUMNS)
    )


@pytest.mark.parametrize("against", ["rest", "furthest", "b"])
def test_a_definition_may_use_any_rate(against):
    def biases(definition, **options):
        found = audited("error", definition=definition, against=against, timeout=60, **options)
        return [of["bias"] for of in found.groups.values()]

    expected = biases("my.bl:by_metric", metric="npv")
    assert biases("my.bl:by_variables") == expected and any(of["Product"] for of in expected)
    assert biases("my.bl:by_pr") == expected
    gaps = biases(None, metric="error", logic="Lukasiewicz")
    assert biases("uses.bl:gap", logic="Lukasiewicz") == gaps


def test_a_definition_in_probabilities_is_run_as_eval_runs_it():
    found = audited(definition="my.bl:weighed", fail_under=1, sample_weight="w", timeout=60)
    assert [of["verdict"] for of in found.to_dict()["definition"]["results"]] == ["standard"]
    for name, group in found.groups.items():
        given = {"column": {"G": f"g = {name}"}, "sample_weight": "w", "logic": "Product"}
        [result] = bl_verify.eval("weighed", table=TABLE, imports="my.bl", **given)
        assert group["bias"]["Product"] == float(result.value) > 0
    assert found.exit_code == 1


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_the_scorer_takes_it(positive):
    rows = np.array([TABLE["R"], TABLE["C"]]).T
    truth = np.where((rows[:, 0] > 0.2) ^ (np.arange(200) % 5 == 0), "yes", "no")
    groups, split = np.array(TABLE["g"]), [(np.arange(100), np.arange(100, 200))]
    given = {"rates": ["my.bl:f1", "my.bl:brier", "my.bl:doubt"], "positive": positive}
    scoring = {x: bl_verify.scorer(x, **given) for x in ("f1_ratio", "brier_gap", "doubt_gap")}
    with sklearn.config_context(enable_metadata_routing=True):
        options = {"params": {"sensitive_features": groups}, "return_estimator": True}
        found = cross_validate(
            LogisticRegression(), rows, truth, cv=split, scoring=scoring, **options
        )
    [model], each = found["estimator"], []
    for own in ((np.arange(200) >= 100) & (groups == name) for name in "abc"):
        y, c = truth[own] == positive, model.predict(rows[own]) == positive
        r = model.predict_proba(rows[own])[:, list(model.classes_).index(positive)]
        doubt = (np.minimum(r, 1 - r) + abs(r - c) / 7)[y].mean()
        each.append((f1_score(y, c), brier_score_loss(y, r), doubt))
    low, high = np.min(each, 0), np.max(each, 0)
    expected = [low[0] / high[0], *(low - high)[1:]]
    assert [found[f"test_{name}"][0] for name in scoring] == pytest.approx(expected)


@pytest.mark.parametrize(("body", "is_marked"), [("Pr(C | A)", True), ("Pr(C | A, not Y)", False)])
def test_another_rate_under_a_built_in_heading_is_marked(tmp_path, body, is_marked):
    (file := tmp_path / "namesake.bl").write_text(f"event C, Y\ndef FPR(A) = {body}\n")
    table = {"g": [*"aabb"], "C": [1, 0, 1, 1], "Y": [0, 1, 0, 1]}
    assert ("own FPR" in str(audit(table, rates=f"{file}:FPR", **COLUMNS))) == is_marked
