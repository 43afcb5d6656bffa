"""The oversamplers. Their draws are random, so counts, sources and geometry are compared."""

from collections.abc import Iterator

import numpy as np
from harness import EPSILON, Trial, require, require_close
from imblearn.over_sampling import ADASYN, SMOTE, BorderlineSMOTE, RandomOverSampler
from neighborhoods import TIES, Neighborhood, require_counts
from problems import Array

TOO_FEW_ROWS = "k or m shrinks, where imbalanced-learn fails"


def oversample(trial: Trial, near: Neighborhood, step: str, k: int | None) -> Iterator[tuple[int, Array, Array]]:
    """Each oversampled class, its rows, and how many new ones each made. `step` lacks its closing bracket."""
    percent = trial.pick(100, 100, 70, 50, 30, 150)
    x, sources, neighbor_rows = near.resample(f"{step}ratio={percent / 100})")
    size, ours = near.counts.max() * percent // 100, np.bincount(near.y[sources])
    wanted = np.where(near.counts < near.counts.max(), np.maximum(near.counts, size), near.counts)
    require_close("counts", ours, wanted, 0)
    if percent == 100 or (percent < 100 and len(ours) == 2 and len(sources) > len(near.y)):
        peer = RandomOverSampler(sampling_strategy="auto" if percent == 100 else percent / 100, random_state=0)
        require_counts(near, ours, peer, is_integer=near.counts.max() * percent % 100 == 0)
    x, sources, neighbor_rows = (own[len(near.y) :] for own in (x, sources, neighbor_rows))
    for own in np.flatnonzero(ours > near.counts):
        rows, is_own = np.flatnonzero(near.y == own), near.y[sources] == own
        if k is None or len(rows) == 1:
            require_close("copies", x[is_own], near.problem.x[sources[is_own]], 0)
        else:
            neighbors = near.nearest(k, rows)[np.searchsorted(rows, sources[is_own])]
            require(
                (neighbors == neighbor_rows[is_own, None]).any(axis=1).all(),
                "a row is interpolated towards one that is not its neighbour",
            )
            check_segments(x[is_own], near.problem.x[sources[is_own]], near.problem.x[neighbor_rows[is_own]])
        yield int(own), rows, np.bincount(sources, minlength=len(near.y))[rows]


def check_segments(points: Array, starts: Array, ends: Array) -> None:
    require(
        ((np.minimum(starts, ends) <= points) & (points <= np.maximum(starts, ends))).all(), "a row is off its segment"
    )
    moves, spans = starts != ends, np.where(starts != ends, ends - starts, 1)
    step_sizes, errors = (points - starts) / spans, 4 * EPSILON * np.maximum(abs(starts), abs(ends)) / abs(spans)
    lower, upper = (
        np.where(moves, step_sizes - errors, 0).max(axis=1),
        np.where(moves, step_sizes + errors, 1).min(axis=1),
    )
    require((lower <= upper).all(), "a row has different step sizes in its columns")


def require_even(made: Array) -> None:
    require(np.ptp(made) <= 1, f"the sources are used unevenly: {made}")


def count_other_classes(near: Neighborhood, rows: Array, k: int) -> Array:
    return np.asarray((near.y[near.nearest(k)[rows]] != near.y[rows, None]).sum(axis=1))


def check_oversample(trial: Trial) -> None:
    for _, _, made in oversample(trial, Neighborhood(trial), "oversample(", None):
        require_even(made)


def check_smote(trial: Trial) -> None:
    near, k = Neighborhood(trial), trial.pick(1, 2, 5, 5)
    for own, rows, made in oversample(trial, near, f"smote(k={k}, ", k):
        require_even(made)
        if not trial.known_difference(TOO_FEW_ROWS, len(rows) <= k):
            peer = SMOTE(sampling_strategy={own: len(rows) + 1}, k_neighbors=near.search(k), random_state=0)
            peer.fit_resample(near.x, near.y)
            theirs = rows[peer.nn_k_.kneighbors(near.x[rows], return_distance=False)[:, 1:]]
            if (np.sort(theirs) != np.sort(near.nearest(k, rows))).any():
                # A row's distance to itself is infinite here, and 0 to the peer.
                ours, others = (near.distances[rows[:, None], chosen] for chosen in (near.nearest(k, rows), theirs))
                require_close("distances of neighbours", ours, np.where(np.isinf(others), 0, others), 1e-14 * ours)
                trial.known_difference(TIES)


def check_borderline_smote(trial: Trial) -> None:
    near, k, m = Neighborhood(trial), trial.pick(1, 2, 5), trial.pick(2, 3, 5, 10, 10)
    for own, rows, made in oversample(trial, near, f"borderline_smote(k={k}, m={m}, ", k):
        other_classes, voters = count_other_classes(near, rows, m), min(m, len(near.y) - 1)
        in_danger = (2 * other_classes >= voters) & (other_classes < voters)
        is_source = in_danger | trial.known_difference("with no row on a border, all are sources", not in_danger.any())
        require(not made[~is_source].any(), "a source is not on the border")
        require_even(made[is_source])
        if not trial.known_difference(TOO_FEW_ROWS, len(rows) <= k or voters < m):
            options = {"k_neighbors": near.search(k), "m_neighbors": near.search(m), "random_state": 0}
            peer = BorderlineSMOTE(sampling_strategy={own: len(rows) + 1}, **options)
            peer.fit_resample(near.x, near.y)
            differs = in_danger != np.isin(rows, peer.in_danger_indices.get(own, []))
            require(near.is_tied(m)[rows][differs].all(), "imbalanced-learn finds other rows on the border")
            trial.known_difference(TIES, differs.any())


def check_adasyn(trial: Trial) -> None:
    near, k = Neighborhood(trial), trial.pick(1, 2, 5, 5)
    for own, rows, made in oversample(trial, near, f"adasyn(k={k}, ", k):
        other_classes = count_other_classes(near, rows, k)
        is_separated = trial.known_difference(
            "with no row near another class, the quotas are equal", not other_classes.any()
        )
        densities = other_classes + is_separated
        quotas, remainders = np.divmod(made.sum() * densities, densities.sum())
        quotas[np.argsort(-remainders, kind="stable")[: made.sum() - quotas.sum()]] += 1
        require_close("quotas", made, quotas, 0)
        rounded = np.rint(densities / densities.sum() * made.sum()).sum()
        if (
            is_separated
            or trial.known_difference(TOO_FEW_ROWS, len(rows) <= k)
            or trial.known_difference(TIES, near.is_tied(k)[rows].any())
        ):
            continue
        # A quota that ends in a half may be rounded either way.
        halves = (2 * remainders == densities.sum()).sum()
        peer = ADASYN(sampling_strategy={own: len(rows) + made.sum()}, n_neighbors=near.search(k), random_state=0)
        try:
            theirs = len(peer.fit_resample(near.x, near.y)[1]) - len(near.y)
        except ValueError:
            theirs = 0
        require_close("the sum of the rounded quotas", rounded, theirs, halves)
        trial.known_difference("the total is exact", theirs != made.sum())


CHECKS = {
    "oversample": check_oversample,
    "smote": check_smote,
    "borderline_smote": check_borderline_smote,
    "adasyn": check_adasyn,
}
