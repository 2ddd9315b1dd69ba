"""The report of a comparison, and its parts for other reports."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from birdsong.analysis.copies import NEW
from birdsong.analysis.repertoire import FRAME_S
from birdsong.analysis.sections import local_similarity
from birdsong.analysis.summary import MEANINGS, score_rows, syllable_rows, verdict, yardsticks
from birdsong.report.figures import new_figure, plain, plot_transitions
from birdsong.report.page import Page
from birdsong.report.spectrogram import label_colour
from birdsong.song import Song, Syllable
from synth import Sound

if TYPE_CHECKING:
    from collections.abc import Sequence

    from matplotlib.axes import Axes

    from birdsong.analysis import Comparison

_SHOWN_S = 4.0
_MOST_TYPES = 30
_MARGIN_S = 0.02


def plot_similarity_matrix(comparison: Comparison, ax: Axes) -> Axes:
    """Draw on `ax` the local similarity and sections of a `comparison`'s typical pair of bouts.

    At most the first 4 s of the tutor's bout is shown.
    """
    tutor, pupil, calibration = comparison.tutor, comparison.pupil, comparison.calibration
    ours, theirs = comparison.typical_bouts
    top, left, right = tutor.starts[ours], pupil.starts[theirs], pupil.starts[theirs + 1]
    bottom = min(tutor.starts[ours + 1], top + round(_SHOWN_S / FRAME_S))
    step = 1 + (right - left) // 2000
    rows, columns = slice(top, bottom, step), slice(left, right, step)
    model, copy = (calibration.scaled(v) for v in (tutor.values[:, rows], pupil.values[:, columns]))
    local = np.abs(model[:, :, None] - copy[:, None]).mean(axis=0)
    sounding = np.outer(tutor.sounding[rows], pupil.sounding[columns])
    width_s, height_s = (right - left) * FRAME_S, (bottom - top) * FRAME_S
    ax.imshow(
        np.where(sounding, local_similarity(local), np.nan),
        cmap="Blues",
        vmin=0.25,
        vmax=1,
        origin="lower",
        aspect="auto",
        extent=(0, width_s, 0, height_s),
    )
    for row, column, length in comparison.matches.sections(theirs):
        if top <= row < bottom:
            along = np.array([0, length])
            ax.plot((column - left + along) * FRAME_S, (row - top + along) * FRAME_S, c="#e8590c")
    for s in tutor.bouts[ours].syllables:
        if s.offset_s <= height_s:
            ax.axhspan(s.onset_s, s.offset_s, 0.985, 1, color=label_colour(s.label), linewidth=0)
            middle_s = (s.onset_s + s.offset_s) / 2
            ax.text(1.01, middle_s, plain(s.label), transform=ax.get_yaxis_transform(), va="center")
    ax.set(xlim=(0, width_s), ylim=(0, height_s), xlabel="Pupil (s)", ylabel="Tutor (s)")
    return ax


def typical_pair(comparison: Comparison) -> tuple[Song, Song]:
    """A bout of the tutor's, and one of the pupil's in the tutor's names."""
    ours, theirs = comparison.typical_bouts
    return comparison.tutor.bouts[ours], comparison.copies[theirs]


def add_verdict(page: Page, comparison: Comparison) -> Page:
    """Open `page` with a sentence on how good the copy is, and the `comparison`'s main figures."""
    page.summary(verdict(comparison)).define(MEANINGS)
    copied, missed = len(comparison.copied), len(comparison.missed)
    return page.highlights(
        {
            "imitation score": round(comparison.imitation),
            "types copied": f"{copied} of {copied + missed}",
            "types improvised": len(comparison.improvised),
            "similarity": f"{comparison.similarity:.0f}%",
        }
    )


def add_scores(page: Page, comparison: Comparison) -> Page:
    """Add a `comparison`'s scores, syllable fates and matrix to the open section of `page`."""
    page.table(score_rows(comparison), yardsticks(comparison))
    page.define(MEANINGS)
    page.table(
        syllable_rows(comparison),
        "A type is copied if half of its sound is found in the pupil, or if one of his types is "
        "mostly a copy of it. Renditions and copies are counted in the bouts that were compared. "
        "Improvised types bear the names that they have in the pupil's own recordings.",
    )
    figure, ax = new_figure(7.2, 5.2)
    plot_similarity_matrix(comparison, ax)
    return page.figure(
        figure,
        "The similarity matrix of a typical pair of bouts. Darker frames are more alike, and "
        "orange lines are the similar sections.",
    )


def comparison_page(comparison: Comparison) -> Page:
    """The report of `birdsong compare`, for a `comparison` of two birds."""
    page = Page(f"{comparison.pupil_name} against {comparison.tutor_name}")
    add_verdict(page, comparison)
    page.section(
        "Listen",
        "A typical pair of bouts. The pupil's syllables bear the names of those that they copy, "
        "or ? if they copy none.",
    )
    titles = f"Tutor: {comparison.tutor_name}", f"Pupil: {comparison.pupil_name}"
    page.players(zip(titles, typical_pair(comparison), strict=True))
    _add_syllables(page, comparison)
    page.section(
        "Scores",
        "Similarity, accuracy and sequential match follow the procedure of Sound Analysis Pro. "
        "They were not checked against that program, so do not pool them with its scores.",
    )
    add_scores(page, comparison)
    page.section("Syntax", "A wider arrow is a likelier transition. A faint type is never sung.")
    new = any(s.label == NEW for bout in comparison.copies for s in bout.syllables)
    labels = [*sorted(set(comparison.tutor.labels)), *[NEW] * new]
    for title, bouts in (("Tutor", comparison.tutor.bouts), ("Pupil", comparison.copies)):
        figure, ax = new_figure(4.4, 4.4)
        plot_transitions([bout.syllables for bout in bouts], ax, labels).set_title(title)
        page.figure(figure)
    return page.notes(comparison.notes)


def _add_syllables(page: Page, comparison: Comparison) -> None:
    page.section("Syllables", "Each of the tutor's types, of its usual length, beside its copy.")
    for fate in comparison.syllables[:_MOST_TYPES]:
        label = fate.label
        if fate.fate == "improvised":
            songs = {f"Pupil's {label}: improvised": _usual(comparison.pupil.bouts, label, NEW)}
        elif fate.fate == "missed":
            songs = {f"{label}: tutor, missed": _usual(comparison.tutor.bouts, label, label)}
        else:
            songs = {f"{label}: tutor": _usual(comparison.tutor.bouts, label, label)}
            if fate.copies:
                songs[f"{label}: pupil"] = _usual(comparison.copies, label, label)
            else:
                songs[f"{label}: pupil, as another type"] = _best_section(comparison, label)
        page.players(songs, side_by_side=True)


def _usual(bouts: Sequence[Song], label: str, shown: str) -> Song:
    """The rendition of median length, by itself."""
    found = [(bout, s) for bout in bouts for s in bout.syllables if s.label == label]
    bout, s = sorted(found, key=lambda pair: pair[1].offset_s - pair[1].onset_s)[len(found) // 2]
    return _alone(bout.sound.clip(s.onset_s, s.offset_s), shown)


def _best_section(comparison: Comparison, label: str) -> Song:
    """The stretch of the pupil's song in which the most of one rendition was found."""
    tutor, pupil, matches = comparison.tutor, comparison.pupil, comparison.matches
    found = np.where((tutor.labels == label)[:, None], matches.accurate, -1)
    index, bout = np.unravel_index(found.argmax(), found.shape)
    across = matches.facing[bout, slice(*tutor.spans[index])]
    times_s = (across[across >= 0] - pupil.starts[bout]) * FRAME_S
    middle_s, copy = np.median(times_s), comparison.copies[bout]
    host = min(copy.syllables, key=lambda s: max(s.onset_s - middle_s, middle_s - s.offset_s))
    return _alone(copy.sound.clip(times_s.min(), times_s.max() + FRAME_S), host.label)


def _alone(sound: Sound, label: str) -> Song:
    padded = Sound(np.pad(sound.samples, round(_MARGIN_S * sound.rate_hz)), sound.rate_hz)
    return Song(padded, (Syllable(_MARGIN_S, _MARGIN_S + sound.duration_s, label),))
