"""Is the border between two sets of events real?

It is if two modes agree about it, and it explains their agreement or events thin out along it.
It is also real if one mode shows a clear gap that says something about another mode.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations
from math import hypot, sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from xmc import _border_kernels as kernels
from xmc.categories import Events

_N_NEIGHBOURS = 5
_WIDEST_TREE = 10  # With more columns, a tree is slower than measuring every distance.
_LEAST_AGREEMENT, _CLOSE_AGREEMENT = 0.15, 0.7  # The correlation between two modes' votes.
_LEAST_NEWS = 0.02  # The share of a gap's variance that another mode's cells explain.
_REPEATED, _MOST_PROBES = 0.25, 200  # A step that this share of events can take too is a nuisance.
# Levels are √(density at the border / density on either side).
_HILL = 1.1  # A single hill, cut in two, stands at least this high.
_FLAT = 0.86  # Above this, a dip is too shallow to part anything.
_GAP = 0.67  # One mode alone must dip this far: two equal Gaussians, 3.6 deviations apart.
_CHASM = 0.4  # or this far, if no other mode bears the gap out
_SEVERED = 0.4  # Crossings at a border, over crossings through the middle of a set.


class Borders:
    """Judges borders among `events`, whose cell in each slice is given by `cells`.

    Attributes
    ----------
    nearest
        Each event's nearest others over all numeric modes, shape (n, 5), or (n, 0) if none is.
    """

    def __init__(self, events: Events, cells: list[np.ndarray]):
        self._events, self._cells = events, cells
        self._verdicts: dict[tuple[bytes, int, float], bool] = {}
        self._stacked = np.array(cells, dtype=np.uintp)
        self._n_cells = int(self._stacked.max()) + 1
        n, width = events.numbers.shape
        self._columns = {
            m: np.ascontiguousarray(rows.T) for m, rows in enumerate(events.modes) if rows.ndim == 2
        }
        self.nearest = np.empty((n, 0), dtype=int)
        if width:
            self._search = _search(events.numbers)
            self.nearest = self._search(events.numbers, _N_NEIGHBOURS + 1)[1][:, 1:].copy()
        # Evidence is in standard errors. More events offer more borders to be fooled by, and
        # more columns offer more directions in which to find a dip by luck.
        self._enough = sqrt(max(1.6 * np.log(n) - 4.5, 0))
        self._enough_for_dip = hypot(self._enough, width**2 / 200)

    def real(self, a: np.ndarray, b: np.ndarray, doubt: float = 0.0) -> bool:
        """Whether the events at positions `a` and `b` are two categories.

        `doubt` asks for more evidence.
        """
        both = np.concatenate([b, a])
        case = both.tobytes(), len(b), doubt  # Settled categories come up again in each round.
        if case not in self._verdicts:
            self._verdicts[case] = self._judge(both, len(b), doubt)
        return self._verdicts[case]

    def _judge(self, both: np.ndarray, n_b: int, doubt: float) -> bool:
        n_modes = len(self._cells)
        work = np.zeros((n_modes, 2, self._n_cells)), np.empty((n_modes, len(both)))
        agreement = kernels.agreement(self._stacked, both, n_b, *work)
        if agreement < max(_LEAST_AGREEMENT, (self._enough + doubt) / sqrt(len(both))):
            return any(self._telling_gap(m, both, n_b) for m in self._columns)
        if not self._columns or any(
            _explained(np.arange(len(both)) >= n_b, symbols[both]) > 0.3
            for symbols in self._events.symbols
        ):
            return True  # Symbols do not shade into each other.
        if agreement < _CLOSE_AGREEMENT:
            return self._thins_out(both, n_b, _FLAT, doubt)
        # Either the border explains why the modes agree so well, or they follow one path.
        lingering = self._lingering(both, n_b)
        if lingering + 2 / sqrt(len(both)) < 0.3:
            return True
        # A line can fold a curved path into a shallow dip, which many events would make sure.
        folded = lingering > 0.4 and len(both) > 1000
        return self._thins_out(both, n_b, _GAP if folded else _FLAT, doubt)

    def touching(self, inside: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
        """Pairs of neighbours between each two of the `count` `labels` of the events `inside`."""
        everyone = np.full(len(self.nearest), count)
        everyone[inside] = labels
        counts = np.zeros((count, count + 1))
        kernels.count_contacts(everyone, inside, self.nearest, counts)
        return counts[:, :count] + counts[:, :count].T

    def _thins_out(self, both: np.ndarray, n_b: int, flat: float, doubt: float) -> bool:
        position = _discriminant(self._events.columns, both, n_b).position
        medians = median(position[:n_b]), median(position[n_b:])
        level, error = kernels.dip(position, *medians)
        below_hill = _HILL - level > (self._enough_for_dip + doubt) * error
        if below_hill and level - flat < (1 - doubt) * error:
            return True
        # This needs no straight border, so it parts rings and spirals.
        across, within = self._crossings(both, n_b, position, medians)
        return sqrt(_SEVERED * within) - sqrt(across) > 1.5 + doubt

    def _lingering(self, both: np.ndarray, n_b: int) -> float:
        """How much two modes still move together across the border, once the side is known."""
        residuals = [_discriminant(x, both, n_b).residual for x in self._columns.values()]
        return max((abs(u @ v) for u, v in combinations(residuals, 2)), default=0.0)

    def _telling_gap(self, mode: int, both: np.ndarray, n_b: int) -> bool:
        """Whether one mode has a gap here that is more than a nuisance.

        A nuisance cuts through every category alike. So carried across its slice it predicts no
        other mode, and the same step parts events elsewhere too.
        """
        position, _, direction = _discriminant(self._columns[mode], both, n_b)
        level, error = kernels.dip(position, median(position[:n_b]), median(position[n_b:]))
        if level > _GAP or _FLAT - level < self._enough_for_dip * error:
            return False
        along, a, b = direction @ self._columns[mode], both[n_b:], both[:n_b]
        beyond = along > (median(along[a]) + median(along[b])) / 2
        if beyond[a].mean() - beyond[b].mean() < 0.7:
            return False  # The gap runs through both sets, not between them.
        others = self._cells[:mode] + self._cells[mode + 1 :]
        if max(_explained(beyond, cells) for cells in others) > _LEAST_NEWS:
            return True
        own = self._cells[mode]
        held = (np.bincount(own[both], minlength=own.max() + 1) > 0.1 * np.bincount(own))[own]
        if max(_explained(held, cells) for cells in others) <= _LEAST_NEWS:
            return False  # No other mode knows this part of the slice from the rest.
        return level < _CHASM and self._lone_step(mode, a, b, ~held)

    def _lone_step(self, mode: int, a: np.ndarray, b: np.ndarray, rest: np.ndarray) -> bool:
        """Whether the step from `a` to `b` is over empty space, and rare among the `rest`."""
        numbers = self._events.numbers
        centres = numbers[a].mean(axis=0), numbers[b].mean(axis=0)
        step = (centres[0] - centres[1]) * (self._events.owner == mode)
        probes = numbers[rest][:: rest.sum() // _MOST_PROBES + 1]

        def loneliness(points: np.ndarray) -> np.ndarray:
            return self._search(points, _N_NEIGHBOURS)[0][:, -1]

        usual = np.quantile(loneliness(probes), 0.9)
        arrivals = np.minimum(loneliness(probes + step), loneliness(probes - step)) < usual
        midway = loneliness(np.mean(centres, axis=0)[None])[0]
        return bool(midway > usual and arrivals.mean() < _REPEATED)

    def _crossings(
        self, both: np.ndarray, n_b: int, position: np.ndarray, medians: tuple[float, float]
    ) -> tuple[float, float]:
        """Pairs of neighbours across the border, and the fewer across either set's own middle.

        As with Coen's self-distance, a set's two halves give the scale.
        """
        # 0 and 1 are the halves of b, 2 and 3 those of a.
        half = np.concatenate([position[:n_b] > medians[0], 2 + (position[n_b:] > medians[1])])
        counts = self.touching(both, half, 4)
        return counts[:2, 2:4].sum(), min(counts[0, 1], counts[2, 3])


def _search(rows: np.ndarray) -> Callable[[np.ndarray, int], tuple[np.ndarray, np.ndarray]]:
    """A function that gives the distances and the positions of the k `rows` nearest each point."""
    if rows.shape[1] <= _WIDEST_TREE:
        return KDTree(rows, 24, balanced_tree=False).query
    from sklearn.neighbors import NearestNeighbors

    return NearestNeighbors(algorithm="brute").fit(rows).kneighbors


def _explained(side: np.ndarray, cells: np.ndarray) -> float:
    """The share of the variance of `side` that `cells` explain, less what luck could."""
    sizes, n = np.bincount(cells), len(side)
    excess = (np.bincount(cells, side) - side.mean() * sizes)[sizes > 0]
    chi2, freedom = (excess**2 / sizes[sizes > 0]).sum() / (side.var() or 1), len(excess) - 1
    return (chi2 - freedom - 2.5 * np.sqrt(2 * freedom * (1 - freedom / n))) / (n - freedom)


class _Line(NamedTuple):
    """Fisher's line, as `kernels.discriminant` describes it."""

    position: np.ndarray
    residual: np.ndarray
    direction: np.ndarray


def _discriminant(columns: np.ndarray, both: np.ndarray, n_b: int) -> _Line:
    d = len(columns)
    gram, work = np.empty((d + 1, d)), np.empty((d + 2, len(both)))
    kernels.discriminant(columns, both, n_b, gram, work)
    return _Line(work[-1], work[-2], gram[-1])


def median(values: np.ndarray) -> Any:
    """As `np.median` along the first axis, which takes ten times as long on a few hundred."""
    ordered = values.copy()
    ordered.sort(axis=0)
    return (ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2
