"""The page's addresses, and the one place where its errors end up."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator, Callable
from functools import partial
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from hindmark import paths, text
from hindmark.actions import projects as known_projects
from hindmark.errors import HindmarkError
from hindmark.memory.workspace import Workspace
from hindmark.store import database, faults, registry
from hindmark.store.project import locate
from hindmark.upkeep import opening
from hindmark.web.views import (
    held,
    learning,
    memories,
    projects,
    review,
    rules,
    sessions,
    snapshots,
)
from hindmark.web.visit import Site, Visit

View = Callable[[Visit], Response]
ProjectView = Callable[[Visit, Workspace], Response]

_MAX_FORM_BYTES = 2_000_000
_READING: dict[str, ProjectView] = {
    "": projects.overview,
    "/memories": memories.listing,
    "/memories/new": memories.blank_form,
    "/memories/{memory}": memories.detail,
    "/memories/{memory}/edit": memories.filled_form,
    "/review": review.queue,
    "/review/count": review.count,
    "/learned": learning.listing,
    "/learning": learning.progress,
    "/rules": rules.listing,
    "/sessions": sessions.listing,
    "/sessions/{session:path}": sessions.detail,
    "/steps/{step}": sessions.of_step,
    "/snapshots": snapshots.log,
    "/snapshots/{snapshot}": snapshots.log,
}
_WRITING: dict[str, ProjectView] = {
    "/memories/new": memories.add,
    "/memories/{memory}/edit": memories.edit,
    "/memories/{memory}/scope": memories.rescope,
    "/memories/{memory}/prefer": review.prefer,
    "/memories/{memory}/{action}": memories.update,
    "/learned/{verdict}": learning.judge,
    "/rules/{memory}/{position}": rules.switch,
    "/held/{verdict}": held.judge,
    "/snapshots": snapshots.take,
    "/undo": review.undo,
}


class _Assets(StaticFiles):
    """They cannot change during a run, and each run has other addresses."""

    def file_response(self, *arguments: object, **options: object) -> Response:
        response = super().file_response(*arguments, **options)  # type: ignore[arg-type]
        response.headers["Cache-Control"] = "private, max-age=86400, immutable"
        return response


def build(site: Site) -> Starlette:
    def route(path: str, view: View, method: str) -> Route:
        return Route(site.root + path, partial(_answer, site, view), methods=[method])

    async def lost(request: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        path = request.scope["path"]
        project = path.removeprefix(site.root).lstrip("/").partition("/")[0]
        visit = Visit(site, path, {"project": project}, {}, {})
        wording = "there is no page at this address"
        return await run_in_threadpool(_problem, visit, error.status_code, wording)

    @contextlib.asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        yield
        site.closing.set()
        for verdict in site.delayed:
            verdict.join()

    routes = [
        route("/", projects.listing, "GET"),
        Mount(f"{site.root}/static", _Assets(packages=[("hindmark.web", "static")])),
    ]
    for method, views in (("GET", _READING), ("POST", _WRITING)):
        for path, view in views.items():
            routes.append(route("/{project}" + path, partial(_in_project, view), method))
    return Starlette(routes=routes, exception_handlers={HTTPException: lost}, lifespan=lifespan)


async def _answer(site: Site, view: View, request: Request) -> Response:
    query = {name: text.storable(value) for name, value in request.query_params.items()}
    query.pop("token", None)
    visit, body = Visit(site, request.scope["path"], request.path_params, query, {}), b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MAX_FORM_BYTES:
            said = "that is too much text", "go back, and keep the point"
            return await run_in_threadpool(_problem, visit, 413, *said)
    visit.form = dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
    return await run_in_threadpool(_attempt, view, visit, request.method == "POST")


def _attempt(view: View, visit: Visit, writes: bool) -> Response:
    try:
        with visit.site.writing if writes else contextlib.nullcontext():
            return view(visit)
    except HindmarkError as error:
        return _problem(visit, 400 if writes else 404, error.message, error.hint)
    except (OSError, database.Error) as error:
        return _problem(visit, 500, faults.describe(error), "`hindmark doctor` may say more")
    except Exception as error:
        faults.log("hindmark ui", error)
        hint = f"this is a bug; details are in {paths.abbreviate(faults.path())}"
        return _problem(visit, 500, f"unexpected {type(error).__name__}: {error}", hint)


def _problem(visit: Visit, status: int, message: str, hint: str = "") -> Response:
    """Return an error page, with the project's tabs if the address names one that may be shown."""
    shown = {"message": message, "hint": hint}
    if visit.project:
        with contextlib.suppress(*known_projects.UNREADABLE):
            shown["project"] = locate(_folder(visit.site, visit.project)).name
    return visit.page(None, "problem", status, **shown)


def _in_project(view: ProjectView, visit: Visit) -> Response:
    folder = _folder(visit.site, visit.project)
    if visit.worktree is not None:
        places = filter(None, known_projects.worktrees_of(locate(folder)).values())
        chosen = [p for p in places if p.worktree == visit.worktree and p.settings()["enabled"]]
        if not chosen:
            raise HindmarkError("there is no such worktree", "it may have been removed")
        folder = chosen[0].root
    return opening.with_workspace(opening.Caller(folder), partial(view, visit))


def _folder(site: Site, project: str) -> str:
    """Return a project's folder: for the one that the page was launched in, that very worktree."""

    def has_it(folder: str | None) -> bool:
        return bool(folder and registry.holds(locate(folder), project))

    if has_it(site.folder):
        return site.folder
    if site.is_agents or not has_it(site.folders.get(project)):  # it may have turned private
        seen = known_projects.seen_by(site.launcher)
        site.folders = {known.id: known.project.root for known in seen if known.project}
    if not has_it(site.folders.get(project)):
        raise HindmarkError("there is no such project here", "it may have been moved or deleted")
    return site.folders[project]
