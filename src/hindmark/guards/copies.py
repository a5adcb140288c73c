"""Which files a copy or a move would take, write and delete."""

from __future__ import annotations

import filecmp
import os
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple

from hindmark import files, secret_files
from hindmark.guards.words import expanded, option_letters, option_values, paths_of, spellings

_KEEPS_EXISTING = frozenset(
    "--no-clobber --update=none --update=none-fail --ignore-existing".split()
)


class Copy(NamedTuple):
    """The absolute paths that a copy touches."""

    sources: list[str]
    written: list[str]
    removed: list[str]
    filled: list[str]  # the folders that get the files of a folder


def planned(
    program: str, words: list[str], operands: list[str], folder: str, absent: set[str]
) -> Copy:
    """Return what `cp`, `mv`, `rsync` or the like would do.

    `absent` holds the paths that the command line tests for before it copies.
    """
    operands = [spelling for word in operands for spelling in spellings(word)]
    is_rsync, letters = program == "rsync", option_letters(words)
    takes_folder = program in ("cp", "mv", "ln", "install")
    named = option_values(words, "-t", "--target-directory") if takes_folder else []
    targets = named or operands[-1:]
    sources = [path for word in operands if word not in targets for path in paths_of(word, folder)]
    is_trial = "--dry-run" in words or ("n" in letters and program in ("rsync", "git mv"))
    if not targets or is_trial:
        return Copy([], [], [], [])
    target = os.path.join(folder, expanded(targets[0]))
    is_copied = _filter(words if is_rsync else [])
    sources = [path for path in sources if is_copied(path)]
    deletes = any(word == "--del" or word.startswith("--delete") for word in words)
    pairs: list[tuple[str, str]] = []
    removed: list[str] = []
    filled = []
    for source in sources:
        copy = _copy_of(source, target, is_rsync)
        if not os.path.isdir(source):
            pairs.append((source, copy))
            continue
        filled.append(copy)
        # Of a folder's files, only those count that replace or delete one which is there.
        for entry in files.entries(copy):
            original = os.path.join(source, entry.name)
            if not is_copied(entry.path):
                removed += [entry.path] if "--delete-excluded" in words else []
            elif os.path.isfile(original):
                pairs += [] if _is_same(original, entry.path) else [(original, entry.path)]
            elif deletes and not os.path.lexists(original):
                removed.append(entry.path)
    keeps = not _KEEPS_EXISTING.isdisjoint(words) or ("n" in letters and program in ("cp", "mv"))
    written = [
        copy
        for source, copy in pairs
        if not ((keeps or os.path.normpath(copy) in absent) and _is_harmless(source, copy))
    ]
    return Copy(sources, written, removed, filled)


def _copy_of(source: str, target: str, is_rsync: bool) -> str:
    """Return the path that a source gets. To rsync, `a/` means what is in `a`."""
    if not (os.path.isdir(target) or target.endswith("/")):
        return target
    return os.path.join(target, os.path.basename(source if is_rsync else source.rstrip("/")))


def _is_harmless(source: str, copy: str) -> bool:
    """Return whether a copy that replaces nothing is a no-op, or starts a file from its sample."""
    return os.path.lexists(copy) or secret_files.is_sample(source)


def _is_same(source: str, copy: str) -> bool:
    """Return whether a secret file's copy is up to date. Other files are not worth reading."""
    try:
        return secret_files.may_be_secret(copy) and filecmp.cmp(source, copy, shallow=False)
    except OSError:
        return False


def _patterns(words: list[str], verb: str, sign: str) -> list[str]:
    """Return the patterns that rsync is told to `include` (`+`) or `exclude` (`-`)."""
    rules = (rule.partition(" ") for rule in option_values(words, "-f", "--filter"))
    given = option_values(words, f"--{verb}")
    given += [pattern for said, _, pattern in rules if said in (verb, sign)]
    return [each.removeprefix("**").strip("/") for word in given for each in spellings(word)]


def _filter(words: list[str]) -> Callable[[str], bool]:
    """Return a test of whether rsync's options let a file through, going by its name."""
    included, excluded = _patterns(words, "include", "+"), _patterns(words, "exclude", "-")

    def is_copied(path: str) -> bool:
        name = os.path.basename(path)
        fits = partial(fnmatchcase, name)
        return name in ("", ".") or not any(map(fits, excluded)) or any(map(fits, included))

    return is_copied
