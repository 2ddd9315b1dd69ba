"""The merge loop: cells join into regions until other modes can tell all the regions apart."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from xmc.evidence import EvidenceRule
from xmc.links import LinkMap, links_from
from xmc.slices import Slice


@dataclass(frozen=True)
class Merge:
    """In slice `mode`, region `absorbed` joined `kept`, from which it lay at `distance`.

    A region is named by its first cell, and the distance is the merging rule's own.
    """

    mode: int
    kept: int
    absorbed: int
    distance: float


@dataclass(frozen=True, eq=False)
class Regions:
    """What `merge_regions` found.

    `labels[m]` has the region of each cell of slice m, or -1 for a cell with no links. `merges` has
    each `Merge`, in order.
    """

    labels: list[np.ndarray]
    merges: list[Merge]


class Rule(Protocol):
    """What the merge loop asks. A rule reads the loop's own list of regions as it changes."""

    def closest(self, mode: int) -> tuple[int, int, float] | None:
        """The nearest two regions that may merge, and their distance."""

    def reassigned(self, mode: int) -> np.ndarray:
        """The region to which each cell is now closest."""


def merge_regions(
    slices: Sequence[Slice],
    links: LinkMap,
    frozen: Mapping[int, ArrayLike] | None = None,
    rule: str = "evidence",
    weights: Sequence[float] | None = None,
    cross_modal_weight: float = 1.0,
) -> Regions:
    """Cluster the cells of each slice against the slices that it is linked to.

    Parameters
    ----------
    slices
        One for each mode.
    links
        `links[a, b]` joins `slices[a]` to `slices[b]`. One direction is enough.
    frozen
        `frozen[m]` gives the region of each cell of `slices[m]`, which then stays as it is.
    rule
        "evidence" merges while the links differ by no more than chance. "published" is Coen's:
        it merges while the self-distances sum to more than the iterated cross-modal distance.
    weights
        How much each mode's view counts. The default is equal.
    cross_modal_weight
        The published rule's λ. The rest goes to Euclidean distance within the slice.
    """
    fixed = {m: np.asarray(labels) for m, labels in (frozen or {}).items()}
    shares = np.ones(len(slices)) if weights is None else np.asarray(weights, dtype=float)
    _check(slices, links, fixed, shares)
    regions = [fixed.get(m, _linked_cells(m, slices[m], links)) for m in range(len(slices))]
    judge: Rule
    if rule == "evidence":
        judge = EvidenceRule(links, regions, set(fixed), shares)
    elif rule == "published":
        from xmc.published import PublishedRule

        judge = PublishedRule(slices, links, regions, set(fixed), shares, cross_modal_weight)
    else:
        raise ValueError(f"rule is {rule!r}; pass 'evidence' or 'published'.")

    free = [m for m in range(len(slices)) if m not in fixed]
    merges: list[Merge] = []
    while True:
        n_before = len(merges)
        for m in free:
            if (regions[m] >= 0).any() and (pair := judge.closest(m)):
                merges.append(Merge(m, *pair))
                regions[m] = np.where(regions[m] == pair[1], pair[0], regions[m])
                regions[m] = judge.reassigned(m)
        if len(merges) == n_before:
            break
    for m in free:
        linked = regions[m] >= 0
        regions[m][linked] = np.unique(regions[m][linked], return_inverse=True)[1]
    return Regions(regions, merges)


def _linked_cells(mode: int, cells: Slice, links: LinkMap) -> np.ndarray:
    """A region of its own for each cell that has links."""
    mass = sum(found.counts.sum(axis=1) for found in links_from(mode, links).values())
    return np.where(np.asarray(mass) > 0, np.arange(cells.n_cells), -1)


def _check(
    slices: Sequence[Slice], links: LinkMap, frozen: Mapping[int, np.ndarray], weights: np.ndarray
) -> None:
    sizes = {m: cells.n_cells for m, cells in enumerate(slices)}
    for (a, b), found in links.items():
        if a == b or found.halves.shape[::2] != (sizes.get(a), sizes.get(b)):
            raise ValueError(f"links[{a}, {b}] do not fit those slices; link them by n_cells.")
    for m, labels in frozen.items():
        if labels.shape != (sizes.get(m),) or labels.dtype.kind not in "iu":
            raise ValueError(f"frozen[{m}] must hold a whole number for each cell of slice {m}.")
    if weights.shape != (len(slices),) or not (np.isfinite(weights) & (weights > 0)).all():
        raise ValueError(f"weights are {weights}; pass a positive number for each mode.")
