"""Run a client as a person would, on a terminal, until a file appears.

Arguments: that file, then the client's command line, of which `-p` is dropped. The prompt is stdin.
"""

import contextlib
import os
import pty
import select
import subprocess
import sys
import time


def main():
    awaited, *command = (word for word in sys.argv[1:] if word != "-p")
    screen, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    client = subprocess.Popen([*command, sys.stdin.read()], start_new_session=True, **streams)
    deadline, is_ending = time.monotonic() + 60, False
    while client.poll() is None and time.monotonic() < deadline:
        if select.select([screen], [], [], 0.05)[0]:
            with contextlib.suppress(OSError):
                print(os.read(screen, 1 << 16).decode(errors="replace"), end="")
        if os.path.exists(awaited) and not is_ending:
            is_ending = True
            client.terminate()
    client.kill()
    client.wait()
    sys.exit(0 if is_ending else 1)


if __name__ == "__main__":
    main()
