"""Run a tutoring experiment."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path

import pandas as pd

import birdsong
from birdsong import Song, Tutor
from birdsong.files import check_name, digest, find_path, write_table
from experiments.cohort.measures import ADULT_DAY, Measures
from experiments.cohort.nursery import Nursery, raise_cohort
from experiments.cohort.sample import MAIN
from experiments.cohort.settings import distinct
from experiments.cohort.tutors import hear_each, labels_of, locate
from experiments.cohort.workers import Failure
from experiments.tutoring.design import Design
from experiments.tutoring.report import tutoring_report
from experiments.tutoring.verdicts import differences, judge

_KEYS = ["condition", "seed", "generation"]
_OWN_SONG_SEED = 2  # Another sample than those that are measured.


def run_design(
    design: Design, base: Path, given: Sequence[str], nursery: Nursery, allow: Iterable[str] = ()
) -> pd.DataFrame:
    """Raise and measure the birds. The tutors `given` replace the design's, in order."""
    saved = None if design.bird is None else find_path(design.bird, base)
    if start := birdsong.load(saved, allow) if saved else None:
        design.check_start(start)
    since_day = design.baseline_day or (start.days[-1] if start else ADULT_DAY)
    measures = Measures.of(design.measures, design.days, since_day)
    sources, places = _tutors(design, base, given)
    if start and not given and "tutor" not in design.model_fields_set:
        sources[MAIN] = start.sing(_OWN_SONG_SEED)
        places[MAIN] = f"{design.bird} on day {start.days[-1]}"
    tutors = _distinct_birds(hear_each(sources, nursery.progress), places)
    measures.check_syllables({*labels_of(tutors.values()), *(start.origins if start else ())})

    lives = design.lives(measures, start)
    others = {name: places[name] for name in design.other_tutors}
    as_run = design.model_copy(update={"tutor": places[MAIN], "other_tutors": others})
    cohort = raise_cohort(lives, tutors, sources, nursery, "experiment", as_run, saved)
    with cohort as (folder, outcomes):
        finals, rows = [], defaultdict[str, list](list)
        for life, outcome in zip(lives, outcomes, strict=True):
            key = dict(zip(_KEYS, (life.label, life.seed, life.generation), strict=True))
            final = outcome.measured.get("ages", [{}])[-1]
            finals.append(key | {"bird": outcome.bird} | final | {"error": outcome.error})
            for name, table in outcome.measured.items():
                rows[name] += [key | row for row in table]
        columns = distinct([*_KEYS, "day", *design.columns, *(c for r in rows["ages"] for c in r)])
        curves, columns = pd.DataFrame(rows["ages"], columns=columns), columns[len(_KEYS) + 1 :]
        results = pd.DataFrame(finals, columns=[*_KEYS, "bird", *columns, "error"])
        tables = {"results": results, "curves": curves}
        tables |= {name: pd.DataFrame(rows[name]) for name in ("syllables", "types", "renditions")}
        if len(curves):
            for claim in design.claims:
                check_name("measured column", claim.measure, columns)
            tables |= {"verdicts": judge(design, curves), "differences": differences(curves)}
        for name, frame in tables.items():
            if len(frame):
                write_table(folder / f"{name}.csv", frame)
        page = tutoring_report(design, measures, tables, tutors, places, nursery.folder, folder)
        page.write(folder / "report.html")
    return results


def _tutors(
    design: Design, base: Path, given: Sequence[str]
) -> tuple[dict[str, Path | Song], dict[str, str]]:
    """The source of each tutor's sound, and his place as the user wrote it."""
    places = design.tutors
    if len(given) > len(places):
        raise ValueError(
            f"this experiment has {len(places)} tutor(s), but {len(given)} were given; "
            "put the recordings of one bird in one folder, and give that."
        )
    replaced = dict(zip(places, given, strict=False))
    sources = {name: locate(place, Path()) for name, place in replaced.items()}
    for name, place in places.items():
        if name not in replaced:
            sources[name] = locate(place, base)
            if replaced and _same_file(sources[name], sources[MAIN]):
                # The tutor who was given is this one already, so the two trade places.
                places[name], sources[name] = design.tutor, locate(design.tutor, base)
    return {name: sources[name] for name in places}, places | replaced


def _same_file(*sources: Path | Song) -> bool:
    files = [source for source in sources if isinstance(source, Path) and source.is_file()]
    return len(files) == 2 and digest(files[0]) == digest(files[1])


def _distinct_birds(heard: dict[str, Tutor | Failure], places: dict[str, str]) -> dict[str, Tutor]:
    """Every bird is measured against every tutor, so all must be heard, and must differ."""
    tutors = {}
    for name, tutor in heard.items():
        if isinstance(tutor, Failure):
            raise ValueError(tutor.cause)
        tutors[name] = tutor
    hashes = {name: {take.sha256 for take in tutor.recordings} for name, tutor in tutors.items()}
    for one, other in combinations(tutors, 2):
        if hashes[one] == hashes[other]:
            raise ValueError(
                f"{places[one]} and {places[other]} are the same recording, but the experiment "
                "needs different tutors; give each with a --tutor of its own."
            )
    return tutors
