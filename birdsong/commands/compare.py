"""`birdsong compare` and `birdsong calibrate`."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, overload

from birdsong.analysis.calibration import Calibration, read_calibration, zebra_finch
from birdsong.analysis.colony import Colony, compare_colony, fit_calibration
from birdsong.analysis.repertoire import Repertoire, sample_bouts
from birdsong.analysis.result import Comparison
from birdsong.analysis.subjects import Subject, name
from birdsong.commands.birds import hear_each, hearing_options, named
from birdsong.files import Place, Run, output_file, write_table
from birdsong.song import Progress, Tutor, no_progress

MOST_BIRDS = 300
"""Pairs grow with the square of the birds, and this many take some half an hour on two cores."""


@overload
def compare(tutor: Subject, pupil: Subject, /, **options: Any) -> Comparison: ...
@overload
def compare(*birds: Subject, **options: Any) -> Comparison | Colony: ...
def compare(  # type: ignore[misc]
    *birds: Subject,
    calibration: Calibration | Place | None = None,
    annotations: Place | bool | None = None,
    examples: Place | None = None,
    ignore: str | Iterable[str] = (),
    channel: int | None = None,
    output: Place | None = None,
    force: bool = False,
    progress: Progress = no_progress,
    tutor: Subject | None = None,
    pupil: Subject | None = None,
) -> Comparison | Colony:
    """Score how well a pupil copied his tutor, or every pair of a colony.

    Parameters
    ----------
    birds
        A tutor and then his pupil, or three birds or more. Each is a file, a folder, a `Sound`, a
        `Song`, a `Tutor` from `hear`, or a learned bird. A saved bird stands for his `song.wav`.
    calibration
        What `calibrate` gave or wrote. By default, that of zebra finches.
    annotations, examples, ignore, channel
        As for `hear`. A folder of labels may hold a subfolder named for each bird.
    output, force
        A folder for the report and the scores, and whether to write over a different run there.
    progress
        Called with the name of each step, how much of it is done, and how much there is in all.
    tutor, pupil
        Two birds, by keyword.

    Returns
    -------
    Comparison or Colony
        For two birds, or for more.
    """
    birds = (*([] if tutor is None else [tutor]), *birds, *([] if pupil is None else [pupil]))
    hearing = hearing_options(annotations, examples, ignore, channel)
    subjects = _checked(birds, 2)
    scale = calibration or zebra_finch()
    if not isinstance(scale, Calibration):
        scale = read_calibration(scale)

    def work() -> Comparison | Colony:
        sung, notes = hear_each(subjects, hearing, _repertoire, 2, progress)
        if len(birds) > 2:
            return replace(compare_colony(sung, scale, progress), notes=tuple(notes))
        model, copy = sung.values()
        assert model and copy
        return Comparison(name(birds[0]), name(birds[1]), model, copy, scale, tuple(notes))

    if output is None:
        return work()
    settings = {
        "calibrated_on": scale.birds,
        "stranger_distance": round(scale.stranger_distance, 4),
    }
    run = Run("compare", settings, birds, [calibration], hearing)
    with run.output(output, force) as folder:
        result = work()
        progress("Writing the report", 0, 1)
        _write(result, run, folder)
        progress("Writing the report", 1, 1)
    return result


def calibrate(
    *birds: Subject,
    annotations: Place | bool | None = None,
    examples: Place | None = None,
    ignore: str | Iterable[str] = (),
    channel: int | None = None,
    output: Place | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> Calibration:
    """Fit the scales of `compare`, and what strangers score, to your own colony or species.

    Parameters
    ----------
    birds
        Three adults or more, given as to `compare`. Most pairs must have had different tutors;
        those who clearly share a song are not counted as strangers.
    annotations, examples, ignore, channel
        As for `compare`.
    output, force
        A JSON file to write, and whether to write over a different one.
    progress
        Called with the name of each step, how much of it is done, and how much there is in all.

    Returns
    -------
    Calibration
        For the `calibration` of `compare`, as the file is.
    """
    subjects = _checked(birds, 3)
    hearing = hearing_options(annotations, examples, ignore, channel)
    with nullcontext() if output is None else output_file(output, force) as draft:
        sung, _ = hear_each(subjects, hearing, _repertoire, len(subjects), progress)
        fitted = fit_calibration({key: bird for key, bird in sung.items() if bird}, progress)
        if draft:
            draft.write_text(fitted.to_json(), encoding="utf-8")
    return fitted


def _checked(birds: tuple[Subject, ...], fewest: int) -> Mapping[str, Subject]:
    if len(birds) > MOST_BIRDS:
        raise ValueError(
            f"{len(birds):,} birds were given; give at most {MOST_BIRDS}, with one folder for each."
        )
    return named(birds, fewest, repeats=len(birds) == 2)


def _repertoire(_: str, tutor: Tutor) -> Repertoire:
    return Repertoire.of(sample_bouts(tutor))


def _write(result: Comparison | Colony, run: Run, folder: Path) -> None:
    from birdsong.report import colony_page, comparison_page

    if isinstance(result, Colony):
        page = colony_page(result)
        write_table(folder / "scores.csv", result.scores)
        write_table(folder / "birds.csv", result.birds)
    else:
        page = comparison_page(result)
        (folder / "scores.json").write_text(json.dumps(result.to_dict(), indent=2))
    run.write_record(folder, notes=result.notes)
    page.methods(json.loads((folder / "run.json").read_bytes())).write(folder / "report.html")
