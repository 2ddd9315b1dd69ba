"""The compiled syrinx: muscles, labia, trachea, throat and beak, for many gestures side by side.

Each gesture has a lane, and every array has a column for each lane. A millisecond passes through
one organ after another.
"""

from __future__ import annotations

from itertools import accumulate

import numba
import numpy as np
from numpy import float32 as f32
from numpy import uint64 as uint

from synth._lanes import (
    LANES,
    STRIP,
    TILE,
    Lanes,
    at_least,
    at_most,
    load,
    prefetch,
    scatter,
    store,
)
from synth.controls import CONTROLS
from synth.sound import RATE_HZ

WARM_UP_MS = 10  # The labia settle on the first command before time zero.

_N = len(CONTROLS)
_PRESSURE, _TENSION, _GATING, _TURBULENCE, _ROUGHNESS = range(5)
_THROAT_HZ, _THROAT_Q, _BEAK_HZ, _BEAK_Q, _GAPE = range(5, 10)
_REACH = 4  # ms either side of now over which a muscle averages its commands
_SLOTS = 2 * _REACH + 1
_TAPS = 12  # distinct coefficients of the half-band decimator, which is 4 * _TAPS - 1 long
_KEPT = 4 * _TAPS
_BLOCK = RATE_HZ // 1000 + 1
SPARE = _BLOCK  # samples at the end of the output, which take the sound of idle lanes
_ECHO = 32  # samples of delay line; a power of two
_LOUDNESS = 0.3
_Part = tuple[int, ...]  # the strips of lanes to work on


def _muscle_responses() -> np.ndarray:
    """A Gaussian window for each control, 3 dB down at its bandwidth."""
    sigma_ms = np.array([132.5 / control.bandwidth_hz for control in CONTROLS])
    windows = np.exp(-0.5 * (np.arange(-_REACH, _REACH + 1) / sigma_ms[:, None]) ** 2)
    return (windows / windows.sum(axis=1, keepdims=True)).astype(f32)


def _half_band() -> np.ndarray:
    """The odd taps, from the centre outward, of a low-pass at a quarter of the rate."""
    offsets = np.arange(1 - 2 * _TAPS, 2 * _TAPS)
    return (np.sinc(offsets / 2) / 2 * np.kaiser(len(offsets), 7.0))[2 * _TAPS :: 2].astype(f32)


MUSCLES, _DECIMATOR = _muscle_responses(), _half_band()
_inline = numba.njit(forceinline=True, error_model="numpy")


def at_rest() -> tuple[np.ndarray, ...]:
    """All that `render_lanes` carries from one stretch of time to the next, before the first."""
    sizes = _SLOTS * _N, 3 * _N, 3, _KEPT + 2 * _BLOCK, _ECHO, 6, _BLOCK
    # A vector that straddles two cache lines is slow to load, so rows start where lines do.
    memory = np.zeros((sum(sizes) + 1) * LANES, f32)
    rows = memory[-memory.ctypes.data % 64 // 4 :][: sum(sizes) * LANES].reshape(-1, LANES)
    return tuple(rows[end - size : end] for size, end in zip(sizes, accumulate(sizes), strict=True))


@_inline
def _follow(
    part: _Part, history: np.ndarray, newest: int, responses: np.ndarray, muscle: np.ndarray
) -> None:
    """Move the muscles on by a millisecond. `muscle` holds starts, then changes, then ends."""
    for c in range(_N):
        end = responses[c, 0] * load(history, newest % _SLOTS * _N + c, part)
        for tap in range(1, _SLOTS):
            end = end + responses[c, tap] * load(history, (newest - tap) % _SLOTS * _N + c, part)
        if c in (_THROAT_HZ, _BEAK_HZ):  # tan(πf / rate), by a Padé approximant
            w = end * (np.pi / RATE_HZ)
            end = w * (15 - w * w) / (15 - 6 * w * w)
        elif c in (_THROAT_Q, _BEAK_Q):
            end = 1 / at_least(end, 0.1)
        start = load(muscle, 2 * _N + c, part)
        store(muscle, c, part, start)
        store(muscle, _N + c, part, end - start)
        store(muscle, 2 * _N + c, part, end)


@_inline
def _share(step: int, steps: int) -> f32:
    """How far through the millisecond the middle of a step lies."""
    return (f32(step) + f32(0.5)) * (f32(1) / f32(steps))


@_inline
def _at(muscle: np.ndarray, control: int, part: _Part, t: f32) -> Lanes:
    """A muscle's value, the share `t` of the way through the millisecond."""
    return load(muscle, control, part) + t * load(muscle, _N + control, part)


@_inline
def _force(x: Lanes, y: Lanes, alpha: Lanes, beta: Lanes) -> Lanes:
    """y' = −α − βx + x² − x³ − (x + x²)y, with time in units of 1/γ."""
    return x * (x * (1 - x) - beta) - alpha - y * (x * x + x)  # y is known last, so it comes last.


@_inline
def _vibrate(
    part: _Part, muscle: np.ndarray, noise: np.ndarray, h: f32, labia: np.ndarray, flow: np.ndarray
) -> None:
    """The labia's velocity, by RK4 in steps of `h`, at twice the output rate."""
    x, y, flutter = load(labia, 0, part), load(labia, 1, part), labia[2, 0]
    steps = 2 * len(noise)
    for step in range(steps):
        t = _share(step, steps)
        draw = noise[step // 2, 0]
        flutter += f32(0.02) * (f32(7) * draw - flutter)  # unit variance, below 280 Hz
        # A faint tremor starts the oscillation, and keeps silence clear of denormal numbers.
        alpha = _at(muscle, _PRESSURE, part, t) + f32(1e-6) * draw
        beta = _at(muscle, _TENSION, part, t)
        rough = load(muscle, _ROUGHNESS, part) * (flutter * f32(0.1))
        beta = beta + rough * (abs(beta) + 0.05)
        a1 = _force(x, y, alpha, beta)
        y2 = y + h / 2 * a1
        a2 = _force(x + h / 2 * y, y2, alpha, beta)
        y3 = y + h / 2 * a2
        a3 = _force(x + h / 2 * y2, y3, alpha, beta)
        a4 = _force(x + h * y3, y + h * a3, alpha, beta)
        middle = a2 + a3
        early = a1 + middle
        # No gesture in reach comes near these walls, which keep the state finite.
        x = at_most(at_least(x + h * (y + h / 6 * early), -2.5), 2.5)
        y = at_most(at_least(y + h / 6 * (early + middle) + h / 6 * a4, -4), 4)
        store(flow, _KEPT + step, part, y)
    store(labia, 0, part, x)
    store(labia, 1, part, y)
    labia[2, 0] = flutter


@_inline
def _voice(
    part: _Part, muscle: np.ndarray, noise: np.ndarray, flow: np.ndarray, sound: np.ndarray
) -> None:
    """Decimate the flow, add turbulence, and gate the two."""
    count = len(noise)
    air = at_most(at_least(20 * load(muscle, _PRESSURE, part), 0), 1)
    for n in range(count):
        t, centre, hiss = _share(n, count), 2 * n + 2 * _TAPS + 1, noise[n, 1]
        v = 0.5 * load(flow, centre, part)
        for tap in range(_TAPS):
            reach = 2 * tap + 1
            v = v + _DECIMATOR[tap] * (
                load(flow, centre - reach, part) + load(flow, centre + reach, part)
            )
        v = v + air * hiss * _at(muscle, _TURBULENCE, part, t)
        store(sound, n, part, v * _at(muscle, _GATING, part, t) + hiss * f32(1e-15))
    for n in range(_KEPT):
        store(flow, n, part, load(flow, 2 * count + n, part))


@_inline
def _resonate(v: Lanes, g: Lanes, k: Lanes, s1: Lanes, s2: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """One step of a state-variable band-pass with unit peak gain. It stays stable as it moves."""
    band = (s1 + g * (v - s2)) * (1 / (1 + g * (g + k)))
    twice = band + band
    return k * band, twice - s1, s2 + g * twice


@_inline
def _filter(
    part: _Part,
    muscle: np.ndarray,
    first: int,
    count: int,
    echo_samples: float,
    reflection: float,
    trachea: np.ndarray,
    tract: np.ndarray,
    sound: np.ndarray,
) -> None:
    """Pass `sound`, which starts at sample `first`, through the trachea, throat and beak."""
    delay = int(echo_samples)
    far = f32(reflection * (echo_samples - delay))
    near = f32(reflection) - far
    s0, s1, s2 = load(tract, 0, part), load(tract, 1, part), load(tract, 2, part)
    s3, s4, s5 = load(tract, 3, part), load(tract, 4, part), load(tract, 5, part)
    for n in range(count):
        t, then = _share(n, count), first + n - delay
        v = load(sound, n, part) - near * load(trachea, then % _ECHO, part)
        v = v - far * load(trachea, (then - 1) % _ECHO, part)
        store(trachea, (first + n) % _ECHO, part, v)
        v, s0, s1 = _resonate(
            v, _at(muscle, _THROAT_HZ, part, t), _at(muscle, _THROAT_Q, part, t), s0, s1
        )
        g, k = _at(muscle, _BEAK_HZ, part, t), _at(muscle, _BEAK_Q, part, t)
        band, s2, s3 = _resonate(v, g, k, s2, s3)
        band, s4, s5 = _resonate(band, g, k, s4, s5)
        store(sound, n, part, _LOUDNESS * (band + _at(muscle, _GAPE, part, t) * (v - band)))
    for row, lanes in enumerate((s0, s1, s2, s3, s4, s5)):
        store(tract, row, part, lanes)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def render_lanes(
    commands: np.ndarray,
    spans: np.ndarray,
    state: tuple[np.ndarray, ...],
    start_ms: int,
    stop_ms: int,
    noise: np.ndarray,
    responses: np.ndarray,
    gamma_per_s: float,
    echo_samples: float,
    reflection: float,
    out: np.ndarray,
) -> None:
    """Render up to `LANES` gestures from `start_ms` until `stop_ms`, and update their `state`.

    A row of `spans` gives a gesture's first row in `commands`, its length in ms, and its first
    sample in `out`, which ends in `SPARE` samples more. The longest come first. `noise` has two
    columns, and a row for each sample from `start_ms` on. Time starts at −`WARM_UP_MS`.
    """
    history, muscle, labia, flow, trachea, tract, sound = state
    h = f32(gamma_per_s / (2 * RATE_HZ))
    singing, clock, starts = len(spans), 0, np.empty(LANES, np.intp)
    priming_ms = _SLOTS if start_ms == -WARM_UP_MS else 0

    for ms in range(start_ms - priming_ms, min(stop_ms, spans[0, 1])):
        while spans[singing - 1, 1] <= ms:
            singing -= 1
        newest = ms + 1 + _REACH
        slot = newest % _SLOTS * _N
        for lane in range(singing):
            source = spans[lane, 0] + min(max(newest, 0), spans[lane, 1] - 1)
            prefetch(commands, (source + 2) * _N)  # The processor cannot follow so many streams.
            for c in range(_N):
                history[uint(slot + c), lane] = commands[uint(source), c]
        for lane in range(0, singing, STRIP):
            _follow((lane,), history, newest, responses, muscle)
        if ms < -WARM_UP_MS:
            continue
        first = ms * RATE_HZ // 1000
        count = (ms + 1) * RATE_HZ // 1000 - first
        draws = noise[clock : clock + count]
        clock += count
        if singing > STRIP:  # One strip alone would wait on its own long chain of products.
            _vibrate((0, STRIP), muscle, draws, h, labia, flow)
        else:
            _vibrate((0,), muscle, draws, h, labia, flow)
        for lane in range(0, singing, STRIP):
            _voice((lane,), muscle, draws, flow, sound)
            _filter((lane,), muscle, first, count, echo_samples, reflection, trachea, tract, sound)
        for lane in range(LANES):
            heard = lane < singing and ms >= 0
            starts[lane] = spans[lane, 2] + first if heard else len(out) - SPARE
        for lane in range(0, singing, TILE):
            for n in range(0, count, TILE):
                scatter(sound, min(n, count - TILE), lane, out, starts)
