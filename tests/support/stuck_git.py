"""A git that hangs on demand, with a helper process as ssh would be."""

import contextlib
import os
import shutil
from pathlib import Path

from tests.support.warm import is_running, wait_until

_SCRIPT = """#!/bin/sh
if read -r word 2>/dev/null < {folder}/word; then
  case " $* " in *"$word"*)
    trap '' TERM INT HUP
    sleep 600 &
    echo $$ $! >> {folder}/stuck
    wait
  esac
fi
exec {git} "$@"
"""


class StuckGit:
    def __init__(self, monkeypatch):
        self.folder = Path.home() / "stuck-git"
        self.folder.mkdir()
        script = self.folder / "git"
        script.write_text(_SCRIPT.format(folder=self.folder, git=shutil.which("git")))
        script.chmod(0o755)
        monkeypatch.setenv("PATH", str(self.folder), prepend=os.pathsep)

    @contextlib.contextmanager
    def at(self, word="-C"):
        """Hang each git that has a word among its arguments. None of them outlives the block."""
        (self.folder / "word").write_text(f"{word}\n")
        yield
        (self.folder / "word").unlink()
        wait_until(lambda: not any(map(is_running, self.processes())))

    def processes(self):
        stuck = self.folder / "stuck"
        return stuck.read_text().split() if stuck.exists() else []

    @property
    def calls(self):
        return len(self.processes()) // 2
