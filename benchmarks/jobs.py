"""What `speed.py` times: each command and public function, with a maker of its input.

The tutor is simulated, or is the bouts heard in `--bird`, and is repeated to reach a length. The
pupil is a bird who learned from him. A colony is the tutor played at different speeds. Gestures and
tables are simulated. `run_experiment` and `run_sweep` are timed through their commands.
"""

import json
from functools import partial
from pathlib import Path

import numpy as np

import birdsong
import synth
import xmc
from birdsong.files import write_sound
from birdsong.files.labels import write_tutor_labels

SHORT_LIFE = {"babble_s": 20, "practice_s": 300}
"""The upbringing of the birds in experiments and sweeps, which keeps a whole run to minutes."""


def tutor(seconds):
    return synth.Sound(np.resize(np.load("tutor.npy"), seconds * synth.RATE_HZ))


def pupil(seconds):
    return birdsong.load("bird").sing(duration_s=seconds).sound


def gesture(seconds):
    rng = np.random.default_rng(1)
    courses = {c.name: rng.uniform(c.low, c.high, 20 * seconds) for c in synth.CONTROLS}
    return synth.Gesture.from_controls(seconds, **courses)


def world(rows):
    return xmc.worlds.make("four", rows, seed=7)


def points(count):
    return np.random.default_rng(2).normal(size=(2, count, 2))


def wav(sing, seconds):
    path = Path(f"{sing.__name__}-{seconds}.wav")
    write_sound(path, sing(seconds))
    return path


def colony(birds, seconds=10):
    rng, paths = np.random.default_rng(0), [Path(f"bird-{n}.wav") for n in range(birds)]
    for path in paths:
        hurried = synth.Sound(tutor(seconds).samples, round(synth.RATE_HZ * rng.uniform(0.8, 1.25)))
        write_sound(path, hurried.resampled(synth.RATE_HZ))
    return paths


def with_examples(files):
    """A folder of 6 s recordings, and the labels of the first as the example."""
    folder = Path(f"recordings-{files}")
    folder.mkdir(exist_ok=True)
    for n in range(files):
        write_sound(folder / f"{n}.wav", tutor(6 + n).clip(n, n + 6))
    write_tutor_labels("examples", birdsong.hear(folder / "0.wav"))
    return [folder, "--examples", "examples"]


def gesture_csv(seconds):
    gesture(seconds).write_csv("gesture.csv")
    return "gesture.csv"


def tables(rows):
    for name, mode in zip("ab", world(rows).modes, strict=True):
        header = ",".join(f"{name}{column}" for column in range(mode.shape[1]))
        np.savetxt(f"{name}.csv", mode, "%.6f", ",", header=header, comments="")
    return "a.csv", "b.csv"


def plan(birds, *lines, **keys):
    keys |= SHORT_LIFE | {"seeds": list(range(birds))}
    settings = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    Path("plan.toml").write_text("\n".join([*settings, *lines]), encoding="utf-8")
    return "plan.toml"


def design(birds):
    return plan(birds, "[conditions.control]", title="Speed", tutor=wav(tutor, 6).name)


def fitted():
    return xmc.CrossModalClustering().fit(world(2_000).modes)


def linked(rows):
    modes, rng = world(rows).modes, np.random.default_rng(0)
    a, b = (xmc.hypercluster(mode, 30, rng) for mode in modes)
    cells = a.assign(modes[0]), b.assign(modes[1])
    return [a, b], {(0, 1): xmc.link(*cells, (a.n_cells, b.n_cells))}


def on_world(function, rows):
    made = world(rows)
    return partial(function, made.modes, made.labels)


def streams(count):
    return [np.arange(count) / 25, np.arange(4 * count) / 100]


# Each job has a unit, a small and a usual size, and a maker of its arguments or its call.
COMMANDS = {
    "--help": ("", (), lambda _: []),
    "learn": ("s of tutor", (3, 30), lambda n: [wav(tutor, n)]),
    "sing": ("bouts", (1, 20), lambda n: ["bird", "--bouts", n]),
    "sing --day": ("bouts", (1, 20), lambda n: ["bird", "--day", 50, "--bouts", n]),
    "synth": ("s", (1, 20), lambda n: [gesture_csv(n)]),
    "resynthesize": ("s", (1, 2), lambda n: [wav(tutor, n)]),
    "twin": ("s", (3, 30), lambda n: [wav(tutor, n)]),
    "inspect": ("s", (3, 60), lambda n: [wav(tutor, n)]),
    "inspect --examples": ("files of 6 s", (2, 10), with_examples),
    "measure": ("s", (3, 60), lambda n: [wav(tutor, n)]),
    "compare": ("s each", (2, 20), lambda n: [wav(tutor, n), wav(pupil, n)]),
    "compare BIRD...": ("birds of 10 s", (3, 4), colony),
    "calibrate": ("birds of 10 s", (4, 4), colony),
    "cluster": ("rows", (500, 10_000), tables),
    "experiment": ("birds", (1, 2), lambda n: [design(n)]),
    "sweep": ("birds", (1, 2), lambda n: [plan(n, tutors=[wav(tutor, 6).name])]),
}
ROWS = ("rows", (500, 10_000))
FUNCTIONS = {
    "birdsong.hear": ("s", (3, 60), lambda n: partial(birdsong.hear, tutor(n))),
    "birdsong.features": ("s", (3, 60), lambda n: partial(birdsong.features, tutor(n))),
    "birdsong.compare": (
        "s each",
        (2, 20),
        lambda n: partial(lambda a, b: birdsong.compare(a, b).scores, tutor(n), pupil(n)),
    ),
    "birdsong.measure": ("s", (3, 60), lambda n: partial(birdsong.measure, tutor(n))),
    "birdsong.resynthesize": ("s", (1, 2), lambda n: partial(birdsong.resynthesize, tutor(n))),
    "birdsong.twin": ("s", (3, 30), lambda n: partial(birdsong.twin, tutor(n))),
    "birdsong.learn": (
        "s of babble",
        (20, 400),
        lambda n: partial(birdsong.learn, birdsong.hear(tutor(6)), babble_s=n, practice_s=0),
    ),
    "birdsong.load": ("", (), lambda _: partial(birdsong.load, "bird")),
    "Bird.save": ("", (), lambda _: partial(birdsong.load("bird").save, "saved")),
    "Bird.sing": ("s", (2, 20), lambda n: partial(birdsong.load("bird").sing, duration_s=n)),
    "Bird.bouts": ("bouts", (1, 50), lambda n: partial(birdsong.load("bird").bouts, n)),
    "Bird.phrases": ("bouts", (1, 1000), lambda n: partial(birdsong.load("bird").phrases, n)),
    "Bird.babble": ("s", (2, 20), lambda n: partial(birdsong.load("bird").babble, n)),
    "Bird.grow": ("days", (1, 4), lambda n: partial(birdsong.load("bird").grow, age_days=90 + n)),
    "synth.render": ("s", (1, 60), lambda n: partial(synth.render, [gesture(1)] * n)),
    "synth.read_table": (*ROWS, lambda n: partial(synth.read_table, tables(n)[0])),
    "xmc.CrossModalClustering.fit": (
        *ROWS,
        lambda n: partial(xmc.CrossModalClustering().fit, world(n).modes),
    ),
    "xmc.CrossModalClustering.predict": (
        *ROWS,
        lambda n: partial(fitted().predict, world(n).modes),
    ),
    "xmc.InfluenceNetwork.perceive": (
        *ROWS,
        lambda n: partial(
            xmc.InfluenceNetwork(fitted()).fit(world(2_000).modes).perceive, world(n).modes
        ),
    ),
    "xmc.MinimizingDisagreement.fit": (
        *ROWS,
        lambda n: partial(xmc.MinimizingDisagreement(4).fit, world(n).modes),
    ),
    "xmc.LVQ21.fit": (*ROWS, lambda n: on_world(lambda m, y: xmc.LVQ21().fit(m[0], y), n)),
    "xmc.conditional_dependence": (*ROWS, lambda n: on_world(xmc.conditional_dependence, n)),
    "xmc.hypercluster": (
        *ROWS,
        lambda n: partial(xmc.hypercluster, world(n).modes[0], 30, np.random.default_rng(0)),
    ),
    "xmc.merge_regions": (*ROWS, lambda n: partial(xmc.merge_regions, *linked(n))),
    "xmc.pair_streams": (*ROWS, lambda n: partial(xmc.pair_streams, streams(n), 0.02)),
    "xmc.similarity_distance": (
        "points",
        (10, 100),
        lambda n: partial(xmc.similarity_distance, *points(n)),
    ),
}


def prepare(bird_folder):
    """Write the tutor's samples and his pupil into the current folder."""
    from experiments.cohort.simulated import simulated_song

    songs = birdsong.hear(bird_folder).excerpts if bird_folder else [simulated_song()]
    samples = np.concatenate([song.sound.samples for song in songs])
    np.save("tutor.npy", 0.9 * samples / np.abs(samples).max())
    birdsong.learn(tutor(20)).save("bird")
