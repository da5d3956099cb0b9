"""Permutation tests of whether features give a label away.

Labels are shuffled within strata, so whatever a stratum's rows have in common cannot pass for a leak.
Every p counts the observed labels among the shuffles (Phipson and Smyth, 2010), and so is never zero.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.stats.arrays import Ints

Floats = NDArray[np.floating[Any]]
Sparse = Any  # a scipy.sparse array of zeros and ones: a row for each run, a column for each feature

_RIDGE = 1.0
_COLUMNS_AT_ONCE = 512
_MOST_FEATURES = 4_000
_LEAST_ROWS = 3


@dataclass(frozen=True, slots=True)
class Guessing:
    accuracy: float  # balanced: the mean over labels of the share guessed right
    shuffled: float  # its mean over the shuffles
    p: float


@dataclass(frozen=True, slots=True)
class Marker:
    feature: int
    label: int
    strength: float
    p: float  # adjusted for every feature and label tried


def log_arrangements(labels: Ints, strata: Ints) -> float:
    """The logarithm of the number of shuffles that differ by more than a renaming of the labels."""
    table = _table(labels, strata)
    ways = sum(math.lgamma(n + 1) for n in table.sum(axis=1)) - sum(
        math.lgamma(n + 1) for n in table[table > 1]
    )
    mixed = table[(table > 0).sum(axis=1) > 1]
    if not len(mixed):
        return 0.0
    _, alike = np.unique(mixed[:, mixed.any(axis=0)], axis=1, return_counts=True)
    return ways - sum(math.lgamma(n + 1) for n in alike)


def shuffle_within(labels: Ints, strata: Ints, shuffles: int, rng: np.random.Generator) -> Ints:
    """The labels as they are in row 0, and shuffled within strata in each further row."""
    rows = np.tile(labels, (shuffles + 1, 1))
    order = np.argsort(strata + rng.random((shuffles, len(labels))), axis=1)
    rows[1:, np.argsort(strata, kind="stable")] = labels[order]
    return rows


def guess_labels(features: Sparse, weights: Floats, labellings: Ints, folds: Ints) -> Guessing:
    """Leave each fold out in turn and guess its labels by ridge regression on tf-idf features.

    Ridge's held-out predictions are linear in the labels, so each shuffle is a full refit for the price
    of a matrix product.
    """
    smoother = _held_out_smoother(_cosines(features, weights), folds)
    sizes = np.bincount(labellings[0])
    accuracies = []
    for chunk, indicators in _indicators(labellings):
        scores = (smoother @ indicators).reshape(len(folds), len(chunk), -1) / sizes.astype(np.float32)
        right = chunk == scores.argmax(axis=2).T
        accuracies.append((right / sizes[chunk]).sum(axis=1) / len(sizes))
    accuracy = np.concatenate(accuracies)
    return Guessing(
        float(accuracy[0]), float(accuracy[1:].mean()), float(np.mean(accuracy >= accuracy[0] - 1e-9))
    )


def find_markers(features: Sparse, labellings: Ints, strata: Ints, level: float) -> list[Marker]:
    """Features that one label has too often or too seldom, strongest first.

    Each count is set against its mean and variance within strata, as in the Mantel-Haenszel test. The
    chance of any false marker is held to `level` by Westfall and Young's single-step maximum.
    """
    from scipy import sparse

    table = _table(labellings[0], strata)
    sizes = table.sum(axis=1, keepdims=True)
    shares = table / sizes
    rows = np.arange(len(strata))
    held = sparse.csr_array((np.ones(len(rows)), (strata, rows))) @ features
    spread = held * sizes - held * held
    variances = spread.T @ (shares * (1 - shares) / np.maximum(sizes - 1, 1))

    # Chosen without looking at who has them, which keeps the test exact.
    variety = variances.sum(axis=1) * (features.sum(axis=0) >= _LEAST_ROWS)
    tried = np.argsort(-variety, kind="stable")[: min(_MOST_FEATURES, np.count_nonzero(variety))]
    if not len(tried):
        return []
    expected = (held.T @ shares)[tried].astype(np.float32)[:, None, :]
    variance = np.maximum(variances[tried], 1e-3).astype(np.float32)[:, None, :]
    present = features[:, tried].T.toarray().astype(np.float32)

    def excesses(indicators: Floats) -> Floats:
        excess: Floats = (present @ indicators).reshape(len(tried), -1, table.shape[1]) - expected
        return excess

    peaks = np.concatenate(
        [
            _surprise(excesses(indicators), variance).max(axis=(0, 2))
            for _, indicators in _indicators(labellings)
        ]
    )
    excess = excesses(next(_indicators(labellings[:1]))[1])
    strengths = _surprise(excess, variance)[:, 0]
    # Of two labels, name the one that has the feature.
    labels = (strengths * np.where(excess[:, 0] > 0, 1.001, 1)).argmax(axis=1)
    best = strengths.max(axis=1)
    p = 1 - np.searchsorted(np.sort(peaks), best * (1 - 1e-4)) / len(peaks)
    return [
        Marker(int(tried[i]), int(labels[i]), float(best[i]), float(p[i]))
        for i in np.argsort(-best, kind="stable")
        if p[i] <= level + 1e-9
    ]


def _surprise(excess: Floats, variance: Floats) -> Floats:
    """Bernstein's exponent. Unlike z², it does not let a rare feature of a small label drown the rest."""
    surprise: Floats = excess * excess / (2 * variance + np.abs(excess) * np.float32(2 / 3))
    return surprise


def _table(labels: Ints, strata: Ints) -> Ints:
    table = np.zeros((strata.max() + 1, labels.max() + 1), dtype=np.intp)
    np.add.at(table, (strata, labels), 1)
    return table


def _indicators(labellings: Ints) -> Iterator[tuple[Ints, Floats]]:
    """A few labellings at a time, with a column of zeros and ones for each labelling and label."""
    one_hot = np.eye(labellings[0].max() + 1, dtype=np.float32)
    step = max(1, _COLUMNS_AT_ONCE // len(one_hot))
    for start in range(0, len(labellings), step):
        chunk = labellings[start : start + step]
        yield chunk, one_hot[chunk.T].reshape(chunk.shape[1], -1)


def _cosines(features: Sparse, weights: Floats) -> Floats:
    rows = features.shape[0]
    holders = features.sum(axis=0)
    weighted = (features * (weights * np.log((rows + 1) / (holders + 0.5))).astype(np.float32)).tocsc()
    # A sparse product costs the square of a column's entries, so the common columns go dense.
    common = holders > rows / 16
    dense, rare = weighted[:, common].toarray(), weighted[:, ~common]
    products = (dense @ dense.T + (rare @ rare.T).toarray()).astype(np.float64)
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-12))
    cosines: Floats = products / lengths / lengths[:, None]
    return cosines


def _held_out_smoother(kernel: Floats, folds: Ints) -> Floats:
    """The matrix that takes labels to each row's prediction from the other folds, less their mean.

    With G = (K + λI)⁻¹, a fold's held-out residuals are G_ff⁻¹ (G y)_f (An, Liu and Venkatesh, 2007).
    """
    inverse = np.linalg.inv(kernel + _RIDGE * np.eye(len(folds)))
    smoother = np.empty_like(inverse, dtype=np.float32)
    for fold in np.unique(folds):
        inside = np.flatnonzero(folds == fold)
        block = -np.linalg.solve(inverse[np.ix_(inside, inside)], inverse[inside])
        block[:, inside] = 0
        block -= block.sum(axis=1, keepdims=True) / (len(folds) - len(inside))
        block[:, inside] = 0
        smoother[inside] = block
    return smoother
