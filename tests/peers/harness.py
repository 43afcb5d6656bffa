"""One problem's run: its draws, its calls to limen, and the verdict."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import problems
from numpy.random import Generator
from problems import Array, Problem

import limen

EPSILON = float(np.finfo(float).eps)
MAX_SECONDS = 5
Result = TypeVar("Result")


class Disagreement(Exception):
    pass


class Trial:
    def __init__(self, random: Generator) -> None:
        self.random = random
        self.pick = problems.Chooser(random).pick
        self.problem: Problem | None = None
        self.recipe = ""
        self.reasons: set[str] = set()
        self.slowest = 0.0

    def draw(self, classes: int = 6, min_rows: int = 1, powers: int = 20, weighted: bool = True) -> Problem:
        self.problem = problems.draw(self.random, classes, min_rows, powers, weighted)
        return self.problem

    def call(self, function: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
        """Any call to limen. The binding raises RuntimeError for an internal error, and ValueError for a refusal."""
        start = time.perf_counter()
        try:
            result = function(*arguments, **options)
        except RuntimeError as error:
            raise Disagreement(f"internal error: {error}") from None
        seconds = time.perf_counter() - start
        self.slowest = max(self.slowest, seconds)
        require(seconds <= MAX_SECONDS, f"a call took {seconds:.1f} s")
        return result

    def fit(self, recipe: str, problem: Problem) -> limen.Classifier:
        self.recipe = recipe
        model = limen.Classifier(recipe, threads=1)
        return self.call(model.fit, problem.as_input(problem.x), problem.y, problem.weights)

    def scores(self, model: limen.Classifier, rows: Any) -> Array:
        scores = self.call(model.scores, rows)
        require(np.isfinite(scores).all(), "a score is not finite")
        return scores

    def known_difference(self, reason: str, holds: Any = True) -> bool:
        """Records a known reason to differ from the peer if it holds, and returns whether it does."""
        if holds:
            self.reasons.add(reason)
        return bool(holds)

    def description(self, with_data: bool) -> str:
        if self.problem is None:
            return self.recipe
        x, y, weights = self.problem.x, self.problem.y, self.problem.weights
        lines = [f"{self.recipe}; {x.shape[0]} by {x.shape[1]}; {', '.join(self.problem.traits) or 'plain'}"]
        if with_data:
            lines += [f"x = {x.tolist()}", f"y = {y.tolist()}", *sorted(self.reasons)]
            lines += [] if weights is None else [f"weights = {weights.tolist()}"]
        return "\n  ".join(lines)


def require(holds: Any, failure: str) -> None:
    if not holds:
        raise Disagreement(failure)


def are_close(ours: Any, theirs: Any, tolerance: Any) -> bool:
    """An undefined value equals only another."""
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    if ours.shape != theirs.shape:
        return False
    is_near = np.isfinite(ours - theirs) & (abs(ours - theirs) <= tolerance)
    return bool((is_near | (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))).all())


def require_close(what: str, ours: Any, theirs: Any, tolerance: Any) -> None:
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    require(ours.shape == theirs.shape, f"{what}: limen's shape is {ours.shape}, and not {theirs.shape}")
    if not are_close(ours, theirs, tolerance):
        for own, other, limit in np.broadcast(ours, theirs, tolerance):
            require(are_close(own, other, limit), f"{what}: limen has {own}, and not {other} ± {limit:.2g}")
