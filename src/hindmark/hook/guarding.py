"""Which guards judge an event."""

from __future__ import annotations

import os
from pkgutil import resolve_name

from hindmark import config
from hindmark.clients import adapters
from hindmark.clients.activity import Activity, Reply, Tool, Verdict
from hindmark.config import Settings
from hindmark.guards import consent, secrets, session_file
from hindmark.store.project import Project

# Most events need none of it, and it opens the stores.
_ENFORCE = "hindmark.guards.enforce"


def fallback_settings() -> Settings:
    """Return the settings for when a file is broken: a typing mistake must not uncover secrets."""
    settings = Settings()
    for key in ("enabled", "guards.secrets.enabled"):
        if value := os.environ.get(config.variable(key)):
            settings.put(key, value.lower() not in ("0", "false", "no", "off"), "environment")
    return settings


def _turned_on(settings: Settings) -> list[str]:
    named = config.GUARDS if settings["enabled"] else ()
    return [name for name in named if settings[f"guards.{name}.enabled"]]


def may_run_tests(activity: Activity, project: Project, settings: Settings) -> bool:
    """Return whether the tests guard could run the project's tests at this event."""
    if "tests" not in _turned_on(settings) or not _ends_a_batch(activity):
        return False
    may_have_edited = activity.tool is not None and activity.tool.action in ("edit", "command")
    return may_have_edited or os.path.exists(session_file.untested(activity, project).path)


def _ends_a_batch(activity: Activity) -> bool:
    """Return whether a model turn's calls have all ended. Without batch events, each call is one."""
    is_alone = activity.kind == "tool" and not adapters.hooks(activity.client).reports_batches()
    return activity.kind == "batch" or is_alone


def judge(activity: Activity, reply: Reply, project: Project, settings: Settings) -> None:
    """Give the reply the verdict of the guards that are on, if they have one."""
    on = _turned_on(settings)
    if on and activity.kind == "intent" and activity.tool:
        folder = activity.folder or activity.launch_folder
        reply.verdict = _before(activity.tool, folder, project, settings)
    elif "tests" in on or "state" in on:
        runs_tests = may_run_tests(activity, project, settings)
        resolve_name(_ENFORCE).after(activity, reply, project, settings, runs_tests)


def without_project(activity: Activity) -> Reply:
    """Return the secrets guard's reply, by its default rules, when the project cannot be told."""
    reply, settings = Reply(), fallback_settings()
    if activity.kind == "intent" and activity.tool and "secrets" in _turned_on(settings):
        folder = activity.folder or activity.launch_folder
        reply.verdict = _before(activity.tool, folder, Project(folder, folder), settings)
    return reply


def record(activity: Activity, reply: Reply, project: Project, settings: Settings) -> None:
    """Log the reply's verdict, if it has one, for `hindmark explain`."""
    if reply.verdict:
        resolve_name(_ENFORCE).record(activity, reply.verdict, project, settings)


def _before(tool: Tool, folder: str, project: Project, settings: Settings) -> Verdict | None:
    verdict = None
    is_guarded = tool.action in ("edit", "command") or (
        tool.action == "read" and settings["guards.secrets.reads"]
    )
    if is_guarded and settings["guards.secrets.enabled"]:
        verdict = secrets.judge(tool, folder, project.root, settings)
    named = " ".join([tool.text, *(path for path in tool.paths if path.endswith(".toml"))])
    if is_guarded and not verdict and "hindmark" in named:
        verdict = consent.judge(tool, folder, project.store)
    return verdict
