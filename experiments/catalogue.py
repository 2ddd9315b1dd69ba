"""The experiments by name. A module is imported only when its experiment is asked for."""

from __future__ import annotations

import importlib
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from birdsong.files import check_name

if TYPE_CHECKING:
    from pydantic import BaseModel

    from birdsong import Progress
    from birdsong.report import Page


@dataclass(frozen=True)
class Experiment:
    """One experiment from the papers, ready to run.

    Attributes
    ----------
    settings
        The model of its settings. Every key has a default, and unknown keys are refused.
    run
        `run(settings, folder, progress)` writes `results.csv` and any other results into
        `folder`, which exists and may be written to, and returns the report.
    """

    name: str
    summary: str
    settings: type[BaseModel]
    run: Callable[[Any, Path, Progress], Page]


# Each name has the module that defines its `Settings` and its `run`, and a one-line summary.
_ENTRIES = {
    "vowels": (
        "experiments.papers.vowels",
        "Learn the vowels of American English by listening and watching, with no labels.",
    ),
    "speechreading": (
        "experiments.papers.speechreading",
        "Let the lips influence hearing, in noise and when the two conflict.",
    ),
    "segregation": (
        "experiments.papers.segregation",
        "Find which division of columns into modes lets them teach each other best.",
    ),
    "gaussians": (
        "experiments.papers.gaussians",
        "Watch regions merge on overlapping Gaussians, and find one cluster inside another.",
    ),
    "similarity-distance": (
        "experiments.papers.similarity_distance",
        "Trace the Similarity distance against offset, angle and scale.",
    ),
    "handwriting": (
        "experiments.papers.handwriting",
        "Recognize handwritten digits by Similarity distance, beside Euclidean distance.",
    ),
}

SCORECARD = "scorecard"
_SCORECARD_SUMMARY = "Test the model against the field's findings in real birds."

_DESIGNS = Path(__file__).parent / "tutoring" / "designs"


def tutoring_names() -> list[str]:
    return sorted(file.stem for file in _DESIGNS.glob("*.toml"))


def summaries() -> dict[str, str]:
    """The one-line summary of every built-in experiment, by name."""
    tutoring = {name: tomllib.loads(design_text(name))["summary"] for name in tutoring_names()}
    tutoring[SCORECARD] = _SCORECARD_SUMMARY
    return tutoring | {name: summary for name, (_, summary) in _ENTRIES.items()}


def design_file(name: str) -> Path:
    """The TOML file that describes the built-in tutoring experiment called `name`."""
    check_name("tutoring experiment", name, tutoring_names())
    return _DESIGNS / f"{name}.toml"


def design_text(name: str) -> str:
    """The text of `design_file(name)` in ASCII, with TOML's escapes, which no shell can spoil."""
    text = design_file(name).read_text(encoding="utf-8")
    return "".join(c if c.isascii() else f"\\u{ord(c):04x}" for c in text)


def find(name: str) -> Experiment:
    """Import one of the experiments from Coen's papers."""
    check_name("experiment", name, [*tutoring_names(), SCORECARD, *_ENTRIES])
    if name not in _ENTRIES:
        raise ValueError(f"{name!r} is a tutoring experiment; run it with run_experiment.")
    module_name, summary = _ENTRIES[name]
    module = importlib.import_module(module_name)
    return Experiment(name, summary, module.Settings, module.run)
