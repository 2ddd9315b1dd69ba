"""Coen's published rule: iterated distances, and self-distance as the limit (3.19 to 3.28)."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from xmc.distances import cross_modal_distance, similarity_under
from xmc.links import LinkMap, links_from
from xmc.slices import Slice

_TOLERANCE = 0.1
_MAX_STEPS = 4


def iterated_distances(
    slices: Sequence[Slice],
    links: LinkMap,
    cross_modal_weight: float = 1.0,
    weights: Sequence[float] | None = None,
    max_steps: int = _MAX_STEPS,
) -> list[np.ndarray]:
    """The mutually iterated distance between each two cells of each slice (3.19 to 3.26).

    Δ₀ is Euclidean. Δₜ is D_CM, with the other slices' Δₜ₋₁ as the ground cost. It stops when no
    distance changes by a tenth, or after `max_steps`.

    `slices`, `links`, `cross_modal_weight` and `weights` are as in `merge_regions`. The result has
    an array for each slice, shape (n_cells, n_cells).
    """
    regions = [np.arange(cells.n_cells) for cells in slices]
    shares = np.ones(len(slices)) if weights is None else np.asarray(weights, dtype=float)
    return PublishedRule(slices, links, regions, set(), shares, cross_modal_weight, max_steps).costs


def self_distances(
    mode: int,
    links: LinkMap,
    costs: Sequence[np.ndarray],
    weights: Sequence[float] | np.ndarray | None = None,
) -> np.ndarray:
    """D_self of each cell of a slice: D_CM between its two halves, with λ = 1 (3.27).

    `costs` holds each slice's ground cost, such as `iterated_distances`. A region's self-distance
    is the mean over its cells, weighted by their events (3.28).

    `mode` is the slice's number, and `links` and `weights` are as in `merge_regions`. The result
    has shape (n_cells,).
    """
    leaving = links_from(mode, links)
    shares = np.array([1.0 if weights is None else weights[other] for other in leaving])
    similarities = [
        [similarity_under(one, two, costs[other]) for one, two in found.halves.sum(axis=3)]
        for other, found in leaving.items()
    ]
    return cross_modal_distance(0.0, similarities, list(shares / shares.sum()))


class PublishedRule:
    """Merge the closest two regions for which D_self(a) + D_self(b) > D_CM(a, b)."""

    def __init__(
        self,
        slices: Sequence[Slice],
        links: LinkMap,
        regions: list[np.ndarray],
        frozen: set[int],
        weights: np.ndarray,
        cross_modal_weight: float,
        max_steps: int = _MAX_STEPS,
    ):
        if not 0 <= cross_modal_weight <= 1:
            raise ValueError(f"cross_modal_weight is {cross_modal_weight}; pass from 0 to 1.")
        self._slices, self._links, self._regions = slices, links, regions
        self._weights, self._lambda = weights, cross_modal_weight
        modes = range(len(slices))
        self._counts = [{o: x.counts for o, x in links_from(m, links).items()} for m in modes]
        self._events = [sum(x.sum(axis=1) for x in seen.values()) for seen in self._counts]
        self._known: list[dict[tuple[bytes, bytes], float]] = [{} for _ in modes]
        self._selves: dict[int, np.ndarray] = {}
        self.costs = [cells.ground_cost() for cells in slices]
        for m in frozen:
            self.costs[m] *= regions[m][:, None] != regions[m]
        for _ in range(max_steps):
            new = {m: self._between_cells(m) for m in modes if m not in frozen and self._counts[m]}
            settled = all(np.allclose(self.costs[m], new[m], rtol=_TOLERANCE) for m in new)
            for m, cost in new.items():
                self._set_cost(m, cost)
            if settled:
                break

    def closest(self, mode: int) -> tuple[int, int, float] | None:
        self._set_cost(mode, self._between_cells(mode))
        if mode not in self._selves:
            own = self_distances(mode, self._links, self.costs, self._weights)
            self._selves[mode] = np.sqrt(self._lambda) * own
        members, events = self._members(mode), np.asarray(self._events[mode])
        selves = {
            name: np.average(self._selves[mode][cells], weights=events[cells])
            for name, cells in members.items()
        }
        pairs = [
            (a, b, distance)
            for a, b in combinations(members, 2)
            if (distance := float(self.costs[mode][members[a][0], members[b][0]])) == 0
            or selves[a] + selves[b] > distance
        ]
        return min(pairs, key=lambda pair: pair[2], default=None)

    def reassigned(self, mode: int) -> np.ndarray:
        members, regions = self._members(mode), self._regions[mode].copy()
        for cells in members.values():
            for cell in cells if len(cells) > 1 else ():  # A lone cell is at zero from itself.
                gaps = {r: self._distance(mode, np.array([cell]), c) for r, c in members.items()}
                regions[cell] = min(gaps, key=gaps.__getitem__)
        return regions

    def _members(self, mode: int) -> dict[int, np.ndarray]:
        regions = self._regions[mode]
        return {int(r): np.flatnonzero(regions == r) for r in np.unique(regions[regions >= 0])}

    def _set_cost(self, mode: int, cost: np.ndarray) -> None:
        self.costs[mode] = cost
        for other in self._counts[mode]:
            self._known[other].clear()
            self._selves.pop(other, None)

    def _between_cells(self, mode: int) -> np.ndarray:
        """The distance between the regions of each two cells: zero within a region."""
        regions, members = self._regions[mode], self._members(mode)
        between = np.zeros((len(regions), len(regions)))
        for a, b in combinations(members, 2):
            between[a, b] = between[b, a] = self._distance(mode, members[a], members[b])
        return between[regions][:, regions]

    def _distance(self, mode: int, a: np.ndarray, b: np.ndarray) -> float:
        key = (a.tobytes(), b.tobytes())
        if key not in self._known[mode]:
            seen, centres = self._counts[mode], self._slices[mode].centres
            similarities = [
                similarity_under(counts[a].sum(axis=0), counts[b].sum(axis=0), self.costs[other])
                for other, counts in seen.items()
            ]
            apart = np.linalg.norm(centres[a].mean(axis=0) - centres[b].mean(axis=0))
            shares = self._lambda * self._weights[list(seen)] / self._weights[list(seen)].sum()
            self._known[mode][key] = float(cross_modal_distance(apart, similarities, list(shares)))
        return self._known[mode][key]
