"""One day in the life of the HMM: Baum-Welch, an alignment with his memory, and some splits."""

from __future__ import annotations

import logging
from dataclasses import dataclass

import numba
import numpy as np

from birdsong.files import digest
from birdsong.parameters import Order
from birdsong.protocols import ModelSong, State
from birdsong.sequence.gaps import gap_quantiles
from birdsong.sequence.joins import found_joins
from birdsong.sequence.remembered import MOST_STATES, PAUSE, Events, events_of

_FIRST_GAP, _FIRST_PAUSE = 0.25, 0.03  # chances after a songeme, which give subsong's rhythm
_FIRST_LEANING = 0.05  # No two songemes start quite equal, so one wins where nothing varies.
_ITERATIONS = 2  # of Baum-Welch in a day
_DAILY_WORK = 20e6  # states² × events; a greater song is rehearsed every few days, and harder
_FAINTEST = 2e-3  # A transition that is rarer than this is lost.
_NATURAL, _UNNATURAL = 1e-6, 1e-12  # what a lost transition starts from, if it is needed again
_FAMILIARITY = 300.0  # how much better a state fits a songeme that it served yesterday
_SPLIT_DOUBT = 0.003  # how far the halves of a split state still share their links


@dataclass(eq=False)
class _Model:
    """For each state: its transitions, the songeme that it sings, and its first and last role."""

    transitions: np.ndarray
    songemes: np.ndarray
    roles: np.ndarray

    def symbols(self, events: Events) -> np.ndarray:
        return np.array([events.symbol_of[songeme] for songeme in self.songemes])

    def syllables(self, events: Events) -> np.ndarray:
        return np.array([events.syllable_of.get(songeme, PAUSE) for songeme in self.songemes])

    def possible(self, events: Events) -> np.ndarray:
        """The transitions, with none quite impossible. Leaps into mid-syllable are the faintest."""
        syllables, silent = self.syllables(events), self.songemes <= PAUSE
        opens = np.isin(self.songemes, events.songemes[1:][events.symbols[:-1] < 2])
        natural = np.where(silent[:, None], opens, syllables[:, None] == syllables)
        natural[:, 0] = True
        return _normalised(self.transitions + np.where(natural, _NATURAL, _UNNATURAL))

    def remove(self, unwanted: np.ndarray) -> None:
        """Remove states. Whatever led only to them leads on to what followed them."""
        self.transitions[np.ix_(self.transitions[:, ~unwanted].any(axis=1), unwanted)] = 0
        for state in np.flatnonzero(unwanted):
            self.transitions[state, state] = 0
            onward = _normalised(self.transitions[state : state + 1])
            self.transitions += self.transitions[:, state, None] * onward
            self.transitions[:, state] = 0
        self.transitions = _normalised(self.transitions[np.ix_(~unwanted, ~unwanted)])
        self.songemes, self.roles = self.songemes[~unwanted], self.roles[~unwanted]


def rehearsed(
    state: State, song: ModelSong, plasticity: float, parameters: Order, rng: np.random.Generator
) -> State:
    """The state of a `SongHMM` after one more day."""
    joins = found_joins(state.get("joins"), song, plasticity * parameters.join_chance, rng)
    events = events_of(song, joins)
    version = np.array(digest(events.songemes.data, events.symbols.data))
    same_song = bool(state) and state["song"] == version
    if same_song and (state["settled"] or not plasticity):
        return state | {"joins": np.array(sorted(joins), int).reshape(-1, 2)}
    model, waited = _Model(np.zeros((1, 1)), np.array([PAUSE]), np.zeros((1, 2), int)), 0
    if state:
        model = _Model(state["transitions"].astype(float), state["songemes"], state["roles"])
        waited = int(state["waited"])
    if not same_song:
        _cover(model, events, rng)

    change, waited = 1.0, waited + bool(plasticity)
    if plasticity and waited * _DAILY_WORK >= len(model.songemes) ** 2 * len(events.symbols):
        rate = 1 - (1 - min(plasticity * parameters.learning_rate, 1)) ** waited
        change, waited = _baum_welch(model, events, rate), 0

    path, fitted = _aligned(model, events), model.transitions.copy()
    if plasticity:
        path = _split(model, events, path, plasticity * parameters.split_chance, rng)
    gaps_s = _take_stock(model, events, path)
    if plasticity:
        _tell_twins_apart(model, events, path)
    idle = ~np.isin(np.arange(len(gaps_s)), path) & bool(plasticity)
    model.remove(idle)
    vague = model.roles[:, 0] < model.roles[:, 1]
    vague[0] = not np.isin(events.songemes, model.songemes).all()  # He is unsure how to start.
    steady = fitted.shape == model.transitions.shape and not (idle.any() or vague.any())
    steady = steady and max(change, np.abs(fitted - model.transitions).max()) < _FAINTEST
    return {
        "transitions": model.transitions.astype(np.float32),
        "songemes": model.songemes,
        "roles": model.roles,
        "gaps_s": gaps_s[~idle],
        "vague": vague,
        "joins": np.array(sorted(joins), int).reshape(-1, 2),
        "song": version,
        "waited": np.array(waited),
        "settled": np.array(steady),
    }


def _cover(model: _Model, events: Events, rng: np.random.Generator) -> None:
    """Take up a song: remove states whose songeme it lacks, and add one for each new class."""
    model.remove(~np.isin(model.songemes, events.songemes))
    lacking = np.setdiff1d(events.symbols, model.symbols(events))
    added = [_commonest(events.songemes[events.symbols == symbol]) for symbol in lacking]
    n_old, model.songemes = len(model.songemes), np.array([*model.songemes, *added])
    roles = (events.roles[events.songemes == songeme] for songeme in model.songemes)
    model.roles = np.array([(some.min(), some.max()) for some in roles])
    if not added:
        return
    sounding = model.songemes > PAUSE
    leaning = sounding * rng.lognormal(0, _FIRST_LEANING, len(sounding))
    guess = np.tile(leaning / leaning.sum(), (len(sounding), 1))
    guess[sounding] *= 1 - _FIRST_GAP - _FIRST_PAUSE
    guess[sounding, 0] = _FIRST_PAUSE
    if (gaps := model.songemes < PAUSE).any():
        guess[np.ix_(sounding, gaps)] = _FIRST_GAP / gaps.sum()
    guess[:n_old, :n_old] = model.transitions if n_old > 1 else 0
    model.transitions = _normalised(guess)


def _baum_welch(model: _Model, events: Events, rate: float) -> float:
    """Move the transitions toward hmmlearn's estimate, and say by how much they differed."""
    from hmmlearn.hmm import CategoricalHMM

    symbols = model.symbols(events)
    hmm = CategoricalHMM(
        len(symbols),
        n_features=symbols.max() + 1,
        n_iter=_ITERATIONS,
        params="t",
        init_params="",
        implementation="scaling",
    )
    hmm.startprob_, hmm.emissionprob_ = np.eye(1, len(symbols))[0], np.eye(hmm.n_features)[symbols]
    hmm.transmat_ = model.possible(events)
    # hmmlearn counts every transition as a free parameter, and warns that there are too many.
    logging.getLogger("hmmlearn.base").setLevel(logging.ERROR)
    hmm.fit(events.symbols[:, None])

    fitted = np.array(hmm.transmat_)  # A state that was not visited has a row of zeros.
    fitted += (1 - fitted.sum(axis=1, keepdims=True)) * model.transitions
    blend = model.transitions + rate * (fitted - model.transitions)
    change = float(np.abs(fitted - model.transitions).max())
    model.transitions = _normalised(blend * (np.maximum(blend, fitted) >= _FAINTEST))
    return change


def _aligned(model: _Model, events: Events) -> np.ndarray:
    """The likeliest state for each event, by its class, its neighbours and how it sounds."""
    symbols = model.symbols(events)
    order = np.argsort(symbols, kind="stable")
    starts = np.searchsorted(symbols[order], np.arange(events.symbols.max() + 2))
    costs = np.ascontiguousarray(-np.log(model.possible(events)[np.ix_(order, order)]).T)
    return order[_viterbi(costs, starts, model.roles[order], events.symbols, events.roles)]


@numba.njit(cache=True, nogil=True)
def _viterbi(
    costs: np.ndarray,
    starts: np.ndarray,
    served: np.ndarray,
    symbols: np.ndarray,
    roles: np.ndarray,
) -> np.ndarray:
    """`costs[to, from]` for states sorted by class; those of class c begin at `starts[c]`."""
    came_from = np.zeros((len(symbols), len(served)), np.int16)
    totals = np.zeros((2, len(served)))
    for t in range(1, len(symbols)):
        before, now = totals[(t - 1) % 2], totals[t % 2]
        for state in range(starts[symbols[t]], starts[symbols[t] + 1]):
            now[state] = np.inf
            for earlier in range(starts[symbols[t - 1]], starts[symbols[t - 1] + 1]):
                if before[earlier] + costs[state, earlier] < now[state]:
                    now[state], came_from[t, state] = (
                        before[earlier] + costs[state, earlier],
                        earlier,
                    )
            now[state] -= np.log(_FAMILIARITY) * (served[state, 0] <= roles[t] <= served[state, 1])
    path = np.zeros(len(symbols), np.int64)
    for t in range(len(symbols) - 1, 0, -1):
        path[t - 1] = came_from[t, path[t]]
    return path


def _split(
    model: _Model, events: Events, path: np.ndarray, chance: float, rng: np.random.Generator
) -> np.ndarray:
    """Split some states that serve several roles, and return the path through the halves.

    Both halves inherit the state's links, each tilted toward the neighbours of its own events.
    """
    parents, finer = list(range(len(model.songemes))), path.copy()
    for state in np.flatnonzero(rng.random(len(parents)) < chance).tolist():
        served = np.flatnonzero(path == state)
        kinds = events.songemes[served]
        kinds = kinds if len(np.unique(kinds)) > 1 else events.roles[served]
        if len(distinct := np.unique(kinds)) > 1 and len(parents) < MOST_STATES:
            finer[served[kinds >= distinct[len(distinct) // 2]]] = len(parents)
            parents.append(state)
    both = np.ix_(parents, parents)
    visits, family = (
        np.bincount(finer, minlength=len(parents)),
        np.bincount(path, minlength=len(parents)),
    )
    shares = (visits + 1e-9) / (family[parents] + 1e-9)
    tilt = _followers(finer, len(parents)) + _SPLIT_DOUBT * shares
    tilt /= _followers(path, len(model.songemes))[both] + _SPLIT_DOUBT
    model.transitions = _normalised(model.transitions[both] * tilt)
    model.songemes, model.roles = model.songemes[parents], model.roles[parents]
    return finer


def _take_stock(model: _Model, events: Events, path: np.ndarray) -> np.ndarray:
    """Note each state's roles, and let it sing the songeme that it serves most. Give its gaps."""
    songemes, roles = model.songemes.copy(), model.roles.copy()
    timed = ~np.isnan(events.gaps_s)
    gaps_s = np.tile(gap_quantiles(events.gaps_s[timed]), (len(songemes), 1))
    order = np.argsort(path, kind="stable")
    for served in np.split(order, np.flatnonzero(np.diff(path[order])) + 1):
        state, kinds = path[served[0]], events.songemes[served]
        roles[state] = events.roles[served].min(), events.roles[served].max()
        if np.count_nonzero(kinds == songemes[state]) < np.count_nonzero(
            kinds == _commonest(kinds)
        ):
            songemes[state] = _commonest(kinds)
        if timed[served].any():
            gaps_s[state] = gap_quantiles(events.gaps_s[served[timed[served]]])
    model.songemes, model.roles = songemes, roles
    return gaps_s


def _tell_twins_apart(model: _Model, events: Events, path: np.ndarray) -> None:
    """Let each state that has one role lead on to the states that sound right there.

    Baum-Welch sees only classes, so it cannot choose between two states of one class whose futures
    look alike. The chance of each class stays as it found it.
    """
    symbols, used = model.symbols(events), _followers(path, len(model.songemes))
    members = np.eye(symbols.max() + 1)[symbols]
    of_class, used_of_class = ((table @ members)[:, symbols] for table in (model.transitions, used))
    sure = (model.roles[:, :1] == model.roles[:, 1:]) & (used_of_class > 0)
    model.transitions[sure] = of_class[sure] * used[sure] / used_of_class[sure]


def _followers(path: np.ndarray, n_states: int) -> np.ndarray:
    counts = np.bincount(path[:-1] * n_states + path[1:], minlength=n_states**2)
    counts = counts.reshape(n_states, n_states)
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def _commonest(values: np.ndarray) -> int:
    distinct, counts = np.unique(values, return_counts=True)
    return int(distinct[counts.argmax()])


def _normalised(weights: np.ndarray) -> np.ndarray:
    """Each row as chances. A state that leads nowhere ends the bout."""
    chances = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    chances[~chances.any(axis=1), 0] = 1
    return chances
