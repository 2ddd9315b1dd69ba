"""The muscles that drive the syrinx."""

from __future__ import annotations

from dataclasses import dataclass

FAST_HZ, SLOW_HZ = 155.0, 100.0


@dataclass(frozen=True)
class Control:
    """One muscle.

    Attributes
    ----------
    name, unit, meaning
        Its column in a gesture, the unit of its values, and what it does.
    low, high, default
        Its range, and where it rests if a gesture leaves it out.
    bandwidth_hz
        It follows a command up to this frequency, where its response is 3 dB down.
    """

    name: str
    unit: str
    low: float
    high: float
    default: float
    bandwidth_hz: float
    meaning: str


CONTROLS = (
    Control("pressure", "α", -0.3, 0.5, -0.05, FAST_HZ, "air sac pressure; sound needs α > 0"),
    Control("tension", "β", -1.0, 8.0, 1.0, FAST_HZ, "labial stiffness, which sets the pitch"),
    Control("gating", "gain", 0.0, 100.0, 1.0, FAST_HZ, "how much air passes the labia"),
    Control("turbulence", "gain", 0.0, 2.0, 0.0, FAST_HZ, "hiss made by the airflow"),
    Control("roughness", "share of β", 0.0, 2.0, 0.0, FAST_HZ, "flutter of the labia"),
    Control("throat_hz", "Hz", 400.0, 12_000.0, 3_744.0, SLOW_HZ, "resonance of the throat"),
    Control("throat_q", "Q", 0.3, 20.0, 3.2, SLOW_HZ, "sharpness of the throat's resonance"),
    Control("beak_hz", "Hz", 400.0, 12_000.0, 5_000.0, SLOW_HZ, "resonance of the beak"),
    Control("beak_q", "Q", 0.3, 20.0, 1.0, SLOW_HZ, "sharpness of the beak's resonance"),
    Control("gape", "share", 0.0, 1.0, 1.0, SLOW_HZ, "sound that escapes the beak's resonance"),
)
