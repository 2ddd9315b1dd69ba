"""Plots of slices, projections and regions, drawn on given Matplotlib axes.

Each takes a slice and some `points` of its mode. Two columns are drawn in their own units, over
the cells. Any other number is drawn along the two longest axes of the slice, and symbols as bars.
"""

from __future__ import annotations

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from xmc.slices import Slice

_PIXELS = 400
_MOST_POINTS = 3000
_MOST_BARS = 30
_PALETTE = np.vstack(
    [colormaps["tab20"](np.r_[0:20:2, 1:20:2]), colormaps["tab20b"](np.arange(20))]
)
_UNSURE = (1.0, 0.92, 0.3, 1.0)


def category_colours(labels: ArrayLike) -> np.ndarray:
    """The RGBA colour that these plots give to each of `labels`, shape (n, 4). -1 is white."""
    names = np.asarray(labels)
    return np.where(names[:, None] < 0, 1.0, _PALETTE[names % len(_PALETTE)])


def plot_slice(axes: Axes, cells: Slice, points: ArrayLike) -> None:
    """Draw the slice `cells` on `axes`, with `points`, some rows of its mode, over it."""
    _draw(axes, cells, points, category_colours(np.arange(cells.n_cells)))


def plot_projection(axes: Axes, cells: Slice, points: ArrayLike, projection: ArrayLike) -> None:
    """Shade each cell by its weight in a Hebbian `projection` onto this slice.

    `axes`, `cells` and `points` are as in `plot_slice`.
    """
    weights = np.asarray(projection, dtype=float)
    _draw(axes, cells, points, colormaps["Blues"](weights / (weights.max() or 1)))


def plot_regions(
    axes: Axes, cells: Slice, points: ArrayLike, confused: ArrayLike | None = None
) -> None:
    """Colour each cell by its region, and the cells in the mask `confused` yellow.

    `axes`, `cells` and `points` are as in `plot_slice`.
    """
    if cells.regions is None:
        raise ValueError("the slice has no regions; take it from a fitted model's slices_.")
    colours = category_colours(cells.regions)
    if confused is not None:
        colours[np.asarray(confused)] = _UNSURE
    _draw(axes, cells, points, colours)


def _draw(axes: Axes, cells: Slice, points: ArrayLike, colours: np.ndarray) -> None:
    if len(colours) != cells.n_cells:
        raise ValueError(f"got {len(colours)} values; pass one for each of {cells.n_cells} cells.")
    if cells.symbols is not None:
        counts = np.bincount(cells.assign(points) + 1, minlength=cells.n_cells + 1)[1:]
        shown = np.sort(np.argsort(-counts)[:_MOST_BARS])
        axes.bar(range(len(shown)), counts[shown], color=colours[shown], edgecolor="0.5")
        names = [symbol[:20] for symbol in cells.symbols[shown]]
        axes.set_xticks(range(len(shown)), names, rotation=90, parse_math=False)
        axes.set_ylabel("events")
        return
    rows = np.asarray(points, dtype=float).reshape(np.shape(points)[0], -1)
    rows = rows[np.isfinite(rows).all(axis=1)]
    rows = rows[:: -(-len(rows) // _MOST_POINTS)]
    names = [str(name) for name in getattr(points, "columns", ["column 1", "column 2"])]
    if rows.shape[1] == 2 and np.ptp(rows, axis=0).all():
        _draw_plane(axes, cells, rows, colours)
    else:
        if rows.shape[1] == 1:
            plane, names = np.column_stack([rows, np.arange(len(rows))]), [names[0], "event"]
        else:
            placed = cells.place(rows)
            placed = np.column_stack([placed - placed.mean(axis=0), np.zeros(len(rows))])
            plane = placed @ np.linalg.eigh(placed.T @ placed)[1][:, [-1, -2]]
            names = ["longest axis of the slice", "second axis"]
        shades = colours[cells.assign(rows)]
        axes.scatter(plane[:, 0], plane[:, 1], s=8, c=shades, edgecolors="0.5", linewidths=0.1)
    axes.set_xlabel(names[0], parse_math=False)
    axes.set_ylabel(names[1], parse_math=False)


def _draw_plane(axes: Axes, cells: Slice, rows: np.ndarray, colours: np.ndarray) -> None:
    low, high = np.quantile(rows, [0.02, 0.98], axis=0)
    margin = 0.15 * np.where(high > low, high - low, np.ptp(rows, axis=0))
    x, y = np.linspace(low - margin, high + margin, _PIXELS).T
    grid = cells.assign(np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)).reshape(_PIXELS, -1)
    image = 0.3 + 0.7 * colours[grid, :3]
    image[1:][grid[1:] != grid[:-1]] = image[:, 1:][grid[:, 1:] != grid[:, :-1]] = 1
    axes.imshow(image.clip(0, 1), extent=(x[0], x[-1], y[0], y[-1]), origin="lower", aspect="auto")
    axes.scatter(rows[:, 0], rows[:, 1], s=2, c="black", alpha=0.35, linewidths=0)
    axes.set(xlim=(x[0], x[-1]), ylim=(y[0], y[-1]))
