"""Running Hindmark in a process that is sent SIGKILL, with its children, at a chosen point.

The points are the calls that write, lock or start a process. KILLS=200 tries more of them.
"""

import os
import signal
import subprocess
import sys

_KILLS = int(os.environ.get("KILLS", "6"))
_PROGRAM = """
import os, sys
{prepare}
EFFECTS = set("executemany executescript rollback replace rename fsync mkdir unlink flock "
    "fork_exec waitpid".split())
fatal, passed = int(sys.argv.pop(1)), 0

def watch(frame, event, called):
    global passed
    if event != "c_call" or isinstance(getattr(called, "__self__", None), (str, bytes)):
        return
    is_write = called.__name__ == "execute" and not frame.f_locals.get("sql", "").startswith("SELECT")
    if is_write or called.__name__ in EFFECTS:
        passed += 1
        if passed == fatal:
            os.killpg(os.getpid(), 9)

def leave(status=0, exit=os._exit):
    print(passed, file=sys.stderr, flush=True)
    exit(status)

os._exit = leave
sys.setprofile(watch)
leave({call} or 0)
"""
COMMAND = ("from hindmark.cli import main", "main.run(sys.argv[1:])")
HOOK = ("from hindmark.hook.main import main", "main()")


def run(program, point, *arguments, cwd=None, stdin=b""):
    """How many points there were if it ran to its end, as it does for point 0; otherwise None."""
    code = _PROGRAM.format(prepare=program[0], call=program[1])
    done = subprocess.run(
        [sys.executable, "-c", code, str(point), *map(str, arguments)],
        cwd=cwd,
        input=stdin,
        capture_output=True,
        start_new_session=True,
    )
    if done.returncode == -signal.SIGKILL:
        return None
    assert done.returncode == 0, done.stderr.decode()
    return int(done.stderr.split()[-1])


def points(total):
    """Spread evenly over a run that has this many."""
    return sorted({1 + (2 * n + 1) * total // (2 * _KILLS) for n in range(_KILLS)})
