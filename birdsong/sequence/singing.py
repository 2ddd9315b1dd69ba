"""Singing: string sounds into one continuous gesture, and give it to the voice."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

import synth
from birdsong.motor.commands import Muscles
from birdsong.motor.syrinx import Syrinx
from birdsong.song import Song, Syllable

LEAD_S = 0.05
"""The silence at each end of a bout."""

_BETWEEN_BOUTS_S = 0.6  # a little more than ends a bout
_BREATH_S = 0.007  # for the pressure to rise or fall, and again for the labia to settle
_WHOLE_MS = 10  # the shortest time that is a whole number of samples
_STAGGER = 16  # such times, which fit well inside a pause
_NAME = "Simulated pupil"


@dataclass(frozen=True, eq=False)
class Rendition:
    """One syllable as he is about to sing it.

    `times_s` has the time of each row of `commands`, counted from its onset. It lasts
    `duration_s`, and follows a silence of `gap_s`.
    """

    label: str
    commands: np.ndarray
    times_s: np.ndarray
    duration_s: float
    gap_s: float


@dataclass(frozen=True, eq=False)
class Composed:
    """Each control's value at each millisecond, where the syllables fall, and where he rests."""

    values: np.ndarray
    syllables: tuple[Syllable, ...]
    rests_ms: tuple[int, ...] = ()

    @property
    def duration_s(self) -> float:
        return len(self.values) / synth.GESTURE_RATE_HZ


def compose(renditions: Sequence[Rendition], muscles: Muscles) -> Composed:
    """The gesture for one bout."""
    syllables: list[Syllable] = []
    for one in renditions:
        onset_s = syllables[-1].offset_s + one.gap_s if syllables else LEAD_S
        syllables.append(Syllable(onset_s, onset_s + one.duration_s, one.label))
    end_s = syllables[-1].offset_s + LEAD_S
    borders_s = [0.0, *((a.offset_s + b.onset_s) / 2 for a, b in pairwise(syllables)), end_s]
    knots = [
        _breathed(s.onset_s + one.times_s, muscles.values(one.commands), room_s, muscles)
        for s, one, room_s in zip(syllables, renditions, pairwise(borders_s), strict=True)
    ]
    times_s, values = (np.concatenate(parts) for parts in zip(*knots, strict=True))
    grid_s = np.arange(0, end_s, 1 / synth.GESTURE_RATE_HZ)
    columns = [np.interp(grid_s, times_s, column) for column in values.T]
    return Composed(np.column_stack(columns).astype(np.float32), tuple(syllables))


def _breathed(
    times_s: np.ndarray, values: np.ndarray, room_s: tuple[float, float], muscles: Muscles
) -> tuple[np.ndarray, np.ndarray]:
    """Add silence and then a breath at each end, as far as the neighbours leave room."""
    steps_s = _BREATH_S * np.array([1, 2])
    times_s = np.concatenate([times_s[0] - steps_s[::-1], times_s, times_s[-1] + steps_s])
    values = values[np.r_[0, 0, : len(values), -1, -1]]
    room = (times_s >= room_s[0]) & (times_s < room_s[1])
    ends = np.flatnonzero(room)[[0, -1]]  # A close neighbour may cut the margin short.
    for column, control in enumerate(muscles.controls):
        if control.moves == "loudness":
            values[[1, -2, *ends], column] = control.low if control.rest is None else control.rest
        elif control.rest is not None:
            values[[0, -1], column] = control.rest
    return times_s[room], values[room]


def lasting(bouts: Iterator[Composed], duration_s: float) -> Composed:
    """Whole bouts, with pauses between them, for about `duration_s`."""
    rows: list[np.ndarray] = []
    syllables, start_s = [], 0.0
    pause_ms = round(_BETWEEN_BOUTS_S * synth.GESTURE_RATE_HZ)
    while start_s < duration_s:
        bout = next(bouts)
        if rows and start_s + bout.duration_s / 2 > duration_s:
            break
        rows.append(np.pad(bout.values, ((0, pause_ms), (0, 0)), mode="edge"))
        syllables += [
            Syllable(s.onset_s + start_s, s.offset_s + start_s, s.label) for s in bout.syllables
        ]
        start_s += bout.duration_s + _BETWEEN_BOUTS_S
    # All lanes of the syrinx get one noise, so each bout starts at another time after its rest.
    starts_ms = np.cumsum([len(bout) for bout in rows[:-1]], dtype=int)
    rests_ms = _WHOLE_MS * (starts_ms // _WHOLE_MS - np.arange(len(starts_ms)) % _STAGGER)
    return Composed(np.concatenate(rows)[:-pause_ms], tuple(syllables), tuple(rests_ms.tolist()))


def perform(
    bouts: Sequence[Composed], muscles: Muscles, seed: int | np.random.Generator
) -> list[Song]:
    """The sound of each composed bout. Only the syrinx gives a `Song` its gesture."""
    voice = muscles.voice
    if not isinstance(voice, Syrinx):
        rng = np.random.default_rng(seed)
        sounds = [synth.Sound(voice.sing(bout.values[None], rng)[0]) for bout in bouts]
        return [
            Song(sound, bout.syllables, _NAME) for sound, bout in zip(sounds, bouts, strict=True)
        ]
    # The syrinx is many times faster on pieces side by side, and a rest leaves it no memory.
    gestures = [synth.Gesture(voice.muscles(bout.values)) for bout in bouts]
    pieces = [np.split(g.values, bout.rests_ms) for g, bout in zip(gestures, bouts, strict=True)]
    heard = iter(synth.render(map(synth.Gesture, chain(*pieces)), voice.body, seed))
    sounds = [synth.Sound(np.concatenate([next(heard).samples for _ in own])) for own in pieces]
    sung = zip(sounds, bouts, gestures, strict=True)
    return [Song(sound, bout.syllables, _NAME, gesture) for sound, bout, gesture in sung]
