"""Distances between weighted point sets, and between regions of a slice (Coen, 3.5 to 3.18).

The first three functions take two sets of points, shapes (n, d) and (m, d), with weights that
default to equal and are scaled to sum to one. For two Hebbian projections onto a slice, pass its
`centres` as both sets and the projections as the weights.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from xmc.slices import finite_rows

MAX_PAIRS = 25_000_000
_Weights = ArrayLike | None


def wasserstein_distance(
    a: ArrayLike, b: ArrayLike, a_weights: _Weights = None, b_weights: _Weights = None
) -> float:
    """D_W: the least mass × distance that moves one set onto the other (3.5 to 3.8).

    D_W = min Σ Jᵢⱼ |aᵢ − bⱼ| over the joint distributions J that have the weights as marginals.

    Parameters
    ----------
    a, b
        Two sets of points, shapes (n, d) and (m, d). The result is in their unit.
    a_weights, b_weights
        The mass of each point. They default to equal, and are scaled to sum to one.
    """
    return _transport(*_problem(a, b, a_weights, b_weights))


def one_to_many_distance(
    a: ArrayLike, b: ArrayLike, a_weights: _Weights = None, b_weights: _Weights = None
) -> float:
    """D_OTM = Σ uᵢ vⱼ |aᵢ − bⱼ|: the work if each point serves all the others (3.13, 3.14).

    `a`, `b`, `a_weights` and `b_weights` are as in `wasserstein_distance`.
    """
    u, v, cost = _problem(a, b, a_weights, b_weights)
    return float(u @ cost @ v)


def similarity_distance(
    a: ArrayLike, b: ArrayLike, a_weights: _Weights = None, b_weights: _Weights = None
) -> float:
    """D_S = D_W / D_OTM, from 0 for equal sets to 1 for distant ones (3.15).

    It does not depend on scale. It is not a metric: it can break the triangle inequality.

    `a`, `b`, `a_weights` and `b_weights` are as in `wasserstein_distance`.
    """
    return similarity_under(*_problem(a, b, a_weights, b_weights))


def cross_modal_distance(
    euclidean: ArrayLike, similarities: Sequence[ArrayLike], weights: Sequence[float]
) -> np.ndarray:
    """D_CM = √((1 − Σλᵢ) D_E² + 2 Σ λᵢ D_Sᵢ²) between two regions (3.16 to 3.18).

    `similarities` holds the Similarity distance between their projections onto each other mode,
    and `weights` each mode's λ. What the weights leave of 1 goes to the `euclidean` distance.
    """
    if len(weights) != len(similarities) or min(weights, default=0) < 0 or sum(weights) > 1 + 1e-9:
        raise ValueError(f"weights are {weights}; pass one for each mode, summing to 1 or less.")
    squared = max(1 - sum(weights), 0) * np.square(euclidean)
    for weight, similarity in zip(weights, similarities, strict=True):
        squared = squared + 2 * weight * np.square(similarity)
    return np.sqrt(squared)


def similarity_under(u: np.ndarray, v: np.ndarray, cost: np.ndarray) -> float:
    """D_S between two distributions under any ground `cost` (3.21). An empty one is at 1.

    The mass that they share is not removed first (3.9 to 3.12): that needs a metric cost.
    """
    if not u.any() or not v.any():
        return 1.0
    cost = cost[u > 0][:, v > 0]
    u, v = u[u > 0] / u.sum(), v[v > 0] / v.sum()
    unaided = u @ cost @ v
    return min(_transport(u, v, cost) / unaided, 1.0) if unaided > 0 else 0.0


def _transport(u: np.ndarray, v: np.ndarray, cost: np.ndarray) -> float:
    if min(cost.shape) == 1 or not cost.any():  # There is nothing to choose.
        return float(u @ cost @ v)
    import ot

    scale = cost.max()  # The solver's tolerances are absolute.
    plan = ot.emd(u, v, cost / scale, numItermax=10**9, center_dual=False, check_marginals=False)
    return float(np.vdot(plan, cost))


def _problem(
    a: ArrayLike, b: ArrayLike, a_weights: _Weights, b_weights: _Weights
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    (x, u), (y, v) = _weighted(a, a_weights), _weighted(b, b_weights)
    if x.shape[1] != y.shape[1]:
        raise ValueError(f"the sets have {x.shape[1]} and {y.shape[1]} columns; pass the same.")
    if len(x) * len(y) > MAX_PAIRS:
        raise ValueError(
            f"{len(x)} by {len(y)} points exceed {MAX_PAIRS:,} pairs; hypercluster them first."
        )
    return u, v, cdist(x, y)


def _weighted(points: ArrayLike, weights: _Weights) -> tuple[np.ndarray, np.ndarray]:
    rows = finite_rows(points)
    mass = np.ones(len(rows)) if weights is None else np.asarray(weights, dtype=float)
    if mass.shape != (len(rows),) or (mass < 0).any() or not 0 < mass.sum() < np.inf:
        raise ValueError(
            "a set needs points, and one weight for each: none negative, not all zero."
        )
    return rows[mass > 0], mass[mass > 0] / mass.sum()
