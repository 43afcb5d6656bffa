"""The undersamplers, against their rules by brute force and against imbalanced-learn."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from harness import Trial, require, require_close
from imblearn.under_sampling import EditedNearestNeighbours, NeighbourhoodCleaningRule, RandomUnderSampler, TomekLinks
from neighborhoods import TIES, Neighborhood, require_counts
from problems import Array
from sklearn.neighbors import KNeighborsClassifier


def removed_by(near: Neighborhood, recipe: str) -> Array:
    try:
        return ~np.isin(np.arange(len(near.y)), near.resample(recipe)[1])
    except ValueError as refusal:
        if "would remove every row" not in str(refusal):
            raise
        return np.ones(len(near.y), bool)


def removed_by_peer(near: Neighborhood, peer: Any) -> Array:
    peer.fit_resample(near.x, near.y)
    return ~np.isin(np.arange(len(near.y)), peer.sample_indices_)


def require_same(what: str, ours: Array, theirs: Array) -> None:
    require((ours == theirs).all(), f"limen and {what} differ on the rows {np.flatnonzero(ours != theirs)}, from 0")


def draw_removal(trial: Trial, near: Neighborhood) -> tuple[str, list[int]]:
    """The option, and the classes that may lose rows."""
    remove = trial.pick("majority", "all")
    return remove, [own for own in range(len(near.counts)) if remove == "all" or own != near.minority]


def in_tomek_link(near: Neighborhood, rows: Array) -> Array:
    distances, y, ends = near.distances[np.ix_(rows, rows)], near.y[rows], np.zeros(len(near.y), bool)
    is_nearest = distances == distances.min(axis=1, keepdims=True)
    ends[rows] = (is_nearest & is_nearest.T & (y != y[:, None])).any(axis=1)
    return ends


def votes_on(near: Neighborhood, neighbors: Array) -> tuple[Array, Array]:
    """Whether another class has more votes than a row's own, and whether one has just as many."""
    votes = (near.y[neighbors][:, :, None] == np.arange(len(near.counts))).sum(axis=1)
    is_own = near.y[:, None] == np.arange(len(near.counts))
    lead = votes[is_own] - np.where(is_own, -1, votes).max(axis=1)
    return lead < 0, lead == 0


def check_undersample(trial: Trial) -> None:
    near, percent = Neighborhood(trial), trial.pick(100, 100, 70, 50, 30, 10)
    ours = np.bincount(near.y[~removed_by(near, f"undersample(ratio={percent / 100})")])
    wanted = np.minimum(near.counts, near.counts.min() * 100 // percent)
    require_close("counts", ours, wanted, 0)
    if percent == 100 or (len(ours) == 2 and ours.sum() < len(near.y)):
        peer = RandomUnderSampler(sampling_strategy="auto" if percent == 100 else percent / 100, random_state=0)
        require_counts(near, ours, peer, is_integer=near.counts.min() * 100 % percent == 0)


def check_tomek(trial: Trial) -> None:
    near = Neighborhood(trial)
    remove, classes = draw_removal(trial, near)
    ours, rows = removed_by(near, f"tomek(remove={remove})"), np.arange(len(near.y))
    require_same("the rule", ours, in_tomek_link(near, rows) & np.isin(near.y, classes))
    neighbor_rows = near.search(1).fit(near.x).kneighbors(near.x, return_distance=False)[:, 1]
    theirs, is_tied = TomekLinks.is_tomek(near.y, neighbor_rows, classes), near.is_tied(1)
    is_explained = is_tied | is_tied[neighbor_rows]
    trial.known_difference("all equally near rows count", (ours != theirs).any())
    require_same("imbalanced-learn", ours | is_explained, theirs | is_explained)


def check_enn(trial: Trial) -> None:
    near, k = Neighborhood(trial), trial.pick(1, 2, 3, 3, 5)
    remove, classes = draw_removal(trial, near)
    ours, (is_misclassified, is_tied_vote) = (
        removed_by(near, f"enn(k={k}, remove={remove})"),
        votes_on(near, near.nearest(k)),
    )
    require_same("the rule", ours, is_misclassified & np.isin(near.y, classes))
    if not trial.known_difference("k shrinks", k >= len(near.y)):
        peer = EditedNearestNeighbours(sampling_strategy=classes, n_neighbors=near.search(k), kind_sel="mode")
        for row in np.flatnonzero(ours != removed_by_peer(near, peer)):
            is_explained = trial.known_difference(TIES, near.is_tied(k)[row]) or trial.known_difference(
                "a tied vote keeps the row", is_tied_vote[row]
            )
            require(is_explained, f"limen and imbalanced-learn differ on row {row}, from 0")


def check_ncr(trial: Trial) -> None:
    near, k = Neighborhood(trial), trial.pick(1, 2, 3, 3, 5)
    ours, neighbors, is_minority = removed_by(near, f"ncr(k={k})"), near.nearest(k), near.y == near.minority
    is_misclassified, is_tied_vote = votes_on(near, neighbors)
    is_misleading = np.isin(np.arange(len(ours)), neighbors[is_misclassified & is_minority])
    require_same("the rule", ours, (is_misclassified | is_misleading) & ~is_minority)
    if trial.known_difference("k shrinks", k >= len(near.y)):
        return
    classes = [own for own in range(len(near.counts)) if own != near.minority]
    peer = NeighbourhoodCleaningRule(
        sampling_strategy=classes,
        edited_nearest_neighbours=EditedNearestNeighbours(
            sampling_strategy=classes, n_neighbors=near.search(k), kind_sel="mode"
        ),
        n_neighbors=KNeighborsClassifier(k, algorithm="kd_tree"),
    )
    differs, is_tied = ours != removed_by_peer(near, peer), near.is_tied(k)
    is_swayed = is_minority & ((peer.nn_.predict(near.x) != near.y) != is_misclassified)
    is_within = near.distances <= np.sort(near.distances, axis=1)[:, k - 1, None] * (1 + 1e-14)
    is_other_minority = next(own for own in near.y if near.counts[own] == near.counts.min()) != near.minority
    for row in np.flatnonzero(differs):
        require(
            trial.known_difference("of equally small classes, the later is the minority class", is_other_minority)
            or trial.known_difference(TIES, is_tied[row] or is_within[is_minority & is_tied, row].any())
            or trial.known_difference("a tied vote keeps the row", is_tied_vote[row])
            or trial.known_difference("no row is its own neighbour", is_within[is_swayed, row].any()),
            f"limen and imbalanced-learn differ on row {row}, from 0",
        )


def stores(near: Neighborhood, starts: Array, repeats: bool) -> Iterator[Array]:
    """Hart's store for every way to choose the first row of each class from `starts`."""
    others = [np.flatnonzero(starts & (near.y == own)) for own in range(len(near.counts)) if own != near.minority]
    for seeds in product(*others):
        holds, before = near.y == near.minority, 0
        holds[list(seeds)] = True
        while before < holds.sum() and (repeats or before == 0):
            before = holds.sum()
            for row in np.flatnonzero(~holds):
                holds[row] = near.y[np.where(holds, near.distances[row], np.inf).argmin()] != near.y[row]
        yield holds


def check_store(step: str, trial: Trial) -> None:
    """The peer's draws are its own, and its passes differ, so only the rule can be replayed."""
    near = Neighborhood(trial, classes=3, rows=40)
    kept = ~removed_by(near, step)
    if step == "cnn":
        outcomes = stores(near, kept, repeats=True)
    else:
        passed = stores(near, np.ones(len(kept), bool), repeats=False)
        outcomes = (
            holds & ~(in_tomek_link(near, np.flatnonzero(holds)) & (near.y != near.minority)) for holds in passed
        )
    require(any((kept == outcome).all() for outcome in outcomes), "no choice of first rows gives these")


CHECKS = {
    "undersample": check_undersample,
    "tomek": check_tomek,
    "enn": check_enn,
    "ncr": check_ncr,
    "cnn": partial(check_store, "cnn"),
    "oss": partial(check_store, "oss"),
}
