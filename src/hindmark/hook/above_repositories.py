"""What a hook does for a session that was launched in a plain folder above repositories."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hindmark import files, paths
from hindmark.capture import handing_on, subprojects
from hindmark.capture.drafts import Draft
from hindmark.capture.owners import is_guarded, is_on
from hindmark.store.project import Project

if TYPE_CHECKING:
    from hindmark.hook.observe import Observed

_OFF = b"off"


def may_record(session: str, folder: Project, draft: Draft | None) -> bool:
    """Return whether the session is still recorded: it is not, once it edits a project that is off.

    Once it edits a private one, its transcript is left unread.
    """
    marker, edited = paths.unrecorded(session), subprojects.edited_by(folder, draft)
    if not all(map(is_on, edited)):
        files.write(marker, _OFF)
    elif any(map(is_guarded, edited)):
        files.touch(marker)
    return files.read(marker) != _OFF


def hand_on(seen: Observed) -> None:
    handing_on.hand_on(seen.workspace, seen.activity.session)
