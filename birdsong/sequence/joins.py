"""Joins: the pairs of syllables that he can sing one after the other.

He starts able to make every join of his first song. One that a later song needs must be found by
chance, and until then he goes on from that syllable as he used to.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import cycle, pairwise

import numpy as np

from birdsong.protocols import ModelSong

Joins = frozenset[tuple[int, int]]
_Bout = Sequence[tuple[int, float]]


@lru_cache(maxsize=2)
def _needed(song: ModelSong) -> Joins:
    return frozenset((a[0], b[0]) for bout in song.bouts for a, b in pairwise(bout))


def found_joins(
    known: np.ndarray | None, song: ModelSong, chance: float, rng: np.random.Generator
) -> Joins:
    """His joins after a day on which he finds each one that he lacks with this `chance`."""
    if known is None:
        return _needed(song)
    old = {(a, b) for a, b in known.tolist() if {a, b} <= song.syllables.keys()}
    habits = {before for before, _ in old}  # Where he has no habit, nothing stands in the way.
    lacking = sorted(_needed(song) - old)
    return frozenset(old | {j for j in lacking if rng.random() < chance or j[0] not in habits})


def within_joins(bouts: Sequence[_Bout], joins: Joins) -> list[_Bout]:
    """`bouts`, as he would sing them with only these joins.

    If that would leave a syllable out, he sings as many bouts again by habit alone.
    """
    followers = defaultdict(list)
    for before, after in sorted(joins):
        followers[before].append(after)
    habits = {before: cycle(afters) for before, afters in followers.items()}
    sung = [_attempt(bout, joins, habits) for bout in bouts]
    if {s for bout in bouts for s, _ in bout} - {s for bout in sung for s, _ in bout}:
        sung += [_attempt(bout, frozenset(), habits) for bout in bouts]
    return sung


def _attempt(bout: _Bout, joins: Joins, habits: Mapping[int, Iterator[int]]) -> _Bout:
    """He follows `bout` where he has the join, and elsewhere his `habits`."""
    order, steps, place = [syllable for syllable, _ in bout], [bout[0]], 0
    for _, gap_s in bout[1:]:
        last = steps[-1][0]
        # He picks the bout up again wherever it next has the syllable that he has just sung.
        places = [*range(place, len(order) - 1), *range(place)] if order[place] != last else [place]
        place = next((p + 1 for p in places if order[p] == last), 0) % len(order)
        if place and (last, order[place]) in joins:
            steps.append((order[place], gap_s))
        elif last in habits:
            steps.append((next(habits[last]), gap_s))
        else:
            break
    return steps
