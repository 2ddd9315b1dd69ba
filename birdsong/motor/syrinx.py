"""The built-in voice: the syrinx of `synth`, and the ranges within which the bird moves it."""

from __future__ import annotations

import numpy as np

import synth
from birdsong.protocols import MotorControl

_PRESSURE, _TENSION = 0, 1
# A step in any control changes the sound about as much as a step in another. Low, clean notes
# get more of his babble, since a small change in them is easily heard.
_CONTROLS = (
    MotorControl("pressure", 0.11, 0.21, 0.15, rest=-0.05),
    MotorControl("tension", 0.005, 7.0, 0.02, usual=0.31, moves="pitch", power=0.45),
    MotorControl("gating", 0.001, 40.0, 0.04, usual=0.7, moves="loudness", rest=0.0),
    MotorControl("turbulence", 0.002, 1.8, 0.1, usual=0.25, moves="noise"),
    MotorControl("roughness", 0.02, 1.8, 0.15, usual=0.2, moves="noise"),
    MotorControl("throat_hz", 600.0, 10_000.0, 0.06, group="filter"),
    MotorControl("throat_q", 0.5, 14.0, 0.12, group="filter"),
    MotorControl("beak_hz", 600.0, 10_000.0, 0.06, group="filter"),
    MotorControl("beak_q", 0.5, 14.0, 0.12, group="filter"),
    MotorControl("gape", 0.02, 0.95, 0.15, group="filter"),
)


class Syrinx:
    """A voice whose tension is counted from the point at which the labia stick."""

    controls = _CONTROLS

    def __init__(self, body: synth.Body = synth.Body()) -> None:
        self.body = body

    def sing(self, gestures: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Sounds, shape (n, n_samples), of `gestures`, shape (n, n_ms, 10)."""
        return synth.render_array(self.muscles(gestures), self.body, rng)

    def muscles(self, gestures: np.ndarray) -> np.ndarray:
        """`gestures` as values of `synth.CONTROLS`."""
        values = gestures.copy()
        pressure = np.maximum(values[..., _PRESSURE], _CONTROLS[_PRESSURE].low)
        values[..., _TENSION] += synth.saddle_node_tension(pressure)
        return values
