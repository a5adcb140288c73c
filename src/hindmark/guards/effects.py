"""What a shell command would evidently do to files. Nothing here runs it.

Capture names only the files that it is sure of. A guard has to name all that may be meant.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Literal

from hindmark import shell
from hindmark.git import untracked
from hindmark.guards import copies
from hindmark.guards.words import expanded, option_letters, option_values, paths_of, spellings
from hindmark.shell.syntax import Command, Line

Effect = Literal["read", "write", "move", "remove", "fill"]  # `fill` copies into a folder

_MAX_CHARACTERS = 200_000

_REMOVERS = frozenset("rm unlink trash del remove-item move-item rename-item".split())
_WRITERS = frozenset(
    """tee touch truncate shred sponge patch ed ex vi vim nvim nano dos2unix
    set-content add-content clear-content out-file new-item""".split()
)
_COPIERS = frozenset(["cp", "mv", "ln", "install", "rsync", "scp", "copy-item", "git mv"])
_COMPRESSORS = frozenset("gzip bzip2 xz".split())
_PATCHERS = ("patch", "git apply", "apply_patch")
_PATCHED = r"(?m)^(?:\+\+\+ (?:b/)?|--- a/|\*\*\* (?:Add|Update|Delete) File: )([^\t\r\n]+)"
_TRIALS = frozenset(("--check", "--dry-run", "--stat"))
_SHOWERS = frozenset("source . base64 xxd od strings cut sort uniq tac diff get-content".split())
_SCRIPTED = frozenset("sed awk gawk jq yq".split())
_OUTPUT_OPTIONS = {
    "curl": ("-o", "--output"),
    "wget": ("-O", "--output-document"),
    "sort": ("-o", "--output"),
    "gpg": ("-o", "--output"),
    "openssl": ("-out", "-keyout"),
    "dd": ("of",),
}
_KEYGEN_LOOKS = frozenset("-l -y -e -F -B -L".split())


def commands_of(line: str) -> list[Command]:
    """Return all the simple commands that a line would run."""
    return Line(line[:_MAX_CHARACTERS], has_documents=True).commands


def of(commands: list[Command], folder: str) -> Iterator[tuple[Effect, str]]:
    """Yield each effect of the commands, with the absolute path that it is on."""
    absent: set[str] = set()
    for command in commands:
        start = os.path.join(folder, expanded(command.folder))
        yield from _effects(command, os.path.join(folder, expanded(command.git_folder)), absent)
        yield from (("write", path) for word in command.outputs for path in paths_of(word, start))
        yield from (("read", path) for word in command.inputs for path in paths_of(word, start))
        if tested := _tested_absent(command):
            absent = {os.path.normpath(path) for path in paths_of(tested, start)}
        elif command.followed_by != "&&":
            absent = set()


def _tested_absent(command: Command) -> str:
    """Return the file that must be missing for the next command to run: `[ -f FILE ] || ...`."""
    names = option_values(command.words, "-e", "-f")
    if command.program not in ("[", "[[", "test") or len(names) != 1:
        return ""
    return names[0] if ("!" in command.words) != (command.followed_by == "||") else ""


def _effects(command: Command, folder: str, absent: set[str]) -> Iterator[tuple[Effect, str]]:
    """Yield the effects of a command's program, which runs in a folder."""
    program, words = command.program.lower(), command.words[1:]
    operands = shell.operands(command)
    if command.git_arguments:
        program, words = f"git {command.git_arguments[0]}", command.git_arguments[1:]
        operands = shell.without_options(program, words)
    named: list[tuple[Effect, list[str]]] = []
    if program in _COPIERS:
        copy = copies.planned(program, words, operands, folder, absent)
        moves = program.endswith("mv") or "--remove-source-files" in words
        yield from (("move" if moves else "read", path) for path in copy.sources)
        yield from (("write", path) for path in copy.written)
        yield from (("remove", path) for path in copy.removed)
        yield from (("fill", path) for path in copy.filled)
    elif program == "git clean":
        yield from (("remove", path) for path in _cleaned(words, folder))
    elif program == "git stash":
        yield from (("move", path) for path in _stashed(words, folder))
    else:
        named.append(_named(command, program, words, operands, folder))
    named.append(("write", option_values(words, *_OUTPUT_OPTIONS.get(program, ()))))
    for effect, given in named:
        yield from ((effect, path) for word in given for path in paths_of(word, folder))


def _named(
    command: Command, program: str, words: list[str], operands: list[str], folder: str
) -> tuple[Effect, list[str]]:
    """Return what a program does to the files that it is given, and the words that name them."""
    if program in _REMOVERS:
        return "remove", operands
    if program in _COMPRESSORS and set("cdklt").isdisjoint(option_letters(words)):
        return "move", [] if "--keep" in words or "--stdout" in words else operands
    if program == "git rm" and {"--cached", "--dry-run", "-n"}.isdisjoint(words):
        return "remove", operands
    if program in _PATCHERS and command.given:
        return "write", [] if _TRIALS & {*words} else re.findall(_PATCHED, command.given)
    if program in _WRITERS or (program in ("awk", "gawk") and "inplace" in words):
        return "write", operands
    if program in ("git restore", "git checkout") and {"--staged", "-b"}.isdisjoint(words):
        if program == "git restore" or "--" in words:
            return "write", operands
        return "write", [word for word in operands if os.path.lexists(os.path.join(folder, word))]
    if shell.edits_in_place(command):
        return "write", shell.operands(command, first_is_program=True)
    if program == "find" and ("-delete" in words or not _REMOVERS.isdisjoint(words)):
        is_negated = not {"!", "-not", "-prune"}.isdisjoint(words)
        names = [] if is_negated else option_values(words, "-name", "-iname")
        start = words[0] if words[0][:1] != "-" else "."  # its pattern is judged, not searched for
        return "remove", [os.path.join(start, n.replace("*", "")) for n in names if n.strip("*")]
    if program == "ssh-keygen" and _KEYGEN_LOOKS.isdisjoint(words):
        return "write", option_values(words, "-f")
    if program in shell.SEARCHERS or program in _SCRIPTED:
        return "read", shell.operands(command, first_is_program=True)
    return "read", operands if program in shell.READERS or program in _SHOWERS else []


def _stashed(words: list[str], folder: str) -> list[str]:
    """Return the untracked paths that `git stash` would take away, which it does as `git clean`."""
    letters, named = option_letters(words), words[words.index("--") :] if "--" in words else []
    takes_ignored = "a" in letters or "--all" in words
    takes_untracked = takes_ignored or "u" in letters or "--include-untracked" in words
    if not takes_untracked or words[0] == "show":
        return []
    return _cleaned(["-fdx" if takes_ignored else "-fd", *named], folder)


def _cleaned(words: list[str], folder: str) -> list[str]:
    """Return the paths that `git clean` would delete, by its own dry run where it can make one."""
    apart: list[str] = []
    for word in words:  # `-xfe PATTERN` and `-ePATTERN` are `-xf -e PATTERN`
        joined = re.fullmatch(r"(-[a-df-zX]*)e(.*)", word)
        apart += filter(None, (joined[1], "-e", joined[2])) if joined else [word]
    letters = option_letters(apart) + "f" * apart.count("--force")
    if "n" in letters or "--dry-run" in apart:
        return []
    given = [s for word in shell.without_options("git clean", apart) for s in spellings(word)]
    pathspecs = [expanded(word) for word in given]
    spared = option_values(apart, "-e", "--exclude")
    names = untracked.cleaned(folder, letters, spared, pathspecs)
    if names is None:  # not a repository yet, or after a `cd $DIR`
        names = (pathspecs or ["."]) if "x" in letters.lower() else []
    return [os.path.join(folder, name) for name in names]
