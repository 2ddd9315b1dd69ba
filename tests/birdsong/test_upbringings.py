"""Awkward but legitimate upbringings, with short synthetic tutors."""

import numpy as np
import pytest

import birdsong
from birdsong.song import Song, Syllable, Tutor
from synth import RATE_HZ, Sound


def tutor(name, bouts, **stacks):
    """He sings each bout once. Each label is a harmonic stack, given as its pitch and length."""
    songs, rng = [], np.random.default_rng(0)
    for bout in bouts:
        parts, syllables, onset_s = [np.zeros(RATE_HZ // 10)], [], 0.1
        for label in bout:
            pitch_hz, length_s = stacks[label]
            phase = 2 * np.pi * pitch_hz * np.arange(int(length_s * RATE_HZ)) / RATE_HZ
            parts += [sum(0.05 / k * np.sin(k * phase) for k in range(1, 6))]
            parts += [np.zeros(RATE_HZ // 20)]
            syllables.append(Syllable(onset_s, onset_s + length_s, label))
            onset_s += length_s + 0.05
        samples = np.concatenate(parts)
        samples += 1e-4 * rng.standard_normal(len(samples))
        songs.append(Song(Sound(samples.astype(np.float32)), tuple(syllables), name))
    return Tutor(name, (), tuple(song.syllables for song in songs), tuple(songs))


TUTORS = {
    "A": tutor("A", ["abc", "abcabc", "abc"], a=(600, 0.04), b=(900, 0.06), c=(1400, 0.05)),
    "B": tutor("B", ["acb", "acbacb"], a=(600, 0.04), b=(900, 0.06), c=(1570, 0.05)),
    "D": tutor("D", ["pq", "pqpq"], p=(2500, 0.05), q=(450, 0.06)),
}


def lessons(*turns):
    return [dict(zip(("tutor", "start_day", "stop_day"), turn, strict=True)) for turn in turns]


def raised(main=TUTORS["A"], **settings):
    quick = {"babble_s": 5, "practice_s": 60, "age_days": 55}
    return birdsong.learn(main, heard=TUTORS, **quick | settings)


def sound(bird):
    return bird.sing(duration_s=2).sound.samples


def sings(bird):
    samples = sound(bird)
    return np.isfinite(samples).all() and samples.std() > 1e-3 and np.isfinite(bird.curve).all()


@pytest.mark.parametrize(
    ("bouts", "length_s"),
    [(["a"], 0.06), (["aaa", "aa"], 0.06), (["a", "b"], 0.06), (["ab"], 0.004)],
)
def test_he_learns_from_a_tutor_with_next_to_no_song(bouts, length_s):
    bird = raised(tutor("T", bouts, a=(2000, length_s), b=(900, length_s)))
    assert sings(bird)
    assert set(bird.origins) == set("".join(bouts))


@pytest.mark.parametrize(
    "settings",
    [
        {"babble_s": 0},
        {"babble_s": 0.1},
        {"parameters": {"subsong": {"shortest_s": 0.001, "mean_excess_s": 0.001}}},
        {"motor_map": "nearest-neighbour", "links": "shuffled", "sequencing": "random"},
        {"changes": [{"day": 0, "singing": False}, {"day": 50, "singing": True}]},
        {"changes": [{"day": 0, "hearing": False}, {"day": 48, "hearing": True}]},
        {"lessons": [{"start_day": 48}], "practice_s": 600, "age_days": 65},
    ],
    ids=str,
)
def test_a_poor_start_still_ends_in_his_tutors_syllables(settings):
    bird = raised(**settings)
    assert sings(bird)
    assert bird.origins == dict.fromkeys("abc", "A")


@pytest.mark.parametrize(
    "plan",
    [
        {"lessons": lessons(("A", 25, 53), ("D", 53, 58), ("A", 58, 70)), "practice_s": 1500},
        {"lessons": lessons(("A", 25, 65)), "changes": [{"day": 50, "pitch_shift_cents": 50}]},
    ],
    ids=["tutor switches", "pitch shift"],
)
def test_stopping_or_keeping_days_does_not_change_his_life(plan, tmp_path):
    whole, stopped = raised(**plan, age_days=63), raised(**plan, age_days=37)
    for day in (57, 63):
        stopped.save(tmp_path / str(day))
        stopped = birdsong.load(tmp_path / str(day)).grow(heard=TUTORS, age_days=day)
    for bird in (stopped, raised(**plan, age_days=63, keep_days=range(46, 63))):
        assert np.array_equal(sound(bird), sound(whole))
        assert bird.at(60).origins == whole.at(60).origins


@pytest.mark.parametrize("name", ["q", "C", "c2"])
def test_noise_on_an_unknown_syllable_is_refused_before_he_lives(name):
    steps, noise = [], {"day": 50, "noise": {"syllable": name}}
    with pytest.raises(ValueError, match=f"noise of day 50 named '{name}'"):
        raised(changes=[noise], progress=lambda *step: steps.append(step))
    assert not steps


@pytest.mark.parametrize(
    ("name", "turns"), [("own2", []), ("c2", [("A", 25, 40), ("B", 40, 65)])], ids=str
)
def test_noise_may_name_a_syllable_that_is_yet_to_be_named(name, turns):
    noise, plan = {"day": 52, "noise": {"syllable": name}}, lessons(*turns)
    hit, spared = (raised(lessons=plan, changes=c, practice_s=3000) for c in ([noise], []))
    assert not np.array_equal(sound(hit), sound(spared))
