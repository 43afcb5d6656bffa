"""Seeded synthetic tables, each as its features and its classes."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import scale

Table = tuple[Any, Any]


def rare(risk: Any, prevalence: float) -> Any:
    return (risk > np.quantile(risk, 1 - prevalence)).astype(int)


def credit(rows: int, scaled: bool = True) -> Table:
    """12 skewed numeric and 4 categorical inputs, as 112 columns. A tenth default, for partly hidden reasons."""
    random = np.random.default_rng(1)
    factors = random.normal(size=(rows, 12))
    amounts = np.exp(factors / 2) * np.logspace(0, 3, 12)
    categories = [np.eye(levels)[random.binomial(levels - 1, 0.3, rows)] for levels in (3, 12, 35)]
    indicators = np.hstack([*categories, np.eye(50)[random.integers(50, size=rows)]])
    risk = factors[:, 0] + factors[:, 1] * factors[:, 2] + indicators @ random.normal(0, 0.4, 100)
    features = np.hstack([amounts, indicators])
    return scale(features) if scaled else features, rare(risk + random.normal(size=rows), 0.1)


def clusters(rows: int, columns: int, classes: int = 2, prevalence: float = 0.1) -> Table:
    """Sixty overlapping clouds in 8 dimensions, seen through `columns` noisy mixtures. Of two classes, one is rare."""
    random = np.random.default_rng(2)
    cloud = random.integers(60, size=rows)
    places = random.normal(0, 2, size=(60, 8))[cloud] + random.normal(size=(rows, 8))
    features = places @ random.normal(size=(8, columns)) + random.normal(size=(rows, columns))
    return scale(features), cloud % classes if classes > 2 else (cloud < 60 * prevalence).astype(int)


def documents(rows: int) -> Table:
    """TF-IDF of 80 words a row, drawn log-uniformly from 20,000."""
    random = np.random.default_rng(3)
    words = (20_000 ** random.random(80 * rows)).astype(np.int32) - 1
    places = np.repeat(np.arange(rows, dtype=np.int32), 80), words
    features = TfidfTransformer().fit_transform(sparse.csr_matrix((np.ones(len(words)), places)))
    return features, rare(features @ random.normal(size=features.shape[1]) + random.normal(0, 0.3, rows), 0.1)


def scores(rows: int) -> Table:
    """One column that ranks a rare class fairly well."""
    random = np.random.default_rng(4)
    score = random.normal(size=rows)
    return score[:, None], rare(score + random.normal(size=rows), 0.02)
