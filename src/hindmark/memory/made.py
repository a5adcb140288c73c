"""The commits that sessions made, as their steps tell of them."""

from __future__ import annotations

from dataclasses import dataclass

from hindmark import clock
from hindmark.git import history
from hindmark.git.repository import Repository
from hindmark.jsontext import as_object, as_text
from hindmark.memory import steps
from hindmark.memory.steps import Step
from hindmark.memory.workspace import Workspace

LONGEST_COMMAND = 600  # seconds from a commit to the end of the command line that made it
_CLOCK_SLACK = 2
_SAMPLED_COMMITS = 500


@dataclass(frozen=True)
class Made:
    id: str  # its start, as git printed it; empty after `--quiet`
    subject: str
    second: int  # when the command ended
    first_made: int  # the same, for the commit that it is an amendment of

    def is_commit(self, commit: str, subject: str, written: int) -> bool:
        """Return whether a commit is this one or a rebased copy, which keeps its subject and time."""
        if self.id and commit.startswith(self.id):
            return True
        return (
            subject == self.subject
            and -_CLOCK_SLACK <= self.first_made - written <= LONGEST_COMMAND
        )


def of_step(step: Step, amended: Made | None = None) -> Made | None:
    if "committed" not in step.data:
        return None
    told, second = as_object(step.data["committed"]), step.time // clock.SECOND
    subject = as_text(told.get("subject")).strip() or (amended.subject if amended else "")
    return Made(as_text(told.get("id")), subject, second, amended.first_made if amended else second)


def of_steps(own: list[Step]) -> list[Made]:
    """Return the commits that some steps of one thread made, less those that were amended."""
    found: list[Made] = []
    for step in own:
        if "committed" in step.data:
            amended = found.pop() if found and "--amend" in step.text else None
            found += filter(None, [of_step(step, amended)])
    return found


def aliases(workspace: Workspace, repository: Repository) -> set[str]:
    """Return the user's names and addresses in lower case: today's, and those of sessions' commits."""
    name, _, address = workspace.author.lower().removesuffix(">").partition(" <")
    own = (step for step in steps.committing(workspace.journal) if "pulled" not in step.data)
    printed = [one.id for one in map(of_step, own) if one and one.id]
    authors = history.authors(repository, printed[-_SAMPLED_COMMITS:])
    return {name, address, *(alias for author in authors for alias in author)} - {""}
