"""Studies of a bird taught ABC and then ACB. Sounds are named by ear, except in `gains`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise, takewhile

import numpy as np
import pandas as pd

from birdsong import Bird, analysis
from experiments.cohort.sample import cents, hear_pupil
from experiments.cohort.simulated import RAISED_CENTS, simulated_song
from experiments.findings.protocols import GAIN_DAYS, SERIAL_DAYS, SWITCH_DAY
from experiments.findings.subject import Subject

_NEW = ("ac", "cb", "ba")
_GAINED = 0.25  # of what follows a syllable, which wrongly named sounds do not reach
_SAMPLE_S = 12.0  # some 20 motifs
_FEATURES = ["duration_s", "mean_frequency_hz", "goodness", "fm"]


def serial(subject: Subject) -> dict[str, float]:
    shares, pitches_hz = [], []
    for day in SERIAL_DAYS:
        table = _sung(subject.bird.at(day))
        shares.append(new_shares(table))
        pitches_hz.append(table.pitch_hz[table["type"] == "c"].median())
    both_hz = _models().pitch_hz[_models()["type"] == "c"]  # C and the higher C take turns.
    moved = cents(np.array(pitches_hz) / both_hz.iloc[::2].median()) / RAISED_CENTS
    return {
        "moved": 100 * moved[-1],
        "days_in_between": days_in_between(moved),
        "pitch_day": _day_from(moved >= 0.5, SERIAL_DAYS),
        "order_day": _day_from(np.mean(shares, axis=1) >= 0.5, SERIAL_DAYS),
    }


def order(subject: Subject) -> dict[str, float]:
    return {"new": 100 * float(np.mean(new_shares(_sung(subject.bird))))}


def gains(subject: Subject) -> dict[str, float]:
    """When he gains each new transition, if he has had all three syllables throughout.

    The source, too, kept only birds who had learned the first song. An individual's
    sounds stray too far to name by ear, so they keep his names, and his inventions are left out.
    """
    bird = subject.bird
    for one in bird.at(SWITCH_DAY - 1), bird:
        if not all(one.origins.get(one.name_of(label) or "") for label in "abc"):
            return {}
    shares = []
    for one in map(bird.at, GAIN_DAYS):
        table = analysis.syllable_table(one.sing(duration_s=_SAMPLE_S), sound=False)
        first_names = table["type"].map({one.name_of(label): label for label in "abc"})
        shares.append(new_shares(table.assign(type=first_names).dropna(subset="type")))
    days = np.sort([_day_from(share >= _GAINED, GAIN_DAYS) for share in np.transpose(shares)])
    gained = days[~np.isnan(days)]
    return {
        "lacking": len(_NEW) - len(gained),
        "least_days_apart": min(np.diff(gained), default=np.nan),
    }


def days_in_between(moved: np.ndarray) -> int:
    """On how many days, just before he arrives for good, he is in the middle half of the way."""
    short = np.flatnonzero(~(moved >= 0.75))
    if not len(short) or short[-1] == len(moved) - 1:
        return 0
    return len(list(takewhile(lambda share: 0.25 < share < 0.75, moved[short[-1] :: -1])))


def _sung(bird: Bird) -> pd.DataFrame:
    return named(analysis.syllable_table(hear_pupil(bird.sing(duration_s=_SAMPLE_S))))


def named(table: pd.DataFrame) -> pd.DataFrame:
    """A `syllable_table` in which each sound is named for the nearest simulated syllable."""
    models = _models()
    centres = models.groupby("type")[_FEATURES].median()
    apart = (table[_FEATURES].to_numpy()[:, None] - centres.to_numpy()) / centres.std().to_numpy()
    return table.assign(type=centres.index[np.square(apart).sum(axis=2).argmin(axis=1)])


def new_shares(table: pd.DataFrame) -> list[float]:
    """Each new transition's share of those that leave its first syllable."""
    steps = [a + b for _, bout in table.groupby("bout") for a, b in pairwise(bout["type"])]
    leaving = Counter(step[0] for step in steps)
    return [steps.count(step) / max(leaving[step[0]], 1) for step in _NEW]


@cache
def _models() -> pd.DataFrame:
    return analysis.syllable_table(simulated_song("abcc+", bouts=2))


def _day_from(holds: np.ndarray, days: Sequence[int]) -> float:
    """The first of `days` from which this always holds, or NaN if it does not in the end."""
    return [*days, np.nan][max(np.flatnonzero(~holds), default=-1) + 1]
