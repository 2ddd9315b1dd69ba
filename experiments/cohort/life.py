"""One bird of a cohort: his description, and what a worker does with it."""

from __future__ import annotations

import json
import re
import tempfile
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import astuple, dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from threadpoolctl import threadpool_limits

import birdsong
from birdsong import Tutor, Upbringing
from birdsong.files import digest
from birdsong.parts import parts_digests
from experiments.cohort.own_code import parts_code

if TYPE_CHECKING:
    from birdsong import Bird

MEASURED, OPENING = "measured.json", "opening.json"
OPENING_S = 3.0
"""A report plays this much of his `song.wav`. `OPENING` marks the syllables in it."""

_SEEDS_APART = 1_000_003


class Measure(Protocol):
    """Measures a bird. Its `repr` is part of what identifies a result."""

    @property
    def code(self) -> list[Any]:
        """The user's own functions that it calls."""

    def __call__(
        self, bird: Bird, tutors: Mapping[str, Tutor], teacher: Tutor | None
    ) -> dict[str, Any]:
        """Values that JSON can hold. `teacher` is whom he learned from, if he had lessons."""


@dataclass(frozen=True, eq=False)
class Life:
    """A bird to raise, from the egg or from the saved bird `start`, and how to measure him.

    Attributes
    ----------
    label
        Starts the name of his folder.
    upbringing
        For a saved bird, only the fields that were given count.
    tutors
        The cohort's name for each tutor, by the name that his lessons and his measure use. He
        learns from the first, or else from the song of `teacher`.
    """

    label: str
    seed: int
    upbringing: Upbringing
    tutors: Mapping[str, str]
    measure: Measure
    teacher: Life | None = None
    start: Bird | None = field(default=None, repr=False)

    @property
    def generation(self) -> int:
        return self.teacher.generation + 1 if self.teacher else 1

    @property
    def plans(self) -> list[Upbringing]:
        """Every upbringing that may name a user's parts."""
        return [self.upbringing, *([self.start.upbringing] if self.start else [])]

    @property
    def code(self) -> list[Any]:
        """The user's own classes and functions that he needs."""
        return [*(code for plan in self.plans for code in parts_code(plan)), *self.measure.code]


class Names:
    """Gives each bird a folder whose name changes with anything that could change his result.

    `inputs` has the digests of each tutor's files, and `start` those of the saved bird's.
    """

    def __init__(self, inputs: Mapping[str, Any], start: Any) -> None:
        self._inputs, self._start = inputs, start
        self._parts: dict[str, list[dict[str, str]]] = {}

    def __call__(self, life: Life) -> str:
        settings = life.upbringing.model_dump_json(exclude_unset=life.start is not None)
        if settings not in self._parts:
            self._parts[settings] = [parts_digests(plan) for plan in life.plans]
        facts = (
            settings,
            self._parts[settings],
            [(name, self._inputs[key]) for name, key in life.tutors.items()],
            self._start,
            life.teacher and self(life.teacher),
            life.measure,
            code_digest(),
        )
        label = re.sub(r"[^A-Za-z0-9]+", "-", life.label)[-40:].strip("-") or "bird"
        return f"{label}-seed{life.seed}-{digest(facts)[:12]}"


@cache
def code_digest() -> str:
    """A digest of the code that raises and measures birds."""
    sources = []
    for package in ("synth", "xmc", "birdsong", "experiments"):
        root = Path(str(files(package)))
        for name in sorted(path.relative_to(root).as_posix() for path in root.rglob("*.py")):
            if not re.match(r"cli|report|papers|findings/(claims|judging|report)", name):
                sources.append((root / name).read_text(encoding="utf-8"))
    return digest(sources)


@dataclass(frozen=True, eq=False)
class Raising:
    """A worker's task. It returns the files of the bird's folder, so it needs no shared disk."""

    life: Life
    code: str
    teacher_wav: bytes = b""

    def __call__(self, *tutors: Tutor) -> dict[str, bytes]:
        if self.code != code_digest():
            raise ValueError("his worker has another version of birdsong; install the same one.")
        life, heard = self.life, dict(zip(self.life.tutors, tutors, strict=True))
        birdsong.learn  # noqa: B018  Loaded first, since only loaded libraries can be limited.
        with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
            teacher, folder = tutors[0], Path(scratch, "bird")
            folder.mkdir()
            if life.teacher:
                song = Path(scratch, f"generation-{life.teacher.generation}.wav")
                song.write_bytes(self.teacher_wav)
                teacher = birdsong.hear(song)
            bird = self._raised(teacher, heard)
            bird.write(folder)
            opening = [astuple(s) for s in bird.song.syllables if s.offset_s <= OPENING_S]
            (folder / OPENING).write_text(json.dumps(opening), encoding="utf-8")
            measured = life.measure(bird, heard, teacher if life.upbringing.lessons else None)
            (folder / MEASURED).write_text(json.dumps(measured), encoding="utf-8")
            return {
                file.relative_to(folder).as_posix(): file.read_bytes()
                for file in folder.rglob("*")
                if file.is_file()
            }

    def _raised(self, teacher: Tutor, heard: dict[str, Tutor]) -> Bird:
        # A part that keeps state must not carry it from one bird to the next.
        life, plan = self.life, deepcopy(self.life.upbringing)
        # Each generation has its own luck; with one seed, all would babble alike.
        seed = life.seed + _SEEDS_APART * (life.generation - 1)
        if life.start is None:
            return birdsong.learn(teacher, seed=seed, heard=heard, **dict(plan))
        given = {name: value for name, value in plan if name in plan.model_fields_set}
        taught = any(lesson.tutor is None for lesson in given.get("lessons", ()))
        return life.start.grow(*[teacher] * taught, seed=seed, heard=heard, **given)
