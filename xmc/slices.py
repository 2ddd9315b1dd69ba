"""Slices: a mode's space, cut into many more cells than it has categories."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations_with_replacement, pairwise

import numpy as np
from numpy.typing import ArrayLike

from xmc import _kernels

MAX_SYMBOLS = 2000
_ROWS_PER_CELL = 40  # More rows than this hardly move a centre, so they are left out.
_LLOYD_STEPS = 6
_BLOCK_ROWS = 256  # Their scores then stay in the processor's cache.
_FENCE = 8.0  # Values beyond this many spreads are drawn in, so that no outlier sets the scale.


@dataclass(frozen=True, eq=False)
class Frame:
    """Subtract `centre`, divide by `spread`, draw in far values, and project on `axes`."""

    centre: np.ndarray
    spread: np.ndarray
    axes: np.ndarray

    def apply(self, rows: np.ndarray) -> np.ndarray:
        """Map rows of shape (n, n_columns) to shape (n, n_axes)."""
        return _FENCE * np.arcsinh((rows - self.centre) / (_FENCE * self.spread)) @ self.axes


@dataclass(frozen=True, eq=False)
class Slice:
    """A codebook over one mode.

    Attributes
    ----------
    centres
        The centre of each cell, shape (n_cells, d). Symbols are all one unit apart.
    regions
        The region of each cell, shape (n_cells,), once the slice has been clustered.
    symbols
        In a symbolic slice, the sorted symbols. Each is a cell.
    frame
        If given, it maps the mode's own columns to the coordinates of `centres`.
    """

    centres: np.ndarray
    regions: np.ndarray | None = None
    symbols: np.ndarray | None = None
    frame: Frame | None = None

    @property
    def n_cells(self) -> int:
        """How many cells it has."""
        return len(self.centres)

    def place(self, points: ArrayLike) -> np.ndarray:
        """Numeric `points` in the coordinates of `centres`, shape (n, d)."""
        rows = finite_rows(points)
        width = self.centres.shape[1] if self.frame is None else len(self.frame.centre)
        if rows.shape[1] != width:
            raise ValueError(f"points have {rows.shape[1]} columns; this slice takes {width}.")
        return rows if self.frame is None else self.frame.apply(rows)

    def assign(self, points: ArrayLike) -> np.ndarray:
        """The cell of each of `points`, shape (n,). A symbol that the slice never saw gets -1."""
        if self.symbols is None:
            return nearest(self.place(points), self.centres)
        words = np.asarray(points, dtype=str).ravel()
        cells = np.searchsorted(self.symbols, words).clip(max=self.n_cells - 1)
        return np.where(self.symbols[cells] == words, cells, -1)

    def sides(self, points: ArrayLike, cells: np.ndarray | None = None) -> np.ndarray:
        """The half of its cell, 0 or 1, in which each point lies (Coen's T⁺ and T⁻).

        The cut is the orthogonal regression of the cell's points. A symbol has no extent, so
        a coin parts its events. Pass the points' `cells` if they are already assigned.
        """
        cells = self.assign(points) if cells is None else cells
        if self.symbols is not None:
            # Taking turns would follow classes that take turns.
            return np.random.default_rng(0).integers(2, size=len(cells))
        columns, sizes = self.place(points).T, np.bincount(cells)
        offsets = [x - np.bincount(cells, x)[cells] / sizes[cells] for x in columns]
        scatter = np.zeros((len(sizes), len(offsets), len(offsets)))
        for b, a in combinations_with_replacement(range(len(offsets)), 2):
            scatter[:, a, b] = np.bincount(cells, offsets[a] * offsets[b])
        normals = np.linalg.eigh(scatter)[1][:, :, 0]
        return (np.einsum("ji,ij->i", offsets, normals[cells]) > 0).astype(int)

    def ground_cost(self) -> np.ndarray:
        """The Euclidean distance between each two cells, shape (n_cells, n_cells)."""
        from scipy.spatial.distance import cdist

        return cdist(self.centres, self.centres)


def hypercluster(points: ArrayLike, n_cells: int, rng: np.random.Generator) -> Slice:
    """Cut `points`, shape (n, d), into cells of similar population.

    Lloyd's algorithm makes `n_cells` cells. Any that holds more than n / `n_cells` points is
    halved until none does, which ends with about 1.6 times `n_cells`. Distances are Euclidean in
    the columns as given. Strings, shape (n,), make a symbolic slice with a cell for each.

    `rng` chooses where the cells start.
    """
    if np.asarray(points).dtype.kind in "US":
        symbols = np.unique(np.asarray(points, dtype=str))
        if len(symbols) > MAX_SYMBOLS:
            raise ValueError(
                f"a mode has {len(symbols)} different symbols, and the limit is {MAX_SYMBOLS}; "
                "leave out columns of names or identifiers."
            )
        return Slice(np.eye(len(symbols)) / np.sqrt(2), symbols=symbols)
    rows = finite_rows(points)
    if n_cells < 1 or not len(rows):
        raise ValueError(f"cannot make {n_cells} cells of {len(rows)} points; pass one or more.")
    enough = max(_ROWS_PER_CELL * n_cells, 4000)
    if len(rows) > enough:
        rows = rows[rng.choice(len(rows), enough, replace=False)]
    pending, centres = groups(rows, lloyd(rows, n_cells, rng)), []
    while pending:
        cell = pending.pop()
        halves = _halves(cell) if len(cell) > len(rows) / n_cells else []
        if len(halves) == 2:
            pending += halves
        else:
            centres.append(cell.sum(axis=0) / len(cell))
    return Slice(np.array(centres))


def nearest(rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The index of the centre that is nearest to each row."""
    origin = centres.mean(axis=0)
    centres = centres - origin
    axes, bias = np.ascontiguousarray(centres.T), np.vecdot(centres, centres) / 2
    found = np.empty(len(rows), dtype=np.intp)
    for start in range(0, len(rows), _BLOCK_ROWS):
        scores = (rows[start : start + _BLOCK_ROWS] - origin) @ axes
        scores -= bias
        scores.argmax(axis=1, out=found[start : start + _BLOCK_ROWS])
    return found


def lloyd(rows: np.ndarray, n_cells: int, rng: np.random.Generator) -> np.ndarray:
    """The cell of each row after a few steps of Lloyd's algorithm, from k-means++ seeds."""
    columns, centres = np.ascontiguousarray(rows.T), np.empty((n_cells, rows.shape[1]))
    found = _kernels.seed_centres(columns, rng.random(n_cells), centres, np.empty((2, len(rows))))
    return _moved(columns, centres[:found], _LLOYD_STEPS)


def _moved(columns: np.ndarray, centres: np.ndarray, n_steps: int) -> np.ndarray:
    cells = np.zeros(columns.shape[1], dtype=np.intp)
    _kernels.move_centres(
        columns, centres, n_steps, cells, np.empty((2, len(cells) + len(centres)))
    )
    return cells


def _halves(rows: np.ndarray) -> list[np.ndarray]:
    """Two-means from a cut across the longest axis."""
    columns = np.ascontiguousarray((rows - rows.sum(axis=0) / len(rows)).T)
    axis = columns[:, np.einsum("ij,ij->j", columns, columns).argmax()]
    scatter = columns @ columns.T
    scatter /= scatter.trace() or 1
    axis = scatter @ (scatter @ (scatter @ axis))
    axis /= abs(axis).max() or 1
    side = _moved(columns, np.array([axis, -axis]) * abs(columns).max(), 4) == 1
    return [half for half in (rows.compress(side, 0), rows.compress(~side, 0)) if len(half)]


def order_of(labels: np.ndarray) -> np.ndarray:
    """A stable argsort of labels from 0 up. NumPy sorts narrow integers by radix."""
    return labels.astype(np.min_scalar_type(labels.max(initial=0))).argsort(kind="stable")


def groups(rows: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    """The `rows` that have each label, for the labels from 0 up that are in use."""
    ordered = rows.take(order_of(labels), axis=0)
    ends = np.bincount(labels).cumsum().tolist()
    return [ordered[start:stop] for start, stop in pairwise([0, *ends]) if stop > start]


def finite_rows(points: ArrayLike) -> np.ndarray:
    """`points` as finite floats of shape (n, d). A flat list is one column."""
    rows = np.asarray(points, dtype=np.float64)
    rows = rows[:, None] if rows.ndim == 1 else rows
    if rows.ndim != 2 or not np.isfinite(rows).all():
        raise ValueError("points must be finite numbers of shape (n, d); drop or fill the rest.")
    return rows
