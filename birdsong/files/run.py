"""What makes two runs the same, and the record that a run leaves."""

from __future__ import annotations

import json
import os
import platform
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from birdsong.files.annotations import SUFFIXES
from birdsong.files.audio import cbin_header, tutor_audio
from birdsong.files.hashing import digest
from birdsong.files.output import output_folder
from birdsong.files.paths import Place, find_path, visible_files

_LIBRARIES = ("numpy", "scipy", "numba", "hmmlearn", "scikit-learn", "POT", "soundfile")


class Run:
    """A command with its settings and inputs.

    Two inputs are the same if their files have the same names and bytes, wherever they lie.

    Parameters
    ----------
    settings
        Every option that shapes the result, in values that JSON or `str` can spell.
    recordings
        Recordings, or folders that stand for the recordings in them.
    files
        Other inputs: files, or folders that stand for all their files. In both lists, whatever is
        not a path, such as the None of an option left out, is passed over.
    hearing
        The keywords that `hear` gets with `recordings`. Their annotations are inputs too.

    Attributes
    ----------
    inputs, contents
        The SHA-256 of each file: by its path, and by its name within each of the `places` given.
    """

    def __init__(
        self,
        command: str,
        settings: Mapping[str, Any] | None = None,
        recordings: Iterable[object] = (),
        files: Iterable[object] = (),
        hearing: Mapping[str, Any] | None = None,
    ) -> None:
        self.command, self.settings, self.hearing = command, dict(settings or {}), hearing or {}
        labels = {key: self.hearing.get(key) for key in ("annotations", "examples")}
        found = [(place, _recordings_at(place)) for place in _paths(recordings)]
        beside = {file.parent for _, group in found for file in group if True in labels.values()}
        found += [(place, _files_at(place)) for place in _paths(files)]
        found += [(place, _files_at(place, labels=True)) for place in _paths(labels.values())]
        self.places = [place for place, _ in found]
        for folder in sorted(beside):
            found.append((folder, sorted(filter(_holds_labels, folder.glob("[!.]*")))))

        self.inputs = {file: _digest_if_readable(file) for _, group in found for file in group}
        contents = [{_name(f, place): self.inputs[f] for f in group} for place, group in found]
        self.contents = dict(zip(self.places, contents, strict=False))
        options = {**self.hearing} | {key: bool(value) for key, value in labels.items()}
        self.identity = [command, self.settings, options, contents]

    def output(self, path: Place, force: bool = False) -> AbstractContextManager[Path]:
        """This run's `output_folder` at `path`. `force` lets it write over a different run."""
        return output_folder(path, self.identity, force, self.places)

    def record(self, **facts: Any) -> dict[str, Any]:
        """The command and settings, any `facts`, versions, and the SHA-256 of each input."""
        versions = {name: version(name) for name in ("birdsong-sim", *_LIBRARIES)}
        record = {"command": self.command, "settings": self.settings, **self.hearing} | facts
        record["versions"] = {"python": platform.python_version()} | versions
        record["inputs"] = [{"path": file, "sha256": sha} for file, sha in self.inputs.items()]
        return json.loads(json.dumps(record, default=str))

    def write_record(self, folder: Path, **facts: Any) -> None:
        """Write the `record`, with any further `facts`, as `run.json` in `folder`."""
        (folder / "run.json").write_text(json.dumps(self.record(**facts), indent=2), "utf-8")


def _paths(places: Iterable[object]) -> list[Path]:
    return [find_path(place) for place in places if isinstance(place, str | os.PathLike)]


def _recordings_at(place: Path) -> list[Path]:
    sounds = tutor_audio(place)[0] if place.is_dir() else [place]
    return sounds + [cbin_header(path) for path in sounds if path.suffix.lower() == ".cbin"]


def _files_at(place: Path, labels: bool = False) -> list[Path]:
    if not place.is_dir():
        return [place]
    return sorted(file for file in visible_files(place) if not labels or _holds_labels(file))


def _holds_labels(file: Path) -> bool:
    return file.name.lower().endswith(SUFFIXES)


def _name(file: Path, place: Path) -> str:
    inside = place in file.parents
    return f"{place.resolve().name}/{file.relative_to(place).as_posix()}" if inside else file.name


def _digest_if_readable(file: Path) -> str | None:
    """A file that is missing or locked is left for its reader to explain."""
    return digest(file) if os.access(file, os.R_OK) and file.is_file() else None
