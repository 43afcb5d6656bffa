"""A recipe of samplers as a step of imbalanced-learn's pipeline."""

from typing import Any

import numpy as np
import scipy.sparse
from sklearn.base import BaseEstimator

from . import _data
from ._native import Array, Context, Handle
from ._report import read_report


class Sampler(BaseEstimator):
    """Runs a recipe such as "standardize | smote | enn". Scalings only shape the distances: rows keep their units.

    Validate with the sampler inside the pipeline or the recipe. Figures from rows that were resampled first leak.

    Attributes
    ----------
    sample_indices_ : For each new row, the row that it is or was made from.
    neighbors_ : The partner of each synthetic row, and -1 for any other.
    report_ : What the resampling reported.
    """

    def __init__(
        self, recipe: str = "smote", *, positive: Any = None, seed: int = 0, threads: int | None = None
    ) -> None:
        self.recipe = recipe
        self.positive = positive
        self.seed = seed
        self.threads = threads

    def fit(self, X: Any, y: Any) -> "Sampler":
        self.fit_resample(X, y)
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The new rows and their classes, each in the kind that it came in."""
        if _data.has_step(self.recipe, "log|poly|gaussian"):
            raise ValueError(
                "a pipeline skips its samplers when it predicts, so a Sampler cannot change the columns; "
                "put `log`, `poly` or `gaussian` in the recipe of a limen.Classifier"
            )
        context, labels = Context(seed=self.seed, threads=self.threads), _data.labels_of(y)
        features, (_, self.n_features_in_) = _data.features(context, X)
        before = _data.with_roles(context, features, labels, None, None, self.positive)
        data, report = context.run("data", "resample", before, _data.checked_recipe(self.recipe), None)
        rows, width = context.sizes(2, "data_shape", data)
        if (context.copy(np.float64, rows, "data_weights", data) != 1).any():
            raise ValueError("a Sampler cannot pass on weights; put `reweight` in the recipe of a limen.Classifier")
        sources = self.sample_indices_ = np.empty(rows, np.int64)
        self.neighbors_ = context.copy(np.int64, rows, "data_origins", data, sources)
        self.report_ = read_report(context, report)
        new_y = y.iloc[sources].reset_index(drop=True) if hasattr(y, "iloc") else labels[sources]
        if scipy.sparse.issparse(X):
            return type(X)(_sparse(context, data, (rows, width))), new_y
        values = context.copy(np.float64, (rows, width), "data_values", data)
        if _data.is_frame(X):
            return self._frame(context, data, values, X), new_y
        return values.astype(X.dtype, copy=False) if getattr(X, "dtype", None) == np.float32 else values, new_y

    def _frame(self, context: Context, data: Handle, values: Array, X: Any) -> Any:
        names, is_category = self.report_["columns"]["name"], self.report_["columns"]["type"] == "category"
        own_names = _data.names_of(X) or [f"x{position + 1}" for position in range(X.shape[1])]
        frame = type(X)(values, columns=X.columns if list(names) == own_names else names)
        if is_category.any():
            shown = read_report(context, context.make("report", "data_show", data, "limit=all"))["rows"]
            for position in np.flatnonzero(is_category):
                old = X.iloc[:, own_names.index(names[position])]
                # Each level comes back as the caller's own value, from the first row that had it.
                firsts = old.drop_duplicates().reset_index(drop=True)
                row_of = {str(level): row for row, level in enumerate(firsts)}
                frame.isetitem(
                    position, firsts.reindex([row_of.get(level, -1) for level in shown[names[position]]]).array
                )
        return frame

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "sampler"
        tags.input_tags.sparse = tags.target_tags.required = True
        return tags


def _sparse(context: Context, data: Handle, shape: tuple[int, int]) -> Any:
    [count] = context.sizes(1, "data_entry_count", data)
    rows, columns = np.empty(count, np.uintp), np.empty(count, np.uintp)
    values = context.copy(np.float64, count, "data_entries", data, rows, columns)
    return scipy.sparse.coo_array((values, (rows.astype(np.intp), columns.astype(np.intp))), shape)
