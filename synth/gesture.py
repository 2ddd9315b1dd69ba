"""A gesture: what every control does over time."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from os import PathLike

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from synth.controls import CONTROLS

GESTURE_RATE_HZ = 1_000
LONGEST_S = 3_600

_BOTH_SIDES = (*CONTROLS, *(replace(control, name=f"{control.name}_2") for control in CONTROLS))
_WIDTHS = len(CONTROLS), len(_BOTH_SIDES)
_NAMES = [control.name for control in _BOTH_SIDES]
_LIMITS = np.array([(control.low, control.high) for control in _BOTH_SIDES], np.float32).T
# Filtering a gesture makes it ring past its limits: briefly, and by a share of the control's range.
_SLACK, _RINGING, _RINGING_MS = 0.01, 0.2, 8
_TILED_MS = 60_000  # For a longer gesture, copies of the limits would take more than they save.


def within_reach(commands: np.ndarray) -> np.ndarray:
    """Check `commands`, shape (..., n_ms, n_controls), and hold brief overshoots at the limit."""
    commands = np.asarray(commands, dtype=np.float32)
    if commands.ndim < 2 or commands.shape[-1] not in _WIDTHS or not commands.shape[-2]:
        raise ValueError(
            f"a gesture has shape {commands.shape}; pass (n_ms, {_WIDTHS[0]}), "
            f"or (n_ms, {_WIDTHS[1]}) for two sides."
        )
    low, high = _LIMITS[:, : commands.shape[-1]]
    # Limits as long as the gesture let NumPy run along whole rows, not ten numbers at a time.
    rows = commands.shape[-2] if commands.shape[-2] <= _TILED_MS else 1
    held = np.clip(commands, *(np.tile(limit, (rows, 1)) for limit in (low, high)))
    if np.array_equal(held, commands):
        return held
    excess = np.abs(commands - held) / (high - low)
    windows = sliding_window_view(excess > _SLACK, min(_RINGING_MS, commands.shape[-2]), axis=-2)
    for impossible in (~(excess <= _RINGING), windows.all(axis=-1)):
        if impossible.any():
            place = tuple(np.argwhere(impossible)[0])
            control = _BOTH_SIDES[place[-1]]
            raise ValueError(
                f"{control.name} is {commands[place]:g} at {place[-2] / GESTURE_RATE_HZ:g} s; "
                f"keep it between {control.low:g} and {control.high:g}."
            )
    return held


@dataclass(frozen=True, eq=False)
class Gesture:
    """`values` has a row for each millisecond and a column for each of `CONTROLS`.

    As many more columns, whose names end in `_2`, drive a second side of the syrinx.
    """

    values: np.ndarray

    def __post_init__(self) -> None:
        if np.ndim(self.values) != 2:
            raise ValueError(f"a gesture has shape {np.shape(self.values)}; pass two dimensions.")
        values = within_reach(self.values)
        values.flags.writeable = False
        object.__setattr__(self, "values", values)

    @classmethod
    def from_controls(cls, duration_s: float, **controls: ArrayLike) -> Gesture:
        """A gesture of `duration_s` seconds, from `controls` that are given by name.

        A number is held, and a list of numbers is spread evenly over the time. A control left out
        rests at its default.
        """
        n_ms = _milliseconds(duration_s)
        courses = {}
        for name, course in controls.items():
            points = np.atleast_1d(np.asarray(course, dtype=float))
            times = np.linspace(0, n_ms - 1, len(points))
            courses[name] = np.interp(np.arange(n_ms), times, points).astype(np.float32)
        return cls._from_courses(n_ms, courses)

    @classmethod
    def _from_courses(cls, n_ms: int, courses: dict[str, np.ndarray]) -> Gesture:
        controls = CONTROLS if courses.keys().isdisjoint(_NAMES[len(CONTROLS) :]) else _BOTH_SIDES
        values = np.tile(np.array([control.default for control in controls], np.float32), (n_ms, 1))
        for name, course in courses.items():
            if name not in _NAMES:
                names = ", ".join(control.name for control in CONTROLS)
                raise ValueError(f"there is no control {name!r}; use {names}.")
            values[:, _NAMES.index(name)] = course
        return cls(values)

    @classmethod
    def read_csv(cls, path: str | PathLike[str]) -> Gesture:
        """Read the table at `path`, which has `time_s` and any controls.

        Between rows they move in straight lines. A column of remarks is ignored.
        """
        from pandas import to_numeric

        from synth.table import read_table

        table = read_table(path)
        try:
            columns = {}
            for title, cells in table.items():
                name = "_".join(re.findall(r"[^\W_]+", title.lower()))  # "Time (s)" is time_s.
                if name in columns:
                    raise ValueError("two columns have the same name; remove one.")
                remarks = to_numeric(cells, errors="coerce").isna().all()
                if name in ("time_s", *_NAMES) or not remarks:
                    columns[name] = _numbers(title, cells)
            if "time_s" not in columns:
                raise ValueError("there is no column time_s; add one, in seconds.")
            time_s = columns.pop("time_s")
            if len(time_s) < 2 or time_s[0] < 0 or (np.diff(time_s) <= 0).any():
                raise ValueError("time_s must rise from 0 or later, over two rows or more.")
            # The last row lasts a millisecond too, unless that alone would pass the limit.
            n_ms = _milliseconds(min(time_s[-1] + 1 / GESTURE_RATE_HZ, max(time_s[-1], LONGEST_S)))
            grid_s = np.arange(n_ms) / GESTURE_RATE_HZ
            courses = {
                name: np.interp(grid_s, time_s, column).astype(np.float32)
                for name, column in columns.items()
            }
            return cls._from_courses(n_ms, courses)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None

    def write_csv(self, path: str | PathLike[str]) -> None:
        """Write `time_s` and every control to `path`, a row for each millisecond."""
        table = np.column_stack([self.time_s, self.values])
        names = _NAMES[: self.values.shape[1]]
        formats = ["%.3f"] + ["%.9g"] * len(names)
        np.savetxt(path, table, formats, ",", header=",".join(["time_s", *names]), comments="")

    @property
    def time_s(self) -> np.ndarray:
        """The time of each row, in seconds."""
        return np.arange(len(self.values)) / GESTURE_RATE_HZ

    @property
    def duration_s(self) -> float:
        """Its length in seconds."""
        return len(self.values) / GESTURE_RATE_HZ

    def __getitem__(self, name: str) -> np.ndarray:
        """The course of one control."""
        return self.values[:, _NAMES[: self.values.shape[1]].index(name)]


def _milliseconds(duration_s: float) -> int:
    if not 1 / GESTURE_RATE_HZ <= duration_s <= LONGEST_S:
        raise ValueError(
            f"the gesture lasts {duration_s:.10g} s; keep it from 1 ms to {LONGEST_S} s."
        )
    return round(duration_s * GESTURE_RATE_HZ)


def _numbers(name: object, column: ArrayLike) -> np.ndarray:
    try:
        numbers = np.asarray(column, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"column {name} must hold only numbers ({error}).") from None
    if not np.isfinite(numbers).all():
        row = np.flatnonzero(~np.isfinite(numbers))[0] + 1
        raise ValueError(f"column {name} is empty or infinite in data row {row}; fill in a number.")
    return numbers
