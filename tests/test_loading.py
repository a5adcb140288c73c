"""The short cuts that a process takes as it starts."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hindmark import loading

_LOAD = """
from hindmark import loading
loading.find_own_modules_directly()
from hindmark.parts import one
print(one.VALUE, type(one.__loader__).__name__, one.__file__)
"""


@pytest.fixture
def package(tmp_path):
    """A package of the same name, whose files a test may change."""
    folder = tmp_path / "site" / "hindmark"
    (folder / "parts").mkdir(parents=True)
    shutil.copy(loading.__file__, folder)
    for name, content in {"__init__": "", "parts/__init__": "", "parts/one": "VALUE = 1"}.items():
        (folder / f"{name}.py").write_text(content)
    return folder


def python(code, folder=None):
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert done.stderr == ""
    return done.stdout.split()


def test_python_compiles_a_module_once_and_then_it_is_loaded_directly(package):
    source = str(package / "parts" / "one.py")

    assert python(_LOAD, package.parent) == ["1", "SourceFileLoader", source]
    assert python(_LOAD, package.parent) == ["1", "_OwnModules", source]


@pytest.mark.parametrize(("content", "later"), [("VALUE = 2", 5), ("VALUE = 2 ", 0)])
def test_bytecode_from_before_an_upgrade_is_not_run(package, content, later):
    source = package / "parts" / "one.py"
    python(_LOAD, package.parent)
    written = source.stat().st_mtime

    source.write_text(content)
    os.utime(source, (written + later, written + later))

    assert python(_LOAD, package.parent)[0] == "2"


def test_bytecode_of_another_python_is_not_run(package):
    python(_LOAD, package.parent)
    kept = next(Path(package, "parts", "__pycache__").glob("one.*"))
    kept.write_bytes(b"\0\0" + kept.read_bytes()[2:16] + b"not code")

    assert python(_LOAD, package.parent)[:2] == ["1", "SourceFileLoader"]


def test_sqlite_works_without_functools_and_leaves_the_real_one_to_others(tmp_path):
    code = """
import os, sys
from hindmark.store.database import Database
with Database(os.path.abspath("a.db"), ["CREATE TABLE t (n)"]) as opened:
    for n in range(300):
        opened.run(f"INSERT INTO t VALUES ({n})")
    twice = [opened.run("SELECT n FROM t") for _ in range(2)]
    print(sum(a[0] + b[0] for a, b in zip(*twice)), "functools" in sys.modules)
import functools
print(os.path.exists("a.db-wal"), functools.lru_cache.__module__)
"""

    assert python(code, tmp_path) == ["89700", "False", "False", "functools"]


def test_the_light_cache_asks_once_and_stays_within_its_size():
    asked = []
    cached = loading.light_cache(2)(lambda word: asked.append(word) or word.upper())

    assert [cached(word) for word in "abab"] == list("ABAB")
    assert [cached(word) for word in "ca"] == list("CA")
    assert asked == list("abca")
