"""The bird that users hold: he learns, sings, grows older, and is saved."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import synth
from birdsong.files import (
    Place,
    Run,
    check_seed,
    check_settings,
    digest,
    find_path,
    merge_settings,
    write_sound,
)
from birdsong.history import History, Stage
from birdsong.parts import Parts, admit_parts, own_parts, parts_digests
from birdsong.raising import as_tutor, awaits_main_tutor, raised
from birdsong.saved import TUTOR_RECORD, read_history, recorded_tutor, tutor_record, write_history
from birdsong.sequence import singing
from birdsong.singer import Singer
from birdsong.song import Progress, Song, Syllable, Tutor, no_progress
from birdsong.upbringing import LAST_DAY, SUBSONG_DAY, Lesson, Upbringing

if TYPE_CHECKING:
    from birdsong.segmentation.sources import Source

SONG_S = 20.0
MOST_BOUTS, LONGEST_S = 10_000, 3_000.0
_BOUTS_AT_ONCE = 64  # two batches of the syrinx's lanes
_LONGEST_BOUT_S = 4.0  # of subsong, so that a sample is never short
_FIXED_AT_BIRTH = {
    "babble_s",
    "body",
    "individuality",
    "links",
    "rule",
    "ear",
    "voice",
    "sequencing",
}


@dataclass(frozen=True, eq=False)
class Bird:
    """A simulated bird, as `learn`, `load` and `twin` return him.

    Attributes
    ----------
    history
        His upbringing, his memory of his tutors, and his state at each age that is kept.
    tutor
        What he heard of his main tutor. That sound is not saved with him, so a loaded bird has
        None, and `find_tutor` goes back to the recordings.
    """

    history: History
    tutor: Tutor | None = None
    _tutor_record: bytes | None = field(default=None, repr=False)

    def find_tutor(self) -> Tutor:
        """His main tutor. For a loaded bird, the recordings must lie unchanged where they did.

        A ValueError says why he cannot be found.
        """
        if self.tutor is not None:
            return self.tutor
        try:
            if self._tutor_record is None:
                raise ValueError("no recordings of a main tutor are listed with this bird")
            return recorded_tutor(self._tutor_record)
        except ValueError as error:
            raise ValueError(f"{error}; give tutor=birdsong.hear(RECORDINGS).") from None

    @property
    def upbringing(self) -> Upbringing:
        """The settings under which he was raised."""
        return self.history.upbringing

    @property
    def body(self) -> synth.Body:
        """His syrinx, for `synth.render`."""
        return self.upbringing.body

    @property
    def days(self) -> tuple[int, ...]:
        """The ages in days at which `at` can show him. The last is his age."""
        return tuple(stage.day for stage in self.history.stages)

    @property
    def curve(self) -> np.ndarray:
        """Rows of a day, and how far his gestures then sounded from his memory by his own ear."""
        points = [
            (stage.day, stage.error) for stage in self.history.stages if stage.error is not None
        ]
        return np.array(points).reshape(-1, 2)

    @property
    def origins(self) -> dict[str, str | None]:
        """For each syllable that he sings, its tutor's name, or None if he invented it."""
        remembered = self.history.remembered
        return {p.name: remembered[p.name].origin for p in self._stage.programs.values()}

    def name_of(self, label: str) -> str | None:
        """What he now calls the syllable that was or will be `label`; None if he sings none such.

        A syllable takes the name of the remembered one that it is closest to, so a second tutor
        can change it.
        """
        syllable = self.history.remembered.get(label)
        program = self._stage.programs.get(syllable.slot) if syllable else None
        return program.name if program else None

    @cached_property
    def song(self) -> Song:
        """About 20 s of his bouts, as in `song.wav`."""
        return self.sing()

    def sing(
        self,
        seed: int = 0,
        duration_s: float = SONG_S,
        variability: float | None = None,
        directed: bool | None = None,
    ) -> Song:
        """Whole bouts, with pauses between them, for about `duration_s` seconds.

        Parameters
        ----------
        seed
            The same seed gives the same song.
        variability
            Scales how much his renditions vary. By default it is his upbringing's.
        directed
            Whether he sings to a female. By default it is as his upbringing has it that day.
        """
        singer, rng = self._singer(seed, variability, directed)
        return self._lasting(singer.bouts(), _checked_s(duration_s), rng)

    def bouts(
        self,
        count: int,
        seed: int = 0,
        variability: float | None = None,
        directed: bool | None = None,
    ) -> list[Song]:
        """`count` new bouts, up to 10,000, each with its sound, syllables and gesture.

        `seed`, `variability` and `directed` are as in `sing`.
        """
        return list(self.each_bout(count, seed, variability, directed))

    def each_bout(
        self,
        count: int,
        seed: int = 0,
        variability: float | None = None,
        directed: bool | None = None,
    ) -> Iterator[Song]:
        """Yield what `bouts` returns, in memory that does not grow with `count`.

        `seed`, `variability` and `directed` are as in `sing`.
        """
        if count not in range(1, MOST_BOUTS + 1):
            raise ValueError(f"{count} bouts were asked for; ask for 1 to {MOST_BOUTS:,}.")
        muscles, (singer, _) = self._parts.muscles, self._singer(seed, variability, directed)
        composed = (singing.compose(bout, muscles) for bout in islice(singer.bouts(), count))
        batches = iter(lambda: list(islice(composed, _BOUTS_AT_ONCE)), [])
        return (bout for batch in batches for bout in singing.perform(batch, muscles, seed))

    def phrases(self, count: int, seed: int = 0) -> list[list[str]]:
        """The labels of `count` new bouts, without their sound. The same `seed` gives the same.

        In plastic song, a sound has the label of the syllable from which most of it comes.
        """
        return list(islice(self._singer(seed)[0].phrases(), count))

    def echo(self, syllables: Sequence[Syllable], variability: float = 0.0) -> Song:
        """A song of his own whole versions of `syllables`, in their order and at their intervals.

        `variability` scales how much they vary: at 1, as much as in his usual song.
        """
        if not syllables or any(self.name_of(syllable.label) is None for syllable in syllables):
            known = ", ".join(self.origins) or "he has none yet"
            raise ValueError(f"give one or more of his syllables: {known}.")
        singer, rng = self._singer(0, variability)
        slots = [self.history.remembered[syllable.label].slot for syllable in syllables]
        bout = singing.compose(singer.echo(syllables, slots), self._parts.muscles)
        return singing.perform([bout], self._parts.muscles, rng)[0]

    def babble(self, duration_s: float = 2.0, seed: int = 0) -> Song:
        """`duration_s` seconds of the subsong with which he began. Each `seed` gives another."""
        singer, rng = self._singer(seed, stage=Stage(SUBSONG_DAY))
        song = self._lasting(singer.subsong(), _checked_s(duration_s) + _LONGEST_BOUT_S, rng)
        whole = tuple(s for s in song.syllables if s.offset_s <= duration_s)
        return Song(song.sound.clip(0, duration_s), whole, "Babble")

    @property
    def _stage(self) -> Stage:
        return self.history.stages[-1]

    @cached_property
    def _parts(self) -> Parts:
        return Parts(self.upbringing)

    def _singer(
        self,
        seed: int,
        variability: float | None = None,
        directed: bool | None = None,
        stage: Stage | None = None,
    ) -> tuple[Singer, np.random.Generator]:
        if variability is None:
            variability = self.upbringing.variability
        check_settings({"variability": variability}, Upbringing)
        stage = stage or self._stage
        conditions = self.upbringing.conditions_on(stage.day)
        if directed is not None:
            conditions = replace(conditions, directed=directed)
        # A day of subsong is told from the next by nothing but its luck.
        rng = np.random.default_rng(
            [self.history.seed, check_seed(seed), 0 if stage.programs else stage.day]
        )
        return Singer(self.history, stage, self._parts, conditions, variability, rng), rng

    def _lasting(
        self, bouts: Iterator[list[singing.Rendition]], duration_s: float, rng: np.random.Generator
    ) -> Song:
        muscles = self._parts.muscles
        whole = singing.lasting((singing.compose(bout, muscles) for bout in bouts), duration_s)
        return singing.perform([whole], muscles, rng)[0]

    def at(self, day: int) -> Bird:
        """The bird as he sang on the evening of `day`, which must be one of his `days`."""
        if day not in self.days:
            nearest = min(self.days, key=lambda kept: abs(kept - day))
            raise ValueError(
                f"his song of day {day} was not kept; the nearest that was is day {nearest}. From "
                f"day {self.days[0]} on, every fifth day is kept, and his last, and any keep_days."
            )
        stages = tuple(stage for stage in self.history.stages if stage.day <= day)
        return replace(self, history=replace(self.history, stages=stages))

    def grow(
        self,
        *sources: Source | Tutor,
        seed: int | None = None,
        heard: Mapping[str, Tutor] | None = None,
        progress: Progress = no_progress,
        **settings: Any,
    ) -> Bird:
        """Let him live on, and return him at a later age. This bird stays as he is.

        Parameters
        ----------
        sources
            The tutor of new lessons that name none.
        seed
            Takes the place of his own from today, which gives one bird several futures.
        heard
            Tutors that new lessons name, if they have been heard already.
        progress
            Called with the name of each step, how much of it is done, and how much there is in all.
        settings
            A greater `age_days`, and any other fields of `Upbringing` that his past has not
            settled. `lessons`, `changes` and `keep_days` are added to those that he has.
        """
        past, today = self.upbringing, self.history.day
        if today != self.days[-1]:
            raise ValueError(f"this is how he sang on day {self.days[-1]}; grow the bird himself.")
        merged = {k: merge_settings(getattr(past, k, None), v) for k, v in settings.items()}
        asked = check_settings(merged, Upbringing)
        given = {name: getattr(asked, name) for name in settings}
        now, then = (plan.model_dump(mode="json") for plan in (asked, past))
        for name in sorted(given.keys() & _FIXED_AT_BIRTH):
            if now[name] != then[name]:
                raise ValueError(f"{name} was settled when he was young; leave it out.")
        if "parameters" in given and asked.parameters.hearing != past.parameters.hearing:
            raise ValueError("parameters.hearing was settled when he was young; leave it out.")
        if any(change.day <= today for change in asked.changes):
            raise ValueError(f"he is {today} days old; give each change a later day.")
        lessons, main = given.get("lessons", ()), self.tutor
        if sources and not lessons and awaits_main_tutor(self.history):
            main = as_tutor(sources, progress)
        elif sources:
            tutor = as_tutor(sources, progress)
            key = f"{tutor.name}, met after day {today}"
            heard = {**(heard or {}), key: tutor}
            lessons = lessons or (Lesson(stop_day=LAST_DAY),)
            lessons = tuple(one.model_copy(update={"tutor": one.tutor or key}) for one in lessons)
        given |= {"lessons": past.lessons + lessons, "changes": past.changes + asked.changes}
        given["keep_days"] = past.keep_days + asked.keep_days
        if past.practice_s == 0:
            given.setdefault("practice_s", None)
        plan = past.model_copy(update=given)
        if plan.last_day <= today:
            raise ValueError(f"he is already {today} days old; give a greater age_days.")
        later_seed = self.history.later_seed if seed is None else check_seed(seed)
        history = replace(self.history, later_seed=later_seed, upbringing=plan)
        own_parts(plan)
        if main is None and self._tutor_record and awaits_main_tutor(history):
            with suppress(ValueError):
                main = self.find_tutor()
        # He needs no files of a tutor whom he was too old or too deaf to attend to.
        missed = {one.tutor for one in past.lessons if one.tutor and one.start_day <= today}
        missed -= {*(heard or ()), *(one.tutor for one in lessons)}
        gone = {name for name in missed if not find_path(name).exists()}
        return replace(self, history=raised(history, main, heard or {}, progress, gone), tutor=main)

    def save(self, path: Place, force: bool = False) -> None:
        """Write the bird and his `song.wav` into the folder `path`, whole or not at all.

        A folder that holds another bird, or other files, is refused without `force`.
        """
        templates = (s.template.percepts.tobytes() for s in self.history.remembered.values())
        life = {
            "seeds": [self.history.seed, self.history.later_seed],
            "day": self.days[-1],
            "curve": self.curve.tolist(),
            "memory": digest(*templates, [memory.phrases for memory in self.history.memories]),
            "code": parts_digests(self.upbringing),
        }
        run = Run("save", self.upbringing.model_dump(mode="json") | life)
        with run.output(path, force) as folder:
            self.write(folder)

    def write(self, folder: Path) -> None:
        """Write his files into a folder that the caller guards."""
        write_sound(folder / "song.wav", self.song.sound)
        write_history(folder, self.history)
        if record := (tutor_record(self.tutor) if self.tutor else self._tutor_record):
            (folder / TUTOR_RECORD).write_bytes(record)

    def __repr__(self) -> str:
        return f"<Bird: {self.days[-1]} days old, singing {' '.join(self.origins) or 'subsong'}>"

    def _repr_html_(self) -> str:
        from birdsong.report import bird_summary

        return bird_summary(self).fragment()


def learn(
    *sources: Source | Tutor,
    seed: int = 0,
    annotations: str | Path | bool | None = None,
    examples: str | Path | None = None,
    ignore: str | Iterable[str] = (),
    channel: int | None = None,
    heard: Mapping[str, Tutor] | None = None,
    progress: Progress = no_progress,
    **settings: Any,
) -> Bird:
    """Raise a bird.

    Parameters
    ----------
    sources
        His tutor: files, folders or sounds of one bird, or what `hear` made of them.
    seed
        The same seed gives the same bird, on any number of cores.
    annotations, examples, ignore, channel
        How to hear `sources`, as in `hear`.
    heard
        Tutors that lessons name, if they have been heard already.
    progress
        Called with the name of each step, how much of it is done, and how much there is in all.
    settings
        Any fields of `Upbringing`.

    Returns
    -------
    Bird
        At `age_days`, with his earlier ages for `Bird.at`. Nothing is written until you save him.
    """
    birth = History(check_seed(seed), check_settings(settings, Upbringing))
    own_parts(birth.upbringing)  # A part that cannot be built is refused before any work.
    how = {"annotations": annotations, "examples": examples, "ignore": ignore, "channel": channel}
    tutor = as_tutor(sources, progress, **how) if sources else None
    return Bird(raised(birth, tutor, heard or {}, progress), tutor)


def load(path: Place, allow: Place | Iterable[Place] = ()) -> Bird:
    """Open the bird that is saved in the folder `path`. He needs none of his tutor's files.

    If he has parts of your own, `allow` must name their modules, or the paths of those files,
    which are then imported. No other code is.
    """
    folder = find_path(path)
    history, record = read_history(folder), folder / TUTOR_RECORD
    admit_parts(history.upbringing, allow, path)
    return Bird(history, None, record.read_bytes() if record.is_file() else None)


def _checked_s(duration_s: float) -> float:
    if not 0 < duration_s <= LONGEST_S:
        raise ValueError(f"duration_s is {duration_s}; use more than 0, up to {LONGEST_S:g}.")
    return duration_s
