"""Build the five parts that an upbringing names."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from birdsong import part_checks
from birdsong.files import Place, find_path
from birdsong.files.code import code_digest, find_code, import_from
from birdsong.part_settings import BUILT_IN, described, own_modules_of
from birdsong.protocols import Ear, MotorMap, Practice, Sequencing
from birdsong.upbringing import Upbringing

if TYPE_CHECKING:
    from birdsong.motor.commands import Muscles


def own_parts(upbringing: Upbringing) -> dict[str, Any]:
    """The parts that are the user's own, as objects, by their setting's name."""
    return {role: part for role in BUILT_IN if (part := _own(upbringing, role)) is not None}


def parts_digests(upbringing: Upbringing) -> dict[str, str]:
    """For each part of the user's own, a digest that changes when its code does."""
    return {role: code_digest(type(part)) for role, part in own_parts(upbringing).items()}


def admit_parts(upbringing: Upbringing, allow: Place | Iterable[Place], source: Place) -> None:
    """Import the parts that the saved bird `source` names, if `allow` has every one's module.

    Each of `allow` is a module's name, or the path of its file.
    """
    given = [fspath(one) for one in ([allow] if isinstance(allow, str | PathLike) else allow)]
    files = {find_path(one).stem: find_path(one) for one in given if one.endswith(".py")}
    needed = own_modules_of(dict(upbringing))
    if missing := {role: name for role, name in needed.items() if name not in (*given, *files)}:
        parts = (f"{role} is {described(getattr(upbringing, role))[0]}" for role in missing)
        modules = sorted(set(needed.values()))
        raise ValueError(
            f"{source}: this bird's {' and his '.join(parts)}, and opening him would run that "
            f"code. If you trust it, pass {' '.join(f'--allow {name}' for name in modules)}, "
            f"or allow={modules if modules[1:] else modules[0]!r} in Python."
        )
    for file in (files[name] for name in needed.values() if name in files):
        if not file.is_file():
            raise FileNotFoundError(f"{file}: there is no such file; check the path.")
        import_from(file.parent)
    own_parts(upbringing)


def _own(upbringing: Upbringing, role: str) -> Any:
    part = getattr(upbringing, role)
    name, arguments = described(part)
    if name in BUILT_IN[role]:
        return None
    if isinstance(part, str | Mapping):
        kind = find_code(name)
        if not isinstance(kind, type):  # A saved bird must not get just any function called.
            raise ValueError(f"the {role} {name} is not a class; name one.")
        part_checks.CHECKED[role].check_methods(kind, name)
        try:
            part = kind(**arguments)
        except Exception as error:
            raise ValueError(f"the {role} {name} cannot be built: {error}") from error
    part_checks.CHECKED[role](part)
    return part


class Parts:
    """A bird's parts. Each is built when it is first used, so singing loads no learning code."""

    def __init__(self, upbringing: Upbringing) -> None:
        self._plan, self._parameters = upbringing, upbringing.parameters

    def _part(self, role: str, ours: Callable[[], Any]) -> Any:
        own = _own(self._plan, role)
        return ours() if own is None else part_checks.CHECKED[role](own)

    def _is(self, role: str, name: str) -> bool:
        return described(getattr(self._plan, role))[0] == name

    @cached_property
    def ear(self) -> Ear:
        from birdsong.auditory.ear import SpectralEar

        return self._part("ear", lambda: SpectralEar(self._parameters.hearing))

    @cached_property
    def muscles(self) -> Muscles:
        from birdsong.motor.commands import Muscles
        from birdsong.motor.syrinx import Syrinx

        return Muscles(self._part("voice", lambda: Syrinx(self._plan.body)))

    @cached_property
    def motor_map(self) -> MotorMap:
        from birdsong.motor.cross_modal import CrossModalMap
        from birdsong.motor.nearest_neighbour import NearestNeighbourMap

        shuffled, slices = self._plan.links == "shuffled", self._parameters.motor_slices
        if self._is("motor_map", "nearest-neighbour"):
            return NearestNeighbourMap(shuffled)
        return self._part("motor_map", lambda: CrossModalMap(slices, self._plan.rule, shuffled))

    @cached_property
    def practice(self) -> Practice:
        from birdsong.motor.reinforcement import Reinforcement

        p = self._parameters
        return self._part("practice", lambda: Reinforcement(p.learning, p.feedback.noise_weight))

    @cached_property
    def sequencing(self) -> Sequencing:
        from birdsong.sequence.hmm import SongHMM
        from birdsong.sequence.unordered import RandomOrder

        if self._is("sequencing", "random"):
            return RandomOrder()
        order, share = self._parameters.order, self._parameters.population.join_share
        chance = order.join_chance * share**self._plan.individuality
        return self._part(
            "sequencing", lambda: SongHMM(order.model_copy(update={"join_chance": chance}))
        )
