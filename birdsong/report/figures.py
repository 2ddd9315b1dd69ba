"""Figures of song, drawn on given axes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch
from matplotlib.path import Path

from birdsong.report.export import attach_numbers
from birdsong.report.spectrogram import (
    COLOUR_MAP,
    RANGE_DB,
    TOP_HZ,
    as_song,
    label_colour,
    spectrogram_db,
)
from birdsong.song import Song, Syllable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from synth import Sound

_RAREST_SHOWN = 0.05
_START, _END = 0, 1  # Not strings, so that no label can be taken for them.


def plain(text: object) -> str:
    """Users' text for matplotlib, which would read what lies between dollar signs as TeX."""
    return str(text).replace("$", r"\$")


def new_figure(width_in: float = 9.6, height_in: float = 3.6, **grid: Any) -> tuple[Figure, Any]:
    """A figure of `width_in` by `height_in` inches, and its axes. `grid` goes to `subplots`."""
    figure = Figure((width_in, height_in), layout="constrained")
    axes = figure.subplots(**grid)
    for ax in figure.axes:
        ax.spines[["top", "right"]].set_visible(False)
    return figure, axes


def plot_spectrogram(source: Sound | Song, ax: Axes) -> Axes:
    """Draw the spectrogram of `source` on `ax`, with a song's syllables named along its top."""
    song = as_song(source)
    ax.imshow(
        spectrogram_db(song.sound),
        cmap=COLOUR_MAP,
        vmin=-RANGE_DB,
        vmax=0,
        origin="lower",
        aspect="auto",
        extent=(0, max(song.sound.duration_s, 0.001), 0, TOP_HZ / 1000),
    )
    for syllable in song.syllables:
        onset_s, offset_s, colour = (
            syllable.onset_s,
            syllable.offset_s,
            label_colour(syllable.label),
        )
        ax.axvspan(onset_s, offset_s, 0.9, 1, color=colour, linewidth=0)
        ax.annotate(  # A label is shown whole, or not at all if its syllable is out of view.
            plain(syllable.label),
            ((onset_s + offset_s) / 2, 0.95),
            xycoords=ax.get_xaxis_transform(),
            annotation_clip=True,
            in_layout=False,
            **_lettering(8),
        )
    ax.set(xlabel="Time (s)", ylabel="Frequency (kHz)")
    return ax


def plot_transitions(
    bouts: Iterable[Sequence[Syllable | str]], ax: Axes, labels: Sequence[str] | None = None
) -> Axes:
    """Draw on `ax` which syllable follows which in `bouts`. Wider arrows are likelier steps.

    Shares under 5% are left out. Pass the same `labels` to give two graphs one layout.
    """
    import pandas as pd

    paths: list[list[str | int]] = [
        [_START, *(s if isinstance(s, str) else s.label for s in bout), _END]
        for bout in bouts
        if len(bout)
    ]
    counts = Counter(step for path in paths for step in pairwise(path))
    leaving = Counter(node for path in paths for node in path[:-1])
    sung = sorted(node for node in leaving if isinstance(node, str))
    nodes: list[str | int] = [_START, *dict.fromkeys([*(labels or ()), *sung]), _END]
    angles = np.pi - 2 * np.pi * (np.arange(len(nodes)) + 0.5) / len(nodes)
    places = dict(zip(nodes, np.column_stack([np.cos(angles), np.sin(angles)]), strict=True))
    radius = min(0.16, 1.9 / len(nodes))
    for node, place in places.items():
        name = plain(node) if isinstance(node, str) else ("start", "end")[node]
        colour = label_colour(node) if isinstance(node, str) else "#3a4150"
        heard = node in leaving or node == _END
        ax.add_patch(Circle(tuple(place), radius, color=colour, alpha=1 if heard else 0.25))
        ax.text(place[0], place[1], name, **_lettering(10 if len(name) < 3 else 6.5))
    for (source, target), count in counts.items():
        if (share := count / leaving[source]) >= _RAREST_SHOWN:
            arrow = FancyArrowPatch(
                path=_route(places[source], places[target], radius),
                arrowstyle="-|>",
                mutation_scale=8 + 5 * share,
                linewidth=0.4 + 2.4 * share,
                color=str(0.6 - 0.45 * share),
            )
            ax.add_patch(arrow)
    ax.set(xlim=(-1.45, 1.45), ylim=(-1.45, 1.45), aspect="equal")
    ax.set_axis_off()
    ax.set(xlabel="the syllable before", ylabel="each syllable")  # Unseen, but for alt text.
    names = {_START: "(start)", _END: "(end)"} | {label: label for label in sung}
    steps = [(names[a], names[b], n, n / leaving[a]) for (a, b), n in counts.items()]
    return attach_numbers(ax, pd.DataFrame(steps, columns=["from", "to", "count", "share"]))


def _lettering(size: float) -> dict[str, Any]:
    return {"ha": "center", "va": "center", "color": "white", "size": size, "weight": "bold"}


def _route(source: np.ndarray, target: np.ndarray, radius: float) -> Path:
    """A curve from rim to rim, or a loop outside the ring if the two places are one."""
    if (source == target).all():
        across = np.array([-source[1], source[0]])
        steps = [(0.85, 0.6), (3.0, 1.6), (3.0, -1.6), (0.85, -0.6)]
        points = [source + radius * (out * source + side * across) for out, side in steps]
        return Path(points, [Path.MOVETO, *[Path.CURVE4] * 3])
    chord = target - source
    bend = (source + target) / 2 + 0.15 * np.array([-chord[1], chord[0]])
    start, stop = (
        end + 1.1 * radius * (bend - end) / np.linalg.norm(bend - end) for end in (source, target)
    )
    return Path([start, bend, stop], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
