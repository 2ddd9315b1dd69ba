"""The bird's image of each syllable type that he hears."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np

from birdsong.auditory.memory import Spread, Template
from birdsong.auditory.pitch import cents_above, loudness
from birdsong.frames import FRAME_RATE_HZ, HOP, MARGIN, squared_distances
from birdsong.parameters import Hearing
from birdsong.protocols import Ear
from birdsong.song import Song
from synth import RATE_HZ

LONGEST_SYLLABLE_S = 10
LOUD = 0.06**2
"""He aims his loud frames at this mean square, whatever the recording's level."""

_LOUD_PERCENTILE = 96
_BACKGROUND_QUANTILE = 0.4  # of the frames between syllables; the louder ones hold echoes
_FEWEST_FOR_SPREAD = 3
_FINEST_SPREAD = 0.003  # about the least that he can measure
_PITCH_REACH_CENTS = 100.0  # several times any adult's variation
_BEND_COST = 0.1  # of the mean distance between frames, for each frame that a warp skips or holds


def threshold(ear: Ear, hearing: Hearing) -> np.ndarray:
    """The power in each band under which he hears nothing: that of a faint white noise."""
    noise = np.random.default_rng(0).standard_normal((1, RATE_HZ), np.float32)
    return ear.spectra(noise)[0].mean(axis=0) * np.float32(LOUD * 10 ** (-hearing.range_db / 10))


def percepts_of(power: np.ndarray, floor: np.ndarray, ear: Ear) -> np.ndarray:
    """How `power`, shape (..., n_bands), sounds over `floor`."""
    return ear.perceive((power + floor).reshape(-1, len(floor))).reshape(*power.shape[:-1], -1)


class Levels(NamedTuple):
    """How loud some recordings are. All but `gain` give each band's power, after that gain."""

    gain: float
    """The factor of power that brings their loud frames to `LOUD`."""
    background: np.ndarray
    floor: np.ndarray
    """What the background, or his own threshold, masks."""
    lift: np.ndarray
    """What the recordings lack of that floor."""


def levels_of(songs: Sequence[Song], ear: Ear, hearing: Hearing) -> Levels:
    """The level of the syllables in `songs`, and of the background between them."""
    sounds = [song.sound.samples for song in songs]
    heard = [ear.spectra(samples[None])[0] for samples in sounds]
    sung = np.concatenate([_sung(song, len(part)) for song, part in zip(songs, heard, strict=True)])
    squares = [np.add.reduceat(np.square(s), np.arange(0, len(s), HOP)) / HOP for s in sounds]
    if not (loud := np.percentile(np.concatenate(squares)[sung], _LOUD_PERCENTILE)):
        raise ValueError(f"{songs[0].name}: the syllables are silent; check their times.")
    gain = LOUD / max(loud, 1e-30)
    quiet = np.zeros_like(heard[0][:1]) if sung.all() else np.concatenate(heard)[~sung]
    background = (gain * np.quantile(quiet, _BACKGROUND_QUANTILE, axis=0)).astype(np.float32)
    faintest = threshold(ear, hearing)
    floor = np.maximum(background, faintest)
    return Levels(gain, background, floor, floor - background + faintest / 100)


def memorise(
    songs: Sequence[Song], most: int | None, ear: Ear, hearing: Hearing
) -> dict[str, tuple[Template, np.ndarray]]:
    """A template for each syllable type, from no more than `most` renditions of it.

    With each comes the power of those renditions, warped to its time: (n, n_frames, n_bands).
    """
    most = min(most or hearing.renditions_kept, hearing.renditions_kept)
    gain, background, floor, lift = levels_of(songs, ear, hearing)

    renditions: dict[str, list[np.ndarray]] = defaultdict(list)
    durations_s: dict[str, list[float]] = defaultdict(list)
    for song in songs:
        for index, syllable in enumerate(song.syllables):
            if len(renditions[syllable.label]) < most:
                power = gain * _syllable_power(song, index, background / gain, ear)
                renditions[syllable.label].append(power.astype(np.float32) + lift)
                durations_s[syllable.label].append(syllable.offset_s - syllable.onset_s)
    return {
        label: _template(renditions[label], np.array(durations_s[label]), floor, ear, hearing)
        for label in sorted(renditions)
    }


def _sung(song: Song, n_frames: int) -> np.ndarray:
    """Which frames overlap a syllable."""
    sung = np.zeros(n_frames, bool)
    for syllable in song.syllables:
        first, last = (round(t * FRAME_RATE_HZ) for t in (syllable.onset_s, syllable.offset_s))
        sung[max(first - 1, 0) : last + 2] = True
    return sung


def _syllable_power(song: Song, index: int, background: np.ndarray, ear: Ear) -> np.ndarray:
    """One syllable with its margins, in which a neighbour is replaced by the background."""
    syllable = song.syllables[index]
    if syllable.offset_s - syllable.onset_s > LONGEST_SYLLABLE_S:
        raise ValueError(
            f"{song.name}: a sound lasts {syllable.offset_s - syllable.onset_s:.0f} s with no gap, "
            f"and a syllable may last {LONGEST_SYLLABLE_S} s; cut it out, or annotate its parts."
        )
    n_frames = round((syllable.offset_s - syllable.onset_s) * FRAME_RATE_HZ) + 2 * MARGIN + 1
    lead = MARGIN + 2  # Two more frames fill the first and last windows.
    first = round(syllable.onset_s * RATE_HZ) - lead * HOP
    places = first + np.arange((n_frames + 4) * HOP)
    inside = (places >= 0) & (places < len(song.sound.samples))
    samples = song.sound.samples.take(places, mode="clip") * inside
    power = ear.spectra(samples[None])[0, 2:-2].copy()

    time_s = syllable.onset_s + (np.arange(n_frames) - MARGIN) / FRAME_RATE_HZ
    start_s = song.syllables[index - 1].offset_s if index else 0
    later = song.syllables[index + 1 : index + 2]
    stop_s = later[0].onset_s if later else song.sound.duration_s
    power[(time_s < start_s) | (time_s > stop_s)] = background
    return power


def _template(
    powers: list[np.ndarray], durations_s: np.ndarray, floor: np.ndarray, ear: Ear, hearing: Hearing
) -> tuple[Template, np.ndarray]:
    heard = [ear.perceive(power) for power in powers]
    even = np.array([r[np.linspace(0, len(r) - 1, 24).round().astype(int)].ravel() for r in heard])
    unlike = np.sqrt(squared_distances(even, even)).sum(axis=1)
    typical = np.argmin(unlike * (1 + np.abs(np.log(durations_s / np.median(durations_s)))))

    paths = [_warp(squared_distances(heard[typical], rendition)) for rendition in heard]
    percepts = np.array([r[path] for r, path in zip(heard, paths, strict=True)])
    power = np.array([r[path] for r, path in zip(powers, paths, strict=True)])
    distances = np.square(percepts - percepts[typical]).sum(axis=(1, 2))
    nearest = np.argsort(distances)[: min(hearing.renditions_averaged, -(-2 * len(heard) // 3))]
    mean = loudness(power[nearest]).mean(axis=0)

    spread = None
    if len(heard) >= _FEWEST_FOR_SPREAD:
        cents = cents_above(loudness(power), mean, ear.bands_hz, _PITCH_REACH_CENTS)
        levels = np.log(power.sum(axis=(1, 2))) / 2
        spread = Spread(_spread(cents * np.log(2) / 1200), _pace(durations_s), _spread(levels))
    template = Template(
        percepts[nearest].mean(axis=0), np.maximum(mean**8 - floor, 0), floor, spread
    )
    return template, np.maximum(power - floor, 0)


def _spread(values: np.ndarray) -> float:
    """A standard deviation that a few mistaken renditions do not inflate."""
    return max(float(1.4826 * np.median(np.abs(values - np.median(values)))), _FINEST_SPREAD)


def _pace(durations_s: np.ndarray) -> float:
    """The spread of a syllable's length, less the frame or so that comes from its soft edges.

    His own edges are as soft, and add that again. They never account for more than half.
    """
    heard, edges = _spread(np.log(durations_s)), 1 / (FRAME_RATE_HZ * np.median(durations_s))
    return float(np.sqrt(max(heard**2 - edges**2, heard**2 / 2)))


@numba.njit(cache=True, nogil=True)
def _warp(cost: np.ndarray) -> np.ndarray:
    """For each row a column, never going back, at the least cost. Slopes of 0 and 2 cost extra."""
    n_rows, n_columns = cost.shape
    bend = _BEND_COST * cost.mean()
    total = np.full((n_rows, n_columns), np.inf)
    steps = np.zeros((n_rows, n_columns), np.int64)
    for column in range(n_columns):
        total[0, column] = cost[0, column] + bend * column
    for row in range(1, n_rows):
        for column in range(n_columns):
            for step in range(min(column, 2) + 1):
                here = total[row - 1, column - step] + cost[row, column] + bend * abs(step - 1)
                if here < total[row, column]:
                    total[row, column], steps[row, column] = here, step
    column, least = 0, np.inf
    for end in range(n_columns):
        if total[-1, end] + bend * (n_columns - 1 - end) < least:
            column, least = end, total[-1, end] + bend * (n_columns - 1 - end)
    path = np.empty(n_rows, np.int64)
    for row in range(n_rows - 1, -1, -1):
        path[row] = column
        column -= steps[row, column]
    return path
