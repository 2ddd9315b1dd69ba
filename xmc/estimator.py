"""`CrossModalClustering`: the whole method behind scikit-learn's conventions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from xmc.assembly import assemble
from xmc.categories import Events, Patches, cover
from xmc.frames import dithered, fit_frames
from xmc.links import Links, link
from xmc.merging import Merge, merge_regions
from xmc.modes import Mode, read_modes, refuse_shared_columns
from xmc.sample import independent_events, sorted_order
from xmc.slices import Frame, Slice, hypercluster

MIN_ROWS = 10
MEMORY_ROWS = 12_000  # Categories are learned from a fair sample of at most this many events.
_FEW_ROWS = 2000
_FEW_SYMBOLS = 50  # The first few dozen words of any stream may all differ.
_PUBLISHED_CELLS = 20


class _Found(NamedTuple):
    slices: list[Slice]
    cells: list[np.ndarray]
    links: dict[tuple[int, int], Links]
    merges: list[Merge]
    events: Events
    patches: Patches


class CrossModalClustering(ClusterMixin, BaseEstimator):
    """Find the categories that two or more modes share, without being told how many.

    Parameters
    ----------
    rule
        "evidence", or "published" for Coen's own rule, which is slow and often miscounts.
    n_cells
        The least number of cells in each slice. By default it grows with the number of rows.
    mode_weights
        How much each mode's view counts when cells merge. The default is equal.
    cross_modal_weight
        The published rule's λ, from 0 (Euclidean distance alone) to 1.
    random_state
        The same seed gives the same result.

    Attributes
    ----------
    labels_, n_clusters_
        Each event's category from all its modes, or -1 if it has none, and how many there are.
    slice_labels_
        For each mode, each event's category from that mode alone, or -1 where it is missing.
    slices_
        Each mode's `Slice`. Its `regions` give the category of each cell.
    links_
        `links_[a, b]` has the Hebbian `Links` between two slices, for a < b.
    merges_
        Each `Merge` of cells, in order.
    n_missing_
        For each mode, the number of rows with an empty cell.
    """

    def __init__(
        self,
        *,
        rule: str = "evidence",
        n_cells: int | None = None,
        mode_weights: Sequence[float] | None = None,
        cross_modal_weight: float = 1.0,
        random_state: int | None = 0,
    ):
        self.rule = rule
        self.n_cells = n_cells
        self.mode_weights = mode_weights
        self.cross_modal_weight = cross_modal_weight
        self.random_state = random_state

    def fit(
        self, modes: Sequence[Any], y: None = None, frozen: Mapping[int, Slice] | None = None
    ) -> CrossModalClustering:
        """Learn from `modes`: arrays or data frames with a row for each event.

        A mode holds numbers or strings. A row with NaN or an empty string is missing in that mode.
        The order of the rows does not matter, and copies of a row of measurements count once.
        `frozen[m]`, such as `slices_[m]` of an earlier fit, keeps its cells and regions, and the
        other modes learn those regions as their categories.

        `y` is ignored, as in scikit-learn's clusterers. The result is this estimator.
        """
        for learned in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, learned)
        self._frozen = dict(frozen or {})
        given = _all_given(modes)
        self._start(given)
        self._remember(given)
        if len(self._keys) < MIN_ROWS:
            raise ValueError(
                f"only {len(self._keys)} rows are complete in every mode; pass {MIN_ROWS} or more."
            )
        return self._learn(given)

    def partial_fit(self, modes: Sequence[Any], y: None = None) -> CrossModalClustering:
        """Add the events in `modes` to those seen so far, and cluster again. `y` is ignored.

        `labels_` are for the new events. Until ten complete events have arrived, it waits.
        Categories may be renumbered.
        """
        given = _all_given(modes)
        if not hasattr(self, "_memory"):
            self._frozen = {}
            self._start(given)
        self._remember(self._like_training(given))
        return self._learn(given) if len(self._keys) >= MIN_ROWS else self

    def predict_proba(self, modes: Sequence[Any]) -> np.ndarray:
        """Pr(category) of each event in `modes`, shape (n, n_clusters_). A missing mode is None."""
        check_is_fitted(self)
        return self._probabilities(*self._perceive(read_modes(modes)))

    def predict(self, modes: Sequence[Any]) -> np.ndarray:
        """Each event's category, or -1 if all its modes are missing. A missing mode is None."""
        check_is_fitted(self)
        return self._labels(*self._perceive(read_modes(modes)))

    def confusion_region(self, mode: int, certainty: float = 0.8) -> np.ndarray:
        """A mask of the cells of slice `mode` where no category has `certainty` of the events."""
        check_is_fitted(self)
        return self._cell_shares[mode].max(axis=1) < certainty

    def _start(self, modes: Sequence[Mode]) -> None:
        self._rng = np.random.default_rng(self.random_state)
        self._columns = [mode.columns for mode in modes]
        self._memory = [mode.values[:0] for mode in modes]
        self._keys = np.empty(0)

    def _remember(self, modes: Sequence[Mode | None]) -> None:
        """Keep the complete events with the lowest random keys: a fair sample of all so far."""
        given = [mode for mode in modes if mode is not None]
        complete = np.flatnonzero(np.all([mode.present for mode in given], axis=0))
        if len(complete) > MEMORY_ROWS:  # The sample must not depend on where a row stands.
            complete = complete[sorted_order([mode.values[complete] for mode in given])]
        keys = np.concatenate([self._keys, self._rng.random(len(complete))])
        kept = np.sort(np.argsort(keys)[:MEMORY_ROWS])
        old, new = kept[kept < len(self._keys)], kept[kept >= len(self._keys)] - len(self._keys)
        self._memory = [
            np.concatenate([rows[old], mode.values[complete[new]]])
            for rows, mode in zip(self._memory, given, strict=True)
        ]
        self._keys = keys[kept]

    def _learn(self, modes: Sequence[Mode]) -> CrossModalClustering:
        for m, fixed in self._frozen.items():
            if m not in range(len(self._memory)) or getattr(fixed, "regions", None) is None:
                raise ValueError(f"frozen[{m}] must be mode {m}'s Slice, with its regions.")
        rng = np.random.default_rng(self.random_state)
        separate = independent_events(self._memory, rng)
        memory = [dithered(rows[separate], rng) for rows in self._memory]
        for m, rows in enumerate(memory):
            if rows.ndim == 1 and len(np.unique(rows)) > max(len(rows) / 1.5, _FEW_SYMBOLS):
                raise ValueError(
                    f"mode {m} has a different symbol for most events; leave out columns of names "
                    "or identifiers."
                )
        frames = fit_frames(memory, rng)
        # With few rows, one unlucky slicing can miscount. Of three, keep the middle count.
        repeats = 3 if len(separate) <= _FEW_ROWS and self.rule == "evidence" else 1
        tries = [self._try(memory, frames, rng) for _ in range(repeats)]
        found = sorted(tries, key=lambda found: found.patches.category.max())[repeats // 2]
        self._patches, self.links_, self.merges_ = found.patches, found.links, found.merges
        self.n_clusters_ = int(self._patches.category.max()) + 1

        shares = self._patches.probabilities(found.events, [True] * len(memory))
        self._cell_shares, self.slices_ = [], []
        for m, (s, cell) in enumerate(zip(found.slices, found.cells, strict=True)):
            totals = np.column_stack([np.bincount(cell, column, s.n_cells) for column in shares.T])
            self._cell_shares.append(totals / np.maximum(totals.sum(axis=1, keepdims=True), 1e-9))
            self.slices_.append(self._frozen.get(m) or replace(s, regions=totals.argmax(axis=1)))

        events, present = self._perceive(modes)
        self.labels_ = self._labels(events, present)
        self.slice_labels_ = [
            self._labels(events, present & alone) for alone in np.eye(len(memory), dtype=bool)
        ]
        self.n_missing_ = [int((~mode.present).sum()) for mode in modes]
        return self

    def _slice(self, rows: np.ndarray, frame: Frame | None, rng: np.random.Generator) -> Slice:
        count = round(min(np.sqrt(len(rows)), 70))
        count = min(count, _PUBLISHED_CELLS) if self.rule == "published" else count
        points = rows if frame is None else frame.apply(rows)
        count = count if self.n_cells is None else self.n_cells
        return replace(hypercluster(points, count, rng), frame=frame)

    def _try(
        self, memory: list[np.ndarray], frames: list[Frame | None], rng: np.random.Generator
    ) -> _Found:
        """Slice, link, merge and assemble."""
        slices, cells, sides, placed = [], [], [], []
        for m, rows in enumerate(memory):
            slices.append(s := self._frozen.get(m) or self._slice(rows, frames[m], rng))
            points, bare = s.place(rows) if s.symbols is None else rows, replace(s, frame=None)
            cells.append(bare.assign(points))
            if (cells[m] < 0).any():
                raise ValueError(f"mode {m} has symbols that its frozen slice lacks; drop them.")
            sides.append(bare.sides(points, cells[m]))
            placed.append(points if s.symbols is None else cells[m])
        sizes = [s.n_cells for s in slices]
        links = {
            (a, b): link(cells[a], cells[b], (sizes[a], sizes[b]), sides=(sides[a], sides[b]))
            for a, b in combinations(range(len(slices)), 2)
        }
        frozen = {m: np.asarray(fixed.regions) for m, fixed in self._frozen.items()}
        merged = merge_regions(
            slices, links, frozen, self.rule, self.mode_weights, self.cross_modal_weight
        )
        regions = [labels[cell] for labels, cell in zip(merged.labels, cells, strict=True)]
        events = Events(placed)
        if frozen or self.rule == "published":
            # The categories are then the regions of the finest slice that has a say.
            patches = cover(events, max([regions[m] for m in frozen] or regions, key=np.max), rng)
        else:
            patches = assemble(events, cells, regions, rng)
        return _Found(slices, cells, links, merged.merges, events, patches)

    def _like_training(self, modes: Sequence[Mode | None]) -> list[Mode | None]:
        """The modes, checked against those seen before, with named columns in the same order."""
        if len(modes) != len(self._memory):
            raise ValueError(
                f"got {len(modes)} modes; pass {len(self._memory)}, with None for a missing one."
            )
        checked: list[Mode | None] = []
        for m, (mode, rows, names) in enumerate(
            zip(modes, self._memory, self._columns, strict=True)
        ):
            if mode is not None and mode.values.shape[1:] != rows.shape[1:]:
                wanted = f"{rows.shape[1]} columns of numbers" if rows.ndim == 2 else "strings"
                raise ValueError(f"mode {m} is unlike the one that was fitted; pass {wanted}.")
            if mode is not None and names and mode.columns and mode.columns != names:
                raise ValueError(f"mode {m} has columns {mode.columns}; pass {names}, in order.")
            checked.append(mode)
        return checked

    def _perceive(self, modes: Sequence[Mode | None]) -> tuple[Events, np.ndarray]:
        """The events in the slices' terms, and which modes each has, shape (n, n_modes)."""
        n_rows = next(len(mode.values) for mode in modes if mode is not None)
        present, placed = np.zeros((n_rows, len(modes)), dtype=bool), []
        for m, (mode, s) in enumerate(zip(self._like_training(modes), self.slices_, strict=True)):
            if s.symbols is None:
                rows = np.zeros((n_rows, s.centres.shape[1]))
                if mode is not None:
                    present[:, m] = mode.present
                    rows[mode.present] = s.place(mode.values[mode.present])
            else:
                rows = np.full(n_rows, -1) if mode is None else s.assign(mode.values)
                present[:, m] = rows >= 0
            placed.append(rows)
        return Events(placed), present

    def _probabilities(self, events: Events, present: np.ndarray) -> np.ndarray:
        if (present == present[0]).all():
            return self._patches.probabilities(events, present[0])
        found = np.empty((len(events), self.n_clusters_))
        patterns = np.unique(present @ 2.0 ** np.arange(present.shape[1]), return_inverse=True)[1]
        for pattern in range(patterns.max() + 1):
            rows = np.flatnonzero(patterns == pattern)
            found[rows] = self._patches.probabilities(events[rows], present[rows[0]])
        return found

    def _labels(self, events: Events, present: np.ndarray) -> np.ndarray:
        return np.where(
            present.any(axis=1), self._probabilities(events, present).argmax(axis=1), -1
        )


def _all_given(modes: Sequence[Any]) -> list[Mode]:
    given = [mode for mode in read_modes(modes) if mode is not None]
    if len(given) < len(modes):
        raise ValueError("a mode is None; learning needs them all. Mark missing rows with NaN.")
    refuse_shared_columns(given)
    return given
