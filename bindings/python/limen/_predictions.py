"""Validating recipes, and evaluating and comparing predictions."""

import ctypes
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sklearn.utils import column_or_1d

from . import _data
from ._native import Context, Handle, context_for, strings
from ._page import Page, write_page
from ._report import Report, read_report


@dataclass(frozen=True, repr=False, eq=False, match_args=False)
class Predictions:
    """Scores and labels for rows, beside their true classes. `report` is that of the call that made them."""

    _handle: Handle
    report: Report

    def evaluate(self, **options: Any) -> Report:
        """The metrics, as in `evaluate(fn_cost=10, bootstrap=2000)`, `evaluate(top=100)` or `evaluate(by="region")`."""
        return self._ask("evaluate", options)

    def calibration(self, **options: Any) -> Report:
        """Whether the probabilities are right: a table of bins, "slope" and "intercept". `plot` names an SVG file."""
        return self._ask("calibration", options)

    def gains(self, **options: Any) -> Report:
        """The lift and the cumulative capture of each decile, with "ks" and "gini"."""
        return self._ask("gains", options)

    def benefit(self, **options: Any) -> Report:
        """The decision curve, as in `benefit(at=[0.05, 0.1])`."""
        return self._ask("benefit", options)

    def plot(self, out: str | os.PathLike[str]) -> None:
        """Draws the scores of each class in an SVG file."""
        self._ask("predictions_plot", {"out": out})

    def html_report(self, out: str | os.PathLike[str] | None = None, **options: Any) -> Page:
        """One page about them, which a notebook shows. It is also written to any file `out`."""
        context, option_text = context_for(options)
        return write_page(context, "predictions_html_report", (self._handle,), out, option_text)

    def show(self) -> dict[str, Any]:
        """Each row's true class, label and scores, as a dict of arrays."""
        context = Context()
        return dict(read_report(context, context.make("report", "predictions_show", self._handle, "limit=all"))["rows"])

    def _ask(self, verb: str, options: Mapping[str, Any]) -> Report:
        context, option_text = context_for(options)
        return read_report(context, context.make("report", verb, self._handle, option_text))

    def __repr__(self) -> str:
        return f"<limen.Predictions of {self.report['rows']:.0f} rows>"


def cv(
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
) -> Predictions:
    """Cross-validates a recipe, refitting all of it in each fold, as in `cv(X, y, recipe, folds=5, seed=1)`.

    With `time`, a column's name or each row's date or number, each fold is scored by a fit to earlier rows.
    """
    return _validate("cv", (X, y, _data.Roles(sample_weight, groups, counts, time), positive), recipe, options)


def bootstrap(
    X: Any,
    y: Any,
    recipe: str = "auto",
    *,
    sample_weight: Any = None,
    groups: Any = None,
    counts: Any = None,
    positive: Any = None,
    **options: Any,
) -> Predictions:
    """As `cv`, for the out-of-bag rows of each of `rounds` bootstrap samples."""
    return _validate("bootstrap", (X, y, _data.Roles(sample_weight, groups, counts), positive), recipe, options)


def scores(
    y_score: Any,
    y: Any,
    *,
    sample_weight: Any = None,
    groups: Any = None,
    counts: Any = None,
    positive: Any = None,
    **options: Any,
) -> Predictions:
    """Takes another tool's scores, larger meaning more positive, with `threshold` and `invert` as options.

    Text and booleans are taken as its labels, and so are numbers with `labels=True`.
    """
    are_labels, output = options.pop("labels", False), column_or_1d(y_score)
    context, option_text = context_for(options)
    column = _data.one_column(context, output, are_labels or output.dtype.kind not in "iuf")
    data = _data.with_roles(context, column, _data.labels_of(y), _data.Roles(sample_weight, groups, counts), positive)
    return predictions(context, "scores", data, option_text)


def roc(named: Mapping[str, Predictions], **options: Any) -> Report:
    """ROC curves, their hull, and the best classifier and threshold, as in `roc({"a": a}, plot="roc.svg")`."""
    return _on_predictions("roc", named, options)


def pr(named: Mapping[str, Predictions], **options: Any) -> Report:
    """Precision-recall curves."""
    return _on_predictions("pr", named, options)


def compare(named: Mapping[str, Predictions], **options: Any) -> Report:
    """Tests whether predictions of the same rows differ, and gives a "verdict"."""
    return _on_predictions("compare", named, options)


def predictions(context: Context, verb: str, *arguments: Any) -> Predictions:
    handle, report = context.run("predictions", verb, *arguments)
    return Predictions(handle, read_report(context, report))


def _validate(verb: str, rows: tuple[Any, Any, _data.Roles, Any], recipe: str, options: dict[str, Any]) -> Predictions:
    table = _data.take_table_options(options)
    context, option_text = context_for(options)
    data = _data.labelled(context, *rows, table)
    return predictions(context, verb, data, _data.checked_recipe(recipe), option_text)


def _on_predictions(verb: str, named: Mapping[str, Predictions], options: Mapping[str, Any]) -> Report:
    if not isinstance(named, Mapping) or not all(isinstance(own, Predictions) for own in named.values()):
        raise TypeError(f"{verb} takes a dict from names to limen.Predictions")
    context, option_text = context_for(options)
    handles = (ctypes.c_void_p * len(named))(*(own._handle.value for own in named.values()))
    names = strings([str(name) for name in named])
    return read_report(context, context.make("report", verb, handles, names, len(named), option_text))
