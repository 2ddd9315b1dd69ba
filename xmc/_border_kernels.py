"""The inner loops of judging borders, written as those of `xmc._kernels` are.

`both` lists the events on the two sides of a border, the `n_b` of the first side first.
"""

from __future__ import annotations

import numpy as np

from xmc._kernels import cholesky, kernel

_WINDOW = 0.18  # Density is counted this far to each side, as a share of the way between two sets.
_STATIONS = (0.3, 0.4, 0.5, 0.6, 0.7)  # Where on that way a dip is looked for.


@kernel
def agreement(
    cells: np.ndarray, both: np.ndarray, n_b: int, tally: np.ndarray, votes: np.ndarray
) -> float:
    """The greatest correlation between two modes' votes.

    A mode's vote for an event is the side that the other events of its cell take. `cells` has
    shape (n_modes, n_events), `tally` is zeros (n_modes, 2, n_cells), and `votes` (n_modes, n).
    """
    n, best = len(both), -1.0
    for m in range(len(cells)):
        own, vote, sizes, sides = cells[m], votes[m], tally[m, 0], tally[m, 1]
        for i in range(n):
            sizes[own[both[i]]] += 1
            sides[own[both[i]]] += i >= n_b
        total = square = 0.0
        for i in range(n):
            cell = own[both[i]]
            vote[i] = (sides[cell] + (n - n_b) / n - (i >= n_b)) / sizes[cell]
            total += vote[i]
        for i in range(n):
            vote[i] -= total / n
            square += vote[i] * vote[i]
        scale = 1 / np.sqrt(square) if square else 1.0
        for i in range(n):
            vote[i] *= scale
        for other in range(m):
            total = 0.0
            for i in range(n):
                total += vote[i] * votes[other, i]
            best = total if total > best else best
    return best


@kernel
def discriminant(
    columns: np.ndarray, both: np.ndarray, n_b: int, gram: np.ndarray, work: np.ndarray
) -> None:
    """Fit Fisher's line. `gram` has shape (d + 1, d), and `work` (d + 2, n).

    The last row of `gram` gets the line's direction. The last row of `work` gets each event's
    place on the line as fitted without it. The row before gets its distance along the line from
    the mean of its side, scaled to unit length.
    """
    d, n = len(columns), len(both)
    direction, along, position, trace = gram[d], work[d], work[d + 1], 0.0
    for a in range(d):
        x, total = work[a], 0.0
        for i in range(n):
            x[i] = columns[a, both[i]]
            total += x[i]
        for i in range(n):
            x[i] -= total / n
        for b in range(a + 1):
            total = 0.0
            for i in range(n):
                total += x[i] * work[b, i]
            gram[a, b] = total
        trace += total
    for a in range(d):
        gram[a, a] += 0.3 * trace / n + 1e-9
    cholesky(gram, d)
    leverage, level = position, n_b / n  # The first side aims at level − 1, and the other at level.
    for i in range(n):
        along[i] = leverage[i] = 0.0
    for a in range(d):
        x, scale, total = work[a], 1 / gram[a, a], 0.0
        for b in range(a):
            earlier, slope = work[b], gram[a, b]
            for i in range(n):
                x[i] -= slope * earlier[i]
        for i in range(n):
            x[i] *= scale
            total += x[i] * (level - (i < n_b))
        direction[a] = total
        for i in range(n):
            along[i] += total * x[i]
            leverage[i] += x[i] * x[i]
    for a in range(d - 1, -1, -1):
        for b in range(a + 1, d):
            direction[a] -= gram[b, a] * direction[b]
        direction[a] /= gram[a, a]
    first = second = square = 0.0
    for i in range(n):
        position[i] = (along[i] - leverage[i] * (level - (i < n_b))) / (1 + 1e-9 - leverage[i])
        first += along[i] if i < n_b else 0.0
        second += 0.0 if i < n_b else along[i]
    first, second = first / n_b, second / (n - n_b)
    for i in range(n):
        along[i] -= first if i < n_b else second
        square += along[i] * along[i]
    scale = 1 / np.sqrt(square) if square else 1.0
    for i in range(n):
        along[i] *= scale


@kernel
def dip(position: np.ndarray, low: float, high: float) -> tuple[float, float]:
    """The level of the clearest dip between two sides' medians, and its standard error.

    Density is compared with the geometric mean of its values at the medians, so that a rare
    category on the flank of a common one still shows as a dip.
    """
    clearest, level, error, first, last = -np.inf, np.inf, 1.0, 0.0, 0.0
    for at in (0.0, 1.0, *_STATIONS):
        start, stop = low + (high - low) * (at - _WINDOW), low + (high - low) * (at + _WINDOW)
        inside = 0
        for i in range(len(position)):
            inside += (start <= position[i]) & (position[i] < stop)
        if at == 0:
            first = inside + 0.5
        elif at == 1:
            last = inside + 0.5
        elif high > low:
            chord = first ** (1 - at) * last**at
            own = np.sqrt((inside + 0.5) / chord)
            doubt = np.sqrt(1 / chord + (1 - at) * (1 - at) / first + at * at / last) / 2
            if (1 - own) / doubt > clearest:
                clearest, level, error = (1 - own) / doubt, own, doubt
    return level, error


@kernel
def count_contacts(
    labels: np.ndarray, inside: np.ndarray, nearest: np.ndarray, counts: np.ndarray
) -> None:
    """Count the `nearest` of each event `inside` in `counts[its label, theirs]`."""
    for i in range(len(inside)):
        row = counts[labels[inside[i]]]
        for j in range(nearest.shape[1]):
            row[labels[nearest[inside[i], j]]] += 1


@kernel
def closest_pair(
    touching: np.ndarray, sizes: np.ndarray, sums: np.ndarray, untried: np.ndarray
) -> tuple[int, int]:
    """The `untried` two sets that touch most for their size, or else whose means are nearest.

    With none left, it gives (0, 0).
    """
    least, pair = np.inf, (0, 0)
    for a in range(len(sizes)):
        for b in range(a + 1, len(sizes)):
            if untried[a, b] and (touching[a, b] or least > 0):
                far = -touching[a, b] * (1 / sizes[a] + 1 / sizes[b])
                for j in range(0 if touching[a, b] else sums.shape[1]):
                    gap = sums[a, j] / sizes[a] - sums[b, j] / sizes[b]
                    far += gap * gap
                if far < least:
                    least, pair = far, (a, b)
    return pair


@kernel
def spread_votes(
    starts: np.ndarray, others: np.ndarray, votes: np.ndarray, after: np.ndarray
) -> None:
    """Each event's `votes` plus the mean of those of `others[starts[i] : starts[i + 1]]`.

    `votes` and `after` have a row for each event, and then one of zeros.
    """
    n = len(starts) - 1
    for i in range(n):
        row, stop = after[i], starts[i + 1]
        weight = np.float32(1 / (stop - starts[i]))
        for k in range(len(row)):
            row[k] = votes[i, k]
        for at in range(starts[i], stop, 4):  # Four to a pass saves most of the stores.
            a, b = votes[others[at]], votes[others[at + 1] if at + 1 < stop else n]
            c = votes[others[at + 2] if at + 2 < stop else n]
            d = votes[others[at + 3] if at + 3 < stop else n]
            for k in range(len(row)):
                row[k] += weight * (a[k] + b[k] + c[k] + d[k])
