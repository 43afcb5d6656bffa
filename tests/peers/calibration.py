"""`calibrate` against scikit-learn's curves, on the out-of-fold scores that `cv` gives for the same folds."""

from collections.abc import Callable
from functools import partial

import numpy as np
from harness import Trial, are_close, require, require_close
from problems import Array
from scipy.special import expit
from sklearn.calibration import _sigmoid_calibration
from sklearn.isotonic import IsotonicRegression

import limen

Curve = Callable[[Array], Array]


def targets_of(is_own: Array, weights: Array) -> tuple[Array, Array]:
    """Platt's targets, and the weights in units of the lighter class's mean."""
    weights = weights / min(weights[is_own].mean(), weights[~is_own].mean())
    positive, negative = weights[is_own].sum(), weights[~is_own].sum()
    return np.where(is_own, (positive + 1) / (positive + 2), 1 / (negative + 2)), weights


def clip_outliers(scores: Array, is_own: Array) -> Array:
    clipped = scores.copy()
    for side, rows in ((1, is_own), (-1, ~is_own)):
        inner, outer = np.quantile(side * scores[rows], [0.25, 0.75], method="lower")
        if inner < outer:
            clipped[rows] = side * np.minimum(side * scores[rows], outer + 20 * (outer - inner))
    return clipped


def check_sigmoid(trial: Trial, line: dict[str, Array], scores: Array, is_own: Array, weights: Array) -> Curve:
    (targets, weights), clipped = targets_of(is_own, weights), clip_outliers(scores, is_own)
    trial.known_difference("a score far out on its own side is clipped", (clipped != scores).any())
    # The peer's search suits scores of about 1.
    units = (clipped - clipped.mean()) / (np.ptp(clipped) or 1) * (np.ptp(clipped) > 0)
    negated_slope, level = _sigmoid_calibration(units, is_own.astype(int), weights)
    ours, theirs = line["slope"] * clipped + line["intercept"], -(negated_slope * units + level)
    if not are_close(expit(ours), expit(theirs), 1e-5):
        losses = [weights @ (np.logaddexp(0, odds) - targets * odds) for odds in (ours, theirs)]
        is_flat = line["slope"] == 0 and are_close(expit(ours[0]), np.average(targets, weights=weights), 1e-12)
        require(
            trial.known_difference("the sigmoid never decreases", negated_slope > 0 and is_flat)
            or trial.known_difference("limen's cross-entropy is no higher", losses[0] <= losses[1]),
            f"the cross-entropy is {losses[0]}, and scikit-learn's {losses[1]}",
        )
    return lambda new: np.asarray(expit(line["slope"] * new + line["intercept"]))


def check_isotonic(trial: Trial, knots: dict[str, Array], scores: Array, is_own: Array, weights: Array) -> Curve:
    # The peer gets Platt's targets, and ranks, as it merges scores within 1e-15 of each other.
    (targets, weights), (levels, ranks) = targets_of(is_own, weights), np.unique(scores, return_inverse=True)
    theirs = IsotonicRegression().fit(ranks, targets, weights).predict(np.arange(len(levels)))
    require_close("the curve", np.interp(levels, knots["score"], knots["probability"]), theirs, 1e-9)
    return lambda new: np.asarray(np.interp(new, levels, theirs))


def check(method: str, trial: Trial) -> None:
    problem, folds = trial.draw(classes=4, min_rows=3), trial.pick(2, 3)
    learner = trial.pick("naive_bayes", "least_squares(ridge=1)", "logistic")
    counted = problem.weight() > 0
    distinct = (len(np.unique(problem.x[counted & (problem.y == own)], axis=0)) for own in range(problem.classes))
    if trial.known_difference("the copies of a row stay in one fold", min(distinct) < folds):
        return
    model = trial.fit(f"{learner} | calibrate(method={method}, folds={folds})", problem)
    options = {"sample_weight": problem.weights, "folds": folds, "threads": 1}
    out_of_fold = trial.call(limen.cv, problem.as_input(problem.x), problem.y, learner, **options).show()
    rows, table, probes = (
        out_of_fold["row"].astype(int) - 1,
        model.inspect()["calibration"],
        problem.as_input(problem.probes),
    )
    counts = problem.weight()[rows] > 0
    rows, new, probabilities = rows[counts], trial.scores(model, probes).reshape(len(problem.probes), -1), []
    for at, own in enumerate([1] if problem.classes == 2 else range(problem.classes)):
        scores = out_of_fold["score" if problem.classes == 2 else f"score_{own}"][counts]
        lines = {name: column[table["class"] == str(own)] for name, column in table.items()}
        check_curve = check_sigmoid if method == "platt" else check_isotonic
        probabilities.append(
            check_curve(trial, lines, scores, problem.y[rows] == own, problem.weight()[rows])(new[:, at])
        )
    wanted = np.transpose([1 - probabilities[0], probabilities[0]] if problem.classes == 2 else probabilities)
    is_seen = wanted.sum(axis=1) > 1e-300
    wanted = (wanted / wanted.sum(axis=1, keepdims=True))[is_seen]
    require_close("probabilities", model.predict_proba(probes)[is_seen], wanted, 1e-9)


CHECKS = {method: partial(check, method) for method in ("platt", "isotonic")}
