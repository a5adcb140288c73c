"""Listening on loopback, and opening the browser."""

from __future__ import annotations

import contextlib
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping

import uvicorn

from hindmark.actions import callers
from hindmark.errors import HindmarkError
from hindmark.setup import demo
from hindmark.store import project as projects
from hindmark.upkeep import opening, transcripts
from hindmark.web import app
from hindmark.web.gate import HOST, Gate
from hindmark.web.visit import Site

_SECONDS_TO_FINISH = 3
_SLOW_TO_READ = 5_000_000  # bytes


def serve(port: int, opens: bool, is_demo: bool) -> None:
    own_environment = dict(os.environ)
    # Uvicorn raises the signal again once it has stopped, and the demo has a folder to delete.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as held:
        listener = held.enter_context(_listen(port))
        if is_demo:
            print("Playing a week of work in a scratch folder…", file=sys.stderr)
        folder = held.enter_context(demo.shop()) if is_demo else callers.working_folder()
        start = first_view(folder)
        web, gate = prepare(listener, folder, callers.of_command().origin)
        print(gate.address(start), flush=True)
        print("Keep this address to yourself. Ctrl-C stops the page.", file=sys.stderr)
        if opens:
            _open(gate.address_for_one_use(start), own_environment)
        web.run([listener])


def prepare(listener: socket.socket, folder: str, origin: str) -> tuple[uvicorn.Server, Gate]:
    # Or each reply on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    gate = Gate(listener.getsockname()[1])
    launcher = opening.Caller(folder, origin)
    config = uvicorn.Config(
        gate.around(app.build(Site(launcher, gate.root))),
        http="h11",
        ws="none",
        lifespan="on",
        log_config=None,
        log_level="error",
        access_log=False,  # it would hold the token
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    return uvicorn.Server(config), gate


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise HindmarkError(f"cannot serve on port {port}: {cause}", "leave out --port") from None


def first_view(folder: str) -> str:
    """Return the path of a folder's project, having read its new transcripts, or else of all."""
    project = projects.locate(folder)
    if not project.settings()["enabled"]:
        return "/"
    backlog = transcripts.backlogs(project)[0]
    if backlog.size - sum(cursor.offset for cursor in backlog.cursors) > _SLOW_TO_READ:
        print("Reading this project's transcripts first…", file=sys.stderr)
    opening.retry_after_repair(lambda: transcripts.read_new(backlog))
    return f"/{project.id}" if project.exists else "/"


def _open(address: str, environment: Mapping[str, str]) -> None:
    """Open a browser from a process of its own: some print, and some keep their caller waiting."""
    script = "import sys, webbrowser; webbrowser.open(sys.argv[1])"
    quiet = subprocess.DEVNULL
    subprocess.Popen(
        [sys.executable, "-I", "-c", script, address],
        env={name: value for name, value in environment.items() if name != "TERM"},  # no lynx
        stdin=quiet,
        stdout=quiet,
        stderr=quiet,
        start_new_session=True,  # so that Ctrl-C spares the browser
    )
