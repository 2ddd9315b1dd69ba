"""A tutoring experiment's file: its conditions, what to measure, and what real birds do."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from birdsong import Bird, Upbringing
from birdsong.files import PathText, Settings, check_name, check_settings, merge_settings
from birdsong.upbringing import Age
from experiments.cohort.life import Life
from experiments.cohort.measures import SCORES, Measures, MeasuresSetting, columns_of, is_own
from experiments.cohort.sample import MAIN
from experiments.cohort.settings import Seeds, check_size, distinct, shared_settings
from experiments.cohort.tutors import tutors_in

CONTROL = "control"


class Condition(Upbringing):
    """A group of birds. The file gives only the settings in which it differs from the rest.

    With `generations` above 1, each bird tutors another, who is raised without them.
    """

    generations: Annotated[int, Field(ge=1, le=50)] = 1


class Group(Settings):
    """The birds of a condition: by default its last generation, at their final age."""

    condition: str = CONTROL
    generation: int | None = None
    day: int | None = None

    def __str__(self) -> str:
        generation = f", generation {self.generation}" if self.generation else ""
        return self.condition + generation + (f" on day {self.day}" if self.day else "")


class Claim(Settings):
    """A `finding` in real birds, from `source`; without a source, a prediction.

    Its test: `measure` in the group `of` should lie above or below that in `than` by more than
    `margin`, or within `margin` of it. `than_value` puts a number in place of that group.
    """

    finding: str
    source: str = ""
    measure: str = "similarity"
    of: Group
    expect: Literal["above", "below", "within"]
    than: Group = Group()
    than_value: float | None = None
    margin: Annotated[float, Field(ge=0)] = 0.0

    @model_validator(mode="after")
    def _testable(self) -> Self:
        if self.expect == "within" and not self.margin:
            raise ValueError('expect = "within" needs a margin above 0; add one.')
        if self.than_value is not None and "than" in self.model_fields_set:
            raise ValueError("than and than_value are both set; keep one.")
        return self


class Design(Upbringing):
    """A tutoring experiment. Settings of an upbringing at its top hold for every condition.

    Attributes
    ----------
    bird
        The folder of a saved bird, from whom every condition grows on. Unless a `tutor` is given,
        the scores are against his own song when he was saved.
    other_tutors
        Further tutors, under names that lessons can use.
    measures
        What to measure besides the scores against the tutor.
    days
        Earlier ages at which each bird is measured too.
    baseline_day
        The age from which change is measured: by default day 90, or that of the saved bird.
    """

    title: str = "A tutoring experiment"
    summary: str = ""
    tutor: PathText = "example:samba"
    bird: PathText | None = None
    other_tutors: dict[str, PathText] = Field(default={})
    seeds: Seeds = Field(default=[0, 1, 2])
    measures: MeasuresSetting = Field(default=[])
    days: Annotated[list[Age], AfterValidator(distinct)] = Field(default=[])
    baseline_day: Age | None = None
    conditions: Annotated[dict[str, Condition], Field(min_length=1)]
    claims: list[Claim] = Field(default=[])

    @property
    def groups(self) -> dict[str, Condition]:
        """The conditions. Unless the file says otherwise, `control` changes nothing."""
        return {CONTROL: Condition()} | self.conditions

    @property
    def tutors(self) -> dict[str, str]:
        """Where each tutor is, by name. A lesson may also name a tutor by where he is."""
        upbringings = [self, *self.groups.values()]
        named = {MAIN: self.tutor} | self.other_tutors
        return named | {t: t for each in upbringings for t in tutors_in(each) if t not in named}

    @property
    def columns(self) -> list[str]:
        """The columns of `results.csv` that built-in measures fill."""
        ours = distinct([*SCORES, *(name for name in self.measures if not is_own(name))])
        return [column for name in ours for column in columns_of(name, self.tutors)]

    def upbringing(self, condition: str, generation: int = 1) -> Upbringing:
        source = self.conditions.get(condition, self) if generation == 1 else self
        given = shared_settings(item for item in source if item[0] in source.model_fields_set)
        return check_settings(given, Upbringing)

    def lives(self, measures: Measures, start: Bird | None = None) -> list[Life]:
        """Every bird, labelled with his condition. Conditions share seeds, which pairs them."""
        lives, tutors = [], {name: name for name in self.tutors}
        for name, condition in self.groups.items():
            for seed in self.seeds:
                teacher = None
                for generation in range(1, condition.generations + 1):
                    plan = self.upbringing(name, generation)
                    kept = distinct([*plan.keep_days, *self.days, measures.since_day])
                    plan = plan.model_copy(update={"keep_days": tuple(kept)})
                    founder = start if generation == 1 else None
                    teacher = Life(name, seed, plan, tutors, measures, teacher, founder)
                    lives.append(teacher)
        return lives

    def check_start(self, start: Bird) -> None:
        """Refuse what the saved bird `start` is too old for."""
        age = start.days[-1]
        for name in self.groups:
            plan = self.upbringing(name)
            if "age_days" not in plan.model_fields_set or plan.age_days <= age:
                raise ValueError(f"{self.bird} is {age} days old; give a greater age_days.")
            if any(change.day <= age for change in plan.changes):
                raise ValueError(
                    f"{self.bird} is {age} days old; give {name}'s changes later days."
                )
        for day in (day for day in (*self.days, self.baseline_day or age) if day < age):
            start.at(day)

    @model_validator(mode="before")
    @classmethod
    def _over_the_shared_settings(cls, values: Any) -> Any:
        """Merge before checking, which would fill in defaults that look as if they were given."""
        if not isinstance(conditions := values.get("conditions"), dict):
            return values
        try:
            shared = Upbringing.model_validate(shared_settings(values.items()), extra="forbid")
        except ValueError:  # It is reported once, where it stands, and not for each condition.
            return values
        merged = {name: merge_settings(shared, given) for name, given in conditions.items()}
        return {**values, "conditions": merged}

    @model_validator(mode="after")
    def _whole(self) -> Self:
        check_size(len(self.seeds) * sum(each.generations for each in self.groups.values()))
        if {MAIN, ""} & set(self.other_tutors):
            raise ValueError(f"other_tutors cannot be named {MAIN!r} or nothing; rename him.")
        for name in self.groups:
            if (self.baseline_day or 0) > (age := self.upbringing(name).last_day):
                raise ValueError(
                    f"baseline_day is {self.baseline_day}, but {name} ends on day {age}; "
                    "give an earlier baseline_day, or a greater age_days."
                )
        for claim in self.claims:
            if not any(map(is_own, self.measures)):  # Their columns are known only once they run.
                check_name("measured column", claim.measure, self.columns)
            self._check(claim.of)
            self._check(claim.than)
        return self

    def _check(self, group: Group) -> None:
        check_name("condition", group.condition, self.groups)
        last = self.groups[group.condition].generations
        generation = last if group.generation is None else group.generation
        if not 1 <= generation <= last:
            raise ValueError(f"a claim asks for {group}; use a generation from 1 to {last}.")
        age = self.upbringing(group.condition, generation).last_day
        if group.day not in (None, age, *(day for day in self.days if day < age)):
            raise ValueError(f"a claim asks for {group}; add that day to days, within age_days.")
