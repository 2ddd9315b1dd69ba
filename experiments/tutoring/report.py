"""A tutoring experiment's report."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from birdsong import Tutor
from birdsong.analysis.summary import MEASURING, SCORING
from birdsong.report import Page, new_figure, plain, plot_by_day, plot_durations
from experiments.cohort import power
from experiments.cohort.intervals import Interval
from experiments.cohort.measures import SCORES, Measures
from experiments.cohort.reporting import (
    INTERVALS,
    add_failures,
    add_methods,
    add_songs,
    add_tutors,
    plot_means,
    summary_table,
    tutor_title,
)
from experiments.cohort.tutors import is_simulated
from experiments.tutoring.design import Design
from experiments.tutoring.verdicts import METHOD, of_all

_MOST_SONGS = 24
_MOST_PANELS = 12
_MOST_DAYS_IN_TABLE = 5
_COLUMNS_IN_TABLE = 4
_LITTLE_COPIED = 20


def tutoring_report(
    design: Design,
    measures: Measures,
    tables: Mapping[str, pd.DataFrame],
    tutors: Mapping[str, Tutor],
    places: Mapping[str, str],
    folder: Path,
    staging: Path,
) -> Page:
    """Verdicts first, then the measurements behind them, the songs and the conditions."""
    results = tables["results"]
    raised = results[results.error == ""]
    page = Page(design.title, design.summary)
    page.text(f"Simulated birds: {len(raised)}. Seeds in each condition: {len(design.seeds)}.")
    if any(map(is_simulated, places.values())):
        page.note("A tutor is simulated: the synthesizer made his song. No real bird sang it.")
    add_failures(page, results, ["condition", "seed", "generation"])
    if raised.empty:
        return page

    page.summary(_summary(tables["verdicts"], raised))
    _add_verdicts(page, tables["verdicts"], len(design.seeds))
    if design.bird or not any(design.upbringing(name).individuality for name in design.groups):
        page.note(
            "These birds differ only in their luck, so real birds would vary more, and need larger "
            "groups than this report gives."
            + ("" if design.bird else " Set individuality = 1 to draw them from a population.")
        )
    columns = list(results.loc[:, SCORES[0] :].columns.drop("error"))
    lineage = raised.generation.max() > 1
    keys = ["condition", "generation"] if lineage else ["condition"]
    page.section("Outcomes", f"Each dot is one bird at his final age. {INTERVALS}")
    for start in range(0, len(columns), _COLUMNS_IN_TABLE):
        page.table(summary_table(raised, keys, columns[start : start + _COLUMNS_IN_TABLE]))
    _add_plots(page, raised, keys[-1], columns, "condition" if lineage else None)
    for name, meaning in measures.meanings.items():
        page.text(f"{name}: {meaning}.")
    if raised.similarity.min() < _LITTLE_COPIED:
        page.text(
            f"Under a similarity of {_LITTLE_COPIED}, accuracy and sequential rest on a few "
            "chance matches, and say little."
        )

    if (curves := tables["curves"]).groupby([*keys, "seed"]).size().max() > 1:
        page.section("Development", "The same measures, from each bird's song at earlier ages.")
        _add_plots(page, curves[curves.generation == 1], "day", columns, "condition")
        _add_durations(page, tables["renditions"])
    _add_types(page, tables["types"], measures)
    _add_differences(page, tables["differences"], lineage)

    first = raised[raised.seed == raised.seed.iloc[0]]
    if len(syllables := tables["syllables"]):
        shown = syllables[syllables.seed == first.seed.iloc[0]].drop(columns="seed")
        page.section(
            "Which syllables come from whom",
            "Each type that a pupil of the first seed sings, and the percentage of its "
            "sound that is found in each tutor. Its source is the tutor with the most, if he has "
            "half. syllables.csv has every seed.",
        ).table(shown if lineage else shown.drop(columns="generation"))

    titled = {f"{name}: {tutor_title(places[name])}": tutor for name, tutor in tutors.items()}
    add_tutors(page, titled)
    page.section("Songs", f"How each tutor and each bird of seed {first.seed.iloc[0]} begins.")
    add_songs(
        page,
        titled,
        {
            row.condition + (f", generation {row.generation}" if lineage else ""): folder / row.bird
            for _, row in first.head(_MOST_SONGS).iterrows()
        },
    )
    page.section("Conditions", "The settings of each condition that are not the defaults.")
    page.table([{"condition": name, "settings": _unusual(design, name)} for name in design.groups])
    add_methods(page, staging, SCORING, MEASURING, INTERVALS, power.METHOD)
    return page


def _summary(verdicts: pd.DataFrame, raised: pd.DataFrame) -> str:
    if len(verdicts):
        counts = verdicts.groupby("finding").verdict.agg(of_all).value_counts()
        return (
            f"The model agrees with {counts.get('agrees', 0)} of {counts.sum()} claims, disagrees "
            f"with {counts.get('disagrees', 0)}, and leaves {counts.get('undecided', 0)} undecided."
        )
    means = raised.groupby("condition", sort=False).imitation.mean().dropna()
    if means.empty:
        return "No song was heard in any bird."
    scores = [
        f"{means[name]:.0f} in {name}" for name in dict.fromkeys([means.idxmax(), means.idxmin()])
    ]
    return f"The mean imitation score is {', and falls to '.join(scores)}."


def _add_durations(page: Page, renditions: pd.DataFrame) -> None:
    if renditions.empty:
        return
    shown = renditions[(renditions.seed == renditions.seed.iloc[0]) & (renditions.generation == 1)]
    for name, rows in list(shown.groupby("condition", sort=False))[:_MOST_PANELS]:
        figure, ax = new_figure(4.7, 3.3)
        plot_durations(rows, ax, colour_types=False).set_title(plain(name))
        page.figure(figure, f"Each syllable that was heard from one bird of {name}.")


def _add_types(page: Page, types: pd.DataFrame, measures: Measures) -> None:
    """Each measure of one syllable, for all syllables, so that a change shows as its own or not."""
    if types.empty:
        return
    page.section(
        "Syllable by syllable",
        f"Means over birds. Pitch is the change since {measures.baseline}. "
        "types.csv has every bird.",
    )
    types = types[types.generation == 1]
    asked = (m.replace("pitch_hz", "pitch_change_cents") for m, _ in measures.of_syllables)
    for column in dict.fromkeys(asked):
        means = types.groupby(["condition", "type", "day"], sort=False)[column].mean().dropna()
        low, high = means.min(), means.max()
        for name, rows in list(means.reset_index().groupby("condition", sort=False))[:_MOST_PANELS]:
            figure, ax = new_figure(4.7, 3.3)
            plot_by_day(rows.sort_values("day"), column, ax, series="type").set_title(plain(name))
            ax.locator_params("x", integer=True)
            if high > low:
                ax.set_ylim(low - (high - low) / 20, high + (high - low) / 20)
            page.figure(figure)


def _add_differences(page: Page, differences: pd.DataFrame, lineage: bool) -> None:
    if differences.empty:
        return
    page.section(
        "Against the control",
        "Each condition less the control, seed by seed. After each interval stand the birds per "
        "group that would show the difference with 80% power. differences.csv has every day.",
    )
    keys = ["condition", "generation"] if lineage else ["condition"]
    days = np.unique(differences.day)
    days = days[np.unique(np.linspace(0, len(days) - 1, _MOST_DAYS_IN_TABLE).round().astype(int))]
    for measure, table in differences[differences.day.isin(days)].groupby("measure", sort=False):
        rows = [
            dict(zip(keys, key, strict=True))
            | {f"day {row.day}": _with_birds(row) for row in group.itertuples()}
            for key, group in table.groupby(keys, sort=False)
        ]
        page.table(rows, f"The difference in {measure}.")


def _with_birds(row: Any) -> str:
    birds = "" if pd.isna(row.birds_per_group) else f"; {row.birds_per_group:,} birds"
    return f"{Interval(row.difference, row.low, row.high)}{birds}"


def _add_verdicts(page: Page, verdicts: pd.DataFrame, seeds: int) -> None:
    sourced = verdicts.source != ""
    page.section("Real birds")
    if not sourced.any():
        page.text("This experiment cites no finding in real birds to set the model against.")
    for rows, title in ((verdicts[sourced], ""), (verdicts[~sourced], "Predictions")):
        if rows.empty:
            continue
        if title:
            page.section(title, "These are expected of the model, and not taken from real birds.")
        page.table(
            [
                {
                    "Claim": f"{row.finding} ({row.source})" if row.source else row.finding,
                    "Test": row.test,
                    "Difference": str(Interval(row.difference, row.low, row.high))
                    + (f", from {row.pairs} of {seeds} seeds" if row.pairs < seeds else ""),
                    "The model": row.verdict,
                    "Birds per group": None
                    if pd.isna(row.birds_per_group)
                    else row.birds_per_group,
                }
                for _, row in rows.iterrows()
            ]
        )
    if len(verdicts):
        page.text(f"{METHOD} {power.METHOD}")


def _add_plots(
    page: Page, table: pd.DataFrame, x: str, columns: list[str], series: str | None
) -> None:
    for column in columns:
        if table[column].notna().any():
            figure, ax = new_figure(4.7, 3.3)
            plot_means(ax, table, x, column, series)
            if column in SCORES[1:]:
                low, high = ax.get_ylim()
                ax.set_ylim(max(low, -3), min(high, 103))
            page.figure(figure)


def _unusual(design: Design, condition: str) -> str:
    settings = design.upbringing(condition).model_dump(mode="json", exclude_defaults=True)
    return "; ".join(f"{name} = {json.dumps(value)}" for name, value in settings.items()) or "none"
