"""`tree` against scikit-learn's, `explain` against LightGBM's, and the other tree learners on awkward problems."""

import lightgbm
import numpy as np
from harness import Trial, are_close, require, require_close
from problems import Array
from sklearn.tree import DecisionTreeClassifier

import limen


def impurity(probabilities: Array, y: Array, weights: Array) -> float:
    """A tree's Gini impurity is the Brier score of its training rows."""
    return float(np.average(((probabilities - np.eye(probabilities.shape[1])[y]) ** 2).sum(axis=1), weights=weights))


def check_tree(trial: Trial) -> None:
    """Splits that tie may differ, so a stump and a whole tree are compared by their impurity."""
    problem, depth = trial.draw(powers=300), trial.pick(1, 1000)
    model, (x, y, weights) = trial.fit(f"tree(depth={depth})", problem), problem.with_positive_weight()
    # scikit-learn rounds to single precision, which ranks survive.
    ranks = np.column_stack([np.unique(column, return_inverse=True)[1] for column in x.T])
    peer = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(ranks, y, weights / weights.mean())
    ours, theirs = model.predict_proba(problem.as_input(x)), peer.predict_proba(ranks)
    require_close("the impurity", impurity(ours, y, weights), impurity(theirs, y, weights), 1e-7)


def check_ensembles(trial: Trial) -> None:
    problem = trial.draw(powers=300)
    recipe = trial.pick(
        "forest(trees=9)", "forest(trees=9, extra=true, balanced=true)", "boost", "bag(tree, members=3)"
    )
    model = trial.fit(recipe, problem)
    trial.scores(model, problem.as_input(problem.probes))
    require(np.allclose(model.predict_proba(problem.as_input(problem.probes)).sum(axis=1), 1), "the sum is not 1")


def check_shapley_values(trial: Trial) -> None:
    """On a few distinct values both libraries grow the same trees, unless splits tie."""
    x = trial.random.integers(1, 9, size=(1500, trial.pick(2, 5, 9))).astype(float)
    y = x[:, 0] * x[:, 1] / 8 + (x[:, -1] > 4) + trial.random.logistic(size=len(x)) > 5
    x[trial.random.random(x.shape) < trial.pick(0, 0.1)] = np.nan
    leaves = trial.pick(2, 6, 15)
    trial.recipe = f"boost(rounds=6, rate=0.5, leaves={leaves}, min_rows=1, penalty=5, row_share=1, column_share=1)"
    model = trial.call(limen.Classifier(trial.recipe, threads=1).fit, x, y)
    options = {"learning_rate": 0.5, "num_leaves": leaves, "min_data_in_leaf": 1, "lambda_l2": 5}
    peer = lightgbm.train(
        {"objective": "binary", "verbose": -1, "num_threads": 1, **options}, lightgbm.Dataset(x, y), 6
    )
    theirs = np.asarray(peer.predict(x, pred_contrib=True))
    if not trial.known_difference("the trees differ", not are_close(model.scores(x), theirs.sum(axis=1), 1e-3)):
        report = trial.call(model.explain, x)
        ours = [*list(report["by_row"].values())[2:], np.full(len(x), report["base"])]
        require_close("the contributions and the base", np.transpose(ours), theirs, 1e-3)


CHECKS = {"tree": check_tree, "tree ensembles": check_ensembles, "explain": check_shapley_values}
