"""What each replaceable part must do, and the values that pass between the bird and his parts.

Sound is at 44.1 kHz. Time runs in frames of `birdsong.frames.HOP` samples. A *command* has a
number from 0 to 1 for each of the voice's controls.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol

import numpy as np

if TYPE_CHECKING:
    from birdsong.auditory.songemes import ListeningSlice
    from birdsong.motor.commands import Muscles

State = dict[str, np.ndarray]
"""What a part keeps from day to day. It is saved with the bird."""


class Ear(Protocol):
    """Turns sound into percepts. `bands_hz` has the rising centre frequency of each band."""

    bands_hz: np.ndarray

    def spectra(self, sounds: np.ndarray) -> np.ndarray:
        """Power, shape (n, n_frames, n_bands), of `sounds`, shape (n, n_samples).

        There is a frame for every `HOP` samples, or part of them.
        """

    def perceive(self, power: np.ndarray) -> np.ndarray:
        """A row for each row of positive `power`. Rows that sound alike lie close together."""

    def views(self, power: np.ndarray) -> Mapping[str, np.ndarray]:
        """Two or more descriptions of each row of `power`, one for each listening slice.

        They should not depend on its level, which may be 0.
        """


@dataclass(frozen=True)
class MotorControl:
    """One control of a voice.

    Attributes
    ----------
    name
        What it is called, with its unit if it has one.
    low, high
        Its range. If `low` is positive, the bird moves it by ratios.
    step
        The share of that range that makes a plainly audible change.
    group
        The motor slice that it belongs to.
    usual
        The share of the range around which he babbles.
    moves, power
        Pitch, or amplitude for "loudness", goes as this control to this power. Each voice has one
        control of each kind, with a positive range. Any number may move "noise", and he recalls
        those at no more than `usual`.
    rest
        Its value between syllables, if it does not stay where it was.
    """

    name: str
    low: float
    high: float
    step: float
    group: str = "source"
    usual: float = 0.5
    moves: Literal["pitch", "loudness", "noise"] | None = None
    power: float = 1.0
    rest: float | None = None


class Voice(Protocol):
    """Turns gestures into sound."""

    @property
    def controls(self) -> Sequence[MotorControl]:
        """Its controls, in the order of a gesture's columns."""

    def sing(self, gestures: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Sounds of `gestures`, which hold each control's value: shape (n, n_ms, n_controls).

        The result has shape (n, n_ms × 441 // 10). Song has an RMS of about 0.05.

        Draw any noise from `rng`.
        """


@dataclass(frozen=True, eq=False)
class Babble:
    """A batch of subsong, with a row for each frame.

    `commands` has shape (n_frames, n_controls), and `views` holds each of the ear's views of their
    sound, by name.
    """

    commands: np.ndarray
    views: Mapping[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Songeme:
    """The `place`th songeme of a remembered `syllable`.

    `kind` is the number of its class. `views` holds each of the ear's views of it, by name, with a
    row for each frame.
    """

    syllable: str
    place: int
    kind: int
    views: Mapping[str, np.ndarray]

    def __len__(self) -> int:
        return len(next(iter(self.views.values())))


@dataclass(frozen=True, eq=False)
class Grounding:
    """What a motor map is to connect: a tutor's songemes and slices, and the bird's muscles."""

    songemes: Sequence[Songeme]
    slices: Mapping[str, ListeningSlice]
    muscles: Muscles


class MotorMap(Protocol):
    """Learns from gestures and their sounds, and offers gestures for a songeme."""

    def learn(self, babble: Iterable[Babble], task: Grounding, rng: np.random.Generator) -> Any:
        """Hear one or more batches of `babble`, once each. The result is passed to `offer`.

        `task` holds the tutor's songemes and the bird's muscles. Draw any chance from `rng`.
        """

    def offer(
        self, learned: Any, songeme: Songeme, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Commands, shape (n_offers, len(songeme), n_controls), likeliest first; and a latitude.

        The bird sets their loudness by ear. The latitude says how far a juvenile's command for
        each control should wander there. With no better idea, give `task.muscles.steps`.

        `learned` is what `learn` returned, and `rng` is the source of any chance.
        """


@dataclass(frozen=True, eq=False)
class Renditions:
    """One round of practice on one syllable.

    Attributes
    ----------
    variations
        What each rendition added to his commands, shape (n, n_frames, n_controls). Those of the
        second half are those of the first, reversed in sign.
    wander
        The part of `variations` that changes from moment to moment, scaled to unit variance.
    rewards
        How good each frame of each sounded, shape (n, n_frames). It is never above 0.
    noise
        How much outside noise fell on each while it was still eligible for credit, from 0 to 1.
    """

    variations: np.ndarray
    wander: np.ndarray
    rewards: np.ndarray
    noise: np.ndarray


class Practice(Protocol):
    """Improves gestures from how they sounded."""

    def improve(self, renditions: Renditions, state: State) -> tuple[np.ndarray, Any]:
        """What to add to his bias after a round of `renditions`, and a factor for his wandering.

        The change has shape (n_frames, n_controls). The factor is a number, such as 1, or has that
        shape too. `state` belongs to this syllable, and starts empty. Syllables are practised in
        several threads at once.
        """


@dataclass(frozen=True, eq=False)
class ModelSong:
    """The song that he means to sing. Songemes go by number.

    Attributes
    ----------
    syllables
        The songemes of each syllable, in order.
    classes
        The class of each songeme.
    bouts
        Each remembered bout: the number of each of its syllables, and the silence before it in s.
    """

    syllables: Mapping[int, Sequence[int]]
    classes: Mapping[int, int]
    bouts: Sequence[Sequence[tuple[int, float]]]


Bout = list[tuple[list[int], float]]
"""Each syllable of a bout: its songemes, and the silence before it in seconds."""


class Sequencing(Protocol):
    """Learns and produces the order of songemes."""

    def learn(
        self, state: State, song: ModelSong, plasticity: float, rng: np.random.Generator
    ) -> State:
        """His `state` after one more day, with any chance drawn from `rng`. It starts empty.

        `plasticity` is 1 for a juvenile and falls with age. At 0 he learns nothing, but must still
        be able to sing, with none but the songemes of `song`.
        """

    def songemes(self, state: State) -> Iterable[int]:
        """The songemes that he may sing in this `state`. He practises a gesture for each."""

    def bouts(self, state: State, variability: float, rng: np.random.Generator) -> Iterator[Bout]:
        """New bouts from `state`, without end, drawn with `rng`.

        `variability` scales his variation, and is usually 1.
        """
