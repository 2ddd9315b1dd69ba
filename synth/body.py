"""What does not change while a bird sings."""

from __future__ import annotations

from dataclasses import dataclass

_RANGES = {"gamma_per_s": (12_000.0, 30_000.0), "trachea_cm": (1.0, 12.0), "reflection": (0.0, 0.9)}


@dataclass(frozen=True)
class Body:
    """What does not change while a bird sings.

    Attributes
    ----------
    gamma_per_s
        The labia's time scale γ, from 12,000 to 30,000 a second. Pitch is in proportion to it.
    trachea_cm
        The trachea's length, from 1 to 12 cm.
    reflection
        The share of the sound's amplitude that its far end sends back, from 0 to 0.9.
    """

    gamma_per_s: float = 24_000.0
    trachea_cm: float = 3.5
    reflection: float = 0.1

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise ValueError(f"{name} is {getattr(self, name)}; use {low:g} to {high:g}.")
