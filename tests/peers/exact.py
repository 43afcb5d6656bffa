"""Penalised least squares with no rounding that matters, for where limen and a peer differ."""

from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
from problems import Array


def solve(system: Array) -> Array:
    """A solution of consistent equations, whose right-hand sides follow a semidefinite matrix."""
    for column in range(len(system)):
        # A zero pivot has a zero row.
        if system[column, column] != 0:
            row = system[column] / system[column, column]
            system = system - np.outer(system[:, column], row)
            system[column] = row
    return system[:, len(system) :]


def fit(x: Array, targets: Array, weights: Array, ridge: float, bias_ridge: float = 0) -> tuple[Array, Array]:
    """The coefficients minimising Σ weight·(wᵀx + w₀ − target)² + ridge·‖w‖² + bias_ridge·w₀², and the scores."""
    # Only fractions can tell a singular matrix, but they are slow.
    exact = np.vectorize(Decimal if ridge else Fraction, otypes=[object])
    with localcontext() as context:
        context.prec = 150
        rows = exact(np.column_stack([x, np.ones(len(x))]))
        weighted, penalties = rows.T * exact(weights), np.append(np.full(x.shape[1], float(ridge)), bias_ridge)
        coefficients = solve(np.hstack([weighted @ rows + np.diag(exact(penalties)), weighted @ exact(targets)]))
        return coefficients.astype(float), (rows @ coefficients).astype(float)
