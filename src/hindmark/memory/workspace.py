"""An open project: its journal, settings and HEAD, and who is writing."""

from __future__ import annotations

from typing import Self

from hindmark import clock, ids, text
from hindmark.config import Settings
from hindmark.git import facts, process
from hindmark.git.repository import Head
from hindmark.jsontext import Json
from hindmark.memory import projection
from hindmark.store import database, events, meta, restoring
from hindmark.store import project as projects
from hindmark.store.events import Event
from hindmark.store.journal import Journal


class Workspace:
    def __init__(
        self,
        project: projects.Project,
        settings: Settings,
        origin: str = "person",
        session: str | None = None,
        timeout: float = database.TIMEOUT,
        head: Head | None = None,
    ) -> None:
        self.project = project
        self.settings = settings
        self.origin = origin
        self.session = session
        self.timeout = timeout
        self.head = head or project.head()
        self.journal = Journal(project, timeout)
        self._author = ""
        self._is_copy = False
        self._user: Workspace | None = None

    @property
    def author(self) -> str:
        """Return the user's name and address, as the journal last had them from git."""
        self._author = self._author or self.journal.get(meta.AUTHOR) or self.refresh_author()
        return self._author

    def refresh_author(self) -> str:
        try:
            self._author = text.storable(facts.author(self.project.root))
        except process.NoAnswer as error:
            known = self.journal.get(meta.AUTHOR)
            if isinstance(error, process.TimeLimit) and not known:  # git may yet say
                raise
            self._author = known or text.storable(facts.login_name())
            return self._author
        if self._author != self.journal.get(meta.AUTHOR):
            self.journal.put(meta.AUTHOR, self._author)
        return self._author

    @property
    def restored(self) -> str | None:
        """How much of the ledger a new journal has, in the words of `restoring.restore`."""
        restored: str | None = self.journal.get(meta.RESTORED)
        return restored

    def restore(self, seconds: float = float("inf"), with_steps: bool = True) -> None:
        """Read what the ledger has and the journal lacks. Catch-up does what time does not allow."""
        reached = restoring.restore(self.project, self.journal, seconds, with_steps)
        with self.journal.transaction():
            projection.refresh(self.journal)
            self.journal.put(meta.RESTORED, reached)

    def user(self) -> Workspace:
        """Return the workspace that holds `user` scope."""
        if self._user is None:
            self._user = Workspace(
                projects.of_user(), self.settings, self.origin, self.session, self.timeout
            )
            self._user._author = self.author
            if not self._user.restored:
                self._user.restore()
        return self._user

    def stand_in_for(self, other: Workspace) -> None:
        """Become a copy's workspace: the same reader, and no `user` scope but what is copied in."""
        self._author, self._is_copy = other.author, True

    def with_user(self) -> list[Workspace]:
        """Return this workspace, and the user's if anything was ever stored there."""
        has_user = not self._is_copy and (self._user or projects.of_user().exists)
        return [self, self.user()] if has_user else [self]

    def event(self, kind: str, subject: str | None, thread: str | None, data: Json) -> Event:
        """Return a new event, here and now. Call inside the transaction that will store it."""
        now = clock.now()
        return {
            "v": events.FORMAT,
            "id": "e-" + ids.random_id(),
            "kind": kind,
            "subject": subject,
            "parents": [],
            "thread": thread,
            "commit": self.head.commit,
            "author": self.author,
            "origin": self.origin,
            "session": self.session,
            "time": clock.stamp(now),
            "clock": self.journal.tick(now),
            "data": data,
        }

    def store(self, event: Event, ref: str = events.MEMORY) -> None:
        with self.journal.transaction():
            self.journal.add(event, ref)
            projection.refresh(self.journal)

    def close(self) -> None:
        self.journal.close()
        if self._user:
            self._user.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
