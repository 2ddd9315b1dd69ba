"""What a bird sang at each age, as he sang it."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Mapping, Sequence
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

import synth
from birdsong.bird import Bird
from birdsong.segmentation.levels import runs
from birdsong.song import BOUT_GAP_S, Song, Syllable
from birdsong.upbringing import ADULT_DAY, RECALL_DAY

if TYPE_CHECKING:
    import pandas as pd

THRESHOLD_DB = 35
"""A sound lasts while it is within this of his loud moments. His silences hold no noise."""

_STAGE_DAYS = (35, RECALL_DAY, 50, 60, ADULT_DAY)
_STAGE_SYLLABLES = 250  # The entropy of durations is biased low in under 200.
_CLOUD_SYLLABLES = 80  # enough to show clusters
_JUVENILE_AGES, _ADULT_AGES = 13, 8  # The first is each fifth day to day 90.
_LONGEST_S = 120.0
_BLOCK = synth.RATE_HZ // 500  # 2 ms, which holds a period of the lowest stacks
_SHORTEST_GAP_S, _SHORTEST_S = 0.005, 0.01


def stage_songs(bird: Bird) -> dict[str, Song]:
    """About 250 syllables of a `bird`'s song at each stage from subsong on, at most two minutes.

    Each has a title that starts with his age, as in "day 50 plastic song".
    """
    days = sorted({day for day in _STAGE_DAYS if day in bird.days} | {bird.days[-1]})
    return dict(zip(map(_title, days), _samples(bird, days, _STAGE_SYLLABLES), strict=True))


def durations_by_day(bird: Bird, stages: Mapping[str, Song] | None = None) -> pd.DataFrame:
    """The `day`, `type` and `duration_s` of a `bird`'s sounds at up to 21 ages, to be plotted.

    Durations are measured from the sound, by a threshold on its level. A sound's type is the
    syllable that he was singing at its middle. `stages` are his `stage_songs`, if they are at hand.
    """
    import pandas as pd

    grown = min(bird.days[-1], ADULT_DAY)
    evenly = np.r_[
        np.linspace(bird.days[0], grown, _JUVENILE_AGES),
        np.linspace(bird.days[-1], grown, _ADULT_AGES, endpoint=False),
    ]
    days = sorted({min(bird.days, key=lambda day: abs(day - wanted)) for wanted in evenly})
    songs = {day: song for day in days if (song := (stages or {}).get(_title(day)))}
    lacking = [day for day in days if day not in songs]
    songs.update(zip(lacking, _samples(bird, lacking, _CLOUD_SYLLABLES), strict=True))
    rows = [
        (day, sound.label, sound.offset_s - sound.onset_s)
        for day in days
        for sound in _sounds(songs[day])[:_CLOUD_SYLLABLES]
    ]
    return pd.DataFrame(rows, columns=["day", "type", "duration_s"])


def _title(day: int) -> str:
    firsts = {0: "subsong", RECALL_DAY: "first recall", RECALL_DAY + 1: "plastic song"}
    firsts |= {60: "late plastic song", ADULT_DAY: "crystallised song"}
    return f"day {day} {firsts[max(first for first in firsts if first <= day)]}"


def _samples(bird: Bird, days: Sequence[int], n_syllables: int) -> list[Song]:
    """For each of `days`, enough bouts for about `n_syllables`, with luck of that day's own."""
    rate_hz = max(len(bird.song.syllables), 1) / bird.song.sound.duration_s
    wanted = min(n_syllables, rate_hz * _LONGEST_S)

    def sample(day: int) -> Song:
        then = bird.at(day)
        count = ceil(wanted / np.mean([len(phrase) for phrase in then.phrases(8)]))
        return _joined(then.bouts(count, seed=day))

    return synth.on_all_cores(sample, days)


def _joined(bouts: Sequence[Song]) -> Song:
    parts, syllables, start_s = list[np.ndarray](), list[Syllable](), 0.0
    pause = np.zeros(round(BOUT_GAP_S * synth.RATE_HZ), np.float32)
    for bout in bouts:
        if parts and start_s + bout.sound.duration_s > _LONGEST_S:
            break
        parts += [bout.sound.samples, pause]
        syllables += [
            Syllable(s.onset_s + start_s, s.offset_s + start_s, s.label) for s in bout.syllables
        ]
        start_s += bout.sound.duration_s + BOUT_GAP_S
    return Song(synth.Sound(np.concatenate(parts[:-1])), tuple(syllables), bouts[0].name)


def _sounds(song: Song) -> list[Syllable]:
    samples, block_s = song.sound.samples, _BLOCK / synth.RATE_HZ
    blocks = samples[: len(samples) // _BLOCK * _BLOCK].reshape(-1, _BLOCK)
    power = np.einsum("ij,ij->i", blocks, blocks)
    loud = power > np.quantile(power, 0.99) * 10 ** (-THRESHOLD_DB / 10)
    for start, stop in runs(~loud):
        loud[start:stop] = (stop - start) * block_s < _SHORTEST_GAP_S
    onsets_s = [syllable.onset_s for syllable in song.syllables]
    return [
        Syllable(
            on_s, off_s, song.syllables[max(bisect(onsets_s, (on_s + off_s) / 2) - 1, 0)].label
        )
        for on_s, off_s in (runs(loud) * block_s).tolist()
        if off_s - on_s >= _SHORTEST_S
    ]
