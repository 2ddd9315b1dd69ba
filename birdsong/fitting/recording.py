"""The gesture behind each rendition in a recording.

One side of the syrinx is fitted first, by the bird's ear, which finds the pitch. The second side's
labia then move in step with the first's, so the song keeps one pitch, and the gains and resonances
of both are fitted to the log spectrum, with the very noise that the finished song will have.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy import float32 as f32
from threadpoolctl import threadpool_limits

import synth
from birdsong.auditory.ear import SENSITIVITY, SpectralEar
from birdsong.auditory.memory import Memory, Remembered, Template
from birdsong.auditory.templates import levels_of, percepts_of
from birdsong.fitting.guesses import with_guesses
from birdsong.fitting.jobs import fit_each
from birdsong.fitting.pieces import Piece, rest_outside, spans_ms
from birdsong.fitting.search import Problem, refined, spliced
from birdsong.frames import HOP, MARGIN, stretched
from birdsong.motor.commands import Muscles
from birdsong.motor.syrinx import Syrinx
from birdsong.parameters import Hearing
from birdsong.song import Progress, Song, Syllable

_HEARING = Hearing(range_db=30, periodicity_weight=0.5, pitch_weight=1)
_EAR = SpectralEar(_HEARING)
_GRID_MS, _GRID_FRAMES = 10, 3  # Milliseconds, frames and samples all meet this often.
_LOG_WEIGHTS = f32(0.018) * SENSITIVITY**2  # gives errors of the same size as the bird's ear does
_FADE_MS = 8  # of a syllable's margins
_SECOND_SHARE = 0.3  # of the power, which the second side starts with
_RANGES = {  # beyond the bird's. The gating leaves 12 dB for a louder playback.
    "tension": (0.002, 7.5),
    "gating": (0.001, 25.0),
    "turbulence": (0.0005, 2.0),
    "throat_hz": (400.0, 12_000.0),
    "throat_q": (0.3, 20.0),
    "beak_hz": (400.0, 12_000.0),
    "beak_q": (0.3, 20.0),
    "gape": (0.003, 1.0),
}
_INSIDE = 1.00001  # A value that rounding takes past its limit sends `synth` on a slow check.
_ALL = np.ones(len(Syrinx.controls), bool)
# These leave the labia's phase alone, so their effect is smooth and stays where it is.
_TIMBRE = np.array([c.name not in ("pressure", "tension", "roughness") for c in Syrinx.controls])
# The probes of each stage. Twice as many gain little.
_EACH_GUESS, _FIRST_SIDE = np.geomspace(1, 0.5, 6), np.geomspace(0.5, 0.15, 14)
_BOTH_SIDES = np.geomspace(0.6, 0.07, 48)


class _Side(Syrinx):
    """One side of the syrinx, with its full ranges. It sounds only from `start` until `stop` ms."""

    controls = tuple(  # type: ignore[assignment]
        replace(c, low=_RANGES[c.name][0] * _INSIDE, high=_RANGES[c.name][1] / _INSIDE)
        if c.name in _RANGES
        else c
        for c in Syrinx.controls
    )

    def __init__(self, start: int, stop: int) -> None:
        super().__init__()
        self._span = start, stop

    def muscles(self, gestures: np.ndarray) -> np.ndarray:
        return rest_outside(super().muscles(gestures), *self._span)


@dataclass(frozen=True, eq=False)
class _Clip:
    """A syllable's samples from `start_ms` on, the `span` in which it may sound, and its noise."""

    syllable: Syllable
    start_ms: int
    span: range
    samples: np.ndarray
    noise: np.random.Generator


def fit_recording(song: Song, progress: Progress) -> list[Piece]:
    """A piece for each syllable of `song`, which is at 44.1 kHz. They suit the noise of seed 0."""
    gain, _, floor, lift = levels_of([song], _EAR, _HEARING)
    samples = song.sound.samples * f32(np.sqrt(gain))
    clips = _clips(samples, song.syllables, round(1000 * song.sound.duration_s))
    guess_rng, *rngs = np.random.default_rng(0).spawn(1 + len(clips))
    with threadpool_limits(1):  # Sums must not depend on how a BLAS library splits them.
        progress("Searching babble", 0, 1)
        heard = {}
        for n, clip in enumerate(clips):
            power = _EAR.spectra(clip.samples[None])[0] + lift
            template = Template(_EAR.perceive(power), np.maximum(power - floor, 0), floor)
            heard[str(n)] = Remembered(str(n), None, n, template, (0, len(power)), (0,), 0.0)
        guessed = with_guesses(Memory(None, None, heard, ()), guess_rng).syllables.values()
        progress("Searching babble", 1, 1)
        jobs = [partial(_fit, *each, lift) for each in zip(clips, guessed, rngs, strict=True)]
        return fit_each(jobs, [len(clip.span) for clip in clips], progress)


def _clips(samples: np.ndarray, syllables: Sequence[Syllable], length_ms: int) -> list[_Clip]:
    spans = spans_ms(syllables, length_ms)
    starts_ms = [span.start // _GRID_MS * _GRID_MS for span in spans]
    clips = []
    for syllable, start_ms, span, noise in zip(
        syllables, starts_ms, spans, synth.seeds_at(starts_ms), strict=True
    ):
        n_frames = max((span.stop - start_ms) // _GRID_MS + 1, MARGIN) * _GRID_FRAMES + 1
        own = samples[start_ms * synth.RATE_HZ // 1000 :][: n_frames * HOP]
        own = np.pad(own, (0, n_frames * HOP - len(own)))
        # An echo or hiss that ran on to the rest would be answered with a click.
        full_ms = max(span.start + 1, min(span.start + _FADE_MS, 1000 * syllable.onset_s))
        last_ms = min(span.stop - 1, max(span.stop - _FADE_MS, 1000 * syllable.offset_s))
        times_ms = start_ms + np.arange(len(own)) * 1000 / synth.RATE_HZ
        own *= np.interp(times_ms, [span.start, full_ms], [0, 1])
        own *= np.interp(times_ms, [last_ms, span.stop], [1, 0])
        clips.append(_Clip(syllable, start_ms, span, own, noise))
    return clips


def _fit(clip: _Clip, heard: Remembered, rng: np.random.Generator, lift: np.ndarray) -> Piece:
    assert heard.offers is not None
    side = _Side(clip.span.start - clip.start_ms, clip.span.stop - clip.start_ms)
    muscles, power = Muscles(side), heard.template.power.sum(axis=1)
    guesses, steps = _widened(heard.offers, muscles)

    def sing(commands: np.ndarray) -> np.ndarray:
        return muscles.sing(commands, deepcopy(clip.noise))

    def problem(ear: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Problem:
        perceive = partial(ear, floor=heard.template.floor)  # type: ignore[call-arg]
        return Problem(sing, perceive, ear(clip.samples[None], lift)[0], steps)

    coarse, fine = problem(_birds_percepts), problem(_log_spectra)
    tried = np.array([refined(coarse, g[:, None], _ALL[None], _EACH_GUESS, rng) for g in guesses])
    first = refined(coarse, spliced(coarse, tried), _ALL[None], _FIRST_SIDE, rng)

    second = np.where(_TIMBRE, tried[1], first)[:, 0]
    ratios = _SECOND_SHARE * (power + 1e-12) / (_EAR.spectra(sing(second[None]))[0].sum(1) + 1e-12)
    second = np.clip(second + np.log(ratios)[:, None] / 2 * muscles.per_amplitude, 0, 1, dtype=f32)
    both = np.concatenate([first, second[:, None]], axis=1)
    both = refined(fine, both, np.array([_TIMBRE, _TIMBRE]), _BOTH_SIDES, rng)

    values = stretched(muscles.values(both), len(both) // _GRID_FRAMES * _GRID_MS + 1)
    return Piece(clip.syllable, clip.start_ms, side.muscles(values.swapaxes(0, 1)).swapaxes(0, 1))


def _widened(commands: np.ndarray, wide: Muscles) -> tuple[np.ndarray, np.ndarray]:
    """The bird's `commands` and his steps, as shares of the `wide` ranges."""
    own, ends = Muscles(Syrinx()), np.outer([0, 1], _ALL)
    (low, high), (own_low, own_high) = (np.log(m.values(ends)) for m in (wide, own))
    commands = (np.log(own.values(commands)) - low) / (high - low)
    return commands.clip(0, 1), own.steps * (own_high - own_low) / (high - low)


def _birds_percepts(sounds: np.ndarray, floor: np.ndarray) -> np.ndarray:
    return percepts_of(_EAR.spectra(sounds), floor, _EAR)


def _log_spectra(sounds: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """Two spectra for each frame. With one, the fit would neglect the sound between frames."""
    early, late = np.pad(sounds, ((0, 0), (HOP // 4, 0))), sounds[:, HOP // 4 :]
    n_frames = -(-sounds.shape[1] // HOP)
    power = np.stack([_EAR.spectra(part)[:, :n_frames] for part in (early, late)], axis=2)
    power += floor
    np.log(power, out=power)
    power *= _LOG_WEIGHTS
    return power.reshape(len(sounds), n_frames, -1)
