"""Turn gestures into sound.

The labia follow the normal form of the Mindlin laboratory's model,

    x' = y,    y' = γ²(−α − βx + x² − x³) − γ(x + x²)y,

integrated by RK4 at 88.2 kHz and decimated. Their sound, with any turbulence, is gated and passes
through the trachea (a delay line), the throat (a resonator) and the beak (two like resonators,
which an open gape bypasses). A gesture may drive a second side too, which is like the first, and
the two sounds add up.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import partial, reduce
from itertools import islice
from typing import TypeVar

import numba
import numpy as np
from numpy.typing import ArrayLike

from synth._kernel import MUSCLES, SPARE, WARM_UP_MS, at_rest, render_lanes
from synth._lanes import LANES
from synth.body import Body
from synth.controls import CONTROLS
from synth.gesture import GESTURE_RATE_HZ, Gesture, within_reach
from synth.sound import RATE_HZ, Sound

Seed = int | np.random.Generator
_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_SOUND_CM_PER_S = 35_000.0
_WORTH_THREADS_MS = 1_000  # Less, summed over the batches, is sung before threads pay their way.
_STRETCH_MS = 10_000  # Noise is drawn for this long at a time, so its memory stays small.


def render(gestures: Iterable[Gesture], body: Body = Body(), seed: Seed = 0) -> list[Sound]:
    """The sound that `body` makes with each of `gestures`, at 44.1 kHz, on all cores.

    `seed` fixes the noise. A gesture sounds the same whatever else is in the batch.
    """
    if isinstance(gestures, Gesture):
        raise TypeError("render takes a list of gestures; pass [gesture].")
    sides = [g.values.reshape(len(g.values), -1, len(CONTROLS)).swapaxes(0, 1) for g in gestures]
    values = [side for own in sides for side in own]
    if not values:
        return []
    lengths_ms = np.array([len(rows) for rows in values])
    commands = values[0] if len(values) == 1 else np.concatenate(values)
    samples = _render(commands, lengths_ms, body, seed)
    parts = iter(np.split(samples, np.cumsum(_samples_in(lengths_ms))[:-1]))
    return [Sound(reduce(operator.iadd, islice(parts, len(own)))) for own in sides]


def render_array(commands: np.ndarray, body: Body = Body(), seed: Seed = 0) -> np.ndarray:
    """`render` for gestures of one length, with the same `body` and `seed`.

    `commands` has shape (n, n_ms, n_controls), and the result (n, n_samples), at 44.1 kHz.
    """
    count, n_ms, _ = np.shape(commands)
    rows = within_reach(commands).reshape(count, n_ms, -1, len(CONTROLS)).swapaxes(1, 2)
    lengths_ms = np.full(count * rows.shape[1], n_ms)
    sides = _render(rows.reshape(-1, len(CONTROLS)), lengths_ms, body, seed)
    return reduce(operator.iadd, sides.reshape(count, rows.shape[1], -1).swapaxes(0, 1))


def seeds_at(starts_ms: Iterable[int], seed: int = 0) -> list[np.random.Generator]:
    """Seeds with which parts of a gesture get the noise that the whole gets from `seed`.

    The parts start at `starts_ms`, which are rising multiples of 10.
    """
    rng, seeds, now_ms = np.random.default_rng(seed), [], 0
    for start_ms in starts_ms:
        for from_ms in range(now_ms, start_ms, _STRETCH_MS):
            _noise(rng, min(start_ms - from_ms, _STRETCH_MS))
        seeds.append(deepcopy(rng))
        now_ms = start_ms
    return seeds


def on_all_cores(work: Callable[[_Job], _Result], jobs: Sequence[_Job]) -> list[_Result]:
    """The result of `work` on each of `jobs`, from up to `NUMBA_NUM_THREADS` threads."""
    threads = min(len(jobs), numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
    if threads <= 1:
        return [work(job) for job in jobs]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, jobs))


def saddle_node_tension(pressure: ArrayLike) -> np.ndarray:
    """The tension β under which the labia stick, at each `pressure` α ≥ 0.

    The curve is α = 2x³ − x², β = 2x − 3x². Just above it the sound is a low harmonic stack; far
    above it, a tone.
    """
    rise = 54 * np.asarray(pressure)
    # Cardano's formula. NumPy has vector loops for exp and log, but not for cbrt or cosh.
    root = np.exp(np.log(1 + rise + np.sqrt(rise * (rise + 2))) / 3)
    x = (1 + root + 1 / root) / 6
    return x * (2 - 3 * x)


def _samples_in(lengths_ms: np.ndarray) -> np.ndarray:
    return lengths_ms * RATE_HZ // GESTURE_RATE_HZ


def _noise(rng: np.random.Generator, length_ms: int) -> np.ndarray:
    return rng.standard_normal((length_ms * RATE_HZ // GESTURE_RATE_HZ, 2), np.float32)


def _render(commands: np.ndarray, lengths_ms: np.ndarray, body: Body, seed: Seed) -> np.ndarray:
    """Render gestures that lie end to end in `commands` into sounds that lie end to end."""
    counts = _samples_in(lengths_ms)
    spans = np.column_stack(
        [lengths_ms.cumsum() - lengths_ms, lengths_ms, counts.cumsum() - counts]
    )
    spans = spans[np.argsort(-lengths_ms)]  # Lanes run together, so like lengths share a call.
    commands = np.ascontiguousarray(commands).view()
    commands.flags.writeable = False  # One type of array means one compiled kernel.
    echo_samples = 2 * body.trachea_cm / _SOUND_CM_PER_S * RATE_HZ
    shape = MUSCLES, float(body.gamma_per_s), echo_samples, float(body.reflection)
    out = np.empty(counts.sum() + SPARE, np.float32)
    batches = [(spans[first : first + LANES], at_rest()) for first in range(0, len(spans), LANES)]

    def stretch(start_ms: int, stop_ms: int, noise: np.ndarray, batch: tuple) -> None:
        lanes, state = batch
        render_lanes(commands, lanes, state, start_ms, stop_ms, noise, *shape, out)

    rng, end_ms = np.random.default_rng(seed), int(lengths_ms.max()) + 1
    for start_ms in range(-WARM_UP_MS, end_ms, _STRETCH_MS):
        stop_ms = min(start_ms + _STRETCH_MS, end_ms)
        work = partial(stretch, start_ms, stop_ms, _noise(rng, stop_ms - start_ms))
        if len(batches) * (stop_ms - start_ms) >= _WORTH_THREADS_MS:
            on_all_cores(work, batches)
        else:
            for batch in batches:
                work(batch)
    return out[:-SPARE]
