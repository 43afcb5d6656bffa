"""`logistic`, `linear_svm` and `least_squares` against scikit-learn. Where they differ, the objective decides."""

from collections.abc import Callable
from functools import partial

import exact
import numpy as np
from harness import EPSILON, Trial, are_close, require, require_close
from problems import Array, Problem
from scipy.special import expit, logsumexp
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.svm import LinearSVC

import limen

# What the manual promises of the training scores.
SCORE_TOLERANCE = 1e-3
# The fraction of an objective that sums in doubles may lose.
ROUNDING = 1e-12

# The penalised weights, and the training scores.
Solution = tuple[Array, Array]
Objective = Callable[[Array, Array], float]


def coefficients_of(model: limen.Classifier) -> tuple[Array, Array]:
    """A column of weights and a bias for each discriminant."""
    report = model.inspect()
    biases = np.atleast_1d(report.get("discriminants", report)["bias"])
    return report["weights"]["weight"].reshape(len(biases), -1).T.astype(np.longdouble), biases


def signs_of(y: Array, classes: int) -> Array:
    signs = np.where(y[:, None] == np.arange(classes), 1.0, -1.0)
    return signs[:, 1:] if classes == 2 else signs


def rounding(rows: Array, w: Array, bias: Array) -> Array:
    return np.asarray(64 * EPSILON * (1 + abs(rows) @ abs(w) + abs(bias)).max(axis=0))


def outputs_of(trial: Trial, model: limen.Classifier, problem: Problem) -> Array:
    """The scores of the rows that count, once all the probes' scores match the reported coefficients."""
    (w, bias), probes = coefficients_of(model), problem.probes
    scores = trial.scores(model, problem.as_input(probes)).reshape(len(probes), -1)
    require_close("scores against the reported coefficients", scores, probes @ w + bias, rounding(probes, w, bias))
    return np.asarray(scores[: len(problem.x)][problem.weight() > 0])


def log_odds(outputs: Array) -> Array:
    """Of each class against the rest."""
    if outputs.shape[1] == 1:
        return outputs
    others = [logsumexp(np.delete(outputs, own, axis=1), axis=1) for own in range(outputs.shape[1])]
    return np.asarray(outputs - np.transpose(others))


def compare_objectives(
    trial: Trial, model: limen.Classifier, objective: Objective, ours: Solution, theirs: Solution
) -> bool:
    """Scores that differ by more than is promised need an objective that is no higher. Says whether they do differ."""
    difference, values, converged = (
        abs(ours[1] - theirs[1]).max(),
        (objective(*ours), objective(*theirs)),
        model.report_["converged"],
    )
    failure = (
        f"scores differ by {difference:.3g}; the objective is {values[0]}, and scikit-learn's {values[1]}; {converged=}"
    )
    reason = "limen's objective is no higher than scikit-learn's"
    require(
        difference <= SCORE_TOLERANCE or trial.known_difference(reason, values[0] <= values[1] * (1 + ROUNDING)),
        failure,
    )
    trial.known_difference("limen warns that it has not converged, but is no worse", not converged)
    return bool(difference > SCORE_TOLERANCE)


def require_no_descent(model: limen.Classifier, objective: Objective, ours: Solution, stepped: Solution) -> None:
    """Beating an unconverged peer proves little, so no long part of an exact Newton step may be better either."""
    length, reach, value, converged = 1.0, abs(stepped[1] - ours[1]).max(), objective(*ours), model.report_["converged"]
    while length * reach > SCORE_TOLERANCE:
        other = objective(*(own + length * (new - own) for own, new in zip(ours, stepped, strict=True)))
        failure = f"Newton's step moves a score by {length * reach:.3g}, and the objective from {value} to {other}"
        require(other >= value * (1 - ROUNDING), f"{failure}; {converged=}")
        length /= 2


def check_logistic(trial: Trial) -> None:
    problem, c = trial.draw(powers=30), trial.pick(0.01, 1, 1, 100, 1e4)
    model, (x, y, weights) = trial.fit(f"logistic(c={c})", problem), problem.with_positive_weight()
    (w, bias), signs = coefficients_of(model), signs_of(y, problem.classes)
    odds = trial.scores(model, problem.as_input(x)).reshape(len(x), -1)
    require_close(
        "scores against the reported coefficients", odds, log_odds(x @ w + bias), 2 * rounding(x, w, bias).max()
    )
    probabilities = expit(np.hstack([-odds, odds]) if problem.classes == 2 else odds)
    require_close("probabilities", model.predict_proba(problem.as_input(x)), probabilities, 1e-12)

    def objective(w: Array, odds: Array) -> float:
        own = odds[:, 0] * signs[:, 0] if problem.classes == 2 else odds[np.arange(len(y)), y]
        return float((w**2).sum() / 2 + c * weights @ np.logaddexp(0, -own))

    require_close("objective", model.report_["objective"], objective(w, odds), 1e-6 * objective(w, odds))
    x = x - problem.centre()
    peer = LogisticRegression(C=c, solver="newton-cholesky", tol=1e-13, max_iter=200).fit(x, y, weights)
    theirs = peer.coef_, log_odds(x.astype(np.longdouble) @ peer.coef_.T + peer.intercept_)
    if (
        compare_objectives(trial, model, objective, (w, odds), theirs)
        and problem.classes == 2
        and abs(odds).max() < 700
    ):
        curvatures = c * weights * probabilities.prod(axis=1)
        hyperplane, scores = exact.fit(x, odds + signs / expit(signs * odds), curvatures, 1)
        require_no_descent(model, objective, (w, odds), (hyperplane[:-1], scores))


def hinge_objective(signs: Array, costs: Array, power: int, hyperplane: Array, scores: Array) -> float:
    return float(hyperplane @ hyperplane / 2 + costs @ np.maximum(0, 1 - signs * scores) ** power)


def check_linear_svm(loss: str, trial: Trial) -> None:
    problem, c = trial.draw(powers=30), trial.pick(0.01, 1, 1, 100)
    model, (x, y, weights) = trial.fit(f"linear_svm(c={c}, loss={loss})", problem), problem.with_positive_weight()
    (w, bias), rows = coefficients_of(model), np.column_stack([x, np.ones(len(x))]).astype(np.longdouble)
    outputs_of(trial, model, problem)
    is_swamped = not model.report_["converged"] and abs(x).max() > 1e5
    if trial.known_difference("on values past 1e5 rounding may hide the penalty, and limen warns", is_swamped):
        for at, signs in enumerate(signs_of(y, problem.classes).T):
            hyperplane = np.append(w[:, at], bias[at])
            value = hinge_objective(signs, c * weights, 1 if loss == "hinge" else 2, hyperplane, rows @ hyperplane)
            require(value <= c * weights.sum() * (1 + ROUNDING), f"the objective is {value}, above that of w = 0")
        return
    for at, signs in enumerate(signs_of(y, problem.classes).T):
        # LIBLINEAR's primal solver may never return on these scales.
        peer = LinearSVC(C=c, loss=loss, dual=True, tol=1e-10, max_iter=20_000, random_state=0).fit(x, signs, weights)
        hyperplanes = np.append(w[:, at], bias[at]), np.append(peer.coef_, peer.intercept_)
        ours, theirs = ((hyperplane, rows @ hyperplane) for hyperplane in hyperplanes)
        objective = partial(hinge_objective, signs, c * weights, 1 if loss == "hinge" else 2)
        if compare_objectives(trial, model, objective, ours, theirs) and loss != "hinge":
            # Rounding can hide a slack, so the rows on the margin count too.
            is_active = signs * ours[1] < 1 + rounding(x, w, bias)[at]
            hyperplane, scores = exact.fit(x, signs[:, None], 2 * c * weights * is_active, 1, 1)
            require_no_descent(model, objective, ours, (hyperplane[:, 0], scores[:, 0]))


def check_least_squares(trial: Trial) -> None:
    problem, ridge = trial.draw(powers=30), trial.pick(0, 0, 1e-3, 1, 100)
    model, (x, y, weights) = trial.fit(f"least_squares(ridge={ridge})", problem), problem.with_positive_weight()
    (w, bias), ours, targets = coefficients_of(model), outputs_of(trial, model, problem), signs_of(y, problem.classes)
    peer = Ridge(alpha=ridge, solver="svd") if ridge else LinearRegression(tol=1e-13)
    peer.fit(x - problem.centre(), targets, weights)
    theirs, their_w = peer.predict(x - problem.centre()).reshape(ours.shape), peer.coef_.T.reshape(w.shape)
    if not are_close(ours, theirs, 1e-6):
        hyperplane, scores = exact.fit(x, targets, weights, ridge)
        # Sparse rows are not centred, so far from the origin the hyperplane's own terms round.
        require_close("scores against the exact ones", ours, scores, 1e-6 + problem.is_sparse * rounding(x, w, bias))
        trial.known_difference("limen has the exact scores, to their rounding")
        their_w = hyperplane[:-1]
    norms = [float((hyperplane**2).sum()) ** 0.5 for hyperplane in (w, their_w)]
    ranges = np.ptp(x, axis=0)[np.ptp(x, axis=0) > 0]
    # A hyperplane that moves no score by the tolerance is as good as none.
    tolerance = 1e-5 * norms[0] + 1e-6 / (ranges.max() if len(ranges) else 1)
    if norms[0] > norms[1] + tolerance:
        min_norm = float((exact.fit(x, targets, weights, ridge or 1e-60)[0][:-1] ** 2).sum()) ** 0.5
        # Where columns repeat, rounding in the rows moves w this far along the directions that change no score.
        drift = 4 * EPSILON * (weights.sum() * abs(x).max() / ridge if ridge else 1 / ranges.min())
        require_close("‖w‖", norms[0], min_norm, tolerance + drift)
        trial.known_difference("limen has the exact ‖w‖, to its rounding")


CHECKS = {
    "logistic": check_logistic,
    "linear_svm": partial(check_linear_svm, "squared_hinge"),
    "linear_svm_hinge": partial(check_linear_svm, "hinge"),
    "least_squares": check_least_squares,
}
