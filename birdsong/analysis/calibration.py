"""The scale of each feature, and how far apart the frames of unrelated birds lie."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from importlib.resources import files

import numpy as np

from birdsong.analysis.repertoire import N_FEATURES, REACH, Repertoire
from birdsong.files import Place, find_path

P_SIMILAR = 0.01
"""Two intervals are similar if at most this share of unrelated birds' intervals are as close."""

_FARTHEST_MADS = 5.0  # One wild value must not outweigh the other features.
_LEAST_MAD = 1e-3  # Synthetic song may not vary at all in a feature.
_DRAWS = 20_000
_INTERVAL_PAIRS = 150_000


@dataclass(frozen=True)
class Calibration:
    """Constants of a species, or of a colony, as `birdsong.calibrate` fits them.

    Attributes
    ----------
    medians, mads
        Of each feature over sounding frames; a MAD is a median absolute deviation.
    usual_distance
        The median distance between frames of unrelated birds.
    limits
        The distance under which intervals of 1, 2, ... frames are similar.
    own_distance
        The song distance between stretches of one bird's own song, as a median over birds.
    unrelated
        For each score, its 5th, 50th and 95th percentile over pairs of unrelated birds.
    """

    medians: list[float]
    mads: list[float]
    usual_distance: float = 1.0
    limits: list[float] = field(default_factory=list)
    own_distance: float = 0.0
    unrelated: dict[str, list[float]] = field(default_factory=dict)
    birds: list[str] = field(default_factory=list)

    def scaled(self, values: np.ndarray) -> np.ndarray:
        """The features' `values`, shape (n_features, n), in MADs from the median."""
        scaled = (values - np.c_[self.medians]) / np.c_[self.mads]
        return np.ascontiguousarray(scaled.clip(-_FARTHEST_MADS, _FARTHEST_MADS), np.float32)

    @property
    def stranger_distance(self) -> float:
        """The median song distance between unrelated birds."""
        return self.unrelated["song_distance"][1]

    @property
    def kin_distance(self) -> float:
        """Closer birds share a song. The nearest of many strangers falls short of this."""
        return self.stranger_distance - (self.stranger_distance - self.own_distance) / 3

    def to_json(self) -> str:
        """The text of a file that `read_calibration` reads."""
        text = json.dumps(asdict(self))
        rounded = json.loads(text, parse_float=lambda x: float(f"{float(x):.6g}"))
        return json.dumps(rounded, indent=1) + "\n"


@cache
def zebra_finch() -> Calibration:
    return Calibration(**json.loads((files(__package__) / "zebra_finch.json").read_bytes()))


def read_calibration(place: Place) -> Calibration:
    """Read what `birdsong calibrate` wrote."""
    from pydantic import TypeAdapter

    path = find_path(place)
    saved = path.read_bytes()
    try:
        read = TypeAdapter(Calibration).validate_python(json.loads(saved))
        sizes = len(read.medians), len(read.mads), len(read.limits)
        scales = [*read.mads, *read.limits, read.usual_distance]
        if not (
            sizes == (N_FEATURES, N_FEATURES, 2 * REACH + 1)
            and all(len(read.unrelated.get(name, ())) == 3 for name in zebra_finch().unrelated)
            and np.isfinite([*read.medians, *scales, read.stranger_distance]).all()
            and min(*scales, read.stranger_distance - read.own_distance) > 0
        ):
            raise ValueError("its constants are incomplete or out of range")
    except ValueError as error:
        raise ValueError(
            f"{path} is not a whole calibration; make one with `birdsong calibrate`."
        ) from error
    return read


def fit_scale(birds: Sequence[Repertoire], rng: np.random.Generator) -> Calibration:
    """Fit the medians and MADs to `birds`, each of whom counts equally."""
    frames = np.hstack(
        [rng.choice(bird.values[:, bird.sounding], _DRAWS, axis=1) for bird in birds]
    )
    medians = np.median(frames, axis=1)
    mads = np.median(np.abs(frames - medians[:, None]), axis=1)
    return Calibration(medians.tolist(), mads.clip(_LEAST_MAD).tolist())


def fit_limits(
    scale: Calibration, strangers: Sequence[tuple[Repertoire, Repertoire]], rng: np.random.Generator
) -> Calibration:
    """Add the distances between intervals, from pairs of unrelated birds."""
    scaled = {bird: scale.scaled(bird.values) for pair in strangers for bird in pair}
    draws = _INTERVAL_PAIRS // len(strangers)

    def distances(length: int) -> np.ndarray:
        drawn = {}
        for bird, values in scaled.items():
            firsts = np.concatenate([np.arange(a, b - length + 1) for a, b in bird.spans])
            if len(firsts):
                drawn[bird] = values[:, rng.choice(firsts, (draws, 1)) + np.arange(length)]
        pairs = [(drawn[a], drawn[b]) for a, b in strangers if a in drawn and b in drawn]
        return np.concatenate([[], *(np.abs(a - b).mean(axis=(0, 2)) for a, b in pairs)])

    limits: list[float] = []
    for length in range(1, 2 * REACH + 2):
        found = distances(length)  # A species may have no syllables so long.
        limits.append(float(np.quantile(found, P_SIMILAR)) if len(found) else limits[-1])
    usual = float(np.median(distances(1)))
    return replace(scale, usual_distance=usual, limits=[max(x, _LEAST_MAD) for x in limits])
