"""A small project's past, and skills, for tests of what is recalled."""

import os
from pathlib import Path

from hindmark.errors import HindmarkError
from hindmark.mcp.tools import TOOLS
from hindmark.upkeep import opening
from tests.support.transcript import Transcript

PAST = {
    "token": (
        9,
        "The token refresh fails when two tabs renew the JWT at once",
        "Fixed the token refresh race with a mutex around renewSession.",
    ),
    "invoice": (
        5,
        "Invoices round the VAT wrongly for Swiss francs, see BILL-412",
        "Swiss invoices now round to five centimes. Opened PR #318 for it.",
    ),
    "thumbnail": (
        3,
        "Generate thumbnails for uploaded avatars",
        "Avatars get WebP thumbnails from a Pillow worker.",
    ),
    "newsletter": (
        1,
        "Send the newsletter through Postmark",
        "The newsletter goes out through Postmark in batches of 500.",
    ),
}


def write_past(repo):
    """Each session's id is its key in PAST."""
    return {
        name: Transcript(repo.path, name, days_ago=days).prompt(asked).say(answer)
        for name, (days, asked, answer) in PAST.items()
    }


def found(repo, *arguments):
    return [item["id"] for item in repo.json("search", *arguments)["items"]]


def offered(hint):
    """The sessions that a hint names, by the start of their ids."""
    return [line.split()[1] for line in hint.splitlines() if line.startswith("Session ")]


def skills_in(hint):
    return [line.split()[4] for line in hint.splitlines() if line.startswith("Skill that may")]


def call_tool(repo, name, /, session=None, **given):
    """What an MCP tool answers, without the server's process."""
    try:
        caller = opening.Caller(str(repo.path), "agent", session)
        return opening.with_workspace(caller, lambda workspace: TOOLS[name].run(workspace, given))
    except HindmarkError as error:
        return f"error: {error.message}"


def user_skills():
    return Path(os.environ["CLAUDE_CONFIG_DIR"], "skills")


def write_skill(folder, name, description, more=""):
    path = folder / name / "SKILL.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"---\nname: {name}\ndescription: {description}\n{more}\n---\nSteps.\n")
    return path
