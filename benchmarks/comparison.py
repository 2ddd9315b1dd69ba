"""How well and how fast `birdsong.compare`, `measure` and `features` work.

    python benchmarks/comparison.py PUPILS BIRDS

PUPILS holds flashcam_real_pupil.wav, misound_tutor.wav and misound_real_pupil.wav. BIRDS holds a
folder for each unrelated zebra finch.
"""

import argparse
import tempfile
import time
import tracemalloc
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile
import vocalpy

import birdsong
from birdsong.files.audio import read_sound
from synth import Sound

EXAMPLES = ("samba", "simple", "bells", "flashcam")


def seconds(work, repeats=3):
    """The least wall-clock time of a few warm runs."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def lasting(sound, duration_s):
    return Sound(np.resize(sound.samples, round(duration_s * sound.rate_hz)), sound.rate_hz)


def shuffled(song, rng):
    """The song's syllables, each with half the silence on either side, in another order."""
    pairs = zip(song.syllables, song.syllables[1:], strict=False)
    cuts = [round((a.offset_s + b.onset_s) / 2 * song.sound.rate_hz) for a, b in pairs]
    pieces = np.split(song.sound.samples, cuts)
    order = rng.permutation(len(pieces))
    return Sound(np.concatenate([pieces[i] for i in order]), song.sound.rate_hz)


def real_pupils(pupils, birds):
    print("\nImitation and similarity: to his own tutor, and the best with any other as the tutor")
    real = [*pupils.glob("misound*.wav"), pupils / "flashcam_real_pupil.wav"]
    colony = birdsong.compare(*birds.values(), *real)
    likeliest = colony.birds.set_index("bird").likeliest_tutor
    for tutor, pupil in (("flashcam", real[-1].stem), ("misound_tutor", "misound_real_pupil")):
        scores = colony.scores[colony.scores.pupil == pupil].set_index("tutor")
        own, best = scores.loc[tutor], scores.drop(tutor).max(numeric_only=True)
        print(
            f"{pupil:22}{own.imitation:5.0f}{best.imitation:5.0f}{own.similarity:5.0f}"
            f"{best.similarity:5.0f}   likeliest of {len(scores)}: {likeliest[pupil]}"
        )


def simulated_pupil(tutor):
    print(f"\nA simulated pupil of {tutor.name}: day, imitation, similarity")
    bird = birdsong.learn(tutor)
    for day in (45, 50, 60, 90):
        result = birdsong.compare(tutor, bird.at(day))
        print(f"{day:5}{result.imitation:6.0f}{result.similarity:6.0f}")


def colony_speed(birds, folder, count=50):
    """Each bird is a minute of a real one's bouts, played at a speed of his own."""
    rng = np.random.default_rng(0)
    for index, bird in zip(range(count), cycle(birds.values())):
        order = rng.permutation(len(bird.excerpts))
        bouts = [np.pad(bird.excerpts[i].sound.samples, 13_000) for i in order]
        sound = Sound(np.concatenate(bouts), round(44_100 * rng.uniform(0.85, 1.15)))
        samples = lasting(sound.resampled(44_100), 60).samples
        soundfile.write(
            folder / f"bird{index}.wav", samples + rng.normal(0, 3e-4, len(samples)), 44_100
        )
    paths = sorted(folder.glob("bird*.wav"))
    for command in (birdsong.compare, birdsong.measure):
        start = np.array([time.perf_counter(), time.process_time()])
        command(*paths, output=folder / command.__name__)
        wall_s, cpu_s = (time.perf_counter(), time.process_time()) - start
        print(f"{command.__name__} of {count} birds: {wall_s:.0f} s, and {cpu_s:.0f} s of CPU")


def altered_songs(birds):
    print("\nSimilarity of a bird's longest bout to itself when altered")
    columns = ("same", "reversed", "16 kHz", "96 kHz", "-20 dB", "shuffled", "its order", "halves")
    print(" " * 18 + "".join(f"{name:>10}" for name in columns))
    for name, bird in birds.items():
        song = max(bird.excerpts, key=lambda bout: len(bout.syllables))
        sound, rate_hz = song.sound, song.sound.rate_hz
        versions = [
            sound,
            Sound(sound.samples[::-1], rate_hz),
            sound.resampled(16_000),
            sound.resampled(96_000),
            Sound(sound.samples / 10, rate_hz),
            shuffled(song, np.random.default_rng(0)),
        ]
        results = [birdsong.compare(sound, version) for version in versions]
        row = [result.similarity for result in results] + [results[-1].sequential]
        row.append(birdsong.compare(bird, sound).tutor_self.get("similarity", np.nan))
        print(f"{name:18}" + "".join(f"{value:10.1f}" for value in row))


def against_vocalpy():
    sound = lasting(read_sound(birdsong.example("samba")), 10)
    theirs = vocalpy.Sound(sound.samples.astype(float), sound.rate_hz)
    print("\nFeatures of 10 s, against vocalpy's")
    ours, sat = birdsong.features(sound), vocalpy.feature.sat(theirs).data
    loud = ours[ours.amplitude_db > -25]
    names = {
        "amplitude_db": "amplitude",
        "entropy": "entropy",
        "fm": "frequency_modulation",
        "am": "amplitude_modulation",
        "goodness": "goodness_of_pitch",
        "pitch_hz": "pitch",
    }
    for name, theirs_name in names.items():
        peer = loud.assign(peer=sat[theirs_name].to_numpy()[0][loud.index]).peer
        print(f"  rank correlation of {name}: {loud[name].corr(peer, method='spearman'):.2f}")


def speed(birds, folder):
    samba = read_sound(birdsong.example("samba"))
    for duration_s in (60, 600):
        soundfile.write(folder / "long.wav", lasting(samba, duration_s).samples, samba.rate_hz)
        tracemalloc.start()
        table_mb = birdsong.features(folder / "long.wav").memory_usage().sum() / 1e6
        peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"Features of {duration_s} s: peak {peak_mb:.0f} MB, the table {table_mb:.0f} MB")

    motifs = birdsong.example("samba"), birdsong.example("bells")
    print(f"Two motif files: {seconds(lambda: birdsong.compare(*motifs).to_dict()):.3f} s")
    largest = sorted(birds.values(), key=lambda bird: -sum(map(len, bird.bouts)))[:2]
    songs = [Sound(np.concatenate([e.sound.samples for e in bird.excerpts])) for bird in largest]
    for tutor in (birds["samba"], largest[0]):
        pupil = lasting(songs[0], 20)
        took_s = seconds(lambda tutor=tutor, pupil=pupil: birdsong.compare(tutor, pupil).scores)
        print(f"20 s of song against {tutor.name}, already heard: {took_s:.3f} s")
    for name, song in zip("ab", songs, strict=True):
        (folder / name).mkdir()
        for index, piece in enumerate(np.split(lasting(song, 90).samples, 10)):
            soundfile.write(folder / name / f"{index}.wav", piece, song.rate_hz)
    took_s = seconds(lambda: birdsong.compare(folder / "a", folder / "b").to_dict(), 1)
    print(f"Two folders of 90 s: {took_s:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pupils", type=Path)
    parser.add_argument("birds", type=Path)
    arguments = parser.parse_args()
    paths = {name: birdsong.example(name) for name in EXAMPLES}
    paths |= {path.name: path for path in sorted(arguments.birds.iterdir()) if path.is_dir()}
    birds = {name: birdsong.hear(path) for name, path in paths.items()}
    real_pupils(arguments.pupils, birds)
    simulated_pupil(max(birds.values(), key=lambda bird: sum(map(len, bird.bouts))))
    altered_songs(birds)
    against_vocalpy()
    with tempfile.TemporaryDirectory() as folder:
        speed(birds, Path(folder))
        colony_speed(birds, Path(folder))


if __name__ == "__main__":
    main()
