"""How many times as fast `synth.render` and `birdsong.features` are as their peers.

`speed.py` runs this in a process with one thread. It prints the two ratios of CPU time.

The textbook loop is scalar float64 RK4 at 88.2 kHz in plain numba, for the labia alone. Ours takes
the same 64 bouts, of the saved bird that is named, through the whole body.
"""

import sys
import time
import timeit

import numba
import numpy as np
import soundfile
import vocalpy

import birdsong
import synth

BOUTS, GAMMA, STEP_RATE_HZ = 64, 24_000.0, 88_200


@numba.njit
def force(x, y, alpha, beta):
    return GAMMA**2 * (-alpha - beta * x + x * x - x * x * x) - GAMMA * (x + x * x) * y


@numba.njit
def textbook(alphas, betas):
    positions, x, y, h = np.empty(len(alphas)), 0.01, 0.0, 1 / STEP_RATE_HZ
    for n in range(len(alphas)):
        v1, a1 = y, force(x, y, alphas[n], betas[n])
        v2 = y + h / 2 * a1
        a2 = force(x + h / 2 * v1, v2, alphas[n], betas[n])
        v3 = y + h / 2 * a2
        a3 = force(x + h / 2 * v2, v3, alphas[n], betas[n])
        v4 = y + h * a3
        a4 = force(x + h * v3, v4, alphas[n], betas[n])
        x += h / 6 * (v1 + 2 * v2 + 2 * v3 + v4)
        y += h / 6 * (a1 + 2 * a2 + 2 * a3 + a4)
        positions[n] = x
    return positions


def times_as_fast(ours, theirs, repeats):
    """The ratio of the least times. The two take turns, so a busy spell slows both."""
    times = [
        [timeit.timeit(job, timer=time.process_time, number=1) for job in (ours, theirs)]
        for _ in range(repeats)
    ]
    ours_s, theirs_s = np.min(times, axis=0)
    return theirs_s / ours_s


def render(gestures):
    def fine(gesture):
        steps_s = np.arange(0, gesture.duration_s, 1 / STEP_RATE_HZ)
        return [np.interp(steps_s, gesture.time_s, gesture[c]) for c in ("pressure", "tension")]

    def theirs():
        for course in courses:
            textbook(*course)

    courses = [fine(gesture) for gesture in gestures]
    return times_as_fast(lambda: synth.render(gestures), theirs, 12)


def features():
    samples, rate_hz = soundfile.read(birdsong.example("samba"))
    samples = np.resize(samples, 10 * rate_hz)
    ours, theirs = synth.Sound(samples, rate_hz), vocalpy.Sound(samples, rate_hz)
    return times_as_fast(lambda: birdsong.features(ours), lambda: vocalpy.feature.sat(theirs), 4)


if __name__ == "__main__":
    print(render([bout.gesture for bout in birdsong.load(sys.argv[1]).bouts(BOUTS)]), features())
