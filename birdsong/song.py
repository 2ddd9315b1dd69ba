"""The values that pass from stage to stage: syllables, songs and a heard tutor."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from synth import Gesture, Sound

BOUT_GAP_S = 0.5
"""A longer silence ends a bout."""

Progress = Callable[[str, int, int], None]
"""Called with the name of a step, how much of it is done, and how much there is in all."""


def no_progress(step: str, done: int, total: int) -> None:
    """The default `progress`: it ignores that `done` parts of a `step`'s `total` are done."""


@dataclass(frozen=True)
class Syllable:
    """One rendition of the syllable type `label`, from `onset_s` to `offset_s`, in seconds."""

    onset_s: float
    offset_s: float
    label: str


@dataclass(frozen=True, eq=False)
class Song:
    """A `sound` and its `syllables`, with a `name` for reports.

    A pupil's song also has the `gesture` that made it. Rendered again, it gets other noise.
    """

    sound: Sound
    syllables: tuple[Syllable, ...] = ()
    name: str = ""
    gesture: Gesture | None = None

    def __repr__(self) -> str:
        return (
            f"<Song {self.name!r}: {self.sound.duration_s:.2f} s, {len(self.syllables)} syllables>"
        )

    def _repr_html_(self) -> str:
        from birdsong.report import Page

        return Page().player(self).fragment()


@dataclass(frozen=True)
class Recording:
    """What was heard in one file, or in one sound held in memory (`path` is then None).

    Attributes
    ----------
    name
        Relative, with forward slashes. Its label file is `<name>.labels.txt`.
    sha256, duration_s
        The digest of its contents, and its length in seconds.
    syllables, left_out
        Song and calls; and the sounds that are neither, such as noise.
    channel
        The channel that was heard, counted from 0.
    """

    name: str
    path: Path | None
    sha256: str
    duration_s: float
    syllables: tuple[Syllable, ...]
    left_out: tuple[Syllable, ...] = ()
    channel: int = 0


@dataclass(frozen=True, eq=False)
class Tutor:
    """All that was heard of one bird. It needs no files, so it can travel to a worker.

    Attributes
    ----------
    bouts
        Every bout of song, without calls or noise. Times count from the start of its recording.
    excerpts
        The sound of as many bouts as fit in about two minutes, with renditions of every type
        in `bouts`. Each has some silence at both ends, and times counted from its own start.
        They are at `synth.RATE_HZ`, free of DC and hum, and at one common level.
    skipped
        One message for each file that could not be used, with its name and the cause.
    remarks
        What else the user should know, such as how many of a lab's labels were cut short.
    songless
        The recordings that were skipped for holding only silence or noise.
    other_song
        The labels of song that shares nothing with his motif, and so is not in `bouts`.
    """

    name: str
    recordings: tuple[Recording, ...]
    bouts: tuple[tuple[Syllable, ...], ...]
    excerpts: tuple[Song, ...]
    skipped: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    songless: tuple[Recording, ...] = ()
    other_song: frozenset[str] = frozenset()

    @property
    def calls(self) -> frozenset[str]:
        """The labels in `recordings` that are calls: neither in a bout nor in `other_song`."""
        sung = {syllable.label for bout in self.bouts for syllable in bout} | self.other_song
        return frozenset({s.label for r in self.recordings for s in r.syllables} - sung)

    def __repr__(self) -> str:
        return f"<Tutor {self.name!r}: {len(self.recordings)} recordings, {len(self.bouts)} bouts>"
