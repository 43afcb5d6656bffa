"""`svm` against LIBSVM, by way of scikit-learn's SVC.

LIBSVM keeps its kernel in single precision, so the reference is the dual problem in extended precision.
"""

from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from harness import EPSILON, Trial, are_close, require, require_close
from problems import Array, Problem
from scipy.optimize import linprog
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_class_weight

import limen

SCORE_TOLERANCE, OBJECTIVE_TOLERANCE = 1e-4, 1e-6


class BinarySvm(NamedTuple):
    beta: Array
    scores: Array


@dataclass
class Dual:
    """One pair of classes. The kernel is that of every probe against its rows."""

    rows: Array
    kernel: Array
    signs: Array
    costs: Array

    def objective(self, beta: Array) -> float:
        return float(self.signs @ beta - beta @ self.kernel[self.rows] @ beta / 2)

    def bias_range(self, beta: Array) -> tuple[float, float]:
        """The lowest and highest bias that the KKT conditions allow. They cross by the violation."""
        residuals, limits = self.signs - self.kernel[self.rows] @ beta, self.signs * self.costs
        epsilon = 1e-12 * np.minimum(self.costs, abs(beta).max())
        may_rise, may_fall = beta < np.maximum(limits, 0) - epsilon, beta > np.minimum(limits, 0) + epsilon
        return float(residuals[may_rise].max(initial=-np.inf)), float(residuals[may_fall].min(initial=np.inf))

    def violation(self, beta: Array) -> float:
        return float(np.subtract(*self.bias_range(beta)))

    def rounding(self, beta: Array) -> float:
        """What sums in doubles may lose in a score. Σβ is 0 only so nearly, and limen's origin may differ from this."""
        return float(64 * EPSILON * (1 + abs(self.kernel) @ abs(beta)).max() + abs(beta.sum()) * abs(self.kernel).max())

    def is_convex(self) -> bool:
        centring = np.eye(len(self.rows)) - 1 / len(self.rows)
        values = np.linalg.eigvalsh((centring @ self.kernel[self.rows] @ centring).astype(float))
        return bool(values[0] >= -1e-12 * abs(values).max())


def gram(probes: Array, x: Array, options: dict[str, Any]) -> Array:
    probes, x = probes.astype(np.longdouble), x.astype(np.longdouble)
    if options["kernel"] == "rbf":
        return np.asarray(np.exp(-options["gamma"] * ((probes[:, None] - x) ** 2).sum(axis=2)))
    if options["kernel"] == "linear":
        return np.asarray(probes @ x.T)
    inner = options["gamma"] * (probes @ x.T) + options["coef0"]
    return np.asarray(inner ** options["degree"] if options["kernel"] == "poly" else np.tanh(inner))


def default_gamma(problem: Problem, weights: Array) -> float:
    x = problem.x - problem.centre()
    return float(1 / (np.average((x - np.average(x, 0, weights)) ** 2, 0, weights).sum() or 1))


def draw_kernel(trial: Trial, kernel: str, problem: Problem) -> tuple[str, dict[str, Any]]:
    """As limen's options and as the peer's."""
    options: dict[str, Any] = {"kernel": kernel}
    if kernel in ("poly", "sigmoid"):
        options["coef0"] = trial.pick(0, 1, 1, -1)
        # These depend on the origin, so γ suits the rows' lengths.
        options["gamma"] = float(trial.pick(0.1, 1, 3) / ((problem.x**2).sum(axis=1).mean() or 1))
    if kernel == "poly":
        options["degree"] = trial.pick(1, 2, 3, 5)
    if kernel == "rbf" and trial.pick(False, True):
        options["gamma"] = float(trial.pick(1e-6, 1e-3, 0.1, 10, 1e3) * default_gamma(problem, problem.weight()))
    formatted = ", ".join(f"{name}={value}" for name, value in options.items())
    return formatted, options


def draw_class_weights(trial: Trial, problem: Problem) -> tuple[str, Array]:
    """A `reweight` step, and its factor for each class."""
    classes, form = np.arange(problem.classes), trial.pick("none", "none", "balanced", "listed")
    if form == "balanced":
        return "reweight | ", compute_class_weight(
            "balanced", classes=classes, y=problem.y, sample_weight=problem.weights
        )
    if form == "listed":
        factors = trial.random.choice([0.1, 1, 2, 30], len(classes))
        return f"reweight(classes={classes.tolist()}, weights={factors.tolist()}) | ", factors
    return "", np.ones(len(classes))


def our_binary_svm(report: Any, dual: Dual, low: int, high: int) -> tuple[Array, float, float]:
    """β, the bias and the objective, for `high` against `low`."""
    support, alphas = report["support"], np.zeros(len(dual.kernel))
    lines, values = np.ones(len(support["row"]), bool), report
    if "pairs" in report:
        pairs, names = report["pairs"], [str(low), str(high)]
        lines = np.isin(support["class"], names) & np.isin(support["against"], names)
        [at] = np.flatnonzero((pairs["class"] == str(high)) & (pairs["against"] == str(low)))
        values = {name: column[at] for name, column in pairs.items()}
    alphas[support["row"][lines].astype(int) - 1] = support["alpha"][lines]
    return alphas[dual.rows] * dual.signs, values["bias"], values["objective"]


def their_beta(peer: Any, y: Array, low: int, high: int) -> Array:
    alphas = np.zeros(len(y))
    alphas[peer.support_] = abs(np.where(y[peer.support_] == low, peer.dual_coef_[high - 1], peer.dual_coef_[low]))
    return np.asarray(np.where(y == high, alphas, -alphas)[np.isin(y, (low, high))])


def check_kkt(dual: Dual, beta: Array, objective: float, tolerance: float, converged: bool) -> None:
    """The KKT conditions prove the optimum of a convex problem, with no peer."""
    require((abs(beta) <= dual.costs * (1 + 1e-12)).all(), "a multiplier is over its bound")
    require_close("Σβ", beta.sum(), 0.0, 1e-11 * abs(beta).sum())
    rounding = dual.rounding(beta)
    if converged:
        require(dual.violation(beta) <= tolerance + rounding, f"KKT is violated by {dual.violation(beta):.3g}")
    require_close("objective", objective, dual.objective(beta), (tolerance + rounding) * abs(beta).sum())


def min_separation(problem: Problem) -> float:
    """A lower bound on the distance between any two classes' hulls, over the radius, by linear programming."""
    x, y, _ = problem.with_positive_weight()
    x = x - problem.centre()
    x, separations = x / (np.linalg.norm(x, axis=1).max() or 1), []
    for low, high in combinations(range(problem.classes), 2):
        rows, width = np.isin(y, (low, high)), x.shape[1]
        signed = np.where(y == high, 1, -1)[rows, None] * np.column_stack([x[rows], np.ones(rows.sum())])
        # The variables are w, the bias and the margin.
        limits = np.column_stack([-signed, np.ones(len(signed))]), np.zeros(len(signed))
        found = linprog(-np.eye(width + 2)[-1], *limits, bounds=[(-1, 1)] * width + [(None, None)] * 2)
        separations.append(2 * found.x[-1] / width**0.5)
    return float(min(separations))


def compare(trial: Trial, dual: Dual, ours: BinarySvm, theirs: BinarySvm, tolerance: float) -> None:
    """Only at a tight tolerance must the scores agree. A loose one bounds the dual's shortfall."""
    value, best = dual.objective(ours.beta), dual.objective(theirs.beta)
    slack = (tolerance + dual.rounding(ours.beta)) * abs(ours.beta - theirs.beta).sum()
    if tolerance > SCORE_TOLERANCE and value >= best - slack:
        return
    if are_close(ours.scores, theirs.scores, SCORE_TOLERANCE) and are_close(
        value, best, OBJECTIVE_TOLERANCE * abs(best)
    ):
        return
    violation, are_alike = dual.violation(ours.beta), np.ptp(dual.kernel @ (ours.beta - theirs.beta)) <= SCORE_TOLERANCE
    is_nearer = value >= best - slack and max(violation, 0) < dual.violation(theirs.beta)
    require(
        trial.known_difference(
            "the bias has a range, and limen takes its middle", are_alike and violation < -SCORE_TOLERANCE
        )
        or trial.known_difference("only the bias differs, and limen's meets the KKT conditions", are_alike)
        or trial.known_difference("limen's dual is no lower, and LIBSVM is further from the KKT conditions", is_nearer)
        or trial.known_difference("the kernel is indefinite, and limen is at another KKT point", not dual.is_convex()),
        f"the dual is {value}, and LIBSVM's {best}; scores differ by {abs(ours.scores - theirs.scores).max():.3g}",
    )


def check(kernel: str, trial: Trial, is_hard: bool = False) -> None:
    problem = trial.draw(powers=8 if kernel == "linear" else 200)
    (formatted, options), (step, factors) = draw_kernel(trial, kernel, problem), draw_class_weights(trial, problem)
    # The default tolerance is met in single precision where that suffices, so it is a path of its own.
    c, tolerance = np.inf if is_hard else trial.pick(0.01, 1, 1, 10, 1000, 1e5), trial.pick(1e-3, 1e-7, 1e-7)
    try:
        model = trial.fit(f"{step}svm({formatted}, c={c}, tolerance={tolerance})", problem)
    except ValueError as refusal:
        if not (is_hard and "not separable" in str(refusal)):
            raise
        require(min_separation(problem) < 1e-5, "it says 'not separable' of classes that a hyperplane separates")
        return
    if kernel == "rbf" and "gamma" not in options:
        options["gamma"] = default_gamma(problem, problem.weight() * factors[problem.y])
        require_close("gamma", model.report_["gamma"], options["gamma"], 1e-9 * options["gamma"])
    peer = SVC(C=min(c, 1e30), tol=1e-7, max_iter=100_000, class_weight=dict(enumerate(factors)), **options)
    decisions, errors = check_pairs(trial, problem, model, peer, tolerance)
    scores = trial.scores(model, problem.as_input(problem.probes))
    if problem.classes == 2:
        require_close("scores", scores, decisions[0], errors[0])
    else:
        check_votes(scores, model.predict(problem.as_input(problem.probes)), decisions, errors)


def check_pairs(
    trial: Trial, problem: Problem, model: limen.Classifier, peer: Any, tolerance: float
) -> tuple[Array, Array]:
    """For each pair, the scores that limen's multipliers stand for, and how far its own may be from them."""
    centre = problem.centre() * (peer.kernel in ("linear", "rbf"))
    (x, y, weights), probes, report = problem.with_positive_weight(), problem.probes - centre, model.inspect()
    peer.set_params(decision_function_shape="ovo").fit(x - centre, y, weights)
    their_scores = peer.decision_function(probes).reshape(len(probes), -1) * (1 if problem.classes == 2 else -1)
    kernels = gram(probes, problem.x - centre, peer.get_params())
    costs = peer.C * problem.weight() * peer.class_weight_[problem.y]
    decisions, errors, rounding = [], [], 0.0
    for at, (low, high) in enumerate(combinations(range(problem.classes), 2)):
        rows = np.flatnonzero(np.isin(problem.y, (low, high)) & (costs > 0))
        dual = Dual(rows, kernels[:, rows], np.where(problem.y[rows] == high, 1.0, -1.0), costs[rows])
        beta, bias, objective = our_binary_svm(report, dual, low, high)
        check_kkt(dual, beta, objective, tolerance, report["converged"])
        # The bias is reported at the user's origin, which may be far away, so the rows' own is found afresh.
        (lower, upper), rounding = dual.bias_range(beta), max(rounding, dual.rounding(beta))
        decisions.append(dual.kernel @ beta + (lower + upper) / 2)
        errors.append(2 * tolerance + dual.rounding(beta) + max(lower - upper, 0))
        if peer.kernel == "rbf" or not centre.any():
            require_close("bias", bias, (lower + upper) / 2, errors[-1])
        theirs = BinarySvm(their_beta(peer, y, low, high), their_scores[:, at])
        compare(trial, dual, BinarySvm(beta, decisions[-1]), theirs, tolerance)
    if trial.known_difference(
        "limen warns that it has not converged, where rounding passes the tolerance", not report["converged"]
    ):
        require(rounding >= tolerance, f"it did not converge, though rounding is only {rounding:.2g}")
    return np.array(decisions), np.array(errors)


def check_votes(scores: Array, labels: Array, decisions: Array, errors: Array) -> None:
    """LIBSVM's vote, with the earlier class on a tie, for the rows whose decisions are clear of 0."""
    votes, sums = np.zeros(scores.shape), np.zeros(scores.shape)
    for (low, high), own in zip(combinations(range(scores.shape[1]), 2), decisions, strict=True):
        votes[:, high] += own > 0
        votes[:, low] += own <= 0
        sums[:, [low, high]] += np.outer(own, [-1, 1])
    is_clear = (abs(decisions) > errors[:, None]).all(axis=0)
    require_close("labels", labels[is_clear], votes.argmax(axis=1)[is_clear], 0)
    require_close("the top score's class", scores.argmax(axis=1), labels, 0)
    is_clear &= (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) == 1
    require_close("scores", scores[is_clear], (votes + sums / (3 * (abs(sums) + 1)))[is_clear], errors.sum())


CHECKS = {f"svm_{kernel}": partial(check, kernel) for kernel in ("linear", "poly", "rbf", "sigmoid")}
CHECKS["svm_hard_margin"] = partial(check, "linear", is_hard=True)
