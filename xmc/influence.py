"""Influence networks: grounded slices move each other's ambiguous inputs while they perceive.

The aim is Coen's (sections 1.1 and 2.4). The dynamics are ours. Each region of a slice is covered
by a few cells, and an input gives cell i of mode m the evidence e_m(i). Activation then passes
over the Hebbian links L, each mode in turn:

    a_m(i)  ∝  e_m(i) · geometric mean over the other modes n of  Σ_j L_mn(i, j) a_n(j)

and the input moves to the mean of the cells' centres, weighted by a_m. Every link is positive, so
a round is a contraction in Hilbert's projective metric (Birkhoff's theorem): activation settles
at one fixed point, wherever it starts. Links between regions are weak, so that point lies in the
region that explains all the inputs best, unless they conflict too much for any region to.
"""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp, softmax
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from xmc.estimator import CrossModalClustering
from xmc.numeric import numeric_modes
from xmc.sample import independent_events
from xmc.slices import hypercluster

_EVENTS_PER_CELL = 150
_MAX_CELLS_PER_REGION = 5  # Before the crowded ones are halved.
_CHANCE_LINKS = 0.01  # The share of link strength that is spread over all pairs of cells.
_PRIOR_EVENTS = 5
_FIRST_NOISE = 3.0  # So large, as a variance, that a mode starts by following the others.
_TOLERANCE = 1e-4
_MIN_ROWS_TO_ADAPT = 50
_ADAPTING_ROUNDS = 25


@dataclass(frozen=True, eq=False)
class Percept:
    """What each mode made of n events.

    Attributes
    ----------
    positions
        For each mode, where its inputs came to rest, in its own units, shape (n, its columns).
    labels
        For each mode, the region that it alone finds at those positions, shape (n,).
    n_rounds, settled
        How many rounds each event took, and whether its activation had stopped changing by then.
    """

    positions: list[np.ndarray]
    labels: list[np.ndarray]
    n_rounds: np.ndarray
    settled: np.ndarray


@dataclass(frozen=True, eq=False)
class _Cells:
    """The Gaussian cells of one mode, and how present conditions disturb its inputs.

    Noise need not be even: it drags the formants of some vowels far, and leaves others alone. So
    each region's inputs have their own `shifts` and `noise_variances`, shape (n_regions, d).
    """

    centres: np.ndarray
    covariances: np.ndarray
    regions: np.ndarray
    shifts: np.ndarray
    noise_variances: np.ndarray

    def expected(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the inverse covariance of the inputs to each cell."""
        noise = self.noise_variances[self.regions, None] * np.eye(self.centres.shape[1])
        return self.centres + self.shifts[self.regions], np.linalg.inv(self.covariances + noise)

    def log_evidence(self, rows: np.ndarray) -> np.ndarray:
        """log Pr(row | cell) plus a constant, shape (n, n_cells)."""
        means, precisions = self.expected()
        distances = [
            np.vecdot((rows - m) @ p, rows - m) for m, p in zip(means, precisions, strict=True)
        ]
        return (np.linalg.slogdet(precisions).logabsdet - np.column_stack(distances)) / 2

    def refitted(self, rows: np.ndarray, shares: np.ndarray) -> _Cells:
        """A step up the likelihood, given each row's `shares` of the cells."""
        means, precisions = self.expected()
        pull, observed, expected = np.zeros((3, *self.shifts.shape))
        for region, mean, precision, share in zip(
            self.regions, means, precisions, shares.T, strict=True
        ):
            pull[region] += share @ (rows - mean)
            # The slope of the likelihood in a noise variance is `observed - expected`.
            observed[region] += share @ ((rows - mean) @ precision) ** 2
            expected[region] += share.sum() * precision.diagonal()
        counts = np.bincount(self.regions, shares.sum(axis=0))[:, None]
        # A region with few events stays near no shift, and near the noise of the others.
        shifts = (counts * self.shifts + pull) / (counts + _PRIOR_EVENTS)
        own = self.noise_variances * (observed + 1e-9) / (expected + 1e-9)
        usual = (counts * own).sum(axis=0) / len(rows)
        noise = (counts * own + _PRIOR_EVENTS * usual) / (counts + _PRIOR_EVENTS)
        return replace(self, shifts=shifts, noise_variances=noise)


class InfluenceNetwork(BaseEstimator):
    """Let the slices of a fitted `CrossModalClustering` influence each other.

    Parameters
    ----------
    clustering
        The fitted model, whose categories are the slices' regions.
    random_state
        The same seed gives the same cells.

    Examples
    --------
    >>> network = InfluenceNetwork(model).fit([formants, lips])  # doctest: +SKIP
    >>> noisy = [noisy_formants, new_lips]  # doctest: +SKIP
    >>> heard, seen = network.adapted(noisy).perceive(noisy).labels  # doctest: +SKIP
    """

    def __init__(self, clustering: CrossModalClustering, random_state: int = 0):
        self.clustering = clustering
        self.random_state = random_state

    def fit(self, modes: Sequence[ArrayLike]) -> InfluenceNetwork:
        """Learn the links from events that all the modes perceived clearly, a row for each."""
        arrays = list(numeric_modes(modes).values())
        rng = np.random.default_rng(self.random_state)
        separate = independent_events(arrays, rng)
        arrays = [array[separate] for array in arrays]
        regions = np.unique(self.clustering.predict(arrays), return_inverse=True)[1]
        self.means_ = [array.mean(axis=0) for array in arrays]
        self.scales_ = [np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1) for x in arrays]
        self.cells_, members = [], []
        for rows in self._standardised(arrays).values():
            cell = _cover(rows, regions, rng)
            self.cells_.append(_gaussians(rows, cell, regions))
            members.append(np.eye(cell.max() + 1)[cell])
        self.priors_ = [member.mean(axis=0) for member in members]
        # Activation already holds how common its cell is, so that is divided out as it is passed
        # on. Each mode keeps one share of how common the region is, which then counts once in all.
        commonness = np.bincount(regions) / len(regions)
        self.discounts_ = [
            commonness[cells.regions] ** (1 / len(members)) / prior
            for cells, prior in zip(self.cells_, self.priors_, strict=True)
        ]
        self.links_ = {
            (m, n): (1 - _CHANCE_LINKS) * members[m].T @ members[n] / len(regions)
            + _CHANCE_LINKS * np.outer(self.priors_[m], self.priors_[n])
            for m in range(len(members))
            for n in range(len(members))
            if m != n
        }
        return self

    def adapted(self, modes: Sequence[ArrayLike]) -> InfluenceNetwork:
        """A copy that is used to the conditions in which the events in `modes` were perceived.

        With no labels, it finds how far each region's inputs have shifted and how noisy they have
        become. A noisy mode then has less influence, and yields more. A mode that shows no
        disturbance is left as it is.
        """
        inputs = self._standardised(modes)
        if len(inputs[0]) < _MIN_ROWS_TO_ADAPT:
            raise ValueError(
                f"adapting needs {_MIN_ROWS_TO_ADAPT} events or more; pass more, or call "
                "perceive without adapting."
            )
        network = copy.copy(self)
        undisturbed = list(inputs)
        while undisturbed:
            # Modes that all adapt at once drift together, so the most disturbed goes first.
            trials = {m: network._adapt_one(m, inputs) for m in undisturbed}
            m = max(trials, key=lambda m: trials[m][1])
            cells, gain = trials[m]
            if gain < cells.shifts.size + cells.noise_variances.size:  # Akaike's criterion.
                break
            network.cells_ = [cells if n == m else old for n, old in enumerate(network.cells_)]
            undisturbed.remove(m)
        return network

    def _adapt_one(self, m: int, inputs: dict[int, np.ndarray]) -> tuple[_Cells, float]:
        """Fit mode m's disturbance, taught by the rest. Also gives the gain in log likelihood."""
        taught = np.log(self.priors_[m])
        for n in inputs.keys() - {m}:
            evidence = softmax(self.cells_[n].log_evidence(inputs[n]), axis=1)
            taught = taught + np.log(evidence @ self.links_[n, m] / self.priors_[m])
        rows, old = inputs[m], self.cells_[m]
        cells = replace(old, noise_variances=np.full_like(old.noise_variances, _FIRST_NOISE))
        for _ in range(_ADAPTING_ROUNDS):
            cells = cells.refitted(rows, softmax(taught + cells.log_evidence(rows), axis=1))
        before, after = (logsumexp(taught + c.log_evidence(rows), axis=1) for c in (old, cells))
        return cells, float(np.sum(after - before))

    def perceive(self, modes: Sequence[ArrayLike | None], max_rounds: int = 1000) -> Percept:
        """Pass activation between the slices until it settles, or for `max_rounds`.

        `modes` has an array for each mode, with a row for each event. One that is None is filled in
        by the others. The `Percept` holds each mode's answer.
        """
        inputs = self._standardised(modes, may_be_none=True)
        n_events = len(next(iter(inputs.values())))
        evidence = [
            softmax(cells.log_evidence(inputs[m]), axis=1)
            if m in inputs
            else np.ones((n_events, len(cells.centres)))
            for m, cells in enumerate(self.cells_)
        ]
        activation = [_normalised(e * p) for e, p in zip(evidence, self.priors_, strict=True)]
        n_rounds, moving = np.zeros(n_events, dtype=int), np.arange(n_events)
        for _ in range(max_rounds):
            change = np.zeros(len(moving))
            for m in range(len(modes)):
                passed = [
                    activation[n][moving] * self.discounts_[n] @ self.links_[n, m]
                    for n in range(len(modes))
                    if n != m
                ]
                new = _normalised(
                    evidence[m][moving] * np.prod(passed, axis=0) ** (1 / len(passed))
                )
                change += np.abs(new - activation[m][moving]).sum(axis=1)
                activation[m][moving] = new
            n_rounds[moving] += 1
            moving = moving[change > _TOLERANCE]
            if not len(moving):
                break
        positions = [
            activation[m] @ cells.centres * self.scales_[m] + self.means_[m]
            for m, cells in enumerate(self.cells_)
        ]
        labels = [
            self.clustering.predict([x if n == m else None for n, x in enumerate(positions)])
            for m in range(len(positions))
        ]
        return Percept(positions, labels, n_rounds, ~np.isin(np.arange(n_events), moving))

    def _standardised(
        self, modes: Sequence[ArrayLike | None], may_be_none: bool = False
    ) -> dict[int, np.ndarray]:
        check_is_fitted(self)
        arrays, widths = numeric_modes(modes, may_be_none), [len(x) for x in self.means_]
        if len(modes) != len(widths) or any(x.shape[1] != widths[m] for m, x in arrays.items()):
            raise ValueError(f"the modes are unlike those fitted; pass ones of {widths} columns.")
        return {m: (rows - self.means_[m]) / self.scales_[m] for m, rows in arrays.items()}


def _normalised(activation: np.ndarray) -> np.ndarray:
    return activation / activation.sum(axis=1, keepdims=True)


def _cover(rows: np.ndarray, regions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The cell of each row, such that no cell spans two regions."""
    cell = np.zeros(len(rows), dtype=int)
    for region, size in enumerate(np.bincount(regions)):
        inside = regions == region
        count = int(np.clip(size // _EVENTS_PER_CELL, 1, _MAX_CELLS_PER_REGION))
        cell[inside] = cell.max() + 1 + hypercluster(rows[inside], count, rng).assign(rows[inside])
    return np.unique(cell, return_inverse=True)[1]


def _gaussians(rows: np.ndarray, cell: np.ndarray, regions: np.ndarray) -> _Cells:
    """Each cell's mean and covariance. Small cells lean on the covariance of all."""
    d = rows.shape[1]
    groups = [rows[cell == i] for i in range(cell.max() + 1)]
    centres = np.array([group.mean(axis=0) for group in groups])
    scatter = np.array([(g - c).T @ (g - c) for g, c in zip(groups, centres, strict=True)])
    pooled, weight = scatter.sum(axis=0) / len(rows) + 1e-3 * np.eye(d), d + 3
    covariances = (scatter + weight * pooled) / (np.bincount(cell) + weight)[:, None, None]
    of_cell, nothing = (
        regions[np.unique(cell, return_index=True)[1]],
        np.zeros((regions.max() + 1, d)),
    )
    # Cells are cut from a wider cloud, and must overlap to cover it smoothly.
    return _Cells(centres, 1.5 * covariances, of_cell, nothing, nothing)
