"""The parts that reports on cohorts share."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from textwrap import fill, shorten
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import soundfile

from birdsong import Song, Syllable, Tutor
from birdsong.report import Page, plain
from experiments.cohort.intervals import mean_interval
from experiments.cohort.life import OPENING, OPENING_S
from experiments.cohort.tutors import SIMULATED, is_simulated
from synth import Sound

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INTERVALS = "Bars and brackets are 95% confidence intervals of the mean over seeds (Student's t)."

_MOST_IN_LEGEND = 10


def tutor_title(name: str) -> str:
    return name.replace(SIMULATED, "Simulated tutor", 1) if is_simulated(name) else name


def add_tutors(page: Page, tutors: Mapping[str, Tutor]) -> None:
    """Say how much was heard of each tutor, by title, and which files were not used."""
    rows = []
    for title, tutor in tutors.items():
        labels = [syllable.label for bout in tutor.bouts for syllable in bout]
        counts = {"bouts": len(tutor.bouts), "syllables": len(labels), "types": len(set(labels))}
        rows.append({"tutor": title, "recordings": len(tutor.recordings)} | counts)
    page.section("Tutors").table(rows, "What was heard of each tutor.")
    if skipped := [{"left out": text} for tutor in tutors.values() for text in tutor.skipped]:
        page.table(skipped)


def add_failures(page: Page, table: pd.DataFrame, keys: list[str]) -> None:
    """List the rows that have an `error`, by `keys`, and count the birds without a song."""
    if songless := (table.accuracy.isna() & (table.error == "")).sum():
        page.note(
            f"In {songless} of {len(table)} birds no song was heard, or none like the tutor's. "
            "They count with a similarity of 0, and are left out of any measure that they lack."
        )
    add_failed(page, table, keys)


def add_failed(page: Page, table: pd.DataFrame, keys: list[str]) -> None:
    """List the rows that have an `error`, by `keys`."""
    if len(failed := table[table.error != ""]):
        page.note(
            f"{len(failed)} of {len(table)} birds failed, and are left out below. "
            "Running the same command again tries them again."
        ).table(failed[[*keys, "error"]])


def add_songs(page: Page, tutors: Mapping[str, Tutor], birds: Mapping[str, Path]) -> None:
    """Add the first seconds of each tutor's song and each saved bird's, by title."""
    songs = {title: tutor.excerpts[0] for title, tutor in tutors.items()}
    songs |= {title: _saved_song(folder) for title, folder in birds.items()}
    page.players({title: _opening(song) for title, song in songs.items()})


def _saved_song(folder: Path) -> Song:
    """Read, and not sung again, so that none of a user's parts need be built."""
    marks = json.loads((folder / OPENING).read_bytes())
    return Song(Sound(*soundfile.read(folder / "song.wav")), tuple(Syllable(*m) for m in marks))


def add_methods(page: Page, staging: Path, *sentences: str) -> None:
    """Add the methods of the run whose record is in `staging`, and what else is to be said."""
    record = json.loads((staging / "run.json").read_bytes())
    record["settings"].pop("claims", None)  # They have a table of their own.
    rest = "Other settings kept their usual values, which each bird's bird.json gives."
    page.methods(record).text(" ".join([rest, *sentences]))


def _opening(song: Song) -> Song:
    syllables = tuple(syllable for syllable in song.syllables if syllable.offset_s <= OPENING_S)
    return replace(song, sound=song.sound.clip(0, OPENING_S), syllables=syllables, gesture=None)


def summary_table(table: pd.DataFrame, keys: list[str], columns: list[str]) -> pd.DataFrame:
    """For each group, the number of birds and each column's mean with its interval."""
    return pd.DataFrame(
        dict(zip(keys, key, strict=True))
        | {"birds": len(group)}
        | {column: str(mean_interval(group[column])) for column in columns}
        for key, group in table.groupby(keys, sort=False)
    )


def plot_means(
    ax: Axes, table: pd.DataFrame, x: str, y: str, series: str | None = None, legend: bool = True
) -> None:
    """Draw each bird as a dot, and the mean of `y` at each `x` with its interval."""
    numeric = pd.api.types.is_numeric_dtype(table[x])
    levels = sorted(table[x].unique()) if numeric else list(table[x].unique())
    steps = np.diff(levels) if numeric else np.ones(1)
    to_scale = numeric and len(levels) > 1 and steps.max() <= 8 * steps.min()
    place = dict(zip(levels, levels if to_scale else range(len(levels)), strict=True))
    groups = list(table.groupby(series, sort=False)) if series else [("", table)]
    spread = (0.15 if numeric else 0.4) * (steps.min() if to_scale else 1)

    for index, (name, group) in enumerate(groups):
        colour, nudge = f"C{index}", spread * ((index + 0.5) / len(groups) - 0.5)
        at = group[x].map(place) + nudge
        intervals = group[y].groupby(at).agg(lambda values: tuple(mean_interval(values)))
        mean, low, high = np.array(intervals.tolist()).T
        ax.plot(at, group[y], ".", color=colour, alpha=0.35)
        ax.vlines(intervals.index, low, high, color=colour, alpha=0.6, linewidth=1.2)
        style = "o-" if numeric else "o"
        ax.plot(intervals.index, mean, style, color=colour, markersize=4, label=plain(name))
    if not to_scale:
        labels = [f"{level:g}" if numeric else shorten(str(level), 70) for level in levels]
        ax.set_xticks(range(len(levels)), [plain(fill(label, 24)) for label in labels])
        ax.set_xlim(-0.5, len(levels) - 0.5)
        if sum(map(len, labels)) > 30:
            for text in ax.get_xticklabels():
                text.set(rotation=30, ha="right", rotation_mode="anchor")
    elif len(levels) <= 8:
        ax.set_xticks(levels)
    ax.set(xlabel=plain(x), ylabel=plain(y))
    if legend and 1 < len(groups) <= _MOST_IN_LEGEND:
        ax.legend(frameon=False, fontsize=8)
