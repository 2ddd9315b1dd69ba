"""Hebbian links between two slices, and the projections through them (Coen, 3.1 to 3.4)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class Links:
    """How often each cell of a source slice was active with each cell of a target slice.

    Attributes
    ----------
    halves
        The weight of the events in each half of each cell, shape (a, 2, b, 2).
    n_events
        How many events of equal weight would give as much evidence: (Σw)² / Σw².
    """

    halves: np.ndarray
    n_events: float

    @property
    def counts(self) -> np.ndarray:
        """h(p, q), shape (a, b)."""
        pairs = self.halves[:, 0] + self.halves[:, 1]  # NumPy is slow to sum along short axes.
        return pairs[..., 0] + pairs[..., 1]

    def reversed(self) -> Links:
        """The same links, from the target to the source."""
        return Links(self.halves.transpose(2, 3, 0, 1), self.n_events)

    def project(self, region: ArrayLike) -> np.ndarray:
        """The Hebbian projection H(r) = [Pr(q | r) for each target cell q] (3.1, 3.2).

        `region` is a source cell, a list of them or a mask. With no links, the result is zero.
        """
        return _normalised(self.halves[np.atleast_1d(region)].sum(axis=(0, 1, 3)))

    def project_back(self, region: ArrayLike) -> np.ndarray:
        """The reverse projection: the source cells that the target confuses with r (3.3, 3.4).

        Ĥ(r)ₚ = Σ_q H(r)_q h(p, q) / Σ_q H(r)_q h(q).

        `region` is r, given as to `project`. The result has a weight for each source cell.
        """
        return _normalised(self.counts @ self.project(region))


LinkMap = Mapping[tuple[int, int], Links]


def link(
    source_cells: ArrayLike,
    target_cells: ArrayLike,
    shape: tuple[int, int],
    weights: ArrayLike | None = None,
    sides: tuple[ArrayLike, ArrayLike] | None = None,
) -> Links:
    """Count the events in which two cells were active together.

    Parameters
    ----------
    source_cells, target_cells
        Each event's cell in the two slices, shape (n,). An event with a cell of -1 is skipped.
    shape
        The number of cells in the two slices.
    weights
        How much each event counts, shape (n,). Only their ratios matter to clustering.
    sides
        `Slice.sides` of the events in each slice, for self-distance. By default they alternate.
    """
    source, target = np.asarray(source_cells), np.asarray(target_cells)
    weight = np.ones(source.shape) if weights is None else np.asarray(weights, dtype=float)
    if source.ndim != 1 or not source.shape == target.shape == weight.shape:
        raise ValueError("cells and weights differ in shape; pass one of each for every event.")
    if not np.isfinite(weight).all() or (weight < 0).any():
        raise ValueError("weights must be finite and not negative.")
    if (source >= shape[0]).any() or (target >= shape[1]).any():
        raise ValueError(f"a cell lies outside shape {shape}; pass each slice's n_cells.")
    first, second = (np.arange(len(source)) % 2,) * 2 if sides is None else map(np.asarray, sides)
    seen = (source >= 0) & (target >= 0) & (weight > 0)
    full = (shape[0], 2, shape[1], 2)
    if not seen.any():
        return Links(np.zeros(full), 0.0)
    index = np.ravel_multi_index((source[seen], first[seen], target[seen], second[seen]), full)
    halves = np.bincount(index, weight[seen], np.prod(full)).reshape(full)
    relative = weight[seen] / weight[seen].max()
    return Links(halves, float(relative.sum() ** 2 / (relative**2).sum()))


def links_from(source: int, links: LinkMap) -> dict[int, Links]:
    """The links that leave slice `source`, by their target, whichever way they were stored."""
    leaving = {b: found for (a, b), found in links.items() if a == source}
    return {a: found.reversed() for (a, b), found in links.items() if b == source} | leaving


def pair_streams(times_s: Sequence[ArrayLike], window_s: float) -> list[np.ndarray]:
    """Pair time-stamped streams, which may run at different rates, into events.

    Each sample of the stream with the fewest samples is an event, if every other stream has a
    sample within `window_s` of it. The nearest is taken.
    `times_s` holds the times of each stream's samples, in seconds.

    Returns
    -------
    For each stream, the index of its sample in each event. Fit on `stream[index]`.
    """
    streams = [np.asarray(times, dtype=float) for times in times_s]
    if len(streams) < 2 or any(
        t.ndim != 1 or not len(t) or not np.isfinite(t).all() for t in streams
    ):
        raise ValueError("pass two or more streams, each a list of finite times in seconds.")
    if not window_s >= 0:
        raise ValueError(f"window_s is {window_s}; pass zero or more seconds.")
    clock = min(streams, key=len)
    indices, together = [], np.ones(len(clock), dtype=bool)
    for times in streams:
        order = np.argsort(times, kind="stable")
        ordered = times[order]
        index = order[np.searchsorted((ordered[1:] + ordered[:-1]) / 2, clock)]
        indices.append(np.arange(len(clock)) if times is clock else index)
        together &= np.abs(times[index] - clock) <= window_s
    return [index[together] for index in indices]


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / (weights.sum() or 1)
