"""Where a file's tests are run from, and with which command."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator

from hindmark import files, jsontext, paths, shell
from hindmark.jsontext import as_object, as_text

_PYTHON = "python" if sys.platform == "win32" else "python3"
_PYTEST_FILES = ("pytest.ini", "conftest.py", "tests/conftest.py")
_TEST_FOLDERS = (".", "tests", "test")
_NODE_MANAGERS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun run",
    "bun.lockb": "bun run",
}
_PYTHON_MANAGERS = {"uv.lock": "uv run", "poetry.lock": "poetry run"}


class Ecosystem:
    """A language's tools. `detect` returns the test command for a folder within a root, if any."""

    def __init__(
        self, manifests: str, programs: str, extensions: str, detect: Callable[[str, str], str]
    ) -> None:
        self.manifests = manifests.split()
        self.programs = programs.split()
        self.extensions = tuple(extensions.split())
        self.detect = detect

    def has_package(self, folder: str) -> bool:
        return any(os.path.isfile(os.path.join(folder, name)) for name in self.manifests)


def _text(folder: str, name: str) -> str:
    path = os.path.join(folder, name)
    return files.decode(files.read(path) or b"") if os.path.isfile(path) else ""


def _upwards(folder: str, root: str) -> Iterator[str]:
    while folder != root and paths.is_within(folder, root):
        yield folder
        folder = os.path.dirname(folder)
    yield root


def _manager(folder: str, root: str, by_lock: dict[str, str]) -> str:
    for place in _upwards(folder, root):
        for lock, manager in by_lock.items():
            if os.path.exists(os.path.join(place, lock)):
                return manager
    return ""


def _python(folder: str, root: str) -> str:
    manager = _manager(folder, root, _PYTHON_MANAGERS)
    python = f"{manager} python" if manager else _PYTHON
    tests = [
        (place, name)
        for place in _TEST_FOLDERS
        if os.path.isdir(os.path.join(folder, place))
        for name in sorted(os.listdir(os.path.join(folder, place)))
        if name.endswith(".py") and (name.startswith("test") or name.endswith("_test.py"))
    ]
    if not (tests or PYTHON.has_package(folder)):
        return ""
    declared = (*PYTHON.manifests, "requirements.txt", "requirements-dev.txt")
    names_pytest = any(os.path.exists(os.path.join(folder, n)) for n in _PYTEST_FILES) or any(
        "pytest" in _text(folder, name) for name in declared
    )
    if names_pytest or not tests:
        return f"{python} -m pytest"
    sources = [_text(os.path.join(folder, place), name) for place, name in tests[:20]]
    if any("pytest" in s or "\ndef test" in f"\n{s}" for s in sources):
        return f"{python} -m pytest"
    place = tests[0][0]
    is_found = place == "." or os.path.exists(os.path.join(folder, place, "__init__.py"))
    return f"{python} -m unittest" + ("" if is_found else f" discover -s {place}")


def _node(folder: str, root: str) -> str:
    try:
        manifest = as_object(jsontext.loads(_text(folder, "package.json") or "{}"))
    except ValueError:  # perhaps by the edit just made, which the runner will say
        manifest = {"scripts": {"test": "unknown"}}
    script = as_text(as_object(manifest.get("scripts")).get("test"))
    if not script or "no test specified" in script:
        return ""
    return f"{_manager(folder, root, _NODE_MANAGERS) or 'npm'} test"


def _make(folder: str, _: str) -> str:
    return "make test" if "\ntest:" in "\n" + _text(folder, "Makefile") else ""


PYTHON = Ecosystem(
    "pyproject.toml setup.py setup.cfg pytest.ini tox.ini",
    "python pytest uv poetry pdm hatch tox nox",
    ".py .pyi",
    _python,
)
NODE = Ecosystem(
    "package.json",
    "npm npx pnpm yarn bun node jest vitest",
    ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte",
    _node,
)
ECOSYSTEMS = (
    PYTHON,
    NODE,
    Ecosystem("go.mod", "go gotestsum", ".go", lambda *_: "go test ./..."),
    Ecosystem("Cargo.toml", "cargo", ".rs", lambda *_: "cargo test"),
    Ecosystem("pom.xml", "mvn", ".java", lambda *_: "mvn -B -q test"),
    Ecosystem("Makefile", "make", "", _make),
)


def commands_in(folder: str, root: str) -> list[tuple[Ecosystem, str]]:
    """Return each test command that a folder has. At the root, Python needs no manifest."""
    present = (e for e in ECOSYSTEMS if e.has_package(folder) or (e is PYTHON and folder == root))
    return [(each, command) for each in present if (command := each.detect(folder, root))]


def detected_for(path: str, root: str) -> tuple[str, str] | None:
    """Return the nearest package in the file's language, or else of any, and its command."""
    found = [
        (not path.endswith(ecosystem.extensions), folder, command)
        for folder in _upwards(os.path.dirname(path), root)
        for ecosystem, command in commands_in(folder, root)
    ]
    return min(found, key=lambda candidate: candidate[0])[1:] if found else None


def _ecosystems_of(command: str) -> list[Ecosystem]:
    programs = {part.program.rstrip("0123456789.") for part in shell.parse(command)}
    return [each for each in ECOSYSTEMS if not programs.isdisjoint(each.programs)]


def folder_for(command: str, path: str, root: str) -> str:
    """Return the nearest package above a file that has all the files which a command names."""
    words = (word.partition("::")[0] for part in shell.parse(command) for word in part.words)
    needed = [word for word in words if os.path.exists(os.path.join(root, word))]
    ecosystems = _ecosystems_of(command) or ECOSYSTEMS[:-1]  # a Makefile alone makes no package
    for folder in _upwards(os.path.dirname(path), root):
        is_package = any(e.has_package(folder) and e.detect(folder, root) for e in ecosystems)
        if is_package and all(os.path.exists(os.path.join(folder, word)) for word in needed):
            return folder
    return root


def environment(command: str, folder: str, root: str) -> dict[str, str]:
    """Return the environment for a test run: the package's own programs first, and no watching."""
    own = [os.path.join("node_modules", ".bin")]
    if not os.environ.get("VIRTUAL_ENV"):
        programs = "Scripts" if sys.platform == "win32" else "bin"
        own += [os.path.join(name, programs) for name in (".venv", "venv")]
    places = (os.path.join(place, name) for place in _upwards(folder, root) for name in own)
    path = [*filter(os.path.isdir, places), os.environ.get("PATH", os.defpath)]
    # Python takes an edit of the same size within the same second for no edit, given bytecode.
    added = {"PATH": os.pathsep.join(path), "NO_COLOR": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    if NODE in _ecosystems_of(command):
        added["CI"] = "1"  # or some runners watch for ever
    return os.environ | added
