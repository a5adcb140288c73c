"""Telling one project's turns from the others' in a transcript, as when a session was resumed."""

from __future__ import annotations

from functools import cache

from hindmark import paths, text
from hindmark.capture.owners import Owner, Owners, is_guarded, is_on
from hindmark.clients.activity import Activity
from hindmark.jsontext import Json
from hindmark.memory.workspace import Workspace
from hindmark.store import claims
from hindmark.store.archive import Archive, Cursor

# Keys of a cursor's context: the folder that decides whose the turn is, and the latest of all.
_HOME, _LAST, _TURN, _IS_OURS = "home", "last folder", "sorted turn", "is ours"
_IS_MIXED = "mixed"  # some turn so far was not the project's
UNCLEAR = "unclear"  # a turn was left unread, since its owner cannot be told
ALL_SORTED = "all sorted"  # false where some was read by a version that went by the path alone


class TurnSorter:
    """Follows a transcript's activities in order. Its state is kept in the cursor's context."""

    def __init__(
        self, workspace: Workspace, archive: Archive, owners: Owners, cursor: Cursor, context: Json
    ) -> None:
        self._project, self._excluded = workspace.project, workspace.settings["excluded"]
        self._archive, self._owners, self._cursor, self._context = archive, owners, cursor, context
        self._shared: set[str] = set()
        self._must_ignore = cache(self._project.must_ignore)
        context.setdefault(ALL_SORTED, not cursor.offset)

    @property
    def folder(self) -> str:
        """Return where the session was launched or resumed, as of the current turn."""
        return str(self._context.get(_HOME, self._cursor.folder))

    def is_ours(self, activity: Activity) -> bool:
        """Return whether the activity is the project's. Another's is left to a cursor of its own."""
        context, folder = self._context, text.storable(activity.folder)
        if activity.kind == "prompt" or _TURN not in context or context[_TURN] != activity.turn:
            context[_TURN], context[_HOME] = activity.turn, self._home(activity, folder)
            context[_IS_OURS] = self._sort(self._owner(self.folder, activity))
        context[_LAST] = folder
        is_ours = context[_IS_OURS] and not (folder != self.folder and self._must_ignore(folder))
        if not is_ours:
            context[_IS_MIXED] = True
        retells_others = activity.kind in ("summary", "recap") and _IS_MIXED in context
        return bool(is_ours) and not retells_others

    def disown(self) -> None:
        """Take the rest of the current turn to be another project's."""
        self._context[_IS_OURS] = False

    def _owner(self, folder: str, activity: Activity) -> Owner:
        return self._owners.of(self._cursor.session, folder, activity.time)

    def _home(self, activity: Activity, folder: str) -> str:
        """Return the folder that decides whose a turn is, given the one in which it begins.

        An agent that has walked into another project is still at home, unless that project is
        private or off: nothing in a transcript rules out that it was resumed there.
        """
        session, owners = self._cursor.session, self._owners
        if folder == self.folder or claims.in_force(owners.claims(session), folder, activity.time):
            return folder
        there, home = self._owner(folder, activity), self._owner(self.folder, activity).project
        if there.project is None:
            return (
                self.folder if there.is_unclear and self._has_walked(activity, folder) else folder
            )
        if is_guarded(there.project):
            return folder
        is_below = home and not there.project.repository and paths.is_within(folder, home.root)
        is_holder = any(owners.is_same(there, name) for name in self._archive.holders(session))
        stays = is_below or (self._has_walked(activity, folder) and not is_holder)
        return self.folder if stays else folder

    def _has_walked(self, activity: Activity, folder: str) -> bool:
        return bool(activity.agent) or self._context.get(_LAST) == folder

    def _sort(self, owner: Owner) -> bool:
        """Return whether a turn with this owner is to be read here, and pass it on if it is not."""
        if owner.is_unclear:
            self._context[UNCLEAR] = True
        if owner.project and owner.project.store == self._project.store:
            there = self._owners.at(self.folder)
            return not (there.store == self._project.store and there.is_among(self._excluded))
        self._share(owner)
        return False

    def _share(self, owner: Owner) -> None:
        """Give another project a cursor on this transcript, unless it has one or is turned off."""
        key = owner.project.store if owner.project else owner.gone_id
        if not key or key in self._shared:
            return
        self._shared.add(key)
        if owner.project and not is_on(owner.project):
            return
        if owner.project:
            self._archive.register(owner.project)
        name = owner.project.id if owner.project else owner.gone_id
        if name not in (cursor.project for cursor in self._archive.cursors(self._cursor.path)):
            self._archive.add_cursor(self._cursor.shared_with(name))
