"""Running a program so that nothing it starts outlives its time limit, or this process."""

from __future__ import annotations

import atexit
import os
import selectors
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from hindmark.errors import HindmarkError

_KEPT_ERROR_BYTES = 4_000  # at each end of standard error
_PIPE_BYTES = 1 << 16
_GLANCE_SECONDS = 0.05  # how soon an exit is noticed while another process holds the pipes open
_WATCH = "while read -r line; do last=$line; done; for id in $last; do kill -s KILL -- -$id; done"


class TimeLimit(HindmarkError):
    """A program did not end in time."""


class OutputLimit(HindmarkError):
    """A program printed too much."""


class Finished:
    """A program's exit status, and the text of its standard output and standard error."""

    def __init__(self, status: int, output: str, errors: str) -> None:
        self.status = status
        self.output = output
        self.errors = errors


def run(
    command: Sequence[str],
    *,
    seconds: float,
    max_bytes: int,
    stdin: str = "",
    environment: Mapping[str, str] | None = None,
    folder: str | None = None,
) -> Finished:
    """Run a program to its end, with no terminal, and then end all that it started.

    Raise TimeLimit, OutputLimit, or OSError if it cannot be started.
    """
    sent = stdin.encode(errors="replace")
    with Child(command, seconds, stdin=sent, environment=environment, folder=folder) as child:
        output = child.read(max_bytes)
    return Finished(
        child.status, output.decode(errors="replace"), child.errors.decode(errors="replace")
    )


class Child:
    """A program in a process group of its own, which is ended when the `with` block is left.

    A command that is one string is run by the shell. With `spares_daemons`, a program that
    exits by itself may leave others running. With `keeps_terminal` it stays in this session.
    """

    def __init__(
        self,
        command: str | Sequence[str],
        seconds: float,
        *,
        stdin: bytes = b"",
        environment: Mapping[str, str] | None = None,
        folder: str | None = None,
        merges_errors: bool = False,
        spares_daemons: bool = False,
        keeps_terminal: bool = False,
    ) -> None:
        self.errors = bytearray()
        self._name = command if isinstance(command, str) else os.path.basename(command[0])
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        self._unsent = memoryview(stdin)
        self._spares_daemons = spares_daemons
        _watcher.start()
        with _signals_put_off():  # until the watcher knows of it, the program would outlive us
            self._process = subprocess.Popen(
                command,
                shell=isinstance(command, str),
                cwd=folder,
                env=environment,
                bufsize=0,
                stdin=subprocess.PIPE if stdin else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if merges_errors else subprocess.PIPE,
                start_new_session=not keeps_terminal,
                process_group=0 if keeps_terminal else None,
            )
            self.group = self._process.pid
            _watcher.note(self.group, is_running=True)

    def __enter__(self) -> Child:
        return self

    def __exit__(self, *_: object) -> None:
        has_exited = self._process.poll() is not None and self.status >= 0
        if not (self._spares_daemons and has_exited):
            self.end()
        _watcher.note(self.group, is_running=False)
        for pipe in filter(None, (self._process.stdin, self._process.stdout, self._process.stderr)):
            pipe.close()
        with suppress(subprocess.TimeoutExpired):  # one that waits for a dead disk cannot be killed
            self._process.wait(0.5)

    @property
    def status(self) -> int:
        """The exit status, once all output has been read. It is negative after a signal."""
        return self._process.returncode

    def read(self, max_bytes: int) -> bytes:
        """Return all of the standard output. Raise OutputLimit or TimeLimit."""
        chunks, size = [], 0
        for chunk in self.chunks():
            chunks.append(chunk)
            if (size := size + len(chunk)) > max_bytes:
                raise OutputLimit(f"{self._name} printed more than {max_bytes:,} bytes")
        return b"".join(chunks)

    def chunks(self) -> Iterator[bytes]:
        """Yield the standard output as it comes, until the program ends. Raise TimeLimit."""
        try:
            if sys.platform == "win32":  # where pipes cannot be polled
                output, errors = self._process.communicate(bytes(self._unsent), self._left())
                self.errors += errors or b""
                yield output
            else:
                yield from self._polled()
                self._process.wait(self._left())
        except subprocess.TimeoutExpired:
            raise TimeLimit(f"{self._name} did not end within {self._seconds:g} s") from None

    def allow(self, seconds: float) -> None:
        """Set the time limit anew, counted from this moment."""
        self._seconds, self._deadline = seconds, time.monotonic() + seconds

    def _left(self) -> float:
        return max(self._deadline - time.monotonic(), 0)

    def _polled(self) -> Iterator[bytes]:
        # No threads: each would reserve tens of megabytes, which count against `ulimit -v`.
        process = self._process
        with selectors.PollSelector() as pipes:
            for pipe in filter(None, (process.stdout, process.stderr)):
                pipes.register(pipe, selectors.EVENT_READ, pipe)
            if process.stdin:
                os.set_blocking(process.stdin.fileno(), False)
                pipes.register(process.stdin, selectors.EVENT_WRITE, process.stdin)
            has_ended = False
            while pipes.get_map() and not has_ended:
                # After the exit, one more read takes all that a pipe can hold.
                has_ended = process.poll() is not None
                if not (has_ended or self._left()):
                    raise subprocess.TimeoutExpired(self._name, self._seconds)
                for key, _ in pipes.select(0 if has_ended else min(self._left(), _GLANCE_SECONDS)):
                    if key.data is process.stdin:
                        is_open = self._send(key.fd)
                    else:
                        chunk = os.read(key.fd, 16 * _PIPE_BYTES if has_ended else _PIPE_BYTES)
                        is_open = bool(chunk)
                        if key.data is process.stderr:
                            self.errors += chunk
                            del self.errors[_KEPT_ERROR_BYTES:-_KEPT_ERROR_BYTES]
                        elif chunk:
                            yield chunk
                    if not is_open:
                        pipes.unregister(key.data)
                        key.data.close()

    def _send(self, pipe: int) -> bool:
        """Write some of the standard input, and return whether there is more to write."""
        try:
            self._unsent = self._unsent[os.write(pipe, self._unsent[:_PIPE_BYTES]) :]
        except BrokenPipeError:
            return False
        return bool(self._unsent)

    def end(self) -> None:
        """Kill the whole group. Another thread may call this."""
        end_group(self.group)


@contextmanager
def _signals_put_off() -> Iterator[None]:
    """Act on a signal that ends this process only after the block. No other thread can do that."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    # A mask, or an ignored signal's handler, would change what the child inherits.
    ending = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    heeded = [number for number in ending if signal.getsignal(number) not in (signal.SIG_IGN, None)]
    caught: list[int] = []
    handlers = {n: signal.signal(n, lambda number, _: caught.append(number)) for n in heeded}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for put_off in caught:
            signal.raise_signal(put_off)


def end_group(leader: int) -> None:
    """Kill a process that was started in a group of its own, and all that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(leader)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):  # macOS, when all in it have ended
            os.killpg(leader, signal.SIGKILL)


class _Watcher:
    """One shell that ends the children's groups when this process is gone, however it went.

    It is sent the list of groups at each change, and acts on the last when its input closes.
    Signal handlers would miss SIGKILL, and cannot be set from a thread.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._groups: set[int] = set()
        self._shell: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        with self._lock:
            if sys.platform != "win32" and (not self._shell or self._shell.poll() is not None):
                self._close()
                self._shell = subprocess.Popen(
                    ["/bin/sh", "-c", _WATCH],
                    bufsize=0,
                    cwd=os.sep,
                    env={},
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )

    def note(self, group: int, is_running: bool) -> None:
        with self._lock, suppress(BrokenPipeError):
            (self._groups.add if is_running else self._groups.discard)(group)
            if self._shell and self._shell.stdin:
                self._shell.stdin.write(" ".join(map(str, self._groups)).encode() + b"\n")

    def stop(self) -> None:
        """Reap the shell if it has nothing to watch. A container may have no init to do that."""
        with self._lock:
            if not self._groups:
                self._close()

    def disown(self) -> None:
        """Let go of the parent's shell in a fork, since that shell has to notice the parent's end."""
        self._lock, self._groups = threading.Lock(), set()
        self._close()

    def _close(self) -> None:
        if self._shell:
            self._shell.communicate()  # in a fork, where it is no child, this does not wait
        self._shell = None


_watcher = _Watcher()
stop_watching = _watcher.stop  # for a process that leaves by `os._exit`
atexit.register(stop_watching)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_watcher.disown)
