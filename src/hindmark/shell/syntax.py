"""The simple commands of a command line: where each runs, on what input, and after which others."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import pairwise, takewhile

from hindmark.shell import tokens
from hindmark.shell.tokens import Scanner, Token

SHELLS = ("bash", "sh", "zsh", "dash", "ksh")
PRINTERS = ("echo", "printf")

# The programs that run the rest of their words, and their options whose value is the next word.
_WRAPPERS = {
    **dict.fromkeys("nohup command builtin setsid xvfb-run".split(), ""),
    **dict.fromkeys(("sudo", "doas"), "-u -g -p -C -D -T -U --user --group"),
    **dict.fromkeys(("nice", "ionice", "watch"), "-c -n"),
    "env": "-u -C --unset --chdir",
    "exec": "-a",
    "stdbuf": "-i -o -e",
    "time": "-f -o",
    "timeout": "-k -s --kill-after --signal",
    "xargs": "-a -d -n -s -E -I -L -P",
}
_GIT_VALUE_OPTIONS = ("-C", "-c", "--git-dir", "--work-tree")
_CLOSERS = {"(": ")", "{": "}", "if": "fi", "case": "esac"}
_CLOSERS |= dict.fromkeys(("for", "select", "while", "until"), "done")
_SEPARATORS = ("then", "elif", "else", "do", ";;", ";&")
_DEEPEST_SCRIPT = 2
_LONGEST_FOLDER = 1_000


class Command:
    """One simple command of a command line."""

    def __init__(self, folder: str, follows: Command | None) -> None:
        self.words: list[str] = []
        self.wrapped: list[list[str]] = []  # with each prefix, such as `sudo`, `A=1` or `sh -c`
        self.outputs: list[str] = []  # files that it is redirected to
        self.appended: list[str] = []  # those of them that keep their contents
        self.inputs: list[str] = []
        self.given = ""  # its standard input, as far as the line spells that out
        self.folder = folder  # where an earlier `cd` put it
        self.follows = follows  # the latest command that must have passed for this one to run
        self.followed_by = ""  # the operator after it
        self.is_argument = False  # it stands in another's words, as in `cat "$(ls)"`

    @property
    def program(self) -> str:
        return os.path.basename(self.words[0]) if self.words else ""

    @property
    def printed(self) -> str:
        """Its standard output, as far as the line spells that out."""
        if self.program in PRINTERS:
            return " ".join(self.words[1:])
        return self.given if self.program in ("cat", "tee", ":") else ""

    @property
    def git_folder(self) -> str:
        is_elsewhere = self.program == "git" and self.words[1:2] == ["-C"] and len(self.words) > 2
        return joined(self.folder, self.words[2]) if is_elsewhere else self.folder

    @property
    def git_arguments(self) -> list[str]:
        """For git, the subcommand and what follows it; for any other program, nothing."""
        start = 1 if self.program == "git" else len(self.words)
        while start < len(self.words) and self.words[start].startswith("-"):
            start += 2 if self.words[start] in _GIT_VALUE_OPTIONS else 1
        return self.words[start:]


def joined(folder: str, word: str) -> str:
    """Return the path that a word names from a folder. A home or a variable starts afresh."""
    is_afresh = word.startswith(("~", "$", "`")) and not word.startswith(("$PWD", "${PWD}"))
    return word if is_afresh else os.path.join(folder, word)


def chain(last: Command | None) -> Iterator[Command]:
    """Yield a command and all that must have passed before it, the latest first."""
    while last:
        yield last
        last = last.follows


class Line:
    """A parsed command line. Faulty syntax is skipped, since a line may be cut or another shell's.

    Each method that reads a part takes the latest command that must have passed for the part to
    run, and returns the latest that must have passed if the part does.
    """

    def __init__(self, text: str, has_documents: bool) -> None:
        self.commands: list[Command] = []  # in the order in which they start
        self._has_documents = has_documents
        self._waiting: list[Token] = []  # the next is last
        self._folders = ("", "")  # the current one, and the one before
        self._stops = self._fails_pipes = False  # after `set -e`, and `set -o pipefail`
        self._allowance = _DEEPEST_SCRIPT * len(text)  # how much may be read again as a script
        self._depth = self._scripts = 0
        self.proves = self._apart(Scanner(text, has_documents).tokens(), None)

    def _apart(self, found: list[Token], passed: Command | None) -> Command | None:
        """Read other tokens, as a shell of their own would."""
        outer, self._waiting = self._waiting, found[::-1]
        result = self._subshell(passed, "")
        self._waiting = outer
        return result

    def _subshell(self, passed: Command | None, closer: str) -> Command | None:
        outer = self._folders, self._stops, self._fails_pipes
        result = self._list(passed, closer)
        self._folders, self._stops, self._fails_pipes = outer
        return result

    def _ahead(self) -> str:
        return self._waiting[-1].text if self._waiting else ""

    def _take(self, *operators: str) -> str:
        """Skip one of the operators and the line breaks after it, and return it."""
        if self._ahead() not in operators:
            return ""
        operator = self._waiting.pop().text
        if self.commands and not self.commands[-1].followed_by:
            self.commands[-1].followed_by = operator
        while self._ahead() == "\n":
            self._waiting.pop()
        return operator

    def _skip_past(self, *ends: str) -> None:
        """Skip words that are no command, but for the substitutions in them."""
        while self._waiting and (token := self._waiting.pop()).text not in ends:
            for substitution in token.substitutions:
                self._apart(substitution, None)

    def _list(self, passed: Command | None, closer: str) -> Command | None:
        result = before = passed
        while self._waiting and not (closer and self._ahead() == closer):
            if self._ahead() in _SEPARATORS:
                separator = self._waiting.pop().text
                passed = result if separator == "then" else before
                if closer == "esac" and separator[0] == ";":
                    self._skip_pattern()
            elif self._waiting[-1].kind == "operator" and self._ahead() != "(":
                self._waiting.pop()
            else:
                result, is_certain = self._and_or(passed)
                if self._take(";", "\n", "&") == "&":
                    result = passed
                elif is_certain:
                    passed = result
        return result

    def _and_or(self, passed: Command | None) -> tuple[Command | None, bool]:
        """Also return whether the shell goes on only if these commands pass."""
        result, is_certain = self._pipeline(passed), self._stops
        while operator := self._take("&&", "||"):
            start = len(self.commands)
            last = self._pipeline(result if operator == "&&" else passed)
            ends = (c.words for c in self.commands[start:] if c.program == "exit")
            ending = next(ends, None) if operator == "||" else None
            is_certain = ending not in (None, ["exit", "0"])
            result = last if operator == "&&" else result if is_certain else passed
        return result, is_certain

    def _pipeline(self, passed: Command | None) -> Command | None:
        is_negated = self._take("!")
        result = self._unit(passed, "")
        while self._take("|", "|&"):
            piped = self.commands[-1].printed if self.commands else ""
            result = self._unit(result if self._fails_pipes else passed, piped)
        return passed if is_negated else result

    def _unit(self, passed: Command | None, piped: str) -> Command | None:
        if self._ahead() == "function":
            del self._waiting[-2:]
        if self._ahead() not in _CLOSERS:
            return self._simple(passed, piped)
        opener = self._waiting.pop().text
        if self._depth >= tokens.DEEPEST:
            return passed
        if opener in ("for", "select"):
            self._skip_past(";", "\n", "{")
        elif opener == "case":
            self._skip_past("in")
            self._skip_pattern()
        start = len(self.commands)
        self._depth += 1
        result = (self._subshell if opener == "(" else self._list)(passed, _CLOSERS[opener])
        self._depth -= 1
        del self._waiting[-1:]
        if self._waiting and self._waiting[-1].kind == "redirect":
            self._simple(passed, "\n".join(c.printed for c in self.commands[start:]))
        return result if opener in ("(", "{") else passed

    def _skip_pattern(self) -> None:
        self._take("\n")
        if self._ahead() != "esac":
            self._skip_past(")")

    def _simple(self, passed: Command | None, piped: str) -> Command | None:
        command, redirect, start = Command(self._folders[0], passed), None, len(self.commands)
        command.given, is_test = piped, self._ahead() == "[["
        while self._waiting and (is_test or self._waiting[-1].kind != "operator"):
            token = self._waiting.pop()
            is_test &= token.text != "]]"
            for substitution in token.substitutions:
                self._apart(substitution, passed)
            if token.kind == "redirect" and not is_test:
                redirect = None if "&" in token.text[1:-1] else token  # `2>&1` names no file
            elif redirect:
                _redirect(command, redirect, token)
                redirect = None
            else:
                command.words.append(token.text)
        if not (command.words or command.outputs or command.inputs):
            return passed
        command.words = command.words or [":"]  # `> file` alone empties it
        _unwrap(command)
        for inner in () if _is_assignment(command.words[0]) else self.commands[start:]:
            inner.is_argument = True
        return self._run(command)

    def _run(self, command: Command) -> Command | None:
        """Add a command, or those of the script that it runs."""
        start, script = len(self.commands), _script(command)
        if 0 < len(script) <= self._allowance and self._scripts < _DEEPEST_SCRIPT:
            self._allowance -= len(script)
            self._scripts += 1
            result = self._apart(Scanner(script, self._has_documents).tokens(), command.follows)
            self._scripts -= 1
            if len(self.commands) > start:
                self.commands[-1].followed_by = ""
                self.commands[-1].wrapped += [*command.wrapped, command.words]
                self.commands[-1].outputs += command.outputs
                self.commands[-1].appended += command.appended
                return result
        self.commands += [*_run_by_find(command), command]
        self._note_state(command)
        return command

    def _note_state(self, command: Command) -> None:
        options = [word for word in command.words[1:] if word.startswith("-") and word != "-"]
        if command.program in ("cd", "pushd", "popd"):
            current, earlier = self._folders
            back = "-" if command.program == "popd" else "~"
            target = next((word for word in command.words[1:] if word not in options), back)
            folder = earlier if target == "-" else joined(current, target)
            self._folders = folder[:_LONGEST_FOLDER], current
        elif command.program == "set":
            self._stops |= any("e" in option for option in options)
            self._stops &= "+e" not in command.words
            self._fails_pipes |= "pipefail" in command.words
            self._fails_pipes &= "+o" not in command.words


def _redirect(command: Command, redirect: Token, word: Token) -> None:
    if "<<" in redirect.text:
        command.given = word.document if tokens.is_document(redirect) else word.text
    elif word.text.startswith(("/dev/", "<(", ">(")):
        return
    elif ">" in redirect.text:
        command.outputs.append(word.text)
        command.appended += [word.text] if ">>" in redirect.text else []
    else:
        command.inputs.append(word.text)


def _unwrap(command: Command) -> None:
    """Drop a command's prefixes, such as `sudo -u bob A=1`."""
    while len(command.wrapped) < tokens.DEEPEST:
        words, start = command.words, 1
        if command.program in _WRAPPERS:
            with_values = _WRAPPERS[command.program].split()
            while start < len(words) and words[start].startswith("-"):
                start += 2 if words[start] in with_values else 1
            if command.program == "command" and words[1:2] in (["-v"], ["-V"]):
                return  # it only asks where the program is
            if command.program == "env" and (folder := dict(pairwise(words[:start])).get("-C")):
                command.folder = joined(command.folder, folder)
            start += command.program == "timeout"  # its duration
        elif not _is_assignment(words[0]):
            return
        if start >= len(words):
            return
        command.wrapped.append(words)
        command.words = words[start:]


def _is_assignment(word: str) -> bool:
    return "=" in word and word.partition("=")[0].rstrip("+").isidentifier()


def _script(command: Command) -> str:
    """Return the command line that `eval` or a shell is given to run, if any."""
    if command.program == "eval":
        return " ".join(command.words[1:])
    if command.program not in SHELLS:
        return ""
    letters = "".join(w[1:] for w in command.words if w.startswith("-") and w[1:].isalpha())
    operands = [
        word
        for before, word in pairwise(command.words)
        if not word.startswith("-") and not (before.startswith("-") and before.endswith("o"))
    ]
    if "c" in letters:
        return operands[0] if operands else ""
    return command.given if not operands or "s" in letters else ""


def _run_by_find(command: Command) -> Iterator[Command]:
    """Yield the commands of `find -exec`."""
    remaining = iter(command.words if command.program == "find" else ())
    for word in remaining:
        if word in ("-exec", "-execdir"):
            inner = Command(command.folder, command.follows)
            inner.words = list(takewhile(lambda word: word not in (";", "+"), remaining))
            inner.is_argument = True
            yield from [inner] if inner.words else []
