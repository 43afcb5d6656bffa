"""`naive_bayes` against scikit-learn's three kinds."""

import numpy as np
import pandas as pd
from harness import EPSILON, Trial, require_close
from linear import log_odds
from problems import Array
from sklearn.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB

import limen


def compare(scores: Array, joint: Array, rounding: Array | float = 0) -> None:
    """`joint` has the logarithm of each class's prior times its likelihood."""
    theirs = log_odds(joint)
    tolerance = 1e-9 * (1 + abs(joint).max(axis=1, keepdims=True)) + rounding
    if scores.ndim == 1:
        scores, theirs = scores[:, None], theirs[:, 1:]
    require_close("scores", scores, theirs, tolerance)


def log_priors(y: Array, weights: Array, rows: int) -> Array:
    return np.tile(np.log(np.bincount(y, weights) / weights.sum()), (rows, 1))


def check_gaussian(trial: Trial) -> None:
    problem = trial.draw(powers=300)
    model, (x, y, weights) = trial.fit("naive_bayes", problem), problem.with_positive_weight()
    joint, varies = log_priors(y, weights, len(problem.probes)), np.ptp(x, axis=0) > 0
    trial.known_difference("constant columns are skipped", not varies.all())
    rounding = np.zeros((len(joint), 1))
    if varies.any():
        # A mean is stored as a double, so far from the origin it is off by this fraction of its column's range.
        error = EPSILON * abs(x).max(axis=0)[varies] / np.ptp(x, axis=0)[varies]
        x, probes = ((rows - problem.centre())[:, varies] / np.ptp(x, axis=0)[varies] for rows in (x, problem.probes))
        peer = GaussianNB(var_smoothing=0).fit(x, y, weights)
        floors = np.array([np.diff(np.unique(column)).mean() ** 2 / 12 for column in x.T])
        trial.known_difference("each column has its own floor, δ²/12", (peer.var_ < floors).any())
        peer.var_ = np.maximum(peer.var_, floors)
        joint = peer.predict_joint_log_proba(probes)
        rounding = 2 * (abs(probes[:, None] - peer.theta_) / peer.var_ @ error).max(axis=1, keepdims=True)
    compare(trial.scores(model, problem.as_input(problem.probes)), joint, rounding)


def check_multinomial(trial: Trial) -> None:
    problem, laplace = trial.draw(), trial.pick(1e-3, 0.5, 1, 1, 10)
    problem.x, problem.probes = abs(problem.x), abs(problem.probes)
    model, (x, y, weights) = (
        trial.fit(f"naive_bayes(density=multinomial, laplace={laplace})", problem),
        problem.with_positive_weight(),
    )
    joint, varies = log_priors(y, weights, len(problem.probes)), np.ptp(x, axis=0) > 0
    trial.known_difference("constant columns are skipped", not varies.all())
    if varies.any():
        peer = MultinomialNB(alpha=laplace).fit(x[:, varies], y, weights)
        joint = peer.predict_joint_log_proba(problem.probes[:, varies])
    # Both sides multiply each count by a difference of two logarithms.
    rounding = 8 * EPSILON * np.log(2 + weights @ x.sum(axis=1)) * problem.probes[:, varies].sum(axis=1, keepdims=True)
    compare(trial.scores(model, problem.as_input(problem.probes)), joint, rounding)


def check_categorical(trial: Trial) -> None:
    problem, laplace = trial.draw(), trial.pick(1e-3, 0.5, 1, 1, 10)
    problem.x = np.transpose([np.unique(column, return_inverse=True)[1] for column in problem.x.T]) % trial.pick(
        2, 3, 9
    )
    x, y, weights = problem.with_positive_weight()
    trial.recipe = f"naive_bayes(laplace={laplace})"
    frame = pd.DataFrame(problem.x).astype("category")
    model = trial.call(limen.Classifier(trial.recipe, threads=1).fit, frame, problem.y, problem.weights)
    # The peer would count a level that no row has.
    codes = np.transpose([np.unique(column, return_inverse=True)[1] for column in x.T])
    joint = CategoricalNB(alpha=laplace).fit(codes, y, weights).predict_joint_log_proba(codes)
    compare(trial.scores(model, frame[problem.weight() > 0]), joint)


CHECKS = {
    "bayes_gaussian": check_gaussian,
    "bayes_multinomial": check_multinomial,
    "bayes_categorical": check_categorical,
}
