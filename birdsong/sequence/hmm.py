"""Song syntax: a hidden Markov model that emits songeme classes, and grows by splitting states.

He starts with one state for each class, any of which may follow any other. Each state sings one
songeme. Every day Baum-Welch moves the transitions toward the remembered bouts, of which it sees
only the classes, and some states that serve two songemes or two contexts split.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import count

import numpy as np

from birdsong.parameters import Order
from birdsong.protocols import Bout, ModelSong, State
from birdsong.sequence.gaps import draw_gap_s
from birdsong.sequence.remembered import PAUSE

_DECK = 8  # Choices are dealt from decks of this many, so a few dozen bouts hold the tutor's mix.
_GOLDEN = (5**0.5 - 1) / 2  # Steps of this size round a circle spread the most evenly.
_LONGEST_BOUT = 1_000  # syllables; a loop that he cannot leave ends here
_BREATH = 12  # songemes; he must breathe once he has sung so many in states that are still vague


class SongHMM:
    """The thesis's sequence model.

    Its state holds `transitions`; for each hidden state its `songemes`, the quantiles `gaps_s`
    of the silence before it, and whether it is still `vague`; and the `joins` between syllables
    that he has found. Hidden state 0 is the pause between bouts.
    """

    def __init__(self, parameters: Order = Order()) -> None:
        self._parameters = parameters

    def learn(
        self, state: State, song: ModelSong, plasticity: float, rng: np.random.Generator
    ) -> State:
        """The model after a day of rehearsing `song`."""
        from birdsong.sequence.rehearsing import rehearsed

        return rehearsed(state, song, plasticity, self._parameters, rng)

    def songemes(self, state: State) -> list[int]:
        """The songemes that his states sing."""
        return sorted({songeme for songeme in state["songemes"].tolist() if songeme > PAUSE})

    def bouts(self, state: State, variability: float, rng: np.random.Generator) -> Iterator[Bout]:
        """New bouts, without end: the songemes of the states that he passes through."""
        songemes, vague = state["songemes"].tolist(), state["vague"].tolist()
        limits = _chosen_with(state["transitions"], state["vague"], variability).cumsum(axis=1)
        draws = defaultdict[int, Iterator[float]](lambda: _even_draws(rng))
        here, bout, breath, steps = 0, Bout(), 0, 0
        while True:
            here = int(limits[here].searchsorted(next(draws[here]) * limits[here, -1], "right"))
            steps += songemes[here] < PAUSE or not breath
            if not here or steps > 2 * _LONGEST_BOUT:
                if bout:
                    yield bout
                here, bout, breath, steps = 0, Bout(), 0, 0
            elif songemes[here] < PAUSE:
                breath = 0
            else:
                if not breath:
                    bout.append(([], draw_gap_s(state["gaps_s"][here], variability, rng)))
                    breath = _BREATH
                bout[-1][0].append(songemes[here])
                breath -= vague[here]


def _chosen_with(transitions: np.ndarray, vague: np.ndarray, variability: float) -> np.ndarray:
    """The choice at a vague state is made by his variability. With less, the likeliest wins."""
    if variability >= 1:
        return transitions
    onward = transitions[:, 1:].astype(float)
    sharp = (onward / (onward.max(axis=1, keepdims=True) + 1e-30)) ** (1 / max(variability, 1e-4))
    sharp *= onward.sum(axis=1, keepdims=True) / (sharp.sum(axis=1, keepdims=True) + 1e-30)
    return np.column_stack([transitions[:, 0], np.where(vague[:, None], sharp, onward)])


def _even_draws(rng: np.random.Generator) -> Iterator[float]:
    """Uniform draws, dealt from shuffled decks. Each deck fills gaps that the others left."""
    for offset in count(rng.random(), _GOLDEN):
        yield from (rng.permutation(_DECK) + offset % 1) / _DECK
