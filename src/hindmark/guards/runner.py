"""Running a command so that nothing it starts outlives it, its time limit, or this process."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

_KEPT_BYTES = 500_000  # at each end of the output


class Run:
    """How a command ended. `status` is None if the time ran out."""

    def __init__(self, status: int | None, output: str) -> None:
        self.status = status
        self.output = output


def run(command: str, folder: str, environment: dict[str, str], seconds: float) -> Run:
    group = _Group()
    try:
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            process_group=group.id,
        )
        assert process.stdout
        kept = bytearray()
        reader = threading.Thread(target=_read, args=(process.stdout.fileno(), kept), daemon=True)
        reader.start()
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            status = None
            _end(process)
    finally:
        group.end()
    reader.join(1)  # a daemon that left the group may hold the pipe open
    if not reader.is_alive():
        process.stdout.close()
    return Run(status, kept.decode(errors="replace"))


class _Group:
    """A process group whose leader ends it once this process is gone, even if that was killed."""

    def __init__(self) -> None:
        self.id: int | None = None
        if sys.platform != "win32":
            self._leader = subprocess.Popen(
                ["/bin/sh", "-c", "read -r line; kill -s KILL 0"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
            self.id = self._leader.pid

    def end(self) -> None:
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):  # macOS, when all in it have ended
                os.killpg(self._leader.pid, signal.SIGKILL)
            self._leader.communicate()


def _end(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
    process.kill()
    process.wait()


def _read(pipe: int, kept: bytearray) -> None:
    while chunk := os.read(pipe, 1 << 16):
        kept += chunk
        del kept[_KEPT_BYTES:-_KEPT_BYTES]
