"""A recipe of samplers as a step of imbalanced-learn's pipeline."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.utils import InputTags, Tags

from . import _data, _frames
from ._native import Array, Context, Handle, seed_of
from ._report import read_report


# imbalanced-learn reads these tags beside scikit-learn's. Its own classes for them are private.
@dataclass
class _InputTags(InputTags):
    dataframe: bool = True


@dataclass
class _SamplerTags:
    sample_indices: bool = True


@dataclass
class _Tags(Tags):
    sampler_tags: _SamplerTags = field(default_factory=_SamplerTags)


class Sampler(OneToOneFeatureMixin, BaseEstimator):
    """Runs a recipe such as "standardize | smote | enn". Scaling affects only the distances: rows keep their units.

    Validate with the sampler inside the pipeline or the recipe. Metrics from rows that were resampled first leak.
    A frame's ids and dates take no part, and come back from each row's source. The parameters are those of
    `Classifier`, without `options`.

    Attributes
    ----------
    sample_indices_ : For each new row, the row that it is or was made from.
    neighbors_ : The partner of each synthetic row, and -1 for any other.
    sampling_strategy_ : How many rows each class has after resampling.
    report_ : What the resampling reported.
    """

    # For pickles from before it was a parameter.
    random_state: Any = None

    def __init__(
        self,
        recipe: str = "smote",
        *,
        positive: Any = None,
        seed: int = 0,
        threads: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.recipe = recipe
        self.positive = positive
        self.seed = seed
        self.threads = threads
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> "Sampler":
        self.fit_resample(X, y)
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The new rows and their classes, each in the kind that it came in. y may also have a column of 0 and 1
        for each class."""
        if _data.has_step(self.recipe, "log|poly|gaussian|target_encode|dates|words"):
            raise ValueError(
                "a pipeline skips its samplers when it predicts, so a Sampler cannot change the columns; "
                "put steps such as `log`, `poly` and `words` in the recipe of a limen.Classifier"
            )
        context, labels = Context(seed=seed_of(self.seed, self.random_state), threads=self.threads), _labels_of(y)
        features, (_, self.n_features_in_) = _data.features(context, X, reads_strings=False)
        before = _data.with_roles(context, features, labels, _data.Roles(), self.positive)
        data, report = context.run("data", "resample", before, _data.checked_recipe(self.recipe), None)
        rows, width = context.sizes(2, "data_shape", data)
        if (context.copy(np.float64, rows, "data_weights", data) != 1).any():
            raise ValueError("a Sampler cannot pass on weights; put `reweight` in the recipe of a limen.Classifier")
        sources = self.sample_indices_ = np.empty(rows, np.int64)
        self.neighbors_ = context.copy(np.int64, rows, "data_origins", data, sources)
        self.report_ = read_report(context, report)
        classes, codes = np.unique(labels, return_inverse=True)
        counts = np.bincount(codes[sources], minlength=len(classes))
        self.sampling_strategy_ = dict(zip(classes.tolist(), counts.tolist(), strict=True))
        self.__dict__.pop("feature_names_in_", None)
        if (names := _frames.names_of(X)) is not None:
            self.feature_names_in_ = np.array(names, dtype=object)
        return self._rows(context, data, (rows, width), X), _classes(y, labels, sources)

    def _rows(self, context: Context, data: Handle, shape: tuple[int, int], X: Any) -> Any:
        dtype = np.float32 if getattr(X, "dtype", None) == np.dtype(np.float32) else np.float64
        if scipy.sparse.issparse(X):
            return type(X)(_sparse(context, data, shape), dtype=dtype)
        values = context.copy(np.float64, shape, "data_values", data)
        if (frame := _frames.frame_of(X)) is None:
            return values.tolist() if isinstance(X, list) else values.astype(dtype, copy=False)
        columns, names = self.report_["columns"], _frames.names_of(X)
        position_of = {name: at for at, name in enumerate(names or columns["name"])}
        numbers = {
            position_of[columns["name"][at]]: values[:, at] for at in np.flatnonzero(columns["type"] == "number")
        }
        levels = {}
        if categories := columns["name"][columns["type"] == "category"].tolist():
            shown = read_report(context, context.make("report", "data_show", data, "limit=all"))["rows"]
            levels = {position_of[name]: shown[name] for name in categories}
        return _frames.like(frame, self.sample_indices_, numbers, levels)

    def __sklearn_tags__(self) -> Any:
        usual = super().__sklearn_tags__()
        tags = _Tags(**{own.name: getattr(usual, own.name) for own in fields(Tags)})
        tags.estimator_type, tags.input_tags = "sampler", _InputTags()
        tags.input_tags.sparse = tags.target_tags.required = True
        needs_values = _data.has_step(self.recipe, r"(?!oversample|undersample)\w+")
        tags.input_tags.allow_nan = _data.has_step(self.recipe, "impute") or not needs_values
        return tags


def _labels_of(y: Any) -> Array:
    if y is None or np.ndim(table := np.asarray(y)) != 2 or table.shape[1] == 1:
        return _data.labels_of(y)
    if not (np.isin(table, (0, 1)).all() and (table.sum(axis=1) == 1).all()):
        raise ValueError(
            "Multilabel and multioutput targets are not supported. Give y as one column, or with one 1 in each row"
        )
    return np.asarray(table.argmax(axis=1))


def _classes(y: Any, labels: Array, sources: Array) -> Any:
    if (found := _frames.rows_of(y, sources)) is not None:
        return found
    chosen = (labels if np.size(y) == len(labels) else np.asarray(y))[sources]
    return chosen.tolist() if isinstance(y, list) else chosen


def _sparse(context: Context, data: Handle, shape: tuple[int, int]) -> Any:
    [count] = context.sizes(1, "data_entry_count", data)
    rows, columns = np.empty(count, np.uintp), np.empty(count, np.uintp)
    values = context.copy(np.float64, count, "data_entries", data, rows, columns)
    return scipy.sparse.coo_array((values, (rows.astype(np.intp), columns.astype(np.intp))), shape)
