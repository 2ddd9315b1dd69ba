"""`birdsong measure`."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from birdsong.analysis.measurements import Measured, Measurements
from birdsong.analysis.phrases import Labelled
from birdsong.analysis.subjects import Subject, notes_on, source_of
from birdsong.analysis.threads import in_threads
from birdsong.commands.birds import hear_each, hearing_options, named
from birdsong.files import Place, Run, write_table
from birdsong.segmentation import hear
from birdsong.segmentation.sources import gather
from birdsong.song import Progress, Song, Tutor, no_progress
from synth import Sound


def measure(
    *birds: Subject,
    one_bird: bool = False,
    annotations: Place | bool | None = None,
    examples: Place | None = None,
    ignore: str | Iterable[str] = (),
    channel: int | None = None,
    output: Place | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> Measurements:
    """Measure every syllable of each bird, and sum up each type and each bird.

    Parameters
    ----------
    birds
        Each is a file, a folder, a `Sound` or a saved bird's folder, which are heard; or a `Tutor`,
        a `Song` with syllables or a learned bird, whose syllables are known already.
    one_bird
        They are one bird's days. They are heard together, and so share type names.
    annotations, examples, ignore, channel
        As for `hear`. A folder of labels may hold a subfolder named for each bird.
    output, force
        A folder for the report and the tables, and whether to write over a different run there.
    progress
        Called with the name of each step, how much of it is done, and how much there is in all.

    Returns
    -------
    Measurements
        With the data frames `syllables`, `types` and `birds`.
    """
    hearing = hearing_options(annotations, examples, ignore, channel)
    sources = {name: source_of(bird) for name, bird in named(birds, 1).items()}
    if output is None:
        return _measure(sources, one_bird, hearing, progress)
    run = Run("measure", {"one_bird": one_bird}, birds, hearing=hearing)
    with run.output(output, force) as folder:
        result = _measure(sources, one_bird, hearing, progress)
        progress("Writing the report", 0, 1)
        from birdsong.report import measurements_page

        for name in ("syllables", "types", "birds"):
            write_table(folder / f"{name}.csv", getattr(result, name).round(6))
        run.write_record(folder, notes=result.notes)
        record = json.loads((folder / "run.json").read_bytes())
        measurements_page(result).methods(record).write(folder / "report.html")
        progress("Writing the report", 1, 1)
    return result


def _measure(
    sources: Mapping[str, Any], one_bird: bool, hearing: Mapping[str, Any], progress: Progress
) -> Measurements:
    known: dict[str, Labelled] = {
        name: source
        for name, source in sources.items()
        if isinstance(source, Tutor) or (isinstance(source, Song) and source.syllables)
    }
    unheard = {name: source for name, source in sources.items() if name not in known}
    measured: dict[str, Measured | None] = {}
    notes: list[str] = []

    channel = hearing["channel"]

    def of(name: str, bird: Labelled) -> Measured:
        return Measured.of(_with_sound(sources[name], bird, channel))

    if unheard and one_bird:
        tutor = hear(*unheard.values(), **hearing, progress=progress)
        days = {name: _day(tutor, source, channel) for name, source in unheard.items()}
        known |= {name: day for name, day in days.items() if day.recordings}
        notes = notes_on(replace(tutor, name="All days"))
        notes += [f"No song was heard in {n}." for n in days if n not in known]
    elif unheard:
        measured, notes = hear_each(unheard, hearing, of, int(not known), progress)
    if known:
        found = in_threads("Measuring", lambda name: of(name, known[name]), list(known), progress)
        measured |= zip(known, found, strict=True)
    return Measurements.of({name: measured.get(name) for name in sources}, one_bird, notes)


def _day(tutor: Tutor, source: Any, channel: int | None) -> Tutor:
    """The part of what was heard that came from `source`, named as if it were heard alone."""
    heard = {r.path.resolve() if r.path else r.sha256: r for r in tutor.recordings}
    takes, _ = gather([source], channel)
    names = {take.path.resolve() if take.path else take.sha256(): take.name for take in takes}
    own = (replace(heard[key], name=name) for key, name in names.items() if key in heard)
    return replace(tutor, recordings=tuple(own))


def _with_sound(source: Any, bird: Labelled, channel: int | None) -> Labelled:
    """A sound in memory leaves no file to go back to, and its excerpts are not the whole of it."""
    if source is bird or not isinstance(bird, Tutor) or bird.recordings[0].path:
        return bird
    (take,), _ = gather([source], channel)
    assert isinstance(take.origin, Sound)
    return Song(take.origin, bird.recordings[0].syllables, take.name)
