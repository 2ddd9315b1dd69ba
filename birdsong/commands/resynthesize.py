"""`birdsong resynthesize`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import synth
from birdsong.auditory.templates import LONGEST_SYLLABLE_S
from birdsong.commands.birds import hearing_options
from birdsong.files import Place, Run, check_settings, write_sound
from birdsong.files.labels import write_labels
from birdsong.fitting.recording import fit_recording
from birdsong.fitting.stimulus import Stimulus, playback
from birdsong.segmentation import hear
from birdsong.segmentation.bouts import HUM_HZ
from birdsong.segmentation.sources import Source, gather
from birdsong.segmentation.spectra import band_passed
from birdsong.song import Progress, Song, no_progress

_LONGEST_S = 600


def resynthesize(
    recording: Source,
    *,
    shift: Mapping[str, float] | None = None,
    stretch: Mapping[str, float] | None = None,
    order: str | Sequence[str] | None = None,
    rate_hz: int = synth.RATE_HZ,
    level_db: float | None = None,
    annotations: Place | bool | None = None,
    examples: Place | None = None,
    ignore: str | Iterable[str] = (),
    channel: int | None = None,
    output: Place | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> Song:
    """Find the gesture behind each syllable of a recording, and sing it, changed as you ask.

    Parameters
    ----------
    recording
        One file or sound, of up to 10 minutes. A `Song` that has syllables keeps them.
    shift
        Cents by which to raise each named syllable type, up to 1,200 either way.
    stretch
        The ratio by which to lengthen each named type, from 0.25 to 4. Pitch and gaps stay.
    order
        The types to sing, as a list or with commas between. Each mention takes the next rendition.
    rate_hz
        The sample rate of the sound.
    level_db
        The syllables' RMS, in dB under full scale. By default the unchanged song has −26.
    annotations, examples, ignore, channel
        As for `hear`.
    output, force
        A folder for the sound, labels and gesture, and whether to write over a different run there.
    progress
        Called with the name of each step, how much of it is done, and how much there is in all.

    Returns
    -------
    Song
        Its `gesture` drives both sides of the syrinx, and `synth.render` makes its sound from it.
    """
    if isinstance(order, str):
        order = [label.strip() for label in order.split(",")]
    asked = {"shift": dict(shift or {}), "stretch": dict(stretch or {}), "order": order}
    stimulus = check_settings(asked | {"rate_hz": rate_hz, "level_db": level_db}, Stimulus)
    hearing = hearing_options(annotations, examples, ignore, channel)

    def made() -> Song:
        song = _heard(recording, hearing, progress)
        stimulus.check_labels({syllable.label for syllable in song.syllables})
        pieces = fit_recording(song, progress)
        return playback(pieces, round(1000 * song.sound.duration_s), stimulus, song.name)

    if output is None:
        return made()
    run = Run("resynthesize", stimulus.model_dump(), [recording], hearing=hearing)
    with run.output(output, force) as folder:
        song = made()
        assert song.gesture is not None
        write_sound(folder / "song.wav", song.sound)
        write_labels(folder / "song.labels.txt", song.syllables)
        song.gesture.write_csv(folder / "song.gesture.csv")
        run.write_record(folder)
    return song


def _heard(recording: Source, hearing: Mapping[str, Any], progress: Progress) -> Song:
    """The recording with its syllables, at the syrinx's rate and free of hum."""
    (take, *others), _ = gather([recording], hearing["channel"])
    if others:
        raise ValueError(f"{recording} holds {1 + len(others)} recordings; give one of them.")
    with replace(take, channel=take.channel or 0).open() as audio:
        if audio.duration_s > _LONGEST_S:
            raise ValueError(
                f"{take}: the recording lasts {audio.duration_s:,.0f} s; cut it to {_LONGEST_S} s "
                "or less."
            )
    if not (syllables := recording.syllables if isinstance(recording, Song) else ()):
        (found,) = hear(recording, **hearing, progress=progress).recordings
        take, syllables = replace(take, channel=found.channel), found.syllables
    with take.open() as audio:
        sound = audio.clip(0, audio.duration_s)
    end_s = 0.0
    for s in syllables:
        if not end_s - 0.001 <= s.onset_s < min(s.offset_s, sound.duration_s):
            raise ValueError(
                f"{take}: the syllable at {s.onset_s:g} s is empty, overlaps another or lies "
                "outside the sound; correct its times."
            )
        if (end_s := s.offset_s) - s.onset_s > LONGEST_SYLLABLE_S:
            raise ValueError(
                f"{take}: the sound at {s.onset_s:g} s lasts over {LONGEST_SYLLABLE_S} s with no "
                "gap; cut it out, or annotate its parts."
            )
    clean = synth.Sound(band_passed(sound, HUM_HZ), sound.rate_hz).resampled(synth.RATE_HZ)
    return Song(clean, tuple(syllables), take.name)
