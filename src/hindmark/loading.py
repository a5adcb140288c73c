"""Starting quickly. Most of a hook's time goes on imports, and much of that on looking for them."""

from __future__ import annotations

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import CodeType, ModuleType
    from typing import TypeVar

    Result = TypeVar("Result")
else:  # `importlib` offers this very class, at the cost of three more imports
    ModuleSpec, ModuleType = type(os.__spec__), type(os)

_TOP = os.path.dirname(os.path.dirname(__file__))
_HEADER = 16  # bytes: Python's version, flags, and the source's time and size (PEP 552)


def find_own_modules_directly() -> None:
    """Saves a quarter of Python's start-up in a hook, and more in a command."""
    from _frozen_importlib_external import MAGIC_NUMBER

    sys.meta_path.insert(0, _OwnModules(MAGIC_NUMBER))


class _OwnModules:
    """Loads Hindmark's modules from their bytecode. Where that is not current, Python does it."""

    def __init__(self, magic: bytes) -> None:
        self._magic = magic

    def find_spec(self, name: str, _path: object, _target: object = None, /) -> ModuleSpec | None:
        if not name.startswith("hindmark."):
            return None
        place = f"{_TOP}{os.sep}{name.replace('.', os.sep)}"
        for source, folders in ((f"{place}.py", None), (f"{place}{os.sep}__init__.py", [place])):
            if code := self._bytecode(source):
                spec = ModuleSpec(name, self, origin=source, loader_state=code)  # type: ignore[arg-type]
                spec.submodule_search_locations = folders
                return spec
        return None

    def create_module(self, _: ModuleSpec) -> None:
        """An ordinary one will do."""

    def exec_module(self, module: ModuleType) -> None:
        spec = module.__spec__
        assert spec
        module.__file__ = spec.origin
        exec(spec.loader_state, vars(module))

    def _bytecode(self, source: str) -> CodeType | None:
        folder, _, name = source.rpartition(os.sep)
        kept = f"{folder}{os.sep}__pycache__{os.sep}{name[:-2]}{sys.implementation.cache_tag}.pyc"
        try:
            status = os.stat(source)
            with open(kept, "rb", buffering=0) as file:
                content = file.read()
        except OSError:
            return None
        version = (0, int(status.st_mtime) & 0xFFFFFFFF, status.st_size)
        if content[:_HEADER] != self._magic + b"".join(n.to_bytes(4, "little") for n in version):
            return None
        code: CodeType = marshal.loads(content[_HEADER:])
        return code


def import_sqlite_alone() -> None:
    """SQLite's module imports `functools`, and seven more with it, only to cache statements.

    Lending it `light_cache` instead saves a fifth of Python's start-up.
    """
    if "functools" in sys.modules:
        return
    stand_in = sys.modules["functools"] = ModuleType("functools")
    vars(stand_in)["lru_cache"] = light_cache
    try:
        import _sqlite3  # noqa: F401
    except (AttributeError, ImportError):  # this Python wants more, and gets it at the next import
        pass
    finally:
        del sys.modules["functools"]


def light_cache(size: int) -> Callable[[Callable[[str], Result]], Callable[[str], Result]]:
    """As `functools.lru_cache`, for a function of one text. When it is full, it starts afresh."""

    def decorate(work: Callable[[str], Result]) -> Callable[[str], Result]:
        known: dict[str, Result] = {}

        def cached(key: str) -> Result:
            if (result := known.get(key)) is None:
                if len(known) >= size:
                    known.clear()
                result = known[key] = work(key)
            return result

        return cached

    return decorate
