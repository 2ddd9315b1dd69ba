"""A user's own measures and parts: their names, their digests, and their way to a worker."""

from __future__ import annotations

import inspect
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from numbers import Real
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np

from birdsong import Upbringing
from birdsong.files import digest
from birdsong.files.code import code_digest, find_code, name_of, own_modules
from birdsong.parts import own_parts

_PACKING = threading.Lock()  # cloudpickle has one list of modules to pack, for all threads.


@dataclass(frozen=True, eq=False)
class OwnMeasure:
    """A function of a bird and his tutors, which gives a number or a dict of numbers."""

    name: str
    function: Callable[..., Any]
    digest: str

    @classmethod
    def of(cls, given: str | Callable[..., Any]) -> OwnMeasure:
        """Find and check the measure that `given` is, or names as `module:function`."""
        function = find_code(given) if isinstance(given, str) else given
        name = given.rpartition(":")[2] if isinstance(given, str) else code_of(given).__name__
        try:
            inspect.signature(function).bind("bird", "tutors")
        except TypeError:
            raise ValueError(f"the measure {name} must be a function of (bird, tutors).") from None
        return cls(name, function, digest(code_digest(code_of(function)), _state(name, function)))

    @property
    def meaning(self) -> str:
        """The first line of its docstring."""
        return (code_of(self.function).__doc__ or "your own measure").strip().splitlines()[0]

    def __call__(self, bird: Any, tutors: Mapping[str, Any]) -> dict[str, float]:
        try:
            result = self.function(bird, dict(tutors))
        except Exception as error:
            raise ValueError(f"the measure {self.name} failed: {error!r}") from error
        values = result if isinstance(result, Mapping) else {self.name: result}
        if not all(v is None or isinstance(v, Real | np.bool_) for v in values.values()):
            raise ValueError(
                f"the measure {self.name} gave {result!r:.60}; "
                "return a number or a dict of numbers."
            )
        return {str(key): np.nan if v is None else float(v) for key, v in values.items()}

    def __repr__(self) -> str:
        return f"{self.name} {self.digest}"


def code_of(thing: Any) -> Any:
    """The function or class in which a callable, or a part, is written."""
    while isinstance(thing, partial):
        thing = thing.func
    return thing if hasattr(thing, "__qualname__") else type(thing)


def written(thing: Any) -> str:
    """The `module:Name` by which a record names a user's object."""
    return name_of(code_of(thing))


def _state(name: str, function: Any) -> bytes:
    """What shapes a callable besides its source: the values that it was made with."""
    held: Any = function
    if inspect.isfunction(function):
        held = inspect.getclosurevars(function).nonlocals, function.__defaults__
    return _pickled(held, f"the measure {name}")


def parts_code(upbringing: Upbringing) -> list[Any]:
    """The classes of the user's own parts. Each part is built and checked on the way."""
    return [type(part) for part in own_parts(upbringing).values()]


@dataclass(frozen=True, eq=False)
class Packed:
    """A task with the user's code inside it, for a worker that lacks her files."""

    content: bytes

    @classmethod
    def of(cls, work: Callable[..., Any], code: Iterable[Any]) -> Packed:
        """Pack `work`, with the classes and functions in `code` and all of hers that they use."""
        hers = [each for each in code if not each.__module__.startswith("experiments.")]
        modules = {m for each in hers for m in own_modules(sys.modules[each.__module__])}
        with _PACKING:
            for module in modules:
                cloudpickle.register_pickle_by_value(module)
            try:
                return cls(_pickled((work, _names(modules, hers)), "your code"))
            finally:
                for module in modules:
                    cloudpickle.unregister_pickle_by_value(module)

    def __call__(self, *shared: Any) -> Any:
        work, names = cloudpickle.loads(self.content)
        for (module, name), code in names.items():  # Settings name a part as "module:Class".
            setattr(sys.modules.setdefault(module, ModuleType(module)), name, code)
        return work(*shared)


def _names(modules: Iterable[ModuleType], code: list[Any]) -> dict[tuple[str, str], Any]:
    """Each class in `code`, by every name that it has in the user's modules."""
    homes = {*modules, *(sys.modules[each.__module__] for each in code)}
    return {
        (module.__name__, name): value
        for module in homes
        for name, value in list(vars(module).items())
        if isinstance(value, type) and any(value is each for each in code)
    }


def _pickled(value: Any, what: str) -> bytes:
    try:
        return cloudpickle.dumps(value)
    except Exception as error:
        raise ValueError(
            f"{what} holds something that cannot be sent to a worker ({error}); open files and "
            "connections inside the function that uses them."
        ) from None
