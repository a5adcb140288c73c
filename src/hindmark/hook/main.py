"""`hindmark-hook CLIENT`: one payload in, at most one reply out, and always exit status 0.

This launcher hands the payload to the session's hook server, and does the work itself if none
answers. It starts at every prompt and tool call, so it imports next to nothing. That is why it
talks through named pipes: importing `socket` would add half to its cost.
"""

import marshal
import os
import select
import sys
import time

from hindmark import clients, utf8

MAX_PAYLOAD = 64 * 1024 * 1024
CAN_FORK = hasattr(os, "fork")
_GREETING_SECONDS = 1.0
_REPLY_SECONDS = 5.0  # leaves a cold hook its time within the client's limit of 10
_SIZE_BYTES = 4
_SIGKILL = 9


def main() -> None:
    try:
        utf8.ensure()
        payload = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(MAX_PAYLOAD + 1)
        if not (CAN_FORK and _ask_a_server(payload)):
            from hindmark.hook import respond

            respond.respond(sys.argv[1:], payload, _print)
    finally:
        os._exit(0)  # everything is closed, and the interpreter's tear-down only costs time


def _print(reply: str) -> None:
    sys.stdout.write(reply)
    sys.stdout.flush()


def folder() -> str:
    """Return the folder of this machine's hook servers. It is `paths.cache`, without its imports."""
    cache = os.environ.get("XDG_CACHE_HOME", "")
    cache = cache if os.path.isabs(cache) else os.path.join(os.path.expanduser("~"), ".cache")
    return os.path.join(cache, "hindmark", "hooks", os.uname().nodename)


def stamp() -> str:
    """Return what a server and a launcher must share: the installation, and any container."""
    own = os.stat(__file__)
    namespaces = (f"/proc/self/ns/{name}" for name in ("mnt", "pid"))
    numbers = [os.stat(path).st_ino for path in namespaces if os.path.exists(path)]
    return "-".join(f"{number:x}" for number in (own.st_ino, own.st_mtime_ns, *numbers))


def _ask_a_server(payload: bytes) -> bool:
    """Have the session's server do the work, and return whether it did."""
    try:
        address = _find_server()
        return bool(address) and _ask(address, payload)
    except (OSError, EOFError):
        return False


def _find_server() -> str:
    """Return the pipe of a server that the hook's own client started, or nothing."""
    place, own = folder(), stamp()
    names = os.listdir(place) if os.stat(place).st_uid == os.geteuid() else []
    for client in _possible_clients():
        for name in names:
            if name.startswith(f"{own}.{client}."):
                return os.path.join(place, name)
    return ""


def _possible_clients() -> list[str]:
    """Return the ids of the nearest ancestors, since a shell or two stand before the client."""
    found = [str(os.getppid())]
    while len(found) < 3 and os.path.exists(status := f"/proc/{found[-1]}/stat"):
        with open(status, "rb") as file:
            found.append(file.read().rpartition(b")")[2].split()[1].decode())
    return [*found, os.environ.get(clients.PROCESS_VARIABLE, "")]


def _ask(address: str, payload: bytes) -> bool:
    """Open a pipe each way, name them to the server, and talk to the worker that it forks."""
    name = str(os.getpid())
    pipes = pipes_of(name)
    try:
        for path in pipes:
            os.mkfifo(path, 0o600)
        # Open at both ends, so that neither reads as closed before the worker has come.
        request, waiting = (os.open(path, os.O_RDWR | os.O_NONBLOCK) for path in pipes)
        replies = os.open(pipes[1], os.O_RDONLY | os.O_NONBLOCK)
        try:
            os.write(os.open(address, os.O_WRONLY | os.O_NONBLOCK), f"{name}\n".encode())
            worker = int(receive(replies, time.monotonic() + _GREETING_SECONDS))
        except OSError:
            os.unlink(address)  # spares the next hooks the wait; a server that wakes makes it anew
            raise
    finally:
        for path in filter(os.path.exists, pipes):
            os.unlink(path)
    os.close(waiting)
    return _converse(worker, request, replies, payload)


def _converse(worker: int, request: int, replies: int, payload: bytes) -> bool:
    """Send the request, print the reply, and wait until the worker has noted what was told."""
    deadline = time.monotonic() + _REPLY_SECONDS
    os.umask(umask := os.umask(0))
    try:
        process = sys.argv[1:], dict(os.environb), os.getcwdb(), umask
        send(request, marshal.dumps((*process, payload)), deadline)
        reply = receive(replies, deadline)
    except TimeoutError:
        os.kill(worker, _SIGKILL)  # frees its locks, and it can no longer note anything as told
        reply = receive(replies, 0)
    _print(reply.decode())
    select.select([replies], [], [], _GREETING_SECONDS)
    return True


def pipes_of(launcher: str) -> tuple[str, str]:
    """Return the paths of a launcher's pipes: for its request, and for the replies."""
    start = os.path.join(folder(), launcher)
    return f"{start}.request", f"{start}.replies"


def send(pipe: int, message: bytes, deadline: float) -> None:
    """Write one message, with its size before it. Raise TimeoutError at the deadline."""
    rest = memoryview(len(message).to_bytes(_SIZE_BYTES) + message)
    while rest:
        if not select.select([], [pipe], [], max(deadline - time.monotonic(), 0))[1]:
            raise TimeoutError
        rest = rest[os.write(pipe, rest) :]


def receive(pipe: int, deadline: float) -> bytes:
    """Read one message. Raise TimeoutError at the deadline, or EOFError if the writer has gone."""
    return _read(pipe, int.from_bytes(_read(pipe, _SIZE_BYTES, deadline)), deadline)


def _read(pipe: int, size: int, deadline: float) -> bytes:
    data = bytearray()
    while len(data) < size:
        if not select.select([pipe], [], [], max(deadline - time.monotonic(), 0))[0]:
            raise TimeoutError
        if not (chunk := os.read(pipe, min(size - len(data), 1 << 20))):
            raise EOFError
        data += chunk
    return bytes(data)
