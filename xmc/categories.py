"""What each category looks like in all the modes at once, and which events belong to it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from math import log
from typing import NamedTuple

import numpy as np

from xmc import _kernels
from xmc.slices import groups, lloyd

_MAX_PATCHES = 16
_BLOCK_ROWS = 16384
_NO_FAVOUR = np.empty((0, 0))


@dataclass(frozen=True, eq=False)
class Events:
    """Events as the slices see them: shape (n, d) for a numeric mode, cells (n,) for a symbolic."""

    modes: list[np.ndarray]

    def __len__(self) -> int:
        return len(self.modes[0])

    def __getitem__(self, index: np.ndarray | slice) -> Events:
        if isinstance(index, slice):
            return Events([mode[index] for mode in self.modes])
        return Events([mode.take(index, axis=0) for mode in self.modes])

    @cached_property
    def numbers(self) -> np.ndarray:
        """The numeric modes side by side."""
        return np.concatenate(
            [np.empty((len(self), 0)), *(x for x in self.modes if x.ndim == 2)], 1
        )

    @cached_property
    def columns(self) -> np.ndarray:
        """`numbers`, with a row for each column."""
        return np.ascontiguousarray(self.numbers.T)

    @cached_property
    def symbols(self) -> list[np.ndarray]:
        return [mode for mode in self.modes if mode.ndim == 1]

    @property
    def owner(self) -> np.ndarray:
        """The mode of each column of `numbers`."""
        widths = [mode.shape[1] if mode.ndim == 2 else 0 for mode in self.modes]
        return np.repeat(np.arange(len(widths)), widths)


class Shared(NamedTuple):
    """The events' `shares`, each patch's sum of them, and `totals` as in `_kernels.share_out`."""

    shares: np.ndarray
    sizes: np.ndarray
    totals: np.ndarray


class Patches(NamedTuple):
    """Elliptical patches that cover the categories. A round category needs just one.

    Each attribute has a row for each patch. `symbols` has Pr(symbol | patch) for each symbolic
    mode.
    """

    category: np.ndarray
    share: np.ndarray
    centre: np.ndarray
    scatter: np.ndarray
    symbols: list[np.ndarray]

    def probabilities(self, events: Events, present: Sequence[bool]) -> np.ndarray:
        """Pr(category | the modes that are `present`), shape (n, n_categories)."""
        seen = np.asarray(present)
        columns, symbolic = seen[events.owner], seen[[mode.ndim == 1 for mode in events.modes]]
        marginal = self._replace(
            centre=np.ascontiguousarray(self.centre[:, columns]),
            scatter=np.ascontiguousarray(self.scatter[:, columns][:, :, columns]),
            symbols=list(compress(self.symbols, symbolic)),
        )
        known = list(compress(events.modes, seen)) or [np.empty((len(events), 0))]
        found = np.zeros((len(events), self.category[-1] + 1))
        names, rows = np.unique(self.category, return_inverse=True)
        for start in range(0, len(events), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            found[block, names] = marginal.shared(Events(known)[block], rows).shares.T
        return found

    def shared(self, events: Events, rows: np.ndarray, pulling: bool = False) -> Shared:
        """Share `events` out among the patches, and sum patch k's shares in row `rows[k]`.

        With `pulling`, each patch has its own row, each share is weighed by the event's pull on the
        patch, and the `sizes` are filled in.
        """
        (width, n), count = events.columns.shape, len(self.share)
        favour = _NO_FAVOUR
        for table, cells in zip(self.symbols, events.symbols, strict=True):
            favour = table.take(cells, axis=1) * (favour if favour.size else 1)
        shares, sizes, totals = np.empty((rows[-1] + 1, n)), np.empty(2 * count), np.empty((2, n))
        padded = -(-width // 4) * 4
        roots = np.zeros((count, padded + 1, padded))
        work = np.empty((2 * padded + 2 * count + 5, _kernels.BLOCK))
        given = events.columns, favour, self.share, self.centre, self.scatter, rows, pulling
        _kernels.share_out(*given, shares, sizes, totals, roots, work)
        return Shared(shares, sizes[:count], totals)


def cover(events: Events, labels: np.ndarray, rng: np.random.Generator | None = None) -> Patches:
    """Cover each category in `labels` with patches. Events labelled -1 are left out.

    Categories keep their numbers. With `rng`, a category gets as many patches as pay for their
    parameters. Without, it gets one.
    """
    category, patch = np.bincount(labels + 1)[1:].nonzero()[0], renumbered(labels)
    if rng is not None:
        counts: list[int] = []
        known = np.flatnonzero(labels >= 0)
        for inside in groups(known, labels[known]):
            parts = _parts(events[inside], rng)
            patch[inside] = sum(counts) + parts
            counts.append(parts.max() + 1)
        category = np.repeat(category, counts)
    return _around(events, patch, category)


def settle(events: Events, patches: Patches, n_steps: int) -> tuple[Patches, np.ndarray]:
    """Let events move to the patches that explain them, and the patches follow.

    Returns the patches, with their categories numbered from zero, and each event's category.
    """
    for _ in range(n_steps):
        category, each = patches.category, np.arange(len(patches.category))
        pulls, sizes, _ = patches.shared(events, each, pulling=True)
        shares = patches.shared(events, each).shares if events.symbols else pulls
        if min(sizes.tolist()) < 2:
            alive = sizes >= min(2, sizes.max())
            shares, pulls, sizes, category = (x[alive] for x in (shares, pulls, sizes, category))
        patches = _fitted(events, shares, pulls, sizes, category)
    if patches.category[-1] >= len(set(patches.category.tolist())):
        patches = patches._replace(category=renumbered(patches.category))
    labels = np.empty(len(events), dtype=np.intp)
    _kernels.greatest(
        patches.shared(events, patches.category).shares, np.empty(len(labels)), labels
    )
    return patches, labels


def renumbered(labels: np.ndarray) -> np.ndarray:
    """Labels from zero, with no gaps. -1 stays."""
    used = np.bincount(labels + 1) > 0
    used[0] = False
    return (used.cumsum() - 1)[labels + 1]


def _parts(events: Events, rng: np.random.Generator) -> np.ndarray:
    """The patch of each event of one category, with the count chosen by Schwarz's criterion."""
    width, n = events.columns.shape
    cost = (1 + width * (width + 3) / 2) * log(n) / 2
    best, best_score = np.zeros(n, dtype=int), -np.inf
    for count in (1, 2, 4, 8, _MAX_PATCHES):
        if not width or n < 5 * (width + 1) * max(count, 2):
            break
        parts = renumbered(lloyd(events.columns.T, count, rng)) if count > 1 else best
        one = np.zeros(parts.max() + 1, dtype=np.intp)
        totals = _around(events, parts, one).shared(events, one).totals
        peak, total = np.log(totals).sum(axis=1).tolist()
        score = (_kernels.TAILS + width) / 2 * peak + total - count * cost
        if score > best_score:
            best, best_score = parts, score
        elif count >= 4:
            break
    return best


def _around(events: Events, patch: np.ndarray, category: np.ndarray) -> Patches:
    """The patches that fit events which each lie in one `patch`, or in none if that is -1."""
    members = np.zeros((len(category) + 1, len(patch)))  # The last row takes those in none.
    members[patch, np.arange(len(patch))] = 1
    sizes = np.bincount(patch + 1, minlength=len(members))[1:].astype(float)
    return _fitted(events, members[:-1], members[:-1], sizes, category)


def _fitted(
    events: Events, shares: np.ndarray, pulls: np.ndarray, sizes: np.ndarray, category: np.ndarray
) -> Patches:
    """The patches that fit events with these `shares` in them. Small ones lean on the rest."""
    (width, n), count = events.columns.shape, len(sizes)
    share, centre, scatter = (
        np.empty(count),
        np.empty((count, width)),
        np.empty((count, width, width)),
    )
    work = np.empty(n + 1, dtype=np.uintp), np.empty((width + 1, n))
    _kernels.shape_patches(events.columns, pulls, sizes, category, share, centre, scatter, *work)
    symbols = []
    for cells in events.symbols:
        counts = np.array([np.bincount(cells, share) for share in shares])
        counts = counts + (np.bincount(cells) + 1) / len(cells)
        symbols.append(counts / counts.sum(axis=1, keepdims=True))
    return Patches(category, share, centre, scatter, symbols)
