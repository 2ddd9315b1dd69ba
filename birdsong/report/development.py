"""Figures of a table of syllables, for one bird as he grows or for many birds."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from birdsong.report.export import attach_numbers
from birdsong.report.figures import plain
from birdsong.report.spectrogram import label_colour

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_INK = "#3a4150"
_MOST_IN_LEGEND = 16
_MOST_POINTS = 30_000  # More would only darken the cloud.
_TICKS = np.outer(10.0 ** np.arange(6), [1, 2, 5]).ravel()


def plot_durations(
    syllables: pd.DataFrame, ax: Axes, by: str = "day", colour_types: bool = True
) -> Axes:
    """Draw on `ax` each syllable's duration against age, as a cloud in which types part.

    Parameters
    ----------
    syllables
        Rows of `syllable_table`, with the column `by` added.
    by
        The column of ages in days. If it holds text, its values stand side by side in order.
    colour_types
        False draws all in one colour, as suits birds who do not share type names.
    """
    shown = syllables.iloc[:: 1 + len(syllables) // _MOST_POINTS]
    places = _places(shown[by], ax)
    days, day_of = np.unique(places, return_inverse=True)
    steps = np.diff(days, prepend=-np.inf, append=np.inf)
    width = 0.8 * np.nan_to_num(np.minimum(steps[:-1], steps[1:]), posinf=1)[day_of]
    # Each day's renditions spread from left to right in the order in which he sang them.
    groups = shown.groupby(places)
    order = (groups.cumcount() + 0.5) / groups["duration_s"].transform("size") - 0.5
    colours = shown["type"].map(label_colour).tolist() if colour_types else _INK
    size = np.clip(9_000 / max(len(shown), 1), 1.5, 10)
    ax.scatter(places + width * order, 1000 * shown.duration_s, size, colours, alpha=0.6, lw=0)
    _log_axis(ax, "Syllable duration (ms)")
    if colour_types:
        _name_types(ax, shown["type"])
    return attach_numbers(ax, syllables[[by, "type", "duration_s"]])


def plot_by_day(
    table: pd.DataFrame, column: str, ax: Axes, by: str = "day", series: str | None = None
) -> Axes:
    """Draw on `ax` `column` of a `table` of birds or types against `by`, as in `plot_durations`.

    `series` names a column of types, each of which gets a line in its colour.
    """
    places = _places(table[by], ax)
    for label, rows in table.groupby(series).indices.items() if series else [("", slice(None))]:
        colour = label_colour(label) if series else _INK
        ax.plot(places[rows], table[column].to_numpy(float)[rows], "o-", color=colour, markersize=3)
    ax.set_ylabel(plain(column))
    if series:
        _name_types(ax, table[series])
    return attach_numbers(ax, table[[by, *filter(None, [series]), column]])


def plot_types(syllables: pd.DataFrame, ax: Axes) -> Axes:
    """Draw on `ax` the duration and entropy of `syllables`, one bird's `syllable_table`."""
    shown = syllables.iloc[:: 1 + len(syllables) // _MOST_POINTS]
    colours = shown["type"].map(label_colour).tolist()
    ax.scatter(shown.entropy, 1000 * shown.duration_s, 10, colours, alpha=0.6, lw=0)
    ax.set_xlabel("Wiener entropy")
    _log_axis(ax, "Syllable duration (ms)")
    _name_types(ax, shown["type"])
    return attach_numbers(ax, syllables[["type", "entropy", "duration_s"]])


def _places(column: pd.Series, ax: Axes) -> np.ndarray:
    """Lay a column of ages, or of names, along the horizontal axis."""
    if column.dtype.kind in "iuf":
        ax.set_xlabel("Age (days)" if column.name == "day" else plain(column.name))
        return column.to_numpy(float)
    places, names = column.factorize()
    size = np.clip(400 / max(len(names), 1), 3, 9)
    ax.set_xticks(range(len(names)), map(plain, names), rotation=40, ha="right", size=size)
    return places


def _log_axis(ax: Axes, name: str) -> None:
    ax.set(yscale="log", ylabel=name)
    low, high = ax.get_ylim()
    ticks = _TICKS[(low / 1.5 <= _TICKS) & (high * 1.5 >= _TICKS)]
    ax.set_yticks(ticks, [f"{tick:,.0f}" for tick in ticks])
    ax.tick_params(which="minor", labelleft=False)


def _name_types(ax: Axes, types: pd.Series) -> None:
    from matplotlib.lines import Line2D

    labels = sorted(types.value_counts().index[:_MOST_IN_LEGEND])
    dots = [Line2D([], [], marker="o", ls="", color=label_colour(label)) for label in labels]
    if labels:
        ax.legend(
            dots,
            list(map(plain, labels)),
            loc="upper left",
            bbox_to_anchor=(1, 1),
            ncols=1 + len(labels) // 11,
            frameon=False,
            fontsize=8,
            handletextpad=0,
            columnspacing=0.5,
        )
