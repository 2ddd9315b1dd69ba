"""The report of `birdsong measure`: several birds side by side, or one bird's development."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from birdsong.report.development import plot_by_day, plot_durations, plot_types
from birdsong.report.figures import new_figure, plot_transitions
from birdsong.report.page import Page

if TYPE_CHECKING:
    import pandas as pd

    from birdsong.analysis import Measurements

_MOST_SHOWN = 12
_MOST_TYPES = 12
_ENOUGH_RENDITIONS = 200  # With fewer, an entropy over 15 bins is too low by 0.01 or more.
_ENTROPIES = ("duration_entropy", "gap_entropy", "rhythm_entropy", "syntax_entropy")
_TITLES = {
    "duration_s": "Duration (ms)",
    "duration_cv": "Duration CV (%)",
    "pitch_hz": "Pitch (Hz)",
    "pitch_range_cents": "Pitch range (cents)",
    "pitch_cv": "Pitch CV (%)",
}
_SCALES = {"duration_s": 1000, "duration_cv": 100, "pitch_cv": 100}
_REAL = (
    "Real zebra finches have a duration entropy of about 0.72 on day 50 and 0.56 as adults, whose "
    "syntax entropy is about 0.26 by a lab's labels (Koch, Marks and Roberts, eLife 101111)."
)


def measurements_page(result: Measurements) -> Page:
    """The report on a `result` of `measure`: tables, durations, and a sample of each song."""
    birds, growing = result.birds, result.one_bird and len(result.birds) > 1
    title = birds.bird[0] if len(birds) == 1 else f"{len(birds)} birds"
    page = Page("One bird's development" if growing else f"The song of {title}")
    page.summary(_finding(result, growing))
    page.section("Timing and syntax").table(_readable(birds), _REAL)
    if few := int(birds.renditions.between(1, _ENOUGH_RENDITIONS - 1).sum()):
        page.note(
            f"Entropies come out too low from under {_ENOUGH_RENDITIONS} renditions, "
            f"as in {few} of the {len(birds)} rows."
        )
    by = "day" if "day" in birds else "bird"
    figure, ax = new_figure(9.6, 4.4)
    plot_durations(result.syllables, ax, by, colour_types=result.one_bird or len(birds) == 1)
    ax.set_xlabel("Day" if by == "day" else "")
    page.figure(
        figure,
        "Each dot is a rendition, from left to right as sung. A settled type forms a narrow band.",
    )
    if growing:
        _add_development(page, result, by)

    names = list(result.samples)
    shown = [
        names[i] for i in np.unique(np.linspace(0, len(names) - 1, _MOST_SHOWN).round().astype(int))
    ]
    some = f"Here are {len(shown)} of the {len(names)}. " * (len(shown) < len(names))
    page.section(
        "Syllables", f"{some}types.csv holds every type, and syllables.csv every rendition."
    )
    for name in shown:
        page.heading(name).player(result.samples[name], "A typical bout")
        if not growing or name == shown[-1]:
            _add_types(page, result, name)
    return page.notes(result.notes)


def _finding(result: Measurements, growing: bool) -> str:
    timed = result.birds.dropna(subset="duration_entropy")
    count = f"{len(result.syllables):,} renditions"
    if timed.empty:
        return f"{count} were measured."
    ordered = timed if growing else timed.sort_values("duration_entropy")
    first, last = (
        f"{row.duration_entropy:.2f} ({row.bird})" for _, row in ordered.iloc[[0, -1]].iterrows()
    )
    if len(timed) > 1:
        change = "goes" if growing else "ranges"
        return f"Over {count}, duration entropy {change} from {first} to {last}."
    only = timed.iloc[0]
    return (
        f"Over {count}, {only.bird} has a repertoire size of {only.repertoire_size:.0f} "
        f"and a duration entropy of {only.duration_entropy:.2f}."
    )


def _add_development(page: Page, result: Measurements, by: str) -> None:
    page.section("Development")
    figure, axes = new_figure(9.6, 2.8, ncols=len(_ENTROPIES))
    for ax, name in zip(axes, _ENTROPIES, strict=True):
        plot_by_day(_readable(result.birds), _title(name), ax, _title(by))
    page.figure(figure, "Lower values mean a more settled song.")
    common = result.syllables["type"].value_counts().index[:_MOST_TYPES]
    types = _readable(result.types[result.types["type"].isin(common)])
    figure, axes = new_figure(9.6, 5.6, nrows=2, ncols=2)
    names = ("duration_s", "pitch_hz", "duration_cv", "pitch_cv")
    for ax, name in zip(axes.flat, names, strict=True):
        plot_by_day(types, _title(name), ax, _title(by), series="Type")
    page.figure(figure, f"The median and the variation of his {len(common)} commonest types.")


def _add_types(page: Page, result: Measurements, name: str) -> None:
    types = result.types[result.types.bird == name].drop(columns=["bird", "day"], errors="ignore")
    page.table(
        _readable(types),
        "Medians over renditions. Pitch range is that within a rendition: the pitch and its CV "
        "mean most where this is small, as in a harmonic stack.",
    )
    syllables = result.syllables[result.syllables.bird == name]
    figure, ax = new_figure(5, 4)
    plot_types(syllables, ax)
    page.figure(figure, "Each dot is a rendition.")
    figure, ax = new_figure(4, 4)
    plot_transitions([bout.tolist() for _, bout in syllables.groupby("bout")["type"]], ax)
    page.figure(figure, "A wider arrow is a likelier transition.")


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    scaled = table.assign(**{name: table[name] * k for name, k in _SCALES.items() if name in table})
    return scaled.rename(columns=_title)


def _title(column: str) -> str:
    return _TITLES.get(column, column.replace("_", " ").capitalize())
