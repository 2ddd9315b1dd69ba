"""Simulated worlds: paired modes whose true classes are known, for tests and comparisons."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

VOWELS = ("iy", "ih", "eh", "ae", "ah", "aa", "ao", "uh", "uw", "er")
# F1 and F2: the means of the women in Peterson and Barney (1952).
FORMANTS_HZ = np.array([
    [310, 441, 608, 863, 758, 864, 587, 469, 378, 503],
    [2783, 2474, 2334, 2049, 1409, 1229, 915, 1162, 961, 1641],
]).T  # fmt: skip
# Width and height: invented, though plausible.
LIPS_CM = np.array([
    [5.4, 5.0, 5.1, 5.3, 4.5, 4.5, 3.6, 3.5, 2.6, 3.9],
    [0.8, 1.2, 1.7, 2.3, 1.8, 2.6, 2.1, 1.2, 0.7, 0.8],
]).T  # fmt: skip
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
_OTHER_ORDER = [0, 2, 1, 3]
_TRIANGLE = np.array([[0, 0], [1, 0], [0.5, np.sqrt(0.75)]])
_PAIR = np.array([[0, 0], [1, 0]])


@dataclass(frozen=True, eq=False)
class World:
    """`modes` has an array for each mode, with a row for each event. `labels` are the classes."""

    modes: list[np.ndarray]
    labels: np.ndarray

    @property
    def n_classes(self) -> int:
        """How many classes there are."""
        return len(np.unique(self.labels))


def make(name: str, n_rows: int = 4000, seed: int = 0) -> World:
    """Draw `n_rows` events from the world called `name`, one of `NAMES`. `seed` fixes them."""
    if name not in _RECIPES:
        raise ValueError(f"there is no world {name!r}; choose from {', '.join(NAMES)}.")
    rng = np.random.default_rng(seed)
    shares, recipe = _RECIPES[name]
    edges = np.cumsum(shares) / np.sum(shares)
    labels = rng.permutation(np.searchsorted(edges, (np.arange(n_rows) + 0.5) / n_rows))
    return World(recipe(labels, rng), labels)


_Recipe = Callable[[np.ndarray, Generator], list[np.ndarray]]
_RECIPES: dict[str, tuple[list[float], _Recipe]] = {}


def _world(*shares: float) -> Callable[[_Recipe], _Recipe]:
    def register(recipe: _Recipe) -> _Recipe:
        _RECIPES[recipe.__name__.lstrip("_")] = (list(shares), recipe)
        return recipe

    return register


def _blobs(centres: ArrayLike, y: np.ndarray, rng: Generator) -> np.ndarray:
    return rng.normal(np.asarray(centres, dtype=float)[y])


def _polar(radius: ArrayLike, angle: np.ndarray) -> np.ndarray:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _circles(y: np.ndarray, spread: float, rng: Generator) -> np.ndarray:
    return _polar(rng.normal(y + 1, spread), rng.uniform(0, 2 * np.pi, len(y)))


def _correlated(y: np.ndarray, correlation: float, rng: Generator) -> list[np.ndarray]:
    shared, *own = rng.normal(size=(3, len(y), 2))
    return [np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * noise for noise in own]


@_world(1, 1)
def _two(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    return [_blobs(3 * _PAIR, y, rng) for _ in range(2)]


@_world(1, 1, 1, 1)
def _four(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    return [_blobs(3.3 * _SQUARE, y, rng), _blobs(3.3 * _SQUARE[_OTHER_ORDER], y, rng)]


@_world(1, 1)
def _embedded(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    return [_blobs(3 * _PAIR, y, rng), rng.normal(size=(len(y), 2)) * np.array([[1], [0.12]])[y]]


@_world(1, 1, 1)
def _rings(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    return [_circles(y, 0.2, rng), _blobs(3.5 * _TRIANGLE, y, rng)]


@_world(1, 1, 1, 1)
def _tiles(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    return [corners[y] + rng.random((len(y), 2)) for corners in (_SQUARE, _SQUARE[_OTHER_ORDER])]


@_world(1, 1, 1)
def _nuisance(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    return [rng.normal(np.column_stack([3.5 * y, 8 * rng.integers(2, size=len(y))])) for _ in "ab"]


@_world(1)
def _independent(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    return [_blobs(6 * _TRIANGLE, rng.integers(3, size=len(y)), rng) for _ in range(2)]


@_world(1, 1)
def _ridge(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    return [4 * _PAIR[y] + noise for noise in _correlated(y, 0.6, rng)]


@_world(*[1] * 10)
def _vowels(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    return [FORMANTS_HZ[y] * rng.normal(1, 0.09, (len(y), 2)), rng.normal(LIPS_CM[y], 0.24)]


CLASSIC = tuple(_RECIPES)


@_world(70, 25, 3, 2)
def _rare(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    """Two classes hold 3% and 2% of the events."""
    return [_blobs(4.5 * _SQUARE, y, rng), _blobs(4.5 * _SQUARE[_OTHER_ORDER], y, rng)]


@_world(1, 1, 1, 1)
def _outliers(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    """`four`, with 3% of the events wild in both modes and 1% in each alone."""
    modes, both = _four(y, rng), rng.random(len(y)) < 0.03
    for rows in modes:
        wild = both | (rng.random(len(y)) < 0.01)
        rows[wild] = rng.uniform(-40, 40, (wild.sum(), 2))
    return modes


@_world(*[1] * 36)
def _many(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    """A grid of 36 classes, shuffled in each mode."""
    grid = 4 * np.indices((6, 6)).reshape(2, -1).T
    return [_blobs(rng.permutation(grid), y, rng) for _ in range(2)]


@_world(1, 1, 1, 1)
def _haystack(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    """`four`, beside 200 columns of noise in each mode."""
    return [np.hstack([rows, rng.normal(size=(len(y), 200))]) for rows in _four(y, rng)]


@_world(*[1] * 6)
def _wide(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    """Each of 300 columns says a little."""
    return [_blobs(rng.normal(0, 0.2, (6, 300)), y, rng) for _ in range(2)]


@_world(*[1] * 6)
def _coarse(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    """One mode sees six classes, and the other only three pairs."""
    return [_blobs(_polar(7, np.arange(6) * np.pi / 3), y, rng), _blobs(5 * _TRIANGLE, y // 2, rng)]


@_world(1, 1, 1, 1, 1, 1)
def _opposite(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    """As `coarse`, but the classes of a pair lie on opposite sides."""
    return [_blobs(_polar(6, np.arange(6) * np.pi / 3), y, rng), _blobs(5 * _TRIANGLE, y % 3, rng)]


@_world(1, 1, 1)
def _targets(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    """Rings in both modes."""
    return [_circles(y, 0.15, rng), _circles((y + 1) % 3, 0.15, rng)]


@_world(1, 1)
def _spirals(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    """Two interlocked spirals in both modes."""
    turns = rng.uniform(1.5, 8, (2, len(y)))
    return [rng.normal(_polar(turn, turn + np.pi * y), 0.35) for turn in turns]


@_world(1, 1, 1)
def _heavy(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    """Student's noise, with three degrees of freedom."""
    return [5 * _TRIANGLE[y] + rng.standard_t(3, (len(y), 2)) for _ in range(2)]


@_world(1, 1, 1)
def _skewed(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    """Log-normal columns."""
    return [np.exp(0.4 * _blobs(4 * _TRIANGLE, y, rng)) for _ in range(2)]


@_world(1, 1, 1)
def _steep(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    """The modes' noise correlates at 0.9."""
    return [5.5 * _TRIANGLE[y] + noise for noise in _correlated(y, 0.9, rng)]


@_world(1)
def _continuum(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    """Both modes follow one smooth, curved path, with no classes on it."""
    along = rng.uniform(0, 3, len(y))
    return [rng.normal(_polar(5, along), 0.6), rng.normal(np.outer(along, [3, 1]), 0.6)]


@_world(1, 1, 1, 1)
def _trio(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    """Three modes, each of which sees only whether an event is of one class."""
    return [_blobs(4 * _PAIR, bit, rng) for bit in (np.arange(3)[:, None] == y).astype(int)]


@_world(1, 1, 1)
def _words(y: np.ndarray, rng: Generator) -> list[np.ndarray]:
    """A symbolic mode with three words for each class, a tenth of them drawn at random."""
    meant = np.where(rng.random(len(y)) < 0.1, rng.integers(3, size=len(y)), y)
    words = np.array(list("abcdefghi"))[3 * meant + rng.integers(3, size=len(y))]
    return [_blobs(3.5 * _TRIANGLE, y, rng), words]


NAMES = tuple(_RECIPES)
