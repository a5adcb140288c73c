"""Reading a shell command well enough to tell what it did. Nothing here runs or expands it."""

from __future__ import annotations

import os
import re

from hindmark.shell.syntax import PRINTERS, Command, Line, joined
from hindmark.shell.tokens import Scanner

_MAX_CHARACTERS = 20_000

_HEREDOC = re.compile(r"""(?<!<)<<-?[ \t]*\\?(['"]?)([A-Za-z_][\w.-]{0,40})\1""")

READERS = frozenset("cat head tail less more bat nl wc".split())
SEARCHERS = frozenset("grep egrep fgrep rg ag ack".split())
# To these programs, an argument of several words is prose or a pattern, and nothing that is run.
TAKE_PROSE = frozenset(("git", "gh", "glab", "hindmark", "sed", *PRINTERS, *SEARCHERS))
_LOOKERS = frozenset("ls find fd tree stat file diff pwd which du".split())
_FILTERS = frozenset("cd echo printf sort uniq cut tr xargs true column".split())
_GIT_LOOKERS = frozenset("status log diff show blame grep ls-files rev-parse".split())
# Each program's options whose value is the next word, and so is no file that it works on.
_VALUE_OPTIONS = {
    **dict.fromkeys(
        SEARCHERS, "-A -B -C -m -e -f -g -t --glob --type --include --exclude --exclude-dir"
    ),
    **dict.fromkeys(("head", "tail"), "-n -c"),
    **dict.fromkeys(("cp", "mv", "ln"), "-S --suffix"),
    "install": "-m -o -g -S --mode --owner --group",
    "rsync": """-e -f -T --rsh --filter --exclude --include --exclude-from --include-from --files-from
        --password-file --link-dest --backup-dir --log-file --chmod --chown --port --timeout
        --bwlimit --max-size --rsync-path""",
    "scp": "-i -F -o -P -J -c -l -S",
    "touch": "-r -d -t --reference --date",
    "truncate": "-r -s --reference --size",
    "diff": "-x -X --exclude",
    "git clean": "-e --exclude",
    "git restore": "-s --source",
}


def without_documents(line: str) -> tuple[str, list[str]]:
    """Return the command line without its here-documents, and those documents.

    Those in quotes count too, as in `ssh host "cat <<EOF ..."`, since they may be files' contents.
    """
    if "<<" not in line:
        return line, []
    kept: list[str] = []
    documents: list[list[str]] = []
    delimiter = None
    for row in line.split("\n"):
        if delimiter is None:
            kept.append(row)
            if opening := _HEREDOC.search(row):
                delimiter = opening[2]
                documents.append([])
        elif row.strip() == delimiter:
            delimiter = None
        else:
            documents[-1].append(row)
    return "\n".join(kept), ["\n".join(rows) for rows in documents]


def without_echoed_files(line: str) -> str:
    """Return the command line without the words of `echo ... > file`, which are a file's contents."""
    if "echo" not in line and "printf" not in line:
        return line
    line = line[:_MAX_CHARACTERS]
    kept, position, words_start = [], 0, None
    for token in Scanner(line, has_documents=False).tokens():
        if token.kind == "word" and words_start is None and token.text in PRINTERS:
            words_start = token.end
        elif words_start is not None and token.kind != "word":
            after = line[token.end : token.end + 12].split()
            if token.text in (">", ">>") or (token.text == "|" and "tee" in after):
                kept += [line[position:words_start], " … "]
                position = token.start
            words_start = None
    return "".join(kept) + line[position:]


def parse(line: str) -> list[Command]:
    """Return the simple commands of a line that has lost its here-documents, less those in arguments."""
    commands = Line(line[:_MAX_CHARACTERS], has_documents=False).commands
    return [command for command in commands if not command.is_argument]


def operands(command: Command, first_is_program: bool = False) -> list[str]:
    """Return the words that are not options; for grep and sed, less the pattern or script."""
    found = without_options(command.program, command.words[1:])
    is_apart = any(word == "-e" or word.startswith("--expression=") for word in command.words)
    return found[1:] if first_is_program and not is_apart else found


def without_options(program: str, words: list[str]) -> list[str]:
    """Return a program's arguments, less its options and their values."""
    found: list[str] = []
    remaining = iter(words)
    with_values = _VALUE_OPTIONS.get(program, "-e").split()
    for word in remaining:
        if word == "--":
            found += remaining
        elif word in with_values:
            next(remaining, None)
        elif not word.startswith("-"):
            found.append(word)
    return list(filter(None, found))


def edits_in_place(command: Command) -> bool:
    return command.program in ("sed", "gsed", "perl", "yq") and any(
        re.match(r"--in-place|-[^-IM]{0,2}i", word) for word in command.words[1:]
    )


def _paths(command: Command, words: list[str]) -> list[str]:
    plain = [word for word in words if not any(mark in word for mark in "$*?`{\n")]
    return [joined(command.folder, word) for word in plain if word not in (".", "..")]


def files_read(command: Command) -> list[str]:
    """Return the files whose content a command shows."""
    if command.program in READERS:
        return _paths(command, operands(command))
    if command.program in ("sed", "awk", "jq") and not edits_in_place(command):
        return _paths(command, operands(command, first_is_program=True))
    if command.program in SEARCHERS:  # a folder that was searched has not been read
        searched = operands(command, first_is_program=True)
        return _paths(command, [word for word in searched if os.path.splitext(word)[1]])
    return []


def files_changed(command: Command) -> list[str]:
    """Return the existing files that a command changes in part."""
    return _paths(command, operands(command, True)) if edits_in_place(command) else []


def files_written(command: Command) -> list[str]:
    """Return the files that a command writes whole, moves or removes."""
    written = list(command.outputs)
    if command.program in ("tee", "touch", "rm", "mv"):
        written += operands(command)
    elif command.program == "cp":
        written += operands(command)[-1:]
    elif command.git_arguments[:1] in (["rm"], ["mv"]):
        written += [word for word in command.git_arguments[1:] if not word.startswith("-")]
    return _paths(command, written)


def only_looks(commands: list[Command]) -> bool:
    """Return whether the commands are all known to change nothing."""

    def looks(command: Command) -> bool:
        if command.outputs or edits_in_place(command) or {"-delete", "-exec"} & {*command.words}:
            return False
        known = (*READERS, *SEARCHERS, *_LOOKERS, *_FILTERS, "sed", "awk", "jq")
        return command.program in known or not _GIT_LOOKERS.isdisjoint(command.git_arguments[:1])

    return bool(commands) and all(map(looks, commands))
