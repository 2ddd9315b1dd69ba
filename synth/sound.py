"""A sound, kept together with its sample rate."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

RATE_HZ = 44_100


@dataclass(frozen=True, eq=False)
class Sound:
    """Finite mono `samples`, shape (n,), taken `rate_hz` times a second."""

    samples: np.ndarray
    rate_hz: int = RATE_HZ

    def __post_init__(self) -> None:
        samples = np.ascontiguousarray(self.samples, dtype=np.float32).view()
        if samples.ndim != 1:
            raise ValueError(f"samples have shape {samples.shape}; pass one channel, shape (n,).")
        if not 0 < self.rate_hz < np.inf:
            raise ValueError(f"rate_hz is {self.rate_hz}; pass a positive, finite rate.")
        if not np.isfinite([samples.min(initial=0), samples.max(initial=0)]).all():
            raise ValueError("the sound contains NaN or infinity; replace those samples.")
        if self.rate_hz == int(self.rate_hz):  # As 44100.0, it could not count samples.
            object.__setattr__(self, "rate_hz", int(self.rate_hz))
        samples.flags.writeable = False
        object.__setattr__(self, "samples", samples)

    @property
    def duration_s(self) -> float:
        """Its length in seconds."""
        return len(self.samples) / self.rate_hz

    def clip(self, start_s: float, stop_s: float) -> Sound:
        """The part from `start_s` to `stop_s`, in seconds, cut short at either end of the sound."""
        start, stop = (max(round(time_s * self.rate_hz), 0) for time_s in (start_s, stop_s))
        return Sound(self.samples[start:stop], self.rate_hz)

    def resampled(self, rate_hz: int) -> Sound:
        """The same sound, with `rate_hz` samples a second."""
        if rate_hz == self.rate_hz:
            return self
        import soxr

        return Sound(soxr.resample(self.samples, self.rate_hz, rate_hz), rate_hz)
