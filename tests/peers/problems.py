"""Small synthetic tables, each awkward in a few ways."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import sparse

Array = NDArray[Any]


@dataclass
class Problem:
    x: Array
    # Classes count from 0, so of two the positive one is 1.
    y: Array
    weights: Array | None
    # Rows to score: the table's own, and then some mixtures of their cells.
    probes: Array
    traits: list[str]

    @property
    def classes(self) -> int:
        return int(self.y.max()) + 1

    @property
    def is_sparse(self) -> bool:
        return "sparse" in self.traits

    def as_input(self, rows: Array) -> Any:
        """The rows in the form that limen gets them: sparse or dense."""
        return sparse.csr_matrix(rows) if self.is_sparse else rows

    def weight(self) -> Array:
        return np.ones(len(self.y)) if self.weights is None else self.weights

    def with_positive_weight(self) -> tuple[Array, Array, Array]:
        """The rows of positive weight, with their classes and weights. The peers mishandle the others."""
        counts = self.weight() > 0
        return self.x[counts], self.y[counts], self.weight()[counts]

    def centre(self) -> Array:
        """Where a method does not depend on the origin, its peer gets centred rows, to spare it the rounding."""
        x = self.with_positive_weight()[0]
        return np.asarray(np.sort(x, axis=0)[len(x) // 2])


class Chooser:
    def __init__(self, random: Generator) -> None:
        self.random = random
        self.traits: list[str] = []

    def pick(self, *options: Any) -> Any:
        return options[self.random.integers(len(options))]

    def has(self, trait: str, chance: float) -> bool:
        if found := bool(self.random.random() < chance):
            self.traits.append(trait)
        return found


def draw(random: Generator, classes: int, min_rows: int, powers: int, weighted: bool) -> Problem:
    """Up to `classes` classes of at least `min_rows` rows, in units from 2^−`powers` to 2^`powers`."""
    chooser = Chooser(random)
    y = draw_classes(chooser, classes, min_rows)
    x = draw_rows(chooser, y)
    change_units(chooser, x, powers)
    weights = draw_weights(chooser, y, min_rows) if weighted else None
    mixtures = np.take_along_axis(x, random.integers(len(x), size=(5, x.shape[1])), axis=0)
    return Problem(x, y, weights, np.vstack([x, mixtures]), chooser.traits)


def draw_classes(chooser: Chooser, max_classes: int, min_rows: int) -> Array:
    count = chooser.random.integers(3, max_classes + 1) if max_classes > 2 and chooser.has("many classes", 0.3) else 2
    sizes = chooser.random.integers(min_rows, max(min_rows + 1, chooser.pick(8, 24, 60, 60, 120) // count) + 1, count)
    if chooser.has("tiny class", 0.25):
        sizes[chooser.random.integers(count)] = max(min_rows, chooser.pick(1, 2))
    return chooser.random.permutation(np.repeat(np.arange(count), sizes))


def draw_rows(chooser: Chooser, y: Array) -> Array:
    random, rows = chooser.random, len(y)
    width = (
        rows + random.integers(1, 20) if rows < 40 and chooser.has("wide", 0.15) else chooser.pick(1, 2, 2, 3, 5, 8, 17)
    )
    x: Array = (
        random.normal(size=(rows, width)) + chooser.pick(0, 0.5, 1, 4) * random.normal(size=(y.max() + 1, width))[y]
    )
    if chooser.has("ties", 0.25):
        x = x.round() + 0.0
    elif chooser.has("decimals", 0.1):
        x = x.round(1) + 0.0
    if chooser.has("sparse", 0.2):
        x[random.random(x.shape) < 0.6] = 0
    if chooser.has("duplicates", 0.2):
        for row in random.integers(rows, size=rows // 2):
            x[row] = x[random.choice(np.flatnonzero(y == y[row]))]
    if chooser.has("contradictions", 0.2):
        for row in random.integers(rows, size=1 + rows // 5):
            x[row] = x[random.choice(np.flatnonzero(y != y[row]))]
    if chooser.has("repeated column", 0.1):
        x[:, -1] = x[:, 0]
    if chooser.has("constant column", 0.15):
        x[:, random.integers(width)] = chooser.pick(0, 1, 0.1, -7)
    return x


def change_units(chooser: Chooser, x: Array, powers: int) -> None:
    """Powers of two break no tie."""
    if chooser.has("offset", 0.15):
        x[:, chooser.random.random(x.shape[1]) < 0.6] += chooser.pick(100, 1e4, 1.7e9)
    if chooser.has("huge", 0.1):
        x *= 2.0 ** chooser.random.integers(powers // 4, powers + 1)
    elif chooser.has("tiny", 0.1):
        x /= 2.0 ** chooser.random.integers(powers // 4, powers + 1)
    elif chooser.has("mixed scales", 0.1):
        x *= 2.0 ** chooser.random.integers(-min(powers, 100), min(powers, 100) + 1, x.shape[1])


def draw_weights(chooser: Chooser, y: Array, min_rows: int) -> Array | None:
    if chooser.has("whole weights", 0.15):
        weights: Array = chooser.random.integers(0, 4, len(y)).astype(float)
        for own in range(y.max() + 1):
            weights[np.flatnonzero(y == own)[:min_rows]] += 1
        return weights
    if chooser.has("weights", 0.2):
        return np.asarray(
            np.exp(chooser.pick(0.5, 3) * chooser.random.normal(size=len(y))) * chooser.pick(1, 1, 0.01, 100)
        )
    return None
