"""The default rule for merging cells: do their links differ by more than chance?"""

from __future__ import annotations

import numpy as np

from xmc import _kernels
from xmc.links import LinkMap, links_from

_ABOVE_CHANCE = 1.1  # A pattern of links is real if it is this much stronger than noise can be.
_LEAST_DIFFERENCE = 0.1  # The share of a pair's links that must differ, however many there are.
_FEW_REGIONS = 48  # Above this, regions are too small for moving cells to be worth its time.


def link_patterns(counts: np.ndarray, n_events: float) -> np.ndarray:
    """Each source cell's Hebbian projection, along the patterns that stand above chance.

    The patterns are the singular vectors of (P − rc′) / √(rc′), for the table of shares P with
    margins r and c. Noise alone gives singular values up to (√a + √b) / √n. Distance between
    the rows of the result is χ² distance between projections.
    """
    if not counts.any():
        return np.zeros((len(counts), 0))
    shares = counts[:, counts.any(axis=0)] / counts.sum()
    rows, columns = shares.sum(axis=1, keepdims=True), shares.sum(axis=0)
    profiles = (shares / np.where(rows > 0, rows, 1) - columns) / np.sqrt(columns) * (rows > 0)
    _, strengths, patterns = np.linalg.svd(profiles * np.sqrt(rows), full_matrices=False)
    noise = (np.sqrt(np.count_nonzero(rows) - 1) + np.sqrt(len(columns) - 1)) / np.sqrt(n_events)
    return profiles @ patterns[strengths > max(_ABOVE_CHANCE * noise, 1e-9)].T


class EvidenceRule:
    """Merge the two regions whose projections differ least, weighed by their evidence.

    Regions of n and m events with projections p and q are χ² = nm / (n + m) |p − q|² apart. A
    stray cell has few events, so it merges early, and cannot hold a region of its own.
    """

    def __init__(
        self, links: LinkMap, regions: list[np.ndarray], frozen: set[int], weights: np.ndarray
    ):
        self._regions = regions
        self._tables = {}
        for m in set(range(len(regions))) - frozen:
            views, masses = [], []
            leaving = links_from(m, links)
            for other, found in leaving.items():
                counts = found.counts
                if other in frozen:
                    counts = counts @ (regions[other][:, None] == np.unique(regions[other]))
                weight = weights[other] / weights[list(leaving)].mean()
                views.append(np.sqrt(weight) * link_patterns(counts, found.n_events))
                masses.append(counts.sum(axis=1) / (counts.sum() or 1) * found.n_events)
            if views:
                self._tables[m] = _Table(np.hstack(views), np.mean(masses, axis=0))

    def closest(self, mode: int) -> tuple[int, int, float] | None:
        return self._tables[mode].closest(self._regions[mode])

    def reassigned(self, mode: int) -> np.ndarray:
        return self._tables[mode].reassigned(self._regions[mode])


class _Table:
    """The χ² between each two regions of one slice, or infinity where it forbids a merge."""

    def __init__(self, projections: np.ndarray, events: np.ndarray):
        self._projections, self._events = np.ascontiguousarray(projections), events
        size = len(events)
        self._known = np.full(size, -1)
        self._means = np.zeros(projections.shape)
        self._totals = np.zeros((3, size))
        self._chi2 = np.full((size, size), np.inf)
        # Chance gives about 1 for each pattern, and 1 for each cell that was free to choose.
        self._chance = 1.5 * projections.shape[1] + np.log(max(events.sum(), 1)) - 3

    def closest(self, regions: np.ndarray) -> tuple[int, int, float] | None:
        self._update(regions)
        a, b = sorted(divmod(int(self._chi2.argmin()), len(regions)))
        return (a, b, float(self._chi2[a, b])) if self._chi2[a, b] < np.inf else None

    def reassigned(self, regions: np.ndarray) -> np.ndarray:
        self._update(regions)
        alive = self._totals[0].nonzero()[0]
        if len(alive) > _FEW_REGIONS or not self._means.size:
            return regions
        means = self._means[alive]
        nearness = self._projections @ means.T - np.vecdot(means, means) / 2
        return np.where(regions >= 0, alive[nearness.argmax(axis=1)], -1)

    def _update(self, regions: np.ndarray) -> None:
        given = self._known, self._projections, self._events, self._chance, _LEAST_DIFFERENCE
        _kernels.compare_regions(regions, *given, self._totals, self._means, self._chi2)
