"""Reading a shell command well enough to tell what it did. Nothing here runs or expands it."""

from __future__ import annotations

import os
import re

MAX_CHARACTERS = 20_000

_HEREDOC = re.compile(r"""(?<!<)<<-?[ \t]*\\?(['"]?)([A-Za-z_]\w{0,40})\1""")
_TOKEN = re.compile(
    r"""(?P<operator>&&|\|\||\|&?|[;\n()]|&(?!>))|(?P<redirect>(?:\d|&)?(?:>[>|]?|<<?<?)(?:&\d|&-)?)"""
    r"""|(?P<comment>\#[^\n]*)|(?P<word>(?:[^\s'"\\|&;()<>]+|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+)"""
)
_QUOTING = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)""")

_PREFIXES = frozenset(
    """sudo doas env time nice nohup command builtin exec timeout xvfb-run
    if then elif else while until do ! {""".split()
)
SHELLS = ("bash", "sh", "zsh", "dash")
READERS = frozenset("cat head tail less more bat nl wc".split())
SEARCHERS = frozenset("grep egrep fgrep rg ag ack".split())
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


class Command:
    """One simple command of a command line."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.outputs: list[str] = []  # files that it is redirected to
        self.inputs: list[str] = []
        self.folder = ""  # where an earlier `cd` put it
        self.followed_by = ""  # the operator after it
        self.is_lookup = False  # `command -v` only asks where the program is

    @property
    def program(self) -> str:
        return os.path.basename(self.words[0]) if self.words else ""

    @property
    def git_folder(self) -> str:
        is_elsewhere = self.words[1:2] == ["-C"] and len(self.words) > 2
        return os.path.join(self.folder, self.words[2]) if is_elsewhere else self.folder

    @property
    def git_arguments(self) -> list[str]:
        """For git, the subcommand and what follows it; for any other program, nothing."""
        arguments = self.words[1:] if self.program == "git" else []
        while arguments and arguments[0].startswith("-"):
            arguments = arguments[2 if arguments[0] in ("-C", "-c") else 1 :]
        return arguments


def without_documents(line: str) -> tuple[str, list[str]]:
    """Return the command line without its here-documents, and those documents."""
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
    line = line[:MAX_CHARACTERS]
    kept, position, words_start = [], 0, None
    for token in _TOKEN.finditer(line):
        if token["word"] and words_start is None and token[0] in ("echo", "printf"):
            words_start = token.end()
        elif words_start is not None and not token["word"]:
            after = line[token.end() : token.end() + 12].split()
            if token[0] in (">", ">>") or (token[0] == "|" and "tee" in after):
                kept += [line[position:words_start], " … "]
                position = token.start()
            words_start = None
    return "".join(kept) + line[position:]


def parse(line: str, depth: int = 0, limit: int = MAX_CHARACTERS) -> list[Command]:
    """Return the simple commands in the first `limit` characters of a command line."""
    commands, redirect = [Command()], ""
    for token in _TOKEN.finditer(line[:limit].replace("\\\n", " ")):
        if token["operator"]:
            commands[-1].followed_by = token["operator"]
            commands.append(Command())
        elif token["redirect"]:
            redirect = "" if "&" in token[0][1:] else token[0]
        elif token["word"]:
            word = _QUOTING.sub(lambda quoted: quoted[quoted.lastindex or 0], token[0])
            if not redirect:
                commands[-1].words.append(word)
            elif ">" in redirect and not word.startswith("/dev/"):
                commands[-1].outputs.append(word)
            elif redirect == "<":
                commands[-1].inputs.append(word)
            redirect = ""
    for command in commands:
        if (command.outputs or command.inputs) and not command.words:
            command.words = [":"]  # `> file` alone empties it
    return _resolve([command for command in commands if command.words], depth)


def _resolve(commands: list[Command], depth: int) -> list[Command]:
    """Drop prefixes such as `sudo A=1`, open `bash -c`, and follow `cd`."""
    resolved, folder = [], ""
    for command in commands:
        leading = [word for word in command.words[:4] if word not in _PREFIXES - {"command"}]
        command.is_lookup = leading[:2] in (["command", "-v"], ["command", "-V"])
        while len(command.words) > 1 and _is_prefix(command.words[0]):
            del command.words[: 2 if command.words[0] == "-u" and command.words[2:] else 1]
        command.folder = folder
        if command.program == "cd" and len(command.words) == 2:
            folder = os.path.join(folder, command.words[1])
        script = _script(command)
        inner = parse(script, depth + 1, len(script)) if script and depth < 2 else []
        for part in inner:
            part.folder = os.path.join(folder, part.folder)
        if inner:
            inner[-1].followed_by = command.followed_by
            inner[-1].outputs += command.outputs
        resolved += inner or [command]
    return resolved


def _script(command: Command) -> str:
    """Return the command line that `eval` or `sh -c` is given to run, if any."""
    if command.program == "eval":
        return " ".join(command.words[1:])
    if command.program in SHELLS:
        for option, script in zip(command.words[1:], command.words[2:], strict=False):
            if option.startswith("-") and option[1:].isalpha() and "c" in option:
                return script
    return ""


def _is_prefix(word: str) -> bool:
    is_assignment = word.partition("=")[0].isidentifier() and "=" in word
    is_known = os.path.basename(word) in _PREFIXES
    return is_known or is_assignment or word.rstrip("sm").isdigit() or word.startswith("-")


def operands(command: Command, first_is_program: bool = False) -> list[str]:
    """Return the words that are not options; for grep and sed, less the pattern or script."""
    found = without_options(command.program, command.words[1:])
    return found[1:] if first_is_program and "-e" not in command.words else found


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
    options = [word for word in command.words[1:] if word.startswith("-")]
    return command.program in ("sed", "gsed", "perl", "yq") and any(
        option.startswith("--in-place") or (option[1:2] != "-" and "i" in option[:4])
        for option in options
    )


def _paths(command: Command, words: list[str]) -> list[str]:
    plain = [word for word in words if not any(mark in word for mark in "$*?`{\n")]
    return [os.path.join(command.folder, word) for word in plain if word not in (".", "..")]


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
