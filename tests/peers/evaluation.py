"""The metrics and curves of `evaluate`, `roc` and `pr` against scikit-learn's and imbalanced-learn's."""

from typing import Any

import numpy as np
from harness import Trial, are_close, require, require_close
from problems import Array, Problem
from sklearn import metrics

import limen

TOLERANCE = 1e-10


def require_metrics(report: limen.Report, theirs: dict[str, Any]) -> None:
    for name, value in theirs.items():
        require_close(name, report[name], value, TOLERANCE * max(1, abs(value)))


def check_confusion(trial: Trial, report: limen.Report, y: Array, labels: Array, weights: Array) -> None:
    classes, options = np.arange(y.max() + 1), {"sample_weight": weights}
    ours, table = np.zeros((len(classes), len(classes))), report["confusion"]
    ours[table["truth"].astype(int), table["label"].astype(int)] = table["rows"]
    theirs = metrics.confusion_matrix(y, labels, **options)
    require_close("confusion", ours, theirs, TOLERANCE * weights.sum())
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(y, labels, zero_division=np.nan, **options)
    for name, values in (("precision", precision), ("recall", recall), ("f1", f1)):
        require_close(f"each class's {name}", report["classes"][name], values, TOLERANCE)
    expected = {
        "accuracy": metrics.accuracy_score(y, labels, **options),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, labels, **options),
        "gmean": recall.prod() ** (1 / len(classes)),
    }
    if len(classes) == 2:
        expected |= {"precision": precision[1], "recall": recall[1], "specificity": recall[0], "f1": f1[1]}
        expected |= dict(zip(("tn", "fp", "fn", "tp"), theirs.ravel(), strict=True))
    for average in ("macro", "micro") if len(classes) > 2 else ():
        values = metrics.precision_recall_fscore_support(y, labels, average=average, zero_division=0, **options)
        expected |= {f"{average}_{name}": values[at] for at, name in enumerate(("precision", "recall", "f1"))}
    require_metrics(report, expected)
    if not are_close(report["mcc"], metrics.matthews_corrcoef(y, labels, **options), TOLERANCE):
        require_close("mcc", report["mcc"], mcc(theirs), TOLERANCE)
        trial.known_difference("limen follows the definition of the MCC, and scikit-learn loses digits")


def mcc(confusion: Array) -> float:
    """From sums of products alone, so that a heavy class does not cancel the others."""
    cells, others = confusion.astype(np.longdouble), 1 - np.eye(len(confusion))
    truths, labels = cells.sum(axis=1), cells.sum(axis=0)
    spread = (truths @ others @ truths) * (labels @ others @ labels)
    return float((cells.trace() * cells.sum() - truths @ labels) / spread**0.5) if spread else 0.0


def check_scores(trial: Trial) -> None:
    problem = trial.draw(classes=2, powers=900)
    problem.x = problem.x[:, :1]
    threshold, (x, y, weights) = float(trial.pick(0, *problem.x[:3, 0])), problem.with_positive_weight()
    trial.recipe, options = f"scores threshold={threshold}", {"sample_weight": weights}
    scored = trial.call(limen.scores, problem.x[:, 0], problem.y, sample_weight=problem.weights, threshold=threshold)
    report, scores = trial.call(scored.evaluate), x[:, 0]
    check_confusion(trial, report, y, (scores >= threshold).astype(int), weights)
    areas = {
        "auc": metrics.roc_auc_score(y, scores, **options),
        "average_precision": metrics.average_precision_score(y, scores, **options),
    }
    require_metrics(report, areas)

    roc = trial.call(limen.roc, {"ours": scored})
    fpr, tpr, thresholds = metrics.roc_curve(y, scores, drop_intermediate=False, **options)
    for name, values, tolerance in (("threshold", thresholds, 0), ("fpr", fpr, TOLERANCE), ("tpr", tpr, TOLERANCE)):
        require_close(f"the ROC curve's {name}", roc["points"][name], values, tolerance)
    prevalence = np.average(y, weights=weights)
    require_metrics(roc, {"best_loss": (prevalence * (1 - tpr) + (1 - prevalence) * fpr).min()})
    points = trial.call(limen.pr, {"ours": scored})["points"]
    precision, recall, thresholds = metrics.precision_recall_curve(y, scores, **options)
    # The peer runs the other way, and ends in a point that no threshold gives.
    for name, values in (("threshold", thresholds), ("precision", precision[:-1]), ("recall", recall[:-1])):
        require_close(f"the PR curve's {name}", points[name], values[::-1], 0 if name == "threshold" else TOLERANCE)


def check_probabilities(trial: Trial) -> None:
    problem = trial.draw()
    # Half of the rows and a few of each class train the model, so that some of the others are surely wrong.
    rows = np.union1d(np.arange(len(problem.y) // 2), np.unique(problem.y, return_index=True)[1])
    part = Problem(problem.x[rows], problem.y[rows], None, problem.probes, problem.traits)
    model, (x, y, weights) = trial.fit(trial.pick("naive_bayes", "logistic"), part), problem.with_positive_weight()
    report = trial.call(model.test, problem.as_input(problem.x), problem.y, problem.weights).report
    scores, probabilities = trial.scores(model, problem.as_input(x)), model.predict_proba(problem.as_input(x))
    check_confusion(trial, report, y, model.predict(problem.as_input(x)), weights)
    truth, options = y if scores.ndim == 1 else np.eye(problem.classes)[y], {"sample_weight": weights}
    expected = {
        "auc": metrics.roc_auc_score(truth, scores, **options),
        "average_precision": metrics.average_precision_score(truth, scores, **options),
        "brier": metrics.brier_score_loss(y, probabilities, **options),
    }
    require_metrics(report, expected)
    if not are_close(report["log_loss"], metrics.log_loss(y, probabilities, **options), TOLERANCE):
        own = probabilities[np.arange(len(y)), y]
        require(trial.known_difference("log_loss takes p as at least 1e-15", own.min() < 1e-15), "log_loss differs")
        require_metrics(report, {"log_loss": np.average(-np.log(own.clip(1e-15)), weights=weights)})


CHECKS = {"scores": check_scores, "probabilities": check_probabilities}
