"""Find recordings, and read one channel of them a stretch at a time."""

from __future__ import annotations

import io
import mmap
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from birdsong.files.output import MARKER
from birdsong.files.paths import Place, find_path
from synth import Sound

SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".aif", ".aiff", ".cbin")
MAX_DURATION_S = 24 * 3600
_BLOCK_S = 10
_OGG_PAGE_FRAMES = 2**18
_MP3_LEAD_FRAMES = 2**14  # An MP3 frame may keep its bits in the dozen or so before it.
_UNKNOWN_SIZE = 0x7FFF0000  # A recorder that streams leaves a size above this in the header.
_UNKNOWN_FRAMES = 2**63 - 1
_SLACK_BYTES = 4_096  # Recorders miscount by as much as a header, or one block of the disk.


@dataclass(frozen=True)
class Track:
    """One channel of an open file, counted from 0. It is clipped as a `Sound` is."""

    path: Path
    file: soundfile.SoundFile
    channel: int

    @property
    def rate_hz(self) -> int:
        return self.file.samplerate

    @property
    def duration_s(self) -> float:
        return self.file.frames / self.rate_hz

    def clip(self, start_s: float, stop_s: float) -> Sound:
        """Read the part between two times, cut short at either end of the file."""
        return Sound(_read(self.path, self.file, start_s, stop_s)[:, self.channel], self.rate_hz)


def find_audio(folder: Path) -> list[Path]:
    """Every recording in `folder` and its subfolders, in order, apart from hidden files."""
    return sorted(
        (
            path
            for path in folder.rglob("*")
            if path.suffix.lower() in SUFFIXES
            and not path.is_dir()
            and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        ),
        key=Path.as_posix,
    )


def tutor_audio(folder: Path) -> tuple[list[Path], list[Path]]:
    """The recordings that `folder` stands for, and the folders of ours in it that are left out."""
    if (song := saved_song(folder)) is not None:
        return [song], []
    files = find_audio(folder)
    within = {folder / parent for file in files for parent in file.relative_to(folder).parents[:-1]}
    outputs = {f for f in within if (f / MARKER).is_file() or (f / "bird.npz").is_file()}
    if own := [file for file in files if outputs.isdisjoint(file.parents)]:
        return own, sorted(f for f in outputs if outputs.isdisjoint(f.parents))
    return files, []  # A folder of nothing but a pupil's songs is meant as a tutor.


def saved_song(folder: Path) -> Path | None:
    """If `folder` holds a saved bird, his song, which stands for him without his babble."""
    song = folder / "song.wav"
    return song if (folder / "bird.npz").is_file() and song.is_file() else None


def read_sound(path: Place, channel: int | None = None) -> Sound:
    """Read a whole recording, at its own rate and level.

    `channel` counts from 0. By default it is the one that sounds most like song.
    """
    with open_track(find_path(path), channel) as track:
        return track.clip(0, track.duration_s)


@contextmanager
def open_track(path: Path, channel: int | None = None) -> Iterator[Track]:
    """Open a recording, or say why it cannot be used."""
    if path.is_dir():
        raise ValueError(f"{path} is a folder; give one recording.")
    if not path.is_file():
        raise FileNotFoundError(f"{path}: there is no such file; check the path.")
    try:
        with _open_cbin(path) if path.suffix.lower() == ".cbin" else _open(path) as file:
            if file.frames == 0:
                raise ValueError(f"{path}: the recording is empty; use one that holds song.")
            if file.frames > MAX_DURATION_S * file.samplerate:
                raise ValueError(f"{path}: the recording lasts over 24 hours; split it.")
            if channel is None:
                channel = _song_channel(path, file)
            if not 0 <= channel < file.channels:
                raise ValueError(
                    f"{path}: there is no channel {channel}; "
                    f"choose from 0 to {file.channels - 1}, or leave the channel out."
                )
            yield Track(path, file, channel)
    except soundfile.LibsndfileError as error:
        cause = error.error_string.rstrip(".") if path.stat().st_size else "the file is empty"
        raise ValueError(
            f"{path}: cannot be read as sound ({cause}); "
            "use an intact WAV, FLAC, MP3, OGG, AIFF or .cbin file."
        ) from error


def _open(path: Path) -> soundfile.SoundFile:
    """Open all the sound that a file holds, whatever its header says of its length."""
    file = soundfile.SoundFile(path)
    if _is_truncated(file.extra_info):
        file.close()
        raise _truncated(path)
    if whole := _with_true_length(path, file):
        file.close()
    return whole or file


def _is_truncated(log: str) -> bool:
    """libsndfile reads a truncated file without complaint, and owns up only in its log."""
    whole = re.search(r"(?i)(RIFF|RIFX|FORM)( size)? : (\d+) \(should be (\d+)\)", log)
    sound = re.search(r"(data|SSND) : (\d+) \(should be (\d+)\)", log)
    if whole and (sound or whole[1] in ("Riff", "riff")):  # RF64 and W64 log only the whole size.
        promised, found = map(int, (sound or whole).groups()[-2:])
        streamed = sound and promised >= _UNKNOWN_SIZE
        return not streamed and promised - found > min(_SLACK_BYTES, promised / 100)
    return bool(re.search("lacks an end-of-stream|Junk after the last page", log))


def _with_true_length(path: Path, file: soundfile.SoundFile) -> soundfile.SoundFile | None:
    """Open the file again if it was streamed, or its recorder stopped before counting its sound."""
    if file.format in ("WAV", "WAVEX") and file.endian != "BIG":
        return _reopened_wav(path, file.extra_info)
    if file.format != "MP3" and file.frames != _UNKNOWN_FRAMES:
        return None
    stream = _Stream(path, file.format)
    if file.format == "MP3" and stream.frames == file.frames:  # It has a length header.
        stream.close()
        return None
    status = path.stat()
    stream.frames = _count_frames(path, file.format, (status.st_size, status.st_mtime_ns))
    return stream


def _reopened_wav(path: Path, log: str) -> soundfile.SoundFile | None:
    counted = re.search(r"^data : (\d+)$", log, re.MULTILINE)
    if not counted or path.stat().st_size - int(counted[1]) <= _SLACK_BYTES:
        return None
    with path.open("rb") as source:
        view, size = mmap.mmap(source.fileno(), 0, access=mmap.ACCESS_COPY), int(counted[1])
    start = view.find(b"data" + size.to_bytes(4, "little")) + 8
    after = view[start + size : start + size + 5]
    # What follows the sound is a tag or a chunk, with a name in ASCII; anything else is more sound.
    if len(view) - start - size <= _SLACK_BYTES or re.match(rb"\0?(ID3|TAG|[\w ]{4})", after):
        return None
    if len(view) >= 2**32:
        raise ValueError(f"{path}: a WAV header cannot count past 4 GB; save it as RF64 or FLAC.")
    view[4:8] = (len(view) - 8).to_bytes(4, "little")
    view[start - 4 : start] = ((len(view) - start) // 2 * 2).to_bytes(4, "little")
    return soundfile.SoundFile(view)


class _Overstated(io.FileIO):
    """An MP3 file that seems 21 times its size.

    With no length header, libsndfile stops at a length guessed from the size and the first frame's
    bit rate, which may be 20 times that of the others.
    """

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.size = Path(self.name).stat().st_size
        return super().seek(offset + 20 * self.size * (whence == io.SEEK_END), whence)

    def readinto(self, buffer: Any) -> int:
        return len(buffer) if self.tell() > self.size else super().readinto(buffer) or 0


class _Stream(soundfile.SoundFile):
    """A file of unknown length, whose `frames` can be set once they have been counted."""

    frames = 0

    def __init__(self, path: Path, kind: str) -> None:
        self._source = _Overstated(path) if kind == "MP3" else io.FileIO(path)
        super().__init__(self._source)
        self.frames = super().frames

    def seekable(self) -> bool:
        return False  # Or soundfile would seek after each read, which fails at an unknown end.

    def close(self) -> None:
        super().close()
        self._source.close()


@lru_cache(1_024)
def _count_frames(path: Path, kind: str, version: object) -> int:
    """Decode the file once for each `version` of it, to its end or just past the limit."""
    frames = 0
    with _Stream(path, kind) as stream:
        while frames <= MAX_DURATION_S * stream.samplerate and (
            count := len(stream.read(2**18, "float32"))
        ):
            frames += count
    return frames


def cbin_header(path: Path) -> Path:
    """The `.rec` file that gives a `.cbin` its rate and channels."""
    return path.with_suffix(".REC" if path.suffix.isupper() else ".rec")


def _open_cbin(path: Path) -> soundfile.SoundFile:
    """Open EvTAF's bare 16-bit samples, whose layout is in the `.rec` file beside them."""
    rec = cbin_header(path)
    text = rec.read_text(encoding="latin-1") if rec.is_file() else ""
    header = {
        key: round(float(value))
        for key, value in re.findall(r"(ADFREQ|Chans|Samples)\s*=\s*(\d[\d.eE+]*)", text)
    }
    if not (header.get("ADFREQ") and header.get("Chans")):
        raise ValueError(f"{path}: its rate and channels are unknown; put {rec.name} beside it.")
    if path.stat().st_size < 2 * header["Chans"] * header.get("Samples", 0):
        raise _truncated(path)
    return soundfile.SoundFile(path, "r", header["ADFREQ"], header["Chans"], "PCM_16", "BIG", "RAW")


def _truncated(path: Path) -> ValueError:
    return ValueError(f"{path}: the file is truncated; copy it again from the recorder.")


def _read(path: Path, file: soundfile.SoundFile, start_s: float, stop_s: float) -> np.ndarray:
    """All channels between two times, shape (n, channels)."""
    start, stop = (min(max(round(s * file.samplerate), 0), file.frames) for s in (start_s, stop_s))
    # libsndfile misplaces a short seek forward in OGG and MP3, and any into an OGG's last page.
    first = min(start, max(file.frames - _OGG_PAGE_FRAMES, 0)) if file.format == "OGG" else start
    if start == stop:
        return np.empty((0, file.channels), np.float32)
    first = max(first - _MP3_LEAD_FRAMES, 0) if file.format == "MP3" else first
    file.seek(0)
    file.seek(first)
    samples = file.read(stop - first, dtype="float32", always_2d=True)[start - first :]
    if missing := stop - start - len(samples):
        # An MP3's header may count a few frames more than its decoder gives.
        if file.format != "MP3" or stop - missing < 0.98 * file.frames:
            raise _truncated(path)
        samples = np.pad(samples, ((0, missing), (0, 0)))
    if not np.isfinite(samples).all():
        raise ValueError(f"{path}: some samples are NaN or infinite; export it again.")
    return samples


def _song_channel(path: Path, file: soundfile.SoundFile) -> int:
    if file.channels == 1:
        return 0
    scores, levels_db = np.zeros((2, file.channels))
    for start_s in range(0, file.frames // file.samplerate + 1, _BLOCK_S):
        block = _read(path, file, start_s, start_s + _BLOCK_S)
        variety, level_db = np.transpose([_variety(x, file.samplerate) for x in block.T])
        scores += variety
        levels_db += variety * level_db
    levels_db = np.where(scores >= 0.6 * scores.max(), levels_db / (scores + 1e-30), -np.inf)
    # Song leaks faintly into other channels. Of two that hear it well, every file uses the first.
    return int(np.argmax(levels_db >= levels_db.max() - 20))


def _variety(samples: np.ndarray, rate_hz: int) -> tuple[float, float]:
    """How much the spectrum's shape varies among the loud moments, and their level in decibels.

    Hiss has no loud moments, and the pulses or beeps of a trigger all have one shape.
    """
    width = rate_hz // 100  # Bins are 100 Hz apart.
    if len(samples) < width or width < 20:
        return 0.0, 0.0
    frames = samples[: len(samples) // width * width].reshape(-1, width).astype(float)
    frames -= frames.mean(axis=1, keepdims=True)
    power = np.abs(np.fft.rfft(frames * np.hanning(width))[:, 5:100]) ** 2
    bands = np.add.reduceat(power, np.arange(0, power.shape[1], 5), axis=1)
    total = bands.sum(axis=1)
    floor = max(np.percentile(total, 5), 1e-5 * total.max())
    loud = total > 4 * floor
    # A click is over in a frame or two, and the edges of a beep are clicks.
    loud &= np.roll(loud, 1) & np.roll(loud, -1)
    if not loud.any():
        return 0.0, 0.0
    shapes, weights = np.sqrt(bands[loud] / total[loud, None]), np.log(total[loud] / floor)
    spread = ((shapes - np.average(shapes, axis=0, weights=weights)) ** 2).sum(axis=1)
    return float(weights @ spread), float(10 * np.log10(np.percentile(total[loud], 25)))
