"""branchwise's store: a Markdown list for each branch, in a folder for each repository."""

from __future__ import annotations

import hashlib
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from urllib.parse import unquote

from hindmark import clock, paths, text
from hindmark.errors import HindmarkError
from hindmark.git.repository import Repository
from hindmark.jsontext import as_text
from hindmark.transfer.records import Line, Memory, Session, Store

DETACHED = "_detached"
_KINDS = {"decision": "decision", "pattern": "lesson", "debug": "note", "context": "note"}
_CATEGORY = re.compile(rf"\s*\[({'|'.join(_KINDS)})\]:?", re.IGNORECASE)
_ENTRY = re.compile(
    r"^[-*+]\s+\\?\[(\d{4}-\d\d-\d\d)[ T\xa0](\d\d:\d\d)[^]\n]{0,14}\]", re.MULTILINE
)
_SESSION_ID = re.compile(r"[a-zA-Z0-9][\w-]{7,63}", re.ASCII)


def categorised(entry: str) -> tuple[str, str]:
    """Return an entry's kind of memory, and its text less the `[category]` that said so."""
    found = _CATEGORY.match(entry)
    return (_KINDS[found[1].lower()], entry[found.end() :]) if found else ("note", entry)


def find(repository: Repository | None, path: str | None, homes: list[str]) -> list[str]:
    """Return the repository's folders. `homes` are the client's configuration folders."""
    if path and os.path.isdir(os.path.join(path, "branches")):
        return [path]
    roots = [os.path.join(home, "branch-memory") for home in ([path] if path else homes)]
    roots = list(dict.fromkeys(map(os.path.realpath, roots + ([path] if path else []))))
    stores = [
        str(found.parent) for root in roots for found in sorted(Path(root).glob("*/branches"))
    ]
    if not stores:
        raise HindmarkError(
            f"there is no branchwise store in {paths.abbreviate(path or roots[0])}",
            "name the folder that holds it: `hindmark import branchwise PATH`",
        )
    own = {repository.common_dir, repository.main_folder} if repository else set()
    hashes = {hashlib.sha256(os.fsencode(folder)).hexdigest()[:12] for folder in own}
    found = [s for s in stores if os.path.basename(s) in hashes or _repository_of(s) in own]
    if found or (path and len(stores) == 1):
        return found or stores
    listed = [f"{paths.abbreviate(s)} ({_repository_of(s) or 'unknown'})" for s in stores]
    raise HindmarkError(
        "branchwise has no store for this repository",
        f"if the repository has moved, add the path of one of: {text.some(listed, 6)}",
    )


def _repository_of(folder: str) -> str:
    unreported, meta = Store("branchwise", folder), os.path.join(folder, "_meta.json")
    named = as_text(unreported.object_in(unreported.read(meta), meta).get("repoPath"))
    return os.path.realpath(text.storable(named)) if named else ""


def read(folders: list[str], known: Collection[str]) -> Store:
    """Read branchwise's folders. `known` are the branch names that git has."""
    store = Store("branchwise", ", ".join(map(paths.abbreviate, folders)))
    for folder in folders:
        top = Path(folder, "branches")
        lines = {file: Line("branch", _name(file.stem, known)) for file in _files(store, top)}
        lines |= {file: Line("detached", file.stem) for file in _files(store, top / DETACHED)}
        for file, line in lines.items():
            if file.suffix == ".md":
                place = f"{os.path.basename(os.path.abspath(folder))}:{file.stem}"
                store.memories += _memories(store, file, line, place)
        names = {*known, *(line.name for line in lines.values())}
        store.sessions += _sessions(store, Path(folder, ".sessions"), names)
    return store


def _files(store: Store, folder: Path) -> list[Path]:
    try:
        return sorted(file for file in folder.iterdir() if file.is_file() and file.name[0] != ".")
    except FileNotFoundError:
        return []
    except OSError as error:
        store.problems.append(f"{folder} cannot be read: {error.strerror}")
        return []


def _name(encoded: str, known: Collection[str]) -> str:
    """Return the branch name that a file's name stands for."""
    # Its server escapes bytes, its hooks escape code points, and early versions wrote `/` as `--`.
    plain = unquote(encoded)
    if plain in known:
        return plain
    for name in known:
        by_code_point = re.sub(r"[^\w.~-]", lambda c: f"%{ord(c[0]):02X}", name, flags=re.ASCII)
        if encoded in (by_code_point, name.replace("/", "--")):
            return name
    return plain


def _memories(store: Store, file: Path, line: Line, place: str) -> Iterator[Memory]:
    opening, *rest = _ENTRY.split(store.read(str(file)))
    stamps = [f"{day} {time}" for day, time in zip(rest[::3], rest[1::3], strict=True)]
    entries = list(zip(stamps, rest[2::3], strict=True))
    # Trimming to 200 lines can cut an entry's start off, and people write in these files too.
    if written := re.sub(r"(?m)^(#+ .*|---)$", "", opening).strip():
        entries.insert(0, (f"before {''.join(stamps[:1])}", written))
    within_minute: Counter[str] = Counter()
    for stamp, entry in entries:
        moment = clock.parse(stamp.removeprefix("before ")) or _changed(file)
        within_minute[stamp] += 1
        kind, words = categorised(entry)
        key = f"{place}:{stamp}:{within_minute[stamp]}"
        order = 0 if stamp.startswith("before") else within_minute[stamp]
        yield Memory(key, line, moment + order, kind, words, scope="branch")


def _sessions(store: Store, folder: Path, names: Collection[str]) -> Iterator[Session]:
    for file in _files(store, folder):
        session = store.read(str(file)).strip()
        commit = file.name.removeprefix(DETACHED + "_")
        is_detached = commit != file.name
        line = Line("detached", commit) if is_detached else Line("branch", _name(file.name, names))
        if _SESSION_ID.fullmatch(session):
            yield Session(line, _changed(file), session)
        else:
            store.problems.append(f"{file} holds no session id")


def _changed(file: Path) -> int:
    return file.stat().st_mtime_ns // 1000
