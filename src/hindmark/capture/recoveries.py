"""Errors that a session met and got past, and what it did in between."""

from __future__ import annotations

import sqlite3

from hindmark import ids, shell, text
from hindmark.language import words
from hindmark.memory.steps import Step
from hindmark.shell.syntax import Command
from hindmark.store.journal import Journal

_WITHIN = 60  # steps; after more, what followed says little about the error
_LINES = 3
_ALARMS = frozenset(
    """err fatal panic panicked cannot unable denied refused failed invalid missing unknown
    undefined unexpected unresolved unrecognized unsupported timeout conflict not no""".split()
)
# What tools say around any error, and so identifies none.
_BOILERPLATE = (_ALARMS | words.STOP_WORDS) | frozenset(
    """error errors exception exit exited code status command process script lifecycle elifecycle
    npm yarn pnpm make test tests suite suites passed skipped total failure failures warning
    warnings build compile compilation found complete log run see details information previous due
    aborting returned non zero finished task execution problem problems file files line source
    checked collection interrupted try rustc explain""".split()
)
_SUMMING_UP = ("could not compile", "complete log", "make: ***", "make[", "failed to push some")


def errors_in(journal: Journal, output: str) -> list[str]:
    """Return a digest of each of the last error messages, which the same error elsewhere would share."""
    found = [message for line in output.splitlines() if (message := _message(line))]
    return [ids.digest(message, journal.secret) for message in dict.fromkeys(found[::-1])][:_LINES]


def _message(line: str) -> str:
    if line.startswith("FAILED ") and " - " not in line:  # a test's name, with no error
        return ""
    if line.startswith("…") or any(phrase in line for phrase in _SUMMING_UP):
        return ""
    chunks = line.split()
    named = [
        n for n, chunk in enumerate(chunks) if chunk.lower().endswith(("error:", "exception:"))
    ]
    if named and "Assert" not in chunks[named[0]]:  # an assertion is only the same in the same test
        chunks = chunks[named[0] :]
    # Folders, line numbers, ports and addresses differ from one time to the next.
    spellings = words.split(" ".join(chunk.rpartition("/")[2] for chunk in chunks))
    spellings = [word for word in spellings if not word[0].isdigit() and word != "e"]
    is_error = any(word in _ALARMS or word.endswith(("error", "exception")) for word in spellings)
    return (
        " ".join(spellings)
        if is_error and len(set(spellings) - _BOILERPLATE) >= 2 - _names(spellings)
        else ""
    )


def _names(spellings: list[str]) -> bool:
    """Return whether one telling word is enough, as in `foo: command not found`."""
    return spellings[-2:] == ["not", "found"]


def note(journal: Journal, session: str, steps: list[Step]) -> None:
    """Store each error that the session got past, with what it did. Call inside a transaction."""
    for place, step in enumerate(steps):
        errors = errors_in(journal, str(step.data.get("tail") or ""))
        if errors and (sequel := _sequel(journal, step, errors, steps[place + 1 :][:_WITHIN])):
            rows = [(error, session, step.time, sequel) for error in errors]
            journal.run_many("INSERT OR REPLACE INTO recoveries VALUES (?, ?, ?, ?)", rows)


def _sequel(journal: Journal, failure: Step, errors: list[str], later: list[Step]) -> str:
    """Return what was done between a failure and the command's passing, or "" if the error came back."""
    edited: dict[str, None] = {}
    ran: dict[str, None] = {}
    wanted = _words(shell.parse(failure.text))
    for step in later:
        if not set(errors).isdisjoint(errors_in(journal, str(step.data.get("tail") or ""))):
            return ""  # what came before that did not help
        edited |= dict.fromkeys(step.paths("edited") + step.paths("created"))
        if step.action != "command" or step.kind != "ACT" or step.failed or "tail" in step.data:
            continue
        command = f"`{text.clip(text.one_line(step.text), 90)}`"
        if _is_retry(failure, wanted, step):
            done = [f"edited {text.some(list(edited), 3)}"] if edited else []
            done += [f"ran {text.some(list(ran), 2)}"] if ran else []
            if done:
                return f"it {' and '.join(done)}, and then {command} passed"
            return f"{command} passed next" + (", unchanged" if step.text == failure.text else "")
        if "committed" not in step.data:
            ran[command] = None
    return ""


def _words(commands: list[Command]) -> list[str]:
    """Return the words of the commands that do something, without the filters after them."""
    doing = (c for c in commands if not shell.only_looks([c]))
    return [word for command in doing for word in command.words]


def _is_retry(failure: Step, wanted: list[str], step: Step) -> bool:
    """Return whether a step runs the failed command again, perhaps with more options or a wrapper."""
    commands = shell.parse(step.text)
    given = _words(commands)
    # A pipe hides the exit status, so only a test run's own summary can vouch for it.
    is_piped = any(command.followed_by == "|" for command in commands)
    if not wanted or (not step.data.get("tests") and (is_piped or failure.data.get("tests"))):
        return False
    if len(wanted) == 1 and not step.data.get("tests"):  # `pip install tsc` is no run of `tsc`
        return wanted[0] in given[:1] + given[-1:] and "install" not in given and "add" not in given
    is_respelled = len(wanted) > 1 and given[1:] == wanted[1:] and given[0].startswith(wanted[0])
    return set(wanted) <= set(given) or is_respelled


def latest(journal: Journal, output: str, but: str) -> sqlite3.Row | None:
    """Return the `error`, `session`, `time` and `sequel` of the last other session to get past this."""
    for error in errors_in(journal, output):
        query = "SELECT * FROM recoveries WHERE error = ? AND session != ? ORDER BY time DESC"
        if row := journal.row(query + " LIMIT 1", error, but):
            return row
    return None
