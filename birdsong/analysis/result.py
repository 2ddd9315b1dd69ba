"""A pupil's scores against a tutor, and what to read them against."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from birdsong.analysis import agreement
from birdsong.analysis.calibration import Calibration, zebra_finch
from birdsong.analysis.copies import SyllableFate, find_copies
from birdsong.analysis.distance import Moments, song_distance
from birdsong.analysis.repertoire import Repertoire, sample_bouts
from birdsong.analysis.sections import Matches, find_matches
from birdsong.analysis.subjects import Subject, heard, notes_on
from birdsong.song import Song

SCORES = (
    *("imitation", "similarity", "accuracy", "sequential", "rhythm", "syntax"),
    *("syllable_emd", "song_distance"),
)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` found for two birds. A score that is undefined is NaN.

    Attributes
    ----------
    tutor_name, pupil_name
        What reports call them.
    tutor, pupil
        The sampled bouts of each, and their features.
    calibration
        The scale of the features, and what strangers score.
    notes
        What was skipped, and why, and any remarks on how the birds were heard.
    distances
        `song_distance` and the tutor's from himself, if they are known already.
    """

    tutor_name: str
    pupil_name: str
    tutor: Repertoire
    pupil: Repertoire
    calibration: Calibration
    notes: tuple[str, ...] = ()
    distances: tuple[float, float] | None = None

    @property
    def skipped(self) -> tuple[str, ...]:
        """Of the `notes`, each file that could not be used, and why."""
        return tuple(n.removeprefix("Skipped ") for n in self.notes if n.startswith("Skipped "))

    @property
    def imitation(self) -> float:
        """`song_distance`, scaled so that a stranger scores 0 and the tutor himself 100.

        It has no ends: a copy that is closer than the tutor's own renditions scores over 100.
        """
        return self._scaled(self.song_distance)

    @property
    def song_distance(self) -> float:
        """The mean distance from a moment of either bird's song to its match in the other's."""
        return self._distances[0]

    @property
    def own_distance(self) -> float:
        """The tutor's song distance from himself, or NaN if he has under 3.6 s of sound."""
        return self._distances[1]

    @property
    def anchor(self) -> float:
        """The song distance that scores 100: the tutor's own, or else a typical bird's.

        His own cannot serve if it is unknown, or so near a stranger's that the scale has no length.
        """
        usual, stranger = self.calibration.own_distance, self.calibration.stranger_distance
        return self.own_distance if self.own_distance < (usual + stranger) / 2 else usual

    @cached_property
    def matches(self) -> Matches:
        """The sections of the tutor's syllables that are found in each of the pupil's bouts."""
        return find_matches(self.tutor, self.pupil, self.calibration)

    @cached_property
    def pairing(self) -> np.ndarray:
        """The weight of each pair of a tutor's bout and a pupil's, summing to 1.

        Each bout counts by its length and faces those most like it. So a bird scores 100 against
        himself, yet a variable pupil is not judged by his best bout alone.
        """
        merit = self._by_bout(self.matches.copied + self.matches.accurate)
        lengths = self.tutor.bout_lengths
        return agreement.transport(2 - merit / lengths[:, None], lengths, self.pupil.bout_lengths)

    @property
    def similarity(self) -> float:
        """The percentage of the tutor's sound that lies in similar sections."""
        return self._pooled("similarity")

    @property
    def accuracy(self) -> float:
        """The mean local similarity within those sections, or NaN if there are none."""
        return self._pooled("accuracy")

    @property
    def sequential(self) -> float:
        """The percentage of successive copied syllables that keep their order and spacing."""
        if len(self.tutor.spans) == len(self.tutor.bouts) and self.similarity > 0:
            return 100.0  # A song of one syllable cannot be out of order.
        return self._pooled("sequential")

    @cached_property
    def rhythm(self) -> float:
        """The agreement of syllables' durations and of the times between their onsets."""
        return agreement.rhythm(self.tutor, self.pupil)

    @cached_property
    def syntax(self) -> float:
        """The percentage of transitions between syllable types that the birds share."""
        return agreement.syntax(self.tutor.bouts, self.copies)

    @cached_property
    def syllable_emd(self) -> float:
        """The earth mover's distance between the birds' syllables, in MADs; 0 is the same."""
        return agreement.syllable_distance(self.tutor, self.pupil, self.calibration)

    @property
    def scores(self) -> dict[str, float]:
        """Every score, and the number of types copied, missed and improvised."""
        counts = Counter(syllable.fate for syllable in self.syllables)
        fates = {f"n_{fate}": counts[fate] for fate in ("copied", "missed", "improvised")}
        return {name: round(getattr(self, name), 3) for name in SCORES} | fates

    @cached_property
    def spread(self) -> dict[str, float]:
        """The first three scores' standard deviation over pairs of bouts, if there are several."""
        spread = {}
        for name, (part, whole) in self._ratios.items():
            weights = self.pairing * whole
            if (counted := weights > 0).sum() > 1:
                deviations = 100 * part[counted] / whole[counted] - self._pooled(name)
                spread[name] = float(np.average(deviations**2, weights=weights[counted]) ** 0.5)
        return spread

    @property
    def typical_bouts(self) -> tuple[int, int]:
        """Of the weightier pairs of bouts, the one whose similarity is nearest the overall."""
        off = np.abs(100 * self._ratios["similarity"][0] - self.similarity)
        off[self.pairing < self.pairing.max() / 2] = np.inf
        ours, theirs = np.unravel_index(off.argmin(), off.shape)
        return int(ours), int(theirs)

    @cached_property
    def tutor_self(self) -> dict[str, float]:
        """What the tutor scores against other song of his own, if he has two bouts or more."""
        if len(bouts := self.tutor.bouts) < 2:
            return {}
        halves = Repertoire.of(bouts[::2]), Repertoire.of(bouts[1::2])
        own = Comparison(self.tutor_name, self.tutor_name, *halves, self.calibration)
        scores = {"imitation": self._scaled(self.own_distance), "song_distance": self.own_distance}
        return {name: scores[name] if name in scores else getattr(own, name) for name in SCORES}

    @property
    def unrelated(self) -> dict[str, list[float]]:
        """The 5th, 50th and 95th percentile of each score among unrelated birds."""
        return self.calibration.unrelated

    @property
    def syllables(self) -> tuple[SyllableFate, ...]:
        """The fate of each of the tutor's types, and then each type that the pupil improvised."""
        return self._copies[0]

    @property
    def copies(self) -> tuple[Song, ...]:
        """The pupil's bouts, with each syllable named for the one that it copies, or "?"."""
        return self._copies[1]

    @property
    def copied(self) -> list[str]:
        """The labels of the tutor's types that the pupil copied."""
        return self._labels("copied")

    @property
    def missed(self) -> list[str]:
        """The labels of the tutor's types that the pupil did not copy."""
        return self._labels("missed")

    @property
    def improvised(self) -> list[str]:
        """The labels of the pupil's types that copy none of the tutor's, as heard in his song."""
        return self._labels("improvised")

    def to_dict(self) -> dict[str, Any]:
        """Everything, in values that JSON can hold. An undefined score is None."""
        everything = {
            "tutor": self.tutor_name,
            "pupil": self.pupil_name,
            **self.scores,
            "copied": self.copied,
            "missed": self.missed,
            "improvised": self.improvised,
            "syllables": [asdict(syllable) for syllable in self.syllables],
            "bouts": {"tutor": len(self.tutor.bouts), "pupil": len(self.pupil.bouts)},
            "sd_over_bouts": self.spread,
            "tutor_self": self.tutor_self,
            "unrelated": {
                name: dict(zip(("p5", "median", "p95"), values, strict=True))
                for name, values in self.unrelated.items()
            },
            "skipped": list(self.skipped),
            "notes": list(self.notes),
        }
        return json.loads(json.dumps(everything), parse_constant=lambda _: None)

    def __repr__(self) -> str:
        scores = ", ".join(f"{name}={getattr(self, name):.1f}" for name in SCORES[:3])
        return f"Comparison({self.tutor_name!r}, {self.pupil_name!r}, {scores})"

    @cached_property
    def _distances(self) -> tuple[float, float]:
        if self.distances:
            return self.distances
        model, copy = (Moments(bird, self.calibration) for bird in (self.tutor, self.pupil))
        return song_distance(model, copy), model.own_distance()

    def _scaled(self, distance: float) -> float:
        stranger = self.calibration.stranger_distance
        return 100 * (stranger - distance) / (stranger - self.anchor)

    @cached_property
    def _copies(self) -> tuple[tuple[SyllableFate, ...], tuple[Song, ...]]:
        facing = (self.pairing / self.pairing.sum(axis=1, keepdims=True))[self.tutor.bout_of]
        found = (self.matches.copied * facing).sum(axis=1)
        return find_copies(self.tutor, self.pupil, found, self.matches.model_of)

    def _labels(self, fate: str) -> list[str]:
        return [syllable.label for syllable in self.syllables if syllable.fate == fate]

    def _by_bout(self, counts: np.ndarray) -> np.ndarray:
        """Sum rows of tutor syllables into rows of tutor bouts."""
        firsts = np.flatnonzero(np.diff(self.tutor.bout_of, prepend=-1))
        return np.add.reduceat(counts.astype(float), firsts)

    @cached_property
    def _ratios(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """The part and the whole of each score, for each pair of bouts, per tutor frame."""

        def rate(counts: np.ndarray) -> np.ndarray:
            return self._by_bout(counts) / self.tutor.bout_lengths[:, None]

        copied = rate(self.matches.copied)
        return {
            "similarity": (copied, np.ones_like(copied)),
            "accuracy": (rate(self.matches.accurate), copied),
            "sequential": (rate(self.matches.in_order), rate(self.matches.follows)),
        }

    def _pooled(self, name: str) -> float:
        part, whole = (float((self.pairing * counts).sum()) for counts in self._ratios[name])
        return min(100 * part / whole, 100.0) if whole else np.nan


def compare(tutor: Subject, pupil: Subject, calibration: Calibration | None = None) -> Comparison:
    """Score one pupil against one tutor. `birdsong.compare` does this and more.

    `calibration` is the scale of the scores, by default that of zebra finches.
    """
    model, copy = heard(tutor), heard(pupil)
    birds = Repertoire.of(sample_bouts(model)), Repertoire.of(sample_bouts(copy))
    scale = calibration or zebra_finch()
    return Comparison(model.name, copy.name, *birds, scale, (*notes_on(model), *notes_on(copy)))
