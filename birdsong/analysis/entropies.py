"""How predictable a bird's timing and syntax are, as Koch, Marks and Roberts measure it.

The definitions are those of their Avian Vocalization Network (eLife 101111).
"""

from __future__ import annotations

from collections import Counter
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from scipy import fft
from scipy.special import entr

from birdsong.analysis import acoustics
from birdsong.analysis.phrases import Labelled, Phrase, phrases
from birdsong.analysis.syllables import syllable_table, type_table
from birdsong.song import Tutor

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

LONGEST_GAP_S = 0.2
"""A longer silence is a pause, and not a gap within a motif."""

_EDGES = np.linspace(-2.5, 0, 50)  # log10 seconds
_RAREST_TYPE = 0.01  # A rarer type is more often a stray noise or a wrong cut than a syllable.
_RHYTHM_WINDOW_S, _RHYTHM_HIGH_HZ = 3.0, 30.0
_RHYTHM_HOP_SAMPLES = 100
_RHYTHM_DEPTH_DB = 40.0  # Digital silence then counts as a quiet room does.
_SHORTEST_RHYTHM_S = 1.0  # A shorter bout holds no motif twice.


def bird_measures(bird: Labelled, syllables: pd.DataFrame | None = None) -> dict[str, float]:
    """Sum up one bird's song. A measure that his song leaves undefined is NaN.

    Parameters
    ----------
    bird
        As for `syllable_table`.
    syllables
        His `syllable_table`, if it has been made already.

    Returns
    -------
    dict
        `renditions`; `repertoire_size`, the types with 1% of the renditions in song or more;
        `duration_entropy`, `gap_entropy`, `rhythm_entropy` and `syntax_entropy`, as the functions
        of those names give them; and `duration_cv` and `pitch_cv`, each the median over those types
        of what `type_table` gives.
    """
    table = syllable_table(bird) if syllables is None else syllables
    types = type_table(table)
    types = types[~types["type"].isin(bird.calls if isinstance(bird, Tutor) else ())]
    common = types[types.renditions >= _RAREST_TYPE * types.renditions.sum()]
    return {
        "renditions": len(table),
        "repertoire_size": len(common),
        "duration_entropy": duration_entropy(table.duration_s),
        "gap_entropy": gap_entropy(table.gap_s),
        "rhythm_entropy": rhythm_entropy(bird),
        "syntax_entropy": syntax_entropy(table),
        **{name: float(common[name].dropna().median()) for name in ("duration_cv", "pitch_cv")},
    }


def duration_entropy(durations_s: ArrayLike) -> float:
    """The Shannon entropy of log `durations_s` in 49 bins from 3 ms to 1 s, over ln 50: 0 to 1.

    It grows with the sample, so give some hundreds of syllables.
    """
    durations_s = np.asarray(durations_s, float)
    counts = np.histogram(np.log10(durations_s[durations_s > 0]), _EDGES)[0]
    return float(entr(counts / counts.sum()).sum() / np.log(50)) if counts.any() else np.nan


def gap_entropy(gaps_s: ArrayLike) -> float:
    """`duration_entropy` for those of `gaps_s`, in seconds, that are under 200 ms."""
    gaps_s = np.asarray(gaps_s, float)
    return duration_entropy(gaps_s[gaps_s < LONGEST_GAP_S])


def syntax_entropy(syllables: pd.DataFrame) -> float:
    """The entropy rate of transitions in `syllables`, a `syllable_table`: 0 (fixed order) to 1.

    A silence over 200 ms is a state of its own, and a syllable between two of them is a call and
    is left out. The rate is divided by the logarithm of the number of states.
    """
    states: list[str | None] = [None]
    for label, joined in zip(syllables["type"], syllables.gap_s <= LONGEST_GAP_S, strict=True):
        if joined or states[-1] is not None:
            states += [label] if joined else [label, None]
    if len(states) == 1:
        return np.nan
    steps, leaving = Counter(pairwise(states)), Counter(states[:-1])
    surprise = sum(n * np.log(leaving[source] / n) for (source, _), n in steps.items())
    return float(surprise / steps.total() / np.log(len(leaving)))


def rhythm_entropy(bird: Labelled) -> float:
    """The Wiener entropy of a `bird`'s mean rhythm spectrum: near 0 with no beat, lower with one.

    A rhythm spectrum is that of the change in amplitude over 3 s of a bout, up to 30 Hz. The mean
    of a few is rough, and so scores too low: give ten bouts or more.
    """
    spectra = [spectrum for phrase in phrases(bird) for spectrum in _rhythms(phrase)]
    if not spectra:
        return np.nan
    power = np.mean(spectra, axis=0)
    return float(np.log(power / power.mean()).mean())


def _rhythms(phrase: Phrase) -> list[np.ndarray]:
    """The power spectra of windows that cover a bout, each scaled to a sum of magnitudes of 1."""
    start_s, stop_s = phrase.syllables[0].onset_s, phrase.syllables[-1].offset_s
    if stop_s - start_s < _SHORTEST_RHYTHM_S:
        return []
    rate_hz = acoustics.RATE_HZ / _RHYTHM_HOP_SAMPLES
    width = round(_RHYTHM_WINDOW_S * rate_hz)
    sound = phrase.audio.clip(start_s, stop_s)
    level_db = acoustics.frame_features(sound, _RHYTHM_HOP_SAMPLES, acoustics.HIGH_HZ)[-1]
    change = np.diff(np.maximum(level_db, level_db.max() - _RHYTHM_DEPTH_DB))
    if not change.any():
        return []
    change = np.pad(change, max(width - len(change) + 1, 0) // 2)
    firsts = np.linspace(0, len(change) - width, 1 + 2 * (len(change) - width) // width, dtype=int)
    windows = change[firsts[:, None] + np.arange(width)]
    windows = (windows - windows.mean(axis=1, keepdims=True)) * np.hanning(width)
    hertz = fft.rfftfreq(4 * width, 1 / rate_hz)
    spectra = np.abs(fft.rfft(windows, 4 * width))[:, (hertz > 0) & (hertz < _RHYTHM_HIGH_HZ)]
    return [(spectrum / spectrum.sum()) ** 2 for spectrum in spectra if spectrum.any()]
