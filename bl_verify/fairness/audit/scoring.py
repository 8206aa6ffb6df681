"""`scorer`: a figure of an audit, for scikit-learn's model selection."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from bl_verify.base import extras
from bl_verify.base.errors import InputError
from bl_verify.fairness.audit.arrays import require_one_pairing
from bl_verify.fairness.audit.job import audit
from bl_verify.fairness.audit.rates import NEEDS, NoValue
from bl_verify.fairness.audit.requirements import NAMES
from bl_verify.fairness.fuzzy import AGGREGATES
from bl_verify.fairness.tables.reading import one_of
from bl_verify.fairness.tensors import as_numpy

_FIGURES = (*NAMES, *AGGREGATES)
_NEED_THE_ROWS = ("against", "bins", "membership", "negative", "positive", "value")
_REFUSED = {
    ("threshold", "probabilities"): "it scores what `predict` gives; to move the threshold, wrap "
    "the model in scikit-learn's FixedThresholdClassifier",
    ("table", "group", "prediction", "label", "score", "sample_weight", "within"): "its columns "
    "come from the model, y, and the routed sensitive_features and sample_weight",
}


def scorer(figure: str, **options: Any) -> Any:
    """A scorer for `cross_validate` and `GridSearchCV`. Greater is fairer, so a gap is negated.

    `figure` is a name that `require` knows, such as `positive_rate_ratio` or `equalized_odds_gap`;
    or `rawl`, `unbias` or `fair`, whose least value over the logics counts. It is NaN where it is
    undefined. The `options` are those of `audit`, such as `logic` or `positive`. The groups come as
    `sensitive_features`, and any weights as `sample_weight`, by metadata routing.
    With `each_class` or `marginals`, the worst part counts.

    An AUC or a calibration is that of the model's scores. A mean is that of
    `value(y_true, y_pred)`, which gives each row a number in [0,1]; by default, the absolute
    error.
    """
    extras.require("data", "a scorer")
    from sklearn import config_context
    from sklearn.metrics import make_scorer

    one_of("a scorer's figure", figure, _FIGURES)
    for keywords, hint in _REFUSED.items():
        for keyword in sorted(options.keys() & keywords):
            raise InputError(f"a scorer takes no `{keyword}`", hint=hint)
    measure = _measure(figure, options)
    if "value" in options and not (measure == "mean" and callable(options["value"])):
        hint = 'as in scorer("mean_gap", value=lambda y_true, y_pred: abs(y_true - y_pred) / 100)'
        raise InputError("a scorer's `value` is a function, and is for a mean", hint=hint)
    # A search turns a scorer's errors into warnings, so try the options now, as far as we can.
    trial = {key: value for key, value in options.items() if key not in _NEED_THE_ROWS}
    _figure([0, 1], [0, 1], sensitive_features=["a", "b"], figure=figure, options=trial)
    of_scores = {"auc": ("decision_function", "predict_proba"), "calibration": "predict_proba"}
    made = make_scorer(
        _figure,
        response_method=of_scores.get(measure, "predict"),
        greater_is_better=not figure.endswith("_gap"),
        figure=figure,
        options=options,
    )
    with config_context(enable_metadata_routing=True):
        return made.set_score_request(sensitive_features=True, sample_weight=True)


def _figure(
    y_true: Any,
    y_pred: Any,
    *,
    sensitive_features: Any = None,
    sample_weight: Any = None,
    figure: str,
    options: Mapping[str, Any],
) -> float:
    if sensitive_features is None:
        hint = (
            "call sklearn.set_config(enable_metadata_routing=True), and pass sensitive_features "
            "to the search's fit, or in cross_validate's params"
        )
        raise InputError("the scorer was given no groups", hint=hint)
    rows = {"y": y_true, "sensitive_features": sensitive_features, "sample_weight": sample_weight}
    require_one_pairing(rows, unless_apart=True)
    findings = audit(
        group=sensitive_features,
        sample_weight=_by_position(sample_weight),
        **_keywords(_measure(figure, options), y_true, y_pred, options),
    )._findings
    if figure in AGGREGATES:
        parts = (part for part in findings.judged if part.has_biases)
        values = [totals[figure] for part in parts for totals in part.overall.values()]
    else:
        each = (part.estimates[figure] for part in findings.judged if figure in part.estimates)
        values = [of if isinstance(of, NoValue) else of.value for of in each]
    known = [float(value) for value in values if not isinstance(value, NoValue)]
    worst = max if figure.endswith("_gap") else min
    return worst(known) if len(known) == len(values) else math.nan


def _measure(figure: str, options: Mapping[str, Any]) -> str:
    return NAMES.get(figure) or str(options.get("metric", "positive_rate"))


def _keywords(measure: str, y_true: Any, y_pred: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options, with the columns that the measure needs."""
    import numpy as np

    truth, response = _by_position(y_true), _by_position(y_pred)
    if measure == "mean":
        return {**options, "metric": "mean", "value": options.get("value", _error)(truth, response)}
    if "score" in NEEDS.get(measure, ()):
        if len(response) != len(truth):
            raise InputError(
                "a figure of scores needs a model of two classes, and this one has more"
            )
        # The scores speak for the later class, and each gap is the same whichever is positive.
        others = {key: of for key, of in options.items() if key not in ("positive", "negative")}
        label = truth == np.unique(truth)[-1]
        return others | {"metric": measure, "label": label, "score": response}
    return {**options, "label": truth, "prediction": response}


def _error(truth: Any, response: Any) -> Any:
    """How far a number is off; for words, 1 if the class is wrong."""
    return abs(1.0 * truth - response) if truth.dtype.kind in "biuf" else 1.0 * (truth != response)


def _by_position(cells: Any) -> Any:
    """scikit-learn pairs rows by position, whatever a Series' index says."""
    import numpy as np

    return None if cells is None else np.ravel(as_numpy(cells))
