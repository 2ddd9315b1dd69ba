"""Babble, let the motor map learn from it, and recall gestures for a remembered song."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from birdsong.auditory.memory import MapPicture, Memory, Remembered, Scatter
from birdsong.auditory.pitch import transposed
from birdsong.auditory.songemes import listening_slices, principal_axes
from birdsong.auditory.templates import LOUD
from birdsong.frames import FRAME_RATE_HZ, MARGIN
from birdsong.motor import subsong
from birdsong.motor.cross_modal import Map
from birdsong.parameters import Parameters
from birdsong.parts import Parts
from birdsong.protocols import Babble, Grounding, Songeme

_LANES, _LANE_FRAMES = 64, 150
BATCH_S = _LANES * _LANE_FRAMES / FRAME_RATE_HZ
"""Babble is made, heard and forgotten in batches of this length."""

_EDGE = 2  # frames at each end of a sound, in which the ear's window also holds its neighbour
_MOST_OFFERS = 64


@dataclass(frozen=True, eq=False)
class Session:
    """One batch of babble to be sung: its length, his conditions then, and its random stream."""

    duration_s: float
    exploration: float
    shift_cents: float
    rng: np.random.Generator


def ground(
    memory: Memory,
    sessions: Sequence[Session],
    parts: Parts,
    parameters: Parameters,
    rng: np.random.Generator,
) -> Memory:
    """`memory` with gestures on offer for each syllable. With no babble they are random."""
    syllables, ear = list(memory.syllables.values()), parts.ear
    if not sessions:
        guesses = {s.label: replace(s, offers=_guess(s, parts, parameters, rng)) for s in syllables}
        return replace(memory, syllables=guesses)

    songemes = [
        Songeme(s.label, place, kind, ear.views(s.template.power[span]))
        for s in syllables
        for place, (kind, span) in enumerate(zip(s.classes, s.spans, strict=True))
    ]
    sounding = slice(MARGIN - 1, 1 - MARGIN)
    power = np.concatenate([s.template.power[sounding] for s in syllables])
    classes = np.concatenate([np.repeat(s.classes, np.diff(s.cuts))[sounding] for s in syllables])
    slices = listening_slices(ear.views(power), classes, parameters.songemes, rng)
    task = Grounding(songemes, slices, parts.muscles)
    learned = parts.motor_map.learn(_babble(sessions, parts, parameters), task, rng)

    recalled = {}
    for syllable in syllables:
        own = [songeme for songeme in songemes if songeme.syllable == syllable.label]
        ways, latitudes = zip(*(parts.motor_map.offer(learned, s, rng) for s in own), strict=True)
        turns = np.arange(min(max(map(len, ways)), _MOST_OFFERS))
        offers = np.concatenate([some[turns % len(some)] for some in ways], axis=1)
        recalled[syllable.label] = replace(
            syllable,
            offers=_as_loud(_clean(offers, parts), syllable, parts, rng),
            latitude=np.repeat(
                np.array(latitudes) / parts.muscles.steps, np.diff(syllable.cuts), axis=0
            ),
        )
    picture = _picture(learned) if isinstance(learned, Map) else None
    return replace(memory, syllables=recalled, picture=picture)


def _babble(sessions: Sequence[Session], parts: Parts, parameters: Parameters) -> Iterator[Babble]:
    """What he did and heard. The sounds of subsong are sung end to end, without their silences."""
    muscles, ear = parts.muscles, parts.ear
    for session in sessions:
        lanes = int(np.ceil(session.duration_s / BATCH_S * _LANES))
        lengths = [subsong.breath_frames(parameters.subsong, session.rng)]
        while sum(lengths) < lanes * _LANE_FRAMES:
            lengths.append(subsong.breath_frames(parameters.subsong, session.rng))
        sounds = subsong.gestures(
            np.array(lengths), muscles, parameters.subsong, session.exploration, session.rng
        )
        commands = np.concatenate(sounds)[: lanes * _LANE_FRAMES]
        sung = muscles.sing(commands.reshape(lanes, _LANE_FRAMES, -1), session.rng)
        power = transposed(ear.spectra(sung), ear.bands_hz, session.shift_cents)
        starts = np.r_[np.cumsum(lengths), np.arange(lanes + 1) * _LANE_FRAMES]
        inside = ~np.isin(np.arange(len(commands)), np.add.outer(starts, np.arange(-_EDGE, _EDGE)))
        inside |= not inside.any()  # Sounds that are all shorter than that are heard blurred.
        yield Babble(commands[inside], ear.views(power.reshape(len(commands), -1)[inside]))


def _clean(offers: np.ndarray, parts: Parts) -> np.ndarray:
    """Noise is a fair guess at any sound. Practice can add it, but finds no harmonics under it."""
    most = [c.usual if c.moves == "noise" else 1 for c in parts.muscles.controls]
    return np.minimum(offers, np.array(most, np.float32))


def _as_loud(
    offers: np.ndarray, syllable: Remembered, parts: Parts, rng: np.random.Generator
) -> np.ndarray:
    """He sings each offer once, and then each moment as much louder or softer as it should be."""
    levels = parts.ear.spectra(parts.muscles.sing(offers, rng)).sum(axis=-1)
    louder = np.log((syllable.template.power.sum(axis=-1) + 1e-12) / (levels + 1e-12)) / 2
    return np.clip(offers + louder[..., None] * parts.muscles.per_amplitude, 0, 1, dtype=np.float32)


def _guess(
    syllable: Remembered, parts: Parts, parameters: Parameters, rng: np.random.Generator
) -> np.ndarray:
    lengths = np.array([syllable.cuts[-1] - 2 * MARGIN])
    sounds = subsong.gestures(lengths, parts.muscles, parameters.subsong, 1.0, rng)
    return np.array(subsong.voiced(sounds, np.array([LOUD**0.5 / 2]), parts.muscles, rng)).clip(
        0, 1
    )


def _picture(learned: Map) -> MapPicture:
    axes = "First principal component", "Second"
    listening = tuple(
        Scatter(name, axes, _flat(cells.centres), cells.classes)
        for name, cells in learned.task.slices.items()
    )
    (group, motor), muscles = next(iter(learned.slices.items())), learned.task.muscles
    steps = motor.commands / muscles.steps[muscles.groups[group]]
    links = next(iter(motor.projections.values())).argmax(axis=1)
    return MapPicture(listening, Scatter(group, axes, _flat(steps), motor.regions), links)


def _flat(points: np.ndarray) -> np.ndarray:
    return principal_axes(np.pad(points, ((0, 0), (0, 1))), 2).astype(np.float32)
