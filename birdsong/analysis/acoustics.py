"""The acoustic features of Sound Analysis Pro, from two Slepian tapers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from os import PathLike
from typing import TYPE_CHECKING

import numba
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from birdsong.files import find_path
from birdsong.files.audio import Track, open_track
from birdsong.segmentation.sources import Source, as_sound
from synth import Sound

if TYPE_CHECKING:
    import pandas as pd

RATE_HZ = 22_050
WINDOW_SAMPLES, HOP_SAMPLES = 200, 20  # 9.07 ms and 0.91 ms
LOW_HZ, HIGH_HZ = 388.0, 10_000.0
NAMES = ("pitch_hz", "goodness", "fm", "am", "entropy", "mean_frequency_hz", "amplitude_db")

_HALF = WINDOW_SAMPLES // 2
_N_FFT = 256
_BIN_HZ = np.fft.rfftfreq(_N_FFT, 1 / RATE_HZ).astype(np.float32)
_FLOOR = 1e-5  # of a frame's mean power, so that an empty band cannot rule a mean of logarithms
_SILENT = 1e-24
_QUEFRENCIES = slice(12, 100)  # fundamentals from 1,840 Hz down to 220 Hz
_LAG_STEPS = 4  # Lags are this much finer than samples, since a period may be 3 samples long.
_LAGS = np.arange(2 * _LAG_STEPS, RATE_HZ / LOW_HZ * _LAG_STEPS + 2) / _LAG_STEPS
_LAG_COSTS = 0.03 * np.log2(_LAGS, dtype=np.float32)  # Multiples of a period fit as well as it.
_BLOCK_FRAMES = 256  # A block's spectra stay in the processor's cache.
_READ_S = 10


def features(source: Source, channel: int | None = None) -> pd.DataFrame:
    """The features of a recording, whatever its rate and level: a row every 0.91 ms.

    `source` is a file, or a sound in any form that `hear` takes.
    `channel` is counted from 0, and is chosen as in `hear` if left out.

    Returns
    -------
    DataFrame
        `time_s`, the middle of a 9.07 ms frame; `pitch_hz`, NaN in digital silence; `goodness`
        of pitch; `fm`, in radians from 0 (flat) to π/2; `am`, positive at onsets; Wiener
        `entropy`, near 0 for white noise and far below for a tone; `mean_frequency_hz`; and
        `amplitude_db`, from 0 at the loudest frame down to -120.
    """
    import pandas as pd

    with (
        open_track(find_path(source), channel)
        if isinstance(source, str | PathLike)
        else nullcontext(as_sound(source, channel)) as audio
    ):
        values = frame_features(audio, HOP_SAMPLES, HIGH_HZ)
    columns = dict(zip(NAMES, values, strict=True))
    level_db = columns["amplitude_db"]
    level_db -= max(level_db.max(), 10 * np.log10(_SILENT * _N_FFT) + 120)
    np.maximum(level_db, -120, out=level_db)
    time_s = np.arange(values.shape[1]) * (HOP_SAMPLES / RATE_HZ)
    return pd.DataFrame({"time_s": time_s, **columns}, copy=False)


def frame_features(audio: Sound | Track, hop_samples: int, high_hz: float) -> np.ndarray:
    """A row for each of `NAMES` and a column for each frame."""
    band = _band(high_hz)
    values = np.empty((len(NAMES), _n_frames(audio, hop_samples)), np.float32)
    done = 0
    for block in frames(audio, hop_samples):
        values[:, done : done + len(block)] = _describe(block, band)
        done += len(block)
    return values


def _n_frames(audio: Sound | Track, hop_samples: int) -> int:
    return round(audio.duration_s * RATE_HZ) // hop_samples + 1


def frames(audio: Sound | Track, hop_samples: int) -> Iterator[np.ndarray]:
    """Blocks of centred frames, with zeros beyond both ends of the sound."""
    import soxr

    resampler = soxr.ResampleStream(audio.rate_hz, RATE_HZ, 1)
    pending = np.zeros(WINDOW_SAMPLES // 2, np.float32)
    left = _n_frames(audio, hop_samples)
    starts_s = range(0, int(audio.duration_s) + 1, _READ_S)
    for start_s in starts_s:
        last = start_s == starts_s[-1]
        samples = resampler.resample_chunk(audio.clip(start_s, start_s + _READ_S).samples, last)
        pending = np.concatenate([pending, samples, np.zeros(WINDOW_SAMPLES * last, np.float32)])
        ready = sliding_window_view(pending, WINDOW_SAMPLES)[::hop_samples][:left]
        for first in range(0, len(ready), _BLOCK_FRAMES):
            yield ready[first : first + _BLOCK_FRAMES]
        pending, left = pending[len(ready) * hop_samples :], left - len(ready)


@dataclass(frozen=True)
class _Band:
    """The linear steps from a frame to its features, as matrices for the bins at `hertz`.

    One taper is even and the other odd, so a frame is folded about its middle, which halves the
    work: `even` and `odd` each give a real and an imaginary part of the two spectra.
    """

    hertz: np.ndarray
    even: np.ndarray
    odd: np.ndarray
    cepstrum: np.ndarray
    correlator: np.ndarray


@cache
def _band(high_hz: float) -> _Band:
    from scipy.signal.windows import dpss  # slow to import

    hertz = _BIN_HZ[slice(*np.searchsorted(_BIN_HZ, [LOW_HZ, high_hz]))]
    first, second = dpss(WINDOW_SAMPLES, 1.5, 2)
    turns = 2 * np.pi * hertz[:, None] / RATE_HZ
    phase = turns * (np.arange(_HALF) - (WINDOW_SAMPLES - 1) / 2)
    even = np.vstack([first[:_HALF] * np.cos(phase), -second[:_HALF] * np.sin(phase)])
    odd = np.vstack([-first[:_HALF] * np.sin(phase), second[:_HALF] * np.cos(phase)])
    ripples = np.cos(turns * np.r_[_QUEFRENCIES]).T / (2 * len(hertz))
    # The taper's own autocorrelation is divided out of the frame's.
    own = np.correlate(first, first, "full")[WINDOW_SAMPLES - 1 :]
    correlator = (np.cos(turns * _LAGS) / np.interp(_LAGS, np.arange(WINDOW_SAMPLES), own)).T
    # A row that sums to 0 is blind to the mean of the frame, or of the log spectrum.
    even, ripples = (rows - rows.mean(axis=1, keepdims=True) for rows in (even, ripples))
    return _Band(
        hertz, *(np.ascontiguousarray(m, np.float32) for m in (even, odd, ripples, correlator))
    )


def _describe(frames: np.ndarray, band: _Band) -> list[np.ndarray]:
    """Arrays here have a column for each frame, so that sums over frequency run along rows."""
    early, late = frames[:, :_HALF], frames[:, : _HALF - 1 : -1]
    folded = early + late
    folded -= folded[:, :1].copy()  # A steady offset then leaves no rounding error behind.
    first, power, total, am, steepest = _powers(band.even @ folded.T, band.odd @ (early - late).T)
    lag = _best_lags(band.correlator @ first, first.sum(axis=0), _LAG_COSTS)
    pitch_hz = RATE_HZ / (_LAGS[0] + lag / _LAG_STEPS)
    return [
        np.where(total > 2 * len(power) * _SILENT, pitch_hz, np.nan),
        (band.cepstrum @ np.log(first + _FLOOR)).max(axis=0),
        np.arctan2(*steepest),
        am / total,
        np.log(power + _FLOOR).mean(axis=0),
        band.hertz @ power / len(power),
        10 * np.log10(total),
    ]


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _powers(even: np.ndarray, odd: np.ndarray) -> tuple[np.ndarray, ...]:
    """|A|² and (|A| + |B|)², over the latter's mean, for the two tapers' spectra A and B.

    Then, for each frame: the sum of (|A| + |B|)², the summed time derivative -Re(A B*), and the
    largest sizes of that and of the frequency derivative Im(A B*).
    """
    n, m = len(even) // 2, even.shape[1]
    first, power = np.empty((n, m), np.float32), np.empty((n, m), np.float32)
    total, am = np.zeros(m, np.float32), np.zeros(m, np.float32)
    steepest = np.zeros((2, m), np.float32)
    for k in range(n):
        for j in range(m):
            first[k, j] = even[k, j] ** 2 + odd[k, j] ** 2
            both = np.sqrt(first[k, j]) + np.sqrt(odd[n + k, j] ** 2 + even[n + k, j] ** 2)
            power[k, j] = both**2 + np.float32(_SILENT)
            total[j] += power[k, j]
        for j in range(m):
            along_time = -even[k, j] * odd[n + k, j] - odd[k, j] * even[n + k, j]
            along_frequency = odd[k, j] * odd[n + k, j] - even[k, j] * even[n + k, j]
            am[j] += along_time
            steepest[0, j] = max(steepest[0, j], abs(along_time))
            steepest[1, j] = max(steepest[1, j], abs(along_frequency))
    for k in range(n):
        for j in range(m):
            per_mean = np.float32(n) / total[j]
            first[k, j] *= per_mean
            power[k, j] *= per_mean
    return first, power, total, am, steepest


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _best_lags(correlation: np.ndarray, whole: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The fractional row of each column's highest peak, less `costs` as shares of its `whole`."""
    m = correlation.shape[1]
    highest, best = np.empty(m, np.float32), np.empty(m, np.float32)
    for j in range(m):
        highest[j], best[j] = -9 * whole[j], 1
    for k in range(1, len(correlation) - 1):
        cost, row = costs[k], np.float32(k)
        for j in range(m):
            before, at, after = correlation[k - 1, j], correlation[k, j], correlation[k + 1, j]
            slope = (after - before) * np.float32(0.5)
            shift = slope / max(at + at - before - after, np.float32(1e-9))
            height = at + slope * shift * np.float32(0.5) - cost * whole[j]
            wins = (at >= before) & (at >= after) & (height > highest[j])
            best[j] = row + shift if wins else best[j]
            highest[j] = height if wins else highest[j]
    return best
