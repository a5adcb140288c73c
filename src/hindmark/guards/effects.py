"""What a shell command would evidently do to files. Nothing here runs it.

Capture names only the files that it is sure of. A guard has to name all that may be meant.
"""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Literal

from hindmark import shell

Effect = Literal["read", "write", "remove"]

_MAX_CHARACTERS = 200_000
_MAX_EXPANSIONS = 2_000

_REMOVERS = frozenset("rm unlink trash del remove-item move-item rename-item".split())
_WRITERS = frozenset(
    """tee touch truncate shred sponge patch ed ex vi vim nvim nano dos2unix
    set-content add-content clear-content out-file new-item""".split()
)
_COPIERS = frozenset("cp mv ln install rsync scp copy-item".split())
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

_SINGLE_QUOTED_OR_SUBSTITUTED = re.compile(r"\\.|'[^'\n]*'|`([^`]*)`|\$\(([^()]*)\)")
_ALTERNATIVES = re.compile(r"\{([^{}]*,[^{}]*)\}")


def commands_of(line: str) -> list[shell.Command]:
    """With those in substitutions, and in a here-document that is given to a shell."""
    line, documents = shell.without_documents(line[:_MAX_CHARACTERS])
    commands = shell.parse(line, limit=len(line))
    scripts = []
    if any(c.program in shell.SHELLS and not shell.operands(c) for c in commands):
        scripts += documents
    if "`" in line or "$(" in line:
        found = _SINGLE_QUOTED_OR_SUBSTITUTED.finditer(line)
        scripts += [match[1] or match[2] or "" for match in found]
    return commands + [command for script in scripts for command in shell.parse(script)]


def of(commands: list[shell.Command], folder: str) -> Iterator[tuple[Effect, str]]:
    """Each effect, with the absolute path that it is on."""
    for command in commands:
        start = os.path.join(folder, _expanded(command.git_folder))
        for effect, word in _effects(command, start):
            for path in _paths(word, start):
                yield effect, path


def _effects(command: shell.Command, folder: str) -> Iterator[tuple[Effect, str]]:
    program, words = command.program.lower(), command.words[1:]
    operands = shell.operands(command)
    if command.git_arguments:
        program, words = f"git {command.git_arguments[0]}", command.git_arguments[1:]
        operands = [word for word in words if not word.startswith("-")]
    read, removed = list(command.inputs), []
    written = command.outputs + _values(words, _OUTPUT_OPTIONS.get(program, ()))
    if program in _REMOVERS or (program == "git rm" and "--cached" not in words):
        removed = operands
    elif program in _WRITERS or (program in ("awk", "gawk") and "inplace" in words):
        written += operands
    elif program in ("git restore", "git checkout") and {"--staged", "-b"}.isdisjoint(words):
        named = operands if program == "git restore" or "--" in words else []
        written += named or [w for w in operands if os.path.lexists(os.path.join(folder, w))]
    elif program in _COPIERS or program == "git mv":
        sources, copies = _copies(words, operands, folder)
        written += copies
        (removed if program.endswith("mv") else read).extend(sources)
    elif shell.edits_in_place(command):
        written += shell.operands(command, first_is_program=True)
    elif program == "git clean":
        short = [word for word in words if word.startswith("-") and not word.startswith("--")]
        letters = "".join(short).lower()
        is_spared = any(word.startswith(("--exclude", "--dry-run")) for word in words)
        if "x" in letters and not (is_spared or "n" in letters or "e" in letters):
            removed = operands or ["."]
    elif program == "find" and ("-delete" in words or not _REMOVERS.isdisjoint(words)):
        is_negated = not {"!", "-not", "-prune"}.isdisjoint(words)
        names = [] if is_negated else _values(words, ("-name", "-iname"))
        start = words[0] if words[0][:1] != "-" else "."  # its pattern is judged, not searched for
        removed = [os.path.join(start, name.replace("*", "")) for name in names if name.strip("*")]
    elif program == "ssh-keygen" and _KEYGEN_LOOKS.isdisjoint(words):
        written += _values(words, ("-f",))
    elif program in shell.READERS or program in _SHOWERS:
        read += operands
    elif program in shell.SEARCHERS or program in _SCRIPTED:
        read += shell.operands(command, first_is_program=True)
    yield from (("remove", word) for word in removed)
    yield from (("write", word) for word in written)
    yield from (("read", word) for word in read)


def _values(words: list[str], options: tuple[str, ...]) -> list[str]:
    apart = [value for option, value in pairwise(words) if option in options]
    return apart + [word.partition("=")[2] for word in words if word.partition("=")[0] in options]


def _copies(words: list[str], operands: list[str], folder: str) -> tuple[list[str], list[str]]:
    """The sources of a copy or a move, and the files that it makes."""
    operands = [spelling for word in operands for spelling in _spellings(word)]
    named = _values(words, ("-t", "--target-directory"))
    targets = list(filter(None, named)) or operands[-1:]
    sources = [word for word in operands if word not in targets]
    if not targets or not sources:
        return [], []
    target = os.path.join(folder, _expanded(targets[0]))
    if not (os.path.isdir(target) or target.endswith("/")):
        makes_folder = os.path.isdir(os.path.join(folder, sources[0]))
        return sources, [] if makes_folder else targets
    names = (os.path.basename(path) for word in sources for path in _paths(word, folder))
    return sources, [os.path.join(targets[0], name) for name in names]


def _expanded(word: str) -> str:
    home = word.replace("${HOME}", "~").replace("$HOME", "~")
    return os.path.expanduser(home).replace("${PWD}", ".").replace("$PWD", ".")


def _spellings(word: str) -> list[str]:
    """`a{,.b}` is `a` and `a.b`."""
    match = _ALTERNATIVES.search(word) if "{" in word else None
    if not match:
        return [word]
    return [word[: match.start()] + part + word[match.end() :] for part in match[1].split(",")]


def _paths(word: str, folder: str) -> Iterator[str]:
    for spelling in filter(None, map(_expanded, _spellings(word))):
        found = []
        if any(mark in spelling for mark in "*?["):
            found = list(islice(glob.iglob(spelling, root_dir=folder), _MAX_EXPANSIONS))
        # A pattern that matches nothing here may do so where it runs, after a `cd $DIR`.
        yield from (os.path.join(folder, name) for name in found or [spelling])
