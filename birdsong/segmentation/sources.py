"""Turn the files, folders and sounds that a user gives into a list of named recordings."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from birdsong.files import digest, find_path
from birdsong.files.audio import Track, open_track, saved_song, tutor_audio
from birdsong.files.paths import visible_files
from birdsong.song import Song
from synth import Sound

Source = str | os.PathLike[str] | Sound | Song | tuple[np.ndarray, float]
"""A path, a sound or a song, librosa's samples and rate, or else a vocalpy `Sound`."""
Audio = Sound | Track

UNREAD_AUDIO = (
    *(".m4a", ".aac", ".mp4", ".mov", ".3gp", ".amr", ".wma", ".opus", ".oga", ".webm", ".wv"),
    *(".caf", ".au", ".aifc", ".w64", ".rf64", ".bwf", ".wave", ".wac", ".w4v", ".ape", ".mka"),
)
_FORMATS = "WAV, FLAC, MP3, OGG, AIFF or .cbin"


@dataclass(frozen=True, eq=False)
class Take:
    """A recording that is still to be heard. One that was `found` in a folder may be skipped."""

    name: str
    origin: Path | Sound
    channel: int | None = None
    found: bool = False

    @property
    def path(self) -> Path | None:
        return self.origin if isinstance(self.origin, Path) else None

    def open(self) -> AbstractContextManager[Audio]:
        if isinstance(self.origin, Path):
            return open_track(self.origin, self.channel)
        return nullcontext(self.origin)

    def sha256(self) -> str:
        return digest(self.origin.samples.data if isinstance(self.origin, Sound) else self.origin)

    def __str__(self) -> str:
        return str(self.path or self.name)


def gather(sources: Sequence[Source], channel: int | None) -> tuple[list[Take], list[str]]:
    """Every recording in `sources`, once, each with a name of its own; and what is passed over."""
    if not sources:
        raise ValueError("there is no tutor; give a recording or a folder of recordings.")
    takes: dict[Path | int, Take] = {}
    skipped: list[str] = []
    for number, source in enumerate(sources):
        if isinstance(source, str | os.PathLike):
            for take in _takes_at(find_path(source), channel, skipped):
                takes.setdefault(Path(str(take)).resolve(), take)
        else:
            takes[number] = Take(name_of(source), as_sound(source, channel))
    return _named_apart(list(takes.values())), skipped


def name_of(source: Source) -> str:
    """What to call the bird that `source` holds."""
    if not isinstance(source, str | os.PathLike):
        return source.name if isinstance(source, Song) and source.name else "song"
    path = find_path(source)
    return path.resolve().name if path.is_dir() else path.stem


def as_sound(source: Any, channel: int | None) -> Sound:
    """One channel of a `Source` that is no path."""
    if isinstance(source, Sound | Song):
        return source.sound if isinstance(source, Song) else source
    if hasattr(source, "samplerate") and hasattr(source, "data"):
        source = (source.data, source.samplerate)
    if not (isinstance(source, tuple) and len(source) == 2 and isinstance(source[1], Real)):
        if isinstance(source, np.ndarray):
            raise TypeError("the samples have no rate; pass the pair (samples, rate_hz).")
        raise TypeError(
            f"the sound is a {type(source).__name__}; pass paths, Sounds, Songs or pairs of "
            "samples and a rate, each as an argument of its own."
        )
    samples = np.asarray(source[0])
    if samples.dtype.kind not in "fiu" or samples.ndim not in (1, 2):
        raise ValueError(
            f"the samples are {samples.dtype} of shape {samples.shape}; "
            "pass real numbers, of shape (n,) or (channels, n)."
        )
    # librosa and vocalpy put channels first, and soundfile puts them last.
    channels = np.atleast_2d(samples.T if samples.shape[0] > samples.shape[-1] > 0 else samples)
    if channel is None and len(channels) > 1:
        raise ValueError(f"the sound has {len(channels)} channels; choose one, as in channel=0.")
    if not 0 <= (channel or 0) < len(channels):
        raise ValueError(f"there is no channel {channel}; choose from 0 to {len(channels) - 1}.")
    return Sound(channels[channel or 0], source[1])  # type: ignore[arg-type]


def _takes_at(path: Path, channel: int | None, skipped: list[str]) -> list[Take]:
    if not path.exists():
        raise FileNotFoundError(f"{path}: there is no such file or folder; check the path.")
    if not path.is_dir():
        return [Take(path.stem, path, channel)]
    if song := saved_song(path):
        return [Take("song", song, channel)]
    files, outputs = tutor_audio(path)
    skipped += [
        f"{folder}: birdsong wrote this folder, so it holds no recordings of the tutor."
        for folder in outputs
    ]
    read = {file.with_suffix("") for file in files}
    unread = [
        f"{file}: {file.suffix} files are not read; convert it to WAV or FLAC."
        for file in sorted(visible_files(path))
        if file.suffix.lower() in UNREAD_AUDIO and file.with_suffix("") not in read
    ]
    if not files:
        advice = f"{path}: the folder holds no recordings; give one with {_FORMATS} files."
        raise ValueError("\n  ".join([advice, *unread[:10]]))
    skipped += unread
    return [
        Take(file.relative_to(path).with_suffix("").as_posix(), file, channel, found=True)
        for file in files
    ]


def _named_apart(takes: list[Take]) -> list[Take]:
    """Where names clash, add the audio suffix, or else the folder, or else a number."""

    def with_suffix(take: Take) -> str:
        return take.name + take.path.suffix if take.path else take.name

    def with_folder(take: Take) -> str:
        if take.path is None:
            return take.name
        return f"{take.path.resolve().parents[take.name.count('/')].name or 'root'}/{take.name}"

    # Some file systems ignore case.
    for rename in (with_suffix, with_folder):
        before = Counter(take.name.casefold() for take in takes)
        after = Counter(rename(take).casefold() for take in takes)
        takes = [
            replace(take, name=rename(take))
            if after[rename(take).casefold()] < before[take.name.casefold()]
            else take
            for take in takes
        ]
    counts = Counter(take.name.casefold() for take in takes)
    return [
        replace(take, name=f"{take.name} ({number})") if counts[take.name.casefold()] > 1 else take
        for number, take in enumerate(takes, 1)
    ]
