"""Every learner on scales where the peers fail. limen may refuse, but never be slow, give NaN or infinity, or panic."""

import numpy as np
from harness import Trial, require

BEFORE = ("", "", "", "standardize | ", "minmax | ", "reweight | ", "smote | ", "standardize | adasyn | tomek | ")
LEARNERS = (
    *(f"svm(kernel={kernel})" for kernel in ("linear", "poly", "rbf", "sigmoid")),
    *("svm(c=inf)", "linear_svm", "linear_svm(loss=hinge)", "logistic", "least_squares", "naive_bayes"),
    *("perceptron", "potential", "rbf_network", "mlp"),
)
AFTER = ("", "", "", " | calibrate(folds=2)", " | calibrate(method=isotonic, folds=2)")
REFUSALS = ("overflow", "too large", "too small", "rounding swamps", "not separable")


def check(trial: Trial) -> None:
    problem = trial.draw(min_rows=2, powers=trial.pick(20, 60, 300, 980))
    try:
        model = trial.fit(trial.pick(*BEFORE) + trial.pick(*LEARNERS) + trial.pick(*AFTER), problem)
        trial.scores(model, problem.as_input(problem.probes))
    except ValueError as refusal:
        is_of_scale = any(words in str(refusal) for words in REFUSALS)
        require(trial.known_difference("limen refuses the scale, or a hard margin", is_of_scale), str(refusal))
        return
    if hasattr(model, "predict_proba"):
        probabilities = model.predict_proba(problem.as_input(problem.probes))
        require(
            (probabilities >= 0).all() and np.allclose(probabilities.sum(axis=1), 1),
            "the probabilities do not sum to 1",
        )


CHECKS = {"extremes": check}
