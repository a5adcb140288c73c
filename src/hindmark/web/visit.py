"""What the page keeps while it runs, and what a view is given to answer one request."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import quote, urlencode

from starlette.responses import HTMLResponse, RedirectResponse, Response

from hindmark import ids
from hindmark.actions import remember, rules, undoing
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.memory import threads
from hindmark.memory.workspace import Workspace
from hindmark.upkeep.opening import Caller
from hindmark.web import rendering

WORKTREE = "~"  # in an address, parts a project from one of its worktrees
UNCHANGED = "Nothing has changed"
_OWN_TERMINAL = "run `hindmark ui` in your own terminal"


@dataclass(frozen=True)
class Change:
    said: str
    before: dict[str, Json]  # as `undoing.undo` takes it
    seen_at: str  # the view in which to show that it is undone
    held: str = ""  # the id of what a verdict is on, which has yet to take effect
    also: Callable[[Workspace], object] | None = None  # undoes what is no field, such as a switch
    id: str = field(default_factory=ids.random_id)


@dataclass
class Site:
    launcher: Caller  # who has the token, and so sees no more here than on the command line
    root: str  # the path under which every view lies
    writing: threading.Lock = field(default_factory=threading.Lock)
    closing: threading.Event = field(default_factory=threading.Event)
    delayed: list[threading.Thread] = field(default_factory=list)
    # Each of these is by project.
    folders: dict[str, str] = field(default_factory=dict)
    changes: dict[str, list[Change]] = field(default_factory=dict)
    notices: dict[str, str] = field(default_factory=dict)
    waiting: dict[str, int] = field(default_factory=dict)  # for a review, when last counted
    trials: dict[tuple[str, str], tuple[int, Json]] = field(default_factory=dict)  # and by check

    @property
    def folder(self) -> str:
        return self.launcher.folder

    @property
    def is_agents(self) -> bool:
        return self.launcher.origin != "person"


@dataclass
class Visit:
    site: Site
    path: str
    named: Mapping[str, str]  # by the path
    query: dict[str, str]
    form: dict[str, str]

    @property
    def project(self) -> str:
        return self.named.get("project", "").partition(WORKTREE)[0]

    @property
    def worktree(self) -> str | None:
        """Return git's name for the worktree that the address chooses, if it chooses one."""
        _, mark, name = self.named.get("project", "").partition(WORKTREE)
        return name if mark else None

    @property
    def changes(self) -> list[Change]:
        """Return the changes that can be undone, the latest last."""
        return self.site.changes.setdefault(self.project, [])

    def number(self, name: str, default: int) -> int:
        given = self.query.get(name, "")
        return int(given) if given.isdecimal() and len(given) < 8 else default

    def url(self, *parts: str, **query: object) -> str:
        """Return the address of a view of this project."""
        path = "/".join(quote(part, safe="") for part in (self.named.get("project", ""), *parts))
        return _with_query(f"{self.site.root}/{path}", query)

    def here(self, **changed: object) -> str:
        """Return this view's address, with some of its query changed. None takes a name out."""
        return _with_query(quote(self.path), {**self.query, **changed})

    def back(self, otherwise: str) -> str:
        """Return the view that a form was reached from, which is never another site's."""
        given = self.form.get("back") or self.query.get("back", "")
        return given if given.startswith(f"{self.site.root}/") else otherwise

    def page(
        self, workspace: Workspace | None, template: str, status: int = 200, **shown: object
    ) -> Response:
        if workspace:
            shown |= {"project": workspace.project.name, "current": threads.current(workspace)}
            shown["settings"] = workspace.settings
        notice = self.site.notices.pop(self.project, "")
        return HTMLResponse(rendering.render(template, visit=self, notice=notice, **shown), status)

    def change(
        self,
        workspace: Workspace,
        action: Callable[[], str],
        seen_at: str,
        also: Callable[[Workspace], object] | None = None,
        otherwise: str = UNCHANGED,
    ) -> None:
        """Run an action that says what it did. The next page repeats that, and offers to undo it."""
        text, before = undoing.undoably(workspace, lambda _: action())
        if before or also:
            self.changes.append(Change(text, before, seen_at, also=also))
        self.site.notices[self.project] = text if before or also else otherwise

    def require_person(self) -> None:
        if self.site.is_agents:
            raise HindmarkError("an agent started this page", _OWN_TERMINAL)

    def spare_rules(self, workspace: Workspace, *memory_ids: str) -> None:
        """Raise if an agent started the page, and one of the memories is a rule that is on."""
        for name in memory_ids if self.site.is_agents else ():
            if rules.is_switched_on(workspace, remember.find(workspace, name)):
                said = "an agent started this page, so it cannot change a rule that is on"
                raise HindmarkError(said, _OWN_TERMINAL)


def redirect(address: str) -> Response:
    return RedirectResponse(address, 303)


def _with_query(path: str, query: Mapping[str, object]) -> str:
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
    return f"{path}?{given}" if given else path
