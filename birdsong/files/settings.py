"""Settings files: TOML, checked whole against a pydantic model."""

from __future__ import annotations

import json
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from numbers import Integral
from os import PathLike, fspath
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from birdsong.files.paths import Place, find_path
from birdsong.files.spelling import did_you_mean

Model = TypeVar("Model", bound=BaseModel)

PathText = Annotated[str, BeforeValidator(lambda v: fspath(v) if isinstance(v, PathLike) else v)]
"""A path as its user wrote it. Python may give a `Path`."""

_MOST_FAULTS = 5


class Settings(BaseModel):
    """The base of every table of settings: frozen, finite, and with no unknown key."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def merge_settings(base: Any, changes: Any) -> Any:
    """`base` with all that `changes` sets, even to a default, as values for `check_settings`.

    Tables merge key by key, at any depth. A table in `changes` is a dict, or `Settings`, of which
    only the fields that were given count. Anything else replaces what was there: a number, a
    list, an object such as a `Body`, or a table that names another `part`.
    """
    old, new = _given(base), _given(changes)
    if is_dataclass(base):
        old = {field.name: getattr(base, field.name) for field in fields(base) if field.init}
    if old is None or new is None or new.get("part", old.get("part")) != old.get("part"):
        return changes
    return old | {key: merge_settings(old.get(key), value) for key, value in new.items()}


def _given(table: Any) -> dict[str, Any] | None:
    if isinstance(table, BaseModel):
        return {key: value for key, value in table if key in table.model_fields_set}
    return dict(table) if isinstance(table, Mapping) else None


def read_settings(path: Place, model: type[Model]) -> Model:
    """Read the TOML file `path` into `model`. A ValueError names it and each faulty setting."""
    return check_settings(read_toml(path), model, str(path))


def read_toml(path: Place) -> dict[str, Any]:
    """The values in the TOML file at `path`, unchecked."""
    saved = find_path(path).read_bytes()
    try:
        return tomllib.loads(saved.decode(json.detect_encoding(saved)))  # PowerShell's is UTF-16.
    except UnicodeError:
        raise ValueError(f"{path}: the file's encoding is not UTF-8; save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise ValueError(
            f"{path}: this is not valid TOML: {error}. Put text in straight quotes, "
            "and write numbers with a decimal point and paths with forward slashes."
        ) from None


def check_settings(values: Mapping[str, Any], model: type[Model], source: str = "") -> Model:
    """Build `model` from `values`. An unknown key, at any depth, is named with the nearest one.

    `source`, such as a file's name, opens the message of the ValueError.
    """
    try:
        return model.model_validate(values, extra="forbid")
    except ValidationError as error:
        # A misspelt key is also a missing one, so unknown keys come first.
        found = sorted(error.errors(), key=lambda fault: fault["type"] not in _UNKNOWN)
        faults = list(dict.fromkeys(_describe(fault, model) for fault in found))
    if len(faults) > _MOST_FAULTS:
        faults[_MOST_FAULTS:] = [f"There are {len(faults) - _MOST_FAULTS} more faults."]
    raise ValueError((f"{source}: " if source else "") + "\n  ".join(faults))


def check_seed(seed: int) -> int:
    """`seed` as a plain int. A ValueError refuses all but whole numbers from 0 up."""
    if not isinstance(seed, Integral) or seed < 0:
        raise ValueError(f"the seed is {seed!r}; use a whole number from 0 up.")
    return int(seed)


_UNKNOWN = ("extra_forbidden", "unexpected_keyword_argument")


def _describe(fault: Mapping[str, Any], model: type[BaseModel]) -> str:
    place = fault["loc"]
    name = "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in place)[1:]
    if fault["type"] in _UNKNOWN:
        fix = did_you_mean(str(place[-1]), _keys_at(model, place[:-1]))
        return f"there is no setting {name!r}; {fix}"
    if fault["type"] == "missing":
        return f"{name} is missing; add it."
    cause = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should", 1)
    if fault["type"] == "value_error":
        return f"{name}: {cause}" if name else cause
    return f"{name} is {fault['input']!r:.60}; {cause[0].lower()}{cause[1:]}."


def _keys_at(model: type[BaseModel], place: tuple[str | int, ...]) -> list[str]:
    """The keys that are allowed in the table at `place`."""
    known = _fields(model)
    for key in place:
        if key in known:  # Other steps are list indices, free keys or members of a union.
            inner = [_fields(kind) for kind in _kinds(known[str(key)])]
            known = {name: kind for table in inner for name, kind in table.items()}
    return list(known)


def _kinds(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _kinds(argument)


def _fields(kind: Any) -> dict[str, Any]:
    if hasattr(kind, "model_fields"):
        return {field.alias or name: field.annotation for name, field in kind.model_fields.items()}
    return {name: field.type for name, field in getattr(kind, "__dataclass_fields__", {}).items()}
