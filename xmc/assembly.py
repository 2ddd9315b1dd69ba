"""From the regions of each slice to categories of events that have real borders."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from xmc import _border_kernels as kernels
from xmc.borders import Borders, median
from xmc.categories import Events, Patches, cover, renumbered, settle
from xmc.slices import groups, lloyd, order_of

_MAX_SEEDS = 150
_MAX_ROUNDS = 14
_FEW = 12  # So many categories may all join in one round.
_MANY = 40  # Below this, hasty rounds cost accuracy on real speech.
_HASTY_SHARE, _CAREFUL_SHARE = 0.45, 0.3  # The share of the categories that may join in a round.
_HASTY_STEPS = 2
_SPREADING_STEPS = 12
_VECTOR = 32  # Rows of votes are padded to whole turns of the compiled loop.
_SETTLING_STEPS = 6
_MAX_REFUSALS = 4  # A category that is apart from this many of its nearest is apart from the rest.


def assemble(
    events: Events, cells: list[np.ndarray], regions: list[np.ndarray], rng: np.random.Generator
) -> Patches:
    """Find the categories of `events`, given each one's cell and region in every slice."""
    borders, everyone = Borders(events, cells), np.arange(len(events))
    labels = _spread(_seeds(regions), borders.nearest)
    shedding = labels.max() >= _MANY
    for _ in range(_MAX_ROUNDS):
        # While many categories are left and they keep joining, they are pieces: one patch will do.
        patches = cover(events, labels, None if shedding else rng)
        labels = renumbered(
            settle(events, patches, _HASTY_STEPS if shedding else _SETTLING_STEPS)[1]
        )
        count = labels.max() + 1
        # Many categories join a few at a time, so that events can settle in between.
        most = (
            count if count <= _FEW else int((_HASTY_SHARE if shedding else _CAREFUL_SHARE) * count)
        )
        labels = _joined(events, everyone, labels, borders, most)
        hasty, shedding = shedding, _MANY <= labels.max() < count - most
        if not hasty and labels.max() + 1 == count:
            labels = _split(events, labels, borders, rng)
            if labels.max() + 1 == count:
                break
    else:
        labels = _joined(events, everyone, labels, borders, len(labels))
    labels = _without_strays(events, cells, labels)
    return settle(events, cover(events, labels, rng), _SETTLING_STEPS)[0]


def _seeds(regions: list[np.ndarray]) -> np.ndarray:
    """A category for each set of regions, one in each slice, that are linked beyond chance."""
    n, which = len(regions[0]), np.zeros_like(regions[0])
    for labels in regions:
        which = renumbered(which * (labels.max() + 1) + labels)
    counts = np.bincount(which)
    chance = n * np.prod([np.bincount(labels)[labels] / n for labels in regions], axis=0)
    error = np.sqrt(counts) * (1 - counts / (n + 1))
    surprise = (counts - np.bincount(which, chance) / counts) / error
    strong = np.argsort(-surprise, kind="stable")[:_MAX_SEEDS]
    strong = strong[surprise[strong] > np.log(n) / 3]
    names = np.full(len(counts), -1 if len(strong) else 0)
    names[strong] = np.arange(len(strong))
    return names[which]


def _spread(labels: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    """Let neighbours vote, which frees the events of a cell that lay across a border."""
    (n, count), own = nearest.shape, np.arange(len(labels))
    one = np.concatenate([own.repeat(count), nearest.ravel()])
    others = np.concatenate([nearest.ravel(), own.repeat(count)])[order_of(one)]
    starts = np.bincount(one + 1, minlength=n + 1).cumsum()
    votes, after = np.zeros((2, n + 1, (labels.max() // _VECTOR + 1) * _VECTOR), np.float32)
    votes[own, labels] = labels >= 0
    for _ in range(_SPREADING_STEPS):
        kernels.spread_votes(starts, others, votes, after)
        votes, after = after, votes
    winners = votes[:n].argmax(axis=1)
    return renumbered(np.where(votes[own, winners] > 0, winners, -1))


def _joined(
    events: Events,
    inside: np.ndarray,
    labels: np.ndarray,
    borders: Borders,
    most: int,
    doubt: float = 0.0,
) -> np.ndarray:
    """Join up to `most` pairs that have no real border, those that touch most first.

    `labels` are for the events at the positions `inside`.
    """
    labels = renumbered(labels)
    sizes, ordered = np.bincount(labels), inside[order_of(labels)]
    count, starts = len(sizes), sizes.cumsum() - sizes
    members = [ordered[start:stop] for start, stop in pairwise([*starts.tolist(), None])]
    touching = borders.touching(inside, labels, count)
    sums = np.add.reduceat(events.numbers.take(ordered, axis=0), starts)
    untried, alive = np.ones((count, count), dtype=bool), np.ones(count, dtype=bool)
    names, refusals = np.arange(count), [0] * count
    while most:
        a, b = kernels.closest_pair(touching, sizes, sums, untried)
        if a == b:
            break
        if borders.real(members[a], members[b], doubt):
            untried[a, b] = False
            for one in (a, b) if sums.size else ():
                refusals[one] += 1
            if _MAX_REFUSALS in (refusals[a], refusals[b]):
                done = np.array(refusals) >= _MAX_REFUSALS
                untried[done] &= ~done
            continue
        names[names == b], members[a] = a, np.concatenate([members[a], members[b]])
        for totals in (sizes, sums, touching, touching.T):
            totals[a] += totals[b]
        alive[b], untried[b], untried[:, b] = False, False, False
        untried[a] = untried[:, a] = alive
        refusals[a], most = 0, most - 1
    return (alive.cumsum() - 1)[names][labels]


def _split(
    events: Events, labels: np.ndarray, borders: Borders, rng: np.random.Generator
) -> np.ndarray:
    """Cut each category up, in all the modes and then in each, and keep any real border."""
    labels = labels.copy()
    views = [(events.numbers, 2), *((mode, 4) for mode in events.modes if mode.ndim == 2)]
    for inside in groups(np.arange(len(labels)), labels):
        for rows, count in views:
            if len(inside) < 4 * count or not rows.size:
                break
            view = Events([rows.take(inside, axis=0)])
            parts = settle(view, cover(view, renumbered(lloyd(view.columns.T, count, rng))), 4)[1]
            parts = _joined(events, inside, parts, borders, count, doubt=1.0)
            if parts.any():
                labels[inside[parts > 0]] = labels.max() + parts[parts > 0]
                break
    return labels


def _without_strays(events: Events, cells: list[np.ndarray], labels: np.ndarray) -> np.ndarray:
    """Unlabel the small categories that are accidents.

    Outliers are scattered far more widely than a usual category. Rows that were paired by
    mistake hold cells that occur together less often than by chance.
    """

    def reach(rows: np.ndarray) -> float:
        return median(np.linalg.norm(rows - median(rows), axis=1))

    kept, shares = labels.copy(), np.bincount(labels) / len(labels)
    if not (small := np.flatnonzero(shares < min(0.07, shares.max()))).size:
        return labels
    members, sizes = groups(np.arange(len(labels)), labels), [np.bincount(c) for c in cells]
    reaches = np.array([reach(events.numbers[inside]) for inside in members])
    scattered = reaches > max(2.2 * median(reaches[labels]), 0.6 * reach(events.numbers))
    for name in small:
        inside, over_chance = members[name], shares[name]
        for cell, size in zip(cells, sizes, strict=True):
            own = cell[inside]
            held = (np.bincount(own)[own] / size[own]).sum() / len(own)
            over_chance *= held / shares[name]
        if over_chance < 0.7 or scattered[name]:
            kept[inside] = -1
    return renumbered(kept)
