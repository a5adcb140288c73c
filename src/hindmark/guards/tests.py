"""The `tests` guard: run the approved command where code changed, and say what is new."""

from __future__ import annotations

import os
import time

from hindmark import files, text
from hindmark.capture import test_runs
from hindmark.config import Settings
from hindmark.guards import packages, runner
from hindmark.guards.failures import Failures
from hindmark.jsontext import Json
from hindmark.redaction import redact
from hindmark.store.project import Project

MAX_SECONDS = 300  # the client's limit on the hook allows for twice this
NOT_RUN = ("unapproved", "waiting")  # signatures that say nothing of the code


class Outcome:
    """What one package's run came to. `signature` is empty for a pass; `edits` are still untested."""

    def __init__(self, headline: str, signature: str = "") -> None:
        self.headline = headline
        self.signature = signature
        self.lines: list[str] = []
        self.is_for_user = False
        self.edits: list[Json] = []


def approved(settings: Settings, name: str) -> list[str]:
    """Return the commands in the setting `command` or `approved`, if this clone's own file set it."""
    key = f"guards.tests.{name}"
    value = settings[key] if settings.sources[key] == "local" else []
    return list(filter(str.strip, [value] if isinstance(value, str) else value))


def allowed(settings: Settings) -> list[str]:
    """Return the command that the user gave, or else those that were detected when they approved."""
    return approved(settings, "command") or approved(settings, "approved")


def time_limit(settings: Settings) -> int:
    return min(max(int(settings["guards.tests.timeout_seconds"]), 1), MAX_SECONDS)


def run(project: Project, settings: Settings, edits: list[Json]) -> dict[str, Outcome]:
    """Run the tests of each package that an edit (a `root` and a `path`) is in, and return how each went."""
    plans: dict[tuple[str, str, str], list[Json]] = {}
    for edit in {edit["path"]: edit for edit in edits}.values():
        if os.path.isdir(edit["root"]) and (plan := _plan(settings, edit["root"], edit["path"])):
            plans.setdefault((edit["root"], *plan), []).append(edit)
    seconds = time_limit(settings)
    # One for the whole clone: its worktrees' tests often share a database or a port.
    lock = files.Lock(project.file("tests.lock"), timeout=seconds)
    is_held, outcomes = bool(plans) and lock.acquire(), {}
    try:
        deadline = time.monotonic() + seconds
        for (root, folder, command), covered in plans.items():
            name, left = _name(command, folder, root), deadline - time.monotonic()
            if command not in allowed(settings):
                headline = (
                    f"{name} is not approved, so it was not run; see `hindmark guard on tests`"
                )
                outcome = Outcome(headline, "unapproved")
                outcome.is_for_user = True
            elif not is_held or left <= 0:
                cause = "the time ran out" if is_held else "another run is still going"
                outcome = Outcome(f"{name} has not been run yet: {cause}", "waiting")
                outcome.edits = covered
            else:
                done = runner.run(
                    command, folder, packages.environment(command, folder, root), left
                )
                outcome = judge(done, command, name, seconds)
            outcomes[f"{folder}\n{name}"] = outcome
    finally:
        if is_held:
            lock.release()
    return outcomes


def _plan(settings: Settings, root: str, path: str) -> tuple[str, str] | None:
    """Return the folder and the command with which to test a file, if it has any."""
    if not settings["guards.tests.packages"]:
        path = os.path.join(root, os.path.basename(path))
    if given := approved(settings, "command"):
        return packages.folder_for(given[0], path, root), given[0]
    return packages.detected_for(path, root)


def _name(command: str, folder: str, root: str) -> str:
    place = "" if folder == root else f" in {os.path.relpath(folder, root)}"
    return f"`{redact.head(command, 200)}`{text.clip(place, 200)}"


def judge(done: runner.Run, command: str, name: str, seconds: int) -> Outcome:
    if done.status is None:
        return Outcome(f"{name} was stopped at its time limit of {seconds} s", "slow")
    output = redact.without_colour(done.output).replace("\r\n", "\n")
    if test_runs.ran_nothing(output):
        return Outcome(f"{name} failed: it ran zero tests, which proves nothing", "empty")
    hides_status = "|" in command or ";" in command
    if done.status == 0 and not (hides_status and test_runs.reports_failure(output)):
        return Outcome(f"{name} passes again")
    failures = Failures(output)
    status = f" with exit status {done.status}" if done.status else ""
    outcome = Outcome(f"{name} failed{status}", failures.signature)
    outcome.lines = failures.brief()
    return outcome
