"""The report of a bird: the story of his song, in order."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import pandas as pd

import synth
from birdsong.analysis import Comparison, compare
from birdsong.analysis.subjects import heard
from birdsong.bird import Bird
from birdsong.files import Run
from birdsong.part_settings import described
from birdsong.report import bird_figures as draw
from birdsong.report.bird_stages import THRESHOLD_DB, durations_by_day, stage_songs
from birdsong.report.development import plot_durations
from birdsong.report.export import attach_numbers
from birdsong.report.figures import new_figure, plot_spectrogram, plot_transitions
from birdsong.report.page import Page
from birdsong.report.renditions import around, rendition, with_songemes
from birdsong.report.scores import add_scores, add_verdict
from birdsong.singer import SUBSONG
from birdsong.song import Song, Syllable, Tutor

if TYPE_CHECKING:
    from birdsong.segmentation.sources import Source

_SHOWN_S = 2.5
_MOST_TYPES = 24


def aligned_pair(bird: Bird, tutor: Tutor | Source | None = None) -> tuple[Song, Song]:
    """A stretch of his tutor's song, and the bird singing the same syllables at the same times.

    `tutor` is one of his tutors, as `hear` gives or takes him. By default it is `find_tutor`'s.
    """
    tutor = bird.find_tutor() if tutor is None else heard(tutor)  # type: ignore[arg-type]
    names = {label: name for label, name in _names(bird, tutor).items() if name in bird.origins}
    song, run = _stretch(tutor, names)
    if not (shared := [replace(s, label=names[s.label]) for s in run if s.label in names]):
        raise ValueError(f"he sings none of the syllables of {tutor.name}. {_subtitle(bird)}")
    model = around(song, shared)
    return model, bird.echo(model.syllables)


def bird_summary(bird: Bird) -> Page:
    """A page with the song of `bird` beside his tutor's, for a notebook."""
    page = Page("A simulated pupil", _subtitle(bird))
    _add_song(page, bird, _model(bird, bird.tutor))
    return page


def bird_page(
    bird: Bird,
    stages: Mapping[str, Song] | None = None,
    tutor: Tutor | None = None,
    record: Mapping[str, Any] | None = None,
) -> Page:
    """The whole report on a simulated `bird`.

    Parameters
    ----------
    stages
        His `stage_songs`, if they have been made already.
    tutor
        Whom to show him beside and score him against. By default, his main tutor, if he is found.
    record
        What the run writes as `run.json`, for the methods.
    """
    page, absence = Page("A simulated pupil", _subtitle(bird)), ""
    try:
        tutor = tutor or bird.find_tutor()
    except ValueError as error:
        absence = str(error).rpartition("; ")[0]
    scores, model = _add_opening(page, bird, tutor, absence), _model(bird, tutor)
    for message in tutor.skipped if tutor else ():
        page.note(f"Skipped {message}")
    _add_song(page.section("Song"), bird, model)
    _add_development(page, bird, stages or stage_songs(bird), model)
    if bird.origins:
        _add_syllables(page, bird, tutor)
    if bird.song.gesture is not None:
        _add_gestures(page, _opening(bird.song))
    if any(memory.picture for memory in bird.history.memories):
        _add_slices(page, bird)
    if bird.origins:
        _add_syntax(page, bird, tutor)
    if scores:
        about = f"His song against that of {scores.tutor_name}, in that tutor's own type names."
        add_scores(page.section("Scores", about), scores)
    record = record or Run("learn").record(seed=bird.history.seed)
    return page.methods({**record, "settings": _settings(bird)})


def _settings(bird: Bird) -> dict[str, Any]:
    """For the methods: tutors by name, and only those constants that are not at their defaults."""
    settings = bird.upbringing.model_dump(mode="json")
    for lesson in settings["lessons"]:
        lesson["tutor"] = lesson["tutor"] and PurePath(lesson["tutor"]).name
    return settings | {"parameters": bird.upbringing.parameters.model_dump(exclude_defaults=True)}


def _subtitle(bird: Bird) -> str:
    tutors = " and ".join(dict.fromkeys(name for name in bird.origins.values() if name))
    song = f"with a song learned from {tutors}" if tutors else "with a song of his own invention"
    voice = described(bird.upbringing.voice)[0]
    return (
        f"He is {bird.days[-1]} days old, {song if bird.origins else 'and still in subsong'}. "
        f"All his sound comes from {'his syrinx' if voice == 'syrinx' else voice}."
    )


def _add_opening(page: Page, bird: Bird, tutor: Tutor | None, absence: str) -> Comparison | None:
    """Say how good the copy is, or why there is none to score."""
    why = "nothing that he sings is heard as song"  # A bird who only hisses is still a result.
    if not bird.origins:
        why = "he is too young to have copied anything"
    elif tutor is None:
        why = absence if any(bird.origins.values()) else "he has copied no tutor"
    else:
        with suppress(ValueError):
            scores = compare(tutor, bird)
            add_verdict(page, scores)
            if set(bird.origins.values()) - {None, tutor.name}:
                page.note(f"The scores are against {tutor.name}, and leave out his other tutors.")
            return scores
    page.summary(f"There are no scores, since {why}.")
    return None


def _names(bird: Bird, tutor: Tutor) -> dict[str, str]:
    """The name under which he remembers each of a tutor's types. One that clashed has a number."""
    labels = {syllable.label for bout in tutor.bouts for syllable in bout}
    memory = next((m for m in bird.history.memories if m.tutor == tutor.name), None)
    return {
        label: name
        for name in (memory.syllables if memory else ())
        for label in labels
        if name == label or (name not in labels and re.fullmatch(rf"{re.escape(label)}\d+", name))
    }


def _stretch(tutor: Tutor, names: Mapping[str, str]) -> tuple[Song, list[Syllable]]:
    """The stretch of a tutor's song that holds the most of these types."""
    stretches = [
        (song, [s for s in song.syllables[i:] if s.offset_s - first.onset_s < _SHOWN_S] or [first])
        for song in tutor.excerpts
        for i, first in enumerate(song.syllables)
    ]
    return max(stretches, key=lambda pair: len(names.keys() & {s.label for s in pair[1]}))


def _model(bird: Bird, tutor: Tutor | None) -> dict[str, Song]:
    """The tutor's player, with the bird's names for his syllables, if there is a tutor."""
    if tutor is None:
        return {}
    names = _names(bird, tutor)
    song, run = _stretch(tutor, names)
    renamed = [replace(s, label=names.get(s.label, s.label)) for s in run]
    return {f"Tutor: {tutor.name}": around(song, renamed)}


def _opening(song: Song) -> Song:
    rows = round(_SHOWN_S * synth.GESTURE_RATE_HZ)
    gesture = None if song.gesture is None else synth.Gesture(song.gesture.values[:rows])
    syllables = tuple(
        replace(s, offset_s=min(s.offset_s, _SHOWN_S))
        for s in song.syllables
        if s.onset_s < _SHOWN_S and s.label != SUBSONG
    )
    return Song(song.sound.clip(0, _SHOWN_S), syllables, song.name, gesture)


def _add_song(page: Page, bird: Bird, model: Mapping[str, Song]) -> None:
    if model:
        page.players({**model, "Pupil": _opening(bird.song)})
    page.player(bird.song if bird.origins else bird.song.sound, "Pupil, at length")


def _add_development(
    page: Page, bird: Bird, stages: Mapping[str, Song], model: Mapping[str, Song]
) -> None:
    page.section("Development", "The start of what he sang at each age, in his own order and time.")
    page.players(
        {**{title.capitalize(): _opening(song) for title, song in stages.items()}, **model}
    )
    if len(durations := durations_by_day(bird, stages)):
        figure, ax = new_figure(9.6, 4)
        plot_durations(durations, ax)
        page.figure(
            figure,
            "Each dot is one sound, in the colour of the syllable that he was singing. It lasts "
            f"while its level stays within {THRESHOLD_DB} dB of his loud moments.",
        )
    if len(bird.curve):
        figure, ax = new_figure(6, 3)
        draw.plot_learning_curve(bird, ax)
        page.figure(figure, "The learning curve, as he hears it.")


def _add_syllables(page: Page, bird: Bird, tutor: Tutor | None) -> None:
    page.section("Syllables", "The marks are songemes, each numbered by its class.")
    labels = {name: label for label, name in _names(bird, tutor).items()} if tutor else {}
    alone: dict[str, Song] = {}
    for program in list(bird.history.stages[-1].programs.values())[:_MOST_TYPES]:
        name, remembered = program.name, bird.history.remembered
        pupil, aim = bird.echo([Syllable(0, 0, name)]), remembered[program.aim]
        songs = {f"{name}: pupil": with_songemes(pupil, aim.cuts, aim.classes)}
        if tutor and name in labels:
            length_s = pupil.syllables[0].offset_s - pupil.syllables[0].onset_s
            model, own = rendition(tutor, labels[name], length_s), remembered[name]
            songs = {f"{name}: tutor": with_songemes(model, own.cuts, own.classes)} | songs
            page.players(songs, side_by_side=True)
        else:
            alone |= songs
    for first in range(0, len(alone), 2):
        page.players(list(alone.items())[first : first + 2], side_by_side=True)


def _add_syntax(page: Page, bird: Bird, tutor: Tutor | None) -> None:
    page.section("Syntax", "An arrow's width is its share of what follows a syllable.")
    graphs = {}
    if tutor:
        names = _names(bird, tutor)
        graphs["Tutor"] = [[names.get(s.label, s.label) for s in bout] for bout in tutor.bouts]
    graphs["Pupil"] = bird.phrases(200)
    labels = sorted({label for bouts in graphs.values() for bout in bouts for label in bout})
    for name, bouts in graphs.items():
        figure, ax = new_figure(4.4, 4.4)
        plot_transitions(bouts, ax, labels).set_title(name)
        page.figure(figure)


def _add_gestures(page: Page, song: Song) -> None:
    assert song.gesture is not None
    page.section("Gestures", "The ten controls that make the song.")
    heights = [4] + [1] * len(synth.CONTROLS)
    figure, axes = new_figure(9.6, 7, nrows=len(heights), sharex=True, height_ratios=heights)
    figure.set_layout_engine(None)  # Fitting eleven axes would take longer than drawing them.
    figure.subplots_adjust(0.13, 0.07, 0.99, 0.99, hspace=0.25)
    plot_spectrogram(song, axes[0]).set_xlabel("")
    draw.plot_gesture(song.gesture, axes[1:])
    # One table of the gesture serves all the panels.
    table = pd.DataFrame(song.gesture.values, columns=[control.name for control in synth.CONTROLS])
    table.insert(0, "time_s", song.gesture.time_s)
    for ax in axes:
        attach_numbers(ax, table if ax is axes[0] else table[:0])
    page.figure(figure, alt="A spectrogram of his song, over each control against time.")
    figure, ax = new_figure(6, 4)
    draw.plot_bifurcation(song, ax)
    page.figure(
        figure,
        "Each syllable's path across the bifurcation diagram. The labia oscillate in the shaded "
        "region: a low harmonic stack near the saddle-node curve, and a tone far above it.",
    )


def _add_slices(page: Page, bird: Bird) -> None:
    page.section("Slices", "No labels are given: each slice is clustered against the others.")
    figure, axes = new_figure(9.6, 4, ncols=2)
    draw.plot_listening_slices(bird, axes)
    page.figure(figure, "The cells of the listening slices, coloured by songeme class.")
    figure, axes = new_figure(9.6, 4, ncols=2)
    draw.plot_motor_map(bird, *axes)
    page.figure(
        figure,
        "Cells of a listening slice by class, cells of a motor slice by region, "
        "and the strongest Hebbian link of each listening cell.",
    )
