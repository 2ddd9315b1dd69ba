"""The measure of a scorecard's bird: whichever studies the findings ask of him."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from birdsong import Bird, Tutor
from experiments.cohort.sample import NoSongError
from experiments.findings import adults, serial, young
from experiments.findings.subject import Subject

_ALL: list[Callable[[Subject], dict[str, float]]] = [
    *(young.subsong, young.plastic, young.adult, young.convergence, young.prototypes, young.nights),
    *(young.copy, young.sources, young.culture, young.setting, young.stability),
    *(serial.serial, serial.order, serial.gains),
    *(adults.deafening, adults.late_deafening, adults.shifts, adults.variation, adults.noise),
]
STUDIES = {study.__name__: study for study in _ALL}


@dataclass(frozen=True)
class Studies:
    """Gives each value as `STUDY.NAME`. A study that needs song and hears none gives nothing."""

    names: tuple[str, ...]

    @property
    def code(self) -> list[Any]:
        return []

    def __call__(
        self, bird: Bird, tutors: Mapping[str, Tutor], teacher: Tutor | None
    ) -> dict[str, float]:
        subject, values = Subject(bird, tutors, teacher), dict[str, float]()
        for name in self.names:
            with suppress(NoSongError):
                found = STUDIES[name](subject)
                values |= {f"{name}.{key}": float(f"{v:.6g}") for key, v in found.items()}
        return values
