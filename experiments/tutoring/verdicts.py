"""Whether the simulated birds bear out a claim."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pandas as pd

from experiments.cohort.intervals import Interval, mean_interval
from experiments.cohort.power import birds_per_group
from experiments.tutoring.design import CONTROL, Claim, Design, Group

METHOD = (
    "Each test takes the difference seed by seed, and its 95% confidence interval (Student's t). "
    "The model agrees if the whole interval lies where the claim expects it, and disagrees if none "
    "of it does. Otherwise the test is undecided, and more seeds may settle it. "
    "A finding with several tests agrees only if all do."
)


def judge(design: Design, ages: pd.DataFrame) -> pd.DataFrame:
    """A row for each claim. `ages` has a row for each bird and each day that he was measured."""

    def values(group: Group, measure: str) -> pd.Series:
        generation = group.generation or design.groups[group.condition].generations
        day = group.day or design.upbringing(group.condition, generation).last_day
        chosen = (
            (ages.condition == group.condition)
            & (ages.generation == generation)
            & (ages.day == day)
        )
        return ages[chosen].set_index("seed")[measure]

    rows = []
    for claim in design.claims:
        of = values(claim.of, claim.measure)
        than = values(claim.than, claim.measure) if claim.than_value is None else claim.than_value
        difference = mean_interval(of - than)
        same = (claim.of.condition, claim.of.generation) == (
            claim.than.condition,
            claim.than.generation,
        )
        birds = np.nan if claim.expect == "within" else birds_per_group(of, than, same)
        outcome, pairs = verdict(claim, difference), (of - than).count()
        rows.append((claim.finding, claim.source, _test(claim), *difference, outcome, pairs, birds))
    columns = ["finding", "source", "test", "difference", "low", "high", "verdict", "pairs"]
    return _tidy(rows, columns)


def differences(ages: pd.DataFrame) -> pd.DataFrame:
    """Each condition less the control, for each generation, day and measure that both have."""
    keys = ["condition", "generation", "day"]
    groups = {key: group.set_index("seed") for key, group in ages.groupby(keys, sort=False)}
    rows = []
    for (condition, *when), group in groups.items():
        if condition != CONTROL and (control := groups.get((CONTROL, *when))) is not None:
            for measure in group.columns.drop(keys):
                of, than = group[measure], control[measure]
                difference, birds = mean_interval(of - than), birds_per_group(of, than)
                rows.append((condition, *when, measure, (of - than).count(), *difference, birds))
    return _tidy(rows, [*keys, "measure", "pairs", "difference", "low", "high"])


def _tidy(rows: list, columns: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=[*columns, "birds_per_group"])
    for column in ("difference", "low", "high"):
        table[column] = [float(f"{value:.6g}") for value in table[column]]
    return table.astype({"birds_per_group": "Int64"})


def verdict(claim: Claim, difference: Interval) -> str:
    return difference.verdict(
        *{
            "above": (claim.margin, np.inf),
            "below": (-np.inf, -claim.margin),
            "within": (-claim.margin, claim.margin),
        }[claim.expect]
    )


def of_all(verdicts: Iterable[str]) -> str:
    """The verdict on a finding with several parts, which agrees only if all do."""
    return min(verdicts, key=["disagrees", "undecided", "agrees"].index)


def _test(claim: Claim) -> str:
    than = f"that of {claim.than}" if claim.than_value is None else f"{claim.than_value:g}"
    if claim.expect == "within":
        return f"{claim.measure} of {claim.of} is within {claim.margin:g} of {than}"
    by = f" by more than {claim.margin:g}" if claim.margin else ""
    return f"{claim.measure} of {claim.of} is {claim.expect} {than}{by}"
