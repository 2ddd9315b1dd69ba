"""From recordings to a `Tutor`."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from numbers import Integral
from typing import TypeVar

import numpy as np

from birdsong.files import Place, find_path
from birdsong.segmentation import channels
from birdsong.segmentation.annotated import Annotations
from birdsong.segmentation.bouts import cut_excerpts, find_bouts, spans_of
from birdsong.segmentation.calls import find_song, may_be_song
from birdsong.segmentation.corrections import UNNAMED, follow_examples
from birdsong.segmentation.grouping import end_to_end, group_numbers, group_sum
from birdsong.segmentation.marks import as_syllables
from birdsong.segmentation.notes import Cutting
from birdsong.segmentation.segments import join_notes, listen
from birdsong.segmentation.sorting import NOISE, OTHER, is_aside, name_sounds
from birdsong.segmentation.sources import Audio, Source, Take, gather, name_of
from birdsong.segmentation.traits import Traits, measure
from birdsong.segmentation.voice import Weighing
from birdsong.song import BOUT_GAP_S, Progress, Recording, Syllable, Tutor, no_progress

T = TypeVar("T")
Syllables = tuple[Syllable, ...]
_ONLY_CALLS = "No quick run of syllables was heard, so what is taken for song may be calls."
_NO_SONG = "no song was heard, only silence or noise; use a recording in which the bird sings."


def hear(
    *sources: Source,
    annotations: Place | bool | None = None,
    examples: Place | None = None,
    ignore: str | Iterable[str] = (),
    channel: int | None = None,
    progress: Progress = no_progress,
) -> Tutor:
    """Find the syllables, syllable types, calls and bouts of one bird.

    Parameters
    ----------
    sources
        Recordings, folders of them, or sounds in memory: a `Sound`, a `Song` (of which only the
        sound is heard), a vocalpy `Sound`, or librosa's pair of samples and rate.
    annotations
        A lab's annotation file, or a folder of them, to use in place of our own syllables.
        True looks for them beside the recordings.
    examples
        A folder of corrected annotation files, or one such file, named after their recordings.
        The other recordings are cut and named as these are.
    ignore
        Labels that mark no song, such as a lab's mark for noise.
    channel
        Counted from 0. By default, the one with the most song in all the files.
    progress
        Called with the name of each step, how much of it is done, and how much there is in all.

    Raises
    ------
    birdsong.segmentation.Unannotated
        A `ValueError`, if `annotations` or `examples` hold nothing for any of these recordings.
        Where one folder serves several birds, a bird that it leaves out can be heard without it.
    ValueError, OSError
        If a file that was named cannot be read, or no recording holds song. Other files that
        cannot be used are listed in `Tutor.skipped`.
    """
    if annotations and examples is not None:
        raise ValueError(
            "annotations and examples exclude each other; give annotations if every recording "
            "has them, and examples if only some do."
        )
    if not isinstance(channel, Integral | None):
        raise ValueError(f"the channel is {channel!r}; use a whole number, counted from 0.")
    takes, skipped = gather(sources, channel)
    job = _Hearing(takes, skipped, ignore, progress)
    if not job.takes:
        heard = {}
    elif annotations:
        heard = job.read(
            Annotations(job.takes, None if annotations is True else find_path(annotations))
        )
    else:
        heard = job.listen(
            None if examples is None else Annotations(job.takes, find_path(examples))
        )
    skipped += [f"{take}: {_NO_SONG}" for take, found in heard.items() if not found.syllables]
    bouts = find_bouts([found.song for found in heard.values()])
    if not bouts:
        raise ValueError(_nothing_usable(sources, skipped, job.ignore))
    recordings = [
        Recording(
            take.name,
            take.path,
            take.sha256(),
            job.durations_s[take],
            found.syllables,
            found.left_out,
            take.channel or 0,
        )
        for take, found in heard.items()
    ]
    quick = (may_be_song(spans_of(bout.syllables)).any() for bout in bouts)
    return Tutor(
        name_of(sources[0]),
        tuple(recording for recording in recordings if recording.syllables),
        tuple(bout.syllables for bout in bouts),
        cut_excerpts(list(heard), bouts),
        tuple(sorted(skipped)),
        (*job.remarks(), *([] if annotations or any(quick) else [_ONLY_CALLS])),
        tuple(recording for recording in recordings if not recording.syllables),
        frozenset(job.other_song),
    )


@dataclass(frozen=True)
class _Heard:
    """One recording's song and calls, the song among them, and its other sounds."""

    syllables: Syllables
    song: Syllables
    left_out: Syllables = ()


class _Hearing:
    """Takes recordings through each step, and notes those that have to be left out."""

    def __init__(
        self, takes: list[Take], skipped: list[str], ignore: str | Iterable[str], progress: Progress
    ) -> None:
        self.skipped, self.progress = skipped, progress
        self.ignore = {ignore} if isinstance(ignore, str) else set(map(str, ignore))
        self.durations_s: dict[Take, float] = {}
        self.other_song: set[str] = set()
        self._labels_seen: set[str] = set()
        self._changes: Counter[str] = Counter()
        # Any one channel will do to open a file, and spares the search for its best.
        opened = {replace(take, channel=take.channel or 0): take for take in takes}
        found = self._each("Opening recordings", opened, lambda t, a: channels.survey(opened[t], a))
        surveys = {take: survey for take, survey in found.items() if survey}
        chosen, self._remarks = channels.choose_channel(surveys)
        tuned = {take: replace(take, channel=chosen.get(take, take.channel)) for take in found}
        self.takes = list(tuned.values())
        caged = channels.has_own_cage(surveys, chosen)
        self._surveys = {tuned[take]: survey for take, survey in surveys.items() if caged}

    def read(self, annotations: Annotations) -> dict[Take, _Heard]:
        """Take the lab's syllables."""
        marked = self._marked(annotations, self.takes)
        if not marked:
            return {}
        labels = [s.label for syllables in marked.values() for s in syllables]
        spans_s = end_to_end([spans_of(syllables) for syllables in marked.values()])
        sung = iter(find_song(spans_s, np.unique(labels, return_inverse=True)[1], marked=True))
        return {t: _Heard(all_, tuple(s for s in all_ if next(sung))) for t, all_ in marked.items()}

    def listen(self, examples: Annotations | None) -> dict[Take, _Heard]:
        """Find the syllables, by ourselves or as the `examples` show."""
        shown = {}
        if examples is not None:  # A fault in one of so few is never passed over.
            shown = self._marked(examples, filter(examples.covers, self.takes), strict=True)
        traits, leaks = self._find_sounds()
        if not traits:
            return {}
        labels = name_sounds(list(traits.values()), Weighing())
        names = iter(labels)
        sounds = [_labelled(each.spans_s, names) for each in traits.values()]
        found = [tuple(s for s in each if s.label != NOISE) for each in sounds]
        if shown:
            numbered = {i: shown[take] for i, take in enumerate(traits) if take in shown}
            found = follow_examples(list(traits.values()), labels, numbered)
            if new := Counter(s.label for each in found for s in each if s.label.endswith(UNNAMED)):
                self._remarks.append(
                    f"{new.total()} syllables are of types that the examples do not hold, and are "
                    f"named {', '.join(new)}. Add an example that holds them."
                )
        if other := Counter(s.label for each in found for s in each if s.label.startswith(OTHER)):
            self.other_song = set(other)
            self._remarks.append(
                f"{other.total()} syllables, named {OTHER}1 and so on, share nothing with his "
                "motif and are not taught. They may be subsong, another bird's, or calls."
            )
        heard = {}
        for take, ours, syllables in zip(traits, sounds, found, strict=True):
            self._labels_seen |= {s.label for s in syllables}
            kept = tuple(
                replace(s, offset_s=min(s.offset_s, self.durations_s[take]))
                for s in syllables
                if s.label not in self.ignore
            )
            others = compress(ours, ~_overlapping(ours, kept))
            left_out = [replace(s, label=s.label or "noise") for s in others]
            left_out += _labelled(leaks[take], ["other cage"] * len(leaks[take]))
            left_out.sort(key=lambda s: s.onset_s)
            heard[take] = _Heard(kept, _song(kept, ours, bool(shown)), tuple(left_out))
        return heard

    def remarks(self) -> tuple[str, ...]:
        """What the user should know about the result."""
        counts = [f"Labels {change}: {count}." for change, count in self._changes.items()]
        unused = sorted(self.ignore - self._labels_seen)
        return (*self._remarks, *counts, *(f"There is no label {u!r} to ignore." for u in unused))

    def _find_sounds(self) -> tuple[dict[Take, Traits], dict[Take, np.ndarray]]:
        """The sounds of each recording, and the spans of those that come from another cage."""
        notes = self._each("Finding syllables", self.takes, lambda _, a: listen(a, Cutting()))
        joined = join_notes(list(notes.values()), Cutting()) if notes else []
        spans_s, leaks_s = {}, {}
        for take, found_s in zip(notes, joined, strict=True):
            leak = np.zeros(len(found_s), bool)
            if take in self._surveys:
                leak = channels.is_leak(self._surveys[take], take.channel or 0, found_s)
            spans_s[take], leaks_s[take] = found_s[~leak], found_s[leak]
        del notes
        return self._each(
            "Sorting syllables", spans_s, lambda t, a: measure(a, spans_s[t])
        ), leaks_s

    def _marked(
        self, annotations: Annotations, takes: Iterable[Take], strict: bool = False
    ) -> dict[Take, Syllables]:
        def read(take: Take, audio: Audio) -> Syllables:
            path, marks = annotations.of(take)
            self._labels_seen |= {mark.label for mark in marks.rows}
            try:
                syllables, changes = as_syllables(path, marks, audio, self.ignore)
            except ValueError as error:
                raise ValueError(f"{take}: {error}") from None
            self._changes += changes
            return syllables

        return self._each("Reading annotations", takes, read, strict)

    def _each(
        self,
        step: str,
        takes: Iterable[Take],
        work: Callable[[Take, Audio], T],
        strict: bool = False,
    ) -> dict[Take, T]:
        takes, results = list(takes), {}
        for done, take in enumerate(takes):
            self.progress(step, done, len(takes))
            try:
                with take.open() as audio:
                    results[take] = work(take, audio)
                    self.durations_s[take] = audio.duration_s
            except (ValueError, OSError) as error:
                if strict or not take.found:
                    raise
                self.skipped.append(str(error))
        self.progress(step, len(takes), len(takes))
        return results


def _labelled(spans_s: np.ndarray, labels: Iterable[str]) -> list[Syllable]:
    return [
        Syllable(a, b, name)
        for (a, b), name in zip(spans_s.round(3).tolist(), labels, strict=False)
    ]


def _overlapping(these: Sequence[Syllable], those: Sequence[Syllable]) -> np.ndarray:
    """Which of `these` overlap any of `those`. Both are in order."""
    (onsets_s, offsets_s), theirs_s = spans_of(these).T, spans_of(those)
    begun = np.searchsorted(theirs_s[:, 0], offsets_s)
    return np.greater(begun, np.searchsorted(theirs_s[:, 1], onsets_s, "right"))


def _song(syllables: Syllables, ours: list[Syllable], renamed: bool) -> Syllables:
    """The `syllables` that lie where we heard song; if a lab `renamed` them, the whole bout."""
    sung = _overlapping(syllables, [s for s in ours if s.label != NOISE and not is_aside(s.label)])
    if renamed and len(sung):
        in_bout = group_sum(sung, group_numbers(spans_of(syllables), BOUT_GAP_S)) > 0
        sung |= in_bout & ~np.array([is_aside(s.label) for s in syllables])
    return tuple(compress(syllables, sung))


def _nothing_usable(sources: tuple[Source, ...], skipped: list[str], ignore: set[str]) -> str:
    if len(skipped) == 1 and not ignore:
        return skipped[0]
    names = ", ".join(
        str(s) if isinstance(s, str | os.PathLike) else name_of(s) for s in sources[:3]
    )
    ignored = " once the ignored labels are left out" if ignore else ""
    more = [f"and {len(skipped) - 10} more."] if len(skipped) > 10 else []
    return "\n  ".join([f"{names}: no recording holds usable song{ignored}.", *skipped[:10], *more])
