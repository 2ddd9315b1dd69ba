"""`birdsong twin`."""

from __future__ import annotations

from collections.abc import Iterable

from birdsong.bird import Bird
from birdsong.commands.birds import hearing_options
from birdsong.files import Place, Run, check_seed
from birdsong.files.labels import write_tutor_labels
from birdsong.fitting.twin import twin_history
from birdsong.segmentation import hear
from birdsong.segmentation.sources import Source
from birdsong.song import Progress, Tutor, no_progress
from birdsong.upbringing import ADULT_DAY, LAST_DAY


def twin(
    *sources: Source | Tutor,
    age_days: int = ADULT_DAY,
    seed: int = 0,
    annotations: Place | bool | None = None,
    examples: Place | None = None,
    ignore: str | Iterable[str] = (),
    channel: int | None = None,
    output: Place | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> Bird:
    """Make an adult with a real bird's syllables, syntax and variability, and no childhood.

    Parameters
    ----------
    sources
        Files, folders or sounds of one bird, or what `hear` made of them.
    age_days
        His age, from 90 on. An older bird is less plastic.
    seed
        The same seed gives the same twin, on any number of cores.
    annotations, examples, ignore, channel
        As for `hear`.
    output, force
        A folder to save him in, and whether to write over a different run there.
    progress
        Called with the name of each step, how much of it is done, and how much there is in all.

    Returns
    -------
    Bird
        He can `sing`, `grow` and be saved like any other.
    """
    if age_days not in range(ADULT_DAY, LAST_DAY + 1):
        raise ValueError(
            f"age_days is {age_days!r}; a twin is an adult, so use a whole number from "
            f"{ADULT_DAY} to {LAST_DAY:,}."
        )
    seed = check_seed(seed)
    hearing = hearing_options(annotations, examples, ignore, channel)

    def made() -> tuple[Bird, Tutor]:
        if len(sources) == 1 and isinstance(sources[0], Tutor):
            tutor = sources[0]
        else:
            tutor = hear(*sources, **hearing, progress=progress)  # type: ignore[arg-type]
        return Bird(twin_history(tutor, int(age_days), seed, progress), tutor), tutor

    if output is None:
        return made()[0]
    run = Run("twin", {"age_days": age_days, "seed": seed}, sources, hearing=hearing)
    with run.output(output, force) as folder:
        bird, tutor = made()
        bird.write(folder)
        write_tutor_labels(folder / "tutor", tutor)
        run.write_record(folder, skipped=tutor.skipped)
    return bird
