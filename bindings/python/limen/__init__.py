"""Fast, honest classification where the class that matters is rare.

>>> model = limen.Classifier("standardize | smote | svm | threshold(fn_cost=10)").fit(X, y)  # doctest: +SKIP

Recipes and options are those of the limen program; `limen.describe_step("smote")` explains one.
"""

from . import _native
from ._classifier import Classifier, load, tune
from ._native import LimenWarning
from ._page import Page
from ._predictions import Predictions, bootstrap, compare, cv, pr, roc, scores
from ._report import Report, describe_step
from ._sampler import Sampler

__version__ = _native.version()
__all__ = [
    "Classifier",
    "LimenWarning",
    "Page",
    "Predictions",
    "Report",
    "Sampler",
    "bootstrap",
    "compare",
    "cv",
    "describe_step",
    "load",
    "pr",
    "roc",
    "scores",
    "tune",
]
