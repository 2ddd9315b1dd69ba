"""Raise the birds that a folder still lacks.

A bird's folder appears in one step, complete with his measurements, under a name that digests all
that shaped him. So the folders are the only record of progress, and a kill cannot corrupt it.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib

from birdsong import Progress, Song, Tutor
from birdsong.files import Place, Run, Settings, digest, output_folder
from birdsong.files.output import MARKER, check_output, holds_run, read_marker, remove_output
from birdsong.files.paths import expand_path
from experiments.cohort.life import MEASURED, Life, Names, Raising, code_digest
from experiments.cohort.own_code import Packed, written
from experiments.cohort.workers import Failure, Task, on_cluster, on_cores

MOST_BIRDS = 100_000


@dataclass(frozen=True)
class Outcome:
    """A bird's folder, relative to the cohort's, and his measurements; or else why he failed."""

    bird: str
    measured: dict[str, Any]
    error: str = ""


@dataclass(frozen=True)
class Workers:
    """`count` local processes, by default one for each core, or else a Dask `scheduler`."""

    count: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.count is not None and self.count < 1:
            raise ValueError(f"workers is {self.count}; use 1 or more, or leave it out.")
        if self.count is not None and self.scheduler:
            raise ValueError("a cluster brings its own workers; give a scheduler or workers.")


@dataclass(frozen=True)
class Nursery:
    """Where a cohort is kept, who raises it, and who is told how far it has come."""

    output: Place
    workers: Workers
    force: bool
    progress: Progress

    @property
    def folder(self) -> Path:
        return expand_path(self.output)


@contextmanager
def raise_cohort(
    lives: Sequence[Life],
    tutors: Mapping[str, Tutor | Failure],
    sources: Mapping[str, Path | Song],
    nursery: Nursery,
    command: str,
    plan: Settings,
    start: Path | None = None,
) -> Iterator[tuple[Path, list[Outcome]]]:
    """Yield a temporary folder, with `run.json`, for tables and a report, and each life's outcome.

    The birds are in `nursery.folder` by then; the rest joins them if the block succeeds.
    A folder of the same `command` resumes if `lives` include all its birds.
    Otherwise it is refused, or if forced emptied of what was written there. The tutors' `sources`
    are never written over, nor is the folder `start` of a saved bird.
    """
    # Defaults would be untrue of a saved bird, and each bird's own file has them all.
    given = plan.model_dump(mode="json", exclude_unset=True, fallback=written)
    run = Run(command, given, sources.values(), [start])
    # A simulated tutor has no files. He follows from his name and the code.
    inputs = {n: run.contents[s] if isinstance(s, Path) else s.name for n, s in sources.items()}
    name_of = Names(inputs, start and [digest(file) for file in sorted(start.glob("bird.*"))])
    names = {life: f"birds/{name_of(life)}" for life in lives}
    folder, kind = nursery.folder, {"cohort": command}
    finished = _make_room(set(names.values()), kind, run.places, nursery)
    failures = _raise_missing(names, finished, tutors, nursery)
    outcomes = [
        Outcome("", {}, failures[name].cause)
        if name in failures
        else Outcome(name, json.loads((folder / name / MEASURED).read_bytes()))
        for name in map(names.__getitem__, lives)
    ]
    with output_folder(nursery.output, kind, nursery.force, run.places) as staging:
        run.write_record(staging)
        yield staging, outcomes
    if all(outcome.error for outcome in outcomes):
        raise ValueError(f"no bird could be raised: {outcomes[0].error}")


def _make_room(wanted: set[str], kind: object, inputs: list[Path], nursery: Nursery) -> set[str]:
    """Mark the folder as this kind of cohort's, and remove those of our birds that are not wanted.

    Returns the wanted birds whose files are all there, as they were written.
    """
    output, folder, force = nursery.output, nursery.folder, nursery.force
    check_output(output, kind, force, inputs)
    places = {f"birds/{place.name}": place for place in folder.glob("birds/[!.]*")}
    # A copy that the user made under another name is not ours.
    stale = [b for b, p in places.items() if b not in wanted and holds_run(p, {"bird": p.name})]
    if stale and not force:
        raise ValueError(
            f"{output} holds birds from another plan, other recordings or another version; "
            "choose another place with -o, or pass --force."
        )
    ours = [
        f"{b}/{n}" for b in stale for n in (*check_output(places[b], None, True, inputs), MARKER)
    ]
    if stale or not holds_run(folder, kind):
        with output_folder(output, kind, force, inputs):
            pass  # The earlier tables go before the birds that they name.
    remove_output(folder, ours)
    kept = {b: places[b] for b in sorted(wanted & places.keys())}
    intact = {b: check_output(p, {"bird": p.name}, force, ()) for b, p in kept.items()}
    return {b for b, files in intact.items() if files and files == read_marker(kept[b])[1]}


def _raise_missing(
    names: dict[Life, str],
    finished: set[str],
    tutors: Mapping[str, Tutor | Failure],
    nursery: Nursery,
) -> dict[str, Failure]:
    """Raise each generation in turn. Failures are not kept, so the next run tries them again."""
    folder, workers, failures = nursery.folder, nursery.workers, dict[str, Failure]()
    lives = {name: life for life, name in names.items()}
    cores = workers.count or joblib.cpu_count()

    def report() -> None:
        nursery.progress("Raising birds", len(finished) + len(failures), len(lives))

    def tutors_of(life: Life) -> tuple[Tutor | Failure, ...]:
        return tuple(tutors[key] for key in life.tutors.values())

    def obstacle(life: Life) -> Failure | None:
        if life.teacher and names[life.teacher] in failures:
            return Failure("his teacher could not be raised.")
        return next((t for t in tutors_of(life) if isinstance(t, Failure)), None)

    def task(name: str) -> Task:
        life = lives[name]
        wav = (folder / names[life.teacher] / "song.wav").read_bytes() if life.teacher else b""
        work, code = Raising(life, code_digest(), wav), life.code
        leaves = workers.scheduler or cores > 1
        return Task(name, Packed.of(work, code) if code and leaves else work, tutors_of(life))

    report()
    for generation in sorted({life.generation for life in names}):
        due = [
            n for n, life in lives.items() if life.generation == generation and n not in finished
        ]
        failures |= {name: cause for name in due if (cause := obstacle(lives[name]))}
        if not (due := [name for name in due if name not in failures]):
            continue
        if workers.scheduler:
            results = on_cluster(map(task, due), workers.scheduler)
        else:
            results = on_cores(map(task, due), cores)
        for name, result in results:
            if isinstance(result, Failure):
                failures[name] = result
            else:
                _keep(folder / name, result)
                finished.add(name)
            report()
    return failures


def _keep(folder: Path, files: dict[str, bytes]) -> None:
    with output_folder(folder, {"bird": folder.name}, force=True) as staging:
        for name, content in files.items():
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).write_bytes(content)
