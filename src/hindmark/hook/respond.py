"""One hook's whole work, warm or cold: record the event, speak, and let the guards judge."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from pkgutil import resolve_name

from hindmark import jsontext, processes
from hindmark.clients import adapters
from hindmark.clients.activity import Activity, Reply
from hindmark.git import process
from hindmark.hook import guarding, handlers
from hindmark.hook.main import MAX_PAYLOAD
from hindmark.jsontext import Json
from hindmark.store import claims, faults, ownership

# For all of a hook's calls to git. The tightest limit of a client is Codex's 3 s for SessionEnd.
GIT_SECONDS = 2.5


def respond(
    arguments: list[str],
    payload: bytes,
    deliver: Callable[[str], None],
    release: Callable[[], None] | None = None,
) -> None:
    """Handle a payload, and hand the reply to `deliver`. Errors are logged, and never raised.

    A warm hook is given `release`, which lets its launcher go. It delivers nothing where the
    launcher has to do the work in its own process.
    """
    during, is_warm = "hook", release is not None
    try:
        hooks = adapters.hooks(arguments[0] if arguments else adapters.DEFAULT)
        fields = _fields(payload)
        event = jsontext.as_text(fields.get("hook_event_name"))
        during = f"{event} hook".strip()
        gives_way = "--plugin" in arguments and adapters.plugin.setup_has_hook(event)
        if activity := None if gives_way else hooks.parse(fields):
            with process.deadline(GIT_SECONDS), contextlib.ExitStack() as stores:
                _handle(activity, lambda r: deliver(hooks.render(activity, r)), is_warm, stores)
                if release:
                    release()
        else:
            deliver("")
    except BaseException as error:  # a session is never broken: `doctor` reports it instead
        if not is_warm:  # otherwise the launcher tries again, and logs it if it lasts
            faults.log(during, error)
    finally:
        processes.stop_watching()


def _fields(payload: bytes) -> Json:
    if not payload.strip():
        raise ValueError("there was no payload on standard input")
    if len(payload) > MAX_PAYLOAD:
        raise ValueError(f"the payload is over {MAX_PAYLOAD:,} bytes")
    fields = jsontext.as_object(jsontext.loads(payload.decode(errors="replace")))
    return jsontext.storable(fields) if b"\\u" in payload else fields


def _handle(
    activity: Activity,
    deliver: Callable[[Reply], None],
    is_warm: bool,
    stores: contextlib.ExitStack,
) -> None:
    """Observe and guard. Either half works when the other fails."""
    handler, during = handlers.HANDLERS[activity.kind], f"{activity.event} hook"
    try:
        project = claims.project_of(activity.session, activity.launch_folder, activity.folder)
    except process.NoAnswer as error:  # under a home that is a repository, or in another user's
        faults.log(during, error)
        deliver(guarding.without_project(activity))
        return
    try:
        settings, is_readable = project.settings(), True
    except Exception as error:
        faults.log(during, error)
        settings, is_readable = guarding.fallback_settings(), False
    if is_warm and guarding.may_run_tests(activity, project, settings):
        return  # the client's time limit and interrupt reach only the launcher
    reply, is_observed = Reply(), False
    gone = contextlib.suppress(BrokenPipeError)  # a client that no longer listens is no fault
    with faults.logged(during), gone, contextlib.ExitStack() as afterwards:
        # Work in a folder that is gone would go into a store that nobody reads.
        if handler.records and is_readable and os.path.isdir(project.root):
            with faults.logged(during):
                observe = resolve_name(handlers.OBSERVE)
                afterwards.enter_context(
                    observe(activity, project, settings, reply, is_warm, stores)
                )
                is_observed = True
        # Otherwise the user would only find that the memory has gone silent.
        if activity.kind == "start" and not is_observed:
            locked = ownership.trouble(project.store)
            reply.notice = (
                f"Hindmark cannot work: {locked.message}; {locked.hint}" if locked else ""
            )
        with faults.logged("guards"):
            guarding.judge(activity, reply, project, settings)
        deliver(reply)
        with faults.logged("guards"):
            guarding.record(activity, reply, project, settings)
