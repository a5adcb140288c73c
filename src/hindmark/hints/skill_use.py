"""Which skills a project's sessions take up, and which they keep passing over."""

from __future__ import annotations

from hindmark import ids
from hindmark.clients.activity import Activity
from hindmark.context import told
from hindmark.memory import steps
from hindmark.search import skills
from hindmark.search.skills import Skill
from hindmark.store.journal import Journal

_USED = "skill used:"
_PASSES = 3  # sessions in a row
_REMEMBERED_SESSIONS = 200  # after which a skill gets another chance


def offer_item(skill: Skill) -> str:
    """Return the name under which a session is known to have been offered a skill."""
    return f"skill:{skill.path}"


def note(journal: Journal, activity: Activity) -> None:
    """Record the skill that a prompt or a call takes up, by its name or by reading its file."""
    tool, names = activity.tool, []
    if tool and tool.action == "other" and tool.text:  # of those, only a skill's call has a text
        names = [tool.text]
    elif tool and tool.action in ("read", "command"):
        named = tool.paths if tool.action == "read" else tool.text.split()
        names = [_folder_of(path) for path in named if path.strip("'\"").endswith(skills.FILE)]
    elif activity.kind == "prompt" and activity.text.startswith("/"):
        names = activity.text.split(None, 1)[:1]
    if used := list(map(_used_item, names)):
        with journal.transaction():
            told.mark(journal, activity.session, used)


def is_passed_over(journal: Journal, skill: Skill) -> bool:
    """Return whether the last few sessions that were offered a skill all answered without it."""
    used = {_used_item(skill.own_name), _used_item(_folder_of(skill.path))}
    heard = told.lately(journal, [offer_item(skill), *used], _REMEMBERED_SESSIONS)
    passes = 0
    for session, items in heard.items():
        if not used.isdisjoint(items):
            return False
        passes += steps.has_answer(journal, session)
        if passes == _PASSES:
            return True
    return False


def _used_item(name: str) -> str:
    own = name.lstrip("/").rpartition(":")[2]  # less any plugin's name
    return _USED + ids.digest(ascii(own))  # what follows a slash may be anything, and is not kept


def _folder_of(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[0].rpartition("/")[2]
