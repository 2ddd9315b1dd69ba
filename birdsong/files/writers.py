"""Tables and sounds, written whole or not at all."""

from __future__ import annotations

import io
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from synth import Sound

_FAINTEST_16_BIT_PEAK = 0.01


@contextmanager
def replacing(path: str | PathLike[str]) -> Iterator[Path]:
    """Yield a hidden file to write, which takes the place of `path` if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".partial-{secrets.token_hex(4)}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def spreadsheet_text(cell: Any) -> Any:
    """The `cell`, with an apostrophe before it if a spreadsheet would run it as a formula."""
    if isinstance(cell, PathLike):
        cell = str(cell)
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + cell
    return cell


def write_table(path: str | PathLike[str], table: pd.DataFrame) -> None:
    """Write `table` to `path` as CSV, without its index, so that no text can run as a formula."""
    safe = table.rename(columns=spreadsheet_text)
    for index, dtype in enumerate(table.dtypes):
        if dtype.kind not in "biufcmM":
            cells = table.iloc[:, index].astype(object)
            safe.isetitem(index, cells.map(spreadsheet_text).astype(object))
    with replacing(path) as draft:
        safe.to_csv(draft, index=False, lineterminator="\r\n")  # Quotes both \r and \n in a cell.


def write_sound(path: str | PathLike[str], sound: Sound) -> None:
    """Write `sound` to `path` as a 16-bit WAV, or as floats if 16 bits would spoil it.

    They would clip a loud sound, and lose a faint one in their noise.
    """
    sound = sound.resampled(round(sound.rate_hz))  # A WAV file's rate is a whole number.
    peak = max(sound.samples.max(initial=0), -sound.samples.min(initial=0))
    wav = io.BytesIO()
    if peak > 1 or 0 < peak < _FAINTEST_16_BIT_PEAK:
        from scipy.io import wavfile  # soundfile stamps a float file with the time of day.

        wavfile.write(wav, sound.rate_hz, sound.samples)
    else:
        import soundfile

        soundfile.write(wav, sound.samples, sound.rate_hz, "PCM_16", format="WAV")
    with replacing(path) as draft:
        draft.write_bytes(wav.getbuffer())
