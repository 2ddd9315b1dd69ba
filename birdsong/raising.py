"""Gather the tutors that a bird's lessons need, and let him live."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from birdsong.history import History
from birdsong.song import Progress, Tutor
from birdsong.upbringing import LAST_DAY

if TYPE_CHECKING:
    from birdsong.segmentation.sources import Source


def as_tutor(sources: tuple[Source | Tutor, ...], progress: Progress, **how: Any) -> Tutor:
    """What `hear` makes of `sources`, unless it has already."""
    from birdsong.segmentation import hear

    if len(sources) == 1 and isinstance(sources[0], Tutor):
        return sources[0]
    return hear(*sources, progress=progress, **how)  # type: ignore[arg-type]


def awaits_main_tutor(history: History, by_day: int = LAST_DAY) -> bool:
    """Whether a lesson that names no tutor is still to start, and he has not met that tutor."""
    met = any(memory.tutor is not None and memory.key is None for memory in history.memories)
    lessons = [lesson for lesson in history.upbringing.lessons if lesson.tutor is None]
    return not met and any(history.day < lesson.start_day <= by_day for lesson in lessons)


def raised(
    history: History,
    main: Tutor | None,
    heard: Mapping[str, Tutor],
    progress: Progress,
    gone: Iterable[str] = (),
) -> History:
    """The bird at the end of his upbringing. Tutors are heard now, unless `heard` or `gone`."""
    from threadpoolctl import threadpool_limits

    from birdsong.development import live

    tutors: dict[str | None, Tutor] = {}
    known = {memory.key for memory in history.memories if memory.tutor is not None}.union(gone)
    for lesson in history.upbringing.lessons:
        if lesson.tutor in known or lesson.tutor in tutors or lesson.stop_day <= history.day + 1:
            continue
        if lesson.tutor is not None:
            tutors[lesson.tutor] = heard.get(lesson.tutor) or as_tutor((lesson.tutor,), progress)
        elif main is not None:
            tutors[None] = main
        elif history.day < 0:
            raise ValueError(
                "no tutor was given; name a recording, or set lessons = [] for an isolate."
            )
        elif awaits_main_tutor(history, history.upbringing.last_day):
            raise ValueError(
                f"he has a lesson from day {lesson.start_day} with a tutor whom he has yet to "
                "meet; name that tutor's recordings."
            )
    # The bird has threads of his own, and sums must not depend on how a BLAS library splits them.
    with threadpool_limits(1):
        return live(history, tutors, progress)
