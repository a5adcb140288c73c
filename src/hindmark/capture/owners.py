"""Which project a transcript's work belongs to: the one in which it was done, as known at the time.

The best evidence is what the session's hooks found. Without that, it is which projects have been
seen at the folder, and when. Where the owner cannot be told, there is none, and nothing is read.
"""

from __future__ import annotations

import contextlib
import os
from dataclasses import dataclass
from functools import cache, cached_property

from hindmark import config, files, paths
from hindmark.errors import HindmarkError
from hindmark.store import claims, registry, tenancies
from hindmark.store import project as projects
from hindmark.store.archive import Archive, Cursor
from hindmark.store.project import Project
from hindmark.store.tenancies import Tenancy


@dataclass(frozen=True)
class Owner:
    """With neither field, the work belongs to nobody who may read it."""

    project: Project | None = None  # unless it has moved out of sight, or is gone
    gone_id: str = ""  # its id, in that case
    is_unclear: bool = False


class Owners:
    """Answers for one pass over transcripts, during which no project is taken to move."""

    def __init__(self, archive: Archive, current: Project, may_write: bool = True) -> None:
        self._archive, self._current, self._may_write = archive, current, may_write
        self._records = {record["id"]: record for record in archive.projects()}
        self._successors = tenancies.successors(archive)
        self.claims = cache(claims.of_session)
        self.at = cache(lambda folder: projects.locate(os.path.join(os.sep, folder)))
        self.with_id = cache(self._with_id)
        self._tenancies = cache(self._tenancies_of)

    def note_newcomer(self) -> None:
        """Register the current project if it stands where another did, which dates the change."""
        here = self._current
        if (
            not here.exists
            and os.path.isdir(here.root)
            and self._tenancies(here.root)
            and is_on(here)
        ):
            self._archive.register(here)

    def of(self, session: str, folder: str, moment: int) -> Owner:
        """Return the owner of what a session did in a folder at a moment."""
        claim = claims.in_force(self.claims(session), folder, moment)
        if claim is None:
            return self._by_tenancy(folder, moment)
        if claim.project:
            return self.with_id(claim.project, claim.main_folder)
        there = self.at(claim.main_folder)  # it was off, and may have been turned on since
        is_same = os.path.isdir(claim.main_folder) and there.birthmark == claim.birthmark
        return Owner(there if is_same else None)

    def of_cursor(self, cursor: Cursor) -> Owner:
        """Return the project that a cursor reads for. One that is new goes by its launch folder."""
        if cursor.project:
            claimed = (
                c.main_folder for c in self.claims(cursor.session) if c.project == cursor.project
            )
            is_known = cursor.project in self._records
            return self.with_id(cursor.project, "" if is_known else next(claimed, cursor.folder))
        with contextlib.suppress(OSError):
            return self.of(cursor.session, cursor.folder, os.stat(cursor.path).st_mtime_ns // 1000)
        return Owner()

    def is_same(self, owner: Owner, project_id: str) -> bool:
        """Return whether an owner is the project with this id, or carries on from it."""
        project_id = self._successors.get(project_id, project_id)
        return (
            registry.holds(owner.project, project_id)
            if owner.project
            else owner.gone_id == project_id
        )

    def is_stray(self, cursor: Cursor) -> bool:
        """Return whether a session ran in a folder that is gone, and that nothing is known of."""
        if os.path.isdir(self.at(cursor.folder).root) or self.claims(cursor.session):
            return False
        names = {tenancy.project for tenancy in self._tenancies(cursor.folder)}
        records = (self._records.get(name) for name in names | {cursor.project})
        return not any(record and registry.is_of_repository(record) for record in records)

    def known(self) -> list[Project]:
        """Return the registered projects that can still be opened."""
        return list(filter(None, (self.with_id(name, "").project for name in self._records)))

    @property
    def can_rule_out_guarded(self) -> bool:
        """Return whether every project that is private or off can be asked if a session is its own."""
        return not self._may_have_been_off and all(
            self.with_id(name, "").project
            for name, record in self._records.items()
            if record["is_private"] and registry.is_of_repository(record)
        )

    def _with_id(self, project_id: str, folder: str) -> Owner:
        """Return a project by its id. `folder` is where it was, if it has never been registered."""
        project_id = self._successors.get(project_id, project_id)
        record = self._records.get(project_id)
        last_place = self.at(record["folder"] if record else folder)
        for project in (self._current, last_place):
            if registry.holds(project, project_id):
                return Owner(project)
        with contextlib.suppress(HindmarkError, OSError):  # a store that cannot be made or opened
            if record and self._carries_on(last_place, project_id):
                if self._may_write:
                    self._archive.register(last_place)
                    tenancies.succeed(self._archive, project_id, last_place.id)
                    self._successors = tenancies.successors(self._archive)
                return Owner(last_place)
        return Owner(gone_id=project_id)

    def _carries_on(self, project: Project, earlier: str) -> bool:
        """Return whether a project is the earlier one made anew, and is as private as that was."""
        record = self._records[earlier]
        return (
            is_on(project)
            and (_is_private(project) or not record["is_private"])
            and tenancies.is_made_anew(self._archive, earlier, project)
            and not registry.search(self._archive, [record], [project])
        )

    def _tenancies_of(self, folder: str) -> list[Tenancy]:
        """Return the tenancies of the nearest folder that has been a project around this one."""
        root, real = self.at(folder).root, os.path.realpath(os.path.join(os.sep, folder))
        is_gone = not os.path.isdir(root)
        found = [
            tenancy
            for tenancy in tenancies.around(self._archive, real)
            if paths.is_within(tenancy.folder, root) or (is_gone and self._held_subfolders(tenancy))
        ]
        nearest = max((tenancy.folder for tenancy in found), key=len, default="")
        return [tenancy for tenancy in found if tenancy.folder == nearest]

    def _held_subfolders(self, tenancy: Tenancy) -> bool:
        record = self._records.get(tenancy.project)
        return bool(
            record and registry.is_of_repository(record) and not paths.holds_home(tenancy.folder)
        )

    def _by_tenancy(self, folder: str, moment: int) -> Owner:
        there, seen = self.at(folder), self._tenancies(folder)
        is_gone = not os.path.isdir(there.root)
        if not seen:
            is_unclear = is_gone and not there.exists and self._may_have_been_off
            return Owner(is_unclear=True) if is_unclear else Owner(there)
        # The first project known there is taken to have been there from the start.
        begun = [tenancy for tenancy in seen if tenancy.first <= moment] or seen[:1]
        tenant, later = begun[-1], seen[len(begun) :]
        owner = self.with_id(tenant.project, tenant.folder)
        if moment <= tenant.last or (is_gone and not later):
            return owner
        if not later and there.root != tenant.folder:  # it has become part of a larger project
            return owner if not os.path.isdir(folder) else Owner(there)
        following = self.with_id(later[0].project, tenant.folder).project if later else there
        if following and owner.project and following.store == owner.project.store:
            return owner
        # The folder changed hands unseen. That can be dated only if the next project was new.
        if not following or following.born <= tenant.last:
            return Owner(is_unclear=True)
        if moment >= following.born:
            return Owner(following)
        return owner if following.repository else Owner(is_unclear=True)

    @cached_property
    def _may_have_been_off(self) -> bool:
        """Return whether a folder that is gone could have been a worktree of a project that is off."""
        with contextlib.suppress(HindmarkError):
            return bool(config.load()["excluded"]) or not all(map(is_on, self.known()))
        return True


def is_inherited(project: Project, folder: str) -> bool:
    """Return whether a folder that goes by a project's path has a file from an earlier project there."""
    with contextlib.suppress(FileNotFoundError):
        if times := [
            entry.stat(follow_symlinks=False).st_mtime_ns // 1000 for entry in files.entries(folder)
        ]:
            with Archive() as archive:
                owners = Owners(archive, project, may_write=False)
                owner = owners.of("", project.main_folder, min(times)).project
            return not (owner and owner.store == project.store)
    return False


def is_guarded(project: Project) -> bool:
    """Return whether a project is private or turned off."""
    return _is_private(project) or not is_on(project)


def is_on(project: Project) -> bool:
    with contextlib.suppress(HindmarkError):
        return bool(project.settings()["enabled"])
    return False


def _is_private(project: Project) -> bool:
    with contextlib.suppress(HindmarkError):
        return bool(project.settings()["private"])
    return True  # the unreadable part may be what asks for privacy
