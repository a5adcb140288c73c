"""Which guards judge an event."""

from __future__ import annotations

import os
from pkgutil import resolve_name

from hindmark import config
from hindmark.clients import adapters
from hindmark.clients.activity import Activity, Reply, Tool, Verdict
from hindmark.config import Settings
from hindmark.guards import consent, secrets, session_file
from hindmark.guards.rules import switches
from hindmark.guards.rules.calls import Call
from hindmark.guards.rules.checks import Check
from hindmark.jsontext import as_text
from hindmark.store import faults
from hindmark.store import project as projects
from hindmark.store.project import Project

# Most events need neither, and they open the stores.
_ENFORCE, _JUDGE = "hindmark.guards.enforce", "hindmark.guards.rules.judge"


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
    if activity.kind == "tool" and not adapters.hooks(activity.client).HEARS_BEFORE_A_CALL:
        warnings = (as_text(note.get("warning")) for note in _warnings(activity, project).take())
        reply.context = "\n".join(filter(None, (*warnings, reply.context)))
    if activity.kind == "start":
        session_file.sweep(project)
    if activity.kind in ("intent", "call") and activity.tool and settings["enabled"]:
        reply.verdict = _before(activity, activity.tool, project, settings)
    elif "tests" in on or "state" in on:
        runs_tests = may_run_tests(activity, project, settings)
        resolve_name(_ENFORCE).after(activity, reply, project, settings, runs_tests)


def without_project(activity: Activity) -> Reply:
    """Return the secrets guard's reply, by its default rules, when the project cannot be told."""
    reply, settings = Reply(), fallback_settings()
    if activity.kind == "intent" and activity.tool and "secrets" in _turned_on(settings):
        folder = activity.folder or activity.launch_folder
        reply.verdict = _before(activity, activity.tool, Project(folder, folder), settings)
    return reply


def record(activity: Activity, reply: Reply, project: Project, settings: Settings) -> None:
    """Log the reply's verdict, if it has one, for `hindmark explain`."""
    if reply.verdict:
        resolve_name(_ENFORCE).record(activity, reply.verdict, project, settings)


def _before(activity: Activity, tool: Tool, project: Project, settings: Settings) -> Verdict | None:
    folder, verdict = activity.folder or activity.launch_folder, None
    is_guarded = tool.action in ("edit", "command") or (
        tool.action == "read" and settings["guards.secrets.reads"]
    )
    if is_guarded and settings["guards.secrets.enabled"]:
        verdict = secrets.judge(tool, folder, project.root, settings)
    if verdict or not (is_guarded or tool.retires):
        return verdict
    rules: dict[str, Check] = {}
    with faults.logged("rules"):  # a broken rule or store never blocks a call
        rules = _rules_on(project, settings)
        verdict = _by_rules(activity, Call(tool, folder, project), rules, project, settings)
    named = " ".join([tool.text, *tool.paths])
    may_lift = (rules or _turned_on(settings) or "rule" in named) and (
        tool.retires or "hindmark" in named
    )
    if may_lift and not (verdict and verdict.ruling == "deny"):
        return consent.judge(tool, folder, project, list(rules)) or verdict
    return verdict


def _rules_on(project: Project, settings: Settings) -> dict[str, Check]:
    places = (project, projects.of_user()) if settings["guards.rules.enabled"] else ()
    return {name: s.check for place in places for name, s in switches.of(place).items() if s.is_on}


def _by_rules(
    activity: Activity, call: Call, rules: dict[str, Check], project: Project, settings: Settings
) -> Verdict | None:
    suspected = {
        name: check for name, check in rules.items() if call.breach(check, lambda _: False)
    }
    if not suspected:
        return None
    verdict: Verdict | None = resolve_name(_JUDGE).verdict(
        activity, call, suspected, project, settings
    )
    if (
        verdict
        and verdict.ruling == "tell"
        and not adapters.hooks(activity.client).HEARS_BEFORE_A_CALL
    ):
        _warnings(activity, project).add({"warning": verdict.reason})
    return verdict


def _warnings(activity: Activity, project: Project) -> session_file.Notes:
    """Return the warnings that wait for a call's end, for a client that hears none before it."""
    return session_file.Notes(project, "warnings", activity.session)
