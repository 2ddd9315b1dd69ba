"""The study of a bird who is taught ABC and then ACB. His sounds are named by ear."""

from __future__ import annotations

from collections import Counter
from functools import cache
from itertools import pairwise, takewhile

import numpy as np
import pandas as pd

from birdsong import Bird, analysis
from experiments.cohort.sample import cents, hear_pupil
from experiments.cohort.simulated import RAISED_CENTS, simulated_song
from experiments.findings.protocols import SERIAL_DAYS, SWITCH_DAY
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
    taught_hz = (
        _models().pitch_hz[_models()["type"] == "c"].iloc[::2].median()
    )  # Every other is C+.
    steps, moved = np.array(shares), cents(np.array(pitches_hz) / taught_hz) / RAISED_CENTS
    gained = [_day_from(share >= _GAINED) for share in steps.T]
    return {
        "days_between_gains": max(gained) - min(gained),
        "moved": 100 * moved[-1],
        "days_in_between": days_in_between(moved),
        "pitch_day": _day_from(moved >= 0.5),
        "order_day": _day_from(steps.mean(axis=1) >= 0.5),
    }


def order(subject: Subject) -> dict[str, float]:
    return {"new": 100 * float(np.mean(new_shares(_sung(subject.bird))))}


def finish(subject: Subject) -> dict[str, float]:
    """The new transitions that he lacks in the end, if he has had all three syllables throughout.

    The source, too, kept only birds who had learned the first song. His inventions are left out.
    """
    bird = subject.bird
    for one in bird.at(SWITCH_DAY - 1), bird:
        if not all(one.origins.get(one.name_of(label) or "") for label in "abc"):
            return {}
    table = analysis.syllable_table(subject.now.named, sound=False)
    first_names = table["type"].map({bird.name_of(label): label for label in "abc"})
    shares = new_shares(table.assign(type=first_names).dropna(subset="type"))
    return {"transitions_lacking": sum(share < _GAINED for share in shares)}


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


def _day_from(holds: np.ndarray) -> int:
    """The first day from which this always holds, or else the last day."""
    lapses = np.flatnonzero(~holds)
    return SERIAL_DAYS[min(lapses[-1] + 1, len(holds) - 1) if len(lapses) else 0]
