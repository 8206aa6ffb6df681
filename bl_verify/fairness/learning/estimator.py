"""The game as a scikit-learn estimator."""

from __future__ import annotations

import os
import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_is_fitted,
    check_random_state,
    column_or_1d,
)

from bl_verify.base.errors import InputError
from bl_verify.base.progress import silent
from bl_verify.fairness.arguments import whole
from bl_verify.fairness.attributes.cells import Attribute, Floats, Mask
from bl_verify.fairness.attributes.columns import refuse_identifiers
from bl_verify.fairness.defaults import numpy_defaults
from bl_verify.fairness.learning.arrays import (
    Columns,
    column_names,
    features_for,
    positions,
    sensitive_attributes,
    training_attributes,
    without_gaps,
)
from bl_verify.fairness.learning.mixture import TrainedMixture
from bl_verify.fairness.learning.named_columns import layout_of
from bl_verify.fairness.learning.population import TrainingRows
from bl_verify.fairness.learning.regimen import DEFAULT_POLISH, DEFAULT_ROUNDS, Regimen
from bl_verify.fairness.learning.training import Training
from bl_verify.fairness.learning.validation import Validation
from bl_verify.fairness.search.settings import Criterion, checked_gamma
from bl_verify.fairness.tensors import as_column, as_numpy


class SubgroupFairClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A randomised classifier of low error whose `metric` is nearly equal in every subgroup.

    A subgroup is a member of the `family` over the `protected` columns of X, which are given by
    name or position. Columns that the classifier must not see go to `fit` as
    `sensitive_features`. With neither, every column is protected. No subgroup that the auditor
    finds in the training rows may have a violation above `gamma`. With `validate`, regularisation
    and a margin below gamma are chosen by cross-validation, so that it may hold on new rows too.

    The result is a mixture of linear threshold classifiers, or of copies of `estimator`: any
    classifier that takes sample weights. X is an array of numbers or a data frame; a frame's
    columns of text, and those named as `categorical`, become a 0/1 column for each category.
    An `estimator` that asks for columns by name gets those, and it gets missing values as NaN.
    A category that `fit` never saw is an error; with `allow_unseen`, it is none of the known ones.

    After `fit`: `violation_` is the largest violation found, `reached_` says whether that is
    within gamma, and `weights_` has the weight of each classifier in the mixture.
    """

    def __init__(
        self,
        *,
        protected: Columns = None,
        gamma: float = 0.01,
        metric: str = "fpr",
        family: str = "linear",
        depth: int | None = None,
        thresholds: int | None = None,
        categorical: Columns = None,
        allow_unseen: bool = False,
        estimator: Any = None,
        validate: bool = False,
        rounds: int = DEFAULT_ROUNDS,
        effort: float = 1.0,
        polish: int = DEFAULT_POLISH,
        random_state: int | None = 0,
    ) -> None:
        self.protected = protected
        self.gamma = gamma
        self.metric = metric
        self.family = family
        self.depth = depth
        self.thresholds = thresholds
        self.categorical = categorical
        self.allow_unseen = allow_unseen
        self.estimator = estimator
        self.validate = validate
        self.rounds = rounds
        self.effort = effort
        self.polish = polish
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.poor_score = True  # Fairness comes before accuracy.
        if hasattr(self.estimator, "__sklearn_tags__") and not isinstance(self.estimator, type):
            tags.input_tags.allow_nan = get_tags(self.estimator).input_tags.allow_nan
        return tags

    def fit(
        self, X: Any, y: Any, *, sensitive_features: Any = None, sample_weight: Any = None
    ) -> Self:
        """The later of y's two classes, in sorted order, is the positive one.

        As elsewhere in scikit-learn, a row with a `sample_weight` of 2 counts as two rows.
        """
        criterion = Criterion(self.metric, self.family, self.depth, self.thresholds)
        gamma, seed = checked_gamma(self.gamma), _seed(self.random_state)
        regimen = Regimen(self.rounds, self.effort, self.polish, seed, self.estimator)
        with numpy_defaults():
            features = training_attributes(X, self.categorical, gaps=self.estimator is not None)
            self._refuse_identifiers(features)
            classes, labels = _two_classes(y, len(features[0].codes))
            protected = self._protected(features, sensitive_features)
            mass = _mass(sample_weight, labels)
            rows, aim = TrainingRows(features, without_gaps(protected), labels, mass), gamma
            layout = None if self.estimator is None else layout_of(X, features)
            if self.validate:
                choice = Validation(rows, criterion, regimen, layout).choose(gamma, silent)
                regimen, aim = choice.regimen, choice.aim(gamma)
            mixture, _, worst, _ = Training(rows, criterion, regimen, layout).train(aim, silent)
        names, violation = [attribute.name for attribute in protected], float(worst.violation)
        # Nothing is set before here, so a fit that fails leaves the estimator as it was.
        named = column_names(X)
        self._hold(
            TrainedMixture(
                mixture, names, criterion, gamma, violation, seed, classes.tolist(), bool(named)
            )
        )
        self.classes_ = classes
        if named:
            self.feature_names_in_ = np.array(named, dtype=object)
        if not self.reached_:
            message = f"gamma {gamma:g} was not reached: the violation is {self.violation_:.4g}"
            warnings.warn(f"{message}; raise `rounds`", ConvergenceWarning, stacklevel=2)
        return self

    @numpy_defaults()
    def predict_proba(self, X: Any) -> Floats:
        """Each row's chance of being given each class. Fairness holds for these chances."""
        features = self._features(X)
        chances = self._model.mixture.probabilities(features)
        return np.column_stack([1 - chances, chances])

    @numpy_defaults()
    def predict(self, X: Any, *, random_state: int | None = None) -> NDArray[Any]:
        """Classes drawn with those chances. The seed is that of `fit`, unless one is given."""
        features = self._features(X)
        seed = self._model.seed if random_state is None else _seed(random_state)
        drawn: NDArray[Any] = self.classes_[self._model.mixture.draw(features, seed).astype(int)]
        return drawn

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write versioned JSON, which `load` and `bl-verify predict` read."""
        check_is_fitted(self)
        self._model.save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return cls._of(TrainedMixture.load(path))

    @classmethod
    def _of(cls, model: TrainedMixture, **more: Any) -> Self:
        columns = model.mixture.columns
        fitted = cls(
            protected=list(model.protected),
            gamma=model.gamma,
            categorical=[name for name, is_text in columns.items() if is_text] or None,
            random_state=model.seed,
            **vars(model.criterion),
            **more,
        )
        fitted._hold(model)
        return fitted

    def _refuse_identifiers(self, features: list[Attribute]) -> None:
        """An `estimator` may have its own use for them, and cannot be saved."""
        if self.estimator is None:
            named = positions(self.categorical, [feature.name for feature in features])
            others = (feature for at, feature in enumerate(features) if at not in named)
            refuse_identifiers(others, "drop it from X; to keep it, name it in `categorical`")

    def _protected(self, features: list[Attribute], sensitive: Any) -> list[Attribute]:
        if self.protected is None and sensitive is None:
            return features
        protected = [features[i] for i in positions(self.protected, [a.name for a in features])]
        protected += [] if sensitive is None else sensitive_attributes(sensitive, features)
        if len({attribute.name for attribute in protected}) != len(protected) or not protected:
            raise InputError("give at least one protected column, and each of them once")
        return protected

    def _hold(self, model: TrainedMixture) -> None:
        self._model, self._takes_gaps = model, self.estimator is not None
        self.classes_ = np.array(model.classes)
        self.n_features_in_ = len(model.mixture.columns)
        self.__dict__.pop("feature_names_in_", None)
        if model.named:
            self.feature_names_in_ = np.array(list(model.mixture.columns), dtype=object)
        self.weights_ = model.mixture.weights.copy()
        self.violation_, self.reached_ = model.violation, model.violation <= model.gamma

    def _features(self, X: Any) -> list[Attribute]:
        check_is_fitted(self)
        mixture, owner = self._model.mixture, type(self).__name__
        return features_for(mixture, X, owner, self._takes_gaps, self.allow_unseen)


def _seed(random_state: object) -> int:
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31))
    return whole("random_state", random_state, 0)


def _mass(sample_weight: Any, labels: Mask) -> Floats:
    if sample_weight is None:
        return np.ones(len(labels))
    mass: Floats = check_array(
        as_column(sample_weight), ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if mass.shape != labels.shape:
        raise InputError(f"X has {len(labels):,} rows, but sample_weight has shape {mass.shape}")
    if mass.min() < 0:
        raise InputError(f"sample_weight holds {mass.min():g}, but a weight cannot be negative")
    if not (mass[labels].any() and mass[~labels].any()):
        cause = "sample_weight is zero for every row of one class"
        raise InputError(cause, hint="learning needs rows of both")
    return mass


def _two_classes(y: Any, rows: int) -> tuple[NDArray[Any], Mask]:
    if np.ma.is_masked(y):
        raise InputError("y has masked cells", hint="leave out the rows that have no label")
    # scikit-learn expects a warning for a y of shape (n, 1).
    y = check_array(
        column_or_1d(as_numpy(y), warn=True), ensure_2d=False, dtype=None, input_name="y"
    )
    check_classification_targets(y)
    classes, index = np.unique(y, return_inverse=True)
    if len(y) != rows:
        raise InputError(f"X has {rows:,} rows, but y has {len(y):,}")
    if len(classes) == 1:
        raise InputError(f"y has only one class, {classes[0]}", hint="learning needs rows of both")
    if len(classes) > 2:
        raise InputError(f"Only binary classification is supported. y has {len(classes)} classes")
    return classes, index == 1
