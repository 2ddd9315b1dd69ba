"""How a bird is raised: a description that users write in TOML or in Python."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from birdsong.files import PathText, Settings
from birdsong.parameters import Parameters
from birdsong.part_settings import part_setting
from synth import Body

SUBSONG_DAY, RECALL_DAY, ADULT_DAY = 30, 45, 90
"""He babbles from the first of these days, recalls his tutor's song on the second, and practises
it from the day after."""

LAST_DAY = 2_000
Day = Annotated[int, Field(ge=0, le=LAST_DAY)]
Age = Annotated[int, Field(ge=SUBSONG_DAY, le=LAST_DAY)]
Scale = Annotated[float, Field(ge=0, le=10)]

EarSetting = Annotated[Any, *part_setting("ear")]
VoiceSetting = Annotated[Any, *part_setting("voice")]
MotorMapSetting = Annotated[Any, *part_setting("motor_map")]
PracticeSetting = Annotated[Any, *part_setting("practice")]
SequencingSetting = Annotated[Any, *part_setting("sequencing")]


class Lesson(Settings):
    """He hears a tutor from `start_day` until `stop_day`.

    `tutor` is a file or folder; left out, it is the tutor given to `learn`. `renditions` limits
    how many renditions of each syllable he hears in all. With `playbacks_per_day` he hears the
    motif so many times a day, and otherwise as often as a live tutor sings.
    """

    tutor: PathText | None = None
    start_day: Day = 25
    stop_day: Day = 65
    renditions: Annotated[int, Field(ge=1)] | None = None
    playbacks_per_day: Annotated[float, Field(gt=0, le=100_000)] | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.stop_day <= self.start_day:
            raise ValueError("stop_day must come after start_day")
        return self


class Noise(Settings):
    """Noise on the `hit` half of a syllable's renditions by pitch, `delay_ms` after it is sung."""

    syllable: str
    hit: Literal["low", "high"] = "low"
    delay_ms: Annotated[float, Field(ge=0, le=10_000)] = 0.0


def _noise_or_none(value: Any) -> Any:
    if value is True:
        raise ValueError('say which syllable is hit, as in { syllable = "c", hit = "low" }.')
    return value


class Change(Settings):
    """From the morning of `day` on, whatever is given here holds.

    Attributes
    ----------
    hearing
        Without it he hears neither a tutor nor himself.
    exploration
        Scales his variability as he lives.
    pitch_shift_cents
        Shifts what he hears of himself.
    noise
        Noise that depends on a syllable's pitch, or False to stop it.
    singing
        False mutes him: he neither babbles nor practises.
    lman
        False silences LMAN: he has no variation, no fast bias, and so learns nothing.
    directed
        True has him sing to a female, with less variability.
    """

    day: Day
    hearing: bool | None = None
    exploration: Annotated[float, Field(ge=0, le=5)] | None = None
    pitch_shift_cents: Annotated[float, Field(ge=-1_200, le=1_200)] | None = None
    noise: Annotated[Noise | Literal[False] | None, BeforeValidator(_noise_or_none)] = None
    singing: bool | None = None
    lman: bool | None = None
    directed: bool | None = None


@dataclass(frozen=True)
class Conditions:
    """All that `Change` can set, on one day."""

    hearing: bool = True
    exploration: float = 1.0
    pitch_shift_cents: float = 0.0
    noise: Noise | Literal[False] = False
    singing: bool = True
    lman: bool = True
    directed: bool = False


class Upbringing(Settings):
    """Everything that shapes a bird, apart from his tutors' sound and his seed.

    Attributes
    ----------
    babble_s
        Seconds of subsong that he learns from.
    practice_s
        Seconds of practice between days 45 and 90. Left out, it grows with his repertoire.
        With 0 he stops after babbling.
    age_days
        How old he is at the end.
    keep_days
        Ages at which `Bird.at` is to show him, besides every fifth day.
    lessons
        Whom he hears, and when. An empty list raises an isolate.
    changes
        What happens to him on given days, such as deafening: a `Change` for each.
    body
        The fixed properties of his syrinx, as in `synth.Body`.
    individuality
        0 raises a gifted pupil, and 1 draws one from a population like a real colony's.
    variability
        Scales how much his renditions vary when he is asked to sing.
    drift
        Scales the slow wandering of his motor program, which practice corrects.
    links, rule
        For ablations: shuffle his Hebbian links, or cluster by Coen's published rule.
    ear, voice, motor_map, practice, sequencing
        His parts: a built-in one's name, an object, "module:Class", or a table of `part` and
        that class's arguments.
    parameters
        The constants of the model.
    """

    babble_s: Annotated[float, Field(ge=0, le=10_000)] = 400.0
    practice_s: Annotated[float, Field(ge=0, le=1_000_000)] | None = None
    age_days: Age = ADULT_DAY
    keep_days: tuple[Age, ...] = ()
    lessons: tuple[Lesson, ...] = (Lesson(),)
    changes: tuple[Change, ...] = ()
    body: Body = Body()
    individuality: Annotated[float, Field(ge=0, le=2)] = 0.0
    variability: Scale = 1.0
    drift: Scale = 1.0
    links: Literal["learned", "shuffled"] = "learned"
    rule: Literal["evidence", "published"] = "evidence"
    ear: EarSetting = "default"
    voice: VoiceSetting = "syrinx"
    motor_map: MotorMapSetting = "cross-modal"
    practice: PracticeSetting = "default"
    sequencing: SequencingSetting = "hmm"
    parameters: Parameters = Parameters()

    @property
    def last_day(self) -> int:
        """His age when this upbringing ends."""
        return min(RECALL_DAY, self.age_days) if self.practice_s == 0 else self.age_days

    def conditions_on(self, day: int) -> Conditions:
        """What the changes up to `day` add up to."""
        conditions = Conditions()
        for change in sorted(self.changes, key=lambda change: change.day):
            if change.day <= day:
                given = {k: value for k, value in change if value is not None and k != "day"}
                conditions = replace(conditions, **given)
        return conditions
