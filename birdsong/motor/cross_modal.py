"""The thesis's motor map: motor slices, clustered against the tutor's frozen songeme slices.

Each moment of babble activates a cell in each slice, and strengthens the Hebbian links between
them. Only the links are kept. Motor cells whose links reach the same songeme classes merge into
a region. A songeme is recalled inside the regions that its class projects to: many gestures make
one sound, and their mean makes another, so he averages within a region and never across two.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

import xmc
from birdsong.auditory.songemes import ListeningSlice
from birdsong.frames import squared_distances
from birdsong.parameters import MotorSlices
from birdsong.protocols import Babble, Grounding, Songeme

_FIRST_BATCHES = 4  # of babble, which place the motor cells and set the scale of closeness
_PLACING_MOMENTS = 12_000  # enough for some hundreds of cells
_CLOSEST = 3  # moments for each listening cell, whose distance shows how close he can come
_CELL_STEPS = 0.5  # the spread of the commands within one motor cell
_UNLINKED = 1e-4  # of a projection is spread over all cells, so that no one view has a veto


@dataclass(frozen=True, eq=False)
class MotorSlice:
    """A codebook over one group of controls.

    Attributes
    ----------
    commands, regions, mass
        The command at the centre of each cell, its region, and the weight of all its links.
    projections
        For each listening slice, the Hebbian projection of each of its cells on to these.
    """

    commands: np.ndarray
    regions: np.ndarray
    mass: np.ndarray
    projections: Mapping[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Map:
    """The motor slices by group, and what they were grounded in."""

    slices: Mapping[str, MotorSlice]
    task: Grounding


class CrossModalMap:
    """The motor map of Coen's thesis. `shuffled` gives each listening cell another's links."""

    def __init__(
        self,
        parameters: MotorSlices = MotorSlices(),
        rule: str = "evidence",
        shuffled: bool = False,
    ) -> None:
        self._parameters, self._rule, self._shuffled = parameters, rule, shuffled

    def learn(self, babble: Iterable[Babble], task: Grounding, rng: np.random.Generator) -> Map:
        """Link the slices by what happened together, and cluster each motor slice."""
        batches, muscles, heard = iter(babble), task.muscles, task.slices
        first = list(islice(batches, _FIRST_BATCHES))
        activations = {
            name: _Activation(cells, [b.views[name] for b in first], self._parameters.closeness)
            for name, cells in heard.items()
        }
        placing = _song_like(first, activations, rng) / muscles.steps
        codebooks = {
            group: xmc.hypercluster(placing[:, columns], self._parameters.cells, rng)
            for group, columns in muscles.groups.items()
        }

        tallies = {
            (name, group): _Tally(len(heard[name].centres), cells.n_cells)
            for name in heard
            for group, cells in codebooks.items()
        }
        for batch in chain(first, batches):
            steps = batch.commands / muscles.steps
            active = {
                g: cells.assign(steps[:, muscles.groups[g]]) for g, cells in codebooks.items()
            }
            for name, activation in activations.items():
                moments, hearing, weights = activation(batch.views[name])
                for group in codebooks:
                    tallies[name, group].add(hearing, active[group][moments], weights)

        orders = {name: np.arange(len(cells.centres)) for name, cells in heard.items()}
        if self._shuffled:
            orders = {name: rng.permutation(order) for name, order in orders.items()}
        slices = {}
        for group, cells in codebooks.items():
            links = {name: tallies[name, group].links(orders[name]) for name in heard}
            commands = cells.centres * muscles.steps[muscles.groups[group]]
            projections = {n: _shares(found.counts) for n, found in links.items()}
            mass = np.vstack(list(projections.values())).sum(axis=0) + _UNLINKED
            slices[group] = MotorSlice(
                commands, self._regions(cells, links, heard), mass, projections
            )
        return Map(slices, task)

    def _regions(
        self, cells: xmc.Slice, links: Mapping[str, xmc.Links], heard: Mapping[str, ListeningSlice]
    ) -> np.ndarray:
        slices = [xmc.Slice(one.centres) for one in heard.values()]
        frozen = {m: one.classes for m, one in enumerate(heard.values())}
        to_motor = {(m, len(heard)): links[name] for m, name in enumerate(heard)}
        regions = xmc.merge_regions([*slices, cells], to_motor, frozen, self._rule).labels[-1]
        return np.unique(regions, return_inverse=True)[1]

    def offer(
        self, learned: Map, songeme: Songeme, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """The songeme's gesture in each of its class's likeliest regions, and the regions' extent.

        Any gesture in a region makes the same class of sound, so its extent is how far he may roam.
        """
        muscles, heard, p = learned.task.muscles, learned.task.slices, self._parameters
        kin = [other for other in learned.task.songemes if other.kind == songeme.kind]
        offers = np.empty((1, len(songeme), len(muscles.controls)), np.float32)
        offers[:] = [control.usual for control in muscles.controls]
        latitude = muscles.steps.copy()
        for group, motor in learned.slices.items():
            columns, own = muscles.groups[group], _projection(songeme, heard, motor)
            of_class = np.mean([_projection(other, heard, motor).mean(axis=0) for other in kin], 0)
            members = motor.regions[:, None] == np.arange(motor.regions.max() + 1)
            support = (of_class @ members) * (own @ members)
            # He may follow the likeliest region from frame to frame, or keep to one throughout.
            kept = np.argsort(-support.sum(axis=0))[: p.regions, None].repeat(len(songeme), axis=1)
            inside = motor.regions == np.vstack([support.argmax(axis=1), kept])[..., None]
            whole = _shares(motor.mass * inside)
            ways = ((1 - p.pooling) * _shares(own * inside) + p.pooling * whole) @ motor.commands
            offers = np.repeat(offers, len(ways), axis=0)
            offers[..., columns] = np.tile(ways, (len(offers) // len(ways), 1, 1))
            variance = whole @ np.square(motor.commands) - np.square(whole @ motor.commands)
            latitude[columns] = np.sqrt(
                variance.mean(axis=(0, 1)) + np.square(_CELL_STEPS * latitude[columns])
            )
        return offers, latitude


class _Activation:
    """How strongly a sound activates each cell of a listening slice."""

    def __init__(self, cells: ListeningSlice, first: list[np.ndarray], closeness: float) -> None:
        self._centres = cells.centres
        distances = np.hstack([squared_distances(self._centres, views) for views in first])
        rank = min(_CLOSEST * len(first), distances.shape[1] - 1)
        self._closest = np.partition(distances, rank, axis=1)[:, rank]
        self._scales = closeness * np.maximum(self._closest, np.median(self._closest)) + 1e-9

    def __call__(self, views: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each moment and cell that are close enough to count, and the weight of their link."""
        excess = (squared_distances(views, self._centres) - self._closest) / self._scales
        moments, cells = np.nonzero(excess < 5)  # Beyond that a link weighs under 1%.
        return moments, cells, 1 / (1 + np.exp(excess[moments, cells]))


class _Tally:
    """The links between two slices, summed over batches of babble."""

    def __init__(self, *shape: int) -> None:
        self._halves, self._n_events = np.zeros((shape[0], 2, shape[1], 2)), 0.0

    def add(self, heard: np.ndarray, moved: np.ndarray, weights: np.ndarray) -> None:
        links = xmc.link(heard, moved, self._halves.shape[::2], weights)  # type: ignore[arg-type]
        self._halves += links.halves
        self._n_events += links.n_events

    def links(self, order: np.ndarray) -> xmc.Links:
        return xmc.Links(self._halves[order], self._n_events)


def _song_like(
    babble: list[Babble], activations: Mapping[str, _Activation], rng: np.random.Generator
) -> np.ndarray:
    """A sample of his commands, each as likely as it activated the listening slices."""
    commands, weights = [], []
    for batch in babble:
        for name, activation in activations.items():
            moments, _, strengths = activation(batch.views[name])
            commands.append(batch.commands[moments])
            weights.append(strengths)
    chances = _shares(np.concatenate(weights).astype(float))
    return rng.choice(np.concatenate(commands), _PLACING_MOMENTS, p=chances)


def _projection(
    songeme: Songeme, heard: Mapping[str, ListeningSlice], motor: MotorSlice
) -> np.ndarray:
    """For each frame, the share of each motor cell on which all the listening slices agree."""
    agreed = np.ones((len(songeme), len(motor.regions)))
    for name, cells in heard.items():
        active = squared_distances(songeme.views[name], cells.centres).argmin(axis=1)
        agreed *= motor.projections[name][active] + _UNLINKED / len(motor.regions)
    return _shares(agreed)


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-300)
