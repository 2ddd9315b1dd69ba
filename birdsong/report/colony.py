"""The report of a colony: who sings like whom."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from birdsong.analysis.summary import MEANINGS, colony_verdict, strangers, tutor_rows
from birdsong.report.export import attach_numbers
from birdsong.report.figures import new_figure, plain
from birdsong.report.page import Page
from birdsong.report.scores import typical_pair

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from birdsong.analysis import Colony

_MOST_PAIRS = 8
_LONGEST_NAME = 28


def plot_colony(colony: Colony, ax: Axes) -> Axes:
    """Draw on `ax` the song distance of every pair of a `colony`, with like birds together."""
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import squareform

    names, calibration = list(colony.repertoires), colony.calibration
    table = colony.scores.pivot(index="pupil", columns="tutor", values="song_distance")
    between = squareform(table.loc[names, names].to_numpy(), checks=False)
    names = [names[i] for i in leaves_list(linkage(between, "average", optimal_ordering=True))]
    ends = calibration.own_distance, calibration.stranger_distance
    image = ax.imshow(table.loc[names, names], cmap="Blues_r", vmin=ends[0], vmax=ends[1])
    image.set_cmap(image.cmap.with_extremes(bad="#b9bec8"))
    bar = ax.figure.colorbar(image, ax=ax, shrink=0.6, extend="both", label="Song distance")
    bar.set_ticks(ends, labels=[f"{ends[0]:.2f}\nhimself", f"{ends[1]:.2f}\nstranger"])
    best = colony.birds.set_index("bird").likeliest_tutor
    places = [names.index(best[name]) for name in names]
    ax.scatter(places, range(len(names)), 18, "white", edgecolors="black", linewidths=0.6)
    half = _LONGEST_NAME // 2
    shown = [plain(n if len(n) <= _LONGEST_NAME else f"{n[:half]}…{n[-half:]}") for n in names]
    size = np.clip(400 / len(names), 1.5, 9)
    ax.set_xticks(range(len(names)), shown, rotation=90, size=size)
    ax.set_yticks(range(len(names)), shown, size=size)
    ax.set(xlabel="Tutor", ylabel="Pupil")
    return attach_numbers(ax, colony.scores[["tutor", "pupil", "song_distance", "imitation"]])


def colony_page(colony: Colony) -> Page:
    """The report of `birdsong compare`, for a `colony` of three birds or more."""
    page = Page(f"A colony of {len(colony.birds)} birds").summary(colony_verdict(colony))
    page.define(MEANINGS)
    scale = colony.calibration
    page.section(
        "Likeliest tutors",
        "Each bird's likeliest tutor is the one at the least song distance. Song cannot say who "
        "learned from whom: he may as well be a pupil, or a brother.",
    )
    page.table(
        tutor_rows(colony),
        f"Two birds share a song under a distance of {scale.kin_distance:.2f}: a third "
        f"of the way from strangers to a bird and himself, among {strangers(scale)}.",
    )
    page.section("Every pair", "scores.csv holds all the scores of each.")
    side = float(np.clip(4.5 + 0.12 * len(colony.repertoires), 6, 9.6))
    figure, ax = new_figure(side, 0.88 * side)
    plot_colony(colony, ax)
    page.figure(
        figure,
        "Darker pairs sing more alike. A dot marks each pupil's likeliest tutor.",
        "Heat map of the song distance between every two birds.",
    )

    page.section("Listen", "The closest pairs. The second bird's syllables bear the first's names.")
    closest = colony.birds.dropna(subset="song_distance").sort_values("song_distance")
    pairs = zip(closest.likeliest_tutor, closest.bird, strict=True)
    for tutor, pupil in list({frozenset(pair): pair for pair in pairs}.values())[:_MOST_PAIRS]:
        page.heading(f"{tutor} and {pupil}")
        page.players(zip((tutor, pupil), typical_pair(colony.pair(tutor, pupil)), strict=True))
    return page.notes(colony.notes)
