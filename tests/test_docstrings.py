"""Every public function, class and method has a docstring that names its parameters."""

import inspect
import re
from functools import cached_property

import pytest

import birdsong
import experiments
import synth
import xmc
from birdsong import analysis, files, report

PACKAGES = (birdsong, analysis, files, report, experiments, synth, xmc)
OURS = tuple(package.__name__ for package in PACKAGES)


def members(cls):
    """Its public methods and properties, with those that it inherits from classes of ours."""
    for owner in (base for base in cls.__mro__ if base.__module__.startswith(OURS)):
        for name, member in vars(owner).items():
            if isinstance(member, property):
                member = member.fget
            elif isinstance(member, cached_property):
                member = member.func
            elif isinstance(member, classmethod | staticmethod):
                member = member.__func__
            # scikit-learn adds methods of its own, such as set_fit_request.
            if inspect.isfunction(member) and not name.startswith(("_", "set_")):
                yield member


def public(module):
    names = getattr(module, "__all__", [name for name in vars(module) if name[0] != "_"])
    for value in (getattr(module, name) for name in names):
        if inspect.ismodule(value):
            if value.__name__.startswith(f"{module.__name__}."):
                yield from public(value)
        elif callable(value) and value.__module__.startswith(module.__name__):
            yield value
            yield from members(value) if inspect.isclass(value) else ()


def faults(value):
    text = value.__doc__ or ""
    if not text or text.startswith(f"{value.__name__}("):  # A dataclass makes up the latter.
        return ["a docstring"]
    if getattr(value, "_is_protocol", False):
        return []
    names = [n for n in inspect.signature(value).parameters if n not in ("self", "cls")]
    return [n for n in names if n[0] != "_" and not re.search(rf"\b{n}\b", text)]


@pytest.mark.parametrize("package", PACKAGES, ids=OURS)
def test_docstrings_name_every_parameter(package):
    found = {value.__qualname__: faults(value) for value in public(package)}
    assert found
    assert {name: lacking for name, lacking in found.items() if lacking} == {}
