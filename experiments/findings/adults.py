"""Studies of adults. Every condition grows from one bird, and is set against his quiet future."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import Any

import numpy as np

from birdsong import Bird, analysis
from experiments.cohort.sample import NoSongError, Sample
from experiments.findings.subject import Subject, later, value

MOTIFS_PER_DAY = 1_500
"""The real motifs that an adult's day of practice stands for."""

SHIFTS_CENTS, DELAYS_MS = (50, 100, 300), (24, 60, 102, 304)
_CLEAR = 0.95  # A pitch is clear if it can be read in this share of renditions.
_ACCURATE = 75  # A syllable is reproduced accurately if this percentage of its sound is found.


def deafening(subject: Subject) -> dict[str, float]:
    before, values = subject.sample(subject.bird.grow(age_days=99)), {}
    for name, hearing in {"hearing": True, "deaf": False}.items():
        bird = later(before.bird, 8 * 7, hearing=hearing)
        values[f"{name}_8_weeks"] = value(subject.sample(bird, before), "retention")
        values[f"{name}_accurate"] = _accurate(subject.sample(later(bird, 8 * 7), before))
    return values


def _accurate(sample: Sample) -> float:
    try:
        fates = [s for s in sample.against_earlier.syllables if s.fate != "improvised"]
    except NoSongError:
        return 0.0
    found = [fate.similarity >= _ACCURATE for fate in fates]
    return 100 * float(np.average(found, weights=[fate.renditions for fate in fates]))


def late_deafening(subject: Subject) -> dict[str, float]:
    return {
        name: value(subject.sample(later(subject.bird, 365, hearing=h), subject.now), "retention")
        for name, h in {"hearing": True, "deaf": False}.items()
    }


def shifts(subject: Subject) -> dict[str, float]:
    before = subject.grown
    control = subject.sample(later(before.bird, 13), before)
    values = {"kept_0": value(control, "retention")}
    for size in SHIFTS_CENTS:
        shift = subject.sign * size
        sample = subject.sample(later(before.bird, 13, pitch_shift_cents=shift), before)
        values[f"made_up_{size}"] = -100 * sample.cents_above(control).median() / shift
    return values | {f"kept_{size}": value(sample, "retention")}


@lru_cache(maxsize=1)
def _target(subject: Subject) -> str | None:
    """The flattest syllable whose pitch is clear, which is the one that an experimenter takes."""
    kinds = analysis.syllable_table(subject.grown.named).groupby("type").pitch_range_cents
    ranges = kinds.median()[kinds.count() >= _CLEAR * kinds.size()]
    return ranges.idxmin() if len(ranges) else None


def variation(subject: Subject) -> dict[str, float]:
    if (target := _target(subject)) is None:
        return {}
    changes: dict[str, Any] = {"directed": {"directed": True}, "silenced": {"lman": False}}
    samples = {n: subject.sample(later(subject.grown.bird, 1, **c)) for n, c in changes.items()}
    samples["usual"] = subject.grown
    return {name: 100 * s.of_syllable("pitch_cv", target) for name, s in samples.items()}


def noise(subject: Subject) -> dict[str, float]:
    """Changes in the target's pitch away from the noise, in cents."""
    if (target := _target(subject)) is None:
        return {}
    start, sample = subject.grown.bird, cache(subject.sample)
    hit = {"syllable": target, "hit": "low" if subject.sign > 0 else "high"}

    def moved(bird: Bird, control: Bird) -> float:
        return subject.sign * sample(bird).rise_cents(target, sample(control))

    quiet, trained = [later(start, 1)], [later(start, 1, noise=hit)]
    for birds in 2 * (quiet, trained):
        birds.append(later(birds[-1], 1))
    values = {f"day_{n + 1}": moved(trained[n], quiet[n]) for n in (0, 2)}
    others = sample(trained[2]).cents_above(sample(quiet[2])).drop(target, errors="ignore")
    values["others"] = others.abs().mean()

    values["rate_0"] = 1_000 * values["day_1"] / MOTIFS_PER_DAY
    for delay in DELAYS_MS:
        late = later(start, 1, noise=hit | {"delay_ms": delay})
        values[f"rate_{delay}"] = 1_000 * moved(late, quiet[0]) / MOTIFS_PER_DAY
    for n in (0, 1):  # Without LMAN he sings the program that he woke with.
        silenced = (later(birds[n], 1, lman=False) for birds in (trained, quiet))
        values[f"program_{n + 1}"] = moved(*silenced)
    rested = later(quiet[2], 5)
    for name, hearing in {"hearing": True, "deaf": False}.items():
        values[f"left_{name}"] = moved(later(trained[2], 5, noise=False, hearing=hearing), rested)
    return values
