"""How song is pictured, in players and figures alike."""

from __future__ import annotations

import zlib

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from birdsong.song import Song
from synth import Sound

TOP_HZ = 10_000
RANGE_DB = 60
COLOUR_MAP = "magma"

_WINDOW_S = 0.008
_MOST_FRAMES = 8_000
_COLOURS = (
    *("#1f6fb2", "#c8551b", "#23855a", "#b03a74", "#6d55b5", "#94700a", "#0f8291"),
    *("#bf3535", "#5d7d1c", "#7d5540", "#46599c", "#9a45a8", "#566573"),
)


def as_song(source: Sound | Song) -> Song:
    return source if isinstance(source, Song) else Song(source)


def label_colour(label: str) -> str:
    """The colour of the syllable type `label`, the same wherever it is shown."""
    if label in ("?", "subsong"):  # Neither is a type.
        return _COLOURS[-1]
    rank = ord(label) - ord("a") if len(label) == 1 else zlib.crc32(label.encode())
    return _COLOURS[rank % len(_COLOURS)]


def spectrogram_db(sound: Sound, hop_s: float = 0.001) -> np.ndarray:
    """Levels from -`RANGE_DB` to 0, shape (n_bins, n_frames), over 0 to `TOP_HZ` and the sound.

    A long sound gets a longer hop.
    """
    from scipy.fft import rfft

    rate_hz = 2 * TOP_HZ * 6 // 5  # The resampler's roll-off stays above the picture.
    samples = sound.resampled(rate_hz).samples
    n_window, n_fft = round(_WINDOW_S * rate_hz), 384
    n_frames = int(np.clip(sound.duration_s / hop_s, 1, _MOST_FRAMES))
    centres = ((np.arange(n_frames) + 0.5) * len(samples) / n_frames).astype(int)
    frames = sliding_window_view(np.pad(samples, n_window // 2), n_window)[centres]
    frames = (frames - frames.mean(axis=1, keepdims=True)) * np.hanning(n_window).astype("f4")
    magnitude = np.abs(rfft(frames, n_fft)[:, : n_fft * TOP_HZ // rate_hz + 1]).T
    loudest = max(float(np.quantile(magnitude[6:].max(axis=0), 0.99)), 1e-9)
    return 20 * np.log10(np.clip(magnitude / loudest, 10 ** (-RANGE_DB / 20), 1))
