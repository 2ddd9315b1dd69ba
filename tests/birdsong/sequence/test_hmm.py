from collections import Counter
from itertools import islice

import numpy as np
import pytest

from birdsong.protocols import ModelSong
from birdsong.sequence.hmm import SongHMM
from birdsong.sequence.joins import within_joins
from birdsong.sequence.unordered import RandomOrder


def song_of(bouts, n_classes=3):
    """Each letter is a syllable of one to three songemes. The few classes hide which is which."""
    bouts = [[(s, 0.03) if isinstance(s, str) else s for s in bout] for bout in bouts]
    letters = {ord(letter) for bout in bouts for letter, _ in bout}
    syllables = {n: range(10 * n, 10 * n + 1 + n % 3) for n in sorted(letters)}
    classes = {s: (s // 10 + s) % n_classes for own in syllables.values() for s in own}
    return ModelSong(syllables, classes, [[(ord(s), gap_s) for s, gap_s in b] for b in bouts])


def learned(song, days=45, part=None, state=None):
    rng, part, state = np.random.default_rng(0), part or SongHMM(), state or {}
    for day in range(days + 1):
        state = part.learn(state, song, float(day > 0), rng)
    return state


def sung(song, state, count=400, part=None):
    """Bouts as text, with a ? for any sound that is not a whole syllable."""
    names = {tuple(own): chr(n) for n, own in song.syllables.items()}
    bouts = islice((part or SongHMM()).bouts(state, 1.0, np.random.default_rng(0)), count)
    return ["".join(names.get(tuple(songemes), "?") for songemes, _ in bout) for bout in bouts]


@pytest.mark.parametrize("n_classes", [1, 3])
@pytest.mark.parametrize(
    "tutor",
    [
        {"iabc": 30, "iabd": 10},  # a branch
        {"abbbbbc": 20, "abbc": 20},  # repeats that are never geometric
        {"xab": 20, "yac": 20},  # context
        {"xabcde": 20, "yabcdf": 20},  # context from far back
        {"abcabc": 40},  # always two motifs
    ],
)
def test_he_sings_the_tutors_bouts_as_often_as_the_tutor_does(tutor, n_classes):
    song = song_of(list(Counter(tutor).elements()), n_classes)
    counts = Counter(sung(song, learned(song)))
    assert {text: counts[text] for text in tutor} == pytest.approx(
        {text: 10 * n for text, n in tutor.items()}, abs=20
    )


def test_he_starts_with_a_state_for_each_class_and_few_whole_syllables():
    song = song_of(["abcde"] * 5)
    first = learned(song, days=0)
    assert len(SongHMM().songemes(first)) == 3
    assert "".join(sung(song, first)).count("?") > 0.5 * len("".join(sung(song, first)))


def test_without_plasticity_he_learns_nothing():
    song, rng = song_of(["abcde"] * 5), np.random.default_rng(0)
    young = learned(song, days=2)
    assert sung(song, SongHMM().learn(young, song, 0.0, rng)) == sung(song, young)


def test_chance_alone_adds_no_context():
    rng = np.random.default_rng(1)
    texts = [
        "".join("a" + rng.choice(["b", "c"]) for _ in range(rng.geometric(0.2))) for _ in range(60)
    ]
    song = song_of(texts)
    assert len(set(sung(song, learned(song))) - set(texts)) > 50


def test_gaps_depend_on_the_transition_and_vary_as_the_tutors_do():
    gaps_s = np.random.default_rng(0).normal(0.2, 0.02, 200)
    state = learned(song_of([[("a", 0), ("b", 0.01), ("b", gap_s)] for gap_s in gaps_s]))
    rng = np.random.default_rng(1)
    bouts = islice(SongHMM().bouts(state, 1, rng), 500)
    heard = np.array([[gap_s for _, gap_s in bout[1:]] for bout in bouts])
    assert heard.mean(axis=0) == pytest.approx([0.01, 0.2], abs=0.004)
    assert heard[:, 1].std() == pytest.approx(0.02, rel=0.2)
    assert len({bout[2][1] for bout in islice(SongHMM().bouts(state, 0, rng), 20)}) == 1


@pytest.mark.parametrize(
    ("found", "expected"),
    [([], "abcabc"), (["ac"], "acacac"), (["ac", "cb"], "acbcbc"), (["ac", "cb", "ba"], "acbacb")],
)
def test_until_he_finds_a_join_he_goes_on_as_he_used_to(found, expected):
    joins = frozenset((ord(a), ord(b)) for a, b in ["ab", "bc", "ca", *found])
    first, *others = within_joins(song_of(["acbacb"]).bouts, joins)
    assert "".join(chr(syllable) for syllable, _ in first) == expected
    assert {chr(syllable) for bout in (first, *others) for syllable, _ in bout} == set("abc")


def test_he_gains_a_new_orders_transitions_one_at_a_time():
    old, new, steps = song_of(["abcabcabc"] * 4), song_of(["acbacbacb"] * 4), []
    for rng in map(np.random.default_rng, range(5)):
        state, first_heard = learned(old), {}
        for day in range(80):
            state = SongHMM().learn(state, new, 1.0, rng)
            text = " ".join(sung(new, state, 20))
            first_heard = {p: day for p in ("ac", "cb", "ba") if text.count(p) > 10} | first_heard
        steps.append(len(set(first_heard.values())))
        assert Counter(sung(new, state, 50))["acbacbacb"] >= 45
    assert np.median(steps) == 3  # Two may fall on one day by chance.


def test_with_no_variability_an_untaught_model_repeats_one_syllable():
    state = learned(song_of(["abcd"] * 4), 0)
    bouts = islice(SongHMM().bouts(state, 0, np.random.default_rng(0)), 30)
    assert len({tuple(songemes) for bout in bouts for songemes, _ in bout}) == 1


def test_without_the_hmm_order_is_lost_but_length_is_kept():
    song, part = song_of(["abcd"] * 5), RandomOrder()
    bouts = sung(song, learned(song, 0, part), 2000, part)
    assert np.mean([len(bout) for bout in bouts]) == pytest.approx(4, rel=0.1)
    assert {"ba", "aa", "ca"} <= {bout[:2] for bout in bouts}


def test_a_disorderly_tutor_with_many_types_fits_in_a_bounded_model():
    rng = np.random.default_rng(0)
    types = [chr(0x100 + n) for n in range(40)]
    song = song_of(["".join(rng.choice(types, 30)) for _ in range(30)], 12)
    state = learned(song, 25)
    assert len(state["songemes"]) <= 450
    assert state["transitions"].sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert set("".join(sung(song, state, 100))) >= set(types)
