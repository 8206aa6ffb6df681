"""`scorer`: a figure of an audit, for scikit-learn's model selection."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from bl_verify.base import extras
from bl_verify.base.errors import InputError
from bl_verify.fairness.audit.arrays import require_one_pairing
from bl_verify.fairness.audit.counts import Roles
from bl_verify.fairness.audit.definitions import load_definition
from bl_verify.fairness.audit.job import audit
from bl_verify.fairness.audit.metrics import Metrics, built_in
from bl_verify.fairness.audit.own_rates import load_rates, spellings_of, split_spelling
from bl_verify.fairness.audit.requirements import names_of, read_requirements
from bl_verify.fairness.audit.values import NoValue
from bl_verify.fairness.fuzzy import AGGREGATES
from bl_verify.fairness.tables.categories import value_of
from bl_verify.fairness.tables.reading import one_of, texts
from bl_verify.fairness.tensors import as_numpy

_NEED_THE_ROWS = ("against", "bins", "membership", "negative", "positive", "value")
_NAME_CLASSES = ("positive", "negative")
_TWO_CLASSES = "a figure of scores needs a model of two classes, and this one has more"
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
    error. In one of `rates`, `R` is the model's probability of the positive class.
    """
    extras.require("data", "a scorer")
    from sklearn import config_context
    from sklearn.metrics import make_scorer

    spellings = spellings_of(options.get("rates") or ())
    metrics = Metrics(load_rates(spellings))
    one_of("a scorer's figure", figure, (*names_of(metrics), *AGGREGATES))
    for keywords, hint in _REFUSED.items():
        for keyword in sorted(options.keys() & keywords):
            raise InputError(f"a scorer takes no `{keyword}`", hint=hint)
    measure = names_of(metrics).get(figure) or str(options.get("metric", "positive_rate"))
    needs, is_own = _needs(one_of("--metric", measure, tuple(metrics)), metrics, options)
    if spellings:
        options["rates"] = [x for x in spellings if metrics[split_spelling(x)[1]].needs <= needs]
    if "value" in options and not ("value" in needs and callable(options["value"])):
        hint = 'as in scorer("mean_gap", value=lambda y_true, y_pred: abs(y_true - y_pred) / 100)'
        raise InputError("a scorer's `value` is a function, and is for a mean", hint=hint)
    # A search turns a scorer's errors into warnings, so try the options now, as far as we can.
    trial = {key: value for key, value in options.items() if key not in _NEED_THE_ROWS}
    if is_own:
        tried = _OwnFigure(figure, measure, needs, trial)
        tried.of_columns([0, 1], [0, 1], [0, 1], [0, 1], ["a", "b"], None)
        return replace(tried, options=options)
    given = {"figure": figure, "measure": measure}
    _figure([0, 1], [0, 1], sensitive_features=["a", "b"], options=trial, **given)
    of_scores = {"auc": ("decision_function", "predict_proba"), "calibration": "predict_proba"}
    made = make_scorer(
        _figure,
        response_method=of_scores.get(measure, "predict"),
        greater_is_better=not figure.endswith("_gap"),
        options=options,
        **given,
    )
    with config_context(enable_metadata_routing=True):
        return made.set_score_request(sensitive_features=True, sample_weight=True)


def _needs(measure: str, metrics: Metrics, options: Mapping[str, Any]) -> tuple[Roles, bool]:
    """The columns behind the figure, and whether a user's own text asks for scores or values."""
    own = metrics[measure].needs if metrics[measure].source else frozenset()
    for requirement in read_requirements(options.get("require"), metrics):
        own = own.union(*(metrics[name].needs for name in requirement.measures.values()))
    if isinstance(spelling := options.get("definition"), str | os.PathLike):
        kind, settings = options.get("kind"), options.get("set") or {}
        own |= load_definition(os.fspath(spelling), kind, settings, metrics).needs(metrics)
    needs = own | metrics[measure].needs
    if needs <= {"label", "prediction"}:
        return frozenset({"label", "prediction"}), False
    return needs, bool(own)


@dataclass(frozen=True)
class _OwnFigure:
    """A scorer that may ask a model both for its predictions and for its scores."""

    figure: str
    measure: str
    needs: Roles
    options: Mapping[str, Any]

    def __call__(
        self, model: Any, X: Any, y: Any, sensitive_features: Any = None, sample_weight: Any = None
    ) -> float:
        chances = model.predict_proba(X) if "score" in self.needs else None
        if chances is not None and chances.shape[1] != 2:
            raise InputError(_TWO_CLASSES)
        classes = [] if chances is None else list(model.classes_)
        at = self._positive(classes) if classes else 0
        scores = None if chances is None else chances[:, at]
        positive = classes[at : at + 1]
        given = y, model.predict(X), scores, positive, sensitive_features, sample_weight
        return (-1 if self.figure.endswith("_gap") else 1) * self.of_columns(*given)

    def _positive(self, classes: list[Any]) -> int:
        """Its place among the two. By default it is the later one."""
        spelled = [value_of(str(each)) for each in classes]
        for keyword, own in ("positive", 0), ("negative", 1):
            for name in texts(self.options.get(keyword)):
                return abs(own - spelled.index(one_of(keyword, value_of(name), (*spelled,))))
        return 1

    def of_columns(
        self, y: Any, predicted: Any, scores: Any, positive: Any, groups: Any, weights: Any
    ) -> float:
        truth, response, options = _by_position(y), _by_position(predicted), dict(self.options)
        if "value" in self.needs:
            options["value"] = options.get("value", _error)(truth, response)
        if "score" in self.needs:
            options = {key: of for key, of in options.items() if key not in _NAME_CLASSES}
            options["score"], (truth, response) = (
                scores,
                (x == positive[-1] for x in (truth, response)),
            )
        if self.needs != {"value"}:
            options |= {"label": truth, "prediction": response}
        return _audited(self.figure, y, groups, weights, options | {"metric": self.measure})

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner="scorer")
        for name in "sensitive_features", "sample_weight":
            request.score.add_request(param=name, alias=True)
        return request


def _figure(
    y_true: Any,
    y_pred: Any,
    *,
    sensitive_features: Any = None,
    sample_weight: Any = None,
    figure: str,
    measure: str,
    options: Mapping[str, Any],
) -> float:
    keywords = _keywords(measure, y_true, y_pred, options)
    return _audited(figure, y_true, sensitive_features, sample_weight, keywords)


def _audited(
    figure: str,
    y_true: Any,
    sensitive_features: Any,
    sample_weight: Any,
    keywords: Mapping[str, Any],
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
        **keywords,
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


def _keywords(measure: str, y_true: Any, y_pred: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options, with the columns that the measure needs."""
    import numpy as np

    truth, response = _by_position(y_true), _by_position(y_pred)
    if measure == "mean":
        return {**options, "metric": "mean", "value": options.get("value", _error)(truth, response)}
    if measure in built_in() and "score" in built_in()[measure].needs:
        if len(response) != len(truth):
            raise InputError(_TWO_CLASSES)
        # The scores speak for the later class, and each gap is the same whichever is positive.
        others = {key: of for key, of in options.items() if key not in _NAME_CLASSES}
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
