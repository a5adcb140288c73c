"""Starting the MCP server as a client does, and watching the hook server that it forks."""

import os
import signal
import subprocess
import time
from pathlib import Path

from hindmark.hook import main as launcher
from tests.support.world import HINDMARK

# Python runs this at start-up, from PYTHONPATH. A launcher loads this module only to run cold.
COLD_COUNTER = """
import os, sys

def count(event, details):
    if event == "import" and details[0] == "hindmark.clients.activity":
        if sys.argv[0].endswith("hindmark-hook"):
            with open(os.path.expanduser("~/cold"), "a") as file:
                file.write(".")

sys.addaudithook(count)
"""


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def pipes():
    return list(Path(launcher.folder()).glob("*"))


def _state(process):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(process)], capture_output=True).stdout
    return state.strip()[:1]


def is_running(process):
    return _state(process) not in (b"", b"Z")


def stop(process):
    """Stop a process, and wait for that: the system wakes only an orphan that has already stopped."""
    os.kill(process, signal.SIGSTOP)
    wait_until(lambda: _state(process) == b"T")


class Server:
    """This process stands in for the client: it is the parent of the server and of the hooks."""

    def __init__(self, folder, **variables):
        self.process = subprocess.Popen(
            [HINDMARK, "mcp"],
            cwd=folder,
            env=os.environ | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self.process.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        self.process.stdin.flush()
        assert self.process.stdout.readline()
        self.hook_server = int(subprocess.check_output(["pgrep", "-P", str(self.process.pid)]))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        wait_until(lambda: not is_running(self.hook_server))
