"""A hook's whole reply: what observing has to say, and the guards' verdict.

Either half works when the other fails, and a guard that is off costs no import.
"""

from __future__ import annotations

import os

from hindmark import config
from hindmark.clients.activity import Activity, Reply, Tool, Verdict
from hindmark.store import project as projects
from hindmark.store.project import Project

# These come with most calls and hold nothing to record, so they open no store.
_FOR_GUARDS_ONLY = ("intent", "batch")


def respond(activity: Activity) -> Reply:
    reply = Reply()
    if activity.kind not in _FOR_GUARDS_ONLY:
        try:
            from hindmark.hook.observe import observe

            reply = observe(activity)
        except Exception as error:
            _log(f"{activity.event} hook", error)
    try:
        _guard(activity, reply)
    except Exception as error:
        _log("guards", error)
    return reply


def _log(during: str, error: Exception) -> None:
    from hindmark.store import faults

    faults.log(during, error)


def _guard(activity: Activity, reply: Reply) -> None:
    project = projects.of_session(activity.launch_folder, activity.folder)
    settings = _settings(project, activity)
    on = [
        name for name in config.GUARDS if settings["enabled"] and settings[f"guards.{name}.enabled"]
    ]
    if on and activity.kind == "intent" and activity.tool:
        folder = activity.folder or activity.launch_folder
        reply.verdict = _before(activity.tool, folder, project, settings)
    elif "tests" in on or "state" in on:
        from hindmark.guards import enforce

        enforce.after(activity, reply, project, settings)
    if reply.verdict:
        from hindmark.guards import enforce

        enforce.record(activity, reply.verdict, project, settings)


def _settings(project: Project, activity: Activity) -> config.Settings:
    """With a broken file, the defaults: a typing mistake must not uncover the secrets."""
    try:
        return project.settings()
    except Exception as error:
        if activity.kind == "intent":  # observing has logged it for the others
            _log("guards", error)
    settings = config.Settings()
    for key in ("enabled", "guards.secrets.enabled"):
        if value := os.environ.get(config.variable(key)):
            settings.put(key, value.lower() not in ("0", "false", "no", "off"), "environment")
    return settings


def _before(tool: Tool, folder: str, project: Project, settings: config.Settings) -> Verdict | None:
    verdict = None
    is_guarded = tool.action in ("edit", "command") or (
        tool.action == "read" and settings["guards.secrets.reads"]
    )
    if is_guarded and settings["guards.secrets.enabled"]:
        from hindmark.guards import secrets

        verdict = secrets.judge(tool, folder, project.root, settings)
    named = " ".join([tool.text, *(path for path in tool.paths if path.endswith(".toml"))])
    if is_guarded and not verdict and "hindmark" in named:
        from hindmark.guards import consent

        verdict = consent.judge(tool, folder, project.store)
    return verdict
