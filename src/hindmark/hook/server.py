"""The hook server: a small process that has the hooks' code loaded, and forks for each hook.

`hindmark mcp` starts it, and it ends with that process. A worker takes on the launcher's
environment and runs what a cold hook runs, so no state passes from one hook to the next.
"""

from __future__ import annotations

import atexit
import contextlib
import gc
import marshal
import os
import select
import signal
import sys
import time
from functools import partial
from pkgutil import resolve_name
from typing import NoReturn

from hindmark import files
from hindmark.hook import main as launcher

_PIPE_SECONDS = 5.0


def start() -> None:
    """Fork the server. Call this before any thread starts, and before the MCP SDK is loaded."""
    if not launcher.CAN_FORK:
        return
    name = f"{launcher.stamp()}.{os.getppid()}.{os.getpid()}"
    address = os.path.join(launcher.folder(), name)
    with contextlib.suppress(OSError):  # hooks then run cold
        requests = _listen(address)
        atexit.register(files.remove, address)
        lifeline, _held_until_exit = os.pipe()
        if os.fork() == 0:
            os.close(_held_until_exit)
            _live(address, requests, lifeline)
        os.close(requests)
        os.close(lifeline)


def running() -> tuple[int, int]:
    """Return how many servers are listening: of this installation, and of any other."""
    names = [entry.name for entry in _pipes() if entry.name.count(".") == 2 and _is_read(entry)]
    # Not by the whole stamp: this may be asked from a sandbox, which has namespaces of its own.
    installation = launcher.stamp().split("-")[:2]
    own = sum(name.partition(".")[0].split("-")[:2] == installation for name in names)
    return own, len(names) - own


def _pipes() -> list[os.DirEntry[str]]:
    return files.entries(launcher.folder()) if launcher.CAN_FORK else []


def _is_read(pipe: os.DirEntry[str]) -> bool:
    """Return whether a process has the pipe open for reading."""
    try:
        os.close(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK))
    except OSError:
        return False
    return True


def _listen(address: str) -> int:
    files.make_folder(os.path.dirname(address))
    files.remove(address)
    os.mkfifo(address, 0o600)
    return os.open(address, os.O_RDWR)  # a writer too, so that it never reads as closed


def _live(address: str, requests: int, lifeline: int) -> NoReturn:
    """Be the server, from the fork to the exit."""
    try:
        # In a group of its own it outlasts a kill of its parent's group, and so can clean up.
        # If it is stopped when its parent ends, the system then wakes it with SIGHUP.
        os.setpgid(0, 0)
        for number in (signal.SIGHUP, signal.SIGTERM):
            signal.signal(number, lambda *_: sys.exit())
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the system reaps the workers
        os.chdir(os.sep)  # do not keep a worktree from being removed
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):  # they are the client's line to the MCP server
            os.dup2(nowhere, stream)
        for pipe in _pipes():
            if not _is_read(pipe):  # left by a process that was killed
                files.remove(pipe.path)
        _serve(address, requests, lifeline)
    finally:
        with contextlib.suppress(OSError):
            os.unlink(address)
        os._exit(0)


def _serve(address: str, requests: int, lifeline: int) -> None:
    """Fork a worker for each launcher, until the parent ends or the installed code changes."""
    resolve_name("hindmark.hook.handlers:load_all")()
    modules = [module for name, module in sys.modules.items() if name.startswith("hindmark.")]
    sources = [module.__file__ for module in modules if module.__file__]
    versions = _versions(sources)
    gc.collect()
    gc.freeze()  # a worker's collector would otherwise copy every page
    while lifeline not in select.select([requests, lifeline], [], [])[0]:
        is_current = _versions(sources) == versions
        for name in filter(str.isdecimal, os.read(requests, 1 << 16).decode().split()):
            if os.fork() == 0:
                os.close(requests)
                _work(name, is_current)
        if not is_current:
            return
        if not os.path.exists(address):  # a launcher took this server for hung
            os.close(requests)
            requests = _listen(address)


def _versions(sources: list[str]) -> list[int]:
    return [os.stat(path).st_mtime_ns for path in sources]


def _work(name: str, is_current: bool) -> NoReturn:
    """Be the worker for one launcher. Leaving without a reply makes the launcher run cold."""
    try:
        gc.disable()
        for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGCHLD):
            signal.signal(number, signal.SIG_DFL)
        request_path, replies_path = launcher.pipes_of(name)
        request = os.open(request_path, os.O_RDONLY | os.O_NONBLOCK)
        replies = os.open(replies_path, os.O_WRONLY | os.O_NONBLOCK)

        def say(message: str) -> None:
            data = message.encode(errors="replace")
            launcher.send(replies, data, time.monotonic() + _PIPE_SECONDS)

        say(str(os.getpid()))
        sent = launcher.receive(request, time.monotonic() + _PIPE_SECONDS)
        arguments, environment, folder, umask, payload = marshal.loads(sent)
        if is_current:
            _take_on(environment, folder, umask)
            resolve_name("hindmark.hook.respond:respond")(
                arguments, payload, say, partial(os.close, replies)
            )
    finally:
        os._exit(0)


def _take_on(environment: dict[bytes, bytes], folder: bytes, umask: int) -> None:
    """Make this process as the launcher's is."""
    for name in os.environb.keys() - environment.keys():
        del os.environb[name]
    os.environb.update(environment.items() - os.environb.items())
    time.tzset()
    os.chdir(folder)
    os.umask(umask)
