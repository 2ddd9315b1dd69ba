"""Every pair of several birds, and the calibration that unrelated ones give."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations
from typing import TYPE_CHECKING

import numpy as np

from birdsong.analysis.calibration import Calibration, fit_limits, fit_scale, zebra_finch
from birdsong.analysis.distance import Moments
from birdsong.analysis.repertoire import Repertoire
from birdsong.analysis.result import SCORES, Comparison
from birdsong.analysis.threads import in_threads
from birdsong.song import Progress, no_progress

if TYPE_CHECKING:
    import pandas as pd

_MOST_PAIRS = 150  # Percentiles of more would hardly move.


@dataclass(frozen=True, eq=False, repr=False)
class Colony:
    """What `compare` found among three birds or more.

    Attributes
    ----------
    scores
        A row for each ordered pair: `tutor`, `pupil`, and all of `Comparison.scores`.
    birds
        A row for each `bird`: his `likeliest_tutor`, who is at the least `song_distance`; that
        pair's `imitation` and `song_distance`; `shares_song`, true if they are a third of the way
        from strangers to a bird and himself; and the `runner_up`, with his `runner_up_distance`.
    repertoires, calibration
        The features of each bird's sampled bouts, by name, and the scale on which they were scored.
    notes
        What was skipped, and why. A bird who could not be heard has missing values.
    """

    scores: pd.DataFrame
    birds: pd.DataFrame
    repertoires: Mapping[str, Repertoire]
    calibration: Calibration
    notes: tuple[str, ...] = ()

    def pair(self, tutor: str, pupil: str) -> Comparison:
        """The whole comparison of the bird named `pupil` with the one named `tutor`."""
        birds = self.repertoires[tutor], self.repertoires[pupil]
        return Comparison(tutor, pupil, *birds, self.calibration)

    def __repr__(self) -> str:
        return f"<Colony of {len(self.birds)} birds>"


def compare_colony(
    birds: Mapping[str, Repertoire | None],
    calibration: Calibration,
    progress: Progress = no_progress,
) -> Colony:
    """Score every ordered pair of `birds`. None stands for a bird who could not be heard."""
    import pandas as pd

    sung = {name: bird for name, bird in birds.items() if bird is not None}
    names = list(sung)
    distances, own = _distances(list(sung.values()), calibration, progress)

    def score(pair: tuple[int, int]) -> dict[str, object]:
        tutor, pupil = names[pair[0]], names[pair[1]]
        known = float(distances[pair]), own[pair[0]]
        found = Comparison(tutor, pupil, sung[tutor], sung[pupil], calibration, (), known)
        return {"tutor": tutor, "pupil": pupil, **found.scores}

    pairs = list(permutations(range(len(names)), 2))
    scores = pd.DataFrame(in_threads("Scoring pairs", score, pairs, progress))
    every = pd.DataFrame(permutations(birds, 2), columns=["tutor", "pupil"])
    scores = every.merge(scores, how="left")

    rows = []
    for name in birds:
        ranked = scores[scores.pupil == name].dropna(subset="song_distance")
        row: dict[str, object] = {"bird": name}
        if len(ranked):
            best, *others = ranked.sort_values("song_distance", kind="stable").itertuples()
            row |= {
                "likeliest_tutor": best.tutor,
                "imitation": best.imitation,
                "song_distance": best.song_distance,
                "shares_song": best.song_distance < calibration.kin_distance,
                "runner_up": others[0].tutor if others else None,
                "runner_up_distance": others[0].song_distance if others else np.nan,
            }
        rows.append(row)
    return Colony(scores, pd.DataFrame(rows), sung, calibration)


def fit_calibration(
    birds: Mapping[str, Repertoire], progress: Progress = no_progress
) -> Calibration:
    """Fit every constant to `birds`, leaving out the pairs who clearly share a song."""
    rng, sung = np.random.default_rng(0), list(birds.values())
    scale = fit_scale(sung, rng)
    distances, own = _distances(sung, scale, progress)
    pairs = list(combinations(range(len(sung)), 2))
    stranger = float(np.median([distances[pair] for pair in pairs]))
    himself = stranger * zebra_finch().own_distance / zebra_finch().stranger_distance
    if not np.isnan(own).all():
        himself = float(np.nanmedian(own))
    if stranger <= 1.1 * himself or not stranger > 0.05:
        raise ValueError(
            "these birds are as like each other as each is like himself; "
            "calibrate on birds who mostly have different tutors."
        )
    scale = replace(scale, own_distance=himself, unrelated={"song_distance": [stranger] * 3})
    pairs = [pair for pair in pairs if distances[pair] >= scale.kin_distance]
    pairs = [pairs[i] for i in rng.permutation(len(pairs))[:_MOST_PAIRS]]
    apart = _percentiles([distances[pair] for pair in pairs])
    fitted = replace(
        fit_limits(scale, [(sung[a], sung[b]) for a, b in pairs], rng),
        unrelated={"song_distance": apart},
        birds=list(birds),
    )

    def score(pair: tuple[int, int]) -> dict[str, float]:
        known = float(distances[pair]), own[pair[0]]
        return Comparison("", "", sung[pair[0]], sung[pair[1]], fitted, (), known).scores

    rows = in_threads("Scoring pairs", score, [*pairs, *((b, a) for a, b in pairs)], progress)
    unrelated = {name: _percentiles([row[name] for row in rows]) for name in SCORES}
    return replace(fitted, unrelated=unrelated | fitted.unrelated)


def _distances(
    birds: Sequence[Repertoire], calibration: Calibration, progress: Progress
) -> tuple[np.ndarray, list[float]]:
    """The song distance of every pair, and each bird's own."""
    moments = [Moments(bird, calibration) for bird in birds]
    rows = in_threads(
        "Measuring distances", lambda m: (m.reach(moments), m.own_distance()), moments, progress
    )
    reach = np.array([row for row, _ in rows])
    return (reach + reach.T) / 2, [own for _, own in rows]


def _percentiles(values: Sequence[float]) -> list[float]:
    defined = [value for value in values if not np.isnan(value)]
    return np.percentile(defined or [np.nan], [5, 50, 95]).round(4).tolist()
