"""What the checks of samplers share: a problem, its distances by brute force, and limen's resampling of it."""

from typing import Any

import numpy as np
from harness import Trial, require, require_close
from problems import Array
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

import limen

TIES = "neighbours tie: limen takes the earlier row, and never the row itself"


class Neighborhood:
    def __init__(self, trial: Trial, classes: int = 6, rows: int = 120) -> None:
        self.trial, problem = trial, trial.draw(classes, powers=900, weighted=False)
        # Past 16 columns limen sums in another order, which would decide between distances that nearly tie.
        width = 16 if {"decimals", "mixed scales"} & set(problem.traits) else None
        kept = np.union1d(np.arange(min(rows, len(problem.y))), np.unique(problem.y, return_index=True)[1])
        problem.x, problem.y = problem.x[kept, :width], problem.y[kept]
        self.problem, self.y, self.counts = problem, problem.y, np.bincount(problem.y)
        self.minority = int(np.flatnonzero(self.counts == self.counts.min())[-1])
        # The same geometry in units whose squares cannot overflow.
        self.x = np.ldexp(problem.x * (np.ptp(problem.x, axis=0) > 0), -np.frexp(np.ptp(problem.x, axis=0).max())[1])
        self.distances: Array = np.zeros((len(self.y), len(self.y)))
        for column in self.x.T:
            self.distances += np.subtract.outer(column, column) ** 2
        np.fill_diagonal(self.distances, np.inf)

    def nearest(self, k: int, rows: Array | None = None) -> Array:
        """Each one's neighbours among `rows`, with ties to the earlier. `k` shrinks if they are few."""
        rows = np.arange(len(self.y)) if rows is None else rows
        order = np.argsort(self.distances[np.ix_(rows, rows)], axis=1, kind="stable")
        return np.asarray(rows[order[:, : min(k, len(rows) - 1)]])

    def is_tied(self, k: int) -> Array:
        """The rows whose `k` neighbours a peer may choose otherwise, or among which it may count the row itself."""
        ordered = np.sort(self.distances, axis=1)
        return np.asarray((ordered[:, 0] == 0) | (ordered[:, k] <= ordered[:, k - 1] * (1 + 1e-14)))

    def search(self, k: int) -> Any:
        """For a peer. Its default may expand the squares, and lose the differences."""
        return NearestNeighbors(n_neighbors=k + 1, algorithm="kd_tree")

    def resample(self, recipe: str) -> tuple[Array, Array, Array]:
        """The rows, their sources and the neighbours of synthetic ones. The kept rows must be first and unchanged."""
        self.trial.recipe, problem = recipe, self.problem
        sampler = limen.Sampler(recipe, seed=int(self.trial.random.integers(1000)), threads=1)
        x, y = self.trial.call(sampler.fit_resample, problem.as_input(problem.x), problem.y)
        x, sources, neighbor_rows = (
            x.toarray() if sparse.issparse(x) else x,
            sampler.sample_indices_,
            sampler.neighbors_,
        )
        require_close("copied rows", x[neighbor_rows < 0], problem.x[sources[neighbor_rows < 0]], 0)
        require((np.diff(sources[: len(self.y)]) > 0).all(), "the kept rows are out of order")
        return x, sources, neighbor_rows


def require_counts(near: Neighborhood, ours: Array, peer: Any, is_integer: bool) -> None:
    """`is_integer` says that the ratio gives an integer number of rows, which doubles may just miss."""
    theirs = np.bincount(peer.fit_resample(near.x, near.y)[1])
    reason, is_rounded = "a whole count is not rounded down", is_integer and (ours - theirs).sum() == 1
    require(
        (ours == theirs).all() or near.trial.known_difference(reason, is_rounded),
        f"counts are {ours}, and not {theirs}",
    )
