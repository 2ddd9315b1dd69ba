"""Score resynthesis and twins by the match of `match.py`, and check pitch shifts.

    python benchmarks/fitting.py resynthesis [RECORDING...]
    python benchmarks/fitting.py twins BIRD...

`resynthesis` also covers the four example songs. Each BIRD is a folder of recordings.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from match import match
from scipy import signal
from song import table, trigrams

import birdsong
import synth
from birdsong.analysis import syllable_pitch
from birdsong.files.audio import find_audio, read_sound
from birdsong.files.paths import EXAMPLES
from birdsong.fitting.pieces import Piece
from birdsong.fitting.stimulus import Stimulus, playback

FLAT_CENTS = 30  # A syllable whose pitch ranges less than this has one pitch to measure.


def timed(work, *arguments):
    start_s = time.process_time()
    return work(*arguments), round(time.process_time() - start_s)


def pitches(song):
    return np.array(
        [syllable_pitch(song.sound.clip(s.onset_s, s.offset_s)) for s in song.syllables]
    )


def shift_errors(song):
    """By how many cents shifts of ±200 miss, on each flat syllable."""
    values = song.gesture.values.reshape(-1, 2, len(synth.CONTROLS))
    pieces = []
    for s in song.syllables:
        start_ms = max(round(1000 * s.onset_s) - 20, 0)
        pieces.append(Piece(s, start_ms, values[start_ms : round(1000 * s.offset_s) + 20]))
    plain_hz, ranges = pitches(song).T
    for cents in (-200, 200):
        stimulus = Stimulus(shift={s.label: cents for s in song.syllables})
        moved_hz = pitches(playback(pieces, len(values), stimulus, ""))[:, 0]
        yield from abs(1200 * np.log2(moved_hz / plain_hz) - cents)[ranges < FLAT_CENTS]


def resynthesis(recordings):
    errors = []

    def row(path):
        song, cpu_s = timed(birdsong.resynthesize, path)
        low_pass = signal.butter(4, 200, fs=synth.GESTURE_RATE_HZ, output="sos")
        slow = synth.Gesture(signal.sosfiltfilt(low_pass, song.gesture.values, axis=0))
        sounds = song.sound, *synth.render([song.gesture], seed=1), *synth.render([slow])
        errors.extend(shift_errors(song))
        sung_s = sum(s.offset_s - s.onset_s for s in song.syllables)
        return path.stem, *(match([path], sound) for sound in sounds), sung_s, cpu_s

    titles = "Recording", "Match", "Other noise", "Low-passed at 200 Hz", "Syllables (s)", "CPU (s)"
    table(titles, map(row, [*map(birdsong.example, EXAMPLES), *recordings]))
    print(f"{len(errors)} shifts miss by, in cents:", *(f"{e:.0f}" for e in np.sort(errors)))


def twins(birds):
    """Make him from every other file. The baseline is about 20 s of those files."""

    def row(folder):
        files = find_audio(folder)
        given, kept = files[::2], files[1::2]
        ends_s = np.cumsum([read_sound(file).duration_s for file in given])
        own = match(kept, given[: abs(ends_s - 20).argmin() + 1])
        twin, cpu_s = timed(birdsong.twin, *given)
        now, later = (match(kept, bird.song.sound) for bird in (twin, twin.grow(age_days=120)))
        heard = trigrams([[s.label for s in bout] for bout in twin.tutor.bouts])
        sung = trigrams(twin.phrases(200))
        overlap = sum(min(share, sung.get(trigram, 0)) for trigram, share in heard.items())
        return folder.name, now, own, now / own, later / own, overlap, cpu_s

    titles = "Bird", "Twin", "Bird himself", "Ratio", "30 days on", "Trigram overlap", "CPU (s)"
    table(titles, map(row, birds))


def main():
    jobs = {job.__name__: job for job in (resynthesis, twins)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("job", choices=jobs)
    parser.add_argument("paths", nargs="*", type=Path)
    arguments = parser.parse_args()
    jobs[arguments.job](arguments.paths)


if __name__ == "__main__":
    main()
