"""A comparison in words and rows, for the terminal and the report alike."""

from __future__ import annotations

from math import isnan
from typing import TYPE_CHECKING

from birdsong.analysis.calibration import Calibration, zebra_finch
from birdsong.analysis.result import SCORES, Comparison

if TYPE_CHECKING:
    from birdsong.analysis.colony import Colony

MEANINGS = {
    "imitation score": "how closely each moment of either song is matched in the other; over 100 "
    "is closer than a bird's own motifs are to each other",
    "song distance": "how far a 68 ms moment of either song lies from its match in the other",
    "similarity": "the percentage of the tutor's sound that is found in the pupil's",
    "accuracy": "how close those parts are, moment by moment; only the same recording scores 100",
    "sequential match": "the percentage of copied syllables that keep their order and spacing",
    "rhythm": "how well durations and the times between onsets agree, up to 100",
    "syntax": "which syllable follows which; its score is the percentage of transitions shared",
    "syllable EMD": "how far apart the two birds' syllables lie, where 0 is the same",
}

SCORING = (
    "Song distance is the mean distance from 68 ms of one bird's spectrogram and acoustic features "
    "to its nearest match in the other's, taken both ways; the imitation score scales it from "
    "unrelated birds (0) to the tutor's own renditions (100). "
    "Similarity, accuracy and sequential match follow the procedure of Sound Analysis Pro, with "
    "departures that birdsong's manual lists, and are not comparable with that program's scores."
)
MEASURING = (
    "A rendition's pitch is the median fundamental of its periodic 14.5 ms frames, and its other "
    "features are means over 9 ms multitaper frames from 0.4 to 10 kHz. The entropies of "
    "durations, gaps, rhythm and syntax follow Koch, Marks and Roberts (eLife 101111)."
)

_TITLES = {
    "imitation": "Imitation score",
    "sequential": "Sequential match",
    "syllable_emd": "Syllable EMD",
    "song_distance": "Song distance",
}
# The real pupils that we have score about 60.
_GRADES = ((90, "a very close"), (70, "a close"), (45, "a fair"))


def verdict(comparison: Comparison) -> str:
    """One sentence that says how good the copy in `comparison` is, to open a report."""
    score, copied = round(comparison.imitation), len(comparison.copied)
    grade = next((words for least, words in _GRADES if score >= least), "a poor")
    opening = f"The pupil sings {grade} copy"
    if comparison.song_distance >= comparison.calibration.kin_distance:
        opening = "The pupil's song is too little like the tutor's to be called a copy"
    own = comparison.anchor == comparison.own_distance
    himself = "the tutor himself" if own else "a typical bird against himself"
    return (
        f"{opening}: his imitation score is {score}, where a stranger scores 0 and {himself} 100, "
        f"and he has {copied} of the tutor's {copied + len(comparison.missed)} syllable types."
    )


def score_rows(comparison: Comparison) -> list[dict[str, str]]:
    """Each score, beside the tutor's against himself and that of unrelated birds."""
    rows = []
    for name in SCORES:
        digits = 2 if name in ("syllable_emd", "song_distance") else 0
        low, median, high = (_number(value, digits) for value in comparison.unrelated[name])
        spread = f" ± {comparison.spread[name]:.0f}" if name in comparison.spread else ""
        row = {
            "Score": _TITLES.get(name, name.capitalize()),
            "Pupil": _number(getattr(comparison, name), digits) + spread,
        }
        if comparison.tutor_self:
            row["Tutor himself"] = _number(comparison.tutor_self[name], digits)
        rows.append(row | {"Unrelated": f"{median} ({low} to {high})"})
    return rows


def yardsticks(comparison: Comparison) -> str:
    """What the columns of `score_rows` rest on."""
    parts = [
        f"Bouts compared: {len(comparison.tutor.bouts)} of the tutor's "
        f"and {len(comparison.pupil.bouts)} of the pupil's.",
        "± is the standard deviation over bouts." if comparison.spread else "",
        "The tutor's own scores are for some of his song against the rest."
        if comparison.tutor_self
        else "One bout is too few to score the tutor against himself.",
        "Unrelated: the median and the 5th to 95th percentile among "
        f"{strangers(comparison.calibration)}.",
    ]
    return " ".join(filter(None, parts))


def strangers(calibration: Calibration) -> str:
    """Whom a calibration rests on."""
    kind = "zebra finches" if calibration == zebra_finch() else "birds of your calibration"
    return f"{len(calibration.birds)} {kind}"


def syllable_rows(comparison: Comparison) -> list[dict[str, object]]:
    """The fate of each type."""
    return [
        {
            "Syllable": f"pupil's {s.label}" if s.fate == "improvised" else s.label,
            "Fate": "copied, as another" if s.fate == "copied" and not s.copies else s.fate,
            "Found (%)": round(s.similarity),
            "Renditions": s.renditions,
            "Copies": None if s.fate == "improvised" else s.copies,
            "Duration (ms)": round(1000 * s.duration_s),
        }
        for s in comparison.syllables
    ]


def colony_verdict(colony: Colony) -> str:
    """One sentence on who sings like whom."""
    birds = colony.birds.dropna(subset="song_distance")
    best = birds.loc[birds.song_distance.idxmin()]
    return (
        f"Of the {len(birds)} birds, {birds.shares_song.sum()} share a song with another; the "
        f"closest are {best.likeliest_tutor} and {best.bird}, with an imitation score of "
        f"{round(best.imitation)}, where a stranger scores 0 and a bird against himself 100."
    )


def tutor_rows(colony: Colony) -> list[dict[str, object]]:
    """Each bird's likeliest tutor."""
    return [
        {
            "Bird": row.bird,
            "Likeliest tutor": row.likeliest_tutor,
            "Imitation score": round(row.imitation),
            "Shares his song": "yes" if row.shares_song else "no",
            "Song distance": round(row.song_distance, 2),
            "Runner-up": None
            if isnan(row.runner_up_distance)
            else f"{row.runner_up}, {row.runner_up_distance:.2f}",
        }
        for row in colony.birds.dropna(subset="song_distance").itertuples()
    ]


def _number(value: float, digits: int) -> str:
    return "–" if isnan(value) else f"{value:z.{digits}f}"
