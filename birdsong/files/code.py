"""A user's own code, named in settings as `module:Name`."""

from __future__ import annotations

import ast
import importlib.util
import inspect
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from importlib.machinery import PathFinder
from numbers import Real
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from birdsong.files.hashing import digest
from birdsong.files.paths import Place

CODE_NAME = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.<>]*")
"""What `module:Name` looks like."""

_OURS = ("birdsong", "experiments", "synth", "xmc")
_imported: dict[str, str] = {}  # the digest of each module's source when it was imported


def import_from(folder: Place) -> None:
    """Let `find_code` see the modules in `folder`, which holds a settings file."""
    place = str(Path(folder).resolve())
    sys.path[:] = [place, *(other for other in sys.path if other != place)]


def find_code(name: str) -> Any:
    """The class or function `module:Name`, from an installed module or the working folder.

    A module that was edited since it was imported, or that `import_from` has since put another of
    its name before, is imported again.
    """
    module_name, _, inside = name.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    importlib.invalidate_caches()
    try:
        if module_name in _imported and module_name in sys.modules:
            first = PathFinder.find_spec(module_name) if "." not in module_name else None
            if first and first.origin and first.origin != sys.modules[module_name].__file__:
                del sys.modules[module_name], _imported[module_name]
        module = importlib.import_module(module_name)
        if module_name != "__main__" and (modules := own_modules(module)):
            now = digest(*map(_source, modules))
            if _imported.setdefault(module_name, now) != now:
                for each in modules:
                    # Python's cached bytecode misses an edit within the second.
                    Path(importlib.util.cache_from_source(_source(each))).unlink(missing_ok=True)
                    importlib.reload(each)
                _imported[module_name] = now
        return reduce(_member, inside.split("."), module)
    except Exception as error:
        raise ValueError(
            f"{name} cannot be imported ({type(error).__name__}: {error}); put {module_name}.py "
            "beside the settings file or in the working folder, or install it."
        ) from error


def _member(owner: Any, name: str) -> Any:
    """Trust in one module does not reach the modules that it imports."""
    if inspect.ismodule(member := getattr(owner, name)) or name.startswith("__"):
        raise ImportError(f"{name} is no class or function of that module")
    return member


def name_of(code: Any) -> str:
    """The `module:Name` of a class or function."""
    return f"{code.__module__}:{code.__qualname__}"


def own_modules(module: ModuleType) -> list[ModuleType]:
    """`module` and all that it uses, apart from Python's, ours and other installed libraries.

    Each comes after those that it uses, which is the order in which to import them again.
    """
    libraries = [Path(sysconfig.get_path(kind)) for kind in ("stdlib", "purelib", "platlib")]
    seen = set()

    def visit(each: ModuleType) -> Iterator[ModuleType]:
        seen.add(each)
        homes = [inspect.getmodule(value) for value in vars(each).values() if callable(value)]
        named = [value for value in vars(each).values() if inspect.ismodule(value)]
        for used in (*homes, *named, *(home for home, _ in _imports(each))):
            if used is None or used in seen or not getattr(used, "__file__", None):
                continue
            family = used.__name__.partition(".")[0]
            installed = any(map(_source(used).is_relative_to, libraries))
            if family not in _OURS and (not installed or family == module.__name__.split(".")[0]):
                yield from visit(used)
        if _source(each).is_file():
            yield each

    return list(visit(module)) if getattr(module, "__file__", None) else []


def _imports(module: ModuleType) -> Iterator[tuple[ModuleType | None, Any]]:
    """Where each imported name comes from, and its value. A constant does not tell its home."""
    if _source(module).suffix != ".py" or not _source(module).is_file():
        return
    for line in ast.walk(ast.parse(_source(module).read_bytes())):
        for alias in line.names if isinstance(line, ast.Import | ast.ImportFrom) else ():
            name, home = alias.asname or alias.name.partition(".")[0], alias.name
            if isinstance(line, ast.ImportFrom):
                home = "." * line.level + (line.module or "")
            if name in vars(module) or name == "*":
                with suppress(ImportError):  # She may try a relative import outside a package.
                    home = importlib.util.resolve_name(home, module.__package__)
                    yield sys.modules.get(home), vars(module).get(name)


def code_digest(code: Any) -> str:
    """A digest of the source of a class or function, and of the user's modules that it uses.

    The constants that they import count too, since one may come from a library or a file of data.
    """
    if modules := own_modules(sys.modules[code.__module__]):
        constants = [
            re.sub(r" at 0x\w+", "", repr(v.tolist() if isinstance(v, np.ndarray) else v))
            for module in modules
            for _, v in _imports(module)
            if isinstance(v, Real | str | tuple | list | dict | np.ndarray)
        ]
        return digest(name_of(code), *map(_source, modules), *constants)
    import cloudpickle  # A notebook has no file, so its code is all that there is to go by.

    return digest(cloudpickle.dumps(code))


def _source(module: ModuleType) -> Path:
    return Path(module.__file__ or "")
