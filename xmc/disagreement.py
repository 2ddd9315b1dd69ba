"""De Sa's Minimizing-Disagreement, and the supervised LVQ2.1 that it is built from.

References
----------
de Sa, V. R. Sensory modality segregation. Section 1 gives the steps and the update rule.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, check_X_y

from xmc._kernels import kernel
from xmc.numeric import numeric_modes
from xmc.sample import sorted_order

_STEP = 0.02
_WINDOW = 0.3
_HEBBIAN_RATE = 0.01
_UNITS_PER_CLASS = 6  # Hidden units in each mode, for the first guess at the classes.
_RIDGE = 0.03

_Pair = tuple[np.ndarray, ...]  # One array for each of the two modes.


class LVQ21(ClassifierMixin, BaseEstimator):
    """Kohonen's LVQ2.1: a nearest-prototype classifier whose borders are moved by the labels.

    When a row falls near the border between its two nearest prototypes and just one of them has
    its class, that one steps towards it and the other steps away. Columns are standardised.

    Parameters
    ----------
    prototypes_per_class
        How many prototypes each class starts with.
    n_epochs
        How many times each row is shown.
    random_state
        The same seed gives the same result.

    Attributes
    ----------
    prototypes_, prototype_labels_
        The standardised prototypes, shape (n_prototypes, n_columns), and the class of each.
    """

    def __init__(self, prototypes_per_class: int = 3, n_epochs: int = 30, random_state: int = 0):
        self.prototypes_per_class = prototypes_per_class
        self.n_epochs = n_epochs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> LVQ21:
        """Learn from rows `X`, shape (n, n_columns), and their classes `y`, shape (n,)."""
        rows, labels = check_X_y(X, y, dtype=np.float64)
        rng = np.random.default_rng(self.random_state)
        self.classes_, targets = np.unique(labels, return_inverse=True)
        by_value = sorted_order([rows, targets])
        rows, targets = rows[by_value], targets[by_value]
        self.scaler_ = StandardScaler().fit(rows)
        rows = np.ascontiguousarray(self.scaler_.transform(rows))
        self.prototypes_, classes = _prototypes(rows, targets, self.prototypes_per_class, rng)
        self.prototype_labels_ = self.classes_[classes]
        order = _order(len(rows), self.n_epochs, rng)
        _supervise(
            rows, targets, self.prototypes_, classes, _pace(rows, self.prototypes_, classes), order
        )
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class of the prototype nearest to each row of `X`, shape (n,)."""
        check_is_fitted(self)
        return self.prototype_labels_[_winners(self.scaler_.transform(X), self.prototypes_)]


class MinimizingDisagreement(BaseEstimator):
    """Two modes teach each other `n_classes` classes, with no labels.

    Each mode runs LVQ2.1, with the other's answer for the label. Hebbian weights from the
    prototypes to the classes let a prototype change its class. The weights into each class sum
    to one, which keeps the modes from agreeing on a single class for everything.

    Parameters
    ----------
    prototypes_per_class
        How many prototypes each class starts with.
    n_epochs
        How many times each row is shown.
    random_state
        The same seed gives the same result.

    Attributes
    ----------
    prototypes_, prototype_labels_
        For each mode, its standardised prototypes and the class of each.
    slice_labels_, disagreement_
        Each mode's own classes for the training rows, and the share of rows where they differ.
    """

    def __init__(
        self,
        n_classes: int,
        prototypes_per_class: int = 3,
        n_epochs: int = 30,
        random_state: int = 0,
    ):
        self.n_classes = n_classes
        self.prototypes_per_class = prototypes_per_class
        self.n_epochs = n_epochs
        self.random_state = random_state

    def fit(self, modes: Sequence[ArrayLike]) -> MinimizingDisagreement:
        """Learn from two modes, each of shape (n, its columns), with a row for each event."""
        arrays = list(numeric_modes(modes).values())
        if len(arrays) != 2:
            raise ValueError(f"got {len(arrays)} modes; pass two, as in fit([sound, lips]).")
        if not 2 <= self.n_classes <= len(arrays[0]):
            raise ValueError(f"n_classes is {self.n_classes}; pass from 2 to the number of rows.")
        rng = np.random.default_rng(self.random_state)
        by_value = sorted_order(arrays)
        self.scalers_ = [StandardScaler().fit(mode[by_value]) for mode in arrays]
        scaled = tuple(
            np.ascontiguousarray(scaler.transform(mode[by_value]))
            for scaler, mode in zip(self.scalers_, arrays, strict=True)
        )
        guess = _first_guess(scaled, self.n_classes, rng)
        self.prototypes_ = tuple(
            _prototypes(rows, guess, self.prototypes_per_class, rng)[0] for rows in scaled
        )
        weights = tuple(
            _hebbian_weights(guess, _winners(rows, prototypes), len(prototypes))
            for rows, prototypes in zip(scaled, self.prototypes_, strict=True)
        )
        self.prototype_labels_ = tuple(mode_weights.argmax(axis=0) for mode_weights in weights)
        paces = tuple(map(_pace, scaled, self.prototypes_, self.prototype_labels_))
        order = _order(len(guess), self.n_epochs, rng)
        _teach_each_other(scaled, self.prototypes_, weights, self.prototype_labels_, paces, order)
        self.slice_labels_ = [self.predict(rows, mode) for mode, rows in enumerate(arrays)]
        self.disagreement_ = float(np.not_equal(*self.slice_labels_).mean())
        return self

    def predict(self, X: ArrayLike, mode: int) -> np.ndarray:
        """The classes that mode 0 or mode 1 gives, by itself, to its rows `X`."""
        check_is_fitted(self)
        winners = _winners(self.scalers_[mode].transform(np.asarray(X)), self.prototypes_[mode])
        return self.prototype_labels_[mode][winners]


def _first_guess(modes: _Pair, n_classes: int, rng: np.random.Generator) -> np.ndarray:
    """Cluster the activity of both modes' hidden units, along the directions that they share.

    De Sa clusters the activity as it is. That follows whatever varies most within one mode, so
    we first keep only the leading canonical variates.
    """
    whitened = []
    for rows in modes:
        distances = cdist(rows, _centres(rows, _UNITS_PER_CLASS * n_classes, rng), "sqeuclidean")
        if not distances.any():
            raise ValueError("a mode is the same in every row; pass columns that vary.")
        activity = np.exp(-distances / distances.mean())
        u, s, _ = np.linalg.svd(activity - activity.mean(axis=0), full_matrices=False)
        whitened.append(u * s / np.hypot(s, _RIDGE * s[0]))
    left, strengths, right = np.linalg.svd(whitened[0].T @ whitened[1], full_matrices=False)
    shared = (whitened[0] @ left + whitened[1] @ right.T) * strengths
    clusterer = KMeans(n_classes, n_init=5, random_state=rng.integers(2**31))
    return clusterer.fit_predict(shared[:, : n_classes - 1])


def _prototypes(
    rows: np.ndarray, classes: np.ndarray, per_class: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Centres of k-means within each class, and the class of each."""
    present = np.unique(classes)
    groups = [_centres(rows[classes == k], per_class, rng) for k in present]
    return np.concatenate(groups), np.repeat(present, [len(group) for group in groups])


def _hebbian_weights(classes: np.ndarray, winners: np.ndarray, n_prototypes: int) -> np.ndarray:
    """Pr(prototype | class), shape (n_classes, n_prototypes)."""
    counts = np.full((classes.max() + 1, n_prototypes), 1e-9)
    np.add.at(counts, (classes, winners), 1)
    return counts / counts.sum(axis=1, keepdims=True)


def _centres(rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    count = min(count, len({row.tobytes() for row in rows}))
    if count == 1:
        return rows.mean(axis=0, keepdims=True)
    return KMeans(count, n_init=1, random_state=rng.integers(2**31)).fit(rows).cluster_centers_


def _winners(rows: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    return cdist(rows, prototypes, "sqeuclidean").argmin(axis=1)


def _pace(rows: np.ndarray, prototypes: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Her step ε and window c at the start. Both then fall linearly to zero.

    They follow the size of a prototype's cell and the gap to the next class. Too wide a window
    would let a border slide off the data, where the modes always agree.
    """
    radius = np.median(cdist(rows, prototypes).min(axis=1))
    gaps = np.where(classes[:, None] != classes, cdist(prototypes, prototypes), np.inf).min(axis=1)
    return np.array([_STEP * radius, _WINDOW * np.median(gaps)])


def _order(n_rows: int, n_epochs: int, rng: np.random.Generator) -> np.ndarray:
    return rng.permuted(np.tile(np.arange(n_rows), (n_epochs, 1)), axis=1).ravel()


@kernel
def _squared_distance(x: np.ndarray, y: np.ndarray) -> float:
    total = 0.0
    for i in range(len(x)):
        total += (x[i] - y[i]) ** 2
    return total


@kernel
def _nearest_two(row: np.ndarray, prototypes: np.ndarray) -> tuple[int, int]:
    first, second, least, next_least = 0, 0, np.inf, np.inf
    for i in range(len(prototypes)):
        distance = _squared_distance(row, prototypes[i])
        if distance < least:
            first, second, least, next_least = i, first, distance, least
        elif distance < next_least:
            second, next_least = i, distance
    return first, second


@kernel
def _move_border(
    row: np.ndarray, right: np.ndarray, wrong: np.ndarray, step: float, window: float
) -> None:
    """Step the prototype `right` towards `row` and `wrong` away, if it lies near their border."""
    to_right, to_wrong = _squared_distance(row, right), _squared_distance(row, wrong)
    near = abs(to_right - to_wrong) < 2 * np.sqrt(_squared_distance(right, wrong)) * window
    if near and min(to_right, to_wrong) > 0:
        pull, push = step / np.sqrt(to_right), step / np.sqrt(to_wrong)
        for i in range(len(row)):
            right[i] += pull * (row[i] - right[i])
            wrong[i] -= push * (row[i] - wrong[i])


@kernel
def _learn(
    row: np.ndarray,
    prototypes: np.ndarray,
    classes: np.ndarray,
    target: int,
    pace: np.ndarray,
    left: float,
) -> None:
    """One step of LVQ2.1, with the share `left` of the training still to come."""
    i, j = _nearest_two(row, prototypes)
    if classes[j] == target:
        i, j = j, i
    if classes[i] == target and classes[j] != target:
        _move_border(row, prototypes[i], prototypes[j], pace[0] * left, pace[1] * left)


@kernel
def _supervise(
    rows: np.ndarray,
    targets: np.ndarray,
    prototypes: np.ndarray,
    classes: np.ndarray,
    pace: np.ndarray,
    order: np.ndarray,
) -> None:
    for done, n in enumerate(order):
        _learn(rows[n], prototypes, classes, targets[n], pace, 1 - done / len(order))


@kernel
def _teach_each_other(
    modes: _Pair, prototypes: _Pair, weights: _Pair, classes: _Pair, paces: _Pair, order: np.ndarray
) -> None:
    for done, n in enumerate(order):
        winners = (
            _nearest_two(modes[0][n], prototypes[0])[0],
            _nearest_two(modes[1][n], prototypes[1])[0],
        )
        answers = (classes[0][winners[0]], classes[1][winners[1]])
        for m in range(2):
            target = answers[1 - m]
            _learn(modes[m][n], prototypes[m], classes[m], target, paces[m], 1 - done / len(order))
            weights[m][target, winners[m]] += _HEBBIAN_RATE
            for i in range(len(classes[m])):
                weights[m][target, i] /= 1 + _HEBBIAN_RATE
                if classes[m][i] == target or i == winners[m]:
                    classes[m][i] = weights[m][:, i].argmax()
