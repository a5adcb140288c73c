"""What git and the forges write in the message of a merge or a squash."""

from __future__ import annotations

import re

_BRANCH = tuple(
    map(
        re.compile,
        (
            r"Merge pull request #\d+ from [^/\s]+/(\S+)",  # GitHub
            r"Merge branch '([^']+)'(?! of \S+ into \1$)",  # git and GitLab; not a `git pull`
            r"Merge remote-tracking branch '(?:refs/remotes/)?[^/']+/([^']+)'(?! into \1$)",
            r"Merged in (\S+) \(pull request #\d+\)",  # Bitbucket
            r"Merge pull request .* from (?:\S+:)?(\S+) (?:in)?to \S+$",  # Gitea, Azure, Bitbucket
        ),
    )
)
_BRANCH_IN_BODY = re.compile(r"(?m)^Merge in \S+ from (\S+) to \S+$")  # Bitbucket Server
_NUMBER = re.compile(
    r"\A(?:Merge pull request #?|Merged PR |Pull request #)(\d{1,9})\b"
    r"|\A[^\n]*\((?:pull request )?[#!](\d{1,9})\)(?:$| from )"
    r"|^See merge request \S*!(\d{1,9})$",
    re.MULTILINE,
)
_DECORATION = re.compile(r"^[*-] | \([#!]\d+\)$")
_ADDRESS = re.compile(r"https?://\S+/(?:pull|pulls|merge_requests|pull-requests)/(\d{1,9})\b")
_REVERTED_NUMBER = re.compile(
    r"(?m)^(?:Reverts \S*#|This reverts merge request \S*!|Merge pull request #\d+ from \S+/revert-)"
    r"(\d{1,9})\b"
)
_JUDGED = 1_000  # characters of a subject


def merged_branch(message: str) -> str:
    """Return the name of the branch that a commit says it merges or squashes, if any."""
    subject = message.partition("\n")[0][:_JUDGED]
    found = next(filter(None, (pattern.match(subject) for pattern in _BRANCH)), None)
    found = found or _BRANCH_IN_BODY.search(message)
    return found[1] if found else ""


def request_number(message: str) -> int | None:
    """Return the number of the pull request that a commit lands. A revert only mentions one."""
    found = None if message.startswith("Revert ") else _NUMBER.search(message)
    return int(found[found.lastindex or 0]) if found else None


def reverted_request(message: str) -> int | None:
    """Return the number of the pull request that a commit says it undoes."""
    return next(map(int, _REVERTED_NUMBER.findall(message)), None)


def is_squash(message: str) -> bool:
    """Return whether git or a forge may have written a message for a squash, naming no branch."""
    is_numbered = request_number(message) and not merged_branch(message)
    return bool(is_numbered) or message.startswith("Squashed commit of the following:")


def request_in(output: str) -> int | None:
    """Return the number of the pull request whose address a command printed."""
    return next(map(int, reversed(_ADDRESS.findall(output))), None)


def quoted_subjects(message: str) -> set[str]:
    """Return the lines of a squash's message as the subjects that they would have been."""
    lines = [line.strip() for line in message.split("\n")]
    return {*lines, *(_DECORATION.sub("", line) for line in lines)} - {""}
