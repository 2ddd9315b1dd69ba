"""Run any experiment: a built-in one, a variation on one, or a user's own."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pandas as pd

from birdsong import Progress, no_progress
from birdsong.files import (
    Place,
    Run,
    check_settings,
    find_path,
    merge_settings,
    nearest_name,
    read_toml,
)
from birdsong.files.code import import_from
from experiments.catalogue import SCORECARD, design_file, find, summaries, tutoring_names


def run_experiment(
    experiment: Place | Mapping[str, Any],
    output: Place,
    *,
    tutors: Sequence[Place] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    allow: str | Iterable[str] = (),
    force: bool = False,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Run an experiment, and write `results.csv` and `report.html` into the folder `output`.

    Parameters
    ----------
    experiment
        A built-in experiment's name, a TOML file, or a dict with the keys of such a file. One with
        the key `experiment` starts from that built-in experiment, and replaces the keys it gives.
    tutors
        Recordings or folders, one for each tutor to replace, from the main tutor on.
    workers, scheduler
        How many processes to use (by default one for each core), or a Dask scheduler's address.
    allow
        The modules of your own that the parts of a saved `bird` may be imported from.
    force
        Replace a different run in `output`.
    progress
        Called with the name of each step, how much of it is done, and how much there is in all.

    Returns
    -------
    The table in `results.csv`.
    """
    values, source = _describe(experiment)
    name, base = values.pop("experiment", None), Path(source).parent
    if name is not None and name not in (*tutoring_names(), SCORECARD):
        if tutors or workers or scheduler:
            raise ValueError(
                f"{find(str(name)).name} raises no birds; "
                "leave out --tutor, --workers and --scheduler."
            )
        return _run_paper(str(name), values, source, output, force, progress)

    from experiments.cohort.nursery import Nursery, Workers
    from experiments.cohort.settings import shared_settings
    from experiments.tutoring.design import Design
    from experiments.tutoring.run import run_design

    if source:
        import_from(base)
    nursery = Nursery(output, Workers(workers, scheduler), force, progress)
    if name == SCORECARD:
        from experiments.findings.run import Scorecard, run_scorecard

        if tutors:
            raise ValueError("the scorecard has tutors of its own; leave out --tutor.")
        return run_scorecard(check_settings(values, Scorecard, source), nursery)["results"]
    if name is None and not nearest_name("conditions", values):
        raise ValueError(
            f"{source or 'the description'}: names no experiment; add a line such as "
            'experiment = "vowels", or describe your own `conditions`.'
        )
    built_in = read_toml(design_file(name)) if name else {}
    if values.get("bird"):
        built_in.pop("individuality", None)  # A saved bird is the individual that he is.
    shared = merge_settings(shared_settings(built_in.items()), shared_settings(values.items()))
    design = check_settings(built_in | values | shared, Design, source)
    given = [fspath(t) for t in ([tutors] if isinstance(tutors, str | PathLike) else tutors)]
    return run_design(design, base, given, nursery, allow)


def _describe(experiment: Place | Mapping[str, Any]) -> tuple[dict[str, Any], str]:
    """An experiment's keys, and the file that they came from, if any."""
    if isinstance(experiment, Mapping):
        return dict(experiment), ""
    name = fspath(experiment)
    if name not in summaries() and (Path(name).suffix or Path(name).is_file()):
        return read_toml(name), str(find_path(name))
    return {"experiment": name}, ""


def _run_paper(
    name: str, values: dict[str, Any], source: str, output: Place, force: bool, progress: Progress
) -> pd.DataFrame:
    paper = find(name)
    settings = check_settings(values, paper.settings, source)
    paths = {
        key: find_path(value, Path(source).parent)
        for key, value in settings
        if isinstance(value, Path)
    }
    settings = settings.model_copy(update=paths)
    run = Run(f"experiment {name}", settings.model_dump(mode="json"), files=paths.values())
    with run.output(output, force) as folder:
        paper.run(settings, folder, progress).methods(run.record()).write(folder / "report.html")
        run.write_record(folder)
    return pd.read_csv(Path(output, "results.csv"))
