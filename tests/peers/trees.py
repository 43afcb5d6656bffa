"""`tree` against scikit-learn's, and the other tree learners on the same awkward problems."""

import numpy as np
from harness import Trial, require, require_close
from problems import Array
from sklearn.tree import DecisionTreeClassifier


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


CHECKS = {"tree": check_tree, "tree ensembles": check_ensembles}
