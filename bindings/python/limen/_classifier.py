"""A recipe as a scikit-learn classifier."""

import ctypes
import os
import re
import warnings
from collections.abc import Callable, Mapping
from itertools import chain
from typing import Any, TypeVar

import numpy as np
import scipy.sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from . import _data, _frames
from ._native import Array, Context, Handle, LimenWarning, context_for, format_options, seed_of
from ._page import Page, write_page
from ._predictions import Predictions, predictions
from ._report import Report, read_report

_Self = TypeVar("_Self", bound="Classifier")


class _Model:
    """A model's handle and its description. It pickles as the bytes of its file."""

    def __init__(self, context: Context, handle: Handle) -> None:
        self.handle = handle
        self.about = read_report(context, context.make("report", "model_describe", handle, None))
        self.classes: list[str] = list(self.about["classes"]["class"])
        self.cost_columns = [own for name in ("fn_cost", "fp_cost") if isinstance(own := self.about.get(name), str)]
        self._has_only_numbers = set(self.about["columns"]["type"]) == {"number"} and not self.cost_columns

    def takes_raw(self, X: Any) -> bool:
        """Making data takes time for each column, which a few wide sparse rows cannot repay."""
        if not (scipy.sparse.issparse(X) and X.ndim == 2 and X.dtype.kind in "biuf" and self._has_only_numbers):
            return False
        return bool(X.shape[1] == self.about["features"] and 0 < X.shape[0] <= min(64, X.shape[1] // 100))

    def __reduce__(self) -> tuple[Callable[[bytes], "_Model"], tuple[bytes]]:
        context, start = Context(), ctypes.POINTER(ctypes.c_char)()
        [length] = context.sizes(1, "model_to_bytes", self.handle, ctypes.byref(start))
        # Not ctypes.string_at, whose length is a C int.
        return _model_from_bytes, (bytes(start[:length]),)


# Pickles name this function and `Classifier` with their module, so neither can move.
def _model_from_bytes(contents: bytes) -> _Model:
    context = Context()
    return _Model(context, context.make("model", "model_from_bytes", contents, len(contents)))


def _has_probabilities(classifier: "Classifier") -> bool:
    if hasattr(classifier, "_model"):
        return bool(classifier._model.about["probabilities"])
    return _data.has_step(classifier.recipe, "logistic|lda|mlp|naive_bayes|knn|tree|forest|boost|auto|calibrate")


def _margins(scores: Array, threshold: float) -> Array:
    """Finite, in the order of the scores, and above 0 just where they reach the threshold."""
    limits = np.finfo(np.float64)
    with np.errstate(over="ignore", under="ignore"):
        if np.isfinite(threshold):
            distances = np.abs(scores - threshold)
        else:
            # The model predicts positive for every row or none, so the whole line of scores is mapped to one side of 0.
            distances = np.exp(-np.sign(threshold) * np.arcsinh(scores))
    return np.asarray(np.where(scores >= threshold, 1, -1) * distances.clip(limits.smallest_subnormal, limits.max))


class Classifier(ClassifierMixin, BaseEstimator):
    """Fits a recipe such as "standardize | smote | svm | threshold(fn_cost=10)".

    X is an array, a sparse matrix or a data frame. A frame's columns are matched by name, its strings are read as a
    file's cells are, and its ids and dates are not features.

    Parameters
    ----------
    recipe : The steps, as in the limen program. By default limen chooses them.
    positive : The class that matters. By default 1, True, "yes" and the like, or else the rarer of two.
    seed : The seed of every random draw.
    threads : How many threads a call may use. By default all cores.
    random_state : An integer, a RandomState or a Generator. Unless it is None, it takes the place of `seed`.
    options : Options for the table and the fit, such as `{"text": ["note"], "missing": [-999], "gap": 30}`.

    Attributes
    ----------
    classes_ : The classes, sorted.
    positive_ : The positive class, or None if there are more than two.
    report_ : What the fit reported.
    """

    classes_: Array
    # For pickles from before they were parameters.
    random_state: Any = None
    options: Mapping[str, Any] | None = None

    def __init__(
        self,
        recipe: str = "auto",
        *,
        positive: Any = None,
        seed: int = 0,
        threads: int | None = None,
        random_state: Any = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.recipe = recipe
        self.positive = positive
        self.seed = seed
        self.threads = threads
        self.random_state = random_state
        self.options = options

    def fit(
        self: _Self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, counts: Any = None, time: Any = None
    ) -> _Self:
        """Inner folds, as of `calibrate` and `threshold`, keep rows with equal `groups` together, or follow the `time`,
        which is a column's name or each row's date or number."""
        context, options = (
            Context(seed=seed_of(self.seed, self.random_state), threads=self.threads),
            {**(self.options or {})},
        )
        rows, table = (X, y, _data.Roles(sample_weight, groups, counts, time)), _data.take_table_options(options)
        return self._train("fit", context, rows, table, format_options(options))

    def predict(self, X: Any) -> Array:
        """Each row's label, by the recipe's threshold if it has one."""
        labels = self._score(X, "labels")
        return np.asarray(self.classes_[np.argsort(self._order)][labels[:, 0]])

    def scores(self, X: Any) -> Array:
        """limen's own scores: for two classes one, larger meaning more like `positive_`; else one for each class."""
        scores = self._score(X, "scores")
        return scores.ravel() if len(self.classes_) == 2 else scores[:, self._order]

    def decision_function(self, X: Any) -> Array:
        """For two classes ±(score − threshold), positive for `classes_[1]`; else the scores. It is always finite."""
        scores = self.scores(X)
        if scores.ndim == 2:
            return scores
        margins = _margins(scores, self._model.about.get("threshold", 0.0))
        return margins if self.positive_ == self.classes_[1] else -margins

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> Array:
        """Probabilities at the true class priors, whatever sampler was used. The label need not be the likeliest."""
        return self._score(X, "probabilities")[:, self._order]

    def predict_file(self, path: str | os.PathLike[str], out: str | os.PathLike[str], **options: Any) -> Report:
        """Scores a CSV or Parquet file of any size into another. Options include `keep`, `reasons` and `separator`."""
        check_is_fitted(self)
        context, option_text = self._open({**options, "out": out})
        made = context.make("report", "predict_file", self._model.handle, os.fsdecode(path), option_text)
        return read_report(context, made)

    def test(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, counts: Any = None) -> Predictions:
        """Predictions beside the true classes, with their metrics as `report`, for `limen.roc` and `limen.compare`."""
        context = self._context()
        data = self._labelled(context, X, y, _data.Roles(sample_weight, groups, counts))
        scored = predictions(context, "predict", self._model.handle, data, None)
        return Predictions(scored._handle, scored.evaluate())

    def inspect(self) -> Report:
        """What the model learnt."""
        check_is_fitted(self)
        context = Context()
        return read_report(context, context.make("report", "inspect", self._model.handle, None))

    def explain(self, X: Any, *, for_class: Any = None, plot: str | os.PathLike[str] | None = None) -> Report:
        """Divides scores into "base", the mean in training, and a contribution from each feature.

        For one row they are the table "contributions", and for more "by_row". With more than two classes, each row's
        highest score is explained, or else that `for_class`.
        """
        context, options = self._open({"class": for_class, "plot": plot})
        return self._ask(context, "explain", self._features(context, X)[0], options)

    def reasons(self, X: Any, count: int = 3) -> dict[str, Any]:
        """Each row's label and score, and the features that contribute most to that, as a dict of arrays."""
        context, options = self._open({"reasons": count})
        data, _ = self._features(context, X)
        return predictions(context, "predict", self._model.handle, data, options).show()

    def importance(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, counts: Any = None, **options: Any
    ) -> Report:
        """How much worse a `metric` is when each feature is shuffled, with an interval."""
        context, option_text = self._open(options)
        data = self._labelled(context, X, y, _data.Roles(sample_weight, groups, counts))
        return self._ask(context, "importance", data, option_text)

    def drift(self, X: Any, **options: Any) -> Report:
        """How far each feature, and the score, have moved from the training rows."""
        context, option_text = self._open(options)
        data, _ = self._features(context, X, keeps_others=True, finds_ids=True)
        return self._ask(context, "drift", data, option_text)

    def html_report(
        self,
        X: Any,
        y: Any,
        out: str | os.PathLike[str] | None = None,
        *,
        sample_weight: Any = None,
        groups: Any = None,
        counts: Any = None,
        **options: Any,
    ) -> Page:
        """One page on whether the model is of use, which a notebook shows. It is also written to any file `out`."""
        context, option_text = self._open(options)
        data = self._labelled(context, X, y, _data.Roles(sample_weight, groups, counts))
        return write_page(context, "html_report", (self._model.handle, data), out, option_text)

    def plot(self, X: Any, y: Any, out: str | os.PathLike[str], axes: tuple[str, str] | str | None = None) -> None:
        """Draws, in an SVG file, the decision regions over the two features that `axes` names, or the effect of one."""
        context, (across, up) = self._context(), (axes, None) if axes is None or isinstance(axes, str) else axes
        data = _data.with_roles(context, self._features(context, X)[0], _data.labels_of(y), _data.Roles(), None)
        context.call("plot", self._model.handle, data, format_options({"x": across, "y": up, "out": out}))

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Writes a model file, which limen opens in every language, or else the `format` "onnx" or "libsvm"."""
        check_is_fitted(self)
        Context().call("model_save", self._model.handle, os.fsdecode(path), format_options({"format": format}))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = _data.has_step(self.recipe, "impute|naive_bayes|tree|forest|boost|auto")
        tags.classifier_tags.multi_class = not _data.has_step(self.recipe, r"threshold(?!\(\s*costs)|one_class_svm")
        return tags

    def _context(self) -> Context:
        return Context(threads=self.threads)

    def _open(self, options: Mapping[str, Any]) -> tuple[Context, str]:
        return context_for({"threads": self.threads, **options})

    def _ask(self, context: Context, verb: str, data: Handle, options: str) -> Report:
        return read_report(context, context.make("report", verb, self._model.handle, data, options))

    def _labelled(self, context: Context, X: Any, y: Any, roles: _data.Roles) -> Handle:
        features, _ = self._features(context, X, keeps_others=True, finds_ids=roles.groups is None)
        return _data.with_roles(context, features, _data.labels_of(y), roles, None)

    def _train(
        self: _Self,
        verb: str,
        context: Context,
        rows: tuple[Any, Any, _data.Roles],
        table: dict[str, Any],
        options: str,
    ) -> _Self:
        X, y, roles = rows
        recipe, (features, (_, width)) = (
            _data.checked_recipe(self.recipe),
            _data.training_features(context, X, roles, table),
        )
        y = _data.labels_of(y)
        data = _data.with_roles(context, features, y, roles, self.positive, table.get("rest"))
        try:
            handle, report = context.run("model", verb, data, recipe, options)
        except ValueError as error:
            if "needs two classes" not in str(error):
                raise
            # scikit-learn recognises this error by these words.
            raise ValueError(f"Only binary classification is supported. {error}") from None
        # A model's classes are those of the rows of positive weight, in the order of their codes.
        codes = context.copy(np.int32, len(y), "data_labels", data)
        counting = np.flatnonzero(np.all([np.ones(len(y)), *roles.amounts()], axis=0))
        examples = np.full(codes.max() + 1, -1)
        examples[codes[counting]] = counting
        model, classes = _Model(context, handle), y[examples[examples >= 0]]
        if table.get("rest") is not None or (y.dtype.kind in "OU" and model.classes != classes.tolist()):
            # Some classes were merged, under the model's names.
            classes = np.array(model.classes, dtype=object)
        self._adopt(model, classes, read_report(context, report))
        # As in scikit-learn, these describe X, with any ids and dates that the model does not read.
        self.n_features_in_ = int(width)
        if (names := _frames.names_of(X)) is not None:
            self.feature_names_in_ = np.array(names, dtype=object)
        return self

    def _adopt(self, model: _Model, classes: Array, report: Report) -> None:
        """`classes` has the caller's value for each of the model's."""
        self._model, self.report_, self._order = model, report, np.argsort(classes)
        self.classes_ = classes[self._order]
        self.positive_ = classes[model.classes.index(model.about["positive"])] if len(classes) == 2 else None
        self.n_features_in_ = int(model.about["features"])
        self.__dict__.pop("feature_names_in_", None)
        if model.about["named"]:
            self.feature_names_in_ = model.about["columns"]["name"]

    def _features(
        self, context: Context, X: Any, keeps_others: bool = False, finds_ids: bool = False
    ) -> tuple[Handle, int]:
        """If it `keeps_others` of X's columns and `finds_ids`, they may give the rows their ids and groups."""
        check_is_fitted(self)
        has_names = _frames.names_of(X) is not None
        if has_names and self._model.about["named"]:
            wanted = list(self._model.about["columns"]["name"])
            frame = _frames.only(X, {*wanted, *self._model.cost_columns}, keeps_others)
            others = None if finds_ids else sorted(set(frame.columns) - set(wanted), key=str) or None
            options = {"features": wanted, "ignore": others} if set(wanted) <= set(frame.columns) else None
            return _data.features(context, frame, options)[0], len(frame)
        if has_names:
            message = "X has column names, but the model was fitted without; columns are matched by position"
            warnings.warn(message, LimenWarning, stacklevel=4)
        data, (rows, width) = _data.features(context, X)
        is_wider = self._model.about["takes_more_features"] and width > self.n_features_in_
        if width not in (self.n_features_in_, self._model.about["features"]) and not is_wider:
            raise ValueError(
                f"X has {width} features, but Classifier is expecting {self.n_features_in_} features as input"
            )
        return data, int(rows)

    def _score(self, X: Any, output: str) -> Array:
        """A matrix of the "scores", the "probabilities" or the "labels"."""
        check_is_fitted(self)
        context, model, classes = self._context(), self._model, len(self.classes_)
        width = {"scores": 1 if classes == 2 else classes, "probabilities": classes, "labels": 1}[output]
        dtype = np.int32 if output == "labels" else np.float64
        if not model.takes_raw(X):
            data, rows = self._features(context, X)
            scored, _ = context.run("predictions", "predict", model.handle, data, None)
            return context.copy(dtype, (rows, width), f"predictions_{output}", scored)
        out: Array = np.empty((X.shape[0], width), dtype)
        buffers = [(out, out.size) if own == output else (None, 0) for own in ("scores", "probabilities", "labels")]
        context.call("model_score_csr", model.handle, *_data.compressed(X.tocsr()), *chain(*buffers))
        return out


def tune(
    X: Any,
    y: Any,
    recipe: str = "auto",
    *,
    sample_weight: Any = None,
    groups: Any = None,
    counts: Any = None,
    time: Any = None,
    positive: Any = None,
    **options: Any,
) -> Classifier:
    """Searches a recipe such as "svm(c=try(1, 10))", and returns the winner, fitted to all the rows.

    Options include `metric`, `folds`, `fn_cost` and `seed`. The result's `report_` has every candidate's score.
    """
    table = _data.take_table_options(options)
    context, option_text = context_for(options)
    settings = {name: options[name] for name in ("seed", "threads", "random_state") if name in options}
    kept = table | {name: value for name, value in options.items() if name == "gap"}
    winner = Classifier(recipe, positive=positive, options=kept or None, **settings)
    winner._train("tune", context, (X, y, _data.Roles(sample_weight, groups, counts, time)), table, option_text)
    winner.recipe = winner.report_["recipe"]
    return winner


def load(path: str | os.PathLike[str]) -> Classifier:
    """Opens a model file from any language, or one of LIBSVM or LIBLINEAR.

    Its classes are integers or booleans if all look so, and else strings.
    """
    context = Context()
    model = _Model(context, context.make("model", "model_read", os.fsdecode(path), None))
    if all(re.fullmatch(r"0|-?[1-9]\d{0,17}", name) for name in model.classes):
        classes: Array = np.array([int(name) for name in model.classes])
    elif sorted(name.lower() for name in model.classes) == ["false", "true"]:
        classes = np.array([name.lower() == "true" for name in model.classes])
    else:
        classes = np.array(model.classes, dtype=object)
    classifier = Classifier(model.about["recipe"])
    classifier._adopt(model, classes, model.about)
    classifier.positive = classifier.positive_
    return classifier
