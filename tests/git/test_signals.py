"""No git outlives Hindmark, and one that has to ask for a passphrase gets the terminal."""

import json
import os
import pty
import select
import signal
import subprocess
import sys
import termios

import pytest

from tests.support.forge import work
from tests.support.stuck_git import StuckGit
from tests.support.team import Team, lesson
from tests.support.warm import is_running, wait_until
from tests.support.world import HINDMARK, HOOK, Repo

pytestmark = pytest.mark.slow
SIGNALS = [signal.SIGTERM, signal.SIGINT, signal.SIGHUP]
# Stands for ssh: it asks on the terminal, and then runs git's other end here.
SSH = """#!/bin/sh
echo $$ > ~/ssh
stty -echo < /dev/tty; printf 'Passphrase: ' > /dev/tty; read -r word < /dev/tty; stty echo < /dev/tty
[ "$word" = sesame ] && exec sh -c "$2"
"""


@pytest.fixture
def ann(tmp_path):
    clone = Team(tmp_path).clone("ann")
    lesson(clone, "Rotate the keys")
    return clone


@pytest.mark.parametrize("number", SIGNALS)
@pytest.mark.parametrize(
    ("command", "word"),
    [([HINDMARK, "push"], " push "), ([HINDMARK, "index"], "--raw"), ([HOOK], "--raw")],
    ids=["push", "index", "hook"],
)
def test_a_signal_ends_git_and_its_helper(ann, monkeypatch, command, word, number):
    work(ann, "more")
    git = StuckGit(monkeypatch)
    payload = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(ann.path)}
    with git.at(word), subprocess.Popen(command, cwd=ann.path, stdin=subprocess.PIPE) as running:
        running.stdin.write(json.dumps(payload).encode())
        running.stdin.close()
        wait_until(git.processes)
        running.send_signal(number)


@pytest.fixture
def pushing(ann, home):
    """A `push` in the foreground of a terminal, under a shell that then reads a line from it."""
    Repo(home).write("fake-ssh", SSH).chmod(0o755)
    ann.git("remote", "set-url", "origin", "host:" + ann.git("remote", "get-url", "origin"))
    ann.git("config", "protocol.ssh.allow", "always")
    ann.git("config", "core.sshCommand", str(home / "fake-ssh"))
    ann.git("config", "ssh.variant", "simple")
    screen, terminal = pty.openpty()
    script = f"""sh -c 'echo $$ > ~/push; exec {HINDMARK} push'
        echo "status $?."; read -r line; echo "then $line." """
    login = "import os, sys; os.login_tty(0); os.execvp('sh', ['sh', '-c', sys.argv[1]])"
    with subprocess.Popen([sys.executable, "-c", login, script], cwd=ann.path, stdin=terminal):
        yield screen
        os.close(screen)
    os.close(terminal)


def read_until(screen, *words):
    shown = ""
    while not any(word in shown for word in words):
        assert select.select([screen], [], [], 30)[0], shown
        shown += os.read(screen, 1 << 16).decode()
    return shown


def assert_the_shell_has_its_terminal(screen):
    assert termios.tcgetattr(screen)[3] & termios.ECHO
    os.write(screen, b"more\n")
    read_until(screen, "then more.")


def test_ssh_can_ask_for_a_passphrase(pushing):
    while "status" not in (shown := read_until(pushing, "Passphrase: ", "Push?", "status ")):
        os.write(pushing, b"y\n" if "Push?" in shown else b"sesame\n")
    assert "Pushed to origin: 1 memory" in shown
    assert_the_shell_has_its_terminal(pushing)


@pytest.mark.parametrize("way", ["Ctrl-C", "SIGTERM"])
def test_a_push_that_is_ended_at_the_prompt_gives_the_terminal_back(pushing, home, way):
    read_until(pushing, "Passphrase: ")
    if way == "Ctrl-C":
        os.write(pushing, b"\x03")
    else:
        os.kill(int((home / "push").read_text()), signal.SIGTERM)
    read_until(pushing, "status 130." if way == "Ctrl-C" else "status 143.")
    wait_until(lambda: not is_running(int((home / "ssh").read_text())))
    assert_the_shell_has_its_terminal(pushing)
