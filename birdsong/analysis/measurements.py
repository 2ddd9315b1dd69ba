"""The tables of several birds, or of one bird's days."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from birdsong.analysis.entropies import bird_measures
from birdsong.analysis.phrases import Labelled, phrases
from birdsong.analysis.syllables import syllable_table, type_table
from birdsong.song import Song, Syllable

if TYPE_CHECKING:
    import pandas as pd

_SAMPLE_S, _MARGIN_S = 4.0, 0.05
_LAST_DAY = 10_000  # A larger number in a name is a date or a ring, and no count of days.


@dataclass(frozen=True, eq=False)
class Measured:
    """One bird's `syllable_table` and `bird_measures`, and the start of a typical bout."""

    syllables: pd.DataFrame
    measures: dict[str, float]
    sample: Song | None

    @classmethod
    def of(cls, bird: Labelled) -> Measured:
        table = syllable_table(bird)
        return cls(table, bird_measures(bird, table), _sample(bird, table))


@dataclass(frozen=True, eq=False, repr=False)
class Measurements:
    """What `measure` found.

    Attributes
    ----------
    syllables, types, birds
        The rows of `syllable_table`, `type_table` and `bird_measures`, each led by `bird`. One
        bird's days also have `day`, if their names differ in one number alone.
    samples
        The start of a typical bout of each.
    one_bird
        Whether the birds are one bird's days.
    notes
        What was skipped, and why. A bird who could not be heard has missing values.
    """

    syllables: pd.DataFrame
    types: pd.DataFrame
    birds: pd.DataFrame
    samples: Mapping[str, Song]
    one_bird: bool = False
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, birds: Mapping[str, Measured | None], one_bird: bool, notes: Sequence[str]
    ) -> Measurements:
        """Join the tables of `birds`, by name, where None is one who could not be heard.

        `one_bird` and `notes` become the attributes of those names.
        """
        import pandas as pd

        days = _days(list(birds)) if one_bird else {}
        names = sorted(days, key=days.__getitem__) or list(birds)
        keys = {name: {"bird": name} | ({"day": days[name]} if days else {}) for name in names}
        sung = {name: bird for name in names if (bird := birds[name]) and len(bird.syllables)}
        if not sung:
            raise ValueError("there are no syllables to measure; give recordings of song.")

        def stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
            led = [t.assign(**keys[name])[[*keys[name], *t]] for name, t in tables.items()]
            return pd.concat(led, ignore_index=True)

        rows = [keys[n] | (sung[n].measures if n in sung else {"renditions": 0}) for n in names]
        columns = [*keys[names[0]], *next(iter(sung.values())).measures]
        return cls(
            stacked({name: bird.syllables for name, bird in sung.items()}),
            stacked({name: type_table(bird.syllables) for name, bird in sung.items()}),
            pd.DataFrame(rows, columns=columns),
            {name: bird.sample for name, bird in sung.items() if bird.sample},
            one_bird,
            tuple(notes),
        )

    def __repr__(self) -> str:
        return f"<Measurements: {len(self.birds)} rows of birds, {len(self.syllables)} syllables>"


def _days(names: Sequence[str]) -> dict[str, int]:
    """The one number in which `names` differ, as in day50 and day100, if there is one."""
    parts = [re.split(r"(\d+)", name) for name in names]
    numbered = any(re.search(r" \(\d+\)$", name) for name in names)  # only to tell them apart
    if numbered or len({len(found) for found in parts}) > 1:
        return {}
    varying = [column for column in zip(*parts, strict=True) if len(set(column)) > 1]
    if len(varying) != 1 or not all(text.isdecimal() for text in varying[0]):
        return {}
    days = dict(zip(names, map(int, varying[0]), strict=True))
    return days if max(days.values()) < _LAST_DAY else {}


def _sample(bird: Labelled, table: pd.DataFrame) -> Song | None:
    """Of the bout that is as long as the one that his median syllable is in."""
    if table.empty:
        return None
    sizes = table.groupby("bout")["bout"].transform("size")
    wanted = table.bout[sizes.sort_values(kind="stable").index[len(sizes) // 2]]
    sample = None
    for bout, phrase in enumerate(phrases(bird)):
        if bout == wanted:
            start_s = max(phrase.syllables[0].onset_s - _MARGIN_S, 0)
            shown = [s for s in phrase.syllables if s.onset_s - start_s < _SAMPLE_S]
            moved = (Syllable(s.onset_s - start_s, s.offset_s - start_s, s.label) for s in shown)
            sample = Song(phrase.audio.clip(start_s, shown[-1].offset_s + _MARGIN_S), tuple(moved))
            break
    return sample
