"""`standardize`, `minmax`, `impute` and `poly` against scikit-learn."""

import numpy as np
from harness import EPSILON, Trial, are_close, require_close
from problems import Array, Problem
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler

from limen import _data
from limen._native import Context


def transformed(trial: Trial, step: str, problem: Problem) -> Array:
    """The probes as the learner sees them. The binding has no method for this."""
    model, context = trial.fit(f"{step} | naive_bayes", problem), Context(threads=1)
    probes, _ = _data.features(context, problem.as_input(problem.probes))
    data, _ = trial.call(context.run, "data", "transform", model._model.handle, probes, None)
    rows, width = context.sizes(2, "data_shape", data)
    return context.copy(np.float64, (rows, width), "data_values", data)


def compare_scalings(trial: Trial, problem: Problem, ours: Array, theirs: Array, origins: Array, units: Array) -> None:
    """`origins` and `units` follow the definition, in extended precision."""
    varies = np.ptp(problem.with_positive_weight()[0], axis=0) > 0
    origins, units = origins * (not problem.is_sparse), np.where(varies, units, np.inf)
    wanted = (problem.probes - origins) / units
    # An origin that is stored as a double is off by its rounding.
    tolerance = 1e-12 * (1 + abs(wanted)) + 2 * EPSILON * abs(origins) / units
    require_close("values", ours, wanted, tolerance)
    for column in range(len(units)):
        if not are_close(ours[:, column], theirs[:, column], 2 * tolerance[:, column]):
            if not varies[column]:
                trial.known_difference("a constant column becomes 0")
            elif np.ptp(theirs[:, column]) < 1e-3 * np.ptp(ours[:, column]):
                trial.known_difference("a tiny column is still scaled")
            else:
                trial.known_difference("limen follows the definition, and scikit-learn loses digits or overflows")


def check_standardize(trial: Trial) -> None:
    problem = trial.draw(powers=900)
    ours, (x, _, weights) = transformed(trial, "standardize", problem), problem.with_positive_weight()
    theirs = StandardScaler(with_mean=not problem.is_sparse).fit(x, sample_weight=weights).transform(problem.probes)
    centred = x.astype(np.longdouble) - problem.centre()
    means = np.average(centred, axis=0, weights=weights)
    std_devs = np.average((centred - means) ** 2, axis=0, weights=weights) ** 0.5
    compare_scalings(trial, problem, ours, theirs, means + problem.centre(), std_devs)


def check_minmax(trial: Trial) -> None:
    problem = trial.draw(powers=900)
    ours, x = transformed(trial, "minmax", problem), problem.with_positive_weight()[0]
    peer = MinMaxScaler().fit(x)
    theirs = problem.probes * peer.scale_ if problem.is_sparse else peer.transform(problem.probes)
    compare_scalings(trial, problem, ours, theirs, x.min(axis=0), np.ptp(x.astype(np.longdouble), axis=0))


def check_impute(trial: Trial) -> None:
    problem = trial.draw(powers=900)
    problem.x[trial.random.random(problem.x.shape) < trial.pick(0.05, 0.3, 0.9)] = np.nan
    problem.probes = np.vstack([problem.x, np.full(problem.x.shape[1], np.nan)])
    # The peer takes no weights, so it gets each row that many times. Their scale must not matter.
    repeats = np.ceil(problem.weight()).clip(max=9).astype(int)
    problem.weights = None if problem.weights is None else repeats * trial.pick(1, 1, 0.1, 1 / 3)
    indicators = trial.pick(True, False)
    peer = SimpleImputer(strategy="median", keep_empty_features=True, add_indicator=indicators)
    theirs = peer.fit(problem.x.repeat(repeats, axis=0)).transform(problem.probes)
    if indicators:
        is_empty = np.isnan(problem.x[repeats > 0][:, peer.indicator_.features_]).all(axis=0)
        trial.known_difference("a column with no value has no indicator", is_empty.any())
        theirs = np.delete(theirs, problem.x.shape[1] + np.flatnonzero(is_empty), axis=1)
    ours = transformed(trial, "impute" if indicators else "impute(indicators=false)", problem)
    require_close("values", ours, theirs, 2 * EPSILON * abs(theirs))


def check_poly(trial: Trial) -> None:
    problem = trial.draw(powers=100)
    problem.x, problem.probes = problem.x[:, :8], problem.probes[:, :8]
    degree, powers = trial.pick(1, 2, 3, 4), trial.pick(True, False)
    ours = transformed(trial, f"poly(degree={degree}, powers={str(powers).lower()})", problem)
    theirs = PolynomialFeatures(degree, interaction_only=not powers, include_bias=False).fit_transform(problem.probes)
    require_close("values", ours, theirs, degree * EPSILON * abs(theirs))


CHECKS = {"standardize": check_standardize, "minmax": check_minmax, "impute": check_impute, "poly": check_poly}
