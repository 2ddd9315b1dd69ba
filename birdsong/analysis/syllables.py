"""Tables of syllables: a row for each rendition, and a row for each type."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from scipy import fft

from birdsong.analysis import acoustics
from birdsong.analysis.phrases import Labelled, Phrase, phrases
from birdsong.analysis.pitch import syllable_pitch
from synth import Sound

if TYPE_CHECKING:
    import pandas as pd

TIMING = ("file", "bout", "onset_s", "offset_s", "type", "duration_s", "gap_s")
_AVERAGED = ("entropy", "mean_frequency_hz", "goodness", "fm")
SOUND = ("pitch_hz", "pitch_range_cents", "amplitude_db", *_AVERAGED, "am", "entropy_variance")

_HOP_SAMPLES = 2 * acoustics.HOP_SAMPLES
_FEWEST_RENDITIONS = 3
_OUTLIER_SD = 4.0  # A normal variable is this far out once in 16,000; a wrong cut often is.
_SD_PER_MAD = 1.4826


def syllable_table(bird: Labelled, sound: bool = True) -> pd.DataFrame:
    """Measure every rendition of every syllable.

    Parameters
    ----------
    bird
        A `Song` with its syllables, a list of them such as `Bird.bouts` gives, or a `Tutor`.
        A tutor is read from his files, or from his excerpts if he has no files.
    sound
        False gives the first seven columns alone, far sooner.

    Returns
    -------
    DataFrame
        `file`; `bout`, counted from 0 through all files; `onset_s` and `offset_s` in the file;
        `type`; `duration_s`; `gap_s` to the next onset, NaN at a bout's end; `pitch_hz` and
        `pitch_range_cents`, as `syllable_pitch` gives them; `amplitude_db`, the RMS from 0.4 to
        10 kHz under full scale; the means of `entropy`, `mean_frequency_hz`, `goodness`, `fm` and
        of the size of `am`, as in `features`; and `entropy_variance`.
    """
    import pandas as pd

    rows = [row for bout, phrase in enumerate(phrases(bird)) for row in _rows(phrase, bout, sound)]
    return pd.DataFrame(rows, columns=[*TIMING, *SOUND * sound])


def type_table(syllables: pd.DataFrame) -> pd.DataFrame:
    """Sum up each type in `syllables`, which is one bird's `syllable_table`.

    Returns
    -------
    DataFrame
        `type`; `renditions`; the medians `duration_s`, `pitch_hz` and `pitch_range_cents`; and the
        coefficients of variation `duration_cv` and `pitch_cv`, as fractions. These leave out
        renditions over four robust standard deviations from the median, and need three renditions.
        A type has a pitch if half of its renditions do, and these are first moved into one octave.
    """
    import pandas as pd

    rows = []
    for label, kind in syllables.groupby("type"):
        pitched = kind.reindex(columns=["pitch_hz", "pitch_range_cents"]).dropna()
        pitched = pitched if 2 * len(pitched) >= len(kind) else pitched[:0]
        lengths = kind.duration_s.median(), variation(kind.duration_s.to_numpy())
        pitch_hz = _in_one_octave(pitched.pitch_hz)
        pitches = pitch_hz.median(), pitched.pitch_range_cents.median(), variation(pitch_hz.values)
        rows.append((label, len(kind), *lengths, *pitches))
    columns = "type renditions duration_s duration_cv pitch_hz pitch_range_cents pitch_cv"
    return pd.DataFrame(sorted(rows, key=lambda r: (len(r[0]), r[0])), columns=columns.split())


def variation(values: np.ndarray) -> float:
    """The coefficient of variation, without the outliers that a wrong cut or label makes."""
    if len(values) < _FEWEST_RENDITIONS:
        return np.nan
    median = np.median(values)
    off = np.abs(values - median)
    # The median deviation of a few or coarsely timed values can be near 0 by chance.
    kept = values[off <= max(_OUTLIER_SD * _SD_PER_MAD * np.median(off), 0.1 * median)]
    return float(kept.std(ddof=1) / kept.mean()) if median > 0 else np.nan


def _in_one_octave(pitch_hz: pd.Series) -> pd.Series:
    """Some renditions of a stack have subharmonics, which halve its pitch but not its tuning."""
    middle_hz = pitch_hz.quantile(interpolation="nearest")
    return pitch_hz / 2 ** np.round(np.log2(pitch_hz / middle_hz))


def _rows(phrase: Phrase, bout: int, sound: bool) -> list[tuple]:
    next_s = [*(s.onset_s for s in phrase.syllables[1:]), np.nan]
    return [
        (
            *(phrase.file, bout, s.onset_s, s.offset_s, s.label),
            *(s.offset_s - s.onset_s, following_s - s.offset_s),
            *(_describe(phrase.audio.clip(s.onset_s, s.offset_s)) if sound else ()),
        )
        for s, following_s in zip(phrase.syllables, next_s, strict=True)
    ]


def _describe(syllable: Sound) -> list[float]:
    """The columns of `SOUND`, which silence leaves undefined."""
    syllable = syllable.resampled(acoustics.RATE_HZ)
    if not syllable.samples.any():
        return [np.nan] * len(SOUND)
    values = acoustics.frame_features(syllable, _HOP_SAMPLES, acoustics.HIGH_HZ)
    edge = -(-acoustics.WINDOW_SAMPLES // 2 // _HOP_SAMPLES)  # These frames reach past the cut.
    inner = values[:, edge:-edge] if values.shape[1] > 2 * edge else values
    frames = dict(zip(acoustics.NAMES, inner.astype(float), strict=True))
    return [
        *syllable_pitch(syllable),
        _level_db(syllable.samples),
        *(frames[name].mean() for name in _AVERAGED),
        np.abs(frames["am"]).mean(),
        frames["entropy"].var(),
    ]


def _level_db(samples: np.ndarray) -> float:
    n = fft.next_fast_len(len(samples), real=True)
    hertz = fft.rfftfreq(n, 1 / acoustics.RATE_HZ)
    spectrum = fft.rfft(samples - samples.mean(dtype=float), n)
    band = spectrum[(hertz >= acoustics.LOW_HZ) & (hertz < acoustics.HIGH_HZ)]
    power = 2 * np.vdot(band, band).real / (n * len(samples))
    return float(10 * np.log10(power)) if power else np.nan
